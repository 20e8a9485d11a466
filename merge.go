package tenon

import (
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/merge"
	"github.com/tenon/tenon/internal/par"
)

// Merge joins valid modules into one, as llvm-link does. They cannot be used afterwards.
// On failure the error holds the warnings too.
func Merge(modules []*ir.Module, options Options) (m *ir.Module, warnings diag.List, err error) {
	defer contain(&err, "joining modules")
	if m, warnings = merge.Modules(modules, merge.Options{Jobs: options.Jobs}); m == nil {
		return nil, nil, warnings
	}
	return m, warnings, nil
}

// A Source is a module as text or bitcode, with the name that diagnostics call it.
type Source struct {
	Name string
	Data []byte
}

// LoadAll is [Load] for each source, on all cores, and then [Merge]. A single source is only loaded.
func LoadAll(sources []Source, options Options) (m *ir.Module, warnings diag.List, err error) {
	if len(sources) == 1 {
		return Load(sources[0].Name, sources[0].Data, options)
	}
	total := 0
	for _, source := range sources {
		total += len(source.Data)
	}
	modules, found, failures := make([]*ir.Module, len(sources)), make([]diag.List, len(sources)), make([]error, len(sources))
	workers := par.Workers(options.Jobs, total)
	par.For(workers, len(sources), func(_, n int) {
		// Each source has cores in proportion to its size.
		share := Options{Jobs: 1 + int(int64(workers)*int64(len(sources[n].Data))/int64(total+1))}
		modules[n], found[n], failures[n] = Load(sources[n].Name, sources[n].Data, share)
	})
	for n := range sources {
		if failures[n] != nil {
			return nil, nil, failures[n]
		}
		warnings = append(warnings, found[n]...)
	}
	m, more, err := Merge(modules, options)
	if err != nil {
		return nil, nil, append(warnings, diag.From(err)...)
	}
	return m, append(warnings, more...), nil
}
