package codegen

import (
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
)

// Lazy compiles a module one function at a time, for a JIT. It implements native.LazyCode, which
// describes its methods. The module must not change while it is in use.
//
// The base graph has the module's data, and for each function a stub that jumps through a slot. The
// stub is the function's address for good. After the slots, the table has the address of all that the
// functions refer to. So their own graphs need no names, and the base graph finds any that is missing.
type Lazy struct {
	m       *ir.Module
	machine *lower.Machine
	shared  lower.Options
	jobs    int

	eager, lazy []*ir.Function
	generator   *lower.Generator
	imports     map[ir.Value]imported
	byValue     []*graph.Symbol // empty between functions
	debug       bool
}

// imported says how a function's graph finds something of the base graph: in a word of the table, or else by name.
type imported struct {
	word int
	name string
}

// CompileLazily is [Compile] for a JIT that wants each function's code only when it is first called.
func CompileLazily(m *ir.Module, options Options) (*Lazy, error) {
	machine, shared, err := prepare(m, options)
	if err != nil {
		return nil, err
	}
	l := &Lazy{m: m, machine: machine, shared: shared, jobs: options.Jobs, imports: map[ir.Value]imported{}}
	for _, f := range definitions(m) {
		// A stub cannot stand for a place inside a function, nor for one whose own place matters.
		if f.Section != "" || f.Align.Bytes() > 16 || f.HasAddressedBlock() {
			l.eager = append(l.eager, f)
		} else {
			l.lazy = append(l.lazy, f)
		}
	}
	return l, nil
}

// Len returns the number of functions that are put off.
func (l *Lazy) Len() int { return len(l.lazy) }

// Base returns the base graph.
func (l *Lazy) Base(table string, resolve uint64, debug bool) (g *graph.Graph, err error) {
	m := l.m
	code, err := compileFunctions(m, l.eager, l.machine, l.shared, l.jobs)
	if err != nil {
		return nil, err
	}
	used := l.references()
	a := newAssembler(m, l.machine, make([]*graph.Symbol, m.NumConsts()), m.NumConsts())
	a.mergeNames(m.Globals())

	var trampolines lower.Function
	l.generator, l.debug = lower.NewGenerator(m, l.machine, l.shared), debug
	entries := l.generator.Trampolines(len(l.lazy), resolve, &trampolines)
	text := a.g.AddSection(".text", graph.Code)
	first := text.AddBlock(trampolines.Code, trampolines.Align).At(0)
	words := a.g.AddSection(".data", graph.Writable).AddBlock(make([]byte, 8*(len(l.lazy)+len(used))), 8)
	slots := a.g.Define(table, words, 0)
	count := 0
	add := func(to *graph.Symbol, addend int64) {
		words.AddEdge(l.machine.Arch.Pointer, uint32(8*count), to, addend)
		count++
	}
	for n, f := range l.lazy {
		stub := text.AddCode(l.machine.Arch.SlotJump, slots, int64(8*n)).Block
		stub.Align = max(stub.Align, uint32(f.Align.Bytes()))
		a.define(&f.Global, stub)
		add(first, int64(entries[n]))
	}
	if err := a.addModule(l.eager, code); err != nil {
		return nil, err
	}
	defer refuse.Catch(&err, m, nil)
	for _, v := range used {
		switch symbol := a.of(v); {
		case symbol.ThreadLocal && symbol.Scope == graph.Local:
			alias := a.g.AddExternal(symbol.Name + " " + strconv.Itoa(v.Index()) + " of " + table)
			alias.MoveTo(symbol)
			l.imports[v] = imported{name: alias.Name}
		case symbol.ThreadLocal || symbol.Kind == graph.External && !symbol.Callable && symbol.Scope == graph.Exported:
			// A shared library's variable may yet be moved, for a later module that is not position-independent.
			words.AddEdge(graph.KeepAlive, 0, symbol, 0)
			l.imports[v] = imported{name: symbol.Name}
		default:
			l.imports[v] = imported{word: count}
			add(symbol, 0)
		}
	}
	if debug {
		a.addDebugInfo(describe(m, l.machine, l.eager, code, m.Variables(), l.jobs))
	}
	return a.g, nil
}

// references returns the functions that are put off, and the globals and blockaddresses that they refer to.
func (l *Lazy) references() (used []ir.Value) {
	m, seen := l.m, bitset.New(l.m.NumConsts())
	var work []ir.Value
	mark := func(values ...ir.Value) {
		for _, v := range values {
			if v.IsConst() && seen.Add(v.Index()) {
				work = append(work, v)
			}
		}
	}
	for _, f := range l.lazy {
		mark(f.Value(), f.Personality)
		for i := ir.Inst(1); int(i) < f.NumInsts(); i++ {
			if !f.Op(i).IsDebug() {
				mark(f.Operands(i)...)
			}
		}
	}
	for len(work) > 0 {
		v := grow.Pop(&work)
		switch g := m.GlobalOf(v); {
		case g == nil && m.ConstKind(v) != ir.ConstBlockAddress:
			mark(m.ConstOperands(v)...)
		case g == nil || g.Function() == nil || !g.Function().IsIntrinsic():
			used = append(used, v)
		}
	}
	return used
}

// Function returns the graph of one function.
func (l *Lazy) Function(n int, entry string, table func(word int) uint64) (g *graph.Graph, err error) {
	m, functions, code := l.m, l.lazy[n:n+1], make([]lower.Function, 1)
	f := functions[0]
	if err := l.generator.Function(f, &code[0]); err != nil {
		l.generator = lower.NewGenerator(m, l.machine, l.shared)
		return nil, err
	}
	l.byValue = grow.Cover(l.byValue, m.NumConsts())
	a := newAssembler(m, l.machine, l.byValue, 0)
	var known []ir.Value
	defer func() {
		for _, v := range known {
			l.byValue[v.Index()] = nil
		}
	}()
	a.outside = func(v ir.Value) *graph.Symbol {
		known = append(known, v)
		switch from, ok := l.imports[v]; {
		case !ok: // a function of the C library, which the legaliser has declared
			return a.g.AddExternal(strings.TrimPrefix(m.GlobalOf(v).Name(), "\x01"))
		case from.name == "":
			return &graph.Symbol{Kind: graph.Absolute, Scope: graph.Local, Value: table(from.word)}
		default:
			symbol, global := a.g.AddExternal(from.name), m.GlobalOf(v)
			if symbol.ThreadLocal = global.ThreadLocal != ir.NotThreadLocal; global.Linkage == ir.ExternWeak {
				symbol.Linkage = graph.Weak
			}
			return symbol
		}
	}

	defer refuse.Catch(&err, m, &f.Global)
	body := a.addCode(functions, code)[0]
	a.linkFunction(f, &code[0], body)
	own := a.g.Define(f.Name(), body, 0)
	own.Scope = graph.Local
	a.g.Define(entry, body, 0).Size = 0 // so that errors and profiles use the function's own name
	if l.debug {
		l.byValue[f.Value().Index()], known = own, append(known, f.Value())
		a.addDebugInfo(describe(m, l.machine, functions, code, nil, 1))
	}
	return a.g, nil
}
