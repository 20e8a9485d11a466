package scalar

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// A body is the function that a pass is working on, with the questions that every pass asks about it.
type body struct {
	u *pass.Unit
	f *ir.Function
	m *ir.Module

	sizes []typeSize // by type
	// helps says that the pass runs as a part of another, and leaves the remarks to that.
	helps bool
}

// A typeSize caches the data layout's answers. Both are unknownSize unless the size is fixed and certain.
type typeSize struct {
	store, stride int64
	known         bool
}

const (
	unknownSize = analysis.UnknownSize
	// maxOffset keeps sums of offsets and sizes from wrapping, on 32-bit targets too.
	maxOffset = 1 << 29
)

func (b *body) open(u *pass.Unit) { b.u, b.f, b.m = u, u.Function, u.Function.Module }

// reachableCFG returns the control-flow graph, after removing unreachable blocks, in which an instruction may use itself.
func (b *body) reachableCFG() *analysis.CFG {
	cfg, blocks := b.u.Analyses().CFG(), 0
	for range b.f.Blocks() {
		blocks++
	}
	if blocks > len(cfg.ReversePostorder()) && transform.RemoveUnreachableBlocks(b.f) {
		b.u.Changed()
	}
	return b.u.Analyses().CFG()
}

// count records changes, as a statistic and a remark. A pass that changed control flow must also say that.
func (b *body) count(what string, n int) {
	if n > 0 {
		b.u.Count(what, n)
		if b.u.ChangedInsts(); !b.helps && b.u.Wants(pass.Passed) {
			b.u.Remark(pass.Passed, 0, "%s: %d", what, n)
		}
	}
}

func (b *body) sizeOf(t ir.Type) typeSize {
	if int(t) < len(b.sizes) && b.sizes[t].known {
		return b.sizes[t]
	}
	size := typeSize{unknownSize, unknownSize, true}
	if layout := b.m.Layout(); layout.IsSized(t) && !layout.HasScalableSize(t) && layout.IsCertain(t) && layout.Size(t) < maxOffset {
		size.store, size.stride = int64(layout.StoreSize(t)), int64(layout.Size(t))
	}
	b.sizes = grow.Cover(b.sizes, int(t))
	b.sizes[t] = size
	return size
}

// allocaSize returns the bytes of an alloca, or unknownSize.
func (b *body) allocaSize(f *ir.Function, alloca ir.Inst) int64 {
	count, ok := b.m.UintValue(f.Operand(alloca, 0))
	stride := b.sizeOf(f.Info(alloca).Elem).stride
	if !ok || stride < 0 || count >= maxOffset || int64(count)*stride >= maxOffset {
		return unknownSize
	}
	return int64(count) * stride
}

// width returns the bits of a scalar integer type, and 0 for any other.
func (b *body) width(t ir.Type) int {
	switch {
	case t == ir.I1:
		return 1
	case t >= ir.I8 && t <= ir.I64:
		return 8 << (t - ir.I8)
	case t > ir.Ptr && b.m.Kind(t) == ir.KindInt:
		return b.m.Bits(t)
	}
	return 0
}

func (b *body) isVector(t ir.Type) bool { return t > ir.Ptr && b.m.Kind(t) == ir.KindVector }

// op returns the opcode of the instruction that a value is, or OpNone.
func (b *body) op(v ir.Value) ir.Opcode { return b.f.Op(v.Inst()) }

// operand returns an operand of the instruction that a value is.
func (b *body) operand(v ir.Value, n int) ir.Value { return b.f.Operand(v.Inst(), n) }

// onlyUser returns the instruction that holds the only use of a value, or 0.
func (b *body) onlyUser(v ir.Value) (user ir.Inst) {
	for use := range b.f.Uses(v) {
		if user != 0 {
			return 0
		}
		user = use.User
	}
	return user
}

// isSimple reports whether a load or a store is neither volatile nor atomic.
func isSimple(info *ir.Info) bool {
	return info.Flags&ir.Volatile == 0 && info.Ordering == ir.NotAtomic
}

// pointerOf returns the address that a load or a store accesses.
func (b *body) pointerOf(access ir.Inst) ir.Value {
	operands := b.f.Operands(access)
	return operands[len(operands)-1]
}

// valueOf returns what a load reads or a store writes.
func (b *body) valueOf(access ir.Inst) ir.Value {
	if b.f.Op(access) == ir.OpStore {
		return b.f.Operand(access, 0)
	}
	return access.Value()
}

// memoryLength returns the bytes that a memcpy, memmove or memset touches. It is unknownSize if that is
// no constant, if the call is volatile, and for any other instruction.
func (b *body) memoryLength(i ir.Inst) int64 {
	if b.f.Op(i) != ir.OpCall || !b.f.CalledIntrinsic(i).IsMemIntrinsic() {
		return unknownSize
	}
	if args := b.f.Args(i); len(args) == 4 && b.m.IsZero(args[3]) {
		if n := analysis.ConstantSize(b.m, args[2]); n < maxOffset {
			return n
		}
	}
	return unknownSize
}

// constantStep returns the bytes that a getelementptr or a bitcast adds to a scalar pointer, if that is a constant.
func (b *body) constantStep(i ir.Inst) (int64, bool) {
	info, operands := b.f.Info(i), b.f.Operands(i)
	switch {
	case info.Op == ir.OpBitCast:
		return 0, b.f.TypeOf(operands[0]) == info.Type
	case info.Op != ir.OpGetElementPtr || !operands[len(operands)-1].IsConst() || b.isVector(info.Type):
		return 0, false
	case info.Elem == ir.I8 && len(operands) == 2:
		step, ok := b.m.IntValue(operands[1])
		return step, ok && -maxOffset < step && step < maxOffset
	case b.sizeOf(info.Elem).stride < 0:
		return 0, false
	}
	step, ok := b.m.Layout().IndexOffset(info.Elem, operands[1:])
	return step, ok && -maxOffset < step && step < maxOffset
}

// maxSteps bounds a walk back through address arithmetic.
const maxSteps = 16

// splitOffset returns the pointer that another is a constant number of bytes from.
func (b *body) splitOffset(pointer ir.Value) (base ir.Value, offset int64) {
	for range maxSteps {
		if pointer.IsConst() {
			if base, more := fold.Address(b.m, pointer); -maxOffset < more && more < maxOffset {
				return base, offset + more
			}
			break
		}
		step, ok := b.constantStep(pointer.Inst())
		if !ok || offset+step <= -maxOffset || offset+step >= maxOffset {
			break
		}
		pointer, offset = b.operand(pointer, 0), offset+step
	}
	return pointer, offset
}

// isStep reports whether a value is a pointer that a getelementptr or a bitcast makes from another.
func (b *body) isStep(v ir.Value) bool {
	op := b.op(v)
	return op == ir.OpGetElementPtr || op == ir.OpBitCast && b.f.TypeOf(b.operand(v, 0)) == b.f.TypeOf(v)
}

// objectOf returns what a pointer is based on. If the way there is too long, the result is still a step.
func (b *body) objectOf(pointer ir.Value) ir.Value {
	for n := 0; n < maxSteps && b.isStep(pointer); n++ {
		pointer = b.operand(pointer, 0)
	}
	if pointer.IsConst() {
		pointer, _ = fold.Address(b.m, pointer)
	}
	return pointer
}

func (b *body) isCoroutine() bool { return b.f.HasAttr(ir.AttrPresplitCoroutine) }

// callsSetjmp reports whether control may come back into the function along no edge of its graph.
func (b *body) callsSetjmp() bool { return b.u.Analyses().CallsSetjmp() }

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

// alignAt returns the alignment of an address that is some bytes from an aligned one.
func alignAt(align ir.Align, offset int64) ir.Align {
	if offset == 0 {
		return align
	}
	return min(align, ir.AlignOf(uint64(offset)))
}

// argAlign returns the alignment that a call promises of a pointer argument.
func (b *body) argAlign(call ir.Inst, n int) ir.Align {
	return ir.AlignOf(max(b.f.ArgAttr(call, n, ir.AttrAlign).Int, 1))
}

// floatsAreLossy reports whether a value of a type may change on its way through a register, as a signalling NaN does in x87.
func (b *body) floatsAreLossy(t ir.Type) bool { return t.IsFloat() && b.m.Target().Arch == target.X86 }

// firstReal returns the first instruction from i on that is no debug record and no lifetime marker.
func (b *body) firstReal(i ir.Inst) ir.Inst {
	for b.f.Op(i).IsDebug() || b.f.Op(i) == ir.OpCall && b.f.CalledIntrinsic(i).IsLifetimeMarker() {
		i = b.f.Next(i)
	}
	return i
}

// isSmall reports whether a block can be copied, and has no more than some instructions that cost anything.
func (b *body) isSmall(block ir.Block, most int) bool {
	f, phis := b.f, 0
	for i := range f.Insts(block) {
		switch op := f.Op(i); {
		case op.IsDebug():
		case op == ir.OpPhi:
			phis++
		case op == ir.OpCall && f.CalledIntrinsic(i).IsLifetimeMarker():
			phis++
		case most < 0 || !transform.CanDuplicate(f, i):
			return false
		default:
			most--
		}
		if phis > maxThreadedPhis {
			return false
		}
	}
	return !f.HasAddress(block)
}
