package wasm

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/wasmbin"
)

// object makes one from words like "f:g,h", which defines a function f that calls g and h. "~f" is weak.
func object(name, definitions string) *Object {
	o := &Object{Name: name}
	for definition := range strings.FieldsSeq(definitions) {
		own, callees, _ := strings.Cut(definition, ":")
		own, isWeak := strings.CutPrefix(own, "~")
		code := Chunk{Bytes: []byte{0}}
		for callee := range strings.FieldsFuncSeq(callees, func(r rune) bool { return r == ',' }) {
			code.Relocs = append(code.Relocs, Reloc{Kind: RelocFunction, Offset: uint32(len(code.Bytes) + 1), Index: uint32(len(o.Symbols))})
			code.Bytes = wasmbin.AppendPadded(append(code.Bytes, wasmbin.Call), 0)
			o.Symbols = append(o.Symbols, Symbol{Name: callee, Flags: Undefined, Module: "env", Field: callee})
		}
		code.Bytes = append(code.Bytes, wasmbin.End)
		o.Symbols = append(o.Symbols, Symbol{Name: own, Flags: SymbolFlags(flag(isWeak, uint32(Weak))), Index: uint32(len(o.Functions))})
		o.Functions = append(o.Functions, Function{Chunk: code})
	}
	return o
}

const archiveMagic, memberHeaderSize = "!<arch>\n", 60

// archiveFile has no index, as GNU ar writes none for WebAssembly.
func archiveFile(members ...*Object) []byte {
	data := []byte(archiveMagic)
	for _, o := range members {
		content := Write(o)
		data = append(fmt.Appendf(data, "%-48s%-10d`\n", o.Name+"/", len(content)), content...)
		data = append(data, "\n"[:len(content)%2]...)
	}
	return data
}

// functionNames lists the imports and functions of a module.
func functionNames(module []byte) string {
	sections, _ := wasmbin.Sections(module)
	r := wasmbin.Reader{Rest: sections[len(sections)-1].Content}
	r.Byte()
	r.Uint()
	var names []string
	for range r.Count() {
		r.Uint()
		names = append(names, r.Name())
	}
	return strings.Join(names, " ")
}

func TestWhatALinkKeeps(t *testing.T) {
	library := Input{Name: "lib.a", Data: archiveFile(object("b.o", "b:a"), object("a.o", "a spare:absent"), object("c.o", "c"))}
	builtIn := object("built in", "a:from_fallback from_fallback z:a")
	fallback := func(name string) (*Object, error) {
		if builtIn.defines(name) {
			return builtIn, nil
		}
		return nil, nil
	}
	for _, c := range []struct {
		name, main, other string
		options           Options
		want              string
	}{
		{"only what is reached", "_start:b unused:absent", "", Options{}, "_start b a"},
		{"an object before an archive", "_start:b", "b:own own", Options{}, "_start b own"},
		{"a strong definition before a weak one", "_start:f ~f:c", "f", Options{}, "_start f"},
		{"an archive before the fallback", "_start:z", "", Options{Fallback: fallback}, "_start z a"},
		{"an import", "_start:host", "", Options{Imports: []string{"host"}}, "host _start"},
		{"an export from an archive", "f", "", Options{Reactor: true, Exports: []string{"c"}}, "c _initialize __wasm_call_ctors"},
		{"undefined", "_start:spare", "", Options{}, "lib.a(a.o): undefined symbol absent, used by spare"},
		{"defined twice", "_start f", "f", Options{}, "f is defined twice: in main.o and in other.o"},
		{"an undefined export", "_start", "", Options{Exports: []string{"g"}}, "g is to be exported, and no input defines it"},
	} {
		inputs := []Input{library, {Object: object("main.o", c.main)}, {Name: "other.o", Data: Write(object("", c.other))}}
		module, err := Link(inputs, c.options)
		got := fmt.Sprint(err)
		if err == nil {
			got = functionNames(module)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// sample has one of each thing that an object can hold.
func sample() *Object {
	o := object("sample.o", "_start:helper ~helper constructor")
	o.Comdats, o.Functions[1].Comdat, o.Inits, o.AdaptWidths = []string{"helper"}, 1, []Init{{100, 3}}, true
	relocs := []Reloc{{Kind: RelocSlotData, Index: 2}, {Kind: RelocAddressData, Offset: 4, Index: 4, Addend: -3}}
	o.Segments = []Segment{{Chunk: Chunk{Bytes: make([]byte, 8), Relocs: relocs}, Name: ".data.x", Size: 12, AlignLog: 2, Retain: true}}
	o.Globals = []Global{{Type: wasmbin.I32, Init: []byte{wasmbin.I32Const, 1}}}
	o.Symbols = append(o.Symbols, Symbol{Name: "x", Kind: KindData, Size: 12}, Symbol{Name: "g", Kind: KindGlobal})
	return o
}

func TestAnObjectSurvivesItsFile(t *testing.T) {
	file := Write(sample())
	o, err := Read("sample.o", file)
	if err != nil || !bytes.Equal(Write(o), file) {
		t.Fatal("it changed: ", err)
	}
	direct, err := Link([]Input{{Object: sample()}}, Options{})
	if again, _ := Link([]Input{{Data: file}}, Options{}); err != nil || !bytes.Equal(direct, again) {
		t.Fatal("the file links differently: ", err)
	}
	if _, err := Read("program", direct); err == nil || !strings.Contains(err.Error(), "compile with -c") {
		t.Error(err)
	}
}

// A damaged input may link or not, but must not panic.
func FuzzLink(f *testing.F) {
	file := Write(sample())
	f.Add(archiveFile(sample(), object("other.o", "f:_start")))
	for at := range file {
		changed := bytes.Clone(file)
		changed[at] ^= 1 << (at % 8)
		f.Add(changed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if module, err := Link([]Input{{Name: "input", Data: data}}, Options{}); err == nil && !Is(module) {
			t.Error("the result is not a module")
		}
	})
}
