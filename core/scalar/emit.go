package scalar

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// An emitter inserts instructions at a point, and folds those whose operands are constants.
type emitter struct {
	*body
	at  ir.Point
	loc ir.MD
}

func (b *body) before(i ir.Inst) emitter { return emitter{b, b.f.Before(i), b.f.Info(i).Loc} }

func (e emitter) emit(info ir.Info, operands ...ir.Value) ir.Value {
	constant := !e.m.Scalar(info.Type).IsFloat() || info.Op == ir.OpBitCast
	for _, v := range operands {
		constant = constant && v.IsConst()
	}
	if constant {
		if v := fold.Op(e.m, &info, operands...); v != 0 {
			return v
		}
	}
	info.Loc = e.loc
	return e.f.Insert(e.at, info, operands...).Value()
}

func (e emitter) binary(op ir.Opcode, left, right ir.Value) ir.Value {
	return e.emit(ir.Info{Op: op, Type: e.f.TypeOf(left)}, left, right)
}

func (e emitter) cast(op ir.Opcode, v ir.Value, to ir.Type) ir.Value {
	if e.f.TypeOf(v) == to {
		return v
	}
	return e.emit(ir.Info{Op: op, Type: to}, v)
}

// resize extends an integer with one of OpZExt and OpSExt, or truncates it.
func (e emitter) resize(extend ir.Opcode, v ir.Value, to ir.Type) ir.Value {
	if e.width(to) < e.width(e.f.TypeOf(v)) {
		extend = ir.OpTrunc
	}
	return e.cast(extend, v, to)
}

func (e emitter) offset(pointer ir.Value, bytes int64, flags ir.Flags) ir.Value {
	if bytes == 0 {
		return pointer
	}
	t := e.f.TypeOf(pointer)
	return e.emit(ir.Info{Op: ir.OpGetElementPtr, Flags: flags, Type: t, Elem: ir.I8}, pointer, e.m.Int(e.m.Layout().IndexType(t), bytes))
}

func (e emitter) load(t ir.Type, pointer ir.Value, align ir.Align) ir.Value {
	return e.f.Insert(e.at, ir.Info{Op: ir.OpLoad, Type: t, Align: align, Loc: e.loc}, pointer).Value()
}

func (e emitter) store(v, pointer ir.Value, align ir.Align) ir.Inst {
	return e.f.Insert(e.at, ir.Info{Op: ir.OpStore, Type: ir.Void, Align: align, Loc: e.loc}, v, pointer)
}

func (e emitter) jump(to ir.Block) { e.emit(ir.Info{Op: ir.OpBr, Type: ir.Void}, to.Value()) }

func (e emitter) builder() *ir.Builder { return &ir.Builder{F: e.f, At: e.at, Loc: e.loc} }

// newAlloca adds an alloca to the entry block.
func (b *body) newAlloca(t ir.Type, align ir.Align) ir.Value {
	info := ir.Info{Op: ir.OpAlloca, Type: b.m.PointerType(b.m.Layout().AllocaAddrSpace), Elem: t, Align: align}
	return b.f.Insert(b.f.Top(b.f.Entry()), info, b.m.Int(ir.I32, 1)).Value()
}

// reinterpret converts between two types that are stored in the same number of bytes.
func (e emitter) reinterpret(v ir.Value, to ir.Type) ir.Value {
	from := e.f.TypeOf(v)
	if from == to {
		return v
	}
	if e.m.IsUndefined(v) {
		return e.m.Compound(e.m.ConstKind(v), to)
	}
	// In memory a poison lane spoils only its own bytes, but in a bitcast it spoils all that they become part of.
	if e.isVector(from) {
		v = e.emit(ir.Info{Op: ir.OpFreeze, Type: from}, v)
	}
	bits := e.bitsType(e.sizeOf(to).store)
	switch {
	case from == ir.Ptr:
		v = e.cast(ir.OpPtrToInt, v, bits)
	case e.width(from) > 0:
		v = e.resize(ir.OpZExt, v, bits)
	case to == ir.Ptr || e.width(to) > 0:
		v = e.cast(ir.OpBitCast, v, bits)
	}
	switch {
	case to == ir.Ptr:
		return e.cast(ir.OpIntToPtr, v, to)
	case e.width(to) > 0:
		return e.resize(ir.OpZExt, v, to)
	}
	return e.cast(ir.OpBitCast, v, to)
}

// repeated returns the value of a type in which each byte is the same.
func (e emitter) repeated(fill ir.Value, t ir.Type) ir.Value {
	if e.m.IsZero(fill) {
		return e.m.Zero(t)
	}
	bits := e.bitsType(e.sizeOf(t).store)
	ones := fold.Binary(e.m, ir.OpUDiv, e.m.Int(bits, -1), e.m.Int(bits, 0xff))
	return e.reinterpret(e.binary(ir.OpMul, e.cast(ir.OpZExt, fill, bits), ones), t)
}
