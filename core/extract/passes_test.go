package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
)

const (
	unlikely = `, !prof !{!"branch_weights", i32 1, i32 2000}`
	bulk     = "call void @take(i64 1000)\ncall void @take(i64 2000)\ncall void @take(i64 3000)\ncall void @take(i64 4000)\n"
)

// fork is a function whose block %in is one way of a branch.
func fork(name, weights, body string) string {
	return "define void @" + name + "(i1 %c) {\nentry: br i1 %c, label %in, label %out" + weights + "\nin:\n" + body + "\nout: ret void\n}\n"
}

func TestColdness(t *testing.T) {
	const spin = "br label %in2\nin2: br i1 %c, label %in2, label %out"
	for name, test := range map[string]struct {
		src  string
		want extract.Coldness // of the blocks in*; all others are warm
	}{
		"plain":          {fork("f", "", "br label %out"), extract.NotCold},
		"unlikely":       {fork("f", unlikely, spin), extract.ColdByWeights},
		"less likely":    {fork("f", `, !prof !{!"branch_weights", i32 1, i32 20}`, spin), extract.NotCold},
		"cold call":      {fork("f", "", "call void @rare(i64 0, i64 0, i64 0)\n"+spin), extract.ColdByCall},
		"noreturn":       {fork("f", "", "br label %in2\nin2: call void @fail(i64 0, i64 0, i64 0)\nunreachable"), extract.ColdByNoReturn},
		"failing exit":   {fork("f", "", "call void @exit(i32 1)\nunreachable"), extract.ColdByNoReturn},
		"ordinary exit":  {fork("f", "", "call void @exit(i32 0)\nunreachable"), extract.NotCold},
		"unreachable":    {fork("f", "", "unreachable"), extract.ColdByUnreachable},
		"work after all": {"define void @f(i1 %c) {\nentry: call void @rare(i64 0, i64 0, i64 0)\n" + spin + "\nout: ret void\n}", extract.NotCold},
		"only way out of a loop": {`define void @f(i1 %c) {
entry: br label %loop
loop: br i1 %c, label %in, label %loop` + unlikely + `
in: ret void
}`, extract.NotCold},
		"error exit of a loop": {`define void @f(i1 %c) {
entry: br label %loop
loop: br i1 %c, label %in, label %latch` + unlikely + `
latch: br i1 %c, label %loop, label %out
in: ret void
out: ret void
}`, extract.ColdByWeights},
		"exception": {"define void @f()" + throws + ` {
entry: invoke void @work() to label %out unwind label %in
in: %e = landingpad { ptr, i32 } catch ptr null
  br label %in2
in2: br label %out
out: ret void
}`, extract.ColdByException},
		"never seen": {strings.Replace(fork("f", `, !prof !{!"branch_weights", i32 0, i32 50}`, spin),
			"{\n", `!prof !{!"function_entry_count", i64 50} {`+"\n", 1), extract.ColdByProfile},
		"seen despite a cold call": {strings.Replace(fork("f", `, !prof !{!"branch_weights", i32 40, i32 10}`, "call void @rare(i64 0, i64 0, i64 0)\nbr label %out"),
			"{\n", `!prof !{!"function_entry_count", i64 50} {`+"\n", 1), extract.NotCold},
	} {
		t.Run(name, func(t *testing.T) {
			f, inside := regionOf(t, test.src)
			want := make([]extract.Coldness, f.NumBlocks())
			for _, b := range inside {
				want[b] = test.want
			}
			if diff := cmp.Diff(want, extract.ColdBlocks(analysis.NewCFG(f))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHotColdSplit(t *testing.T) {
	cleanup := func(name string) string {
		return "define void @" + name + "()" + throws + " {\nentry: invoke void @work() to label %out unwind label %pad\n" +
			"pad: %e = landingpad { ptr, i32 } cleanup\n" + bulk + "resume { ptr, i32 } %e\nout: ret void\n}\n"
	}
	for name, test := range map[string]struct {
		src  string
		want []string
	}{
		"marked and placed": {fork("f", unlikely, bulk+"br label %out"), []string{
			"call void @f.cold.1()", "; Function Attrs: cold minsize noinline\ndefine internal void @f.cold.1()...!section_prefix", `!"unlikely"`,
		}},
		"too small": {fork("f", unlikely, "call void @work()\nbr label %out"), []string{"NOT f.cold"}},
		"all cold": {"define void @f() {\ncall void @fail(i64 0, i64 0, i64 0)\nunreachable\n}",
			[]string{"; Function Attrs: cold minsize\ndefine void @f()", "NOT f.cold"}},
		"never main": {"define void @main() {\ncall void @exit(i32 1)\nunreachable\n}", []string{"NOT minsize"}},
		"pad and resume stay, and cleanups are shared": {cleanup("f") + cleanup("g"), []string{
			"landingpad { ptr, i32 }\n...cleanup\n  call void @f.cold.1()\n  resume", "define void @g", "call void @f.cold.1()", "NOT g.cold",
		}},
		"other regions are not": {fork("f", unlikely, bulk+"br label %out") + fork("g", unlikely, bulk+"br label %out"),
			[]string{"call void @f.cold.1()", "call void @g.cold.1()"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := irtest.Parse(t, test.src+prelude)
			runPasses(t, m, "hotcoldsplit")
			irtest.Expect(t, text.String(m), test.want...)
		})
	}
}

// Carving splits the pad %1 from the rest of its block, which would give later blocks other numbers.
func TestRefusalsNumberBlocksAsTheInputDoes(t *testing.T) {
	f := irtest.Parse(t, `
define void @f(ptr %slot) personality ptr @personality {
  invoke void @work() to label %out unwind label %1
1: %first = landingpad { ptr, i32 } cleanup
  `+bulk+`invoke void @work() to label %end unwind label %2
2: %second = landingpad { ptr, i32 } cleanup
  br label %end
end: %p = phi { ptr, i32 } [ %first, %1 ], [ %second, %2 ]
  store { ptr, i32 } %p, ptr %slot
  resume { ptr, i32 } %p
out: ret void
}`+prelude).LookupFunction("f")
	regions, _ := new(extract.Survey).Regions(f)
	if len(regions) != 1 || !strings.Contains(regions[0].Skipped, "pad %2 ") {
		t.Errorf("got %+v", regions)
	}
}

func TestSharedFunctionsMayRecurse(t *testing.T) {
	cleanup := `() norecurse personality ptr @personality {
entry: invoke void @work() to label %out unwind label %pad
pad: %e = landingpad { ptr, i32 } cleanup
` + bulk + "resume { ptr, i32 } %e\nout: ret void\n}\n"
	m := irtest.Parse(t, "define void @f"+cleanup+"define void @g"+cleanup+prelude)
	if shared := runPasses(t, m, "hotcoldsplit")["cold regions that share a function"]; shared != 1 || m.LookupFunction("f.cold.1").HasAttr(ir.AttrNoRecurse) {
		t.Error(text.String(m))
	}
}

func TestLoopExtract(t *testing.T) {
	const src = `
define void @wrapper(i1 %c) {
entry: br label %outer
outer: br label %inner
inner: br i1 %c, label %inner, label %latch
latch: br i1 %c, label %outer, label %out
out: ret void
}
define void @unsimplified(i1 %c) {
entry: br i1 %c, label %a, label %b
a: br i1 %c, label %a, label %again
again: br i1 %c, label %a, label %b
b: br i1 %c, label %b, label %out
out: ret void
}`
	for pipeline, want := range map[string][]string{
		"loop-extract":         {"wrapper.inner", "unsimplified.a", "unsimplified.b"},
		"loop-extract<single>": {"wrapper.inner"},
	} {
		m := irtest.Parse(t, src)
		runPasses(t, m, pipeline)
		var got []string
		for _, f := range m.Functions()[2:] {
			got = append(got, f.Name())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", pipeline, diff)
		}
	}
}

// BenchmarkManyRegions should take the same time for each region, at any size. All regions share
// an input, an alloca and an exit with a phi, which a search of their uses would make quadratic.
func BenchmarkManyRegions(b *testing.B) {
	for _, n := range []int{4000, 40000} {
		var src, entries strings.Builder
		src.WriteString(prelude + "define i64 @f(i64 %x) {\nentry: %a = alloca i64\nbr label %b0\n")
		for k := range n {
			fmt.Fprintf(&src, "b%d: %%c%[1]d = icmp eq i64 %%x, %[1]d\nbr i1 %%c%[1]d, label %%cold%[1]d, label %%b%d\n", k, k+1)
			fmt.Fprintf(&src, "cold%d: call void @use(ptr %%a)\ncall void @rare(i64 %%x, i64 %[1]d, i64 9)\n%s%%v%[1]d = call i64 @give()\nbr label %%out\n", k, bulk)
			fmt.Fprintf(&entries, ", [ %%v%d, %%cold%[1]d ]", k)
		}
		fmt.Fprintf(&src, "b%d: br label %%out\nout: %%r = phi i64 [ 0, %%b%[1]d ]%s\nret i64 %%r\n}", n, &entries)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				m := irtest.Parse(b, src.String())
				b.StartTimer()
				if done := runPasses(b, m, "hotcoldsplit")["cold regions outlined"]; done != n {
					b.Fatalf("outlined %d regions", done)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/region")
		})
	}
}
