package ir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/internal/par"
)

// A Module is one unit of LLVM IR.
type Module struct {
	// Source is the input that the module was read from. Names point into it.
	Source         diag.Source
	Dialect        Dialect
	SourceFilename string
	Triple         string // see SetTriple
	Asm            string // module-level assembly, each line ending in a newline
	Named          []NamedMetadata
	// HadSummary says that the input had a ThinLTO summary, which is not kept. See bitcode.Write.
	HadSummary bool

	asmChanges []asmChange
	layout     *DataLayout
	variables  []*Global
	aliases    []*Global
	ifuncs     []*Global
	functions  []*Function

	types       records
	structs     []Type
	structNames map[string]Type
	consts      records
	attrSets    records
	attrLists   records
	attachments records
	bundles     records
	texts       dictionary[struct{}]
	attachKinds dictionary[struct{}]
	syncScopes  dictionary[struct{}]
	comdats     dictionary[*Comdat]
	metadata    metadataStore

	symbolsLock sync.Mutex // guards what follows, and changes to the entries of symbols
	symbols     dictionary[Value]
	suffix      int
	parallel    bool
	declared    []*Function // by Declare, under EachFunction

	slotsLock sync.Mutex
	slots     table[*Global] // what each ConstGlobal refers to
}

// NewModule returns an empty module in the default dialect, with LLVM's default data layout.
func NewModule() *Module {
	m := &Module{Dialect: DialectOf(DefaultVersion), structNames: map[string]Type{}}
	_ = m.SetLayout("") // which is valid
	m.internText("")
	m.addSimpleTypes()
	m.consts.unique(uint32(ConstNone), 0)
	m.attrSets.intern(nil)
	m.AttrList(0, 0)
	m.attachments.unique()
	m.bundles.intern(nil)
	m.metadata.nodes.grow(1)
	for _, name := range fixedAttachKinds {
		m.AttachKind(name)
	}
	m.syncScopes.intern("", nil)
	return m
}

func (m *Module) internText(s string) uint32 { return m.texts.intern(s, nil) }
func (m *Module) text(id uint32) string      { return m.texts.at(id).text }

// Variables returns the global variables, in order.
func (m *Module) Variables() []*Global { return m.variables }

// Aliases returns the aliases, in order.
func (m *Module) Aliases() []*Global { return m.aliases }

// IFuncs returns the indirect functions, in order.
func (m *Module) IFuncs() []*Global { return m.ifuncs }

// Functions returns the functions, defined and declared, in order.
func (m *Module) Functions() []*Function { return m.functions }

// Globals returns the variables, aliases, indirect functions and functions, in a new slice.
func (m *Module) Globals() []*Global {
	all := make([]*Global, 0, len(m.variables)+len(m.aliases)+len(m.ifuncs)+len(m.functions))
	all = append(append(append(all, m.variables...), m.aliases...), m.ifuncs...)
	for _, f := range m.functions {
		all = append(all, &f.Global)
	}
	return all
}

// Lookup returns the global with a name, or nil.
func (m *Module) Lookup(name string) *Global {
	m.symbolsLock.Lock()
	defer m.symbolsLock.Unlock()
	return m.lookup(name)
}

func (m *Module) lookup(name string) *Global {
	if e := m.symbols.lookup(name); e != nil {
		return m.GlobalOf(e.value)
	}
	return nil
}

// LookupFunction returns the function with a name, or nil.
func (m *Module) LookupFunction(name string) *Function { return m.Lookup(name).Function() }

// GlobalOf returns the global that v is, or nil.
func (m *Module) GlobalOf(v Value) *Global {
	if !v.IsConst() {
		return nil
	}
	record := m.constRecord(v)
	if ConstKind(record[0]) != ConstGlobal {
		return nil
	}
	return *m.slots.at(record[2])
}

// FunctionOf returns the function that v is, or nil.
func (m *Module) FunctionOf(v Value) *Function { return m.GlobalOf(v).Function() }

// newReference returns a constant for a global that bind will supply.
func (m *Module) newReference(pointer Type) Value {
	m.slotsLock.Lock()
	slot := m.slots.grow(1)
	m.slotsLock.Unlock()
	return makeValue(ValueConst, m.consts.unique(uint32(ConstGlobal), uint32(pointer), slot))
}

// bind reports false if the reference has a global already.
func (m *Module) bind(v Value, g *Global) bool {
	m.slotsLock.Lock()
	defer m.slotsLock.Unlock()
	slot := m.slots.at(m.constRecord(v)[2])
	if *slot != nil {
		return false
	}
	*slot, g.value = g, v
	return true
}

func (m *Module) create(g *Global, name string, addrSpace uint32) {
	g.setName(name)
	m.bind(m.newReference(m.PointerType(addrSpace)), g)
}

// register enters a global's name in the symbol table, with a suffix if it is taken.
func (m *Module) register(g *Global) {
	if g.name == "" {
		return
	}
	for base := g.name; m.lookup(g.name) != nil; {
		m.suffix++
		g.name = base + "." + strconv.Itoa(m.suffix)
	}
	m.symbols.at(m.symbols.intern(g.name, nil)).value = g.value
}

func (m *Module) unregister(g *Global) {
	if g.name != "" {
		m.symbols.lookup(g.name).value = 0
	}
}

func (m *Module) list(g *Global) {
	switch g.kind {
	case GlobalVariable:
		m.variables = append(m.variables, g)
	case GlobalAlias:
		m.aliases = append(m.aliases, g)
	case GlobalIFunc:
		m.ifuncs = append(m.ifuncs, g)
	case GlobalFunction:
		m.functions = append(m.functions, g.function)
	}
}

func (m *Module) add(g *Global) {
	if m.parallel {
		panic("ir: under EachFunction, add globals through the function at hand, or with Declare")
	}
	m.register(g)
	m.list(g)
}

// AddGlobal adds an external variable, alias or indirect function. A name that is taken gets a
// suffix, and a global with no name is numbered.
func (m *Module) AddGlobal(kind GlobalKind, name string, valueType Type, addrSpace uint32) *Global {
	if kind == GlobalFunction {
		panic("ir: AddFunction adds functions")
	}
	g := &Global{kind: kind, ValueType: valueType}
	m.create(g, name, addrSpace)
	m.add(g)
	return g
}

// AddVariable adds a variable that holds a constant at first. It is named as by AddGlobal.
func (m *Module) AddVariable(name string, init Value) *Global {
	g := m.AddGlobal(GlobalVariable, name, m.ConstType(init), m.layout.GlobalsAddrSpace)
	g.Init = init
	return g
}

func (m *Module) newFunction(name string, t Type) *Function {
	if m.Kind(t) != KindFunction {
		panic("ir: function @" + name + " needs a function type")
	}
	f := &Function{Module: m}
	f.Global = Global{kind: GlobalFunction, function: f, ValueType: t}
	m.create(&f.Global, name, m.layout.ProgramAddrSpace)
	return f
}

// AddFunction adds an external function, which is a declaration until it has a block. It is named as by AddGlobal.
func (m *Module) AddFunction(name string, t Type) *Function {
	f := m.newFunction(name, t)
	m.add(&f.Global)
	return f
}

// Declare returns the function with a name, and declares it with the type and attributes if there
// is none. It is safe under EachFunction. The function may have another type than t.
func (m *Module) Declare(name string, t Type, attrs AttrList) *Function {
	m.symbolsLock.Lock()
	defer m.symbolsLock.Unlock()
	if f := m.lookup(name).Function(); f != nil {
		return f
	}
	f := m.newFunction(name, t)
	f.Attrs = attrs
	m.register(&f.Global)
	if m.parallel {
		m.declared = append(m.declared, f)
	} else {
		m.list(&f.Global)
	}
	return f
}

// AddFunction is Module.AddFunction for use under EachFunction, at whose end the new function
// joins the module and gets any suffix.
func (f *Function) AddFunction(name string, t Type) *Function {
	added := f.Module.newFunction(name, t)
	added.origin = cmp.Or(f.origin, f)
	f.adopt(&added.Global)
	return added
}

// AddVariable is Module.AddVariable for use under EachFunction.
func (f *Function) AddVariable(name string, init Value) *Global {
	m := f.Module
	g := &Global{kind: GlobalVariable, ValueType: m.ConstType(init), Init: init}
	m.create(g, name, m.layout.GlobalsAddrSpace)
	f.adopt(g)
	return g
}

func (f *Function) adopt(g *Global) {
	if !f.Module.parallel {
		f.Module.add(g)
		if g.function != nil {
			g.function.origin = nil
		}
		return
	}
	owner := cmp.Or(f.origin, f)
	owner.added = append(owner.added, g)
}

// UpdateHeader calls update, which may change the function's header. Under EachFunction, where
// other calls may be reading that header, it waits for the end.
func (f *Function) UpdateHeader(update func()) {
	if !f.Module.parallel {
		update()
		return
	}
	owner := cmp.Or(f.origin, f)
	owner.updates = append(owner.updates, update)
}

// EachFunction calls do for each of the functions, on up to jobs cores; 0 means all. What the
// calls add to the module ends up in the same order however they interleave. worker is below
// the number of cores used, so that do can keep scratch space.
func (m *Module) EachFunction(functions []*Function, jobs int, do func(worker, i int, f *Function)) {
	if m.parallel {
		panic("ir: EachFunction does not nest")
	}
	m.parallel = true
	defer func() {
		m.parallel = false
		for _, f := range functions {
			for _, g := range f.added {
				if g.function != nil {
					g.function.origin = nil
				}
				m.add(g)
			}
			for _, update := range f.updates {
				update()
			}
			f.added, f.updates = nil, nil
		}
		slices.SortFunc(m.declared, func(a, b *Function) int { return strings.Compare(a.name, b.name) })
		m.functions, m.declared = append(m.functions, m.declared...), nil
	}()
	par.Balanced(jobs, functions, (*Function).Weight, func(worker, i int) { do(worker, i, functions[i]) })
}

// Definitions returns the functions that have a body, in a new slice.
func (m *Module) Definitions() []*Function {
	return slices.DeleteFunc(slices.Clone(m.functions), (*Function).IsDeclaration)
}

// Rename gives a global another name, with a suffix if it is taken.
func (m *Module) Rename(g *Global, name string) {
	m.unregister(g)
	g.setName(name)
	m.register(g)
}

// RemoveGlobals removes the globals that remove accepts. Nothing may refer to them.
func (m *Module) RemoveGlobals(remove func(*Global) bool) {
	removes := func(g *Global) bool {
		if !remove(g) {
			return false
		}
		m.unregister(g)
		g.removed = true
		return true
	}
	m.variables = slices.DeleteFunc(m.variables, removes)
	m.aliases = slices.DeleteFunc(m.aliases, removes)
	m.ifuncs = slices.DeleteFunc(m.ifuncs, removes)
	m.functions = slices.DeleteFunc(m.functions, func(f *Function) bool { return removes(&f.Global) })
}

// A SyncScope is the set of threads that an atomic operation synchronises with. Zero is the whole system.
type SyncScope uint8

// SyncScope returns the scope with a name. It reports false if the module has too many.
func (m *Module) SyncScope(name string) (SyncScope, bool) {
	id := m.syncScopes.intern(name, nil)
	return SyncScope(id), id < 1<<8
}

// SyncScopeName returns the name of a scope.
func (m *Module) SyncScopeName(s SyncScope) string { return m.syncScopes.at(uint32(s)).text }
