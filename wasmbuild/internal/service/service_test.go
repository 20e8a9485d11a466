package service_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/wasmbuild/internal/service"
)

var inputs = flag.String("inputs", "", "a `folder` of modules for x86-64, as .ll and .bc files")

// BenchmarkCalls is the work that wasmbuild's profile is taken from.
func BenchmarkCalls(b *testing.B) {
	if *inputs == "" {
		b.Skip("give a folder of modules with -inputs")
	}
	for _, c := range []struct {
		files, call, options string
		times                int
	}{
		{"*.ll", "opt", `{"output": "text"}`, 20},
		{"*.bc", "opt", `{"output": "bitcode"}`, 30},
		{"*.bc", "opt", `{"output": "none", "passes": "hotcoldsplit,loop-extract,function(mem2reg,dce,simplifycfg)"}`, 4},
		{"*.bc", "compile", `{"object": true, "optLevel": 1}`, 1},
	} {
		paths, _ := filepath.Glob(filepath.Join(*inputs, c.files))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			request := fmt.Appendf(nil, `{"call": %q, "inputs": [{"size": %d}], "options": %s}`, c.call, len(data), c.options)
			for range b.N * c.times {
				if reply := replyTo(request, data); !bytes.HasPrefix(reply, []byte(`{"result"`)) {
					b.Fatalf("%s: %s", path, reply)
				}
			}
		}
	}
}

func replyTo(request, data []byte) []byte {
	var reply bytes.Buffer
	service.Serve(request, data, func(stream int) io.Writer {
		if stream == 0 {
			return &reply
		}
		return io.Discard
	})
	return reply.Bytes()
}
