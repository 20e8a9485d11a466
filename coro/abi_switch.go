package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

type switchLowering struct {
	*rewriter
	resume, destroy, cleanup *ir.Function // nil if the coroutine never suspends
	// finalOf gives the site that an unwinding coro.end leaves the coroutine at; key 0 is for any other end.
	finalOf   map[ir.Inst]int
	transfers map[ir.Inst]bool
}

func declareSwitch(p *rewriter) *switchLowering {
	l := &switchLowering{rewriter: p, finalOf: map[ir.Inst]int{}, transfers: map[ir.Inst]bool{}}
	for n, site := range p.sites {
		if _, taken := l.finalOf[0]; site.final && !taken {
			l.finalOf[0] = n
		}
		if site.final {
			l.finalOf[site.suspend] = n
		}
		l.transfers[site.transfer] = true
	}
	if len(p.sites) > 0 {
		attrs := p.m.AttrList(p.partAttrs(), 0, p.frameParamAttrs(p.size, p.align))
		part := func(suffix string) *ir.Function {
			return p.addPart(suffix, subfunctionType(p.m), subfunctionConv(p.m), attrs)
		}
		l.resume, l.destroy, l.cleanup = part(".resume"), part(".destroy"), part(".cleanup")
	}
	return l
}

func (l *switchLowering) makeFrame(b *ir.Builder) ir.Value {
	f, m := l.f, l.m
	f.SetOperand(l.id, 1+idPromise, m.Zero(f.TypeOf(f.Args(l.id)[idPromise])))
	f.Info(l.id).Attrs = 0
	if l.resume == nil {
		if len(l.calls[ir.IntrCoroAlloc]) == 0 {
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
	if len(l.calls[ir.IntrCoroAlloc]) > 0 {
		allocated := b.CallIntrinsic(ir.IntrCoroAlloc, ir.I1, l.id.Value())
		l.calls[ir.IntrCoroAlloc] = append(l.calls[ir.IntrCoroAlloc], allocated)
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
	if l.index != nil && (l.sites[n].final || l.index.Live == nil) {
		b.Store(l.m.Int(l.indexType(), int64(n)), fieldAddress(b, frame, l.index), l.index.Align)
	}
}

func (l *switchLowering) indexType() ir.Type { return l.typeOf(l.index) }

func (l *switchLowering) suspend(g body, n int) {
	site := l.sites[n]
	if n == 0 {
		l.resumeOtherHandles(g)
	}
	if g.Function.CalledIntrinsic(site.suspend) != ir.IntrCoroSuspend {
		return
	}
	l.storeState(g.BuildBefore(site.stateStore()), g.frame, n)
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
	for _, await := range l.calls[ir.IntrCoroAwaitSuspendHandle] {
		if !l.transfers[await] {
			b := g.BuildAt(pointAfter(g.Function, await))
			b.Loc = g.Info(await).Loc
			resumeHandle(b, await.Value())
		}
	}
}

func resumeHandle(b *ir.Builder, handle ir.Value) ir.Inst {
	return b.CallPointer(subfunctionType(b.F.Module), subfunctionConv(b.F.Module), subfunction(b, handle, resumeSlot), handle)
}

func (l *switchLowering) end(g body, end ir.Inst, unwinds bool) {
	switch {
	case unwinds && g.frame != 0:
		n, ok := l.finalOf[end]
		if !ok {
			n, ok = l.finalOf[0]
		}
		// An index that shares its bytes may only be stored where the plan expects it.
		if ok && (l.index == nil || l.index.Live == nil || l.sites[n].suspend == end) {
			l.storeState(g.BuildBefore(end), g.frame, n)
		} else {
			g.BuildBefore(end).Store(l.m.Zero(ir.Ptr), g.frame, 0)
		}
	case !unwinds && !g.isRamp:
		terminate(g.Function, end, ir.Info{Op: ir.OpRet})
	}
}

func (l *switchLowering) defineParts(c *cloner) {
	if l.resume == nil {
		l.resumeOtherHandles(body{Function: l.f})
		return
	}
	l.dispatch(c, l.resume, func(s site) ir.Block { return s.resume })
	l.spareElidedFrames(c)
	c.finishPart(l.resume, true)
	l.dispatch(c, l.destroy, func(s site) ir.Block { return s.destroy })
	l.cleanup.CopyBody(l.destroy)
	// This part frees the frame unconditionally. Inlined with a coro.dead, it would have LLVM 23 put that frame on the stack.
	for i := range l.destroy.AllInsts() {
		if l.destroy.CalledIntrinsic(i) == ir.IntrCoroDead && l.destroy.Args(i)[0] == ir.Arg(0) {
			l.destroy.Erase(i)
		}
	}
	c.finishPart(l.destroy, true)
	c.finishPart(l.cleanup, false)
}

// dispatch fills a part with what one of each site's blocks reaches, and a jump to the right one.
func (l *switchLowering) dispatch(c *cloner, part *ir.Function, entryOf func(site) ir.Block) {
	var numbers []int
	var entries []ir.Block
	for n, site := range l.sites {
		if entry := entryOf(site); entry != 0 {
			numbers, entries = append(numbers, n), append(entries, entry)
		}
	}
	b, frame := c.start(part), ir.Arg(0)
	part.SetName(frame, "frame")
	c.clone(b, frame, entries...)
	// A null resume address means that the coroutine is at a final site.
	if first := slices.IndexFunc(numbers, func(n int) bool { return !l.sites[n].final }); first >= 0 && len(numbers) > 1 && (l.index == nil || l.index.Live != nil) {
		done := part.NewBlock("done")
		b.CondBr(b.Compare(ir.EQ, b.Load(ir.Ptr, frame, 0), l.m.Zero(ir.Ptr)), done, c.blockFor(entries[first]))
		b.MoveToEnd(done)
		numbers, entries = slices.Delete(numbers, first, first+1), slices.Delete(entries, first, first+1)
	}
	switch len(entries) {
	case 0:
		b.Unreachable()
	case 1:
		b.Br(c.blockFor(entries[0]))
	default:
		index := b.Named("index", b.Load(l.indexType(), fieldAddress(b, frame, l.index), l.index.Align))
		invalid := part.NewBlock("unreachable")
		jump := b.Switch(index, invalid)
		for n, entry := range entries {
			part.AddCase(jump, int64(numbers[n]), c.blockFor(entry))
		}
		b.MoveToEnd(invalid)
		b.Unreachable()
	}
}

// spareElidedFrames keeps a coroutine that runs off its end from freeing a frame that is its caller's.
// Both kinds of frame have the same resume function, so it asks which destroy function the ramp chose.
func (l *switchLowering) spareElidedFrames(c *cloner) {
	if len(l.calls[ir.IntrCoroAlloc]) == 0 || !l.elidable && !l.module.coroutines[l.original].elisionSafe && len(l.calls[ir.IntrCoroDead]) == 0 {
		return
	}
	f := l.resume
	for _, i := range c.allocationCalls {
		if f.CalledIntrinsic(i) == ir.IntrCoroFree {
			b, frame := f.BuildBefore(i), f.Args(i)[1]
			destroy := b.Load(f.TypeOf(l.cleanup.Value()), b.Offset(ir.Arg(0), int64(destroySlot*pointerSize(l.m))), 0)
			f.SetOperand(i, 2, b.Select(b.Compare(ir.EQ, destroy, l.cleanup.Value()), l.m.Zero(f.TypeOf(frame)), frame))
		}
	}
}
