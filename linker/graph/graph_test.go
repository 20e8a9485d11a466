package graph_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

const base = 0x400000

func link(g *graph.Graph, config graph.Config) ([]byte, error) {
	config.Memory = linker.NewBuffers(base, 4096)
	allocation, err := graph.Link(g, &config)
	if err != nil {
		return nil, err
	}
	return allocation.Bytes(), nil
}

func TestPassesSeeEachPhase(t *testing.T) {
	g := graph.New("g", x86.Arch)
	data := g.AddSection(".data", graph.Writable)
	root := g.AddPointer(data, g.AddAbsolute("seven", 7)).Block
	root.Keep = true
	root.Attach(data.AddZeros(8, 8))
	data.AddZeros(8, 8).AddEdge(x86.Pointer64, 0, g.AddExternal("only dead code needs this"), 0)
	var seen []string
	see := []graph.Pass{func(*graph.Graph) error {
		seen = append(seen, fmt.Sprintf("%d blocks at %#x hold %d", len(data.Blocks), root.Address&^0xfff, root.Content[0]))
		return nil
	}}
	addOne := func(*graph.Graph) error { root.Edges[0].Addend++; return nil }
	if _, err := link(g, graph.Config{BeforePrune: see, AfterPrune: see, AfterAllocation: see, BeforeFixup: append(see, addOne), AfterFixup: see}); err != nil {
		t.Fatal(err)
	}
	want := []string{"3 blocks at 0x0 hold 0", "2 blocks at 0x0 hold 0", "2 blocks at 0x400000 hold 0", "2 blocks at 0x400000 hold 0", "2 blocks at 0x400000 hold 8"}
	if !slices.Equal(seen, want) {
		t.Errorf("the passes saw %q, want %q", seen, want)
	}
}

func TestGOTAndStubsAreBypassedOnlyInReach(t *testing.T) {
	const relaxableLoad = 42
	for _, c := range []struct {
		address uint64
		direct  bool
	}{{0x500000, true}, {base + 1<<31 - 16, true}, {base + 1<<31 + 16, false}, {0x7f0000000000, false}} {
		g := graph.New("g", x86.Arch)
		code := g.AddSection(".text", graph.Code).AddBlock([]byte{0x48, 0x8b, 0x05, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0}, 1)
		target := g.AddAbsolute("target", c.address)
		code.Keep = true
		code.AddEdge(relaxableLoad, 3, target, -4)
		code.AddEdge(x86.PLT32, 8, target, -4)
		image, err := link(g, graph.Config{})
		if err != nil {
			t.Fatal(err)
		}
		follow := func(offset uint64) uint64 {
			return base + offset + 4 + uint64(int32(binary.LittleEndian.Uint32(image[offset:])))
		}
		loaded, called := follow(3), follow(8)
		if isLea := image[1] == 0x8d; isLea != c.direct {
			t.Fatalf("%#x: the opcode is %#x", c.address, image[1])
		}
		if !c.direct {
			loaded = binary.LittleEndian.Uint64(image[loaded-base:])
			called = binary.LittleEndian.Uint64(image[follow(called-base+2)-base:])
		}
		if loaded != c.address || called != c.address {
			t.Errorf("the load gives %#x and the call goes to %#x, want %#x", loaded, called, c.address)
		}
	}
}

// Test-and-branch reaches only 32 KiB, so random code of a few times that needs many veneers.
func TestEveryBranchArrives(t *testing.T) {
	const testAndBranch = 279
	for seed := range seeds.Each(40) {
		random := rand.New(rand.NewPCG(seed, 2))
		g := graph.New("g", aarch64.Arch)
		text := g.AddSection(".text", graph.Code)
		var blocks []*graph.Block
		var entries []*graph.Symbol
		for range 2 + random.IntN(60) {
			b := text.AddBlock(make([]byte, 4*(8+random.IntN(4000))), 4<<random.IntN(4))
			b.Keep, blocks, entries = true, append(blocks, b), append(entries, b.At(0))
		}
		targets := map[*graph.Block][]graph.Edge{}
		for _, b := range blocks {
			for _, word := range random.Perm(int(b.Size / 4))[:8] {
				b.AddEdge(testAndBranch, uint32(4*word), entries[random.IntN(len(entries))], int64(4*random.IntN(2)))
			}
			targets[b] = slices.Clone(b.Edges)
		}
		image, err := link(g, graph.Config{})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for b, edges := range targets {
			for _, e := range edges {
				place := b.Address + uint64(e.Offset)
				to := place + uint64(int32(binary.LittleEndian.Uint32(image[place-base:])<<13)>>18<<2)
				if binary.LittleEndian.Uint32(image[to-base:]) == 0x58000050 { // a veneer's ldr
					to = binary.LittleEndian.Uint64(image[to-base+8:])
				}
				if want := e.Target.Address() + uint64(e.Addend); to != want {
					t.Fatalf("seed %d: the branch at %#x arrives at %#x, want %#x", seed, place, to, want)
				}
			}
		}
	}
}

func TestMalformedGraphs(t *testing.T) {
	for want, spoil := range map[string]func(*graph.Graph, *graph.Block){
		"unknown relocation type 999": func(_ *graph.Graph, b *graph.Block) { b.AddEdge(999, 0, b.At(0), 0) },
		"lies outside its section":    func(_ *graph.Graph, b *graph.Block) { b.AddEdge(x86.Pointer64, 1, b.At(0), 0) },
		"alignment 3":                 func(_ *graph.Graph, b *graph.Block) { b.Align = 3 },
		"undefined symbol: gone":      func(g *graph.Graph, b *graph.Block) { b.AddEdge(x86.Pointer64, 0, g.AddExternal("gone"), 0) },
		"stray, which has no address": func(_ *graph.Graph, b *graph.Block) { b.AddEdge(x86.Pointer64, 0, &graph.Symbol{Name: "stray"}, 0) },
		"no ThreadStorage":            func(_ *graph.Graph, b *graph.Block) { b.Section.Use = graph.ThreadLocal },
		"more than the limit":         func(_ *graph.Graph, b *graph.Block) { b.Section.AddZeros(graph.MaxSize, 1).Keep = true },
	} {
		g := graph.New("g", x86.Arch)
		b := g.AddSection(".data", graph.Writable).AddBlock(make([]byte, 8), 8)
		b.Keep = true
		spoil(g, b)
		if _, err := link(g, graph.Config{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
