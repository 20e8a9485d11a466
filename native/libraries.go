//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/libpath"
	"github.com/tenon/tenon/native/process"
)

const (
	mathLibrary   = "libm.so.6"
	unwindLibrary = "libgcc_s.so.1"
	cxxLibrary    = "libstdc++.so.6"
)

// A sharedLibrary stays open to the end of the process: it may have threads and handlers that Tenon cannot see.
type sharedLibrary struct {
	name   string
	handle uintptr
}

// sharedLibraries are those that a host has opened, in the order that they are searched.
type sharedLibraries struct{ opened []sharedLibrary }

// soname completes a name as it follows a C compiler's -l. For glibc's own, libNAME.so is a script or absent.
func soname(name string) string {
	switch name = strings.TrimPrefix(name, ":"); {
	case strings.Contains(name, "/") || strings.Contains(name, ".so"):
		return name
	case name == "c" || name == "pthread" || name == "dl" || name == "rt" || name == "util":
		return "libc.so.6"
	case name == "m":
		return mathLibrary
	case name == "gcc_s":
		return unwindLibrary
	case name == "stdc++":
		return cxxLibrary
	}
	return "lib" + name + ".so"
}

func (s *sharedLibraries) open(name string) error {
	if name == "libc.so.6" || slices.ContainsFunc(s.opened, func(l sharedLibrary) bool { return l.name == name }) {
		return nil
	}
	handle, err := dlopen(name, purego.RTLD_LAZY)
	if err != nil {
		return fmt.Errorf("cannot load the shared library %s: %w", name, err)
	}
	s.opened = append(s.opened, sharedLibrary{name, handle})
	if name == cxxLibrary {
		// Once a thread has used them it is too late to make libstdc++'s few variables static, which a
		// later module needs if it has std::call_once and no -fPIC. That module reports any failure.
		_, _ = (&shim{needs: []string{name}, questions: []question{{kind: relocThread, symbol: "_ZSt11__once_call"}}}).ask()
	}
	if name != mathLibrary {
		if err := startUnwinder(); err != nil {
			return err
		}
	}
	return redirectToCopies()
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// usualLibraries returns the libraries that a compiler's driver would have linked, and that may have
// a symbol. They are opened only when needed, as each costs more than a small link.
func usualLibraries(name string) []string {
	switch {
	case hasPrefix(name, "_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"):
		return []string{cxxLibrary}
	case hasPrefix(name, "_Unwind_", "__gcc_", "__aeabi_"):
		return []string{unwindLibrary}
	}
	return []string{mathLibrary, unwindLibrary}
}

func (s *sharedLibraries) definition(r linker.Reference) (graph.Definition, bool) {
	if r.ThreadLocal {
		variable := &threadModule{symbol: r.Name}
		for _, l := range s.opened {
			variable.needs = append(variable.needs, l.name)
		}
		return graph.Definition{Storage: variable}, variable.exists()
	}
	address := s.address(r.Name)
	return graph.Definition{Address: uint64(address)}, address != 0
}

func (s *sharedLibraries) address(name string) uintptr {
	address := find(everywhere, name)
	for i := 0; address == 0 && i < len(s.opened); i++ {
		address = find(s.opened[i].handle, name)
	}
	return address
}

// generate is the generator for the symbols of shared libraries.
func (s *sharedLibraries) generate(_ context.Context, library *linker.Library, wanted []linker.Reference) error {
	var found []linker.Absolute
	var missing []linker.Reference
	// Required symbols go first, so that weak ones can be found in the libraries that they bring.
	for _, weak := range []bool{false, true} {
		for _, r := range wanted {
			if r.Weak != weak {
				continue
			}
			definition, ok := s.definition(r)
			for _, name := range usualLibraries(r.Name) {
				if open := len(s.opened); !ok && !weak && s.open(name) == nil && len(s.opened) > open {
					definition, ok = s.definition(r)
				}
			}
			if !ok {
				missing = append(missing, r)
				continue
			}
			found = append(found, linker.Absolute{Name: r.Name, Flags: linker.Flags{ThreadLocal: r.ThreadLocal}, Definition: definition})
			if unwinds(r.Name) {
				if err := startUnwinder(); err != nil {
					return err
				}
			}
		}
	}
	if len(found) > 0 {
		if err := library.DefineAbsolute(found...); err != nil {
			return err
		}
	}
	return generateSupport(library, missing)
}

// generateSupport loads what only the compiler's static archives have, if those are installed.
func generateSupport(library *linker.Library, missing []linker.Reference) error {
	if !slices.ContainsFunc(missing, func(r linker.Reference) bool { return !r.Weak }) {
		return nil
	}
	u, err := linker.ArchiveUnit(supportArchives(), missing, func(name string) bool { return library.Defines(name) || supplied(name) })
	if u == nil {
		return err
	}
	return library.Add(u)
}

var support struct {
	once     sync.Once
	archives []*elf.Input
}

func supportArchives() []*elf.Input {
	support.once.Do(func() {
		search := libpath.Search{Files: new(process.Files), Arch: hostArch}
		for _, name := range []string{"libgcc.a", "libc_nonshared.a"} {
			if in := search.Library(name, nil); in != nil {
				support.archives = append(support.archives, in)
			}
		}
	})
	return support.archives
}
