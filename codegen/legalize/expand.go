package legalize

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// expand does an illegal operation by simpler ones.
func expand(b *builder, o operation) ir.Value {
	switch o.Op {
	case ir.OpCall, ir.OpInvoke:
		return expandCall(b, o)
	case ir.OpCallBr:
		return expandCallBr(b, o)
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW:
		return expandAccess(b, o)
	case ir.OpLandingPad:
		requireException(b, o.Op, o.Type)
		return insertTuple(b, o.Info, o.args)
	case ir.OpResume:
		requireException(b, o.Op, b.typeOf(o.args[0]))
		if b.rules.ABI != WebAssembly {
			b.library("_Unwind_Resume", ir.Void, b.members(o.args[0])[0])
		}
		return b.insert(ir.Info{Op: ir.OpUnreachable, Type: ir.Void})
	case ir.OpSwitch:
		return expandSwitch(b, o)
	case ir.OpAlloca:
		return b.insert(o.Info, b.zext(o.args[0], b.intPtr))
	case ir.OpVAArg:
		return expandVAArg(b, o.Type, o.args[0])
	case ir.OpExtractValue:
		v := o.args[0]
		for _, index := range o.args[1:] {
			n, _ := b.m.UintValue(index)
			v = b.members(v)[n]
		}
		return v
	case ir.OpInsertValue:
		return withMember(b, o.args[0], o.args[1], o.args[2:])
	case ir.OpExtractElement:
		return extractElement(b, o.args[0], o.args[1])
	case ir.OpInsertElement:
		return insertElement(b, o.args[0], o.args[1], o.args[2])
	case ir.OpShuffleVector:
		return shuffleVectors(b, o.args[0], o.args[1], Mask(nil, b.m, o.args[2]))
	case ir.OpBitCast:
		return expandBitCast(b, o.args[0], o.Type)
	case ir.OpFreeze:
		members := b.membersAs(o.args[0])
		if b.formOf(o.Type) == mask {
			// A lane that is poison may hold any bits, and must now be 0 or -1 like the rest.
			return b.is(members[0], ir.NE, 0)
		}
		return b.build(o.Type, func(n int, t ir.Type) ir.Value { return b.emit(ir.Info{Op: o.Op, Type: t}, members[n]) })
	case ir.OpSelect:
		if b.typeOf(o.args[0]) == ir.I1 {
			x, y := b.membersAs(o.args[1]), b.membersAs(o.args[2])
			return b.build(o.Type, func(n int, _ ir.Type) ir.Value { return b.choose(o.args[0], x[n], y[n]) })
		}
	case ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet, ir.OpCatchPad, ir.OpCleanupPad:
		refuse.Construct("the instruction %s", o.Op)
	}
	switch from := b.typeOf(o.args[0]); {
	case b.isVector(o.Type):
		return expandVector(b, o)
	case o.Op == ir.OpGetElementPtr:
		return expandAddress(b, o)
	case from.IsFloat() || o.Type.IsFloat():
		return expandFloat(b, o)
	}
	return expandInteger(b, o)
}

// requireException refuses any type but that of a pointer and a selector, which is what the unwinder gives.
func requireException(b *builder, op ir.Opcode, t ir.Type) {
	isWord := func(t ir.Type) bool { return b.m.IsPointer(t) || t >= ir.I1 && t <= ir.I64 }
	if fields := b.m.Fields(t); b.rules.ABI != WebAssembly && (b.m.Kind(t) != ir.KindStruct || len(fields) != 2 || !isWord(fields[0]) || !isWord(fields[1])) {
		b.refuseOperation(op.String(), t)
	}
}

func withMember(b *builder, aggregate, v ir.Value, path []ir.Value) ir.Value {
	if len(path) == 0 {
		return v
	}
	n, _ := b.m.UintValue(path[0])
	members := slices.Clone(b.members(aggregate))
	members[n] = withMember(b, members[n], v, path[1:])
	return b.join(b.typeOf(aggregate), members...)
}

// insertTuple inserts an instruction whose result is a struct of legal types, and takes that apart.
func insertTuple(b *builder, in ir.Info, operands []ir.Value) ir.Value {
	return takeApart(b, b.insert(in, operands...))
}

func takeApart(b *builder, tuple ir.Value) ir.Value {
	return b.build(b.typeOf(tuple), func(n int, t ir.Type) ir.Value {
		if !b.isLegal(t) {
			b.refuseOperation(b.f.Op(tuple.Inst()).String(), b.typeOf(tuple))
		}
		return b.insert(ir.Info{Op: ir.OpExtractValue, Type: t}, tuple, b.index(n))
	})
}

// computeConstant returns the value of a constant that is not plain.
func computeConstant(b *builder, v ir.Value) ir.Value {
	m, t := b.m, b.typeOf(v)
	if b.isPlain(v) {
		return v
	}
	if m.ConstKind(v) == ir.ConstGlobal {
		callee, signature := b.declare(ir.IntrThreadlocalAddress, "", t, []ir.Value{v})
		return b.insert(ir.Info{Op: ir.OpCall, Type: t, Elem: signature}, callee, v)
	}
	operands := slices.Clone(m.ConstOperands(v))
	for n := range operands {
		operands[n] = computeConstant(b, operands[n])
	}
	switch kind := m.ConstKind(v); {
	case kind == ir.ConstExpr:
		e := m.ExprOf(v)
		return b.emit(ir.Info{Op: e.Op, Pred: e.Pred, Type: t, Elem: e.Elem}, operands...)
	case kind != ir.ConstAggregate && kind != ir.ConstSplat:
		refuse.Construct("a ptrauth constant")
	case b.isVector(t):
		return fromLanes(b, t, func(n int) ir.Value { return operands[n%len(operands)] })
	}
	return b.join(t, operands...)
}

// expandAddress makes a getelementptr of each index that is not a constant.
func expandAddress(b *builder, o operation) ir.Value {
	m, layout := b.m, b.m.Layout()
	pointer, elem, offset := o.args[0], o.Elem, int64(0)
	for k, index := range o.args[1:] {
		n, constant := m.IntValue(index)
		if k > 0 && m.Kind(elem) == ir.KindStruct {
			offset, elem = offset+int64(layout.FieldOffset(elem, int(n))), m.Fields(elem)[n]
			continue
		}
		if k > 0 {
			elem = m.Elem(elem)
		}
		if !constant {
			pointer = b.insert(ir.Info{Op: o.Op, Type: o.Type, Elem: elem, Flags: o.Flags}, pointer, b.sext(index, b.intPtr))
		}
		offset += n * int64(layout.Size(elem))
	}
	return b.offset(pointer, offset)
}

// expandSwitch switches on a legal integer: the value itself extended, or else the number of the case that it equals.
func expandSwitch(b *builder, o operation) ir.Value {
	operands, v := slices.Clone(o.args), o.args[0]
	if parts := b.shapeOf(b.typeOf(v)).members; len(parts) == 1 {
		for n := 0; n < len(operands); n += 2 {
			operands[n] = b.zext(operands[n], parts[0])
		}
		return b.insert(o.Info, operands...)
	}
	operands[0] = b.index(0)
	for n := 2; n < len(operands); n += 2 {
		operands[0] = b.choose(b.compare(ir.EQ, v, operands[n]), b.index(n/2), operands[0])
		operands[n] = b.index(n / 2)
	}
	return b.insert(o.Info, operands...)
}

// demoteIndirectPhis passes through memory what the phis at the destinations of indirectbrs take, if there are several.
// An address names a block and not an edge, so there is no place for the copies of one edge.
func demoteIndirectPhis(b *builder) {
	f := b.f
	var branches []ir.Block
	for block := range f.Blocks() {
		if f.Op(f.Last(block)) == ir.OpIndirectBr {
			branches = append(branches, block)
		}
	}
	if len(branches) < 2 {
		return
	}
	for _, branch := range branches {
		for _, to := range slices.Collect(f.Successors(branch)) {
			for phi := range f.Phis(to) {
				t := f.Info(phi).Type
				slot := b.temporary(t)
				for v, from := range f.Incoming(phi) {
					if v == f.Last(from).Value() {
						from = blockOnEdge(f, from, to)
					}
					f.Insert(f.Before(f.Last(from)), ir.Info{Op: ir.OpStore, Type: ir.Void}, v, slot)
				}
				*f.Info(phi) = ir.Info{Op: ir.OpLoad, Type: t}
				f.SetOperands(phi, slot)
			}
		}
	}
}

// blockOnEdge returns a block in which the result of a terminator exists, and that leads to one of its successors.
func blockOnEdge(f *ir.Function, from, to ir.Block) ir.Block {
	terminator := f.Last(from)
	if f.Op(terminator) != ir.OpInvoke {
		refuse.Construct("the result of a callbr in a phi that an indirectbr leads to")
	}
	if f.NormalDest(terminator) == to {
		between := f.NewBlockAfter(from, "")
		f.Insert(f.End(between), ir.Info{Op: ir.OpBr, Type: ir.Void}, to.Value())
		f.SetOperand(terminator, len(f.Operands(terminator))-2, between.Value())
	}
	return f.NormalDest(terminator)
}
