// Package scalar is the optimiser: a few general passes that turn a front end's IR into fast code.
// [Passes] lists them under LLVM's names, and package tenon orders them as default<O1>.
//
// Each pass is a type with a run method, which keeps its tables from one function to the next, so
// that it allocates almost nothing. Each bounds the work that it does for one instruction, and so takes
// near-linear time. They share package fold for arithmetic, package transform for rewrites, and here:
//
//	body.go        the function at hand, on which the questions below are methods
//	types.go       the sizes and kinds of types
//	address.go     the base and the offset of a pointer
//	calls.go       what a call may do
//	speculate.go   what may run where it would not have
//	alias.go       which accesses may touch the same memory
//	knownbits.go   which bits of an integer are fixed
//	conditions.go  what a branch condition is known to be
//	emit.go        inserting instructions, and folding them on the way
//
// A pass may only refine a program: it may replace poison with any value, undef with any value but
// poison, and undefined behaviour with anything. Debug records never count towards a limit or a
// cost, so that they cannot change the code.
package scalar
