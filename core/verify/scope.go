package verify

import (
	"cmp"
	"math"

	"github.com/tenon/tenon/core/ir"
)

// ownerOf returns the subprogram that a local scope is in or, for a location, the one that holds
// it after all inlining. It is null if there is none. Workers share the answers, so that a long chain is followed once.
func (c *metadataChecker) ownerOf(md ir.MD) ir.MD {
	if int(md) < len(c.owners) {
		if known := ir.MD(c.owners[md].Load()); known.IsNode() {
			return known
		}
	}
	return c.findOwner(md)
}

// ownerOfChild is ownerOf for a location or a lexical block, most of which are asked about too seldom to be remembered.
func (c *metadataChecker) ownerOfChild(n ir.NodeView) ir.MD {
	return c.ownerOf(cmp.Or(n.Field(ir.FieldInlinedAt), n.Field(ir.FieldScope)))
}

func (c *metadataChecker) findOwner(md ir.MD) ir.MD {
	const none = math.MaxUint32
	m, path, owner := c.m, c.path[:0], uint32(none)
	for mark := ir.MD(0); c.isNode(md) && md != mark; {
		if known := c.owners[md].Load(); known != 0 {
			owner = known
			break
		}
		// Brent's method finds a circle.
		if path = append(path, md); len(path)&(len(path)-1) == 0 {
			mark = md
		}
		switch m.NodeKind(md) {
		case ir.DISubprogram:
			owner, md = uint32(md), 0
		case ir.DILocation:
			if outer := m.Field(md, ir.FieldInlinedAt); outer != 0 {
				md = outer
				break
			}
			fallthrough
		case ir.DILexicalBlock, ir.DILexicalBlockFile:
			md = m.Field(md, ir.FieldScope)
		default:
			md = 0
		}
	}
	for _, md := range path {
		c.owners[md].Store(owner)
	}
	if c.path = path; owner == none {
		return 0
	}
	return ir.MD(owner)
}
