package dwarf

// The numbers of the DWARF 5 standard, chapter 7.

const (
	tagFormalParameter       = 0x05
	tagLexicalBlock          = 0x0b
	tagCompileUnit           = 0x11
	tagStringType            = 0x12
	tagSubroutineType        = 0x15
	tagUnspecifiedParameters = 0x18
	tagVariant               = 0x19
	tagInheritance           = 0x1c
	tagInlinedSubroutine     = 0x1d
	tagModule                = 0x1e
	tagPointerToMember       = 0x1f
	tagSubrange              = 0x21
	tagEnumerator            = 0x28
	tagSubprogram            = 0x2e
	tagTemplateType          = 0x2f
	tagTemplateValue         = 0x30
	tagVariantPart           = 0x33
	tagVariable              = 0x34
	tagNamespace             = 0x39
	tagImportedModule        = 0x3a
	tagUnspecifiedType       = 0x3b
	tagGenericSubrange       = 0x45
)

const (
	languageC89   = 0x01
	languageC     = 0x02
	languageC99   = 0x0c
	languageC11   = 0x1d
	languageCxx14 = 0x21
)

type attribute uint16

const (
	atLocation          attribute = 0x02
	atName              attribute = 0x03
	atByteSize          attribute = 0x0b
	atBitSize           attribute = 0x0d
	atStmtList          attribute = 0x10
	atLowPC             attribute = 0x11
	atHighPC            attribute = 0x12
	atLanguage          attribute = 0x13
	atDiscr             attribute = 0x15
	atDiscrValue        attribute = 0x16
	atImport            attribute = 0x18
	atCompDir           attribute = 0x1b
	atConstValue        attribute = 0x1c
	atContainingType    attribute = 0x1d
	atInline            attribute = 0x20
	atLowerBound        attribute = 0x22
	atProducer          attribute = 0x25
	atPrototyped        attribute = 0x27
	atUpperBound        attribute = 0x2f
	atAbstractOrigin    attribute = 0x31
	atAccessibility     attribute = 0x32
	atArtificial        attribute = 0x34
	atCallingConvention attribute = 0x36
	atCount             attribute = 0x37
	atMemberLocation    attribute = 0x38
	atDeclFile          attribute = 0x3a
	atDeclLine          attribute = 0x3b
	atDeclaration       attribute = 0x3c
	atEncoding          attribute = 0x3e
	atExternal          attribute = 0x3f
	atFrameBase         attribute = 0x40
	atSpecification     attribute = 0x47
	atType              attribute = 0x49
	atVirtuality        attribute = 0x4c
	atVTableLocation    attribute = 0x4d
	atAllocated         attribute = 0x4e
	atAssociated        attribute = 0x4f
	atDataLocation      attribute = 0x50
	atByteStride        attribute = 0x51
	atRanges            attribute = 0x55
	atCallFile          attribute = 0x58
	atCallLine          attribute = 0x59
	atMainSubprogram    attribute = 0x6a
	atDataBitOffset     attribute = 0x6b
	atEnumClass         attribute = 0x6d
	atLinkageName       attribute = 0x6e
	atAlignment         attribute = 0x88
	atExportSymbols     attribute = 0x89
	atVector            attribute = 0x2107 // GNU's
)

type form uint8

const (
	formAddr        form = 0x01
	formString      form = 0x08
	formSData       form = 0x0d
	formUData       form = 0x0f
	formRef4        form = 0x13
	formSecOffset   form = 0x17
	formExprLoc     form = 0x18
	formFlagPresent form = 0x19
)

// Operations of an expression, beside those that package ir names.
const (
	opAddr           = 0x03
	opConst8U        = 0x0e
	opConstS         = 0x11
	opDup            = 0x12
	opBReg0          = 0x70
	opFrameBase      = 0x91
	opFormTLSAddress = 0x9b
	opCallFrameCFA   = 0x9c
	opBitPiece       = 0x9d
)

// Entries of a range list.
const (
	rangeEnd         = 0
	rangeOffsetPair  = 4
	rangeBaseAddress = 5
	rangeStartLength = 7
)

// Bits of the fields flags and spFlags in IR.
const (
	flagAccess          = 3
	flagVirtual         = 1 << 5
	flagVector          = 1 << 11
	flagStaticMember    = 1 << 12
	flagExportSymbols   = 1 << 15
	flagBitField        = 1 << 19
	flagPassByValue     = 1 << 22
	flagPassByReference = 1 << 23
	flagEnumClass       = 1 << 24

	spFlagVirtuality = 3
	spFlagMain       = 1 << 8
)
