package analysis

import "github.com/tenon/tenon/core/ir"

// A CallResult says how the result of a call relates to a pointer among its operands.
type CallResult uint8

// The relations of a result to an operand.
const (
	ResultUnrelated CallResult = iota
	ResultSame                 // the same address
	ResultInside               // some address in the same object
	ResultMaybe                // some address in the same object, or anything else
)

// A CallUse is what a call does with one of its operands.
type CallUse struct {
	// Kind is UseNone if the call does no more than return the pointer.
	Kind UseKind
	// Access is what the call may do through a UseArgument.
	Access ir.Access
	Result CallResult
}

func (w *PointerWalker) visitCall(from int, use ir.Use) {
	f := w.f
	found := PointerUse{Use: use, Size: UnknownSize}
	call, classified := CallUse{}, false
	if w.Classify != nil {
		call, classified = w.Classify(f, use)
	}
	if !classified {
		call = classifyCall(f, &found)
	}
	if t := f.Info(use.User).Type; call.Result != ResultUnrelated && f.Module.IsPointer(t) {
		w.derive(from, use.User, pointerEdge{knownOffset: call.Result == ResultSame, mixes: call.Result == ResultMaybe})
	} else if call.Result != ResultUnrelated && t != ir.Void {
		call.Kind = UseEscape
	}
	found.Kind, found.Access = call.Kind, call.Access
	if call.Kind == UseEscape {
		found.Cause, found.Size = EscapeCaptured, UnknownSize
	}
	w.record(from, found)
}

// classifyCall goes by what LLVM's intrinsics and attributes promise. It sets the size and volatility of the use.
func classifyCall(f *ir.Function, use *PointerUse) CallUse {
	m, i, arg := f.Module, use.User, use.Operand-1
	args, intrinsic := f.Args(i), f.CalledIntrinsic(i)
	if intrinsic == ir.IntrAssume {
		return CallUse{Kind: UseArgument}
	}
	if arg < 0 || arg >= len(args) {
		return CallUse{Kind: UseEscape}
	}
	switch intrinsic {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		if len(args) == 2 {
			use.Size = ConstantSize(m, args[0])
		}
		if intrinsic == ir.IntrLifetimeStart {
			return CallUse{Kind: UseLifetimeStart}
		}
		return CallUse{Kind: UseLifetimeEnd}
	case ir.IntrMemset, ir.IntrMemsetInline, ir.IntrMemcpy, ir.IntrMemcpyInline, ir.IntrMemmove:
		if len(args) != 4 {
			break
		}
		use.Size, use.Volatile = ConstantSize(m, args[2]), !m.IsZero(args[3])
		if arg == 0 {
			return CallUse{Kind: UseWrite}
		}
		return CallUse{Kind: UseRead}
	case ir.IntrLaunderInvariantGroup, ir.IntrStripInvariantGroup, ir.IntrSsaCopy:
		return CallUse{Result: ResultSame}
	case ir.IntrPtrmask, ir.IntrCoroPromise:
		return CallUse{Result: ResultInside}
	case ir.IntrObjectsize:
		return CallUse{Kind: UseArgument}
	}
	if byval := f.ArgAttr(i, arg, ir.AttrByVal); byval.Kind != ir.AttrNone {
		if byval.Type != 0 && !m.Layout().HasScalableSize(byval.Type) {
			use.Size = max(int64(m.Layout().Size(byval.Type)), UnknownSize)
		}
		return CallUse{Kind: UseRead}
	}
	return classifyArgument(f, i, arg)
}

// ConstantSize returns the value of an operand that counts bytes, or UnknownSize.
func ConstantSize(m *ir.Module, v ir.Value) int64 {
	if n, ok := m.UintValue(v); ok {
		return max(int64(n), UnknownSize)
	}
	return UnknownSize
}

func classifyArgument(f *ir.Function, call ir.Inst, arg int) CallUse {
	has := func(kind ir.AttrKind) bool { return f.ArgAttr(call, arg, kind).Kind != ir.AttrNone }
	// Whether an object's address is null tells a callee nothing.
	const addressIsNull ir.Captures = 1
	inResult, elsewhere := f.ArgCaptures(call, arg)
	use := CallUse{Kind: UseArgument, Access: f.CallEffects(call).On(ir.ArgMem)}
	if elsewhere&^addressIsNull != 0 || has(ir.AttrInAlloca) || has(ir.AttrPreallocated) {
		use.Kind = UseEscape
	}
	switch {
	case has(ir.AttrReturned):
		use.Result = ResultSame
	case inResult&^addressIsNull != 0 && use.Kind != UseEscape:
		use.Result = ResultMaybe
	}
	if has(ir.AttrReadNone) || has(ir.AttrReadOnly) {
		use.Access &^= ir.Writes
	}
	if has(ir.AttrReadNone) || has(ir.AttrWriteOnly) {
		use.Access &^= ir.Reads
	}
	return use
}
