package elf

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/par"
	"github.com/tenon/tenon/linker/graph"
)

// Exports returns the program's definitions that some libraries refer to, or define too. The loader
// must see those, so that the whole process uses one malloc, or one copy of an inline variable.
// With all, it returns every definition that is not hidden.
func (o *Objects) Exports(libraries []*Shared, all bool) []*graph.Symbol {
	var offered []*graph.Symbol
	for _, s := range o.Graph.Symbols {
		if s.Scope == graph.Exported && s.Kind != graph.External {
			offered = append(offered, s)
		}
	}
	if !all {
		// A library is searched from whichever side has fewer symbols.
		named := make([][]*graph.Symbol, len(libraries))
		jobs := 1
		if len(offered) > 4096 {
			jobs = 0
		}
		par.For(jobs, len(libraries), func(_, i int) { named[i] = o.namedBy(libraries[i], offered) })
		wanted := map[*graph.Symbol]bool{}
		for _, s := range slices.Concat(named...) {
			wanted[s] = true
		}
		offered = slices.DeleteFunc(offered, func(s *graph.Symbol) bool { return !wanted[s] })
	}
	return slices.DeleteFunc(offered, func(s *graph.Symbol) bool { return strings.Contains(s.Name, "@") })
}

func (o *Objects) namedBy(library *Shared, offered []*graph.Symbol) (named []*graph.Symbol) {
	add := func(name string) {
		if s := o.Global(name); s != nil {
			named = append(named, s)
		}
	}
	if library.file.symbolCount < len(offered) {
		for i := 1; i < library.file.symbolCount; i++ {
			add(stringAt(library.file.symbolNames, library.file.symbol(i).name))
		}
		return named
	}
	for name := range library.References {
		add(name)
	}
	for _, s := range offered {
		if _, ok := library.Find(s.Name); ok {
			named = append(named, s)
		}
	}
	return named
}
