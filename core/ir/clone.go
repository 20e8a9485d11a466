package ir

import (
	"maps"
	"slices"
)

// Clone returns a copy of the module in which every handle means what it means here. The two
// can then change apart. Find the copy of a global g with GlobalOf(g.Value()).
func (m *Module) Clone() *Module {
	if m.parallel {
		panic("ir: a module cannot be cloned under EachFunction")
	}
	c := &Module{
		Source: m.Source, Dialect: m.Dialect, SourceFilename: m.SourceFilename, Triple: m.Triple, Asm: m.Asm,
		HadSummary: m.HadSummary, asmChanges: m.asmChanges,
		structs: slices.Clone(m.structs), structNames: maps.Clone(m.structNames), suffix: m.suffix,
	}
	for _, named := range m.Named {
		c.Named = append(c.Named, NamedMetadata{named.Name, slices.Clone(named.Nodes)})
	}
	c.layout = m.layout.cloneFor(c)
	c.types.copy(&m.types)
	c.consts.copy(&m.consts)
	c.attrSets.copy(&m.attrSets)
	c.attrLists.copy(&m.attrLists)
	c.attachments.copy(&m.attachments)
	c.bundles.copy(&m.bundles)
	c.texts.copy(&m.texts)
	c.attachKinds.copy(&m.attachKinds)
	c.syncScopes.copy(&m.syncScopes)
	c.symbols.copy(&m.symbols)
	c.comdats.copy(&m.comdats)
	for i := range c.comdats.n {
		e := c.comdats.at(i)
		e.value = new(*e.value)
	}
	c.metadata.copy(&m.metadata)
	c.slots.copyTable(&m.slots)
	for i := range c.slots.n {
		if slot := c.slots.at(i); *slot != nil {
			*slot = (*slot).cloneFor(c)
		}
	}
	for _, g := range m.Globals() {
		c.list(c.GlobalOf(g.value))
	}
	return c
}

func (g *Global) cloneFor(m *Module) *Global {
	c := new(*g)
	if g.function != nil {
		f := new(*g.function)
		f.Module, f.function, f.body, c = m, f, f.clone(), &f.Global
	}
	if c.Comdat != nil {
		c.Comdat = m.Comdat(c.Comdat.name)
	}
	return c
}

// cloneFor shares the rules, which do not change once a layout is set.
func (l *DataLayout) cloneFor(m *Module) *DataLayout {
	c := &DataLayout{
		BigEndian: l.BigEndian, AllocaAddrSpace: l.AllocaAddrSpace, ProgramAddrSpace: l.ProgramAddrSpace,
		GlobalsAddrSpace: l.GlobalsAddrSpace, StackAlign: l.StackAlign, module: m, text: l.text, ints: l.ints,
		floats: l.floats, vectors: l.vectors, aggregate: l.aggregate, pointers: l.pointers, nonIntegral: l.nonIntegral,
		vectorsAlignAsElements: l.vectorsAlignAsElements, triple: l.triple, known: l.known,
	}
	for _, other := range l.alternatives {
		c.alternatives = append(c.alternatives, other.cloneFor(m))
	}
	return c
}

func (t *table[T]) copyTable(from *table[T]) {
	t.n = 0
	t.pages.Store(nil)
	t.grow(from.n)
	for i := uint32(0); i < from.n; i += pageSize {
		*(*t.pages.Load())[i/pageSize] = *(*from.pages.Load())[i/pageSize]
	}
}

func (x *index) copyIndex(from *index) {
	x.used = from.used
	if old := from.slots.Load(); old != nil {
		slots := slices.Clone(*old)
		x.slots.Store(&slots)
	}
}

// copy shares the words of each record, which do not change.
func (r *records) copy(from *records) {
	r.copyIndex(&from.index)
	r.copyTable(&from.table)
}

func (d *dictionary[T]) copy(from *dictionary[T]) {
	d.copyIndex(&from.index)
	d.copyTable(&from.table)
}

func (s *metadataStore) copy(from *metadataStore) {
	s.uniqued.copyIndex(&from.uniqued)
	s.stringIDs.copy(&from.stringIDs)
	s.nodes.copyTable(&from.nodes)
	s.strings.copyTable(&from.strings)
	for i := range s.nodes.n {
		n := s.nodes.at(i)
		*n = makeNode(&s.operands, n.kind, n.distinct, n.operands(), n.offset())
	}
}
