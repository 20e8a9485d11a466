package extract

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// findMerges lists what the region gives to the phis of an exit, or to its ret or resume.
func (p *planner) findMerges(n int) {
	f, exit := p.f, p.Exits[n]
	first := f.Last(exit.from[0])
	if exit.Block == 0 {
		if len(f.Operands(first)) > 0 {
			entries := make([]ir.Use, len(exit.from))
			for k, from := range exit.from {
				entries[k].User = f.Last(from)
			}
			p.addMerge(n, first, entries)
		}
		return
	}
	for phi := range f.Phis(exit.Block) {
		p.addMerge(n, phi, p.entriesOf(phi))
	}
}

// entriesOf returns the operands of a phi outside that come from the region. It searches the uses of the
// region's blocks, as the phi may have far more operands than the region has blocks.
func (p *planner) entriesOf(phi ir.Inst) []ir.Use {
	if p.entriesStamp != p.stamp {
		p.entries, p.entriesStamp = p.entries[:0], p.stamp
		for _, b := range p.Blocks {
			for use := range p.f.AllUses(b.Value()) {
				if p.f.Op(use.User) == ir.OpPhi && !p.inside(p.f.BlockOf(use.User)) {
					p.entries = append(p.entries, ir.Use{User: use.User, Operand: use.Operand - 1})
				}
			}
		}
		slices.SortFunc(p.entries, compareUses)
	}
	start, _ := slices.BinarySearchFunc(p.entries, ir.Use{User: phi}, compareUses)
	end, _ := slices.BinarySearchFunc(p.entries, ir.Use{User: phi + 1}, compareUses)
	return slices.Clone(p.entries[start:end])
}

func compareUses(a, b ir.Use) int {
	return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Operand, b.Operand))
}

func (p *planner) addMerge(exit int, user ir.Inst, entries []ir.Use) {
	same := p.f.Operand(entries[0].User, entries[0].Operand)
	for _, entry := range entries {
		if p.f.Operand(entry.User, entry.Operand) != same {
			same = 0
		}
	}
	p.merges = append(p.merges, merge{exit, user, entries, same})
}

func (p *planner) findOutputs() {
	f := p.f
	for _, m := range p.merges {
		if p.definedInside(m.same) {
			p.insts[m.same.Inst()].feedsExit = p.stamp
		}
	}
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			if t := f.Info(i).Type; t != ir.Void && p.moves(i) && (p.usedOutside(i) || p.insts[i].feedsExit == p.stamp) {
				p.Outputs = append(p.Outputs, Output{Value: i.Value(), Type: t})
			}
		}
	}
	for n, m := range p.merges {
		if m.same == 0 {
			t := f.TypeOf(f.Operand(m.entries[0].User, m.entries[0].Operand))
			p.Outputs = append(p.Outputs, Output{Value: m.user.Value(), Type: t, merge: &p.merges[n]})
		}
	}
}

func (p *planner) usedOutside(i ir.Inst) bool {
	used := false
	for use := range p.f.Uses(i.Value()) {
		switch b := p.f.UseBlock(use); {
		case p.inside(b):
		case !p.reachable(b):
			p.usedByUnreachable = true
		case p.f.CalledIntrinsic(use.User) == ir.IntrAssume:
			p.assumptions = append(p.assumptions, use.User)
		default:
			used = true
		}
	}
	return used
}

func (p *planner) findInputs() {
	f := p.f
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			switch op := f.Op(i); {
			case op == ir.OpPhi:
				p.findPhiInputs(i)
			case op.IsDebug() || op.IsTerminator() && p.blocks[b].leaves && (op == ir.OpRet || op == ir.OpResume):
			case op == ir.OpCall && isHint(f.CalledIntrinsic(i)):
			default:
				for _, v := range f.Operands(i) {
					p.need(v, i)
				}
			}
		}
	}
	for _, m := range p.merges {
		if m.same == 0 {
			for _, entry := range m.entries {
				p.need(f.Operand(entry.User, entry.Operand), m.user)
			}
		}
	}
}

// isHint reports whether an intrinsic can be left out, and so is no reason to pass a value.
func isHint(id ir.IntrinsicID) bool {
	return id == ir.IntrAssume || id.IsLifetimeMarker()
}

func (p *planner) findPhiInputs(phi ir.Inst) {
	if !p.moves(phi) {
		return
	}
	var entering ir.Value
	for v, from := range p.f.Incoming(phi) {
		switch {
		case p.inside(from):
			p.need(v, phi)
		case !p.reachable(from):
		case entering == 0 && !p.definedInside(v):
			entering = v
		case entering != v:
			entering = phi.Value()
		}
	}
	if p.f.BlockOf(phi) != p.header {
		return
	}
	p.entering = append(p.entering, entering)
	if entering == phi.Value() {
		p.Inputs = append(p.Inputs, entering)
	} else {
		p.need(entering, phi)
	}
}

// need makes an operand an input if it comes from outside.
func (p *planner) need(v ir.Value, user ir.Inst) {
	switch {
	case v.IsLocal():
		if seen := p.inputStamp(v); *seen != p.stamp && !p.definedInside(v) {
			*seen, p.Inputs = p.stamp, append(p.Inputs, v)
		}
	case v.IsConst() && p.options.GlobalsAsInputs:
		if takesAsParameter(p.f, user, v) && p.globals[v] != p.stamp {
			p.globals[v], p.Inputs = p.stamp, append(p.Inputs, v)
		}
	}
}

// takesAsParameter reports whether an operand is a global variable that need not be a constant there.
func takesAsParameter(f *ir.Function, user ir.Inst, v ir.Value) bool {
	g := f.Module.GlobalOf(v)
	if g == nil || g.Kind() != ir.GlobalVariable || f.Op(user).IsPad() || f.Op(user).IsDebug() {
		return false
	}
	return !f.Op(user).IsCall() || f.CalledIntrinsic(user) == ir.NotIntrinsic && f.Module.ConstKind(f.Callee(user)) != ir.ConstAsm
}
