package merge

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A task is a symbol or a shared debug type that an input is to move.
type task struct {
	symbol *symbol
	shared *sharedType
}

func (t task) order() int {
	if t.symbol != nil {
		return t.symbol.g.Value().Index()
	}
	return -t.shared.node.Index()
}

// need returns a symbol's address in the result, and sees to it that the symbol gets there.
func (in *input) need(s *symbol) ir.Value {
	s.once.Do(func() {
		name, pointer := s.name, in.out.PointerType(s.from.m.AddrSpace(s.from.m.ConstType(s.g.Value())))
		if s.local {
			name = "" // until those that cannot be renamed have their names
		}
		switch s.value = in.load.Reference(name, pointer); {
		case s.root:
		case s.local:
			in.locals = append(in.locals, s)
		default:
			s.from.request(task{symbol: s})
		}
	})
	return s.value
}

func (in *input) symbolOf(g *ir.Global) *symbol { return in.symbols[g.Value().Index()] }

// owns reports whether the input's own definition of a global is the one that the result has.
func (in *input) owns(g *ir.Global) bool {
	s := in.symbolOf(g)
	return s.g == g && !s.dropped
}

// moveRoots moves what the result has in any case.
func (in *input) moveRoots() {
	for _, g := range in.globals {
		switch s := in.symbolOf(g); {
		case g.Linkage == ir.Appending:
			in.moveElements(g)
		case s.root && s.g == g:
			in.moveSymbol(s)
		case g.Comdat != nil && g.Comdat.Kind == ir.ComdatNoDeduplicate && g.Kind() == ir.GlobalVariable && !in.owns(g):
			in.privateCopy(g) // its section may be found by other means than its name
		}
	}
	for _, named := range in.m.Named {
		nodes := make([]ir.MD, len(named.Nodes))
		for n, md := range named.Nodes {
			nodes[n] = in.metadata(md)
		}
		in.named = append(in.named, ir.NamedMetadata{Name: named.Name, Nodes: nodes})
	}
}

// run does some tasks, and all that they need of the input's own locals and distinct nodes.
func (in *input) run(tasks []task) {
	for _, t := range tasks {
		if t.symbol != nil {
			in.moveSymbol(t.symbol)
		} else {
			in.unfilled = append(in.unfilled, t.shared.node)
			in.nodes[t.shared.node] = t.shared.result
		}
	}
	for in.fillNodes(); len(in.locals) > 0; in.fillNodes() {
		s := in.locals[len(in.locals)-1]
		in.locals = in.locals[:len(in.locals)-1]
		in.moveSymbol(s)
	}
}

// moveSymbol makes the result's global from the claim that won.
func (in *input) moveSymbol(s *symbol) {
	g, kind, name := s.g, s.g.Kind(), s.name
	if s.local {
		name = ""
	}
	if s.dropped && kind != ir.GlobalFunction {
		if kind = ir.GlobalVariable; in.m.Kind(g.ValueType) == ir.KindFunction {
			kind = ir.GlobalFunction
		}
	}
	to := in.load.Define(in.need(s), kind, name, -1)
	s.result = to
	in.copyHeader(to, s)
	if s.dropped {
		to.Linkage = ir.External
		return
	}
	if to.Attachments = in.attachmentList(g.Attachments); g.Comdat != nil {
		in.keepComdat(to, g.Comdat)
	}
	switch f := g.Function(); {
	case f != nil:
		moved := to.Function()
		moved.Prefix, moved.Prologue, moved.Personality = in.optional(f.Prefix), in.optional(f.Prologue), in.optional(f.Personality)
		in.load.MoveBody(moved, f, in)
	case kind == ir.GlobalAlias:
		to.Init = in.aliasTarget(g.Init)
	default:
		to.Init = in.optional(g.Init)
	}
}

func (in *input) copyHeader(to *ir.Global, s *symbol) {
	g := s.g
	to.ValueType, to.Attrs = in.typ(g.ValueType), in.attrList(g.Attrs)
	to.Linkage, to.Visibility, to.UnnamedAddr = g.Linkage, s.visibility, s.unnamedAddr
	to.DLLStorage, to.ThreadLocal, to.DSOLocal, to.Align = g.DLLStorage, g.ThreadLocal, g.DSOLocal, g.Align
	to.Constant, to.ExternallyInitialized, to.Sanitizer, to.CodeModel = g.Constant, g.ExternallyInitialized, g.Sanitizer, g.CodeModel
	to.Section, to.Partition = g.Section, g.Partition
	if f := g.Function(); f != nil {
		to.Function().CallConv, to.Function().GC, to.Function().PrefAlign = f.CallConv, f.GC, f.PrefAlign
	}
	switch {
	case s.local && g.Name() != "" && !g.Linkage.IsLocal(): // a private copy
		to.Linkage, to.DLLStorage = ir.Internal, ir.NoDLLStorage
	case s.isDeclaration():
		to.Constant = g.Constant && !s.variable
	case g.Linkage == ir.Common:
		to.Align = s.commonAlign
	// Another input's copy, in a comdat that lost, was one that other objects may rely on.
	case s.root && g.Linkage == ir.LinkOnceODR:
		to.Linkage = ir.WeakODR
	case s.root && g.Linkage == ir.LinkOnce:
		to.Linkage = ir.WeakAny
	}
}

// keepComdat puts a global in its comdat, whose other members are kept with it.
func (in *input) keepComdat(to *ir.Global, comdat *ir.Comdat) {
	to.Comdat = in.out.Comdat(comdat.Name())
	members := in.members[comdat]
	delete(in.members, comdat)
	for _, member := range members {
		if in.owns(member) {
			in.need(in.symbolOf(member))
		}
	}
}

// aliasTarget is constant, except that an alias stays with its own input's definition, as it would in an object file.
func (in *input) aliasTarget(v ir.Value) ir.Value {
	if g := in.m.GlobalOf(v); g != nil && !in.owns(g) {
		return in.privateCopy(g)
	}
	if in.m.ConstKind(v) != ir.ConstExpr {
		return in.constant(v)
	}
	e := in.expression(v, in.aliasTarget)
	return in.out.ConstExpr(e)
}

// privateCopy keeps a definition that lost to another input's.
func (in *input) privateCopy(g *ir.Global) ir.Value {
	if in.copies[g] == nil {
		if in.copies == nil {
			in.copies = map[*ir.Global]*symbol{}
		}
		in.copies[g] = &symbol{claim: claim{from: in, g: g}, name: g.Name(), local: true, unnamedAddr: g.UnnamedAddr}
	}
	return in.need(in.copies[g])
}

// moveElements translates an input's part of an appending variable. A constructor or destructor
// that is tied to a global is left out if another input's definition of that global won.
func (in *input) moveElements(g *ir.Global) {
	m := in.m
	in.need(in.symbolOf(g))
	elements := m.ConstOperands(g.Init)
	switch t := m.Elem(g.ValueType); m.ConstKind(g.Init) {
	case ir.ConstAggregate:
	case ir.ConstBytes:
		for _, b := range []byte(m.BytesValue(g.Init)) {
			in.appendElement(g, in.out.Int(ir.I8, int64(b)))
		}
	default:
		for range min(m.Len(g.ValueType), maxUnspelledElements) {
			in.appendElement(g, in.out.Zero(in.typ(t)))
		}
	}
	for _, element := range elements {
		if fields := m.ConstOperands(element); len(fields) == 3 && g.IsStructorList() {
			if key := m.GlobalOf(m.StripConstCasts(fields[2])); key != nil && (!in.owns(key) || key.IsDeclaration()) {
				continue
			}
		}
		in.appendElement(g, in.constant(element))
	}
}

// maxUnspelledElements bounds an appending variable that is only zeroinitializer, as each element is then made.
const maxUnspelledElements = 1 << 20

func (in *input) appendElement(g *ir.Global, element ir.Value) {
	if in.elements == nil {
		in.elements = map[*ir.Global][]ir.Value{}
	}
	in.elements[g] = append(in.elements[g], element)
}

// defineAppending makes an appending variable of the elements from each input.
func (in *input) defineAppending(s *symbol) {
	var elements []ir.Value
	for _, c := range slices.Concat([]claim{s.claim}, s.appended) {
		elements = append(elements, c.from.elements[c.g]...)
	}
	s.result = in.load.Define(s.value, ir.GlobalVariable, s.name, -1)
	in.copyHeader(s.result, s)
	s.result.ValueType = in.out.ArrayType(uint64(len(elements)), in.typ(in.m.Elem(s.g.ValueType)))
	if s.result.Init = in.out.Zero(s.result.ValueType); len(elements) > 0 {
		s.result.Init = in.out.Aggregate(s.result.ValueType, elements...)
	}
}

// listGlobals puts what the input has moved in the result's lists, and names its locals.
func (in *input) listGlobals(load *ir.Loader) {
	in.load = load
	for _, g := range in.globals {
		s := in.symbolOf(g)
		if s.g != g {
			s = in.copies[g]
		} else if g.Linkage == ir.Appending {
			in.defineAppending(s)
		}
		if s == nil || s.result == nil {
			continue
		}
		if load.List(s.result); s.local && s.name != "" {
			in.nameLocal(s)
		}
	}
}
