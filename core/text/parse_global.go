package text

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A globalName is "@name" or "@7".
type globalName struct {
	name     string
	number   uint64
	numbered bool
	offset   int
}

type numbered struct {
	number uint64
	offset int
}

type comdatDefinition struct {
	comdat *ir.Comdat
	kind   ir.ComdatKind
	offset int
}

// globalName returns the current token's name, without moving on.
func (p *parser) globalName() globalName {
	if p.tok == tokGlobalID {
		return globalName{number: p.number, numbered: true, offset: p.start}
	}
	if p.tok != tokGlobal {
		p.failExpecting("a global's name")
	}
	name := p.name()
	if ir.IsReservedName(name) {
		opaque, ok := p.intrinsics[name]
		if !ok {
			opaque = p.load.UpgradeIntrinsicName(name)
			p.intrinsics[name] = opaque
		}
		name = opaque
	}
	return globalName{name: name, offset: p.start}
}

func (p *parser) reference(name globalName, pointer ir.Type) ir.Value {
	if !p.m.IsPointer(pointer) {
		p.failType(name.offset, "the address of a global", pointer)
	}
	var v ir.Value
	if name.numbered {
		p.lock.Lock()
		if v = p.numberedGlobals[name.number]; v == 0 {
			v = p.load.Reference("", pointer)
			p.numberedGlobals[name.number] = v
		}
		p.lock.Unlock()
	} else {
		v = p.load.Reference(name.name, pointer)
	}
	if other := p.m.ConstType(v); other != pointer {
		p.needWholeInput()
		p.failAt(name.offset, "this global has type '%s' here, but '%s' before", p.show(pointer), p.show(other))
	}
	return v
}

func (p *parser) globalReference(pointer ir.Type) ir.Value {
	name := p.globalName()
	if !name.numbered && name.name == "" {
		p.fail("an empty name refers to nothing")
	}
	p.next()
	return p.reference(name, pointer)
}

// define makes a global. It returns nil for a declaration that repeats an intrinsic's.
func (p *parser) define(name globalName, kind ir.GlobalKind, addrSpace uint32, header globalHeader) *ir.Global {
	g := p.load.Define(p.reference(name, p.m.PointerType(addrSpace)), kind, name.name, name.offset)
	if g == nil {
		// Without their pointee types, several declarations can name one intrinsic.
		if p.needWholeInput(); kind != ir.GlobalFunction || !p.isRenamed(name.name) {
			p.failAt(name.offset, "redefinition of a global")
		}
		return nil
	}
	if name.numbered {
		p.numbers = append(p.numbers, numbered{name.number, name.offset})
	}
	p.globals = append(p.globals, g)
	g.Linkage, g.DSOLocal, g.Visibility, g.DLLStorage = header.linkage, header.dsoLocal, header.visibility, header.storage
	g.ThreadLocal, g.UnnamedAddr = header.threadLocal, header.unnamedAddr
	return g
}

func (p *parser) isRenamed(name string) bool {
	for written, opaque := range p.intrinsics {
		if opaque == name && written != name {
			return true
		}
	}
	return false
}

// A globalHeader is the keywords that come before any global's type.
type globalHeader struct {
	linkage     ir.Linkage
	hasLinkage  bool
	dsoLocal    bool
	visibility  ir.Visibility
	storage     ir.DLLStorage
	threadLocal ir.TLSModel
	unnamedAddr ir.UnnamedAddr
}

func (p *parser) linkage() globalHeader {
	at := p.start
	linkage, hasLinkage := p.acceptClass(classLinkage)
	dsoLocal := p.acceptWord("dso_local")
	if !dsoLocal {
		p.acceptWord("dso_preemptable")
	}
	visibility, _ := p.acceptClass(classVisibility)
	storage, _ := p.acceptClass(classDLLStorage)
	if ir.Linkage(linkage).IsLocal() && visibility|storage != 0 {
		p.failAt(at, "a private or internal global cannot have a visibility or a DLL storage class")
	}
	return globalHeader{
		linkage: ir.Linkage(linkage), hasLinkage: hasLinkage, dsoLocal: dsoLocal,
		visibility: ir.Visibility(visibility), storage: ir.DLLStorage(storage),
	}
}

func (p *parser) unnamedAddr() ir.UnnamedAddr {
	unnamed, _ := p.acceptClass(classUnnamedAddr)
	return ir.UnnamedAddr(unnamed)
}

// global reads a variable, an alias or an indirect function.
func (p *parser) global() {
	name := p.globalName()
	p.next()
	p.expect('=')
	header := p.linkage()
	if p.acceptWord("thread_local") {
		header.threadLocal = ir.GeneralDynamic
		if p.accept('(') {
			header.threadLocal = ir.TLSModel(p.expectEnum(ir.TLSModels, "'localdynamic', 'initialexec' or 'localexec'"))
			p.expect(')')
		}
	}
	header.unnamedAddr = p.unnamedAddr()
	var g *ir.Global
	switch {
	case p.acceptWord("alias"):
		g = p.alias(name, ir.GlobalAlias, header)
	case p.acceptWord("ifunc"):
		g = p.alias(name, ir.GlobalIFunc, header)
	default:
		g = p.variable(name, header)
	}
	p.attachments = p.attachments[:0]
	for p.accept(',') {
		p.globalProperty(g)
	}
	g.Attachments = p.m.Attachments(p.attachments...)
	if g.Kind() == ir.GlobalVariable {
		g.Attrs = p.m.AttrList(p.functionAttrs(g, 0), 0)
	}
}

func (p *parser) variable(name globalName, header globalHeader) *ir.Global {
	g := p.define(name, ir.GlobalVariable, p.addrSpace(0), header)
	g.ExternallyInitialized = p.acceptWord("externally_initialized")
	if g.Constant = p.acceptWord("constant"); !g.Constant && !p.acceptWord("global") {
		p.failExpecting("'global' or 'constant'")
	}
	g.ValueType = p.memberType(ir.KindStruct)
	if !header.hasLinkage || header.linkage != ir.External && header.linkage != ir.ExternWeak {
		g.Init = p.constant(g.ValueType)
	}
	return g
}

func (p *parser) alias(name globalName, kind ir.GlobalKind, header globalHeader) *ir.Global {
	valueType := p.typ()
	p.expect(',')
	at := p.start
	var target ir.Value
	if p.keyword().op != ir.OpNone {
		target = p.expression()
	} else {
		target, _ = p.typedConstant()
	}
	t := p.m.ConstType(target)
	if !p.m.IsPointer(t) {
		p.failType(at, "the target of an alias or ifunc", t)
	}
	g := p.define(name, kind, p.m.AddrSpace(t), header)
	g.ValueType, g.Init = valueType, target
	return g
}

func (p *parser) globalProperty(g *ir.Global) {
	switch {
	case p.acceptWord("partition"):
		g.Partition = p.expectString()
	case p.tok == tokMeta && g.Kind() != ir.GlobalAlias:
		p.attachments = append(p.attachments, p.attachment())
	case g.Kind() != ir.GlobalVariable:
		p.failExpecting("'partition'")
	case p.acceptWord("align"):
		g.Align = p.alignment()
	case p.isWord("comdat"):
		p.comdat(g)
	case p.acceptWord("section"):
		g.Section = p.expectString()
	case p.acceptWord("code_model"):
		at := p.start
		model, ok := ir.CodeModels.Lookup(p.expectString())
		if !ok {
			p.failAt(at, "unknown code model")
		}
		g.CodeModel = uint8(model)
	default:
		g.Sanitizer |= ir.Sanitizer(p.expectEnum(ir.Sanitizers, "a property of a global variable"))
	}
}

func (p *parser) comdat(g *ir.Global) {
	at, name := p.start, g.Name()
	p.next()
	if p.accept('(') {
		if p.tok != tokComdat {
			p.failExpecting("a comdat's name")
		}
		name = p.name()
		p.next()
		p.expect(')')
	} else if name == "" {
		p.failAt(at, "a global with no name must name its comdat")
	}
	g.Comdat = p.m.Comdat(name)
}

func (p *parser) comdatDefinition() {
	definition := comdatDefinition{comdat: p.m.Comdat(p.name()), offset: p.start}
	p.next()
	p.expect('=')
	p.expectWord("comdat")
	definition.kind = ir.ComdatKind(p.expectEnum(ir.ComdatKinds, "a kind of comdat such as 'any'"))
	p.comdats = append(p.comdats, definition)
}

// A parameter is where a definition names one of its arguments.
type parameter struct {
	name   localName
	offset int
}

func (p *parser) function() {
	isDefinition := p.isWord("define")
	p.next()
	p.attachments = p.attachments[:0]
	for !isDefinition && p.tok == tokMeta {
		p.attachments = append(p.attachments, p.attachment())
	}
	at := p.start
	header := p.linkage()
	if isDefinition && header.linkage == ir.ExternWeak || !isDefinition && header.linkage != ir.External && header.linkage != ir.ExternWeak {
		p.failAt(at, "this linkage does not fit a function with%s a body", map[bool]string{false: "out"}[isDefinition])
	}
	conv, resultAttrs := p.callConv(), p.attrSet(ir.OnResult)
	at = p.start
	result := p.resultType()
	p.checkResultType(result, at)
	name := p.globalName()
	p.next()
	variadic := p.parameters()
	header.unnamedAddr = p.unnamedAddr()

	g := p.define(name, ir.GlobalFunction, p.addrSpace(p.m.Layout().ProgramAddrSpace), header)
	if g == nil {
		g = p.load.Define(p.load.Reference("", ir.Ptr), ir.GlobalFunction, "", name.offset)
	}
	f := g.Function()
	if len(p.argTypes) == 4 && p.argTypes[1] == ir.I64 && f.IntrinsicID() == ir.IntrDbgValue { // see debugIntrinsic
		p.argTypes, p.argAttrs = slices.Delete(p.argTypes, 1, 2), slices.Delete(p.argAttrs, 1, 2)
	}
	f.ValueType, f.CallConv = p.m.FunctionType(result, p.argTypes, variadic), conv
	f.Attrs = p.m.AttrList(p.functionAttrs(g, 0), resultAttrs, p.argAttrs...)
	p.functionProperties(f)
	for isDefinition && p.tok == tokMeta {
		p.attachments = append(p.attachments, p.attachment())
	}
	f.Attachments = p.m.Attachments(p.attachments...)
	if isDefinition {
		p.body(f)
	}
}

// parameters fills argTypes, argAttrs and locals.parameters, and reports whether "..." ends them.
func (p *parser) parameters() bool {
	p.argTypes, p.argAttrs, p.locals.parameters = p.argTypes[:0], p.argAttrs[:0], p.locals.parameters[:0]
	p.expect('(')
	for p.more(len(p.argTypes) == 0, ')') {
		if p.accept(tokEllipsis) {
			p.expect(')')
			return true
		}
		p.argTypes = append(p.argTypes, p.memberType(ir.KindFunction))
		p.argAttrs = append(p.argAttrs, p.attrSet(ir.OnParam))
		param := parameter{offset: p.start}
		if p.tok == tokLocal || p.tok == tokLocalID {
			param.name = p.localName()
			p.next()
		}
		p.locals.parameters = append(p.locals.parameters, param)
	}
	return false
}

func (p *parser) functionProperties(f *ir.Function) {
	if p.acceptWord("section") {
		f.Section = p.expectString()
	}
	if p.acceptWord("partition") {
		f.Partition = p.expectString()
	}
	if p.isWord("comdat") {
		p.comdat(&f.Global)
	}
	if p.acceptWord("align") {
		f.Align = p.alignment()
	}
	if p.acceptWord("prefalign") {
		p.evidence.since(ir.VersionPrefAlign)
		f.PrefAlign = p.alignment()
	}
	if p.acceptWord("gc") {
		f.GC = p.expectString()
	}
	if p.acceptWord("prefix") {
		f.Prefix, _ = p.typedConstant()
	}
	if p.acceptWord("prologue") {
		f.Prologue, _ = p.typedConstant()
	}
	if p.acceptWord("personality") {
		f.Personality, _ = p.typedConstant()
	}
}
