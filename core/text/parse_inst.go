package text

import "github.com/tenon/tenon/core/ir"

// instruction reads one instruction or debug record, and returns its opcode.
func (p *parser) instruction() ir.Opcode {
	at := p.start
	var name localName
	named := p.tok == tokLocalID || p.tok == tokLocal
	if named {
		name = p.localName()
		p.next()
		p.expect('=')
	}
	info := ir.Info{Type: ir.Void}
	p.operands = p.operands[:0]
	if p.tok == tokRecord {
		p.debugRecord(&info)
	} else {
		p.opcode(&info)
		// An operand list that ends in a comma has taken it, and the attachments follow.
		if p.operation(&info, at) || p.accept(',') {
			p.instAttachments(&info)
		}
	}
	i := p.load.Append(&info, p.operands, at)
	if info.Type != ir.Void {
		p.defineLocal(name, i.Value(), info.Type, at)
	} else if named {
		p.failAt(at, "an instruction that has no result cannot have a name")
	}
	return info.Op
}

func (p *parser) opcode(info *ir.Info) {
	if tail := p.keyword().flag & ir.TailFlags; tail != 0 {
		if p.next(); p.keyword().op != ir.OpCall {
			p.failExpecting("'call'")
		}
		info.Flags = tail
	}
	if info.Op = p.keyword().op; info.Op == ir.OpNone || info.Op.IsDebug() {
		p.failExpecting("an instruction")
	}
	p.next()
	if (info.Op == ir.OpLoad || info.Op == ir.OpStore) && p.acceptWord("atomic") {
		info.Ordering = ir.Unordered // until the real one is read
	}
	info.Flags |= p.flags(info.Op)
}

func (p *parser) instAttachments(info *ir.Info) {
	p.attachments = p.attachments[:0]
	for more := true; more; more = p.accept(',') {
		if a := p.attachment(); a.Kind == ir.AttachDbg {
			info.Loc = a.Node
		} else {
			p.setAttachment(a)
		}
	}
	info.Attachments = p.load.Attachments(p.attachments)
}

func (p *parser) setAttachment(a ir.Attachment) {
	for i, old := range p.attachments {
		if old.Kind == a.Kind {
			p.attachments[i] = a
			return
		}
	}
	p.attachments = append(p.attachments, a)
}

// operand reads "type value" into the operands, and returns the type.
func (p *parser) operand() ir.Type {
	t := p.typ()
	p.operandOf(t)
	return t
}

func (p *parser) operandOf(t ir.Type) {
	v := p.value(t)
	p.operands = append(p.operands, v)
}

// nextOperand is operand after a comma.
func (p *parser) nextOperand() ir.Type {
	p.expect(',')
	return p.operand()
}

// label reads "label %block" into the operands.
func (p *parser) label() {
	if p.tok != tokType || ir.Type(p.number) != ir.Label {
		p.failExpecting("'label'")
	}
	p.next()
	p.block()
}

func (p *parser) block() {
	if p.tok != tokLocal && p.tok != tokLocalID {
		p.failExpecting("a block")
	}
	at := p.start
	v := p.local(ir.Label)
	if v.Block() == 0 {
		p.failAt(at, "this is not a block")
	}
	p.operands = append(p.operands, v)
}

func (p *parser) labels() {
	p.expect('[')
	for first := true; p.more(first, ']'); first = false {
		p.label()
	}
}

// operation reads what follows an opcode and its flags, and reports whether it took the comma before the attachments.
func (p *parser) operation(info *ir.Info, at int) bool {
	switch op := info.Op; op {
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		p.call(info)
	case ir.OpLoad:
		info.Type = p.typ()
		p.nextOperand()
		return p.accessOptions(info)
	case ir.OpStore:
		p.operand()
		p.nextOperand()
		return p.accessOptions(info)
	case ir.OpGetElementPtr:
		return p.getElementPtr(info, at)
	case ir.OpAlloca:
		return p.alloca(info)
	case ir.OpPhi:
		return p.phi(info)
	case ir.OpExtractValue, ir.OpInsertValue:
		return p.memberAccess(info, at)
	case ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		return p.atomic(info)
	case ir.OpICmp, ir.OpFCmp:
		info.Pred = p.predicate(op)
		info.Type = p.m.WithScalar(p.operandPair(), ir.I1)
	case ir.OpSelect:
		p.operand()
		info.Type = p.nextOperand()
		p.nextOperand()
	case ir.OpFNeg, ir.OpFreeze:
		info.Type = p.operand()
	case ir.OpVAArg:
		p.operand()
		p.expect(',')
		info.Type = p.typ()
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		p.argTypes = append(p.argTypes[:0], p.operand(), p.nextOperand())
		if op != ir.OpExtractElement {
			p.argTypes = append(p.argTypes, p.nextOperand())
		}
		if info.Type = p.m.VectorResultType(op, p.argTypes); info.Type == 0 {
			p.failAt(at, "these are not the types of the operands of %v", op)
		}
	case ir.OpLandingPad, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		p.exceptionHandling(info)
	default:
		switch {
		case op.IsBinary():
			info.Type = p.operandPair()
		case op.IsCast():
			p.operand()
			p.expectWord("to")
			info.Type = p.typ()
		default:
			p.terminator(op)
		}
	}
	return false
}

// operandPair reads "type a, b".
func (p *parser) operandPair() ir.Type {
	t := p.operand()
	p.expect(',')
	p.operandOf(t)
	return t
}

func (p *parser) terminator(op ir.Opcode) {
	switch op {
	case ir.OpRet:
		if t := p.resultType(); t != ir.Void {
			p.operandOf(t)
		}
	case ir.OpBr:
		if p.tok == tokType && ir.Type(p.number) == ir.Label {
			p.label()
			return
		}
		p.operand()
		p.expect(',')
		p.label()
		p.expect(',')
		p.label()
	case ir.OpSwitch:
		p.operand()
		p.expect(',')
		p.label()
		for p.expect('['); !p.accept(']'); {
			p.operand()
			p.expect(',')
			p.label()
		}
	case ir.OpIndirectBr:
		p.operand()
		p.expect(',')
		p.labels()
	case ir.OpResume:
		p.operand()
	}
}

// moreOperands takes a comma. It reports whether operands follow, and if not, whether attachments do.
func (p *parser) moreOperands() (operands, attachments bool) {
	if !p.accept(',') {
		return false, false
	}
	return p.tok != tokMeta, p.tok == tokMeta
}

func (p *parser) syncScope(info *ir.Info) {
	if !p.acceptWord("syncscope") {
		return
	}
	p.expect('(')
	at := p.start
	var ok bool
	if info.Scope, ok = p.m.SyncScope(p.expectString()); !ok {
		p.needWholeInput()
		p.failAt(at, "the module has too many synchronisation scopes")
	}
	p.expect(')')
}

func (p *parser) ordering() ir.Ordering {
	ordering, ok := p.acceptClass(classOrdering)
	if !ok {
		p.failExpecting("an ordering such as 'seq_cst'")
	}
	return ir.Ordering(ordering)
}

// accessOptions reads the ordering of an atomic access, then any alignment.
func (p *parser) accessOptions(info *ir.Info) bool {
	if info.Ordering != ir.NotAtomic {
		p.syncScope(info)
		info.Ordering = p.ordering()
		if info.Op == ir.OpCmpXchg {
			info.FailureOrdering = p.ordering()
		}
	}
	more, attachments := p.moreOperands()
	if more {
		p.expectWord("align")
		info.Align = p.alignment()
	} else if info.Ordering != ir.NotAtomic && (info.Op == ir.OpLoad || info.Op == ir.OpStore) {
		p.failExpecting("the alignment of an atomic access")
	}
	return attachments
}

func (p *parser) atomic(info *ir.Info) bool {
	if info.Op == ir.OpAtomicRMW {
		info.RMW = ir.RMWOp(p.expectEnum(ir.RMWOps, "an operation such as 'add'"))
		p.evidence.since(info.RMW.Since())
	}
	if info.Op != ir.OpFence {
		p.operand()
		info.Type = p.nextOperand()
	}
	if info.Op == ir.OpCmpXchg {
		p.nextOperand()
		info.Type = p.m.StructType(false, info.Type, ir.I1)
	}
	info.Ordering = ir.Unordered
	return p.accessOptions(info)
}

func (p *parser) alloca(info *ir.Info) bool {
	info.Type, info.Elem = ir.Ptr, p.memberType(ir.KindStruct)
	more, attachments := p.moreOperands()
	if more && !p.isWord("align") && !p.isWord("addrspace") {
		p.operand()
		more, attachments = p.moreOperands()
	} else {
		p.operands = append(p.operands, p.load.Int(ir.I32, 1))
	}
	if more && p.acceptWord("align") {
		info.Align = p.alignment()
		more, attachments = p.moreOperands()
	}
	if more {
		if !p.isWord("addrspace") {
			p.failExpecting("'align', 'addrspace' or metadata")
		}
		info.Type = p.m.PointerType(p.addrSpace(0))
	}
	return attachments
}

func (p *parser) getElementPtr(info *ir.Info, at int) bool {
	info.Elem = p.typ()
	p.argTypes = append(p.argTypes[:0], p.nextOperand())
	more, attachments := p.moreOperands()
	for ; more; more, attachments = p.moreOperands() {
		p.argTypes = append(p.argTypes, p.operand())
	}
	if info.Type = p.m.AddressType(p.argTypes); info.Type == 0 {
		p.failAt(at, "getelementptr takes a pointer and integers, or vectors of them of one length")
	}
	return attachments
}

func (p *parser) phi(info *ir.Info) bool {
	info.Type = p.typ()
	more, attachments := p.tok == '[', false
	for ; more; more, attachments = p.moreOperands() {
		p.expect('[')
		p.operandOf(info.Type)
		p.expect(',')
		p.block()
		p.expect(']')
	}
	return attachments
}

func (p *parser) memberAccess(info *ir.Info, at int) bool {
	aggregate := p.operand()
	var inserted ir.Type
	if info.Op == ir.OpInsertValue {
		inserted = p.nextOperand()
	}
	first := len(p.operands)
	p.expect(',')
	more, attachments := true, false
	for ; more; more, attachments = p.moreOperands() {
		p.operands = append(p.operands, p.memberIndex())
	}
	switch member := p.m.MemberAt(aggregate, p.operands[first:]); {
	case member == 0:
		p.failAt(at, "type '%s' has no member at these indices", p.show(aggregate))
	case inserted == 0:
		info.Type = member
	case inserted != member:
		p.failAt(at, "the value has type '%s', but the member has type '%s'", p.show(inserted), p.show(member))
	default:
		info.Type = aggregate
	}
	return attachments
}

func (p *parser) exceptionHandling(info *ir.Info) {
	switch info.Op {
	case ir.OpLandingPad:
		p.landingPad(info)
	case ir.OpCatchPad, ir.OpCleanupPad:
		info.Type = ir.Token
		p.expectWord("within")
		p.operandOf(ir.Token)
		p.expect('[')
		for first := true; p.more(first, ']'); first = false {
			p.extraArgument()
		}
	case ir.OpCatchSwitch:
		info.Type = ir.Token
		p.expectWord("within")
		p.operandOf(ir.Token)
		if p.labels(); !p.unwindLabel() {
			info.Flags |= ir.UnwindToCaller
		}
	case ir.OpCatchRet:
		p.expectWord("from")
		p.operandOf(ir.Token)
		p.expectWord("to")
		p.label()
	case ir.OpCleanupRet:
		p.expectWord("from")
		p.operandOf(ir.Token)
		p.unwindLabel()
	}
}

// unwindLabel reads "unwind label %block", or reports false for "unwind to caller".
func (p *parser) unwindLabel() bool {
	p.expectWord("unwind")
	if p.acceptWord("to") {
		p.expectWord("caller")
		return false
	}
	p.label()
	return true
}

func (p *parser) landingPad(info *ir.Info) {
	info.Type = p.typ()
	if p.acceptWord("cleanup") {
		info.Flags |= ir.Cleanup
	}
	for p.isWord("catch") || p.isWord("filter") {
		at, isFilter := p.start, p.isWord("filter")
		p.next()
		clause, t := p.typedConstant()
		if isFilter != (p.m.Kind(t) == ir.KindArray) {
			p.failAt(at, "a filter, and no other clause, has an array type")
		}
		p.operands = append(p.operands, clause)
	}
}
