//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func TestAnInputThatShrinksIsAnErrorAndSparesTheOutput(t *testing.T) {
	var source bytes.Buffer
	for i := range 20_000 {
		fmt.Fprintf(&source, "define void @f%d() {\n  ret void\n}\n", i)
	}
	for _, when := range []string{"before reading", "before writing"} {
		folder := t.TempDir()
		path, out := filepath.Join(folder, "in.ll"), &moduleOutput{path: filepath.Join(folder, "out.ll")}
		if err := os.WriteFile(path, source.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		cut := func(now string) {
			if now == when && os.Truncate(path, 10) != nil {
				t.Fatal("cannot cut the input short")
			}
		}
		in, options := &invocation{stderr: os.Stderr}, tenon.Options{Jobs: 4}
		err := in.guard(func() error {
			name, data, _ := in.readInput(path)
			cut("before reading")
			m, err := in.loadBytes(name, data, options)
			if err != nil {
				return err
			}
			cut("before writing")
			return in.writeModule(out, m, options)
		})
		files, _ := os.ReadDir(folder)
		if !strings.HasSuffix(fmt.Sprint(err), "in.ll changed while it was being read") || len(files) != 1 {
			t.Errorf("%s: got %v, and the files %v", when, err, files)
		}
	}
}
