package scalar

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/grow"
)

// A typeSize caches the data layout's answers. Both are unknownSize unless the size is fixed and certain.
type typeSize struct {
	store, stride int64
	known         bool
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

// floatsAreLossy reports whether a value of a type may change on its way through a register, as a signalling NaN does in x87.
func (b *body) floatsAreLossy(t ir.Type) bool { return t.IsFloat() && b.m.Target().Arch == target.X86 }

// hasPlainBits reports whether a type converts to and from an integer of its size.
func (b *body) hasPlainBits(t ir.Type) bool {
	scalar := b.m.Scalar(t)
	if t == ir.Ptr || b.width(t) > 0 {
		return true
	}
	return (scalar.IsFloat() && scalar != ir.PPCFP128 || b.width(scalar) > 0) && b.m.Layout().BitSize(scalar)%8 == 0
}

func (b *body) bitsType(size int64) ir.Type { return b.m.IntType(int(8 * size)) }

// copyType returns the type in which to copy a few bytes of unknown content.
func (b *body) copyType(size int64) ir.Type {
	if size == b.sizeOf(ir.Ptr).store {
		return ir.Ptr
	}
	return b.bitsType(size)
}

func (b *body) memberOffset(t ir.Type, n uint64) int64 { return int64(fold.MemberOffset(b.m, t, n)) }
