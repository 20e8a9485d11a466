// Package wasm compiles LLVM IR to WebAssembly 2.0, with the C ABI of the WebAssembly tool conventions.
//
// [Compile] takes a module that has been verified, and whose coroutines have been lowered, and gives
// an object for package linker/wasm. Functions compile in parallel, each in these steps:
//
//  1. Package legalize leaves only values that WebAssembly has.
//  2. graph.go and loops.go order the blocks so that loops are contiguous, and make every loop reducible.
//  3. survey.go counts uses, and turns phis into copies on edges.
//  4. scopes.go plans the block, loop and if that each branch needs.
//  5. blocks.go writes the instructions that have effects, and stack.go their operands, as expression trees with virtual registers.
//  6. locals.go joins phis with their inputs, and gives registers shared locals.
//  7. encode.go puts the blocks, the scopes and the copies together.
//
// No step recurses on the size of a function. A program has one thread and no exceptions, so an atomic
// operation is a plain one, a thread-local variable is a global, and an invoke is a call.
package wasm

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/par"
	link "github.com/tenon/tenon/linker/wasm"
)

// Triple is the target that [Adopt] gives a module.
const Triple = "wasm32-unknown-wasip1"

// Options say how to compile.
type Options struct {
	// Features are added to those that any function of the module asks for. Only SIMD128 and TailCall make a difference.
	Features target.Features
	// Portable says that the module had no target, as Adopt reports. Its calls are then adapted to
	// the widths of their callees' integers, as it was likely written with a 64-bit C library in mind.
	Portable bool
	// Jobs is the most cores to use; 0 means all.
	Jobs int
}

// A compiler is what the functions of a module share. None of them changes it.
type compiler struct {
	m          *ir.Module
	layout     *ir.DataLayout
	features   target.Features
	rules      legalize.Rules
	isPortable bool
	hasByVal   bool
}

// Adopt checks that a module is for wasm32, or makes it so if it has no target, and reports which.
// It must come before any pass, as passes go by the target's sizes.
func Adopt(m *ir.Module) (isPortable bool, err error) {
	const advice = "compile its source with --target=wasm32-wasi"
	own := m.Target()
	isPortable = own.Arch == target.NoArch || own.ArchName() == "unknown"
	switch {
	case !isPortable && own.Arch != target.Wasm32:
		err = fmt.Errorf("this module is for %s, whose sizes and calls differ from WebAssembly's; %s", own, advice)
	case m.Layout().String() != "" && m.Layout().BitSize(ir.Ptr) != 32:
		err = fmt.Errorf("this module's data layout has pointers of %d bits, and wasm32's have 32; remove its target datalayout, or %s", m.Layout().BitSize(ir.Ptr), advice)
	case isPortable && m.Layout().String() == "":
		err = m.SetTarget(Triple)
	case isPortable:
		m.SetTriple(Triple)
	}
	if err != nil {
		return false, m.Source.At(-1, err.Error())
	}
	if isPortable {
		widenFormats(m)
	}
	return isPortable, nil
}

// Compile returns the object of a module that Adopt has accepted. It adds to the module.
func Compile(m *ir.Module, options Options) (*link.Object, error) {
	if m.Target().Arch != target.Wasm32 {
		return nil, errors.New("the module is not for wasm32; call Adopt first")
	}
	if options.Portable {
		limitSizes(m)
	}
	c := newCompiler(m, options)
	if err := addEntryPoints(m); err != nil {
		return nil, err
	}
	var functions []*ir.Function
	for _, f := range m.Functions() {
		if f.IsEmitted() {
			functions = append(functions, f)
		}
	}
	bodies, workers := make([]body, len(functions)), make([]worker, par.Workers(options.Jobs, len(functions)))
	var budget data.Budget
	m.EachFunction(functions, options.Jobs, func(worker, i int, f *ir.Function) {
		if !budget.IsExceeded() {
			bodies[i] = workers[worker].compile(c, f)
			budget.Spend(uint64(len(bodies[i].Bytes)), 0)
		}
	})
	if err := budget.CheckCode(m); err != nil {
		return nil, err
	}
	for _, b := range bodies {
		if b.err != nil {
			return nil, b.err
		}
	}
	return newBuilder(c).build(functions, bodies)
}

// Write returns the file of an object that Compile has made of a module. Unlike a linked program, the file holds
// every zero of every variable, so all of them count towards the limit on a module's data.
func Write(m *ir.Module, object *link.Object) (_ []byte, err error) {
	defer refuse.Catch(&err, m, nil)
	var budget data.Budget
	for _, segment := range object.Segments {
		budget.Spend(uint64(segment.Size), 0)
	}
	if budget.IsExceeded() {
		refuse.Construct("an object file with more than %d bytes of variables", data.MaxContent)
	}
	return link.Write(object), nil
}

func newCompiler(m *ir.Module, options Options) *compiler {
	c := &compiler{m: m, layout: m.Layout(), features: options.Features, isPortable: options.Portable}
	// An engine takes or refuses a module whole, so what one function may use, all may.
	seen := map[ir.AttrSet]bool{}
	for _, f := range m.Functions() {
		if attrs := m.FunctionAttrs(f.Attrs); !f.IsDeclaration() && !seen[attrs] {
			c.features, seen[attrs] = f.Features(c.features), true
		}
	}
	for set := 1; set < m.NumAttrSets() && !c.hasByVal; set++ {
		c.hasByVal = m.HasAttr(ir.AttrSet(set), ir.AttrByVal)
	}
	c.rules = legalize.Rules{ABI: legalize.WebAssembly, Vectors: c.features.Has(target.SIMD128), Has: c.has}
	return c
}
