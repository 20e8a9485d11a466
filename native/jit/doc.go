// Package jit runs LLVM IR in this process. Tenon lowers the coroutines and runs any passes, an
// installed llc or clang writes the machine code, and package native links it. Like that package,
// it is empty on systems other than Linux.
package jit
