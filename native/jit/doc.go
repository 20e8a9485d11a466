// Package jit runs LLVM IR in this process. Tenon lowers the coroutines, runs any passes and makes the
// machine code, and package native links it. Where that package cannot load code, Load and Run return its error.
package jit
