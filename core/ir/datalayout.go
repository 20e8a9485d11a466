package ir

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A DataLayout gives the sizes and alignments of a module's types, in bytes. A size past 64 bits
// is math.MaxUint64, and a scalable type has its least size.
type DataLayout struct {
	BigEndian        bool
	AllocaAddrSpace  uint32
	ProgramAddrSpace uint32
	GlobalsAddrSpace uint32
	StackAlign       uint64 // 0 if the layout does not say

	module                 *Module
	text                   string
	ints                   []alignRule // in order of width, like floats and vectors
	floats                 []alignRule
	vectors                []alignRule
	aggregate              alignRule
	pointers               []pointerRule // the first is address space 0's
	vectorsAlignAsElements bool
	nonIntegral            []uint32
	aggregates             sync.Map // Type to *typeLayout

	triple       string // that the module had when the layout was set
	known        bool
	alternatives []*DataLayout // the others that the module may be compiled with
}

type alignRule struct{ bits, abi, preferred uint64 }

type pointerRule struct {
	alignRule
	addrSpace uint32
	indexBits uint64
}

type typeLayout struct {
	size, align uint64
	offsets     []uint64
	sized       bool
	scalable    bool
	certain     bool
}

func defaultLayout(m *Module) *DataLayout {
	return &DataLayout{
		module:    m,
		ints:      []alignRule{{8, 1, 1}, {16, 2, 2}, {32, 4, 4}, {64, 4, 8}},
		floats:    []alignRule{{16, 2, 2}, {32, 4, 4}, {64, 8, 8}, {128, 16, 16}},
		vectors:   []alignRule{{64, 8, 8}, {128, 16, 16}},
		aggregate: alignRule{0, 1, 8},
		pointers:  []pointerRule{{alignRule{64, 8, 8}, 0, 64}},
	}
}

// Layout returns the module's data layout.
func (m *Module) Layout() *DataLayout { return m.layout }

func parseLayout(m *Module, text string) (*DataLayout, error) {
	l := defaultLayout(m)
	for spec := range strings.SplitSeq(text, "-") {
		if text != "" && !l.apply(spec) {
			return nil, fmt.Errorf("invalid specification %q in the data layout", spec)
		}
	}
	return l, nil
}

// String returns the layout as it was given, which is "" for a module that goes by its triple.
func (l *DataLayout) String() string { return l.text }

// apply reports whether a specification is valid.
func (l *DataLayout) apply(spec string) bool {
	switch {
	case spec == "":
		return false
	case spec == "e" || spec == "E":
		l.BigEndian = spec == "E"
		return true
	case spec[0] == 'm':
		return len(spec) == 3 && spec[1] == ':' && strings.Contains("elmoxwa", spec[2:])
	case spec[0] == 's':
		return true
	}
	if spec == "ve" {
		l.vectorsAlignAsElements = true
		return true
	}
	if open, end := strings.IndexByte(spec, '('), strings.IndexByte(spec, ')'); spec[0] == 'p' && open > 0 && end > open+1 {
		spec = spec[:open] + spec[end+1:] // the name of an address space, as in p5(private)
	}
	end := strings.IndexAny(spec, "0123456789:")
	if end < 1 {
		return false
	}
	letters := spec[:end]
	var n []uint64
	for k, part := range strings.Split(spec[end:], ":") {
		number, err := strconv.ParseUint(part, 10, 24)
		if err != nil && (k > 0 || part != "") {
			return false
		}
		n = append(n, number)
	}
	// A pointer may be marked unstable, external, or as having a null of all zeros or all ones.
	if letters[0] == 'p' {
		return strings.Trim(letters[1:], "uezo") == "" && l.setPointerRule(n)
	}
	switch letters {
	case "i":
		return setAlignRule(&l.ints, n) && (n[0] != 8 || n[1] == 8)
	case "f":
		return setAlignRule(&l.floats, n)
	case "v":
		return setAlignRule(&l.vectors, n)
	case "a":
		if len(n) > 1 && n[1] == 0 {
			n[1] = 8
		}
		rule, ok := parseAlignRule(n)
		l.aggregate = rule
		return ok && n[0] == 0
	case "n":
		return !slices.Contains(n, 0)
	case "ni":
		for _, addrSpace := range n[1:] {
			l.nonIntegral = append(l.nonIntegral, uint32(addrSpace))
		}
		return spec[end] == ':' && !slices.Contains(n[1:], 0)
	case "S":
		l.StackAlign = n[0] / 8
		return len(n) == 1 && (n[0] == 0 || isAlignment(n[0]))
	case "Fi", "Fn":
		return len(n) == 1 && isAlignment(n[0])
	case "A":
		l.AllocaAddrSpace = uint32(n[0])
	case "P":
		l.ProgramAddrSpace = uint32(n[0])
	case "G":
		l.GlobalsAddrSpace = uint32(n[0])
	default:
		return false
	}
	return len(n) == 1
}

func isAlignment(inBits uint64) bool { return inBits >= 8 && inBits < 1<<16 && inBits&(inBits-1) == 0 }

func parseAlignRule(n []uint64) (alignRule, bool) {
	if len(n) < 2 || len(n) > 3 {
		return alignRule{}, false
	}
	abi, preferred := n[1], n[len(n)-1]
	return alignRule{n[0], abi / 8, preferred / 8}, isAlignment(abi) && isAlignment(preferred) && preferred >= abi
}

func setAlignRule(rules *[]alignRule, n []uint64) bool {
	rule, ok := parseAlignRule(n)
	if !ok || rule.bits == 0 {
		return false
	}
	at, found := findRule(*rules, rule.bits)
	if found {
		(*rules)[at] = rule
	} else {
		*rules = slices.Insert(*rules, at, rule)
	}
	return true
}

func findRule(rules []alignRule, width uint64) (int, bool) {
	at := 0
	for at < len(rules) && rules[at].bits < width {
		at++
	}
	return at, at < len(rules) && rules[at].bits == width
}

func (l *DataLayout) setPointerRule(n []uint64) bool {
	if len(n) < 3 || len(n) > 5 {
		return false
	}
	align, ok := parseAlignRule(n[1:min(4, len(n))])
	rule := pointerRule{align, uint32(n[0]), n[1]}
	if len(n) == 5 {
		rule.indexBits = n[4]
	}
	if old := l.pointer(rule.addrSpace); old.addrSpace == rule.addrSpace {
		*old = rule
	} else {
		l.pointers = append(l.pointers, rule)
	}
	return ok && rule.indexBits > 0 && rule.indexBits <= rule.bits && rule.bits <= MaxIntBits
}

func (l *DataLayout) pointer(addrSpace uint32) *pointerRule {
	for i := range l.pointers {
		if l.pointers[i].addrSpace == addrSpace {
			return &l.pointers[i]
		}
	}
	return &l.pointers[0]
}

// IndexType returns the integer type in which offsets from a pointer type are computed.
func (l *DataLayout) IndexType(pointer Type) Type {
	return l.module.IntType(int(l.pointer(l.module.AddrSpace(pointer)).indexBits))
}

// IsNonIntegral reports whether the pointers of an address space have no stable value as integers.
func (l *DataLayout) IsNonIntegral(addrSpace uint32) bool {
	return slices.Contains(l.nonIntegral, addrSpace)
}

// BitSize returns the number of bits in a value of a type.
func (l *DataLayout) BitSize(t Type) uint64 {
	m := l.module
	switch m.Kind(t) {
	case KindPointer:
		return l.pointer(m.AddrSpace(t)).bits
	case KindVector:
		return saturatingMul(m.Len(t), l.BitSize(m.Elem(t)))
	case KindArray, KindStruct:
		return saturatingMul(l.layoutOf(t).size, 8)
	case KindTarget:
		return l.BitSize(l.representation(t))
	case KindFunction:
		return 0
	}
	return uint64(m.Bits(t))
}

// StoreSize returns the bytes that a store of a type may write.
func (l *DataLayout) StoreSize(t Type) uint64 {
	if l.module.IsAggregate(t) {
		return l.layoutOf(t).size
	}
	return saturatingAlign(l.BitSize(t), 8) / 8
}

// Size returns the distance between two elements of an array of a type.
func (l *DataLayout) Size(t Type) uint64 { return saturatingAlign(l.StoreSize(t), l.Align(t)) }

// Align returns the alignment that the ABI requires of a type.
func (l *DataLayout) Align(t Type) uint64 { return l.alignment(t).abi }

// PreferredAlign returns the alignment that a variable of a type gets.
func (l *DataLayout) PreferredAlign(t Type) uint64 { return l.alignment(t).preferred }

func (l *DataLayout) alignment(t Type) alignRule {
	m, rules := l.module, l.vectors
	switch m.Kind(t) {
	case KindInt, KindByte:
		at, _ := findRule(l.ints, uint64(m.Bits(t)))
		return l.ints[min(at, len(l.ints)-1)]
	case KindPointer:
		return l.pointer(m.AddrSpace(t)).alignRule
	case KindArray:
		return l.alignment(m.Elem(t))
	case KindStruct:
		align := l.layoutOf(t).align
		if m.IsPacked(t) {
			return alignRule{abi: 1, preferred: l.aggregate.preferred}
		}
		return alignRule{abi: max(align, l.aggregate.abi), preferred: max(align, l.aggregate.preferred)}
	case KindTarget:
		return l.alignment(l.representation(t))
	case KindFloat:
		rules = l.floats
	}
	if t == X86AMX {
		return alignRule{abi: 64, preferred: 64}
	}
	if at, ok := findRule(rules, l.BitSize(t)); ok {
		return rules[at]
	}
	if l.vectorsAlignAsElements && m.Kind(t) == KindVector {
		return l.alignment(m.Elem(t))
	}
	natural := uint64(1) << min(bits.Len64(max(l.StoreSize(t), 1)-1), 32)
	return alignRule{abi: natural, preferred: natural}
}

// representation returns the type that a target type is laid out as, or Void if it has no size.
func (l *DataLayout) representation(t Type) Type {
	m := l.module
	switch name := m.TypeName(t); {
	case strings.HasPrefix(name, "spirv.") || strings.HasPrefix(name, "dx."):
		return Ptr
	case name == "aarch64.svcount":
		return m.VectorType(16, I1, true)
	case name == "amdgcn.named.barrier":
		return m.VectorType(4, I32, false)
	case name == "llvm.test.vectorelement":
		return I32
	case name == "riscv.vector.tuple":
		if types, ints := m.TargetParams(t); len(types) == 1 && len(ints) == 1 && m.Kind(types[0]) == KindVector {
			return m.VectorType(max(m.Len(types[0]), 8)*uint64(ints[0]), I8, true)
		}
	}
	return Void
}

// IsSized reports whether values of a type can be in memory.
func (l *DataLayout) IsSized(t Type) bool {
	if t <= Ptr {
		return t == Ptr || simpleTypes[t].bits != 0
	}
	switch l.module.Kind(t) {
	case KindArray, KindStruct:
		return l.layoutOf(t).sized
	case KindTarget:
		return l.representation(t) != Void
	}
	return l.module.Kind(t) != KindFunction
}

// HasScalableSize reports whether the size of a type is a multiple of vscale.
func (l *DataLayout) HasScalableSize(t Type) bool {
	switch l.module.Kind(t) {
	case KindArray, KindStruct:
		return l.layoutOf(t).scalable
	case KindTarget:
		t = l.representation(t)
	}
	return l.module.IsScalable(t)
}

// FieldOffset returns the offset of a field in a struct type.
func (l *DataLayout) FieldOffset(t Type, field int) uint64 { return l.layoutOf(t).offsets[field] }

func (l *DataLayout) forgetAggregates() {
	l.aggregates.Clear()
	for _, other := range l.alternatives {
		other.aggregates.Clear()
	}
}

func (l *DataLayout) layoutOf(t Type) *typeLayout {
	if known, ok := l.aggregates.Load(t); ok {
		return known.(*typeLayout)
	}
	m := l.module
	layout := &typeLayout{align: 1, sized: !m.IsOpaque(t)}
	for _, member := range m.Fields(t) {
		layout.sized = layout.sized && l.IsSized(member)
		layout.scalable = layout.scalable || l.HasScalableSize(member)
		if m.Kind(t) == KindArray {
			layout.size = saturatingMul(m.Len(t), l.Size(member))
			break
		}
		if !m.IsPacked(t) {
			align := l.Align(member)
			layout.size, layout.align = saturatingAlign(layout.size, align), max(layout.align, align)
		}
		layout.offsets = append(layout.offsets, layout.size)
		layout.size += min(l.Size(member), math.MaxUint64-layout.size)
	}
	layout.size = saturatingAlign(layout.size, layout.align)
	layout.certain = !slices.ContainsFunc(m.Fields(t), func(member Type) bool { return !l.IsCertain(member) }) &&
		!slices.ContainsFunc(l.alternatives, func(other *DataLayout) bool {
			theirs := other.layoutOf(t)
			return theirs.size != layout.size || !slices.Equal(theirs.offsets, layout.offsets)
		})
	l.aggregates.Store(t, layout)
	return layout
}

// IndexOffset returns the bytes that a getelementptr of elem with these indices adds.
// It reports false if that is not a constant.
func (l *DataLayout) IndexOffset(elem Type, indices []Value) (int64, bool) {
	m := l.module
	var offset int64
	for k, index := range indices {
		n, ok := m.IntValue(index)
		switch {
		case !ok:
			return 0, false
		case k > 0 && m.Kind(elem) == KindStruct:
			offset, elem = offset+int64(l.FieldOffset(elem, int(n))), m.Fields(elem)[n]
			continue
		case k > 0:
			elem = m.Elem(elem)
		}
		if n != 0 {
			if l.HasScalableSize(elem) {
				return 0, false
			}
			offset += n * int64(l.Size(elem))
		}
	}
	return offset, true
}

func saturatingMul(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

func saturatingAlign(n, align uint64) uint64 {
	if rounded := AlignUp(n, align); rounded >= n {
		return rounded
	}
	return math.MaxUint64
}
