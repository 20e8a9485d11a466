package linker

import (
	"context"
	"slices"

	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// Flags describe a symbol of a library. The zero value is strong, exported data.
type Flags struct {
	Linkage     graph.Linkage
	Scope       graph.Scope
	Callable    bool
	ThreadLocal bool
	// SideEffectsOnly marks a name with no address. Looking it up links its unit and whatever the
	// unit's kept blocks, such as its initialisers, need. Code cannot refer to it.
	SideEffectsOnly bool
}

// A Promise is a symbol that a unit will define.
type Promise struct {
	Name string
	Flags
	Size  uint64 // needed only to merge common symbols
	Align uint32
}

// A Unit is code that is linked when one of its symbols is first looked up. It can be added once.
type Unit struct {
	Name     string
	Promises []Promise
	// Build returns the graph. The symbols that it defines, but for local ones, must be those promised.
	Build func(context.Context) (*graph.Graph, error)
	// ClaimExtra adds symbols that were not promised to the library, in place of failing.
	ClaimExtra bool
	// FlagsFromPromise overrides the graph's flags where they differ, in place of failing.
	FlagsFromPromise bool
	// Done, if set, is called once the session has no more use for the unit's input: when the unit
	// is linked, has failed, is removed, or cannot be added. Its buffers can then be reused.
	Done func()
}

// GraphUnit returns a unit that promises what a graph defines.
func GraphUnit(g *graph.Graph) *Unit {
	u := &Unit{Name: g.Name, Build: func(context.Context) (*graph.Graph, error) { return g, nil }}
	for _, s := range g.Symbols {
		if public(s) {
			u.Promises = append(u.Promises, promiseOf(s))
		}
	}
	return u
}

func public(s *graph.Symbol) bool { return s.Kind != graph.External && s.Scope != graph.Local }

func promiseOf(s *graph.Symbol) Promise {
	p := Promise{Name: s.Name, Size: s.Size, Flags: Flags{Linkage: s.Linkage, Scope: s.Scope, Callable: s.Callable, ThreadLocal: s.ThreadLocal}}
	if s.Block != nil {
		p.Align = s.Block.Align
	}
	return p
}

// ObjectUnit returns a unit for objects and the archive members that they need, which are
// resolved against each other as in a static link, and share one allocation.
func ObjectUnit(inputs []*elf.Input, options elf.Options) (*Unit, error) {
	objects, err := elf.Load(inputs, options)
	if err != nil {
		return nil, err
	}
	return LoadedUnit(objects), nil
}

// LoadedUnit returns a unit for objects, which it completes when it is linked.
func LoadedUnit(objects *elf.Objects) *Unit {
	u := GraphUnit(objects.Graph)
	u.Build = func(context.Context) (*graph.Graph, error) { return objects.Graph, objects.Complete() }
	return u
}

// AddObject adds a unit for one object file. The bytes must not change while it may still be linked.
func (t *Tracker) AddObject(name string, data []byte) error {
	u, err := ObjectUnit([]*elf.Input{{Name: name, Data: data}}, elf.Options{})
	if err != nil {
		return err
	}
	return t.Add(u)
}

// ArchiveUnit returns a unit of the members that define any required symbol in wanted, and of those
// that they need in turn, but for symbols that are defined elsewhere. It returns nil if there are none.
func ArchiveUnit(archives []*elf.Input, wanted []Reference, elsewhere func(name string) bool) (*Unit, error) {
	options := elf.Options{Elsewhere: elsewhere}
	for _, r := range wanted {
		if r.Weak || elsewhere(r.Name) {
			continue
		}
		for _, a := range archives {
			if offered, err := a.Offers(r.Name); err != nil {
				return nil, err
			} else if offered {
				options.Needed = append(options.Needed, r.Name)
				break
			}
		}
	}
	if options.Needed == nil {
		return nil, nil
	}
	return ObjectUnit(slices.DeleteFunc(slices.Clone(archives), func(in *elf.Input) bool { return !in.IsArchive() }), options)
}

// Archives returns a generator that loads members on demand, on behalf of a tracker of the same library.
func Archives(owner *Tracker, archives ...*elf.Input) Generator {
	return func(_ context.Context, library *Library, wanted []Reference) error {
		if owner.Removed() {
			return nil
		}
		u, err := ArchiveUnit(archives, wanted, library.Defines)
		if u == nil {
			return err
		}
		return owner.Add(u)
	}
}
