// Package native loads, calls, replaces and unloads machine code in this process, without cgo.
//
// A [Host] is one namespace of C symbols. [Host.Load] links ELF objects and archives into it, against
// each other, the host's other modules, Go functions and shared libraries, and runs their
// initialisers. [Bind] makes a Go function of a symbol, and [Variable] a pointer. "tenon bind" generates such
// bindings, typed and faster. [Run] replaces the process with an executable that it links.
//
// Loaded code has all the rights of the process, and nothing checks what it does. If it crashes,
// the process ends: recover does not help. The package works on Linux with glibc, for x86-64,
// AArch64 and hard-float ARM, where importing it makes a program dynamically linked. Elsewhere it has the same
// API, and returns an error that wraps [errors.ErrUnsupported].
package native
