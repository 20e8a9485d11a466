package coro_test

import (
	"strings"
	"testing"
)

func TestACoroutineWaitsOnlyIfItCanGainFromInlining(t *testing.T) {
	const source = `
define ptr @inner(ptr %read, ptr %kept) presplitcoroutine {
entry:
  BEGIN
  SHOW %read
  call void @keep(ptr %kept)
  FINAL
EXITS
}
define ptr @f(ptr %p) presplitcoroutine {
entry:
  %local = alloca i64
  BEGIN
  %child = call ptr @inner(ARGUMENTS)
  SUSPEND one
  %loaded = load ptr, ptr %p
  call void @llvm.coro.destroy(ptr HELD)
  FINAL
EXITS
}`
	for _, test := range []struct {
		arguments, destroyed string
		waits                bool
	}{
		{"ptr %p, ptr %p", "%loaded", false},
		{"ptr %p, ptr %p", "%child", true},
		{"ptr %local, ptr %p", "%loaded", true},
		{"ptr %p, ptr %local", "%loaded", false},
	} {
		m := lower(t, strings.NewReplacer("ARGUMENTS", test.arguments, "HELD", test.destroyed).Replace(source), "coro-early,coro-split<leaves>")
		if waits := m.Lookup("f.resume") == nil; waits != test.waits || m.Lookup("inner.resume") == nil {
			t.Errorf("%+v: the caller waits: %t", test, waits)
		}
	}
}
