package scalar

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// An attrInferrer is function-attrs. It finds what a function does to memory, whether it can unwind or
// fail to return, and which pointer parameters it does not capture or write through.
type attrInferrer struct {
	body
	walker analysis.PointerWalker
}

const anyMemory = ir.MemoryEffects(ir.Reads|ir.Writes) * 0x555

// isExact reports whether this very body is what runs. The linker may pick another copy of an inline function,
// which may still do what an optimiser has removed from this one.
func isExact(f *ir.Function) bool {
	return (f.Linkage == ir.External || f.Linkage.IsLocal()) && !fold.MayBeReplaced(f.Module, &f.Global) && !f.HasAttr(ir.AttrNoIPA)
}

func (a *attrInferrer) run(u *pass.Unit) {
	a.open(u)
	f, m := a.f, a.m
	if !isExact(f) || a.isCoroutine() {
		return
	}
	effects, unwinds, returns := ir.MemoryEffects(0), false, true
	for i := range f.AllInsts() {
		op := f.Op(i)
		unwinds = unwinds || op == ir.OpResume || op == ir.OpCatchSwitch || op == ir.OpCleanupRet ||
			(op == ir.OpCall || op == ir.OpCallBr || op == ir.OpInvoke && a.passesOn(i)) && !f.CallHasAttr(i, ir.AttrNoUnwind)
		if touchesMemory(op) {
			returns = returns && f.Info(i).Flags&ir.Volatile == 0 && (!op.IsCall() || f.CallHasAttr(i, ir.AttrWillReturn))
			if effects != anyMemory {
				effects |= a.effectsOf(i)
			}
		}
	}
	set := m.FunctionAttrs(f.Attrs)
	if old := m.EffectsOf(set); old&effects != old {
		set = m.WithEffects(set, old&effects)
	}
	if !unwinds && !m.HasAttr(set, ir.AttrNoUnwind) {
		set = m.AddFlagAttrs(set, ir.AttrNoUnwind)
	}
	if returns && !u.Analyses().CFG().HasCycle() {
		set = m.AddFlagAttrs(set, ir.AttrWillReturn)
	}
	attrs := m.WithFunctionAttrs(f.Attrs, set)
	for n, t := range f.ParamTypes() {
		if m.IsPointer(t) {
			attrs = a.inferParam(attrs, n, m.EffectsOf(set))
		}
	}
	if attrs != f.Attrs {
		a.count("functions given attributes", 1)
		hadProgress := f.HasAttr(ir.AttrMustProgress)
		f.UpdateHeader(func() {
			// The inliner may have taken mustprogress away since.
			if hadProgress && !f.HasAttr(ir.AttrMustProgress) {
				attrs = m.WithFunctionAttrs(attrs, m.RemoveAttrs(set, ir.AttrMustProgress))
			}
			f.Attrs = attrs
		})
	}
}

// passesOn reports whether the search for a handler may go past an invoke, as it does unless that catches everything.
func (a *attrInferrer) passesOn(invoke ir.Inst) bool {
	for _, clause := range a.f.Operands(a.f.Pad(a.f.UnwindDest(invoke))) {
		if a.m.IsZero(clause) && a.m.IsPointer(a.f.TypeOf(clause)) {
			return false
		}
	}
	return true
}

// through returns the effects, as a caller sees them, of an access through a pointer.
func (a *attrInferrer) through(pointer ir.Value, access ir.Access) ir.MemoryEffects {
	object := a.objectOf(pointer)
	switch g := a.m.GlobalOf(object); {
	case a.op(object) == ir.OpAlloca || g != nil && g.Constant:
		return 0
	case object.Kind() == ir.ValueArg:
		return ir.MemoryEffects(0).With(ir.ArgMem, access)
	case g != nil:
		return ir.Everywhere(access).With(ir.ArgMem, 0)
	}
	return ir.Everywhere(access)
}

func (a *attrInferrer) effectsOf(i ir.Inst) ir.MemoryEffects {
	f, info := a.f, a.f.Info(i)
	switch {
	case info.Op == ir.OpLoad && isSimple(info):
		return a.through(a.pointerOf(i), ir.Reads)
	case info.Op == ir.OpStore && isSimple(info):
		return a.through(a.pointerOf(i), ir.Writes)
	case !info.Op.IsCall() || a.isVolatileCall(i):
		return anyMemory
	case inspectsFrame(f.CalledIntrinsic(i)):
		return anyMemory // two calls of the function give different answers, so they must not be merged
	}
	called := f.CallEffects(i)
	effects := called.With(ir.ArgMem, 0)
	// What the callee reaches by other ways may be what this function's arguments point to.
	effects = effects.With(ir.ArgMem, effects.With(ir.InaccessibleMem, 0).Any())
	for n, arg := range f.Args(i) {
		if a.m.IsPointer(a.m.Scalar(f.TypeOf(arg))) {
			effects |= a.through(arg, a.argAccess(i, n, called))
		}
	}
	return effects
}

func (a *attrInferrer) inferParam(attrs ir.AttrList, n int, effects ir.MemoryEffects) ir.AttrList {
	m, set := a.m, a.m.ParamAttrs(attrs, n)
	if m.HasAttr(set, ir.AttrInAlloca) || m.HasAttr(set, ir.AttrPreallocated) || m.HasAttr(set, ir.AttrSwiftError) {
		return attrs
	}
	// A function that writes nothing through its arguments cannot say that one is writable.
	if effects.On(ir.ArgMem)&ir.Writes == 0 && m.HasAttr(set, ir.AttrWritable) {
		set = m.RemoveAttrs(set, ir.AttrWritable)
		attrs = m.WithParamAttrs(attrs, n, set)
	}
	var access ir.Access
	for _, use := range a.walker.Walk(a.f, ir.Arg(n)).Uses {
		if use.Kind == analysis.UseEscape || use.Volatile || use.Kind == analysis.UseCompare && !m.IsZero(a.f.Operand(use.User, 1-use.Operand)) {
			return attrs
		}
		access |= use.Access
	}
	if result, other := m.CapturesOf(set); result|other != 0 && !m.HasAttr(set, ir.AttrReturned) {
		set = m.AddAttrs(m.RemoveAttrs(set, ir.AttrCaptures), m.Dialect.NoCapture())
	}
	if access&ir.Writes == 0 && !m.HasAttr(set, ir.AttrReadNone) && !m.HasAttr(set, ir.AttrWriteOnly) && !m.HasAttr(set, ir.AttrWritable) {
		set = m.AddFlagAttrs(set, ir.AttrReadOnly)
	}
	return m.WithParamAttrs(attrs, n, set)
}
