package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
)

// These suites take the wasm32 programs in -inputs, and link them with Debian's wasi-libc and libc++.

const wasiLibraries = "/usr/lib/wasm32-wasi"

// npmScript times one call of the npm module.
func npmScript() string { return build.Root() + "/tests/bench/npm.js" }

func (p rawProgram) form(name string) string {
	return strings.TrimSuffix(p.raw, "raw.bc") + name + ".bc"
}

func (b *bench) tenonWasm(p rawProgram, form, output string) []string {
	return append([]string{b.tenon, "compile", "-o", output, p.form(form), "-L", wasiLibraries}, p.link...)
}

// llvmWasm leaves out the libraries' debug info, as Tenon does.
func llvmWasm(p rawProgram, form, level, output string) []string {
	const script = `llc-22 "$1" -filetype=obj "$0" -o "$2.o" && out=$2 && shift 2 && exec wasm-ld-22 --strip-debug -o "$out" "$out.o" "$@"`
	return slices.Concat([]string{"sh", "-c", script, p.form(form), level, output, "-L" + wasiLibraries, wasiLibraries + "/crt1-command.o"},
		p.link, []string{"-lc", "/usr/lib/llvm-22/lib/clang/22/lib/wasi/libclang_rt.builtins-wasm32.a"})
}

// wasmRows has a row for each program in each of two forms, against llc -O0 and wasm-ld.
func (b *bench) wasmRows(ours func(p rawProgram, form string) row) (rows []row) {
	for _, form := range []string{"O2", "O0"} {
		for _, p := range b.programs("O2") {
			r := ours(p, form)
			r.name, r.peer = p.name+"."+form, llvmWasm(p, form, "-O0", b.output("peer.wasm"))
			rows = append(rows, r)
		}
	}
	return rows
}

var wasmCompileSuite = suite{"wasm-compile", "bitcode to a linked module, against llc-22 -O0 and wasm-ld-22", func(b *bench) ([]row, error) {
	return b.wasmRows(func(p rawProgram, form string) row { return row{tenon: b.tenonWasm(p, form, b.output("ours.wasm"))} }), nil
}}

var wasmInNodeSuite = suite{"wasm-npm", "the same by a warm call of the npm module, which make npm builds", func(b *bench) ([]row, error) {
	return b.wasmRows(func(p rawProgram, form string) row {
		var libraries []string
		for _, flag := range append(p.link, "-lc") {
			libraries = append(libraries, fmt.Sprintf("%s/lib%s.a", wasiLibraries, flag[2:]))
		}
		options, _ := json.Marshal(map[string]any{"libraries": libraries})
		return row{tenon: []string{"node", npmScript(), "compile", string(options), p.form(form)}}
	}), nil
}}

var wasmRunSuite = suite{"wasm-run", "run form O2 in Node, against the build of llc-22 -O2; the log has the sizes", func(b *bench) (rows []row, err error) {
	for _, p := range b.programs("O2") {
		ours := b.output(p.name + ".wasm")
		command := b.tenonWasm(p, "O2", ours)
		if err := build.Command(nil, command[0], command[1:]...); err != nil {
			return nil, err
		}
		theirs, err := b.input(p.name+".llc-O2.wasm", func(path string) error {
			return build.Command(nil, "sh", llvmWasm(p, "O2", "-O2", path)[1:]...)
		})
		if err != nil {
			return nil, err
		}
		var sides [2][]string
		for n, path := range []string{ours, theirs} {
			if info, err := os.Stat(path); err == nil {
				log.Printf("%s has %d bytes", info.Name(), info.Size())
			}
			sides[n] = []string{"node", "--no-warnings", "--no-turbo-fast-api-calls", build.Root() + "/tests/wasm/testdata/wasi.js", path}
		}
		rows = append(rows, row{p.name, sides[0], sides[1]})
	}
	return rows, nil
}}
