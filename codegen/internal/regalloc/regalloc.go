// Package regalloc gives values registers, in two steps.
//
// First, before any code is written, each value that lives in several blocks is given a home: a register,
// or else only its stack slot. The values that are used most often choose first, a phi and its operands
// try for the same home, and a value that lives across calls prefers a register that calls preserve.
// Two values conflict only if both are live at the entry, or both at the exit, of some block.
//
// Second, while the code is written, a [State] follows what each register holds. It finds registers
// for results and temporaries, homes first, and evicts whatever is in the way. So homes need to be
// right in only one place: where control joins, every live value is at home, and each edge into such a
// block has the moves that put it there. A block with one predecessor just takes over that one's State.
//
// The invariant is that each live value is in exactly one register, or in its slot, or both. A register
// is dirty if the slot does not have its value. A value has one definition, so a slot is never out of date.
package regalloc

import (
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// A Reg is a register: general ones are numbered from 0, and vector ones from FirstVector.
type Reg uint8

// The bounds of Reg.
const (
	FirstVector Reg = 32
	None        Reg = 64
)

// Class returns the kind of a register.
func (r Reg) Class() schedule.Class { return schedule.Class(r / FirstVector) }

// Number returns the register's number in instructions.
func (r Reg) Number() uint32 { return uint32(r % FirstVector) }

// Set returns the set of just this register. That of None is empty.
func (r Reg) Set() Set { return 1 << r }

// A Set is a set of registers.
type Set uint64

// SetOf returns the set of some registers.
func SetOf(regs ...Reg) (s Set) {
	for _, r := range regs {
		s |= r.Set()
	}
	return s
}

// Range returns the registers from first to last, both included.
func Range(first, last Reg) Set { return last.Set()<<1 - first.Set() }

// Has reports whether a register is in the set.
func (s Set) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register, or None.
func (s Set) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Last returns the highest register of a set that is not empty.
func (s Set) Last() Reg { return Reg(bits.Len64(uint64(s)) - 1) }

// Len returns the number of registers.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers, lowest first.
func (s Set) All(yield func(Reg) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}

var classes = [2]Set{schedule.General: 1<<32 - 1, schedule.Vector: (1<<32 - 1) << 32}

// Registers describes those of a target, as one function may use them.
type Registers struct {
	Allocatable Set
	// Preserved are those that calls keep. Of a vector register they keep only 8 bytes.
	Preserved Set
	// Scratch has a register of each class that is free between the moves of an edge.
	// The vector one is never allocated; the general one is never a home.
	Scratch [2]Reg
	// Arguments lists the registers of each class in the order that calls use them.
	Arguments [2][]Reg
	// Callee is where an indirect call wants its address.
	Callee Reg
	// Constants are those that may hold a constant throughout a loop. No instruction claims them, but for inline assembly.
	Constants Set
}

// preserves returns the registers in which a value outlives a call.
func (r *Registers) preserves(v *schedule.Value) Set {
	if v.Bytes > 8 {
		return 0
	}
	return r.Preserved
}

// A Mover writes the instructions that the allocator needs. Only Materialize may change the flags.
type Mover interface {
	// Move copies a whole register to another of its class.
	Move(to, from Reg)
	// Reload and Spill access 8 or 16 bytes at an offset in the frame.
	Reload(to Reg, offset int32, bytes uint8)
	Spill(offset int32, from Reg, bytes uint8)
	// Materialize computes a constant, or a value of the kind schedule.Slot.
	Materialize(to Reg, v ir.Value)
}
