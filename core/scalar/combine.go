package scalar

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// A combiner is instcombine. It simplifies one instruction at a time, and then looks again at
// those next to it, until none changes. It leaves control flow alone.
//
// Each of its simplify methods returns 0 if it can do nothing, the instruction itself if it
// changed or erased that, and otherwise a value to replace it with.
type combiner struct {
	body
	rules  *[ir.NumOpcodes]*ruleIndex
	work   []ir.Inst
	queued []bool
}

func (c *combiner) run(u *pass.Unit) {
	c.open(u)
	f := c.f
	c.rules = rulesByOpcode()
	order := c.reachableCFG().ReversePostorder()
	c.queued, c.work = grow.Zeroed(c.queued, f.NumInsts()), grow.Room(c.work[:0], f.NumInsts())
	for _, b := range slices.Backward(order) {
		for i := f.Last(b); i != 0; i = f.Prev(i) {
			if !f.Op(i).IsDebug() {
				c.work, c.queued[i] = append(c.work, i), true
			}
		}
	}
	changes := 0
	for len(c.work) > 0 {
		i := grow.Pop(&c.work)
		if c.queued[i] = false; f.Op(i) != ir.OpNone && c.visit(i) {
			changes++
		}
	}
	c.count("instructions combined or removed", changes)
}

func (c *combiner) push(i ir.Inst) {
	if c.queued = grow.Cover(c.queued, int(i)); i != 0 && !c.queued[i] {
		c.work, c.queued[i] = append(c.work, i), true
	}
}

func (c *combiner) pushUsers(i ir.Inst) {
	for use := range c.f.Uses(i.Value()) {
		c.push(use.User)
	}
}

func (c *combiner) visit(i ir.Inst) bool {
	f := c.f
	if f.Info(i).Type != ir.Void && !f.HasUses(i.Value()) && !transform.HasSideEffects(f, i) {
		c.erase(i)
		return true
	}
	firstNew := ir.Inst(f.NumInsts())
	v := c.simplify(i)
	switch {
	case v == 0:
		return false
	case v == i.Value():
		c.pushUsers(i)
		c.push(i)
	default:
		if v.Inst() >= firstNew && f.HasNames() {
			f.SetName(v, f.NameOf(i.Value()))
		}
		c.pushUsers(i)
		f.ReplaceAllUses(i.Value(), v)
		c.erase(i)
	}
	for made := ir.Inst(f.NumInsts()) - 1; made >= firstNew; made-- {
		c.push(made)
	}
	return true
}

// erase removes an instruction, whose operands may be dead afterwards.
func (c *combiner) erase(i ir.Inst) ir.Value {
	for _, v := range c.f.Operands(i) {
		c.push(v.Inst())
	}
	transform.EraseKeepingDebugInfo(c.f, i)
	return i.Value()
}

// setOperand changes an instruction in place.
func (c *combiner) setOperand(i ir.Inst, n int, v ir.Value) ir.Value {
	c.push(c.f.Operand(i, n).Inst())
	c.f.SetOperand(i, n, v)
	return i.Value()
}

func (c *combiner) simplify(i ir.Inst) ir.Value {
	f := c.f
	op, operands := f.Op(i), f.Operands(i)
	if len(operands) > 0 && operands[0].IsConst() && operands[len(operands)-1].IsConst() && !op.IsTerminator() {
		if v := fold.Inst(f, i); v != 0 {
			return v
		}
	}
	switch op {
	case ir.OpBr:
		return c.simplifyBranch(i)
	case ir.OpPhi:
		return c.simplifyPhi(i)
	case ir.OpGetElementPtr:
		return c.simplifyAddress(i)
	case ir.OpLoad:
		return c.simplifyLoad(i)
	case ir.OpCall:
		return c.simplifyCall(i)
	case ir.OpExtractValue:
		return c.simplifyExtract(i)
	case ir.OpInsertValue:
		return c.simplifyInsert(i)
	case ir.OpSelect:
		return c.simplifySelect(i)
	case ir.OpICmp:
		return c.simplifyCompare(i)
	case ir.OpFDiv:
		return c.simplifyFloatDivision(i)
	case ir.OpBitCast, ir.OpPtrToInt:
		return c.simplifyCast(i)
	case ir.OpFreeze:
		if c.isDefined(operands[0]) {
			return operands[0]
		}
	default:
		if c.rules[op] != nil && c.width(f.Info(i).Type) > 0 {
			return c.simplifyInteger(i)
		}
	}
	return 0
}

// swap exchanges two operands.
func (c *combiner) swap(i ir.Inst, a, b int) ir.Value {
	x, y := c.f.Operand(i, a), c.f.Operand(i, b)
	c.f.SetOperand(i, a, y)
	c.f.SetOperand(i, b, x)
	return i.Value()
}

func (c *combiner) simplifyInteger(i ir.Inst) ir.Value {
	op, operands := c.f.Op(i), c.f.Operands(i)
	if isCommutative(op) && operands[0].IsConst() && !operands[1].IsConst() {
		return c.swap(i, 0, 1)
	}
	if op == ir.OpSub && c.op(operands[0]) == ir.OpPtrToInt && c.op(operands[1]) == ir.OpPtrToInt {
		if v := c.subtractPointers(i, c.operand(operands[0], 0), c.operand(operands[1], 0)); v != 0 {
			return v
		}
	}
	if v := c.applyRules(c.rules[op], i); v != 0 {
		return v
	}
	if v := c.foldIntoSelect(i); v != 0 {
		return v
	}
	return c.simplifyBits(i)
}

// simplifyBits uses known bits on the operations that throw some bits of their first operand away.
func (c *combiner) simplifyBits(i ir.Inst) ir.Value {
	info, operands := c.f.Info(i), c.f.Operands(i)
	x, width := operands[0], c.width(info.Type)
	if width > 64 || x.Inst() == 0 {
		return 0
	}
	n, constant := c.m.UintValue(operands[len(operands)-1])
	var wanted uint64
	switch {
	case info.Op == ir.OpZExt && c.op(x) == ir.OpTrunc && c.f.TypeOf(c.operand(x, 0)) == info.Type:
		// Only where the mask then goes, as an extension is the cheaper of the two.
		if whole := c.operand(x, 0); c.known(whole, knownBitsDepth).largest() <= lowBits(c.width(c.f.TypeOf(x))) {
			return whole
		}
		return 0
	case info.Op == ir.OpTrunc:
		wanted = lowBits(width)
	case info.Op == ir.OpAnd && constant:
		wanted = n
	case info.Op == ir.OpLShr && constant:
		wanted = lowBits(width) >> n << n
	default:
		return 0
	}
	switch k := c.known(x, knownBitsDepth); {
	case wanted&^k.zero == 0:
		return c.m.Zero(info.Type)
	case info.Op == ir.OpAnd && k.largest()&^wanted == 0:
		return x
	}
	if simpler := c.demanded(x, wanted); simpler != x {
		info.Flags = 0
		return c.setOperand(i, 0, simpler)
	}
	return 0
}

// foldIntoSelect applies an operation with a constant to both constants of a select.
func (c *combiner) foldIntoSelect(i ir.Inst) ir.Value {
	f, choice := c.f, c.f.Operand(i, 0)
	if c.op(choice) != ir.OpSelect || f.TypeOf(c.operand(choice, 0)) != ir.I1 || f.Op(i) != ir.OpICmp && c.onlyUser(choice) == 0 {
		return 0
	}
	var arms [2]ir.Value
	for n := range arms {
		operands := slices.Clone(f.Operands(i))
		operands[0] = c.operand(choice, 1+n)
		if arms[n] = fold.InstWith(f, i, operands); arms[n] == 0 {
			return 0
		}
	}
	return c.before(i).emit(ir.Info{Op: ir.OpSelect, Type: f.Info(i).Type}, c.operand(choice, 0), arms[0], arms[1])
}

func (c *combiner) simplifyCompare(i ir.Inst) ir.Value {
	info, left, right := c.f.Info(i), c.f.Operand(i, 0), c.f.Operand(i, 1)
	switch {
	case left.IsConst() && !right.IsConst():
		info.Pred = fold.Swapped(info.Pred)
		return c.swap(i, 0, 1)
	case info.Type != ir.I1:
		return 0
	case left == right:
		return c.m.Bool(fold.Holds(info.Pred, 0))
	case c.width(c.f.TypeOf(left)) == 0:
		if v := c.comparePointers(info.Pred, left, right); v != 0 {
			return v
		}
		return c.foldIntoSelect(i)
	case right.IsConst():
		if result, decided := c.decideCompare(info.Pred, left, right); decided {
			return c.m.Bool(result)
		}
	}
	if v := c.applyRules(c.rules[ir.OpICmp], i); v != 0 {
		return v
	}
	return c.foldIntoSelect(i)
}

// invert makes a branch or a select use the opposite condition.
func (c *combiner) invert(i ir.Inst, condition ir.Value) ir.Value {
	if weights := slices.Clone(c.m.NodeOperands(c.f.Attached(i, ir.AttachProf))); len(weights) >= 3 {
		slices.Reverse(weights[len(weights)-2:])
		c.f.Attach(i, ir.AttachProf, c.m.Node(ir.Tuple, weights...))
	}
	c.swap(i, 1, 2)
	return c.setOperand(i, 0, condition)
}

func (c *combiner) simplifyBranch(i ir.Inst) ir.Value {
	if condition := c.negated(c.f.Operand(i, 0)); condition != 0 {
		return c.invert(i, condition)
	}
	return 0
}

func (c *combiner) simplifySelect(i ir.Inst) ir.Value {
	operands := c.f.Operands(i)
	if n, ok := c.m.UintValue(operands[0]); ok {
		return operands[2-n]
	}
	if operands[1] == operands[2] || c.m.ConstKind(operands[2]) == ir.ConstPoison {
		return operands[1]
	}
	for n := 1; n <= 2; n++ {
		if c.m.IsUndefined(operands[n]) && c.isDefined(operands[3-n]) {
			return operands[3-n]
		}
	}
	if condition := c.negated(operands[0]); condition != 0 {
		return c.invert(i, condition)
	}
	if c.width(c.f.Info(i).Type) == 0 {
		return 0
	}
	return c.applyRules(c.rules[ir.OpSelect], i)
}

// simplifyPhi finds a phi's only value. Poison may stand for any value, but undef not for one that may be poison.
func (c *combiner) simplifyPhi(phi ir.Inst) ir.Value {
	var only ir.Value
	var undef, poison bool
	for v := range c.f.Incoming(phi) {
		switch kind := c.m.ConstKind(v); {
		case kind == ir.ConstUndef || kind == ir.ConstPoison:
			undef, poison = undef || kind == ir.ConstUndef, poison || kind == ir.ConstPoison
		case v != phi.Value() && v != only && only != 0:
			return 0
		case v != phi.Value():
			only = v
		}
	}
	switch t := c.f.Info(phi).Type; {
	case only == 0 && undef:
		return c.m.Undef(t)
	case only == 0:
		return c.m.Poison(t)
	case undef && !c.isDefined(only):
		return 0
	case (undef || poison) && only.Inst() != 0 &&
		(c.f.BlockOf(only.Inst()) == c.f.BlockOf(phi) || !c.u.Analyses().DomTree().DominatesPoint(only, c.f.Before(phi))):
		return 0
	}
	return only
}

func (c *combiner) simplifyCast(i ir.Inst) ir.Value {
	op, to, v := c.f.Op(i), c.f.Info(i).Type, c.f.Operand(i, 0)
	switch from := c.f.TypeOf(v); {
	case from == to:
		return v
	case op == ir.OpBitCast && c.op(v) == ir.OpBitCast && c.f.TypeOf(c.operand(v, 0)) == to:
		return c.operand(v, 0)
	case op == ir.OpPtrToInt && c.op(v) == ir.OpIntToPtr && from == ir.Ptr:
		// The other way round would give a pointer the provenance of another.
		if n := c.operand(v, 0); c.f.TypeOf(n) == to && int64(c.width(to)) <= 8*c.sizeOf(ir.Ptr).store {
			return n
		}
	}
	return 0
}

// simplifyFloatDivision multiplies by the reciprocal of a power of two, which is exact.
func (c *combiner) simplifyFloatDivision(i ir.Inst) ir.Value {
	info, divisor := c.f.Info(i), c.f.Operand(i, 1)
	if c.m.ConstKind(divisor) != ir.ConstFloat || !fold.HasDefaultFloats(c.f) {
		return 0
	}
	n, ok := c.m.UintValue(fold.Cast(c.m, ir.OpFPToUI, divisor, ir.I16))
	if !ok || bits.OnesCount64(n) != 1 || fold.Cast(c.m, ir.OpUIToFP, c.m.Int(ir.I16, int64(n)), info.Type) != divisor {
		return 0
	}
	info.Op = ir.OpFMul
	return c.setOperand(i, 1, fold.Binary(c.m, ir.OpFDiv, fold.Cast(c.m, ir.OpUIToFP, c.m.Bool(true), info.Type), divisor))
}

// simplifyExtract looks for the insertvalue that gave a member.
func (c *combiner) simplifyExtract(i ir.Inst) ir.Value {
	whole, path := c.f.Operand(i, 0), c.f.Operands(i)[1:]
	for n := 0; c.op(whole) == ir.OpInsertValue && n < maxLeaves; n++ {
		inserted := c.f.Operands(whole.Inst())[2:]
		if common := min(len(path), len(inserted)); slices.Equal(path[:common], inserted[:common]) {
			if len(path) < len(inserted) {
				break
			}
			if len(path) == len(inserted) {
				return c.operand(whole, 1)
			}
			return c.before(i).emit(ir.Info{Op: ir.OpExtractValue, Type: c.f.Info(i).Type}, append([]ir.Value{c.operand(whole, 1)}, path[common:]...)...)
		}
		whole = c.operand(whole, 0)
	}
	if whole == c.f.Operand(i, 0) {
		return 0
	}
	return c.setOperand(i, 0, whole)
}

// simplifyInsert finds an aggregate that is taken apart and put together again in order, as an exception is.
func (c *combiner) simplifyInsert(i ir.Inst) ir.Value {
	v, t := i.Value(), c.f.Info(i).Type
	var source ir.Value
	for n := fold.NumMembers(c.m, t); n > 0; n, v = n-1, c.operand(v, 0) {
		if c.op(v) != ir.OpInsertValue || c.op(c.operand(v, 1)) != ir.OpExtractValue {
			return 0
		}
		insert, extract := c.f.Operands(v.Inst()), c.f.Operands(c.operand(v, 1).Inst())
		if index, _ := c.m.UintValue(insert[2]); index != n-1 || len(insert) != 3 || !slices.Equal(insert[2:], extract[1:]) ||
			c.f.TypeOf(extract[0]) != t || source != 0 && source != extract[0] {
			return 0
		}
		source = extract[0]
	}
	return source
}
