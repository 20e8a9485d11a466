package extract

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// frameIntrinsics read or describe the frame of the function that calls them. A name that ends in a dot is a prefix.
var frameIntrinsics = []string{
	"returnaddress", "addressofreturnaddress", "frameaddress", "stackaddress", "sponentry", "localescape", "localaddress",
	"get.dynamic.area.offset", "stackprotector", "gcroot", "read_register", "read_volatile_register", "write_register",
	"eh.dwarf.cfa", "eh.unwind.init", "eh.return", "eh.sjlj.", "seh.", "x86.seh.", "wasm.landingpad.index", "wasm.lsda",
	"experimental.deoptimize", "experimental.guard", "experimental.stackmap", "experimental.patchpoint",
	"experimental.patchpoint.", "experimental.gc.statepoint", "experimental.convergence.", "icall.branch.funnel",
	"swift.async.context.addr", "call.preallocated.",
}

// handleIntrinsics are the llvm.coro.* that work on any coroutine's handle, from anywhere.
var handleIntrinsics = []string{"coro.resume", "coro.destroy", "coro.done", "coro.promise", "coro.noop", "coro.subfn.addr"}

// pinned returns why an instruction can be in no region, whatever else is.
func (x *Extractor) pinned(i ir.Inst) (Cause, string) {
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
		return pinnedCall(f, i)
	}
	return "", ""
}

func pinnedCall(f *ir.Function, call ir.Inst) (Cause, string) {
	m, info := f.Module, f.Info(call)
	if info.Flags&ir.MustTail != 0 {
		return CauseMustTail, "a musttail call must stay in the function that it replaces"
	}
	name := f.Intrinsic(call)
	switch {
	case isHint(name):
		return "", ""
	case strings.HasPrefix(name, "coro.") && !slices.Contains(handleIntrinsics, name):
		return CauseCoroutine, "llvm." + name + " must stay in its coroutine until that is split"
	case name != "" && slices.ContainsFunc(frameIntrinsics, func(tied string) bool {
		return tied == name || tied[len(tied)-1] == '.' && strings.HasPrefix(name, tied)
	}):
		return CauseFrame, "llvm." + name + " is tied to the function's frame"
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
			if cause, reason := p.pinned(i); cause != "" {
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
	switch f.Intrinsic(call) {
	case "lifetime.start", "lifetime.end":
		p.markers = append(p.markers, call)
	case "eh.typeid.for":
		p.typeIDs = append(p.typeIDs, call)
	case "va_start":
		p.checkVarArgs(call)
	case "stacksave":
		for use := range f.Uses(call.Value()) {
			if !p.inside(f.BlockOf(use.User)) || f.Intrinsic(use.User) != "stackrestore" {
				p.refuse(CauseStackSave, call, "the result of llvm.stacksave may reach a stackrestore outside the region")
			}
		}
	case "stackrestore":
		if args := f.Args(call); len(args) != 1 || !p.definedInside(args[0]) || f.Intrinsic(args[0].Inst()) != "stacksave" {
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

// visit reports whether the walk at hand meets a block for the first time.
func (x *Extractor) visit(b ir.Block) bool {
	first := x.blocks[b].walk != x.walks
	x.blocks[b].walk = x.walks
	return first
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
