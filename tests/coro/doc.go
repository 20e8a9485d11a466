// Package coro tests the lowering of coroutines from end to end: programs are compiled by clang,
// lowered by Tenon, built and run.
//
// By default each test runs a sample of its cases. All of them need Wine too, and most of an hour:
//
//	go test ./tests/coro -all -timeout 2h
//
// More random coroutines, or one that failed, are asked for by their seeds:
//
//	go test ./tests/coro -run Random -seed 5000 -seeds 1000 -timeout 1h
package coro
