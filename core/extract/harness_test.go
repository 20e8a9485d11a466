package extract_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/pass"
)

// prelude declares what the tests call.
const prelude = `
@global = global i64 0, align 8
@type = constant i8 0
declare void @work()
declare void @use(ptr)
declare void @take(i64)
declare i64 @give()
declare void @rare(i64, i64, i64) cold
declare void @fail(i64, i64, i64) noreturn
declare void @exit(i32) noreturn
declare i32 @personality(...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.assume(i1)
`

// regionOf returns @f of a module, and those of its blocks whose names start with "in".
func regionOf(t *testing.T, src string) (f *ir.Function, blocks []ir.Block) {
	t.Helper()
	f = irtest.Parse(t, src+prelude).LookupFunction("f")
	for b := range f.Blocks() {
		if strings.HasPrefix(f.NameOf(b.Value()), "in") {
			blocks = append(blocks, b)
		}
	}
	return f, blocks
}

// runPasses returns the statistics of a pipeline.
func runPasses(t testing.TB, m *ir.Module, pipeline string) map[string]int {
	t.Helper()
	steps, err := pass.Registry{}.With(extract.Passes()...).Parse(pipeline)
	if err != nil {
		t.Fatal(err)
	}
	result, err := steps.Run(m, pass.Options{})
	if err != nil {
		t.Fatal(err)
	}
	irtest.Verify(t, m)
	counts := map[string]int{}
	for _, s := range result.Statistics {
		counts[s.Name] = s.Value
	}
	return counts
}
