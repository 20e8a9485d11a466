package extract

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

func (p *planner) checkExceptions() {
	if p.f.Personality == 0 && len(p.typeIDs) == 0 {
		return
	}
	p.checkFunclets()
	p.checkSelectors()
	p.planUnwinding()
}

// checkFunclets finds the funclet that the call will be in, which all exits must be in too.
func (p *planner) checkFunclets() {
	f := p.f
	if p.funclets == nil {
		p.funclets = findFunclets(f)
	}
	if len(p.funclets) == 0 {
		return
	}
	p.funclets = extend(p.funclets, f.NumBlocks())
	p.funclet = p.funclets[p.header]
	for _, exit := range p.Exits {
		if p.funclets[exit.Block] != p.funclet {
			p.refuse(CauseUnwind, f.Last(exit.from[0]), "it is entered in one funclet and left in another, from %v", exit.from[0])
		}
	}
	personality := f.Module.GlobalOf(f.Module.StripConstCasts(f.Personality))
	structured := personality != nil && (personality.Name() == "__C_specific_handler" || strings.HasPrefix(personality.Name(), "_except_handler"))
	for _, b := range p.Blocks {
		pad := f.Pad(b)
		if f.Op(pad) != ir.OpCatchPad {
			continue
		}
		if structured {
			p.refuse(CauseFrame, pad, "the filter of a structured exception is tied to the function's frame")
		}
		for _, v := range f.Operands(pad)[1:] {
			if v.IsLocal() && !p.definedInside(v) && (v.Inst() == 0 || p.insts[v.Inst()].moved != p.stamp) {
				p.refuse(CauseFrame, pad, "a catchpad catches into %v, which stays in the function's frame", v)
			}
		}
	}
}

// findFunclets returns the pad that each block runs under, or an empty slice if the function has no funclets.
func findFunclets(f *ir.Function) []ir.Inst {
	if !hasFunclets(f) {
		return []ir.Inst{}
	}
	pads, seen := make([]ir.Inst, f.NumBlocks()), make([]bool, f.NumBlocks())
	for work := []ir.Block{f.Entry()}; len(work) > 0; {
		b := grow.Pop(&work)
		if pad := f.Pad(b); pad != 0 && f.Op(pad) != ir.OpLandingPad {
			pads[b] = pad
		}
		next := pads[b]
		if last := f.Last(b); f.Op(last) == ir.OpCatchRet {
			catchSwitch := f.Operand(f.Operand(last, 0).Inst(), 0).Inst()
			next = f.Operand(catchSwitch, 0).Inst()
		}
		for to := range f.Successors(b) {
			if !seen[to] {
				seen[to], pads[to], work = true, next, append(work, to)
			}
		}
	}
	return pads
}

func hasFunclets(f *ir.Function) bool {
	for b := range f.Blocks() {
		if pad := f.Pad(b); pad != 0 && f.Op(pad) != ir.OpLandingPad {
			return true
		}
	}
	return false
}

// selectorGroups ties each llvm.eh.typeid.for to the landing pads whose selector it is compared
// with. Both are numbers in a table of their own function, so a group moves whole or not at all.
type selectorGroups struct {
	parent map[ir.Inst]ir.Inst // a union-find forest over the instructions that selectors pass through
	size   map[ir.Inst]int     // by root: its pads and calls
}

func (g *selectorGroups) root(i ir.Inst) ir.Inst {
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}

// join puts an instruction in the group of another, and reports whether it was in none.
func (g *selectorGroups) join(i, to ir.Inst) bool {
	if g.parent[i] == 0 {
		g.parent[i] = to
		return true
	}
	g.parent[g.root(i)] = g.root(to)
	return false
}

func (x *Extractor) selectorGroups() *selectorGroups {
	if x.selectors != nil {
		return x.selectors
	}
	f, g := x.f, new(selectorGroups)
	if x.selectors = g; len(x.facts().typeIDs) == 0 {
		return g
	}
	g.parent, g.size = map[ir.Inst]ir.Inst{}, map[ir.Inst]int{}
	reached := func(list []ir.Inst) []ir.Inst {
		return slices.DeleteFunc(slices.Clone(list), func(i ir.Inst) bool { return !x.reachable(f.BlockOf(i)) })
	}
	pads, calls := reached(x.facts().pads), reached(x.facts().typeIDs)
	var lost []ir.Inst
	for _, call := range calls {
		if g.join(call, call); !g.trace(f, call) {
			lost = append(lost, call)
		}
	}
	if len(lost) > 0 {
		for _, i := range slices.Concat(lost, pads) {
			g.join(i, lost[0])
		}
	}
	for _, i := range slices.Concat(pads, calls) {
		if g.parent[i] != 0 {
			g.size[g.root(i)]++
		}
	}
	return g
}

// trace goes back from what a type's ID is compared with to the pads. It reports false if it cannot follow the value.
func (g *selectorGroups) trace(f *ir.Function, call ir.Inst) bool {
	var work []ir.Value
	for use := range f.Uses(call.Value()) {
		if f.Op(use.User) != ir.OpICmp {
			return false
		}
		work = append(work, f.Operands(use.User)...)
	}
	for len(work) > 0 {
		v := grow.Pop(&work)
		i := v.Inst()
		if v.Kind() == ir.ValueArg {
			return false
		}
		if i == 0 || !g.join(i, call) {
			continue
		}
		switch f.Op(i) {
		case ir.OpLandingPad:
		case ir.OpPhi, ir.OpExtractValue, ir.OpInsertValue, ir.OpFreeze, ir.OpLoad:
			work = append(work, f.Operands(i)...)
		case ir.OpSelect:
			work = append(work, f.Operands(i)[1:]...)
		case ir.OpAlloca:
			for use := range f.Uses(v) {
				if f.Op(use.User) == ir.OpStore && use.Operand == 1 {
					work = append(work, f.Operand(use.User, 0))
				} else if f.Op(use.User) != ir.OpLoad && !isHint(f.CalledIntrinsic(use.User)) {
					return false
				}
			}
		default:
			return false
		}
	}
	return true
}

func (p *planner) checkSelectors() {
	if len(p.pads)+len(p.typeIDs) == 0 {
		return
	}
	g := p.selectorGroups()
	if len(g.size) == 0 {
		return
	}
	members := slices.DeleteFunc(slices.Concat(p.typeIDs, p.pads), func(i ir.Inst) bool { return g.parent[i] == 0 })
	inside := map[ir.Inst]int{}
	for _, i := range members {
		inside[g.root(i)]++
	}
	for _, i := range members {
		// A call with no pad at all is compared with a selector of some other function.
		if root := g.root(i); inside[root] != g.size[root] || len(p.pads) == 0 {
			p.refuse(CauseTypeID, i, "llvm.eh.typeid.for would be parted from the landing pad whose selector it is compared with")
		}
	}
}
