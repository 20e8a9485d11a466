package verify

import (
	"math/big"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
)

// A metadataChecker checks nodes, whatever refers to them.
type metadataChecker struct {
	valueChecker
	sawDebugInfo bool
	strayID      ir.MD // the first DIAssignID that was found to link two functions

	validUses  memo // of a node and an AttachKind
	tbaa       tbaaState
	scopeLists bitset.Set
	path       []ir.MD
	lastParent ir.MD // the last scope that was found fit to hold a location
}

func isString(md ir.MD) bool { return md.Kind() == ir.MDString }

func (c *metadataChecker) isNode(md ir.MD) bool { return md.IsNode() && md.Index() < c.numNodes }

// sameMetadata reports whether LLVM, which merges equal nodes and strings, would see one thing.
func (c *metadataChecker) sameMetadata(a, b ir.MD) bool {
	m, seen := c.m, map[[2]ir.MD]bool{}
	for work := [][2]ir.MD{{a, b}}; len(work) > 0; work = work[1:] {
		a, b := work[0][0], work[0][1]
		switch left, right := m.NodeOperands(a), m.NodeOperands(b); {
		case a == b || seen[work[0]]:
		case a.IsNode() && m.NodeKind(a) == m.NodeKind(b) && !m.IsDistinct(a) && !m.IsDistinct(b) && len(left) == len(right):
			seen[work[0]] = true
			for n := range left {
				work = append(work, [2]ir.MD{left[n], right[n]})
			}
		case a.IsNode() || b.IsNode() || a.Const() != 0 || b.Const() != 0 || m.StringOf(a) != m.StringOf(b) || m.NumberOf(a) != m.NumberOf(b):
			return false
		}
	}
	return true
}

// ranges checks a list of half-open ranges, each of which may wrap around. Its message starts with name and a space.
func (c *metadataChecker) ranges(name string, bounds []ir.MD, t ir.Type, mayBeFull bool) string {
	m := c.m
	if len(bounds) == 0 || len(bounds)%2 != 0 || !all(bounds, func(md ir.MD) bool { return c.isIntMD(md) && m.ConstType(md.Const()) == t }) {
		return c.say("%s needs one or more pairs of %v", name, t)
	}
	if len(bounds) == 2 {
		n, _ := m.IntValue(bounds[0].Const())
		return unless(bounds[0] != bounds[1] || mayBeFull && n == -1, name+" cannot have an empty range")
	}
	// In order and apart means that the bounds rise, but for the last, which may wrap to below the first.
	at := func(n int) *big.Int { return c.bigOf(bounds[n].Const()) }
	for n := 1; n < len(bounds); n++ {
		if at(n-1).Cmp(at(n)) >= 0 && (n < len(bounds)-1 || at(n).Cmp(at(0)) >= 0) {
			return name + " needs ranges that are in order, apart and not empty"
		}
	}
	return ""
}

func (c *metadataChecker) scopeList(list ir.MD) string {
	if c.scopeLists.Has(list.Index()) {
		return ""
	}
	m := c.m
	// A scope or a domain is identified by itself or by a string, and may end with a description.
	isEntity := func(md ir.MD, least int) bool {
		operands := m.NodeOperands(md)
		return len(operands) >= least && len(operands) <= least+1 && (operands[0] == md || isString(operands[0])) &&
			(len(operands) == least || isString(operands[least]))
	}
	for _, scope := range m.NodeOperands(list) {
		if !isEntity(scope, 2) {
			return "must list scopes, each with itself or a string, a domain, and at most a description"
		}
		if !isEntity(m.NodeOperands(scope)[1], 1) {
			return "has a scope whose domain is not itself or a string, and at most a description"
		}
	}
	c.scopeLists.Grow(c.numNodes)
	c.scopeLists.Add(list.Index())
	return ""
}

func all(list []ir.MD, test func(ir.MD) bool) bool {
	return !slices.ContainsFunc(list, func(md ir.MD) bool { return !test(md) })
}

func (c *metadataChecker) noteStrayID(id ir.MD) {
	if id != 0 && (c.strayID == 0 || id < c.strayID) {
		c.strayID = id
	}
}
