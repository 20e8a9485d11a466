package linker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

func TestUnitsAreLinkedOnDemandAndInCycles(t *testing.T) {
	r := newRig(t)
	r.add("a.o", "a: b")
	r.add("b.o", "b: a absent?")
	r.add("idle.o", "idle: nowhere")
	r.wantLive(0)
	r.equal("a's pointer", r.pointer("a", 0), r.address("b"))
	r.equal("b's pointer", r.pointer("b", 0), r.address("a"))
	r.equal("the weak pointer", r.pointer("b", 1), uint64(0))
	r.wantLive(2)
	r.must(r.session.Close())
	r.wantLive(0)
	r.wantError(r.Add(unit("late.o", "late")), "removed")
}

func TestLinkOrderAndHiddenSymbols(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		r := newRig(t)
		first, second := r.session.NewLibrary("first"), r.session.NewLibrary("second")
		r.must(first.Add(unit("first.o", "hidden x")))
		r.must(second.DefineAbsolute(linker.Absolute{Name: "x", Definition: graph.Definition{Address: 42}}))
		r.SetLinkOrder(linker.Search{Library: first, Hidden: hidden}, linker.Search{Library: second})
		r.add("user.o", "user: x own")
		r.add("own.o", "hidden own")
		r.equal("whether the second library's x is used", r.pointer("user", 0) == 42, !hidden)
		r.wantError(r.failure("own"), "undefined symbol: own")
	}
}

func TestGeneratorsAreAskedInOrderForWhatIsMissing(t *testing.T) {
	r := newRig(t)
	var asked []string
	for i, offer := range []string{"x", "y"} {
		r.AddGenerator(func(_ context.Context, l *linker.Library, wanted []linker.Reference) error {
			asked = append(asked, fmt.Sprint(i, wanted))
			if l.Defines(offer) {
				return errors.New("out of ideas")
			}
			return l.Add(unit(offer+".o", offer))
		})
	}
	r.add("a.o", "a: x y z?")
	r.equal("a's pointer", r.pointer("a", 1), r.address("y"))
	r.equal("the questions", strings.Join(asked, "; "), "0 [{x false false} {y false false} {z true false}]; 1 [{y false false} {z true false}]")
	r.wantError(r.failure("w"), "out of ideas")
}

func TestAliases(t *testing.T) {
	r := newRig(t)
	here := linker.Search{Library: r.Library}
	for _, pair := range [][2]string{{"b", "a"}, {"c", "b"}, {"loop1", "loop2"}, {"loop2", "loop1"}, {"dangling", "nothing"}, {"doomed", "bad"}} {
		r.must(r.DefineAlias(pair[0], linker.Flags{}, here, pair[1]))
	}
	r.add("a.o", "a: c")
	r.add("bad.o", "bad: missing")
	r.equal("the alias", r.address("c"), r.address("a"))
	r.equal("a's pointer", r.pointer("a", 0), r.address("a"))
	r.wantError(r.failure("loop1"), "leads back to itself")
	r.wantError(r.failure("dangling"), "undefined symbol: nothing", "the alias dangling")
	r.wantError(r.failure("doomed"), "undefined symbol: missing")
}

func TestPromises(t *testing.T) {
	promising := func(names ...string) *linker.Unit {
		u := unit("u.o", "a", "_Z1bv", "hidden c")
		u.Promises = nil
		for _, name := range names {
			u.Promises = append(u.Promises, linker.Promise{Name: name})
		}
		return u
	}
	r := newRig(t)
	r.must(r.Add(promising("a", "c", "gone", "lost")))
	r.wantError(r.failure("a"), "missing: gone, lost", "not promised: b()", "with other flags: c")
	r.wantLive(0)

	r = newRig(t)
	u := promising("a", "c")
	u.ClaimExtra, u.FlagsFromPromise = true, true
	u.Promises = append(u.Promises, linker.Promise{Name: "effects", Flags: linker.Flags{SideEffectsOnly: true}})
	r.must(r.Add(u))
	found, err := r.session.Lookup(t.Context(), []linker.Search{{Library: r.Library}}, linker.Reference{Name: "effects"}, linker.Reference{Name: "none", Weak: true})
	r.must(err)
	r.equal("the number of results", len(found), 0)
	r.wantLive(1)
	r.equal("the distance from the claimed symbol", r.address("c")-r.address("_Z1bv"), uint64(64))
	r.add("user.o", "user: effects")
	r.wantError(r.failure("user"), "undefined symbol: effects")
}

func TestPrecedence(t *testing.T) {
	for _, c := range []struct {
		definitions []string
		winner      int
	}{
		{[]string{"weak x", "x", "common x"}, 1}, {[]string{"x", "weak x"}, 0}, {[]string{"common x", "weak x", "x"}, 2},
		{[]string{"weak x", "weak x"}, 0}, {[]string{"weak x", "common x"}, 1}, {[]string{"common x", "common x"}, 0},
	} {
		r := newRig(t)
		for i, d := range c.definitions {
			r.add(fmt.Sprint(i, ".o"), d, fmt.Sprintf("own%d: x", i))
		}
		for i := range c.definitions {
			r.equal(fmt.Sprint(c.definitions, ": the x of unit ", i), r.pointer(fmt.Sprint("own", i), 0), r.address("x"))
		}
		r.equal(fmt.Sprint(c.definitions, ": x's distance from the winner"), r.address(fmt.Sprint("own", c.winner))-r.address("x"), uint64(64))
	}
}

func TestCommonsMergeUntilTheyAreLinked(t *testing.T) {
	r := newRig(t)
	common := func(name string, size uint64, align uint32) *linker.Unit {
		g := sketch(name, "common x")
		g.Symbols[0].Grow(size, align)
		return linker.GraphUnit(g)
	}
	r.must(r.Add(common("small.o", 64, 1<<20)))
	r.must(r.Add(common("large.o", 4000, 8)))
	found, err := r.session.Lookup(t.Context(), []linker.Search{{Library: r.Library}}, linker.Reference{Name: "x"})
	r.must(err)
	r.equal("the size", found["x"].Size, uint64(4000))
	r.equal("the misalignment", found["x"].Address%(1<<20), uint64(0))
	r.must(r.Add(common("fits.o", 100, 8)))
	r.add("weak.o", "weak x")
	r.wantError(r.Add(common("larger.o", 4001, 8)), "small.o", "larger.o", "comes after")
	r.wantError(r.Add(unit("strong.o", "x")), "comes after")
}

func TestADuplicateEntersNothing(t *testing.T) {
	r := newRig(t)
	r.add("first.o", "_Z1fv")
	done := 0
	u := unit("second.o", "other", "_Z1fv")
	u.Done = func() { done++ }
	r.wantError(r.Add(u), "duplicate symbol: f()", "first.o", "second.o")
	r.equal("whether other is defined", r.Defines("other"), false)
	r.equal("the calls of Done", done, 1)
}

func TestFailureReachesOnlyDependents(t *testing.T) {
	r := newRig(t)
	r.add("mixed.o", "fine: leaf", "tainted: -> -> middle")
	r.add("leaf.o", "leaf")
	r.add("middle.o", "middle: bad1 bad2")
	r.add("bad1.o", "bad1: _ZN2ns4goneEi also_gone")
	r.add("bad2.o", "bad2: lost")
	r.wantError(r.failure("tainted"), "undefined symbol: ns::gone(int)", "bad1 in bad1.o", "also_gone", "lost", "!middle", "!tainted")
	r.equal("fine's pointer", r.pointer("fine", 0), r.address("leaf"))
	r.wantLive(2)
	r.equal("the number of errors for the handler", len(r.reported), 0)
}

func TestKeptBlocksHoldBackTheWholeUnit(t *testing.T) {
	r := newRig(t)
	g := sketch("a.o", "a", "initialiser: bad")
	g.Symbols[1].Block.Keep = true
	r.must(r.Add(linker.GraphUnit(g)))
	r.add("bad.o", "bad: missing")
	r.wantError(r.failure("a"), "missing")
	r.wantLive(0)
}

func TestASymbolWaitsOnlyForWhatItDependsOn(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	r := newRig(t, linker.Plugin{Emitted: func(j *linker.Job, _ *graph.Graph) error {
		if j.Name() == "slow.o" {
			close(entered)
			<-release
		}
		return nil
	}})
	r.add("a.o", "free", "bound: -> slow")
	r.add("slow.o", "slow")
	r.address("free")
	<-entered
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := r.Lookup(ctx, "bound"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a symbol was ready before its dependency was emitted: %v", err)
	}
	close(release)
	r.address("bound")
}

func TestAnErrorWithNoCallerGoesToTheHandler(t *testing.T) {
	r := newRig(t)
	u := unit("a.o", "a: missing")
	started, release := held(u)
	r.must(r.Add(u))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	_, err := r.Lookup(ctx, "a")
	r.equal("the lookup's error", err, context.Canceled)
	close(release)
	r.session.Wait()
	r.wantError(errors.Join(r.reported...), "undefined symbol: missing")
}

func TestTrackers(t *testing.T) {
	var events []string
	log := func(format string, args ...any) { events = append(events, fmt.Sprintf(format, args...)) }
	r := newRig(t, linker.Plugin{
		Materializing: func(j *linker.Job) { log("materializing %s", j.Name()) },
		Loaded: func(_ *linker.Job, _ *graph.Graph, config *graph.Config) error {
			log("loaded")
			config.AfterFixup = append(config.AfterFixup, func(*graph.Graph) error { log("pass"); return nil })
			return nil
		},
		Emitted:      func(*linker.Job, *graph.Graph) error { log("emitted"); return nil },
		Removing:     func(_ *linker.Tracker, jobs []*linker.Job) error { log("removing %d", len(jobs)); return nil },
		Transferring: func(_, _ *linker.Tracker) { log("transferring") },
	})
	first, second := r.NewTracker(), r.NewTracker()
	for _, name := range []string{"a", "unused"} {
		u := unit(name+".o", name)
		u.Done = func() { log("done %s", name) }
		r.must(first.Add(u))
	}
	old := r.address("a")
	r.must(first.TransferTo(second))
	r.must(first.Remove())
	r.equal("a after its old tracker went", r.address("a"), old)
	r.must(second.Remove())
	r.wantLive(0)
	r.equal("the events", strings.Join(events, ", "), "materializing a.o, loaded, pass, emitted, done a, transferring, removing 0, done unused, removing 1")
	r.wantError(r.failure("a"), "undefined symbol: a")
	r.wantError(second.Add(unit("a.o", "a")), "removed")
	r.wantError(r.NewTracker().TransferTo(r.session.NewLibrary("other").Tracker), "of its library")
	r.add("a.o", "a")
	r.equal("whether the new a is elsewhere", r.address("a") != old, true)
}

func TestRemovalDuringALink(t *testing.T) {
	for _, phase := range []string{"build", "fixup", "emitted"} {
		var tracker *linker.Tracker
		remove := func(now string, j *linker.Job) error {
			if now == phase && j.Name() == "b.o" {
				return tracker.Remove()
			}
			return nil
		}
		r := newRig(t, linker.Plugin{
			Loaded: func(j *linker.Job, _ *graph.Graph, config *graph.Config) error {
				config.BeforeFixup = append(config.BeforeFixup, func(*graph.Graph) error { return remove("fixup", j) })
				return remove("build", j)
			},
			Emitted: func(j *linker.Job, _ *graph.Graph) error { return remove("emitted", j) },
		})
		tracker = r.NewTracker()
		r.must(tracker.Add(unit("b.o", "b")))
		r.add("a.o", "a: b")
		if err := r.failure("a"); !errors.Is(err, linker.ErrRemoved) {
			t.Errorf("removal at %s gave %v", phase, err)
		}
		r.wantLive(0)
	}
}

func TestPluginErrors(t *testing.T) {
	fail := func(text string) error { return errors.New(text) }
	r := newRig(t,
		linker.Plugin{Emitted: func(*linker.Job, *graph.Graph) error { return fail("first") }},
		linker.Plugin{Emitted: func(*linker.Job, *graph.Graph) error { return fail("second") }, Failed: func(*linker.Job, error) error { return fail("third") }})
	r.add("a.o", "a")
	r.wantError(r.failure("a"), "first", "second", "third")
	r.wantLive(0)

	r = newRig(t, linker.Plugin{Removing: func(*linker.Tracker, []*linker.Job) error { return fail("still in use") }})
	r.add("a.o", "a")
	r.address("a")
	r.wantError(r.Remove(), "still in use")
	r.wantLive(1)
	r.equal("whether a is defined", r.Defines("a"), false)
}

func TestBadUnitsGiveErrors(t *testing.T) {
	r := newRig(t)
	r.add("a.o", "a")
	r.address("a")
	foreign := sketch("foreign.o", "foreign")
	foreign.Arch = aarch64.Arch
	r.must(r.Add(linker.GraphUnit(foreign)))
	r.wantError(r.failure("foreign"), "foreign.o is for aarch64", "x86-64")
	u := unit("wild.o", "wild")
	u.Build = func(context.Context) (*graph.Graph, error) { panic("oops") }
	r.must(r.Add(u))
	r.wantError(r.failure("wild"), "wild.o", "oops")
}

func TestThreadLocalVariablesInACycle(t *testing.T) {
	r := newRig(t)
	const threadOffset64 = 18
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
		g := graph.New(names[0], x86.Arch)
		g.Define("tls_"+names[0], g.AddSection(".tbss", graph.ThreadLocal).AddZeros(16, 16), 0)
		other := g.AddExternal("tls_" + names[1])
		other.ThreadLocal = true
		g.Define(names[0], g.AddSection(".data", graph.Writable).AddBlock(make([]byte, 8), 8), 0).Block.AddEdge(threadOffset64, 0, other, 0)
		r.must(r.Add(linker.GraphUnit(g)))
	}
	r.equal("the sum of the offsets", int64(r.pointer("a", 0)+r.pointer("b", 0)), int64(-16-32))
	r.add("plain.o", "plain: tls_a")
	r.wantError(r.failure("plain"), "tls_a", "is thread-local")
}

func BenchmarkChainOfUnits(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				l := linker.NewSession(linker.Options{Memory: linker.NewBuffers(0, 16)}).NewLibrary("main")
				for i := range n {
					if err := l.Add(unit("o", fmt.Sprintf("s%d: s%d", i, (i+1)%n))); err != nil {
						b.Fatal(err)
					}
				}
				if _, err := l.Lookup(b.Context(), "s0"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
