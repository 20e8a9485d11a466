package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// dse removes dead stores: those to an alloca that nothing reads, and those whose bytes are
// overwritten or die later in their block before anything can see them.
type dse struct {
	aliases
	dead    []location // dead at the instruction at hand: overwritten, or past their lifetime, before any read
	writers []ir.Inst
	removed int
}

// maxDeadLocations bounds the locations that are tracked at once.
const maxDeadLocations = 8

func (d *dse) run(u *pass.Unit) {
	d.open(u)
	f := d.f
	order := d.reachableCFG().ReversePostorder()
	d.removed = 0
	for i := f.First(f.Entry()); i != 0; i = f.Next(i) {
		if f.Op(i) == ir.OpAlloca && d.isPlainAlloca(i) {
			d.removeIfUnread(i)
		}
	}
	for _, b := range order {
		d.dead = d.dead[:0]
		for i, prev := f.Last(b), ir.Inst(0); i != 0; i = prev {
			if prev = f.Prev(i); touchesMemory(f.Op(i)) {
				d.visit(i)
			}
		}
	}
	d.count("stores removed", d.removed)
}

func (d *dse) removeIfUnread(alloca ir.Inst) {
	d.writers = d.writers[:0]
	for _, use := range d.walker.Walk(d.f, alloca.Value()).Uses {
		switch {
		case use.Kind == analysis.UseLifetimeStart || use.Kind == analysis.UseLifetimeEnd:
		case use.Kind != analysis.UseWrite || use.Volatile || use.Pointer.Mixed ||
			d.f.Info(use.User).Ordering != ir.NotAtomic || d.f.Op(use.User) == ir.OpInvoke:
			return
		default:
			d.writers = append(d.writers, use.User)
		}
	}
	for _, i := range d.writers {
		d.f.Erase(i)
	}
	d.removed += len(d.writers)
}

// written returns the bytes that an instruction is sure to write and has no other effect than to write.
func (d *dse) written(i ir.Inst) (location, bool) {
	if info := d.f.Info(i); info.Op == ir.OpStore && isSimple(info) {
		l := d.locationOf(i)
		// A read of any type between two stores needs the first, whatever the type of the second.
		l.tbaa = 0
		return l, l.size > 0
	}
	if size := d.memoryLength(i); size > 0 {
		return d.locationAt(d.f.Args(i)[0], size), true
	}
	return location{}, false
}

func (d *dse) visit(i ir.Inst) {
	f := d.f
	l, writes := d.written(i)
	if writes && slices.ContainsFunc(d.dead, func(later location) bool { return later.covers(&l) }) {
		f.Erase(i)
		d.removed++
		return
	}
	if pointer, start := f.LifetimeMarker(i); !start && d.op(pointer) == ir.OpAlloca {
		size, sized := d.m.IntValue(f.Args(i)[0])
		if !sized || size < 0 {
			size = d.allocaSize(f, pointer.Inst())
		}
		l, writes = d.locationAt(pointer, size), size > 0
	}
	if writes && len(d.dead) < maxDeadLocations {
		d.dead = append(d.dead, l)
	}
	if f.Op(i) == ir.OpStore && isSimple(f.Info(i)) || len(d.dead) == 0 {
		return
	}
	if !d.alwaysContinues(i) {
		d.dead = d.dead[:0]
	}
	d.dead = slices.DeleteFunc(d.dead, func(later location) bool { return d.may(i, ir.Reads, &later) })
}
