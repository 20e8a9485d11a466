package coro

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

// markTemporaries adds the lifetime markers that clang leaves out. Without them, a temporary whose
// address has escaped would stay in the frame until the coroutine ends.
func markTemporaries(dom *analysis.DomTree) {
	f := dom.CFG.F
	var unmarked []ir.Inst
	hasMarkers := false
	for i := range f.Insts(f.Entry()) {
		if f.Op(i) != ir.OpAlloca || f.Attached(i, ir.AttachCoroOutsideFrame) != 0 {
			continue
		}
		marked := false
		for use := range f.Uses(i.Value()) {
			marked = marked || f.CalledIntrinsic(use.User).IsLifetimeMarker()
		}
		if hasMarkers = hasMarkers || marked; !marked {
			unmarked = append(unmarked, i)
		}
	}
	// If the front end writes none at all, a named variable cannot be told from a temporary.
	if !hasMarkers {
		return
	}
	for _, alloca := range unmarked {
		if f.Info(alloca).Elem == ir.I1 {
			endConditionalTemporary(f, alloca)
		} else {
			markArgumentTemporary(dom, alloca)
		}
	}
}

// destroyedClass returns the bare name of the class whose destructor an instruction calls, or "".
func destroyedClass(f *ir.Function, i ir.Inst) string {
	if callee := f.CalledFunction(i); callee != nil && len(f.Args(i)) == 1 && strings.HasSuffix(callee.Name(), "Ev") {
		// It is like "std::vector<int>::~vector[abi:ne220100]()".
		name, hasNoParameters := strings.CutSuffix(symname.Demangle(callee.Name()), "()")
		if at := strings.LastIndex(name, "::~"); at >= 0 && hasNoParameters && !strings.ContainsAny(name[at:], "()<>") {
			class, _, _ := strings.Cut(name[at+len("::~"):], "[")
			return class
		}
	}
	return ""
}

// className returns the bare name of a class from that of its type, such as class.std::vector.12.
func className(typeName string) string {
	_, name, _ := strings.Cut(typeName, ".")
	name, _, _ = strings.Cut(name[strings.LastIndexByte(name, ':')+1:], ".")
	return name
}

// markArgumentTemporary handles an object that is passed by value. It lives from before its first use to its destructor.
// No jump may bypass a variable that has a destructor, so nothing else of such a class lacks markers.
func markArgumentTemporary(dom *analysis.DomTree, alloca ir.Inst) {
	f, m := dom.CFG.F, dom.CFG.F.Module
	if m.Kind(f.Info(alloca).Elem) != ir.KindStruct {
		return
	}
	class := className(m.TypeName(f.Info(alloca).Elem))
	var users, destructors []ir.Inst
	for use := range f.Uses(alloca.Value()) {
		if f.Op(use.User) == ir.OpPhi {
			return
		}
		if users = append(users, use.User); class != "" && f.Op(use.User) == ir.OpCall && destroyedClass(f, use.User) == class {
			destructors = append(destructors, use.User)
		}
	}
	if len(destructors) == 0 {
		return
	}
	start := commonDominator(dom, users)
	if start == 0 {
		return
	}
	liveIn, liveOut := regionOf(dom.CFG, users, f.BlockOf(start))
	if slices.ContainsFunc(destructors, func(d ir.Inst) bool {
		b := f.BlockOf(d)
		return slices.Contains(liveOut, b) || slices.ContainsFunc(users, func(i ir.Inst) bool { return f.BlockOf(i) == b && f.Precedes(d, i) })
	}) {
		return // it is used again after a destructor
	}
	// Where an exception leads to no destructor, the object was never constructed.
	for _, b := range liveOut {
		if last := f.Last(b); f.Op(last) == ir.OpInvoke {
			pad := f.UnwindDest(last)
			if !liveIn[pad] && f.Op(f.FirstNonPhi(pad)) == ir.OpLandingPad && f.Op(f.Last(pad)) != ir.OpUnreachable {
				liveIn[pad] = true
				f.BuildAt(f.Start(pad)).LifetimeEnd(alloca.Value())
			}
		}
	}
	f.BuildBefore(start).LifetimeStart(alloca.Value())
	for _, i := range destructors {
		f.BuildBefore(f.Next(i)).LifetimeEnd(alloca.Value())
	}
}

// commonDominator returns the last instruction that is or dominates each of some that are not phis. It
// returns 0 if one is unreachable, or if nothing can be put before that instruction.
func commonDominator(dom *analysis.DomTree, insts []ir.Inst) ir.Inst {
	f := dom.CFG.F
	if len(insts) == 0 {
		return 0
	}
	home := f.BlockOf(insts[0])
	for _, i := range insts {
		if !dom.CFG.Reachable(f.BlockOf(i)) {
			return 0
		}
		home = dom.Common(home, f.BlockOf(i))
	}
	first := f.Last(home)
	for _, i := range insts {
		if f.BlockOf(i) == home && f.Precedes(i, first) {
			first = i
		}
	}
	if f.Op(first).IsPad() {
		return 0
	}
	return first
}

// regionOf returns the blocks from whose start, and from whose end, a path leads to one of the users without entering home.
func regionOf(cfg *analysis.CFG, users []ir.Inst, home ir.Block) (liveIn map[ir.Block]bool, liveOut []ir.Block) {
	liveIn = map[ir.Block]bool{}
	enter := func(b ir.Block) {
		if b != home && !liveIn[b] {
			liveIn[b], liveOut = true, append(liveOut, cfg.Preds(b)...)
		}
	}
	for _, i := range users {
		enter(cfg.F.BlockOf(i))
	}
	for n := 0; n < len(liveOut); n++ {
		enter(liveOut[n])
	}
	return liveIn, liveOut
}

// endConditionalTemporary handles the temporary in `c ? f(T()) : 0`, whose lifetime clang ends under a flag:
//
//	lifetime.start %t; store i1 true, ptr %flag
//	...
//	br i1 (load %flag), label %action, label %done
//	action: lifetime.end %t; br label %done
//
// If the flag is false the lifetime has not started, so it may end in %done on both paths.
func endConditionalTemporary(f *ir.Function, flag ir.Inst) {
	var object ir.Value
	var loads []ir.Inst
	stores := 0
	for use := range f.Uses(flag.Value()) {
		switch i := use.User; {
		case f.Op(i) == ir.OpLoad:
			loads = append(loads, i)
		case f.Op(i) != ir.OpStore || use.Operand == 0:
			return
		default:
			stores++
			if started, starts := f.LifetimeMarker(f.Prev(i)); starts && f.Operand(i, 0) == f.Module.Bool(true) {
				object = started
			}
		}
	}
	// The other store clears the flag beforehand. A third would hand the object on to a longer lifetime.
	if stores != 2 || object == 0 {
		return
	}
	for _, load := range loads {
		branch := soleUser(f, load)
		if f.Op(branch) != ir.OpBr {
			continue
		}
		end, done := f.First(f.Operand(branch, 1).Block()), f.Operand(branch, 2).Block()
		jump := f.Next(end)
		if ended, starts := f.LifetimeMarker(end); ended == object && !starts && f.Op(jump) == ir.OpBr && f.Operand(jump, 0) == done.Value() &&
			len(slices.Collect(f.Predecessors(done))) == 2 {
			f.Move(end, f.Start(done))
		}
	}
}
