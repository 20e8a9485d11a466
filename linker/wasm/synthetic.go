package wasm

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/wasmbin"
)

// Names that the linker defines, or looks for.
const (
	functionTable   = "__indirect_function_table"
	runConstructors = "__wasm_call_ctors"
	runDestructors  = "__wasm_call_dtors"
)

// defineOwn makes the unit of the linker's own symbols. They are weak, and their values come with the layout.
func (l *linker) defineOwn() {
	var d *definition
	l.constructorCalls, d = newBody(runConstructors, Signature{})
	d.symbol.Flags = Weak
	l.define(d.unit, d.symbol)

	o := &Object{Name: "the linker", Symbols: []Symbol{{Name: functionTable, Kind: KindTable, Flags: Weak}}}
	// With one thread and one module, the three bases are 0 and what is relative to them is absolute.
	for i, name := range []string{StackPointer, "__memory_base", "__table_base", "__tls_base"} {
		o.Globals = append(o.Globals, Global{Type: wasmbin.I32, Mutable: true, Init: []byte{wasmbin.I32Const, 0}})
		o.Symbols = append(o.Symbols, Symbol{Name: name, Kind: KindGlobal, Flags: Weak, Index: uint32(i)})
	}
	for _, name := range []string{"__stack_low", "__stack_high", "__global_base", "__dso_handle", "__data_end", "__heap_base", "__heap_end"} {
		o.Symbols = append(o.Symbols, Symbol{Name: name, Kind: KindData, Flags: Weak | absolute})
	}
	l.own = l.add(o, false)
}

// A body is the code of a function that the linker makes. It calls definitions, through symbols that it adds to a unit of its own.
type body struct {
	*unit
}

func newBody(name string, t Signature) (body, *definition) {
	o := &Object{Name: "the linker", Functions: []Function{{Type: t, Chunk: Chunk{Bytes: []byte{0}}}}}
	u := &unit{Object: o, functions: make([]piece, 1), member: true}
	return body{u}, &definition{unit: u, symbol: &Symbol{Name: name, Type: t}}
}

func (b body) emit(code ...byte) { b.Functions[0].Bytes = append(b.Functions[0].Bytes, code...) }

func (b body) call(d *definition) {
	f := &b.Functions[0]
	f.Relocs = append(f.Relocs, Reloc{Kind: RelocFunction, Offset: uint32(len(f.Bytes) + 1), Index: uint32(len(b.links))})
	b.Symbols, b.links = append(b.Symbols, Symbol{Name: d.symbol.Name, Type: d.symbol.Type}), append(b.links, d)
	f.Bytes = wasmbin.AppendPadded(append(f.Bytes, wasmbin.Call), 0)
}

// callAll makes the function call others in turn, and drop their results.
func (b body) callAll(callees []*definition) {
	for _, callee := range callees {
		b.call(callee)
		b.Symbols[len(b.Symbols)-1].Type.Params = "" // one that takes arguments is then reported
		for range len(callee.symbol.Type.Results) {
			b.emit(wasmbin.Drop)
		}
	}
	b.emit(wasmbin.End)
}

// constructors returns the constructors of the live units, in the order that they run.
func (l *linker) constructors() []*definition {
	type entry struct {
		priority uint32
		*definition
	}
	var entries []entry
	for _, u := range l.units {
		for _, init := range u.Inits {
			if d := u.links[init.Symbol]; u.live && d.unit != nil && !u.isDiscarded(&u.Symbols[init.Symbol]) {
				entries = append(entries, entry{init.Priority, d})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.priority, b.priority) })
	list := make([]*definition, len(entries))
	for i, e := range entries {
		list[i] = e.definition
	}
	return list
}

// trap returns the function that stands for an undefined weak one.
func trap(s *Symbol) *definition {
	b, d := newBody("undefined weak "+s.Name, s.Type)
	b.emit(wasmbin.Unreachable, wasmbin.End)
	return d
}

// adapter returns a function of the type t that calls another, or nil if they differ in more than the widths of integers.
// It extends by sign, which is right for a negative result and for any size below 2 GiB.
func adapter(t Signature, callee *definition) *definition {
	own := callee.symbol.Type
	if len(t.Params) != len(own.Params) || len(t.Results) != len(own.Results) || len(t.Results) > 1 {
		return nil
	}
	b, d := newBody(callee.symbol.Name+" "+t.String(), t)
	convert := func(from, to byte) {
		switch {
		case from == wasmbin.I64 && to == wasmbin.I32:
			b.emit(wasmbin.I32WrapI64)
		case from == wasmbin.I32 && to == wasmbin.I64:
			b.emit(wasmbin.I64ExtendI32S)
		case from != to:
			d = nil
		}
	}
	for i := range len(t.Params) {
		b.emit(wasmbin.AppendUint([]byte{wasmbin.LocalGet}, i)...)
		convert(t.Params[i], own.Params[i])
	}
	b.call(callee)
	if t.Results != "" {
		convert(own.Results[0], t.Results[0])
	}
	b.emit(wasmbin.End)
	return d
}
