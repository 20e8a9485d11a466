package legalize

import "github.com/tenon/tenon/core/ir"

// neonTwins gives the target-independent intrinsic that does the same as one of NEON.
var neonTwins = map[ir.IntrinsicID]ir.IntrinsicID{
	ir.IntrAarch64NeonUmax: ir.IntrUmax, ir.IntrAarch64NeonUmin: ir.IntrUmin, ir.IntrAarch64NeonSmax: ir.IntrSmax, ir.IntrAarch64NeonSmin: ir.IntrSmin,
	ir.IntrAarch64NeonUqadd: ir.IntrUaddSat, ir.IntrAarch64NeonUqsub: ir.IntrUsubSat,
	ir.IntrAarch64NeonSqadd: ir.IntrSaddSat, ir.IntrAarch64NeonSqsub: ir.IntrSsubSat,
}

var neonReductions = map[ir.IntrinsicID]ir.IntrinsicID{
	ir.IntrAarch64NeonUaddv: ir.IntrVectorReduceAdd, ir.IntrAarch64NeonUmaxv: ir.IntrVectorReduceUmax, ir.IntrAarch64NeonUminv: ir.IntrVectorReduceUmin,
}

// expandNEON does the NEON intrinsics by target-independent operations, so that they work on vectors of 64 bits too.
func expandNEON(b *builder, c intrinsicCall) ir.Value {
	m, x, y := b.m, c.args[0], c.args[min(1, len(c.args)-1)]
	t := b.typeOf(x)
	if id, ok := neonTwins[c.id]; ok {
		return b.intrinsic(id, t, x, y)
	}
	if id, ok := neonReductions[c.id]; ok {
		return b.zext(b.intrinsic(id, m.Elem(t), x), c.result)
	}
	pairs := func(first int) ir.Value {
		return b.shuffle(x, y, int(m.Len(t)), func(n int) int { return 2*n + first })
	}
	switch c.id {
	case ir.IntrAarch64NeonUaddlv:
		return b.intrinsic(ir.IntrVectorReduceAdd, c.result, b.zext(x, m.WithScalar(t, c.result)))
	case ir.IntrAarch64NeonUabd:
		return b.sub(b.intrinsic(ir.IntrUmax, t, x, y), b.intrinsic(ir.IntrUmin, t, x, y))
	case ir.IntrAarch64NeonSabd:
		return b.sub(b.intrinsic(ir.IntrSmax, t, x, y), b.intrinsic(ir.IntrSmin, t, x, y))
	case ir.IntrAarch64NeonUhadd:
		return b.add(b.and(x, y), b.lshr(b.xor(x, y), 1))
	case ir.IntrAarch64NeonUrhadd:
		return b.sub(b.or(x, y), b.lshr(b.xor(x, y), 1))
	case ir.IntrAarch64NeonAddp:
		return b.add(pairs(0), pairs(1))
	case ir.IntrAarch64NeonUmaxp:
		return b.intrinsic(ir.IntrUmax, t, pairs(0), pairs(1))
	case ir.IntrAarch64NeonUminp:
		return b.intrinsic(ir.IntrUmin, t, pairs(0), pairs(1))
	case ir.IntrAarch64NeonVsli:
		n, _ := m.IntValue(c.args[2])
		return b.or(b.shl(y, int(n)), b.and(x, b.ones(t, 0, int(n))))
	case ir.IntrAarch64NeonVsri:
		n, _ := m.IntValue(c.args[2])
		return b.or(b.lshr(b.lshr(y, int(n)-1), 1), b.and(x, b.ones(t, b.width(t)-int(n), b.width(t))))
	case ir.IntrAarch64NeonLd2, ir.IntrAarch64NeonLd3, ir.IntrAarch64NeonLd4:
		ways, part := len(m.Fields(c.result)), m.Fields(c.result)[0]
		all := b.load(m.VectorType(uint64(ways)*m.Len(part), m.Elem(part), false), x)
		return b.build(c.result, func(field int, _ ir.Type) ir.Value {
			return b.shuffle(all, all, int(m.Len(part)), func(n int) int { return ways*n + field })
		})
	}
	// What is left is st2, st3 and st4.
	ways, count := len(c.args)-1, int(m.Len(t))
	concatenate := func(x, y ir.Value) ir.Value { return b.shuffle(x, y, 2*count, func(n int) int { return n }) }
	first, second := concatenate(x, y), concatenate(c.args[min(2, ways-1)], c.args[ways-1])
	b.store(b.shuffle(first, second, ways*count, func(n int) int { return n%ways*count + n/ways }), c.args[ways])
	return 0
}
