package elf_test

import (
	abi "debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// linkAgainst links a program that uses libseed.so, which clang and lld made from:
//
//	int __libc_start_main() { return 0; }
//	int outside(int x) __asm__("_Z7outsidei"); int outside(int x) { return x; }
//	int variable = 1; __thread int tls; extern int entry(); void *p = entry;
func linkAgainst(t *testing.T, library []byte) error {
	g := graph.New("main", x86.Arch)
	code := g.AddSection(".text", graph.Code).AddBlock(make([]byte, 8), 1)
	code.AddEdge(x86.PC32, 0, g.AddExternal("variable"), 0)
	code.AddEdge(x86.PLT32, 4, g.AddExternal("_Z7outsidei@V1"), 0)
	g.Define("entry", code, 0)
	_, err := linker.LinkExecutable([]*elf.Input{{Name: "main", Graph: g}, {Name: "libseed.so", Data: library}}, linker.ExecutableOptions{Main: "entry"})
	if err != nil && strings.Contains(err.Error(), "panicked") {
		t.Fatal(err)
	}
	return err
}

func FuzzSharedLibrary(f *testing.F) {
	f.Add(seed(f, "libseed.so"))
	f.Fuzz(func(t *testing.T, data []byte) { _ = linkAgainst(t, data) })
}

func TestNoDamagedLibraryCrashes(t *testing.T) {
	data := seed(t, "libseed.so")
	if err := linkAgainst(t, data); err != nil {
		t.Fatal(err)
	}
	for i, old := range data {
		if linkAgainst(t, data[:i]) == nil {
			t.Errorf("the library links when cut to %d bytes", i)
		}
		for _, data[i] = range []byte{old + 1, 0xff} {
			_ = linkAgainst(t, data)
		}
		data[i] = old
	}
}

// handMadeLibrary has some symbols that all have one long name and lie in one bucket, and needs some libraries of that name.
func handMadeLibrary(symbols, nameLength, needs int) []byte {
	const headers, word = 64 + 2*56, 8
	data := make([]byte, headers)
	put := func(words ...uint64) uint64 {
		start := len(data)
		for _, w := range words {
			data = binary.LittleEndian.AppendUint64(data, w)
		}
		return uint64(start)
	}
	names := put(slices.Repeat([]uint64{0x6161616161616161}, nameLength/word)...)
	table := put(make([]uint64, 3*(1+symbols))...)
	hash := put(1|1<<32, 0, 1) // a bucket, whose chain starts at symbol 1
	data = append(data, make([]byte, 4*symbols)...)
	data[hash+20+4*uint64(symbols-1)] = 1
	dynamic := put(uint64(abi.DT_STRTAB), names, uint64(abi.DT_STRSZ), uint64(nameLength+1), uint64(abi.DT_SYMTAB), table, uint64(abi.DT_GNU_HASH), hash)
	put(slices.Repeat([]uint64{uint64(abi.DT_NEEDED), 0}, needs)...)
	size := uint64(len(data))
	_, _ = binary.Encode(data, binary.LittleEndian, struct {
		abi.Header64
		Load, Dynamic abi.Prog64
	}{
		abi.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(abi.ET_DYN), Machine: uint16(abi.EM_X86_64), Phoff: 64, Phnum: 2},
		abi.Prog64{Type: uint32(abi.PT_LOAD), Filesz: size, Memsz: size},
		abi.Prog64{Type: uint32(abi.PT_DYNAMIC), Off: dynamic, Filesz: size - dynamic},
	})
	return data
}

func TestLimitsOfALibrary(t *testing.T) {
	manySegments := handMadeLibrary(1, 20_000, 0)
	binary.LittleEndian.PutUint16(manySegments[56:], 257)
	for want, data := range map[string][]byte{
		"<nil>":                      handMadeLibrary(100, 800, 100),
		"limit of 1024 symbols":      handMadeLibrary(1025, 8, 0),
		"64 times as long":           handMadeLibrary(1000, 4<<20, 0),
		"limit of 4096 bytes":        handMadeLibrary(1, 4104, 1),
		"257 program headers":        manySegments,
		"needs 5000 other libraries": handMadeLibrary(1, 8, 5000),
	} {
		if _, err := elf.OpenShared(&elf.Input{Name: "lib.so", Data: data}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
