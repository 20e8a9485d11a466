package text

import (
	"hash/maphash"
	"strconv"

	"github.com/tenon/tenon/core/ir"
)

// locals maps a function's names and numbers to values. Its tables are reused, and are emptied in
// time that follows what the function put there.
type locals struct {
	function   *ir.Function // nil outside a body
	parameters []parameter

	numbered    []ir.Value
	usedNumbers []uint32
	nextNumber  uint64
	gapped      bool // a number was skipped

	slots []uint32 // an open hash table of positions in names, plus 1
	names []namedLocal

	forwards []forward
	resolved []ir.Value // beside forwards
	pending  int        // values and blocks that are used and not yet defined
}

type namedLocal struct {
	name  string
	hash  uint32
	slot  uint32
	value ir.Value
}

// A forward is the first use of a value or block that was not defined then.
type forward struct {
	typ    ir.Type
	block  ir.Block
	offset int
}

// A localName is "%name", "%7", or nothing.
type localName struct {
	name     string
	number   uint64
	numbered bool
}

func (p *parser) localName() localName {
	if p.tok == tokLocalID || p.tok == tokLabelID {
		return localName{number: p.number, numbered: true}
	}
	return localName{name: p.name()}
}

var nameSeed = maphash.MakeSeed()

func (l *locals) reset() {
	for _, n := range l.usedNumbers {
		l.numbered[n] = 0
	}
	for i := range l.names {
		l.slots[l.names[i].slot] = 0
	}
	l.usedNumbers, l.names, l.forwards, l.resolved = l.usedNumbers[:0], l.names[:0], l.forwards[:0], l.resolved[:0]
	l.function, l.nextNumber, l.gapped, l.pending = nil, 0, false, 0
}

// named returns where a name's value is kept. The pointer is good until the next call.
func (l *locals) named(name string) *ir.Value {
	if 2*len(l.names) >= len(l.slots) {
		l.slots = make([]uint32, max(256, 8*len(l.names)))
		for i := range l.names {
			n := &l.names[i]
			n.slot = l.probe(n.name, n.hash)
			l.slots[n.slot] = uint32(i + 1)
		}
	}
	hash := uint32(maphash.String(nameSeed, name))
	slot := l.probe(name, hash)
	if l.slots[slot] == 0 {
		l.names = append(l.names, namedLocal{name: name, hash: hash, slot: slot})
		l.slots[slot] = uint32(len(l.names))
	}
	return &l.names[l.slots[slot]-1].value
}

func (l *locals) probe(name string, hash uint32) uint32 {
	for i := hash; ; i++ {
		i &= uint32(len(l.slots) - 1)
		if n := l.slots[i]; n == 0 || l.names[n-1].hash == hash && l.names[n-1].name == name {
			return i
		}
	}
}

// binding returns where a local's value is kept. The caller fills it if it is empty.
func (p *parser) binding(name localName) *ir.Value {
	l, n := &p.locals, name.number
	if !name.numbered {
		return l.named(name.name)
	}
	if n >= uint64(len(l.numbered)) {
		if n > uint64(len(p.src)) {
			return l.named(numberedKey(n)) // too sparse for a table
		}
		l.numbered = append(l.numbered, make([]ir.Value, int(n)+256-len(l.numbered))...)
	}
	if l.numbered[n] == 0 {
		l.usedNumbers = append(l.usedNumbers, uint32(n))
	}
	return &l.numbered[n]
}

// local reads a use of a local value or block.
func (p *parser) local(t ir.Type) ir.Value {
	l := &p.locals
	if l.function == nil {
		p.fail("a local value can only be used in a function")
	}
	binding := p.binding(p.localName())
	v := *binding
	var found ir.Type
	switch v.Kind() {
	case ir.ValueNone:
		use := forward{typ: t, offset: p.start}
		if v = ir.Forward(len(l.forwards)); t == ir.Label {
			use.block = p.load.ReserveBlock()
			v = use.block.Value()
		}
		l.forwards, l.resolved, l.pending = append(l.forwards, use), append(l.resolved, 0), l.pending+1
		*binding, found = v, t
	case ir.ValueForward:
		found = l.forwards[v.Index()].typ
	default:
		found = p.load.Scratch.TypeOf(v)
	}
	if found != t {
		p.fail("'%s' has type '%s', but '%s' is expected", shorten(p.src[p.start:p.end]), p.show(found), p.show(t))
	}
	p.next()
	return v
}

// claim returns the binding for a definition at an offset, and gives the next number to one with no name.
func (p *parser) claim(name localName, at int) *ir.Value {
	l := &p.locals
	if name.name == "" {
		if !name.numbered {
			name = localName{number: l.nextNumber, numbered: true}
		} else if name.number < l.nextNumber {
			p.failAt(at, "this must be numbered %d or more", l.nextNumber)
		}
		l.gapped = l.gapped || name.number != l.nextNumber
		l.nextNumber = name.number + 1
	}
	return p.binding(name)
}

func (p *parser) defineLocal(name localName, v ir.Value, t ir.Type, at int) {
	l, binding := &p.locals, p.claim(name, at)
	if old := *binding; old != 0 {
		expected := ir.Label
		if old.Kind() == ir.ValueForward {
			expected = l.forwards[old.Index()].typ
		} else if old.Kind() != ir.ValueBlock || p.load.Scratch.IsLive(old.Block()) {
			p.failAt(at, "redefinition of '%%%s'", shorten(name.name))
		}
		if expected != t {
			p.failAt(at, "this has type '%s', but it is used above as '%s'", p.show(t), p.show(expected))
		}
		l.resolved[old.Index()] = v
		l.pending--
	}
	*binding = v
	if name.name != "" {
		p.load.SetName(v, name.name)
	}
}

func (p *parser) defineBlock(name localName, at int) {
	binding := p.claim(name, at)
	b := binding.Block()
	switch {
	case *binding == 0:
		b = p.load.ReserveBlock()
		*binding = b.Value()
	case b == 0 || p.load.Scratch.IsLive(b):
		if name.name == "" {
			name.name = strconv.FormatUint(p.locals.nextNumber-1, 10)
		}
		p.failAt(at, "'%%%s' already stands for a value or another block", shorten(name.name))
	default:
		p.locals.pending--
	}
	p.load.StartBlock(b)
	if name.name != "" {
		p.load.SetName(b.Value(), name.name)
	}
}

func (p *parser) body(f *ir.Function) {
	l := &p.locals
	l.function = f
	p.load.BeginBody(f.ValueType)
	for n, param := range l.parameters {
		p.defineLocal(param.name, ir.Arg(n), p.argTypes[n], param.offset)
	}
	p.expect('{')
	for more := true; more; more = p.tok != '}' && !p.isWord("uselistorder") {
		var name localName
		at := p.start
		if p.tok == tokLabel || p.tok == tokLabelID {
			name = p.localName()
			p.next()
		}
		p.defineBlock(name, at)
		for !p.instruction().IsTerminator() {
		}
	}
	for p.isWord("uselistorder") {
		p.skipUseListOrder()
	}
	if l.pending > 0 && p.tok == '}' {
		p.failUndefinedLocal()
	}
	p.expect('}')
	p.load.FinishBody(f, l.resolved)
	if l.gapped {
		p.keepBlockNumbers(f)
	}
	l.reset()
}

func (p *parser) failUndefinedLocal() {
	for n, use := range p.locals.forwards {
		what := "value"
		if use.block != 0 {
			what = "block"
		}
		if use.block == 0 && p.locals.resolved[n] == 0 || use.block != 0 && !p.load.Scratch.IsLive(use.block) {
			p.end = use.offset
			p.next()
			p.fail("use of undefined %s '%s'", what, shorten(p.src[use.offset:p.end]))
		}
	}
}

// keepBlockNumbers saves, for any blockaddress, numbers that counting would not give back.
func (p *parser) keepBlockNumbers(f *ir.Function) {
	labels := map[string]ir.Block{}
	for _, n := range p.locals.usedNumbers {
		labels[numberedKey(uint64(n))] = p.locals.numbered[n].Block()
	}
	for _, n := range p.locals.names {
		labels[n.name] = n.value.Block()
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.gappedBlocks[f] = labels
}
