package extract

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// An exception must be resumed by the function in which it landed. LLVM deletes a resume that no
// landing pad of its function reaches, and inlining gives the outer handler's clauses only to
// the pads of the function that is inlined. So a resume of an exception from outside stays in the
// caller, and an exception from inside leaves by unwinding, to land again behind the call.

// resumesInCaller reports whether a resume may pass on an exception that landed outside the region.
func (p *planner) resumesInCaller(resume ir.Inst) bool {
	f := p.f
	if p.landedInside(f.Operand(resume, 0), nil) {
		return false
	}
	if p.afterPad == nil {
		p.afterPad = make([]bool, p.cfg.NumBlocks())
		var work []ir.Block
		for _, b := range p.cfg.ReversePostorder() {
			if !f.IsLive(b) || f.Pad(b) != 0 {
				work = append(work, b)
			}
		}
		for len(work) > 0 {
			if b := grow.Pop(&work); !p.afterPad[b] {
				p.afterPad[b], work = true, append(work, p.cfg.Succs(b)...)
			}
		}
	}
	return p.isNew(p.header) || p.afterPad[p.header]
}

// landedInside reports whether a value is always that of a landing pad of the region, and of one that accept takes, unless that is nil.
func (p *planner) landedInside(v ir.Value, accept func(pad ir.Inst) bool) bool {
	f, seen := p.f, map[ir.Value]bool{}
	for work := []ir.Value{v}; len(work) > 0; {
		v := grow.Pop(&work)
		switch i := v.Inst(); {
		case seen[v]:
		case !p.definedInside(v) || p.budget < 0:
			return false
		case f.Op(i) == ir.OpPhi && f.BlockOf(i) != p.header:
			for incoming := range f.Incoming(i) {
				p.budget--
				work = append(work, incoming)
			}
		case f.Op(i) != ir.OpLandingPad || accept != nil && !accept(i):
			return false
		}
		seen[v] = true
	}
	return true
}

// catchesAll reports whether a landing pad stops every exception, so that none is resumed from it.
func catchesAll(f *ir.Function, pad ir.Inst) bool {
	m := f.Module
	return slices.ContainsFunc(f.Operands(pad), func(clause ir.Value) bool {
		if t := m.ConstType(clause); m.Kind(t) == ir.KindArray {
			return m.Len(t) == 0
		}
		return m.IsZero(clause)
	})
}

// exceptionsInFlight returns the instructions of the region that hold a part of an exception that
// landed in it and may be resumed, and whether one gets out other than as an output.
func (p *planner) exceptionsInFlight() (holders map[ir.Inst]bool, leaks bool) {
	f := p.f
	holders = map[ir.Inst]bool{}
	work := slices.DeleteFunc(slices.Clone(p.pads), func(pad ir.Inst) bool { return catchesAll(f, pad) })
	for len(work) > 0 {
		i := grow.Pop(&work)
		if holders[i] {
			continue
		}
		holders[i] = true
		for use := range f.Uses(i.Value()) {
			switch op := f.Op(use.User); {
			case !p.inside(f.BlockOf(use.User)) || op == ir.OpICmp || op.IsCall() && !mayBeOutlined(f, use.User):
			case op == ir.OpStore:
				slot := f.Operand(use.User, 1).Inst()
				leaks = leaks || f.Op(slot) != ir.OpAlloca || p.insts[slot].moved != p.stamp && !p.moves(slot)
				if !leaks {
					work = append(work, slot)
				}
			default:
				leaks = leaks || op.IsCall() && slices.ContainsFunc(f.Args(use.User), func(v ir.Value) bool { return f.Op(v.Inst()) == ir.OpAlloca })
				work = append(work, use.User)
			}
		}
	}
	return holders, leaks
}

// mayBeOutlined reports whether a call may be of an extracted function, which can hand an exception on as a value.
func mayBeOutlined(f *ir.Function, call ir.Inst) bool {
	callee := f.CalledFunction(call)
	return callee != nil && callee.Linkage.IsLocal() && !callee.HasAttr(ir.AttrNoReturn)
}

// planUnwinding turns the exit by which an exception in flight leaves the region into one that unwinds, or refuses.
func (p *planner) planUnwinding() {
	if len(p.pads) == 0 || len(p.Exits) == 0 || !p.facts().resumes {
		return
	}
	holders, leaks := p.exceptionsInFlight()
	exit, exception := -1, -1
	for n, out := range p.Outputs {
		carries := holders[out.Value.Inst()]
		if m := out.merge; m != nil {
			carries = slices.ContainsFunc(m.entries, func(e ir.Use) bool { return holders[p.f.Operand(e.User, e.Operand).Inst()] })
			if carries {
				exit = m.exit
			}
		}
		if carries {
			leaks, exception = leaks || exception >= 0, n
		}
	}
	if !leaks && exception < 0 {
		return
	}
	if !leaks && exit < 0 {
		exit = p.onlyExitAfter(p.f.BlockOf(p.Outputs[exception].Value.Inst()))
	}
	if leaks || exit < 0 || !p.canUnwindBy(exit, exception) {
		blamed := p.pads[slices.IndexFunc(p.pads, func(pad ir.Inst) bool { return holders[pad] })]
		p.refuse(CauseUnwind, blamed, "the exception pad %v would be parted from the resume that passes its exception on", p.f.BlockOf(blamed))
		return
	}
	p.Outputs[exception].Thrown = true
	// The exit that unwinds comes last, and gets no number.
	last := len(p.Exits) - 1
	p.Exits[exit].Unwinds = true
	p.Exits[exit], p.Exits[last] = p.Exits[last], p.Exits[exit]
	for n := range p.merges {
		if m := &p.merges[n]; m.exit == exit || m.exit == last {
			m.exit = exit + last - m.exit
		}
	}
}

// onlyExitAfter returns the one exit that a block leads to, if all edges to it come after the block, or else -1.
func (p *planner) onlyExitAfter(b ir.Block) int {
	exit := -1
	p.walks++
	for work := []ir.Block{b}; len(work) > 0; {
		b := grow.Pop(&work)
		if op := p.f.Op(p.f.Last(b)); p.blocks[b].leaves && (op == ir.OpRet || op == ir.OpResume) {
			return -1
		}
		for next := range p.f.Successors(b) {
			switch n := int(p.blocks[next].exit) - 1; {
			case p.inside(next):
				if p.visit(next) {
					work = append(work, next)
				}
			case exit >= 0 && exit != n:
				return -1
			default:
				exit = n
			}
		}
	}
	if exit < 0 {
		return -1
	}
	if can, known := p.canAvoid(b, exit); can || !known {
		return -1
	}
	return exit
}

// canAvoid reports whether a path from the header to an exit can avoid a block. It gives up when the budget is spent.
func (p *planner) canAvoid(avoided ir.Block, exit int) (can, known bool) {
	p.walks++
	for work := slices.Clone(p.Exits[exit].from); len(work) > 0; {
		switch b := grow.Pop(&work); {
		case b == avoided || !p.inside(b) || !p.visit(b):
		case b == p.header:
			return true, true
		case p.budget < 0:
			return false, false
		default:
			p.budget--
			work = slices.AppendSeq(work, p.f.Predecessors(b))
		}
	}
	return false, true
}

// canUnwindBy reports whether an exit gets nothing from the region but an exception from pads that only clean up.
func (p *planner) canUnwindBy(exit, exception int) bool {
	f := p.f
	cleansUp := func(pad ir.Inst) bool { return len(f.Operands(pad)) == 0 }
	for n, out := range p.Outputs {
		var ok bool
		switch m := out.merge; {
		case n == exception && m == nil:
			ok = p.landedInside(out.Value, cleansUp)
		case n == exception:
			ok = !slices.ContainsFunc(m.entries, func(e ir.Use) bool { return !p.landedInside(f.Operand(e.User, e.Operand), cleansUp) })
		case m == nil:
			ok, _ = p.canAvoid(f.BlockOf(out.Value.Inst()), exit)
		default:
			ok = m.exit != exit
		}
		if !ok {
			return false
		}
	}
	// Any other exception would now land behind the call too, which is harmless only if it is passed straight on.
	to := p.Exits[exit].Block
	return to != 0 && p.vaStart == 0 && (!p.throwsUncaught() || p.onlyResumes(to, p.Outputs[exception].Value))
}

// throwsUncaught reports whether an exception can leave the region without landing in it.
func (p *planner) throwsUncaught() bool {
	f := p.f
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			switch op := f.Op(i); {
			case op == ir.OpResume && !p.blocks[b].leaves,
				op == ir.OpCall && !f.CallHasAttr(i, ir.AttrNoUnwind) && !isHint(f.CalledIntrinsic(i)),
				// A pad that is not a cleanup is passed over by an exception that it does not catch.
				op == ir.OpLandingPad && f.Info(i).Flags&ir.Cleanup == 0 && !catchesAll(f, i):
				return true
			}
		}
	}
	return false
}

// onlyResumes reports whether a block does no more than resume an exception that the region hands it.
func (p *planner) onlyResumes(b ir.Block, exception ir.Value) bool {
	f, i := p.f, p.f.Prev(p.f.Last(b))
	for f.Op(i).IsDebug() || f.CalledIntrinsic(i) == ir.IntrLifetimeEnd {
		i = f.Prev(i)
	}
	if f.Op(f.Last(b)) != ir.OpResume || i != 0 && f.Op(i) != ir.OpPhi {
		return false
	}
	resumed := f.Operand(f.Last(b), 0)
	return resumed == exception || slices.ContainsFunc(p.merges, func(m merge) bool { return m.user.Value() == resumed && m.same == exception })
}

// returning returns the exits that the new function returns by.
func (p *Plan) returning() []Exit {
	if n := len(p.Exits) - 1; n >= 0 && p.Exits[n].Unwinds {
		return p.Exits[:n]
	}
	return p.Exits
}
