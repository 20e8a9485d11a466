// Package crt is the code that a C compiler's driver would add to a program for glibc: the start-up
// code of crt1.o, crti.o and crtn.o, and the functions of libc_nonshared.a. With it, a link needs
// no file but the C library that any program loads.
package crt

import (
	"math"
	"slices"

	"github.com/tenon/tenon/linker/graph"
)

// Start is the symbol at which the system starts a program.
const Start = "_start"

// Loader returns the path of glibc's dynamic loader.
func Loader(arch *graph.Arch) string { return machineOf(arch).loader }

// Triple returns the architecture's name in the paths of libraries, such as x86_64-linux-gnu.
func Triple(arch *graph.Arch) string { return machineOf(arch).triple }

// An Argument is what a wrapper passes in one position.
type Argument uint8

// The arguments.
const (
	Passed Argument = iota // the caller's own
	Null
	Handle // the address of __dso_handle
)

// A Wrapper is a function of libc_nonshared.a: it sets some arguments and jumps to a function of the shared library.
type Wrapper struct {
	Name, Target string
	Arguments    [4]Argument
}

// Wrappers lists the functions.
var Wrappers = [...]Wrapper{
	{"atexit", "__cxa_atexit", [4]Argument{1: Null, 2: Handle}},
	{"at_quick_exit", "__cxa_at_quick_exit", [4]Argument{1: Handle}},
	{"pthread_atfork", "__register_atfork", [4]Argument{3: Handle}},
	{"__pthread_atfork", "__register_atfork", [4]Argument{3: Handle}},
	{"__stack_chk_fail_local", "__stack_chk_fail", [4]Argument{}},
}

// Add appends the wrapper's code to a graph, and returns its entry. handle is called if the wrapper passes one.
func (w *Wrapper) Add(g *graph.Graph, target *graph.Symbol, handle func() *graph.Symbol) *graph.Symbol {
	b := g.AddSection(graph.Stubs, graph.Code).AddBlock(nil, 8)
	for n, argument := range w.Arguments {
		if argument == Passed {
			continue
		}
		code, pointer := machineOf(g.Arch).setArgument(n)
		if argument == Handle {
			b.AddEdge(g.Arch.Pointer, uint32(len(b.Content))+pointer, handle(), 0)
		}
		b.Content = append(b.Content, code...)
	}
	call := g.Arch.TailCall
	for _, e := range call.Edges {
		b.AddEdge(e.Kind, uint32(len(b.Content))+e.Offset, target, e.Addend)
	}
	b.Content = append(b.Content, call.Code...)
	b.Size = uint64(len(b.Content))
	entry := b.At(0)
	entry.Size = b.Size
	return entry
}

// Runtime returns a graph of what a program lacks: Start, which runs the function called main, and
// the wrappers that it refers to. lookup returns the program's symbol of a name, or nil.
func Runtime(arch *graph.Arch, main string, lookup func(name string) *graph.Symbol) *graph.Graph {
	g := graph.New("<start-up code>", arch)
	symbol := func(name string) *graph.Symbol {
		if s := g.Lookup(name); s != nil {
			return s
		}
		return g.AddExternal(name)
	}
	add := func(name string, r routine) *graph.Symbol {
		b := g.AddSection(".text", graph.Code).AddBlock(r.code, 16)
		for _, to := range r.references {
			if to.name == mainName {
				to.name = main
			}
			b.AddEdge(to.kind, to.offset, symbol(to.name), to.addend)
		}
		return g.Define(name, b, 0)
	}
	if s := lookup(Start); s == nil || s.Kind == graph.External {
		add(initName, machineOf(arch).initialise).Scope = graph.Hidden
		add(Start, machineOf(arch).start)
	}
	for i := range Wrappers {
		w := &Wrappers[i]
		if s := lookup(w.Name); s != nil && s.Kind == graph.External {
			entry := w.Add(g, symbol(w.Target), func() *graph.Symbol { return symbol(graph.DSOHandle) })
			g.Define(w.Name, entry.Block, 0).Scope = graph.Hidden
		}
	}
	return g
}

// JoinPieces is a pass that makes a function of the pieces of code in .init, and one of those in .fini, as
// crti.o and crtn.o do. Each goes first in its array, and so runs first at the start, or last at the end.
func JoinPieces(g *graph.Graph) error {
	for _, kind := range [...]struct{ pieces, array, whole string }{{graph.Init, graph.InitArray, "_init"}, {graph.Fini, graph.FiniArray, "_fini"}} {
		s := g.Section(kind.pieces)
		if s == nil || s.Use != graph.Code {
			continue
		}
		var entry *graph.Symbol
		if i := slices.IndexFunc(g.Symbols, func(f *graph.Symbol) bool { return f.Name == kind.whole && f.Block != nil }); i >= 0 {
			entry = g.Symbols[i]
		} else {
			first, last := s.AddBlock(machineOf(g.Arch).prologue, 4), s.AddBlock(machineOf(g.Arch).epilogue, 1)
			first.Priority, last.Keep, entry = math.MinInt32+1, true, first.At(0)
		}
		g.AddInitializer(kind.array, entry, 0).Priority = math.MinInt32 + 1
	}
	return nil
}
