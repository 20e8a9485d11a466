// Package native tests "tenon run" and the examples of package native, here and under qemu.
package native
