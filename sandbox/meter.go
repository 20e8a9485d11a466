package sandbox

import (
	"errors"
	"slices"

	w "github.com/tenon/tenon/internal/wasmbin"
)

// Machine code cannot be interrupted, and wazero's own check calls Go on every turn of a loop,
// which makes code several times slower and misses recursion. So meter rewrites the module:
//
//	at each function and loop:  if (--fuel < 0) poll()
//	before a copy or a fill:    fuel -= length/64
//	poll:                       fuel = full; memory.grow(0); if (stop) unreachable
//
// memory.grow is there because wazero does it in Go, which lets the scheduler and the collector in.
// All that is added comes last in its section, so no index changes.

const (
	stopExport = "sandbox: stop"
	// startExport takes the place of a start section, which would run before anything could stop it.
	startExport = "sandbox: start"
	fullTank    = 50_000
)

// sectionOrder lists the sections as a module must.
var sectionOrder = []byte{
	w.SectionType, w.SectionImport, w.SectionFunction, w.SectionTable, w.SectionMemory, w.SectionTag, w.SectionGlobal,
	w.SectionExport, w.SectionStart, w.SectionElement, w.SectionDataCount, w.SectionCode, w.SectionData,
}

func meter(module []byte) ([]byte, error) {
	sections, err := w.Sections(module)
	if err != nil {
		return nil, err
	}
	var vectors [w.SectionTag + 1]w.Vector
	var names []byte
	var isSeen [w.SectionTag + 1]bool
	for _, s := range sections {
		r := w.Reader{Rest: s.Content}
		switch {
		case s.Name == "name":
			names = w.AppendSection(nil, w.SectionCustom, append(w.AppendName(nil, s.Name), s.Content...))
		case s.ID == w.SectionCustom:
		case s.ID > w.SectionTag || isSeen[s.ID]:
			return nil, errors.New("a section is unknown or repeated")
		case s.ID == w.SectionStart || s.ID == w.SectionDataCount: // one number, which is kept as the count
			isSeen[s.ID], vectors[s.ID].Count = true, int(r.Uint())
		default:
			isSeen[s.ID], vectors[s.ID] = true, w.Vector{Count: r.Count(), Bytes: slices.Clip(r.Rest)}
		}
		if r.Err != nil {
			return nil, r.Err
		}
	}
	if err := addMeter(&vectors, isSeen[w.SectionStart]); err != nil {
		return nil, err
	}
	out := append(make([]byte, 0, 2*len(module)), w.Header...)
	for _, id := range sectionOrder {
		if id == w.SectionDataCount && isSeen[id] {
			out = w.AppendSection(out, id, w.AppendUint(nil, vectors[id].Count))
		} else if id != w.SectionStart {
			out = vectors[id].AppendTo(out, id)
		}
	}
	return append(out, names...), nil
}

// added holds the indices of what meter adds.
type added struct{ fuel, stop, poll, charge uint32 }

func addMeter(v *[w.SectionTag + 1]w.Vector, hasStart bool) error {
	var imported [w.ExternTag + 1]int
	r := w.Reader{Rest: v[w.SectionImport].Bytes}
	for range v[w.SectionImport].Count {
		imported[min(r.Import().Kind, w.ExternTag)]++
	}
	if r.Err != nil {
		return r.Err
	}
	globals, functions := uint32(imported[w.ExternGlobal]+v[w.SectionGlobal].Count), uint32(imported[w.ExternFunction]+v[w.SectionFunction].Count)
	a := added{fuel: globals, stop: globals + 1, poll: functions, charge: functions + 1}
	code, err := a.instrument(v[w.SectionCode])
	if err != nil {
		return err
	}
	v[w.SectionCode] = code

	add := func(id byte, entry ...byte) { v[id].Add(append(v[id].Bytes, entry...)) }
	addFunction := func(t w.Signature, body []byte) {
		add(w.SectionFunction, w.AppendUint(nil, v[w.SectionType].Count)...)
		add(w.SectionType, w.AppendSignature(nil, t)...)
		add(w.SectionCode, w.AppendName(nil, body)...)
	}
	add(w.SectionGlobal, w.I64, 1, w.I64Const, 0, w.End)
	add(w.SectionGlobal, w.I32, 1, w.I32Const, 0, w.End)
	if imported[w.ExternMemory]+v[w.SectionMemory].Count == 0 {
		add(w.SectionMemory, 1, 0, 0)
	}
	add(w.SectionExport, w.AppendUint(append(w.AppendName(nil, stopExport), w.ExternGlobal), a.stop)...)
	if hasStart {
		add(w.SectionExport, w.AppendUint(append(w.AppendName(nil, startExport), w.ExternFunction), v[w.SectionStart].Count)...)
	}
	addFunction(w.Signature{}, slices.Concat(
		w.AppendInt([]byte{0, w.I64Const}, fullTank), with(w.GlobalSet, a.fuel), []byte{w.I32Const, 0, w.MemoryGrow, 0, w.Drop},
		with(w.GlobalGet, a.stop), []byte{w.If, w.NoResult, w.Unreachable, w.End, w.End}))
	addFunction(w.Signature{Params: "\x7f", Results: "\x7f"}, slices.Concat(
		[]byte{0}, with(w.GlobalGet, a.fuel), []byte{w.LocalGet, 0, w.I32Const, 6, w.I32ShrU, w.I64ExtendI32U, w.I64Sub},
		with(w.GlobalSet, a.fuel), []byte{w.LocalGet, 0, w.End}))
	return nil
}

func with(op byte, index uint32) []byte { return w.AppendUint([]byte{op}, index) }

func (a added) instrument(code w.Vector) (w.Vector, error) {
	check := slices.Concat(
		with(w.GlobalGet, a.fuel), []byte{w.I64Const, 1, w.I64Sub}, with(w.GlobalSet, a.fuel),
		with(w.GlobalGet, a.fuel), []byte{w.I64Const, 0, w.I64LtS, w.If, w.NoResult}, with(w.Call, a.poll), []byte{w.End})
	out := w.Vector{Bytes: make([]byte, 0, 2*len(code.Bytes))}
	var body []byte
	bodies := w.Reader{Rest: code.Bytes}
	for range code.Count {
		old := bodies.Bytes()
		r := w.Reader{Rest: old, Err: bodies.Err}
		for range r.Count() {
			r.Uint()
			r.Byte()
		}
		copied := len(old) - len(r.Rest)
		body = append(append(body[:0], old[:copied]...), check...)
		insert := func(at int, extra []byte) { body, copied = append(append(body, old[copied:at]...), extra...), at }
		for len(r.Rest) > 0 {
			start := len(old) - len(r.Rest)
			switch op, number := r.Instruction(); {
			case op == w.Loop:
				insert(len(old)-len(r.Rest), check)
			case op == w.PrefixMisc && (number == w.MemoryCopy || number == w.MemoryFill || number == w.MemoryInit):
				insert(start, with(w.Call, a.charge))
			case op == w.GlobalSet:
				// The original module is not validated, and must not be able to fill its own tank.
				if index := (&w.Reader{Rest: old[start+1:]}).Uint(); index >= a.fuel {
					r.Fail("there is no global %d", index)
				}
			}
		}
		if r.Err != nil {
			return out, r.Err
		}
		insert(len(old), nil)
		out.Add(w.AppendName(out.Bytes, body))
	}
	return out, nil
}
