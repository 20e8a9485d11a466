package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// sroa is scalar replacement of aggregates. An alloca that is only accessed at constant offsets is
// cut into pieces at the ends of every access, so that each access covers whole pieces. Each piece
// becomes an alloca of one value, and then an SSA value.
type sroa struct {
	body
	promoter         transform.Promoter
	work, promotable []ir.Inst
	plan             allocaPlan
	pointers         []derivedPointer
	declares         []ir.Inst // the debug records of the alloca at hand
}

// An allocaPlan says how one alloca is to be split.
type allocaPlan struct {
	alloca   ir.Inst
	size     int64
	accesses []allocaAccess
	spans    []span
	cuts     []int64
	pieces   []piece
	markers  []ir.Inst // of its lifetime
	steps    []ir.Inst // address arithmetic
	// partlyMarked says that a lifetime marker names only a part of the alloca, so all are dropped.
	partlyMarked bool
}

type derivedPointer struct {
	value  ir.Value
	offset int64
}

// An allocaAccess is a load, a store or a memory intrinsic whose operand points into the alloca.
type allocaAccess struct {
	ir.Use
	offset int64
}

// A span is the bytes of one scalar that is loaded or stored, or with no type, those of a memory intrinsic.
type span struct {
	start, end int64
	t          ir.Type
}

// A piece is the bytes between two cuts.
type piece struct {
	span
	// raw says that its bytes are also copied, set, or accessed as part of something larger.
	raw bool
	// inScalar says that it is loaded or stored as part of a wider integer, and so must become a value.
	inScalar bool
	alloca   ir.Value
}

// Limits on what is split.
const (
	maxLeaves     = 32 // scalars in an aggregate that is loaded or stored
	maxCopiedSize = 32 // bytes that are only ever copied, and still become values
	maxRounds     = 16 // of allocas that hold the addresses of allocas
)

func (s *sroa) run(u *pass.Unit) {
	s.open(u)
	f := s.f
	s.work = s.work[:0]
	for i := range f.Insts(f.Entry()) {
		if f.Op(i) == ir.OpAlloca {
			s.work = append(s.work, i)
		}
	}
	// After a longjmp, a variable must hold what was last stored, which only memory can promise.
	if len(s.work) == 0 || s.callsSetjmp() {
		return
	}
	s.reachableCFG()
	split, promoted := 0, 0
	for round := 0; len(s.work) > 0 && round < maxRounds; round++ {
		s.promotable = s.promotable[:0]
		for _, alloca := range s.work {
			switch {
			case !s.isPlainAlloca(alloca):
			case !s.m.IsAggregate(f.Info(alloca).Elem) && transform.IsPromotable(f, alloca):
				s.promotable = append(s.promotable, alloca)
			case s.collect(alloca) && s.partition():
				s.rewrite()
				split++
			}
		}
		if len(s.promotable) == 0 {
			break
		}
		promoted += len(s.promotable)
		s.work = append(s.work[:0], s.promoter.PromoteWith(u.Analyses().DomTree(), s.promotable)...)
		slices.Sort(s.work)
		s.work = slices.Compact(s.work)
	}
	s.count("allocas split", split)
	s.count("allocas promoted", promoted)
}

// collect finds the accesses to an alloca, and reports whether they are all that uses it.
func (s *sroa) collect(alloca ir.Inst) bool {
	p := &s.plan
	*p = allocaPlan{
		alloca: alloca, size: s.allocaSize(s.f, alloca), accesses: p.accesses[:0], spans: p.spans[:0],
		cuts: p.cuts[:0], pieces: p.pieces[:0], markers: p.markers[:0], steps: p.steps[:0],
	}
	if p.size < 0 {
		return false
	}
	for s.pointers = append(s.pointers[:0], derivedPointer{alloca.Value(), 0}); len(s.pointers) > 0; {
		pointer := grow.Pop(&s.pointers)
		for use := range s.f.Uses(pointer.value) {
			if !s.collectUse(use, pointer.offset) {
				if !s.nested && s.u.Wants(pass.Missed) {
					s.u.Remark(pass.Missed, use.User, "an alloca of %d bytes stays in memory: this %s is no plain access at a constant offset", p.size, s.f.Op(use.User))
				}
				return false
			}
		}
	}
	return true
}

func (s *sroa) collectUse(use ir.Use, offset int64) bool {
	f, p, i := s.f, &s.plan, use.User
	switch info := f.Info(i); info.Op {
	case ir.OpGetElementPtr, ir.OpBitCast:
		step, ok := s.constantStep(i)
		s.pointers, p.steps = append(s.pointers, derivedPointer{i.Value(), offset + step}), append(p.steps, i)
		return ok
	case ir.OpLoad, ir.OpStore:
		p.accesses = append(p.accesses, allocaAccess{use, offset})
		return isSimple(info) && use.Operand == len(f.Operands(i))-1 && s.addLeaves(f.TypeOf(s.valueOf(i)), offset, len(p.spans)+maxLeaves)
	case ir.OpCall:
		if f.CalledIntrinsic(i).IsLifetimeMarker() {
			size, sized := s.m.UintValue(f.Args(i)[0])
			p.markers, p.partlyMarked = append(p.markers, i), p.partlyMarked || offset != 0 || sized && size < uint64(p.size)
			return true
		}
		length := s.memoryLength(i)
		if length < 0 || use.Operand > 2 {
			return false
		}
		if other := s.objectOf(f.Operand(i, 3-use.Operand)); other == p.alloca.Value() || s.isStep(other) {
			return false
		}
		p.accesses = append(p.accesses, allocaAccess{use, offset})
		return s.addSpan(span{offset, offset + length, 0})
	}
	return false
}

func (s *sroa) addSpan(bytes span) bool {
	if bytes.start < bytes.end {
		s.plan.spans, s.plan.cuts = append(s.plan.spans, bytes), append(s.plan.cuts, bytes.start, bytes.end)
	}
	return bytes.start >= 0 && bytes.end <= s.plan.size
}

// addLeaves adds a span for each scalar in a type, unless that makes more than a number in all.
func (s *sroa) addLeaves(t ir.Type, offset int64, most int) bool {
	size := s.sizeOf(t).store
	if !s.m.IsAggregate(t) {
		return size > 0 && len(s.plan.spans) < most && s.addSpan(span{offset, offset + size, t})
	}
	if size < 0 || fold.NumMembers(s.m, t) > maxLeaves {
		return false
	}
	for n := range fold.NumMembers(s.m, t) {
		if !s.addLeaves(s.m.Member(t, n), offset+s.memberOffset(t, n), most) {
			return false
		}
	}
	return true
}

// within returns the pieces that some bytes consist of.
func within(pieces []piece, start, end int64) []piece {
	first, _ := slices.BinarySearchFunc(pieces, start, func(p piece, offset int64) int { return int(p.start - offset) })
	last := first
	for last < len(pieces) && pieces[last].end <= end {
		last++
	}
	return pieces[first:last]
}

// partition cuts the alloca into pieces and gives them types. It reports whether splitting is possible and of use.
func (s *sroa) partition() bool {
	p := &s.plan
	slices.Sort(p.cuts)
	p.cuts = slices.Compact(p.cuts)
	for n := 1; n < len(p.cuts); n++ {
		p.pieces = append(p.pieces, piece{span: span{start: p.cuts[n-1], end: p.cuts[n]}})
	}
	// A copy or a lifetime marker is repeated for each piece, which must not multiply the code.
	budget := 4*len(p.spans) + 256
	if len(p.markers)*len(p.pieces) > 64*budget {
		return false
	}
	for _, bytes := range p.spans {
		covered := within(p.pieces, bytes.start, bytes.end)
		if budget -= len(covered); budget < 0 {
			return false
		}
		if bytes.t != 0 && len(covered) == 1 {
			if covered[0].t = s.commonType(covered[0].t, bytes.t); covered[0].t == 0 {
				return false
			}
			continue
		}
		if bytes.t != 0 && (!s.hasPlainBits(bytes.t) || bytes.end-bytes.start > 8 && s.width(bytes.t) == 0) {
			return false
		}
		for n := range covered {
			covered[n].raw, covered[n].inScalar = true, covered[n].inScalar || bytes.t != 0
		}
	}
	return s.typeRawPieces()
}

// commonType returns the type to hold a piece that is accessed as two types of one size, or 0.
func (s *sroa) commonType(old, t ir.Type) ir.Type {
	switch {
	case old == 0 || old == t:
		return t
	case !s.hasPlainBits(old) || !s.hasPlainBits(t):
		return 0
	case old == ir.Ptr || t == ir.Ptr:
		return ir.Ptr // an integer would lose a pointer's provenance
	case s.width(old) == 0 && !s.floatsAreLossy(old):
		return old
	case s.width(t) == 0 && !s.floatsAreLossy(t):
		return t
	}
	return s.bitsType(s.sizeOf(t).store)
}

// typeRawPieces gives types to the pieces that no load or store has typed, and drops those that nothing touches.
// A large one keeps no type, and stays in memory.
func (s *sroa) typeRawPieces() bool {
	p, useful := &s.plan, false
	count := len(p.pieces)
	for _, old := range p.pieces[:count] {
		switch {
		case old.t != 0 && old.raw && !s.hasPlainBits(old.t):
			return false
		case old.t != 0:
			if old.raw && s.width(old.t) > 0 {
				old.t = s.bitsType(old.end - old.start)
			}
			p.pieces, useful = append(p.pieces, old), true
		case old.raw && old.end-old.start > maxCopiedSize && !old.inScalar:
			p.pieces = append(p.pieces, old)
		case old.raw:
			for start, size := old.start, int64(0); start < old.end; start += size {
				for size = 8; start%size != 0 || start+size > old.end; {
					size /= 2
				}
				p.pieces, useful = append(p.pieces, piece{span: span{start, start + size, s.declaredType(start, size)}, raw: true}), true
			}
		}
	}
	p.pieces = append(p.pieces[:0], p.pieces[count:]...)
	return useful || len(p.pieces) == 0
}

// declaredType returns the type that the alloca's own has in some bytes, if that is a register's worth, or else one to copy them in.
func (s *sroa) declaredType(offset, size int64) ir.Type {
	m, t := s.m, s.f.Info(s.plan.alloca).Elem
	for m.IsAggregate(t) && offset < s.sizeOf(t).store {
		n := fold.MemberAt(m, t, uint64(offset))
		t, offset = m.Member(t, n), offset-s.memberOffset(t, n)
	}
	if offset == 0 && (t == ir.I64 || t == ir.Double || t == ir.Float) && s.sizeOf(t).store == size && !s.floatsAreLossy(t) {
		return t
	}
	return s.copyType(size)
}
