package bitcode

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// readInstruction fills in info and d.operands. It checks what it needs to find the result's
// type, and that each operand has the type that the record implies; the rest is the verifier's.
func (d *decoder) readInstruction(info *ir.Info) {
	m := d.m
	switch d.code {
	case instLoad, instAtomicLoad:
		d.typedOperand()
		info.Op, info.Type = ir.OpLoad, d.valueType()
		d.readAccess(info, d.code == instAtomicLoad)
	case instStore, instAtomicStore:
		d.typedOperand()
		d.typedOperand()
		info.Op, d.operands[0], d.operands[1] = ir.OpStore, d.operands[1], d.operands[0]
		d.readAccess(info, d.code == instAtomicStore)
	case instGEP:
		info.Op = ir.OpGetElementPtr
		info.Flags, info.Elem = d.flags(info.Op), d.valueType()
		types := append(make([]ir.Type, 0, 8), d.typedOperand())
		for len(d.ops) > 0 {
			types = append(types, d.typedOperand())
		}
		info.Type = m.AddressType(types)
		require(info.Type != 0, wrongType)
	case instCall:
		d.readCall(info)
	case instBr:
		info.Op = ir.OpBr
		targets := d.takeMany(uint64(min(len(d.ops), 2)))
		require(len(targets) > 0, shortRecord)
		if len(targets) == 2 {
			d.operand(ir.I1)
		}
		for _, n := range targets {
			d.operands = append(d.operands, d.blockAt(n))
		}
	case instBinary:
		info.Type = d.typedOperand()
		d.operand(info.Type)
		info.Op = d.binaryOpcode(info.Type)
		info.Flags = d.flags(info.Op)
	case instCast:
		d.typedOperand()
		info.Type, info.Op = d.valueType(), d.castOpcode()
		info.Flags = d.flags(info.Op)
	case instCompare, instOldCompare:
		t := d.typedOperand()
		d.operand(t)
		info.Op, info.Pred = d.predicate(t)
		info.Type, info.Flags = m.WithScalar(t, ir.I1), d.flags(info.Op)
	case instPhi:
		info.Op, info.Type = ir.OpPhi, d.valueType()
		for len(d.ops) >= 2 {
			d.operands = append(d.operands, d.valueAt(uint32(len(d.values))-uint32(toSigned(d.take())), info.Type), d.blockAt(d.take()))
		}
		info.Flags = d.flags(info.Op)
	case instSelect:
		info.Op, info.Type = ir.OpSelect, d.typedOperand()
		d.operand(info.Type)
		d.typedOperand()
		d.operands[0], d.operands[1], d.operands[2] = d.operands[2], d.operands[0], d.operands[1]
		info.Flags = d.flags(info.Op)
	case instAlloca:
		d.readAlloca(info)
	case instRet:
		if info.Op = ir.OpRet; len(d.ops) > 0 {
			d.typedOperand()
		}
	case instUnreachable:
		info.Op = ir.OpUnreachable
	case instSwitch:
		t := d.valueType()
		info.Op = ir.OpSwitch
		d.operand(t)
		for d.blockOperand(); len(d.ops) > 0; d.blockOperand() {
			label := d.valueAt(uint32(d.take()), t)
			require(m.ConstKind(label) == ir.ConstInt, "a case of a switch is not an integer")
			d.operands = append(d.operands, label)
		}
	case instExtractValue:
		info.Op, info.Type = ir.OpExtractValue, d.readIndices(d.typedOperand())
	case instInsertValue:
		info.Op, info.Type = ir.OpInsertValue, d.typedOperand()
		require(d.typedOperand() == d.readIndices(info.Type), wrongType)
	case instInvoke:
		d.readInvoke(info)
	default:
		d.readRareInstruction(info)
	}
}

func (d *decoder) readRareInstruction(info *ir.Info) {
	switch d.code {
	case instUnary:
		info.Op, info.Type = ir.OpFNeg, d.typedOperand()
		atMost(d.take(), 0, "unary operation")
		info.Flags = d.flags(info.Op)
	case instFreeze:
		info.Op, info.Type = ir.OpFreeze, d.typedOperand()
	case instExtractElement:
		info.Op, info.Type = ir.OpExtractElement, d.elementOf(d.typedOperand())
		d.typedOperand()
	case instInsertElement:
		info.Op, info.Type = ir.OpInsertElement, d.typedOperand()
		d.operand(d.elementOf(info.Type))
		d.typedOperand()
	case instShuffle:
		source := d.typedOperand()
		d.operand(source)
		info.Op, info.Type = ir.OpShuffleVector, d.m.VectorResultType(ir.OpShuffleVector, []ir.Type{source, source, d.typedOperand()})
		require(info.Type != 0, wrongType)
	case instVAArg:
		d.operand(d.valueType())
		info.Op, info.Type = ir.OpVAArg, d.valueType()
	case instIndirectBr:
		info.Op = ir.OpIndirectBr
		for d.operand(d.valueType()); len(d.ops) > 0; {
			d.blockOperand()
		}
	case instCallBr:
		d.readCallBr(info)
	case instFence:
		info.Op, info.Ordering, info.Scope = ir.OpFence, d.ordering(), d.syncScope()
	case instCmpXchg:
		d.typedOperand()
		t := d.typedOperand()
		d.operand(t)
		require(d.m.CanContain(ir.KindStruct, t), wrongType)
		info.Op, info.Type, info.Flags = ir.OpCmpXchg, d.m.StructType(false, t, ir.I1), d.flagIf(ir.Volatile)
		info.Ordering, info.Scope, info.FailureOrdering = d.ordering(), d.syncScope(), d.ordering()
		info.Flags |= d.flagIf(ir.Weak)
		info.Align = alignment(d.optional())
	case instAtomicRMW, instUntypedAtomicRMW:
		d.typedOperand()
		// The older record leaves the value's type to the pointer, which only a value that is yet to come needs.
		require(d.code == instAtomicRMW || len(d.ops) > 0 && int32(d.ops[0]) > 0, "an atomicrmw has no type")
		info.Op, info.Type = ir.OpAtomicRMW, d.typedOperand()
		operation := d.take()
		info.RMW = ir.RMWOp(atMost(operation&^rmwElementwise, uint64(len(ir.RMWOps)-1), "atomic operation"))
		info.Flags, info.Ordering, info.Scope, info.Align = d.flagIf(ir.Volatile), d.ordering(), d.syncScope(), alignment(d.optional())
		info.Flags |= bitIf(operation&rmwElementwise != 0, ir.Elementwise)
	default:
		d.readExceptionInstruction(info)
	}
}

func (d *decoder) readExceptionInstruction(info *ir.Info) {
	switch d.code {
	case instResume:
		info.Op = ir.OpResume
		d.typedOperand()
	case instLandingPad:
		info.Op, info.Type, info.Flags = ir.OpLandingPad, d.valueType(), d.flagIf(ir.Cleanup)
		for range d.take() {
			require((d.take() != 0) == (d.m.Kind(d.typedOperand()) == ir.KindArray), wrongType)
		}
	case instCleanupRet:
		info.Op = ir.OpCleanupRet
		if d.operand(ir.Token); len(d.ops) > 0 {
			d.blockOperand()
		}
	case instCatchRet:
		info.Op = ir.OpCatchRet
		d.operand(ir.Token)
		d.blockOperand()
	case instCatchSwitch:
		info.Op, info.Type = ir.OpCatchSwitch, ir.Token
		d.operand(ir.Token)
		for range d.take() {
			d.blockOperand()
		}
		if len(d.ops) == 0 {
			info.Flags = ir.UnwindToCaller
		} else {
			d.blockOperand()
		}
	case instCatchPad, instCleanupPad:
		info.Op, info.Type = ir.OpCatchPad, ir.Token
		if d.code == instCleanupPad {
			info.Op = ir.OpCleanupPad
		}
		d.operand(ir.Token)
		for range d.take() {
			d.typedOperand()
		}
	default:
		unknown("instruction record", d.code)
	}
}

// flags takes the flags that end some records, if they are there.
func (d *decoder) flags(op ir.Opcode) (flags ir.Flags) {
	for n := d.optional(); n != 0; n &= n - 1 {
		bit := bits.TrailingZeros64(n)
		if bit >= len(flagBits[op]) || flagBits[op][bit] == 0 {
			d.ignore("bit of an instruction's flags", uint64(bit))
			continue
		}
		flags |= flagBits[op][bit]
	}
	return flags &^ bitIf(flags&ir.InBounds != 0, ir.NUSW)
}

func (d *decoder) flagIf(flag ir.Flags) ir.Flags { return bitIf(d.take() != 0, flag) }

func (d *decoder) binaryOpcode(t ir.Type) ir.Opcode {
	const problem = malformed("a binary operation is unknown, or is not one for its type")
	opcodes := &floatOpcodes
	if t = d.m.Scalar(t); !t.IsFloat() {
		require(d.m.IsInt(t), problem)
		opcodes = &intOpcodes
	}
	op := entry(opcodes[:], d.take(), problem)
	require(op != ir.OpNone, problem)
	return op
}

func (d *decoder) castOpcode() ir.Opcode {
	const problem = malformed("a cast is of an unknown kind")
	op := entry(castOpcodes[:], d.take(), problem)
	require(op != ir.OpNone, problem)
	return op
}

func (d *decoder) predicate(compared ir.Type) (ir.Opcode, ir.Predicate) {
	const problem = malformed("a comparison is unknown, or is not one for its type")
	n, scalar := d.take(), d.m.Scalar(compared)
	if scalar.IsFloat() {
		require(n <= uint64(ir.FloatTrue), problem)
		return ir.OpFCmp, ir.Predicate(n)
	}
	require(n >= uint64(ir.EQ) && n <= uint64(ir.SLE) && (d.m.IsInt(scalar) || d.m.IsPointer(scalar)), problem)
	return ir.OpICmp, ir.Predicate(n)
}

func (d *decoder) elementOf(vector ir.Type) ir.Type {
	require(d.m.Kind(vector) == ir.KindVector, wrongType)
	return d.m.Elem(vector)
}

// readIndices takes the indices into an aggregate, and returns the type that they reach.
func (d *decoder) readIndices(t ir.Type) ir.Type {
	first := len(d.operands)
	for _, index := range d.takeRest() {
		d.operands = append(d.operands, d.loader.Int(ir.I32, int64(atMost(index, math.MaxUint32, "index"))))
	}
	t = d.m.MemberAt(t, d.operands[first:])
	require(t != 0 && len(d.operands) > first, "an index is missing, or is outside its aggregate")
	return t
}

func (d *decoder) ordering() ir.Ordering {
	n := d.take()
	require(n != 0 && n <= uint64(ir.SeqCst), "an atomic operation has an unknown ordering")
	return ir.Ordering(n)
}

func (d *decoder) syncScope() ir.SyncScope {
	return entry(d.syncScopes, d.take(), "an atomic operation has a scope that is not defined")
}

func (d *decoder) readAccess(info *ir.Info, atomic bool) {
	info.Align, info.Flags = alignment(d.take()), d.flagIf(ir.Volatile)
	if atomic {
		info.Ordering, info.Scope = d.ordering(), d.syncScope()
	}
}

func (d *decoder) readAlloca(info *ir.Info) {
	info.Op, info.Elem = ir.OpAlloca, d.valueType()
	countType := d.valueType()
	d.operands = append(d.operands, d.valueAt(uint32(d.take()), countType))
	packed := d.take()
	require(packed&allocaExplicitType != 0, "an alloca has no type of its own")
	info.Align = alignment(packed&31 | packed>>8<<5)
	info.Flags = bitIf(packed&allocaInAlloca != 0, ir.InAlloca) | bitIf(packed&allocaSwiftError != 0, ir.SwiftError)
	addrSpace := uint64(d.m.Layout().AllocaAddrSpace)
	if len(d.ops) > 0 {
		addrSpace = d.take()
	}
	info.Type = d.pointerType(addrSpace)
}

func (d *decoder) readCall(info *ir.Info) {
	info.Op, info.Attrs = ir.OpCall, d.attrList(d.take())
	packed := d.take()
	require(packed&callExplicitType != 0, "a call has no type of its own")
	if packed >= 2*callFastMath {
		d.ignore("flags of a call", packed)
	}
	info.CallConv = callConv(packed & (callMustTail - 1) >> 1)
	switch {
	case packed&callNoTail != 0:
		info.Flags = ir.NoTail
	case packed&callMustTail != 0:
		info.Flags = ir.MustTail
	case packed&callTail != 0:
		info.Flags = ir.Tail
	}
	if packed&callFastMath != 0 {
		info.Flags |= d.flags(ir.OpCall)
	}
	d.readCallee(info)
}

func (d *decoder) readInvoke(info *ir.Info) {
	info.Op, info.Attrs = ir.OpInvoke, d.attrList(d.take())
	info.CallConv = callConv(d.take() ^ invokeExplicitType)
	normal, unwind := d.blockAt(d.take()), d.blockAt(d.take())
	d.readCallee(info)
	d.operands = append(d.operands, normal, unwind)
}

func (d *decoder) readCallBr(info *ir.Info) {
	info.Op, info.Attrs = ir.OpCallBr, d.attrList(d.take())
	info.CallConv = callConv((d.take() ^ callExplicitType) >> 1)
	normal, indirect := d.blockAt(d.take()), d.takeMany(d.take())
	d.readCallee(info)
	d.operands = append(d.operands, normal)
	for _, n := range indirect {
		d.operands = append(d.operands, d.blockAt(n))
	}
	d.operands = d.loader.UpgradeCallBr(info, d.operands)
}

// readCallee takes the type, callee and arguments of any kind of call, and adds the bundles that came before it.
func (d *decoder) readCallee(info *ir.Info) {
	m := d.m
	info.Elem = d.functionType()
	d.calledType = d.lastType
	if len(d.ops) > 0 && info.Op == ir.OpCall {
		n := uint32(len(d.values)) - uint32(d.ops[0])
		if int(n) < len(d.debugOpcodes) && d.debugOpcodes[n] != ir.OpNone && m.FunctionOf(d.values[n]).ValueType == info.Elem {
			d.take()
			d.readDebugCall(info, d.debugOpcodes[n])
			return
		}
	}
	require(m.IsPointer(d.typedOperand()), wrongType)
	signature := m.Fields(info.Elem)
	info.Type = signature[0]
	for _, t := range signature[1:] {
		switch t {
		case ir.Label:
			d.blockOperand()
		case ir.Metadata:
			d.singleMetadataOperand(uint64(d.relative()))
		default:
			d.operand(t)
		}
	}
	for d.extraArgs = d.extraArgs[:0]; len(d.ops) > 0 && m.IsVariadic(info.Elem); {
		d.extraArgs = append(d.extraArgs, uint32(len(d.values))-uint32(d.ops[0]))
		d.typedOperand()
	}
	require(len(d.ops) == 0, "a call has more arguments than its type takes")
	require(info.Attrs == 0 || len(m.AllParamAttrs(info.Attrs)) < len(d.operands), "a call has attributes for more arguments than it has")
	if d.typedPointers {
		d.typeCall(info, d.extraArgs)
	}
	if d.isOld() {
		info.Attrs = d.fittingAttrs(info.Attrs, info.Elem)
	}
	if len(d.bundles) > 0 {
		info.Bundles, d.operands = m.Bundles(d.bundles...), append(d.operands, d.bundleOperands...)
		d.bundles, d.bundleOperands = d.bundles[:0], d.bundleOperands[:0]
	}
}
