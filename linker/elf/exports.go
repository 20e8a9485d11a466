package elf

import (
	"slices"
	"strings"
	"sync"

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
		if len(offered) > 1024 {
			jobs = 0
		}
		hashes := sync.OnceValue(func() []uint32 {
			hashes := make([]uint32, len(offered))
			for i, s := range offered {
				hashes[i] = gnuHashOf(s.Name)
			}
			return hashes
		})
		par.For(jobs, len(libraries), func(_, i int) { named[i] = o.namedBy(libraries[i], offered, hashes) })
		wanted := map[*graph.Symbol]bool{}
		for _, s := range slices.Concat(named...) {
			wanted[s] = true
		}
		offered = slices.DeleteFunc(offered, func(s *graph.Symbol) bool { return !wanted[s] })
	}
	return slices.DeleteFunc(offered, func(s *graph.Symbol) bool { return strings.Contains(s.Name, "@") })
}

func (o *Objects) namedBy(library *Shared, offered []*graph.Symbol, hashes func() []uint32) (named []*graph.Symbol) {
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
	for i, hash := range hashes() {
		if _, ok := library.find(offered[i].Name, "", hash); ok {
			named = append(named, offered[i])
		}
	}
	return named
}
