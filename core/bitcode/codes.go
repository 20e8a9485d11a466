package bitcode

import (
	"math"

	"github.com/tenon/tenon/core/ir"
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"
)

// What every block can hold, before its abbreviations.
const (
	entryEnd = iota
	entryBlock
	entryAbbreviation
	entryRecord
	firstAbbreviation
)

// The blocks.
const (
	blockInfo           = 0
	blockModule         = 8
	blockAttrLists      = 9
	blockAttrGroups     = 10
	blockConstants      = 11
	blockFunction       = 12
	blockIdentification = 13
	blockNames          = 14
	blockMetadata       = 15
	blockAttachments    = 16
	blockTypes          = 17
	blockSummary        = 20
	blockBundleTags     = 21
	blockAttachKinds    = 22
	blockStrings        = 23
	blockSyncScopes     = 26

	numBlocks = 27
)

// The records of the smaller blocks.
const (
	infoSetBlock     = 1
	identityProducer = 1
	identityEpoch    = 2
	attrListEntry    = 2
	attrGroupEntry   = 3
	nameOfValue      = 1
	nameOfBlock      = 2
	onlyRecord       = 1 // of the blocks of strings, bundle tags and sync scopes
)

// The records of the module block.
const (
	moduleVersion        = 1
	moduleTriple         = 2
	moduleLayout         = 3
	moduleAsm            = 4
	moduleSection        = 5
	moduleVariable       = 7
	moduleFunction       = 8
	moduleGC             = 11
	moduleComdat         = 12
	moduleNamesOffset    = 13
	moduleAlias          = 14
	moduleSourceFilename = 16
	moduleHash           = 17
	moduleIFunc          = 18
	moduleAsmProperty    = 19
	moduleGUIDs          = 20

	formatVersion = 2 // relative value numbers, and names in a string table
)

// How an attribute is written in a group.
const (
	attrFlag      = 0
	attrInt       = 1
	attrKey       = 3
	attrKeyValue  = 4
	attrNoType    = 5
	attrType      = 6
	attrRange     = 7
	attrRangeList = 8

	functionAttrIndex = math.MaxUint32
)

// The records of the type block, less those in simpleTypeCodes.
const (
	typeCount         = 1
	typeOpaque        = 6
	typeInt           = 7
	typeTypedPointer  = 8
	typeArray         = 11
	typeVector        = 12
	typeLiteralStruct = 18
	typeName          = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typePointer       = 25
	typeTarget        = 26
	typeByte          = 27
)

var simpleTypeCodes = [...]uint64{
	ir.Void: 2, ir.Float: 3, ir.Double: 4, ir.Label: 5, ir.Half: 10, ir.X86FP80: 13, ir.FP128: 14, ir.PPCFP128: 15,
	ir.Metadata: 16, ir.X86MMX: 17, ir.Token: 22, ir.BFloat: 23, ir.X86AMX: 24,
}

// The records of a constants block.
const (
	constSetType         = 1
	constZero            = 2
	constUndef           = 3
	constInt             = 4
	constWideInt         = 5
	constFloat           = 6
	constAggregate       = 7
	constString          = 8
	constCString         = 9
	constBinary          = 10
	constCast            = 11
	constPlainGEP        = 12
	constSelect          = 13
	constExtractElement  = 14
	constInsertElement   = 15
	constShuffle         = 16
	constCompare         = 17
	constOldestAsm       = 18
	constResizingShuffle = 19
	constInBoundsGEP     = 20
	constBlockAddress    = 21
	constData            = 22
	constDialectAsm      = 23
	constMarkedGEP       = 24 // inrange on an index
	constUnary           = 25
	constPoison          = 26
	constDSOLocal        = 27
	constUnwindingAsm    = 28
	constNoCFI           = 29
	constAsm             = 30
	constRangedGEP       = 31
	constFlaggedGEP      = 32
	constPtrAuth         = 33
	constLongPtrAuth     = 34
	constByte            = 35
	constWideByte        = 36
)

// The records of a metadata block, less those that ir.NodeKind gives.
const (
	mdValue            = 2
	mdName             = 4
	mdDistinctTuple    = 5
	mdKind             = 6
	mdNamedNodes       = 10
	mdAttachment       = 11
	mdStrings          = 35
	mdGlobalAttachment = 36
	mdIndexOffset      = 38
	mdIndex            = 39
	mdArgList          = 46
)

// The records of a function block.
const (
	instBlockCount       = 1
	instBinary           = 2
	instCast             = 3
	instExtractElement   = 6
	instInsertElement    = 7
	instShuffle          = 8
	instOldCompare       = 9
	instRet              = 10
	instBr               = 11
	instSwitch           = 12
	instInvoke           = 13
	instUnreachable      = 15
	instPhi              = 16
	instAlloca           = 19
	instLoad             = 20
	instVAArg            = 23
	instExtractValue     = 26
	instInsertValue      = 27
	instCompare          = 28
	instSelect           = 29
	instIndirectBr       = 31
	instSameLocation     = 33
	instCall             = 34
	instLocation         = 35
	instFence            = 36
	instUntypedAtomicRMW = 38
	instResume           = 39
	instAtomicLoad       = 41
	instGEP              = 43
	instStore            = 44
	instAtomicStore      = 45
	instCmpXchg          = 46
	instLandingPad       = 47
	instCleanupRet       = 48
	instCatchRet         = 49
	instCatchPad         = 50
	instCleanupPad       = 51
	instCatchSwitch      = 52
	instBundle           = 55
	instUnary            = 56
	instCallBr           = 57
	instFreeze           = 58
	instAtomicRMW        = 59
	instAddressUsers     = 60
	instDbgValue         = 61
	instDbgDeclare       = 62
	instDbgAssign        = 63
	instDbgPlainValue    = 64
	instDbgLabel         = 65
	instDbgDeclareValue  = 66
)

// The bits that some records pack into one operand.
const (
	callTail         = 1 << 0
	callMustTail     = 1 << 14
	callExplicitType = 1 << 15
	callNoTail       = 1 << 16
	callFastMath     = 1 << 17

	invokeExplicitType = 1 << 13

	allocaInAlloca     = 1 << 5
	allocaExplicitType = 1 << 6
	allocaSwiftError   = 1 << 7

	variableExplicitType = 1 << 1

	// bundleMetadata comes before an operand of a bundle that is metadata.
	bundleMetadata = 1 << 31
	// The top byte of a memory attribute is its version: 1 from LLVM 21 on, and 2 from LLVM 23 on.
	memoryVersion = 56

	rmwElementwise = 1 << 5
)

var linkageCodes = [...]uint64{
	ir.External: 0, ir.Appending: 2, ir.Internal: 3, ir.ExternWeak: 7, ir.Common: 8, ir.Private: 9,
	ir.AvailableExternally: 12, ir.WeakAny: 16, ir.WeakODR: 17, ir.LinkOnce: 18, ir.LinkOnceODR: 19,
}

// oldLinkages are the other codes that have a meaning. Any that is left stands for external linkage.
var oldLinkages = map[uint64]ir.Linkage{
	1: ir.WeakAny, 4: ir.LinkOnce, 10: ir.WeakODR, 11: ir.LinkOnceODR, 13: ir.Private, 14: ir.Private,
}

// debugRecordCodes gives the record of each debug opcode.
var debugRecordCodes = [ir.NumOpcodes]uint64{
	ir.OpDbgValue: instDbgValue, ir.OpDbgDeclare: instDbgDeclare, ir.OpDbgAssign: instDbgAssign,
	ir.OpDbgLabel: instDbgLabel, ir.OpDbgDeclareValue: instDbgDeclareValue,
}

// The opcodes by their Code.
var intOpcodes, floatOpcodes, castOpcodes = func() (ints, floats, casts [16]ir.Opcode) {
	for op := range ir.NumOpcodes {
		switch {
		case op.IsCast():
			casts[op.Code()] = op
		case op.IsBinary() && op.IsFloatArithmetic():
			floats[op.Code()] = op
		case op.IsBinary():
			ints[op.Code()] = op
		}
	}
	return ints, floats, casts
}()

// flagBits gives, for each opcode, the flag that each bit of its record's flags stands for.
var flagBits = func() (table [ir.NumOpcodes][9]ir.Flags) {
	fastMath := []ir.Flags{ir.FastMath, ir.NoNaNs, ir.NoInfs, ir.NoSignedZeros, ir.AllowReciprocal, ir.Contract, ir.ApproxFunc, ir.Reassoc}
	for op := range ir.NumOpcodes {
		switch allowed := op.AllowedFlags(); allowed {
		case ir.FastMath:
			copy(table[op][:], fastMath)
		case ir.FastMath | ir.NNeg:
			table[op][0] = ir.NNeg
			copy(table[op][1:], fastMath)
		case ir.NUW | ir.NSW:
			table[op] = [9]ir.Flags{ir.NUW, ir.NSW}
		case ir.InBounds | ir.NUSW | ir.NUW:
			table[op] = [9]ir.Flags{ir.InBounds, ir.NUSW, ir.NUW}
		case ir.Exact, ir.Disjoint, ir.NNeg, ir.SameSign:
			table[op] = [9]ir.Flags{allowed}
		}
	}
	return table
}()

// toSigned undoes fromSigned.
func toSigned(n uint64) int64 {
	switch {
	case n&1 == 0:
		return int64(n >> 1)
	case n == 1:
		return math.MinInt64
	}
	return -int64(n >> 1)
}

// fromSigned moves a number's sign to its lowest bit, so that small negative numbers stay short.
func fromSigned(n int64) uint64 {
	if n >= 0 {
		return uint64(n) << 1
	}
	return uint64(-n)<<1 | 1
}

// bitIf returns bit if set is true, and else 0.
func bitIf[T ~uint8 | ~uint32 | ~uint64](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}
