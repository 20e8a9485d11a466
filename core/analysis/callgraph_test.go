package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

func TestComponentsFollowTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		m, n := ir.NewModule(), 1+random.IntN(14)
		for i := range n {
			m.AddFunction(fmt.Sprint("f", i), m.FunctionType(ir.Void, []ir.Type{ir.Ptr}, false))
		}
		functions, calls := m.Functions(), make([][]ir.Block, n+1) // numbered from 1, as reachedAvoiding wants
		for i, f := range functions {
			b := f.BuildAt(f.End(f.NewBlock("")))
			for range random.IntN(3) {
				callee := random.IntN(n)
				b.Call(functions[callee], functions[random.IntN(n)].Value())
				calls[i+1] = append(calls[i+1], ir.Block(callee+1))
			}
			b.Ret(0)
		}
		reaches := func(from, to int) bool {
			return reachedAvoiding(calls[from+1], func(b ir.Block) []ir.Block { return calls[b] }, 0)[ir.Block(to+1)]
		}
		g := analysis.NewCallGraph(m, analysis.CallGraphOptions{})
		for i, f := range functions {
			for j, other := range functions {
				own, theirs := g.SCCOf(f), g.SCCOf(other)
				if (own == theirs) != (i == j || reaches(i, j) && reaches(j, i)) || own.Recursive != reaches(i, i) ||
					!slices.Contains(own.Functions, f) || own != theirs && reaches(i, j) && own.Level <= theirs.Level {
					t.Fatalf("@f%d is in %+v and @f%d in %+v, in\n%s", i, own, j, theirs, text.String(m))
				}
			}
		}
	}
}

func TestRecursionThroughUnknownCode(t *testing.T) {
	m, err := text.Parse("", []byte(`
@table = constant [1 x ptr] [ptr @yes.stored]
declare void @outside()
declare void @leaf() nocallback
declare void @llvm.trap()
define weak void @no.weak() { ret void }
define void @yes.external() { call void @yes.helper()  ret void }
define internal void @yes.helper() { call void @outside()  ret void }
define internal void @yes.stored(ptr %p) { call void %p()  ret void }
define void @yes.replaced() { call void @no.weak()  ret void }
define void @no.opaque() noipa { ret void }
define void @yes.blind() { call void @no.opaque()  ret void }
define internal void @no.hidden() { call void @outside()  ret void }
define void @no.leaves() { call void @leaf()  call void @llvm.trap()  ret void }
define void @no.promised() norecurse { call void @outside()  ret void }
`), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g := analysis.NewCallGraph(m, analysis.CallGraphOptions{})
	for _, f := range m.Definitions() {
		if got := g.MayRecurse(f); got != (f.Name()[0] == 'y') {
			t.Errorf("MayRecurse(@%s) = %v", f.Name(), got)
		}
	}
}
