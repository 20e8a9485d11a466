package pass_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
)

const callers = `
define void @top() { call void @odd()  call void @leaf()  ret void }
define void @odd() { call void @even()  ret void }
define void @even() { call void @odd()  call void @leaf()  ret void }
define void @leaf() { ret void }
`

func runOnCallers(t *testing.T, pipeline string, jobs int, passes ...pass.Pass) (pass.Result, error) {
	t.Helper()
	m, err := text.Parse("in.ll", []byte(callers), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	steps, err := pass.Registry{}.With(passes...).Parse(pipeline)
	if err != nil {
		t.Fatal(err)
	}
	return steps.Run(m, pass.Options{Jobs: jobs, Remarks: func(pass.RemarkKind, string) bool { return true }})
}

func TestOrderOfVisits(t *testing.T) {
	var log []string
	logging := func(name string) pass.Pass {
		return pass.Function(name, "", func(_ *struct{}, u *pass.Unit) { log = append(log, name+u.Function.Name()[:1]) })
	}
	up := logging("U")
	up.BottomUp = true
	module := pass.Pass{Name: "M", Run: func(*pass.Context) error { log = append(log, "M"); return nil }}
	for pipeline, want := range map[string]string{
		"A,B":                  "At Bt Ao Bo Ae Be Al Bl",
		"function(A,M,B)":      "At Ao Ae Al M Bt Bo Be Bl",
		"U,A":                  "Ul Uo Ue Ut At Ao Ae Al",
		"cgscc(U,function(A))": "Ul Al Uo Ao Ue Ae Ut At",
	} {
		log = nil
		if _, err := runOnCallers(t, pipeline, 1, logging("A"), logging("B"), up, module); err != nil || strings.Join(log, " ") != want {
			t.Errorf("%s visits %v, %v; want %s", pipeline, log, err, want)
		}
	}
}

func TestCallersSeeFinishedCallees(t *testing.T) {
	mark := pass.Function("mark", "", func(_ *struct{}, u *pass.Unit) {
		f := u.Function
		for _, callee := range u.CallGraph().Callees(f) {
			u.Remark(pass.Analysis, 0, "%s>%s:%v,%v", f.Name(), callee.Name(), u.MayRead(callee), callee.HasAttr(ir.AttrCold))
		}
		if top := f.Module.LookupFunction("top"); f != top && u.MayRead(top) {
			t.Errorf("@%s may read its caller", f.Name())
		}
		f.UpdateHeader(func() { f.Attrs = f.Module.AttrList(f.Module.AddFlagAttrs(0, ir.AttrCold), 0) })
	})
	mark.BottomUp = true
	for _, jobs := range []int{1, 4} {
		result, err := runOnCallers(t, "mark", jobs, mark)
		var got []string
		for _, r := range result.Remarks {
			got = append(got, r.Message)
		}
		if want := "[odd>even:true,false even>odd:true,false even>leaf:true,true top>odd:true,true top>leaf:true,true]"; err != nil || fmt.Sprint(got) != want {
			t.Errorf("with %d jobs: %v, %v; want %s", jobs, got, err, want)
		}
	}
}

func TestAnalysesLastUntilBlocksChange(t *testing.T) {
	look := pass.Function("look", "", func(_ *struct{}, u *pass.Unit) {
		if u.Analyses().CFG().NumBlocks() < u.Function.NumBlocks() {
			u.Count("old graphs", 1)
		}
	})
	// Both add a block, so that a graph which was kept can be told from a new one.
	adds := func(name string, report func(*pass.Unit)) pass.Pass {
		return pass.Function(name, "", func(_ *struct{}, u *pass.Unit) {
			u.Function.BuildAt(u.Function.End(u.Function.NewBlock(""))).Unreachable()
			report(u)
		})
	}
	result, err := runOnCallers(t, "look,insts,look,blocks,look", 1, look, adds("insts", (*pass.Unit).ChangedInsts), adds("blocks", (*pass.Unit).Changed))
	if err != nil || len(result.Statistics) != 1 || result.Statistics[0].Value != 4 || len(result.Changed) != 4 {
		t.Errorf("got %+v, %v; want one old graph for each of four changed functions", result, err)
	}
}

func TestFunctionPassesFail(t *testing.T) {
	idle := pass.Function("idle", "", func(*struct{}, *pass.Unit) {})
	crash := pass.Function("crash", "", func(*struct{}, *pass.Unit) { panic("oh") })
	refuse := pass.Pass{Name: "refuse", NewWorker: func(*pass.Context) (pass.Worker, error) { return nil, errors.New("bad parameter") }}
	for pipeline, want := range map[string]string{"idle,crash": "internal error in pass crash: oh", "crash,refuse": "bad parameter"} {
		if _, err := runOnCallers(t, pipeline, 2, idle, crash, refuse); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v; want %s", pipeline, err, want)
		}
	}
}
