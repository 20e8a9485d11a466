package bindgen

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/libpath"
	"github.com/tenon/tenon/native/bindgen/internal/cpp"
	"github.com/tenon/tenon/native/cdecl"
	"github.com/tenon/tenon/native/driver"
)

// A library is the inputs for one machine, and what they define and declare.
type library struct {
	machine
	options *Options
	inputs  []Input

	code    []Input // the objects, archives and modules
	shared  []*elf.Shared
	symbols map[string]graph.Scope // what the code defines, but for thread-local variables
	units   []*cdecl.Unit
}

func (l *library) read(ctx context.Context, search *libpath.Search) error {
	if err := l.find(search); err != nil {
		return err
	}
	l.symbols = map[string]graph.Scope{}
	var described []*elf.Input
	for _, in := range l.code {
		if in.Module != nil {
			l.addModuleSymbols(in.Module)
			continue
		}
		objects, err := (&elf.Input{Name: in.Name, Data: in.Data}).Objects()
		if err != nil {
			return err
		}
		for _, o := range objects {
			if hasDebug, err := l.addSymbols(o); err != nil {
				return err
			} else if hasDebug {
				described = append(described, o)
			}
		}
	}
	if len(l.options.Headers) == 0 {
		return l.readDebugInfo(described)
	}
	u, err := readHeaders(ctx, l.machine, l.options, func(symbol string) bool {
		_, inCode := l.symbols[symbol]
		_, inShared := elf.FindShared(l.shared, symbol)
		return inCode || inShared
	})
	l.units = []*cdecl.Unit{u}
	return err
}

// find sorts the inputs and the libraries into code and shared libraries.
func (l *library) find(search *libpath.Search) error {
	var files []*elf.Input
	for _, in := range l.inputs {
		if in.Module != nil {
			l.code = append(l.code, in)
			continue
		}
		named, err := search.Expand(&elf.Input{Name: in.Name, Data: in.Data})
		if err != nil {
			return err
		}
		files = append(files, named...)
	}
	for _, name := range l.options.Libraries {
		named, err := search.Find(name)
		if err != nil {
			return err
		}
		files = append(files, named...)
	}
	for _, in := range files {
		switch {
		case in.AsNeeded || path.Base(in.Name) == "libc_nonshared.a": // what glibc's scripts add, and a host supplies
		case in.IsShared():
			shared, err := elf.OpenShared(in)
			if err != nil {
				return err
			}
			l.shared = append(l.shared, shared)
		default:
			l.code = append(l.code, Input{Name: in.Name, Data: in.Data})
		}
	}
	return nil
}

func (l *library) addSymbols(object *elf.Input) (hasDebug bool, err error) {
	loaded, err := elf.Load([]*elf.Input{object}, elf.Options{Arch: l.arch})
	if err != nil {
		return false, err
	}
	for _, s := range loaded.Graph.Symbols {
		if s.Kind != graph.External && s.Scope != graph.Local && !s.ThreadLocal {
			l.symbols[s.Name] = s.Scope
		}
	}
	return slices.ContainsFunc(loaded.Graph.Files, func(f *graph.File) bool { return f.Debug != nil }), nil
}

func (l *library) addModuleSymbols(m *ir.Module) {
	for _, g := range m.Globals() {
		if !g.IsDeclaration() && !g.Linkage.IsLocal() && g.Linkage != ir.AvailableExternally && g.ThreadLocal == 0 {
			if l.symbols[g.Name()] = graph.Exported; g.Visibility == ir.Hidden {
				l.symbols[g.Name()] = graph.Hidden
			}
		}
	}
}

// readDebugInfo reads the declarations of the code's interface: its exported symbols with C names. Hidden
// ones count if Only names them, or if all are hidden, as in many a static library.
func (l *library) readDebugInfo(objects []*elf.Input) error {
	allHidden := true
	for _, scope := range l.symbols {
		allHidden = allHidden && scope == graph.Hidden
	}
	wanted := func(symbol string) bool {
		scope, defined := l.symbols[symbol]
		mangled := strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "_R")
		return defined && !mangled && (scope == graph.Exported || allHidden || matches(l.options.Only, symbol))
	}
	for _, o := range objects {
		debug, err := cdecl.ReadObject(o.Name, o.Data)
		if err != nil {
			return err
		}
		u, err := debug.Unit(wanted)
		if err != nil {
			return fmt.Errorf("%s: %w", o.Name, err)
		}
		l.units = append(l.units, u)
	}
	for _, in := range l.code {
		if in.Module != nil {
			u, err := readModule(in.Module, int64(l.arch.PointerSize))
			if err != nil {
				return fmt.Errorf("%s: %w", in.Name, err)
			}
			u.Declarations = slices.DeleteFunc(u.Declarations, func(d cdecl.Declaration) bool { return !wanted(d.Symbol) })
			l.units = append(l.units, u)
		}
	}
	return nil
}

// declarations returns one declaration of each symbol, by name. A definition is preferred.
func (l *library) declarations() []cdecl.Declaration {
	var all []cdecl.Declaration
	for _, defined := range []bool{true, false} {
		for _, u := range l.units {
			for _, d := range u.Declarations {
				if d.Defined == defined {
					all = append(all, d)
				}
			}
		}
	}
	all = append(all, l.aliases(all)...)
	slices.SortStableFunc(all, func(a, b cdecl.Declaration) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b cdecl.Declaration) bool { return a.Name == b.Name })
}

// aliases returns declarations under the names that the library's macros give them, which are
// often the only ones in its manual:
//
//	#define mpz_add __gmpz_add
func (l *library) aliases(declarations []cdecl.Declaration) (aliases []cdecl.Declaration) {
	byName := map[string]cdecl.Declaration{}
	for _, d := range slices.Backward(declarations) {
		byName[d.Name] = d
	}
	for _, u := range l.units {
		macros := l.macros(u)
		for _, m := range u.Macros {
			if name := cpp.NameOf(m); l.options.isOwn(m.File) {
				if d, ok := byName[macros.Alias(name)]; ok {
					d.Name = name
					aliases = append(aliases, d)
				}
			}
		}
	}
	return aliases
}

func (l *library) macros(u *cdecl.Unit) *cpp.Scope {
	return cpp.NewScope(u, int64(l.arch.PointerSize), l.goarch == "amd64")
}

// embed returns the code as files in a folder.
func (l *library) embed(ctx context.Context, folder string) (files []File, err error) {
	taken := names{}
	for _, in := range l.code {
		// The go command embeds only files with plain names.
		name := strings.TrimLeft(strings.Map(func(r rune) rune {
			if r == '.' || r == '-' || isNameRune(r) {
				return r
			}
			return '_'
		}, filepath.Base(in.Name)), "._")
		data := bytes.Clone(in.Data)
		if in.Module != nil {
			if data, err = compile(ctx, in); err != nil {
				return nil, err
			}
			name += ".o"
		}
		files = append(files, File{folder + "/" + taken.claim(cmp.Or(name, "code")), data})
	}
	return files, nil
}

func compile(ctx context.Context, in Input) ([]byte, error) {
	code, _, err := driver.Compile(ctx, in.Name, in.Module, driver.Options{OptLevel: 1})
	if err == nil && code.Graph != nil {
		return elf.WriteObject(code.Graph)
	}
	return code.Data, err
}
