// Wasirun runs a wasip1 command on the whole file system, for the benchmarks and for "go test -exec".
//
//	wasirun [-wasmtime] [-cache DIR] COMMAND.wasm [ARGUMENTS]
package main

import (
	"flag"
	"log"
	"os"
	"runtime/debug"

	"github.com/tenon/tenon/internal/mapfile"
	"github.com/tenon/tenon/tests/internal/wasi"
)

func main() {
	log.SetFlags(0)
	wasmtime := flag.Bool("wasmtime", false, "use wasmtime, and not wazero")
	cache := flag.String("cache", "", "keep machine code in this `folder`")
	flag.Parse()
	debug.SetGCPercent(400) // nearly all that wazero loads stays in use
	status, err := run(*wasmtime, *cache, flag.Args())
	if err != nil {
		log.Fatal("wasirun: ", err)
	}
	os.Exit(status)
}

func run(wasmtime bool, cache string, args []string) (int, error) {
	module, _, err := mapfile.Open(flag.Arg(0))
	if err != nil {
		return 0, err
	}
	compile := wasi.Wazero
	if wasmtime {
		compile = wasi.Wasmtime
	}
	program, err := compile(module, wasi.Options{Cache: cache, Once: true})
	if err != nil {
		return 0, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	return program(wasi.Process{Args: args, Root: "/", Dir: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
}
