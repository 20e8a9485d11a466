package text

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

type sparseNode struct {
	md      ir.MD
	defined bool
}

// node returns the node "!n", defined or not.
func (p *parser) node(n uint64) ir.MD {
	if n < p.denseNodes {
		p.usedNodes[n/32] |= 1 << (n % 32)
		return p.firstNode + ir.MD(n)
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.sparseNodes[n] == nil {
		p.sparseNodes[n] = &sparseNode{md: p.load.ReserveNodes(1)}
	}
	return p.sparseNodes[n].md
}

// markDefined reports false if "!n" has a definition already.
func (p *parser) markDefined(n uint64) bool {
	if n < p.denseNodes {
		bit := uint32(1) << (n % 32)
		return p.definedNodes[n/32].Or(bit)&bit == 0
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	first := !p.sparseNodes[n].defined
	p.sparseNodes[n].defined = true
	return first
}

func (p *parser) nodeDefinition() {
	at, n, md := p.start, p.number, p.node(p.number)
	p.next()
	p.expect('=')
	if !p.markDefined(n) {
		p.needWholeInput()
		p.failAt(at, "redefinition of metadata '!%d'", n)
	}
	distinct := p.acceptWord("distinct")
	kind, operands := p.nodeBody(distinct)
	p.load.DefineNode(md, kind, distinct, operands, at)
}

func (p *parser) namedMetadata() {
	list := ir.NamedMetadata{Name: p.text()}
	p.next()
	p.expect('=')
	p.expect('!')
	p.expect('{')
	for p.more(len(list.Nodes) == 0, '}') {
		list.Nodes = append(list.Nodes, p.nodeReference())
	}
	p.named = append(p.named, list)
}

// attachment reads "!kind !node".
func (p *parser) attachment() ir.Attachment {
	if p.tok != tokMeta {
		p.failExpecting("metadata such as '!dbg'")
	}
	kind := ir.AttachDbg
	if name := p.text(); name == "tbaa" {
		kind = ir.AttachTBAA
	} else if name != "dbg" {
		kind = p.m.AttachKind(name)
	}
	p.next()
	return ir.Attachment{Kind: kind, Node: p.nodeReference()}
}

// nodeReference reads a node's number, or a node written in place.
func (p *parser) nodeReference() ir.MD {
	at := p.start
	if p.tok == tokMetaID || p.tok == tokMeta || p.tok == '!' {
		if md := p.metadata(); md.IsNode() {
			return md
		}
		p.failAt(at, "expected a metadata node, found a string")
	}
	p.failExpecting("a metadata node")
	return 0
}

// metadata reads a node, a string or a constant.
func (p *parser) metadata() ir.MD {
	switch {
	case p.tok == tokMetaID:
		md := p.node(p.number)
		p.next()
		return md
	case p.tok == '!' && p.byteAt(p.end) == '"':
		p.next()
		return p.load.String(p.expectString())
	case p.tok == '!' || p.tok == tokMeta:
		kind, operands := p.nodeBody(false)
		return p.m.Node(kind, operands...)
	}
	v, _ := p.typedConstant()
	return ir.ConstMD(v)
}

func (p *parser) metadataOrNull() ir.MD {
	if p.acceptWord("null") {
		return 0
	}
	return p.metadata()
}

// metadataOperand reads what follows the type "metadata" in an instruction.
func (p *parser) metadataOperand() ir.Value {
	if p.tok == tokMetaID || p.tok == tokMeta || p.tok == '!' {
		return p.metadata().Value()
	}
	v, _ := p.typedValue()
	return v
}

// nodeBody reads "!{...}" or "!Kind(...)". The operands are good until more metadata is read.
func (p *parser) nodeBody(distinct bool) (ir.NodeKind, []ir.MD) {
	p.enter()
	base, kind := len(p.mdStack), ir.Tuple
	if p.accept('!') {
		p.pushList()
	} else if kind = p.nodeKind(); kind == ir.DIExpression {
		p.pushExpression()
	} else {
		p.pushFields(kind, distinct)
	}
	p.leave()
	return kind, p.popMetadata(base)
}

func (p *parser) popMetadata(base int) []ir.MD {
	operands := p.mdStack[base:]
	p.mdStack = p.mdStack[:base]
	return operands
}

func (p *parser) nodeKind() ir.NodeKind {
	if p.tok == tokMeta {
		if kind := p.keywords.rows[*p.keywords.slot(p.text())].node; kind != ir.NotANode {
			p.next()
			return kind
		}
	}
	p.failExpecting("a kind of metadata node")
	return 0
}

func (p *parser) pushList() {
	p.expect('{')
	for first := true; p.more(first, '}'); first = false {
		md := p.metadataOrNull()
		p.mdStack = append(p.mdStack, md)
	}
}

func (p *parser) pushExpression() {
	p.expect('(')
	for first := true; p.more(first, ')'); first = false {
		k := p.keyword()
		n := uint64(k.value)
		if k.class == classDwarfOp || k.class == classField && k.form == ir.FormEncoding {
			p.next()
		} else if p.tok == tokInt {
			n = p.expectUint(math.MaxUint64)
		} else {
			p.failExpecting("a DWARF operation or a number")
		}
		p.mdStack = append(p.mdStack, p.m.Number(n))
	}
}

func (p *parser) pushFields(kind ir.NodeKind, distinct bool) {
	at, specs, base := p.start, kind.Fields(), len(p.mdStack)
	p.mdStack = append(p.mdStack, make([]ir.MD, len(specs))...)
	var seen uint32
	oldFlags := uint64(ir.SPFlagDefinition)
	p.expect('(')
	for first, slot := true, 0; p.more(first, ')'); first = false {
		if p.tok != tokLabel {
			p.failExpecting("a field such as 'name:'")
		}
		found := findField(specs, p.text(), slot)
		if found < 0 {
			oldFlags = p.oldSubprogramField(kind, oldFlags)
			continue
		}
		if slot = found; seen&(1<<slot) != 0 {
			p.fail("the field '%s' is given twice", p.text())
		}
		seen |= 1 << slot
		p.next()
		md := p.fieldValue(specs[slot].Form)
		p.mdStack[base+slot] = md
		slot++
	}
	if missing := requiredFields[kind] &^ seen; missing != 0 {
		p.failAt(at, "a %v needs the field '%v'", kind, specs[bits.TrailingZeros32(missing)].Field)
	}
	for late := seen & lateFields[kind]; late != 0; late &= late - 1 {
		p.evidence.since(kind.FieldSince(specs[bits.TrailingZeros32(late)].Field))
	}
	if kind == ir.DISubprogram {
		if flags := &p.mdStack[base+kind.Slot(ir.FieldSPFlags)]; *flags == 0 {
			*flags = p.m.Number(oldFlags)
		}
	}
	if problem := p.nodeProblem(kind, distinct, p.mdStack[base:]); problem != "" {
		p.failAt(at, "a %v %s", kind, problem)
	}
}

// nodeProblem finds what LLVM refuses even in a node that nothing uses, and so does not drop as broken debug info.
func (p *parser) nodeProblem(kind ir.NodeKind, distinct bool, operands []ir.MD) string {
	has := func(field ir.Field) bool { return operands[kind.Slot(field)] != 0 }
	switch kind {
	case ir.DILocation, ir.DILexicalBlock, ir.DILexicalBlockFile, ir.DILocalVariable, ir.DILabel:
		if !has(ir.FieldScope) {
			return "needs a scope that is not null"
		}
	case ir.DISubprogram:
		if !distinct && p.m.NumberOf(operands[kind.Slot(ir.FieldSPFlags)])&ir.SPFlagDefinition != 0 {
			return "that is a definition must be distinct"
		}
	case ir.DIFile:
		if has(ir.FieldChecksum) && !has(ir.FieldChecksumKind) {
			return "with a checksum needs a checksumkind"
		}
	case ir.DICompileUnit, ir.DIAssignID:
		if !distinct {
			return "must be distinct"
		}
		if kind == ir.DICompileUnit && (!has(ir.FieldFile) || has(ir.FieldLanguage) == has(ir.FieldSourceLanguageName)) {
			return "needs a file, and either a language or a sourceLanguageName"
		}
	}
	return ""
}

// For each kind of node, requiredFields has a bit for each field that the text must give, and
// lateFields one for each that dates the module.
var requiredFields, lateFields = func() (required, late [ir.NumNodeKinds]uint32) {
	for kind := range ir.NumNodeKinds {
		for slot, spec := range kind.Fields() {
			if spec.Required {
				required[kind] |= 1 << slot
			}
			if kind.FieldSince(spec.Field) != 0 {
				late[kind] |= 1 << slot
			}
		}
	}
	return required, late
}()

// findField starts at the likeliest slot, as fields mostly come in order. It returns -1 for an unknown name.
func findField(specs []ir.FieldSpec, name string, likely int) int {
	for slot := likely; slot < len(specs); slot++ {
		if specs[slot].Field.String() == name {
			return slot
		}
	}
	if likely == 0 {
		return -1
	}
	return findField(specs[:likely], name, 0)
}

// oldSubprogramField reads one of the fields that spFlags replaced, and returns the flags with it.
func (p *parser) oldSubprogramField(kind ir.NodeKind, flags uint64) uint64 {
	name := p.text()
	bit := map[string]uint64{"isLocal": ir.SPFlagLocalToUnit, "isDefinition": ir.SPFlagDefinition, "isOptimized": ir.SPFlagOptimized}[name]
	if kind != ir.DISubprogram || bit == 0 && name != "virtuality" {
		p.fail("a %v has no field '%s'", kind, shorten(name))
	}
	p.next()
	if bit != 0 {
		return flags&^bit | bit*p.boolean()
	}
	if virtuality, ok := p.acceptEnum(ir.DwarfVirtualities); ok {
		return flags | virtuality
	}
	return flags | p.expectUint(2)
}

func (p *parser) boolean() uint64 {
	if p.acceptWord("true") {
		return 1
	}
	if !p.acceptWord("false") {
		p.failExpecting("'true' or 'false'")
	}
	return 0
}

func (p *parser) fieldValue(form ir.FieldForm) ir.MD {
	switch form {
	case ir.FormRef:
		return p.metadataOrNull()
	case ir.FormString:
		return p.load.String(p.expectString())
	case ir.FormList:
		base := len(p.mdStack)
		p.pushList()
		return p.m.Node(ir.Tuple, p.popMetadata(base)...)
	case ir.FormBound, ir.FormSize:
		if p.tok != tokInt {
			return p.metadataOrNull()
		}
		if form == ir.FormBound {
			return p.signedNumber(math.MaxInt64)
		}
	case ir.FormI32:
		return p.signedNumber(math.MaxInt32)
	case ir.FormWide:
		if p.tok == tokInt && (p.wide || p.number > math.MaxInt64) {
			return ir.ConstMD(p.integer(p.m.IntType(min(64*len(p.wideInt()), ir.MaxIntBits))))
		}
		return p.signedNumber(math.MaxInt64)
	case ir.FormBool:
		return p.m.Number(p.boolean())
	case ir.FormFlags, ir.FormSPFlags:
		flags := p.namedNumber(form)
		for p.accept('|') {
			flags |= p.namedNumber(form)
		}
		return p.m.Number(flags)
	}
	return p.m.Number(p.namedNumber(form))
}

// namedNumber reads an unsigned number, or one of the form's names for it.
func (p *parser) namedNumber(form ir.FieldForm) uint64 {
	if k := p.keyword(); k.class == classField && k.form == form {
		if form == ir.FormCallConv && k.name == openCLKernel {
			p.evidence.before(versionDeviceKernel)
		}
		p.next()
		return uint64(k.value)
	}
	if p.tok != tokInt && form.Names() != nil {
		p.failExpecting("a number or a name such as '" + form.Names()[0].Name + "'")
	}
	return p.expectUint(form.Limit())
}

func (p *parser) signedNumber(limit uint64) ir.MD {
	if p.tok != tokInt {
		p.failExpecting("an integer")
	}
	if !p.negative {
		return p.m.Number(p.expectUint(limit))
	}
	p.negative = false
	return p.m.Number(-p.expectUint(limit + 1))
}
