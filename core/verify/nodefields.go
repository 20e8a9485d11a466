package verify

import (
	"math"
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// A class is a set of kinds of metadata: a bit for each NodeKind, and one for each of the others.
type class uint64

const (
	null class = 1 << (ir.NumNodeKinds + iota)
	str
	constant
	number

	anything   = (number<<1 - 1) &^ (1 << ir.NotANode)
	tuple      = class(1) << ir.Tuple
	file       = class(1) << ir.DIFile
	sourceType = class(1)<<(ir.DISubroutineType+1) - 1<<ir.DIBasicType
	localScope = class(1)<<ir.DISubprogram | 1<<ir.DILexicalBlock | 1<<ir.DILexicalBlockFile
	scope      = sourceType | localScope | file | 1<<ir.DICompileUnit | 1<<ir.DINamespace | 1<<ir.DICommonBlock | 1<<ir.DIModule
	variable   = class(1)<<ir.DILocalVariable | 1<<ir.DIGlobalVariable
	bound      = null | number | constant | variable | 1<<ir.DIExpression
	macro      = class(1)<<ir.DIMacro | 1<<ir.DIMacroFile
	template   = class(1)<<ir.DITemplateTypeParameter | 1<<ir.DITemplateValueParameter
	entity     = (null - 1) &^ (1<<ir.NotANode | tuple | macro | 1<<ir.DILocation | 1<<ir.DIExpression | 1<<ir.DIGlobalVariableExpression | 1<<ir.DIAssignID)
)

func (c *metadataChecker) classOf(md ir.MD) class {
	if md.IsNode() {
		if md.Index() >= c.numNodes {
			return 1 << ir.NotANode
		}
		return 1 << c.m.NodeKind(md)
	}
	return [...]class{ir.MDNull: null, ir.MDString: str, ir.MDConst: constant, ir.MDNumber: number}[md.Kind()]
}

// A fieldRule says what a field may hold and, if that is a tuple, what the tuple may.
type fieldRule struct {
	holds, elements class
	what            string
	limit           uint64 // of a number

	// What is valid with no closer look: a bit for each such MDKind, and the numbers below a bound.
	plain uint8
	bound uint32
}

func listOf(elements class, what string) fieldRule {
	return fieldRule{holds: null | tuple, elements: elements, what: "a list of " + what}
}

var (
	aType       = fieldRule{holds: null | sourceType, what: "a type"}
	aLocalScope = fieldRule{holds: localScope, what: "a subprogram or a lexical block"}

	// commonFields are the rules for a field in any kind of node, unless ownFields has another.
	commonFields = [ir.NumFields]fieldRule{
		ir.FieldScope:          {holds: null | scope, what: "a scope"},
		ir.FieldFile:           {holds: null | file, what: "a DIFile"},
		ir.FieldInlinedAt:      {holds: null | 1<<ir.DILocation, what: "a DILocation"},
		ir.FieldUnit:           {holds: null | 1<<ir.DICompileUnit, what: "a DICompileUnit"},
		ir.FieldVar:            {holds: 1 << ir.DIGlobalVariable, what: "a DIGlobalVariable"},
		ir.FieldExpr:           {holds: null | 1<<ir.DIExpression, what: "a DIExpression"},
		ir.FieldEntity:         {holds: null | entity, what: "a debug-info entity"},
		ir.FieldDiscriminator:  {holds: null | 1<<ir.DIDerivedType, what: "a member"},
		ir.FieldType:           aType,
		ir.FieldBaseType:       aType,
		ir.FieldVTableHolder:   aType,
		ir.FieldContainingType: aType,
		ir.FieldTypes:          listOf(null|sourceType, "types"),
		ir.FieldThrownTypes:    listOf(sourceType, "types"),
		ir.FieldTemplateParams: listOf(template, "template parameters"),
		ir.FieldEnums:          listOf(1<<ir.DICompositeType, "enumerations"),
		ir.FieldRetainedTypes:  listOf(sourceType|1<<ir.DISubprogram, "types and subprograms"),
		ir.FieldGlobals:        listOf(1<<ir.DIGlobalVariableExpression, "DIGlobalVariableExpression"),
		ir.FieldImports:        listOf(1<<ir.DIImportedEntity, "DIImportedEntity"),
		ir.FieldMacros:         listOf(macro, "macros"),
		ir.FieldNodes:          listOf(macro, "macros"),
		ir.FieldRetainedNodes:  listOf(1<<ir.DILocalVariable|1<<ir.DILabel|1<<ir.DIImportedEntity|sourceType|1<<ir.DIGlobalVariableExpression, "variables, labels, imports and types"),
	}

	ownFields = []struct {
		kind  ir.NodeKind
		field ir.Field
		rule  fieldRule
	}{
		{ir.DILocation, ir.FieldScope, aLocalScope},
		{ir.DILexicalBlock, ir.FieldScope, aLocalScope},
		{ir.DILexicalBlockFile, ir.FieldScope, aLocalScope},
		{ir.DILocalVariable, ir.FieldScope, aLocalScope},
		{ir.DILabel, ir.FieldScope, aLocalScope},
		{ir.DIBasicType, ir.FieldSize, fieldRule{holds: null | number | constant, what: "a constant", limit: math.MaxUint64}},
		{ir.DIModule, ir.FieldScope, fieldRule{holds: anything}},
		{ir.DILocalVariable, ir.FieldType, fieldRule{holds: null | sourceType&^(1<<ir.DISubroutineType), what: "a type other than a function's"}},
		{ir.DICompileUnit, ir.FieldFile, fieldRule{holds: file, what: "a DIFile"}},
		{ir.DICompositeType, ir.FieldElements, listOf(anything&^null, "members")},
		{ir.DISubprogram, ir.FieldType, fieldRule{holds: null | 1<<ir.DISubroutineType, what: "a DISubroutineType"}},
		{ir.DISubprogram, ir.FieldDeclaration, fieldRule{holds: null | 1<<ir.DISubprogram, what: "a DISubprogram"}},
		{ir.DIGlobalVariable, ir.FieldDeclaration, fieldRule{holds: null | 1<<ir.DIDerivedType, what: "a member"}},
		{ir.DICommonBlock, ir.FieldDeclaration, fieldRule{holds: null | 1<<ir.DIGlobalVariable, what: "a DIGlobalVariable"}},
	}
)

// fieldRules holds a rule for each operand of each kind of node.
var fieldRules = sync.OnceValue(func() *[ir.NumNodeKinds][]fieldRule {
	var rules [ir.NumNodeKinds][]fieldRule
	for kind := range ir.NumNodeKinds {
		rules[kind] = make([]fieldRule, len(kind.Fields()))
		for slot, spec := range kind.Fields() {
			rules[kind][slot] = ruleOf(spec)
		}
	}
	for _, own := range ownFields {
		rules[own.kind][own.kind.Slot(own.field)] = own.rule
	}
	for _, ofKind := range &rules {
		for slot := range ofKind {
			rule := &ofKind[slot]
			rule.plain = uint8(oneIf(rule.holds&null != 0)<<ir.MDNull | oneIf(rule.holds&str != 0)<<ir.MDString)
			rule.bound = oneIf(rule.holds&number != 0) * uint32(min(rule.limit, math.MaxInt32)+1)
		}
	}
	return &rules
})

func ruleOf(spec ir.FieldSpec) fieldRule {
	switch form := spec.Form; form {
	case ir.FormRef:
		if rule := commonFields[spec.Field]; rule.holds != 0 {
			return rule
		}
		return fieldRule{holds: anything &^ (number | 1<<ir.DILocation), what: "metadata other than a location"}
	case ir.FormString:
		return fieldRule{holds: null | str, what: "a string"}
	case ir.FormList:
		return fieldRule{holds: null | tuple, what: "a list"}
	case ir.FormBound, ir.FormSize:
		return fieldRule{holds: bound | 1<<ir.DIDerivedType, what: "a number, a variable or an expression", limit: math.MaxUint64}
	case ir.FormWide, ir.FormI32:
		return fieldRule{holds: null | number | constant, what: "a number", limit: math.MaxUint64}
	default:
		return fieldRule{holds: null | number, what: "a number in its range", limit: form.Limit()}
	}
}
