package text

import "github.com/tenon/tenon/core/ir"

// predecessors lists the edges into each block of a function, for the comment beside its label.
type predecessors struct {
	first []uint32 // by block
	edges []predecessor
}

type predecessor struct {
	block ir.Block
	next  uint32
}

func (s *predecessors) compute(f *ir.Function) {
	s.first = append(s.first[:0], make([]uint32, f.NumBlocks())...)
	s.edges = append(s.edges[:0], predecessor{})
	for b := range f.Blocks() {
		for successor := range f.Successors(b) {
			s.edges = append(s.edges, predecessor{b, s.first[successor]})
			s.first[successor] = uint32(len(s.edges) - 1)
		}
	}
}

func (p *Printer) body(f *ir.Function) {
	p.preds.compute(f)
	for b := range f.Blocks() {
		if b != f.Entry() {
			p.char('\n')
			p.label(b)
		} else if f.NameOf(b.Value()) != "" {
			p.localName(f, &p.locals, b.Value())
			p.str(":\n")
		}
		for i := range f.Insts(b) {
			p.spill()
			p.buf = append(p.buf, ' ', ' ')
			p.instruction(i)
			p.char('\n')
		}
	}
}

func (p *Printer) label(b ir.Block) {
	const padding = "                                                  "
	start := len(p.buf)
	p.localName(p.f, &p.locals, b.Value())
	p.char(':')
	p.str(padding[min(len(p.buf)-start, len(padding)-1):])
	separator := "; preds = "
	for e := p.preds.first[b]; e != 0; e = p.preds.edges[e].next {
		p.str(separator)
		p.value(p.preds.edges[e].block.Value())
		separator = ", "
	}
	if p.preds.first[b] == 0 {
		p.str("; no predecessors")
	}
	p.char('\n')
}

func (p *Printer) instruction(i ir.Inst) {
	info, operands := p.f.Info(i), p.f.Operands(i)
	if info.Op.IsDebug() && !p.m.Dialect.DebugIntrinsics {
		p.debugRecord(info, operands)
		return
	}
	if info.Type != ir.Void {
		p.value(i.Value())
		p.buf = append(p.buf, " = "...)
	}
	p.flags(info.Flags & ir.TailFlags)
	if info.Op.IsDebug() {
		p.debugIntrinsic(info, operands)
	} else {
		p.short(&opcodeWords[info.Op])
		p.wordIf(info.Ordering != ir.NotAtomic && (info.Op == ir.OpLoad || info.Op == ir.OpStore), "atomic")
		p.flags(info.Flags & info.Op.AllowedFlags())
		p.operation(i, info, operands)
	}
	if p.numbering == nil {
		return
	}
	if info.Loc != 0 {
		p.buf = append(p.buf, ", !dbg "...)
		p.metadata(info.Loc)
	}
	p.attachments(", ", info.Attachments)
}

// unspace takes back the space after an opcode that nothing follows.
func (p *Printer) unspace() { p.buf = p.buf[:len(p.buf)-1] }

func (p *Printer) operation(i ir.Inst, info *ir.Info, operands []ir.Value) {
	switch op := info.Op; op {
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		p.call(i, info, operands)
	case ir.OpLoad, ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		p.access(info, operands)
	case ir.OpGetElementPtr:
		p.typ(info.Elem)
		p.comma(1)
		p.typedValues(operands)
	case ir.OpAlloca:
		p.typ(info.Elem)
		if n, _ := p.m.IntValue(operands[0]); n != 1 || p.m.ConstType(operands[0]) != ir.I32 {
			p.comma(1)
			p.typedValue(operands[0])
		}
		p.alignment(", align ", info.Align)
		p.addrSpace(", ", p.m.AddrSpace(info.Type), 0)
	case ir.OpPhi:
		p.phi(info, operands)
	case ir.OpRet:
		if p.typedValues(operands); len(operands) == 0 {
			p.str("void")
		}
	case ir.OpUnreachable:
		p.unspace()
	case ir.OpSwitch:
		p.typedValues(operands[:2])
		p.str(" [")
		for cases := operands[2:]; len(cases) > 0; cases = cases[2:] {
			p.newline("\n    ")
			p.typedValues(cases[:2])
		}
		p.newline("\n  ")
		p.char(']')
	case ir.OpIndirectBr:
		p.typedValue(operands[0])
		p.bracketed(", [", operands[1:])
	case ir.OpVAArg:
		p.typedValue(operands[0])
		p.comma(1)
		p.typ(info.Type)
	case ir.OpLandingPad, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		p.exceptionHandling(i, info, operands)
	default:
		p.computation(info, operands)
	}
}

func (p *Printer) computation(info *ir.Info, operands []ir.Value) {
	switch op := info.Op; {
	case op.IsBinary() || op == ir.OpICmp || op == ir.OpFCmp:
		p.predicate(op, info.Pred)
		p.typedValue(operands[0])
		p.comma(1)
		p.value(operands[1])
	case op.IsCast():
		p.typedValue(operands[0])
		p.str(" to ")
		p.typ(info.Type)
	default:
		for n, v := range operands {
			p.comma(n)
			p.operand(op, n, v)
		}
	}
}

// newline continues an instruction on another line; a message keeps it on one.
func (p *Printer) newline(indented string) {
	if p.numbering == nil {
		indented = " "
	}
	p.str(indented)
}

const continuation = "\n          "

func (p *Printer) bracketed(open string, values []ir.Value) {
	p.str(open)
	p.arguments(values)
	p.char(']')
}

func (p *Printer) arguments(values []ir.Value) {
	for n, v := range values {
		p.comma(n)
		p.argument(p.f.TypeOf(v), 0, v)
	}
}

func (p *Printer) phi(info *ir.Info, operands []ir.Value) {
	p.typ(info.Type)
	for n := 0; n < len(operands); n += 2 {
		if n > 0 {
			p.char(',')
		}
		p.buf = append(p.buf, " [ "...)
		p.value(operands[n])
		p.comma(1)
		p.value(operands[n+1])
		p.buf = append(p.buf, " ]"...)
	}
}

func (p *Printer) access(info *ir.Info, operands []ir.Value) {
	switch info.Op {
	case ir.OpLoad:
		p.typ(info.Type)
		p.comma(1)
	case ir.OpAtomicRMW:
		p.word(ir.RMWOps[info.RMW].Name)
	case ir.OpFence:
		p.unspace()
	}
	p.typedValues(operands)
	if info.Ordering != ir.NotAtomic {
		if info.Scope != 0 {
			p.str(" syncscope(")
			p.quoted(p.m.SyncScopeName(info.Scope))
			p.char(')')
		}
		p.char(' ')
		p.str(ir.Orderings.Name(uint64(info.Ordering)))
		if info.Op == ir.OpCmpXchg {
			p.char(' ')
			p.str(ir.Orderings.Name(uint64(info.FailureOrdering)))
		}
	}
	p.alignment(", align ", info.Align)
}

func (p *Printer) exceptionHandling(i ir.Inst, info *ir.Info, operands []ir.Value) {
	if info.Op == ir.OpLandingPad {
		p.landingPad(info, operands)
		return
	}
	p.wordIf(info.Op.IsPad(), "within")
	p.wordIf(!info.Op.IsPad(), "from")
	p.value(operands[0])
	rest, unwind := operands[1:], p.f.UnwindDest(i)
	if unwind != 0 {
		rest = rest[:len(rest)-1]
	}
	if info.Op.IsPad() {
		p.bracketed(" [", rest)
	}
	switch {
	case info.Op == ir.OpCatchRet:
		p.str(" to ")
		p.typedValues(rest)
	case unwind != 0:
		p.str(" unwind ")
		p.typedValue(unwind.Value())
	case info.Op.IsTerminator():
		p.str(" unwind to caller")
	}
}

func (p *Printer) landingPad(info *ir.Info, clauses []ir.Value) {
	p.typ(info.Type)
	if info.Flags&ir.Cleanup != 0 {
		p.newline(continuation)
		p.str("cleanup")
	}
	for _, clause := range clauses {
		p.newline(continuation)
		isFilter := p.m.Kind(p.f.TypeOf(clause)) == ir.KindArray
		p.wordIf(isFilter, "filter")
		p.wordIf(!isFilter, "catch")
		p.typedValue(clause)
	}
}

func (p *Printer) call(i ir.Inst, info *ir.Info, operands []ir.Value) {
	m, f := p.m, p.f
	p.callConv(info.CallConv)
	p.attrs(m.ResultAttrs(info.Attrs))
	p.calleeAddrSpace(f.TypeOf(operands[0]))
	if m.IsVariadic(info.Elem) {
		p.typ(info.Elem)
	} else {
		p.typ(info.Type)
	}
	p.char(' ')
	p.value(operands[0])
	p.char('(')
	args, params, sets := f.Args(i), m.Params(info.Elem), m.AllParamAttrs(info.Attrs)
	for n, v := range args {
		p.comma(n)
		t, set := f.TypeOf(v), ir.AttrSet(0)
		if n < len(params) && params[n] == ir.Metadata {
			t = ir.Metadata
		}
		if n < len(sets) {
			set = sets[n]
		}
		p.argument(t, set, v)
	}
	p.ellipsis(info.Flags&ir.MustTail != 0 && m.IsVariadic(f.ValueType), len(args))
	p.char(')')
	p.groupReference(info.Attrs)
	destinations := operands[1+len(args):]
	if info.Bundles != 0 {
		destinations = destinations[p.bundles(i):]
	}
	if info.Op == ir.OpCall {
		return
	}
	p.newline(continuation)
	p.str("to ")
	p.typedValue(destinations[0])
	if info.Op == ir.OpInvoke {
		p.str(" unwind ")
		p.typedValue(destinations[1])
	} else {
		p.bracketed(" [", destinations[1:])
	}
}

func (p *Printer) calleeAddrSpace(pointer ir.Type) {
	if pointer != ir.Ptr || p.m.Layout().ProgramAddrSpace != 0 {
		p.addrSpace("", p.m.AddrSpace(pointer), 1)
		p.char(' ')
	}
}

func (p *Printer) argument(t ir.Type, set ir.AttrSet, v ir.Value) {
	p.typ(t)
	p.char(' ')
	p.attrs(set)
	if t == ir.Metadata {
		p.metadataOperand(v)
	} else {
		p.value(v)
	}
}

// bundles returns how many operands it wrote.
func (p *Printer) bundles(i ir.Inst) int {
	count, separator := 0, " [ "
	for bundle := range p.f.BundlesOf(i) {
		p.str(separator)
		p.quoted(bundle.Tag)
		p.char('(')
		p.arguments(bundle.Operands)
		p.char(')')
		count, separator = count+len(bundle.Operands), ", "
	}
	p.str(" ]")
	return count
}

func (p *Printer) metadataOperand(v ir.Value) {
	if v.Kind() == ir.ValueMetadata {
		p.metadata(v.MD())
	} else {
		p.typedValue(v)
	}
}

func (p *Printer) debugRecord(info *ir.Info, operands []ir.Value) {
	if p.numbering != nil {
		p.str("  ")
	}
	p.char('#')
	p.str(info.Op.String())
	p.debugOperands(info, operands, "")
	p.comma(1)
	p.metadata(info.Loc)
	p.char(')')
}

func (p *Printer) debugIntrinsic(info *ir.Info, operands []ir.Value) {
	p.str("call ")
	if p.numbering != nil {
		p.calleeAddrSpace(p.numbering.debugCallees[info.Op])
	}
	p.str("void @")
	p.str(info.Op.DebugIntrinsic())
	p.debugOperands(info, operands, "metadata ")
	p.char(')')
	p.groupReference(info.Attrs)
}

func (p *Printer) debugOperands(info *ir.Info, operands []ir.Value, prefix string) {
	p.char('(')
	first := info.Op.FirstLocation()
	if info.Op != ir.OpDbgLabel {
		p.str(prefix)
		if info.Flags&ir.ArgList != 0 {
			p.parenthesised("!DIArgList", operands[first:])
		} else {
			p.metadataOperand(operands[first])
		}
		p.comma(1)
	}
	for n, slot := range debugOperandOrder[:first] {
		p.comma(n)
		p.str(prefix)
		p.metadataOperand(operands[slot])
	}
}
