package verify

import (
	"cmp"
	"math"
	"strconv"

	"github.com/tenon/tenon/core/ir"
)

type countRange struct{ least, most int32 }

func (r countRange) allows(n int) bool { return n >= int(r.least) && n <= int(r.most) }

var operandCounts = func() (counts [ir.NumOpcodes]countRange) {
	const many = math.MaxInt32
	counts = [...]countRange{
		ir.OpRet: {0, 1}, ir.OpBr: {1, 3}, ir.OpSwitch: {2, many}, ir.OpIndirectBr: {1, many}, ir.OpInvoke: {3, many},
		ir.OpCallBr: {2, many}, ir.OpResume: {1, 1}, ir.OpCatchSwitch: {2, many}, ir.OpCatchRet: {2, 2}, ir.OpCleanupRet: {1, 2},
		ir.OpFNeg: {1, 1}, ir.OpAlloca: {1, 1}, ir.OpLoad: {1, 1}, ir.OpStore: {2, 2}, ir.OpGetElementPtr: {1, many},
		ir.OpCmpXchg: {3, 3}, ir.OpAtomicRMW: {2, 2}, ir.OpICmp: {2, 2}, ir.OpFCmp: {2, 2}, ir.OpPhi: {0, many},
		ir.OpSelect: {3, 3}, ir.OpCall: {1, many}, ir.OpVAArg: {1, 1}, ir.OpExtractElement: {2, 2}, ir.OpInsertElement: {3, 3},
		ir.OpShuffleVector: {3, 3}, ir.OpExtractValue: {2, many}, ir.OpInsertValue: {3, many}, ir.OpFreeze: {1, 1},
		ir.OpLandingPad: {0, many}, ir.OpCatchPad: {1, many}, ir.OpCleanupPad: {1, many}, ir.OpDbgValue: {2, many},
		ir.OpDbgDeclare: {2, many}, ir.OpDbgDeclareValue: {2, many}, ir.OpDbgAssign: {5, many}, ir.OpDbgLabel: {1, 1},
	}
	for op := range ir.NumOpcodes {
		if op.IsBinary() {
			counts[op] = countRange{2, 2}
		} else if op.IsCast() {
			counts[op] = countRange{1, 1}
		}
	}
	return counts
}()

func operandCount(op ir.Opcode, n int) string {
	if operandCounts[op].allows(n) {
		return ""
	}
	return op.String() + " cannot have " + strconv.Itoa(n) + " operands"
}

func (c *valueChecker) flags(info *ir.Info) string {
	allowed := info.Op.AllowedFlags()
	switch op := info.Op; op {
	case ir.OpCall, ir.OpPhi, ir.OpSelect:
		if info.Flags&ir.FastMath != 0 && !c.m.HoldsFloats(info.Type) {
			return "fast-math flags need a floating-point result"
		}
		if tail := info.Flags & ir.TailFlags; op == ir.OpCall && tail&(tail-1) == 0 {
			allowed |= tail
		}
	case ir.OpLandingPad:
		allowed = ir.Cleanup
	case ir.OpCatchSwitch, ir.OpCleanupRet:
		allowed = ir.UnwindToCaller
	case ir.OpDbgValue, ir.OpDbgDeclare, ir.OpDbgDeclareValue, ir.OpDbgAssign, ir.OpDbgLabel:
		allowed = ir.ArgList | ir.Tail | ir.NoTail
	}
	if info.Flags&^allowed != 0 {
		return c.say("%v has a flag that does not apply to it", info.Op)
	}
	if since := info.Op.FlagsSince(info.Flags); since > c.m.Dialect.Version {
		return c.say("%v has a flag that needs LLVM %d", info.Op, since)
	}
	return ""
}

// gives checks the type of an instruction's result.
func (c *valueChecker) gives(info *ir.Info, t ir.Type) string {
	if info.Type == t {
		return ""
	}
	return c.wrongResult(info, t)
}

func (c *valueChecker) wrongResult(info *ir.Info, t ir.Type) string {
	return c.say("this %v gives %v, not %v", info.Op, t, info.Type)
}

// operation checks what may be an instruction or a constant expression.
func (c *valueChecker) operation(info *ir.Info, operands []ir.Value, types []ir.Type) string {
	m, op, t := c.m, info.Op, types[0]
	switch {
	case op == ir.OpGetElementPtr:
		return c.elementPointer(info, operands, types)
	case op.IsCast():
		if !c.is(t, firstClass) || !c.is(info.Type, firstClass) || !m.CanCast(op, t, info.Type) {
			return c.say("%v cannot convert %v to %v", op, t, info.Type)
		}
		return unless(op != ir.OpPtrToAddr || m.Scalar(info.Type) == c.layout.IndexType(m.Scalar(t)), "ptrtoaddr gives an integer as wide as an address")
	case op <= ir.OpXor:
		if t != types[len(types)-1] {
			return c.say("%v needs two values of one type, not %v and %v", op, t, types[1])
		}
		if floats := op.IsFloatArithmetic(); floats && !c.isFloats(t) || !floats && !c.isInts(t) {
			return c.say("%v does not apply to %v", op, t)
		}
		return c.gives(info, t)
	case op == ir.OpICmp || op == ir.OpFCmp:
		switch {
		case t != types[1]:
			return c.say("%v needs two values of one type, not %v and %v", op, t, types[1])
		case op == ir.OpICmp && !c.isInts(t) && !c.isPointers(t) || op == ir.OpFCmp && !c.isFloats(t):
			return c.say("%v does not apply to %v", op, t)
		case op == ir.OpICmp && (info.Pred < ir.EQ || info.Pred > ir.SLE) || op == ir.OpFCmp && info.Pred > ir.FloatTrue:
			return c.say("%v has no such predicate", op)
		}
		return unless(c.isMaskOf(info.Type, t), "a comparison gives an i1 for each element")
	case op == ir.OpSelect:
		switch {
		case types[1] != types[2] || types[1] == ir.Token || !c.is(types[1], firstClass):
			return "select needs two values of one type, which cannot be token"
		case t != ir.I1 && !c.isMaskOf(t, types[1]):
			return "the condition of a select must be i1, or a vector of i1 as long as the values"
		}
		return c.gives(info, types[1])
	case op == ir.OpExtractValue:
		member := c.member(t, operands[1:])
		return cmp.Or(unless(member != 0, "the indices of extractvalue lead to no member"), c.gives(info, cmp.Or(member, info.Type)))
	case op == ir.OpInsertValue:
		return cmp.Or(unless(c.member(t, operands[2:]) == types[1], "the indices of insertvalue lead to no member of the value's type"), c.gives(info, t))
	case !c.isVector(t):
		return c.say("%v needs a vector, not %v", op, t)
	case op == ir.OpExtractElement:
		return cmp.Or(unless(m.IsInt(types[1]), "the index of an element must be an integer"), c.gives(info, m.Elem(t)))
	case op == ir.OpInsertElement:
		return cmp.Or(unless(types[1] == m.Elem(t) && m.IsInt(types[2]), "insertelement needs an element of the vector's type and an integer"), c.gives(info, t))
	}
	return c.shuffle(info, operands[2], types)
}

func (c *valueChecker) member(t ir.Type, indices []ir.Value) ir.Type {
	for _, index := range indices {
		n, ok := c.m.UintValue(index)
		if !ok || !c.m.IsAggregate(t) {
			return 0
		}
		t = c.m.Member(t, n)
	}
	return t
}

func (c *valueChecker) elementPointer(info *ir.Info, operands []ir.Value, types []ir.Type) string {
	m, shape := c.m, types[0]
	if !c.isPointers(shape) {
		return c.say("getelementptr needs a pointer, not %v", shape)
	}
	for _, t := range types[1:] {
		switch {
		case t >= ir.I1 && t <= ir.I64:
		case !c.isInts(t):
			return c.say("an index of getelementptr must be an integer, not %v", t)
		case !c.isVector(t):
		case c.isVector(shape) && !c.m.SameShape(shape, t):
			return "the vectors in a getelementptr must have one length"
		default:
			shape = t
		}
	}
	switch elem := info.Elem; {
	case !c.is(elem, sized):
		return c.say("getelementptr needs a type with a size, not %v", elem)
	case c.is(elem, scalable) && m.Kind(elem) == ir.KindStruct:
		return "getelementptr cannot index a struct that holds a scalable vector"
	case len(operands) > 2 && (m.IndexedType(elem, operands[1:]) == 0 || shape > ir.Ptr && c.picksFieldByScalable(elem, operands, types)):
		return c.say("the indices lead to no member of %v", elem)
	}
	return unless(info.Type == shape && shape == types[0] || m.Scalar(info.Type) == m.Scalar(types[0]) && c.m.SameShape(info.Type, shape),
		"getelementptr gives a pointer like its own, or a vector of them if it has a vector operand")
}

// picksFieldByScalable reports whether a getelementptr, whose indices lead to a member, has a scalable vector as an index into a struct.
func (c *valueChecker) picksFieldByScalable(elem ir.Type, operands []ir.Value, types []ir.Type) bool {
	for n := 2; n < len(operands); n++ {
		if c.m.Kind(elem) == ir.KindStruct && c.m.IsScalable(types[n]) {
			return true
		}
		elem = c.m.IndexedType(elem, operands[n-1:n+1])
	}
	return false
}

func (c *valueChecker) shuffle(info *ir.Info, mask ir.Value, types []ir.Type) string {
	m, t := c.m, types[0]
	if t != types[1] || !c.isVector(types[2]) || m.Elem(types[2]) != ir.I32 || m.IsScalable(types[2]) != m.IsScalable(t) {
		return "shufflevector needs two vectors of one type and a vector of i32"
	}
	switch m.ConstKind(mask) {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
	case ir.ConstAggregate, ir.ConstSplat:
		for _, elem := range m.ConstOperands(mask) {
			if n, ok := m.UintValue(elem); !m.IsUndefined(elem) && (!ok || n >= 2*m.Len(t) || n > 0 && m.IsScalable(t)) {
				return "the mask of a shufflevector names an element that the vectors do not have"
			}
		}
	default:
		return "the mask of a shufflevector must be a constant"
	}
	return unless(m.Scalar(info.Type) == m.Elem(t) && c.m.SameShape(info.Type, types[2]), "shufflevector gives a vector as long as its mask")
}
