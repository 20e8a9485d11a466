package optimise

import (
	"bytes"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go's locals start with the pc to resume at and a copy of global 0, the stack pointer. A third is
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
	groups int    // of locals with one type
	locals []byte // the groups
	code   []instruction
}

func readBody(r reader) (b body) {
	b.groups = r.unsigned()
	b.locals = r
	for range b.groups {
		r.unsigned()
		r.take(1)
	}
	b.locals = b.locals[:len(b.locals)-len(r)]
	for len(r) > 0 {
		b.code = append(b.code, r.instruction())
	}
	return b
}

// A rewriter rewrites the functions of a module.
type rewriter struct {
	// returns says, by index, whether a function may return other than to unwind the host's stack.
	returns []bool
	// stubs lists the callee of each stub.
	stubs []int
}

// rewriteCode rewrites every function. It adds growAhead after them, and then the stubs.
func rewriteCode(sections map[byte]reader, t *tables) {
	w := rewriter{returns: slices.Repeat([]bool{true}, sections[wasm.SectionImport].count())} // Go imports only functions
	r := sections[wasm.SectionCode]
	originals := make([]reader, r.unsigned())
	for n := range originals {
		originals[n] = r.take(r.unsigned())
		w.returns = append(w.returns, slices.ContainsFunc(readBody(originals[n]).code, func(i instruction) bool { return i[0] == wasm.Return }))
	}
	var bodies [][]byte
	for n, original := range originals {
		bodies = append(bodies, wasm.AppendName(nil, w.rewrite(readBody(original), firstFunction+n, t.functions[firstFunction+n])))
	}

	addType := func(parameter byte) []byte {
		index := wasm.AppendUint(nil, sections[wasm.SectionType].count())
		sections[wasm.SectionType] = sections[wasm.SectionType].extended([]byte{wasm.FuncType, 1, parameter, 1, wasm.I32})
		return index
	}
	types, added := [][]byte{addType(wasm.I32)}, [][]byte{wasm.AppendName(nil, growAhead(sections[wasm.SectionGlobal].count()))}
	sections[wasm.SectionGlobal] = sections[wasm.SectionGlobal].extended([]byte{wasm.I32, mutable, wasm.I32Const, 0, wasm.End})
	stubType := addType(wasm.I64)
	for _, callee := range w.stubs {
		types, added = append(types, stubType), append(added, wasm.AppendName(nil, stub(callee)))
	}
	sections[wasm.SectionFunction] = sections[wasm.SectionFunction].extended(types...)
	sections[wasm.SectionCode] = reader{0}.extended(append(bodies, added...)...)
}

// stub returns the body of a function that pushes the return address that it is given, and calls another.
func stub(callee int) []byte {
	const noLocals, alignment = 0, 3
	return slices.Concat([]byte{
		noLocals, wasm.GlobalGet, 0, wasm.I32Const, 8, wasm.I32Sub, wasm.GlobalSet, 0,
		wasm.GlobalGet, 0, wasm.LocalGet, 0, wasm.I64Store, alignment, 0, wasm.I32Const, 0,
	}, withIndex(wasm.Call, callee), []byte{wasm.End})
}

// stubFor returns the index of a callee's stub. Two calls in five are of a panic or of morestack,
// and a stub makes those short.
func (w *rewriter) stubFor(callee int) int {
	if !slices.Contains(w.stubs, callee) {
		w.stubs = append(w.stubs, callee)
	}
	return len(w.returns) + 1 + slices.Index(w.stubs, callee)
}

// rewrite returns the new body of the function with a number, and changes its tables to match.
func (w *rewriter) rewrite(b body, number int, tables *funcTables) []byte {
	if n := slices.IndexFunc(b.code, func(i instruction) bool { return i[0] == wasm.MemoryGrow }); n >= 0 {
		b.code[n] = withIndex(wasm.Call, len(w.returns))
	}
	stackPointer := []byte{1, wasm.I32}
	if others, ok := bytes.CutPrefix(b.locals, stackPointer); ok && tables != nil && !tables.isAssembly() {
		if f := w.split(simplify(makeRoomForAddress(b.code)), number, tables.deferReturn()); f != nil {
			start := slices.Concat(
				wasm.AppendUint(nil, b.groups+1), stackPointer, []byte{1, wasm.I64}, others,
				constant(wasm.I64Const, number<<pcBits), []byte{wasm.LocalSet, addressLocal})
			return appendStructured(start, f, tables)
		}
	}
	// The runtime knows some pcs of its assembly, and a function with one block has no frame to take apart.
	return slices.Concat(wasm.AppendUint(nil, b.groups), b.locals, slices.Concat(b.code...))
}

// makeRoomForAddress moves the later locals up by one.
func makeRoomForAddress(code []instruction) []instruction {
	code = slices.Clone(code)
	for n, i := range code {
		if i[0] >= wasm.LocalGet && i[0] <= wasm.LocalTee && i.immediate() >= addressLocal {
			code[n] = withIndex(i[0], i.immediate()+1)
		}
	}
	return code
}
