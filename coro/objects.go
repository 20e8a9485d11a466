package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// An object is an alloca or a byval argument, with what the pointer walk found.
type object struct {
	objectRange
	root        ir.Value
	size, align uint64
	pointers    []analysis.DerivedPointer
	uses        []analysis.PointerUse
	// need is why it must be in the frame, and witness the instruction that shows it.
	need    need
	witness ir.Inst
	// opaque says that code elsewhere accesses it.
	opaque bool
	// staysOnStack overrides every need.
	staysOnStack bool
}

// A need is a reason for an object to be in the frame.
type need uint8

const (
	needsNothing     need = iota
	needsPromise          //
	needsContent          // it is written before a suspend and read after it
	needsEscape           // its address is out during a suspend
	needsScope            // unoptimised code keeps a variable for its whole scope, for the debugger
	needsSameAddress      // its address gets out, and its lifetime starts again after a suspend
	needsPointer          // a pointer into it is kept across a suspend
)

// maxObjectSize keeps sums of sizes far from overflow.
const maxObjectSize = 1 << 40

func (p *plan) newWalker() *analysis.PointerWalker {
	return &analysis.PointerWalker{ThroughSlots: true, Classify: func(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
		// The promise can be reached from the handle, and a coroutine keeps its arguments whatever their attributes say.
		callee := f.CalledFunction(use.User)
		keeps := p.declared.called(f, use.User).isID() || callee != nil && callee.HasAttr(ir.AttrPresplitCoroutine)
		if keeps && use.Operand > 0 && f.ArgAttr(use.User, use.Operand-1, ir.AttrByVal).Kind == ir.AttrNone {
			return analysis.CallUse{Kind: analysis.UseEscape}, true
		}
		return analysis.CallUse{}, false
	}}
}

// findObjects decides, for each alloca and byval argument, whether it is in the frame and when it is live.
func (p *plan) findObjects() error {
	f, layout := p.f, p.m.Layout()
	for n := range f.NumParams() {
		attrs := p.m.ParamAttrs(f.Attrs, n)
		if t := p.m.Attr(attrs, ir.AttrByVal).Type; t != 0 {
			align := cmp.Or(p.m.Attr(attrs, ir.AttrAlign).Int, layout.Align(t))
			p.objects = append(p.objects, &object{root: ir.Arg(n), size: layout.Size(t), align: align})
		}
	}
	for i := range f.AllInsts() {
		if f.Op(i) == ir.OpAlloca && f.Info(i).Flags&ir.SwiftError == 0 {
			size, _ := f.AllocaSize(i)
			p.objects = append(p.objects, &object{root: i.Value(), size: size, align: f.AlignOf(i)})
		}
	}
	walker, byRoot := p.newWalker(), make(map[ir.Value]*object, len(p.objects))
	var events []event
	for _, o := range p.objects {
		flow := walker.Walk(f, o.root)
		o.pointers, o.uses, byRoot[o.root] = slices.Clone(flow.Pointers), slices.Clone(flow.Uses), o
		events = p.eventsOf(o, events[:0])
		p.judge(o, events)
	}
	p.keepAwaitLocalsOnStack()
	for _, o := range p.objects {
		p.checkHolders(o, byRoot)
		switch {
		case isArgumentMemory(f, o) && o.carriesData:
			return p.cannotKeep(o.root, "the stack memory of a call's arguments")
		case o.staysOnStack:
			o.need = needsNothing
		case o.need == needsNothing:
		case o.root.Inst() != 0 && !isStaticAlloca(f, o.root):
			return p.cannotKeep(o.root, "an alloca of variable size")
		case p.outlivesItsRound(o):
			return p.cannotKeep(o.root, "an alloca in a loop, whose address is kept for later rounds")
		case o.size > maxObjectSize:
			return p.cannotKeep(o.root, "larger than a terabyte")
		}
	}
	return nil
}

// outlivesItsRound reports whether an alloca gives new memory in each round of a loop while the
// memory of earlier rounds may be in use. One field of a frame cannot stand for them all.
func (p *plan) outlivesItsRound(o *object) bool {
	t := p.timeline
	if alloca := o.root.Inst(); alloca == 0 || !t.components[t.blocks[p.f.BlockOf(alloca)].component].cyclic {
		return false
	}
	has := func(accept func(analysis.PointerUse) bool) bool { return slices.ContainsFunc(o.uses, accept) }
	return has(func(use analysis.PointerUse) bool { return use.Pointer.Merged || use.Cause == analysis.EscapeStored }) &&
		!has(func(use analysis.PointerUse) bool { return use.Kind == analysis.UseLifetimeEnd })
}

func isArgumentMemory(f *ir.Function, o *object) bool {
	return f.Info(o.root.Inst()).Flags&ir.InAlloca != 0
}

// eventsOf appends an object's events, in order, with one for each instruction.
func (p *plan) eventsOf(o *object, events []event) []event {
	f, t := p.f, p.timeline
	add := func(i ir.Inst, does effect) {
		if !p.resumed.needed.Has(int(i)) {
			does |= inRamp
		}
		events = append(events, event{t.points[i], i, does})
	}
	if o.root.Inst() == 0 {
		events = append(events, event{inst: f.First(f.Entry()), does: writes})
	}
	keepsScope := f.HasAttr(ir.AttrOptNone) && slices.ContainsFunc(o.uses, func(u analysis.PointerUse) bool { return u.Kind == analysis.UseLifetimeEnd })
	for n := range o.uses {
		use, does := &o.uses[n], touches
		switch {
		case use.Kind == analysis.UseLifetimeStart && keepsScope:
			does = marks | replaces | touches | escapes
		case use.Kind == analysis.UseLifetimeStart || use.Kind == analysis.UseLifetimeEnd:
			does = marks | replaces
		case use.Kind == analysis.UseHeld:
			continue // the loads that read the address back lead to the real uses
		case use.Kind == analysis.UseCompare:
			does |= compares
		case f.Op(use.User).IsPad():
			// The unwinder finds a catch parameter by its place on the stack.
			o.staysOnStack = true
		case use.Kind == analysis.UseEscape:
			does, o.opaque = does|reads|writes|escapes, true
		case use.Overwrites(int64(o.size)) && !use.Pointer.Merged:
			does |= writes | replaces
		default:
			o.opaque = o.opaque || use.Kind == analysis.UseArgument
			if use.Access&ir.Reads != 0 {
				does |= reads
			}
			if use.Access&ir.Writes != 0 {
				does |= writes
			}
		}
		add(use.User, does)
	}
	for _, first := range p.piecewiseOverwrites(o) {
		add(first, replaces)
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.point, b.point) })
	merged := events[:0]
	for _, e := range events {
		if last := len(merged) - 1; last >= 0 && merged[last].point == e.point {
			merged[last].does |= e.does
		} else {
			merged = append(merged, e)
		}
	}
	p.keepEscapes(o, merged)
	return merged
}

// keepEscapes covers an address that gets out in one lifetime of an object and is used in the
// next: an alloca has the same address every time.
func (p *plan) keepEscapes(o *object, events []event) {
	t := p.timeline
	componentOf := func(e event) int32 { return t.blocks[p.f.BlockOf(e.inst)].component }
	first := -1
	for n, e := range events {
		if e.does&(escapes|marks) == escapes && (first < 0 || componentOf(e) < componentOf(events[first])) {
			first = n
		}
	}
	if first < 0 {
		return
	}
	from := componentOf(events[first])
	for n, e := range events {
		to := componentOf(e)
		if _, starts := p.f.LifetimeMarker(e.inst); !starts || to < from || to == from && n < first && !t.components[to].cyclic {
			continue
		}
		events[n].does |= touches | escapes
		before := t.components[from].suspendsSoFar
		if t.components[from].cyclic {
			before = t.components[from-1].suspendsSoFar
		}
		if t.components[to].suspendsSoFar > before {
			o.need, o.witness = needsSameAddress, events[first].inst
		}
	}
}

func (p *plan) judge(o *object, events []event) {
	f, t := p.f, p.timeline
	o.objectRange = t.objectRange(events, &p.scratch)
	var escape ir.Inst
	for _, e := range events {
		if e.does&(escapes|marks) == escapes && escape == 0 {
			escape = e.inst
		}
		// The frame may be gone by then, so this is the ramp's result, or on its way to be.
		if e.does&reads != 0 && e.point > t.blocks[f.BlockOf(e.inst)].goneFrom && !o.carriesData {
			o.staysOnStack = true
		}
	}
	if alloca := o.root.Inst(); alloca != 0 && (f.Attached(alloca, ir.AttachCoroOutsideFrame) != 0 || isArgumentMemory(f, o)) {
		o.staysOnStack = true
	}
	switch {
	case o.root == p.promise:
		o.need, o.staysOnStack = needsPromise, false
	case t.crossesSuspend(o.live) && escape != 0:
		o.need, o.witness = needsEscape, escape
	case o.carriesData:
		o.need = needsContent
	case t.crossesSuspend(o.live):
		o.need = needsScope
	}
	for _, pointer := range o.pointers {
		// A resumed coroutine can make an alloca again, but not a byval argument.
		if at, crosses := p.resumed.crossing[pointer.Value]; crosses && (o.root.Inst() == 0 || !p.isFree(pointer.Value)) {
			if o.root.Inst() == 0 {
				o.staysOnStack = false
			}
			if o.need == needsNothing && (o.root.Inst() == 0 || !p.remakeElement(pointer.Value)) {
				o.need, o.witness = needsPointer, p.resumed.crossings[at].uses[0].User
			}
		}
	}
}

// checkHolders puts an object in the frame if a variable holds its address across a suspend.
func (p *plan) checkHolders(o *object, byRoot map[ir.Value]*object) {
	for _, use := range o.uses {
		if use.Kind != analysis.UseHeld || o.need != needsNothing {
			continue
		}
		slot, _, _ := analysis.StripOffsets(p.f, p.f.Operand(use.User, 1))
		if holder := byRoot[slot]; holder == nil || holder.carriesData {
			o.need, o.witness = needsPointer, use.User
		}
	}
}
