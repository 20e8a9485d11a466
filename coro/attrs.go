package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// findCapturedArgs lists the pointer arguments that the frame, or something in it, may come to hold.
func (p *rewriter) findCapturedArgs() {
	p.capturedArgs = map[int]bool{}
	walker := analysis.PointerWalker{}
	for n, t := range p.f.ParamTypes() {
		if !p.m.IsPointer(t) {
			continue
		}
		flow := walker.Walk(p.f, ir.Arg(n))
		p.capturedArgs[n] = flow.Escape() != nil || slices.ContainsFunc(flow.Pointers, func(d analysis.DerivedPointer) bool {
			f := p.fieldOf[d.Value]
			return f != nil && f.object == nil
		})
	}
}

// keptFunctionAttrs returns the coroutine's attributes, less those that the split makes false:
// each part returns, and uses the frame.
func (p *rewriter) keptFunctionAttrs() ir.AttrSet {
	return p.m.FilterAttrs(p.m.FunctionAttrs(p.f.Attrs), func(a ir.Attr) bool {
		switch a.Kind {
		case ir.AttrPresplitCoroutine, ir.AttrNoReturn, ir.AttrSpeculatable, ir.AttrNoFree, ir.AttrNoSync:
			return false
		}
		return a.Key != oldPresplitAttr && !slices.Contains(ir.MemoryAttrs, a.Kind)
	})
}

func (p *rewriter) rampAttrs() ir.AttrList {
	m := p.m
	list := m.WithFunctionAttrs(p.f.Attrs, p.keptFunctionAttrs())
	if p.abi != Switch {
		list = m.WithResultAttrs(list, m.RemoveAttrs(m.ResultAttrs(list), ir.AttrNoAlias, ir.AttrNonNull, ir.AttrNoUndef))
	}
	return mapParamAttrs(m, list, func(n int, set ir.AttrSet) ir.AttrSet {
		set = m.RemoveAttrs(set, ir.AttrNoAlias, ir.AttrInitializes)
		if p.abi != Switch && p.begin != 0 && ir.Arg(n) == p.storage() {
			return m.RemoveAttrs(set, ir.AttrNoCapture, ir.AttrCaptures, ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly)
		}
		if p.capturedArgs[n] {
			return m.RemoveAttrs(set, ir.AttrNoCapture, ir.AttrCaptures, ir.AttrDeadOnReturn, ir.AttrDeadOnUnwind)
		}
		return set
	})
}

// storage returns the memory that the caller of a retcon or async coroutine supplies.
func (p *rewriter) storage() ir.Value {
	if p.abi == Async {
		return p.async.context
	}
	return p.buffer
}

// partAttrs returns the function attributes of a resume function or a continuation.
func (p *rewriter) partAttrs() ir.AttrSet {
	return p.m.FilterAttrs(p.keptFunctionAttrs(), func(a ir.Attr) bool {
		// One coroutine can resume another of its kind, and the rest speak of the ramp's parameters and result.
		return a.Kind != ir.AttrNoRecurse && a.Kind != ir.AttrAllocSize && a.Kind != ir.AttrAllocKind && a.Key != "alloc-family"
	})
}

func (p *rewriter) frameParamAttrs(size, align uint64) ir.AttrSet {
	set := p.m.AttrSet(ir.Attr{Kind: ir.AttrNoUndef}, ir.Attr{Kind: ir.AttrNonNull}, ir.Attr{Kind: ir.AttrAlign, Int: align})
	if size == 0 {
		return set
	}
	return p.m.AddAttrs(set, ir.Attr{Kind: ir.AttrDereferenceable, Int: size})
}

// inheritHeader makes a function an internal part of the coroutine.
func (p *rewriter) inheritHeader(part *ir.Function) {
	f := p.f
	part.Linkage, part.Section, part.Partition, part.Align = ir.Internal, f.Section, f.Partition, f.Align
	part.GC, part.Personality = f.GC, f.Personality
	for _, kind := range []ir.AttachKind{ir.AttachSectionPrefix, ir.AttachPCSections, ir.AttachAnnotation} {
		part.Attachments = p.m.Attach(part.Attachments, kind, p.m.Attached(f.Attachments, kind))
	}
}

func (p *rewriter) addPart(suffix string, t ir.Type, conv ir.CallConv, attrs ir.AttrList) *ir.Function {
	part := p.original.AddFunction(p.f.Name()+suffix, t)
	p.inheritHeader(part)
	part.CallConv, part.Attrs = conv, attrs
	return part
}
