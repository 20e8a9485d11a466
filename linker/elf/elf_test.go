package elf_test

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

var seedObjects = []string{"x86_64.o", "aarch64.o", "arm.o"}

func seed(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// link returns the error of linking data. It must be one that names a cause, and the input must stay as it was.
func link(t *testing.T, data []byte) error {
	inputs, before := []*elf.Input{{Name: "input", Data: data}}, bytes.Clone(data)
	// A few changed bytes can ask for a gigabyte of padding, which is legal, but slow.
	if objects, err := elf.Load(inputs, elf.Options{Needed: []string{"entry"}}); err == nil {
		for b := range objects.Graph.Blocks() {
			if b.Size > 1<<20 || b.Align > 1<<20 {
				return objects.Complete()
			}
		}
	}
	_, err := linker.LinkImage(inputs, linker.ImageOptions{
		Base: 0x400000, Entry: "entry", Outside: func(string) (uint64, bool) { return 0x300000, true },
	})
	if err != nil && strings.Contains(err.Error(), "panicked") {
		t.Fatal(err)
	}
	if !bytes.Equal(data, before) {
		t.Fatal("the link wrote to its input")
	}
	return err
}

func FuzzObject(f *testing.F) {
	for _, name := range seedObjects {
		f.Add(seed(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = link(t, data) })
}

func FuzzArchive(f *testing.F) {
	f.Add(seed(f, "seed.a")[8:])
	f.Add(member("#1/8", append([]byte("bsd.o\x00\x00\x00"), seed(f, "arm.o")...)))
	f.Fuzz(func(t *testing.T, members []byte) { _ = link(t, append([]byte("!<arch>\n"), members...)) })
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, name := range append(seedObjects, "seed.a") {
		data := seed(t, name)
		if err := link(t, data); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for size := range data {
			if link(t, data[:size]) == nil {
				t.Errorf("%s links when cut to %d bytes", name, size)
			}
		}
	}
}

func TestNoChangedByteCrashes(t *testing.T) {
	for _, name := range append(seedObjects, "seed.a") {
		data := seed(t, name)
		for i, old := range data {
			for _, changed := range []byte{old + 1, 0xff} {
				data[i] = changed
				_ = link(t, data)
			}
			data[i] = old
		}
	}
}

func member(name string, data []byte) []byte {
	out := append(fmt.Appendf(nil, "%-48s%-10d`\n", name, len(data)), data...)
	return append(out, "\n"[:len(data)%2]...)
}

func TestArchivesWithNoIndex(t *testing.T) {
	object := seed(t, "x86_64.o")
	for want, members := range map[string][][]byte{
		"lib.a(short.o)":                   {member("notes.txt/", []byte("odd")), member("short.o/", object)},
		"lib.a(a_name_of_many_letters.o)":  {member("//", []byte("a_name_of_many_letters.o/\n")), member("/0", object)},
		"lib.a(named the way of the BSDs)": {member("#1/28", append([]byte("named the way of the BSDs\x00\x00\x00"), object...))},
	} {
		archive := &elf.Input{Name: "lib.a", Data: append([]byte("!<arch>\n"), bytes.Join(members, nil)...)}
		objects, err := elf.Load([]*elf.Input{archive}, elf.Options{Needed: []string{"entry"}})
		if err != nil {
			t.Fatal(err)
		}
		if files := objects.Graph.Files; len(files) != 1 || files[0].Name != want || files[0].LoadedFor != "entry" || files[0].NeededBy != nil {
			t.Errorf("loaded %+v, want %s", files, want)
		}
	}
}

// Each archive needs the one before it, so all are searched once for each.
func TestMemoryGrowsWithTheNumberOfArchives(t *testing.T) {
	allocated := func(count int) uint64 {
		inputs := make([]*elf.Input, count)
		for i := range inputs {
			g := graph.New("a.o", x86.Arch)
			code := g.AddSection(".text", graph.Code).AddBlock(make([]byte, 4), 1)
			code.AddEdge(x86.PC32, 0, g.AddExternal(fmt.Sprint("f", i-1)), 0)
			g.Define(fmt.Sprint("f", i), code, 0)
			object, err := elf.WriteObject(g)
			if err != nil {
				t.Fatal(err)
			}
			inputs[i] = &elf.Input{Name: "lib.a", Data: append([]byte("!<arch>\n"), member("a.o/", object)...)}
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		objects, err := elf.Load(inputs, elf.Options{Needed: []string{fmt.Sprint("f", count-1)}})
		if runtime.ReadMemStats(&after); err != nil || len(objects.Graph.Files) != count {
			t.Fatal("not every member is loaded: ", err)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(100), allocated(1000); many > 20*few {
		t.Errorf("100 archives take %d bytes, and 1,000 take %d", few, many)
	}
}

func TestArchiveGenerator(t *testing.T) {
	memory := linker.NewBuffers(0x400000, 4096)
	session := linker.NewSession(linker.Options{Memory: memory, Threads: new(graph.StaticThreads)})
	library := session.NewLibrary("main")
	library.AddGenerator(linker.Archives(library.Tracker, &elf.Input{Name: "seed.a", Data: seed(t, "seed.a")}))
	for _, name := range []string{"_Z7outsidei", "__tls_get_addr", "__cxa_begin_catch", "__cxa_end_catch", "__gxx_personality_v0"} {
		if err := library.DefineAbsolute(linker.Absolute{Name: name, Definition: graph.Definition{Address: 0x1000}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, weak := range []bool{true, false} {
		found, err := session.Lookup(t.Context(), []linker.Search{{Library: library}}, linker.Reference{Name: "entry", Weak: weak})
		if _, ok := found["entry"]; err != nil || ok == weak {
			t.Errorf("a reference with Weak=%v found %v, with error %v", weak, found, err)
		}
	}
	if err := library.AddObject("again.o", seed(t, "x86_64.o")); err == nil || !strings.Contains(err.Error(), "seed.a(x86_64.o)") {
		t.Errorf("a second definition gave %v", err)
	}
}
