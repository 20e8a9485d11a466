package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// isPure reports whether an instruction's result depends on its operands alone, and it has no effect but that it may trap.
func (b *body) isPure(i ir.Inst) bool {
	switch info := b.f.Info(i); {
	case info.Op >= ir.OpFNeg && info.Op <= ir.OpPtrToAddr, info.Op >= ir.OpExtractElement && info.Op <= ir.OpFreeze:
		return true
	case info.Op == ir.OpCall:
		// The address of a thread-local is pure only within one thread.
		id := b.f.CalledIntrinsic(i)
		return id.HasAttr(ir.AttrSpeculatable) && id.Effects() == 0 && info.Bundles == 0 && info.Flags&ir.MustTail == 0 &&
			(id != ir.IntrThreadlocalAddress || !b.isCoroutine())
	default:
		return info.Op == ir.OpGetElementPtr || info.Op == ir.OpICmp || info.Op == ir.OpFCmp || info.Op == ir.OpSelect
	}
}

// canSpeculate reports whether a pure instruction may run where it would not have. It may give poison there.
func (b *body) canSpeculate(i ir.Inst) bool {
	switch info := b.f.Info(i); info.Op {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		divisor, ok := b.m.IntValue(b.f.Operand(i, 1))
		return ok && divisor != 0 && divisor != -1
	case ir.OpCall:
		return b.isPure(i) && !b.promisesDefined(info.Attrs)
	}
	return b.isPure(i)
}

// promisesDefined reports whether a call has noundef or dereferenceable, which make a poison argument or result undefined behaviour.
func (b *body) promisesDefined(attrs ir.AttrList) bool {
	promises := func(set ir.AttrSet) bool {
		return b.m.HasAttr(set, ir.AttrNoUndef) || b.m.HasAttr(set, ir.AttrDereferenceable)
	}
	return attrs != 0 && (promises(b.m.ResultAttrs(attrs)) || slices.ContainsFunc(b.m.AllParamAttrs(attrs), promises))
}

// alwaysContinues reports whether an instruction other than a terminator is sure to pass control to the next one.
func (b *body) alwaysContinues(i ir.Inst) bool {
	if b.f.Op(i).IsCall() {
		return b.f.CallHasAttr(i, ir.AttrNoUnwind) && b.f.CallHasAttr(i, ir.AttrWillReturn) && !b.isVolatileCall(i)
	}
	return b.f.Info(i).Flags&ir.Volatile == 0
}

// canLoadAnywhere reports whether a load of a pointer cannot trap, wherever in the function it is.
// dereferenceable does not show that, as the memory may have been freed since.
func (b *body) canLoadAnywhere(load ir.Inst, pointer ir.Value) bool {
	base, offset := b.splitOffset(pointer)
	size, align := int64(unknownSize), ir.Align(0)
	if i := base.Inst(); b.f.Op(i) == ir.OpAlloca && b.f.BlockOf(i) == b.f.Entry() {
		size, align = b.allocaSize(b.f, i), ir.AlignOf(b.f.AlignOf(i))
	} else if g := b.m.GlobalOf(base); g != nil && g.Kind() == ir.GlobalVariable && !fold.MayBeReplaced(b.m, g) {
		size, align = b.sizeOf(g.ValueType).stride, max(g.Align, 1)
	}
	wanted := b.sizeOf(b.f.TypeOf(b.valueOf(load))).store
	if offset < 0 || wanted < 0 || offset+wanted > size || alignAt(align, offset).Bytes() < b.f.AlignOf(load) {
		return false
	}
	// A sanitizer would report the load, and a coroutine's allocas go when its frame does.
	return !slices.ContainsFunc([]ir.AttrKind{
		ir.AttrSanitizeAddress, ir.AttrSanitizeHWAddress, ir.AttrSanitizeMemTag, ir.AttrSanitizeThread, ir.AttrPresplitCoroutine,
	}, b.f.HasAttr)
}

// isDefined reports whether a value is known to be neither poison nor undef.
func (b *body) isDefined(v ir.Value) bool {
	switch i := v.Inst(); {
	case v.IsConst():
		kind := b.m.ConstKind(v)
		return kind == ir.ConstInt || kind == ir.ConstFloat || kind == ir.ConstZero || kind == ir.ConstGlobal
	case v.Kind() == ir.ValueArg:
		return b.m.HasAttr(b.m.ParamAttrs(b.f.Attrs, v.Index()), ir.AttrNoUndef)
	case b.f.Op(i).IsCall():
		return b.m.HasAttr(b.m.ResultAttrs(b.f.Info(i).Attrs), ir.AttrNoUndef)
	default:
		return b.f.Op(i) == ir.OpFreeze || b.f.Op(i) == ir.OpAlloca || b.f.Attached(i, ir.AttachNoUndef) != 0
	}
}

// isNotNull reports whether a pointer is known to be poison or not null.
func (b *body) isNotNull(pointer ir.Value) bool {
	if b.f.TypeOf(pointer) != ir.Ptr {
		return false
	}
	for n := 0; n < maxSteps && b.op(pointer) == ir.OpGetElementPtr && b.f.Info(pointer.Inst()).Flags&ir.InBounds != 0; n++ {
		pointer = b.operand(pointer, 0)
	}
	var known bool
	switch i := pointer.Inst(); {
	case pointer.IsConst():
		known = b.m.IsZero(fold.Compare(b.m, ir.EQ, pointer, b.m.Zero(ir.Ptr)))
	case pointer.Kind() == ir.ValueArg:
		known = b.m.HasAttr(b.m.ParamAttrs(b.f.Attrs, pointer.Index()), ir.AttrNonNull)
	case b.f.Op(i).IsCall():
		known = b.m.HasAttr(b.m.ResultAttrs(b.f.Info(i).Attrs), ir.AttrNonNull) || b.f.CalledIntrinsic(i) == ir.IntrCoroBegin
	default:
		known = b.f.Op(i) == ir.OpAlloca || b.f.Attached(i, ir.AttachNonNull) != 0
	}
	return known && !b.f.HasAttr(ir.AttrNullPointerIsValid)
}

// hoist moves an instruction to the end of a block that dominates its own. A load keeps only the
// metadata that does not depend on where it is.
func (b *body) hoist(i ir.Inst, to ir.Block) {
	b.f.Move(i, b.f.Before(b.f.Last(to)))
	info := b.f.Info(i)
	if info.Attachments != 0 {
		info.Attachments = b.m.Attach(0, ir.AttachTBAA, b.f.Attached(i, ir.AttachTBAA))
	}
	// A debugger would seem to step into code that may never run.
	info.Loc = 0
}
