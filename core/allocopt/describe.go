package allocopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A describer puts outcomes into words.
type describer struct {
	walker   analysis.PointerWalker
	inlining Inlining
}

// maxPath is the most steps that a path lists.
const maxPath = 32

const blocksNote = "keeps it on the heap"

func (d *describer) outcome(o *recorder, s *site, r refusal, escape *event) {
	f := o.f
	s.path = []Step{{s.call, "allocated"}}
	switch {
	case escape != nil:
		var holder *site
		if from := o.holderOf(escape); from != nil && from.site != s {
			holder = from.site
		}
		d.walker.Classify = o.runtime.classify
		d.trace(f, s, d.walker.Walk(f, s.call.Value()), escape.Use, escape.why, holder)
		if s.verdict == Sunk {
			s.reason = "on some paths it is " + s.reason
			if escape.why != escapes {
				s.reason = "on some paths: " + d.obstacleText(f, escape.why, escape.User)
			}
		}
	case s.verdict == Heap:
		s.reason = d.obstacleText(f, cmp.Or(r.why, escapes), r.at)
		if r.at != 0 && r.at != s.call {
			s.path = append(s.path, Step{r.at, blocksNote})
		}
	case s.verdict == Removed:
		s.reason = "it does not escape, and nothing reads it"
	case s.verdict == Split:
		s.reason = "it does not escape, and every access is to a known field"
	default:
		s.reason = "it does not escape, and fits the stack budget"
	}
}

func (d *describer) obstacleText(f *ir.Function, why obstacle, at ir.Inst) string {
	return strings.Replace(obstacleTexts[why], "%s", atFrame(d.inlining.Frames(f.Module, f.Info(at).Loc), 0), 1)
}

// trace gives a site the reason and the path for an escape. flow is the describer's walk from the site.
func (d *describer) trace(f *ir.Function, s *site, flow *analysis.PointerFlow, escape ir.Use, why obstacle, holder *site) {
	var steps []Step
	for p := d.walker.Lookup(f.Operand(escape.User, escape.Operand)); p != nil && p.From >= 0; p = &flow.Pointers[p.From] {
		if op := f.Op(p.Value.Inst()); op == ir.OpPhi || op == ir.OpSelect {
			steps = append(steps, Step{p.Value.Inst(), "merged with other values"})
		} else if op != ir.OpBitCast {
			steps = append(steps, Step{p.Value.Inst(), "derived"})
		}
	}
	slices.Reverse(steps)
	s.path = append(s.path, steps[:min(len(steps), maxPath-2)]...)

	action := escapeAction(f, escape, holder)
	s.path = append(s.path, Step{escape.User, action})
	frames, own := d.inlining.Frames(f.Module, f.Info(escape.User).Loc), d.inlining.Frames(f.Module, f.Info(s.call).Loc)
	// Name the call that leaves the code which the allocation and the escape have in common.
	shared := 1
	for shared < len(frames) && shared < len(own) && frames[shared-1] == own[shared-1] && frames[shared].Function == own[shared].Function {
		shared++
	}
	switch {
	case why == mayBeFreed:
		s.reason = action + atFrame(frames, 0) + ", which may free it"
	case why != escapes:
		s.reason = d.obstacleText(f, why, escape.User)
	case f.Op(escape.User) == ir.OpRet:
		s.reason = action + atFrame(frames, 0)
	case shared >= len(frames) || frames[shared].Function == "macro expansion" || action == "passed to `"+frames[shared].Function+"`":
		s.reason = action + atFrame(frames, min(shared, max(len(frames), 1))-1)
	default:
		s.reason = "passed to `" + frames[shared].Function + "`" + atFrame(frames, shared-1) + ", where it is " + action
	}
	if holder != nil && len(holder.path) > 1 && len(s.path)+len(holder.path) <= maxPath {
		s.path = append(s.path, holder.path[1:]...)
		if fate := holder.path[len(holder.path)-1].Note; fate == blocksNote {
			s.reason += "; that object stays on the heap"
		} else {
			s.reason += "; its holder is " + fate
		}
	}
}

// escapeAction completes "the object is ..." for an escape.
func escapeAction(f *ir.Function, use ir.Use, holder *site) string {
	i := use.User
	switch op := f.Op(i); {
	case op == ir.OpRet && strings.HasPrefix(f.Name(), "jfptr"):
		return "returned by the wrapper that boxes the result for dynamic callers"
	case op == ir.OpRet:
		return "returned"
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		return "converted to an integer"
	case op == ir.OpInsertValue && holder != nil:
		return "stored in " + storeTarget(f, 0, holder)
	case op == ir.OpInsertValue:
		return "put in a struct value"
	case op == ir.OpStore && use.Operand == 0:
		if call := readerOfSlot(f, i); call != 0 {
			return "passed to " + calleeText(f, call)
		}
		return "stored in " + storeTarget(f, f.Operand(i, 1), holder)
	case (op == ir.OpCmpXchg || op == ir.OpAtomicRMW) && use.Operand != 0:
		return "stored in " + storeTarget(f, f.Operand(i, 0), holder)
	case !op.IsCall():
		return "used by a `" + op.String() + "` instruction"
	}
	switch name, _ := runtimeName(calledName(f, i)); name {
	case "throw":
		return "thrown"
	case "f_finalizer", "gc_add_finalizer_th", "gc_add_ptr_finalizer":
		return "given a finalizer"
	case "julia.pointer_from_objref", "julia.gc_loaded":
		return "asked for its address"
	case barrierName:
		return "stored in another object"
	}
	return "passed to " + calleeText(f, i)
}

// readerOfSlot returns the call that is given the stack slot which a store fills, if it follows closely.
// That is how Julia passes closures, structs and the arguments of dynamic calls. Lowering merges the
// slots for references into one GC frame, so of several calls it takes the one whose pointer is nearest.
func readerOfSlot(f *ir.Function, store ir.Inst) (reader ir.Inst) {
	slot, stored, _ := analysis.StripOffsets(f, f.Operand(store, 1))
	nearest := int64(-1)
	for i, n := f.Next(store), 0; i != 0 && n < lookahead && f.Op(slot.Inst()) == ir.OpAlloca; i, n = f.Next(i), n+1 {
		if !f.Op(i).IsCall() || f.CalledIntrinsic(i) != ir.NotIntrinsic {
			continue
		}
		for _, arg := range f.Args(i) {
			if base, offset, _ := analysis.StripOffsets(f, arg); base == slot && offset <= stored && offset > nearest {
				reader, nearest = i, offset
			}
		}
	}
	return reader
}

func storeTarget(f *ir.Function, pointer ir.Value, holder *site) string {
	m := f.Module
	if holder != nil {
		if name := typeName(f, holder.call); name != "" {
			return "a new `" + name + "`"
		}
		return "a new object"
	}
	base, _, _ := analysis.StripOffsets(f, pointer)
	switch g := m.GlobalOf(m.StripConstCasts(base)); {
	case g != nil:
		return "the global `" + SourceName(g.Name()) + "`"
	case base.Kind() == ir.ValueArg && m.HasAttr(m.ParamAttrs(f.Attrs, base.Index()), ir.AttrSRet):
		return "the function's result"
	case base.Kind() == ir.ValueArg:
		return "memory that the caller owns"
	case f.Op(base.Inst()) != ir.OpAlloca:
		return "another object"
	}
	return "a value on the stack that other code can read"
}
