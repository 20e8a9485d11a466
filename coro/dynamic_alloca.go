package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// placeDynamicAllocations sends each llvm.coro.alloca.alloc that lasts over a suspend to the allocator.
// The others stay for lowerStackAllocations.
func (s normalizer) placeDynamicAllocations() error {
	f := s.f
	var onStack []ir.Inst
	for _, alloc := range s.calls[ir.IntrCoroAllocaAlloc] {
		var frees, gets []ir.Inst
		for use := range f.Uses(alloc.Value()) {
			switch f.CalledIntrinsic(use.User) {
			case ir.IntrCoroAllocaFree:
				frees = append(frees, use.User)
			case ir.IntrCoroAllocaGet:
				gets = append(gets, use.User)
			default:
				return malformed(f, use.User, "only %v and %v can use a %v", ir.IntrCoroAllocaGet, ir.IntrCoroAllocaFree, ir.IntrCoroAllocaAlloc)
			}
		}
		switch {
		case !s.suspendsBefore(alloc, frees):
			onStack = append(onStack, alloc)
		case s.abi == Retcon || s.abi == RetconOnce:
			s.allocateOnHeap(alloc, gets, frees)
		default:
			return unsupported(f, alloc, "this allocation lasts over a suspend, and the %s ABI has no allocator", s.abi)
		}
	}
	s.calls[ir.IntrCoroAllocaAlloc] = onStack
	return nil
}

// suspendsBefore reports whether a suspend can follow an allocation before one of its frees.
func (s normalizer) suspendsBefore(alloc ir.Inst, frees []ir.Inst) bool {
	f := s.f
	// A suspend ends its block, so a free anywhere in a block comes first.
	freedIn := map[ir.Block]bool{}
	for _, free := range frees {
		freedIn[f.BlockOf(free)] = true
	}
	stops := func(b ir.Block) bool { return freedIn[b] }
	return slices.ContainsFunc(transform.Reachable(f, stops, f.BlockOf(alloc)), func(b ir.Block) bool {
		return !freedIn[b] && isSuspend(f.CalledIntrinsic(f.Prev(f.Last(b))))
	})
}

func (s normalizer) allocateOnHeap(alloc ir.Inst, gets, frees []ir.Inst) {
	f := s.f
	b := f.BuildBefore(alloc)
	size, align := f.Args(alloc)[0], ir.AlignOf(constantArg(f, alloc, 1)).Bytes()
	realign := align > s.allocatorAlign()
	if realign {
		size = b.Binary(ir.OpAdd, size, s.m.Int(f.TypeOf(size), int64(align)))
	}
	block := s.allocate(b, size)
	address := block
	if realign {
		address = alignPointer(b, block, align)
	}
	for _, get := range gets {
		f.Replace(get, address)
	}
	for _, free := range frees {
		s.release(f.BuildBefore(free), block)
		f.Erase(free)
	}
	f.Erase(alloc)
}

// lowerStackAllocations makes allocas of the rest. A free restores the stack, so that a loop does not grow it.
func lowerStackAllocations(s *shape, f *ir.Function) {
	m := s.m
	pointer := m.PointerType(m.Layout().AllocaAddrSpace)
	if len(s.calls[ir.IntrCoroAllocaAlloc]) > 0 {
		transform.ClearTailCalls(f)
	}
	for _, alloc := range s.calls[ir.IntrCoroAllocaAlloc] {
		b := f.BuildBefore(alloc)
		top := b.CallIntrinsic(ir.IntrStacksave, pointer).Value()
		info := ir.Info{Op: ir.OpAlloca, Type: pointer, Elem: ir.I8, Align: max(1, ir.AlignOf(constantArg(f, alloc, 1)))}
		memory := b.Emit(info, f.Args(alloc)[0]).Value()
		for _, use := range slices.Collect(f.Uses(alloc.Value())) {
			b = f.BuildBefore(use.User)
			if f.CalledIntrinsic(use.User) == ir.IntrCoroAllocaGet {
				f.Replace(use.User, b.Cast(ir.OpAddrSpaceCast, memory, f.Info(use.User).Type))
			} else {
				b.CallIntrinsic(ir.IntrStackrestore, ir.Void, top)
				f.Erase(use.User)
			}
		}
		f.Erase(alloc)
	}
}

// alignPointer rounds an address up.
func alignPointer(b *ir.Builder, pointer ir.Value, align uint64) ir.Value {
	m := b.F.Module
	t := m.Layout().IndexType(b.F.TypeOf(pointer))
	negated := b.Binary(ir.OpSub, m.Int(t, 0), b.Cast(ir.OpPtrToInt, pointer, t))
	return b.GEP(ir.I8, pointer, b.Binary(ir.OpAnd, negated, m.Int(t, int64(align-1))))
}
