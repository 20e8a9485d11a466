package allocopt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

// A Frame is one level of inlining: a function of the source program, and a place in it.
type Frame struct {
	Function string `json:"function"`
	diag.Position
}

// maxInlining cuts off a chain of inlining that goes in a circle.
const maxInlining = 1000

// Frames returns the levels of inlining of a debug location, from the function that holds it inwards.
func Frames(m *ir.Module, location ir.MD) []Frame {
	frames := []Frame{}
	for ; location != 0 && len(frames) < maxInlining; location = m.Field(location, ir.FieldInlinedAt) {
		// Julia ends the names of inlined functions with a semicolon.
		name := strings.TrimSuffix(m.StringField(m.SubprogramOf(location), ir.FieldName), ";")
		frames = append(frames, Frame{name, m.SourcePosition(location)})
	}
	slices.Reverse(frames)
	return frames
}

func atFrame(frames []Frame, n int) string {
	if n >= len(frames) || frames[n].Line == 0 {
		return ""
	}
	return " at " + frames[n].File + ":" + strconv.Itoa(frames[n].Line)
}

// SourceName returns the name that the source program has for a function of the IR.
func SourceName(symbol string) string {
	if !strings.HasPrefix(symbol, "j") {
		return symname.Demangle(symbol)
	}
	prefix, rest, _ := strings.Cut(symbol, "_")
	switch prefix {
	case "jlplt":
		rest, _, _ = strings.Cut(rest, "_got")
	case "j", "j1", "j3", "julia", "jlsys", "japi1", "japi3":
	default:
		return symbol
	}
	if name := strings.TrimRight(rest, "0123456789"); name != rest && len(name) > 1 && strings.HasSuffix(name, "_") {
		return name[:len(name)-1]
	}
	return symbol
}

// calledName returns the name in the IR of what a call runs, or "" if that is not known.
func calledName(f *ir.Function, call ir.Inst) string {
	m, target := f.Module, f.Callee(call)
	if callee := m.FunctionOf(target); callee != nil && strings.HasPrefix(callee.Name(), "julia.call") && len(f.Args(call)) > 0 {
		target = f.Args(call)[0]
	}
	if f.Op(target.Inst()) == ir.OpBitCast {
		target = f.Operand(target.Inst(), 0)
	}
	// Julia calls C functions through a table that it fills on first use.
	if load := target.Inst(); f.Op(load) == ir.OpLoad {
		if g := m.GlobalOf(f.Operand(load, 0)); g != nil && strings.HasPrefix(g.Name(), "jlplt_") {
			return g.Name()
		}
	}
	if g := m.GlobalOf(m.StripConstCasts(target)); g != nil {
		return g.Name()
	}
	return ""
}

// calleeText names what a call runs, for a sentence.
func calleeText(f *ir.Function, call ir.Inst) string {
	symbol := calledName(f, call)
	name, inRuntime := runtimeName(symbol)
	switch {
	case symbol == "":
		return "a function called by its address"
	case inRuntime && (name == "apply_generic" || name == "invoke"):
		return "a dynamic call"
	case inRuntime && strings.HasPrefix(name, "f_"):
		return "the builtin `" + name[len("f_"):] + "`"
	}
	return "`" + SourceName(symbol) + "`"
}

// typeName returns the type of a Julia site's objects, if the IR tells it.
func typeName(f *ir.Function, call ir.Inst) string {
	m := f.Module
	if box := boxTypeOf(calledName(f, call)); box != nil {
		return box.name
	}
	if calledName(f, call) == "jl_f_tuple" {
		return "Tuple"
	}
	// Julia 1.12 names the result after the type, and the global that holds the type too.
	result := f.NameOf(call.Value())
	if element, _, found := strings.Cut(result, "}[]"); found {
		return element + "}"
	}
	if args := f.Args(call); len(args) > 0 {
		tag := args[len(args)-1]
		for n := 0; n < 8 && (f.Op(tag.Inst()).IsCast() || f.Op(tag.Inst()) == ir.OpLoad); n++ {
			tag = f.Operand(tag.Inst(), 0)
		}
		if g := m.GlobalOf(m.StripConstCasts(tag)); g != nil && strings.HasPrefix(g.Name(), "+") && strings.Contains(g.Name(), "#") {
			name := g.Name()[1:strings.LastIndexByte(g.Name(), '#')]
			return name[strings.LastIndexByte(name, '.')+1:]
		}
	}
	for _, prefix := range []string{"new::", "box::"} {
		if name, found := strings.CutPrefix(result, prefix); found {
			return withoutCopyNumber(m, name)
		}
	}
	return ""
}

// withoutCopyNumber takes off the number that LLVM appends to a name which is taken. A type's own
// name may end in digits too, so this goes by the globals that are named after types.
func withoutCopyNumber(m *ir.Module, name string) string {
	stem := strings.TrimRight(name, "0123456789")
	if stem == name {
		return name
	}
	best := stem
	for _, globals := range [][]*ir.Global{m.Aliases(), m.Variables()} {
		for _, g := range globals {
			qualified, _, _ := strings.Cut(g.Name(), "#")
			if t := qualified[strings.LastIndexByte(qualified, '.')+1:]; strings.HasPrefix(qualified, "+") && len(t) > len(best) && strings.HasPrefix(name, t) {
				best = t
			}
		}
	}
	return best
}

// A describer puts outcomes into words.
type describer struct{ walker analysis.PointerWalker }

// maxPath is the most steps that a path lists.
const maxPath = 32

const blocksNote = "keeps it on the heap"

func (d *describer) outcome(o *optimizer, s *site, r refusal, escape *event) {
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
				s.reason = "on some paths: " + obstacleText(f, escape.why, escape.User)
			}
		}
	case s.verdict == Heap:
		s.reason = obstacleText(f, cmp.Or(r.why, escapes), r.at)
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

func obstacleText(f *ir.Function, why obstacle, at ir.Inst) string {
	return strings.Replace(obstacleTexts[why], "%s", atFrame(Frames(f.Module, f.Info(at).Loc), 0), 1)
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
	frames, own := Frames(f.Module, f.Info(escape.User).Loc), Frames(f.Module, f.Info(s.call).Loc)
	// Name the call that leaves the code which the allocation and the escape have in common.
	shared := 1
	for shared < len(frames) && shared < len(own) && frames[shared-1] == own[shared-1] && frames[shared].Function == own[shared].Function {
		shared++
	}
	switch {
	case why == mayBeFreed:
		s.reason = action + atFrame(frames, 0) + ", which may free it"
	case why != escapes:
		s.reason = obstacleText(f, why, escape.User)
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
// That is how Julia passes closures, structs and the arguments of dynamic calls.
func readerOfSlot(f *ir.Function, store ir.Inst) ir.Inst {
	slot, _, _ := analysis.StripOffsets(f, f.Operand(store, 1))
	for i, n := f.Next(store), 0; i != 0 && n < lookahead && f.Op(slot.Inst()) == ir.OpAlloca; i, n = f.Next(i), n+1 {
		if f.Op(i).IsCall() && f.Intrinsic(i) == "" && slices.ContainsFunc(f.Args(i), func(arg ir.Value) bool {
			base, _, _ := analysis.StripOffsets(f, arg)
			return base == slot
		}) {
			return i
		}
	}
	return 0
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
