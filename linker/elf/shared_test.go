package elf_test

import (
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
