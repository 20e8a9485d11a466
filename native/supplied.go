//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/graph"
)

// threadWrappers register a thread_local destructor under an address in the shim of the unit's
// thread-local block. glibc counts the pending destructors of each shared object, which tells when
// the unit may be unmapped.
var threadWrappers = [...]crt.Wrapper{
	{Name: "__cxa_thread_atexit", Target: "__cxa_thread_atexit_impl", Arguments: [4]crt.Argument{2: crt.Handle}},
	{Name: "__cxa_thread_atexit_impl", Target: "__cxa_thread_atexit_impl", Arguments: [4]crt.Argument{2: crt.Handle}},
}

func findWrapper(wrappers []crt.Wrapper, name string) *crt.Wrapper {
	for i := range wrappers {
		if wrappers[i].Name == name {
			return &wrappers[i]
		}
	}
	return nil
}

// supplied reports whether a symbol must not come from an archive: either every unit gets its own,
// or it is part of the unwinder, of which only the shared one knows about loaded code.
func supplied(name string) bool {
	return name == graph.DSOHandle || findWrapper(crt.Wrappers[:], name) != nil || findWrapper(threadWrappers[:], name) != nil ||
		hasPrefix(name, "_Unwind_", "__aeabi_unwind_cpp_pr", "__gnu_unwind_frame")
}

// supply defines the wrappers, such as atexit, that a graph refers to. Each unit gets its own, so
// that what it registers is run, or forgotten, when it is unloaded.
func (u *unit) supply(g *graph.Graph) error {
	unitHandle := func() *graph.Symbol {
		if s := g.Lookup(graph.DSOHandle); s != nil {
			return s
		}
		return g.AddExternal(graph.DSOHandle)
	}
	threadHandle := func() *graph.Symbol {
		if u.threadHandle == nil {
			u.threadHandle = &graph.Symbol{Kind: graph.Absolute}
			g.AddSection(".tbss", graph.ThreadLocal).AddZeros(0, 1).Keep = true // so that there is a shim
		}
		return u.threadHandle
	}
	for _, s := range g.Symbols {
		if s.Kind != graph.External {
			continue
		}
		w, handle := findWrapper(crt.Wrappers[:], s.Name), unitHandle
		if w == nil {
			w, handle = findWrapper(threadWrappers[:], s.Name), threadHandle
		}
		if w != nil {
			s.MoveTo(w.Add(g, &graph.Symbol{Kind: graph.Absolute, Value: uint64(libc(w.Target))}, handle))
			s.Scope = graph.Local
		}
	}
	return nil
}
