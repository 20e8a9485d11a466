package sandbox

import (
	"slices"

	"github.com/tenon/tenon/internal/leb"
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

// added holds the indices of what meter adds.
type added struct{ fuel, stop, poll, charge uint32 }

func (m *module) meter() error {
	globals := uint32(len(m.imports[w.ExternGlobal]) + m.sections[w.SectionGlobal].Count)
	functions := uint32(len(m.imports[w.ExternFunction]) + m.sections[w.SectionFunction].Count)
	a := added{fuel: globals, stop: globals + 1, poll: functions, charge: functions + 1}
	if err := m.rewriteCode(a.instrumenter()); err != nil {
		return err
	}
	addFunction := func(t w.Signature, body []byte) {
		m.add(w.SectionFunction, w.AppendUint(nil, m.sections[w.SectionType].Count)...)
		m.add(w.SectionType, w.AppendSignature(nil, t)...)
		m.add(w.SectionCode, w.AppendName(nil, body)...)
	}
	m.add(w.SectionGlobal, w.I64, 1, w.I64Const, 0, w.End)
	m.add(w.SectionGlobal, w.I32, 1, w.I32Const, 0, w.End)
	if len(m.imports[w.ExternMemory])+m.sections[w.SectionMemory].Count == 0 {
		m.add(w.SectionMemory, 1, 0, 0)
	}
	m.add(w.SectionExport, w.AppendUint(append(w.AppendName(nil, stopExport), w.ExternGlobal), a.stop)...)
	if m.has[w.SectionStart] {
		m.add(w.SectionExport, w.AppendUint(append(w.AppendName(nil, startExport), w.ExternFunction), m.sections[w.SectionStart].Count)...)
		m.has[w.SectionStart] = false
	}
	addFunction(w.Signature{}, slices.Concat(
		leb.AppendSigned([]byte{0, w.I64Const}, fullTank), with(w.GlobalSet, a.fuel), []byte{w.I32Const, 0, w.MemoryGrow, 0, w.Drop},
		with(w.GlobalGet, a.stop), []byte{w.If, w.NoResult, w.Unreachable, w.End, w.End}))
	addFunction(w.Signature{Params: "\x7f", Results: "\x7f"}, slices.Concat(
		[]byte{0}, with(w.GlobalGet, a.fuel), []byte{w.LocalGet, 0, w.I32Const, 6, w.I32ShrU, w.I64ExtendI32U, w.I64Sub},
		with(w.GlobalSet, a.fuel), []byte{w.LocalGet, 0, w.End}))
	return nil
}

func (a added) instrumenter() func([]byte, int, *w.Reader) []byte {
	check := slices.Concat(
		with(w.GlobalGet, a.fuel), []byte{w.I64Const, 1, w.I64Sub}, with(w.GlobalSet, a.fuel),
		with(w.GlobalGet, a.fuel), []byte{w.I64Const, 0, w.I64LtS, w.If, w.NoResult}, with(w.Call, a.poll), []byte{w.End})
	return func(out []byte, _ int, r *w.Reader) []byte {
		start := r.Rest
		for range r.Count() { // the locals
			r.Uint()
			r.Byte()
		}
		out = append(append(out, consumed(start, r)...), check...)
		for len(r.Rest) > 0 {
			start = r.Rest
			op, number := r.Instruction()
			if op == w.PrefixMisc && (number == w.MemoryCopy || number == w.MemoryFill || number == w.MemoryInit) {
				out = append(out, with(w.Call, a.charge)...)
			}
			switch out = append(out, consumed(start, r)...); op {
			case w.Loop:
				out = append(out, check...)
			case w.GlobalSet:
				// The original module is not validated, and must not be able to fill its own tank.
				if index := (&w.Reader{Rest: start[1:]}).Uint(); index >= a.fuel {
					r.Fail("there is no global %d", index)
				}
			}
		}
		return out
	}
}
