package link

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

func writeObject(t *testing.T, name string, g *graph.Graph) string {
	t.Helper()
	object, err := elf.WriteObject(g)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := elf.WriteObject(g); !bytes.Equal(object, again) {
		t.Error("writing a graph twice gave different objects")
	}
	segmentTable := object[28:32] // e_phoff
	if g.Arch.PointerSize == 8 {
		segmentTable = object[32:40]
	}
	if len(bytes.Trim(segmentTable, "\x00")) > 0 {
		t.Error("the object claims to have program headers")
	}
	return write(t, name, object)
}

func needX86Linux(t *testing.T) {
	if runtime.GOOS+runtime.GOARCH != "linuxamd64" {
		t.Skip("the test runs x86-64 Linux programs")
	}
}

// sharedGraph defines, in a comdat group, a function "answer" that returns n from an attached table.
// Its initialiser appends n to the digits of the common symbol "order".
func sharedGraph(n byte, priority uint16) *graph.Graph {
	g := graph.New("shared", x86.Arch)
	text, frames := g.AddSection(".text", graph.Code), g.AddSection(graph.EHFrame, graph.ReadOnly)
	table := g.AddSection(".rodata", graph.ReadOnly).AddBlock([]byte{n, 0, 0, 0}, 4)
	code := text.AddBlock([]byte{0x8b, 0x05, 0, 0, 0, 0, 0xc3}, 16) // mov table(%rip), %eax; ret
	code.AddEdge(x86.PC32, 2, table.At(0), -4)
	code.Group = "answer"
	code.Attach(table)
	answer := g.Define("answer", code, 0)
	answer.Linkage, answer.Protected = graph.Weak, true

	cie := frames.AddBlock([]byte{20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0}, 4)
	fde := frames.AddBlock([]byte{16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0}, 4)
	fde.AddEdge(graph.BackDelta32, 4, cie.At(0), 0)
	fde.AddEdge(x86.PC32, 8, answer, 0)
	code.Attach(fde)
	g.AddSection(".debug_addr", graph.Unloaded).AddBlock(make([]byte, 8), 1).AddEdge(x86.Pointer64, 0, answer, 0)

	order := g.AddCommon("order", 4*uint64(n), 4)
	start := text.AddBlock([]byte{
		0x6b, 0x05, 0, 0, 0, 0, 10, // imul $10, order(%rip), %eax
		0x83, 0xc0, n, // add $n, %eax
		0x89, 0x05, 0, 0, 0, 0, // mov %eax, order(%rip)
		0xc3,
	}, 16)
	start.AddEdge(x86.PC32, 2, order, -5)
	start.AddEdge(x86.PC32, 12, order, -4)
	g.AddInitializer(graph.InitArray, start.At(0), priority)
	g.AddSection("registry", graph.Writable).AddBlock([]byte{n}, 1).Keep = true
	return g
}

const sharedMain = `
#include <stdio.h>
extern int answer(void), order;
extern char __start_registry[], __stop_registry[];
int main(void) {
  printf("%d %d", answer(), order);
  for (char *p = __start_registry; p < __stop_registry; p++) printf(" %d", *p);
}`

func TestWrittenObjectsLinkWithOtherLinkers(t *testing.T) {
	needX86Linux(t)
	main := write(t, "main.c", []byte(sharedMain))
	objects := []string{writeObject(t, "a.o", sharedGraph(1, 65535)), writeObject(t, "b.o", sharedGraph(2, 200)), writeObject(t, "c.o", sharedGraph(3, 101))}
	for _, use := range []string{"--ld-path=" + testenv.Need(t, "ld.bfd"), "--ld-path=" + testenv.Need(t, "ld.lld-22")} {
		program := filepath.Join(t.TempDir(), "program")
		testenv.Run(t, nil, "clang-22", append([]string{use, "-Wl,--gc-sections,--fatal-warnings,-z,start-stop-gc", "-o", program, main}, objects...)...)
		if got, want := string(testenv.Run(t, nil, program)), "1 321 1 2 3"; got != want {
			t.Errorf("with %s the program printed %q, want %q", use, got, want)
		}
	}
}

// A graph must mean the same to the loader as the object that is written from it, any number of times.
func TestGraphsLoadAsTheirObjectsDo(t *testing.T) {
	var graphs, objects []*elf.Input
	for n := range byte(3) {
		g := sharedGraph(n+1, 300-uint16(n))
		graphs = append(graphs, &elf.Input{Name: "in", Graph: g})
		objects = append(objects, &elf.Input{Name: "in", Data: read(t, writeObject(t, "in.o", g))})
	}
	var images [][]byte
	for _, inputs := range [][]*elf.Input{objects, graphs, graphs, {graphs[0], objects[1], graphs[2]}} {
		image, err := linker.LinkImage(inputs, linker.ImageOptions{Base: 0x1000, Entry: "answer", Flat: true})
		if err != nil {
			t.Fatal(err)
		}
		var layout []byte
		for _, name := range []string{".rodata", graph.EHFrame, graph.InitArray, "registry", ".bss"} {
			layout = fmt.Appendf(layout, "%s %d, ", name, image.Graph.Section(name).Size)
		}
		if images = append(images, layout); !bytes.Equal(layout, images[0]) {
			t.Errorf("graphs gave %s\nand objects %s", layout, images[0])
		}
	}
}

// Real objects, merged and written as one, must still run, throw, and lead a debugger to their source.
func TestObjectsSurviveRewriting(t *testing.T) {
	needX86Linux(t)
	source := write(t, "throw.cpp", []byte(`extern "C" int printf(const char *, ...);
static thread_local int depth = 3;
struct Guard { ~Guard() { printf("%d ", depth); } };
inline void fall() { Guard g; if (depth-- == 0) throw 7; fall(); }
int main() { try { fall(); } catch (int n) { printf("caught %d", n); } }
`))
	in := compile(t, "g++ -g -gz -fPIC", source)
	objects, err := elf.Load([]*elf.Input{{Name: in.Name, Data: in.Data}}, elf.Options{Debug: true, Complete: true})
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, nil, "g++", "-Wl,--fatal-warnings", "-o", program, writeObject(t, "again.o", objects.Graph))
	if got, want := string(testenv.Run(t, nil, program)), "-1 -1 -1 -1 caught 7"; got != want {
		t.Errorf("the program printed %q, want %q", got, want)
	}
	if got := string(testenv.Run(t, nil, "llvm-symbolizer-22", "-e", program, "main")); !strings.Contains(got, "throw.cpp:5") {
		t.Errorf("main is at %q", got)
	}
}

func TestObjectWithManyGroups(t *testing.T) {
	g := graph.New("many", x86.Arch)
	var last *graph.Symbol
	for i := range 33000 {
		b := g.AddSection(".text", graph.Code).AddBlock([]byte{0xe9, 0, 0, 0, 0}, 1)
		if b.Group = "f" + strconv.Itoa(i); last != nil {
			b.AddEdge(x86.PLT32, 1, last, -4)
		}
		last = g.Define(b.Group, b, 0)
	}
	path := writeObject(t, "many.o", g)
	result := mustLink(t, tenon.LinkRequest{Entry: last.Name, Format: "bin"}, tenon.LinkInput{Name: "many.o", Data: read(t, path)})
	if result.Size != 5*33000 {
		t.Errorf("the image has %d bytes", result.Size)
	}
	testenv.Run(t, nil, "ld.lld-22", "-e", last.Name, "-o", path+".out", path)
}
