package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/bitset"
)

// A reloader makes the resumed function valid, by giving each crossing use a value that dominates it.
type reloader struct {
	*plan
	r *resumedFunction
	// made holds what is available in a block, from where it was made on.
	made map[placedValue]ir.Value
	// releases holds the first instruction of a block after which the frame may be another thread's, or freed.
	releases map[ir.Block]ir.Inst
	// unsafe holds the blocks that can start with the frame in that state.
	unsafe bitset.Set
}

type placedValue struct {
	value ir.Value
	block ir.Block
}

// reload reads a value from the frame before its use. Where the frame may be gone by then, it
// reads it when the coroutine is resumed, and carries it in a register.
func reload(p *plan) {
	r, f := p.resumed, p.resumed.f
	l := &reloader{plan: p, r: r, made: map[placedValue]ir.Value{}, releases: map[ir.Block]ir.Inst{}, unsafe: bitset.New(f.NumBlocks())}
	l.findHazards()
	type reading struct {
		use   ir.Use
		value ir.Value
		at    ir.Inst
	}
	var readings []reading
	var updater *transform.SSAUpdater
	for _, c := range r.crossings {
		var carried []ir.Use
		for _, use := range c.uses {
			if f.Op(use.User) == ir.OpNone {
				continue
			}
			switch at := reader(f, use); {
			case p.needsNoField(c.value):
				f.SetOperand(use.User, use.Operand, l.atEntry(c.value))
			case l.unsafe.Has(int(f.BlockOf(at))) || f.Op(at).IsPad():
				carried = append(carried, use)
			default:
				readings = append(readings, reading{use, c.value, at})
			}
		}
		if len(carried) == 0 {
			continue
		}
		defs := []transform.Definition{{Value: l.atEntry(c.value), Block: r.entry}}
		if def := c.value.Inst(); def != 0 && r.runs(f.BlockOf(def)) {
			defs = append(defs, transform.DefinedBy(def))
		}
		if updater == nil {
			updater = transform.NewSSAUpdater(r.dom)
		}
		updater.Rewrite(f.TypeOf(c.value), suffixed(f, c.value, ".reload"), defs, carried)
	}
	points := p.timeline.points
	slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(points[a.at], points[b.at]) })
	for _, reading := range readings {
		at := reading.at
		if release := l.releases[f.BlockOf(at)]; release != 0 && points[release] < points[at] {
			at = release
		}
		f.SetOperand(reading.use.User, reading.use.Operand, l.make(f.BuildBefore(at), reading.value))
	}
	// An alloca that is made after a suspend can be in the frame without any use crossing.
	for _, field := range p.fields {
		if def := field.value.Inst(); field.object != nil && def != 0 && r.runs(f.BlockOf(def)) {
			f.Replace(def, l.atEntry(field.value))
		}
	}
}

func (l *reloader) findHazards() {
	f, cfg := l.r.f, l.r.dom.CFG
	var work []ir.Block
	mark := func(blocks ...ir.Block) {
		for _, b := range blocks {
			if l.unsafe.Add(int(b)) {
				work = append(work, b)
			}
		}
	}
	addRelease := func(i ir.Inst) {
		if old := l.releases[f.BlockOf(i)]; old == 0 || l.timeline.points[i] < l.timeline.points[old] {
			l.releases[f.BlockOf(i)] = i
		}
	}
	leaves := l.calls[ir.IntrCoroFree]
	if l.abi != Switch {
		leaves = l.ends
	}
	for _, i := range leaves {
		if l.r.runs(f.BlockOf(i)) {
			addRelease(i)
			mark(cfg.Succs(f.BlockOf(i))...)
		}
	}
	for _, site := range l.sites {
		if l.r.runs(f.BlockOf(site.suspend)) {
			mark(cfg.Succs(f.BlockOf(site.suspend))...)
		}
	}
	for n := 0; n < len(work); n++ {
		mark(cfg.Succs(work[n])...)
	}
	for _, site := range l.sites {
		if site.save == 0 || !l.r.runs(f.BlockOf(site.save)) {
			continue
		}
		addRelease(site.save)
		// The blocks between a save and its suspend.
		for work = append(work[:0], f.BlockOf(site.suspend)); len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; b != f.BlockOf(site.save) && l.unsafe.Add(int(b)) {
				work = append(work, cfg.Preds(b)...)
			}
		}
	}
}

func (l *reloader) atEntry(v ir.Value) ir.Value {
	return l.make(l.r.f.BuildAt(l.r.f.Before(l.r.f.Last(l.r.entry))), v)
}

// make emits a value of the coroutine from the frame. It recurses no deeper than maxRecomputed and maxAddressChain allow.
func (l *reloader) make(b *ir.Builder, v ir.Value) ir.Value {
	if !v.IsLocal() {
		return v
	}
	if b.At.Block != l.r.entry && l.needsNoField(v) {
		return l.atEntry(v)
	}
	made, ok := l.made[placedValue{v, b.At.Block}]
	if !ok {
		made = l.emit(b, v)
		l.made[placedValue{v, b.At.Block}] = made
	}
	return made
}

func (l *reloader) emit(b *ir.Builder, v ir.Value) ir.Value {
	f, frame, i := l.r.f, l.r.frame, v.Inst()
	switch field, k := l.fieldOf[v], l.f.CalledIntrinsic(i); {
	case field != nil && field.object != nil:
		return objectAddress(b, frame, field)
	case field != nil:
		return b.Named(suffixed(l.f, v, ".reload"), b.Load(l.f.TypeOf(v), fieldAddress(b, frame, field), field.Align))
	case i == l.begin:
		return frame
	case l.abi == Async && v == l.async.context:
		return b.Offset(frame, -int64(l.asyncFrameOffset()))
	case i == 0:
		return v // the swifterror argument, which each part has its own of
	case l.f.Op(i) == ir.OpAlloca:
		f.Move(i, b.At)
		l.r.needed.Add(int(i))
		return v
	case k == ir.IntrCoroSize || k == ir.IntrCoroAlign || k == ir.IntrCoroAsyncResume:
		return v // about to be replaced by a constant
	}
	operands := slices.Clone(l.f.Operands(i))
	for n, operand := range operands {
		operands[n] = l.make(b, operand)
	}
	info := *l.f.Info(i)
	if b.At.Block == l.r.entry {
		info.Loc = 0
	}
	return b.Named(l.f.NameOf(v), b.Emit(info, operands...).Value())
}
