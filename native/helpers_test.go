//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native"
)

// compileFile returns the path of an object for this process. TENON_TEST_CC names a cross compiler under qemu.
func compileFile(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	language := map[string]string{".c": "c", ".cpp": "c++"}[filepath.Ext(name)]
	out := filepath.Join(t.TempDir(), name+".o")
	args := append([]string{"-O1", "-fPIC", "-c", "-o", out}, flags...)
	testenv.Run(t, []byte(source), cmp.Or(os.Getenv("TENON_TEST_CC"), "gcc"), append(args, "-x", language, "-")...)
	return out
}

func compile(t testing.TB, name, source string, flags ...string) native.Input {
	t.Helper()
	data, err := os.ReadFile(compileFile(t, name, source, flags...))
	must(t, err)
	return native.Bytes(name, data)
}

var notPIC = []string{"-fno-PIC", "-fno-pie"}

func newHost(t testing.TB) *native.Host {
	t.Helper()
	h, err := native.NewHost(native.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

func load(t testing.TB, h *native.Host, inputs ...native.Input) *native.Module {
	t.Helper()
	m, err := h.Load(t.Context(), inputs...)
	must(t, err)
	return m
}

func bind[F any](t testing.TB, h *native.Host, name string) F {
	t.Helper()
	f, err := native.Bind[F](h, name)
	must(t, err)
	return f
}

func callInt(t testing.TB, h *native.Host, name string) int32 {
	t.Helper()
	return bind[func() int32](t, h, name)()
}

// journal offers note(const char *) to C, and returns a function that takes what was noted.
func journal(t testing.TB, h *native.Host) func() string {
	notes := make(chan string, 100)
	must(t, h.Define("note", func(text string) { notes <- text }))
	return func() string {
		var all []string
		for len(notes) > 0 {
			all = append(all, <-notes)
		}
		return strings.Join(all, ", ")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func second[T any](_ T, err error) error { return err }
