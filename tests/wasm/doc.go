// Package wasm tests the WebAssembly back end by running what it makes.
//
// Longer runs take flags:
//
//	go test ./tests/wasm -run 'Graphs|Csmith' -seeds 2000 -timeout 1h
//	go test ./tests/wasm -run 'Operations|RandomPrograms' -seeds 100
//	go test ./tests/wasm -run Programs -programs DIR     the output of corpus/programs/build for wasm32-wasi
//	go test ./tests/wasm -run Torture -torture DIR       gcc.c-torture/execute, from GCC's source
//	go test ./tests/wasm -run Windows -wine wine         the Windows build, under that program
package wasm
