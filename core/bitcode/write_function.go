package bitcode

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

type functionState struct {
	f *ir.Function
	// instNumbers gives each instruction's place among those that have a result, by handle.
	instNumbers, blockNumbers []uint32
	firstArg, firstInst       uint32 // value numbers
	next                      uint32 // the number of the value that the instruction at hand defines

	// wrappers is the function's block of metadata, which the instructions add to and must come after.
	wrappers    stream
	numWrappers uint32
	locations   locationSet // each with its number in the file, plus 1, in place of a node
	spare       stream
	location    ir.MD // the last that was written
	attached    []attachedInst
}

type attachedInst struct {
	number      uint64
	attachments ir.Attachments
}

func (e *encoder) writeFunction(f *ir.Function) {
	f.Prefetch()
	f.MakeNamesUnique()
	e.f = f
	b := e.open(blockFunction)
	var blocks uint32
	e.blockNumbers, blocks = numberBlocks(e.blockNumbers, f)
	e.record(instBlockCount, uint64(blocks))
	if e.numberLocals(); len(e.values.list) > 0 {
		e.writeConstants(e.values.list)
	}

	e.wrappers.begin(blockMetadata)
	e.numWrappers = 0
	e.locations.reset(f.NumInsts() / 8)
	e.stream, e.spare = e.spare, e.stream
	e.begin(blockFunction)
	e.writeInstructions()
	e.stream, e.spare = e.spare, e.stream
	if e.numWrappers > 0 {
		metadata := e.open(blockMetadata)
		e.appendBits(asString(e.wrappers.bytes()), e.wrappers.pos)
		e.close(metadata)
	}
	e.appendBits(asString(e.spare.bytes()), e.spare.pos)

	if f.HasNames() {
		e.writeNames()
	}
	if f.Attachments != 0 || len(e.attached) > 0 {
		e.writeAttachments()
	}
	e.close(b)
	e.values.forget(e.firstArg)
}

func (e *encoder) numberLocals() {
	f, values := e.f, &e.values
	e.firstArg = values.count
	values.count += uint32(f.NumParams())
	e.instNumbers = grow.Cover(e.instNumbers, f.NumInsts())
	results := uint32(0)
	for i := range f.AllInsts() {
		info, operands := f.Info(i), f.Operands(i)
		if info.Op == ir.OpExtractValue || info.Op == ir.OpInsertValue {
			operands = operands[:firstIndex(info.Op)]
		}
		for _, v := range operands {
			if v.IsConst() && values.numbers[v.Index()] == 0 {
				values.add(v)
			}
		}
		e.instNumbers[i] = results
		results += uint32(bit(info.Type != ir.Void))
	}
	e.firstInst = values.count
}

// firstIndex returns the operand at which the indices of an extractvalue or insertvalue start.
func firstIndex(op ir.Opcode) int { return 1 + int(bit(op == ir.OpInsertValue)) }

func (e *encoder) writeInstructions() {
	f, asCalls := e.f, e.m.Dialect.DebugIntrinsics
	e.next, e.location, e.attached = e.firstInst, 0, e.attached[:0]
	var number uint64
	var records ir.Inst // the first of the debug records before the instruction at hand
	for i := range f.AllInsts() {
		info := f.Info(i)
		if info.Op.IsDebug() && !asCalls {
			if records == 0 {
				records = i
			}
			continue
		}
		e.emit(e.pushInstruction(i, info, f.Operands(i)))
		e.next += uint32(bit(info.Type != ir.Void))
		if info.Loc != 0 {
			e.writeLocation(info.Loc)
		}
		if info.Attachments != 0 {
			e.attached = append(e.attached, attachedInst{number, info.Attachments})
		}
		number++
		for ; records != 0 && records != i; records = f.Next(records) {
			e.writeDebugRecord(f.Info(records), f.Operands(records))
		}
		records = 0
	}
}

func (e *encoder) writeLocation(location ir.MD) {
	if location == e.location {
		e.emit(instSameLocation)
		return
	}
	e.location = location
	m, key := e.m, (*locationKey)(e.m.NodeOperands(location))
	e.ops = append(e.ops, m.NumberOf(key[locationLine]), m.NumberOf(key[locationColumn]),
		uint64(e.nodeNumbers[key[locationScope]]), uint64(e.nodeNumbers[key[locationInlinedAt]]))
	if key[locationAtomGroup]|key[locationAtomRank] != 0 {
		e.ops = append(e.ops, m.NumberOf(key[locationImplicit]), m.NumberOf(key[locationAtomGroup]), m.NumberOf(key[locationAtomRank]))
	} else if key[locationImplicit] != 0 {
		e.push(m.NumberOf(key[locationImplicit]))
	}
	e.emit(instLocation)
}

func (e *encoder) valueID(v ir.Value) uint32 {
	switch v.Kind() {
	case ir.ValueInst:
		return e.firstInst + e.instNumbers[v.Index()]
	case ir.ValueConst:
		return e.values.numbers[v.Index()] - 1
	}
	return e.firstArg + uint32(v.Index())
}

// pushValue pushes an operand whose type the reader knows.
func (e *encoder) pushValue(v ir.Value) { e.ops = append(e.ops, uint64(e.next-e.valueID(v))) }

// pushTyped pushes an operand, with its type if it is yet to come.
func (e *encoder) pushTyped(v ir.Value) {
	id := e.valueID(v)
	if e.ops = append(e.ops, uint64(e.next-id)); id >= e.next {
		e.pushTypeOf(v)
	}
}

func (e *encoder) pushAllTyped(values []ir.Value) {
	for _, v := range values {
		e.pushTyped(v)
	}
}

func (e *encoder) pushTypeOf(v ir.Value) { e.push(e.typeID(e.f.TypeOf(v))) }

func (e *encoder) pushBlock(v ir.Value) { e.ops = append(e.ops, uint64(e.blockNumbers[v.Index()])) }

func (e *encoder) pushBlocks(blocks []ir.Value) {
	for _, v := range blocks {
		e.pushBlock(v)
	}
}

// wrap returns the metadata number of an operand, which it adds to the function's metadata if it is a value.
func (e *encoder) wrap(v ir.Value) uint64 {
	if v.Kind() == ir.ValueMetadata {
		return e.metadataID(v.MD())
	}
	e.wrappers.record(mdValue, e.typeID(e.f.TypeOf(v)), uint64(e.valueID(v)))
	return e.newWrapper()
}

func (e *encoder) newWrapper() uint64 {
	e.numWrappers++
	return uint64(e.numMetadata + e.numWrappers - 1)
}

// wrapLocation returns the metadata number of a debug record's place in the source, which it
// adds to the function's metadata unless it is distinct.
func (e *encoder) wrapLocation(location ir.MD) uint64 {
	if e.m.IsDistinct(location) {
		return e.metadataID(location)
	}
	known := e.locations.find((*locationKey)(e.m.NodeOperands(location)))
	if known.md == 0 {
		e.stream, e.wrappers = e.wrappers, e.stream
		e.writeNode(location)
		e.stream, e.wrappers = e.wrappers, e.stream
		known.md = ir.MD(e.newWrapper() + 1)
	}
	return uint64(known.md - 1)
}

// wrapValues returns the metadata number of what a debug record says its variable is.
func (e *encoder) wrapValues(info *ir.Info, operands []ir.Value) uint64 {
	locations := operands[info.Op.FirstLocation():]
	if info.Flags&ir.ArgList == 0 {
		return e.wrap(locations[0])
	}
	ids := make([]uint64, 0, 8)
	for _, v := range locations {
		ids = append(ids, e.wrap(v))
	}
	e.wrappers.record(mdArgList, ids...)
	return e.newWrapper()
}

func (e *encoder) writeDebugRecord(info *ir.Info, operands []ir.Value) {
	code := debugRecordCodes[info.Op]
	e.push(e.wrapLocation(info.Loc), e.wrap(operands[ir.DbgVariable]))
	if info.Op == ir.OpDbgLabel {
		e.emit(code)
		return
	}
	e.push(e.wrap(operands[ir.DbgExpression]))
	last := operands[len(operands)-1]
	if info.Op == ir.OpDbgValue && info.Flags&ir.ArgList == 0 && last.Kind() != ir.ValueMetadata && e.valueID(last) < e.next {
		e.pushValue(last)
		e.emit(instDbgPlainValue)
		return
	}
	e.push(e.wrapValues(info, operands))
	if info.Op == ir.OpDbgAssign {
		e.push(e.wrap(operands[ir.DbgAssignID]), e.wrap(operands[ir.DbgAddressExpression]), e.wrap(operands[ir.DbgAddress]))
	}
	e.emit(code)
}

// pushDebugCall pushes a debug record as a call of its intrinsic.
func (e *encoder) pushDebugCall(info *ir.Info, operands []ir.Value) {
	e.push(e.attrListID(info.Attrs), callMarks(info), e.typeID(e.debugTypes[info.Op]), uint64(e.next-e.debugCallees[info.Op]))
	if info.Op != ir.OpDbgLabel {
		e.pushMetadata(e.wrapValues(info, operands))
	}
	order := [...]int{ir.DbgVariable, ir.DbgExpression, ir.DbgAssignID, ir.DbgAddress, ir.DbgAddressExpression}
	for _, slot := range order[:info.Op.FirstLocation()] {
		e.pushMetadata(e.wrap(operands[slot]))
	}
}

// pushMetadata pushes an argument of type metadata, whose number is made relative as if it were a value's.
func (e *encoder) pushMetadata(id uint64) { e.push(uint64(e.next - uint32(id))) }

func (e *encoder) writeNames() {
	f := e.f
	b := e.open(blockNames)
	name := func(code uint64, v ir.Value, id uint32) {
		if text := f.NameOf(v); text != "" {
			e.push(uint64(id))
			e.emitText(code, text)
		}
	}
	for n := range f.NumParams() {
		name(nameOfValue, ir.Arg(n), e.valueID(ir.Arg(n)))
	}
	for block := range f.Blocks() {
		name(nameOfBlock, block.Value(), e.blockNumbers[block])
		for i := range f.Insts(block) {
			if f.Info(i).Type != ir.Void {
				name(nameOfValue, i.Value(), e.firstInst+e.instNumbers[i])
			}
		}
	}
	e.close(b)
}

func (e *encoder) writeAttachments() {
	b := e.open(blockAttachments)
	if e.f.Attachments != 0 {
		e.pushAttachments(e.f.Attachments)
		e.emit(mdAttachment)
	}
	for _, inst := range e.attached {
		e.push(inst.number)
		e.pushAttachments(inst.attachments)
		e.emit(mdAttachment)
	}
	e.close(b)
}
