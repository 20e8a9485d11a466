package linker

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// executableBase is the address of an executable's first byte.
const executableBase = 0x400000

// ExecutableOptions configure LinkExecutable.
type ExecutableOptions struct {
	// Main is the function that the start-up code calls; "" means main.
	Main string
	// Arch, if set, is the only architecture to accept.
	Arch *graph.Arch
	// ExportAll lets libraries that the program opens see all its symbols that are not hidden.
	ExportAll bool
	// RunPaths are folders in which the loader looks for libraries before its own.
	RunPaths []string
	// System, if set, finds the libraries that a compiler's driver would add. It is asked for them
	// one at a time, until no symbol is undefined.
	System System
}

// A System finds the libraries of the machine that a program is for.
type System interface {
	// Library returns the file with a name such as libm.so.6 or libgcc.a, or nil if there is none.
	// If another library needs it, that is given.
	Library(name string, neededBy *elf.Input) *elf.Input
}

const cLibrary = "libc.so.6"

// usualLibraries are those that need no flag. glibc before 2.34 has some of its functions in the
// four that follow libatomic, and before 2.33 stat and its like in libc_nonshared.a.
func usualLibraries(arch *graph.Arch) []string {
	return []string{
		"libm.so.6", "libgcc_s.so.1", "libstdc++.so.6", path.Base(crt.Loader(arch)), "libatomic.so.1",
		"libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1", "libmvec.so.1", "libgcc.a", "libc_nonshared.a",
	}
}

// A program is the state of one call to LinkExecutable.
type program struct {
	ExecutableOptions
	started bool
	usual   []string // not yet asked for
}

// LinkExecutable links objects, archives, graphs and shared libraries into a Linux executable that
// loads glibc. It drops what the program cannot reach, and keeps symbols and debug information.
func LinkExecutable(inputs []*elf.Input, options ExecutableOptions) (*Image, error) {
	p := &program{ExecutableOptions: options}
	p.Main = cmp.Or(p.Main, "main")
	objects, err := elf.Load(inputs, elf.Options{Needed: []string{p.Main}, Arch: p.Arch, Shared: true, More: p.more, Debug: true, Complete: true})
	if err != nil {
		return nil, err
	}
	g := objects.Graph
	if err := p.checkEntry(objects); err != nil {
		return nil, err
	}
	entry := objects.Global(crt.Start)
	entry.Keep = true

	dynamic := &elf.Dynamic{Loader: crt.Loader(g.Arch), Libraries: objects.Shared, RunPath: strings.Join(p.RunPaths, ":")}
	dynamic.Exports = p.exports(objects)
	memory := NewBuffers(executableBase, g.Arch.PageSize)
	memory.spare = func() int { return elf.TrailerSize(g) }
	config := &graph.Config{
		Memory: memory, Threads: new(graph.StaticThreads), IndexFrames: true,
		BeforePrune: []graph.Pass{crt.JoinPieces, graph.RelaxTLS},
	}
	dynamic.Configure(g, config)
	elf.KeepNotes(g)
	elf.ReserveHeader(g)
	allocation, err := graph.Link(g, config)
	if err != nil {
		return nil, Advise(err)
	}
	image := &Image{Graph: g, Entry: entry.Address()}
	image.Bytes, err = elf.Executable(g, allocation.Bytes(), image.Entry, g.Arch.PageSize)
	return image, err
}

// more returns the next inputs that a compiler's driver would have added.
func (p *program) more(loaded *elf.Objects) (inputs []*elf.Input) {
	arch := loaded.Graph.Arch
	if arch == nil {
		return nil
	}
	if !p.started {
		p.started, p.usual = true, usualLibraries(arch)
		if in := p.library(loaded, cLibrary); in != nil {
			inputs = append(inputs, in)
		}
		runtime := crt.Runtime(arch, p.Main, loaded.Global)
		return append(inputs, &elf.Input{Name: runtime.Name, Graph: runtime})
	}
	for len(p.usual) > 0 && loaded.Lacks() {
		name := p.usual[0]
		p.usual = p.usual[1:]
		if in := p.library(loaded, name); in != nil {
			return []*elf.Input{{Name: in.Name, Data: in.Data, AsNeeded: true}}
		}
	}
	return nil
}

// library returns one of the system's libraries, unless it is loaded already.
func (p *program) library(loaded *elf.Objects, name string) *elf.Input {
	if p.System == nil || slices.ContainsFunc(loaded.Shared, func(s *elf.Shared) bool { return s.Soname == name }) {
		return nil
	}
	return p.System.Library(name, nil)
}

func (p *program) checkEntry(objects *elf.Objects) error {
	main, start, libc := objects.Global(p.Main), objects.Global(crt.Start), objects.Global(crt.LibcStart)
	if start != nil && start.Block != nil && libc == nil {
		return nil // the program starts itself
	}
	_, inLibrary := elf.FindShared(objects.Shared, p.Main)
	if start == nil || !inLibrary && (main.Block == nil || main.Block.Section.Use != graph.Code) {
		return fmt.Errorf("no input defines a function %s", p.Main)
	}
	if libc != nil && libc.Block != nil {
		return fmt.Errorf("%s is part of a static C library, and this program would load the shared one too; use tenon link, with crt1.o", libc.Block.File.Name)
	}
	if _, ok := elf.FindShared(objects.Shared, crt.LibcStart); !ok {
		return fmt.Errorf("found no glibc for %s: give %s as an input, or the folder that has it with -L or --sysroot", objects.Graph.Arch.Name, cLibrary)
	}
	return nil
}

// exports returns the symbols that the loader must see.
func (p *program) exports(objects *elf.Objects) []*graph.Symbol {
	g, libraries := objects.Graph, p.withDependencies(objects.Used())
	// A garbage collector in a library finds the program's data by these.
	var bounds []*graph.Symbol
	for _, library := range libraries {
		for name := range library.References {
			if !graph.IsProgramBound(name) || slices.ContainsFunc(bounds, func(s *graph.Symbol) bool { return s.Name == name }) {
				continue
			}
			if s := objects.Global(name); s == nil {
				bounds = append(bounds, g.AddExternal(name))
			} else if s.Kind == graph.External {
				bounds = append(bounds, s)
			}
		}
	}
	exports := objects.Exports(libraries, p.ExportAll)
	g.DefineProgramBounds()
	return append(exports, bounds...)
}

// withDependencies adds the libraries that the loader will bring in for these, as far as they can be found.
func (p *program) withDependencies(libraries []*elf.Shared) []*elf.Shared {
	seen := map[string]bool{}
	for _, library := range libraries {
		// The loader itself refers to nothing that the C library does not.
		seen[library.Soname], seen[path.Base(crt.Loader(library.Arch))] = true, true
	}
	for i := 0; i < len(libraries) && p.System != nil; i++ {
		for _, name := range libraries[i].Needs {
			if seen[name] {
				continue
			}
			seen[name] = true
			if in := p.System.Library(name, libraries[i].Input); in != nil {
				if library, err := elf.OpenShared(in); err == nil {
					libraries = append(libraries, library)
				}
			}
		}
	}
	return libraries
}

// Advise says, in each report of an undefined symbol that a compiler's own library has, which one that is.
func Advise(err error) error {
	switch e := err.(type) { // it visits every error of the tree
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			_ = Advise(inner)
		}
	case *graph.UndefinedError:
		starts := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(e.Name, p) })
		}
		switch {
		case starts("__aarch64_", "__aeabi_", "__gnu_", "__cpu_", "__sync_", "__bid", "__morestack", "__div", "__udiv", "__mod", "__umod", "__mul", "__fix", "__float"):
			e.Advice = "this is a compiler helper: add libgcc.a, which gcc -print-libgcc-file-name finds"
		case starts("__atomic_"):
			e.Advice = "add the shared library libatomic.so.1"
		case slices.Contains([]string{"stat", "fstat", "lstat", "fstatat", "mknod", "mknodat"}, strings.TrimSuffix(e.Name, "64")):
			e.Advice = "add libc_nonshared.a, which gcc -print-file-name=libc_nonshared.a finds"
		}
	}
	return err
}
