package bitcode

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A link is a field of a global that holds a constant, which the file defines later.
type link struct {
	field *ir.Value
	value uint64
}

func (d *decoder) readModule() {
	m := d.m
	d.functionTypes = map[*ir.Function]uint64{}
	d.attrGroups = map[uint64]attrGroup{}
	readers := [numBlocks]func(){
		blockInfo: d.readBlockInfo, blockTypes: d.readTypes, blockAttrGroups: d.readAttrGroups,
		blockAttrLists: d.readAttrLists, blockConstants: d.readConstants, blockMetadata: d.readMetadata,
		blockAttachKinds: d.readAttachKinds, blockBundleTags: d.readBundleTags, blockSyncScopes: d.readSyncScopes,
	}
	hasVersion := false
	var asmTarget ir.AsmTarget
	for d.next() {
		switch d.code {
		case moduleVersion:
			version := d.take()
			require(version >= formatVersion, tooOld)
			require(version == formatVersion, "the module has an unknown version")
			hasVersion = true
		case moduleTriple:
			m.SetTriple(d.text(d.ops))
		case moduleLayout:
			if err := m.SetLayout(d.text(d.ops)); err != nil {
				fail("%v", err)
			}
		case moduleAsm:
			m.AppendAsm(asmTarget, d.text(d.ops))
			asmTarget = ir.AsmTarget{}
		case moduleAsmProperty:
			d.readAsmProperty(&asmTarget)
		case moduleSourceFilename:
			m.SourceFilename = d.text(d.ops)
		case moduleSection:
			d.sections = append(d.sections, d.text(d.ops))
		case moduleGC:
			d.gcs = append(d.gcs, d.text(d.ops))
		case moduleComdat:
			d.readComdat()
		case moduleVariable:
			d.readVariable()
		case moduleFunction:
			d.readFunctionHeader()
		case moduleAlias:
			d.readAlias(ir.GlobalAlias)
		case moduleIFunc:
			d.readAlias(ir.GlobalIFunc)
		case moduleNamesOffset, moduleHash, moduleGUIDs:
		case isBlock + blockSummary:
			m.HadSummary = true
		case isBlock + blockFunction:
			d.bodies = append(grow.Room(d.bodies, 1), d.block)
		default:
			if d.code < isBlock {
				d.ignore("module record", d.code)
			} else if d.block.id < numBlocks && readers[d.block.id] != nil {
				d.within(d.block, readers[d.block.id])
			}
		}
	}
	require(hasVersion, "the module has no version")
	if len(d.bodies) != len(d.defined) {
		fail("the module defines %d functions and has bodies for %d", len(d.defined), len(d.bodies))
	}
	for _, link := range d.links {
		*link.field = entry(d.values, link.value, noSuchValue)
	}
	d.guessDialect()
	if d.syncScopes == nil {
		single, _ := m.SyncScope("singlethread")
		d.syncScopes = []ir.SyncScope{single, 0}
	}
}

// readAsmProperty reads a key and a value for the next record of assembly.
func (d *decoder) readAsmProperty(target *ir.AsmTarget) {
	switch key := d.terminatedText(); key {
	case "target_features":
		target.Features = d.text(d.ops)
	case "target_cpu":
		target.CPU = d.text(d.ops)
	default:
		fail("module-level assembly has the unknown property %q", key)
	}
}

// tableString returns the string that the next two operands place in the string table.
func (d *decoder) tableString() string {
	offset, size := d.optional(), d.optional()
	if size == 0 {
		return ""
	}
	require(offset <= uint64(len(d.strings)) && size <= uint64(len(d.strings))-offset, "a name lies outside the string table")
	return d.strings[offset : offset+size]
}

func (d *decoder) globalName() string { return checkedName(d.tableString()) }

func checkedName(name string) string {
	require(strings.IndexByte(name, 0) < 0, "a name holds a zero byte")
	return name
}

func (d *decoder) readComdat() {
	name := d.globalName()
	kind := max(d.enumerator(uint64(ir.ComdatSameSize), 0, "kind of comdat"), uint64(ir.ComdatAny))
	require(name != "", "a comdat has no name")
	comdat := d.m.Comdat(name)
	comdat.Kind = ir.ComdatKind(kind)
	d.comdats = append(d.comdats, comdat)
}

// define gives the next value number to a global. For an intrinsic that opaque pointers merge
// with an earlier one, it returns a global that is not in the module.
func (d *decoder) define(kind ir.GlobalKind, name string, valueType ir.Type, addrSpace uint64) *ir.Global {
	pointer := d.pointerType(addrSpace)
	mayMerge := d.typedPointers && kind == ir.GlobalFunction && ir.IsReservedName(name)
	if mayMerge {
		name = d.loader.UpgradeIntrinsicName(name)
	}
	reference := d.loader.Reference(name, pointer)
	d.addConstant(reference, pointer, extent{})
	d.notePointee(valueType)
	d.debugOpcodes = grow.Cover(d.debugOpcodes, len(d.values)-1)
	g := d.loader.Define(reference, kind, name, -1)
	switch {
	case g != nil:
		d.loader.List(g)
	case mayMerge && d.m.ConstType(reference) == pointer:
		g = d.loader.Define(d.loader.Reference("", pointer), kind, "", -1)
	default:
		fail("two globals are named @%s", name)
	}
	g.ValueType = valueType
	return g
}

// linkTo notes that a field is to hold the value whose number, counted from 1, is n.
func (d *decoder) linkTo(field *ir.Value, n uint64) {
	if n != 0 {
		d.links = append(grow.Room(d.links, 1), link{field, n - 1})
	}
}

func (d *decoder) linkage() ir.Linkage {
	code := d.take()
	linkage := slices.Index(linkageCodes[:], code)
	if linkage < 0 {
		d.ignore("linkage", code)
		return oldLinkages[code]
	}
	return ir.Linkage(linkage)
}

func alignment(n uint64) ir.Align {
	require(n <= 33, "an alignment is above 2^32")
	return ir.Align(n)
}

func (d *decoder) section() string {
	return optionalEntry(d.sections, d.take(), "a global names a section that is not defined")
}

func (d *decoder) comdat() *ir.Comdat {
	return optionalEntry(d.comdats, d.optional(), "a global names a comdat that is not defined")
}

func (d *decoder) attrList(n uint64) ir.AttrList {
	if n-1 < uint64(len(d.attrLists)) {
		return d.attrLists[n-1]
	}
	if n != 0 {
		d.ignore("list of attributes", n)
	}
	return 0
}

// visibility ignores that of a local, as does dllStorage.
func (d *decoder) visibility(g *ir.Global) ir.Visibility {
	n := d.enumerator(uint64(ir.Protected), 0, "visibility")
	return bitIf(!g.Linkage.IsLocal(), ir.Visibility(n))
}

func (d *decoder) dllStorage(g *ir.Global) ir.DLLStorage {
	n := d.enumerator(uint64(ir.DLLExport), 0, "DLL storage class")
	return bitIf(!g.Linkage.IsLocal(), ir.DLLStorage(n))
}

func (d *decoder) threadLocal() ir.TLSModel {
	return ir.TLSModel(d.enumerator(uint64(ir.LocalExec), uint64(ir.GeneralDynamic), "thread-local model"))
}

func (d *decoder) unnamedAddr() ir.UnnamedAddr {
	return ir.UnnamedAddr(d.enumerator(uint64(ir.LocalUnnamedAddr), 0, "kind of unnamed_addr"))
}

func (d *decoder) dsoLocal(g *ir.Global) bool { return d.optional() != 0 && !g.ImpliesDSOLocal() }

func callConv(n uint64) ir.CallConv {
	return ir.CallConv(atMost(n, uint64(ir.MaxCallConv), "calling convention"))
}

func (d *decoder) readVariable() {
	name, valueType, bits := d.globalName(), d.valueType(), d.take()
	require(bits&variableExplicitType != 0, "a variable has no type of its own")
	g := d.define(ir.GlobalVariable, name, valueType, bits>>2)
	g.Constant = bits&1 != 0
	d.linkTo(&g.Init, d.take())
	g.Linkage, g.Align, g.Section = d.linkage(), alignment(d.take()), d.section()
	g.Visibility, g.ThreadLocal, g.UnnamedAddr = d.visibility(g), d.threadLocal(), d.unnamedAddr()
	g.ExternallyInitialized, g.DLLStorage, g.Comdat = d.optional() != 0, d.dllStorage(g), d.comdat()
	if list := d.attrList(d.optional()); list != 0 {
		g.Attrs = d.m.AttrList(d.m.FunctionAttrs(list), 0)
	}
	g.DSOLocal, g.Partition = d.dsoLocal(g), d.tableString()
	g.Sanitizer = ir.Sanitizer(atMost(d.optional(), 1<<len(ir.Sanitizers)-1, "set of sanitizer marks"))
	g.CodeModel = uint8(atMost(d.optional(), uint64(len(ir.CodeModels)), "code model"))
	d.finish()
}

func (d *decoder) readFunctionHeader() {
	const addrSpaceOperand = 15 // after the type
	name, t := d.globalName(), d.functionType()
	typeNumber := d.lastType
	addrSpace := uint64(d.m.Layout().ProgramAddrSpace)
	if len(d.ops) > addrSpaceOperand {
		addrSpace = d.ops[addrSpaceOperand]
	}
	g := d.define(ir.GlobalFunction, name, t, addrSpace)
	f := g.Function()
	f.CallConv = callConv(d.take())
	if d.take() == 0 {
		d.defined = append(d.defined, f)
	} else if ir.IsReservedName(name) {
		d.debugOpcodes[len(d.values)-1] = debugOpcode(f)
	}
	g.Linkage, g.Attrs, g.Align, g.Section = d.linkage(), d.attrList(d.take()), alignment(d.take()), d.section()
	require(len(d.m.AllParamAttrs(g.Attrs)) <= f.NumParams(), "a function has attributes for more parameters than it has")
	if d.untypedAttrs {
		g.Attrs = d.typeAttrs(g.Attrs, func(n int) ir.Type { return d.paramPointee(typeNumber, n) })
		d.functionTypes[f] = typeNumber
	}
	if d.isOld() {
		g.Attrs = d.fittingAttrs(g.Attrs, t)
	}
	g.Visibility = d.visibility(g)
	f.GC = optionalEntry(d.gcs, d.optional(), "a function names a collector that is not defined")
	g.UnnamedAddr = d.unnamedAddr()
	d.linkTo(&f.Prologue, d.optional())
	g.DLLStorage, g.Comdat = d.dllStorage(g), d.comdat()
	d.linkTo(&f.Prefix, d.optional())
	d.linkTo(&f.Personality, d.optional())
	g.DSOLocal = d.dsoLocal(g)
	d.optional() // the address space
	g.Partition, f.PrefAlign = d.tableString(), alignment(d.optional())
	d.finish()
}

// debugOpcode returns the debug record that a call of f stands for, if f is declared as that intrinsic is.
func debugOpcode(f *ir.Function) ir.Opcode {
	if op := ir.DebugOpcode(f.Name()); op != ir.OpNone && f.ValueType == debugIntrinsicType(f.Module, op) {
		return op
	}
	return ir.OpNone
}

func debugIntrinsicType(m *ir.Module, op ir.Opcode) ir.Type {
	params := op.FirstLocation()
	if op != ir.OpDbgLabel {
		params++
	}
	return m.FunctionType(ir.Void, slices.Repeat([]ir.Type{ir.Metadata}, params), false)
}

func (d *decoder) readAlias(kind ir.GlobalKind) {
	g := d.define(kind, d.globalName(), d.anyType(), d.take())
	d.links = append(d.links, link{&g.Init, d.take()})
	g.Linkage = d.linkage()
	g.Visibility = d.visibility(g)
	if kind == ir.GlobalAlias {
		g.DLLStorage, g.ThreadLocal, g.UnnamedAddr = d.dllStorage(g), d.threadLocal(), d.unnamedAddr()
	}
	g.DSOLocal, g.Partition = d.dsoLocal(g), d.tableString()
	d.finish()
}

func (d *decoder) readAttachKinds() {
	for d.next() {
		if d.code == mdKind {
			d.readAttachKind()
		}
	}
}

func (d *decoder) readAttachKind() {
	id := d.take()
	require(len(d.ops) > 0, "a kind of metadata has no name")
	require(id < max(1<<16, uint64(len(d.data))), "a kind of metadata has a number that is too large") // writers count from 0
	d.attachKinds = grow.Cover(d.attachKinds, int(id))
	d.attachKinds[id] = d.m.AttachKind(d.text(d.ops)) + 1
}

func (d *decoder) readBundleTags() {
	for d.next() {
		d.bundleTags = append(d.bundleTags, d.text(d.ops))
	}
}

func (d *decoder) readSyncScopes() {
	for d.next() {
		scope, ok := d.m.SyncScope(d.text(d.ops))
		require(ok, "the module has more than 256 sync scopes")
		d.syncScopes = append(d.syncScopes, scope)
	}
}
