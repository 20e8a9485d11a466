// Package codegen tests the native code generator by running what it makes, for AArch64 under qemu.
//
// To test a rule, add a program that checks itself to testdata/checks, in IR or in C.
//
// Flags make the tests longer:
//
//	-seeds N       more random programs
//	-programs DIR  whole programs as NAME.FORM.bc, with NAME.expected and a cases.tsv
//	-torture DIR   modules that pass by exiting with status 0
//	-corpus DIR    the modules of real compilers, in place of a sample
package codegen
