package verify

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// A valueChecker checks types, constants, attributes and the operations that constants share with instructions.
type valueChecker struct {
	reporter
	typeFacts  []typeFacts
	constTypes []ir.Type // of the constants that any instruction may use
	constStack []ir.Value
	attrSets   []attrSummary
	validAttrs memo // of an AttrList and a function type
	validArgs  memo // of an AttrSet and a type
}

// typeFacts are what rules ask about a type most, kept as one byte.
type typeFacts uint8

const (
	known typeFacts = 1 << iota
	sized
	scalable
	firstClass  // a value may have the type
	notGlobal   // it holds a target type that a variable cannot have
	notLocal    // it holds a target type that an alloca cannot have
	overAligned // it holds a vector of more than 2^32 bytes
)

func (c *valueChecker) is(t ir.Type, fact typeFacts) bool {
	facts := c.typeFacts[t]
	if facts == 0 {
		facts = c.learnType(t)
	}
	return facts&fact != 0
}

func (c *valueChecker) learnType(t ir.Type) typeFacts {
	m, facts := c.m, known
	if t != 0 && t != ir.Void && t != ir.Label && t != ir.Metadata && m.Kind(t) != ir.KindFunction {
		facts |= firstClass
	}
	// An aggregate's facts follow from its members', which costs less than laying it out.
	if m.IsAggregate(t) && !m.IsOpaque(t) || !m.IsAggregate(t) && c.layout.IsSized(t) {
		facts |= sized
	}
	if !m.IsAggregate(t) && c.layout.HasScalableSize(t) ||
		m.IsAggregate(t) && slices.ContainsFunc(m.Fields(t), func(member ir.Type) bool { return c.is(member, scalable) }) {
		facts |= scalable
	}
	if m.Kind(t) == ir.KindTarget {
		facts |= targetLimits(m.TypeName(t))
	}
	if m.IsAggregate(t) {
		for _, member := range m.Fields(t) {
			c.is(member, known)
			facts |= c.typeFacts[member] & (notGlobal | notLocal | overAligned)
			// A struct can hold scalable types only if its fields are all alike.
			if !c.is(member, sized) || facts&scalable != 0 && member != m.Elem(t) {
				facts &^= sized
			}
		}
	}
	if c.isVector(t) && c.layout.StoreSize(t) > ir.MaxAlign {
		facts |= overAligned
	}
	c.typeFacts[t] = facts
	return facts
}

func targetLimits(name string) typeFacts {
	switch {
	case name == "spirv.IntegralConstant" || name == "spirv.Literal":
		return notGlobal | notLocal
	case name == "amdgcn.named.barrier" || name == "spirv.Padding" || name == "dx.Padding":
		return notLocal
	case strings.HasPrefix(name, "spirv.") || strings.HasPrefix(name, "dx."):
		return 0
	case name == "aarch64.svcount" || name == "riscv.vector.tuple" || name == "llvm.test.vectorelement":
		return notGlobal
	}
	return notGlobal | notLocal
}

func (c *valueChecker) allTypes() {
	m := c.m
	// A literal type is newer than its members, so one pass gives its depth down to the named ones.
	depths := make([]int16, len(c.typeFacts))
	for t := ir.Ptr + 1; int(t) < len(depths); t++ {
		for _, member := range m.Contained(t) {
			if member == 0 || int(member) >= len(depths) || member >= t && !m.IsNamed(t) {
				c.add(problem{message: "a type " + unknownHandle})
				return
			}
			if !m.IsNamed(t) {
				depths[t] = max(depths[t], depths[member]+1)
			}
		}
		if depths[t] > ir.MaxNesting {
			c.add(problem{message: c.say("a type nests more than %d deep", ir.MaxNesting)})
			return
		}
		if message := c.typeRules(t); message != "" {
			c.add(problem{message: c.say("type %v %s", t, message)})
		}
	}
	if t, err := m.CheckTypes(); err != nil {
		c.add(problem{message: c.say("type %v %v", t, err)})
	}
}

func (c *valueChecker) typeRules(t ir.Type) string {
	m := c.m
	kind, members := m.Kind(t), m.Contained(t)
	switch kind {
	case ir.KindInt, ir.KindByte:
		return unless(m.Bits(t) >= 1 && m.Bits(t) <= ir.MaxIntBits, "has a width that is out of range")
	case ir.KindPointer:
		return unless(m.AddrSpace(t) <= ir.MaxAddrSpace, "has an address space that is out of range")
	case ir.KindVector:
		if m.Len(t) == 0 || m.Len(t) >= 1<<32 {
			return "has a number of elements that is out of range"
		}
		if elem := m.Elem(t); m.Kind(elem) == ir.KindTarget && m.TypeName(elem) != "llvm.test.vectorelement" {
			return "cannot hold a target type"
		}
	case ir.KindFunction:
		if result := members[0]; result == ir.Label || result == ir.Metadata || m.Kind(result) == ir.KindFunction {
			return c.say("cannot return %v", result)
		}
		// A label parameter is refused where a function or a call has it.
		for _, param := range members[1:] {
			if param != ir.Label && !m.CanContain(kind, param) {
				return c.say("cannot take %v", param)
			}
		}
		return ""
	case ir.KindTarget:
		types, ints := m.TargetParams(t)
		shape, fixed := map[string][2]int{"aarch64.svcount": {0, 0}, "riscv.vector.tuple": {1, 1}, "amdgcn.named.barrier": {0, 1}}[m.TypeName(t)]
		if fixed && shape != [2]int{len(types), len(ints)} {
			return c.say("needs %d type and %d integer parameters", shape[0], shape[1])
		}
		return ""
	}
	for _, member := range members {
		if !m.CanContain(kind, member) {
			return c.say("cannot hold %v", member)
		}
	}
	return ""
}

func (c *valueChecker) isVector(t ir.Type) bool   { return t > ir.Ptr && c.m.Kind(t) == ir.KindVector }
func (c *valueChecker) isInts(t ir.Type) bool     { return c.m.IsInt(c.m.Scalar(t)) }
func (c *valueChecker) isFloats(t ir.Type) bool   { return c.m.Scalar(t).IsFloat() }
func (c *valueChecker) isPointers(t ir.Type) bool { return c.m.IsPointer(c.m.Scalar(t)) }

// isMaskOf reports whether t is i1 in the shape of another type.
func (c *valueChecker) isMaskOf(t, of ir.Type) bool {
	return c.m.Scalar(t) == ir.I1 && c.m.SameShape(t, of)
}

// signature checks the types that only intrinsics may take or return.
func (c *valueChecker) signature(t ir.Type, intrinsic bool) string {
	for n, member := range c.m.Fields(t) {
		if member == ir.Label || !intrinsic && (member == ir.Metadata || member == ir.Token || member == ir.X86AMX) {
			verb := "take"
			if n == 0 {
				verb = "return"
			}
			return c.say("a function that is not an intrinsic cannot %s %v", verb, member)
		}
	}
	return ""
}
