package verify_test

import (
	"flag"
	"os"
	"testing"

	"github.com/tenon/tenon/core/verify"
)

var module = flag.String("module", "", "the .ll file that BenchmarkModule verifies")

func BenchmarkModule(b *testing.B) {
	source, err := os.ReadFile(*module)
	if err != nil {
		b.Skip("skipped: -module does not name a file")
	}
	m := parse(b, string(source))
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		if problems := verify.Module(m, verify.Options{Jobs: 1}); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
}
