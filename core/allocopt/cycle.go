package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A cycle is some objects that hold each other, so that none can be split before the others.
// If each link is stored once, before it is read, the loads can use the linked objects directly,
// and the links can go.
type cycle struct {
	*editor
	// roots holds, for each member, its site and then the loads that are known to return its object.
	roots [][]ir.Value
	// member holds the member that each pointer points into.
	member map[ir.Value]int
	uses   [][]analysis.PointerUse
}

// A link is a store of one member into another, with the loads that read it.
type link struct {
	store  ir.Inst
	target int
	loads  []ir.Inst
}

// breakCycles cuts the links among objects that hold each other. It reports whether it cut any.
func breakCycles(o *editor, cyclic []*web) (progress bool) {
	if len(cyclic) == 0 {
		return false
	}
	neighbours := map[*web][]*web{}
	for _, w := range cyclic {
		for _, held := range w.held {
			if len(held.held) > 0 && held.holders > 0 {
				neighbours[w], neighbours[held] = append(neighbours[w], held), append(neighbours[held], w)
			}
		}
	}
	dom := analysis.NewDomTree(o.cfg())
	seen := map[*web]bool{}
	for _, first := range cyclic {
		k := cycle{editor: o}
		simple := true
		for work := []*web{first}; len(work) > 0; {
			if w := grow.Pop(&work); !seen[w] && neighbours[w] != nil {
				seen[w], simple = true, simple && len(w.aliases) == 1
				k.roots, work = append(k.roots, []ir.Value{w.aliases[0].inst.Value()}), append(work, neighbours[w]...)
			}
		}
		if simple && len(k.roots) > 0 && len(k.roots) <= maxAliases && k.cut(dom) {
			progress = true
		}
	}
	return progress
}

// cut assumes that the links are as they seem, follows them until it finds no new load, and then checks the assumption.
func (k *cycle) cut(dom *analysis.DomTree) bool {
	for range maxAliases {
		if !k.follow() {
			return false
		}
		links, complete := k.links(dom)
		grew := false
		for _, l := range links {
			for _, load := range l.loads {
				if _, known := k.member[load.Value()]; !known {
					k.roots[l.target], grew = append(k.roots[l.target], load.Value()), true
				}
			}
		}
		if !grew {
			if complete {
				k.rewrite(links)
			}
			return complete && len(links) > 0
		}
	}
	return false
}

// follow walks from the roots of each member. It reports false if one is used in a way that could hide a link.
func (k *cycle) follow() bool {
	f := k.f
	k.member, k.uses = map[ir.Value]int{}, k.uses[:0]
	for n, roots := range k.roots {
		flow := k.flow.Walk(f, roots...)
		if !k.spend(len(flow.Pointers) + len(flow.Uses)) {
			return false
		}
		for _, p := range flow.Pointers {
			if k.member[p.Value] = n; p.Merged || !p.KnownOffset {
				return false
			}
		}
		for _, use := range flow.Uses {
			kind, _ := k.kindOf(k.function, &use)
			_, _, known := use.Range()
			stored := f.Op(use.User) == ir.OpStore || k.runtime.roleOf(f, use.User) == roleBarrier
			if kind.isAccess() && (!known || use.Volatile) || !kind.isAccess() && kind != evCompare && kind != evTypeof && !stored {
				return false
			}
		}
		k.uses = append(k.uses, slices.Clone(flow.Uses))
	}
	return true
}

// links returns the links, and whether they are all the ways that members are stored.
func (k *cycle) links(dom *analysis.DomTree) (links []link, complete bool) {
	f := k.f
	complete = true
	for target, uses := range k.uses {
		for _, use := range uses {
			if f.Op(use.User) != ir.OpStore || use.Operand != 0 {
				continue
			}
			holder, inCycle := k.member[f.Operand(use.User, 1)]
			l, ok := link{store: use.User, target: target}, inCycle && use.Pointer.Offset == 0 && f.TypeOf(use.Pointer.Value) == k.reference
			if ok = ok && k.findLoads(&l, k.uses[holder], dom); ok {
				links = append(links, l)
			}
			complete = complete && ok
		}
	}
	return links, complete
}

// findLoads reports whether a link's field is only cleared before the link is stored, and only loaded after.
func (k *cycle) findLoads(l *link, uses []analysis.PointerUse, dom *analysis.DomTree) bool {
	f := k.f
	written := uses[slices.IndexFunc(uses, func(u analysis.PointerUse) bool { return u.Use == ir.Use{User: l.store, Operand: 1} })]
	slot := field{offset: written.Pointer.Offset, size: written.Size}
	for _, use := range uses {
		i := use.User
		if use.Kind == analysis.UseEscape || use.Access == 0 || i == l.store || !slot.overlaps(use.Pointer.Offset, use.Size) {
			continue
		}
		cleared := f.Op(i) == ir.OpStore && f.Module.IsZero(f.Operand(i, 0)) || f.CalledIntrinsic(i) == ir.IntrMemset && f.Module.IsZero(f.Args(i)[1])
		switch {
		case cleared && dom.InstDominates(i, l.store):
		case f.Op(i) == ir.OpLoad && f.Info(i).Type == k.reference && use.Pointer.Offset == slot.offset && dom.InstDominates(l.store, i):
			l.loads = append(l.loads, i)
		default:
			return false
		}
	}
	return k.spend(len(uses))
}

func (k *cycle) rewrite(links []link) {
	f := k.f
	for _, uses := range k.uses {
		for _, use := range uses {
			if use.Operand > 1 && k.runtime.roleOf(f, use.User) == roleBarrier {
				k.dropChildren(use.User)
			}
		}
	}
	for _, l := range links {
		f.SetOperand(l.store, 0, f.Module.Zero(k.reference))
		for _, load := range l.loads {
			k.replace(load, k.roots[l.target][0])
		}
	}
}

// dropChildren takes the members out of the children of a write barrier.
func (k *cycle) dropChildren(barrier ir.Inst) {
	f, m := k.f, k.f.Module
	operands := slices.Clone(f.Operands(barrier))
	children := slices.DeleteFunc(operands[2:], func(v ir.Value) bool { _, is := k.member[v]; return is })
	f.SetOperands(barrier, operands[:2+len(children)]...)
	f.Info(barrier).Attrs = m.AttrList(m.FunctionAttrs(f.Info(barrier).Attrs), 0)
	if len(children) == 0 {
		k.dead = append(k.dead, barrier)
	}
}
