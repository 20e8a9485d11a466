//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/tenon/tenon/internal/mapfile"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

const (
	mathLibrary   = "libm.so.6"
	unwindLibrary = "libgcc_s.so.1"
	cxxLibrary    = "libstdc++.so.6"
)

// A sharedLibrary stays open to the end of the process: its threads and handlers are unknown to us.
type sharedLibrary struct {
	name   string
	handle uintptr
}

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

func isUsualLibrary(name string) bool {
	return name == mathLibrary || name == unwindLibrary || name == cxxLibrary
}

func (h *Host) openLibrary(name string) error {
	if name == "libc.so.6" || slices.ContainsFunc(h.libraries, func(l sharedLibrary) bool { return l.name == name }) {
		return nil
	}
	handle, err := dlopen(name, purego.RTLD_LAZY)
	if err != nil {
		return fmt.Errorf("cannot load the shared library %s: %w", name, err)
	}
	h.libraries = append(h.libraries, sharedLibrary{name, handle})
	if !isUsualLibrary(name) {
		h.usesSignals, h.listsObjects = true, true
	}
	if name == cxxLibrary && !h.wholeProgram {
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

func (h *Host) findShared(r linker.Reference) (graph.Definition, bool) {
	if r.ThreadLocal {
		variable := &threadModule{symbol: r.Name}
		for _, l := range h.libraries {
			variable.needs = append(variable.needs, l.name)
		}
		return graph.Definition{Storage: variable}, variable.exists()
	}
	address := h.findAddress(r.Name)
	return graph.Definition{Address: uint64(address)}, address != 0
}

func (h *Host) findAddress(name string) uintptr {
	address := find(everywhere, name)
	for i := 0; address == 0 && i < len(h.libraries); i++ {
		address = find(h.libraries[i].handle, name)
	}
	return address
}

// prepareFor does what must be done before code uses a symbol of a shared library. It may change the address.
func (h *Host) prepareFor(s *linker.Absolute) error {
	h.usesSignals = h.usesSignals || touchesSignals(s.Name)
	switch {
	case unwinds(s.Name):
		return startUnwinder()
	case s.Name == "dlsym" && h.wholeProgram:
		address, err := h.programDlsym(uintptr(s.Address))
		s.Address = uint64(address)
		return err
	}
	return nil
}

// generateShared is the generator for the symbols of shared libraries.
func (h *Host) generateShared(_ context.Context, library *linker.Library, wanted []linker.Reference) error {
	var found []linker.Absolute
	var missing []linker.Reference
	// Required symbols go first, so that weak ones can be found in the libraries that they bring.
	for _, weak := range []bool{false, true} {
		for _, r := range wanted {
			if r.Weak != weak {
				continue
			}
			definition, ok := h.findShared(r)
			for _, name := range usualLibraries(r.Name) {
				if open := len(h.libraries); !ok && !weak && h.openLibrary(name) == nil && len(h.libraries) > open {
					definition, ok = h.findShared(r)
				}
			}
			if !ok {
				missing = append(missing, r)
				continue
			}
			found = append(found, linker.Absolute{Name: r.Name, Flags: linker.Flags{ThreadLocal: r.ThreadLocal}, Definition: definition})
			if err := h.prepareFor(&found[len(found)-1]); err != nil {
				return err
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
		arch, _, _ := strings.Cut(gnuTriple, "-")
		for _, patterns := range [][]string{
			{"/usr/lib/gcc/" + arch + "*/*/libgcc.a", "/usr/lib64/gcc/" + arch + "*/*/libgcc.a", "/usr/lib/gcc-cross/" + gnuTriple + "/*/libgcc.a"},
			{"/usr/lib/" + gnuTriple + "/libc_nonshared.a", "/usr/lib64/libc_nonshared.a", "/usr/lib/libc_nonshared.a"},
		} {
			for _, pattern := range patterns {
				paths, _ := filepath.Glob(pattern) // the patterns are well-formed
				if paths == nil {
					continue
				}
				if data, _, err := mapfile.Open(paths[len(paths)-1]); err == nil {
					support.archives = append(support.archives, &elf.Input{Name: paths[len(paths)-1], Data: data})
					break
				}
			}
		}
	})
	return support.archives
}

// advise says, in each report of an undefined symbol that a compiler's archive has, which one that is.
func advise(err error) error {
	switch e := err.(type) {
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			_ = advise(inner)
		}
	case *graph.UndefinedError:
		switch {
		case hasPrefix(e.Name, "__aarch64_", "__aeabi_", "__gnu_", "__cpu_", "__sync_", "__bid", "__morestack", "__div", "__udiv", "__mod", "__umod", "__mul", "__fix", "__float"):
			e.Advice = "this is a compiler helper: add libgcc.a, which gcc -print-libgcc-file-name finds"
		case hasPrefix(e.Name, "__atomic_"):
			e.Advice = "add the shared library libatomic.so.1"
		case slices.Contains([]string{"stat", "fstat", "lstat", "fstatat", "mknod", "mknodat"}, strings.TrimSuffix(e.Name, "64")):
			e.Advice = "add libc_nonshared.a, which gcc -print-file-name=libc_nonshared.a finds"
		}
	}
	return err
}
