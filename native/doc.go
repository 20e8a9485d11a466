// Package native loads, calls, replaces and unloads machine code in this process, without cgo.
//
// A [Host] is one namespace of C symbols. [Host.Load] links ELF objects and archives into it, against
// each other, the host's other modules, Go functions and shared libraries, and runs their
// initialisers. [Bind] makes a Go function of a symbol, and [Variable] a pointer. [Run] hands the whole
// process to a program's main function.
//
// Loaded code has all the rights of the process, and nothing checks what it does. If it crashes,
// the process ends: recover does not help. The package works on Linux with glibc, for x86-64,
// AArch64 and hard-float ARM, and is empty elsewhere. Importing it makes a program dynamically linked.
package native
