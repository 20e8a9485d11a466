package ir

// A NodeKind is the kind of a metadata node.
type NodeKind uint8

// The kinds of node. A Tuple and a DIExpression are lists; the others have fields.
const (
	NotANode NodeKind = iota
	Tuple
	DILocation
	DIExpression
	DIGlobalVariableExpression
	GenericDINode
	DISubrange
	DIGenericSubrange
	DIEnumerator
	DIBasicType
	DIFixedPointType
	DIStringType
	DISubrangeType
	DIDerivedType
	DICompositeType
	DISubroutineType
	DIFile
	DICompileUnit
	DISubprogram
	DILexicalBlock
	DILexicalBlockFile
	DINamespace
	DICommonBlock
	DIModule
	DITemplateTypeParameter
	DITemplateValueParameter
	DIGlobalVariable
	DILocalVariable
	DILabel
	DIObjCProperty
	DIImportedEntity
	DIMacro
	DIMacroFile
	DIAssignID

	NumNodeKinds
)

// A Field names an operand of a debug-info node.
type Field uint8

// The fields.
const (
	FieldNone Field = iota
	FieldAlign
	FieldAllocated
	FieldAnnotations
	FieldAPINotes
	FieldArg
	FieldAssociated
	FieldAtomGroup
	FieldAtomRank
	FieldAttributes
	FieldBaseType
	FieldBias
	FieldBitStride
	FieldCC
	FieldChecksum
	FieldChecksumKind
	FieldColumn
	FieldConfigMacros
	FieldContainingType
	FieldCoroSuspendIdx
	FieldCount
	FieldDataLocation
	FieldDataSize
	FieldDebugInfoForProfiling
	FieldDeclaration
	FieldDefaulted
	FieldDenominator
	FieldDialect
	FieldDirectory
	FieldDiscriminator
	FieldDwarfAddressSpace
	FieldDWOID
	FieldElements
	FieldEmissionKind
	FieldEncoding
	FieldEntity
	FieldEnumKind
	FieldEnums
	FieldExportSymbols
	FieldExpr
	FieldExtraData
	FieldFactor
	FieldFile
	FieldFilename
	FieldFlags
	FieldGetter
	FieldGlobals
	FieldHeader
	FieldIdentifier
	FieldImports
	FieldIncludePath
	FieldInlinedAt
	FieldIsArtificial
	FieldIsDecl
	FieldIsDefinition
	FieldIsImplicitCode
	FieldIsLocal
	FieldIsOptimized
	FieldIsUnsigned
	FieldKeyInstructions
	FieldKind
	FieldLanguage
	FieldLine
	FieldLinkageName
	FieldLowerBound
	FieldMacros
	FieldName
	FieldNameTableKind
	FieldNodes
	FieldNumExtraInhabitants
	FieldNumerator
	FieldOffset
	FieldOperands
	FieldProducer
	FieldPtrAuthAuthenticatesNullValues
	FieldPtrAuthExtraDiscriminator
	FieldPtrAuthIsAddressDiscriminated
	FieldPtrAuthIsaPointer
	FieldPtrAuthKey
	FieldRangesBaseAddress
	FieldRank
	FieldRetainedNodes
	FieldRetainedTypes
	FieldRuntimeLang
	FieldRuntimeVersion
	FieldScope
	FieldScopeLine
	FieldSDK
	FieldSetter
	FieldSize
	FieldSource
	FieldSourceLanguageName
	FieldSourceLanguageVersion
	FieldSpecification
	FieldSPFlags
	FieldSplitDebugFilename
	FieldSplitDebugInlining
	FieldStride
	FieldStringLength
	FieldStringLengthExpression
	FieldStringLocationExpression
	FieldSysroot
	FieldTag
	FieldTargetFuncName
	FieldTemplateParams
	FieldThisAdjustment
	FieldThrownTypes
	FieldType
	FieldTypes
	FieldUnit
	FieldUpperBound
	FieldValue
	FieldVar
	FieldVirtualIndex
	FieldVTableHolder

	NumFields
)

var fieldNames = [NumFields]string{
	FieldAlign: "align", FieldAllocated: "allocated", FieldAnnotations: "annotations", FieldAPINotes: "apinotes",
	FieldArg: "arg", FieldAssociated: "associated", FieldAtomGroup: "atomGroup", FieldAtomRank: "atomRank",
	FieldAttributes: "attributes", FieldBaseType: "baseType", FieldBias: "bias", FieldBitStride: "bitStride",
	FieldCC: "cc", FieldChecksum: "checksum", FieldChecksumKind: "checksumkind", FieldColumn: "column",
	FieldConfigMacros: "configMacros", FieldContainingType: "containingType", FieldCoroSuspendIdx: "coroSuspendIdx",
	FieldCount: "count", FieldDataLocation: "dataLocation", FieldDataSize: "dataSize",
	FieldDebugInfoForProfiling: "debugInfoForProfiling", FieldDeclaration: "declaration",
	FieldDefaulted: "defaulted", FieldDenominator: "denominator", FieldDialect: "dialect", FieldDirectory: "directory",
	FieldDiscriminator: "discriminator", FieldDwarfAddressSpace: "dwarfAddressSpace", FieldDWOID: "dwoId",
	FieldElements: "elements", FieldEmissionKind: "emissionKind", FieldEncoding: "encoding", FieldEntity: "entity",
	FieldEnumKind: "enumKind", FieldEnums: "enums", FieldExportSymbols: "exportSymbols", FieldExpr: "expr",
	FieldExtraData: "extraData", FieldFactor: "factor", FieldFile: "file", FieldFilename: "filename",
	FieldFlags: "flags", FieldGetter: "getter", FieldGlobals: "globals", FieldHeader: "header",
	FieldIdentifier: "identifier", FieldImports: "imports", FieldIncludePath: "includePath",
	FieldInlinedAt: "inlinedAt", FieldIsArtificial: "isArtificial", FieldIsDecl: "isDecl",
	FieldIsDefinition: "isDefinition", FieldIsImplicitCode: "isImplicitCode", FieldIsLocal: "isLocal",
	FieldIsOptimized: "isOptimized", FieldIsUnsigned: "isUnsigned", FieldKeyInstructions: "keyInstructions",
	FieldKind: "kind", FieldLanguage: "language", FieldLine: "line", FieldLinkageName: "linkageName",
	FieldLowerBound: "lowerBound", FieldMacros: "macros", FieldName: "name", FieldNameTableKind: "nameTableKind",
	FieldNodes: "nodes", FieldNumExtraInhabitants: "num_extra_inhabitants", FieldNumerator: "numerator",
	FieldOffset: "offset", FieldOperands: "operands", FieldProducer: "producer",
	FieldPtrAuthAuthenticatesNullValues: "ptrAuthAuthenticatesNullValues",
	FieldPtrAuthExtraDiscriminator:      "ptrAuthExtraDiscriminator",
	FieldPtrAuthIsAddressDiscriminated:  "ptrAuthIsAddressDiscriminated",
	FieldPtrAuthIsaPointer:              "ptrAuthIsaPointer", FieldPtrAuthKey: "ptrAuthKey",
	FieldRangesBaseAddress: "rangesBaseAddress", FieldRank: "rank", FieldRetainedNodes: "retainedNodes",
	FieldRetainedTypes: "retainedTypes", FieldRuntimeLang: "runtimeLang", FieldRuntimeVersion: "runtimeVersion",
	FieldScope: "scope", FieldScopeLine: "scopeLine", FieldSDK: "sdk", FieldSetter: "setter", FieldSize: "size",
	FieldSource: "source", FieldSourceLanguageName: "sourceLanguageName",
	FieldSourceLanguageVersion: "sourceLanguageVersion", FieldSpecification: "specification",
	FieldSPFlags: "spFlags", FieldSplitDebugFilename: "splitDebugFilename",
	FieldSplitDebugInlining: "splitDebugInlining", FieldStride: "stride", FieldStringLength: "stringLength",
	FieldStringLengthExpression:   "stringLengthExpression",
	FieldStringLocationExpression: "stringLocationExpression", FieldSysroot: "sysroot", FieldTag: "tag",
	FieldTargetFuncName: "targetFuncName", FieldTemplateParams: "templateParams",
	FieldThisAdjustment: "thisAdjustment", FieldThrownTypes: "thrownTypes", FieldType: "type", FieldTypes: "types",
	FieldUnit: "unit", FieldUpperBound: "upperBound", FieldValue: "value", FieldVar: "var",
	FieldVirtualIndex: "virtualIndex", FieldVTableHolder: "vtableHolder",
}

const required, optional = true, false

// nodeKinds lists each kind's fields in the order that they are stored and written.
var nodeKinds = [NumNodeKinds]struct {
	name   string
	code   uint8 // of the record, in bitcode
	fields []FieldSpec
}{
	Tuple: {"", 3, nil},
	DILocation: {"DILocation", 7, []FieldSpec{
		{FieldLine, FormU32, optional}, {FieldColumn, FormU16, optional}, {FieldScope, FormRef, required},
		{FieldInlinedAt, FormRef, optional}, {FieldIsImplicitCode, FormBool, optional},
		{FieldAtomGroup, FormU64, optional}, {FieldAtomRank, FormU8, optional},
	}},
	DIExpression: {"DIExpression", 29, nil},
	DIGlobalVariableExpression: {"DIGlobalVariableExpression", 37, []FieldSpec{
		{FieldVar, FormRef, required}, {FieldExpr, FormRef, required},
	}},
	GenericDINode: {"GenericDINode", 12, []FieldSpec{
		{FieldTag, FormTag, required}, {FieldHeader, FormString, optional}, {FieldOperands, FormList, optional},
	}},
	DISubrange: {"DISubrange", 13, []FieldSpec{
		{FieldCount, FormBound, optional}, {FieldLowerBound, FormBound, optional},
		{FieldUpperBound, FormBound, optional}, {FieldStride, FormBound, optional},
	}},
	DIGenericSubrange: {"DIGenericSubrange", 45, []FieldSpec{
		{FieldCount, FormBound, optional}, {FieldLowerBound, FormBound, optional},
		{FieldUpperBound, FormBound, optional}, {FieldStride, FormBound, optional},
	}},
	DIEnumerator: {"DIEnumerator", 14, []FieldSpec{
		{FieldName, FormString, required}, {FieldValue, FormWide, required}, {FieldIsUnsigned, FormBool, optional},
	}},
	DIBasicType: {"DIBasicType", 15, []FieldSpec{
		{FieldTag, FormTag, optional}, {FieldName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldSize, FormSize, optional},
		{FieldAlign, FormU32, optional}, {FieldDataSize, FormU32, optional}, {FieldEncoding, FormEncoding, optional},
		{FieldNumExtraInhabitants, FormU32, optional}, {FieldFlags, FormFlags, optional},
	}},
	DIFixedPointType: {"DIFixedPointType", 49, []FieldSpec{
		{FieldTag, FormTag, optional}, {FieldName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldSize, FormSize, optional},
		{FieldAlign, FormU32, optional}, {FieldEncoding, FormEncoding, optional}, {FieldFlags, FormFlags, optional},
		{FieldKind, FormFixedPointKind, optional}, {FieldFactor, FormI32, optional},
		{FieldNumerator, FormWide, optional}, {FieldDenominator, FormWide, optional},
	}},
	DIStringType: {"DIStringType", 41, []FieldSpec{
		{FieldTag, FormTag, optional}, {FieldName, FormString, optional}, {FieldStringLength, FormRef, optional},
		{FieldStringLengthExpression, FormRef, optional}, {FieldStringLocationExpression, FormRef, optional},
		{FieldSize, FormSize, optional}, {FieldAlign, FormU32, optional}, {FieldEncoding, FormEncoding, optional},
	}},
	DISubrangeType: {"DISubrangeType", 48, []FieldSpec{
		{FieldName, FormString, optional}, {FieldScope, FormRef, optional}, {FieldFile, FormRef, optional},
		{FieldLine, FormU32, optional}, {FieldSize, FormSize, optional}, {FieldAlign, FormU32, optional},
		{FieldFlags, FormFlags, optional}, {FieldBaseType, FormRef, optional}, {FieldLowerBound, FormBound, optional},
		{FieldUpperBound, FormBound, optional}, {FieldStride, FormBound, optional}, {FieldBias, FormBound, optional},
	}},
	DIDerivedType: {"DIDerivedType", 17, []FieldSpec{
		{FieldTag, FormTag, required}, {FieldName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldBaseType, FormRef, required},
		{FieldSize, FormSize, optional}, {FieldAlign, FormU32, optional}, {FieldOffset, FormSize, optional},
		{FieldFlags, FormFlags, optional}, {FieldExtraData, FormRef, optional},
		{FieldDwarfAddressSpace, FormU32, optional}, {FieldAnnotations, FormRef, optional},
		{FieldPtrAuthKey, FormU8, optional}, {FieldPtrAuthIsAddressDiscriminated, FormBool, optional},
		{FieldPtrAuthExtraDiscriminator, FormU16, optional}, {FieldPtrAuthIsaPointer, FormBool, optional},
		{FieldPtrAuthAuthenticatesNullValues, FormBool, optional},
	}},
	DICompositeType: {"DICompositeType", 18, []FieldSpec{
		{FieldTag, FormTag, required}, {FieldName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldBaseType, FormRef, optional},
		{FieldSize, FormSize, optional}, {FieldAlign, FormU32, optional}, {FieldOffset, FormSize, optional},
		{FieldNumExtraInhabitants, FormU32, optional}, {FieldFlags, FormFlags, optional},
		{FieldElements, FormRef, optional}, {FieldRuntimeLang, FormLanguage, optional},
		{FieldVTableHolder, FormRef, optional}, {FieldTemplateParams, FormRef, optional},
		{FieldIdentifier, FormString, optional}, {FieldDiscriminator, FormRef, optional},
		{FieldDataLocation, FormRef, optional}, {FieldAssociated, FormRef, optional},
		{FieldAllocated, FormRef, optional}, {FieldRank, FormBound, optional}, {FieldAnnotations, FormRef, optional},
		{FieldSpecification, FormRef, optional}, {FieldEnumKind, FormEnumKind, optional},
		{FieldBitStride, FormRef, optional},
	}},
	DISubroutineType: {"DISubroutineType", 19, []FieldSpec{
		{FieldFlags, FormFlags, optional}, {FieldCC, FormCallConv, optional}, {FieldTypes, FormRef, required},
	}},
	DIFile: {"DIFile", 16, []FieldSpec{
		{FieldFilename, FormString, required}, {FieldDirectory, FormString, required},
		{FieldChecksumKind, FormChecksumKind, optional}, {FieldChecksum, FormString, optional},
		{FieldSource, FormString, optional},
	}},
	DICompileUnit: {"DICompileUnit", 20, []FieldSpec{
		{FieldLanguage, FormLanguage, optional}, {FieldSourceLanguageName, FormLanguageName, optional},
		{FieldSourceLanguageVersion, FormU32, optional}, {FieldFile, FormRef, required},
		{FieldProducer, FormString, optional}, {FieldIsOptimized, FormBool, optional},
		{FieldFlags, FormString, optional}, {FieldRuntimeVersion, FormU32, optional},
		{FieldSplitDebugFilename, FormString, optional}, {FieldEmissionKind, FormEmissionKind, optional},
		{FieldEnums, FormRef, optional}, {FieldRetainedTypes, FormRef, optional}, {FieldGlobals, FormRef, optional},
		{FieldImports, FormRef, optional}, {FieldMacros, FormRef, optional}, {FieldDWOID, FormU64, optional},
		{FieldSplitDebugInlining, FormBool, optional}, {FieldDebugInfoForProfiling, FormBool, optional},
		{FieldNameTableKind, FormNameTableKind, optional}, {FieldRangesBaseAddress, FormBool, optional},
		{FieldSysroot, FormString, optional}, {FieldSDK, FormString, optional}, {FieldDialect, FormDialect, optional},
	}},
	DISubprogram: {"DISubprogram", 21, []FieldSpec{
		{FieldName, FormString, optional}, {FieldLinkageName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldType, FormRef, optional},
		{FieldScopeLine, FormU32, optional}, {FieldContainingType, FormRef, optional},
		{FieldVirtualIndex, FormU32, optional}, {FieldThisAdjustment, FormI32, optional},
		{FieldFlags, FormFlags, optional}, {FieldSPFlags, FormSPFlags, optional}, {FieldUnit, FormRef, optional},
		{FieldTemplateParams, FormRef, optional}, {FieldDeclaration, FormRef, optional},
		{FieldRetainedNodes, FormRef, optional}, {FieldThrownTypes, FormRef, optional},
		{FieldAnnotations, FormRef, optional}, {FieldTargetFuncName, FormString, optional},
		{FieldKeyInstructions, FormBool, optional},
	}},
	DILexicalBlock: {"DILexicalBlock", 22, []FieldSpec{
		{FieldScope, FormRef, required}, {FieldFile, FormRef, optional}, {FieldLine, FormU32, optional},
		{FieldColumn, FormU16, optional},
	}},
	DILexicalBlockFile: {"DILexicalBlockFile", 23, []FieldSpec{
		{FieldScope, FormRef, required}, {FieldFile, FormRef, optional}, {FieldDiscriminator, FormU32, required},
	}},
	DINamespace: {"DINamespace", 24, []FieldSpec{
		{FieldName, FormString, optional}, {FieldScope, FormRef, required}, {FieldExportSymbols, FormBool, optional},
	}},
	DICommonBlock: {"DICommonBlock", 44, []FieldSpec{
		{FieldScope, FormRef, required}, {FieldDeclaration, FormRef, optional}, {FieldName, FormString, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional},
	}},
	DIModule: {"DIModule", 32, []FieldSpec{
		{FieldScope, FormRef, required}, {FieldName, FormString, required}, {FieldConfigMacros, FormString, optional},
		{FieldIncludePath, FormString, optional}, {FieldAPINotes, FormString, optional}, {FieldFile, FormRef, optional},
		{FieldLine, FormU32, optional}, {FieldIsDecl, FormBool, optional},
	}},
	DITemplateTypeParameter: {"DITemplateTypeParameter", 25, []FieldSpec{
		{FieldName, FormString, optional}, {FieldType, FormRef, required}, {FieldDefaulted, FormBool, optional},
	}},
	DITemplateValueParameter: {"DITemplateValueParameter", 26, []FieldSpec{
		{FieldTag, FormTag, optional}, {FieldName, FormString, optional}, {FieldType, FormRef, optional},
		{FieldDefaulted, FormBool, optional}, {FieldValue, FormRef, required},
	}},
	DIGlobalVariable: {"DIGlobalVariable", 27, []FieldSpec{
		{FieldName, FormString, optional}, {FieldLinkageName, FormString, optional}, {FieldScope, FormRef, optional},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldType, FormRef, optional},
		{FieldIsLocal, FormBool, optional}, {FieldIsDefinition, FormBool, optional},
		{FieldDeclaration, FormRef, optional}, {FieldTemplateParams, FormRef, optional},
		{FieldAlign, FormU32, optional}, {FieldAnnotations, FormRef, optional},
	}},
	DILocalVariable: {"DILocalVariable", 28, []FieldSpec{
		{FieldName, FormString, optional}, {FieldArg, FormU16, optional}, {FieldScope, FormRef, required},
		{FieldFile, FormRef, optional}, {FieldLine, FormU32, optional}, {FieldType, FormRef, optional},
		{FieldFlags, FormFlags, optional}, {FieldAlign, FormU32, optional}, {FieldAnnotations, FormRef, optional},
	}},
	DILabel: {"DILabel", 40, []FieldSpec{
		{FieldScope, FormRef, required}, {FieldName, FormString, required}, {FieldFile, FormRef, required},
		{FieldLine, FormU32, required}, {FieldColumn, FormU16, optional}, {FieldIsArtificial, FormBool, optional},
		{FieldCoroSuspendIdx, FormU32, optional},
	}},
	DIObjCProperty: {"DIObjCProperty", 30, []FieldSpec{
		{FieldName, FormString, optional}, {FieldFile, FormRef, optional}, {FieldLine, FormU32, optional},
		{FieldSetter, FormString, optional}, {FieldGetter, FormString, optional}, {FieldAttributes, FormU32, optional},
		{FieldType, FormRef, optional},
	}},
	DIImportedEntity: {"DIImportedEntity", 31, []FieldSpec{
		{FieldTag, FormTag, required}, {FieldName, FormString, optional}, {FieldScope, FormRef, required},
		{FieldEntity, FormRef, optional}, {FieldFile, FormRef, optional}, {FieldLine, FormU32, optional},
		{FieldElements, FormRef, optional},
	}},
	DIMacro: {"DIMacro", 33, []FieldSpec{
		{FieldType, FormMacroKind, required}, {FieldLine, FormU32, optional}, {FieldName, FormString, required},
		{FieldValue, FormString, optional},
	}},
	DIMacroFile: {"DIMacroFile", 34, []FieldSpec{
		{FieldType, FormMacroKind, optional}, {FieldLine, FormU32, optional}, {FieldFile, FormRef, required},
		{FieldNodes, FormRef, optional},
	}},
	DIAssignID: {"DIAssignID", 47, nil},
}
