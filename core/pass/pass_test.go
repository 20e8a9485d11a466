package pass_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
)

func nothing(*pass.Context) error { return nil }

func registry() pass.Registry {
	return pass.Registry{}.With(
		pass.Pass{Name: "early", Aliases: []string{"Early"}, Run: nothing},
		pass.Pass{Name: "split", Params: []string{"reuse", "max="}, Run: nothing},
		pass.Pass{Name: "all", Params: []string{"reuse"}, Expands: "early,cgscc(split)"},
		pass.Pass{Name: "forever", Expands: "early,forever"},
	)
}

var pipelines = []struct{ text, want, problem string }{
	{text: " "},
	{text: "Early", want: "early"},
	{text: " early , module(cgscc(devirt<4>(split<reuse;max=3>)), early)\r\n", want: "early,split<reuse;max=3>,early"},
	{text: "function<eager-inv>(),split<no-reuse>", want: "split<no-reuse>"},
	{text: "all<reuse>", want: "early,split<reuse>"},
	{text: strings.Repeat("module(", 5000) + "early" + strings.Repeat(")", 5000), want: "early"},
	{text: "default<O2>", problem: `unknown pass "default"; the passes are early, split, all, forever`},
	{text: "early<x>", problem: "takes no parameter"},
	{text: "split<max>", problem: `no parameter "max"; it has reuse, max=`},
	{text: "early(split)", problem: "cannot hold other passes"},
	{text: "early,", problem: "at character 7: expected the name"},
	{text: "early split", problem: "expected a comma"},
	{text: "early)", problem: "expected a comma"},
	{text: "module(early", problem: "expected ')'"},
	{text: "split<reuse", problem: "expected '>'"},
	{text: "forever", problem: "expands to itself"},
	{text: strings.Repeat("all,", pass.MaxSteps) + "all", problem: "at most"},
}

func TestParse(t *testing.T) {
	for _, c := range pipelines {
		p, err := registry().Parse(c.text)
		if p.String() != c.want || (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("Parse(%.60q) = %q, %v; want %q, %q", c.text, p, err, c.want, c.problem)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range pipelines {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, source string) {
		p, err := registry().Parse(source)
		if err != nil {
			return
		}
		if again, err := registry().Parse(p.String()); err != nil || again.String() != p.String() {
			t.Errorf("%q reads as %q, and that as %q, %v", source, p, again, err)
		}
	})
}

func TestWithLeavesTheOldRegistryAlone(t *testing.T) {
	old := registry()
	replaced, _ := old.With(pass.Pass{Name: "early", Summary: "new", Run: nothing}).Lookup("early")
	kept, _ := old.Lookup("early")
	if replaced.Summary != "new" || kept.Summary != "" {
		t.Errorf("summaries are %q and %q", replaced.Summary, kept.Summary)
	}
}

// run runs a pipeline on a module with the functions f0 to f99, each on three lines.
func run(t *testing.T, pipeline string, options pass.Options, passes ...pass.Pass) (pass.Result, error) {
	t.Helper()
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, "define void @f%d() {\n  ret void\n}\n", i)
	}
	m, err := text.Parse("in.ll", []byte(source.String()), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := pass.Registry{}.With(passes...).Parse(pipeline)
	if err != nil {
		t.Fatal(err)
	}
	return p.Run(m, options)
}

func names(functions []*ir.Function) (list []string) {
	for _, f := range functions {
		list = append(list, f.Name())
	}
	return list
}

func TestResultsAreInOrder(t *testing.T) {
	p := pass.ForFunctions("p", "", func(u *pass.Unit) bool {
		u.Count("seen", 1)
		u.Remark(pass.Missed, 0, "unwanted")
		if u.Index%50 != 1 {
			return false
		}
		f := u.Function
		u.Count("copied", 1)
		u.Remark(pass.Passed, f.First(f.Entry()), "number %d", u.Index)
		f.AddFunction("copy", f.ValueType).CopyBody(f)
		return u.Index == 1
	})
	for _, jobs := range []int{1, 8} {
		var now time.Time
		result, err := run(t, "p", pass.Options{
			Jobs:    jobs,
			Clock:   func() time.Time { now = now.Add(time.Second); return now },
			Remarks: func(kind pass.RemarkKind, _ string) bool { return kind == pass.Passed },
		}, p)
		if diff := cmp.Diff([]string{"f1", "copy", "copy.1"}, names(result.Changed)); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		result.Changed = nil
		want := pass.Result{
			Remarks: []pass.Remark{
				{Position: diag.Position{File: "in.ll", Line: 5, Column: 3}, Pass: "p", Kind: pass.Passed, Function: "f1", Message: "number 1"},
				{Position: diag.Position{File: "in.ll", Line: 155, Column: 3}, Pass: "p", Kind: pass.Passed, Function: "f51", Message: "number 51"},
			},
			Statistics: []pass.Statistic{{Pass: "p", Name: "copied", Value: 2}, {Pass: "p", Name: "seen", Value: 100}},
			Timings:    []pass.Timing{{Name: "p", Duration: time.Second}},
		}
		if diff := cmp.Diff(want, result); diff != "" {
			t.Errorf("%d jobs: %s", jobs, diff)
		}
	}
}

func TestAPassThatDoesNotReportChangesEverything(t *testing.T) {
	var seen []string
	stop := errors.New("stop")
	_, err := run(t, "quiet,p<on;no-on;n=7>,quiet", pass.Options{After: func(s pass.Step, changed []*ir.Function) error {
		if seen = append(seen, fmt.Sprint(s.Pass.Name, len(changed))); len(seen) == 2 {
			return stop
		}
		return nil
	}},
		pass.Pass{Name: "quiet", Run: nothing, ReportsChanges: true},
		pass.Pass{Name: "p", Params: []string{"on", "off", "n="}, Run: func(c *pass.Context) error {
			if n, _ := c.Param("n"); n != "7" || c.Switch("on", true) || c.Has("off") {
				t.Error("the parameters are misread")
			}
			return nil
		}})
	if diff := cmp.Diff([]string{"quiet0", "p100"}, seen); diff != "" || !errors.Is(err, stop) {
		t.Error(err, diff)
	}
}

func TestPanicsAndErrorsNameTheirPlace(t *testing.T) {
	inFunction := pass.Pass{Name: "bad", Run: func(c *pass.Context) error {
		return c.EachFunction(c.Module.Definitions(), func(u *pass.Unit) error {
			if u.Index == 7 {
				panic("boom")
			} else if u.Index > 7 {
				return errors.New("refused")
			}
			return nil
		})
	}}
	_, err := run(t, "bad", pass.Options{Jobs: 8}, inFunction)
	list := diag.From(err)
	if len(list) != 20 || list[0].Function != "f7" || list[0].Message != "internal error in pass bad: boom" || list[1].Line != 25 {
		t.Errorf("got %v", err)
	}
	_, err = run(t, "bad", pass.Options{}, pass.Pass{Name: "bad", Run: func(*pass.Context) error { panic("boom") }})
	if want := "in.ll: error: internal error in pass bad: boom"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
