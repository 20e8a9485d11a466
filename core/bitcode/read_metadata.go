package bitcode

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

const noSuchMetadata = malformed("a record names metadata that is not defined")

// maxFields is at least the number of fields of any kind of node.
const maxFields = 32

type metadataState struct {
	// numDefined counts the metadata read so far. Past it, decoder.metadata holds nodes that are only referred to.
	numDefined         int
	firstLocalMetadata int
	// wrapped holds, from firstLocalMetadata on, the values of a function that are used as metadata.
	wrapped       []wrapper
	wrappedValues []typedNumber
	// replaced maps a node that was reserved for a later number to the constant that the number turned out to be.
	replaced          map[ir.MD]ir.MD
	nextNode, endNode ir.MD
	lastReserved      int // how many were reserved last
	fields            [maxFields]ir.MD
	list              []ir.MD
	attachments       []ir.Attachment
}

// A wrapper is one value, or a DIArgList of several, in wrappedValues.
type wrapper struct {
	start, end      uint32
	present, isList bool
}

// A typedNumber is a value by its number. In a wrapper, one with no type is a constant by its handle.
type typedNumber struct {
	n uint32
	t ir.Type
}

func (d *decoder) reserveNode() ir.MD {
	if d.nextNode == d.endNode {
		d.lastReserved = min(max(2*d.lastReserved, 16), 256)
		d.nextNode = d.loader.ReserveNodes(d.lastReserved)
		d.endNode = d.nextNode + ir.MD(d.lastReserved)
	}
	d.nextNode++
	return d.nextNode - 1
}

// fillSpareNodes leaves no node undefined, which would send the verifier looking for what refers to it.
func (d *decoder) fillSpareNodes() {
	for d.nextNode != d.endNode {
		d.loader.DefineNode(d.reserveNode(), ir.Tuple, false, nil, -1)
	}
}

// ref returns the metadata with a number. One that is yet to come is taken to be a node.
func (d *decoder) ref(n uint64) ir.MD {
	if n < uint64(len(d.metadata)) && d.metadata[n] != 0 {
		return d.metadata[n]
	}
	return d.laterRef(n)
}

func (d *decoder) laterRef(n uint64) ir.MD {
	require(n >= uint64(d.numDefined), "a node holds a function's value")
	require(n-uint64(d.numDefined) <= d.remaining()/d.width, noSuchMetadata)
	if missing := int(n) + 1 - len(d.metadata); missing > 0 {
		d.metadata = append(d.metadata, make([]ir.MD, missing)...)
	}
	d.metadata[n] = d.reserveNode()
	return d.metadata[n]
}

// optionalRef is ref for a number that counts from 1, with 0 for null.
func (d *decoder) optionalRef(n uint64) ir.MD {
	if n == 0 {
		return 0
	}
	return d.ref(n - 1)
}

// node returns the node with a number, outside a block of metadata.
func (d *decoder) node(n uint64) ir.MD {
	md := entry(d.metadata, n, noSuchMetadata)
	require(md.IsNode(), "a record needs a node and names other metadata")
	return md
}

// nextSlot returns the place of the metadata that a record defines.
func (d *decoder) nextSlot() *ir.MD {
	if d.numDefined == len(d.metadata) {
		d.metadata = append(d.metadata, 0)
	}
	d.numDefined++
	return &d.metadata[d.numDefined-1]
}

// defineLeaf gives the next number to a string or a constant, or to a wrapper if md is null.
func (d *decoder) defineLeaf(md ir.MD) {
	slot := d.nextSlot()
	if *slot != 0 {
		require(md != 0, "a node holds a function's value")
		if d.replaced == nil {
			d.replaced = map[ir.MD]ir.MD{}
		}
		d.replaced[*slot] = md
	}
	*slot = md
}

func (d *decoder) readMetadata() {
	first := len(d.metadata)
	d.numDefined = first
	var index nodeIndex
	for d.next() {
		if kind := d.nodeKind(); kind != ir.NotANode {
			if d.readNode(kind); index != nil {
				d.putOffNodes(index)
				index = nil
			}
			continue
		}
		switch d.code {
		case mdStrings:
			d.readStrings()
		case mdValue:
			d.readValueAsMetadata()
		case mdArgList:
			d.readArgList()
		case mdIndexOffset:
			index = d.readIndex()
		case mdIndex:
		default:
			d.readModuleMetadata()
		}
	}
	require(d.numDefined == len(d.metadata), noSuchMetadata)
	if d.replaced != nil {
		d.replaceReserved(d.metadata[first:])
	}
}

// nodeKind returns the kind of node that the record at hand defines, if any.
func (d *decoder) nodeKind() ir.NodeKind {
	if d.code < uint64(len(nodeKindsByCode)) {
		return nodeKindsByCode[d.code]
	}
	return ir.NotANode
}

// replaceReserved mends the nodes that named a constant before its place, as producers other than LLVM may.
func (d *decoder) replaceReserved(block []ir.MD) {
	for _, md := range block {
		for i, operand := range d.m.NodeOperands(md) {
			if leaf, ok := d.replaced[operand]; ok {
				d.m.SetNodeOperand(md, i, leaf)
			}
		}
	}
	d.replaced = nil
}

// readModuleMetadata reads a record that only the module's block may hold.
func (d *decoder) readModuleMetadata() {
	if d.function != nil {
		d.ignore("metadata record", d.code)
		return
	}
	switch d.code {
	case mdKind:
		d.readAttachKind()
	case mdName:
		name := d.text(d.ops)
		require(name != "" && d.next() && d.code == mdNamedNodes, "named metadata lacks its name or its nodes")
		nodes := make([]ir.MD, len(d.ops))
		for i, n := range d.ops {
			d.ref(n)
			nodes[i] = d.node(n)
		}
		d.m.Named = append(d.m.Named, ir.NamedMetadata{Name: name, Nodes: nodes})
	case mdGlobalAttachment:
		g := d.m.GlobalOf(entry(d.values, d.take(), noSuchValue))
		require(g != nil && g.Kind() != ir.GlobalAlias, "metadata is attached to what cannot have any")
		for i := 1; i < len(d.ops); i += 2 {
			d.ref(d.ops[i]) // which may be yet to come
		}
		g.Attachments = d.readAttachmentList(g.Attachments)
	default:
		d.ignore("metadata record", d.code)
	}
}

// readAttachmentList takes pairs of a kind and a node, and returns them after those of a list.
func (d *decoder) readAttachmentList(before ir.Attachments) ir.Attachments {
	const noSuchKind = malformed("an attachment has a kind that is not defined")
	const longestToExtend = 256 // each extension makes a new list
	d.attachments = append(d.attachments[:0], d.m.AttachmentsOf(before)...)
	require(len(d.attachments) <= longestToExtend, "too many records attach metadata to the same thing")
	for len(d.ops) > 0 {
		kind := entry(d.attachKinds, d.take(), noSuchKind)
		require(kind != 0, noSuchKind)
		d.attachments = append(d.attachments, ir.Attachment{Kind: kind - 1, Node: d.node(d.take())})
	}
	return d.loader.Attachments(d.attachments)
}

// readStrings reads a blob that holds the lengths of strings, and then their bytes.
func (d *decoder) readStrings() {
	const bad = malformed("the strings of metadata are damaged")
	count, offset := d.take(), d.take()
	require(offset <= uint64(len(d.blob)) && count <= 8*offset/6, bad)
	chars := asString(d.blob[offset:])
	after := d.pos
	d.pos -= 8 * uint64((len(d.blob)+3)&^3)
	lengths := d.room(0, count, 6)
	d.sixes(lengths)
	d.pos, d.blob = after, nil
	d.metadata = slices.Grow(d.metadata, len(lengths))
	for _, length := range lengths {
		require(length <= uint64(len(chars)), bad)
		d.defineLeaf(d.loader.String(chars[:length]))
		chars = chars[length:]
	}
}

func (d *decoder) readValueAsMetadata() {
	t, n := d.valueType(), d.take()
	d.finish()
	if n < uint64(len(d.values)) && d.values[n].IsConst() {
		require(d.valueTypes[n] == t, wrongType)
		d.defineLeaf(ir.ConstMD(d.values[n]))
		return
	}
	require(d.function != nil && n <= math.MaxUint32, noSuchValue)
	d.wrappedValues = append(d.wrappedValues, typedNumber{uint32(n), t})
	d.defineWrapper(len(d.wrappedValues)-1, false)
}

func (d *decoder) readArgList() {
	require(d.function != nil, "a DIArgList is outside a function")
	start := len(d.wrappedValues)
	for _, n := range d.ops {
		require(n < uint64(d.numDefined), noSuchMetadata)
		if v := d.metadata[n].Const(); v != 0 {
			d.wrappedValues = append(d.wrappedValues, typedNumber{n: uint32(v)})
			continue
		}
		w := d.wrapperOf(n)
		require(!w.isList, "a DIArgList holds another")
		d.wrappedValues = append(d.wrappedValues, d.wrappedValues[w.start])
	}
	d.defineWrapper(start, true)
}

func (d *decoder) defineWrapper(start int, isList bool) {
	d.wrapped = append(d.wrapped, make([]wrapper, d.numDefined-d.firstLocalMetadata-len(d.wrapped))...)
	d.wrapped = append(d.wrapped, wrapper{uint32(start), uint32(len(d.wrappedValues)), true, isList})
	d.defineLeaf(0)
}

func (d *decoder) wrapperOf(n uint64) wrapper {
	const problem = malformed("a record needs a value and names other metadata")
	w := entry(d.wrapped, n-uint64(d.firstLocalMetadata), problem)
	require(w.present, problem)
	return w
}

func (d *decoder) readNode(kind ir.NodeKind) {
	distinct := d.code == mdDistinctTuple
	var operands []ir.MD
	switch kind {
	case ir.Tuple:
		operands = d.takeRefs()
	case ir.DIExpression:
		head := d.take()
		require(head&^headDistinct == expressionVersion, "a DIExpression has an unknown version")
		distinct, operands = head&headDistinct != 0, d.list[:0]
		for _, n := range d.ops {
			operands = append(operands, d.m.Number(n))
		}
		d.list = operands
	default:
		head := d.take()
		operands = d.readFields(kind, head)
		distinct = head&headDistinct != 0 || kind == ir.DICompileUnit ||
			kind == ir.DISubprogram && d.m.NumberOf(operands[kind.Slot(ir.FieldSPFlags)])&ir.SPFlagDefinition != 0
	}
	slot := d.nextSlot()
	if *slot == 0 {
		*slot = d.reserveNode()
	}
	d.loader.DefineNode(*slot, kind, distinct, operands, -1)
	if kind == ir.DILocation && !distinct && d.function != nil {
		d.locations.find((*locationKey)(operands)).md = *slot
	}
}

func (d *decoder) takeRefs() []ir.MD {
	d.list = d.list[:0]
	for _, n := range d.takeRest() {
		d.list = append(d.list, d.optionalRef(n))
	}
	return d.list
}

func (d *decoder) readFields(kind ir.NodeKind, head uint64) []ir.MD {
	m, layout := d.m, &nodeLayouts[kind]
	optional := headDistinct | layout.sizesAreMetadata | bitIf(layout.flag != ir.FieldNone, uint64(headFlag))
	d.fields = [maxFields]ir.MD{}
	if head&^optional != layout.head || len(d.ops) < layout.oldest {
		d.upgradeRecord(kind, head)
	}
	fields := d.fields[:len(kind.Fields())]
	if layout.flag != ir.FieldNone && head&headFlag != 0 {
		fields[kind.Slot(layout.flag)] = m.Number(1)
	}
	ops := d.takeMany(uint64(min(len(d.ops), len(layout.slots))))
	for i, n := range ops {
		s := &layout.slots[i]
		if n == s.absent && !s.shown {
			continue
		}
		switch s.how {
		case slotRef:
			fields[s.index] = d.optionalRef(n)
		case slotString:
			md := optionalEntry(d.metadata, n, noSuchMetadata)
			require(n == 0 || md.Kind() == ir.MDString, "a field needs a string and names other metadata")
			fields[s.index] = md
		case slotNumber:
			if n > s.limit {
				n = narrowed(kind, s, n)
			}
			fields[s.index] = m.Number(n)
		default:
			d.readSpecialField(kind, s, n, head&layout.sizesAreMetadata != 0)
		}
	}
	switch kind {
	case ir.DIEnumerator:
		fields[kind.Slot(ir.FieldValue)] = d.wideField(ops[0], d.takeRest(), head&headFlag != 0)
	case ir.DIFixedPointType:
		unsigned := m.NumberOf(fields[kind.Slot(ir.FieldEncoding)]) == encodingUnsignedFixed
		for _, field := range [...]ir.Field{ir.FieldNumerator, ir.FieldDenominator} {
			shape := d.take()
			if md := d.wideField(shape&math.MaxUint32, d.takeMany(shape>>32), unsigned); md != m.Number(0) {
				fields[kind.Slot(field)] = md
			}
		}
		fallthrough
	case ir.DIBasicType:
		file, line, scope := d.optionalRef(d.optional()), atMost(d.optional(), math.MaxUint32, "line"), d.optionalRef(d.optional())
		fields[kind.Slot(ir.FieldFile)], fields[kind.Slot(ir.FieldLine)], fields[kind.Slot(ir.FieldScope)] = file, bitIf(line != 0, m.Number(line)), scope
	case ir.DIFile:
		if kindOfSum, sum := &fields[kind.Slot(ir.FieldChecksumKind)], &fields[kind.Slot(ir.FieldChecksum)]; *kindOfSum == 0 || *sum == 0 {
			*kindOfSum, *sum = 0, 0
		}
	case ir.GenericDINode:
		if operands := d.takeRefs(); len(operands) > 0 {
			fields[kind.Slot(ir.FieldOperands)] = m.NewNode(ir.Tuple, false, operands...)
		}
	}
	d.finish()
	return fields
}

// narrowed returns what LLVM makes of a number that is too large for its field.
func narrowed(kind ir.NodeKind, s *slot, n uint64) uint64 {
	switch {
	case s.limit == 1:
		return 1
	case s.field == ir.FieldColumn:
		return 0
	case s.limit < math.MaxUint8: // an enumeration
		fail("the %s of a %s is %d, which is too large", s.field, kind, n)
	}
	return n & s.limit
}

func (d *decoder) readSpecialField(kind ir.NodeKind, s *slot, n uint64, sizesAreMetadata bool) {
	m, field := d.m, &d.fields[s.index]
	switch s.how {
	case slotScope:
		*field = d.ref(n)
	case slotSigned:
		*field = m.Number(uint64(int32(n)))
	case slotSize:
		if !sizesAreMetadata {
			*field = m.Number(n)
			break
		}
		*field = d.optionalRef(n)
		if size, ok := m.UintValue(field.Const()); ok {
			*field = bitIf(size != 0, m.Number(size))
		}
	case slotBound:
		*field = d.optionalRef(n)
		if bound, ok := m.IntValue(field.Const()); ok && (kind != ir.DISubrangeType || m.ConstType(field.Const()) == ir.I64) {
			*field = m.Number(uint64(bound))
		}
	case slotAddressSpace:
		*field = m.Number(atMost(n-1, s.limit, "DWARF address space"))
	case slotLanguage:
		if n&languageIsName != 0 {
			field = &d.fields[kind.Slot(ir.FieldSourceLanguageName)]
		}
		*field = m.Number(atMost(n&^languageIsName, s.limit, "source language"))
	case slotPtrAuth:
		for _, part := range ptrAuthFields {
			d.fields[kind.Slot(part.field)] = m.Number(n & (1<<part.bits - 1))
			n >>= part.bits
		}
	}
}

// wideField returns a number of any width, as a field of ir.FormWide holds it.
func (d *decoder) wideField(bits uint64, words []uint64, unsigned bool) ir.MD {
	if bits >= 1 && bits <= 64 && len(words) == 1 {
		n := toSigned(words[0]) << (64 - bits)
		if !unsigned {
			return d.m.Number(uint64(n >> (64 - bits)))
		}
		if n := uint64(n) >> (64 - bits); n <= math.MaxInt64 {
			return d.m.Number(n)
		}
	}
	// One more bit keeps an unsigned number from reading as a negative one.
	v := d.wideInt(d.intType(bits+bitIf(unsigned, uint64(1))), words)
	if n, ok := d.m.IntValue(v); ok {
		return d.m.Number(uint64(n))
	}
	return ir.ConstMD(v)
}
