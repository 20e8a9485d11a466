package scalar

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// An intrinsicLowerer answers llvm.is.constant and llvm.objectsize, once inlining can no longer change
// the answers. It also drops llvm.assume, whose condition would otherwise be computed for nothing.
type intrinsicLowerer struct{ body }

func (l *intrinsicLowerer) run(u *pass.Unit) {
	l.open(u)
	f, lowered := l.f, 0
	for i := range f.AllInsts() {
		if f.Op(i) != ir.OpCall {
			continue
		}
		switch f.CalledIntrinsic(i) {
		case ir.IntrAssume:
			f.Erase(i)
		case ir.IntrIsConstant:
			kind := l.m.ConstKind(f.Args(i)[0])
			f.Replace(i, l.m.Bool(kind == ir.ConstInt || kind == ir.ConstFloat || kind == ir.ConstZero))
		case ir.IntrObjectsize:
			f.Replace(i, l.m.Int(f.Info(i).Type, l.objectSize(f.Args(i))))
		default:
			continue
		}
		lowered++
	}
	l.count("intrinsics lowered", lowered)
}

// objectSize returns the bytes from a pointer to the end of its object. If that is not known, it returns the bound that the call asks for.
func (l *intrinsicLowerer) objectSize(args []ir.Value) int64 {
	base, offset := l.splitOffset(args[0])
	size := int64(unknownSize)
	if l.op(base) == ir.OpAlloca {
		size = l.allocaSize(l.f, base.Inst())
	} else if g := l.m.GlobalOf(base); g != nil && g.Kind() == ir.GlobalVariable && !g.IsDeclaration() && !g.IsInterposable() {
		size = l.sizeOf(g.ValueType).stride
	}
	switch {
	case size >= 0 && offset >= 0:
		return max(size-offset, 0)
	case l.m.IsZero(args[1]):
		return -1
	}
	return 0
}
