package ir

// Local makes a stack slot at the top of the entry block, wherever the builder is. That is
// where a variable belongs: mem2reg can promote it, and a loop does not allocate it again.
func (b *Builder) Local(t Type) Value {
	return b.F.BuildAt(b.F.Top(b.F.Entry())).Alloca(t, 0)
}

// AllocaArray makes a stack slot for a number of elements that need not be a constant.
func (b *Builder) AllocaArray(elem Type, count Value, align uint64) Value {
	b.require(b.F.Module.IsInt(b.typeOf(OpAlloca, count)), OpAlloca, "needs an integer count")
	slot := b.Alloca(elem, align)
	b.F.SetOperand(slot.Inst(), 0, count)
	return slot
}

// atomic inserts an access that is aligned to its size, as hardware needs.
func (b *Builder) atomic(info Info, t Type, pointer Value, operands ...Value) Inst {
	b.requirePointer(info.Op, pointer)
	size := b.F.Module.layout.BitSize(t)
	b.require(size >= 8 && size&(size-1) == 0 && !b.F.Module.IsAggregate(t), info.Op, "needs a scalar whose size is a power of two bytes")
	b.require(info.Ordering != NotAtomic, info.Op, "needs an ordering")
	info.Align = AlignOf(size / 8)
	return b.Emit(info, operands...)
}

// AtomicLoad reads memory that is aligned to the type's size.
func (b *Builder) AtomicLoad(t Type, pointer Value, order Ordering) Value {
	b.require(order != Release && order != AcqRel, OpLoad, "cannot release")
	return b.atomic(Info{Op: OpLoad, Type: t, Ordering: order}, t, pointer, pointer).Value()
}

// AtomicStore writes memory that is aligned to the value's size.
func (b *Builder) AtomicStore(v, pointer Value, order Ordering) Inst {
	b.require(order != Acquire && order != AcqRel, OpStore, "cannot acquire")
	return b.atomic(Info{Op: OpStore, Ordering: order}, b.typeOf(OpStore, v), pointer, v, pointer)
}

// AtomicRMW combines a value with what is in memory, and returns what was there.
func (b *Builder) AtomicRMW(operation RMWOp, pointer, v Value, order Ordering) Value {
	t := b.typeOf(OpAtomicRMW, v)
	return b.atomic(Info{Op: OpAtomicRMW, RMW: operation, Type: t, Ordering: order}, t, pointer, pointer, v).Value()
}

// CompareAndSwap stores v if memory holds what is expected. It returns what was there, and an i1 that says whether it stored.
func (b *Builder) CompareAndSwap(pointer, expected, v Value, success, failure Ordering) (old, swapped Value) {
	t := b.typeOf(OpCmpXchg, v)
	b.require(t == b.typeOf(OpCmpXchg, expected), OpCmpXchg, "needs two values of one type")
	info := Info{Op: OpCmpXchg, Type: b.F.Module.StructType(false, t, I1), Ordering: success, FailureOrdering: failure}
	pair := b.atomic(info, t, pointer, pointer, expected, v).Value()
	return b.ExtractValue(pair, 0), b.ExtractValue(pair, 1)
}

// Fence orders the memory accesses around it.
func (b *Builder) Fence(order Ordering) Inst {
	b.require(order >= Acquire, OpFence, "must acquire, release or both")
	return b.Emit(Info{Op: OpFence, Ordering: order})
}

// VAArg takes the next variadic argument from a list that llvm.va_start has set up.
func (b *Builder) VAArg(t Type, list Value) Value {
	b.requirePointer(OpVAArg, list)
	return b.Emit(Info{Op: OpVAArg, Type: t}, list).Value()
}
