package text

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

func (p *Printer) metadataName(name string) {
	p.char('!')
	if isPlainName(name) {
		p.str(name)
		return
	}
	for i, c := range []byte(name) {
		if !nameChars[c] || i == 0 && isDigit(c) {
			p.buf = appendHex(append(p.buf, '\\'), uint64(c), 2)
		} else {
			p.char(c)
		}
	}
}

func (p *Printer) attachments(separator string, list ir.Attachments) {
	for _, a := range p.m.AttachmentsOf(list) {
		p.str(separator)
		p.metadataName(p.m.AttachName(a.Kind))
		p.char(' ')
		p.metadata(a.Node)
	}
}

// metadata writes a reference to metadata.
func (p *Printer) metadata(md ir.MD) {
	switch md.Kind() {
	case ir.MDNode:
		if p.numbering != nil && p.numbering.nodeNumber[md] != 0 {
			p.char('!')
			p.uint(uint64(p.numbering.nodeNumber[md] - 1))
		} else {
			p.unnumberedNode(md)
		}
	case ir.MDNull:
		p.str("null")
	case ir.MDString:
		p.char('!')
		p.quoted(p.m.StringOf(md))
	case ir.MDConst:
		p.typedValue(md.Const())
	case ir.MDNumber:
		p.str("i64 ")
		p.int(int64(p.m.NumberOf(md)))
	}
}

// unnumberedNode writes an expression in place. In a message, any other node has its number in the input, if it has one.
func (p *Printer) unnumberedNode(md ir.MD) {
	src, kind := p.m.Source.Text, p.m.NodeKind(md)
	if offset := p.m.NodeOffset(md); kind == ir.DIExpression {
		p.nodeBody(md)
	} else if offset >= 0 && offset < len(src) {
		_, end := scanDigits(src, offset+1)
		p.str(src[offset:end])
	} else if kind == ir.Tuple {
		p.str("!{...}")
	} else {
		p.str("!" + kind.String() + "(...)")
	}
}

func (p *Printer) nodeDefinition(md ir.MD) {
	p.metadata(md)
	p.buf = append(p.buf, " = "...)
	p.wordIf(p.m.IsDistinct(md), "distinct")
	p.nodeBody(md)
	p.char('\n')
}

func (p *Printer) tuple(operands []ir.MD) {
	p.char('!')
	p.metadataList(operands)
}

func (p *Printer) metadataList(operands []ir.MD) {
	p.char('{')
	for n, md := range operands {
		p.comma(n)
		p.metadata(md)
	}
	p.char('}')
}

func (p *Printer) nodeBody(md ir.MD) {
	kind, operands := p.m.NodeKind(md), p.m.NodeOperands(md)
	if kind == ir.Tuple {
		p.tuple(operands)
		return
	}
	p.char('!')
	p.str(kind.String())
	p.char('(')
	if kind == ir.DIExpression {
		p.expressionElements(operands)
	}
	// Which fields are there is hard to predict, so find out without a branch for each.
	specs, present := kind.Fields(), requiredFields[kind]
	for slot, operand := range operands[:len(specs)] {
		present |= min(uint32(operand), 1) << (slot & 31)
	}
	if kind == ir.DISubprogram { // one with no spFlags would be read as a definition
		present |= 1 << kind.Slot(ir.FieldSPFlags)
	}
	for written := 0; present != 0; present, written = present&(present-1), 1 {
		slot := bits.TrailingZeros32(present)
		p.comma(written)
		p.short(&fieldLabels[specs[slot].Field])
		p.field(specs[slot].Form, operands[slot])
	}
	p.char(')')
}

func (p *Printer) field(form ir.FieldForm, md ir.MD) {
	switch {
	case form == ir.FormString:
		p.quoted(p.m.StringOf(md))
	case form == ir.FormRef, md.Kind() != ir.MDNumber && (form == ir.FormBound || form == ir.FormSize):
		p.metadata(md)
	case form == ir.FormList:
		p.metadataList(p.m.NodeOperands(md))
	case form == ir.FormWide && md.Const() != 0:
		p.integer(md.Const())
	default:
		p.number(form, p.m.NumberOf(md))
	}
}

func (p *Printer) number(form ir.FieldForm, n uint64) {
	switch form {
	case ir.FormBound, ir.FormWide, ir.FormI32:
		p.int(int64(n))
	case ir.FormBool:
		p.boolean(n != 0)
	case ir.FormFlags, ir.FormSPFlags:
		rest := p.bitNames(form.Names(), n, " | ")
		if rest != 0 && rest != n {
			p.str(" | ")
		}
		if rest != 0 || n == 0 {
			p.uint(rest)
		}
	case ir.FormCallConv:
		if n == dwarfDeviceKernel && p.m.Dialect.Version < versionDeviceKernel {
			p.str(openCLKernel)
			break
		}
		fallthrough
	default:
		p.enumerator(form.Names(), n)
	}
}

func (p *Printer) enumerator(names ir.Enum, n uint64) {
	if names != nil {
		if name := names.Name(n); name != "" {
			p.str(name)
			return
		}
	}
	p.uint(n)
}

func (p *Printer) expressionElements(elements []ir.MD) {
	var op uint64
	args := 0
	for n, md := range elements {
		p.comma(n)
		switch element := p.m.NumberOf(md); {
		case args == 0:
			op, args = element, ir.DwarfOpArgs(element)+1
			p.enumerator(ir.DwarfOps, op)
		case op == ir.DwOpConvert && args == 1:
			p.enumerator(ir.DwarfEncodings, element)
		default:
			p.uint(element)
		}
		args--
	}
}
