package legalize

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// neonTwins gives the target-independent intrinsic that does the same as one of NEON.
var neonTwins = map[ir.IntrinsicID]ir.IntrinsicID{
	ir.IntrAarch64NeonUmax: ir.IntrUmax, ir.IntrAarch64NeonUmin: ir.IntrUmin, ir.IntrAarch64NeonSmax: ir.IntrSmax, ir.IntrAarch64NeonSmin: ir.IntrSmin,
	ir.IntrAarch64NeonUqadd: ir.IntrUaddSat, ir.IntrAarch64NeonUqsub: ir.IntrUsubSat,
	ir.IntrAarch64NeonSqadd: ir.IntrSaddSat, ir.IntrAarch64NeonSqsub: ir.IntrSsubSat,
	ir.IntrAarch64NeonFmax: ir.IntrMaximum, ir.IntrAarch64NeonFmin: ir.IntrMinimum, ir.IntrAarch64NeonFmaxnm: ir.IntrMaxnum, ir.IntrAarch64NeonFminnm: ir.IntrMinnum,
	ir.IntrAarch64NeonFcvtzs: ir.IntrFptosiSat, ir.IntrAarch64NeonFcvtzu: ir.IntrFptouiSat,
	ir.IntrAarch64NeonFmaxv: ir.IntrVectorReduceFmaximum, ir.IntrAarch64NeonFminv: ir.IntrVectorReduceFminimum,
}

// neonReductions gives the same for those whose result is extended.
var neonReductions = map[ir.IntrinsicID]struct {
	id     ir.IntrinsicID
	signed bool
}{
	ir.IntrAarch64NeonUaddv: {ir.IntrVectorReduceAdd, false}, ir.IntrAarch64NeonSaddv: {ir.IntrVectorReduceAdd, true},
	ir.IntrAarch64NeonUmaxv: {ir.IntrVectorReduceUmax, false}, ir.IntrAarch64NeonSmaxv: {ir.IntrVectorReduceSmax, true},
	ir.IntrAarch64NeonUminv: {ir.IntrVectorReduceUmin, false}, ir.IntrAarch64NeonSminv: {ir.IntrVectorReduceSmin, true},
}

// neonPairwise gives the reduction whose operation an intrinsic does on neighbouring lanes.
var neonPairwise = map[ir.IntrinsicID]ir.IntrinsicID{
	ir.IntrAarch64NeonAddp: ir.IntrVectorReduceAdd, ir.IntrAarch64NeonFaddp: ir.IntrVectorReduceFadd,
	ir.IntrAarch64NeonUmaxp: ir.IntrVectorReduceUmax, ir.IntrAarch64NeonSmaxp: ir.IntrVectorReduceSmax, ir.IntrAarch64NeonFmaxp: ir.IntrVectorReduceFmaximum,
	ir.IntrAarch64NeonUminp: ir.IntrVectorReduceUmin, ir.IntrAarch64NeonSminp: ir.IntrVectorReduceSmin, ir.IntrAarch64NeonFminp: ir.IntrVectorReduceFminimum,
}

// A narrowing shifts right if it has a count, and then halves the width.
type narrowing struct{ rounds, saturates, fromSigned, toSigned bool }

var neonNarrowings = map[ir.IntrinsicID]narrowing{
	ir.IntrAarch64NeonUqxtn: {false, true, false, false}, ir.IntrAarch64NeonSqxtn: {false, true, true, true}, ir.IntrAarch64NeonSqxtun: {false, true, true, false},
	ir.IntrAarch64NeonUqshrn: {false, true, false, false}, ir.IntrAarch64NeonSqshrn: {false, true, true, true}, ir.IntrAarch64NeonSqshrun: {false, true, true, false},
	ir.IntrAarch64NeonUqrshrn: {true, true, false, false}, ir.IntrAarch64NeonSqrshrn: {true, true, true, true}, ir.IntrAarch64NeonSqrshrun: {true, true, true, false},
	ir.IntrAarch64NeonRshrn: {rounds: true},
}

// expandNEON does a NEON intrinsic that the back end has no instruction for, or not on these types. It knows only whole registers.
func expandNEON(b *builder, c intrinsicCall) ir.Value {
	m, x, y := b.m, c.args[0], c.args[min(1, len(c.args)-1)]
	t := b.typeOf(x)
	if !hasNEONLanes(b, c) {
		b.refuseOperation(c.id.String(), t)
	}
	if id, ok := neonTwins[c.id]; ok {
		return b.intrinsic(id, c.result, c.args...)
	}
	if row, ok := neonReductions[c.id]; ok {
		return b.resize(b.intrinsic(row.id, m.Elem(t), x), c.result, row.signed)
	}
	if id, ok := neonPairwise[c.id]; ok {
		return pairwise(b, id, x, y, int(m.Len(t)))
	}
	if how, ok := neonNarrowings[c.id]; ok {
		return narrow(b, how, c)
	}
	switch c.id {
	case ir.IntrAarch64NeonUaddlv, ir.IntrAarch64NeonSaddlv:
		return b.intrinsic(ir.IntrVectorReduceAdd, c.result, b.resize(x, m.WithScalar(t, c.result), c.id == ir.IntrAarch64NeonSaddlv))
	case ir.IntrAarch64NeonFaddv:
		for count := int(m.Len(t)) / 2; count > 0; count /= 2 {
			x = pairwise(b, ir.IntrVectorReduceFadd, x, x, count)
		}
		return b.extract(x, 0)
	case ir.IntrAarch64NeonFcvtns:
		return b.intrinsic(ir.IntrFptosiSat, c.result, b.intrinsic(ir.IntrRoundeven, t, x))
	case ir.IntrAarch64NeonFcvtas:
		return b.intrinsic(ir.IntrFptosiSat, c.result, b.intrinsic(ir.IntrRound, t, x))
	case ir.IntrAarch64NeonUmull:
		return b.mul(b.zext(x, c.result), b.zext(y, c.result))
	case ir.IntrAarch64NeonSmull:
		return b.mul(b.sext(x, c.result), b.sext(y, c.result))
	case ir.IntrAarch64NeonVsli:
		n := laneCount(b, c, b.width(t)-1)
		return b.or(b.shl(y, n), b.and(x, b.ones(t, 0, n)))
	case ir.IntrAarch64NeonVsri:
		n := max(1, laneCount(b, c, b.width(t)))
		return b.or(b.lshr(b.lshr(y, n-1), 1), b.and(x, b.ones(t, b.width(t)-n, b.width(t))))
	case ir.IntrAarch64NeonTbl2, ir.IntrAarch64NeonTbl3, ir.IntrAarch64NeonTbl4:
		// An index that is outside a table gives zero.
		found, index := m.Zero(c.result), c.args[len(c.args)-1]
		for n, table := range c.args[:len(c.args)-1] {
			found = b.or(found, b.intrinsic(ir.IntrAarch64NeonTbl1, c.result, table, b.sub(index, b.like(index, int64(16*n)))))
		}
		return found
	case ir.IntrAarch64NeonLd1x2, ir.IntrAarch64NeonLd1x3, ir.IntrAarch64NeonLd1x4:
		return b.load(c.result, x)
	case ir.IntrAarch64NeonSt1x2, ir.IntrAarch64NeonSt1x3, ir.IntrAarch64NeonSt1x4:
		for n, v := range c.args[:len(c.args)-1] {
			b.store(v, b.offset(c.args[len(c.args)-1], int64(n)*int64(m.Layout().Size(t))))
		}
		return 0
	case ir.IntrAarch64NeonLd2, ir.IntrAarch64NeonLd3, ir.IntrAarch64NeonLd4:
		ways, part := len(m.Fields(c.result)), m.Fields(c.result)[0]
		all := b.load(m.VectorType(uint64(ways)*m.Len(part), m.Elem(part), false), x)
		return b.build(c.result, func(field int, _ ir.Type) ir.Value {
			return b.shuffle(all, all, int(m.Len(part)), func(n int) int { return ways*n + field })
		})
	case ir.IntrAarch64NeonSt2, ir.IntrAarch64NeonSt3, ir.IntrAarch64NeonSt4:
		ways, count := len(c.args)-1, int(m.Len(t))
		concatenate := func(x, y ir.Value) ir.Value { return b.shuffle(x, y, 2*count, func(n int) int { return n }) }
		first, second := concatenate(x, y), concatenate(c.args[min(2, ways-1)], c.args[ways-1])
		b.store(b.shuffle(first, second, ways*count, func(n int) int { return n%ways*count + n/ways }), c.args[ways])
		return 0
	}
	return inWholeRegisters(b, c)
}

// hasNEONLanes reports whether an intrinsic's first argument has the kind of lanes that its name says. Its signature allows more.
func hasNEONLanes(b *builder, c intrinsicCall) bool {
	name, t := c.id.Operation(ir.FamilyNEON), b.typeOf(c.args[0])
	switch _, pairs := neonPairwise[c.id]; {
	case pairs && !b.isVector(t):
		return false
	case strings.HasSuffix(name, "v"): // across lanes
		return !b.isVector(c.result) && b.m.Elem(t).IsFloat() == c.result.IsFloat()
	case strings.HasPrefix(name, "ld") || strings.HasPrefix(name, "st"):
		return true
	case strings.HasPrefix(name, "tbl"):
		return b.m.Elem(c.result) == ir.I8
	case strings.HasPrefix(name, "f"):
		return b.m.Scalar(t).IsFloat()
	}
	return b.m.Kind(b.m.Scalar(t)) == ir.KindInt
}

// laneCount returns the last argument of a shift by a constant.
func laneCount(b *builder, c intrinsicCall, limit int) int {
	n, ok := b.m.UintValue(c.args[len(c.args)-1])
	if !ok || n > uint64(limit) {
		b.refuseOperation(c.id.String()+" with that count", c.result)
	}
	return int(n)
}

// pairwise combines each two neighbouring lanes of x and then y, until there are count.
func pairwise(b *builder, reduction ir.IntrinsicID, x, y ir.Value, count int) ir.Value {
	even, odd := b.shuffle(x, y, count, func(n int) int { return 2 * n }), b.shuffle(x, y, count, func(n int) int { return 2*n + 1 })
	return combineLanes(b, reduction, even, odd)
}

func narrow(b *builder, how narrowing, c intrinsicCall) ir.Value {
	x, width, shift := c.args[0], b.width(c.result), ir.OpLShr
	t := b.typeOf(x)
	if how.fromSigned {
		shift = ir.OpAShr
	}
	if len(c.args) > 1 {
		n := max(1, laneCount(b, c, width))
		if x = b.shift(shift, x, n); how.rounds {
			x = b.add(x, b.and(b.lshr(c.args[0], n-1), b.like(x, 1)))
		}
	}
	switch {
	case !how.saturates:
	case how.toSigned:
		x = b.intrinsic(ir.IntrSmin, t, b.intrinsic(ir.IntrSmax, t, x, b.ones(t, width-1, 2*width)), b.ones(t, 0, width-1))
	case how.fromSigned:
		x = b.intrinsic(ir.IntrSmin, t, b.intrinsic(ir.IntrSmax, t, x, b.m.Zero(t)), b.ones(t, 0, width))
	default:
		x = b.intrinsic(ir.IntrUmin, t, x, b.ones(t, 0, width))
	}
	return b.zext(x, c.result)
}

// inWholeRegisters does an intrinsic on scalars or vectors of 64 bits in the low lanes of full ones.
func inWholeRegisters(b *builder, c intrinsicCall) ir.Value {
	m := b.m
	whole := func(t ir.Type) ir.Type {
		if m.Layout().BitSize(t) > 128 || !slices.Contains([]ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double}, m.Scalar(t)) {
			b.refuseOperation(c.id.String(), t)
		}
		return registerOf(b, m.Scalar(t))
	}
	full := intrinsicCall{id: c.id, result: whole(c.result)}
	for _, v := range c.args {
		register := whole(b.typeOf(v))
		if v = b.members(v)[0]; b.typeOf(v) != register {
			v = b.put(m.Poison(register), v, 0)
		}
		full.args = append(full.args, v)
	}
	if !isNative(b, full) {
		b.refuseOperation(c.id.String(), c.result)
	}
	v := expandIntrinsic(b, full)
	if !b.isVector(c.result) || b.formOf(c.result) == lanes {
		v = b.extract(v, 0)
	}
	return b.join(c.result, v)
}
