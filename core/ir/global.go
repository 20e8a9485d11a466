package ir

// A GlobalKind says what a Global is.
type GlobalKind uint8

// The kinds of global.
const (
	GlobalVariable GlobalKind = iota
	GlobalAlias
	GlobalIFunc
	GlobalFunction
)

// A Global is a variable, an alias, an indirect function, or the header of a Function.
type Global struct {
	// ValueType is the type of a variable's content, or a function's type.
	ValueType Type
	// Init is a variable's initialiser, an alias's target or an indirect function's resolver.
	Init Value
	// Attrs are a function's attributes. A variable has only FunctionAttrs.
	Attrs       AttrList
	Attachments Attachments

	Linkage     Linkage
	Visibility  Visibility
	DLLStorage  DLLStorage
	ThreadLocal TLSModel
	UnnamedAddr UnnamedAddr
	// DSOLocal is the written dso_local. Local linkage and hidden or protected visibility imply it.
	DSOLocal              bool
	Constant              bool
	ExternallyInitialized bool
	Align                 Align
	Sanitizer             Sanitizer
	CodeModel             uint8 // as CodeModels spells it; 0 for none

	kind    GlobalKind
	removed bool
	value   Value
	offset  uint32 // in the source, plus 1

	Section   string
	Partition string
	Comdat    *Comdat

	name     string
	function *Function
}

// Kind returns what the global is.
func (g *Global) Kind() GlobalKind { return g.kind }

// Name returns the global's name, without "@". It is "" for one that is numbered.
func (g *Global) Name() string { return g.name }

// Value returns the global's address.
func (g *Global) Value() Value { return g.value }

// Offset returns where in the module's Source the global is defined, or -1.
func (g *Global) Offset() int { return int(g.offset) - 1 }

// IsRemoved reports whether RemoveGlobals took the global out of its module.
func (g *Global) IsRemoved() bool { return g.removed }

// Function returns the function that g is the header of. It is nil for any other global, and for nil.
func (g *Global) Function() *Function {
	if g == nil {
		return nil
	}
	return g.function
}

// IsDeclaration reports whether the global is defined in another module.
func (g *Global) IsDeclaration() bool {
	if g.function != nil {
		return g.function.first == 0
	}
	return g.Init == 0
}

// IsEmitted reports whether an object file of the module defines the global: it has a definition that is not available_externally.
func (g *Global) IsEmitted() bool { return !g.IsDeclaration() && g.Linkage != AvailableExternally }

// IsInterposable reports whether the linker may put a definition that behaves otherwise in place of this one.
func (g *Global) IsInterposable() bool {
	return g.Linkage == WeakAny || g.Linkage == LinkOnce || g.Linkage == Common || g.Linkage == ExternWeak
}

// ImpliesDSOLocal reports whether the global is dso_local without saying so.
func (g *Global) ImpliesDSOLocal() bool {
	return g.Linkage.IsLocal() || g.Visibility != DefaultVisibility && g.Linkage != ExternWeak
}

func (g *Global) setName(name string) {
	g.name = name
	if g.function != nil {
		g.function.intrinsic = LookupIntrinsic(name)
	}
}

// A Comdat is a group of globals that a linker keeps or drops together. One that no global uses is not written.
type Comdat struct {
	name string
	Kind ComdatKind
}

// Name returns the comdat's name, without "$".
func (c *Comdat) Name() string { return c.name }

// Comdat returns the comdat with a name, which it makes, of kind ComdatAny, if need be.
func (m *Module) Comdat(name string) *Comdat {
	return m.comdats.at(m.comdats.intern(name, func() *Comdat { return &Comdat{name, ComdatAny} })).value
}
