package verify

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// nodes checks a run of metadata nodes in the order that they are stored, which is much faster
// than following references. Only once something is wrong is it asked whether anything uses the node.
func (c *metadataChecker) nodes(start, end int) {
	m, rules := c.m, fieldRules()
	for md := ir.MD(start); int(md) < end; md++ {
		n := m.View(md)
		kind, operands := n.Kind, n.Operands
		p := problem{node: md, debug: true}
		switch {
		case kind == ir.Tuple:
			p.message, p.debug = c.tupleOperands(operands), false
		case kind == ir.DIExpression:
			p.message = c.dwarfExpression(operands)
		case kind == ir.NotANode || kind >= ir.NumNodeKinds:
			p.message, p.debug = "a metadata node is used but not defined", false
		case len(operands) != len(rules[kind]):
			p.message, p.debug = c.say("a %v needs one operand for each of its fields", kind), false
		default:
			if p.message = c.fields(kind, operands, rules[kind]); p.message == "" {
				p.message = c.nodeRules(md, n)
			}
		}
		if p.message != "" && c.reachable().Has(md.Index()) {
			c.add(p)
		}
	}
}

func (c *metadataChecker) tupleOperands(operands []ir.MD) string {
	for _, md := range operands {
		switch md.Kind() {
		case ir.MDNode:
			if md.Index() >= c.numNodes {
				return "a node " + unknownHandle
			}
		case ir.MDConst:
			if message := c.metadataConstant(md.Const()); message != "" {
				return message
			}
		case ir.MDNumber:
			return "a tuple holds integer constants, not the numbers of debug info"
		}
	}
	return ""
}

// metadataConstant is constant for metadata, which may name any global of the module.
func (c *metadataChecker) metadataConstant(v ir.Value) string {
	if c.isConst(v) && c.m.ConstKind(v) == ir.ConstGlobal {
		return globalUse(c.m.GlobalOf(v))
	}
	return c.constant(v)
}

func (c *metadataChecker) fields(kind ir.NodeKind, operands []ir.MD, rules []fieldRule) string {
	// Most fields are absent, a string or a small number, in no pattern. So sift those out without a branch for each.
	var others uint32
	for slot, md := range operands {
		rule := &rules[slot]
		others |= (^(uint32(rule.plain)>>(md.Kind()&31) | oneIf(md.IsNumberBelow(rule.bound))) & 1) << (slot & 31)
	}
	for ; others != 0; others &= others - 1 {
		slot := bits.TrailingZeros32(others)
		md, rule, is := operands[slot], &rules[slot], null
		if md != 0 {
			is = c.classOf(md)
		}
		ok := rule.holds&is != 0
		switch {
		case !ok || is == null:
		case is == number:
			ok = c.m.NumberOf(md) <= rule.limit
		case is == constant:
			if message := c.metadataConstant(md.Const()); message != "" {
				return message
			}
		case is == tuple && rule.elements != 0:
			ok = c.holdsOnly(md, rule.elements)
		}
		if !ok {
			return c.say("the %v of a %v must be %s", kind.Fields()[slot].Field, kind, rule.what)
		}
	}
	return ""
}

func oneIf(condition bool) (n uint32) {
	if condition {
		n = 1
	}
	return n
}

// holdsOnly reports whether each element of a list is of a class. A long list that many nodes share is read once.
func (c *metadataChecker) holdsOnly(list ir.MD, allowed class) bool {
	const long = 16
	elements, key := c.m.NodeOperands(list), uint32(allowed^allowed>>32)|memoValid
	if len(elements) > long && c.validUses.get(uint32(list), key) != 0 {
		return true
	}
	for _, md := range elements {
		if c.classOf(md)&allowed == 0 {
			return false
		}
	}
	if len(elements) > long {
		c.validUses.put(uint32(list), key, 0)
	}
	return true
}

// The tags and flags of DWARF that rules name.
const (
	tagReference       = 0x10
	tagPointerToMember = 0x1f
	tagSet             = 0x20
	tagVariantPart     = 0x33
	tagVariable        = 0x34
	tagRValueReference = 0x42

	flagReserved          = 1 << 4
	flagVector            = 1 << 11
	flagStaticMember      = 1 << 12
	flagBothReferences    = 3 << 13
	flagBothPassings      = 3 << 22
	flagBothByteOrders    = 3 << 27
	flagAllCallsDescribed = 1 << 29
)

// allowedTags holds the tags of each kind that has a choice. Zero stands for the kind's usual one.
var allowedTags = sync.OnceValue(func() *[ir.NumNodeKinds][]uint64 {
	var allowed [ir.NumNodeKinds][]uint64
	for kind, names := range [...]string{
		ir.DIBasicType:      "null base_type unspecified_type string_type",
		ir.DIFixedPointType: "null base_type",
		ir.DIStringType:     "null string_type",
		ir.DIDerivedType: "member typedef pointer_type const_type reference_type rvalue_reference_type inheritance variable " +
			"ptr_to_member_type immutable_type volatile_type restrict_type atomic_type LLVM_ptrauth_type friend set_type template_alias",
		ir.DICompositeType:          "structure_type class_type array_type union_type enumeration_type variant_part variant namelist",
		ir.DITemplateValueParameter: "null template_value_parameter GNU_template_template_param GNU_template_parameter_pack",
		ir.DIImportedEntity:         "imported_declaration imported_module",
	} {
		for name := range strings.FieldsSeq(names) {
			tag, _ := ir.DwarfTags.Lookup("DW_TAG_" + name)
			allowed[kind] = append(allowed[kind], tag)
		}
	}
	return &allowed
})

// childRules checks a location or a lexical block.
func (c *metadataChecker) childRules(n ir.NodeView) string {
	m, parent := c.m, n.Field(ir.FieldScope)
	switch {
	case parent != c.lastParent && m.NodeKind(parent) == ir.DISubprogram && !c.isDefinition(parent):
		return c.say("the scope of a %v cannot be a declaration", n.Kind)
	case c.ownerOfChild(n) == 0:
		return c.say("the scopes and inlining of this %v lead to no subprogram", n.Kind)
	case n.Kind == ir.DILexicalBlock && m.NumberOf(n.Field(ir.FieldLine)) == 0 && m.NumberOf(n.Field(ir.FieldColumn)) != 0:
		return "a DILexicalBlock with a column needs a line"
	case m.NumberOf(n.Field(ir.FieldAtomGroup)) != 0 && m.NumberField(c.ownerOf(parent), ir.FieldKeyInstructions) == 0:
		return "a location can have an atomGroup only in a subprogram with keyInstructions"
	}
	c.lastParent = parent
	return ""
}

// nodeRules checks how the fields of a debug-info node, each valid on its own, go together.
func (c *metadataChecker) nodeRules(md ir.MD, n ir.NodeView) string {
	m, kind := c.m, n.Kind
	if kind == ir.DILocation || kind == ir.DILexicalBlock || kind == ir.DILexicalBlockFile {
		return c.childRules(n)
	}
	has := func(field ir.Field) bool { return n.Field(field) != 0 }
	tag, flags := m.NumberOf(n.Field(ir.FieldTag)), m.NumberOf(n.Field(ir.FieldFlags))
	switch tags := allowedTags()[kind]; {
	case tags != nil && !slices.Contains(tags, tag) || tag == 0 && (has(ir.FieldTag) || kind == ir.GenericDINode):
		return c.say("a %v cannot have this tag", kind)
	case flags&flagBothReferences == flagBothReferences:
		return "DIFlagLValueReference and DIFlagRValueReference exclude each other"
	case flags&flagBothPassings == flagBothPassings:
		return "DIFlagTypePassByValue and DIFlagTypePassByReference exclude each other"
	case flags&flagBothByteOrders == flagBothByteOrders && kind == ir.DIStringType:
		return "DIFlagBigEndian and DIFlagLittleEndian exclude each other"
	}
	switch kind {
	case ir.DISubprogram:
		return c.subprogramRules(md, n, flags)
	case ir.DIDerivedType:
		return c.derivedType(n, tag, flags)
	case ir.DICompositeType:
		return c.compositeType(n, tag, flags)
	case ir.DICompileUnit:
		return c.compileUnit(md)
	case ir.DISubrange, ir.DIGenericSubrange:
		count := m.Field(md, ir.FieldCount)
		return cmp.Or(unless(count == 0 || !has(ir.FieldUpperBound), "a subrange can have a count or an upperBound, not both"),
			unless(count.Kind() != ir.MDNumber || int64(m.NumberOf(count)) >= -1 || kind == ir.DIGenericSubrange, "the count of a subrange cannot be below -1"),
			unless(kind == ir.DISubrange || has(ir.FieldLowerBound) && has(ir.FieldStride), "a DIGenericSubrange needs a lowerBound and a stride"))
	case ir.DIFile:
		checksum, digits := m.StringField(md, ir.FieldChecksum), [...]int{0, 32, 40, 64}[m.NumberField(md, ir.FieldChecksumKind)]
		return unless(len(checksum) == digits && has(ir.FieldChecksumKind) == (digits > 0) &&
			strings.Trim(checksum, "0123456789abcdefABCDEF") == "", "a checksum must be hexadecimal, and as long as its kind says")
	case ir.DIModule:
		return unless(m.StringField(md, ir.FieldName) != "", "a DIModule needs a name")
	case ir.DIMacro:
		action := m.NumberField(md, ir.FieldType)
		return unless((action == 1 || action == 2) && m.StringField(md, ir.FieldName) != "", "a DIMacro defines or undefines a name")
	case ir.DIGlobalVariable:
		declared := has(ir.FieldIsDefinition) && m.NumberField(md, ir.FieldIsDefinition) == 0
		return unless(declared || has(ir.FieldType), "the definition of a global variable needs a type")
	case ir.DIGlobalVariableExpression:
		return c.fragment(m.Field(md, ir.FieldVar), m.Field(md, ir.FieldExpr))
	case ir.DIAssignID:
		return unless(m.IsDistinct(md), "a DIAssignID must be distinct")
	}
	return ""
}

func (c *metadataChecker) isDefinition(subprogram ir.MD) bool {
	return c.m.NumberField(subprogram, ir.FieldSPFlags)&ir.SPFlagDefinition != 0
}

func (c *metadataChecker) subprogramRules(md ir.MD, n ir.NodeView, flags uint64) string {
	m := c.m
	unit, declaration := n.Field(ir.FieldUnit), n.Field(ir.FieldDeclaration)
	switch {
	case n.Field(ir.FieldFile) == 0 && m.NumberOf(n.Field(ir.FieldLine)) != 0:
		return "a DISubprogram with a line needs a file"
	case m.NumberOf(n.Field(ir.FieldSPFlags))&ir.SPFlagDefinition == 0:
		return unless(unit == 0 && declaration == 0 && flags&flagAllCallsDescribed == 0,
			"a DISubprogram that is not a definition cannot have a unit, a declaration or DIFlagAllCallsDescribed")
	case !m.IsDistinct(md) || unit == 0:
		return "a DISubprogram that is a definition must be distinct, and needs a unit"
	case c.isDefinition(declaration):
		return "the declaration of a DISubprogram cannot be a definition"
	}
	// Older releases leave behind the variables of a function that they have cloned or split.
	if m.Dialect.Version >= ir.VersionOwnRetainedNodes {
		for _, retained := range m.NodeOperands(n.Field(ir.FieldRetainedNodes)) {
			if c.ownerOf(c.enclosingLocalScope(retained)) != md {
				return "each of the retainedNodes of a DISubprogram must be in its scope"
			}
		}
	}
	return ""
}

// enclosingLocalScope returns the scope of one of a subprogram's retainedNodes.
func (c *metadataChecker) enclosingLocalScope(retained ir.MD) ir.MD {
	return c.m.Field(cmp.Or(c.m.Field(retained, ir.FieldVar), retained), ir.FieldScope)
}

func (c *metadataChecker) derivedType(n ir.NodeView, tag, flags uint64) string {
	m := c.m
	switch base := n.Field(ir.FieldBaseType); {
	case tag == tagVariable && flags&flagStaticMember == 0:
		return "a DIDerivedType with DW_TAG_variable must be a static member"
	case tag == tagPointerToMember && c.classOf(n.Field(ir.FieldExtraData))&(null|sourceType) == 0:
		return "the extraData of a pointer to a member must be a type"
	case tag == tagSet && base != 0:
		encoding := m.NumberField(base, ir.FieldEncoding)
		if m.NumberField(base, ir.FieldTag) != ir.TagEnumerationType && m.NodeKind(base) != ir.DISubrangeType &&
			encoding != ir.EncodingBoolean && (encoding < ir.EncodingSigned || encoding > ir.EncodingUnsignedChar) {
			return "the baseType of a set must be an integer, an enumeration or a subrange"
		}
	}
	return unless(n.Field(ir.FieldDwarfAddressSpace) == 0 || tag == ir.TagPointerType || tag == tagReference || tag == tagRValueReference,
		"only a pointer or a reference can have a dwarfAddressSpace")
}

func (c *metadataChecker) compositeType(n ir.NodeView, tag, flags uint64) string {
	m := c.m
	switch elements := m.NodeOperands(n.Field(ir.FieldElements)); {
	case flags&flagReserved != 0:
		return "a DICompositeType cannot have DIFlagReservedBit4"
	case flags&flagVector != 0 && (len(elements) != 1 || c.classOf(elements[0]) != 1<<ir.DISubrange):
		return "the elements of a vector must be one DISubrange"
	case n.Field(ir.FieldDiscriminator) != 0 && tag != tagVariantPart:
		return "only a variant part can have a discriminator"
	case tag == ir.TagArrayType:
		return unless(n.Field(ir.FieldBaseType) != 0, "an array needs a baseType")
	}
	for _, field := range [...]ir.Field{ir.FieldDataLocation, ir.FieldAssociated, ir.FieldAllocated, ir.FieldRank} {
		if n.Field(field) != 0 {
			return c.say("only an array can have the field %v", field)
		}
	}
	return ""
}

func (c *metadataChecker) compileUnit(md ir.MD) string {
	m := c.m
	list := func(field ir.Field) []ir.MD { return m.NodeOperands(m.Field(md, field)) }
	return cmp.Or(
		unless(m.IsDistinct(md), "a DICompileUnit must be distinct"),
		unless((m.Field(md, ir.FieldLanguage) == 0) != (m.Field(md, ir.FieldSourceLanguageName) == 0), "a DICompileUnit needs either a language or a sourceLanguageName"),
		unless(m.StringField(m.Field(md, ir.FieldFile), ir.FieldFilename) != "", "the file of a DICompileUnit needs a name"),
		unless(all(list(ir.FieldEnums), func(t ir.MD) bool { return m.NumberField(t, ir.FieldTag) == ir.TagEnumerationType }), "the enums of a DICompileUnit must be enumerations"),
		unless(!slices.ContainsFunc(list(ir.FieldRetainedTypes), c.isDefinition), "the retainedTypes of a DICompileUnit cannot hold a function's definition"))
}
