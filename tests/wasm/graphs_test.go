package wasm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/sandbox"
)

// A graph is a random program over a few variables, one of which is in memory. Any block may go to
// any other, so most graphs are irreducible, and once mem2reg has run their phis swap and overlap.
type graph []step

const (
	variables = 6
	fuel      = 200
)

type step struct {
	// Each move is a = b, or a = b*3 + c.
	moves      [][3]int
	tested     int
	successors []int
	exit       string // "br", "switch" or "indirectbr"
	stride     uint32 // between the cases of a switch
}

func randomGraph(random *rand.Rand) graph {
	g := make(graph, 2+random.IntN(30))
	forward := random.IntN(5)
	for n := range g {
		s := step{tested: random.IntN(variables), exit: []string{"br", "br", "br", "br", "switch", "indirectbr"}[random.IntN(6)], stride: 1 + uint32(random.IntN(2))*1000}
		for range random.IntN(4) {
			s.moves = append(s.moves, [3]int{random.IntN(variables), random.IntN(variables), random.IntN(2*variables) - variables})
		}
		count := 1 + random.IntN(2)
		if s.exit != "br" {
			count += random.IntN(6)
		}
		for range count {
			to := random.IntN(len(g))
			if random.IntN(4) < forward {
				to = min(len(g), n+1+random.IntN(3))
			}
			s.successors = append(s.successors, to)
		}
		g[n] = s
	}
	return g
}

// A block that can go back spends fuel, and leaves when there is none.
func (s *step) spends(n int) bool { return slices.Min(s.successors) <= n }

// summed is how many variables make the result. The others can die early, and be live only along some edges.
func (g graph) summed() int { return 1 + len(g)%variables }

func (g graph) evaluate(seed uint32) (sum uint32) {
	var v [variables]uint32
	for i := range v {
		v[i] = seed * uint32(i)
	}
	for n, left := 0, fuel; n < len(g); {
		s := &g[n]
		for _, move := range s.moves {
			if move[2] < 0 {
				v[move[0]] = v[move[1]]
			} else {
				v[move[0]] = v[move[1]]*3 + v[move[2]] + uint32(n)
			}
		}
		if s.spends(n) {
			if left--; left == 0 {
				break
			}
		}
		n = s.successors[v[s.tested]>>3%uint32(len(s.successors))]
	}
	for _, x := range v[:g.summed()] {
		sum = sum*31 + x
	}
	return sum
}

func (g graph) text(name string) string {
	var b, globals strings.Builder
	last := 0
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	value := func(format string, args ...any) string {
		last++
		line("%%t%d = %s", last, fmt.Sprintf(format, args...))
		return fmt.Sprintf("%%t%d", last)
	}
	load := func(i int) string { return value("load i32, ptr %%v%d", i) }
	line("define i32 @%s(i32 %%seed) {\n%%fuel = alloca i32\nstore i32 %d, ptr %%fuel", name, fuel)
	line("%%v0 = getelementptr i32, ptr %s, i32 1", value("alloca [2 x i32]"))
	for i := range variables {
		if i > 0 {
			line("%%v%d = alloca i32", i)
		}
		line("store i32 %s, ptr %%v%d", value("mul i32 %%seed, %d", i), i)
	}
	line("br label %%b0")
	for n, s := range g {
		line("b%d:", n)
		for _, move := range s.moves {
			x := load(move[1])
			if move[2] >= 0 {
				x = value("add i32 %s, %d", value("add i32 %s, %s", value("mul i32 %s, 3", x), load(move[2])), n)
			}
			line("store i32 %s, ptr %%v%d", x, move[0])
		}
		if s.spends(n) {
			left := value("sub i32 %s, 1", value("load i32, ptr %%fuel"))
			line("store i32 %s, ptr %%fuel", left)
			line("br i1 %s, label %%b%d, label %%c%d\nc%[3]d:", value("icmp eq i32 %s, 0", left), len(g), n)
		}
		choice := value("urem i32 %s, %d", value("lshr i32 %s, 3", load(s.tested)), len(s.successors))
		var labels, cases, addresses []string
		for k, to := range s.successors {
			labels = append(labels, fmt.Sprintf("label %%b%d", to))
			cases = append(cases, fmt.Sprintf("i32 %d, label %%b%d", int32(uint32(k)*s.stride-2), to))
			addresses = append(addresses, fmt.Sprintf("ptr blockaddress(@%s, %%b%d)", name, to))
		}
		switch {
		case s.exit == "switch":
			line("switch i32 %s, %s [%s]", value("sub i32 %s, 2", value("mul i32 %s, %d", choice, s.stride)), labels[0], strings.Join(cases[1:], " "))
		case s.exit == "indirectbr":
			fmt.Fprintf(&globals, "@%s.%d = constant [%d x ptr] [%s]\n", name, n, len(labels), strings.Join(addresses, ", "))
			line("indirectbr ptr %s, [%s]", value("load ptr, ptr %s", value("getelementptr ptr, ptr @%s.%d, i32 %s", name, n, choice)), strings.Join(labels, ", "))
		case len(labels) == 1:
			line("br %s", labels[0])
		default:
			line("br i1 %s, %s", value("icmp eq i32 %s, 0", choice), strings.Join(labels, ", "))
		}
	}
	line("b%d:", len(g))
	sum := "0"
	for i := range g.summed() {
		sum = value("add i32 %s, %s", value("mul i32 %s, 31", sum), load(i))
	}
	line("ret i32 %s\n}", sum)
	return globals.String() + b.String()
}

func start(t testing.TB, reactor []byte) *sandbox.Instance {
	t.Helper()
	program, err := sandbox.Compile(t.Context(), reactor)
	if err != nil {
		t.Fatal(err)
	}
	instance := must(program.Start(t.Context(), sandbox.Options{}))
	t.Cleanup(func() { _, _ = instance.Close(), program.Close() })
	return instance
}

func TestRandomGraphs(t *testing.T) {
	for seed, random := range seeds.Each(300) {
		g := randomGraph(random)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			instance := start(t, compile(t, tenon.WasmOptions{Passes: "mem2reg"}, g.text("f")))
			for range 8 {
				input := random.Uint32()
				if got, err := instance.Call(t.Context(), "f", input); got != int32(g.evaluate(input)) {
					t.Fatalf("f(%d) = %v, %v; want %d\n%s", input, got, err, int32(g.evaluate(input)), g.text("f"))
				}
			}
		})
	}
}

// On the way through %skip, %left keeps its value, so it cannot share a local with %fewer.
func TestAPhiThatKeepsItsValueStaysLive(t *testing.T) {
	instance := start(t, compile(t, tenon.WasmOptions{}, `
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ], [ %left, %skip ]
  %turns = phi i32 [ 0, %entry ], [ %more, %loop ], [ %more, %skip ]
  %fewer = sub i32 %left, 1
  %more = add i32 %turns, 1
  %is.odd = trunc i32 %more to i1
  %is.done = icmp slt i32 %left, 1
  br i1 %is.odd, label %loop, label %skip
skip:
  br i1 %is.done, label %done, label %loop
done:
  ret i32 %more
}`))
	if got, err := instance.Call(t.Context(), "f", 10); got != int32(20) {
		t.Errorf("got %v, %v", got, err)
	}
}
