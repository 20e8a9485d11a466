package ir

import "math"

// A FieldSpec is one row of a node kind's table of fields.
type FieldSpec struct {
	Field    Field
	Form     FieldForm
	Required bool // the text must give it, if only as null, 0 or ""
}

// A FieldForm says what a field holds. A field that the input leaves out is the zero MD. That
// reads as null, 0, "" or false, except that DICompileUnit's splitDebugInlining and
// DIGlobalVariable's isDefinition default to true, and some tags to their kind's usual one.
type FieldForm uint8

// The forms of field. From FormBool on, a field holds a number.
const (
	FormRef    FieldForm = iota // any metadata
	FormString                  // a string
	FormList                    // a tuple that is written in place
	FormBound                   // a signed number or any metadata
	FormSize                    // an unsigned number or any metadata
	FormWide                    // a signed number, or an integer constant for one that needs more than 64 bits
	FormBool
	FormI32
	FormU8
	FormU16
	FormU32
	FormU64
	FormFlags
	FormSPFlags
	FormTag
	FormEncoding
	FormLanguage
	FormLanguageName
	FormCallConv
	FormEnumKind
	FormMacroKind
	FormEmissionKind
	FormNameTableKind
	FormChecksumKind
	FormFixedPointKind
	FormDialect

	NumFieldForms
)

// The flags of debug-info nodes that passes write.
const (
	DIFlagFwdDecl    = 1 << 2
	DIFlagArtificial = 1 << 6
	DIFlagPrototyped = 1 << 8

	SPFlagLocalToUnit = 1 << 2
	SPFlagDefinition  = 1 << 3
	SPFlagOptimized   = 1 << 4
)

var fieldForms = [NumFieldForms]struct {
	limit uint64
	names Enum
}{
	FormSize: {math.MaxUint64, nil}, FormBool: {1, nil}, FormU8: {math.MaxUint8, nil}, FormU16: {math.MaxUint16, nil},
	FormU32: {math.MaxUint32, nil}, FormU64: {math.MaxUint64, nil},
	FormTag: {math.MaxUint16, DwarfTags}, FormEncoding: {math.MaxUint8, DwarfEncodings},
	FormLanguage: {math.MaxUint16, DwarfLanguages}, FormLanguageName: {math.MaxUint16, DwarfLanguageNames},
	FormCallConv: {math.MaxUint8, DwarfCallConvs}, FormEnumKind: {1, DwarfEnumKinds},
	FormMacroKind:      {math.MaxUint8, DwarfMacroKinds},
	FormEmissionKind:   {3, Enum{{"NoDebug", 0}, {"FullDebug", 1}, {"LineTablesOnly", 2}, {"DebugDirectivesOnly", 3}}},
	FormNameTableKind:  {3, Enum{{"Default", 0}, {"GNU", 1}, {"None", 2}, {"Apple", 3}}},
	FormChecksumKind:   {3, Enum{{"CSK_MD5", 1}, {"CSK_SHA1", 2}, {"CSK_SHA256", 3}}},
	FormFixedPointKind: {2, Enum{{"Binary", 0}, {"Decimal", 1}, {"Rational", 2}}},
	FormDialect:        {2, Enum{{"DW_LLVM_LANG_DIALECT_simt", 1}, {"DW_LLVM_LANG_DIALECT_tile", 2}}},
	FormFlags: {math.MaxUint32, Enum{
		{"DIFlagPublic", 3}, {"DIFlagPrivate", 1}, {"DIFlagProtected", 2}, {"DIFlagVirtualInheritance", 3 << 16},
		{"DIFlagSingleInheritance", 1 << 16}, {"DIFlagMultipleInheritance", 2 << 16},
		{"DIFlagIndirectVirtualBase", 1<<2 | 1<<5}, {"DIFlagFwdDecl", 1 << 2}, {"DIFlagAppleBlock", 1 << 3},
		{"DIFlagReservedBit4", 1 << 4}, {"DIFlagVirtual", 1 << 5}, {"DIFlagArtificial", 1 << 6},
		{"DIFlagExplicit", 1 << 7}, {"DIFlagPrototyped", 1 << 8}, {"DIFlagObjcClassComplete", 1 << 9},
		{"DIFlagObjectPointer", 1 << 10}, {"DIFlagVector", 1 << 11}, {"DIFlagStaticMember", 1 << 12},
		{"DIFlagLValueReference", 1 << 13}, {"DIFlagRValueReference", 1 << 14}, {"DIFlagExportSymbols", 1 << 15},
		{"DIFlagIntroducedVirtual", 1 << 18}, {"DIFlagBitField", 1 << 19}, {"DIFlagNoReturn", 1 << 20},
		{"DIFlagTypePassByValue", 1 << 22}, {"DIFlagTypePassByReference", 1 << 23}, {"DIFlagEnumClass", 1 << 24},
		{"DIFlagThunk", 1 << 25}, {"DIFlagNonTrivial", 1 << 26}, {"DIFlagBigEndian", 1 << 27},
		{"DIFlagLittleEndian", 1 << 28}, {"DIFlagAllCallsDescribed", 1 << 29}, {"DIFlagNameIsSimplified", 1 << 30},
		{"DIFlagZero", 0},
	}},
	FormSPFlags: {math.MaxUint32, Enum{
		{"DISPFlagVirtual", 1}, {"DISPFlagPureVirtual", 2}, {"DISPFlagLocalToUnit", 1 << 2},
		{"DISPFlagDefinition", 1 << 3}, {"DISPFlagOptimized", 1 << 4}, {"DISPFlagPure", 1 << 5},
		{"DISPFlagElemental", 1 << 6}, {"DISPFlagRecursive", 1 << 7}, {"DISPFlagMainSubprogram", 1 << 8},
		{"DISPFlagDeleted", 1 << 9}, {"DISPFlagObjCDirect", 1 << 11}, {"DISPFlagZero", 0},
	}},
}

// Limit returns the largest number that an unsigned field may hold.
func (f FieldForm) Limit() uint64 { return fieldForms[f].limit }

// Names returns the spellings of the field's values or flags, or nil if it has none.
func (f FieldForm) Names() Enum { return fieldForms[f].names }

// String returns the field's name.
func (f Field) String() string { return fieldNames[f] }

// String returns the kind's name, as written after "!".
func (k NodeKind) String() string { return nodeKinds[k].name }

// Code returns the number of the kind's record in bitcode.
func (k NodeKind) Code() uint8 { return nodeKinds[k].code }

// Fields returns the kind's fields, in the order of a node's operands.
func (k NodeKind) Fields() []FieldSpec { return nodeKinds[k].fields }

// Slot returns the operand that holds a field, or -1 if the kind has no such field.
func (k NodeKind) Slot(f Field) int { return int(fieldSlots[k][f]) - 1 }

var fieldSlots = func() (slots [NumNodeKinds][NumFields]uint8) {
	for kind := range NumNodeKinds {
		for i, spec := range kind.Fields() {
			slots[kind][spec.Field] = uint8(i + 1)
		}
	}
	return slots
}()

// IsLocalScope reports whether the kind is a subprogram or a lexical block.
func (k NodeKind) IsLocalScope() bool {
	return k == DISubprogram || k == DILexicalBlock || k == DILexicalBlockFile
}

// IsType reports whether the kind describes a source type.
func (k NodeKind) IsType() bool { return k >= DIBasicType && k <= DISubroutineType }
