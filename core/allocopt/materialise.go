package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// materialise puts the object behind an alias on the heap, unless it is there already.
func (s *splitter) materialise(e *event) {
	if e.state&mayBeVirtual == 0 {
		return
	}
	f, m := s.f, s.f.Module
	at := e.User
	if e.state != mayBeVirtual {
		then, _ := s.fork(at, s.isVirtual(e.alias), "build")
		at = f.Last(then)
	}
	sites := s.aliases[e.alias].sites
	for site := range sites.all() {
		s.before(at)
		if sites.count() > 1 {
			s.fork(at, s.b.Compare(ir.EQ, s.get(e.alias, partSite), m.Int(ir.I8, int64(site))), "build")
		}
		s.publish(e, s.allocate(e.alias, site))
	}
}

// allocate makes a heap object with the fields of an alias. No safepoint comes between the
// allocation and the stores, so they need no barriers.
func (s *splitter) allocate(n, site int) ir.Value {
	f := s.f
	made := s.aliases[site].site
	operands := slices.Clone(f.Operands(made.call))
	var values []ir.Value
	if made.callee.box != nil {
		operands[1] = s.read(n, 0, made.callee.box.payload)
	} else {
		operands[newObjectTask], operands[newObjectTag] = s.load(s.taskSlot(site)), s.get(n, partTag)
		for part := range s.within(0, made.size) {
			values = append(values, s.get(n, part))
		}
	}
	info := *f.Info(made.call)
	info.Flags &^= ir.TailFlags
	object := s.b.Named(f.NameOf(made.call.Value()), s.b.Emit(info, operands...).Value())
	if len(values) > 0 {
		s.storeFields(s.address(object, 0), values, made.size)
	}
	return object
}

// storeFields writes the first fields to an object of some size. One may be longer, for a larger object of the web.
func (s *splitter) storeFields(base ir.Value, values []ir.Value, size int64) {
	const wordAlign = 8
	for k, v := range values {
		fl := s.fields[k]
		if fl.end() > size {
			if fl.t == s.reference {
				continue
			}
			inside := field{offset: fl.offset, size: size - fl.offset}
			v = s.resize(s.shift(ir.OpLShr, s.convert(v, s.bitsOf(fl)), fl, inside), s.bitsOf(inside))
		}
		store := s.b.Store(v, s.b.Offset(base, fl.offset), alignAt(wordAlign, fl.offset))
		if fl.t == s.reference && isManaged(s.f.Module, s.f.TypeOf(base)) {
			keepStore(s.f, store)
		}
	}
}

// publish makes every alias that stood for a virtual object stand for its copy on the heap.
func (s *splitter) publish(e *event, object ir.Value) {
	pointerFor := func(n int) ir.Value {
		pointer := s.b.Cast(ir.OpAddrSpaceCast, object, s.typeOf(n, partPointer))
		return s.b.Offset(pointer, s.aliases[n].offset)
	}
	zero := s.f.Module.Int(ir.I64, 0)
	for other := range e.others.all() {
		serial := s.get(other, partSerial)
		same := s.b.Compare(ir.EQ, s.get(e.alias, partSerial), serial)
		s.set(other, partPointer, s.b.Select(same, pointerFor(other), s.get(other, partPointer)))
		s.set(other, partSerial, s.b.Select(same, zero, serial))
	}
	s.set(e.alias, partPointer, pointerFor(e.alias))
	s.set(e.alias, partSerial, zero)
}

// keepAlive makes a preserve region or a roots bundle keep alive what the object refers to, or its copy on the heap.
func (s *splitter) keepAlive(e *event) {
	bySlot := e.kind == evPreserve && s.rooted.has(e.alias)
	var roots []ir.Value
	for _, part := range s.parts {
		switch {
		case part != partPointer && !s.isRoot(e.alias, part) || !s.carries(e.alias, part):
		case bySlot:
			roots = append(roots, s.slot(e.alias, part))
		case part == partPointer && e.state&mayBeOnHeap != 0, part != partPointer && e.state&mayBeVirtual != 0:
			roots = append(roots, s.get(e.alias, part))
		}
	}
	s.replaceRoot(e, roots)
}

// preserve puts a preserve region around the instructions from first to last, or an empty one before first if last is 0.
func preserve(f *ir.Function, first, last ir.Inst, roots ...ir.Value) {
	b := f.BuildBefore(first)
	begin := b.CallIntrinsic(ir.IntrJuliaGcPreserveBegin, ir.Token, roots...)
	if last != 0 {
		b.At = f.After(last)
	}
	b.CallIntrinsic(ir.IntrJuliaGcPreserveEnd, ir.Void, begin.Value())
}

// passCopy gives a callee that only reads a struct a copy of it on the stack, as Julia does for one that was never boxed.
func (s *splitter) passCopy(e *event) {
	f, m := s.f, s.f.Module
	size, end := s.largestSize(e.alias), int64(0)
	var members []ir.Type
	var values, roots []ir.Value
	pad := func(to int64) {
		if to > end {
			members = append(members, m.ArrayType(uint64(to-end), ir.I8))
		}
	}
	for part, fl := range s.within(0, size) {
		values = append(values, s.get(e.alias, part))
		if fl.t == s.reference {
			pad(fl.offset)
			members, roots, end = append(members, fl.t), append(roots, values[len(values)-1]), fl.end()
		}
	}
	pad(size)
	entry := f.BuildAt(f.Top(f.Entry()))
	copied := entry.Named(f.NameOf(s.aliases[e.alias].inst.Value()), entry.Alloca(m.StructType(true, members...), heapAlign))
	s.storeFields(copied, values, size)
	pointer := s.b.Offset(copied, s.flow.Lookup(e.pointer).Offset)
	f.SetOperand(e.User, e.Operand, s.b.Cast(ir.OpAddrSpaceCast, pointer, f.TypeOf(e.pointer)))
	f.Info(e.User).Flags &^= ir.Tail
	if len(roots) > 0 {
		preserve(f, e.User, e.User, roots...)
	}
}
