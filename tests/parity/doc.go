// Package parity checks that Tenon gives the same output, diagnostics and status in every host.
//
// A case is a txtar file anywhere under testdata. It starts with lines of these kinds:
//
//	# a comment
//	copy examples/in.ll             a file of the repository becomes an input, under its base name
//	stdin in.ll                     an input is also standard input
//	tenon opt in.ll -o in.bc        a command that is not the last prepares an input
//	tenon opt -passes=dce -S in.bc  the last is the one under test; quote with '...'
//
// Its files are inputs; one called NAME.base64 is decoded into NAME. What the command must give is in
// the files want/stdout, want/stderr, want/status and, for a file that it writes, want/NAME. Output that
// is binary or long stands there as its hash. Write a case without them, then run
//
//	go test ./tests/parity -update -run 'Parity/update/NAME'
//
// and read what it added.
//
// A case with the line "each PATTERN" runs once for each file of the repository that matches, with
// $FILE for its name. It has no want files: every host must give what one native thread gives. So a
// package's own test files join the suite with no copy. A case with the line "succeeds" has none either,
// and its status must be 0. That suits compiled code, whose bytes change whenever a back end improves.
//
// The hosts are the native command on one thread and on eight, the wasip1 command under wazero and
// wasmtime, and the npm module's calls in Node, on the GOOS=js build and in a Worker of Chromium.
// Cases under testdata/cli, and those of bad usage, are about the command line itself: they run
// through npx, and not as calls.
package parity
