package lower

import (
	"strconv"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/grow"
)

// A Location is where one argument goes.
type Location struct {
	Reg    Reg   // or None for the stack
	Offset int32 // among the arguments on the stack
	*passing
}

// passing is what the attributes of a parameter say about how it is passed.
type passing struct {
	signed, unsigned   bool
	result, swiftError bool
	pair               bool // it starts an integer of two words
	special            Reg
	stride             int32 // from the part before, if it continues one
	align              int32
	byValue            int64 // 1 more than the bytes that are copied
}

// plain is the passing of every parameter whose attributes have no bearing on it.
var plain = &passing{special: None}

// An Assignment is where the arguments of a call go.
type Assignment struct {
	Locations []Location
	Used      [2]int // the registers of each class
	Bytes     int32  // on the stack
	Special   Set
}

// A convention applies the calling convention of a Machine. It is for one goroutine.
type convention struct {
	*Machine
	types    *schedule.Types
	passings []*passing // by attribute set
}

// The calling conventions whose registers are those of C, but for those that the callee keeps.
const (
	preserveMost ir.CallConv = 14
	preserveAll  ir.CallConv = 15
	systemV      ir.CallConv = 78
)

func checkConvention(cc ir.CallConv) {
	switch cc {
	case ir.CallC, ir.CallFast, ir.CallCold, ir.CallTail, ir.CallSwift, ir.CallSwiftTail, preserveMost, preserveAll, systemV:
	default:
		name := ir.CallConvs.Name(uint64(cc))
		if name == "" {
			name = "cc " + strconv.Itoa(int(cc))
		}
		refuse.Construct("the calling convention %s", name)
	}
}

// popped returns the bytes of arguments that the callee takes off the stack. Doing so lets any call be a tail call.
func (v *convention) popped(cc ir.CallConv, a *Assignment) int32 {
	if cc != ir.CallTail && cc != ir.CallSwiftTail {
		return 0
	}
	return align.Up(a.Bytes+v.ReturnAddressBytes, 16) - v.ReturnAddressBytes
}

// unpreserved returns the registers that C preserves and a convention does not.
func (v *convention) unpreserved(cc ir.CallConv) (set Set) {
	for _, s := range v.Special {
		if cc == ir.CallSwiftTail && (s.Attr == ir.AttrSwiftSelf || s.Attr == ir.AttrSwiftAsync) {
			set |= s.Reg.Set()
		}
	}
	return set
}

func (v *convention) passingOf(set ir.AttrSet) *passing {
	if int(set) < len(v.passings) && v.passings[set] != nil {
		return v.passings[set]
	}
	m, p := v.types.M, &passing{special: None}
	for a := range m.Attrs(set) {
		switch a.Kind {
		case ir.AttrSignExt:
			p.signed = true
		case ir.AttrZeroExt:
			p.unsigned = true
		case ir.AttrSRet:
			p.result = true
		case ir.AttrSwiftError:
			p.swiftError = true
		case ir.AttrAlignStack:
			p.align = int32(a.Int)
		case ir.AttrByVal:
			p.byValue, p.align = v.types.Size(a.Type)+1, int32(m.Layout().Align(a.Type))
			if given := m.Attr(set, ir.AttrAlign).Int; given != 0 {
				legalize.RequireAlignment(given)
				p.align = int32(given)
			}
		case ir.AttrInAlloca, ir.AttrPreallocated:
			refuse.Construct("the attribute %s", a.Kind)
		}
		for _, s := range v.Special {
			if s.Attr == a.Kind {
				p.special = s.Reg
			}
		}
	}
	if text, ok := m.StringAttr(set, legalize.PartAttr); ok {
		stride, _ := strconv.Atoi(text)
		p.stride = int32(stride)
	}
	_, p.pair = m.StringAttr(set, legalize.PairAttr)
	if *p == *plain {
		p = plain
	}
	v.passings = grow.Cover(v.passings, int(set))
	v.passings[set] = p
	return p
}

// assign finds the places of arguments, and returns the greatest alignment of any on the stack.
// One of which attrs say nothing that matters is passed as the callee has declared it.
func (v *convention) assign(a *Assignment, cc ir.CallConv, types []ir.Type, attrs, declared ir.AttrList) (alignment int32) {
	*a = Assignment{Locations: a.Locations[:0]}
	lists := [...][]ir.AttrSet{v.types.M.AllParamAttrs(attrs), v.types.M.AllParamAttrs(declared)}
	for n := range types {
		p := plain
		for _, sets := range lists {
			if p == plain && n < len(sets) {
				p = v.passingOf(sets[n])
			}
		}
		a.Locations = append(a.Locations, Location{Reg: None, passing: p})
	}
	for n := 0; n < len(types); {
		first, t, count := &a.Locations[n], types[n], 1
		for n+count < len(types) && a.Locations[n+count].stride != 0 {
			count++
		}
		class := v.types.ClassOf(t)
		regs, used := v.Registers.Arguments[class], &a.Used[class]
		if v.EvenPairs && first.pair {
			*used += *used & 1
		}
		switch parts := a.Locations[n : n+count]; {
		case first.result && (cc == ir.CallSwift || cc == ir.CallSwiftTail):
			first.Reg = v.SwiftResult
		case first.special != None:
			first.Reg, a.Special = first.special, a.Special|first.special.Set()
		case first.byValue == 0 && t != ir.X86FP80 && *used+count <= len(regs):
			for k := range parts {
				parts[k].Reg = regs[*used+k]
			}
			*used += count
		default:
			if v.EvenPairs && first.byValue == 0 {
				*used = len(regs)
			}
			alignment = max(alignment, v.assignStack(a, parts, t))
		}
		n += count
	}
	return alignment
}

func (v *convention) assignStack(a *Assignment, parts []Location, t ir.Type) (alignment int32) {
	size := int64(v.types.SpillBytes(t))
	alignment = max(8, parts[0].align)
	switch {
	case parts[0].byValue != 0:
		size = max(1, parts[0].byValue-1) // as in LLVM's code, even an empty one takes a slot
	case len(parts) > 1:
		size = int64(parts[1].stride) * int64(len(parts))
	default:
		alignment = max(alignment, int32(size))
	}
	start := align.Up(a.Bytes, alignment)
	if int64(start)+size > 1<<30 {
		refuse.Construct("more than %d bytes of arguments", 1<<30)
	}
	for k := range parts {
		parts[k].Offset = start + int32(k)*parts[k].stride
	}
	a.Bytes = start + align.Up(int32(size), 8)
	return alignment
}

// resultRegisters appends the register of each result, or None for one on the x87 stack.
func (v *convention) resultRegisters(dst []Reg, result ir.Type) []Reg {
	types := []ir.Type{result}
	if result == ir.Void {
		return dst
	} else if v.types.IsTuple(result) {
		types = v.types.M.Fields(result)
	}
	var used [2]int
	for _, t := range types {
		class := v.types.ClassOf(t)
		if dst = append(dst, None); t != ir.X86FP80 {
			dst[len(dst)-1] = v.Results[class][used[class]]
			used[class]++
		}
	}
	return dst
}
