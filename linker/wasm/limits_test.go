package wasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	w "github.com/tenon/tenon/internal/wasmbin"
)

// repeated returns a section, or a subsection, with many copies of one entry.
func repeated(id byte, count int, entry ...byte) []byte {
	return (&w.Vector{Count: count, Bytes: bytes.Repeat(entry, count)}).AppendTo(nil, id)
}

func fileOf(symbols []byte, sections ...[]byte) []byte {
	return appendCustom(slices.Concat([]byte(w.Header), slices.Concat(sections...)), "linking", append([]byte{linkingVersion}, symbols...))
}

// overlappingArchive has an index of members that each lie in the one before. Each needs the next.
func overlappingArchive() []byte {
	header := func(name string, size int) []byte { return fmt.Appendf(nil, "%-48s%-10d`\n", name, size) }
	member := func(content []byte) []byte { return append(header("a.o/", len(content)), content...) }
	inner := member(append(Write(object("", "f")), appendCustom(nil, "filler", make([]byte, 1000))...))
	outer := member(appendCustom(Write(object("", "_start:f")), "inner", inner))
	const names, first = "_start\x00f\x00\x00", len(archiveMagic) + memberHeaderSize + 12 + 10
	var index []byte
	for _, n := range []int{2, first, first + len(outer) - len(inner)} {
		index = binary.BigEndian.AppendUint32(index, uint32(n))
	}
	return slices.Concat([]byte(archiveMagic), header("/", 12+len(names)), index, []byte(names), outer, outer[:len(outer)%2])
}

func TestInputsPastALimitAreRefused(t *testing.T) {
	types := repeated(w.SectionType, 1, w.FuncType, 0, 0)
	longImport := append(w.AppendName(w.AppendName(nil, "env"), strings.Repeat("x", 1000)), w.ExternFunction, 0)
	emptyRelocations := appendCustom(nil, "reloc.CODE", []byte{2, 0})
	sparse := object("sparse.o", "_start")
	sparse.Segments = slices.Repeat([]Segment{{Chunk: Chunk{Bytes: []byte{1}}, Size: 1, AlignLog: 15, Retain: true}}, 4000)

	halfOfComdats := repeated(subsectionComdats, mostEntries/2+1, 0, 0, 0)
	mismatched := object("mismatched.o", "_start:f"+strings.Repeat(",f", mostAdapters)+" f")
	mismatched.AdaptWidths = true
	for i := range mostAdapters + 1 { // each call has a type of its own
		mismatched.Symbols[i].Type.Params = strings.NewReplacer("0", "\x7f", "1", "\x7e").Replace(fmt.Sprintf("%014b", i))
	}
	mismatched.Functions[1].Type.Params = strings.Repeat("\x7e", 14)
	mismatched.Symbols[len(mismatched.Symbols)-1].Type = mismatched.Functions[1].Type

	for want, data := range map[string][]byte{
		"it has 1000001 entries, and the limit is 1000000": fileOf(nil, types, repeated(w.SectionFunction, mostEntries+1, 0)),
		"it has 4000001 symbols, and the limit is 4000000": fileOf(repeated(subsectionSymbols, mostSymbols+1, 0)),
		"it has 1000002 comdats":                           fileOf(slices.Concat(halfOfComdats, halfOfComdats)),
		"the limit is 10000 declarations":                  Write(mismatched),
		"more than 1000 parameters":                        fileOf(nil, repeated(w.SectionType, 1, w.AppendSignature(nil, Signature{Params: strings.Repeat("\x7f", 1001)})...)),
		"its symbols repeat":                               fileOf(repeated(subsectionSymbols, 100, 0, byte(Undefined), 0), types, repeated(w.SectionImport, 1, longImport...)),
		"second list of relocations": slices.Concat(
			fileOf(nil, types, repeated(w.SectionFunction, 1, 0), repeated(w.SectionCode, 1, 2, 0, w.End)), emptyRelocations, emptyRelocations),
		"more than 100000 sections":  fileOf(nil, bytes.Repeat(appendCustom(nil, "", nil), 100_000)),
		"its members overlap":        overlappingArchive(),
		"bytes of padding, to align": Write(sparse),
	} {
		if _, err := Link([]Input{{Name: "input", Data: data}}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The time for each function should not depend on how many there are.
func BenchmarkScale(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		chain := []string{"_start:f0"}
		for i := range n {
			chain = append(chain, fmt.Sprintf("f%d:f%d", i, (i+1)%n))
		}
		members := make([]*Object, len(chain))
		for i, definition := range chain {
			members[i] = object("a.o", definition)
		}
		for name, data := range map[string][]byte{"object": Write(object("", strings.Join(chain, " "))), "archive": archiveFile(members...)} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := Link([]Input{{Data: data}}, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
