package bitcode

import (
	"hash/maphash"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

const noSuchBlock = malformed("a record names a block that is not defined")

type bodyState struct {
	function   *ir.Function
	firstLocal int // the number of the first argument

	numBlocks, started uint64
	inBlock            bool      // the last block that was started has no terminator yet
	insts              []ir.Inst // by their numbers in the file, which skip debug records
	expected           []typedNumber
	info               ir.Info
	operands           []ir.Value
	bundles            []ir.BundleShape
	bundleOperands     []ir.Value
	lastLocation       ir.MD
	locations          locationSet
	names              []string
	nameSlots          []uint32
	lastNamed          ir.Value
	calledType         uint64                      // the number of the type of the call at hand
	extraArgs          []uint32                    // the numbers of its variadic arguments
	fitted             map[typedNumber]ir.AttrList // see fittingAttrs

	sawDebugIntrinsic, sawDebugRecord bool
}

func (d *decoder) readFunction(f *ir.Function, block span) {
	d.beginFunction(f)
	d.enter(block)
	const bitsPerLocation = 192 // as clang writes them
	d.locations.reset(int(d.remaining() / bitsPerLocation))
	for d.next() {
		switch d.code {
		case instBlockCount:
			d.declareBlocks()
		case instLocation:
			d.lastLocation = d.readLocation()
			fallthrough
		case instSameLocation:
			d.loader.Scratch.Info(d.lastInst()).Loc = d.lastLocation
		case instDbgValue, instDbgPlainValue:
			d.readDebugRecord(ir.OpDbgValue)
		case instDbgDeclare:
			d.readDebugRecord(ir.OpDbgDeclare)
		case instDbgAssign:
			d.readDebugRecord(ir.OpDbgAssign)
		case instDbgLabel:
			d.readDebugRecord(ir.OpDbgLabel)
		case instDbgDeclareValue:
			d.readDebugRecord(ir.OpDbgDeclareValue)
		case instBundle:
			d.readBundle()
		case instAddressUsers:
		default:
			if d.code >= isBlock {
				d.readInnerBlock()
				continue
			}
			d.info, d.operands = ir.Info{Type: ir.Void}, d.operands[:0]
			d.readInstruction(&d.info)
			d.finish()
			d.appendInstruction()
		}
	}
	d.endFunction()
}

func (d *decoder) readInnerBlock() {
	block := d.block
	outer := d.enter(block)
	switch block.id {
	case blockConstants:
		d.readConstants()
	case blockMetadata:
		d.readMetadata()
	case blockNames:
		d.readNames()
	case blockAttachments:
		d.readAttachments()
	}
	d.frame = outer
}

func (d *decoder) beginFunction(f *ir.Function) {
	d.function = f
	d.loader.BeginBody(f.ValueType)
	d.values, d.valueTypes, d.extents = d.values[:d.firstLocal], d.valueTypes[:d.firstLocal], d.extents[:d.firstLocal]
	for n, t := range f.ParamTypes() {
		d.values, d.valueTypes = append(d.values, ir.Arg(n)), append(d.valueTypes, t)
		if d.untypedAttrs {
			d.notePointee(d.paramPointee(d.functionTypes[f], n))
		}
	}
	d.metadata, d.wrapped, d.wrappedValues = d.metadata[:d.firstLocalMetadata], d.wrapped[:0], d.wrappedValues[:0]
	d.numBlocks, d.started, d.lastLocation = 0, 0, 0
	d.insts, d.expected, d.names = d.insts[:0], d.expected[:0], d.names[:0]
}

func (d *decoder) endFunction() {
	require(d.numBlocks > 0 && d.started == d.numBlocks && !d.inBlock, "a function lacks some of its blocks")
	require(len(d.bundles) == 0, "an operand bundle belongs to no call")
	for _, use := range d.expected {
		require(entry(d.valueTypes, uint64(use.n), noSuchValue) == use.t, wrongType)
	}
	var forwards []ir.Value
	if len(d.expected) > 0 {
		forwards = d.values[d.firstLocal:]
	}
	d.loader.FinishBody(d.function, forwards)
	if len(d.names) > 1 && !d.namesDiffer() {
		// Naming a value this way has the writers add suffixes where names are equal.
		d.function.SetName(d.lastNamed, d.names[len(d.names)-1])
	}
}

func (d *decoder) declareBlocks() {
	require(d.numBlocks == 0, "a function counts its blocks twice")
	d.numBlocks = d.take()
	require(d.numBlocks <= d.remaining()/d.width, "a function counts more blocks than it can hold")
	for range d.numBlocks {
		d.loader.ReserveBlock()
	}
}

func (d *decoder) appendInstruction() {
	if !d.inBlock {
		require(d.started < d.numBlocks, "an instruction is outside any block")
		d.started++
		d.loader.StartBlock(ir.Block(d.started))
	}
	require(len(d.bundles) == 0, "an operand bundle belongs to no call")
	i := d.loader.Append(&d.info, d.operands, -1)
	d.inBlock = !d.info.Op.IsTerminator()
	d.insts = append(grow.Room(d.insts, 1), i)
	if d.info.Type != ir.Void {
		d.values, d.valueTypes = append(grow.Room(d.values, 1), i.Value()), append(grow.Room(d.valueTypes, 1), d.info.Type)
		if d.untypedAttrs {
			d.notePointee(d.resultPointee())
		}
	}
}

func (d *decoder) lastInst() ir.Inst {
	return entry(d.insts, uint64(len(d.insts)-1), "debug info comes before any instruction")
}

// valueAt returns the value with a number, which must have the type t.
func (d *decoder) valueAt(n uint32, t ir.Type) ir.Value {
	if int(n) < len(d.values) && d.valueTypes[n] == t {
		return d.values[n]
	}
	return d.laterValue(n, t)
}

func (d *decoder) laterValue(n uint32, t ir.Type) ir.Value {
	require(int(n) >= len(d.values), wrongType)
	require(int(n)-d.firstLocal < 1<<29, noSuchValue)
	d.expected = append(d.expected, typedNumber{n, t})
	return ir.Forward(int(n) - d.firstLocal)
}

// relative takes the number of a value, which a record gives as the distance back from its own.
func (d *decoder) relative() uint32 { return uint32(len(d.values)) - uint32(d.take()) }

// operand takes an operand whose type is known.
func (d *decoder) operand(t ir.Type) { d.operands = append(d.operands, d.valueAt(d.relative(), t)) }

// typedOperand takes an operand, with its type if it is yet to come, and returns the type.
func (d *decoder) typedOperand() ir.Type {
	n := d.relative()
	if int(n) < len(d.values) {
		d.operands = append(d.operands, d.values[n])
		return d.valueTypes[n]
	}
	t := d.valueType()
	d.operands = append(d.operands, d.laterValue(n, t))
	return t
}

func (d *decoder) blockAt(n uint64) ir.Value {
	require(n < d.numBlocks, noSuchBlock)
	return ir.Block(n + 1).Value()
}

func (d *decoder) blockOperand() { d.operands = append(d.operands, d.blockAt(d.take())) }

// metadataOperand adds the metadata with a number, which may be a value or a list of them. It reports a list.
func (d *decoder) metadataOperand(n uint64) (isList bool) {
	if md := entry(d.metadata, n, noSuchMetadata); md != 0 {
		d.operands = append(d.operands, md.Value())
		return false
	}
	w := d.wrapperOf(n)
	for _, v := range d.wrappedValues[w.start:w.end] {
		if v.t == 0 {
			d.operands = append(d.operands, ir.Value(v.n))
		} else {
			d.operands = append(d.operands, d.valueAt(v.n, v.t))
		}
	}
	return w.isList
}

func (d *decoder) singleMetadataOperand(n uint64) {
	require(!d.metadataOperand(n), "a DIArgList is not the location of a debug record")
}

func (d *decoder) readBundle() {
	tag := entry(d.bundleTags, d.take(), "an operand bundle has a tag that is not defined")
	for d.operands = d.operands[:0]; len(d.ops) > 0; {
		if d.ops[0] == bundleMetadata {
			d.take()
			d.singleMetadataOperand(uint64(d.relative()))
			require(d.operands[len(d.operands)-1].Kind() == ir.ValueMetadata, "an operand bundle holds a value as metadata, which Tenon does not read")
		} else {
			d.typedOperand()
		}
	}
	d.bundles = append(d.bundles, ir.BundleShape{Tag: tag, Operands: len(d.operands)})
	d.bundleOperands = append(d.bundleOperands, d.operands...)
}

// readDebugRecord reads a record, which the file puts after the instruction that it comes before.
func (d *decoder) readDebugRecord(op ir.Opcode) {
	d.sawDebugRecord = true
	d.info, d.operands = ir.Info{Op: op, Type: ir.Void, Loc: d.node(d.take())}, d.operands[:0]
	d.operands = append(d.operands, d.node(d.take()).Value())
	switch {
	case op == ir.OpDbgLabel:
	case d.code == instDbgPlainValue:
		d.operands = append(d.operands, d.node(d.take()).Value())
		d.typedOperand()
	default:
		d.operands = append(d.operands, d.node(d.take()).Value())
		location := d.take()
		if op == ir.OpDbgAssign {
			d.operands = append(d.operands, d.node(d.take()).Value(), d.node(d.take()).Value())
			d.singleMetadataOperand(d.take())
		}
		d.info.Flags = bitIf(d.metadataOperand(location), ir.ArgList)
	}
	d.finish()
	s := &d.loader.Scratch
	next := d.lastInst()
	s.Move(d.loader.Append(&d.info, d.operands, -1), s.Before(next))
}

// readDebugCall reads the arguments of a call of llvm.dbg.* as the operands of a debug record.
func (d *decoder) readDebugCall(info *ir.Info, op ir.Opcode) {
	d.sawDebugIntrinsic = true
	*info, d.operands = ir.Info{Op: op, Type: ir.Void, Flags: info.Flags & ir.TailFlags, Attrs: info.Attrs}, d.operands[:0]
	argument := func() uint64 { return uint64(d.relative()) }
	if op == ir.OpDbgLabel {
		d.singleMetadataOperand(argument())
		return
	}
	location := argument()
	d.singleMetadataOperand(argument())
	d.singleMetadataOperand(argument())
	if op == ir.OpDbgAssign {
		d.singleMetadataOperand(argument())
		address := argument()
		d.singleMetadataOperand(argument())
		d.singleMetadataOperand(address)
	}
	info.Flags |= bitIf(d.metadataOperand(location), ir.ArgList)
}

func (d *decoder) readNames() {
	for d.next() {
		var v ir.Value
		switch d.code {
		case nameOfValue:
			v = entry(d.values, d.take(), noSuchValue)
		case nameOfBlock:
			v = d.blockAt(d.take())
		default:
			d.ignore("record of names", d.code)
		}
		if name := checkedName(d.text(d.ops)); name != "" && (v.IsLocal() || v.Block() != 0) {
			d.loader.SetName(v, name)
			d.names, d.lastNamed = append(d.names, name), v
		}
	}
}

var nameSeed = maphash.MakeSeed()

func (d *decoder) namesDiffer() bool {
	size := 2 << bits.Len(uint(len(d.names)))
	d.nameSlots = append(d.nameSlots[:0], make([]uint32, size)...)
	for n, name := range d.names {
		i := int(maphash.String(nameSeed, name)) & (size - 1)
		for ; d.nameSlots[i] != 0; i = (i + 1) & (size - 1) {
			if d.names[d.nameSlots[i]-1] == name {
				return false
			}
		}
		d.nameSlots[i] = uint32(n + 1)
	}
	return true
}

func (d *decoder) readAttachments() {
	for d.next() {
		if d.code != mdAttachment {
			d.ignore("record of attachments", d.code)
			continue
		}
		if len(d.ops)%2 == 0 {
			d.function.Attachments = d.readAttachmentList(d.function.Attachments)
			continue
		}
		info := d.loader.Scratch.Info(entry(d.insts, d.take(), "metadata is attached to an instruction that is not defined"))
		info.Attachments = d.readAttachmentList(info.Attachments)
		for _, a := range d.attachments {
			if a.Kind == ir.AttachDbg {
				info.Loc, info.Attachments = a.Node, d.m.Detach(info.Attachments, ir.AttachDbg)
				break
			}
		}
	}
}
