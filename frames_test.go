package tenon_test

import (
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
)

// generators returns a module with a generator for each name. Later ones keep more arguments.
func generators(names ...string) *ir.Module {
	m := ir.NewModule()
	for n, name := range names {
		g := coro.NewGenerator(m, name, ir.I64, slices.Repeat([]ir.Type{ir.I64}, n+1)...)
		for i := range n + 1 {
			g.Yield(ir.Arg(i))
		}
		g.Return()
	}
	return m
}

func ExampleExplainFrames() {
	report, err := tenon.ExplainFrames(generators("_Z3onel", "_Z3twoll"), tenon.FramesOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, frame := range report.Frames {
		fmt.Println(frame.Name, frame.Size)
	}
	// Output:
	// two(long, long) 48
	// one(long) 40
}

func TestFramesArePickedByAnySpelling(t *testing.T) {
	const read, overload, template = "_ZN3net4readEl", "_ZN3net4readEll", "_Z4takeIiEPvlll"
	m := generators(read, overload, template)
	for name, want := range map[string][]string{
		read: {read}, "@" + read: {read}, "net::read(long)": {read},
		"net::read": {overload, read}, "read": {overload, read},
		"take": {template}, "take<int>": {template}, "ead": nil,
	} {
		report, err := tenon.ExplainFrames(m, tenon.FramesOptions{Function: name})
		var got []string
		for _, frame := range report.Frames {
			got = append(got, frame.Function)
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s picks %v, with error %v; want %v", name, got, err, want)
		}
	}
}

func TestFramesOfSplitCoroutines(t *testing.T) {
	m := generators("old")
	if _, err := tenon.Opt(m, "coro", tenon.OptOptions{}); err != nil {
		t.Fatal(err)
	}
	if _, err := tenon.ExplainFrames(m, tenon.FramesOptions{}); err == nil || !strings.Contains(err.Error(), "-disable-llvm-passes") {
		t.Errorf("got %v, want the flags that keep coroutines whole", err)
	}
	coro.NewGenerator(m, "new", ir.I8).Return()
	report, err := tenon.ExplainFrames(m, tenon.FramesOptions{})
	if err != nil || len(report.Frames) != 1 || !slices.Equal(report.AlreadySplit, []string{"old"}) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestNoFramesIsAnEmptyList(t *testing.T) {
	report, err := tenon.ExplainFrames(ir.NewModule(), tenon.FramesOptions{})
	if got, _ := json.Marshal(report); err != nil || string(got) != `{"frames":[]}` {
		t.Errorf("got %s, %v", got, err)
	}
}
