package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// What an alias carries besides its object's fields, which follow these.
const (
	partSerial  = iota // tells virtual objects apart, and is 0 for any other
	partPointer        // the pointer itself, unless the object is virtual
	partTag            // the object's type
	partSite           // the alias of the site that made it
	firstField
)

// A splitter replaces the objects of a web with one variable for each part of each alias.
// The variables start as allocas, which the end of the round promotes.
type splitter struct {
	*editor
	*plan
	claimed       []bool // by Inst: whether any plan of the round changes it
	b             ir.Builder
	parts         []int                // those that the web needs
	slots         [][]ir.Value         // by alias, then by part
	tasks         map[int]ir.Value     // by the alias of a site: the slot for its task operand
	count         ir.Value             // the slot for the last serial number
	moved         map[ir.Inst]struct{} // barriers that now follow their store
	volatileSlots []ir.Value
	// stale says that parts may be read before their alias is defined.
	stale bool
}

func split(o *editor, p *plan, claimed []bool) {
	s := splitter{editor: o, plan: p, claimed: claimed, b: ir.Builder{F: o.f}, slots: make([][]ir.Value, len(p.aliases))}
	s.stale = p.volatile|p.rooted != 0 || slices.ContainsFunc(p.aliases, func(al alias) bool { return al.variable })
	s.chooseParts()
	for n := range p.events {
		s.rewrite(&p.events[n])
	}
	// A phi reads at the very end of its predecessors and writes at the very start of its block.
	for n, al := range p.aliases {
		if al.sites != 0 && o.f.Op(al.inst) == ir.OpPhi {
			s.mergeAtPhi(n)
		}
	}
	o.erasePointers(p.web)
}

func (s *splitter) chooseParts() {
	var needs [firstField]bool
	for n := range s.events {
		e := &s.events[n]
		several := s.aliases[e.alias].sites.count() > 1
		needs[partSerial] = needs[partSerial] || e.kind == evCompare || mutates(*e) && e.others != 0
		needs[partPointer] = needs[partPointer] || s.aliases[e.alias].state&mayBeOnHeap != 0
		needs[partTag] = needs[partTag] || e.kind == evTypeof || e.kind == evMaterialise
		needs[partSite] = needs[partSite] || e.kind == evMaterialise && several
	}
	needs[partSerial] = needs[partSerial] || needs[partPointer]
	for part := range firstField + len(s.fields) {
		if part >= firstField || needs[part] {
			s.parts = append(s.parts, part)
		}
	}
}

func (s *splitter) typeOf(n, part int) ir.Type {
	switch al := &s.aliases[n]; {
	case part >= firstField:
		return s.fields[part-firstField].t
	case part == partSerial:
		return ir.I64
	case part == partSite:
		return ir.I8
	case part == partTag || al.variable:
		return s.reference
	default:
		return s.f.Info(al.inst).Type
	}
}

func (s *splitter) newSlot(t ir.Type, name string, initial ir.Value, kind slotKind) ir.Value {
	b := ir.Builder{F: s.f, At: s.f.Top(s.f.Entry())}
	slot := b.Named(name, b.Alloca(t, 0))
	if initial != 0 {
		b.Store(initial, slot, 0)
	}
	switch kind {
	case plainSlot:
		s.promoted = append(s.promoted, slot.Inst())
	case volatileSlot:
		s.volatileSlots = append(s.volatileSlots, slot) // in ascending order
	}
	return slot
}

// A slotKind says what becomes of a variable's alloca.
type slotKind uint8

const (
	plainSlot    slotKind = iota // it is promoted
	rootSlot                     // a preserve region takes its address
	volatileSlot                 // a catch block may read it
)

// sharedSlotKind is the kind of the slots that belong to no one alias.
func (s *splitter) sharedSlotKind() slotKind {
	if s.volatile != 0 {
		return volatileSlot
	}
	return plainSlot
}

func (s *splitter) flagsFor(slot ir.Value) ir.Flags {
	if _, found := slices.BinarySearch(s.volatileSlots, slot); found {
		return ir.Volatile
	}
	return 0
}

func (s *splitter) isRoot(n, part int) bool {
	return part != partTag && s.typeOf(n, part) == s.reference
}

func (s *splitter) slot(n, part int) ir.Value {
	if s.slots[n] == nil {
		s.slots[n] = make([]ir.Value, firstField+len(s.fields))
	}
	if s.slots[n][part] == 0 {
		t := s.typeOf(n, part)
		var initial ir.Value
		if s.stale {
			initial = s.f.Module.Zero(t) // the collector would trace an undefined reference
		}
		kind := plainSlot
		if s.volatile.has(n) {
			kind = volatileSlot
		} else if s.rooted.has(n) && s.isRoot(n, part) {
			kind = rootSlot
		}
		s.slots[n][part] = s.newSlot(t, s.f.NameOf(s.aliases[n].inst.Value()), initial, kind)
	}
	return s.slots[n][part]
}

func (s *splitter) load(slot ir.Value) ir.Value {
	v := s.b.Load(s.f.Info(slot.Inst()).Elem, slot, 0)
	s.f.Info(v.Inst()).Flags = s.flagsFor(slot)
	return v
}

func (s *splitter) store(v, slot ir.Value) {
	s.f.Info(s.b.Store(v, slot, 0)).Flags = s.flagsFor(slot)
}

func (s *splitter) carries(n, part int) bool {
	return part != partPointer || s.aliases[n].state&mayBeOnHeap != 0
}

func (s *splitter) get(n, part int) ir.Value {
	if !s.carries(n, part) {
		return s.f.Module.Zero(s.typeOf(n, part))
	}
	return s.load(s.slot(n, part))
}

func (s *splitter) set(n, part int, v ir.Value) {
	if s.carries(n, part) {
		s.store(v, s.slot(n, part))
	}
}

// partOf returns a part of any pointer that flows into an alias.
func (s *splitter) partOf(pointer ir.Value, part int) ir.Value {
	m := s.f.Module
	switch n := s.aliasOf(s.web, pointer); {
	case n >= 0 && part == partPointer:
		return s.heapPointer(pointer)
	case n >= 0:
		return s.get(n, part)
	case part != partPointer:
		return m.Zero(s.typeOf(0, part))
	case m.IsUndefined(pointer):
		return m.Zero(s.f.TypeOf(pointer))
	}
	return pointer
}

// heapPointer derives a pointer again, from the heap object behind its alias. It is of no use if the object is virtual.
func (s *splitter) heapPointer(pointer ir.Value) ir.Value {
	return s.rederive(pointer, s.get(s.originOf(pointer).index, partPointer))
}

func (s *splitter) rederive(pointer, base ir.Value) ir.Value {
	f := s.f
	for _, i := range slices.Backward(s.derivation(f, s.web, pointer)) {
		info := *f.Info(i)
		if info.Op == ir.OpBitCast {
			continue
		}
		info.Flags, info.Loc, info.Attachments = 0, s.b.Loc, 0
		base = s.b.Emit(info, slices.Concat([]ir.Value{base}, f.Operands(i)[1:])...).Value()
	}
	return base
}

func (s *splitter) before(i ir.Inst) { s.b.At, s.b.Loc = s.f.Before(i), s.f.Info(i).Loc }

func (s *splitter) rewrite(e *event) {
	s.before(e.User)
	switch e.kind {
	case evDefine:
		s.define(e)
	case evAssign:
		s.copyParts(e.alias, func(part int) ir.Value { return s.partOf(s.assigned(e), part) })
		if s.f.Op(e.User) == ir.OpStore {
			s.dead = append(s.dead, e.User)
		}
	case evFeed:
		if s.aliases[e.alias].variable {
			s.copyParts(s.originOf(e.User.Value()).index, func(part int) ir.Value { return s.get(e.alias, part) })
		}
	case evMaterialise:
		s.materialise(e)
	case evEscape:
		s.f.SetOperand(e.User, e.Operand, s.heapPointer(e.pointer))
	case evCompare:
		s.compare(e)
	case evPreserve, evRoots:
		s.keepAlive(e)
	case evArgument:
		s.passCopy(e)
	case evMarker:
		s.dead = append(s.dead, e.User)
	default:
		s.access(e)
	}
}

func (s *splitter) copyParts(to int, value func(part int) ir.Value) {
	for _, part := range s.parts {
		if s.carries(to, part) {
			s.set(to, part, value(part))
		}
	}
}

func (s *splitter) define(e *event) {
	f, m := s.f, s.f.Module
	made := s.aliases[e.alias].site
	if f.Op(e.User) == ir.OpSelect {
		s.copyParts(e.alias, func(part int) ir.Value {
			return s.b.Select(f.Operand(e.User, 0), s.partOf(f.Operand(e.User, 1), part), s.partOf(f.Operand(e.User, 2), part))
		})
	}
	if made == nil {
		return
	}
	s.copyParts(e.alias, func(part int) ir.Value {
		switch {
		case part == partSerial:
			return s.newSerial(e)
		case part == partSite:
			return m.Int(ir.I8, int64(e.alias))
		case part == partTag && made.hasTag():
			return tagOf(f, made)
		}
		return m.Zero(s.typeOf(e.alias, part))
	})
	if made.callee.box != nil {
		s.write(&event{alias: e.alias, fresh: true}, 0, f.Args(e.User)[0])
	} else if made.verdict == Sunk {
		s.store(f.Operand(e.User, newObjectTask), s.taskSlot(e.alias))
	}
}

func (s *splitter) taskSlot(site int) ir.Value {
	if s.tasks == nil {
		s.tasks = map[int]ir.Value{}
	}
	if s.tasks[site] == 0 {
		s.tasks[site] = s.newSlot(s.f.TypeOf(s.f.Operand(s.aliases[site].inst, newObjectTask)), "", 0, s.sharedSlotKind())
	}
	return s.tasks[site]
}

// newSerial returns a number that no live object has. A constant does, unless the site's earlier objects are still around.
func (s *splitter) newSerial(e *event) ir.Value {
	m := s.f.Module
	if e.others == 0 {
		return m.Int(ir.I64, int64(1+e.alias))
	}
	if s.count == 0 {
		s.count = s.newSlot(ir.I64, "serial", m.Int(ir.I64, maxAliases), s.sharedSlotKind())
	}
	serial := s.b.Binary(ir.OpAdd, s.load(s.count), m.Int(ir.I64, 1))
	s.store(serial, s.count)
	return serial
}

func (s *splitter) mergeAtPhi(n int) {
	f := s.f
	original := s.aliases[n].inst
	block := f.BlockOf(original)
	operands := slices.Clone(f.Operands(original))
	for _, part := range s.parts {
		if !s.carries(n, part) {
			continue
		}
		s.b.At, s.b.Loc = f.Top(block), 0
		phi := s.b.Phi(s.typeOf(n, part))
		f.SetName(phi.Value(), f.NameOf(original.Value()))
		// Several edges from one block must bring the same value.
		from := make(map[ir.Value]ir.Value, len(operands)/2)
		for k := 0; k < len(operands); k += 2 {
			pred := operands[k+1]
			if from[pred] == 0 {
				s.before(f.Last(pred.Block()))
				from[pred] = s.partOf(operands[k], part)
			}
			f.AddIncoming(phi, from[pred], pred.Block())
		}
		s.b.At, s.b.Loc = f.Start(block), 0
		s.set(n, part, phi.Value())
	}
}

func (s *splitter) isVirtual(n int) ir.Value {
	return s.b.Compare(ir.NE, s.get(n, partSerial), s.f.Module.Int(ir.I64, 0))
}

// fork splits a block before an instruction, and branches there to a new block on a condition. It returns that block and the rest.
func (s *splitter) fork(at ir.Inst, condition ir.Value, name string) (then, rest ir.Block) {
	f := s.f
	head := f.BlockOf(at)
	rest = transform.SplitBlock(f, at, "")
	then = f.NewBlockAfter(head, name)
	f.SetOperands(f.Last(head), condition, then.Value(), rest.Value())
	s.b.MoveToEnd(then)
	s.before(s.b.Br(rest))
	return then, rest
}

// access rewrites an event that does one thing for a virtual object and stays as it is for one on the heap.
func (s *splitter) access(e *event) {
	f, i := s.f, e.User
	if _, moved := s.moved[i]; moved || e.state&mayBeOnHeap == 0 {
		s.finishVirtual(e, s.onVirtual(e))
		return
	}
	if e.state&mayBeVirtual == 0 {
		s.onHeap(e)
		return
	}
	head, barrier := f.BlockOf(i), s.pairedBarrier(e)
	local, rest := s.fork(i, s.isVirtual(e.alias), "local")
	result := s.onVirtual(e)
	heap := f.NewBlockAfter(local, "heap")
	f.SetOperand(f.Last(head), 2, heap.Value())
	s.b.MoveToEnd(heap)
	end := f.Before(s.b.Br(rest))
	f.Move(i, end)
	s.before(i)
	s.onHeap(e)
	if barrier != 0 {
		// The barrier stays next to its store, where a later round looks for it.
		s.b.At = end
		s.b.Emit(*f.Info(barrier), f.Callee(barrier), s.get(e.alias, partPointer), f.Operand(i, 0))
		if s.moved == nil {
			s.moved = map[ir.Inst]struct{}{}
		}
		s.moved[barrier] = struct{}{}
	}
	if result != 0 {
		s.b.At = f.Top(rest)
		phi := s.b.Phi(f.Info(i).Type)
		f.ReplaceAllUses(i.Value(), phi.Value())
		f.SetOperands(phi, result, local.Value(), i.Value(), heap.Value())
	}
}

func (s *splitter) finishVirtual(e *event, result ir.Value) {
	if result != 0 {
		s.replace(e.User, result)
	} else {
		s.dead = append(s.dead, e.User)
	}
}

func (s *splitter) onHeap(e *event) { s.f.SetOperand(e.User, e.Operand, s.heapPointer(e.pointer)) }

// pairedBarrier returns the barrier for just the reference that an evStore writes, if it comes next.
func (s *splitter) pairedBarrier(e *event) ir.Inst {
	f := s.f
	next := f.Next(e.User)
	for f.Op(next).IsDebug() {
		next = f.Next(next)
	}
	if e.kind != evStore || s.runtime.roleOf(f, next) != roleBarrier || s.typeOf(e.alias, partPointer) != s.reference {
		return 0
	}
	if args := f.Args(next); len(args) != 2 || args[0] != s.aliases[e.alias].inst.Value() || args[1] != f.Operand(e.User, 0) {
		return 0
	}
	return next
}

// onVirtual does to the fields what an event did to memory, and returns its result, if it has one.
func (s *splitter) onVirtual(e *event) ir.Value {
	f := s.f
	switch e.kind {
	case evTypeof:
		return s.get(e.alias, partTag)
	case evLoad:
		if e.unused {
			return 0
		}
		return s.read(e.alias, e.offset, f.Info(e.User).Type)
	case evUpdate:
		return s.update(e)
	case evCopyIn, evCopyOut:
		s.copyBytes(e)
	case evFill:
		fill, _ := f.Module.UintValue(f.Args(e.User)[1])
		s.fill(e, byte(fill))
	case evStore:
		if clears(f, e) {
			s.fill(e, 0)
		} else {
			s.write(e, e.offset, f.Operand(e.User, 0))
		}
	}
	return 0
}

func (s *splitter) compare(e *event) {
	f, m := s.f, s.f.Module
	other := f.Operand(e.User, 1-e.Operand)
	n := s.aliasOf(s.web, other)
	if n < 0 {
		if e.state == mayBeVirtual {
			s.foldComparison(e, 0, m.Bool(true))
		} else {
			s.foldComparison(e, s.heapPointer(e.pointer), s.isVirtual(e.alias))
		}
		return
	}
	if e.Operand == 1 {
		return
	}
	// Objects that are not virtual all have the serial number 0, and differ by their pointers.
	same := s.b.Compare(ir.EQ, s.get(e.alias, partSerial), s.get(n, partSerial))
	if (s.aliases[e.alias].state|s.aliases[n].state)&mayBeOnHeap != 0 {
		pointers := s.b.Compare(ir.EQ, s.heapPointer(e.pointer), s.heapPointer(other))
		same = s.b.Select(same, s.b.Select(s.isVirtual(n), m.Bool(true), pointers), m.Bool(false))
	}
	if f.Info(e.User).Pred == ir.NE {
		same = s.b.Binary(ir.OpXor, same, m.Bool(true))
	}
	s.replace(e.User, same)
}

// foldComparison rewrites an icmp of an object with a pointer from elsewhere, which cannot be
// equal to it while it is virtual. The icmp stays in place, as another web may have its other operand.
func (o *editor) foldComparison(e *event, otherwise, isVirtual ir.Value) {
	f, m := o.f, o.f.Module
	differ := m.Bool(f.Info(e.User).Pred == ir.NE)
	if isVirtual == m.Bool(true) {
		o.replace(e.User, differ)
		return
	}
	b := ir.Builder{F: f, At: f.After(e.User), Loc: f.Info(e.User).Loc}
	result := b.Select(isVirtual, differ, differ)
	f.ReplaceAllUses(e.User.Value(), result)
	f.SetOperand(result.Inst(), 2, e.User.Value())
	f.SetOperand(e.User, e.Operand, otherwise)
}
