package text

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

func (p *Printer) typedValue(v ir.Value) {
	if v.IsConst() {
		t := p.m.ConstType(v)
		p.typ(t)
		p.char(' ')
		p.constantOf(t, v)
		return
	}
	p.typ(p.f.TypeOf(v))
	p.char(' ')
	p.value(v)
}

func (p *Printer) typedValues(values []ir.Value) {
	for n, v := range values {
		p.comma(n)
		p.typedValue(v)
	}
}

func (p *Printer) value(v ir.Value) {
	switch v.Kind() {
	case ir.ValueConst:
		p.constant(v)
	case ir.ValueMetadata:
		p.metadata(v.MD())
	default:
		p.char('%')
		p.localName(p.f, &p.locals, v)
	}
}

func (p *Printer) localName(f *ir.Function, numbers *ir.Numbers, v ir.Value) {
	if n := numbers.Of(v); n >= 0 {
		p.uint(uint64(n))
		return
	}
	switch name := f.NameOf(v); {
	case name == "":
		p.str("<erased>")
	case p.plainLocals && f == p.f:
		p.str(name)
	default:
		p.name(name)
	}
}

func (p *Printer) globalName(g *ir.Global) {
	p.char('@')
	index := g.Value().Index()
	switch name := g.Name(); {
	case index < len(p.plainGlobals) && p.plainGlobals[index]:
		p.str(name)
	case isPlainName(name):
		p.plainGlobals = grow.Cover(p.plainGlobals, index)
		p.plainGlobals[index] = true
		p.str(name)
	case name != "":
		p.quoted(name)
	case p.numbering != nil:
		p.uint(uint64(p.numbering.globals[g]))
	default:
		if p.globalNumbers == nil {
			p.globalNumbers = numberGlobals(p.m)
		}
		p.uint(uint64(p.globalNumbers[g]))
	}
}

func (p *Printer) constant(v ir.Value) { p.constantOf(p.m.ConstType(v), v) }

func (p *Printer) constantOf(t ir.Type, v ir.Value) {
	p.stack.Step()
	m := p.m
	switch m.ConstKind(v) {
	case ir.ConstInt:
		if t == ir.I1 {
			p.boolean(!m.IsZero(v))
		} else {
			p.integer(v)
		}
	case ir.ConstGlobal:
		p.globalName(m.GlobalOf(v))
	case ir.ConstFloat:
		low, high := m.FloatBits(v)
		if m.Dialect.Version >= ir.VersionFloatLiterals {
			p.buf = appendNewFloat(p.buf, t, low, high)
		} else {
			p.buf = appendFloat(p.buf, t, low, high)
		}
	case ir.ConstZero:
		switch {
		case m.IsPointer(t):
			p.str("null")
		case t == ir.Token:
			p.str("none")
		default:
			p.str("zeroinitializer")
		}
	case ir.ConstUndef:
		p.str("undef")
	case ir.ConstPoison:
		p.str("poison")
	case ir.ConstBytes:
		p.char('c')
		p.quoted(m.BytesValue(v))
	case ir.ConstAggregate:
		p.aggregate(t, m.ConstOperands(v))
	case ir.ConstSplat:
		p.parenthesised("splat ", m.ConstOperands(v))
	case ir.ConstPtrAuth:
		p.parenthesised("ptrauth ", m.ConstOperands(v))
	case ir.ConstDSOLocal:
		p.str("dso_local_equivalent ")
		p.constant(m.ConstOperands(v)[0])
	case ir.ConstNoCFI:
		p.str("no_cfi ")
		p.constant(m.ConstOperands(v)[0])
	case ir.ConstBlockAddress:
		p.blockAddress(v)
	case ir.ConstAsm:
		p.inlineAsm(m.AsmOf(v))
	case ir.ConstExpr:
		p.expression(m.ExprOf(v))
	}
}

func (p *Printer) boolean(b bool) {
	if b {
		p.str("true")
	} else {
		p.str("false")
	}
}

func (p *Printer) integer(v ir.Value) {
	if n, ok := p.m.IntValue(v); ok {
		p.int(n)
	} else {
		p.buf = appendWideInt(p.buf, p.m.IntWords(v))
	}
}

func (p *Printer) parenthesised(prefix string, values []ir.Value) {
	p.str(prefix)
	p.char('(')
	p.typedValues(values)
	p.char(')')
}

func (p *Printer) aggregate(t ir.Type, elems []ir.Value) {
	brackets := "[]"
	switch p.m.Kind(t) {
	case ir.KindStruct:
		p.braces(t, len(elems), func() { p.typedValues(elems) })
		return
	case ir.KindVector:
		brackets = "<>"
	}
	p.char(brackets[0])
	elemType := p.m.Elem(t)
	for n, v := range elems {
		p.spill()
		p.comma(n)
		p.typ(elemType)
		p.char(' ')
		p.constantOf(elemType, v)
	}
	p.char(brackets[1])
}

func (p *Printer) blockAddress(v ir.Value) {
	f, b := p.m.AddressedBlock(v)
	if p.blockNumbers[f] == nil {
		if p.blockNumbers == nil {
			p.blockNumbers = map[*ir.Function]*ir.Numbers{}
		}
		p.blockNumbers[f] = new(ir.Numbers)
		p.blockNumbers[f].Compute(f)
	}
	if !f.IsLive(b) {
		// As in LLVM, the address of a block that is gone is some pointer that is not null.
		p.expression(ir.Expr{Op: ir.OpIntToPtr, Type: p.m.ConstType(v), Operands: []ir.Value{p.m.Int(ir.I32, 1)}})
		return
	}
	p.str("blockaddress(")
	p.globalName(&f.Global)
	p.str(", %")
	p.localName(f, p.blockNumbers[f], b.Value())
	p.char(')')
}

func (p *Printer) inlineAsm(asm ir.Asm) {
	p.str("asm ")
	p.wordIf(asm.SideEffect, "sideeffect")
	p.wordIf(asm.AlignStack, "alignstack")
	p.wordIf(asm.Intel, "inteldialect")
	p.wordIf(asm.Throw, "unwind")
	p.quoted(asm.Text)
	p.str(", ")
	p.quoted(asm.Constraints)
}

// bitNames writes the names that cover a set of bits, with a separator between them, and returns the bits left over.
func (p *Printer) bitNames(names ir.Enum, set uint64, separator string) uint64 {
	for i, all := 0, set; set != 0 && i < len(names); i++ {
		if name := &names[i]; set&name.Value == name.Value && name.Value != 0 {
			if set != all {
				p.str(separator)
			}
			p.str(name.Name)
			set &^= name.Value
		}
	}
	return set
}

func (p *Printer) flags(flags ir.Flags) {
	if flags != 0 {
		p.bitNames(ir.FlagKeywords, uint64(flags), " ")
		p.char(' ')
	}
}

func (p *Printer) predicate(op ir.Opcode, pred ir.Predicate) {
	switch op {
	case ir.OpICmp:
		p.word(ir.IntPredicates[pred-ir.EQ].Name)
	case ir.OpFCmp:
		p.word(ir.FloatPredicates[pred].Name)
	}
}

// pair writes "(low, high)".
func (p *Printer) pair(ends []ir.Value) {
	p.char('(')
	p.integer(ends[0])
	p.str(", ")
	p.integer(ends[1])
	p.char(')')
}

func (p *Printer) expression(e ir.Expr) {
	p.word(e.Op.String())
	p.flags(e.Flags)
	p.predicate(e.Op, e.Pred)
	if e.InRange != 0 {
		p.str("inrange")
		p.pair(p.m.ConstOperands(e.InRange))
		p.char(' ')
	}
	p.char('(')
	if e.Op == ir.OpGetElementPtr {
		p.typ(e.Elem)
		p.str(", ")
	}
	for n, v := range e.Operands {
		p.comma(n)
		p.wordIf(n > 0 && n == e.InRangeOperand, "inrange")
		p.operand(e.Op, n, v)
	}
	if e.Op.IsCast() {
		p.str(" to ")
		p.typ(e.Type)
	}
	p.char(')')
}

// operand writes "type value", or only the number for the index of a member.
func (p *Printer) operand(op ir.Opcode, n int, v ir.Value) {
	if op == ir.OpExtractValue && n > 0 || op == ir.OpInsertValue && n > 1 {
		index, _ := p.m.UintValue(v)
		p.uint(index)
	} else {
		p.typedValue(v)
	}
}
