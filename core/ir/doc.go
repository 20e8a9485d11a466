// Package ir holds an LLVM module in memory.
//
// # Handles
//
// The IR is a set of flat tables, and everything in it is named by a 32-bit handle whose zero
// value means "none". A [Type], a constant [Value], an [AttrSet], an [AttrList] and an [MD]
// belong to a [Module], which has their accessors. All but MD are interned: equal handles mean
// equal things. An [Inst] and a [Block] belong to a [Function], which has theirs. They are small
// and dense, so an analysis is a slice indexed by handle.
//
// # Instructions
//
// An instruction is an [Info] and a list of operands. [Opcode] gives the order of the operands.
// Debug records are instructions too, whether the input spells them as records or as calls of
// llvm.dbg.*, but [Function.Uses] leaves them out, so that debug info cannot change a decision.
//
// # Concurrency
//
// Functions are independent: use lists live inside a function, and constants and globals have
// none. Under [Module.EachFunction], each call may change its own function, make types,
// constants, attributes and metadata, and call [Module.Declare], [Function.AddFunction] and
// [Function.AddVariable]. It may read the header of any global, and no body but its own. Handles
// then differ from run to run, so nothing that is written may depend on the order of two module handles.
//
// Accessors return slices of the tables themselves. Do not change them, and do not keep a
// function's across a change to that function.
package ir
