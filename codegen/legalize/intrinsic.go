package legalize

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

type intrinsicCall struct {
	id     ir.IntrinsicID
	result ir.Type
	args   []ir.Value
	callee ir.Value // 0 for a call that an expansion makes
}

// expandIntrinsic leaves a call to the target if it can, and otherwise does it by other means.
func expandIntrinsic(b *builder, c intrinsicCall) ir.Value {
	switch {
	case IsIgnored(c.id):
		return 0
	case IsIdentity(c.id):
		return c.args[0]
	case c.id == ir.IntrThreadlocalAddress && !c.args[0].IsConst():
		return c.args[0] // computing the argument has found this thread's address already
	case isNative(b, c):
		callee, t := b.declare(c.id, "", c.result, c.args)
		call := b.insert(ir.Info{Op: ir.OpCall, Type: c.result, Elem: t}, append([]ir.Value{callee}, c.args...)...)
		if b.isLegal(c.result) {
			return call
		}
		return takeApart(b, call)
	case c.id.IsMemIntrinsic():
		expandMemoryIntrinsic(b, c)
		return 0
	case c.id.In(ir.FamilyVectorReduce):
		return reduce(b, c)
	case c.id.In(ir.FamilyNEON):
		return expandNEON(b, c)
	case c.id.In(ir.FamilyConstrained):
		return unconstrain(b, c)
	}
	if v, ok := expandSpecial(b, c); ok {
		return v
	}
	var v ir.Value
	switch {
	case len(c.args) == 0 || !c.id.IsKnown() || !lanesAgree(b, c):
	case b.isVector(b.typeOf(c.args[0])):
		v = expandOnVectors(b, c)
	default:
		v = expandFormula(b, c)
	}
	if v == 0 && c.callee != 0 {
		refuse.Construct("the intrinsic %s", b.m.FunctionOf(c.callee).Name())
	} else if v == 0 {
		refuse.Construct("the intrinsic %s", c.id)
	}
	return v
}

// lanesAgree reports whether an intrinsic's results are vectors if its first argument is, and all its vectors are as long
// as that. A signature with two overloaded types, such as that of llvm.lrint, allows others.
func lanesAgree(b *builder, c intrinsicCall) bool {
	length := func(t ir.Type) uint64 {
		if b.isVector(t) {
			return b.m.Len(t)
		}
		return 0
	}
	want := length(b.typeOf(c.args[0]))
	return !slices.ContainsFunc(c.results(b.m), func(t ir.Type) bool { return length(t) != want }) &&
		!slices.ContainsFunc(c.args, func(v ir.Value) bool { return b.isVector(b.typeOf(v)) && length(b.typeOf(v)) != want })
}

func (c intrinsicCall) results(m *ir.Module) []ir.Type {
	if m.Kind(c.result) == ir.KindStruct {
		return m.Fields(c.result)
	}
	return []ir.Type{c.result}
}

func isNative(b *builder, c intrinsicCall) bool {
	illegal := func(t ir.Type) bool { return !b.isLegal(t) }
	return c.id.IsKnown() && !slices.ContainsFunc(c.args, func(v ir.Value) bool { return illegal(b.typeOf(v)) }) &&
		!slices.ContainsFunc(c.results(b.m), illegal) && b.has(c.id, c.result, c.args)
}

// expandFormula does an intrinsic that works on each lane alone. It returns 0 for any other.
func expandFormula(b *builder, c intrinsicCall) ir.Value {
	if b.m.Scalar(b.typeOf(c.args[0])).IsFloat() {
		return floatFormula(b, c)
	}
	return integerFormula(b, c)
}

// vectorFormulas are the intrinsics whose expansion has only operations that vector units have.
var vectorFormulas = []ir.IntrinsicID{
	ir.IntrAbs, ir.IntrSmax, ir.IntrSmin, ir.IntrUmax, ir.IntrUmin, ir.IntrUaddSat, ir.IntrUsubSat, ir.IntrSaddSat, ir.IntrSsubSat,
	ir.IntrFshl, ir.IntrFshr, ir.IntrScmp, ir.IntrUcmp, ir.IntrFabs, ir.IntrCopysign, ir.IntrFmuladd, ir.IntrMinnum, ir.IntrMaxnum,
}

func expandOnVectors(b *builder, c intrinsicCall) ir.Value {
	m, t := b.m, b.typeOf(c.args[0])
	if !c.id.IsLanewise() {
		return 0
	}
	if b.formOf(t) == chunks && c.result == t {
		part := intrinsicCall{c.id, b.chunkType(t), chunksAt(b, c.args, 0), c.callee}
		if isNative(b, part) {
			return b.build(t, func(n int, chunk ir.Type) ir.Value { return b.intrinsic(c.id, chunk, chunksAt(b, c.args, n)...) })
		}
	}
	if b.inRegisters(t) && slices.Contains(vectorFormulas, c.id) {
		return expandFormula(b, c)
	}
	result := m.Scalar(c.result)
	if m.Kind(c.result) == ir.KindStruct {
		result = m.StructType(false, m.Elem(m.Fields(c.result)[0]), m.Elem(m.Fields(c.result)[1]))
	}
	each := make([]ir.Value, m.Len(t))
	for n := range each {
		each[n] = expandIntrinsic(b, intrinsicCall{c.id, result, lanesAt(b, c.args, n), c.callee})
	}
	if b.isVector(c.result) {
		return fromLanes(b, c.result, func(n int) ir.Value { return each[n] })
	}
	return b.build(c.result, func(field int, vector ir.Type) ir.Value {
		return fromLanes(b, vector, func(n int) ir.Value { return b.members(each[n])[field] })
	})
}

// expandSpecial does the intrinsics that are not arithmetic.
func expandSpecial(b *builder, c intrinsicCall) (ir.Value, bool) {
	m, args := b.m, c.args
	// Where these take or give an integer of any width, their signatures allow a vector too.
	if (c.id == ir.IntrObjectsize || c.id == ir.IntrCttzElts) && b.isVector(c.result) || c.id == ir.IntrLoadRelative && b.isVector(b.typeOf(args[1])) {
		return 0, false
	}
	switch c.id {
	case ir.IntrIsConstant:
		kind := m.ConstKind(args[0])
		return m.Bool(kind == ir.ConstInt || kind == ir.ConstFloat || kind == ir.ConstZero), true
	case ir.IntrObjectsize:
		return objectSize(b, c), true
	case ir.IntrInvariantStart:
		return m.Poison(c.result), true
	case ir.IntrAllowRuntimeCheck, ir.IntrAllowUbsanCheck, ir.IntrWidenableCondition, ir.IntrPublicTypeTest:
		return m.Bool(true), true
	case ir.IntrGetDynamicAreaOffset, ir.IntrReadcyclecounter, ir.IntrReadsteadycounter:
		return m.Zero(c.result), true
	case ir.IntrStackguard:
		if guard := m.Lookup(GuardVariable); guard != nil {
			return b.insert(ir.Info{Op: ir.OpLoad, Type: ir.Ptr, Flags: ir.Volatile}, guard.Value()), true
		}
	case ir.IntrPrefetch:
		return 0, true
	case ir.IntrUbsantrap, ir.IntrDebugtrap:
		return b.intrinsic(ir.IntrTrap, ir.Void), true
	case ir.IntrClearCache:
		return b.library("__clear_cache", ir.Void, args...), true
	case ir.IntrVaCopy:
		return b.intrinsic(ir.IntrMemcpy, ir.Void, args[0], args[1], m.Int(b.intPtr, listBytes(b)), m.Bool(false)), true
	case ir.IntrLoadRelative:
		return b.advance(args[0], b.sext(b.load(ir.I32, b.advance(args[0], args[1])), b.intPtr)), true
	case ir.IntrPtrmask:
		integer := b.intLike(c.result, b.width(ir.Ptr))
		return b.cast(ir.OpIntToPtr, b.and(b.cast(ir.OpPtrToInt, args[0], integer), b.zext(args[1], integer)), c.result), true
	case ir.IntrCttzElts:
		set := toInteger(b, b.is(args[0], ir.NE, 0))
		return b.zext(b.intrinsic(ir.IntrCttz, b.typeOf(set), set, m.Bool(false)), c.result), true
	case ir.IntrConvertToFp16:
		return b.bitsOf(b.convertFloat(args[0], ir.Half)), true
	case ir.IntrConvertFromFp16:
		return b.convertFloat(b.bitcast(args[0], ir.Half), c.result), true
	case ir.IntrMaskedLoad, ir.IntrMaskedStore, ir.IntrMaskedGather, ir.IntrMaskedScatter, ir.IntrMaskedExpandload, ir.IntrMaskedCompressstore:
		return expandMasked(b, c), true
	}
	v := permute(b, c)
	return v, v != 0
}

// objectSize knows the sizes of variables. For any other object it gives the answer that means "unknown".
func objectSize(b *builder, c intrinsicCall) ir.Value {
	m := b.m
	if i := c.args[0].Inst(); b.f.Op(i) == ir.OpAlloca {
		if size, ok := b.f.AllocaSize(i); ok {
			return m.Int(c.result, int64(size))
		}
	}
	if base, offset, ok := Address(m, c.args[0]); ok {
		if g := m.GlobalOf(base); g != nil && g.Kind() == ir.GlobalVariable && !g.IsDeclaration() && (g.Linkage == ir.External || g.Linkage.IsLocal()) {
			if size := int64(m.Layout().Size(g.ValueType)); offset >= 0 {
				return m.Int(c.result, max(0, size-offset))
			}
		}
	}
	if m.IsZero(c.args[1]) {
		return m.Int(c.result, -1)
	}
	return m.Zero(c.result)
}

// permute does the intrinsics that move lanes, and returns 0 for any other.
func permute(b *builder, c intrinsicCall) ir.Value {
	m, args := b.m, c.args
	length := func(v ir.Value) int { return int(m.Len(b.typeOf(v))) }
	last := func() int { n, _ := m.IntValue(args[len(args)-1]); return int(n) }
	switch c.id {
	case ir.IntrVectorReverse:
		return b.shuffle(args[0], args[0], length(args[0]), func(n int) int { return length(args[0]) - 1 - n })
	case ir.IntrVectorExtract:
		return b.shuffle(args[0], args[0], int(m.Len(c.result)), func(n int) int { return last() + n })
	case ir.IntrVectorInsert:
		return fromLanes(b, c.result, func(n int) ir.Value {
			if n >= last() && n < last()+length(args[1]) {
				return b.extract(args[1], n-last())
			}
			return b.extract(args[0], n)
		})
	case ir.IntrVectorInterleave2:
		return b.shuffle(args[0], args[1], 2*length(args[0]), func(n int) int { return n/2 + n%2*length(args[0]) })
	case ir.IntrVectorDeinterleave2:
		return b.build(c.result, func(field int, _ ir.Type) ir.Value {
			return b.shuffle(args[0], args[0], length(args[0])/2, func(n int) int { return 2*n + field })
		})
	case ir.IntrStepvector:
		return fromLanes(b, c.result, func(n int) ir.Value { return m.Int(m.Elem(c.result), int64(n)) })
	case ir.IntrGetActiveLaneMask:
		if b.isVector(b.typeOf(args[0])) || m.Elem(c.result) != ir.I1 {
			return 0
		}
		room := b.intrinsic(ir.IntrUsubSat, b.typeOf(args[0]), args[1], args[0])
		return fromLanes(b, c.result, func(n int) ir.Value { return b.is(room, ir.UGT, int64(n)) })
	}
	return 0
}

// reductions gives the operation that combines two lanes: an opcode, or else an intrinsic.
var reductions = map[ir.IntrinsicID]struct {
	op ir.Opcode
	id ir.IntrinsicID
}{
	ir.IntrVectorReduceAdd: {op: ir.OpAdd}, ir.IntrVectorReduceMul: {op: ir.OpMul}, ir.IntrVectorReduceAnd: {op: ir.OpAnd},
	ir.IntrVectorReduceOr: {op: ir.OpOr}, ir.IntrVectorReduceXor: {op: ir.OpXor},
	ir.IntrVectorReduceFadd: {op: ir.OpFAdd}, ir.IntrVectorReduceFmul: {op: ir.OpFMul},
	ir.IntrVectorReduceSmax: {id: ir.IntrSmax}, ir.IntrVectorReduceSmin: {id: ir.IntrSmin},
	ir.IntrVectorReduceUmax: {id: ir.IntrUmax}, ir.IntrVectorReduceUmin: {id: ir.IntrUmin},
	ir.IntrVectorReduceFmax: {id: ir.IntrMaxnum}, ir.IntrVectorReduceFmin: {id: ir.IntrMinnum},
	ir.IntrVectorReduceFmaximum: {id: ir.IntrMaximum}, ir.IntrVectorReduceFminimum: {id: ir.IntrMinimum},
}

// combineLanes does the operation of a reduction.
func combineLanes(b *builder, reduction ir.IntrinsicID, x, y ir.Value) ir.Value {
	row := reductions[reduction]
	if row.op != 0 {
		return b.binary(row.op, x, y)
	}
	return b.intrinsic(row.id, b.typeOf(x), x, y)
}

func reduce(b *builder, c intrinsicCall) ir.Value {
	row, v := reductions[c.id], c.args[len(c.args)-1]
	combine := func(x, y ir.Value) ir.Value { return combineLanes(b, c.id, x, y) }
	switch {
	case c.result == ir.I1 && row.op == ir.OpOr:
		return b.is(toInteger(b, v), ir.NE, 0)
	case c.result == ir.I1 && row.op == ir.OpAnd:
		return b.is(toInteger(b, v), ir.EQ, -1)
	}
	count, ordered := int(b.m.Len(b.typeOf(v))), len(c.args) == 2
	for !ordered && count%2 == 0 && count > 2 {
		count /= 2
		v = combine(b.shuffle(v, v, count, func(n int) int { return n }), b.shuffle(v, v, count, func(n int) int { return count + n }))
	}
	total := b.extract(v, 0)
	if ordered {
		total = combine(c.args[0], total)
	}
	for n := 1; n < count; n++ {
		total = combine(total, b.extract(v, n))
	}
	return total
}

// unconstrain does a constrained operation as the plain one. No back end folds or reorders floating-point
// operations, and a volatile store keeps the operation from being dropped, so the rounding mode and the exception flags hold.
func unconstrain(b *builder, c intrinsicCall) ir.Value {
	m, name := b.m, c.id.Operation(ir.FamilyConstrained)
	args := slices.DeleteFunc(slices.Clone(c.args), func(v ir.Value) bool { return v.Kind() == ir.ValueMetadata })
	var v ir.Value
	if c.id == ir.IntrConstrainedFcmp || c.id == ir.IntrConstrainedFcmps {
		pred, _ := ir.FloatPredicates.Lookup(m.StringOf(c.args[2].MD()))
		v = b.compare(ir.Predicate(pred), args[0], args[1])
	}
	for op := ir.OpAdd; v == 0 && op <= ir.OpFPExt; op++ {
		if op.String() == name && op != ir.OpTrunc {
			v = b.emit(ir.Info{Op: op, Type: c.result}, args...)
		}
	}
	if v == 0 {
		v = b.intrinsic(c.id.Unconstrained(), c.result, args...)
	}
	write(b, v, access{pointer: b.temporary(c.result), align: 1, flags: ir.Volatile})
	return v
}
