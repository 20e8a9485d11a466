package schedule

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Class is a kind of register.
type Class uint8

// The classes.
const (
	General Class = iota // integers and pointers
	Vector               // floating point and vectors
)

// Types answers quickly for the types of one module. It is for one goroutine.
type Types struct {
	M     *ir.Module
	known []typeFacts
}

type typeFacts struct {
	size    int64
	offsets []int64 // of a struct's fields
	bits    int32
	class   Class
	kind    ir.TypeKind
	mask    bool
}

func (t *Types) facts(of ir.Type) *typeFacts {
	if int(of) < len(t.known) && t.known[of].kind != 0 {
		return &t.known[of]
	}
	return t.learn(of)
}

func (t *Types) learn(of ir.Type) *typeFacts {
	m, layout := t.M, t.M.Layout()
	t.known = grow.Cover(t.known, int(of))
	facts := &t.known[of]
	if facts.kind = m.Kind(of); !layout.IsSized(of) {
		return facts
	}
	facts.size, facts.bits = int64(layout.Size(of)), int32(layout.BitSize(of))
	switch facts.kind {
	case ir.KindVector:
		facts.class, facts.bits, facts.mask = Vector, 128, m.Elem(of) == ir.I1
	case ir.KindFloat:
		facts.class = Vector
	case ir.KindStruct:
		for n := range m.Fields(of) {
			facts.offsets = append(facts.offsets, int64(layout.FieldOffset(of, n)))
		}
	}
	return facts
}

// Bits returns the width of a legal type.
func (t *Types) Bits(of ir.Type) int { return int(t.facts(of).bits) }

// Size returns the distance between two elements of an array of a type.
func (t *Types) Size(of ir.Type) int64 { return t.facts(of).size }

// ClassOf returns the registers that hold a legal type.
func (t *Types) ClassOf(of ir.Type) Class { return t.facts(of).class }

// SpillBytes returns the room that a legal type takes on the stack: 8 or 16.
func (t *Types) SpillBytes(of ir.Type) uint8 {
	if t.facts(of).bits > 64 {
		return 16
	}
	return 8
}

// IsVector reports whether a type is a vector.
func (t *Types) IsVector(of ir.Type) bool { return of > ir.Ptr && t.facts(of).kind == ir.KindVector }

// IsMask reports whether a type is a vector of i1.
func (t *Types) IsMask(of ir.Type) bool { return of > ir.Ptr && t.facts(of).mask }

// IsTuple reports whether a type stands for several results.
func (t *Types) IsTuple(of ir.Type) bool { return of > ir.Ptr && t.facts(of).kind == ir.KindStruct }

// An Offset is what a getelementptr adds to its pointer: Index times Scale, plus Bytes.
type Offset struct {
	Index        ir.Value // 0 if there is none
	Scale, Bytes int64
}

func (t *Types) offsetOf(elem ir.Type, indices []ir.Value) (o Offset) {
	for k, index := range indices {
		n, constant := t.M.IntValue(index)
		if k > 0 {
			if offsets := t.facts(elem).offsets; offsets != nil {
				o.Bytes, elem = o.Bytes+offsets[n], t.M.Fields(elem)[n]
				continue
			}
			elem = t.M.Elem(elem)
		}
		if size := t.Size(elem); constant {
			o.Bytes += n * size
		} else if size != 0 {
			o.Index, o.Scale = index, size
		}
	}
	return o
}

// Adds returns what a getelementptr that is not dead adds.
func (p *Plan) Adds(gep ir.Inst) Offset { return p.addresses[p.Values[gep].address] }
