//go:build linux && amd64

package jit_test

import (
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

func TestLoad(t *testing.T) {
	testenv.Need(t, "llc-22")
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
