// Package coro lowers LLVM's coroutines, in all four ABIs, to ordinary functions and a frame.
//
// [Passes] returns coro-early, coro-split and coro-cleanup, and [Explain] returns the frames that
// coro-split would build. Both work from one plan, which is made without changing the module:
//
//  1. A copy of the coroutine is put in a normal form, in which each way to resume it is a block of its own.
//  2. A second copy, the resumed function, is entered at those blocks. A value crosses a suspend
//     exactly when it does not dominate one of its uses there.
//  3. Each crossing value and each local object gets a live range, and those that are live at a
//     suspend become fields. Fields share bytes wherever their ranges allow.
//
// The rewrite then stores values where they are defined, reloads them in the resumed function,
// and cuts the ABI's functions out of that.
package coro
