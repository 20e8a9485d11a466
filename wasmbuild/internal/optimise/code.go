package optimise

import (
	"bytes"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go's locals start with the pc to resume at and a copy of the stack pointer. A third is
// added, for the function's own address. A return address is then that plus a pc, so calls look
// alike from one function to the next. An optimising host folds the sum again.
const (
	pcLocal = iota
	stackLocal
	addressLocal
)

// An address is a pc, and above it the number of a function, which starts from firstFunction.
const (
	pcBits        = 16
	firstFunction = 0x1000
)

// A body is a function as the module has it.
type body struct {
	locals []byte // the type of each
	code   []instruction
}

func readBody(r reader) (b body) {
	for range r.unsigned() {
		count := r.unsigned()
		b.locals = append(b.locals, bytes.Repeat(r.take(1), count)...)
	}
	for len(r) > 0 {
		b.code = append(b.code, r.instruction())
	}
	return b
}

// callees returns the index of each function that is called directly.
func (b *body) callees() (indices []int) {
	for _, i := range b.code {
		if i[0] == wasm.Call {
			indices = append(indices, i.immediate())
		}
	}
	return indices
}

// A function is one of the module's, or an import, which has nothing filled in.
type function struct {
	body
	name    string
	number  int // the high bits of its addresses
	tables  *funcTables
	callees []int
	// isGo says that it has Go's calling convention, and not WebAssembly's.
	isGo bool
	// graph takes the place of the code, unless that is assembly or of an unknown shape.
	graph *graph
}

// A program is the code of a module while it is rewritten.
type program struct {
	sections  map[byte]reader
	imports   int
	functions []*function // by index
	// helpers has the index of each function that is added, and helperBodies their code.
	helpers      map[string]int
	helperBodies [][]byte
}

// rewriteCode rewrites every function, and changes the tables to match.
func rewriteCode(sections map[byte]reader, t *tables) error {
	p := readProgram(sections, t)
	p.skipJumps()
	p.findPanics()
	p.findLeaves()
	var bodies [][]byte
	for _, f := range p.functions[p.imports:] {
		body, err := p.rewrite(f)
		if err != nil {
			return err
		}
		bodies = append(bodies, wasm.AppendName(nil, body))
	}
	sections[wasm.SectionCode] = reader{0}.extended(append(bodies, p.helperBodies...)...)
	return nil
}

func readProgram(sections map[byte]reader, t *tables) *program {
	p := &program{sections: sections, imports: sections[wasm.SectionImport].count(), helpers: map[string]int{}} // Go imports only functions
	for range p.imports {
		p.functions = append(p.functions, &function{})
	}
	r := sections[wasm.SectionCode]
	originals := make([]reader, r.unsigned())
	for n := range originals {
		f := &function{number: firstFunction + n, tables: t.functions[firstFunction+n]}
		if f.tables != nil {
			f.name = string(t.nameOf(f.tables))
		}
		originals[n], p.functions = r.take(r.unsigned()), append(p.functions, f)
	}
	for n, f := range p.functions[p.imports:] {
		f.body = readBody(originals[n])
		f.callees, f.isGo = f.body.callees(), startsWith(f.code, reloadStack...)
		// The runtime knows some pcs of its assembly.
		if f.isGo && f.tables != nil && !f.tables.isAssembly() {
			if f.graph = p.split(f); f.graph != nil {
				f.code = nil
			}
		}
	}
	return p
}

func (p *program) rewrite(f *function) ([]byte, error) {
	if routine := routines[f.name]; routine != nil {
		return routine(), nil
	}
	if f.graph == nil {
		return p.adapt(f)
	}
	f.graph.keepArguments()
	return p.structure(f), nil
}

// helper returns the index of a function that is added to the module the first time that its name is asked for.
func (p *program) helper(name string, parameters, results []byte, body func() []byte) int {
	if _, ok := p.helpers[name]; !ok {
		p.helpers[name] = len(p.functions) + len(p.helperBodies)
		p.helperBodies = append(p.helperBodies, wasm.AppendName(nil, body()))
		types := p.sections[wasm.SectionType]
		p.sections[wasm.SectionFunction] = p.sections[wasm.SectionFunction].extended(wasm.AppendUint(nil, types.count()))
		p.sections[wasm.SectionType] = types.extended(slices.Concat([]byte{wasm.FuncType}, wasm.AppendName(nil, parameters), wasm.AppendName(nil, results)))
	}
	return p.helpers[name]
}
