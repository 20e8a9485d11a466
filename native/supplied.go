//go:build linux && (amd64 || arm64 || arm)

package native

import "github.com/tenon/tenon/linker/graph"

// A handle is an argument that a wrapper adds.
type handle uint8

const (
	passed       handle = iota // the caller's own argument
	null                       // 0
	unitHandle                 // __dso_handle
	threadHandle               // an address in the shim of the unit's thread-local block
)

// wrappers are what libc_nonshared.a would add to a program. Each unit gets its own, so that what
// it registers is run, or forgotten, when it is unloaded.
var wrappers = [...]struct {
	name, target string
	arguments    [4]handle
}{
	{"atexit", "__cxa_atexit", [4]handle{1: null, 2: unitHandle}},
	{"at_quick_exit", "__cxa_at_quick_exit", [4]handle{1: unitHandle}},
	{"pthread_atfork", "__register_atfork", [4]handle{3: unitHandle}},
	{"__pthread_atfork", "__register_atfork", [4]handle{3: unitHandle}},
	{"__stack_chk_fail_local", "__stack_chk_fail", [4]handle{}},
	// glibc counts the pending destructors of each shared object, which tells when the unit may be unmapped.
	{"__cxa_thread_atexit", "__cxa_thread_atexit_impl", [4]handle{2: threadHandle}},
	{"__cxa_thread_atexit_impl", "__cxa_thread_atexit_impl", [4]handle{2: threadHandle}},
}

func wrapperIndex(name string) int {
	for i := range wrappers {
		if wrappers[i].name == name {
			return i
		}
	}
	return -1
}

// supplied reports whether a symbol must not come from an archive: either every unit gets its own,
// or it is part of the unwinder, of which only the shared one knows about loaded code.
func supplied(name string) bool {
	return name == graph.DSOHandle || wrapperIndex(name) >= 0 || hasPrefix(name, "_Unwind_", "__aeabi_unwind_cpp_pr", "__gnu_unwind_frame")
}

// supply defines the wrappers that a graph refers to.
func (u *unit) supply(g *graph.Graph) error {
	for _, s := range g.Symbols {
		if s.Kind != graph.External {
			continue
		}
		i := wrapperIndex(s.Name)
		if i < 0 {
			continue
		}
		b := g.AddSection(graph.Stubs, graph.Code).AddBlock(nil, 8)
		for n, h := range wrappers[i].arguments {
			if h != passed {
				code, pointer := setArgument(n)
				b.AddEdge(g.Arch.Pointer, uint32(len(b.Content))+pointer, u.handleSymbol(g, h), 0)
				b.Content = append(b.Content, code...)
			}
		}
		target := &graph.Symbol{Kind: graph.Absolute, Value: uint64(libc(wrappers[i].target))}
		for _, e := range g.Arch.Jump.Edges {
			b.AddEdge(e.Kind, uint32(len(b.Content))+e.Offset, target, e.Addend)
		}
		b.Content = append(b.Content, g.Arch.Jump.Code...)
		b.Size = uint64(len(b.Content))
		s.MoveTo(b.At(0))
		s.Scope = graph.Local
	}
	return nil
}

func (u *unit) handleSymbol(g *graph.Graph, h handle) *graph.Symbol {
	switch h {
	case unitHandle:
		s := g.Lookup(graph.DSOHandle)
		if s == nil {
			s = g.AddExternal(graph.DSOHandle)
		}
		return s
	case threadHandle:
		if u.threadHandle == nil {
			u.threadHandle = &graph.Symbol{Kind: graph.Absolute}
			g.AddSection(".tbss", graph.ThreadLocal).AddZeros(0, 1).Keep = true // so that there is a shim
		}
		return u.threadHandle
	default:
		return &graph.Symbol{Kind: graph.Absolute}
	}
}
