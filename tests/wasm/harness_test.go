package wasm

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/sandbox"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tryCompile(options tenon.WasmOptions, sources ...string) ([]byte, error) {
	var modules []*ir.Module
	for i, source := range sources {
		m, _, err := tenon.Load(string(rune('a'+i))+".ll", []byte(source), tenon.Options{})
		if err != nil {
			return nil, err
		}
		modules = append(modules, m)
	}
	return tenon.CompileWasm(modules, options)
}

// compile takes text or bitcode.
func compile(t testing.TB, options tenon.WasmOptions, sources ...string) []byte {
	t.Helper()
	program, err := tryCompile(options, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// output runs a command, which must exit with status 0. The sandbox validates it first.
func output(t testing.TB, program []byte) string {
	t.Helper()
	var out bytes.Buffer
	status, err := sandbox.Run(t.Context(), program, sandbox.Options{Stdout: &out, Stderr: &out, Timeout: 5 * time.Minute})
	if status != 0 || err != nil {
		t.Fatalf("status %d, %v, after\n%.2000s", status, err, &out)
	}
	return out.String()
}

// clang compiles C or C++ for wasm32, and returns what it writes.
func clang(t testing.TB, path string, flags ...string) string {
	t.Helper()
	testenv.NeedWASI(t)
	flags = append([]string{"--target=wasm32-wasi", "-w", "-c", "-o", "-", path}, flags...)
	return string(testenv.Run(t, nil, "clang-22", flags...))
}

func libraries(t testing.TB, names ...string) (inputs []tenon.LinkInput) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(testenv.NeedWASI(t), "lib"+name+".a")
		inputs = append(inputs, tenon.LinkInput{Name: path, Data: must(os.ReadFile(path))})
	}
	return inputs
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// compare shows the first lines that differ.
func compare(t testing.TB, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	shown := 0
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] && shown < 10 {
			t.Errorf("line %d:\n got %.300s\nwant %.300s", i+1, gotLines[i], wantLines[i])
			shown++
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}
