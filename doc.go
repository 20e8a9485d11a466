// Package tenon reads, verifies, transforms and explains LLVM IR, and links machine code, without LLVM.
//
// These are the calls that the command line and the npm module make. [Read] takes text or bitcode,
// [Opt] runs a pipeline of passes between two verifications, and [Write] gives text or bitcode back
// in the module's own dialect.
//
// Bad input is an error that [diag.From] turns into diagnostics with positions. No call panics,
// touches a file or depends on the number of threads. Package [ir] builds and walks modules, and
// package [pass] is for writing passes of your own.
package tenon
