package linker_test

import (
	"context"
	"encoding/binary"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// A rig is a session with one library, whose memory can be read back.
type rig struct {
	*testing.T
	*linker.Library
	session *linker.Session
	memory  *linker.Buffers

	mu       sync.Mutex
	reported []error
}

func newRig(t *testing.T, plugins ...linker.Plugin) *rig {
	r := &rig{T: t, memory: linker.NewBuffers(0x10000, 16)}
	r.session = linker.NewSession(linker.Options{
		Memory: r.memory, Threads: new(graph.StaticThreads), Plugins: plugins,
		OnError: func(err error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.reported = append(r.reported, err)
		},
	})
	r.Library = r.session.NewLibrary("main")
	return r
}

// sketch builds a graph from definitions such as "a: b c?". Each symbol is a block of pointers to
// the symbols after the colon, reached through a nameless block if there is a "->" first. A "?" makes a
// reference weak. A name may be prefixed with "weak", "common" or "hidden".
func sketch(name string, definitions ...string) *graph.Graph {
	g := graph.New(name, x86.Arch)
	data := g.AddSection(".data", graph.Writable)
	var defined []*graph.Symbol
	for _, d := range definitions {
		head, _, _ := strings.Cut(d, ":")
		words := strings.Fields(head)
		s := g.Define(words[len(words)-1], data.AddBlock(make([]byte, 64), 8), 0)
		switch words[0] {
		case "weak":
			s.Linkage = graph.Weak
		case "common":
			s.Linkage, s.Block.Content = graph.Common, nil
		case "hidden":
			s.Scope = graph.Hidden
		}
		defined = append(defined, s)
	}
	for i, d := range definitions {
		_, tail, _ := strings.Cut(d, ":")
		b := defined[i].Block
		for _, word := range strings.Fields(tail) {
			if word == "->" {
				nameless := data.AddBlock(make([]byte, 64), 8)
				b.AddEdge(x86.Pointer64, uint32(8*len(b.Edges)), nameless.At(0), 0)
				b = nameless
				continue
			}
			name, weak := strings.CutSuffix(word, "?")
			target := g.Lookup(name)
			if target == nil {
				if target = g.AddExternal(name); weak {
					target.Linkage = graph.Weak
				}
			}
			b.AddEdge(x86.Pointer64, uint32(8*len(b.Edges)), target, 0)
		}
	}
	return g
}

func unit(name string, definitions ...string) *linker.Unit {
	return linker.GraphUnit(sketch(name, definitions...))
}

// held makes a unit's Build wait: it closes started, and goes on when release is closed.
func held(u *linker.Unit) (started, release chan struct{}) {
	started, release = make(chan struct{}), make(chan struct{})
	build := u.Build
	u.Build = func(ctx context.Context) (*graph.Graph, error) {
		close(started)
		<-release
		return build(ctx)
	}
	return started, release
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) add(name string, definitions ...string) {
	r.Helper()
	r.must(r.Add(unit(name, definitions...)))
}

func (r *rig) address(name string) uint64 {
	r.Helper()
	address, err := r.Lookup(context.Background(), name)
	r.must(err)
	return address
}

// pointer returns the nth pointer in a symbol's block.
func (r *rig) pointer(name string, n int) uint64 {
	r.Helper()
	address := r.address(name) + uint64(8*n)
	for _, b := range r.memory.Live() {
		if offset := address - b.Address(); offset < uint64(len(b.Bytes())) {
			return binary.LittleEndian.Uint64(b.Bytes()[offset:])
		}
	}
	r.Fatalf("%s is not in live memory", name)
	return 0
}

func (r *rig) failure(name string) error {
	_, err := r.Lookup(context.Background(), name)
	return err
}

func (r *rig) wantLive(n int) {
	r.Helper()
	r.session.Wait()
	if got := len(r.memory.Live()); got != n {
		r.Errorf("%d allocations are live, want %d", got, n)
	}
}

// wantError checks that an error mentions each part, or does not if the part starts with "!".
func (r *rig) wantError(err error, parts ...string) {
	r.Helper()
	if err == nil {
		r.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if text, negated := strings.CutPrefix(part, "!"); strings.Contains(err.Error(), text) == negated {
			r.Errorf("want %q in:\n%v", part, err)
		}
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if got != want {
		r.Errorf("%s is %#v, want %#v", what, got, want)
	}
}
