// Package extract moves regions of a function into functions of their own.
//
// A region is a set of blocks with one entry, its header. An [Extractor] serves one function:
// [Extractor.Plan] says, with no side effect, what goes in and out of a region or why it cannot
// move, and [Extractor.Extract] moves it and leaves a call in its header. What is known about the
// whole function is worked out once, so each region costs time in proportion to its own size.
//
// A [Survey] lists loops and cold regions, and the passes loop-extract and hotcoldsplit extract
// what they choose.
package extract
