package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/bitset"
)

// A resumedFunction is all that can run after a resume or a destroy: a copy of the coroutine,
// with the same handles, whose entry leads to every site's blocks. Until values are reloaded,
// some uses in it are not dominated by their definitions. Those are the crossings.
type resumedFunction struct {
	f     *ir.Function
	entry ir.Block
	frame ir.Value // a placeholder in the entry
	dom   *analysis.DomTree
	// needed holds the instructions that can run, less those that only the ramp has a use for.
	needed bitset.Set
	// handles bounds the instructions that needed knows of.
	handles   int
	crossings []crossing
	crossing  map[ir.Value]int // positions in crossings
}

// A crossing is a value that is defined before a suspend and used after it.
type crossing struct {
	value ir.Value
	uses  []ir.Use
}

// removeResumeEdges makes each suspend go only to the caller.
func (s *shape) removeResumeEdges(f *ir.Function) {
	for _, site := range s.sites {
		if s.abi == Switch {
			f.SetOperands(site.branch, f.Operand(site.branch, 1))
			f.Info(site.branch).Op = ir.OpBr
		} else {
			makeUnreachable(f, site.branch)
		}
	}
}

// makeUnreachable turns a jump into an unreachable.
func makeUnreachable(f *ir.Function, jump ir.Inst) {
	if f.Op(jump) == ir.OpBr {
		transform.RemovePhiEntries(f, f.BlockOf(jump), f.Operand(jump, 0).Block())
	}
	f.TruncateOperands(jump, 0)
	f.Info(jump).Op = ir.OpUnreachable
}

// foldIsInRamp tells a function whether it is the ramp.
func (s *shape) foldIsInRamp(f *ir.Function, isRamp bool) {
	for _, i := range s.calls[ir.IntrCoroIsInRamp] {
		transform.PropagateConstant(f, i, s.m.Bool(isRamp))
		f.Erase(i)
	}
	for _, end := range s.ends {
		if f.Info(end).Type == ir.I1 {
			transform.PropagateConstant(f, end, s.m.Bool(!isRamp))
		}
	}
}

func buildResumed(s *shape) *resumedFunction {
	f := new(ir.Workspace).Copy(s.f)
	r := &resumedFunction{f: f, crossing: map[ir.Value]int{}}
	s.removeResumeEdges(f)
	s.foldIsInRamp(f, false)
	for _, end := range s.ends {
		if !s.unwinds(end) || funcletOf(f, end) != 0 {
			makeUnreachable(f, f.Next(end))
		}
	}
	for _, site := range s.sites {
		if site.transfer != 0 {
			makeUnreachable(f, site.branch)
		}
		if s.abi == RetconOnce { // a continuation cannot suspend again
			f.TruncateOperands(site.suspend, 1)
		}
	}
	for _, k := range []ir.IntrinsicID{ir.IntrCoroAlloc, ir.IntrCoroFree} {
		for _, i := range s.calls[k] {
			if f.Op(i) != ir.OpNone {
				f.SetOperand(i, 1, s.m.Zero(ir.Token))
			}
		}
	}
	for b := range f.Blocks() {
		if last := f.Last(b); f.Op(last) == ir.OpRet {
			f.TruncateOperands(last, 0)
		}
	}

	r.entry = f.NewBlockAfter(0, "")
	r.frame = placeholder(f, f.End(r.entry), f.Info(s.begin).Type)
	dispatch := f.Insert(f.End(r.entry), ir.Info{Op: ir.OpIndirectBr, Type: ir.Void}, r.frame)
	for _, site := range s.sites {
		for _, b := range [...]ir.Block{site.resume, site.destroy} {
			if b != 0 {
				f.AppendOperands(dispatch, b.Value())
			}
		}
	}
	r.dom = analysis.NewDomTree(analysis.NewCFG(f))
	r.findCrossings(s.calls[ir.IntrCoroAwaitSuspendHandle])
	return r
}

func (r *resumedFunction) runs(b ir.Block) bool { return r.dom.CFG.Reachable(b) }

// isNeeded is true for what the rewrite has added, too.
func (r *resumedFunction) isNeeded(i ir.Inst) bool {
	return int(i) >= r.handles || r.needed.Has(int(i))
}

// crosses reports whether a use can be reached from a suspend without passing its value's definition.
func (r *resumedFunction) crosses(v ir.Value, use ir.Use) bool {
	return v.Kind() == ir.ValueArg || v.Kind() == ir.ValueInst && (!r.runs(r.f.BlockOf(v.Inst())) || !r.dom.DominatesUse(v, use))
}

// findCrossings takes the sorted calls of await_suspend that give a handle. The rewrite will resume
// each handle, so such a call is needed even if it has no side effect, and as yet no user.
func (r *resumedFunction) findCrossings(awaits []ir.Inst) {
	f := r.f
	r.handles = f.NumInsts()
	r.needed = bitset.New(r.handles)
	var work []ir.Inst
	for _, b := range r.dom.CFG.ReversePostorder() {
		for i := range f.Insts(b) {
			if _, givesHandle := slices.BinarySearch(awaits, i); givesHandle || transform.HasSideEffects(f, i) {
				if r.needed.Add(int(i)); !f.Op(i).IsDebug() {
					work = append(work, i)
				}
			}
		}
	}
	for n := 0; n < len(work); n++ {
		for operand, v := range f.Operands(work[n]) {
			use := ir.Use{User: work[n], Operand: operand}
			if !v.IsLocal() || !r.runs(f.UseBlock(use)) {
				continue
			}
			if def := v.Inst(); def != 0 && r.runs(f.BlockOf(def)) && r.needed.Add(int(def)) {
				work = append(work, def)
			}
			if r.crosses(v, use) {
				at, seen := r.crossing[v]
				if !seen {
					at, r.crossing[v] = len(r.crossings), len(r.crossings)
					r.crossings = append(r.crossings, crossing{value: v})
				}
				r.crossings[at].uses = append(r.crossings[at].uses, use)
			}
		}
	}
}

// maxAddressChain bounds the getelementptrs and casts that are repeated to rebuild one address.
const maxAddressChain = 16

// needsNoField reports whether a resumed coroutine can rematerialise a value from its frame pointer alone.
func (s *shape) needsNoField(v ir.Value) bool {
	f := s.f
	for range maxAddressChain {
		if v.Kind() == ir.ValueArg {
			attrs := s.m.ParamAttrs(f.Attrs, v.Index())
			return s.m.HasAttr(attrs, ir.AttrByVal) || s.m.HasAttr(attrs, ir.AttrSwiftError) || s.abi == Async && v == s.async.context
		}
		switch i := v.Inst(); f.Op(i) {
		case ir.OpNone:
			return true
		case ir.OpAlloca:
			return f.Operand(i, 0).IsConst()
		case ir.OpGetElementPtr, ir.OpBitCast, ir.OpAddrSpaceCast:
			if !allConstant(f.Operands(i)[1:]) {
				return false
			}
			v = f.Operand(i, 0)
		default:
			k := f.CalledIntrinsic(i)
			return i == s.begin || k == ir.IntrCoroSize || k == ir.IntrCoroAlign || k == ir.IntrCoroAsyncResume || k == ir.IntrCoroId && i != s.id && allConstant(f.Args(i))
		}
	}
	return false
}

func allConstant(values []ir.Value) bool {
	for _, v := range values {
		if !v.IsConst() {
			return false
		}
	}
	return true
}

// checkCrossings refuses what no frame can hold.
func checkCrossings(s *shape, r *resumedFunction) error {
	f, layout := s.f, s.m.Layout()
	if r.runs(f.BlockOf(s.begin)) {
		return malformed(f, s.begin, "%v can be reached again after a suspend", ir.IntrCoroBegin)
	}
	for _, b := range r.dom.CFG.ReversePostorder() {
		if s.original.NumBlocks() > int(b) && s.original.HasAddress(b) {
			return unsupported(f, f.First(b), "the address of this block is taken, and it can run after a suspend")
		}
	}
	for _, c := range r.crossings {
		i, t := c.value.Inst(), f.TypeOf(c.value)
		problem := ""
		switch {
		case s.needsNoField(c.value):
			continue
		case f.Op(i) == ir.OpAlloca:
			problem = "an alloca of variable size"
		case f.CalledIntrinsic(i) == ir.IntrStacksave:
			problem = "a saved stack pointer"
		case t == ir.Token:
			problem = "a token"
		case !layout.IsSized(t) || layout.HasScalableSize(t) || t == ir.X86AMX:
			problem = "a value of no fixed size"
		case f.Op(i) == ir.OpCallBr, f.Op(i) == ir.OpPhi && f.Op(f.Last(f.BlockOf(i))) == ir.OpCatchSwitch:
			problem = "a value that no store can follow"
		default:
			continue
		}
		return s.cannotKeep(c.value, problem)
	}
	return nil
}

func (s *shape) cannotKeep(v ir.Value, what string) error {
	return unsupported(s.f, v.Inst(), "%s is %s, and is live across a suspend", s.spell(text.NewPrinter(s.m), v), what)
}

// spell returns a value as the input writes it.
func (s *shape) spell(printer *text.Printer, v ir.Value) string {
	if int(v.Inst()) < s.original.NumInsts() {
		return printer.Value(s.original, v)
	}
	if name := s.f.NameOf(v); name != "" {
		return "%" + name
	}
	return "a temporary"
}
