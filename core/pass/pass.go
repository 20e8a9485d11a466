// Package pass names, orders and runs transformations of a module.
//
// A [Pass] is a row of data. A [Registry] holds the rows and parses LLVM's pipeline syntax into a
// [Pipeline], which runs them one after another. A pass works on functions through
// [Context.EachFunction], on all cores. One that can fail loops twice: first to plan, changing
// nothing, and then to rewrite, so that an error leaves the module as it was.
//
// A function pass, from [Function], looks at one function alone. Neighbouring ones run together and share
// that function's analyses, and an inliner can have them run bottom-up over the call graph.
//
// Errors, remarks and statistics come out in the same order for any number of threads.
package pass

import (
	"fmt"
	"slices"
	"strings"
)

// A Pass is a transformation that a pipeline can name.
type Pass struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	// Params are what may stand between angle brackets after the name. A switch, such as "single",
	// may also be given as "no-single". One that ends in "=" takes a value.
	Params  []string `json:"params,omitempty"`
	Summary string   `json:"summary"`
	// Expands is the pipeline that a pass with no Run stands for. Each parameter goes to the members that take it.
	Expands string `json:"expands,omitempty"`
	// Run does the work.
	Run func(*Context) error `json:"-"`
	// NewWorker, in place of Run, makes this a function pass. It is called once for each goroutine, before
	// any function is touched. Neighbouring function passes run together on one function after another.
	NewWorker func(*Context) (Worker, error) `json:"-"`
	// BottomUp makes a function pass visit callees before their callers; see [Unit.MayRead]. The function
	// passes beside it in one cgscc(...) join that walk, so it finds each callee as they left it.
	BottomUp bool `json:"-"`
	// Compacts has a function pass, and those that run together with it, edit each function in an
	// [ir.Workspace]. That suits a pass that changes much. Instructions and blocks get new handles afterwards.
	Compacts bool `json:"-"`
	// Settles says that a function pass finds little to do in its own output. Where it is repeated among
	// passes that run together, it skips each function that has not changed in between.
	Settles bool `json:"-"`
	// ReportsChanges promises that Run calls Changed for each function that it changes, so that no
	// other is verified again. Without it, every function counts as changed. A function pass always promises this.
	ReportsChanges bool `json:"-"`
}

// ForFunctions returns a pass that calls do for each function with a body. do reports whether it changed the function.
func ForFunctions(name, summary string, do func(*Unit) (changed bool)) Pass {
	return Pass{Name: name, Summary: summary, ReportsChanges: true, Run: func(c *Context) error {
		return c.EachFunction(c.Module.Definitions(), func(u *Unit) error {
			if do(u) {
				u.Changed()
			}
			return nil
		})
	}}
}

func (p *Pass) isCalled(name string) bool { return p.Name == name || slices.Contains(p.Aliases, name) }

func (p *Pass) takes(param string) bool {
	if key, _, hasValue := strings.Cut(param, "="); hasValue {
		return slices.Contains(p.Params, key+"=")
	}
	return slices.Contains(p.Params, param) || slices.Contains(p.Params, strings.TrimPrefix(param, "no-"))
}

// A Registry is a set of passes. It is immutable, and the zero value is empty.
type Registry struct {
	passes []Pass
}

// With returns a registry that also has the passes. One whose name is taken replaces the older pass.
// It panics if a pass has a name that no pipeline could spell, or has not exactly one of Run, NewWorker and Expands.
func (r Registry) With(passes ...Pass) Registry {
	if len(passes) == 0 {
		return r
	}
	all := append(make([]Pass, 0, len(r.passes)+len(passes)), r.passes...)
	for _, p := range passes {
		if p.Name == "" || strings.ContainsAny(p.Name, punctuation+blanks) {
			panic(fmt.Sprintf("pass: %q cannot be the name of a pass", p.Name))
		}
		if runs := p.Run != nil || p.NewWorker != nil; runs == (p.Expands != "") || p.Run != nil && p.NewWorker != nil {
			panic("pass: " + p.Name + " needs either Run or Expands, or else NewWorker")
		}
		p.ReportsChanges = p.ReportsChanges || p.NewWorker != nil
		all = append(slices.DeleteFunc(all, func(old Pass) bool { return old.Name == p.Name }), p)
	}
	return Registry{all}
}

// Passes returns the passes in the order that they were added.
func (r Registry) Passes() []Pass { return slices.Clone(r.passes) }

// Lookup returns the pass with a name or an alias.
func (r Registry) Lookup(name string) (Pass, bool) {
	for _, p := range slices.Backward(r.passes) {
		if p.isCalled(name) {
			return p, true
		}
	}
	return Pass{}, false
}

func (r Registry) names() string {
	names := make([]string, len(r.passes))
	for i, p := range r.passes {
		names[i] = p.Name
	}
	return strings.Join(names, ", ")
}
