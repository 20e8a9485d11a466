package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// build puts the object behind a name on the heap, unless it is there already.
func (s *splitter) build(e *event) {
	if e.state&mayBeLocal == 0 {
		return
	}
	f, m := s.f, s.f.Module
	at := e.User
	if e.state != mayBeLocal {
		then, _ := s.fork(at, s.isLocal(e.name), "build")
		at = f.Last(then)
	}
	sites := s.names[e.name].sites
	for site := range sites.all() {
		s.before(at)
		if sites.count() > 1 {
			s.fork(at, s.b.Compare(ir.EQ, s.get(e.name, partSite), m.Int(ir.I8, int64(site))), "build")
		}
		s.publish(e, s.allocate(e.name, site))
	}
}

// allocate makes a heap object with the fields of a name. No safepoint comes between the
// allocation and the stores, so they need no barriers.
func (s *splitter) allocate(n, site int) ir.Value {
	f := s.f
	made := s.names[site].site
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
			if fl.t == s.runtime.reference {
				continue
			}
			inside := field{offset: fl.offset, size: size - fl.offset}
			v = s.resize(s.shift(ir.OpLShr, s.convert(v, s.bitsOf(fl)), fl, inside), s.bitsOf(inside))
		}
		store := s.b.Store(v, s.b.Offset(base, fl.offset), alignAt(wordAlign, fl.offset))
		if fl.t == s.runtime.reference && isManaged(s.f.Module, s.f.TypeOf(base)) {
			pinStore(s.f, store)
		}
	}
}

// publish makes every name that stood for a local object stand for its copy on the heap.
func (s *splitter) publish(e *event, object ir.Value) {
	pointerFor := func(n int) ir.Value {
		pointer := s.b.Cast(ir.OpAddrSpaceCast, object, s.typeOf(n, partReal))
		return s.b.Offset(pointer, s.names[n].offset)
	}
	zero := s.f.Module.Int(ir.I64, 0)
	for other := range e.others.all() {
		serial := s.get(other, partSerial)
		same := s.b.Compare(ir.EQ, s.get(e.name, partSerial), serial)
		s.set(other, partReal, s.b.Select(same, pointerFor(other), s.get(other, partReal)))
		s.set(other, partSerial, s.b.Select(same, zero, serial))
	}
	s.set(e.name, partReal, pointerFor(e.name))
	s.set(e.name, partSerial, zero)
}

// keepAlive makes a preserve region or a roots bundle keep alive what the object refers to, or its copy on the heap.
func (s *splitter) keepAlive(e *event) {
	bySlot := e.kind == evPreserve && s.rooted.has(e.name)
	var roots []ir.Value
	for _, part := range s.parts {
		switch {
		case part != partReal && !s.isRoot(e.name, part) || !s.carries(e.name, part):
		case bySlot:
			roots = append(roots, s.slot(e.name, part))
		case part == partReal && e.state&mayBeReal != 0, part != partReal && e.state&mayBeLocal != 0:
			roots = append(roots, s.get(e.name, part))
		}
	}
	s.replaceRoot(e, roots)
}

// replaceRoot puts other operands in place of an evPreserve's or an evRoots's. It finds the
// operand by its value, as other webs move the operands of the same call.
func (o *optimizer) replaceRoot(e *event, roots []ir.Value) {
	f, m, call := o.f, o.f.Module, e.User
	operands := slices.Clone(f.Operands(call))
	if e.kind == evPreserve {
		at := slices.Index(operands, e.pointer)
		f.SetOperands(call, slices.Replace(operands, at, at+1, roots...)...)
		f.Info(call).Attrs = m.AttrList(m.FunctionAttrs(f.Info(call).Attrs), 0)
		if len(f.Operands(call)) == 1 {
			o.doomRegion(call)
		}
		return
	}
	if len(roots) == 0 {
		roots = []ir.Value{m.Zero(o.runtime.reference)}
	}
	var shapes []ir.BundleShape
	done := false
	for bundle := range f.BundlesOf(call) {
		shape := ir.BundleShape{Tag: bundle.Tag, Operands: len(bundle.Operands)}
		if at := slices.Index(bundle.Operands, e.pointer); at >= 0 && bundle.Tag == rootsBundle && !done {
			operands = slices.Replace(operands, bundle.First+at, bundle.First+at+1, roots...)
			shape.Operands, done = shape.Operands+len(roots)-1, true
		}
		shapes = append(shapes, shape)
	}
	f.SetOperands(call, operands...)
	f.Info(call).Bundles = m.Bundles(shapes...)
}

func (o *optimizer) doomRegion(begin ir.Inst) {
	for use := range o.f.Uses(begin.Value()) {
		if o.runtime.roleOf(o.f, use.User) != rolePreserveEnd {
			return
		}
	}
	for use := range o.f.Uses(begin.Value()) {
		o.doomed = append(o.doomed, use.User)
	}
	o.doomed = append(o.doomed, begin)
}

// preserve puts a preserve region around the instructions from first to last, or an empty one before first if last is 0.
func preserve(f *ir.Function, first, last ir.Inst, roots ...ir.Value) {
	m := f.Module
	b := f.BuildBefore(first)
	begin := b.Call(m.Declare(preserveBeginName, m.FunctionType(ir.Token, nil, true), 0), roots...)
	if last != 0 {
		b.At = f.After(last)
	}
	b.Call(m.Declare(preserveEndName, m.FunctionType(ir.Void, []ir.Type{ir.Token}, false), 0), begin.Value())
}

// passCopy gives a callee that only reads a struct a copy of it on the stack, as Julia does for one that was never boxed.
func (s *splitter) passCopy(e *event) {
	f, m := s.f, s.f.Module
	var size, end int64
	for site := range s.names[e.name].sites.all() {
		size = max(size, s.names[site].site.size)
	}
	var members []ir.Type
	var values, roots []ir.Value
	pad := func(to int64) {
		if to > end {
			members = append(members, m.ArrayType(uint64(to-end), ir.I8))
		}
	}
	for part, fl := range s.within(0, size) {
		values = append(values, s.get(e.name, part))
		if fl.t == s.runtime.reference {
			pad(fl.offset)
			members, roots, end = append(members, fl.t), append(roots, values[len(values)-1]), fl.end()
		}
	}
	pad(size)
	entry := f.BuildAt(f.Top(f.Entry()))
	copied := entry.Named(f.NameOf(s.names[e.name].inst.Value()), entry.Alloca(m.StructType(true, members...), heapAlign))
	s.storeFields(copied, values, size)
	pointer := s.b.Offset(copied, s.walker.Lookup(e.pointer).Offset)
	f.SetOperand(e.User, e.Operand, s.b.Cast(ir.OpAddrSpaceCast, pointer, f.TypeOf(e.pointer)))
	f.Info(e.User).Flags &^= ir.Tail
	if len(roots) > 0 {
		preserve(f, e.User, e.User, roots...)
	}
}
