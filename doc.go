// Package tenon reads, verifies, optimises, compiles, links and explains LLVM IR, without LLVM.
//
// These are the calls that the command line and the npm module make. [Read] takes text or bitcode,
// [Opt] runs a pipeline of passes between two verifications, and [Write] gives text or bitcode back
// in the module's own dialect. [Compile] and [LinkExecutable] make a Linux program, and [CompileWasm]
// one for WASI. Packages native/jit and sandbox run code in this process.
//
// Bad input is an error that [diag.From] turns into diagnostics with positions. No call panics,
// touches a file or depends on the number of threads. Package [ir] builds and walks modules, and
// package [pass] is for writing passes of your own.
package tenon
