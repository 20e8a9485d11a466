package bitcode

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// A nodeLayout is the record of a kind of debug-info node. Its first operand holds the distinct
// bit, and those after it are the slots.
type nodeLayout struct {
	// head is the bits of the first operand that every release from LLVM 14 on sets.
	head uint64
	// sizesAreMetadata is the bit of the first operand that says so, which LLVM 21 added.
	sizesAreMetadata uint64
	// flag is a field that bit 1 of the first operand holds.
	flag ir.Field
	// oldest is how many slots LLVM 14 writes. Later ones are written only if they say something.
	oldest int
	slots  []slot
	// refs and sizes have a bit for each of the node's operands that a slotRef or slotBound, or a slotSize, holds.
	refs, sizes uint32
}

// hasMetadataSize reports whether a node has a size or an offset that is not a number.
func (l *nodeLayout) hasMetadataSize(fields []ir.MD) bool {
	for sizes := l.sizes; sizes != 0; sizes &= sizes - 1 {
		if md := fields[bits.TrailingZeros32(sizes)]; md != 0 && md.Kind() != ir.MDNumber {
			return true
		}
	}
	return false
}

// A slot is an operand of a node's record.
type slot struct {
	field ir.Field
	// absent is the number in the record for a field that text leaves out.
	absent uint64
	// shown says that text gives the field whatever its value.
	shown bool
	// paired says that LLVM, from a release on, reads the slot only if the next is there too.
	paired int
	how    slotForm
	index  uint8 // among the node's operands
	limit  uint64
}

type slotForm uint8

const (
	slotRef slotForm = iota // a metadata number plus 1, or 0
	slotString
	slotNumber
	slotSigned
	slotSize  // a number, or as slotRef under sizesAreMetadata
	slotBound // as slotRef, with an integer constant for a number
	slotScope // a metadata number
	slotAddressSpace
	slotLanguage
	slotPtrAuth
	slotUnused
)

const (
	headDistinct = 1 << 0
	headFlag     = 1 << 1
	// languageIsName marks a compile unit's language as one of DWARF 6's names.
	languageIsName = 1 << 63
	// enumeratorIsWide marks the record of an enumerator that gives its width.
	enumeratorIsWide      = 1 << 2
	expressionVersion     = 3 << 1
	dwOpConstS            = 0x11
	encodingUnsignedFixed = 0x0e
)

// ptrAuthFields are what a derived type packs into one operand, from the lowest bit up.
var ptrAuthFields = [...]struct {
	field ir.Field
	bits  uint
}{
	{ir.FieldPtrAuthKey, 4}, {ir.FieldPtrAuthIsAddressDiscriminated, 1}, {ir.FieldPtrAuthExtraDiscriminator, 16},
	{ir.FieldPtrAuthIsaPointer, 1}, {ir.FieldPtrAuthAuthenticatesNullValues, 1},
}

// nodeLayouts has the order of each kind's fields in its record; ir's table says what they hold.
// The records of DIEnumerator, DIBasicType, DIFixedPointType and GenericDINode go on after their slots.
var nodeLayouts = [ir.NumNodeKinds]nodeLayout{
	ir.DILocation: {oldest: 5, slots: order(
		ir.FieldLine, ir.FieldColumn, ir.FieldScope, ir.FieldInlinedAt, ir.FieldIsImplicitCode, ir.FieldAtomGroup, ir.FieldAtomRank)},
	ir.DIGlobalVariableExpression: {slots: order(ir.FieldVar, ir.FieldExpr)},
	ir.GenericDINode:              {slots: order(ir.FieldTag, ir.FieldNone, ir.FieldHeader)},
	ir.DISubrange:                 {head: 2 << 1, slots: order(ir.FieldCount, ir.FieldLowerBound, ir.FieldUpperBound, ir.FieldStride)},
	ir.DIGenericSubrange:          {slots: order(ir.FieldCount, ir.FieldLowerBound, ir.FieldUpperBound, ir.FieldStride)},
	ir.DIEnumerator:               {head: enumeratorIsWide, flag: ir.FieldIsUnsigned, slots: order(ir.FieldNone, ir.FieldName)},
	ir.DIBasicType: {sizesAreMetadata: 2, oldest: 6, slots: order(
		ir.FieldTag, ir.FieldName, ir.FieldSize, ir.FieldAlign, ir.FieldEncoding, ir.FieldFlags,
		ir.FieldNumExtraInhabitants, ir.FieldDataSize)},
	ir.DIFixedPointType: {sizesAreMetadata: 2, slots: order(
		ir.FieldTag, ir.FieldName, ir.FieldSize, ir.FieldAlign, ir.FieldEncoding, ir.FieldFlags, ir.FieldKind, ir.FieldFactor)},
	ir.DIStringType: {sizesAreMetadata: 2, slots: order(
		ir.FieldTag, ir.FieldName, ir.FieldStringLength, ir.FieldStringLengthExpression, ir.FieldStringLocationExpression,
		ir.FieldSize, ir.FieldAlign, ir.FieldEncoding)},
	ir.DISubrangeType: {sizesAreMetadata: 2, slots: order(
		ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldScope, ir.FieldSize, ir.FieldAlign, ir.FieldFlags, ir.FieldBaseType,
		ir.FieldLowerBound, ir.FieldUpperBound, ir.FieldStride, ir.FieldBias)},
	ir.DIDerivedType: {sizesAreMetadata: 2, oldest: 13, slots: order(
		ir.FieldTag, ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldScope, ir.FieldBaseType, ir.FieldSize, ir.FieldAlign,
		ir.FieldOffset, ir.FieldFlags, ir.FieldExtraData, ir.FieldDwarfAddressSpace, ir.FieldAnnotations, ir.FieldPtrAuthKey)},
	ir.DICompositeType: {head: 2, sizesAreMetadata: 4, oldest: 21, slots: order(
		ir.FieldTag, ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldScope, ir.FieldBaseType, ir.FieldSize, ir.FieldAlign,
		ir.FieldOffset, ir.FieldFlags, ir.FieldElements, ir.FieldRuntimeLang, ir.FieldVTableHolder, ir.FieldTemplateParams,
		ir.FieldIdentifier, ir.FieldDiscriminator, ir.FieldDataLocation, ir.FieldAssociated, ir.FieldAllocated, ir.FieldRank,
		ir.FieldAnnotations, ir.FieldNumExtraInhabitants, ir.FieldSpecification, ir.FieldEnumKind, ir.FieldBitStride)},
	ir.DISubroutineType: {head: 2, slots: order(ir.FieldFlags, ir.FieldTypes, ir.FieldCC)},
	ir.DIFile: {oldest: 4, slots: order(
		ir.FieldFilename, ir.FieldDirectory, ir.FieldChecksumKind, ir.FieldChecksum, ir.FieldSource)},
	ir.DICompileUnit: {oldest: 21, slots: order(
		ir.FieldLanguage, ir.FieldFile, ir.FieldProducer, ir.FieldIsOptimized, ir.FieldFlags, ir.FieldRuntimeVersion,
		ir.FieldSplitDebugFilename, ir.FieldEmissionKind, ir.FieldEnums, ir.FieldRetainedTypes, ir.FieldNone, ir.FieldGlobals,
		ir.FieldImports, ir.FieldDWOID, ir.FieldMacros, ir.FieldSplitDebugInlining, ir.FieldDebugInfoForProfiling,
		ir.FieldNameTableKind, ir.FieldRangesBaseAddress, ir.FieldSysroot, ir.FieldSDK, ir.FieldSourceLanguageVersion,
		ir.FieldDialect)},
	ir.DISubprogram: {head: 2 | 4, oldest: 18, slots: order(
		ir.FieldScope, ir.FieldName, ir.FieldLinkageName, ir.FieldFile, ir.FieldLine, ir.FieldType, ir.FieldScopeLine,
		ir.FieldContainingType, ir.FieldSPFlags, ir.FieldVirtualIndex, ir.FieldFlags, ir.FieldUnit, ir.FieldTemplateParams,
		ir.FieldDeclaration, ir.FieldRetainedNodes, ir.FieldThisAdjustment, ir.FieldThrownTypes, ir.FieldAnnotations,
		ir.FieldTargetFuncName, ir.FieldKeyInstructions)},
	ir.DILexicalBlock:     {slots: order(ir.FieldScope, ir.FieldFile, ir.FieldLine, ir.FieldColumn)},
	ir.DILexicalBlockFile: {slots: order(ir.FieldScope, ir.FieldFile, ir.FieldDiscriminator)},
	ir.DINamespace:        {flag: ir.FieldExportSymbols, slots: order(ir.FieldScope, ir.FieldName)},
	ir.DICommonBlock:      {slots: order(ir.FieldScope, ir.FieldDeclaration, ir.FieldName, ir.FieldFile, ir.FieldLine)},
	ir.DIModule: {slots: order(
		ir.FieldFile, ir.FieldScope, ir.FieldName, ir.FieldConfigMacros, ir.FieldIncludePath, ir.FieldAPINotes,
		ir.FieldLine, ir.FieldIsDecl)},
	ir.DITemplateTypeParameter:  {slots: order(ir.FieldName, ir.FieldType, ir.FieldDefaulted)},
	ir.DITemplateValueParameter: {slots: order(ir.FieldTag, ir.FieldName, ir.FieldType, ir.FieldDefaulted, ir.FieldValue)},
	ir.DIGlobalVariable: {head: 2 << 1, slots: order(
		ir.FieldScope, ir.FieldName, ir.FieldLinkageName, ir.FieldFile, ir.FieldLine, ir.FieldType, ir.FieldIsLocal,
		ir.FieldIsDefinition, ir.FieldDeclaration, ir.FieldTemplateParams, ir.FieldAlign, ir.FieldAnnotations)},
	ir.DILocalVariable: {head: 2, slots: order(
		ir.FieldScope, ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldType, ir.FieldArg, ir.FieldFlags, ir.FieldAlign,
		ir.FieldAnnotations)},
	ir.DILabel: {flag: ir.FieldIsArtificial, oldest: 4, slots: order(
		ir.FieldScope, ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldColumn, ir.FieldCoroSuspendIdx)},
	ir.DIObjCProperty: {slots: order(
		ir.FieldName, ir.FieldFile, ir.FieldLine, ir.FieldSetter, ir.FieldGetter, ir.FieldAttributes, ir.FieldType)},
	ir.DIImportedEntity: {slots: order(
		ir.FieldTag, ir.FieldScope, ir.FieldEntity, ir.FieldLine, ir.FieldName, ir.FieldFile, ir.FieldElements)},
	ir.DIMacro:     {slots: order(ir.FieldType, ir.FieldLine, ir.FieldName, ir.FieldValue)},
	ir.DIMacroFile: {slots: order(ir.FieldType, ir.FieldLine, ir.FieldFile, ir.FieldNodes)},
}

func order(fields ...ir.Field) []slot {
	slots := make([]slot, len(fields))
	for i, field := range fields {
		slots[i].field = field
	}
	return slots
}

// slotExceptions are the slots that their field's form does not wholly describe.
var slotExceptions = [...]struct {
	kind ir.NodeKind
	slot
}{
	{ir.DILocation, slot{field: ir.FieldLine, shown: true}},
	{ir.DILocation, slot{field: ir.FieldScope, how: slotScope}},
	{ir.DILocation, slot{field: ir.FieldAtomGroup, paired: ir.OldestVersion}},
	{ir.DIBasicType, slot{field: ir.FieldTag, absent: ir.TagBaseType}},
	{ir.DIFixedPointType, slot{field: ir.FieldTag, absent: ir.TagBaseType}},
	{ir.DIStringType, slot{field: ir.FieldTag, absent: 0x12}},
	{ir.DITemplateValueParameter, slot{field: ir.FieldTag, absent: 0x30}},
	{ir.DIMacroFile, slot{field: ir.FieldType, absent: 3}},
	{ir.DIDerivedType, slot{field: ir.FieldDwarfAddressSpace, how: slotAddressSpace}},
	{ir.DIDerivedType, slot{field: ir.FieldAnnotations, paired: 19}},
	{ir.DIDerivedType, slot{field: ir.FieldPtrAuthKey, how: slotPtrAuth}},
	{ir.DICompositeType, slot{field: ir.FieldEnumKind, absent: math.MaxUint32, paired: ir.OldestVersion}},
	{ir.DICompileUnit, slot{field: ir.FieldLanguage, how: slotLanguage}},
	{ir.DICompileUnit, slot{field: ir.FieldIsOptimized, shown: true}},
	{ir.DICompileUnit, slot{field: ir.FieldRuntimeVersion, shown: true}},
	{ir.DICompileUnit, slot{field: ir.FieldEmissionKind, shown: true}},
	{ir.DICompileUnit, slot{field: ir.FieldSplitDebugInlining, absent: 1}},
	{ir.DISubprogram, slot{field: ir.FieldSPFlags, shown: true}},
	{ir.DIGlobalVariable, slot{field: ir.FieldIsLocal, shown: true}},
	{ir.DIGlobalVariable, slot{field: ir.FieldIsDefinition, absent: 1, shown: true}},
	{ir.DILabel, slot{field: ir.FieldColumn, paired: ir.OldestVersion}},
	{ir.DILabel, slot{field: ir.FieldCoroSuspendIdx, absent: math.MaxUint64}},
}

var (
	nodeKindsByCode [64]ir.NodeKind
	slotForms       = [...]slotForm{
		ir.FormRef: slotRef, ir.FormString: slotString, ir.FormBound: slotBound, ir.FormSize: slotSize,
		ir.FormBool: slotNumber, ir.FormI32: slotSigned,
	}
)

func init() {
	for kind := ir.Tuple; kind < ir.NumNodeKinds; kind++ {
		nodeKindsByCode[kind.Code()] = kind
		layout := &nodeLayouts[kind]
		if layout.oldest == 0 {
			layout.oldest = len(layout.slots)
		}
		for i := range layout.slots {
			s := &layout.slots[i]
			s.complete(kind)
			layout.refs |= bitIf(s.how == slotRef || s.how == slotBound, uint32(1)<<s.index)
			layout.sizes |= bitIf(s.how == slotSize, uint32(1)<<s.index)
		}
	}
	nodeKindsByCode[mdDistinctTuple] = ir.Tuple
}

// complete fills in what ir's table and slotExceptions say of a slot.
func (s *slot) complete(kind ir.NodeKind) {
	if s.field == ir.FieldNone {
		s.how = slotUnused
		return
	}
	for _, exception := range &slotExceptions {
		if exception.kind == kind && exception.field == s.field {
			*s = exception.slot
		}
	}
	s.index = uint8(kind.Slot(s.field))
	spec := kind.Fields()[s.index]
	s.shown, s.limit = s.shown || spec.Required, spec.Form.Limit()
	switch {
	case s.how != slotRef:
	case int(spec.Form) < len(slotForms):
		s.how = slotForms[spec.Form]
	default:
		s.how = slotNumber
	}
}
