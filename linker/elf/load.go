// Package elf reads ELF objects, archives and shared libraries, and writes objects and executables.
//
// [Load] feeds its inputs to a [resolve.Table], which makes one graph of them all.
// Names and content in the graph point into the inputs, which are never written to.
package elf

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/names"
	"github.com/tenon/tenon/linker/internal/slab"
	"github.com/tenon/tenon/linker/resolve"
)

// An Input is an object, an archive, or a graph that is not linked. It may be used for many loads, also at the same time.
type Input struct {
	Name  string
	Data  []byte
	Graph *graph.Graph // in place of Data; a load copies it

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
	_, ok := a.index.Find(names.KeyOf(name))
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
	// Debug loads the .debug_* sections too.
	Debug bool
	// Complete has Load do the work of [Objects.Complete] too, on other cores while it goes on loading.
	Complete bool
}

// Objects is a set of loaded files.
type Objects struct {
	// Graph has every block and global symbol, but no edges or local symbols until it is completed.
	// Its Arch is nil if no object was loaded.
	Graph      *graph.Graph
	table      *resolve.Table
	incomplete []*object
}

// Global returns the symbol that the files define or refer to under a name, or nil.
func (o *Objects) Global(name string) *graph.Symbol {
	return o.table.Lookup(name)
}

type loader struct {
	Options
	graph      *graph.Graph
	objects    []*object
	table      *resolve.Table
	completion completion

	blocks       slab.Of[graph.Block]
	blockTables  slab.Of[*graph.Block]
	symbolTables slab.Of[*graph.Symbol]
	flagTables   slab.Of[bool]
}

// Load reads every object, and the archive members that they need. Members are searched for in the
// order of the inputs, and then again until nothing changes, so the order of archives never
// causes an undefined symbol. A weak reference loads nothing.
func Load(inputs []*Input, options Options) (*Objects, error) {
	l := &loader{Options: options, graph: graph.New("", nil)}
	l.table = &resolve.Table{Graph: l.graph}
	defer l.completion.tasks.Wait() // after an error too, nothing may go on reading the inputs
	l.indexAhead(inputs)
	if err := l.addAll(inputs); err != nil {
		return nil, err
	}
	if files := l.graph.Files; len(files) > 0 {
		if l.graph.Name = files[0].Name; len(files) > 1 {
			l.graph.Name += fmt.Sprintf(" (and %d more)", len(files)-1)
		}
	}
	loaded := &Objects{Graph: l.graph, table: l.table}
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
				_, _ = in.index() // addAll gets the same error
			}
		})
	}
}

func (l *loader) addAll(inputs []*Input) error {
	for _, name := range l.Needed {
		l.table.Add(nil, &graph.Symbol{Name: name})
	}
	var errs []error
	var searches []*search
	for _, in := range inputs {
		if in.Graph != nil {
			errs = append(errs, l.addGraph(in))
			continue
		}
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
	for before := -1; before != len(l.table.Needs); {
		before = len(l.table.Needs)
		for _, s := range searches {
			errs = append(errs, l.search(s))
		}
	}
	return errors.Join(append(errs, l.table.Duplicates...)...)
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

func (l *loader) addGraph(in *Input) error {
	file := &graph.File{Name: in.Name}
	err := l.addFile(file, in.Graph.Arch)
	if err == nil {
		err = l.table.Merge(file, in.Graph, l.Debug)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	return nil
}

// admit opens an object, and lists it.
func (l *loader) admit(o *object) error {
	err := o.open()
	if err == nil {
		err = l.addFile(&o.File, o.arch)
	}
	l.objects = append(l.objects, o)
	return err
}

// addFile lists a file if its architecture suits.
func (l *loader) addFile(file *graph.File, arch *graph.Arch) error {
	switch {
	case arch == nil:
		return errors.New("the graph has no architecture")
	case l.Arch != nil && arch != l.Arch:
		return fmt.Errorf("this object is for %s, and only %s can be used here", arch.Name, l.Arch.Name)
	case l.graph.Arch != nil && arch != l.graph.Arch:
		return fmt.Errorf("this object is for %s, but %s is for %s", arch.Name, l.graph.Files[0].Name, l.graph.Arch.Name)
	}
	l.graph.Arch, l.graph.Files = arch, append(l.graph.Files, file)
	return nil
}
