package text

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/hoststack"
)

// A Printer spells parts of one module, for messages and reports. It keeps the numbers of the
// last function that it saw, so make a new one after a change.
//
// Its text leaves out attachments and attribute groups, whose numbers only a whole module has.
type Printer struct {
	m         *ir.Module
	numbering *numbering // nil unless the whole module is being written
	buf       []byte
	out       *orderedWriter // with numbering
	part      int
	stack     hoststack.Guard

	f           *ir.Function
	locals      ir.Numbers
	preds       predecessors
	plainLocals bool // none of f's names needs quotes

	// Spellings, made when first needed.
	types         []string
	attrSets      []string
	attrComments  []string
	structNumbers map[ir.Type]int
	globalNumbers map[*ir.Global]int
	plainGlobals  []bool // by constant: its name is known to need no quotes
	blockNumbers  map[*ir.Function]*ir.Numbers
}

// NewPrinter returns a printer for a module.
func NewPrinter(m *ir.Module) *Printer { return &Printer{m: m} }

// capture returns what print writes. It survives IR that is too broken to print, which is what a verifier shows.
func (p *Printer) capture(print func()) (s string) {
	p.buf = p.buf[:0]
	defer func() {
		if recover() != nil {
			p.str("<malformed>")
		}
		s = string(p.buf)
	}()
	print()
	return ""
}

// Type returns the text of a type.
func (p *Printer) Type(t ir.Type) string { return p.capture(func() { p.typ(t) }) }

// Value returns the text of a value, without its type. f may be nil for a constant.
func (p *Printer) Value(f *ir.Function, v ir.Value) string {
	return p.capture(func() {
		if v.IsLocal() || v.Block() != 0 {
			p.enterFunction(f)
		}
		p.value(v)
	})
}

// Inst returns the text of an instruction.
func (p *Printer) Inst(f *ir.Function, i ir.Inst) string {
	return p.capture(func() {
		p.enterFunction(f)
		p.instruction(i)
	})
}

// Node returns the text of metadata: for a node, its kind and operands.
func (p *Printer) Node(md ir.MD) string {
	return p.capture(func() {
		if md.IsNode() {
			p.nodeBody(md)
		} else {
			p.metadata(md)
		}
	})
}

// TypeString is Printer.Type for one use.
func TypeString(m *ir.Module, t ir.Type) string { return NewPrinter(m).Type(t) }

// ValueString is Printer.Value for one use. It takes time in proportion to the function.
func ValueString(f *ir.Function, v ir.Value) string { return NewPrinter(f.Module).Value(f, v) }

// InstString is Printer.Inst for one use. It takes time in proportion to the function.
func InstString(f *ir.Function, i ir.Inst) string { return NewPrinter(f.Module).Inst(f, i) }

// NodeString is Printer.Node for one use.
func NodeString(m *ir.Module, md ir.MD) string { return NewPrinter(m).Node(md) }

func (p *Printer) enterFunction(f *ir.Function) {
	if p.f != f {
		p.f = f
		f.MakeNamesUnique()
		p.locals.Compute(f)
		p.plainLocals = !slices.ContainsFunc(f.Names(), needsQuotes)
	}
}

func (p *Printer) str(s string) { p.buf = append(p.buf, s...) }
func (p *Printer) char(c byte)  { p.buf = append(p.buf, c) }

// A shortText is kept at a fixed size, as copying that takes no call.
type shortText struct {
	bytes  [32]byte
	length uint8
}

func shortened(s string) (text shortText) {
	text.length = uint8(copy(text.bytes[:len(s)], s))
	return text
}

var fieldLabels, opcodeWords = func() (fields [ir.NumFields]shortText, opcodes [ir.NumOpcodes]shortText) {
	for field := range ir.NumFields {
		fields[field] = shortened(field.String() + ": ")
	}
	for op := range ir.NumOpcodes {
		opcodes[op] = shortened(op.String() + " ")
	}
	return fields, opcodes
}()

var typeKeywords = func() (keywords [ir.Ptr + 1]shortText) {
	for t := range ir.Ptr + 1 {
		keywords[t] = shortened(t.Keyword())
	}
	return keywords
}()

func (p *Printer) short(text *shortText) {
	n := len(p.buf)
	if cap(p.buf)-n < len(text.bytes) {
		p.buf = append(p.buf, text.bytes[:]...)
	}
	*(*[len(text.bytes)]byte)(p.buf[n : n+len(text.bytes)]) = text.bytes
	p.buf = p.buf[:n+int(text.length)]
}

// spill passes on a buffer that is nearly full, so that a huge function or constant is neither copied nor held whole.
func (p *Printer) spill() {
	const lineRoom = 2 << 10
	if cap(p.buf)-len(p.buf) < lineRoom && p.out != nil {
		p.buf = p.out.exchange(p.part, p.buf, false)
	}
}

// word writes a word and a space, or nothing for "".
func (p *Printer) word(s string) {
	if s != "" {
		p.str(s)
		p.char(' ')
	}
}

func (p *Printer) wordIf(condition bool, s string) {
	if condition {
		p.word(s)
	}
}

// comma writes what comes before element n of a list.
func (p *Printer) comma(n int) {
	if n > 0 {
		p.buf = append(p.buf, ',', ' ')
	}
}

// smallNumbers holds the three digits of each number below 1000, and in the top byte how many are leading zeros.
var smallNumbers = func() (table [1000]uint32) {
	for n := range uint32(len(table)) {
		zeros := 2 - min(n/10, 1) - min(n/100, 1)
		table[n] = '0' + n/100 | ('0'+n/10%10)<<8 | ('0'+n%10)<<16 | zeros<<24
	}
	return table
}()

func (p *Printer) uint(n uint64) {
	at := len(p.buf)
	if n >= 1e6 || cap(p.buf)-at < 8 {
		p.buf = strconv.AppendUint(p.buf, n, 10)
		return
	}
	high, low := uint64(smallNumbers[uint32(n)/1000%1000]), uint64(smallNumbers[uint32(n)%1000])
	zeros := high >> 24
	if n < 1000 {
		zeros = 3 + low>>24
	}
	binary.LittleEndian.PutUint64(p.buf[at:at+8], (high&0xffffff|low<<24)>>(8*zeros&63))
	p.buf = p.buf[:at+6-int(zeros)]
}

func (p *Printer) int(n int64) {
	if n < 0 {
		p.char('-')
		n = -n
	}
	p.uint(uint64(n))
}

func (p *Printer) quoted(s string) {
	p.char('"')
	for {
		n := skipPrintable(s)
		p.str(s[:n])
		if n == len(s) {
			break
		}
		if s[n] == '\\' {
			p.str(`\\`)
		} else {
			p.buf = append(p.buf, '\\', upperHex[s[n]>>4], upperHex[s[n]&15])
		}
		s = s[n+1:]
	}
	p.char('"')
}

func isPlainName(s string) bool {
	return s != "" && !isDigit(s[0]) && skipName(s, 0) == len(s)
}

func needsQuotes(name string) bool { return !isPlainName(name) }

func (p *Printer) name(s string) {
	if isPlainName(s) {
		p.str(s)
	} else {
		p.quoted(s)
	}
}

// cached writes the spelling at an index of a table, and makes it with print the first time.
func (p *Printer) cached(table *[]string, index int, print func()) {
	if index < len(*table) && (*table)[index] != "" {
		p.str((*table)[index])
		return
	}
	start := len(p.buf)
	p.stack.Step()
	print()
	if p.numbering != nil {
		*table = grow.Cover(*table, index)
		(*table)[index] = string(p.buf[start:])
	}
}

func (p *Printer) typ(t ir.Type) {
	if t <= ir.Ptr {
		p.short(&typeKeywords[t])
	} else {
		p.cached(&p.types, int(t), func() { p.spellType(t) })
	}
}

func (p *Printer) spellType(t ir.Type) {
	m := p.m
	switch m.Kind(t) {
	case ir.KindInt:
		p.char('i')
		p.uint(uint64(m.Bits(t)))
	case ir.KindByte:
		p.char('b')
		p.uint(uint64(m.Bits(t)))
	case ir.KindPointer:
		p.str("ptr")
		p.addrSpace(" ", m.AddrSpace(t), 0)
	case ir.KindArray:
		p.char('[')
		p.elements(t)
		p.char(']')
	case ir.KindVector:
		p.char('<')
		p.wordIf(m.IsScalable(t), "vscale x")
		p.elements(t)
		p.char('>')
	case ir.KindStruct:
		if m.IsNamed(t) {
			p.structName(t)
		} else {
			p.structBody(t)
		}
	case ir.KindFunction:
		p.typ(m.Result(t))
		p.str(" (")
		p.typeList(m.Params(t))
		p.ellipsis(m.IsVariadic(t), len(m.Params(t)))
		p.char(')')
	case ir.KindTarget:
		types, ints := m.TargetParams(t)
		p.str("target(")
		p.quoted(m.TypeName(t))
		p.comma(len(types))
		p.typeList(types)
		for _, n := range ints {
			p.comma(1)
			p.uint(uint64(n))
		}
		p.char(')')
	}
}

func (p *Printer) ellipsis(variadic bool, after int) {
	if variadic {
		p.comma(after)
		p.str("...")
	}
}

// addrSpace writes an address space, after a prefix, unless it goes without saying.
func (p *Printer) addrSpace(prefix string, n, implied uint32) {
	if n != 0 || implied != 0 {
		p.str(prefix)
		p.str("addrspace(")
		p.uint(uint64(n))
		p.char(')')
	}
}

func (p *Printer) elements(t ir.Type) {
	p.uint(p.m.Len(t))
	p.str(" x ")
	p.typ(p.m.Elem(t))
}

func (p *Printer) typeList(types []ir.Type) {
	for n, t := range types {
		p.comma(n)
		p.typ(t)
	}
}

func (p *Printer) structName(t ir.Type) {
	p.char('%')
	if name := p.m.TypeName(t); name != "" {
		p.name(name)
		return
	}
	if p.structNumbers == nil {
		p.structNumbers = map[ir.Type]int{}
		for _, s := range p.m.Structs() {
			if p.m.TypeName(s) == "" {
				p.structNumbers[s] = len(p.structNumbers)
			}
		}
	}
	p.uint(uint64(p.structNumbers[t]))
}

func (p *Printer) structBody(t ir.Type) {
	fields := p.m.Fields(t)
	p.braces(t, len(fields), func() { p.typeList(fields) })
}

// braces writes the n members of a struct type or constant.
func (p *Printer) braces(t ir.Type, n int, members func()) {
	open, end := "{ ", " }"
	if p.m.IsPacked(t) {
		open, end = "<{ ", " }>"
	}
	if n == 0 {
		open, end = open[:len(open)-1], end[1:]
	}
	p.str(open)
	members()
	p.str(end)
}
