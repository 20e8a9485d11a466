package wasm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/symname"
	"github.com/tenon/tenon/linker/internal/ar"
	"github.com/tenon/tenon/linker/internal/names"
)

// A unit is an object that is part of the link.
type unit struct {
	*Object
	// links has what each of the object's symbols resolves to.
	links                        []*definition
	functions, segments, globals []piece
	// discarded marks the comdats that an earlier unit has, by Chunk.Comdat.
	discarded []bool
	// member says that the object came from an archive.
	member bool
	live   bool
}

// A piece is the linker's record of a function, a segment or a global.
type piece struct {
	live bool
	// place is the index in the output, or the address of a segment.
	place uint32
	// slot is a function's address, which is its place in the table, or 0.
	slot uint32
	name string
}

// A definition is what a name stands for. Without a unit it is undefined, and symbol is a reference to it.
type definition struct {
	unit   *unit
	symbol *Symbol
	// needed says that a reference is not weak.
	needed   bool
	reported bool
	// imported is an undefined function's place among the imports.
	imported piece
	// pointer is the global that holds the symbol's address, for position-independent code.
	pointer piece
}

type symbolTable struct {
	names   map[string]*definition
	units   []*unit
	comdats map[string]bool
	// fromHost is Options.Imports as a set.
	fromHost map[string]bool
	// wanted lists the names to look for in archives.
	wanted   []*definition
	archives []*archive
	// own is the unit of what the linker itself defines.
	own *unit
	// constructorCalls is the body of __wasm_call_ctors.
	constructorCalls body
}

func (l *linker) resolve(inputs []Input) {
	l.names, l.comdats = make(map[string]*definition, 512), map[string]bool{}
	l.fromHost = make(map[string]bool, len(l.Imports))
	for _, name := range l.Imports {
		l.fromHost[name] = true
	}
	for _, input := range inputs {
		if err := l.addInput(input); err != nil {
			l.fail(err)
		}
	}
	for _, name := range append([]string{l.entry()}, l.Exports...) {
		l.refer(&Symbol{Name: name, Flags: Undefined})
	}
	// A member that one name loads can define another, so the fallback waits until the archives have given all that they can.
	var missing []*definition
	for next, nextMissing := 0, 0; l.errors == nil; {
		if next < len(l.wanted) {
			d := l.wanted[next]
			if next++; d.unit == nil {
				if a := l.archiveOf(d.symbol.Name); a != nil {
					l.fetch(a.take, d, false)
				}
				missing = append(missing, d)
			}
		} else if nextMissing < len(missing) {
			d := missing[nextMissing]
			if nextMissing++; d.unit == nil && !l.isImport(d) && l.Fallback != nil {
				l.fetch(l.Fallback, d, true)
			}
		} else {
			break
		}
	}
	l.defineOwn()
}

func (l *linker) addInput(input Input) (err error) {
	if int64(len(input.Data)) > largestInput {
		return fmt.Errorf("%s: it has %d bytes, and the limit is %d", input.Name, len(input.Data), largestInput)
	}
	if ar.Is(input.Data) {
		a, err := openArchive(input.Name, input.Data)
		if err == nil {
			l.archives = append(l.archives, a)
		}
		return err
	}
	if input.Object == nil {
		if input.Object, err = readInput(input.Name, input.Data); err != nil {
			return err
		}
	}
	l.add(input.Object, false)
	return nil
}

func readInput(name string, data []byte) (*Object, error) {
	if !Is(data) {
		return nil, fmt.Errorf("%s: it is not a WebAssembly object; compile it with --target=wasm32-wasi, and without -flto", name)
	}
	return Read(name, data)
}

// archiveOf returns the first archive that defines a name, or nil.
func (l *linker) archiveOf(name string) *archive {
	key := names.KeyOf(name)
	for _, a := range l.archives {
		if _, ok := a.Find(key); ok {
			return a
		}
	}
	return nil
}

func (l *linker) isImport(d *definition) bool {
	return d.symbol.Kind == KindFunction && (d.symbol.Flags&Imported != 0 || l.fromHost[d.symbol.Name])
}

func (l *linker) fetch(take func(string) (*Object, error), d *definition, isFallback bool) {
	if o, err := take(d.symbol.Name); err != nil {
		l.fail(err)
	} else if o != nil && (!isFallback || !slices.ContainsFunc(l.units, func(u *unit) bool { return u.Object == o })) {
		l.add(o, isFallback).member = true
	}
}

func (l *linker) add(o *Object, isFallback bool) *unit {
	u := &unit{
		Object: o, links: make([]*definition, len(o.Symbols)), discarded: make([]bool, 1+len(o.Comdats)),
		functions: make([]piece, len(o.Functions)), segments: make([]piece, len(o.Segments)), globals: make([]piece, len(o.Globals)),
	}
	l.units = append(l.units, u)
	for i, name := range o.Comdats {
		u.discarded[i+1], l.comdats[name] = l.comdats[name], true
	}
	for i := range o.Symbols {
		switch s := &o.Symbols[i]; {
		case s.Flags&Local != 0:
			u.links[i] = &definition{unit: u, symbol: s}
		case s.Flags&Undefined != 0 || u.isDiscarded(s):
			u.links[i] = l.refer(s)
		case isFallback && l.isSupplied(s.Name):
			u.links[i] = l.refer(&Symbol{Name: s.Name, Kind: s.Kind, Flags: Undefined, Type: s.Type})
		default:
			u.links[i] = l.define(u, s)
		}
	}
	return u
}

// isSupplied reports whether the inputs or the host define a name.
func (l *linker) isSupplied(name string) bool {
	d := l.names[name]
	return d != nil && (d.unit != nil || l.isImport(d)) || l.archiveOf(name) != nil
}

func (u *unit) isDiscarded(s *Symbol) bool {
	switch {
	case s.Flags&(Undefined|absolute) != 0:
		return false
	case s.Kind == KindFunction:
		return u.discarded[u.Functions[s.Index].Comdat]
	}
	return s.Kind == KindData && u.discarded[u.Segments[s.Index].Comdat]
}

func (l *linker) lookup(s *Symbol) *definition {
	d := l.names[s.Name]
	if d == nil {
		d = &definition{symbol: s}
		l.names[s.Name] = d
	}
	return d
}

func (l *linker) refer(s *Symbol) *definition {
	d := l.lookup(s)
	if d.unit == nil && s.Flags&Imported != 0 && d.symbol.Flags&Imported == 0 {
		d.symbol = s
	}
	if s.Flags&Weak == 0 && !d.needed {
		d.needed = true
		l.wanted = append(l.wanted, d)
	}
	return d
}

func (l *linker) define(u *unit, s *Symbol) *definition {
	switch d := l.lookup(s); {
	case d.unit == nil, d.symbol.Flags&Weak != 0 && s.Flags&Weak == 0:
		d.unit, d.symbol = u, s
	case (d.symbol.Flags|s.Flags)&Weak == 0:
		l.fail(errors.New(symname.Demangle(s.Name) + " is defined twice: in " + d.unit.Name + " and in " + u.Name))
	}
	return l.names[s.Name]
}
