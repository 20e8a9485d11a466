package coro

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

const (
	// cxxParam tells coro-early that the module is clang's output for C++, which no optimiser has seen.
	cxxParam = "c++"
	// cxxAttr marks the coroutines that it has prepared.
	cxxAttr = "tenon-c++"
	// callLocalKind marks the allocas of ordinary functions. One that turns up in a coroutine has been
	// inlined, from a call that returned or unwound before the next suspend. The inliner ends its
	// lifetime only where the call returns, so that it would seem to live on after an exception.
	callLocalKind = "tenon.call.local"
)

func isPreparedCXX(f *ir.Function) bool {
	_, prepared := f.Module.StringAttr(f.Module.FunctionAttrs(f.Attrs), cxxAttr)
	return prepared
}

// isCXX also goes by the mangled names of the Itanium and Microsoft ABIs.
func isCXX(f *ir.Function) bool {
	return isPreparedCXX(f) || strings.HasPrefix(f.Name(), "_Z") || strings.HasPrefix(f.Name(), "?")
}

// prepareCXX writes into the IR what C++ promises and clang leaves out, and corrects what clang gets wrong.
func prepareCXX(ctx *pass.Context, users []user) error {
	m := ctx.Module
	coroutines := map[*ir.Function][]call{}
	for _, u := range users {
		if isUnsplit(u.f, u.calls) {
			coroutines[u.f] = u.calls
		}
	}
	if len(coroutines) == 0 {
		return nil
	}
	callLocal, empty, threadQueries := m.AttachKind(callLocalKind), m.Node(ir.Tuple), pinThreadQueries(m)
	fresh := declareFresh(m)
	err := ctx.EachFunction(m.Definitions(), func(u *pass.Unit) error {
		f := u.Function
		calls, isCoroutine := coroutines[f]
		for i := range f.AllInsts() {
			if info := f.Info(i); info.Op == ir.OpAlloca && !isCoroutine {
				f.Attach(i, callLocal, empty)
				u.Changed()
			} else if threadQueries[f.CalledFunction(i)] {
				info.Attrs = withoutConst(m, info.Attrs)
				u.Changed()
			}
		}
		if isCoroutine && !isPreparedCXX(f) {
			prepareCoroutine(f, calls)
		}
		if renewLocals(f, fresh, isCoroutine) {
			u.Changed()
		}
		return nil
	})
	for _, u := range users {
		if f := u.f; isUnsplit(f, u.calls) {
			f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddAttrs(m.FunctionAttrs(f.Attrs), ir.Attr{Kind: ir.AttrString, Key: cxxAttr}))
		}
	}
	return err
}

// finishCXX removes what prepareCXX has put in an optimiser's way, unless a coroutine has yet to be split.
func finishCXX(ctx *pass.Context) error {
	m := ctx.Module
	if slices.ContainsFunc(m.Functions(), func(f *ir.Function) bool { return f.HasAttr(ir.AttrPresplitCoroutine) && !f.IsDeclaration() }) {
		return nil
	}
	if fresh := m.LookupFunction(freshName); fresh != nil {
		if err := ctx.EachFunction(m.Definitions(), func(u *pass.Unit) error {
			if len(revealAddresses(u.Function)) > 0 {
				u.Changed()
			}
			return nil
		}); err != nil {
			return err
		}
		m.RemoveGlobals(func(g *ir.Global) bool { return g == &fresh.Global })
	}
	return unpinIntrinsics(ctx)
}

func prepareCoroutine(f *ir.Function, calls []call) {
	var id ir.Inst
	var unwindEnds, inRamp []ir.Inst
	for _, c := range calls {
		switch {
		case c.kind == ir.IntrCoroId && isPresplitID(f, c.inst):
			id = c.inst
		case c.kind == ir.IntrCoroEnd && constantArg(f, c.inst, endUnwinds) != 0:
			unwindEnds = append(unwindEnds, c.inst)
		case c.kind == ir.IntrCoroIsInRamp:
			inRamp = append(inRamp, c.inst)
		}
	}
	if id == 0 {
		return
	}
	dom := analysis.NewDomTree(analysis.NewCFG(f))
	markTemporaries(dom)
	destroyReturnObjectInRamp(dom, inRamp, unwindEnds)
	addUnwoundSuspends(f, id, unwindEnds)
}

// destroyReturnObjectInRamp corrects clang 22, which converts the object that get_return_object gives
// in the ramp, but destroys it with the frame, when the ramp's stack is gone:
//
//	br i1 %in.ramp, label %convert, label %converted
//
// The destructor moves to the end of %convert.
func destroyReturnObjectInRamp(dom *analysis.DomTree, inRamp, unwindEnds []ir.Inst) {
	f := dom.CFG.F
	unwinding := map[ir.Block]bool{}
	for _, end := range unwindEnds {
		for _, b := range transform.Reachable(f, nil, f.BlockOf(end)) {
			unwinding[b] = true
		}
	}
	inRamp = slices.DeleteFunc(inRamp, func(i ir.Inst) bool { return unwinding[f.BlockOf(i)] })
	if len(inRamp) != 1 || f.Op(soleUser(f, inRamp[0])) != ir.OpBr {
		return
	}
	branch := soleUser(f, inRamp[0])
	convert, converted := f.Operand(branch, 1).Block(), f.Operand(branch, 2).Block()
	var destructors []ir.Inst
	for alloca := range f.Insts(f.Entry()) {
		if f.Op(alloca) != ir.OpAlloca || f.Attached(alloca, ir.AttachCoroOutsideFrame) == 0 {
			continue
		}
		for use := range f.Uses(alloca.Value()) {
			if b := f.BlockOf(use.User); f.Op(use.User) == ir.OpCall && destroyedClass(f, use.User) != "" && !unwinding[b] {
				if dom.Dominates(convert, b) {
					return
				}
				destructors = append(destructors, use.User)
			}
		}
	}
	if len(destructors) != 1 {
		return
	}
	for _, pred := range dom.CFG.Preds(converted) {
		if dom.Dominates(convert, pred) && f.Op(f.Last(pred)) == ir.OpBr {
			f.Move(destructors[0], f.Before(f.Last(pred)))
			return
		}
	}
}
