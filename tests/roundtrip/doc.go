// Package roundtrip checks, with LLVM as the judge, that reading and writing keep a module the same.
//
// By default its tests take a sample of their cases. These flags widen them:
//
//	go test ./tests/roundtrip -all           every case
//	go test ./tests/roundtrip -modules DIR   also each pair of NAME.ll and NAME.bc in a folder
//
// LLVM's regression tests and Julia's modules are read from the folder that TENON_EXTERNAL names.
package roundtrip
