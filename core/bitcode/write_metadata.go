package bitcode

import "github.com/tenon/tenon/core/ir"

// writeLeaves writes the strings and constants of the module's metadata.
func (e *encoder) writeLeaves() {
	if len(e.strings) > 0 {
		table := stream{ops: make([]uint64, 0, len(e.strings))}
		size := 0
		for _, s := range e.strings {
			table.push(uint64(len(s)))
			size += len(s)
		}
		table.reserve(longestNumber * len(table.ops))
		table.sixes(table.ops)
		table.alignToWord()
		e.push(uint64(len(e.strings)), table.pos/8)
		e.beginText(mdStrings, len(table.bytes())+size)
		e.appendText(asString(table.bytes()))
		for _, s := range e.strings {
			e.appendText(s)
		}
		e.alignToWord()
	}
	for _, md := range e.mdConstants {
		e.pushTypedConstant(md.Const())
		e.emit(mdValue)
	}
}

// writeRoots writes the named metadata, and the attachments of the globals that have no body.
func (e *encoder) writeRoots() {
	for _, named := range e.m.Named {
		e.emitText(mdName, named.Name)
		for _, md := range named.Nodes {
			e.push(e.metadataID(md))
		}
		e.emit(mdNamedNodes)
	}
	for _, g := range e.globals {
		if g.Attachments != 0 && (g.Function() == nil || g.IsDeclaration()) {
			e.push(e.constantID(g.Value()))
			e.pushAttachments(g.Attachments)
			e.emit(mdGlobalAttachment)
		}
	}
}

func (e *encoder) pushAttachments(list ir.Attachments) {
	for _, a := range e.m.AttachmentsOf(list) {
		e.push(uint64(e.attachKinds.numbers[a.Kind]-1), e.metadataID(a.Node))
	}
}

func (e *encoder) pushRefs(operands []ir.MD) {
	for _, md := range operands {
		e.ops = append(e.ops, e.ref(ir.Tuple, md))
	}
}

func (e *encoder) writeNodes(nodes []ir.MD) {
	for _, md := range nodes {
		e.writeNode(md)
	}
}

func (e *encoder) writeNode(md ir.MD) {
	m := e.m
	kind, operands, distinct := m.NodeKind(md), m.NodeOperands(md), m.IsDistinct(md)
	code := uint64(kind.Code())
	switch kind {
	case ir.Tuple:
		if e.pushRefs(operands); distinct {
			code = mdDistinctTuple
		}
	case ir.DIExpression:
		e.push(expressionVersion | bit(distinct))
		for _, element := range operands {
			e.push(m.NumberOf(element))
		}
	default:
		e.pushFields(kind, operands, distinct)
	}
	e.emit(code)
}

func (e *encoder) pushFields(kind ir.NodeKind, fields []ir.MD, distinct bool) {
	m, layout := e.m, &nodeLayouts[kind]
	sizesAreMetadata := layout.hasMetadataSize(fields)
	flagged := layout.flag != ir.FieldNone && m.NumberOf(fields[kind.Slot(layout.flag)]) != 0
	ops := append(e.ops, layout.head|bit(distinct)|bitIf(sizesAreMetadata, layout.sizesAreMetadata)|bitIf(flagged, uint64(headFlag)))
	needed := layout.oldest
	for i := range layout.slots {
		s := &layout.slots[i]
		n := s.absent
		switch md := fields[s.index]; {
		case s.how > slotScope:
			n = e.specialField(kind, s, fields)
		case md == 0:
		case s.how == slotRef, s.how == slotBound, s.how == slotSize && sizesAreMetadata:
			n = e.ref(kind, md)
		case s.how == slotString:
			// An empty string is no string, except as a file's source.
			n = bitIf(m.StringOf(md) != "" || s.field == ir.FieldSource, e.ref(kind, md))
		case s.how == slotScope:
			n = e.metadataID(md)
		default:
			n = m.NumberOf(md)
		}
		if ops = append(ops, n); n != s.absent && i >= needed {
			needed = i + 1
		}
	}
	if needed < len(layout.slots) {
		if last := &layout.slots[needed-1]; last.paired != 0 && m.Dialect.Version >= last.paired && ops[needed] != last.absent {
			needed++
		}
	}
	e.ops = ops[:1+needed]

	switch kind {
	case ir.DIEnumerator:
		width, _ := e.pushWideField(fields[kind.Slot(ir.FieldValue)], flagged)
		e.ops[1] = width
	case ir.DIFixedPointType:
		for _, field := range [...]ir.Field{ir.FieldNumerator, ir.FieldDenominator} {
			shape := len(e.ops)
			e.push(0)
			width, words := e.pushWideField(fields[kind.Slot(field)], false)
			e.ops[shape] = words<<32 | width
		}
		e.pushTypePosition(kind, fields)
	case ir.DIBasicType:
		e.ops = ops
		if !e.pushTypePosition(kind, fields) {
			e.ops = ops[:1+needed]
		}
	case ir.GenericDINode:
		e.pushRefs(m.NodeOperands(fields[kind.Slot(ir.FieldOperands)]))
	}
}

// pushTypePosition pushes the file, line and scope that end a basic type from LLVM 23 on, and reports whether it has any.
func (e *encoder) pushTypePosition(kind ir.NodeKind, fields []ir.MD) bool {
	file, line, scope := fields[kind.Slot(ir.FieldFile)], fields[kind.Slot(ir.FieldLine)], fields[kind.Slot(ir.FieldScope)]
	if file|line|scope == 0 {
		return false
	}
	e.push(e.ref(kind, file), e.m.NumberOf(line), e.ref(kind, scope))
	return true
}

// specialField returns the operand for a slot that is not simply its own field.
func (e *encoder) specialField(kind ir.NodeKind, s *slot, fields []ir.MD) (n uint64) {
	m, md := e.m, fields[s.index]
	switch s.how {
	case slotAddressSpace:
		return bitIf(md != 0, m.NumberOf(md)+1)
	case slotLanguage:
		if name := fields[kind.Slot(ir.FieldSourceLanguageName)]; name != 0 {
			return languageIsName | m.NumberOf(name)
		}
		return m.NumberOf(md)
	case slotPtrAuth:
		shift := uint(0)
		for i := 0; i < len(ptrAuthFields) && md != 0; i++ {
			n |= m.NumberOf(fields[kind.Slot(ptrAuthFields[i].field)]) << shift
			shift += ptrAuthFields[i].bits
		}
	}
	return n
}

// pushWideField pushes a field of ir.FormWide, and returns its width and its count of words.
func (e *encoder) pushWideField(md ir.MD, unsigned bool) (width, count uint64) {
	words := []uint64{e.m.NumberOf(md)}
	if md.Const() != 0 {
		words = e.m.IntWords(md.Const())
	}
	width = ir.AlignUp(max(1, uint64(significantBits(words))+bit(!unsigned)), 64)
	return width, e.pushWords(words, int(width))
}
