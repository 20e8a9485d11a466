package wasm

import (
	"cmp"
	"fmt"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/symname"
)

// reached is what the program keeps.
type reached struct {
	// queue holds the live chunks whose relocations are yet to be followed.
	queue     []liveChunk
	liveUnits []*unit
	imports   []*definition
	// table lists the functions whose addresses are taken, from slot 1.
	table []*piece
	// pointers lists the symbols whose addresses are in globals.
	pointers []*definition
	exports  []export
	exported map[string]*definition
	// standIns has the adapters and the traps.
	standIns map[standIn]*definition
	adapters int
}

type liveChunk struct {
	*unit
	chunk *Chunk
	name  string
}

type export struct {
	name string
	*definition
}

type standIn struct {
	callee *definition
	as     Signature
}

func (l *linker) mark() {
	l.exported, l.standIns = map[string]*definition{}, map[standIn]*definition{}
	entry := l.names[l.entry()]
	for _, name := range append([]string{l.entry()}, l.Exports...) {
		if d := l.names[name]; d.unit != nil {
			l.export(name, d)
		} else if name != l.entry() || !l.Reactor {
			l.fail(fmt.Errorf("%s is to be exported, and no input defines it", name))
		}
	}
	l.export(StackPointer, l.names[StackPointer]) // a host reads it to recognise a stack overflow
	for _, u := range l.units {
		if !u.member {
			l.markUnit(u)
		}
	}
	l.follow()

	// Only now is it known which constructors there are, and whether anything calls them.
	own := l.names[runConstructors]
	if own.unit != l.constructorCalls.unit || l.errors != nil {
		return
	}
	constructors := l.constructors()
	l.constructorCalls.callAll(constructors)
	if own.function().live {
		l.queue = append(l.queue, liveChunk{own.unit, &own.unit.Functions[0].Chunk, runConstructors})
	} else {
		l.wrapEntry(entry, own, len(constructors) > 0)
	}
	l.follow()
}

// wrapEntry exports an entry point that runs the constructors and destructors, for start-up code that does not.
func (l *linker) wrapEntry(entry, constructors *definition, hasConstructors bool) {
	calls := []*definition{constructors}
	if entry.unit != nil {
		calls = append(calls, entry)
	}
	if d := l.names[runDestructors]; d != nil && d.unit != nil && !l.Reactor {
		calls = append(calls, d)
	} else if !hasConstructors && entry.unit != nil {
		return
	}
	b, wrapper := newBody(l.entry(), Signature{})
	b.callAll(calls)
	if entry.unit == nil {
		l.export(l.entry(), wrapper)
		return
	}
	l.exports[0].definition = wrapper
	l.markDefinition(wrapper)
}

func (l *linker) export(name string, d *definition) {
	switch other := l.exported[name]; {
	case other == d:
	case other != nil || name == memoryExport:
		l.fail(fmt.Errorf("%s: cannot export %s, as another export has that name", d.unit.Name, name))
	case d.symbol.Kind == KindTag:
		l.fail(fmt.Errorf("%s: cannot export the exception tag %s", d.unit.Name, name))
	default:
		l.exported[name] = d
		l.exports = append(l.exports, export{name, d})
		l.markDefinition(d)
		if d.symbol.Kind == KindData {
			l.markPointer(d)
		}
	}
}

// markUnit marks what a unit keeps whenever any of it is kept.
func (l *linker) markUnit(u *unit) {
	if u.live {
		return
	}
	u.live = true
	l.liveUnits = append(l.liveUnits, u)
	l.queue = append(l.queue, liveChunk{unit: u})
}

func (l *linker) markRoots(u *unit) {
	for i := range u.Symbols {
		switch s, d := &u.Symbols[i], u.links[i]; {
		case d.unit != u || d.symbol != s:
		case s.Flags&Exported != 0, l.ExportAll && !u.member && s.Kind == KindFunction && s.Flags&Local == 0:
			l.export(cmp.Or(s.Field, s.Name), d)
		case s.Flags&NoStrip != 0:
			l.markDefinition(d)
		}
	}
	for _, init := range u.Inits {
		if d := u.links[init.Symbol]; d.unit != nil && !u.isDiscarded(&u.Symbols[init.Symbol]) {
			l.markDefinition(d)
		}
	}
	for i := range u.Segments {
		if s := &u.Segments[i]; s.Retain && !u.discarded[s.Comdat] {
			l.markChunk(u, &u.segments[i], &s.Chunk, s.Name)
		}
	}
}

func (l *linker) markChunk(u *unit, p *piece, c *Chunk, name string) {
	if !p.live {
		p.live, p.name = true, name
		l.queue = append(l.queue, liveChunk{u, c, name})
		l.markUnit(u)
	}
}

func (l *linker) markDefinition(d *definition) {
	switch u, s := d.unit, d.symbol; {
	case s.Kind == KindFunction:
		l.markChunk(u, &u.functions[s.Index], &u.Functions[s.Index].Chunk, s.Name)
	case s.Kind == KindData && s.Flags&absolute == 0:
		l.markChunk(u, &u.segments[s.Index], &u.Segments[s.Index].Chunk, s.Name)
	case s.Kind == KindGlobal:
		u.globals[s.Index].live = true
		l.markUnit(u)
	}
}

func (l *linker) markPointer(d *definition) {
	if !d.pointer.live {
		d.pointer.live = true
		l.pointers = append(l.pointers, d)
	}
}

func (l *linker) follow() {
	for len(l.queue) > 0 {
		c := grow.Pop(&l.queue)
		if c.chunk == nil {
			l.markRoots(c.unit)
			continue
		}
		for _, r := range c.chunk.Relocs {
			if r.Kind != RelocType {
				l.markTarget(c, r)
			}
		}
	}
}

func (l *linker) markTarget(from liveChunk, r Reloc) {
	s, d := &from.Symbols[r.Index], from.links[r.Index]
	switch {
	case d.reported || len(l.errors) == mostErrors:
		return
	case s.Kind == KindTag:
		l.report(from, d, "%s uses WebAssembly exceptions, which Tenon does not link", spell(from.name))
		return
	case d.symbol.Kind != s.Kind:
		l.report(from, d, "%s uses %s as %s, but it is %s%s", spell(from.name), spell(s.Name), s.Kind, d.symbol.Kind, d.origin())
		return
	case d.unit == nil && !l.isImport(d) && (s.Flags&Weak == 0 || s.Kind > KindData):
		l.reportError(d, &SymbolError{Object: from.Name, Message: fmt.Sprintf("undefined symbol %s, used by %s", spell(s.Name), spell(from.name)), IsUndefined: true})
		return
	}
	if s.Kind == KindFunction {
		if d = l.function(from, r); d == nil {
			return
		}
	}
	if d.unit != nil {
		l.markDefinition(d)
	} else if l.isImport(d) && !d.imported.live {
		d.imported.live, d.imported.name = true, s.Name
		l.imports = append(l.imports, d)
	}
	if r.Kind == RelocGlobal && s.Kind != KindGlobal {
		l.markPointer(d)
	}
	if p := d.function(); s.Kind == KindFunction && r.Kind != RelocFunction && p.live && p.slot == 0 {
		l.table = append(l.table, p)
		p.slot = uint32(len(l.table))
	}
}

// function checks the type of a reference to a function, and returns what it leads to.
func (l *linker) function(from liveChunk, r Reloc) *definition {
	s, d := &from.Symbols[r.Index], from.links[r.Index]
	key, isCall := standIn{d, s.Type}, r.Kind == RelocFunction
	switch {
	case d.unit == nil && !l.isImport(d):
		if isCall && l.standIns[key] == nil {
			l.standIns[key] = trap(s)
		}
	case d.symbol.Type == s.Type:
		return d
	case from.AdaptWidths:
		if _, tried := l.standIns[key]; tried {
			break
		}
		if l.adapters++; l.adapters > mostAdapters {
			l.report(from, d, "%s is declared as %s, and the limit is %d declarations that differ from their definitions", spell(s.Name), s.Type, mostAdapters)
			return nil
		}
		l.standIns[key] = adapter(s.Type, d)
	}
	// A declaration that is never called may have any type, as those in a virtual table do.
	target := l.target(from.unit, r)
	if isCall && target.symbol.Type != s.Type {
		l.report(from, d, "%s calls %s as %s, but it is %s%s", spell(from.name), spell(s.Name), s.Type, d.symbol.Type, d.origin())
		return nil
	}
	return target
}

// target returns what a relocation refers to: its symbol's definition, or the function that stands in for that.
func (l *linker) target(u *unit, r Reloc) *definition {
	s, d := &u.Symbols[r.Index], u.links[r.Index]
	if s.Kind != KindFunction || d.unit != nil && !u.AdaptWidths {
		return d
	}
	if isNull := d.unit == nil && !l.isImport(d); isNull && r.Kind != RelocFunction || !isNull && !u.AdaptWidths {
		return d
	}
	return cmp.Or(l.standIns[standIn{d, s.Type}], d)
}

// function returns the piece of a function, defined or imported.
func (d *definition) function() *piece {
	if d.unit == nil || d.symbol.Kind != KindFunction {
		return &d.imported
	}
	return &d.unit.functions[d.symbol.Index]
}

func (d *definition) origin() string {
	if d.unit == nil {
		return " in another input"
	}
	return " in " + d.unit.Name
}

func spell(name string) string { return symname.Demangle(name) }

// report gives an error about a name. Other references to it are then passed over.
func (l *linker) report(from liveChunk, d *definition, format string, args ...any) {
	l.reportError(d, &SymbolError{Object: from.Name, Message: fmt.Sprintf(format, args...)})
}

func (l *linker) reportError(d *definition, err *SymbolError) {
	err.Symbol, d.reported = d.symbol.Name, true
	l.fail(err)
}

// A SymbolError is an error in an object's use of a symbol. A front end can lead it back to the declaration.
type SymbolError struct {
	Object, Symbol, Message string
	// IsUndefined says that the fault is that nothing defines the symbol.
	IsUndefined bool
}

func (e *SymbolError) Error() string { return e.Object + ": " + e.Message }
