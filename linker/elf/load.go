// Package elf reads ELF objects and archives into a link graph, and writes a linked graph as an executable.
//
// [Load] resolves its inputs against each other as a static linker does, and makes one graph of them
// all. Names and content in the graph point into the inputs, which are never written to.
package elf

import (
	"bytes"
	"container/heap"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/internal/par"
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
	_, ok := a.index[name]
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
}

// Objects is a set of loaded files.
type Objects struct {
	// Graph has every block and symbol, but no edges until ReadRelocations is called.
	// Its Arch is nil if no object was loaded.
	Graph   *graph.Graph
	objects []*object
}

type loader struct {
	Options
	graph       *graph.Graph
	objects     []*object
	globals     map[string]*graph.Symbol
	groups      map[string]struct{}
	needs       []need // every required reference, in order of first use
	duplicates  []error
	lastSection *graph.Section
	blocks      slab[graph.Block]
	symbols     slab[graph.Symbol]
}

type need struct {
	name string
	by   *graph.File
}

// Load reads every object, and the archive members that they need. Members are searched for in the
// order of the inputs, and then again until nothing changes, so the order of archives never
// causes an undefined symbol. A weak reference loads nothing.
func Load(inputs []*Input, options Options) (*Objects, error) {
	l := &loader{Options: options, graph: graph.New("", nil), groups: map[string]struct{}{}}
	var (
		errs     []error
		searches []*search
		offered  int
	)
	for _, in := range inputs {
		if in.IsArchive() {
			a, err := in.index()
			if err != nil {
				return nil, err
			}
			offered += len(a.index)
		}
	}
	l.globals = make(map[string]*graph.Symbol, offered/8)
	for _, name := range options.Needed {
		l.addGlobal(nil, &graph.Symbol{Name: name})
	}
	for _, in := range inputs {
		if in.IsArchive() {
			searches = append(searches, &search{archive: in.archive, loaded: map[int]bool{}})
			errs = append(errs, l.search(searches[len(searches)-1]))
		} else {
			errs = append(errs, l.add(&object{File: graph.File{Name: in.Name}, data: in.Data}))
		}
	}
	for before := -1; before != len(l.needs); {
		before = len(l.needs)
		for _, s := range searches {
			errs = append(errs, l.search(s))
		}
	}
	if err := errors.Join(append(errs, l.duplicates...)...); err != nil {
		return nil, err
	}
	if len(l.objects) > 0 {
		if l.graph.Name = l.objects[0].Name; len(l.objects) > 1 {
			l.graph.Name += fmt.Sprintf(" (and %d more)", len(l.objects)-1)
		}
	}
	return &Objects{Graph: l.graph, objects: l.objects}, nil
}

func (l *loader) add(o *object) error {
	err := o.open()
	if err == nil && l.Arch != nil && o.arch != l.Arch {
		err = fmt.Errorf("this object is for %s, and only %s can be used here", o.arch.Name, l.Arch.Name)
	}
	if err == nil && l.graph.Arch != nil && o.arch != l.graph.Arch {
		err = fmt.Errorf("this object is for %s, but %s is for %s", o.arch.Name, l.objects[0].Name, l.graph.Arch.Name)
	}
	if err == nil {
		l.graph.Arch = o.arch
		l.objects, l.graph.Files = append(l.objects, o), append(l.graph.Files, &o.File)
		if err = l.discardDuplicateGroups(o); err == nil {
			if err = l.addBlocks(o); err == nil {
				err = l.addSymbols(o)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o.Name, err)
	}
	return nil
}

// A search is the progress of one load through one archive.
type search struct {
	*archive
	seen   int // how many of the loader's needs were looked for
	loaded map[int]bool
	wanted wantedMembers
}

// wantedMembers is a heap in the order in which repeated sweeps through the archive would meet them.
// That is the order of GNU ld, and it decides the order of initialisers.
type wantedMembers []wantedMember

type wantedMember struct{ sweep, offset, need int }

func (w wantedMembers) Len() int      { return len(w) }
func (w wantedMembers) Swap(i, j int) { w[i], w[j] = w[j], w[i] }
func (w *wantedMembers) Push(x any)   { *w = append(*w, x.(wantedMember)) }

func (w wantedMembers) Less(i, j int) bool {
	return slices.Compare([]int{w[i].sweep, w[i].offset, w[i].need}, []int{w[j].sweep, w[j].offset, w[j].need}) < 0
}

func (w *wantedMembers) Pop() any {
	last := (*w)[len(*w)-1]
	*w = (*w)[:len(*w)-1]
	return last
}

func (l *loader) search(s *search) error {
	missing := func(name string) bool { return l.globals[name].Kind == graph.External }
	for at := (wantedMember{}); ; {
		for ; s.seen < len(l.needs); s.seen++ {
			name := l.needs[s.seen].name
			if offset, ok := s.index[name]; ok && missing(name) && (l.Elsewhere == nil || !l.Elsewhere(name)) {
				w := wantedMember{at.sweep, offset, s.seen}
				if offset < at.offset {
					w.sweep++
				}
				heap.Push(&s.wanted, w)
			}
		}
		if len(s.wanted) == 0 {
			return nil
		}
		at = heap.Pop(&s.wanted).(wantedMember)
		need := l.needs[at.need]
		if s.loaded[at.offset] || !missing(need.name) {
			continue
		}
		s.loaded[at.offset] = true
		m, err := s.member(at.offset)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		file := graph.File{Name: s.name + "(" + m.name + ")", LoadedFor: strings.Clone(need.name), NeededBy: need.by}
		if err := l.add(&object{File: file, data: m.data}); err != nil {
			return err
		}
	}
}

// ReadRelocations completes the graph. It is apart from Load so that objects which are never linked cost little.
func (o *Objects) ReadRelocations() error {
	const worthSharing = 4 << 20
	jobs, size := 1, 0
	for _, object := range o.objects {
		if size += len(object.data); size > worthSharing {
			jobs = 0
			break
		}
	}
	errs := make([]error, len(o.objects))
	par.For(jobs, len(o.objects), func(_, i int) {
		if err := o.objects[i].readRelocations(); err != nil {
			errs[i] = fmt.Errorf("%s: %w", o.objects[i].Name, err)
		}
	})
	if frames := o.Graph.Section(graph.EHFrame); frames != nil {
		for _, object := range o.objects {
			frames.Blocks = append(frames.Blocks, object.frames...)
		}
	}
	o.objects = nil
	return errors.Join(errs...)
}
