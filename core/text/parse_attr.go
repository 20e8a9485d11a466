package text

import (
	"math"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// A groupUse is a "#n" on a global, or on one of its instructions.
type groupUse struct {
	global *ir.Global
	inst   ir.Inst
	group  uint32
}

// attrSet reads the attributes of a parameter or a result.
func (p *parser) attrSet(place ir.AttrPlace) ir.AttrSet {
	if p.keyword().attr == ir.AttrNone && p.tok != tokString {
		return 0
	}
	p.attrs = p.attrs[:0]
	for p.attribute(place) {
	}
	return p.m.AttrSet(p.attrs...)
}

// functionAttrs reads attributes and groups. The groups become uses by g and inst.
func (p *parser) functionAttrs(g *ir.Global, inst ir.Inst) ir.AttrSet {
	p.attrs = p.attrs[:0]
	for {
		if p.tok == tokGroup {
			p.groupUses = append(p.groupUses, groupUse{g, inst, uint32(p.number)})
			p.next()
		} else if inst == 0 && p.acceptWord("align") {
			g.Align = p.alignment()
		} else if !p.attribute(ir.OnFunction) {
			return p.m.AttrSet(p.attrs...)
		}
	}
}

func (p *parser) attributeGroup() {
	if p.tok != tokGroup {
		p.failExpecting("an attribute group such as '#0'")
	}
	number := uint32(p.number)
	p.next()
	p.expect('=')
	p.expect('{')
	p.attrs = p.attrs[:0]
	for p.attribute(ir.OnFunction) {
	}
	if p.tok != '}' || len(p.attrs) == 0 {
		p.failExpecting("an attribute")
	}
	p.lock.Lock()
	_, repeated := p.groups[number]
	p.groups[number] = p.m.AttrSet(p.attrs...) // as in LLVM, the last definition stands
	p.lock.Unlock()
	if repeated {
		p.needWholeInput()
	}
	p.next()
}

// attribute appends the attribute at the cursor to p.attrs, and reports false if there is none.
func (p *parser) attribute(place ir.AttrPlace) bool {
	kind := p.keyword().attr
	if p.tok == tokString {
		a := ir.Attr{Kind: ir.AttrString, Key: p.expectString()}
		if p.accept('=') {
			a.Value = p.expectString()
		}
		p.attrs = append(p.attrs, a)
		return true
	}
	if kind == ir.AttrNone {
		return false
	}
	if kind.Places()&place == 0 && kind != ir.AttrAlign {
		p.fail("the attribute '%v' does not apply here", kind)
	}
	p.evidence.noteAttr(kind, place)
	p.next()
	a := ir.Attr{Kind: kind}
	switch kind.Form() {
	case ir.AttrFormType:
		p.expect('(')
		a.Type = p.typ()
		p.expect(')')
	case ir.AttrFormInt:
		a.Int = p.intArgument(kind)
	case ir.AttrFormBounds:
		a.Bounds = p.boundsArgument(kind)
	}
	p.attrs = append(p.attrs, a)
	return true
}

// alignment reads what follows "align".
func (p *parser) alignment() ir.Align {
	parenthesised := !p.accept('=') && p.accept('(')
	if p.tok == tokInt && (p.number == 0 || p.number&(p.number-1) != 0) {
		p.fail("an alignment must be a power of two")
	}
	n := p.expectUint(ir.MaxAlign)
	if parenthesised {
		p.expect(')')
	}
	return ir.AlignOf(n)
}

func (p *parser) intArgument(kind ir.AttrKind) uint64 {
	if kind == ir.AttrAlign || kind == ir.AttrAlignStack {
		return p.alignment().Bytes()
	}
	if kind == ir.AttrUWTable && p.tok != '(' {
		return unwindTables[1].Value
	}
	if kind == ir.AttrDeadOnReturn {
		if p.tok != '(' {
			return 0
		}
		p.evidence.since(ir.VersionSizedDeadOnReturn)
	}
	p.expect('(')
	at := p.start
	var n uint64
	switch kind {
	case ir.AttrUWTable:
		n = p.expectEnum(unwindTables, "'sync' or 'async'")
	case ir.AttrAllocSize:
		n = p.expectUint(math.MaxUint32)<<32 | ir.NoAllocCount
		if p.accept(',') {
			if n = n&^ir.NoAllocCount | p.expectUint(math.MaxUint32-1); n>>32 == n&ir.NoAllocCount {
				p.failAt(at, "allocsize needs two different parameters")
			}
		}
	case ir.AttrVScaleRange:
		least := p.expectUint(math.MaxUint32)
		if n = least<<32 | least; p.accept(',') {
			n = least<<32 | p.expectUint(math.MaxUint32)
		}
	case ir.AttrAllocKind:
		for word := range strings.SplitSeq(p.expectString(), ",") {
			bit, ok := ir.AllocKinds.Lookup(word)
			if !ok {
				p.failAt(at, "unknown allockind %q", shorten(word))
			}
			n |= bit
		}
	case ir.AttrNoFPClass:
		n = p.floatClasses()
	case ir.AttrMemory:
		n = uint64(p.memoryEffects())
	case ir.AttrDenormalFPEnv:
		n = p.denormalEnvironment()
	case ir.AttrCaptures:
		n = p.captures()
	default:
		if n = p.expectUint(math.MaxUint64); n == 0 {
			p.failAt(at, "%v needs at least one byte", kind)
		}
	}
	p.expect(')')
	return n
}

var unwindTables = ir.Enum{{Name: "sync", Value: 1}, {Name: "async", Value: 2}}

func (p *parser) floatClasses() uint64 {
	if p.tok == tokInt && p.number != 0 {
		return p.expectUint(ir.FloatClasses[0].Value)
	}
	var classes uint64
	for classes == 0 || p.tok != ')' {
		classes |= p.expectEnum(ir.FloatClasses, "a class of floating-point values")
	}
	return classes
}

// denormalEnvironment reads "mode", "float: mode" or both. Floats follow the first mode unless they have their own.
func (p *parser) denormalEnvironment() uint64 {
	var usual uint64
	if p.tok != tokLabel {
		if usual = p.denormalMode(); !p.accept(',') {
			return usual<<4 | usual
		}
	}
	if !p.acceptLabel("float") {
		p.failExpecting("'float:'")
	}
	return p.denormalMode()<<4 | usual
}

// denormalMode reads "output|input", or one mode for both.
func (p *parser) denormalMode() uint64 {
	const what = "'ieee', 'preservesign', 'positivezero' or 'dynamic'"
	output := p.expectEnum(ir.DenormalModes, what)
	if !p.accept('|') {
		return output<<2 | output
	}
	return p.expectEnum(ir.DenormalModes, what)<<2 | output
}

// One word stands for both classes of target memory.
const (
	allTargetMemory        = "target_mem"
	versionAllTargetMemory = 23
)

func (p *parser) memoryEffects() ir.MemoryEffects {
	var effects ir.MemoryEffects
	for located := false; ; {
		if p.acceptLabel(allTargetMemory) {
			p.evidence.since(versionAllTargetMemory)
			access := p.memoryAccess()
			effects, located = effects.With(ir.TargetMem0, access).With(ir.TargetMem1, access), true
		} else if p.tok == tokLabel {
			location, ok := ir.MemoryLocations.Lookup(p.text())
			if !ok {
				p.failExpecting("a class of memory such as 'argmem'")
			}
			p.evidence.noteMemory(ir.MemoryLocation(location))
			p.next()
			effects, located = effects.With(ir.MemoryLocation(location), p.memoryAccess()), true
		} else if located {
			p.fail("the default access must come first")
		} else {
			effects = ir.Everywhere(p.memoryAccess())
		}
		if !p.accept(',') {
			return effects
		}
	}
}

func (p *parser) memoryAccess() ir.Access {
	return ir.Access(p.expectEnum(ir.MemoryAccesses, "'none', 'read', 'write' or 'readwrite'"))
}

func (p *parser) captures() uint64 {
	var other uint64
	if p.tok != tokLabel {
		other = p.captureComponents()
	}
	if p.tok != tokLabel || p.text() != "ret" {
		return other<<4 | other
	}
	p.next()
	return other<<4 | p.captureComponents()
}

// captureComponents reads a list up to ")" or "ret:".
func (p *parser) captureComponents() uint64 {
	var components uint64
	for {
		none := components == 0 && p.acceptWord("none")
		if !none {
			components |= p.expectEnum(ir.CaptureComponents, "a component such as 'address' or 'provenance'")
		}
		if !p.accept(',') || p.tok == tokLabel {
			return components
		}
		if none {
			p.fail("'none' cannot stand with another component")
		}
	}
}

func (p *parser) boundsArgument(kind ir.AttrKind) ir.Value {
	at := p.start
	p.expect('(')
	if kind == ir.AttrRange {
		t := p.typ()
		low := p.boundOf(t)
		p.expect(',')
		high := p.boundOf(t)
		if p.expect(')'); low == high && !p.m.IsZero(low) {
			p.failAt(at, "the ends of a range must differ")
		}
		return p.bounds(t, []ir.Value{low, high})
	}
	var ends []ir.Value
	for previous := int64(0); len(ends) == 0 || p.more(false, ')'); {
		ends = append(ends, p.pair(ir.I64)...)
		low, _ := p.m.IntValue(ends[len(ends)-2])
		high, _ := p.m.IntValue(ends[len(ends)-1])
		if low >= high || len(ends) > 2 && low <= previous {
			p.failAt(at, "the ranges must be in order, apart and not empty")
		}
		previous = high
	}
	return p.bounds(ir.I64, ends)
}

func (p *parser) boundOf(t ir.Type) ir.Value {
	if p.tok == tokInt && p.m.IsInt(t) && p.m.Bits(t) < 64 && p.number>>p.m.Bits(t) != 0 {
		p.fail("the number is too large for type '%s'", p.show(t))
	}
	return p.integer(t)
}

// pair reads "(low, high)".
func (p *parser) pair(t ir.Type) []ir.Value {
	p.expect('(')
	low := p.integer(t)
	p.expect(',')
	high := p.integer(t)
	p.expect(')')
	return []ir.Value{low, high}
}

func (p *parser) bounds(t ir.Type, ends []ir.Value) ir.Value {
	return p.m.Aggregate(p.m.ArrayType(uint64(len(ends)), t), ends...)
}

func (p *parser) callConv() ir.CallConv {
	if conv, ok := p.acceptClass(classCallConv); ok || p.tok != tokWord || p.row != 0 {
		return ir.CallConv(conv)
	}
	word := p.text()
	if n, end := scanDigits(word, 2); strings.HasPrefix(word, "cc") && end > 2 && end == len(word) && end < 7 && n <= uint64(ir.MaxCallConv) {
		p.next()
		return ir.CallConv(n)
	}
	switch {
	case p.acceptWord("cc"):
		return ir.CallConv(p.expectUint(uint64(ir.MaxCallConv)))
	case p.acceptWord("riscv_vls_cc"):
		at, length := p.start, uint64(128)
		if p.tok == '(' {
			length = p.parenUint(1 << 16)
		}
		if length < 32 || length&(length-1) != 0 {
			p.failAt(at, "the vector length must be a power of two from 32")
		}
		return ir.CallRISCVVLS + ir.CallConv(ir.AlignOf(length)-ir.AlignOf(32))
	}
	return ir.CallC
}
