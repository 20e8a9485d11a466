package legalize

import "github.com/tenon/tenon/core/ir"

// listBytes returns the size of a va_list.
func listBytes(b *builder) int64 {
	return [...]int64{WebAssembly: int64(b.width(ir.Ptr) / 8), SystemV: 24, AAPCS: 32}[b.rules.ABI]
}

// expandVAArg takes the next argument from a va_list. Front ends do this themselves for aggregates.
func expandVAArg(b *builder, t ir.Type, list ir.Value) ir.Value {
	m := b.m
	size, align := int64(m.Layout().Size(t)), int64(m.Layout().Align(t))
	if m.IsAggregate(t) || size > 16 {
		b.refuseOperation("va_arg", t)
	}
	word, floating := int64(b.width(ir.Ptr)/8), t.IsFloat() || b.isVector(t)
	size = (size + word - 1) / word * word
	inRegister, saved, stackField := m.Bool(false), m.Poison(ir.Ptr), list
	switch b.rules.ABI {
	case SystemV: // {i32 gp_offset, i32 fp_offset, ptr overflow_arg_area, ptr reg_save_area}
		if stackField = b.offset(list, 8); t == ir.X86FP80 {
			break
		}
		field, step, end := list, size, int64(48)
		if floating {
			field, step, end = b.offset(list, 4), 16, 176
		}
		offset := b.load(ir.I32, field)
		inRegister = b.is(offset, ir.ULE, end-step)
		saved = b.advance(b.load(ir.Ptr, b.offset(list, 16)), b.zext(offset, ir.I64))
		b.store(b.choose(inRegister, b.add(offset, b.like(offset, step)), offset), field)
	case AAPCS: // {ptr stack, ptr gr_top, ptr vr_top, i32 gr_offs, i32 vr_offs}
		top, field, step := b.offset(list, 8), b.offset(list, 24), size
		if floating {
			top, field, step = b.offset(list, 16), b.offset(list, 28), 16
		}
		offset := b.and(b.add(b.load(ir.I32, field), b.index(int(step-1))), b.index(int(-step)))
		next := b.add(offset, b.like(offset, step))
		inRegister = b.is(next, ir.SLE, 0)
		saved = b.advance(b.load(ir.Ptr, top), b.sext(offset, ir.I64))
		b.store(b.choose(inRegister, next, b.index(0)), field)
	}
	stack := b.load(ir.Ptr, stackField)
	aligned := stack
	if align > word {
		aligned = b.intrinsic(ir.IntrPtrmask, ir.Ptr, b.offset(stack, align-1), m.Int(b.intPtr, -align))
	}
	b.store(b.choose(inRegister, stack, b.offset(aligned, size)), stackField)
	return b.load(t, b.choose(inRegister, saved, aligned))
}
