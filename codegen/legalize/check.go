package legalize

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/grow"
)

// maxOffset is the furthest that a constant address may lie from its symbol, so that every relocation reaches it.
const maxOffset = 1 << 30

// maxInlineBytes is the longest memcpy, memmove or memset that becomes loads and stores.
const maxInlineBytes = 128

// MaxAlignment is the most bytes that a function, a variable, an alloca or a byval argument may be aligned to.
const MaxAlignment = 1 << 28

// RequireAlignment refuses one above the limit.
func RequireAlignment(bytes uint64) {
	if bytes > MaxAlignment {
		refuse.Construct("an alignment of %d bytes; the limit is %d", bytes, MaxAlignment)
	}
}

// A checker tells legal instructions from the rest.
type checker struct {
	shapes
	f       *ir.Function
	intPtr  ir.Type // the integer as wide as a pointer
	verdict []uint8 // for each constant: 0 if it has not been seen, 1 if it is legal, 2 if not
}

// isPlain reports whether a value is not a constant that takes instructions to compute.
func (c *checker) isPlain(v ir.Value) bool {
	if !v.IsConst() {
		return true
	}
	if n := v.Index(); n < len(c.verdict) && c.verdict[n] != 0 {
		return c.verdict[n] == 1
	}
	plain := c.isPlainConstant(v)
	c.verdict = grow.Cover(c.verdict, v.Index())
	if c.verdict[v.Index()] = 2; plain {
		c.verdict[v.Index()] = 1
	}
	return plain
}

func (c *checker) isPlainConstant(v ir.Value) bool {
	m := c.m
	if m.IsPointer(m.ConstType(v)) {
		c.shapeOf(m.ConstType(v)) // refuses a segment, whose null is not address 0
	}
	switch m.ConstKind(v) {
	case ir.ConstInt, ir.ConstFloat, ir.ConstZero, ir.ConstUndef, ir.ConstPoison, ir.ConstBytes, ir.ConstAsm:
		return true
	case ir.ConstAggregate, ir.ConstSplat:
		for _, member := range m.ConstOperands(v) {
			if kind := m.ConstKind(member); kind > ir.ConstBytes {
				return false
			}
		}
		return true
	}
	base, offset, ok := Address(m, v)
	if !ok || base == 0 {
		return ok
	}
	g := m.GlobalOf(base)
	return offset > -maxOffset && offset < maxOffset && (g == nil || g.ThreadLocal == ir.NotThreadLocal)
}

func (c *checker) allPlain(operands []ir.Value) bool {
	for _, v := range operands {
		if !c.isPlain(v) {
			return false
		}
	}
	return true
}

// accepts reports whether an instruction is legal, given that its constants are plain.
func (c *checker) accepts(in *ir.Info, operands []ir.Value) bool {
	if !c.isLegal(in.Type) {
		return false
	}
	switch in.Op {
	case ir.OpLoad:
		return in.Ordering == ir.NotAtomic || c.isAtomic(in, in.Type)
	case ir.OpStore:
		t := c.f.TypeOf(operands[0])
		return c.isLegal(t) && (in.Ordering == ir.NotAtomic || c.isAtomic(in, t))
	case ir.OpBr, ir.OpUnreachable, ir.OpFence, ir.OpPhi, ir.OpFreeze, ir.OpIndirectBr:
		return true
	case ir.OpGetElementPtr:
		c.requireFixedSize(in.Elem)
		return c.acceptsIndices(operands[1:])
	case ir.OpCall, ir.OpInvoke:
		return c.acceptsCall(in, operands)
	case ir.OpRet, ir.OpSwitch, ir.OpICmp, ir.OpFCmp:
		return len(operands) == 0 || c.isLegal(c.f.TypeOf(operands[0]))
	case ir.OpSelect:
		return c.f.TypeOf(operands[0]) == ir.I1
	case ir.OpAlloca:
		c.requireFixedSize(in.Elem)
		RequireAlignment(in.Align.Bytes())
		_, constant := c.m.UintValue(operands[0])
		return constant && c.isLegal(c.f.TypeOf(operands[0])) || c.f.TypeOf(operands[0]) == c.intPtr
	case ir.OpAtomicRMW:
		return c.isAtomic(in, in.Type) && c.rules.Has(Operation{Op: in.Op, Type: in.Type, RMW: in.RMW})
	case ir.OpExtractElement, ir.OpInsertElement:
		t := c.f.TypeOf(operands[0])
		index, ok := c.m.UintValue(operands[len(operands)-1])
		return ok && c.isLegal(t) && index < c.m.Len(t)
	case ir.OpShuffleVector:
		return c.f.TypeOf(operands[0]) == in.Type
	}
	if in.Op.IsCast() {
		return c.acceptsCast(in, c.f.TypeOf(operands[0]))
	}
	return (in.Op.IsBinary() || in.Op == ir.OpFNeg) && c.acceptsArithmetic(in, operands)
}

func (c *checker) requireFixedSize(t ir.Type) {
	if t > ir.Ptr && c.m.Layout().HasScalableSize(t) {
		refuse.Construct("the type %s", text.TypeString(c.m, t))
	}
}

// isAtomic reports whether one instruction can access a value of a type atomically.
func (c *checker) isAtomic(in *ir.Info, t ir.Type) bool {
	return (t >= ir.I8 && t <= ir.I64 || c.m.IsPointer(t)) && (in.Align == 0 || in.Align.Bytes() >= c.m.Layout().StoreSize(t))
}

func (c *checker) acceptsIndices(indices []ir.Value) bool {
	variable := false
	for _, index := range indices {
		if _, constant := c.m.IntValue(index); !constant {
			if variable || c.f.TypeOf(index) != c.intPtr {
				return false
			}
			variable = true
		}
	}
	return true
}

func (c *checker) isVector(t ir.Type) bool { return t > ir.Ptr && c.m.Kind(t) == ir.KindVector }

func (c *checker) acceptsArithmetic(in *ir.Info, operands []ir.Value) bool {
	divides := in.Op == ir.OpUDiv || in.Op == ir.OpSDiv || in.Op == ir.OpURem || in.Op == ir.OpSRem
	if in.Op == ir.OpFRem {
		return false
	}
	if in.Type <= ir.Ptr && !divides {
		return true
	}
	_, constant := Splat(c.m, operands[len(operands)-1])
	if in.Type <= ir.Ptr && (!constant || in.Type < ir.I32) {
		return in.Type >= ir.I32
	}
	return c.rules.Has(Operation{Op: in.Op, Type: in.Type, From: in.Type, Constant: constant})
}

func (c *checker) acceptsCast(in *ir.Info, from ir.Type) bool {
	if !c.isLegal(from) {
		return false
	}
	op := Operation{Op: in.Op, Type: in.Type, From: from}
	if in.Op == ir.OpBitCast {
		return c.isVector(from) == c.isVector(in.Type)
	}
	if c.isVector(from) {
		return c.rules.Has(op)
	}
	switch in.Op {
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return in.Type == c.intPtr
	case ir.OpIntToPtr:
		return from == c.intPtr
	case ir.OpSIToFP, ir.OpUIToFP:
		return from >= ir.I32 && (in.Op == ir.OpSIToFP || c.rules.Has(op))
	case ir.OpFPToSI, ir.OpFPToUI:
		return in.Type >= ir.I32 && (in.Op == ir.OpFPToSI || c.rules.Has(op))
	}
	return true
}

func (c *checker) acceptsCall(in *ir.Info, operands []ir.Value) bool {
	id := c.m.FunctionOf(operands[0]).IntrinsicID()
	if id != ir.NotIntrinsic && in.Op == ir.OpInvoke {
		return false
	}
	if IsIgnored(id) {
		return true
	}
	for _, v := range operands[1:] {
		if !c.isLegal(c.f.TypeOf(v)) {
			return false
		}
	}
	if id == ir.NotIntrinsic {
		for range tiesToMemory(c.m, operands[0]) {
			return false
		}
		return in.Bundles == 0
	}
	return IsIdentity(id) || c.has(id, in.Type, operands[1:])
}

// has reports whether the target has an intrinsic for these arguments, whose types are legal.
func (c *checker) has(id ir.IntrinsicID, result ir.Type, args []ir.Value) bool {
	op := Operation{Op: ir.OpCall, Intrinsic: id, Type: result}
	if len(args) > 0 {
		op.From = c.f.TypeOf(args[0])
	}
	if id.IsMemIntrinsic() {
		size, ok := c.m.UintValue(args[2])
		op.Constant = ok && size <= maxInlineBytes
	}
	return c.rules.Has(op)
}

// isThreadLocalAddress reports whether an instruction is the one that may name a thread-local variable.
func (c *checker) isThreadLocalAddress(i ir.Inst) bool {
	return c.f.CalledIntrinsic(i) == ir.IntrThreadlocalAddress && c.m.GlobalOf(c.f.Operand(i, 1)) != nil
}

// acceptsFunction reports whether a function is legal as it stands.
func (c *checker) acceptsFunction(f *ir.Function) bool {
	c.f = f
	for _, t := range c.m.Fields(f.ValueType) {
		if !c.isLegal(t) {
			return false
		}
	}
	indirect := 0
	for i := range f.AllInsts() {
		in := f.Info(i)
		if in.Op.IsDebug() {
			continue
		}
		operands := f.Operands(i)
		if !c.allPlain(operands) && !c.isThreadLocalAddress(i) || !c.accepts(in, operands) {
			return false
		}
		if in.Op == ir.OpIndirectBr {
			indirect++
		}
	}
	return indirect <= 1
}
