package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// simplifyAddress gives each getelementptr one index: a variable, or a constant number of bytes. Equal
// addresses then look equal, the invariant part of one can leave a loop, and each is one addressing mode.
func (c *combiner) simplifyAddress(i ir.Inst) ir.Value {
	f, info := c.f, c.f.Info(i)
	if c.isVector(info.Type) {
		return 0
	}
	step, constant := c.constantStep(i)
	switch pointer, indices := f.Operand(i, 0), f.Operands(i)[1:]; {
	case len(indices) == 0 || constant && step == 0:
		return pointer
	case constant:
		return c.simplifyOffset(i, step)
	case len(indices) > 1:
		return c.splitIndices(i)
	}
	return c.moveConstantOut(i)
}

func (c *combiner) simplifyOffset(i ir.Inst, step int64) ir.Value {
	f, info, pointer := c.f, c.f.Info(i), c.f.Operand(i, 0)
	inner, merges := c.constantStep(pointer.Inst())
	if merges {
		flags := info.Flags & f.Info(pointer.Inst()).Flags & ir.InBounds
		info.Flags, step = flags, step+inner
		c.setOperand(i, 0, c.operand(pointer, 0))
	} else if info.Elem == ir.I8 && len(f.Operands(i)) == 2 && (f.TypeOf(f.Operand(i, 1)) == ir.I64 || f.TypeOf(f.Operand(i, 1)) == c.m.Layout().IndexType(info.Type)) {
		return 0
	}
	info.Elem = ir.I8
	f.TruncateOperands(i, 2)
	return c.setOperand(i, 1, c.m.Int(c.m.Layout().IndexType(info.Type), step))
}

func (c *combiner) splitIndices(i ir.Inst) ir.Value {
	f, m, info := c.f, c.m, *c.f.Info(i)
	var storage [8]ir.Value
	indices := append(storage[:0], f.Operands(i)[1:]...)
	if c.sizeOf(info.Elem).stride < 0 || c.isVector(m.IndexedType(info.Elem, indices[:len(indices)-1])) {
		return 0
	}
	e, pointer, t := c.before(i), f.Operand(i, 0), info.Elem
	for n, index := range indices {
		if n > 0 && m.Kind(t) == ir.KindStruct {
			field, _ := m.UintValue(index)
			pointer, t = e.offset(pointer, c.memberOffset(t, field), info.Flags), m.Fields(t)[field]
			continue
		}
		if n > 0 {
			t = m.Elem(t)
		}
		if !m.IsZero(index) {
			pointer = e.emit(ir.Info{Op: ir.OpGetElementPtr, Flags: info.Flags, Type: info.Type, Elem: t}, pointer, index)
		}
	}
	return pointer
}

// moveConstantOut turns p[i + 1] into p[i] and an offset. p[i] may be out of bounds, so the flags go.
func (c *combiner) moveConstantOut(i ir.Inst) ir.Value {
	f, info, index := c.f, *c.f.Info(i), c.f.Operand(i, 1)
	sum, extend, needs := index, c.op(index), ir.Flags(0)
	switch {
	case extend == ir.OpSExt || extend == ir.OpZExt && f.Info(index.Inst()).Flags&ir.NNeg != 0:
		sum, needs = c.operand(index, 0), ir.NSW
	case extend != ir.OpAdd:
		return 0
	}
	if c.op(sum) != ir.OpAdd || f.Info(sum.Inst()).Flags&needs != needs || info.Type != ir.Ptr {
		return 0
	}
	n, ok := c.m.IntValue(c.operand(sum, 1))
	stride := c.sizeOf(info.Elem).stride
	if !ok || n != int64(int16(n)) || stride < 0 || stride > 1<<12 || c.onlyUser(sum) == 0 || c.onlyUser(index) == 0 ||
		f.TypeOf(index) != c.m.Layout().IndexType(ir.Ptr) {
		return 0
	}
	e := c.before(i)
	info.Flags, info.Attachments = 0, 0
	return e.offset(e.emit(info, f.Operand(i, 0), e.cast(ir.OpSExt, c.operand(sum, 0), f.TypeOf(index))), n*stride, 0)
}

func (c *combiner) comparePointers(pred ir.Predicate, left, right ir.Value) ir.Value {
	if pred > ir.NE {
		return 0
	}
	if right.IsConst() {
		if c.m.IsZero(right) && c.isNotNull(left) {
			return c.m.Bool(pred == ir.NE)
		}
		return 0
	}
	x, xOffset := c.splitOffset(left)
	if y, yOffset := c.splitOffset(right); x == y {
		return c.m.Bool(xOffset == yOffset == (pred == ir.EQ))
	}
	return 0
}

// subtractPointers finds the distance between two addresses with one base, as in the size of a std::vector.
// The object's address is then no longer turned into an integer, which would count as an escape.
func (c *combiner) subtractPointers(sub ir.Inst, left, right ir.Value) ir.Value {
	f, t := c.f, c.f.Info(sub).Type
	if f.TypeOf(left) != ir.Ptr || t != c.m.Layout().IndexType(ir.Ptr) {
		return 0
	}
	x, xOffset := c.splitOffset(left)
	y, yOffset := c.splitOffset(right)
	bytes := c.m.Int(t, xOffset-yOffset)
	if x == y {
		return bytes
	}
	if c.op(x) != ir.OpGetElementPtr || len(f.Operands(x.Inst())) != 2 || c.operand(x, 0) != y || f.TypeOf(c.operand(x, 1)) != t {
		return 0
	}
	stride := c.sizeOf(f.Info(x.Inst()).Elem).stride
	if stride < 0 {
		return 0
	}
	e := c.before(sub)
	scale := ir.Info{Op: ir.OpMul, Type: t}
	if f.Info(x.Inst()).Flags&ir.InBounds != 0 {
		scale.Flags = ir.NSW
	}
	return e.binary(ir.OpAdd, e.emit(scale, c.operand(x, 1), c.m.Int(t, stride)), bytes)
}

// simplifyLoad loads both sides of a select between allocas, as std::min makes, so that they can be promoted.
func (c *combiner) simplifyLoad(i ir.Inst) ir.Value {
	pointer, info := c.f.Operand(i, 0), c.f.Info(i)
	if c.op(pointer) != ir.OpSelect || !isSimple(info) {
		return 0
	}
	choice := [3]ir.Value(c.f.Operands(pointer.Inst()))
	if !c.canLoadAnywhere(i, choice[1]) || !c.canLoadAnywhere(i, choice[2]) {
		return 0
	}
	e, t, align := c.before(i), info.Type, info.Align
	first := e.load(t, choice[1], align)
	return e.emit(ir.Info{Op: ir.OpSelect, Type: t}, choice[0], first, e.load(t, choice[2], align))
}

func (c *combiner) simplifyCall(i ir.Inst) ir.Value {
	f, m := c.f, c.m
	callee := f.CalledFunction(i)
	if callee == nil || f.Info(i).Bundles != 0 || f.Info(i).Flags&ir.MustTail != 0 {
		return 0
	}
	switch id, args := callee.IntrinsicID(), f.Args(i); {
	case id.IsMemIntrinsic():
		return c.simplifyMemoryIntrinsic(i)
	case id.IsLifetimeMarker() && m.IsUndefined(args[len(args)-1]), id == ir.IntrAssume && args[0] == m.Bool(true):
		return c.erase(i)
	case id == ir.IntrExpect || id == ir.IntrExpectWithProbability:
		c.weighBranches(i)
		return args[0]
	case id == ir.IntrIsConstant && (m.ConstKind(args[0]) == ir.ConstInt || m.ConstKind(args[0]) == ir.ConstFloat):
		return m.Bool(true)
	case id == ir.NotIntrinsic && len(args) == 1 && args[0].IsConst() && callee.Name() == "strlen" && c.isLibraryCall(i):
		return c.stringLength(args[0], f.Info(i).Type)
	}
	return 0
}

func (c *combiner) stringLength(pointer ir.Value, t ir.Type) ir.Value {
	base, offset := fold.Address(c.m, pointer)
	if c.width(t) == 0 || fold.LoadConstant(c.m, ir.I8, pointer) == 0 || c.m.ConstKind(c.m.GlobalOf(base).Init) != ir.ConstBytes {
		return 0
	}
	if n := slices.Index([]byte(c.m.BytesValue(c.m.GlobalOf(base).Init)[offset:]), 0); n >= 0 {
		return c.m.Int(t, int64(n))
	}
	return 0
}

// simplifyMemoryIntrinsic turns a copy or a fill of one register's worth into a load and a store.
func (c *combiner) simplifyMemoryIntrinsic(i ir.Inst) ir.Value {
	e, to, from := c.before(i), c.f.Operand(i, 1), c.f.Operand(i, 2)
	switch size := c.memoryLength(i); {
	case size == 0 || size > 0 && to == from:
	case size != 1 && size != 2 && size != 4 && size != 8:
		return 0
	case c.f.CalledIntrinsic(i).IsMemSet():
		e.store(e.repeated(from, c.bitsType(size)), to, c.argAlign(i, 0))
	default:
		e.store(e.load(c.copiedType(i, size), from, c.argAlign(i, 1)), to, c.argAlign(i, 0))
	}
	return c.erase(i)
}

// copiedType returns the type in which to do a small memcpy: that of a scalar variable on either side, if there is one.
func (c *combiner) copiedType(call ir.Inst, size int64) ir.Type {
	for _, pointer := range c.f.Args(call)[:2] {
		if info := c.f.Info(pointer.Inst()); info.Op == ir.OpAlloca && int64(c.width(info.Elem)) == 8*size {
			return info.Elem
		}
	}
	return c.copyType(size)
}

// weighBranches turns an llvm.expect into weights on the branches that test its result.
func (c *combiner) weighBranches(expect ir.Inst) {
	f, m := c.f, c.m
	weigh := func(condition, expected ir.Value) {
		taken, ok := m.UintValue(expected)
		for use := range f.Uses(condition) {
			if ok && f.Op(use.User) == ir.OpBr && f.Attached(use.User, ir.AttachProf) == 0 {
				weights := [2]ir.MD{ir.ConstMD(m.Int(ir.I32, 1)), ir.ConstMD(m.Int(ir.I32, 2000))}
				f.Attach(use.User, ir.AttachProf, m.Node(ir.Tuple, m.String("branch_weights"), weights[taken], weights[1-taken]))
			}
		}
	}
	if f.CalledIntrinsic(expect) != ir.IntrExpect {
		return
	}
	expected := f.Args(expect)[1]
	weigh(expect.Value(), expected)
	for use := range f.Uses(expect.Value()) {
		if f.Op(use.User) == ir.OpICmp && use.Operand == 0 {
			weigh(use.User.Value(), fold.InstWith(f, use.User, []ir.Value{expected, f.Operand(use.User, 1)}))
		}
	}
}
