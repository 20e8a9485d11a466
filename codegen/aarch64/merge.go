package aarch64

import (
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/regalloc"
)

// A history has what the last few instructions read and write, so that a new one can merge with one of them:
//
//	ldr x1, [x0]         ldp x1, x2, [x0]          ldr w1, [x0]      ldr w1, [x0], #4
//	ldr x2, [x0, #8]                               add x0, x0, #4
//
// Nothing moves across an instruction that has no step, as one that asm.Buffer.Word wrote.
type history struct {
	steps  [8]step // by the instruction's index in the buffer
	merges bool
}

type step struct {
	writes, reads regalloc.Set
	end           int32 // in the buffer
	effect        effect
}

type effect uint8

const (
	computes effect = iota
	loads
	stores
)

func (e *emitter) write(code opcode, effect effect, writes, reads regalloc.Set) {
	e.Word(uint32(code))
	*e.stepAt(len(e.Code)) = step{writes, reads, int32(len(e.Code)), effect}
}

func (h *history) stepAt(end int) *step { return &h.steps[uint(end)/4%uint(len(h.steps))] }

// seal keeps the last instruction as it is and where it is.
func (e *emitter) seal() { e.stepAt(len(e.Code)).end = 0 }

// earlier returns the step of the instruction that ends at an index, or nil if that must not be changed or passed.
func (e *emitter) earlier(end int) *step {
	if s := e.stepAt(end); e.merges && int(s.end) == end && end > e.Start() {
		return s
	}
	return nil
}

func (e *emitter) wordAt(end int) opcode { return opcode(binary.LittleEndian.Uint32(e.Code[end-4:])) }

func (e *emitter) replace(end int, code opcode) {
	binary.LittleEndian.PutUint32(e.Code[end-4:], uint32(code))
}

// remove takes out the instruction that ends at an index. All that follow it have steps.
func (e *emitter) remove(end int) {
	e.Code = append(e.Code[:end-4], e.Code[end:]...)
	for ; end <= len(e.Code); end += 4 {
		*e.stepAt(end) = *e.stepAt(end + 4)
		e.stepAt(end).end = int32(end)
	}
	e.stepAt(end).end = 0
}

// pair tries to make a load or a store one with an earlier one of the memory beside it.
func (e *emitter) pair(code access, r, base reg, offset int64) bool {
	size := int64(1) << code.log()
	if size < 4 || code == prfm || offset&(size-1) != 0 || offset < -63*size || offset > 63*size {
		return false
	}
	below, _ := code.at(base, offset-size)
	above, _ := code.at(base, offset+size)
	var written, read regalloc.Set // in between
	for end := len(e.Code); ; end -= 4 {
		s := e.earlier(end)
		if s == nil || s.writes.Has(base) {
			return false
		}
		word := e.wordAt(end)
		if word&^31 != below && word&^31 != above {
			if s.effect == stores || s.effect == loads && !code.loads() {
				return false
			}
			written, read = written|s.writes, read|s.reads
			continue
		}
		other := r&^31 | reg(word&31)
		both := code.pair(r, other, base, offset)
		if word&^31 == below {
			both = code.pair(other, r, base, offset-size)
		}
		switch {
		case code.loads() && other != r && !(written | read).Has(r):
			s.writes |= r.Set()
			e.replace(end, both)
		case !code.loads() && !written.Has(r):
			s.reads |= r.Set()
			e.replace(end, both)
		case !code.loads() && !written.Has(other):
			e.remove(end)
			e.write(both, stores, 0, regalloc.SetOf(r, other, base))
		default:
			return false
		}
		return true
	}
}

// advance tries to have the last instruction that uses a register, if that is an access through it, add a number to it.
func (e *emitter) advance(base reg, n int64) bool {
	for end := len(e.Code); n >= -256 && n < 256; end -= 4 {
		s := e.earlier(end)
		if s == nil {
			return false
		}
		if !(s.reads | s.writes).Has(base) {
			continue
		}
		word := e.wordAt(end)
		code, r := access(word)&accessBits, reg(word&31)
		if s.effect == computes || code == prfm || r == base && code&vectorAccess == 0 {
			return false
		}
		after, _ := code.at(base, 0)
		before, _ := code.at(base, n)
		switch word &^ 31 {
		case after:
			word = code.unscaled(base, n) | postIndexed
		case before:
			word = code.unscaled(base, n) | preIndexed
		default:
			return false
		}
		s.writes |= base.Set()
		e.replace(end, word|opcode(r))
		return true
	}
	return false
}

// takeFlags removes the last instruction if it only sets a register from the flags, and returns its condition.
func (e *emitter) takeFlags(r reg) (condition, bool) {
	end := len(e.Code)
	if e.earlier(end) == nil || e.wordAt(end)&^(15<<12) != csinc.with(r, zr, zr) {
		return 0, false
	}
	holds := condition(e.wordAt(end) >> 12 & 15).inverse()
	e.remove(end)
	return holds, true
}
