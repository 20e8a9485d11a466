// Package elf reads ELF objects, archives and shared libraries, and writes objects and executables.
//
// [Load] feeds its inputs to a [resolve.Table], which makes one graph of them all.
// Names and content in the graph point into the inputs, which are never written to.
package elf

import (
	"bytes"
	"cmp"
	abi "debug/elf"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/ar"
	"github.com/tenon/tenon/linker/internal/slab"
	"github.com/tenon/tenon/linker/resolve"
)

// An Input is an object, an archive, a shared library, or a graph that is not linked. It may be used for many loads, also at the same time.
type Input struct {
	Name  string
	Data  []byte
	Graph *graph.Graph // in place of Data; a load copies it

	// ReadMember returns a file that a thin archive names.
	ReadMember func(name string) ([]byte, error)
	// AsNeeded has a program load a shared library only if it uses one of its symbols.
	AsNeeded bool
	// LoadName is what the program asks the loader for, in place of Name, if the library has no soname or is Pinned.
	LoadName string
	Pinned   bool

	once    sync.Once
	archive *ar.Archive
	err     error
}

// firstHeader returns the start of the input, or of an archive's first object, if that is ELF.
func (in *Input) firstHeader() []byte {
	data := in.Data
	if in.IsArchive() {
		data = in.firstMember()
	}
	if len(data) < 64 || !bytes.HasPrefix(data, []byte(abi.ELFMAG)) {
		return nil
	}
	return data
}

// Arch returns the architecture that the input shows, or nil.
func (in *Input) Arch() (arch *graph.Arch) {
	if in.Graph != nil {
		return in.Graph.Arch
	}
	if header := in.firstHeader(); header != nil {
		arch, _ = architecture(header)
	}
	return arch
}

// Suits reports whether the input is for an architecture, or does not show what it is for.
func (in *Input) Suits(arch *graph.Arch) bool {
	return in.Graph == nil && in.firstHeader() == nil || in.Arch() == arch
}

// Options say what a load takes, besides its objects and the archive members that they need.
type Options struct {
	// Needed lists symbols to load members for, though no object refers to them.
	Needed []string
	// Elsewhere, if set, reports the symbols not to load members for.
	Elsewhere func(name string) bool
	// Arch, if set, is the only architecture to accept.
	Arch *graph.Arch
	// Shared accepts shared libraries. What one defines is not loaded from the archives that come after it.
	Shared bool
	// More, if set, is called when the inputs are used up, until it returns no more of them.
	More func(loaded *Objects) []*Input
	// Debug loads the .debug_* sections too.
	Debug bool
	// Complete has Load do the work of [Objects.Complete] too, on other cores while it goes on loading.
	Complete bool
}

// Objects is a set of loaded files.
type Objects struct {
	// Graph has every block and global symbol, but no edges or local symbols until it is completed.
	// Its Arch is nil if no object was loaded.
	Graph *graph.Graph
	// Shared lists the shared libraries, each once.
	Shared []*Shared
	// ARM has the build attributes of ARM objects.
	ARM arm.Attributes

	table      *resolve.Table
	incomplete []*object
	// The needs before this one are met, by the files or by the libraries in used.
	firstUnmet int
	used       map[*Shared]bool
}

// Lacks reports whether some required symbol is in none of the files or shared libraries.
func (o *Objects) Lacks() bool {
	for o.firstUnmet < len(o.table.Needs) && o.meets(&o.table.Needs[o.firstUnmet]) {
		o.firstUnmet++
	}
	return o.firstUnmet < len(o.table.Needs)
}

func (o *Objects) meets(need *resolve.Need) bool {
	if !need.Unmet() || graph.IsReserved(need.Symbol.Name) {
		return true
	}
	d, ok := FindShared(o.Shared, need.Symbol.Name)
	if ok {
		o.used[d.Library] = true
	}
	return ok
}

// Used returns the shared libraries that the program may load.
func (o *Objects) Used() []*Shared {
	for i := o.firstUnmet; i < len(o.table.Needs); i++ {
		o.meets(&o.table.Needs[i])
	}
	return slices.DeleteFunc(slices.Clone(o.Shared), func(s *Shared) bool { return s.Input.AsNeeded && !o.used[s] })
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
	loaded     *Objects
	searches   []*search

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
	loaded := &Objects{Graph: l.graph, table: l.table, used: map[*Shared]bool{}}
	l.loaded = loaded
	defer l.completion.tasks.Wait() // after an error too, nothing may go on reading the inputs
	l.indexAhead(inputs)
	for _, name := range l.Needed {
		l.table.Add(nil, &graph.Symbol{Name: name})
	}
	for len(inputs) > 0 {
		if err := l.addAll(inputs); err != nil {
			return nil, err
		}
		if inputs = nil; l.More != nil {
			inputs = l.More(loaded)
		}
	}
	if err := errors.Join(l.table.Duplicates...); err != nil {
		return nil, err
	}
	if files := l.graph.Files; len(files) > 0 {
		if l.graph.Name = files[0].Name; len(files) > 1 {
			l.graph.Name += fmt.Sprintf(" (and %d more)", len(files)-1)
		}
	}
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
	var errs []error
	note := func(err error) {
		if err != nil {
			errs = append(errs, err)
		}
	}
	for _, in := range inputs {
		switch {
		case in.Graph != nil:
			note(l.addGraph(in))
		case l.Shared && in.IsShared():
			note(l.addShared(in))
		case !in.IsArchive():
			note(l.add(&object{File: graph.File{Name: in.Name}, data: in.Data}))
		default:
			a, err := in.index()
			if err != nil {
				return err
			}
			s := &search{Archive: a, name: in.Name, earlier: l.loaded.Shared}
			l.searches = append(l.searches, s)
			note(l.search(s))
		}
	}
	for before := -1; before != len(l.table.Needs); {
		before = len(l.table.Needs)
		for _, s := range l.searches {
			note(l.search(s))
		}
	}
	return errors.Join(errs...)
}

// addShared lists a library, unless one of its name is there.
func (l *loader) addShared(in *Input) error {
	library, err := OpenShared(in)
	if err != nil {
		return err
	}
	if arch := cmp.Or(l.Arch, l.graph.Arch); arch != nil && arch != library.Arch {
		return fmt.Errorf("%s: this library is for %s, and the program for %s", in.Name, library.Arch.Name, arch.Name)
	}
	l.Arch = library.Arch
	for _, known := range l.loaded.Shared {
		if cmp.Or(known.Soname, known.Input.Name) == cmp.Or(library.Soname, in.Name) {
			if !in.AsNeeded {
				known.Input = in
			}
			return nil
		}
	}
	l.loaded.Shared = append(l.loaded.Shared, library)
	return nil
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
	if l.objects = append(l.objects, o); err == nil && o.arch == arm.Arch {
		l.readAttributes(o)
	}
	return err
}

func (l *loader) readAttributes(o *object) {
	const kindAttributes = 0x70000003 // SHT_ARM_ATTRIBUTES
	for i := range o.count {
		if o.sectionKind(i) == kindAttributes {
			h := o.section(i)
			content, _ := o.content(&h) // an object need have none
			l.loaded.ARM.Read(content)
		}
	}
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
