// Package optimise tests default<O1> end to end: optimised programs must print what they printed before.
//
//	go test ./tests/optimise -programs DIR     whole programs, in their form "raw"
//	go test ./tests/optimise -torture DIR      GCC's run-time tests, with optnone taken off
//	go test ./tests/optimise -csmith 10000     random C
//	go test ./tests/optimise -coroutines 1000  random C++ coroutines
package optimise
