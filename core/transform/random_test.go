package transform_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/seeds"
)

func TestRandomProgramsKeepTheirTrace(t *testing.T) {
	for seed := range seeds.Each(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := irtest.Parse(t, irtest.RandomProgram(random))
		f, want := m.LookupFunction("main"), irtest.Run(m)
		steps := []func(){
			func() { new(transform.Promoter).Mem2Reg(f) },
			func() { splitAtRandom(random, f) },
			func() { transform.RemoveDeadCode(f) },
			func() { transform.RemoveUnreachableBlocks(f) },
			func() {
				if transform.SimplifyCFG(f); transform.SimplifyCFG(f) {
					t.Fatalf("seed %d: a second simplification found more in\n%s", seed, text.String(m))
				}
			},
		}
		for _, n := range random.Perm(len(steps)) {
			steps[n]()
			irtest.Verify(t, m)
		}
		irtest.SameTrace(t, want, m)
	}
}

func splitAtRandom(random *rand.Rand, f *ir.Function) {
	for _, i := range slices.Collect(f.AllInsts()) {
		if f.Op(i) != ir.OpPhi && f.BlockOf(i) != f.Entry() && random.IntN(8) == 0 {
			transform.SplitBlock(f, i, "tail")
		}
		for n := range f.Operands(i) {
			if f.Op(i).IsTerminator() && f.Operand(i, n).Block() != 0 && random.IntN(4) == 0 {
				transform.SplitEdge(f, ir.Use{User: i, Operand: n}, "edge")
			}
		}
	}
}

// Every phi that promotion leaves merges at least two values.
func TestPromotionPlacesNoNeedlessPhi(t *testing.T) {
	for seed := range seeds.Each(500) {
		m := irtest.Parse(t, irtest.RandomProgram(rand.New(rand.NewPCG(seed, 1))))
		f := m.LookupFunction("main")
		transform.RemoveUnreachableBlocks(f)
		new(transform.Promoter).Mem2Reg(f)
		for b := range f.Blocks() {
			for phi := range f.Phis(b) {
				values := map[ir.Value]bool{phi.Value(): true}
				for v := range f.Incoming(phi) {
					values[v] = true
				}
				if len(values) < 3 {
					t.Fatalf("seed %d: %s has one value", seed, text.InstString(f, phi))
				}
			}
		}
	}
}

// Each value is defined before a diamond, defined again in one arm, and used at the very end.
func TestUpdaterAtScale(t *testing.T) {
	const values = 10_000
	m := ir.NewModule()
	sink := m.AddFunction("sink", m.FunctionType(ir.Void, []ir.Type{ir.I64}, false))
	f := m.AddFunction("f", m.FunctionType(ir.Void, []ir.Type{ir.I1, ir.I64}, false))
	b := f.BuildAt(f.End(f.NewBlock("")))
	defs := make([][]transform.Definition, values)
	for n := range defs {
		left, right, join := f.NewBlock(""), f.NewBlock(""), f.NewBlock("")
		first := b.Binary(ir.OpAdd, ir.Arg(1), ir.Arg(1))
		b.CondBr(ir.Arg(0), left, right)
		b.MoveToEnd(left)
		defs[n] = []transform.Definition{transform.DefinedBy(first.Inst()), transform.DefinedBy(b.Binary(ir.OpMul, first, first).Inst())}
		b.Br(join)
		b.MoveToEnd(right)
		b.Br(join)
		b.MoveToEnd(join)
	}
	uses := make([]ir.Use, values)
	for n := range uses {
		uses[n] = ir.Use{User: b.Call(sink, defs[n][0].Value), Operand: 1}
	}
	b.Ret(0)
	updater := transform.NewSSAUpdater(analysis.NewDomTree(analysis.NewCFG(f)))
	for n := range defs {
		phis := updater.Rewrite(ir.I64, "", defs[n], uses[n:n+1])
		if len(phis) != 1 || f.Operand(uses[n].User, 1) != phis[0].Value() {
			t.Fatalf("value %d got %d phis", n, len(phis))
		}
	}
	irtest.Verify(t, m)
}

func BenchmarkMem2Reg(b *testing.B) {
	m := irtest.Parse(b, irtest.RandomProgram(rand.New(rand.NewPCG(3, 0))))
	for b.Loop() {
		new(transform.Promoter).Mem2Reg(new(ir.Workspace).Copy(m.LookupFunction("main")))
	}
}
