// Package cgocall makes one call through cgo, for its benchmark to stand beside that of a bound call.
package cgocall
