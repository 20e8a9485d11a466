package wasm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/leb"
	"github.com/tenon/tenon/internal/wasmbin"
)

const memoryExport = "memory"

// A moduleWriter makes the sections of a program that has been laid out.
type moduleWriter struct {
	*linker
	types           typeTable
	functions, code wasmbin.Vector
	names           wasmbin.Vector
}

func (l *linker) output(dataEnd uint64) []byte {
	w := &moduleWriter{linker: l}
	var imports, tables, memories, slots, elements wasmbin.Vector
	for _, d := range l.imports {
		s := d.symbol
		addImport(&imports, cmp.Or(s.Module, "env"), cmp.Or(s.Field, s.Name), wasmbin.AppendUint([]byte{wasmbin.ExternFunction}, w.types.index(s.Type))...)
		w.name(&d.imported)
	}
	w.addFunctions()
	for _, p := range l.table {
		slots.Add(wasmbin.AppendUint(slots.Bytes, p.place))
	}
	addElements(&elements, &slots)
	tables.Add(wasmbin.AppendUint(wasmbin.AppendUint([]byte{wasmbin.FuncRef, 1}, 1+len(l.table)), 1+len(l.table)))
	memories.Add(wasmbin.AppendUint([]byte{0}, align.Up(dataEnd, wasmbin.PageSize)/wasmbin.PageSize))
	data := w.data()

	out := append(make([]byte, 0, len(w.code.Bytes)+len(data.Bytes)+len(w.names.Bytes)+8*w.code.Count+4096), wasmbin.Header...)
	out = w.types.AppendTo(out, wasmbin.SectionType)
	out = imports.AppendTo(out, wasmbin.SectionImport)
	out = w.functions.AppendTo(out, wasmbin.SectionFunction)
	out = tables.AppendTo(out, wasmbin.SectionTable)
	out = memories.AppendTo(out, wasmbin.SectionMemory)
	out = w.globalSection().AppendTo(out, wasmbin.SectionGlobal)
	out = w.exportSection().AppendTo(out, wasmbin.SectionExport)
	out = elements.AppendTo(out, wasmbin.SectionElement)
	out = w.code.AppendTo(out, wasmbin.SectionCode)
	out = data.AppendTo(out, wasmbin.SectionData)
	if !l.Strip {
		const functionNames = 1
		out = appendCustom(out, "name", w.names.AppendTo(nil, functionNames))
	}
	return out
}

// utf8 makes a name valid in a module. A symbol's may hold any bytes.
func utf8(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

func (w *moduleWriter) name(p *piece) {
	w.names.Add(wasmbin.AppendName(wasmbin.AppendUint(w.names.Bytes, p.place), utf8(p.name)))
}

func (w *moduleWriter) addFunctions() {
	size := 0
	for _, u := range w.liveUnits {
		for i := range u.Functions {
			size += int(flag(u.functions[i].live, uint32(len(u.Functions[i].Bytes)+wasmbin.PaddedSize)))
		}
	}
	w.code.Bytes = make([]byte, 0, size)
	var body []byte
	for _, u := range w.liveUnits {
		for i := range u.Functions {
			if f := &u.Functions[i]; u.functions[i].live {
				body = w.relocate(body[:0], u, &f.Chunk, 0)
				w.functions.Add(wasmbin.AppendUint(w.functions.Bytes, w.types.index(f.Type)))
				w.code.Add(wasmbin.AppendName(w.code.Bytes, body))
				w.name(&u.functions[i])
			}
		}
	}
}

// relocate appends a chunk with its relocations filled in. Branches count blocks, not bytes, so code can shrink.
func (w *moduleWriter) relocate(out []byte, u *unit, c *Chunk, address uint32) []byte {
	from := uint32(0)
	for _, r := range c.Relocs {
		form := relocForms[r.Kind]
		out, from = append(out, c.Bytes[from:r.Offset]...), r.Offset+form.size
		switch value := w.value(u, r, address); {
		case form.size == 4:
			out = binary.LittleEndian.AppendUint32(out, value)
		case form.signed:
			out = leb.AppendSigned(out, int64(int32(value)))
		default:
			out = wasmbin.AppendUint(out, value)
		}
	}
	return append(out, c.Bytes[from:]...)
}

func (w *moduleWriter) value(u *unit, r Reloc, chunkAddress uint32) uint32 {
	if r.Kind == RelocType {
		return w.types.index(u.Types[r.Index])
	}
	switch d := w.target(u, r); {
	case r.Kind == RelocGlobal && d.symbol.Kind == KindFunction:
		return d.pointer.place
	case r.Kind == RelocFunction || r.Kind == RelocGlobal || r.Kind == relocTable:
		return d.index()
	case r.Kind == RelocDistanceData:
		return d.address() + uint32(r.Addend) - chunkAddress - r.Offset
	default:
		return d.address() + uint32(r.Addend)
	}
}

func (w *moduleWriter) globalSection() *wasmbin.Vector {
	v := new(wasmbin.Vector)
	for _, u := range w.liveUnits {
		for i, g := range u.Globals {
			if u.globals[i].live {
				addGlobal(v, g)
			}
		}
	}
	for _, d := range w.pointers {
		addGlobal(v, Global{Type: wasmbin.I32, Init: leb.AppendSigned([]byte{wasmbin.I32Const}, int64(int32(d.address())))})
	}
	return v
}

func (w *moduleWriter) exportSection() *wasmbin.Vector {
	v := new(wasmbin.Vector)
	addExport(v, memoryExport, wasmbin.ExternMemory, 0)
	kinds := [...]byte{KindFunction: wasmbin.ExternFunction, KindData: wasmbin.ExternGlobal, KindGlobal: wasmbin.ExternGlobal, KindTable: wasmbin.ExternTable}
	for _, e := range w.exports {
		addExport(v, utf8(e.name), kinds[e.symbol.Kind], e.index())
	}
	return v
}

// The shortest runs of zeros that are left out of the data.
const (
	shortestGap = 16
	// Engines take 100,000 segments. Past this many, only gaps that few programs can have so many of are left out.
	manySegments, shortestGapOfMany = 30_000, 1 << 16
)

// data joins the segments, and leaves out runs of zeros, which memory starts as.
func (w *moduleWriter) data() *wasmbin.Vector {
	v := new(wasmbin.Vector)
	var run, content []byte
	var start uint32
	flush := func() {
		if len(run) > 0 {
			v.Add(append(appendSegmentHeader(v.Bytes, start, len(run)), run...))
		}
	}
	gap := make([]byte, shortestGap)
	w.eachSegment(func(u *unit, i int) {
		address := u.segments[i].place
		content = w.relocate(content[:0], u, &u.Segments[i].Chunk, address)
		for rest := bytes.TrimLeft(content, "\x00"); len(rest) > 0; rest = bytes.TrimLeft(rest, "\x00") {
			at := address + uint32(len(content)-len(rest))
			if zeros := at - start - uint32(len(run)); len(run) == 0 || zeros >= shortestGapOfMany || zeros >= shortestGap && v.Count < manySegments {
				flush()
				start, run = at, run[:0]
			}
			var stretch []byte
			stretch, rest, _ = bytes.Cut(rest, gap)
			run = append(append(run, make([]byte, int(at-start)-len(run))...), bytes.TrimRight(stretch, "\x00")...)
		}
	})
	flush()
	return v
}
