package pass_test

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
)

var hoist = pass.Function("hoist", "move invariants out of loops", func(s *scratch, u *pass.Unit) {
	for _, loop := range u.Analyses().Loops().Loops {
		if s.hoistFrom(u.Analyses().Loops(), loop) {
			u.ChangedInsts() // or u.Changed(), if a block or an edge changed, which drops the analyses
		}
	}
})

type scratch struct{ invariants []ir.Inst }

// hoistFrom moves the multiplications whose operands come from outside a loop to before it.
func (s *scratch) hoistFrom(forest *analysis.LoopForest, loop *analysis.Loop) bool {
	f := forest.Dom.CFG.F
	entry := f.Last(forest.Dom.IDom(loop.Header))
	if f.Op(entry) != ir.OpBr {
		return false // an invoke may define an operand
	}
	varies := func(v ir.Value) bool { return v.Inst() != 0 && forest.Contains(loop, f.BlockOf(v.Inst())) }
	s.invariants = s.invariants[:0]
	for _, b := range loop.Blocks {
		for i := range f.Insts(b) {
			if f.Op(i) == ir.OpMul && !slices.ContainsFunc(f.Operands(i), varies) {
				s.invariants = append(s.invariants, i)
			}
		}
	}
	for _, i := range s.invariants {
		f.Move(i, f.Before(entry))
	}
	return len(s.invariants) > 0
}

func ExampleFunction() {
	m, err := text.Parse("poll.ll", []byte(`
declare i1 @poll(i32)

define void @wait(i32 %seconds) {
entry:
  br label %loop
loop:
  %ms = mul i32 %seconds, 1000
  %ready = call i1 @poll(i32 %ms)
  br i1 %ready, label %done, label %loop
done:
  ret void
}`), text.Options{})
	if err != nil {
		panic(err)
	}
	if _, err := (pass.Pipeline{{Pass: hoist}}).Run(m, pass.Options{}); err != nil {
		panic(err)
	}
	f := m.Lookup("wait").Function()
	fmt.Println("the entry block starts with", f.NameOf(f.First(f.Entry()).Value()))
	// Output: the entry block starts with ms
}
