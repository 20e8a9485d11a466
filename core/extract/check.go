package extract

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// isTiedToFrame reports whether an intrinsic reads or describes the frame of the function that calls it.
func isTiedToFrame(id ir.IntrinsicID) bool {
	switch id {
	case ir.IntrReturnaddress, ir.IntrAddressofreturnaddress, ir.IntrFrameaddress, ir.IntrStackaddress, ir.IntrSponentry,
		ir.IntrLocalescape, ir.IntrLocaladdress, ir.IntrGetDynamicAreaOffset, ir.IntrStackprotector, ir.IntrGcroot,
		ir.IntrReadRegister, ir.IntrReadVolatileRegister, ir.IntrWriteRegister,
		ir.IntrEhDwarfCfa, ir.IntrEhUnwindInit, ir.IntrEhReturnI32, ir.IntrEhReturnI64,
		ir.IntrSehScopeBegin, ir.IntrSehScopeEnd, ir.IntrSehTryBegin, ir.IntrSehTryEnd,
		ir.IntrX86SehEhregnode, ir.IntrX86SehEhguard, ir.IntrX86SehLsda, ir.IntrWasmLandingpadIndex, ir.IntrWasmLsda,
		ir.IntrDeoptimize, ir.IntrGuard, ir.IntrStackmap, ir.IntrPatchpoint, ir.IntrPatchpointVoid, ir.IntrGcStatepoint,
		ir.IntrIcallBranchFunnel, ir.IntrSwiftAsyncContextAddr,
		ir.IntrCallPreallocatedSetup, ir.IntrCallPreallocatedArg, ir.IntrCallPreallocatedTeardown:
		return true
	}
	return id.In(ir.FamilySjLj) || id.In(ir.FamilyConvergence)
}

// isTiedToCoroutine reports whether an intrinsic is about the coroutine that calls it. The others work on any handle, from anywhere.
func isTiedToCoroutine(id ir.IntrinsicID) bool {
	switch id {
	case ir.IntrCoroResume, ir.IntrCoroDestroy, ir.IntrCoroDone, ir.IntrCoroPromise, ir.IntrCoroNoop, ir.IntrCoroSubfnAddr:
		return false
	}
	return id.In(ir.FamilyCoro)
}

// whyImmovable returns why an instruction can be in no region, whatever else is.
func (x *Extractor) whyImmovable(i ir.Inst) (Cause, string) {
	f := x.f
	for _, v := range f.Operands(i) {
		if v.IsConst() && f.Module.ConstKind(v) >= ir.ConstAggregate && !f.Op(i).IsDebug() && x.holdsBlockAddress(v) {
			return CauseBlockAddress, "it uses a blockaddress"
		}
	}
	switch op := f.Op(i); {
	case op == ir.OpIndirectBr:
		return CauseBlockAddress, "its indirectbr jumps to a blockaddress"
	case op.IsCall():
		return whyCallImmovable(f, i)
	}
	return "", ""
}

func whyCallImmovable(f *ir.Function, call ir.Inst) (Cause, string) {
	m, info := f.Module, f.Info(call)
	if info.Flags&ir.MustTail != 0 {
		return CauseMustTail, "a musttail call must stay in the function that it replaces"
	}
	switch id := f.CalledIntrinsic(call); {
	case isHint(id):
		return "", ""
	case isTiedToCoroutine(id):
		return CauseCoroutine, id.String() + " must stay in its coroutine until that is split"
	case isTiedToFrame(id):
		return CauseFrame, id.String() + " is tied to the function's frame"
	case analysis.ReturnsTwice(f, call):
		return CauseFrame, "a returns_twice call, such as setjmp, needs its frame to outlive the region"
	}
	for bundle := range f.BundlesOf(call) {
		if bundle.Tag == "deopt" || bundle.Tag == "gc-live" {
			return CauseFrame, "the " + bundle.Tag + " bundle of a call describes the function's frame"
		}
	}
	for _, set := range m.AllParamAttrs(info.Attrs) {
		if m.HasAttr(set, ir.AttrInAlloca) {
			return CauseFrame, "an inalloca argument is tied to the function's frame"
		}
	}
	return "", ""
}

func (x *Extractor) holdsBlockAddress(constant ir.Value) bool {
	m := x.f.Module
	if x.addressFree == nil {
		x.addressFree = map[ir.Value]bool{}
	}
	for work := append(make([]ir.Value, 0, 8), constant); len(work) > 0; {
		v := grow.Pop(&work)
		if m.ConstKind(v) == ir.ConstBlockAddress {
			x.addressFree = nil
			return true
		}
		if m.ConstKind(v) >= ir.ConstAggregate && !x.addressFree[v] {
			x.addressFree[v], work = true, append(work, m.ConstOperands(v)...)
		}
	}
	return false
}

// checkBlocks looks at each instruction by itself, numbers it, and lists those that need a closer look.
func (p *planner) checkBlocks() {
	f := p.f
	if f.HasAttr(ir.AttrNaked) {
		p.refuse(CauseFrame, 0, "a naked function has no frame to call from")
	}
	if f.HasAttr(ir.AttrNoOutline) {
		p.refuse(CauseNoOutline, 0, "the function is nooutline")
	}
	var position int32
	for _, b := range p.Blocks {
		if f.HasAddress(b) {
			p.refuse(CauseBlockAddress, f.First(b), "the address of %v is taken, by a blockaddress", b)
		}
		for i := range f.Insts(b) {
			if f.Op(i).IsDebug() {
				continue
			}
			position++
			p.insts[i].position = position
			if cause, reason := p.whyImmovable(i); cause != "" {
				p.refuse(cause, i, "%v", reason)
			}
			p.checkInst(i)
		}
		if to := f.UnwindDest(f.Last(b)); to != 0 && !p.inside(to) {
			p.refuse(CauseUnwind, f.Last(b), "%v unwinds to the exception pad %v, which is outside the region", b, to)
		}
	}
	p.budget = 1024 + 32*int(position)
}

func (p *planner) checkInst(i ir.Inst) {
	f := p.f
	switch f.Op(i) {
	case ir.OpAlloca:
		if p.allocas = append(p.allocas, i); !p.options.AllowAllocas {
			p.refuse(CauseAlloca, i, "it holds the alloca %v, and allocas are not allowed", i.Value())
		}
	case ir.OpLandingPad:
		p.pads = append(p.pads, i)
	case ir.OpCatchSwitch:
		for handler := range f.Successors(f.BlockOf(i)) {
			if !p.inside(handler) {
				p.refuse(CauseUnwind, i, "a catchswitch is parted from the exception pad %v", handler)
			}
		}
	case ir.OpCall, ir.OpInvoke:
		p.checkIntrinsic(i)
	}
}

func (p *planner) checkIntrinsic(call ir.Inst) {
	f := p.f
	switch f.CalledIntrinsic(call) {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		p.markers = append(p.markers, call)
	case ir.IntrEhTypeidFor:
		p.typeIDs = append(p.typeIDs, call)
	case ir.IntrVaStart:
		p.checkVarArgs(call)
	case ir.IntrStacksave:
		for use := range f.Uses(call.Value()) {
			if !p.inside(f.BlockOf(use.User)) || f.CalledIntrinsic(use.User) != ir.IntrStackrestore {
				p.refuse(CauseStackSave, call, "the result of llvm.stacksave may reach a stackrestore outside the region")
			}
		}
	case ir.IntrStackrestore:
		if args := f.Args(call); len(args) != 1 || !p.definedInside(args[0]) || f.CalledIntrinsic(args[0].Inst()) != ir.IntrStacksave {
			p.refuse(CauseStackSave, call, "llvm.stackrestore may take its value from a stacksave outside the region")
		}
	}
}

func (p *planner) checkVarArgs(start ir.Inst) {
	if p.vaStart != 0 || p.Refusal != nil {
		return
	}
	p.vaStart = start
	if !p.options.AllowVarArgs || len(p.f.Args(start)) != 1 {
		p.refuse(CauseVarArgs, start, "it holds va_start, and variable arguments are not allowed")
		return
	}
	for _, i := range p.facts().varArgs {
		if b := p.f.BlockOf(i); p.reachable(b) && !p.inside(b) {
			p.refuse(CauseVarArgs, i, "it holds va_start, but %v, outside the region, uses variable arguments too", b)
			return
		}
	}
}

// checkInterface refuses values that no call can pass or return.
func (p *planner) checkInterface() {
	f, layout := p.f, p.f.Module.Layout()
	swiftErrors := 0
	for _, v := range p.Inputs {
		if t := f.TypeOf(v); t == ir.Token || t == ir.X86AMX {
			p.refuse(CauseToken, p.userInside(v), "the %v %v is defined outside the region and used inside", t.Keyword(), v)
		}
		if isSwiftError(f, v) {
			if swiftErrors++; swiftErrors > 1 {
				p.refuse(CauseFrame, p.userInside(v), "it uses two swifterror values, and a function can take only one")
			}
		}
	}
	for _, out := range p.Outputs {
		switch i := out.Value.Inst(); {
		case out.Type == ir.Token || out.Type == ir.X86AMX:
			p.refuse(CauseToken, i, "the %v %v is defined inside the region and used outside", out.Type.Keyword(), out.Value)
		case !layout.IsSized(out.Type):
			p.refuse(CauseToken, i, "%v is used outside the region, and its type cannot be stored", out.Value)
		case f.Op(i) == ir.OpCallBr:
			p.refuse(CauseCallBr, i, "the result %v of a callbr is used outside the region", out.Value)
		}
	}
	p.checkJuliaRoots()
	if b := p.options.SlotBlock; b != 0 && !p.canHoldSlots(b) {
		p.refuse(CauseOptions, 0, "the block chosen for the slots does not dominate the region from outside, or has no room for them")
	}
}

// checkJuliaRoots keeps Julia's objects in a function whose frame its collector can find.
func (p *planner) checkJuliaRoots() {
	const tracked = 10
	f, m := p.f, p.f.Module
	if !m.Layout().IsNonIntegral(tracked) {
		return
	}
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			if t := f.Info(i).Type; m.IsPointer(t) && m.AddrSpace(t) == tracked {
				p.refuse(CauseFrame, i, "%v is a pointer that the garbage collector tracks in the function's frame", i.Value())
				return
			}
		}
	}
}

// canHoldSlots reports whether every path to the region passes through a block outside it.
func (p *planner) canHoldSlots(slots ir.Block) bool {
	f := p.f
	if slots == f.Entry() {
		return true
	}
	if int(slots) >= f.NumBlocks() || !p.reachable(slots) || p.inside(slots) || f.Start(slots).Before == 0 {
		return false
	}
	p.walks++
	for work := []ir.Block{p.header}; len(work) > 0; {
		b := grow.Pop(&work)
		if b == f.Entry() {
			return false
		}
		for pred := range f.Predecessors(b) {
			if pred != slots && p.visit(pred) {
				work = append(work, pred)
			}
		}
	}
	return true
}

func (p *planner) userInside(v ir.Value) ir.Inst {
	if p.Refusal != nil {
		return 0
	}
	for _, b := range p.Blocks {
		for i := range p.f.Insts(b) {
			if slices.Contains(p.f.Operands(i), v) {
				return i
			}
		}
	}
	return 0
}

func isSwiftError(f *ir.Function, v ir.Value) bool {
	if v.Kind() == ir.ValueArg {
		return f.Module.HasAttr(f.Module.ParamAttrs(f.Attrs, v.Index()), ir.AttrSwiftError)
	}
	return f.Info(v.Inst()).Flags&ir.SwiftError != 0
}
