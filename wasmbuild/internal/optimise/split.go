package optimise

import (
	"encoding/binary"
	"errors"
	"regexp"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Split moves the functions whose names isLazy accepts out of an optimised module, into a second
// module that a host loads only when one of them is first called. Packages' initialisation and the
// functions that isEager accepts stay, with all that they call directly.
//
// The first keeps the data, but for the runtime's records of the moved functions. It exports its memory,
// table and globals, which the second imports from "first".
// In the first, each moved function is a stub that calls the import tenon.loadSecond.
// That instantiates the second, which puts the real functions in the table. Calls from one module
// to the other go through the table, where Go has every function already.
func Split(module []byte, isLazy, isEager func(name string) bool) (first, second []byte, err error) {
	sections, err := wasm.Sections(module)
	if err != nil {
		return nil, nil, err
	}
	var s divider
	for _, section := range sections {
		s.sections[section.ID] = section.Content
	}
	s.read()
	if err := s.choose(isLazy, isEager); err != nil {
		return nil, nil, err
	}
	s.divideData()
	return s.first(), s.second(), nil
}

type divider struct {
	sections [wasm.SectionTag + 1]reader
	imports  int
	// functions is by index, and so starts with the imports.
	functions []entry
	slots     int // the functions that the table has, from firstFunction
	memory    []byte
	// secondData is the second module's data section.
	secondData []byte
}

type entry struct {
	body
	size, typ int
	// isMoved says that only the second module has it, and isCopied that both do.
	isMoved, isCopied bool
}

func (s *divider) read() {
	s.imports = s.sections[wasm.SectionImport].count()
	s.functions = make([]entry, s.imports)
	types, code := s.sections[wasm.SectionFunction], s.sections[wasm.SectionCode]
	code.unsigned()
	for range types.unsigned() {
		content := code.take(code.unsigned())
		s.functions = append(s.functions, entry{body: readBody(content), size: len(content), typ: types.unsigned()})
	}
	elements := s.sections[wasm.SectionElement]
	elements.take(2) // one segment, of table 0
	elements.instruction()
	elements.take(1)
	s.slots, s.memory = elements.count(), decodeData(s.sections[wasm.SectionData])
}

func (s *divider) slot(index int) int { return firstFunction + index - s.imports }

// largestCopied is the size of the largest function that the second module has a copy of, to call it directly.
const largestCopied = 400

var initializer = regexp.MustCompile(`\.init(\.\d+)?$`)

func (s *divider) choose(isLazy, isEager func(string) bool) error {
	records := recordsOf(s.memory)
	if records == nil {
		return errors.New("the runtime's tables are not where Go 1.26 puts them")
	}
	var staying []int
	for index := s.imports; index < s.imports+s.slots; index++ {
		name := string(records[s.slot(index)].name.in(s.memory))
		if s.functions[index].isMoved = isLazy(name); isEager(name) || initializer.MatchString(name) {
			staying = append(staying, index)
		}
	}
	for seen := map[int]bool{}; len(staying) > 0; staying = staying[1:] {
		if f := &s.functions[staying[0]]; !seen[staying[0]] {
			seen[staying[0]], f.isMoved, staying = true, false, append(staying, f.callees()...)
		}
	}
	for index := range s.functions {
		if !s.functions[index].isMoved {
			continue
		}
		for _, callee := range s.functions[index].callees() {
			f := &s.functions[callee]
			if callee < s.imports {
				return errors.New("a function that calls the host cannot move")
			}
			// Those that Module adds have no slot, and are small.
			f.isCopied = !f.isMoved && f.size <= largestCopied && !slices.ContainsFunc(f.callees(), func(n int) bool { return n < s.imports })
		}
	}
	for index := s.imports + s.slots; index < len(s.functions); index++ {
		s.functions[index].isCopied = true
	}
	return nil
}

// encode returns a function's entry of the code section. newIndex gives the index of a callee, or -1 if it is in the other module.
func (s *divider) encode(f *entry, newIndex func(int) int) []byte {
	out := declare(f.locals)
	for _, i := range f.code {
		if i[0] != wasm.Call {
			out = append(out, i...)
		} else if index := newIndex(i.immediate()); index >= 0 {
			out = append(out, withIndex(wasm.Call, index)...)
		} else {
			out = append(out, s.callThroughTable(i.immediate())...)
		}
	}
	return wasm.AppendName(nil, out)
}

func (s *divider) callThroughTable(index int) []byte {
	return slices.Concat(constant(wasm.I32Const, s.slot(index)), withIndex(wasm.CallIndirect, s.functions[index].typ), []byte{0})
}

func (s *divider) parameterCount(typ int) int {
	types := wasm.Reader{Rest: s.sections[wasm.SectionType]}
	types.Count()
	for ; ; typ-- {
		types.Byte()
		if parameters, _ := types.Bytes(), types.Bytes(); typ == 0 {
			return len(parameters)
		}
	}
}

// shared calls visit with the name, kind, index and type of the table and of each global.
func (s *divider) shared(visit func(name string, kind byte, index int, typ []byte)) {
	visit("table", wasm.ExternTable, 0, []byte{wasm.FuncRef, 0, 0})
	globals := s.sections[wasm.SectionGlobal]
	for n := range globals.unsigned() {
		visit("global"+string(rune('a'+n)), wasm.ExternGlobal, n, globals.take(2))
		globals.instruction()
		globals.take(1)
	}
}

func elementSegment(slot int, indices []int) []byte {
	out := binary.AppendUvarint(append(append([]byte{0}, constant(wasm.I32Const, slot)...), wasm.End), uint64(len(indices)))
	for _, index := range indices {
		out = binary.AppendUvarint(out, uint64(index))
	}
	return out
}

func (s *divider) first() []byte {
	sections, load := s.sections, s.imports
	shifted := func(index int) int { return index + min(1, max(0, index-load+1)) }
	name := wasm.AppendName[string]
	sections[wasm.SectionImport] = sections[wasm.SectionImport].extended(
		binary.AppendUvarint(append(name(name(nil, "tenon"), "loadSecond"), wasm.ExternFunction), uint64(sections[wasm.SectionType].count())))
	sections[wasm.SectionType] = sections[wasm.SectionType].extended([]byte{wasm.FuncType, 0, 0})

	var exports, bodies [][]byte
	for r, n := (wasm.Reader{Rest: sections[wasm.SectionExport][1:]}), sections[wasm.SectionExport].count(); n > 0; n-- {
		field, kind, index := name(nil, r.Name()), r.Byte(), int(r.Uint())
		if kind == wasm.ExternFunction {
			index = shifted(index)
		}
		exports = append(exports, wasm.AppendUint(append(field, kind), index))
	}
	s.shared(func(field string, kind byte, index int, _ []byte) {
		exports = append(exports, wasm.AppendUint(append(name(nil, field), kind), index))
	})
	var table []int
	for index := s.imports; index < len(s.functions); index++ {
		if len(table) < s.slots {
			table = append(table, shifted(index))
		}
		if f := &s.functions[index]; !f.isMoved {
			bodies = append(bodies, s.encode(f, func(callee int) int {
				if s.functions[callee].isMoved {
					return -1
				}
				return shifted(callee)
			}))
			continue
		}
		stub := append([]byte{0}, withIndex(wasm.Call, load)...)
		for n := range s.parameterCount(s.functions[index].typ) {
			stub = append(stub, withIndex(wasm.LocalGet, n)...)
		}
		bodies = append(bodies, wasm.AppendName(nil, append(append(stub, s.callThroughTable(index)...), wasm.End)))
	}
	sections[wasm.SectionExport], sections[wasm.SectionCode] = reader{0}.extended(exports...), reader{0}.extended(bodies...)
	sections[wasm.SectionElement] = reader{0}.extended(elementSegment(firstFunction, table))
	return assemble(sections)
}

func (s *divider) second() []byte {
	var imports, types, bodies, elements [][]byte
	addImport := func(field string, kind byte, _ int, typ []byte) {
		imports = append(imports, append(append(wasm.AppendName(wasm.AppendName(nil, "first"), field), kind), typ...))
	}
	addImport("memory", wasm.ExternMemory, 0, []byte{0, 0})
	s.shared(addImport)
	indices := slices.Repeat([]int{-1}, len(s.functions))
	var run []int
	for index, f := range s.functions {
		if f.isMoved || f.isCopied {
			indices[index], types = len(types), append(types, wasm.AppendUint(nil, f.typ))
		}
		if f.isMoved {
			run = append(run, indices[index])
		} else if run != nil { // the last function never moves
			elements, run = append(elements, elementSegment(s.slot(index-len(run)), run)), nil
		}
	}
	for index := range s.functions {
		if indices[index] >= 0 {
			bodies = append(bodies, s.encode(&s.functions[index], func(callee int) int { return indices[callee] }))
		}
	}
	vector := reader{0}.extended
	return assemble([wasm.SectionTag + 1]reader{
		wasm.SectionType: s.sections[wasm.SectionType], wasm.SectionImport: vector(imports...), wasm.SectionFunction: vector(types...),
		wasm.SectionElement: vector(elements...), wasm.SectionCode: vector(bodies...), wasm.SectionData: s.secondData,
	})
}

func assemble(sections [wasm.SectionTag + 1]reader) []byte {
	out := []byte(wasm.Header)
	for id := wasm.SectionType; id <= wasm.SectionData; id++ {
		if sections[id] != nil {
			out = wasm.AppendName(append(out, byte(id)), sections[id])
		}
	}
	return out
}
