package bitcode

import "github.com/tenon/tenon/core/ir"

// pushInstruction pushes the operands of an instruction's record, and returns its code.
func (e *encoder) pushInstruction(i ir.Inst, info *ir.Info, operands []ir.Value) (code uint64) {
	switch op := info.Op; op {
	case ir.OpLoad:
		e.pushTyped(operands[0])
		e.ops = append(e.ops, e.typeID(info.Type))
		return e.pushAccess(info, instLoad, instAtomicLoad)
	case ir.OpStore:
		e.pushTyped(operands[1])
		e.pushTyped(operands[0])
		return e.pushAccess(info, instStore, instAtomicStore)
	case ir.OpGetElementPtr:
		e.ops = append(e.ops, flagsOf(op, info.Flags), e.typeID(info.Elem))
		e.pushAllTyped(operands)
		return instGEP
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return e.pushCall(i, info, operands)
	case ir.OpBr:
		if len(operands) == 1 {
			e.pushBlock(operands[0])
		} else {
			e.pushBlocks(operands[1:])
			e.pushValue(operands[0])
		}
		return instBr
	case ir.OpAlloca:
		e.pushAlloca(info, operands[0])
		return instAlloca
	case ir.OpICmp, ir.OpFCmp:
		code = instCompare
		e.pushTyped(operands[0])
		e.pushValue(operands[1])
		e.push(uint64(info.Pred))
	case ir.OpPhi:
		code = instPhi
		for e.push(e.typeID(info.Type)); len(operands) > 0; operands = operands[2:] {
			e.push(fromSigned(int64(e.next) - int64(e.valueID(operands[0]))))
			e.pushBlock(operands[1])
		}
	case ir.OpSelect:
		code = instSelect
		e.pushTyped(operands[1])
		e.pushValue(operands[2])
		e.pushTyped(operands[0])
	case ir.OpFNeg:
		code = instUnary
		e.pushTyped(operands[0])
		e.push(uint64(op.Code()))
	default:
		switch {
		case op.IsBinary():
			code = instBinary
			e.pushTyped(operands[0])
			e.pushValue(operands[1])
		case op.IsCast():
			code = instCast
			e.pushTyped(operands[0])
			e.push(e.typeID(info.Type))
		default:
			return e.pushPlainInstruction(info, operands)
		}
		e.push(uint64(op.Code()))
	}
	e.pushUnlessZero(flagsOf(info.Op, info.Flags))
	return code
}

// pushPlainInstruction is pushInstruction for those whose record does not end in flags.
func (e *encoder) pushPlainInstruction(info *ir.Info, operands []ir.Value) (code uint64) {
	switch op := info.Op; op {
	case ir.OpRet:
		code = instRet
	case ir.OpResume:
		code = instResume
	case ir.OpFreeze:
		code = instFreeze
	case ir.OpExtractElement:
		code = instExtractElement
	case ir.OpUnreachable:
		code = instUnreachable
	case ir.OpInsertElement, ir.OpShuffleVector:
		e.pushTyped(operands[0])
		e.pushValue(operands[1])
		if code, operands = instInsertElement, operands[2:]; op == ir.OpShuffleVector {
			code = instShuffle
		}
	case ir.OpExtractValue, ir.OpInsertValue:
		e.pushAllTyped(operands[:firstIndex(op)])
		for _, index := range operands[firstIndex(op):] {
			n, _ := e.m.UintValue(index)
			e.push(n)
		}
		return instExtractValue + bit(op == ir.OpInsertValue)
	case ir.OpSwitch:
		e.pushTypeOf(operands[0])
		e.pushValue(operands[0])
		e.pushBlock(operands[1])
		for cases := operands[2:]; len(cases) > 0; cases = cases[2:] {
			e.push(e.constantID(cases[0]))
			e.pushBlock(cases[1])
		}
		return instSwitch
	case ir.OpIndirectBr:
		e.pushTypeOf(operands[0])
		e.pushValue(operands[0])
		e.pushBlocks(operands[1:])
		return instIndirectBr
	case ir.OpVAArg:
		e.pushTypeOf(operands[0])
		e.pushValue(operands[0])
		e.push(e.typeID(info.Type))
		return instVAArg
	case ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		return e.pushAtomic(info, operands)
	default:
		if op.IsDebug() {
			e.pushDebugCall(info, operands)
			return instCall
		}
		return e.pushExceptionInstruction(info, operands)
	}
	e.pushAllTyped(operands)
	return code
}

func (e *encoder) pushExceptionInstruction(info *ir.Info, operands []ir.Value) uint64 {
	if info.Op == ir.OpLandingPad {
		e.push(e.typeID(info.Type), bit(info.Flags&ir.Cleanup != 0), uint64(len(operands)))
		for _, clause := range operands {
			e.push(bit(e.m.Kind(e.f.TypeOf(clause)) == ir.KindArray))
			e.pushTyped(clause)
		}
		return instLandingPad
	}
	e.pushValue(operands[0])
	rest := operands[1:]
	switch info.Op {
	case ir.OpCleanupRet, ir.OpCatchRet:
		e.pushBlocks(rest)
		return instCleanupRet + bit(info.Op == ir.OpCatchRet)
	case ir.OpCatchSwitch:
		e.push(uint64(len(rest)) - bit(info.Flags&ir.UnwindToCaller == 0))
		e.pushBlocks(rest)
		return instCatchSwitch
	}
	e.push(uint64(len(rest)))
	for _, v := range rest {
		require(v.IsLocal() || v.IsConst(), "a pad has an argument that is metadata or a label")
		e.pushTyped(v)
	}
	return instCatchPad + bit(info.Op == ir.OpCleanupPad)
}

func (e *encoder) pushOrdering(info *ir.Info) {
	e.push(uint64(info.Ordering), e.syncScopes.numbers[e.m.SyncScopeName(info.Scope)]-1)
}

func (e *encoder) pushAccess(info *ir.Info, plain, atomic uint64) uint64 {
	e.ops = append(e.ops, uint64(info.Align), bit(info.Flags&ir.Volatile != 0))
	if info.Ordering == ir.NotAtomic {
		return plain
	}
	e.pushOrdering(info)
	return atomic
}

func (e *encoder) pushAtomic(info *ir.Info, operands []ir.Value) uint64 {
	volatile := bit(info.Flags&ir.Volatile != 0)
	switch info.Op {
	case ir.OpFence:
		e.pushOrdering(info)
		return instFence
	case ir.OpCmpXchg:
		e.pushAllTyped(operands[:2])
		e.pushValue(operands[2])
		e.push(volatile)
		e.pushOrdering(info)
		e.push(uint64(info.FailureOrdering), bit(info.Flags&ir.Weak != 0), uint64(info.Align))
		return instCmpXchg
	}
	e.pushAllTyped(operands)
	e.push(uint64(info.RMW)|bitIf(info.Flags&ir.Elementwise != 0, uint64(rmwElementwise)), volatile)
	e.pushOrdering(info)
	e.push(uint64(info.Align))
	return instAtomicRMW
}

func (e *encoder) pushAlloca(info *ir.Info, count ir.Value) {
	align := uint64(info.Align)
	e.ops = append(e.ops, e.typeID(info.Elem), e.typeID(e.f.TypeOf(count)), uint64(e.valueID(count)),
		align&31|align>>5<<8|allocaExplicitType|
			bitIf(info.Flags&ir.InAlloca != 0, uint64(allocaInAlloca))|bitIf(info.Flags&ir.SwiftError != 0, uint64(allocaSwiftError)))
	// LLVM may add to the data layout as it reads it, so only the plainest case is left to that.
	if addrSpace := e.m.AddrSpace(info.Type); addrSpace != 0 || e.m.Layout().AllocaAddrSpace != 0 {
		e.push(uint64(addrSpace))
	}
}

// callMarks returns the operand that holds a call's convention and its kind of tail.
func callMarks(info *ir.Info) uint64 {
	return uint64(info.CallConv)<<1 | callExplicitType | bitIf(info.Flags&(ir.Tail|ir.MustTail) != 0, uint64(callTail)) |
		bitIf(info.Flags&ir.MustTail != 0, uint64(callMustTail)) | bitIf(info.Flags&ir.NoTail != 0, uint64(callNoTail))
}

func (e *encoder) pushCall(i ir.Inst, info *ir.Info, operands []ir.Value) (code uint64) {
	args := e.f.Args(i)
	destinations := operands[1+len(args):]
	if info.Bundles != 0 {
		for bundle := range e.f.BundlesOf(i) {
			e.writeBundle(bundle)
			destinations = destinations[len(bundle.Operands):]
		}
	}
	e.ops = append(e.ops, e.attrListID(info.Attrs))
	switch info.Op {
	case ir.OpCall:
		fastMath := flagsOf(ir.OpCall, info.Flags)
		code, e.ops = instCall, append(e.ops, callMarks(info)|bitIf(fastMath != 0, uint64(callFastMath)))
		e.pushUnlessZero(fastMath)
	case ir.OpInvoke:
		code, e.ops = instInvoke, append(e.ops, uint64(info.CallConv)|invokeExplicitType)
		e.pushBlocks(destinations)
	default:
		code, e.ops = instCallBr, append(e.ops, callMarks(info))
		e.pushBlock(destinations[0])
		e.push(uint64(len(destinations) - 1))
		e.pushBlocks(destinations[1:])
	}
	e.ops = append(e.ops, e.typeID(info.Elem))
	e.pushTyped(operands[0])
	params := e.m.Params(info.Elem)
	for n, t := range params {
		switch t {
		case ir.Label:
			e.pushBlock(args[n])
		case ir.Metadata:
			e.pushMetadata(e.wrap(args[n]))
		default:
			e.pushValue(args[n])
		}
	}
	for _, v := range args[len(params):] {
		require(v.IsLocal() || v.IsConst(), "a variadic call has an extra argument that is metadata or a label")
		e.pushTyped(v)
	}
	return code
}

func (e *encoder) writeBundle(bundle ir.Bundle) {
	e.push(e.bundleTags.numbers[bundle.Tag] - 1)
	for _, v := range bundle.Operands {
		require(v.Kind() != ir.ValueBlock, "an operand bundle holds a label")
		if v.Kind() == ir.ValueMetadata {
			e.push(bundleMetadata)
			e.pushMetadata(e.wrap(v))
		} else {
			e.pushTyped(v)
		}
	}
	e.emit(instBundle)
}
