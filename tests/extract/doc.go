// Package extract tests region extraction end to end: LLVM verifies each result, compiles it, and
// the program must print what it printed before.
//
// With -corpus, the tests take every module of a folder in place of a sample, and measure how
// much code hotcoldsplit takes out of hot sections:
//
//	go test ./tests/extract -timeout 1h -v -corpus DIR
package extract
