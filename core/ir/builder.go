package ir

import (
	"fmt"
	"strconv"
)

// A Builder inserts instructions at a point of a function, and works out their types.
// It panics, with a message, on operands whose types do not fit.
type Builder struct {
	F  *Function
	At Point
	// Loc is the debug location of what is inserted.
	Loc MD
}

// BuildAt returns a builder at a point, with no debug location.
func (f *Function) BuildAt(at Point) *Builder { return &Builder{F: f, At: at} }

// BuildBefore returns a builder before an instruction, with that instruction's debug location.
func (f *Function) BuildBefore(i Inst) *Builder {
	return &Builder{F: f, At: f.Before(i), Loc: f.insts[i].Loc}
}

// MoveToEnd makes the builder append to a block.
func (b *Builder) MoveToEnd(block Block) { b.At = Point{Block: block} }

// Emit inserts any instruction. A zero Type is Void, and a zero Loc is the builder's.
func (b *Builder) Emit(info Info, operands ...Value) Inst {
	if info.Type == 0 {
		info.Type = Void
	}
	if info.Loc == 0 {
		info.Loc = b.Loc
	}
	for n, v := range operands {
		b.require(v != 0, info.Op, "has no value as operand ", n)
		b.require(b.has(v), info.Op, "has a value or block of another function as operand ", n)
	}
	return b.F.Insert(b.At, info, operands...)
}

func (b *Builder) require(ok bool, op Opcode, problem string, number ...int) {
	if ok {
		return
	}
	for _, n := range number {
		problem += strconv.Itoa(n)
	}
	panic(fmt.Sprintf("ir: in @%s, %v %s", b.F.name, op, problem))
}

// has reports false for a handle that cannot be this function's. One from a smaller function passes, and is left to the verifier.
func (b *Builder) has(v Value) bool {
	switch v.Kind() {
	case ValueInst:
		return v.Index() < len(b.F.insts)
	case ValueBlock:
		return v.Index() > 0 && v.Index() < len(b.F.blocks)
	case ValueArg:
		return v.Index() < b.F.NumParams()
	}
	return true
}

func (b *Builder) typeOf(op Opcode, v Value) Type {
	b.require(v != 0, op, "has no value as an operand")
	b.require(b.has(v), op, "has a value or block of another function as an operand")
	t := b.F.TypeOf(v)
	b.require(t != Void, op, "has an instruction that gives no value as an operand")
	return t
}

func (b *Builder) requirePointer(op Opcode, v Value) {
	b.require(b.F.Module.IsPointer(b.F.Module.Scalar(b.typeOf(op, v))), op, "needs a pointer")
}

// Named names a value and returns it.
func (b *Builder) Named(name string, v Value) Value {
	b.F.SetName(v, name)
	return v
}

// Ret returns a value, or nothing if v is 0.
func (b *Builder) Ret(v Value) Inst {
	if v == 0 {
		b.require(b.F.ResultType() == Void, OpRet, "needs a value")
		return b.Emit(Info{Op: OpRet})
	}
	b.require(b.typeOf(OpRet, v) == b.F.ResultType(), OpRet, "needs a value of the function's result type")
	return b.Emit(Info{Op: OpRet}, v)
}

// Br jumps to a block.
func (b *Builder) Br(to Block) Inst { return b.Emit(Info{Op: OpBr}, to.Value()) }

// CondBr jumps to one of two blocks.
func (b *Builder) CondBr(condition Value, then, otherwise Block) Inst {
	b.require(b.typeOf(OpBr, condition) == I1, OpBr, "needs an i1 condition")
	return b.Emit(Info{Op: OpBr}, condition, then.Value(), otherwise.Value())
}

// Switch jumps on an integer. AddCase gives it cases.
func (b *Builder) Switch(v Value, otherwise Block) Inst {
	b.require(b.F.Module.IsInt(b.typeOf(OpSwitch, v)), OpSwitch, "needs an integer")
	return b.Emit(Info{Op: OpSwitch}, v, otherwise.Value())
}

// AddCase adds a case to a switch.
func (f *Function) AddCase(switchInst Inst, n int64, to Block) {
	if f.Op(switchInst) != OpSwitch {
		panic("ir: in @" + f.name + ", only a switch can have a case")
	}
	f.AppendOperands(switchInst, f.Module.Int(f.TypeOf(f.Operand(switchInst, 0)), n), to.Value())
}

// Unreachable ends a block that control never leaves.
func (b *Builder) Unreachable() Inst { return b.Emit(Info{Op: OpUnreachable}) }

// Binary inserts arithmetic or logic on two values.
func (b *Builder) Binary(op Opcode, left, right Value) Value {
	t := b.typeOf(op, left)
	b.require(op.IsBinary(), op, "is not a binary operation")
	b.require(t == b.typeOf(op, right), op, "needs two values of one type")
	scalar := b.F.Module.Scalar(t)
	b.require(op.IsFloatArithmetic() && scalar.IsFloat() || !op.IsFloatArithmetic() && b.F.Module.IsInt(scalar),
		op, "does not apply to this type")
	return b.Emit(Info{Op: op, Type: t}, left, right).Value()
}

// Compare inserts an icmp or an fcmp, as the predicate says.
func (b *Builder) Compare(pred Predicate, left, right Value) Value {
	op, t := OpICmp, b.typeOf(OpICmp, left)
	if pred < EQ {
		op = OpFCmp
	}
	b.require(t == b.typeOf(op, right), op, "needs two values of one type")
	m, scalar := b.F.Module, b.F.Module.Scalar(t)
	b.require(op == OpFCmp && scalar.IsFloat() || op == OpICmp && (m.IsInt(scalar) || m.IsPointer(scalar)), op, "does not apply to this type")
	return b.Emit(Info{Op: op, Pred: pred, Type: m.WithScalar(t, I1)}, left, right).Value()
}

// Cast converts a value. One that has the type already is returned as it is.
func (b *Builder) Cast(op Opcode, v Value, to Type) Value {
	if b.typeOf(op, v) == to {
		return v
	}
	b.require(b.F.Module.CanCast(op, b.F.TypeOf(v), to), op, "cannot convert between these types")
	return b.Emit(Info{Op: op, Type: to}, v).Value()
}

// Select chooses one of two values.
func (b *Builder) Select(condition, then, otherwise Value) Value {
	b.require(b.F.Module.Scalar(b.typeOf(OpSelect, condition)) == I1, OpSelect, "needs an i1 condition")
	b.require(b.typeOf(OpSelect, then) == b.typeOf(OpSelect, otherwise), OpSelect, "needs two values of one type")
	return b.Emit(Info{Op: OpSelect, Type: b.F.TypeOf(then)}, condition, then, otherwise).Value()
}

// Phi inserts a phi. AddIncoming gives it entries.
func (b *Builder) Phi(t Type) Inst { return b.Emit(Info{Op: OpPhi, Type: t}) }

func (b *Builder) align(bytes uint64, t Type) Align {
	if t == 0 || t == Void || bytes&(bytes-1) != 0 {
		panic("ir: in @" + b.F.name + ", memory needs a type with a size, and an alignment that is a power of two")
	}
	if bytes == 0 {
		bytes = b.F.Module.layout.Align(t)
	}
	return AlignOf(bytes)
}

// Alloca makes a stack slot. Here and below, an alignment of 0 is the type's own.
func (b *Builder) Alloca(t Type, align uint64) Value {
	m := b.F.Module
	info := Info{Op: OpAlloca, Type: m.PointerType(m.layout.AllocaAddrSpace), Elem: t, Align: b.align(align, t)}
	return b.Emit(info, m.Int(I32, 1)).Value()
}

// Load reads memory.
func (b *Builder) Load(t Type, pointer Value, align uint64) Value {
	b.requirePointer(OpLoad, pointer)
	return b.Emit(Info{Op: OpLoad, Type: t, Align: b.align(align, t)}, pointer).Value()
}

// Store writes memory.
func (b *Builder) Store(v, pointer Value, align uint64) Inst {
	b.requirePointer(OpStore, pointer)
	return b.Emit(Info{Op: OpStore, Align: b.align(align, b.typeOf(OpStore, v))}, v, pointer)
}

// GEP inserts a getelementptr inbounds with scalar indices.
func (b *Builder) GEP(elem Type, pointer Value, indices ...Value) Value {
	m := b.F.Module
	b.requirePointer(OpGetElementPtr, pointer)
	for n, index := range indices {
		b.require(m.IsInt(b.typeOf(OpGetElementPtr, index)), OpGetElementPtr, "needs an integer as index ", n)
	}
	b.require(m.IndexedType(elem, indices) != 0 || m.IsOpaque(elem), OpGetElementPtr, "finds no member; a field's index is a constant i32")
	operands := append(append(make([]Value, 0, 8), pointer), indices...)
	return b.Emit(Info{Op: OpGetElementPtr, Flags: InBounds, Type: b.F.TypeOf(pointer), Elem: elem}, operands...).Value()
}

// FieldAddress returns the address of a field of a struct in memory.
func (b *Builder) FieldAddress(structType Type, pointer Value, field int) Value {
	m := b.F.Module
	b.require(m.Member(structType, uint64(field)) != 0, OpGetElementPtr, "finds no field ", field)
	return b.GEP(structType, pointer, m.Int(I32, 0), m.Int(I32, int64(field)))
}

// Offset returns a pointer moved by some bytes within its object. For 0 bytes it is the pointer itself.
func (b *Builder) Offset(pointer Value, bytes int64) Value {
	if bytes == 0 {
		return pointer
	}
	m := b.F.Module
	return b.GEP(I8, pointer, m.Int(m.layout.IndexType(b.F.TypeOf(pointer)), bytes))
}

// ExtractValue reads a member of an array or struct value.
func (b *Builder) ExtractValue(aggregate Value, index int) Value {
	t := b.F.Module.Member(b.typeOf(OpExtractValue, aggregate), uint64(index))
	b.require(t != 0, OpExtractValue, "finds no member ", index)
	return b.Emit(Info{Op: OpExtractValue, Type: t}, aggregate, b.F.Module.Int(I32, int64(index))).Value()
}

// InsertValue returns an array or struct value with one member replaced.
func (b *Builder) InsertValue(aggregate, v Value, index int) Value {
	t := b.typeOf(OpInsertValue, aggregate)
	b.require(b.F.Module.Member(t, uint64(index)) == b.typeOf(OpInsertValue, v), OpInsertValue, "needs a value of the type of member ", index)
	return b.Emit(Info{Op: OpInsertValue, Type: t}, aggregate, v, b.F.Module.Int(I32, int64(index))).Value()
}

// Call calls a function, with its calling convention.
func (b *Builder) Call(callee *Function, args ...Value) Inst {
	b.requireCallee(callee)
	return b.CallPointer(callee.ValueType, callee.CallConv, callee.Value(), args...)
}

func (b *Builder) requireCallee(callee *Function) {
	b.require(callee != nil && callee.Module == b.F.Module, OpCall, "needs a function of this module")
}

// CallPointer calls through a pointer to a function of type t.
func (b *Builder) CallPointer(t Type, conv CallConv, callee Value, args ...Value) Inst {
	m := b.F.Module
	b.require(m.Kind(t) == KindFunction, OpCall, "needs a function type")
	b.requirePointer(OpCall, callee)
	params := m.Params(t)
	b.require(len(args) == len(params) || len(args) > len(params) && m.IsVariadic(t), OpCall, "needs as many arguments as ", len(params))
	for n, param := range params {
		b.require(param == Metadata || b.typeOf(OpCall, args[n]) == param, OpCall, "has the wrong type of argument ", n)
	}
	operands := append(append(make([]Value, 0, 8), callee), args...)
	return b.Emit(Info{Op: OpCall, Type: m.Result(t), Elem: t, CallConv: conv}, operands...)
}

// Invoke calls a function, and goes on at normal or, if it throws, at unwind.
func (b *Builder) Invoke(callee *Function, normal, unwind Block, args ...Value) Inst {
	b.requireCallee(callee)
	return b.InvokePointer(callee.ValueType, callee.CallConv, callee.Value(), normal, unwind, args...)
}

// DebugRecord inserts an OpDbgValue or an OpDbgDeclare, at the builder's debug location.
func (b *Builder) DebugRecord(op Opcode, variable, expression MD, location Value) Inst {
	b.require(b.Loc != 0, op, "needs a debug location")
	return b.Emit(Info{Op: op}, variable.Value(), expression.Value(), location)
}
