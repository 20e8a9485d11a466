package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro/internal/layout"
)

// switchHeader returns the two function addresses, and an index if a null resume address, which
// means done, is not enough to tell the sites apart.
func (p *plan) switchHeader() []field {
	size, align := pointerSize(p.m), p.m.Layout().Align(ir.Ptr)
	fields := []field{
		{Item: layout.Item{Size: size, Align: align, Fixed: true, Offset: resumeSlot * size}, kind: HeaderField},
		{Item: layout.Item{Size: size, Align: align, Fixed: true, Offset: destroySlot * size}, kind: HeaderField},
	}
	finals := 0
	for _, site := range p.sites {
		if site.final {
			finals++
		}
	}
	if finals > 1 || len(p.sites)-finals > 1 {
		bytes := uint64(1)
		for len(p.sites) > 1<<(8*bytes) {
			bytes *= 2
		}
		fields = append(fields, field{Item: layout.Item{Size: bytes, Align: bytes}, kind: IndexField})
	}
	return fields
}

type switchLowering struct {
	*plan
	resume, destroy, cleanup *ir.Function // nil if the coroutine never suspends
	// finalOf gives the site that an unwinding coro.end leaves the coroutine at; key 0 is for any other end.
	finalOf   map[ir.Inst]int
	transfers map[ir.Inst]bool
}

func (p *plan) declareSwitch() *switchLowering {
	l := &switchLowering{plan: p, finalOf: map[ir.Inst]int{}, transfers: map[ir.Inst]bool{}}
	for n, site := range p.sites {
		if site.final {
			l.finalOf[0], l.finalOf[site.suspend] = n, n
		}
		l.transfers[site.transfer] = true
	}
	if len(p.sites) > 0 {
		attrs := p.m.AttrList(p.partAttrs(), 0, p.frameParamAttrs(p.size, p.align))
		part := func(suffix string) *ir.Function { return p.addPart(suffix, subfunctionType(p.m), ir.CallFast, attrs) }
		l.resume, l.destroy, l.cleanup = part(".resume"), part(".destroy"), part(".cleanup")
	}
	return l
}

func (l *switchLowering) makeFrame(b *ir.Builder) ir.Value {
	f, m := l.f, l.m
	f.SetOperand(l.id, 1+idPromise, m.Zero(f.TypeOf(f.Args(l.id)[idPromise])))
	f.Info(l.id).Attrs = 0
	if l.resume == nil {
		if len(l.calls[coroAlloc]) == 0 {
			return f.Args(l.begin)[1]
		}
		// The frame does not outlive the ramp, so it needs no allocation.
		transform.ClearTailCalls(f)
		frame := f.BuildAt(f.Top(f.Entry())).Alloca(m.ArrayType(l.size, ir.I8), l.align)
		return b.Cast(ir.OpAddrSpaceCast, frame, f.Info(l.begin).Type)
	}
	info := f.Info(l.begin)
	info.Attrs = m.WithFunctionAttrs(info.Attrs, m.RemoveAttrs(m.FunctionAttrs(info.Attrs), ir.AttrNoDuplicate))
	resumers := l.original.AddVariable(f.Name()+".resumers",
		m.Aggregate(m.ArrayType(3, f.TypeOf(l.resume.Value())), l.resume.Value(), l.destroy.Value(), l.cleanup.Value()))
	resumers.Linkage, resumers.Constant = ir.Private, true
	nameCoroutine(f, l.id)
	f.SetOperand(l.id, 1+idResumers, constantPointer(m, resumers.Value()))

	frame, destroy := l.begin.Value(), l.destroy.Value()
	if len(l.calls[coroAlloc]) > 0 {
		allocated := b.Intrinsic(coroAlloc.String(), ir.I1, l.id.Value())
		l.calls[coroAlloc] = append(l.calls[coroAlloc], allocated)
		destroy = b.Select(allocated.Value(), destroy, l.cleanup.Value())
	}
	b.Store(l.resume.Value(), frame, 0)
	b.Store(destroy, b.Offset(frame, int64(destroySlot*pointerSize(m))), 0)
	return frame
}

// constantPointer returns a global's address in address space 0.
func constantPointer(m *ir.Module, address ir.Value) ir.Value {
	if m.ConstType(address) == ir.Ptr {
		return address
	}
	return m.ConstExpr(ir.Expr{Op: ir.OpAddrSpaceCast, Type: ir.Ptr, Operands: []ir.Value{address}})
}

// storeState records that the coroutine stands at a site.
func (l *switchLowering) storeState(b *ir.Builder, frame ir.Value, n int) {
	if l.sites[n].final {
		b.Store(l.m.Zero(ir.Ptr), frame, 0)
	}
	if l.index != nil {
		b.Store(l.m.Int(l.indexType(), int64(n)), fieldAddress(b, frame, l.index), l.index.Align)
	}
}

func (p *plan) indexType() ir.Type { return p.m.IntType(8 * int(p.index.Size)) }

func (l *switchLowering) suspend(g body, n int) {
	site := l.sites[n]
	if n == 0 {
		l.resumeOtherHandles(g)
	}
	if l.declared.called(g.Function, site.suspend) != coroSuspend {
		return
	}
	// Once await_suspend has started, another thread may resume the coroutine.
	at := site.suspend
	if site.save != 0 {
		at = site.save
	}
	l.storeState(g.BuildBefore(at), g.frame, n)
	if transfer := site.transfer; transfer != 0 {
		if g.Info(transfer).Type != ir.Void {
			transfer = resumeHandle(g.BuildBefore(site.suspend), transfer.Value())
		}
		if !g.isRamp {
			g.Info(transfer).Flags = ir.MustTail
			terminate(g.Function, site.suspend, ir.Info{Op: ir.OpRet})
		}
	}
	g.Erase(site.suspend)
	g.Erase(site.save)
}

// resumeOtherHandles resumes the result of each await_suspend that is not right before a suspend.
func (l *switchLowering) resumeOtherHandles(g body) {
	for _, await := range l.calls[coroAwaitHandle] {
		if !l.transfers[await] {
			b := g.BuildAt(pointAfter(g.Function, await))
			b.Loc = g.Info(await).Loc
			resumeHandle(b, await.Value())
		}
	}
}

func resumeHandle(b *ir.Builder, handle ir.Value) ir.Inst {
	return b.CallPointer(subfunctionType(b.F.Module), ir.CallFast, subfunction(b, handle, resumeSlot), handle)
}

func (l *switchLowering) end(g body, end ir.Inst, unwinds bool) {
	switch {
	case unwinds && g.frame != 0:
		n, ok := l.finalOf[end]
		if !ok {
			n, ok = l.finalOf[0]
		}
		if ok {
			l.storeState(g.BuildBefore(end), g.frame, n)
		} else {
			g.BuildBefore(end).Store(l.m.Zero(ir.Ptr), g.frame, 0)
		}
	case !unwinds && !g.isRamp:
		terminate(g.Function, end, ir.Info{Op: ir.OpRet})
	}
}

func (l *switchLowering) defineParts(c *cutter) {
	if l.resume == nil {
		l.resumeOtherHandles(body{Function: l.f})
		return
	}
	l.dispatch(c, l.resume, func(s site) ir.Block { return s.resume })
	c.finishPart(l.resume, true)
	l.dispatch(c, l.destroy, func(s site) ir.Block { return s.destroy })
	l.cleanup.CopyBody(l.destroy)
	c.finishPart(l.destroy, true)
	c.finishPart(l.cleanup, false)
}

// dispatch fills a part with what one of each site's blocks reaches, and a jump to the right one.
func (l *switchLowering) dispatch(c *cutter, part *ir.Function, entryOf func(site) ir.Block) {
	var numbers []int
	var entries []ir.Block
	for n, site := range l.sites {
		if entry := entryOf(site); entry != 0 {
			numbers, entries = append(numbers, n), append(entries, entry)
		}
	}
	b, frame := c.start(part), ir.Arg(0)
	part.SetName(frame, "frame")
	c.cut(b, frame, entries...)
	switch {
	case len(entries) == 0:
		b.Unreachable()
	case len(entries) == 1:
		b.Br(c.blocks[entries[0]])
	case l.index == nil:
		if !l.sites[numbers[0]].final {
			slices.Reverse(entries)
		}
		b.CondBr(b.Compare(ir.EQ, b.Load(ir.Ptr, frame, 0), l.m.Zero(ir.Ptr)), c.blocks[entries[0]], c.blocks[entries[1]])
	default:
		index := b.Named("index", b.Load(l.indexType(), fieldAddress(b, frame, l.index), l.index.Align))
		invalid := part.NewBlock("unreachable")
		jump := b.Switch(index, invalid)
		for n, entry := range entries {
			part.AddCase(jump, int64(numbers[n]), c.blocks[entry])
		}
		b.MoveToEnd(invalid)
		b.Unreachable()
	}
}
