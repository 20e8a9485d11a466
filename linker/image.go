package linker

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// ImageOptions configure LinkImage.
type ImageOptions struct {
	Base  uint64 // the address of the first byte
	Entry string // the symbol to start at, which is the root for pruning
	// EntryOptional lets the entry be absent. Every symbol that is not local is then a root.
	EntryOptional bool
	// Flat asks for the bare bytes, with no header and no padding to pages, in place of an ELF executable.
	Flat bool
	// Defined gives symbols fixed addresses, which win over definitions in the inputs.
	Defined map[string]uint64
	// Outside, if set, is asked for the address of each symbol that is still undefined.
	// For a thread-local variable, in both, the number is its offset from the thread pointer.
	Outside func(name string) (address uint64, ok bool)
	// Keep names symbols and sections to keep, and to place first in this order.
	Keep []string
	// Target2 is the meaning of R_ARM_TARGET2, as for [arm.Attributes.Variant].
	Target2 string
	// BeforePrune, if set, sees the graph with all that the inputs have.
	BeforePrune func(*graph.Graph)
	// Trace is told of each relocation that is applied.
	Trace func(graph.Applied)
}

// An Image is a whole program, linked for one address.
type Image struct {
	Graph *graph.Graph // its names point into the inputs
	Entry uint64
	Bytes []byte
}

// LinkImage links objects and archives as a static linker does, and drops what the entry point and
// the initialisers do not reach.
func LinkImage(inputs []*elf.Input, options ImageOptions) (*Image, error) {
	objects, err := elf.Load(inputs, elf.Options{
		Needed:    append([]string{options.Entry}, options.Keep...),
		Elsewhere: func(name string) bool { _, ok := options.Defined[name]; return ok },
		Complete:  true,
	})
	if err != nil {
		return nil, err
	}
	g := objects.Graph
	if g.Arch == nil {
		return nil, fmt.Errorf("there is nothing to link: no input is an object, and no archive defines %s", options.Entry)
	}
	entry, err := chooseRoots(objects, &options)
	if err != nil {
		return nil, err
	}
	if g.Arch == arm.Arch {
		if g.Arch, err = objects.ARM.Variant(options.Target2); err != nil {
			return nil, err
		}
	}
	if err := keep(objects, options.Keep); err != nil {
		return nil, err
	}
	if options.BeforePrune != nil {
		options.BeforePrune(g)
	}
	g.DefineProgramBounds()
	if s := g.Section(graph.RelocatedData); s != nil && s.Lead == 0 {
		s.Use = graph.Writable // the start-up code of a static C library writes there
	}
	resolver, threads := fixedAddresses{&options}, new(graph.StaticThreads)
	// Static C libraries may lack this function. Most calls to it are relaxed away, but not ARM's.
	if s := objects.Global("__tls_get_addr"); s != nil && s.Kind == graph.External {
		if _, given := resolver.address(s.Name); !given {
			s.MoveTo(g.AddSection(graph.Stubs, graph.Code).AddCode(g.Arch.StaticGetAddress, nil, 0))
			threads.OffsetAsModule = true
		}
	}
	memory := NewBuffers(options.Base, 1)
	if !options.Flat {
		// The symbol table is appended to the image, which then need not be copied.
		memory.pageSize, memory.spare = g.Arch.PageSize, func() int { return elf.TrailerSize(g) }
		elf.ReserveHeader(g)
	}
	allocation, err := graph.Link(g, &graph.Config{
		Memory: memory, Resolver: resolver, Threads: threads, Trace: options.Trace, BeforePrune: []graph.Pass{graph.RelaxTLS},
		IndexFrames: !options.Flat && (objects.Global("dl_iterate_phdr") != nil || objects.Global("_dl_find_object") != nil),
		AfterAllocation: []graph.Pass{func(g *graph.Graph) error {
			if g.Layout.Address != options.Base {
				return fmt.Errorf("the base address %#x must be a multiple of %#x", options.Base, g.Layout.Align)
			}
			return nil
		}},
	})
	if err != nil {
		return nil, err
	}
	image := &Image{Graph: g, Entry: options.Base, Bytes: allocation.Bytes()}
	if entry != nil {
		image.Entry = entry.Address()
	}
	if !options.Flat {
		if image.Bytes, err = elf.Executable(g, image.Bytes, image.Entry, memory.pageSize); err != nil {
			return nil, err
		}
	}
	return image, nil
}

// chooseRoots applies the fixed addresses, and returns the entry symbol if there is one.
func chooseRoots(objects *elf.Objects, options *ImageOptions) (entry *graph.Symbol, err error) {
	g := objects.Graph
	for _, name := range slices.Sorted(maps.Keys(options.Defined)) {
		if s := objects.Global(name); s != nil {
			if address := options.Defined[name]; g.Arch.PointerSize == 4 && address >= 1<<32 {
				return nil, fmt.Errorf("the address %#x for %s does not fit in 32 bits", address, s)
			}
			s.MakeExternal()
		}
	}
	entry = objects.Global(options.Entry)
	if _, fixed := options.Defined[options.Entry]; fixed || entry.Kind != graph.External {
		entry.Keep = true
		return entry, nil
	}
	if !options.EntryOptional {
		return nil, errors.New("the entry symbol " + options.Entry + " is not defined")
	}
	for _, s := range g.Symbols {
		s.Keep = public(s)
	}
	return nil, nil
}

type fixedAddresses struct{ *ImageOptions }

func (f fixedAddresses) address(name string) (uint64, bool) {
	address, ok := f.Defined[name]
	if !ok && f.Outside != nil {
		return f.Outside(name)
	}
	return address, ok
}

func (f fixedAddresses) Locate(g *graph.Graph, externals []*graph.Symbol) (missing []*graph.Symbol, _ error) {
	for _, s := range externals {
		switch address, ok := f.address(s.Name); {
		case !ok:
			missing = append(missing, s)
		case s.ThreadLocal:
			g.Resolve(s, graph.Definition{Address: address, Storage: graph.StaticModule{}})
		default:
			g.Resolve(s, graph.Definition{Address: address})
		}
	}
	return missing, nil
}

func (fixedAddresses) Await(*graph.Graph, bool) error { return nil }
