package transform

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// IsPromotable reports whether an instruction is an alloca of one value that is only loaded and
// stored whole, and marked for its lifetime.
func IsPromotable(f *ir.Function, alloca ir.Inst) bool {
	if f.Op(alloca) != ir.OpAlloca {
		return false
	}
	if count, ok := f.Module.UintValue(f.Operand(alloca, 0)); !ok || count != 1 {
		return false
	}
	t := f.Info(alloca).Elem
	for use := range f.Uses(alloca.Value()) {
		info, ok := f.Info(use.User), false
		switch info.Op {
		case ir.OpLoad:
			ok = info.Type == t
		case ir.OpStore:
			ok = use.Operand == 1 && f.TypeOf(f.Operand(use.User, 0)) == t
		case ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpGetElementPtr:
			ok = onlyMarked(f, use.User.Value())
		default:
			ok = isMarker(f, use.User)
		}
		if !ok || info.Flags&ir.Volatile != 0 {
			return false
		}
	}
	return true
}

func isMarker(f *ir.Function, i ir.Inst) bool {
	pointer, _ := f.LifetimeMarker(i)
	return pointer != 0 && f.Op(i) == ir.OpCall
}

func onlyMarked(f *ir.Function, pointer ir.Value) bool {
	for use := range f.Uses(pointer) {
		if !isMarker(f, use.User) {
			return false
		}
	}
	return true
}

// A Promoter replaces allocas with SSA values, in one function after another, and keeps its storage
// in between. A variable that debug info declares in an alloca is described by its values from then
// on. The zero value is ready to use.
type Promoter struct {
	f       *ir.Function
	cache   analysis.Cache
	cfg     *analysis.CFG
	updater SSAUpdater

	allocas, phis []ir.Inst
	loads, doomed []ir.Inst
	stored        []ir.Inst // allocas whose address was in a promoted one
	defs          []Definition
	uses          []ir.Use
	variables     []variable
	notes         []note
}

// A variable is a source variable, or a part of one, that lives in an alloca.
type variable struct {
	node, expression ir.Value
	loc              ir.MD
	// tracked says that the variable's stores have records of their own.
	tracked bool
}

// A note is a debug record to add after a store or a phi.
type note struct {
	variable
	at ir.Inst
}

// Mem2Reg promotes the allocas of the entry block that are only loaded and stored whole, or come to
// be when those that held their address are gone. It returns how many it promoted.
func (p *Promoter) Mem2Reg(f *ir.Function) (promoted int) {
	if f.IsDeclaration() {
		return 0
	}
	p.stored = p.stored[:0]
	for i := range f.Insts(f.Entry()) {
		if f.Op(i) == ir.OpAlloca {
			p.stored = append(p.stored, i)
		}
	}
	for {
		slices.Sort(p.stored)
		p.allocas = append(p.allocas[:0], slices.DeleteFunc(slices.Compact(p.stored), func(i ir.Inst) bool {
			return f.BlockOf(i) != f.Entry() || !IsPromotable(f, i)
		})...)
		if len(p.allocas) == 0 {
			return promoted
		}
		if promoted == 0 {
			p.cache.Reset(f)
			p.begin(p.cache.DomTree())
		}
		promoted += len(p.allocas)
		p.promote(p.allocas)
	}
}

// Promote promotes allocas that IsPromotable accepts.
func (p *Promoter) Promote(f *ir.Function, allocas []ir.Inst) {
	if len(allocas) > 0 {
		p.cache.Reset(f)
		p.PromoteWith(p.cache.DomTree(), allocas)
	}
}

// PromoteWith is Promote for a caller that has the function's dominators. It returns the allocas
// whose addresses were stored in the promoted ones, and which may be promotable now.
// The slice is good until the next call.
func (p *Promoter) PromoteWith(dom *analysis.DomTree, allocas []ir.Inst) []ir.Inst {
	p.begin(dom)
	p.promote(allocas)
	return p.stored
}

// PromoteAllocas is Promoter.Promote for one function.
func PromoteAllocas(f *ir.Function, allocas []ir.Inst) { new(Promoter).Promote(f, allocas) }

func (p *Promoter) begin(dom *analysis.DomTree) {
	p.f, p.cfg = dom.CFG.F, dom.CFG
	p.updater.Reset(dom)
}

func (p *Promoter) promote(allocas []ir.Inst) {
	f := p.f
	p.loads, p.doomed, p.notes, p.stored, p.phis = p.loads[:0], p.doomed[:0], p.notes[:0], p.stored[:0], p.phis[:0]
	firstNew := ir.Inst(f.NumInsts())
	for _, alloca := range allocas {
		p.rewrite(alloca)
	}
	for i := firstNew; int(i) < f.NumInsts(); i++ {
		p.phis = append(p.phis, i)
	}
	p.writeNotes()
	// Each load now holds its own value as its operand. In dominance order, no use is moved twice.
	slices.SortFunc(p.loads, func(a, b ir.Inst) int {
		return cmp.Or(cmp.Compare(p.cfg.Rank(f.BlockOf(a)), p.cfg.Rank(f.BlockOf(b))), cmp.Compare(a, b))
	})
	for _, load := range p.loads {
		f.Replace(load, f.Operand(load, 0))
	}
	for _, i := range p.doomed {
		f.Erase(i)
	}
	foldPhis(f, p.phis)
}

func (p *Promoter) rewrite(alloca ir.Inst) {
	f := p.f
	p.defs, p.uses, p.variables = p.defs[:0], p.uses[:0], p.variables[:0]
	for use := range f.Uses(alloca.Value()) {
		switch i := use.User; f.Op(i) {
		case ir.OpLoad:
			p.uses, p.loads = append(p.uses, use), append(p.loads, i)
			continue
		case ir.OpStore:
			v := f.Operand(i, 0)
			p.defs = append(p.defs, Definition{Value: v, After: i})
			for steps := 0; f.Op(v.Inst()) == ir.OpGetElementPtr && steps < 8; steps++ {
				v = f.Operand(v.Inst(), 0)
			}
			if f.Op(v.Inst()) == ir.OpAlloca {
				p.stored = append(p.stored, v.Inst())
			}
		default:
			for marker := range f.Uses(i.Value()) {
				p.doomed = append(p.doomed, marker.User)
			}
		}
		p.doomed = append(p.doomed, use.User)
	}
	p.doomed = append(p.doomed, alloca)
	p.takeVariables(alloca)
	phis := p.updater.Rewrite(f.Info(alloca).Elem, f.NameOf(alloca.Value()), p.defs, p.uses)
	for _, v := range p.variables {
		for _, phi := range phis {
			p.notes = append(p.notes, note{v, phi})
		}
		for _, def := range p.defs {
			if !v.tracked {
				p.notes = append(p.notes, note{v, def.After})
			}
		}
	}
}

// takeVariables collects the variables that debug records place in an alloca, and takes the alloca out of those records.
func (p *Promoter) takeVariables(alloca ir.Inst) {
	f := p.f
	var records []ir.Inst
	for use := range f.AllUses(alloca.Value()) {
		if op := f.Op(use.User); op == ir.OpDbgDeclare || op == ir.OpDbgAssign && use.Operand == ir.DbgAddress {
			records = append(records, use.User)
		}
	}
	for _, record := range records {
		info := f.Info(record)
		v := variable{node: f.Operand(record, ir.DbgVariable), loc: info.Loc, tracked: info.Op == ir.OpDbgAssign}
		v.expression = valueExpression(f.Module, v.node.MD(), f.Operand(record, ir.DbgExpression).MD(), f.Info(alloca).Elem)
		known := slices.ContainsFunc(p.variables, func(w variable) bool { return w.node == v.node && w.expression == v.expression })
		if v.expression != 0 && !known {
			p.variables = append(p.variables, v)
		}
		if !v.tracked {
			p.doomed = append(p.doomed, record)
			continue
		}
		f.SetOperands(record, slices.Concat(f.Operands(record)[:ir.DbgAssignID], f.DebugLocations(record))...)
		info.Op = ir.OpDbgValue
	}
}

// valueExpression turns the expression that leads from an alloca to a variable into one that leads
// from its content, of type t. It returns 0 if that content is not the whole variable or its address.
func valueExpression(m *ir.Module, variable, expression ir.MD, t ir.Type) ir.Value {
	elements, fragment := splitFragment(m, expression)
	if len(elements) > 0 {
		if elements[0] != ir.DwOpDeref {
			return 0
		}
		return m.Expression(slices.Concat(elements[1:], []uint64{ir.DwOpDeref}, fragment)...).Value()
	}
	bits := variableBits(m, variable)
	if fragment != nil {
		bits = fragment[2]
	}
	if bits > 8*m.Layout().Size(t) {
		return 0
	}
	return expression.Value()
}

func (p *Promoter) writeNotes() {
	f := p.f
	var start ir.Point
	slices.SortStableFunc(p.notes, func(a, b note) int { return cmp.Compare(f.BlockOf(a.at), f.BlockOf(b.at)) })
	for _, n := range p.notes {
		at, v := f.Before(n.at), n.at.Value()
		if f.Op(n.at) == ir.OpStore {
			v = f.Operand(n.at, 0)
		} else {
			if start.Block != at.Block {
				start = f.Start(at.Block)
			}
			at = start
		}
		// A block that holds a catchswitch has room for nothing else.
		if at.Before != 0 {
			f.Insert(at, ir.Info{Op: ir.OpDbgValue, Type: ir.Void, Loc: n.loc}, n.node, n.expression, v)
		}
	}
}
