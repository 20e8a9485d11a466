// Package elf reads ELF objects and archives into a link graph, and writes a linked graph as an executable.
//
// [Load] resolves its inputs against each other as a static linker does, and makes one graph of them
// all. Names and content in the graph point into the inputs, which are never written to.
package elf

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/tenon/tenon/linker/graph"
)

// An Input is an object or an archive. It may be used for many loads, also at the same time.
type Input struct {
	Name string
	Data []byte

	once    sync.Once
	archive *archive
	err     error
}

// IsArchive reports whether the input is an ar file.
func (in *Input) IsArchive() bool { return bytes.HasPrefix(in.Data, []byte(archiveMagic)) }

func (in *Input) index() (*archive, error) {
	in.once.Do(func() {
		if in.archive, in.err = openArchive(in.Name, in.Data); in.err != nil {
			in.err = fmt.Errorf("%s: %w", in.Name, in.err)
		}
	})
	return in.archive, in.err
}

// Offers reports whether the input is an archive with a member that defines a symbol.
func (in *Input) Offers(name string) (bool, error) {
	if !in.IsArchive() {
		return false, nil
	}
	a, err := in.index()
	if err != nil {
		return false, err
	}
	_, ok := a.index.find(keyOf(name))
	return ok, nil
}

// Options say what a load takes, besides its objects and the archive members that they need.
type Options struct {
	// Needed lists symbols to load members for, though no object refers to them.
	Needed []string
	// Elsewhere, if set, reports the symbols not to load members for.
	Elsewhere func(name string) bool
	// Arch, if set, is the only architecture to accept.
	Arch *graph.Arch
	// Complete has Load do the work of [Objects.Complete] too, on other cores while it goes on loading.
	Complete bool
}

// Objects is a set of loaded files.
type Objects struct {
	// Graph has every block and global symbol, but no edges or local symbols until it is completed.
	// Its Arch is nil if no object was loaded.
	Graph      *graph.Graph
	globals    nameTable[*graph.Symbol]
	incomplete []*object
}

// Global returns the symbol that the files define or refer to under a name, or nil.
func (o *Objects) Global(name string) *graph.Symbol {
	s, _ := o.globals.find(keyOf(name))
	return s
}

type loader struct {
	Options
	graph       *graph.Graph
	objects     []*object
	globals     nameTable[*graph.Symbol]
	groups      nameTable[struct{}]
	needs       []need // in order of first use
	duplicates  []error
	lastSection *graph.Section
	completion  completion

	blocks       slab[graph.Block]
	symbols      slab[graph.Symbol]
	blockTables  slab[*graph.Block]
	symbolTables slab[*graph.Symbol]
	flagTables   slab[bool]
}

// Load reads every object, and the archive members that they need. Members are searched for in the
// order of the inputs, and then again until nothing changes, so the order of archives never
// causes an undefined symbol. A weak reference loads nothing.
func Load(inputs []*Input, options Options) (*Objects, error) {
	l := &loader{Options: options, graph: graph.New("", nil)}
	defer l.completion.tasks.Wait() // after an error too, nothing may go on reading the inputs
	l.indexAhead(inputs)
	if err := l.resolve(inputs); err != nil {
		return nil, err
	}
	if len(l.objects) > 0 {
		if l.graph.Name = l.objects[0].Name; len(l.objects) > 1 {
			l.graph.Name += fmt.Sprintf(" (and %d more)", len(l.objects)-1)
		}
	}
	loaded := &Objects{Graph: l.graph, globals: l.globals}
	if !options.Complete {
		loaded.incomplete = l.objects
	} else if err := l.completion.finish(l.graph, l.objects); err != nil {
		return nil, err
	}
	return loaded, nil
}

// indexAhead has another core read the indexes of the archives that come later, if they are large.
func (l *loader) indexAhead(inputs []*Input) {
	const worthSharing = 8 << 20
	var archives []*Input
	size := 0
	for _, in := range inputs {
		if in.IsArchive() {
			archives, size = append(archives, in), size+len(in.Data)
		}
	}
	if size >= worthSharing && len(archives) > 1 {
		l.completion.tasks.Go(func() {
			for _, in := range archives[1:] {
				_, _ = in.index() // resolve gets the same error
			}
		})
	}
}

func (l *loader) resolve(inputs []*Input) error {
	for _, name := range l.Needed {
		l.addGlobal(nil, &graph.Symbol{Name: name})
	}
	var errs []error
	var searches []*search
	for _, in := range inputs {
		if !in.IsArchive() {
			errs = append(errs, l.add(&object{File: graph.File{Name: in.Name}, data: in.Data}))
			continue
		}
		a, err := in.index()
		if err != nil {
			return err
		}
		searches = append(searches, &search{archive: a, loaded: map[int]bool{}})
		errs = append(errs, l.search(searches[len(searches)-1]))
	}
	for before := -1; before != len(l.needs); {
		before = len(l.needs)
		for _, s := range searches {
			errs = append(errs, l.search(s))
		}
	}
	return errors.Join(append(errs, l.duplicates...)...)
}

func (l *loader) add(o *object) error {
	for _, step := range [...]func(*loader, *object) error{(*loader).admit, (*loader).discardDuplicateGroups, (*loader).addBlocks, (*loader).addGlobals} {
		if err := step(l, o); err != nil {
			return fmt.Errorf("%s: %w", o.Name, err)
		}
	}
	if l.Complete {
		l.completion.add(o)
	}
	return nil
}

// admit opens an object, and lists it if its architecture suits.
func (l *loader) admit(o *object) error {
	switch err := o.open(); {
	case err != nil:
		return err
	case l.Arch != nil && o.arch != l.Arch:
		return fmt.Errorf("this object is for %s, and only %s can be used here", o.arch.Name, l.Arch.Name)
	case l.graph.Arch != nil && o.arch != l.graph.Arch:
		return fmt.Errorf("this object is for %s, but %s is for %s", o.arch.Name, l.objects[0].Name, l.graph.Arch.Name)
	}
	l.graph.Arch = o.arch
	l.objects, l.graph.Files = append(l.objects, o), append(l.graph.Files, &o.File)
	return nil
}
