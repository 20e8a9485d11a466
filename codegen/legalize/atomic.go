package legalize

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// sequential is C's memory_order_seq_cst, which is at least as strong as any ordering.
const sequential = 5

// expandAtomic does an atomic operation on an integer of the same size, or through libatomic where no instruction can.
func expandAtomic(b *builder, o operation) ir.Value {
	m, t := b.m, o.Type
	switch o.Op {
	case ir.OpAtomicRMW:
		return compareAndSwapLoop(b, o)
	case ir.OpStore:
		t = b.typeOf(o.args[0])
	case ir.OpCmpXchg:
		t = b.typeOf(o.args[1])
	}
	integer := m.IntType(int(m.Layout().BitSize(t)))
	if b.rules.SwapPair != nil && b.width(integer) == 128 && (o.Align == 0 || o.Align.Bytes() >= 16) {
		return swapPair(b, o, t, integer)
	}
	if !b.isAtomic(&o.Info, integer) {
		return callLibatomic(b, o, t)
	}
	switch o.Op {
	case ir.OpLoad:
		o.Type = integer
		return fromInteger(b, b.insert(o.Info, o.args...), t)
	case ir.OpStore:
		return b.insert(o.Info, toInteger(b, o.args[0]), o.args[1])
	}
	return insertTuple(b, o.Info, o.args)
}

// swapPair does an atomic operation on 16 bytes. As in LLVM's code, even a load writes.
func swapPair(b *builder, o operation, t, integer ir.Type) ir.Value {
	m := b.m
	swap := func(pointer, expected, desired ir.Value) ir.Value {
		inline, pair := *b.rules.SwapPair, m.StructType(false, ir.I64, ir.I64)
		inline.Type = m.FunctionType(pair, []ir.Type{b.typeOf(pointer), ir.I64, ir.I64, ir.I64, ir.I64}, false)
		operands := b.flatten(b.flatten([]ir.Value{m.InlineAsm(inline), pointer}, expected), desired)
		return b.join(integer, b.members(insertTuple(b, ir.Info{Op: ir.OpCall, Type: pair, Elem: inline.Type}, operands))...)
	}
	switch o.Op {
	case ir.OpLoad:
		return fromInteger(b, swap(o.args[0], m.Zero(integer), m.Zero(integer)), t)
	case ir.OpStore:
		exchange := ir.Info{Op: ir.OpAtomicRMW, RMW: ir.RMWXchg, Type: t, Align: o.Align, Ordering: o.Ordering}
		compareAndSwapLoop(b, operation{exchange, []ir.Value{o.args[1], o.args[0]}})
		return 0
	}
	found := swap(o.args[0], o.args[1], o.args[2])
	return b.join(o.Type, found, b.compare(ir.EQ, found, o.args[1]))
}

func callLibatomic(b *builder, o operation, t ir.Type) ir.Value {
	size, order := b.m.Int(b.intPtr, int64(b.m.Layout().Size(t))), b.index(sequential)
	slot := b.temporary(t)
	switch o.Op {
	case ir.OpLoad:
		b.library("__atomic_load", ir.Void, size, o.args[0], slot, order)
		return b.load(t, slot)
	case ir.OpStore:
		b.store(o.args[0], slot)
		return b.library("__atomic_store", ir.Void, size, o.args[1], slot, order)
	}
	desired := b.temporary(t)
	b.store(o.args[1], slot)
	b.store(o.args[2], desired)
	swapped := b.library("__atomic_compare_exchange", ir.I1, size, o.args[0], slot, desired, order, order)
	return b.join(o.Type, b.load(t, slot), swapped)
}

// compareAndSwapLoop does an atomicrmw by trying until no other thread gets in between.
func compareAndSwapLoop(b *builder, o operation) ir.Value {
	pointer, integer := o.args[0], b.m.IntType(int(b.m.Layout().BitSize(o.Type)))
	loop := b.newBlock()
	b.jump(loop)
	in := ir.Info{Op: ir.OpLoad, Type: integer, Align: o.Align, Flags: o.Flags & ir.Volatile, Ordering: ir.Monotonic, Scope: o.Scope}
	seen := b.emit(in, pointer)
	old := fromInteger(b, seen, o.Type)
	in.Op, in.Type, in.Ordering, in.FailureOrdering = ir.OpCmpXchg, b.m.StructType(false, integer, ir.I1), o.Ordering, ir.Monotonic
	swapped := b.members(b.emit(in, pointer, seen, toInteger(b, modified(b, o.RMW, old, o.args[1]))))[1]
	b.branch(b.not(swapped), loop, b.newBlock())
	return old
}

var (
	modifyingOpcodes = map[ir.RMWOp]ir.Opcode{
		ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
		ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
	}
	modifyingIntrinsics = map[ir.RMWOp]ir.IntrinsicID{
		ir.RMWMax: ir.IntrSmax, ir.RMWMin: ir.IntrSmin, ir.RMWUMax: ir.IntrUmax, ir.RMWUMin: ir.IntrUmin, ir.RMWUSubSat: ir.IntrUsubSat,
		ir.RMWFMax: ir.IntrMaxnum, ir.RMWFMin: ir.IntrMinnum, ir.RMWFMaximum: ir.IntrMaximum, ir.RMWFMinimum: ir.IntrMinimum,
		ir.RMWFMaximumNum: ir.IntrMaximumnum, ir.RMWFMinimumNum: ir.IntrMinimumnum,
	}
)

// modified returns what an atomicrmw stores.
func modified(b *builder, rmw ir.RMWOp, old, v ir.Value) ir.Value {
	if op, ok := modifyingOpcodes[rmw]; ok {
		return b.binary(op, old, v)
	}
	if id, ok := modifyingIntrinsics[rmw]; ok {
		return b.intrinsic(id, b.typeOf(v), old, v)
	}
	switch rmw {
	case ir.RMWXchg:
		return v
	case ir.RMWNand:
		return b.not(b.and(old, v))
	case ir.RMWUIncWrap:
		return b.choose(b.compare(ir.UGE, old, v), b.like(v, 0), b.add(old, b.like(v, 1)))
	case ir.RMWUDecWrap:
		return b.choose(b.or(b.is(old, ir.EQ, 0), b.compare(ir.UGT, old, v)), v, b.sub(old, b.like(v, 1)))
	case ir.RMWUSubCond:
		return b.choose(b.compare(ir.UGE, old, v), b.sub(old, v), old)
	}
	refuse.Construct("atomicrmw %s", ir.RMWOps.Name(uint64(rmw)))
	return 0
}
