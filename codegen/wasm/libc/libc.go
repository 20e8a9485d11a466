// Package libc holds the small C library that a WebAssembly program gets when its inputs bring none:
// start-up, the allocator, operator new, strings, printf, and what compilers call for 128-bit arithmetic.
//
// It runs inside the program, not inside Tenon. Its source is in src, and "go generate" compiles
// that with clang into libc.a, which is committed so that building Tenon needs only Go.
package libc

import _ "embed" // for the archive

//go:generate sh build.sh

// Archive is the library, for the Fallback of a link. It must not be changed.
//
//go:embed libc.a
var Archive []byte

// Name is what errors call the library.
const Name = "the built-in C library"
