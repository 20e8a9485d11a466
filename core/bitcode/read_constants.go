package bitcode

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/hoststack"
)

const (
	noSuchValue  = malformed("a record names a value that is not defined")
	wrongType    = malformed("an operand has the wrong type")
	wrongLiteral = malformed("a constant does not fit its type")
)

// constantState holds the constants of a block that are made of others, which may come later in it.
type constantState struct {
	extents   []extent // by value number, up to the last constant
	compounds []compound
	saved     []uint64   // their operands
	parts     []ir.Value // a stack of the operands of those being made
	nesting   int
	stack     hoststack.Guard
}

type compound struct {
	value      int
	code       uint64
	start, end int // in saved
	begun      bool
}

func (d *decoder) addConstant(v ir.Value, t ir.Type, e extent) {
	d.values, d.valueTypes, d.extents = append(grow.Room(d.values, 1), v), append(grow.Room(d.valueTypes, 1), t), append(grow.Room(d.extents, 1), e)
}

func (d *decoder) readConstants() {
	// A function's arguments come before its constants.
	d.extents = append(d.extents, make([]extent, len(d.values)-len(d.extents))...)
	d.compounds, d.saved = d.compounds[:0], d.saved[:0]
	t, pointee := ir.I32, ir.Type(0)
	for d.next() {
		if d.code == constSetType {
			t = d.valueType()
			pointee = d.pointee(d.lastType)
			continue
		}
		if v := d.simpleConstant(t, pointee); v != 0 {
			d.finish()
			d.addConstant(v, t, extent{})
			d.notePointee(pointee)
			continue
		}
		// Until it is made, a compound's extent says where it is in the list.
		d.addConstant(0, t, extent{size: uint32(len(d.compounds))})
		d.notePointee(pointee)
		d.compounds = append(grow.Room(d.compounds, 1), compound{value: len(d.values) - 1, code: d.code, start: len(d.saved), end: len(d.saved) + len(d.ops)})
		d.saved = append(grow.Room(d.saved, len(d.ops)), d.ops...)
	}
	for i := range d.compounds {
		if c := &d.compounds[i]; !c.begun {
			d.makeCompound(c)
		}
	}
}

// simpleConstant returns a constant that names no other, or 0 if the record is of another kind.
func (d *decoder) simpleConstant(t, pointee ir.Type) ir.Value {
	m := d.m
	switch d.code {
	case constZero:
		return d.loader.Zero(t)
	case constUndef:
		return m.Undef(t)
	case constPoison:
		return m.Compound(ir.ConstPoison, t)
	case constInt, constWideInt, constByte, constWideByte, constFloat:
		scalar := m.Scalar(t)
		v := d.number(scalar)
		if scalar != t {
			return m.Compound(ir.ConstSplat, t, v)
		}
		return v
	case constString, constCString:
		if d.code == constCString {
			d.ops = append(d.ops, 0)
		}
		require(m.Kind(t) == ir.KindArray && m.Len(t) == uint64(len(d.ops)), wrongLiteral)
		if m.Elem(t) != ir.I8 {
			require(m.Elem(t) == m.ByteType(8), wrongLiteral)
			return d.loader.ByteArray(d.text(d.takeRest()))
		}
		return m.Bytes(d.text(d.takeRest()))
	case constData:
		return d.dataConstant(t)
	case constAsm, constUnwindingAsm, constDialectAsm, constOldestAsm:
		a := ir.Asm{Type: pointee} // as the older records have it
		if d.code == constAsm {
			a.Type = d.functionType()
		}
		require(m.Kind(a.Type) == ir.KindFunction, wrongLiteral)
		bits := d.take()
		a.SideEffect, a.AlignStack, a.Intel, a.Throw = bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0
		a.Text, a.Constraints = d.text(d.takeMany(d.take())), d.text(d.takeMany(d.take()))
		require(t == ir.Ptr, wrongLiteral)
		return m.InlineAsm(a)
	}
	return 0
}

func (d *decoder) number(t ir.Type) ir.Value {
	m := d.m
	if d.code != constFloat {
		require(d.code < constByte && m.IsInt(t) || d.code >= constByte && m.IsByte(t), wrongLiteral)
		if d.code == constInt || d.code == constByte {
			// One word is never sign-extended past 64 bits: Zig writes "i128 18446744073709551615" as -1.
			n := toSigned(d.take())
			if n < 0 && m.Bits(t) > 64 {
				return m.WideInt(t, []uint64{uint64(n), 0})
			}
			return d.loader.Int(t, n)
		}
		return d.wideInt(t, d.takeRest())
	}
	require(t.IsFloat(), wrongLiteral)
	first := d.take()
	switch t {
	case ir.X86FP80:
		return m.FloatFromBits(t, first<<16|d.take()&0xffff, first>>48)
	case ir.FP128, ir.PPCFP128:
		return m.FloatFromBits(t, first, d.take())
	}
	return d.narrowFloat(t, first)
}

func (d *decoder) narrowFloat(t ir.Type, bits uint64) ir.Value {
	return d.m.FloatFromBits(t, bits&(1<<d.m.Bits(t)-1), 0)
}

// wideInt returns the integer whose words, less any zeros at the top, are the operands.
func (d *decoder) wideInt(t ir.Type, ops []uint64) ir.Value {
	words := make([]uint64, len(ops)+1)
	for i, op := range ops {
		words[i] = uint64(toSigned(op))
	}
	return d.m.WideInt(t, words)
}

func (d *decoder) dataConstant(t ir.Type) ir.Value {
	m := d.m
	require((m.Kind(t) == ir.KindArray || m.Kind(t) == ir.KindVector && !m.IsScalable(t)) && m.Len(t) == uint64(len(d.ops)), wrongLiteral)
	elem := m.Elem(t)
	require(isDataElement(elem) || m.IsByte(elem) && isDataElement(m.IntType(m.Bits(elem))), wrongLiteral)
	base := len(d.parts)
	d.parts = slices.Grow(d.parts, len(d.ops))
	for _, n := range d.takeRest() {
		if elem.IsFloat() {
			d.parts = append(d.parts, d.narrowFloat(elem, n))
		} else {
			d.parts = append(d.parts, d.loader.Int(elem, int64(n)))
		}
	}
	v := d.aggregate(t, d.parts[base:])
	d.parts = d.parts[:base]
	return v
}

// aggregate spells a uniform vector as the module's dialect does.
func (d *decoder) aggregate(t ir.Type, elems []ir.Value) ir.Value {
	m := d.m
	if m.Kind(t) == ir.KindVector && d.spellsSplat(elems[0]) && !slices.ContainsFunc(elems, func(v ir.Value) bool { return v != elems[0] }) {
		return m.Compound(ir.ConstSplat, t, elems[0])
	}
	return m.Aggregate(t, elems...)
}

func (d *decoder) spellsSplat(elem ir.Value) bool {
	return d.m.Dialect.Version >= ir.VersionSplat && isNumber(d.m, elem)
}

// makeCompound makes a constant, after those that it is made of. The recursion is bounded by ir.MaxNesting.
func (d *decoder) makeCompound(c *compound) {
	require(!c.begun, "a constant is a part of itself")
	require(d.nesting <= ir.MaxNesting, "a constant nests more than 1000 deep")
	c.begun = true
	d.nesting++
	d.stack.Step()
	outer := d.ops
	d.ops = d.saved[c.start:c.end]
	b := compoundBuilder{decoder: d, t: d.valueTypes[c.value], base: len(d.parts)}
	v := b.build(c.code)
	d.finish()
	require(d.m.ConstType(v) == b.t, wrongLiteral)
	d.values[c.value], d.extents[c.value] = v, b.extent
	d.ops, d.parts = outer, d.parts[:b.base]
	d.nesting--
}

// A compoundBuilder gathers the operands of one constant.
type compoundBuilder struct {
	*decoder
	t      ir.Type
	base   int // in parts
	extent extent
}

// part takes an operand, which must have the type want unless that is 0, and returns its type.
func (b *compoundBuilder) part(want ir.Type) ir.Type {
	n := b.take()
	if entry(b.values, n, noSuchValue) == 0 {
		b.makeCompound(&b.compounds[b.extents[n].size])
	}
	v, t := b.values[n], b.valueTypes[n]
	require(v.IsConst() && (t != ir.Ptr || b.m.ConstKind(v) != ir.ConstAsm), "a constant has an operand that is not a constant")
	require(want == 0 || want == t, wrongType)
	b.extent.include(b.extents[n])
	b.parts = append(b.parts, v)
	return t
}

// typedPart takes a type and an operand. LLVM ignores the type, and so writers such as Zig's give any.
func (b *compoundBuilder) typedPart() ir.Type {
	b.anyType()
	return b.part(0)
}

func (b *compoundBuilder) untypedParts(n int) {
	for range n {
		b.part(0)
	}
}

func (b *compoundBuilder) operands() []ir.Value { return b.parts[b.base:] }

func (b *compoundBuilder) build(code uint64) ir.Value {
	m, t := b.m, b.t
	switch code {
	case constAggregate:
		n := uint64(len(b.ops))
		require(m.Member(t, n) == 0 && !m.IsScalable(t) && (n > 0 || m.IsAggregate(t)), wrongLiteral)
		for i := range n {
			member := m.Member(t, i)
			require(member != 0, wrongLiteral)
			b.part(member)
		}
		return b.aggregate(t, b.operands())
	case constBlockAddress:
		b.typedPart()
		return b.blockAddress(m.FunctionOf(b.operands()[0]), b.take())
	case constDSOLocal, constNoCFI:
		require(b.typedPart() == t && m.GlobalOf(b.operands()[0]) != nil, wrongType)
		if code == constNoCFI {
			return m.Compound(ir.ConstNoCFI, t, b.operands()...)
		}
		return m.Compound(ir.ConstDSOLocal, t, b.operands()...)
	case constPtrAuth, constLongPtrAuth:
		return b.ptrAuth(code == constLongPtrAuth)
	}
	e := b.expression(code)
	e.Type, e.Operands = t, b.operands()
	require(m.ExprType(e) == t, wrongType)
	if elem := b.splatOf(&e); elem != 0 {
		return m.Compound(ir.ConstSplat, t, elem)
	}
	return m.ConstExpr(e)
}

func (d *decoder) blockAddress(f *ir.Function, block uint64) ir.Value {
	require(f != nil && block > 0 && block < 1<<31, "a blockaddress names no function, or its entry block")
	d.lock.Lock()
	defer d.lock.Unlock()
	ref := blockRef{f, ir.Block(block + 1)}
	if d.addresses[ref] == 0 {
		d.addresses[ref] = d.loader.BlockAddress(f.Value())
	}
	return d.addresses[ref]
}

func (b *compoundBuilder) ptrAuth(long bool) ir.Value {
	m := b.m
	require(m.IsPointer(b.part(b.t)), wrongType)
	b.part(ir.I32)
	b.part(ir.I64)
	require(m.IsPointer(b.part(0)) && (!long || m.IsPointer(b.part(0))), wrongType)
	operands := b.operands()
	require(m.ConstKind(operands[1]) == ir.ConstInt && m.ConstKind(operands[2]) == ir.ConstInt, wrongType)
	for len(operands) > 2 && m.IsZero(operands[len(operands)-1]) {
		operands = operands[:len(operands)-1]
	}
	return m.Compound(ir.ConstPtrAuth, b.t, operands...)
}

// splatOf returns the element that an expression repeats, if it is how bitcode holds a scalable splat.
func (b *compoundBuilder) splatOf(e *ir.Expr) ir.Value {
	m := b.m
	if e.Op != ir.OpShuffleVector || !m.IsZero(e.Operands[2]) || m.ConstKind(e.Operands[0]) != ir.ConstExpr {
		return 0
	}
	insert := m.ExprOf(e.Operands[0])
	if insert.Op != ir.OpInsertElement || !m.IsZero(insert.Operands[2]) || !b.spellsSplat(insert.Operands[1]) {
		return 0
	}
	return insert.Operands[1]
}

func (b *compoundBuilder) expression(code uint64) (e ir.Expr) {
	switch code {
	case constUnary:
		atMost(b.take(), 0, "unary operation")
		e.Op = ir.OpFNeg
		b.untypedParts(1)
	case constBinary:
		e.Op = b.binaryOpcode(b.t)
		b.untypedParts(2)
		e.Flags = b.flags(e.Op)
	case constCast:
		e.Op = b.castOpcode()
		if from := b.typedPart(); e.Op == ir.OpBitCast && from != b.t && b.m.IsPointer(from) && b.m.IsPointer(b.t) {
			// Clang 16 and older cast a blockaddress to another address space so, and LLVM reads it through an integer.
			e.Op, b.operands()[0] = ir.OpIntToPtr, b.m.ConstExpr(ir.Expr{Op: ir.OpPtrToInt, Type: ir.I64, Operands: b.operands()})
		}
	case constSelect:
		e.Op = ir.OpSelect
		b.untypedParts(3)
	case constExtractElement:
		e.Op = ir.OpExtractElement
		b.typedPart()
		b.typedPart()
	case constInsertElement:
		e.Op = ir.OpInsertElement
		b.untypedParts(2)
		b.typedPart()
	case constResizingShuffle:
		b.anyType()
		fallthrough
	case constShuffle:
		e.Op = ir.OpShuffleVector
		b.untypedParts(3)
	case constCompare:
		e.Op, e.Pred = b.predicate(b.part(b.typedPart()))
	case constPlainGEP, constInBoundsGEP, constMarkedGEP, constRangedGEP, constFlaggedGEP:
		return b.getElementPtr(code)
	default:
		unknown("constant record", code)
	}
	return e
}

func (b *compoundBuilder) getElementPtr(code uint64) ir.Expr {
	m := b.m
	e := ir.Expr{Op: ir.OpGetElementPtr, Elem: b.valueType()}
	switch code {
	case constInBoundsGEP:
		e.Flags = ir.InBounds
	case constMarkedGEP:
		bits := b.take()
		require(bits>>1 < uint64(len(b.ops)/2), wrongLiteral)
		e.Flags, e.InRangeOperand = bitIf(bits&1 != 0, ir.InBounds), int(bits>>1)+1
	case constFlaggedGEP:
		e.Flags = b.flags(e.Op)
	case constRangedGEP:
		e.Flags = b.flags(e.Op)
		ends := m.ConstOperands(b.ranges(1))
		low, lowFits := m.IntValue(ends[0])
		high, highFits := m.IntValue(ends[1])
		require(lowFits && highFits && low < high, wrongLiteral)
		e.InRange = m.Aggregate(m.ArrayType(2, ir.I64), m.Int(ir.I64, low), m.Int(ir.I64, high))
	}
	for b.typedPart(); len(b.ops) > 0; {
		b.typedPart()
	}
	return e
}
