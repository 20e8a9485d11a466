package bitcode

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
)

// longestSpelledSplat is the longest vector of one number that is written element by element, as every release reads it.
const longestSpelledSplat = 1 << 16

// lowered returns the constant that bitcode holds in place of v, which is mostly v itself.
func lowered(m *ir.Module, v ir.Value) ir.Value {
	switch t := m.ConstType(v); m.ConstKind(v) {
	case ir.ConstSplat:
		elem := m.ConstOperands(v)[0]
		switch {
		case m.IsScalable(t):
			inserted := m.ConstExpr(ir.Expr{Op: ir.OpInsertElement, Type: t, Operands: []ir.Value{m.Poison(t), elem, m.Int(ir.I64, 0)}})
			mask := m.Zero(m.WithScalar(t, ir.I32))
			return m.ConstExpr(ir.Expr{Op: ir.OpShuffleVector, Type: t, Operands: []ir.Value{inserted, m.Poison(t), mask}})
		case m.Len(t) <= longestSpelledSplat:
			return m.Aggregate(t, slices.Repeat([]ir.Value{elem}, int(m.Len(t)))...)
		}
		require(isNumber(m, elem), "a splat of more than 65536 elements is not of a number")
	case ir.ConstPtrAuth:
		if operands := m.ConstOperands(v); len(operands) < 4 {
			defaults := []ir.Value{m.Zero(ir.I64), m.Zero(ir.Ptr)}
			return m.Compound(ir.ConstPtrAuth, t, slices.Concat(operands, defaults[len(operands)-2:])...)
		}
	case ir.ConstBlockAddress:
		// As in LLVM, the address of a block that is gone is some pointer that is not null.
		if f, b := m.AddressedBlock(v); f.IsDeclaration() || !f.IsLive(b) {
			return m.ConstExpr(ir.Expr{Op: ir.OpIntToPtr, Type: t, Operands: []ir.Value{m.Int(ir.I32, 1)}})
		}
	}
	return v
}

func isNumber(m *ir.Module, v ir.Value) bool {
	kind := m.ConstKind(v)
	return kind == ir.ConstInt || kind == ir.ConstFloat
}

// findData notes whether an aggregate is a list of numbers that its record holds in place.
func (c *constantNumbering) findData(v ir.Value) {
	m := c.m
	t, elems := m.ConstType(v), m.ConstOperands(v)
	if m.Kind(t) == ir.KindStruct || len(elems) == 0 || !isDataElement(m.Elem(t)) {
		return
	}
	c.numeric.Grow(m.NumConsts())
	for _, elem := range elems {
		if !c.numeric.Has(elem.Index()) {
			if !isNumber(m, elem) {
				return
			}
			c.numeric.Add(elem.Index())
		}
	}
	c.numeric.Add(v.Index())
}

func (c *constantNumbering) isData(aggregate ir.Value) bool { return c.numeric.Has(aggregate.Index()) }

func isDataElement(t ir.Type) bool {
	return t >= ir.I8 && t <= ir.I64 || t >= ir.Half && t <= ir.Double
}

// parts returns the values that a lowered constant's record names by number.
func (c *constantNumbering) parts(v ir.Value) []ir.Value {
	m := c.m
	if kind := m.ConstKind(v); kind < ir.ConstAggregate || kind == ir.ConstSplat || kind == ir.ConstAggregate && c.isData(v) {
		return nil
	}
	return m.ConstOperands(v)
}

// A constantNumbering numbers values, each constant after its parts.
type constantNumbering struct {
	m       *ir.Module
	numbers []uint32 // from 1, by the constant's Index
	count   uint32
	list    []ir.Value // the constants to write
	// numeric has the aggregates that are only numbers, and the numbers in them.
	numeric bitset.Set
	added   []ir.Value // those, and the ones that they are lowered from
}

// fork returns a copy that a function's constants can be added to.
func (c *constantNumbering) fork() constantNumbering {
	return constantNumbering{m: c.m, numbers: slices.Clone(c.numbers), count: c.count, numeric: c.numeric}
}

// add numbers a constant. The recursion is bounded by ir.MaxNesting.
func (c *constantNumbering) add(v ir.Value) {
	if c.numbers[v.Index()] != 0 {
		return
	}
	c.added = append(c.added, v)
	if kind := c.m.ConstKind(v); kind >= ir.ConstAggregate {
		if held := lowered(c.m, v); held != v {
			c.add(held)
			c.numbers[v.Index()] = c.numbers[held.Index()]
			return
		}
		for _, part := range c.parts(v) {
			c.add(part)
		}
	} else if kind == ir.ConstGlobal {
		fail("@%s is used, but is not in the module", c.m.GlobalOf(v).Name())
	}
	c.count++
	c.list, c.numbers[v.Index()] = append(c.list, v), c.count
}

// forget takes back what was added since the fork, and goes on from a count.
func (c *constantNumbering) forget(count uint32) {
	for _, v := range c.added {
		c.numbers[v.Index()] = 0
	}
	c.list, c.added, c.count = c.list[:0], c.added[:0], count
}

func (e *encoder) constantID(v ir.Value) uint64 { return uint64(e.values.numbers[v.Index()] - 1) }

func (e *encoder) pushConstants(values ...ir.Value) {
	for _, v := range values {
		e.push(e.constantID(v))
	}
}

func (e *encoder) pushTypedConstant(v ir.Value) { e.push(e.typeID(e.m.ConstType(v)), e.constantID(v)) }

func (e *encoder) writeConstants(list []ir.Value) {
	b := e.open(blockConstants)
	var current ir.Type
	for _, v := range list {
		if t := e.m.ConstType(v); t != current {
			current = t
			e.record(constSetType, e.typeID(t))
		}
		e.writeConstant(v)
	}
	e.close(b)
}

func (e *encoder) writeConstant(v ir.Value) {
	m := e.m
	switch operands := m.ConstOperands(v); m.ConstKind(v) {
	case ir.ConstInt:
		narrow, wide := uint64(constInt), uint64(constWideInt)
		if m.IsByte(m.ConstType(v)) {
			narrow, wide = constByte, constWideByte
		}
		if n, ok := m.IntValue(v); ok && m.Bits(m.ConstType(v)) <= 64 {
			e.record(narrow, fromSigned(n))
			break
		}
		e.pushWords(m.IntWords(v), m.Bits(m.ConstType(v)))
		e.emit(wide)
	case ir.ConstFloat:
		e.pushFloat(v)
		e.emit(constFloat)
	case ir.ConstZero:
		e.emit(constZero)
	case ir.ConstUndef:
		e.emit(constUndef)
	case ir.ConstPoison:
		e.emit(constPoison)
	case ir.ConstBytes:
		e.writeBytes(m.BytesValue(v))
	case ir.ConstAsm:
		a := m.AsmOf(v)
		e.push(e.typeID(a.Type), bit(a.SideEffect)|bit(a.AlignStack)<<1|bit(a.Intel)<<2|bit(a.Throw)<<3, uint64(len(a.Text)))
		e.pushText(a.Text)
		e.push(uint64(len(a.Constraints)))
		e.emitText(constAsm, a.Constraints)
	case ir.ConstAggregate:
		e.writeAggregate(v, operands)
	case ir.ConstSplat:
		e.writeConstant(operands[0])
	case ir.ConstBlockAddress:
		f, b := m.AddressedBlock(v)
		e.pushTypedConstant(operands[0])
		e.record(constBlockAddress, uint64(e.addressedBlock[f][b]))
	case ir.ConstDSOLocal:
		e.pushTypedConstant(operands[0])
		e.emit(constDSOLocal)
	case ir.ConstNoCFI:
		e.pushTypedConstant(operands[0])
		e.emit(constNoCFI)
	case ir.ConstPtrAuth:
		e.pushConstants(operands...)
		e.emit(constPtrAuth + bit(len(operands) > 4))
	case ir.ConstExpr:
		e.emit(e.pushExpression(m.ExprOf(v)))
	}
}

func (e *encoder) pushFloat(v ir.Value) {
	switch low, high := e.m.FloatBits(v); e.m.ConstType(v) {
	case ir.X86FP80:
		e.push(high<<48|low>>16, low&0xffff)
	case ir.FP128, ir.PPCFP128:
		e.push(low, high)
	default:
		e.push(low)
	}
}

func (e *encoder) writeBytes(s string) {
	switch {
	case strings.TrimLeft(s, "\x00") == "":
		e.emit(constZero)
	case strings.IndexByte(s, 0) == len(s)-1:
		e.emitText(constCString, s[:len(s)-1])
	default:
		e.emitText(constString, s)
	}
}

func (e *encoder) writeAggregate(v ir.Value, elems []ir.Value) {
	switch {
	case len(elems) == 0 && e.m.Kind(e.m.ConstType(v)) == ir.KindArray:
		e.emit(constPoison) // as LLVM reads "[]"
	case len(elems) == 0:
		e.emit(constZero)
	case !e.values.isData(v):
		e.pushConstants(elems...)
		e.emit(constAggregate)
	default:
		t := e.m.ConstType(elems[0])
		mask := uint64(1)<<e.m.Bits(t) - 1
		e.ops = slices.Grow(e.ops, len(elems))
		for _, elem := range elems {
			if n, ok := e.m.IntValue(elem); ok {
				e.ops = append(e.ops, uint64(n)&mask)
			} else {
				e.pushFloat(elem)
			}
		}
		e.emit(constData)
	}
}

// flagsOf returns the flags of an operation as its record holds them.
func flagsOf(op ir.Opcode, flags ir.Flags) (packed uint64) {
	if flags &= op.AllowedFlags(); flags == 0 {
		return 0
	}
	for i, flag := range &flagBits[op] {
		// The bit for all of fast math is older than any release that is written for.
		if flags&flag != 0 && flag != ir.FastMath {
			packed |= 1 << i
		}
	}
	return packed
}

// pushExpression returns the code of the record.
func (e *encoder) pushExpression(x ir.Expr) uint64 {
	operands := x.Operands
	switch op := x.Op; {
	case op == ir.OpGetElementPtr:
		return e.pushConstantGEP(x)
	case op.IsCast():
		e.push(uint64(op.Code()))
		e.pushTypedConstant(operands[0])
		return constCast
	case op.IsBinary(), op == ir.OpFNeg:
		e.push(uint64(op.Code()))
		if e.pushConstants(operands...); op == ir.OpFNeg {
			return constUnary
		}
		e.pushUnlessZero(flagsOf(op, x.Flags))
		return constBinary
	case op == ir.OpSelect:
		e.pushConstants(operands...)
		return constSelect
	case op == ir.OpICmp, op == ir.OpFCmp:
		e.pushTypedConstant(operands[0])
		e.push(e.constantID(operands[1]), uint64(x.Pred))
		return constCompare
	case op == ir.OpExtractElement:
		e.pushTypedConstant(operands[0])
		e.pushTypedConstant(operands[1])
		return constExtractElement
	case op == ir.OpInsertElement:
		e.pushConstants(operands[:2]...)
		e.pushTypedConstant(operands[2])
		return constInsertElement
	case op == ir.OpShuffleVector && x.Type == e.m.ConstType(operands[0]):
		e.pushConstants(operands...)
		return constShuffle
	case op == ir.OpShuffleVector:
		e.pushTypedConstant(operands[0])
		e.pushConstants(operands[1:]...)
		return constResizingShuffle
	}
	fail("no release of LLVM has a record for a constant %v", x.Op)
	return 0
}

func (e *encoder) pushConstantGEP(x ir.Expr) (code uint64) {
	flags := flagsOf(x.Op, x.Flags)
	e.push(e.typeID(x.Elem))
	switch {
	case x.InRange != 0:
		code = constRangedGEP
		e.push(flags)
		e.pushRanges(e.m.Layout().IndexType(e.m.Scalar(x.Type)), x.InRange)
	case x.Flags&^ir.InBounds != 0:
		code = constFlaggedGEP
		e.push(flags)
	case x.InRangeOperand != 0:
		code = constMarkedGEP
		e.push(uint64(x.InRangeOperand-1)<<1 | flags)
	case x.Flags != 0:
		code = constInBoundsGEP
	default:
		code = constPlainGEP
	}
	for _, v := range x.Operands {
		e.pushTypedConstant(v)
	}
	return code
}
