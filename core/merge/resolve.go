package merge

import (
	"slices"
	"sync"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// A symbol is one global of the result: a local of one input, or all that share a name.
type symbol struct {
	claim // the one that wins
	name  string
	// root says that the symbol is kept even if nothing refers to it.
	root  bool
	local bool

	// What the claims give between them.
	visibility  ir.Visibility
	unnamedAddr ir.UnnamedAddr
	variable    bool // some declaration is not constant
	commonAlign ir.Align
	appended    []claim // of an appending variable, those after the first

	once   sync.Once
	value  ir.Value   // in the result, once it is needed
	result *ir.Global // once it is moved
}

// A claim is a global of one input.
type claim struct {
	from *input
	g    *ir.Global
	// dropped says that the global's comdat lost to another input's, so that it counts as a declaration.
	dropped bool
}

func (c claim) isDeclaration() bool { return c.dropped || c.g.IsDeclaration() }

// givesNoDefinition reports whether some other object must still define the symbol.
func (c claim) givesNoDefinition() bool {
	return c.isDeclaration() || c.g.Linkage == ir.AvailableExternally
}

func isLinkOnce(l ir.Linkage) bool { return l == ir.LinkOnce || l == ir.LinkOnceODR }
func isWeak(l ir.Linkage) bool     { return l == ir.WeakAny || l == ir.WeakODR }

// resolve gives each global of each input its symbol.
func (j *join) resolve() {
	par.For(j.jobs, len(j.inputs), func(_, n int) { j.inputs[n].prepare() })
	j.findAsmUsers()
	winners := j.resolveComdats()
	symbols := make(map[string]*symbol, len(j.inputs)*64)
	var spare []symbol
	for _, in := range j.inputs {
		for _, g := range in.globals {
			if g.Linkage.IsLocal() || g.Name() == "" {
				continue
			}
			c, name := claim{in, g, g.Comdat != nil && winners[g.Comdat.Name()].loses(in)}, g.Name()
			s := symbols[name]
			if s != nil && g.Function().IsIntrinsic() && in.typ(g.ValueType) != s.from.typ(s.g.ValueType) {
				name = in.m.MangleIntrinsic(name, g.ValueType) // it was declared without its suffix
				if s = symbols[name]; s != nil && in.typ(g.ValueType) != s.from.typ(s.g.ValueType) {
					j.conflict(diag.Error, in, g.Offset(), "@%s has another type in %s", name, s.from.name())
				}
			}
			if s == nil {
				if len(spare) == 0 {
					spare = make([]symbol, 256)
				}
				s, spare = &spare[0], spare[1:]
				s.claim, s.name, s.unnamedAddr, symbols[name] = c, name, g.UnnamedAddr, s
			} else {
				j.contest(s, c)
			}
			s.note(c)
			s.root = s.root || isLinkOnce(g.Linkage) && j.asmUsers[name] != nil
			in.symbols[g.Value().Index()] = s
		}
	}
	j.resolveSharedTypes()
}

// prepare makes an input's tables, and the symbols that are its own.
func (in *input) prepare() {
	m := in.m
	in.globals = m.Globals()
	in.types, in.constants = make([]ir.Type, m.NumTypes()), make([]ir.Value, m.NumConsts())
	in.attrSets, in.attrLists = make([]ir.AttrSet, m.NumAttrSets()), make([]ir.AttrList, m.NumAttrLists())
	in.attachments = make([]ir.Attachments, m.NumAttachments())
	in.nodes, in.strings = make([]ir.MD, m.NumNodes()), make([]ir.MD, m.NumStrings())
	in.asmWords = asmWords(m)
	isOwn := func(g *ir.Global) bool { return g.Linkage.IsLocal() || g.Name() == "" }
	last, own := 0, 0
	for _, g := range in.globals {
		if last = max(last, g.Value().Index()); isOwn(g) {
			own++
		}
		if g.Comdat != nil {
			if in.members == nil {
				in.members = map[*ir.Comdat][]*ir.Global{}
			}
			in.members[g.Comdat] = append(in.members[g.Comdat], g)
		}
	}
	in.symbols = make([]*symbol, last+1)
	locals := make([]symbol, own)
	for _, g := range in.globals {
		if isOwn(g) {
			s := &locals[0]
			s.claim, s.name, s.local, s.unnamedAddr = claim{from: in, g: g}, g.Name(), true, g.UnnamedAddr
			s.note(s.claim)
			s.root = s.root || in.asmWords[g.Name()]
			in.symbols[g.Value().Index()], locals = s, locals[1:]
		}
	}
	in.findSharedTypes()
}

// note folds in what every claim has a say in, whichever wins.
func (s *symbol) note(c claim) {
	g := c.g
	if s.visibility != ir.Hidden && g.Visibility != ir.DefaultVisibility {
		s.visibility = g.Visibility
	}
	if s.unnamedAddr != ir.NamedAddr && g.UnnamedAddr != ir.GlobalUnnamedAddr {
		s.unnamedAddr = g.UnnamedAddr
	}
	s.variable = s.variable || !g.Constant
	if g.Linkage == ir.Common {
		s.commonAlign = max(s.commonAlign, g.Align)
	}
	s.root = s.root || !g.IsDeclaration() && !g.Linkage.IsLocal() && !isLinkOnce(g.Linkage) && g.Linkage != ir.AvailableExternally
}

// contest lets a later claim take the place of a symbol's.
func (j *join) contest(s *symbol, later claim) {
	old, g := s.g, later.g
	refuse := func(problem string) {
		j.conflict(diag.Error, later.from, g.Offset(), "@%s %s in %s", s.name, problem, s.from.name())
	}
	wins := false
	switch {
	case old.Linkage == ir.Appending && g.Linkage == ir.Appending:
		if !appendable(s.claim, later) {
			refuse("has another element type, section, alignment or constness")
		}
		s.appended = append(s.appended, later)
	case old.Linkage == ir.Appending && !g.IsDeclaration() || g.Linkage == ir.Appending && !old.IsDeclaration():
		refuse("has appending linkage in only one of this module and the definition")
	case old.ThreadLocal == ir.NotThreadLocal && g.ThreadLocal != ir.NotThreadLocal:
		refuse("is thread-local here, but not")
	case old.ThreadLocal != ir.NotThreadLocal && g.ThreadLocal == ir.NotThreadLocal:
		refuse("is not thread-local here, but is")
	case later.givesNoDefinition():
		wins = s.givesNoDefinition() && g.DLLStorage == ir.DLLImport || old.Linkage == ir.ExternWeak ||
			s.isDeclaration() && !later.isDeclaration()
	case s.givesNoDefinition():
		wins = true
	case g.Linkage == ir.Common:
		wins = isLinkOnce(old.Linkage) || isWeak(old.Linkage) || old.Linkage == ir.Common && later.size() > s.size()
	case isLinkOnce(g.Linkage) || isWeak(g.Linkage):
		wins = isLinkOnce(old.Linkage) && isWeak(g.Linkage)
	case old.Linkage != ir.External:
		wins = true
	default:
		refuse("is defined here, and")
	}
	if wins {
		s.claim = later
	}
}

func (c claim) size() uint64 { return c.from.m.Layout().Size(c.g.ValueType) }

func appendable(a, b claim) bool {
	elem := func(c claim) ir.Type { return c.from.typ(c.from.m.Elem(c.g.ValueType)) }
	return elem(a) == elem(b) && a.g.Constant == b.g.Constant && a.g.Align == b.g.Align && a.g.Section == b.g.Section
}

// A comdatChoice is the input whose comdat stands for a name.
type comdatChoice struct {
	from *input
	kind ir.ComdatKind
}

func (c comdatChoice) loses(in *input) bool { return c.from != in && c.kind != ir.ComdatNoDeduplicate }

func (j *join) resolveComdats() map[string]comdatChoice {
	choices := map[string]comdatChoice{}
	for _, in := range j.inputs {
		for _, g := range in.globals {
			if g.Comdat == nil || in.members[g.Comdat][0] != g {
				continue
			}
			choice, ok := choices[g.Comdat.Name()]
			if !ok {
				choices[g.Comdat.Name()] = comdatChoice{in, g.Comdat.Kind}
			} else if choice.kind != ir.ComdatAny || g.Comdat.Kind != ir.ComdatAny {
				choices[g.Comdat.Name()] = j.chooseComdat(choice, in, g)
			}
		}
	}
	for name, choice := range choices {
		if choice.kind != ir.ComdatAny {
			j.out.Comdat(name).Kind = choice.kind
		}
	}
	return choices
}

// chooseComdat weighs the comdat of a later input's global against the choice so far.
func (j *join) chooseComdat(old comdatChoice, in *input, g *ir.Global) comdatChoice {
	name, kind := g.Comdat.Name(), g.Comdat.Kind
	refuse := func(problem string) comdatChoice {
		j.conflict(diag.Error, in, g.Offset(), "comdat $%s %s in %s", name, problem, old.from.name())
		return old
	}
	if mixable := []ir.ComdatKind{ir.ComdatAny, ir.ComdatLargest}; slices.Contains(mixable, kind) && slices.Contains(mixable, old.kind) {
		kind, old.kind = ir.ComdatLargest, ir.ComdatLargest
	}
	if kind != old.kind {
		return refuse("is of another kind")
	}
	if kind == ir.ComdatNoDeduplicate {
		return old
	}
	// The other kinds compare the variables that the comdats are named after.
	earlier, later := old.from.comdatKey(name), in.comdatKey(name)
	switch {
	case earlier.g == nil || later.g == nil:
		return refuse("is chosen by its contents, so it needs a variable of its name, here and")
	case kind == ir.ComdatLargest && later.size() > earlier.size():
		return comdatChoice{in, kind}
	case kind == ir.ComdatSameSize && later.size() != earlier.size():
		return refuse("must be the same size everywhere, but has another")
	case kind == ir.ComdatExactMatch && !sameConstant(earlier.from, earlier.g.Init, in, later.g.Init):
		return refuse("must be the same everywhere, but has other contents")
	}
	return old
}

func (in *input) comdatKey(name string) claim {
	if g := baseObject(in.m, in.m.Lookup(name)); g != nil && g.Kind() == ir.GlobalVariable && g.Init != 0 {
		return claim{from: in, g: g}
	}
	return claim{}
}

// baseObject returns the variable or function that an alias leads to, and any other global as it is.
func baseObject(m *ir.Module, g *ir.Global) *ir.Global {
	for g != nil && g.Kind() == ir.GlobalAlias { // the verifier refuses a cycle
		target := g.Init
		for m.ConstKind(target) == ir.ConstExpr {
			target = m.ConstOperands(target)[0]
		}
		g = m.GlobalOf(target)
	}
	return g
}

// sameConstant compares constants of two inputs, and globals by name.
func sameConstant(a *input, x ir.Value, b *input, y ir.Value) bool {
	seen := map[[2]ir.Value]bool{}
	for work := [][2]ir.Value{{x, y}}; len(work) > 0; work = work[1:] {
		x, y := work[0][0], work[0][1]
		if seen[work[0]] {
			continue
		}
		seen[work[0]] = true
		kind, left, right := a.m.ConstKind(x), a.m.ConstOperands(x), b.m.ConstOperands(y)
		switch {
		case kind != b.m.ConstKind(y) || len(left) != len(right) || a.typ(a.m.ConstType(x)) != b.typ(b.m.ConstType(y)),
			kind == ir.ConstGlobal && a.m.GlobalOf(x).Name() != b.m.GlobalOf(y).Name(),
			kind == ir.ConstExpr && a.m.ExprOf(x).Op != b.m.ExprOf(y).Op,
			kind < ir.ConstGlobal && a.constant(x) != b.constant(y):
			return false
		}
		for n := range left {
			work = append(work, [2]ir.Value{left[n], right[n]})
		}
	}
	return true
}
