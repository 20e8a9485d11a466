package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/graph"
)

// An assembler puts the code of functions and the data of variables into a graph.
type assembler struct {
	symbols
	machine *lower.Machine
	cies    map[ir.Value]*graph.Symbol // by personality
	edges   []graph.Edge
	records []byte
}

// newAssembler starts a graph. byValue is an empty table for its symbols, and size about how many of those it will have.
func newAssembler(m *ir.Module, machine *lower.Machine, byValue []*graph.Symbol, size int) *assembler {
	return &assembler{machine: machine, cies: map[ir.Value]*graph.Symbol{}, symbols: symbols{
		m: m, g: graph.New(m.Source.Name, machine.Arch), byValue: byValue, size: size,
		code: map[*ir.Function]*lower.Function{}, pointers: map[ir.Value]*graph.Symbol{},
	}}
}

// addCode returns a block for each function, which has no edges yet.
func (a *assembler) addCode(functions []*ir.Function, code []lower.Function) []*graph.Block {
	blocks, edges, records := make([]*graph.Block, len(functions)), 0, 0
	for n, f := range functions {
		blocks[n] = a.addBlock(a.g.AddSection(cmp.Or(f.Section, ".text"), graph.Code), code[n].Code, uint64(len(code[n].Code)), code[n].Align)
		if edges, records = edges+len(code[n].Relocations)+3, records+len(code[n].Unwind)+24; code[n].Addresses != nil {
			a.code[f] = &code[n]
		}
	}
	a.edges, a.records = make([]graph.Edge, 0, edges), make([]byte, 0, records)
	return blocks
}

// addModule adds some compiled functions, and all else that the module defines but its other functions.
func (a *assembler) addModule(functions []*ir.Function, code []lower.Function) error {
	m, blocks := a.m, a.addCode(functions, code)
	for n, f := range functions {
		a.define(&f.Global, blocks[n])
	}
	if m.Asm != "" {
		if err := a.addAssembly(); err != nil {
			return err
		}
	}
	// Every definition has its place before anything refers to it.
	var variables []variable
	var budget data.Budget
	steps := steps{m: m}
	for _, g := range m.Variables() {
		if g.IsEmitted() && !data.IsSpecial(g) {
			steps.do(g, func() { variables = append(variables, addVariable(&a.symbols, g, &budget)) })
		}
	}
	for _, g := range slices.Concat(m.Aliases(), m.IFuncs()) {
		if g.IsEmitted() {
			steps.do(g, func() { a.defineAlias(g) })
		}
	}
	for n := range variables {
		steps.do(variables[n].global, func() { variables[n].link(&a.symbols, a.machine) })
	}
	for _, g := range m.Variables() {
		if g.IsEmitted() && data.IsSpecial(g) {
			steps.do(g, func() { addSpecial(&a.symbols, g) })
		}
	}
	for n, f := range functions {
		steps.do(&f.Global, func() { a.linkFunction(f, &code[n], blocks[n]) })
	}
	return steps.err
}

// addAssembly adds the module's own assembly, whose labels may define what the module only declares.
func (a *assembler) addAssembly() error {
	var code lower.Function
	labels, err := lower.NewGenerator(a.m, a.machine, lower.Options{}).Assembly(a.m.Asm, &code)
	if err != nil || len(labels) == 0 {
		return err
	}
	b := a.addBlock(a.g.AddSection(".text", graph.Code), code.Code, uint64(len(code.Code)), code.Align)
	for _, label := range labels {
		var symbol *graph.Symbol
		switch declared := a.m.Lookup(label.Name); {
		case declared != nil && declared.IsEmitted():
			return fmt.Errorf("@%s is defined both in IR and in the module's assembly", label.Name)
		case declared != nil:
			symbol = a.of(declared.Value())
		case label.Global:
			symbol = a.g.AddExternal(label.Name)
		default:
			continue
		}
		symbol.Kind, symbol.Block, symbol.Value, symbol.Linkage = graph.Defined, b, uint64(label.Offset), graph.Strong
		if label.Weak {
			symbol.Linkage = graph.Weak
		}
		if !label.Global {
			symbol.Scope = graph.Local
		} else if label.Hidden {
			symbol.Scope = graph.Hidden
		}
	}
	return nil
}

// steps runs work on one global after another, until some is refused.
type steps struct {
	m   *ir.Module
	err error
}

func (s *steps) do(g *ir.Global, work func()) {
	if s.err == nil {
		defer refuse.Catch(&s.err, s.m, g)
		work()
	}
}

// takeEdges returns room for a block's edges.
func (a *assembler) takeEdges(n int) []graph.Edge {
	room := a.edges[:0:n]
	a.edges = a.edges[n:n]
	return room
}

func (a *assembler) linkFunction(f *ir.Function, code *lower.Function, b *graph.Block) {
	start := a.at(b, 0)
	b.Edges = a.takeEdges(len(code.Relocations))
	for _, r := range code.Relocations {
		to := start
		if r.Label == 0 {
			to = a.of(r.Value)
		}
		b.AddEdge(r.Kind, r.Offset, to, r.Addend)
	}

	var personality ir.Value
	if code.Handlers != nil {
		personality = a.m.StripConstCasts(f.Personality)
	}
	cie, first := a.cie(personality), len(a.records)
	a.records = unwind.AppendFDE(a.records, len(code.Code), code.Unwind, personality != 0)
	fde := a.addBlock(cie.Block.Section, slices.Clip(a.records[first:]), uint64(len(a.records)-first), 4)
	fde.Edges = a.takeEdges(3)
	fde.AddEdge(graph.BackDelta32, unwind.FDEToCIE, cie, 0)
	fde.AddEdge(a.machine.Relative32, unwind.FDEFunction, start, 0)
	b.Attach(fde)
	if personality == 0 {
		return
	}
	table := a.addBlock(a.g.AddSection(".gcc_except_table", graph.ReadOnly), code.Handlers.Bytes, uint64(len(code.Handlers.Bytes)), 4)
	for _, r := range code.Handlers.Types {
		if !a.m.IsZero(r.Type) {
			table.AddEdge(a.machine.Relative32, r.Offset, a.pointerTo(a.requireGlobal(r.Type)), 0)
		}
	}
	fde.AddEdge(a.machine.Relative32, unwind.FDEHandlers, a.at(table, 0), 0)
	b.Attach(table)
}

func (a *assembler) requireGlobal(v ir.Value) ir.Value {
	if a.m.GlobalOf(v) == nil {
		refuse.Construct("a personality or a caught type that is not a global")
	}
	return v
}

// cie returns the record that the FDEs of the functions with one personality share.
func (a *assembler) cie(personality ir.Value) *graph.Symbol {
	if a.cies[personality] == nil {
		b := a.g.AddSection(graph.EHFrame, graph.ReadOnly).AddBlock(a.machine.Unwind.CIE(personality != 0), 4)
		if a.cies[personality] = b.At(0); personality != 0 {
			b.AddEdge(a.machine.Relative32, unwind.CIEPersonality, a.pointerTo(a.requireGlobal(personality)), 0)
		}
	}
	return a.cies[personality]
}
