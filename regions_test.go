package tenon_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

func squares() *ir.Module {
	data, err := os.ReadFile("examples/regions.ll")
	if err != nil {
		log.Fatal(err)
	}
	m, _, err := tenon.Load("regions.ll", data, tenon.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleExtract() {
	report, err := tenon.Extract(squares(), []tenon.RegionChoice{{Function: "squares", Blocks: []string{"loop"}}}, tenon.ExtractOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r := report.Regions[0]
	fmt.Println(r.NewFunction, r.Inputs, r.Outputs)
	// Output: squares.loop [%n] [%total]
}

func ExamplePlanRegion() {
	r, err := tenon.PlanRegion(squares(), tenon.RegionChoice{Function: "squares", Blocks: []string{"fail", "done"}}, tenon.ExtractOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Eligible, r.Refusal.Cause, "in", r.Refusal.Block)
	// Output: false second-entry in check
}

func ExampleExplainRegions() {
	report, err := tenon.ExplainRegions(squares(), "", tenon.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range report.Regions {
		fmt.Println(r.Kind, r.Blocks, r.Outlined)
	}
	// Output:
	// loop [loop] true
	// cold [fail] true
}

func ExampleControlFlow() {
	graph, err := tenon.ControlFlow(squares(), "squares")
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range graph.Blocks {
		fmt.Printf("%s: depth %d, cold %t\n", b.Name, b.LoopDepth, b.Cold != "")
	}
	fmt.Printf("%+v\n", graph.Edges[1])
	// Output:
	// entry: depth 0, cold false
	// loop: depth 1, cold false
	// check: depth 0, cold false
	// fail: depth 0, cold true
	// done: depth 0, cold false
	// {From:loop To:loop Label:true Back:true}
}

func TestOneRefusedRegionChangesNothing(t *testing.T) {
	m := squares()
	before := text.String(m)
	choices := []tenon.RegionChoice{{Function: "squares", Blocks: []string{"loop"}}, {Function: "squares", Blocks: []string{"fail", "done"}}}
	if _, err := tenon.Extract(m, choices, tenon.ExtractOptions{}); err == nil || text.String(m) != before {
		t.Errorf("the error is %v, and the module:\n%s", err, text.String(m))
	}
}

func TestColdRegionAtLandingPadCanBeChosen(t *testing.T) {
	const source = `
define void @f(i32 %x) personality ptr @personality {
  invoke void @work(i32 %x) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  call void @work(i32 1)
  call void @work(i32 %x)
  call void @work(i32 3)
  resume { ptr, i32 } %caught
done:
  ret void
}
declare void @work(i32)
declare i32 @personality(...)
`
	m, _, err := tenon.Load("pad.ll", []byte(source), tenon.Options{})
	if err != nil {
		t.Fatal(err)
	}
	listed, err := tenon.ExplainRegions(m, "f", tenon.Options{})
	if err != nil || len(listed.Regions) != 1 || !listed.Regions[0].Outlined {
		t.Fatalf("the regions are %+v, and the error %v", listed, err)
	}
	cold := listed.Regions[0]
	report, err := tenon.Extract(m, []tenon.RegionChoice{{Function: "f", Blocks: cold.Blocks}}, tenon.ExtractOptions{Suffix: "cleanup"})
	if err != nil {
		t.Fatal(err)
	}
	if got := report.Regions[0]; !cmp.Equal(got.Inputs, cold.Inputs) || !cmp.Equal(got.Exits, cold.Exits) {
		t.Errorf("extracted %+v, and explained %+v", got, cold)
	}
	caller, callee, _ := strings.Cut(text.String(m), "define internal")
	if !strings.Contains(caller, "landingpad") || strings.Contains(caller, "@work(i32 3)") || !strings.Contains(callee, "@work(i32 3)") {
		t.Errorf("the pad should stay and its calls move:\n%s", text.String(m))
	}
}

func FuzzParseRegionChoice(f *testing.F) {
	for spec, want := range map[string]tenon.RegionChoice{
		"f:a;b":          {Function: "f", Blocks: []string{"a", "b"}},
		" ns::f : %2 ; ": {Function: "ns::f", Blocks: []string{"%2"}},
		`f:"a:b"`:        {Function: "f", Blocks: []string{`"a:b"`}},
		`f:"a;b";c`:      {Function: "f", Blocks: []string{`"a;b"`, "c"}},
		"f":              {},
		":a":             {},
	} {
		if got, _ := tenon.ParseRegionChoice(spec); !cmp.Equal(got, want) {
			f.Errorf("%q gives %+v", spec, got)
		}
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		if choice, err := tenon.ParseRegionChoice(spec); (err == nil) != (choice.Function != "" && len(choice.Blocks) > 0) {
			t.Errorf("%q gives %+v and %v", spec, choice, err)
		}
	})
}
