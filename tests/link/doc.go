// Package link tests the linker from outside: against ld.lld, by running what it writes, and on real libraries.
package link
