package ir

// The first releases with a spelling.
const (
	VersionMemoryAttr        = 16 // memory(...) for readnone, argmemonly and the like
	VersionLocalImports      = 17 // a subprogram's retainedNodes hold its imported entities
	VersionDebugRecords      = 19
	VersionRangedInRange     = 19 // inrange(low, high), for inrange before an index
	VersionSplat             = 20 // written, and not only read
	VersionCaptures          = 21 // captures(none) for nocapture
	VersionErrnoMemory       = 21
	VersionTargetMemory      = 22
	VersionUnsizedLifetime   = 22 // lifetime markers take only the pointer
	VersionOwnRetainedNodes  = 22 // a subprogram retains only nodes of its own scopes
	VersionByteTypes         = 23
	VersionFloatLiterals     = 23 // f0x3F800000, +inf, and decimals that are rounded
	VersionAsmTargets        = 23 // module asm(target_cpu: "...")
	VersionPrefAlign         = 23
	VersionSizedDeadOnReturn = 23
	VersionLocalTypes        = 23 // a subprogram's retainedNodes hold its types and static variables
)

var attrsSince = [NumAttrKinds]uint8{
	AttrMemory: VersionMemoryAttr, AttrRange: 19, AttrInitializes: 19, AttrCaptures: VersionCaptures,
	AttrDenormalFPEnv: 23, AttrFlatten: 23, AttrNoIPA: 23, AttrNoOutline: 23,
}

// Since returns the first release with the attribute. It is 0 for one that does not date a module.
func (k AttrKind) Since() int { return int(attrsSince[k]) }

// FieldSince is AttrKind.Since for a field of a debug-info node.
func (k NodeKind) FieldSince(f Field) int {
	if f == FieldDialect || (k == DIBasicType || k == DIFixedPointType) && (f == FieldScope || f == FieldFile || f == FieldLine) {
		return 23
	}
	return 0
}

// FlagsSince is AttrKind.Since for the flags of an instruction.
func (op Opcode) FlagsSince(flags Flags) int {
	if flags&Elementwise != 0 || (op == OpUIToFP || op == OpSIToFP) && flags&FastMath != 0 {
		return 23
	}
	return 0
}

// Since is AttrKind.Since for an operation of atomicrmw.
func (op RMWOp) Since() int {
	if op >= RMWFMaximumNum {
		return 23
	}
	return 0
}

// ConstantUntil returns the first release in which the operation cannot be a constant expression, or one past the newest.
func (op Opcode) ConstantUntil() int {
	switch op {
	case OpUDiv, OpSDiv, OpURem, OpSRem, OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpExtractValue, OpInsertValue:
		return 15
	case OpFNeg:
		return 16
	case OpSelect:
		return 17
	case OpAnd, OpOr, OpLShr, OpAShr, OpZExt, OpSExt, OpFPTrunc, OpFPExt, OpFPToUI, OpFPToSI, OpUIToFP, OpSIToFP:
		return 18
	case OpICmp, OpFCmp, OpShl:
		return 19
	case OpMul:
		return 21
	}
	return NewestVersion + 1
}
