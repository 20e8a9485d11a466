package link

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/linkcorpus"
	"github.com/tenon/tenon/tests/internal/wasi"
)

func TestCorpusLinksAsAnImage(t *testing.T) {
	for _, c := range linkcorpus.Cases(t) {
		image, err := linker.LinkImage(c.Open(t), linker.ImageOptions{Base: linkcorpus.MadeUpBase, Entry: "main", Outside: linkcorpus.MadeUp})
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
		} else if image.Entry-linkcorpus.MadeUpBase >= image.Graph.Layout.Segments[0].Size {
			t.Errorf("%s: main is at %#x, outside the code", c.Name, image.Entry)
		}
	}
}

// Here each object is a unit of its own, and archives are a generator.
func TestCorpusLinksInASession(t *testing.T) {
	for _, c := range linkcorpus.Cases(t) {
		if err := linkInSession(t.Context(), c.Open(t)); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func linkInSession(ctx context.Context, inputs []*elf.Input) error {
	memory := linker.NewBuffers(linkcorpus.MadeUpBase, 4096)
	session := linker.NewSession(linker.Options{Memory: memory, Threads: new(graph.StaticThreads)})
	main, outside := session.NewLibrary("main"), session.NewLibrary("outside")
	main.SetLinkOrder(linker.Search{Library: outside})
	main.AddGenerator(linker.Archives(main.Tracker, inputs...))
	outside.AddGenerator(func(_ context.Context, l *linker.Library, wanted []linker.Reference) error {
		symbols := make([]linker.Absolute, len(wanted))
		for i, r := range wanted {
			symbols[i].Name = r.Name
			if symbols[i].Address, _ = linkcorpus.MadeUp(r.Name); r.ThreadLocal {
				symbols[i].Definition = graph.Definition{Storage: graph.StaticModule{ID: 9}}
			}
		}
		return l.DefineAbsolute(symbols...)
	})
	for _, in := range inputs {
		if !in.IsArchive() {
			if err := main.AddObject(in.Name, in.Data); err != nil {
				return err
			}
		}
	}
	if _, err := main.Lookup(ctx, "main"); err != nil {
		return err
	}
	if err := session.Close(); err != nil || len(memory.Live()) > 0 {
		return fmt.Errorf("closing left %d allocations: %w", len(memory.Live()), err)
	}
	return nil
}

func TestWASIWritesTheSameImages(t *testing.T) {
	cases := linkcorpus.Cases(t)
	path, err := build.WASI(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	program, err := wasi.Wazero(read(t, path), wasi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if name, _, _ := strings.Cut(c.Name, "."); !strings.Contains(" sqlite zstd eh-pic tls-gd ifunc-nopic interwork-pie init-sections ", " "+name+" ") {
			continue
		}
		root, base := t.TempDir(), tenon.Address(linkcorpus.MadeUpBase)
		request := tenon.LinkRequest{Base: &base, Entry: "main", Define: map[string]tenon.Address{}}
		args := []string{"tenon", "link", "--base", base.String(), "--entry", "main", "--map", "map", "-o", "out"}
		inputs := c.Open(t)
		for _, in := range inputs {
			request.Inputs, args = append(request.Inputs, tenon.LinkInput{Name: in.Name, Data: in.Data}), append(args, in.Name)
			if err := os.WriteFile(filepath.Join(root, in.Name), in.Data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, err := linker.LinkImage(inputs, linker.ImageOptions{Base: uint64(base), Entry: "main", Outside: func(name string) (uint64, bool) {
			address, _ := linkcorpus.MadeUp(name)
			request.Define[name], args = tenon.Address(address), append(args, fmt.Sprintf("--define=%s=%d", name, address))
			return address, true
		}})
		if err != nil {
			t.Fatal(err)
		}
		want := mustLink(t, request, request.Inputs...)
		var wantMap bytes.Buffer
		if err := want.WriteMap(&wantMap); err != nil {
			t.Fatal(err)
		}
		if status, err := program(wasi.Process{Args: args, Root: root, Dir: "/", Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}); status != 0 || err != nil {
			t.Fatalf("%s: status %d, error %v", c.Name, status, err)
		}
		if !bytes.Equal(read(t, filepath.Join(root, "out")), want.Image) || !bytes.Equal(read(t, filepath.Join(root, "map")), wantMap.Bytes()) {
			t.Errorf("%s: the wasip1 build writes another image or map", c.Name)
		}
		checkWASIExecutable(t, program, root, c, request.Inputs)
	}
}

// checkWASIExecutable links inputs that are in root against the libraries that it copies there.
func checkWASIExecutable(t *testing.T, program wasi.Program, root string, c linkcorpus.Case, inputs []tenon.LinkInput) {
	arch := (&elf.Input{Data: inputs[0].Data}).Arch()
	for _, name := range append([]string{"libc.so.6", filepath.Base(crt.Loader(arch))}, c.Libraries...) {
		data := read(t, strings.TrimSpace(string(testenv.Run(t, nil, crt.Triple(arch)+"-gcc", "-print-file-name="+name))))
		inputs = append(inputs, tenon.LinkInput{Name: name, Data: data})
		if err := os.WriteFile(filepath.Join(root, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"tenon", "compile", "-o", "out"}
	for _, in := range inputs {
		args = append(args, in.Name)
	}
	want, err := tenon.LinkExecutable(tenon.ExecutableRequest{Inputs: inputs})
	if err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	status, err := program(wasi.Process{Args: args, Root: root, Dir: "/", Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	if status != 0 || err != nil || !bytes.Equal(read(t, filepath.Join(root, "out")), want) {
		t.Errorf("%s: the wasip1 build writes another executable: status %d, error %v", c.Name, status, err)
	}
}
