// Package coro lowers LLVM's coroutines, in all four ABIs, to ordinary functions and a frame.
//
// A coroutine becomes a ramp, which has its name, makes the frame and runs up to the first suspend,
// and parts such as f.resume and f.destroy. A spill is an SSA value that is kept in the frame.
//
// [Passes] returns coro-early, coro-split and coro-cleanup, and [Explain] returns the frames that
// coro-split would build. Both work from one plan, which these phases make without changing the module:
//
//	normalizer      a copy of the coroutine, in which each way to resume it is a block of its own
//	buildResumed    a second copy that is entered at those blocks; a value crosses a suspend
//	                exactly when it does not dominate one of its uses there
//	timeline        a number for each point, so that a live range is a list of intervals
//	objectAnalysis  the live range of each alloca, from rangeSolver, and whether it is in the frame
//	spillPlanner    a few choices of which crossing values to spill and which to rematerialise
//	fieldMaker      the smallest layout; fields share bytes wherever their ranges allow
//
// The rewriter then stores values where they are defined and reloads them in the resumed function,
// and the cloner copies the ABI's parts out of that. sharing.go says why sharing bytes is sound.
package coro
