package sandbox

import (
	"errors"
	"slices"

	w "github.com/tenon/tenon/internal/wasmbin"
)

// A module is a program taken apart into sections, to be rewritten before wazero gets it. It has not been validated.
type module struct {
	// sections is by ID. Those that are one number, the start and the data count, have it as their Count.
	sections [w.SectionTag + 1]w.Vector
	has      [w.SectionTag + 1]bool
	imports  [w.ExternTag + 1][]w.Import
	// names is the only custom section that is kept.
	names []byte
}

// sectionOrder lists the sections as a module must.
var sectionOrder = []byte{
	w.SectionType, w.SectionImport, w.SectionFunction, w.SectionTable, w.SectionMemory, w.SectionTag, w.SectionGlobal,
	w.SectionExport, w.SectionStart, w.SectionElement, w.SectionDataCount, w.SectionCode, w.SectionData,
}

func isOneNumber(id byte) bool { return id == w.SectionStart || id == w.SectionDataCount }

func decodeModule(data []byte) (*module, error) {
	sections, err := w.Sections(data)
	if err != nil {
		return nil, err
	}
	m := new(module)
	for _, s := range sections {
		r := w.Reader{Rest: s.Content}
		switch {
		case s.Name == "name":
			m.names = w.AppendSection(nil, w.SectionCustom, append(w.AppendName(nil, s.Name), s.Content...))
		case s.ID == w.SectionCustom:
		case s.ID > w.SectionTag || m.has[s.ID]:
			return nil, errors.New("a section is unknown or repeated")
		case isOneNumber(s.ID):
			m.has[s.ID], m.sections[s.ID].Count = true, int(r.Uint())
		default:
			m.has[s.ID], m.sections[s.ID] = true, w.Vector{Count: r.Count(), Bytes: slices.Clip(r.Rest)}
		}
		if r.Err != nil {
			return nil, r.Err
		}
	}
	return m, m.each(w.SectionImport, func(r *w.Reader) {
		if i := r.Import(); r.Err == nil {
			m.imports[i.Kind] = append(m.imports[i.Kind], i)
		}
	})
}

// each has a function read each entry of a section.
func (m *module) each(id byte, read func(*w.Reader)) error {
	r := w.Reader{Rest: m.sections[id].Bytes}
	for n := 0; n < m.sections[id].Count && r.Err == nil; n++ {
		read(&r)
	}
	return r.Err
}

func (m *module) add(id byte, entry ...byte) {
	m.sections[id].Add(append(m.sections[id].Bytes, entry...))
}

// rewriteCode replaces each function's body with what rewrite, given its number and a reader of it, appends to a buffer.
func (m *module) rewriteCode(rewrite func(out []byte, n int, body *w.Reader) []byte) error {
	code := w.Vector{Bytes: make([]byte, 0, len(m.sections[w.SectionCode].Bytes)*5/4)}
	var out []byte
	err := m.each(w.SectionCode, func(r *w.Reader) {
		body := w.Reader{Rest: r.Bytes()}
		if out = rewrite(out[:0], code.Count, &body); body.Err != nil {
			r.Fail("function %d: %w", code.Count, body.Err)
		}
		code.Add(w.AppendName(code.Bytes, out))
	})
	m.sections[w.SectionCode] = code
	return err
}

// initialMemory returns the bytes of memory that the module starts with.
func (m *module) initialMemory() uint64 {
	_, pages := (&w.Reader{Rest: m.sections[w.SectionMemory].Bytes}).Limits()
	return uint64(pages) * w.PageSize
}

func (m *module) encode() []byte {
	out := []byte(w.Header)
	for _, id := range sectionOrder {
		if !isOneNumber(id) {
			out = m.sections[id].AppendTo(out, id)
		} else if m.has[id] {
			out = w.AppendSection(out, id, w.AppendUint(nil, m.sections[id].Count))
		}
	}
	return append(out, m.names...)
}

// with returns an instruction that has one index.
func with(op byte, index uint32) []byte { return w.AppendUint([]byte{op}, index) }

// consumed returns what a reader has read since it had before.
func consumed(before []byte, r *w.Reader) []byte { return before[:len(before)-len(r.Rest)] }
