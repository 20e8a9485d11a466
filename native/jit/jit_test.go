//go:build linux && (amd64 || arm64)

package jit_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

// Run never returns, so the test starts itself again to be the program.
func TestRun(t *testing.T) {
	const marker = "TENON_TEST_AS_PROGRAM"
	if os.Getenv(marker) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRun$")
		cmd.Env = append(os.Environ(), marker+"=1")
		if out, err := cmd.CombinedOutput(); string(out) != "last\n" || cmd.ProcessState.ExitCode() != 3 {
			t.Errorf("the program printed %q, and ended with %v", out, err)
		}
		return
	}
	m, err := tenon.Read("main.ll", []byte(`
		declare i32 @puts(ptr)
		define i32 @main(i32 %argc, ptr %argv) {
			%place = getelementptr ptr, ptr %argv, i32 2
			%text = load ptr, ptr %place
			call i32 @puts(ptr %text)
			ret i32 %argc
		}`), tenon.Options{})
	if err == nil {
		err = jit.Run(t.Context(), "main.ll", m, jit.Options{}, native.Program{Options: native.Options{Args: []string{"program", "first", "last"}}})
	}
	t.Fatal(err)
}

func TestLoad(t *testing.T) {
	m, err := tenon.Read("twice.ll", []byte(`
		declare i32 @from_go(i32)
		define i32 @twice(i32 %n) {
			%once = call i32 @from_go(i32 %n)
			%twice = call i32 @from_go(i32 %once)
			ret i32 %twice
		}`), tenon.Options{})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	host, err := native.NewHost(native.Options{})
	must(err)
	must(host.Define("from_go", func(n int32) int32 { return 3 * n }))
	_, err = jit.Load(t.Context(), host, "twice.ll", m, jit.Options{Passes: "dce"})
	must(err)
	twice, err := native.Bind[func(int32) int32](host, "twice")
	must(err)
	if got := twice(2); got != 18 {
		t.Errorf("twice(2) = %d, want 18", got)
	}
	must(host.Close())
}
