package wasm

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/leb"
	"github.com/tenon/tenon/internal/wasmbin"
)

// A typeTable numbers signatures as they are first asked for.
type typeTable struct {
	wasmbin.Vector
	indices map[Signature]uint32
}

func (t *typeTable) index(s Signature) uint32 {
	index, ok := t.indices[s]
	if !ok {
		if t.indices == nil {
			t.indices = map[Signature]uint32{}
		}
		index = uint32(t.Count)
		t.indices[s] = index
		t.Add(wasmbin.AppendSignature(t.Bytes, s))
	}
	return index
}

func addImport(v *wasmbin.Vector, module, field string, description ...byte) {
	v.Add(append(wasmbin.AppendName(wasmbin.AppendName(v.Bytes, module), field), description...))
}

func addExport(v *wasmbin.Vector, name string, kind byte, index uint32) {
	v.Add(wasmbin.AppendUint(append(wasmbin.AppendName(v.Bytes, name), kind), index))
}

func addGlobal(v *wasmbin.Vector, g Global) {
	v.Add(append(append(append(v.Bytes, g.Type, byte(flag(g.Mutable, 1))), g.Init...), wasmbin.End))
}

// appendSegmentHeader appends what precedes the bytes of an active data segment.
func appendSegmentHeader(b []byte, address uint32, size int) []byte {
	return wasmbin.AppendUint(append(leb.AppendSigned(append(b, 0, wasmbin.I32Const), int64(int32(address))), wasmbin.End), size)
}

func appendCustom(b []byte, name string, content []byte) []byte {
	return wasmbin.AppendSection(b, wasmbin.SectionCustom, append(wasmbin.AppendName(nil, name), content...))
}

func flag(set bool, value uint32) uint32 {
	if set {
		return value
	}
	return 0
}

// An objectWriter makes the file of one object.
type objectWriter struct {
	*Object
	types typeTable
	// indices has each symbol's function or global index, which counts the imports first.
	indices         []uint32
	functionImports uint32
	addresses       []uint32 // of the segments
	// slots has the table slot of each function whose address is taken.
	slots    map[uint32]uint32
	elements wasmbin.Vector
}

// Write returns the file of an object, which wasm-ld can link. Undefined globals must be mutable i32, as the stack pointer is.
func Write(o *Object) []byte {
	w := objectWriter{Object: o, indices: make([]uint32, len(o.Symbols)), slots: map[uint32]uint32{}}
	var imports, functions, globals, exports, elements wasmbin.Vector
	size := uint64(0)
	for _, s := range o.Segments {
		size = align.Up(size, 1<<s.AlignLog)
		w.addresses, size = append(w.addresses, uint32(size)), size+uint64(s.Size)
	}
	pages := align.Up(size, wasmbin.PageSize) / wasmbin.PageSize
	addImport(&imports, "env", "__linear_memory", wasmbin.AppendUint([]byte{wasmbin.ExternMemory, 0}, pages)...)
	w.numberSymbols(&imports, &exports)
	for _, f := range o.Functions {
		functions.Add(wasmbin.AppendUint(functions.Bytes, w.types.index(f.Type)))
	}
	for _, g := range o.Globals {
		addGlobal(&globals, g)
	}
	code, codeRelocs := w.code()
	data, dataRelocs := w.data()
	addImport(&imports, "env", functionTable, wasmbin.AppendUint([]byte{wasmbin.ExternTable, wasmbin.FuncRef, 0}, 1+w.elements.Count)...)
	addElements(&elements, &w.elements)

	out, count := []byte(wasmbin.Header), 0
	section := func(id byte, v *wasmbin.Vector) (index int) {
		out, index = v.AppendTo(out, id), count
		count += min(v.Count, 1)
		return index
	}
	section(wasmbin.SectionType, &w.types.Vector)
	section(wasmbin.SectionImport, &imports)
	section(wasmbin.SectionFunction, &functions)
	section(wasmbin.SectionGlobal, &globals)
	section(wasmbin.SectionExport, &exports)
	section(wasmbin.SectionElement, &elements)
	codeIndex, dataIndex := section(wasmbin.SectionCode, &code), section(wasmbin.SectionData, &data)
	out = appendCustom(out, "linking", w.linking())
	out = appendRelocs(appendRelocs(out, "reloc.CODE", codeIndex, codeRelocs), "reloc.DATA", dataIndex, dataRelocs)
	if o.AdaptWidths {
		out = appendCustom(out, adaptSection, nil)
	}
	return out
}

// addElements adds the segment that fills the table from slot 1. Slot 0 stays empty, so that calling null traps.
func addElements(section, functions *wasmbin.Vector) {
	if functions.Count > 0 {
		section.Add(append(appendSegmentHeader(section.Bytes, 1, functions.Count), functions.Bytes...))
	}
}

func appendRelocs(out []byte, name string, section int, relocs wasmbin.Vector) []byte {
	if relocs.Count == 0 {
		return out
	}
	return appendCustom(out, name, append(wasmbin.AppendUint(wasmbin.AppendUint(nil, section), relocs.Count), relocs.Bytes...))
}

func (w *objectWriter) numberSymbols(imports, exports *wasmbin.Vector) {
	var imported [KindTable + 1]uint32
	for i, s := range w.Symbols {
		if s.Flags&Undefined == 0 {
			continue
		}
		w.indices[i] = imported[s.Kind]
		imported[s.Kind]++
		module, field := cmp.Or(s.Module, "env"), cmp.Or(s.Field, s.Name)
		switch s.Kind {
		case KindFunction:
			addImport(imports, module, field, wasmbin.AppendUint([]byte{wasmbin.ExternFunction}, w.types.index(s.Type))...)
		case KindGlobal:
			addImport(imports, module, field, wasmbin.ExternGlobal, wasmbin.I32, 1)
		}
	}
	w.functionImports = imported[KindFunction]
	for i, s := range w.Symbols {
		if s.Flags&Undefined != 0 {
			continue
		}
		w.indices[i] = imported[s.Kind] + s.Index
		if s.Kind == KindFunction && s.Flags&Exported != 0 {
			addExport(exports, cmp.Or(s.Field, s.Name), wasmbin.ExternFunction, w.indices[i])
		}
	}
}

func (w *objectWriter) code() (code, relocs wasmbin.Vector) {
	start := len(wasmbin.AppendUint(nil, len(w.Functions)))
	for _, f := range w.Functions {
		code.Add(wasmbin.AppendName(code.Bytes, f.Bytes))
		w.relocate(&relocs, f.Relocs, code.Bytes, len(code.Bytes)-len(f.Bytes), start)
	}
	return code, relocs
}

func (w *objectWriter) data() (data, relocs wasmbin.Vector) {
	start := len(wasmbin.AppendUint(nil, len(w.Segments)))
	for i, s := range w.Segments {
		b := appendSegmentHeader(data.Bytes, w.addresses[i], int(s.Size))
		data.Add(append(append(b, s.Bytes...), make([]byte, int(s.Size)-len(s.Bytes))...))
		w.relocate(&relocs, s.Relocs, data.Bytes, len(b), start)
	}
	return data, relocs
}

// relocate lists the relocations of the chunk at entries[chunk:], where entries follow a count of some bytes.
// It also gives each the value that it has in the object alone, which makes the object a valid module.
func (w *objectWriter) relocate(list *wasmbin.Vector, relocs []Reloc, entries []byte, chunk, countSize int) {
	for _, r := range relocs {
		form, at := relocForms[r.Kind], chunk+int(r.Offset)
		if r.Kind == RelocType {
			r.Index = w.types.index(w.Types[r.Index])
		}
		switch value := w.provisional(r); {
		case form.size == 4:
			binary.LittleEndian.PutUint32(entries[at:], value)
		case form.signed:
			wasmbin.AppendPadded(entries[:at], int64(int32(value)))
		default:
			wasmbin.AppendPadded(entries[:at], int64(value))
		}
		b := wasmbin.AppendUint(wasmbin.AppendUint(append(list.Bytes, byte(r.Kind)), countSize+at), r.Index)
		if form.addend {
			b = leb.AppendSigned(b, int64(r.Addend))
		}
		list.Add(b)
	}
}

func (w *objectWriter) provisional(r Reloc) uint32 {
	if r.Kind == RelocType {
		return r.Index
	}
	switch s, index := &w.Symbols[r.Index], w.indices[r.Index]; {
	case r.Kind == RelocFunction || r.Kind == RelocGlobal:
		return index
	case s.Kind == KindFunction:
		if w.slots[index] == 0 {
			w.elements.Add(wasmbin.AppendUint(w.elements.Bytes, index))
			w.slots[index] = uint32(w.elements.Count)
		}
		return w.slots[index]
	case s.Flags&(Undefined|absolute) == 0:
		return w.addresses[s.Index] + s.Offset + uint32(r.Addend)
	}
	return 0
}

func (w *objectWriter) linking() []byte {
	var symbols, segments, inits, comdats wasmbin.Vector
	for i, s := range w.Symbols {
		b := wasmbin.AppendUint(append(symbols.Bytes, byte(s.Kind)), s.Flags)
		if s.Kind != KindData {
			b = wasmbin.AppendUint(b, w.indices[i])
		}
		if s.Kind == KindData || s.Flags&(Undefined|Imported) != Undefined {
			b = wasmbin.AppendName(b, s.Name)
		}
		if s.Kind == KindData && s.Flags&Undefined == 0 {
			b = wasmbin.AppendUint(wasmbin.AppendUint(wasmbin.AppendUint(b, s.Index), s.Offset), s.Size)
		}
		symbols.Add(b)
	}
	members := make([]wasmbin.Vector, 1+len(w.Comdats))
	for i, s := range w.Segments {
		segments.Add(append(wasmbin.AppendName(segments.Bytes, s.Name), s.AlignLog, byte(flag(s.Retain, segmentRetain))))
		members[s.Comdat].Add(wasmbin.AppendUint(append(members[s.Comdat].Bytes, comdatData), i))
	}
	for i, f := range w.Functions {
		members[f.Comdat].Add(wasmbin.AppendUint(append(members[f.Comdat].Bytes, comdatFunction), w.functionImports+uint32(i)))
	}
	for i, name := range w.Comdats {
		comdats.Add(append(wasmbin.AppendUint(append(wasmbin.AppendName(comdats.Bytes, name), 0), members[i+1].Count), members[i+1].Bytes...))
	}
	for _, init := range slices.SortedStableFunc(slices.Values(w.Inits), func(a, b Init) int { return cmp.Compare(a.Priority, b.Priority) }) {
		inits.Add(wasmbin.AppendUint(wasmbin.AppendUint(inits.Bytes, init.Priority), init.Symbol))
	}
	b := segments.AppendTo(symbols.AppendTo([]byte{linkingVersion}, subsectionSymbols), subsectionSegments)
	return comdats.AppendTo(inits.AppendTo(b, subsectionInits), subsectionComdats)
}
