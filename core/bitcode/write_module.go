package bitcode

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// writeTables writes the blocks that the rest of the module refers into.
func (e *encoder) writeTables() {
	m := e.m
	e.writeTypes()
	e.writeAttrs()

	b := e.open(blockAttachKinds)
	for i, kind := range e.attachKinds.list {
		e.push(uint64(i))
		e.emitText(mdKind, m.AttachName(kind))
	}
	e.close(b)
	e.writeTexts(blockBundleTags, e.bundleTags.list)
	e.writeTexts(blockSyncScopes, e.syncScopes.list)
}

func (e *encoder) writeTexts(block uint64, texts []string) {
	b := e.open(block)
	for _, text := range texts {
		e.emitText(onlyRecord, text)
	}
	e.close(b)
}

func (e *encoder) writeTypes() {
	b := e.open(blockTypes)
	e.defineShorthands(blockTypes)
	e.record(typeCount, uint64(len(e.types.list)))
	for _, t := range e.types.list {
		e.writeType(t)
	}
	e.close(b)
}

func bit(set bool) uint64 { return bitIf(set, uint64(1)) }

func (e *encoder) pushTypes(types []ir.Type) {
	for _, t := range types {
		e.push(e.typeID(t))
	}
}

func (e *encoder) writeType(t ir.Type) {
	m := e.m
	if (m.IsNamed(t) || m.Kind(t) == ir.KindTarget) && m.TypeName(t) != "" {
		e.emitText(typeName, m.TypeName(t))
	}
	switch m.Kind(t) {
	case ir.KindInt:
		e.record(typeInt, uint64(m.Bits(t)))
	case ir.KindByte:
		e.record(typeByte, uint64(m.Bits(t)))
	case ir.KindPointer:
		e.record(typePointer, uint64(m.AddrSpace(t)))
	case ir.KindArray:
		e.record(typeArray, m.Len(t), e.typeID(m.Elem(t)))
	case ir.KindVector:
		e.push(m.Len(t), e.typeID(m.Elem(t)))
		e.pushUnlessZero(bit(m.IsScalable(t)))
		e.emit(typeVector)
	case ir.KindStruct:
		e.push(bit(m.IsPacked(t)))
		e.pushTypes(m.Fields(t))
		switch {
		case m.IsOpaque(t):
			e.emit(typeOpaque)
		case m.IsNamed(t):
			e.emit(typeNamedStruct)
		default:
			e.emit(typeLiteralStruct)
		}
	case ir.KindFunction:
		e.push(bit(m.IsVariadic(t)))
		e.pushTypes(m.Contained(t))
		e.emit(typeFunction)
	case ir.KindTarget:
		types, ints := m.TargetParams(t)
		e.push(uint64(len(types)))
		e.pushTypes(types)
		for _, n := range ints {
			e.push(uint64(n))
		}
		e.emit(typeTarget)
	default:
		e.emit(simpleTypeCodes[t])
	}
}

func (e *encoder) pushUnlessZero(n uint64) {
	if n != 0 {
		e.push(n)
	}
}

func (e *encoder) writeAttrs() {
	b := e.open(blockAttrGroups)
	for i, group := range e.attrGroups.list {
		e.push(uint64(i+1), uint64(group.place-1))
		for a := range e.m.Attrs(group.set) {
			e.pushAttr(a)
		}
		e.emit(attrGroupEntry)
	}
	e.close(b)
	b = e.open(blockAttrLists)
	for _, list := range e.attrLists.list {
		for group := range groupsOf(e.m, list) {
			e.push(e.attrGroups.numbers[group])
		}
		e.emit(attrListEntry)
	}
	e.close(b)
}

func (e *encoder) pushAttr(a ir.Attr) {
	code := uint64(a.Kind.Code())
	switch form := a.Kind.Form(); {
	case form == ir.AttrFormFlag, a.Kind == ir.AttrDeadOnReturn && a.Int == 0 && e.m.Dialect.Version < ir.VersionSizedDeadOnReturn:
		e.push(attrFlag, code)
	case a.Kind == ir.AttrDeadOnReturn:
		e.push(attrInt, code, cmp.Or(a.Int, math.MaxUint64))
	case form == ir.AttrFormType:
		e.push(attrType, code, e.typeID(a.Type))
	case a.Kind == ir.AttrMemory:
		e.push(attrInt, code, e.memoryEffects(ir.MemoryEffects(a.Int)))
	case form == ir.AttrFormInt:
		e.push(attrInt, code, a.Int)
	case a.Kind == ir.AttrRange:
		e.push(attrRange, code)
		e.pushRanges(e.m.Elem(e.m.ConstType(a.Bounds)), a.Bounds)
	case form == ir.AttrFormBounds:
		e.push(attrRangeList, code, e.m.Len(e.m.ConstType(a.Bounds))/2)
		e.pushRanges(ir.I64, a.Bounds)
	default:
		e.push(attrKey + bit(a.Value != ""))
		e.pushTerminated(a.Key)
		if a.Value != "" {
			e.pushTerminated(a.Value)
		}
	}
}

func (e *encoder) pushTerminated(text string) {
	for i := range len(text) {
		require(text[i] != 0, "an attribute holds a zero byte")
	}
	e.pushText(text)
	e.push(0)
}

// memoryEffects uses the form that has no errno for a module older than that class of memory.
func (e *encoder) memoryEffects(effects ir.MemoryEffects) uint64 {
	other := effects.On(ir.OtherMem)
	old := ir.Everywhere(other).With(ir.ArgMem, effects.On(ir.ArgMem)).With(ir.InaccessibleMem, effects.On(ir.InaccessibleMem))
	if e.m.Dialect.Version < ir.VersionErrnoMemory && old == effects {
		return uint64(effects) & (1<<(2*ir.OtherMem) - 1)
	}
	return uint64(effects) | (1+bit(e.m.Dialect.Version >= 23))<<memoryVersion
}

// pushRanges pushes the width of t, and the ranges whose ends are in an array.
func (e *encoder) pushRanges(t ir.Type, bounds ir.Value) {
	width := e.m.Bits(t)
	e.push(uint64(width))
	for ends := e.m.ConstOperands(bounds); len(ends) > 0; ends = ends[2:] {
		if width <= 64 {
			low, _ := e.m.IntValue(ends[0])
			high, _ := e.m.IntValue(ends[1])
			e.push(fromSigned(low), fromSigned(high))
			continue
		}
		counts := len(e.ops)
		e.push(0)
		low := e.pushWords(e.m.IntWords(ends[0]), width)
		high := e.pushWords(e.m.IntWords(ends[1]), width)
		e.ops[counts] = low | high<<32
	}
}

// pushWords pushes a signed number as an unsigned one of some width, less any zeros at the top, and returns the count.
func (e *encoder) pushWords(words []uint64, width int) uint64 {
	first, count := len(e.ops), (width+63)/64
	sign := uint64(int64(words[len(words)-1]) >> 63)
	for i := range count {
		word := sign
		if i < len(words) {
			word = words[i]
		} else if sign == 0 {
			break
		}
		if i == count-1 {
			word &= ^uint64(0) >> (64*count - width)
		}
		e.push(fromSigned(int64(word)))
	}
	e.trim(first + 1)
	return uint64(len(e.ops) - first)
}

// significantBits returns the width that a signed number needs, less its sign.
func significantBits(words []uint64) int {
	top := words[len(words)-1]
	return 64*(len(words)-1) + bits.Len64(top^uint64(int64(top)>>63))
}

// A globalWriter writes the records of globals, and gathers their names.
type globalWriter struct {
	*encoder
	names []byte
}

// writeGlobals writes the module's own records and its constants, and returns the string table.
func (e *encoder) writeGlobals() []byte {
	m := e.m
	for _, property := range [...]struct {
		code uint64
		text string
	}{{moduleTriple, m.Triple}, {moduleLayout, m.Layout().String()}, {moduleSourceFilename, m.SourceFilename}} {
		if property.text != "" {
			e.emitText(property.code, property.text)
		}
	}
	for target, lines := range m.AsmRuns() {
		for _, property := range [...][2]string{{"target_features", target.Features}, {"target_cpu", target.CPU}} {
			if property[1] != "" {
				e.emitText(moduleAsmProperty, property[0]+"\x00"+property[1])
			}
		}
		e.emitText(moduleAsm, lines)
	}
	for _, section := range e.sections.list {
		e.emitText(moduleSection, section)
	}
	for _, gc := range e.gcs.list {
		e.emitText(moduleGC, gc)
	}

	// Most comdats are named after a member, so the globals' names go in the table first.
	size := 0
	for _, g := range e.globals {
		size += len(g.Name())
	}
	w := globalWriter{e, make([]byte, 0, size+1<<8)}
	comdatNames := make([]uint64, len(e.comdats.list)+1)
	for _, g := range e.globals {
		if g.Comdat != nil && g.Comdat.Name() == g.Name() {
			comdatNames[e.comdats.numbers[g.Comdat]] = uint64(len(w.names)) + 1
		}
		w.names = append(w.names, g.Name()...)
	}
	for i, comdat := range e.comdats.list {
		if offset := comdatNames[i+1]; offset != 0 {
			e.push(offset-1, uint64(len(comdat.Name())))
		} else {
			w.pushName(comdat.Name())
		}
		e.record(moduleComdat, uint64(comdat.Kind))
	}
	offset := uint64(0)
	for _, g := range e.globals {
		e.push(offset, uint64(len(g.Name())), e.typeID(g.ValueType))
		offset += uint64(len(g.Name()))
		w.writeGlobal(g)
	}
	for _, op := range e.undeclared {
		w.pushName(op.DebugIntrinsic())
		e.record(moduleFunction, e.typeID(e.debugTypes[op]), 0, 1, linkageCodes[ir.External], 0, 0, 0, 0)
	}
	e.writeConstants(e.constants.list)
	return w.names
}

func (w *globalWriter) pushName(name string) {
	w.push(bitIf(name != "", uint64(len(w.names))), uint64(len(name)))
	w.names = append(w.names, name...)
}

// optionalValue returns the number of a constant, counted from 1, or 0 for none.
func (e *encoder) optionalValue(v ir.Value) uint64 { return uint64(e.values.numbers[v.Index()]) }

func (e *encoder) attrListID(list ir.AttrList) uint64 { return uint64(e.attrLists.numbers[list]) }

// writeGlobal writes what follows a global's name and type.
func (w *globalWriter) writeGlobal(g *ir.Global) {
	addrSpace := uint64(w.m.AddrSpace(w.m.ConstType(g.Value())))
	linkage, dsoLocal := linkageCodes[g.Linkage], bit(g.DSOLocal || g.ImpliesDSOLocal())
	section, comdat := w.sections.numbers[g.Section], w.comdats.numbers[g.Comdat]
	switch g.Kind() {
	case ir.GlobalVariable:
		w.push(addrSpace<<2|variableExplicitType|bit(g.Constant), w.optionalValue(g.Init), linkage, uint64(g.Align), section,
			uint64(g.Visibility), uint64(g.ThreadLocal), uint64(g.UnnamedAddr), bit(g.ExternallyInitialized), uint64(g.DLLStorage),
			comdat, w.attrListID(g.Attrs), dsoLocal)
		w.pushName(g.Partition)
		w.push(uint64(g.Sanitizer), uint64(g.CodeModel))
		w.trim(8)
		w.emit(moduleVariable)
	case ir.GlobalFunction:
		f := g.Function()
		w.push(uint64(f.CallConv), bit(f.IsDeclaration()), linkage, w.attrListID(g.Attrs), uint64(g.Align), section,
			uint64(g.Visibility), w.gcs.numbers[f.GC], uint64(g.UnnamedAddr), w.optionalValue(f.Prologue), uint64(g.DLLStorage),
			comdat, w.optionalValue(f.Prefix), w.optionalValue(f.Personality), dsoLocal, addrSpace)
		w.pushName(g.Partition)
		w.push(uint64(f.PrefAlign))
		w.trim(19)
		w.emit(moduleFunction)
	case ir.GlobalAlias:
		w.push(addrSpace, w.optionalValue(g.Init)-1, linkage, uint64(g.Visibility), uint64(g.DLLStorage), uint64(g.ThreadLocal),
			uint64(g.UnnamedAddr), dsoLocal)
		w.pushName(g.Partition)
		w.emit(moduleAlias)
	case ir.GlobalIFunc:
		w.push(addrSpace, w.optionalValue(g.Init)-1, linkage, uint64(g.Visibility), dsoLocal)
		w.pushName(g.Partition)
		w.emit(moduleIFunc)
	}
}
