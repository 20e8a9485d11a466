package verify

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// constant checks a constant that is used as data, and all that it is made of.
func (c *valueChecker) constant(v ir.Value) string {
	m := c.m
	if !c.isConst(v) {
		return "an operand " + unknownHandle
	}
	if c.constTypes[v.Index()] != 0 {
		return ""
	}
	// The stack keeps what has been marked, so that a failure can take the marks back.
	stack, message := append(c.constStack[:0], v), ""
	c.constTypes[v.Index()] = m.ConstType(v)
	for next := 0; next < len(stack) && message == ""; next++ {
		for _, operand := range m.ConstOperands(stack[next]) {
			if operand.IsConst() && operand.Index() < len(c.constTypes) && c.constTypes[operand.Index()] != 0 {
				continue
			}
			if !c.isConst(operand) {
				message = "a constant is made of something that is not a constant"
				break
			}
			c.constTypes[operand.Index()] = m.ConstType(operand)
			stack = append(stack, operand)
		}
		if message == "" {
			message = c.constantRules(stack[next])
		}
	}
	if message != "" {
		for _, marked := range stack {
			c.constTypes[marked.Index()] = 0
		}
	}
	c.constStack = stack
	return message
}

func (c *valueChecker) isConst(v ir.Value) bool {
	if !v.IsConst() || v.Index() == 0 {
		return false
	}
	if v.Index() >= len(c.constTypes) {
		c.constTypes = append(c.constTypes, make([]ir.Type, c.m.NumConsts()-len(c.constTypes))...)
	}
	return v.Index() < len(c.constTypes)
}

// globalUse checks a reference to a global, as a callee or as data.
func globalUse(g *ir.Global) string {
	switch {
	case g == nil:
		return "uses a global that is not defined"
	case g.IsRemoved():
		return "uses " + globalName(g) + ", which has been removed from the module"
	}
	return ""
}

func (c *valueChecker) constantRules(v ir.Value) string {
	m := c.m
	t, operands, kind := m.ConstType(v), m.ConstOperands(v), m.ConstKind(v)
	if !c.is(t, firstClass) {
		return c.say("a constant cannot have type %v", t)
	}
	switch kind {
	case ir.ConstInt:
		return unless(m.IsInt(t) || m.IsByte(t), "an integer constant needs an integer or byte type")
	case ir.ConstFloat:
		return unless(t.IsFloat(), "a floating-point constant needs a floating-point type")
	case ir.ConstGlobal:
		g := m.GlobalOf(v)
		if message := globalUse(g); message != "" {
			return message
		}
		if g.Function().IntrinsicID().IsKnown() && !isARCFunction(g.Function()) {
			return "intrinsic " + globalName(g) + " can only be called: it has no address"
		}
		if g.IsStructorList() || g.IsUsedList() {
			return globalName(g) + " is for the linker, and cannot be used"
		}
	case ir.ConstAsm:
		return "inline assembly can only be called"
	case ir.ConstAggregate:
		return c.aggregate(t, operands)
	case ir.ConstSplat:
		return unless(c.isVector(t) && len(operands) == 1 && m.ConstType(operands[0]) == m.Elem(t),
			"a splat needs a vector type and one value of its element type")
	case ir.ConstExpr:
		return c.expression(m.ExprOf(v))
	case ir.ConstBlockAddress:
		f, b := m.AddressedBlock(v)
		return unless(f != nil && (c.functionOnly && f != c.f || int(b) < f.NumBlocks() && f.IsLive(b)),
			"blockaddress names a block that is not in its function")
	case ir.ConstDSOLocal, ir.ConstNoCFI:
		if len(operands) != 1 || m.GlobalOf(operands[0]) == nil || m.ConstType(operands[0]) != t {
			return "dso_local_equivalent and no_cfi need one global of their own type"
		}
		return unless(kind == ir.ConstNoCFI || m.Kind(m.GlobalOf(operands[0]).ValueType) == ir.KindFunction,
			"dso_local_equivalent needs a function")
	case ir.ConstPtrAuth:
		return c.signedPointer(t, operands)
	}
	return ""
}

func (c *valueChecker) aggregate(t ir.Type, elems []ir.Value) string {
	m := c.m
	if !m.IsAggregate(t) && !c.isVector(t) || m.IsScalable(t) || m.IsOpaque(t) {
		return c.say("a constant of type %v cannot be a list of elements", t)
	}
	count := m.Len(t)
	if m.Kind(t) == ir.KindStruct {
		count = uint64(len(m.Fields(t)))
	}
	if uint64(len(elems)) != count {
		return c.say("a constant of type %v has %d elements", t, len(elems))
	}
	members, want := m.Fields(t), ir.Type(0) // an array or a vector has one
	for n, elem := range elems {
		if n < len(members) {
			want = members[n]
		}
		if got := c.constTypes[elem.Index()]; got != want {
			return c.say("element %d of a constant is %v, not %v", n, got, want)
		}
	}
	return ""
}

func (c *valueChecker) expression(e ir.Expr) string {
	switch op := e.Op; {
	case op >= ir.OpFNeg && op <= ir.OpPtrToAddr, op == ir.OpGetElementPtr, op == ir.OpICmp, op == ir.OpFCmp,
		op == ir.OpSelect, op >= ir.OpExtractElement && op <= ir.OpInsertValue:
	default:
		return "a constant expression has an operation that is not allowed in one"
	}
	types := make([]ir.Type, 0, 8)
	for _, v := range e.Operands {
		types = append(types, c.m.ConstType(v))
	}
	if e.InRange != 0 && (!c.isConst(e.InRange) || len(c.m.ConstOperands(e.InRange)) != 2) || e.InRangeOperand >= max(len(types), 1) {
		return "a constant getelementptr has a malformed inrange"
	}
	if e.Op == ir.OpGetElementPtr && c.is(e.Elem, scalable) && c.m.Dialect.Version >= 19 {
		return "a constant getelementptr cannot index a scalable type"
	}
	info := ir.Info{Op: e.Op, Pred: e.Pred, Flags: e.Flags, Type: e.Type, Elem: e.Elem}
	message := operandCount(e.Op, len(types))
	if message == "" {
		message = cmp.Or(c.operation(&info, e.Operands, types), c.flags(&info))
	}
	return unless(message == "", "in a constant expression, "+message)
}

func (c *valueChecker) signedPointer(t ir.Type, operands []ir.Value) string {
	m := c.m
	if len(operands) < 2 || len(operands) > 5 {
		return "ptrauth takes from two to five operands"
	}
	for n, v := range operands {
		isInt, got := m.ConstKind(v) == ir.ConstInt, m.ConstType(v)
		switch {
		case n == 0 && (got != t || !m.IsPointer(t)):
			return "ptrauth signs a pointer of its own type"
		case n == 1 && (!isInt || got != ir.I32):
			return "the key of ptrauth must be an i32 constant"
		case n == 2 && (!isInt || got != ir.I64):
			return "the discriminator of ptrauth must be an i64 constant"
		case n > 2 && !m.IsPointer(got):
			return "the address discriminator and deactivation symbol of ptrauth must be pointers"
		}
	}
	return ""
}

// intOf returns the unsigned value of metadata that is an integer constant.
func (c *valueChecker) intOf(md ir.MD) (uint64, bool) { return c.m.UintValue(md.Const()) }

func (c *valueChecker) isIntMD(md ir.MD) bool {
	return c.m.ConstKind(md.Const()) == ir.ConstInt && c.m.IsInt(c.m.ConstType(md.Const()))
}

// bigOf returns the signed value of an integer constant.
func (c *valueChecker) bigOf(v ir.Value) *big.Int {
	words := c.m.IntWords(v)
	n := big.NewInt(int64(words[len(words)-1]))
	for _, word := range slices.Backward(words[:len(words)-1]) {
		n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(word))
	}
	return n
}

// stripCastsAndAliases returns the constant that a pointer stands for, or 0 if aliases go on for too long.
func (c *valueChecker) stripCastsAndAliases(v ir.Value) ir.Value {
	for range ir.MaxNesting {
		if c.constant(v) != "" {
			return 0
		}
		v = c.m.StripConstCasts(v)
		g := c.m.GlobalOf(v)
		if g == nil || g.Kind() != ir.GlobalAlias {
			return v
		}
		v = g.Init
	}
	return 0
}
