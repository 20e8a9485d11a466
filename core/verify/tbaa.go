package verify

import (
	"sort"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
)

// tbaaState holds the nodes that are known to be valid in each role.
type tbaaState struct {
	tags, scalars bitset.Set
	types         [2]bitset.Set // by tbaaFormat.sized
}

// A tbaaFormat says where the fields of a type node are. Each is a type and an offset, and in the newer format a size.
type tbaaFormat struct{ sized, first, stride int }

var (
	plainTBAA = tbaaFormat{0, 1, 2}
	sizedTBAA = tbaaFormat{1, 3, 3}
)

// accessTag checks a tag of type-based alias analysis. Its message follows "!tbaa".
func (c *metadataChecker) accessTag(tag ir.MD) string {
	if c.tbaa.tags.Has(tag.Index()) {
		return ""
	}
	for _, set := range []*bitset.Set{&c.tbaa.tags, &c.tbaa.scalars, &c.tbaa.types[0], &c.tbaa.types[1]} {
		set.Grow(c.numNodes)
	}
	message := c.tagRules(tag)
	if message == "" {
		c.tbaa.tags.Add(tag.Index())
	}
	return message
}

func (c *metadataChecker) tagRules(tag ir.MD) string {
	m := c.m
	operands := m.NodeOperands(tag)
	if len(operands) == 0 {
		return "cannot be empty"
	}
	if len(operands) < 3 || !operands[0].IsNode() {
		// LLVM reads a scalar type as the tag of an access to all of it.
		named := len(operands) >= 2 && len(operands) <= 3 && isString(operands[0]) && operands[1].IsNode()
		return unless(named && (len(m.NodeOperands(operands[1])) < 2 || c.isScalarType(operands[1])) &&
			all(operands[2:], func(flag ir.MD) bool { return c.isIntMD(flag) && m.NumberOf(flag) <= 1 }),
			"is neither an access tag nor a scalar type")
	}
	base, access, format := operands[0], operands[1], plainTBAA
	if accessed := m.NodeOperands(access); len(accessed) >= 3 && accessed[0].IsNode() {
		format = sizedTBAA
	}
	fixed := 3 + format.sized
	switch {
	case len(operands) < fixed || len(operands) > fixed+1 || !access.IsNode() || !all(operands[2:], c.isIntMD):
		return "must hold a base type, an access type, an offset, in the sized format a size, and at most a flag"
	case len(operands) > fixed && m.NumberOf(operands[fixed]) > 1:
		return "must have 0 or 1 as its flag"
	case format == plainTBAA && !c.isScalarType(access):
		return "needs a scalar access type: a name, a parent that leads to a root, and at most a zero"
	}
	offset, width, found := m.NumberOf(operands[2]), m.ConstType(operands[2].Const()), false
	for depth := 0; len(m.NodeOperands(base)) >= 2; depth++ {
		fields := m.NodeOperands(base)
		switch {
		case depth > ir.MaxNesting:
			return c.say("has types that go in a circle, or nest more than %d deep", ir.MaxNesting)
		case !c.isTypeNode(base, format):
			return "has a malformed type: its fields must be types at rising offsets of one width"
		case offset != 0 && (base == access || len(fields) == 2):
			return "has an offset that leads into the middle of a scalar"
		case len(fields) > max(format.first, 2) && m.ConstType(fields[format.first+1].Const()) != width:
			return "has an offset of another width than its type's"
		}
		found = found || base == access || offset == 0 && len(fields) == len(m.NodeOperands(access)) && c.mayBeSame(base, access)
		if found {
			return ""
		}
		if len(fields) <= max(format.first, 2) {
			base = fields[1-format.sized]
			continue
		}
		fields = fields[format.first:]
		n := sort.Search(len(fields)/format.stride, func(n int) bool { return m.NumberOf(fields[n*format.stride+1]) > offset }) - 1
		if n < 0 {
			return "has an offset before its type's first field"
		}
		base, offset = fields[n*format.stride], offset-m.NumberOf(fields[n*format.stride+1])
	}
	return "has an access type that is not at its offset in its base type"
}

// mayBeSame is sameMetadata for type nodes, most of which differ in their names.
func (c *metadataChecker) mayBeSame(a, b ir.MD) bool {
	return c.m.StringOf(c.m.NodeOperands(a)[0]) == c.m.StringOf(c.m.NodeOperands(b)[0]) && c.sameMetadata(a, b)
}

func (c *metadataChecker) isScalarType(md ir.MD) bool {
	m, path := c.m, c.path[:0]
	for !c.tbaa.scalars.Has(md.Index()) {
		operands := m.NodeOperands(md)
		if len(operands) < 2 && len(path) > 0 {
			break
		}
		if len(operands) < 2 || len(operands) > 3 || !isString(operands[0]) || !operands[1].IsNode() ||
			len(operands) == 3 && !m.IsZero(operands[2].Const()) || len(path) > c.numNodes {
			return false
		}
		path, md = append(path, md), operands[1]
	}
	for _, md := range path {
		c.tbaa.scalars.Add(md.Index())
	}
	c.path = path
	return true
}

func (c *metadataChecker) isTypeNode(md ir.MD, format tbaaFormat) bool {
	m, known := c.m, c.tbaa.types[format.sized]
	operands := m.NodeOperands(md)
	switch {
	case known.Has(md.Index()):
		return true
	case len(operands) == 2:
		return c.isScalarType(md)
	case (len(operands)-format.first)%format.stride != 0:
		return false
	case format == plainTBAA && !isString(operands[0]) || format == sizedTBAA && !c.isIntMD(operands[1]):
		return false
	}
	for n := format.first; n < len(operands); n += format.stride {
		if !operands[n].IsNode() || !all(operands[n+1:n+format.stride], c.isIntMD) {
			return false
		}
		if previous := n + 1 - format.stride; n > format.first &&
			(m.ConstType(operands[previous].Const()) != m.ConstType(operands[n+1].Const()) || m.NumberOf(operands[previous]) > m.NumberOf(operands[n+1])) {
			return false
		}
	}
	known.Add(md.Index())
	return true
}
