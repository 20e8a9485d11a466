package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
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
	// readsUndefined says that parts may be read before their alias is defined.
	readsUndefined bool
}

func split(o *editor, p *plan, claimed []bool) {
	s := splitter{editor: o, plan: p, claimed: claimed, b: ir.Builder{F: o.f}, slots: make([][]ir.Value, len(p.aliases))}
	s.readsUndefined = p.volatile|p.rooted != 0 || slices.ContainsFunc(p.aliases, func(al alias) bool { return al.variable })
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
