package pass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/grow"
)

const (
	punctuation = ",()<>"
	blanks      = " \t\r\n"

	// MaxSteps is the most passes that a pipeline can hold.
	MaxSteps = 10_000
	// deepestExpansion stops a pass that expands to itself.
	deepestExpansion = 16
)

// adaptors are LLVM's ways to say what a pass runs over. Each pass here knows that, so they only group,
// except that cgscc has function passes join the walk of a bottom-up pass.
var adaptors = []string{"module", "cgscc", "function", "devirt", "coro-cond"}

// A Step is a pass with its parameters.
type Step struct {
	Pass   Pass
	Params []string
	// Members are the function passes of a step named cgscc, which is one walk up the call graph.
	Members Pipeline
}

// String returns the step in pipeline syntax.
func (s Step) String() string {
	if len(s.Members) > 0 {
		return s.Pass.Name + "(" + s.Members.String() + ")"
	}
	if len(s.Params) == 0 {
		return s.Pass.Name
	}
	return s.Pass.Name + "<" + strings.Join(s.Params, ";") + ">"
}

// A Pipeline is passes in the order that they run.
type Pipeline []Step

// String returns the pipeline in the syntax that Parse takes.
func (p Pipeline) String() string {
	steps := make([]string, len(p))
	for i, s := range p {
		steps[i] = s.String()
	}
	return strings.Join(steps, ",")
}

// Parse reads LLVM's pipeline syntax, such as "coro-early,cgscc(coro-split<reuse-storage>)".
// An empty text is an empty pipeline.
func (r Registry) Parse(text string) (Pipeline, error) {
	p := parser{registry: r, text: text}
	if err := p.list(); err != nil {
		return nil, err
	}
	return p.steps, nil
}

type parser struct {
	registry  Registry
	text      string
	at        int
	expansion int
	steps     Pipeline
}

func (p *parser) malformed(problem string) error {
	return fmt.Errorf("pass pipeline, at character %d: %s", p.at+1, problem)
}

// atEnd skips blanks and reports whether nothing follows them.
func (p *parser) atEnd() bool {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], blanks))
	return p.at == len(p.text)
}

func (p *parser) accept(c byte) bool {
	if p.atEnd() || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) list() error {
	if p.atEnd() {
		return nil
	}
	type adaptor struct {
		name  string
		first int // of its steps
	}
	for open := []adaptor(nil); ; {
		name, params, err := p.element()
		if err != nil {
			return err
		}
		if !p.accept('(') {
			if err := p.add(name, params); err != nil {
				return err
			}
		} else if !slices.Contains(adaptors, name) {
			return fmt.Errorf("%q cannot hold other passes; these can: %s", name, strings.Join(adaptors, ", "))
		} else if !p.accept(')') {
			open = append(open, adaptor{name, len(p.steps)})
			continue
		}
		for len(open) > 0 && p.accept(')') {
			if closed := grow.Pop(&open); closed.name == "cgscc" {
				p.steps = append(p.steps[:closed.first], joinWalks(p.steps[closed.first:])...)
			}
		}
		switch {
		case p.accept(','):
		case !p.atEnd():
			return p.malformed(fmt.Sprintf("expected a comma, not %q", p.text[p.at]))
		case len(open) > 0:
			return p.malformed("expected ')'")
		default:
			return nil
		}
	}
}

// leadingFunctionPasses returns how many steps at the start of the pipeline are function passes.
func (p Pipeline) leadingFunctionPasses(bottomUpToo bool) int {
	n := 0
	for n < len(p) && p[n].Pass.NewWorker != nil && (bottomUpToo || !p[n].Pass.BottomUp) {
		n++
	}
	return n
}

// joinWalks makes one step of each run of function passes that has a bottom-up pass in it.
func joinWalks(steps Pipeline) Pipeline {
	var joined Pipeline
	for len(steps) > 0 {
		n := max(1, steps.leadingFunctionPasses(true))
		if n > 1 && steps.leadingFunctionPasses(false) < n {
			joined = append(joined, Step{Pass: Pass{Name: "cgscc", ReportsChanges: true}, Members: slices.Clone(steps[:n])})
		} else {
			joined = append(joined, steps[:n]...)
		}
		steps = steps[n:]
	}
	return joined
}

func (p *parser) element() (name string, params []string, err error) {
	p.atEnd()
	name = p.text[p.at:]
	if end := strings.IndexAny(name, punctuation+blanks); end >= 0 {
		name = name[:end]
	}
	if name == "" {
		return "", nil, p.malformed("expected the name of a pass")
	}
	p.at += len(name)
	if !p.accept('<') {
		return name, nil, nil
	}
	inside, _, closed := strings.Cut(p.text[p.at:], ">")
	if !closed {
		return "", nil, p.malformed("expected '>' after the parameters")
	}
	p.at += len(inside) + 1
	return name, strings.FieldsFunc(inside, func(r rune) bool { return strings.ContainsRune(";"+blanks, r) }), nil
}

func (p *parser) add(name string, params []string) error {
	pass, ok := p.registry.Lookup(name)
	if !ok {
		return fmt.Errorf("unknown pass %q; the passes are %s", name, p.registry.names())
	}
	for _, param := range params {
		if len(pass.Params) == 0 {
			return fmt.Errorf("pass %s takes no parameter, and was given %q", name, param)
		} else if !pass.takes(param) {
			return fmt.Errorf("pass %s has no parameter %q; it has %s", name, param, strings.Join(pass.Params, ", "))
		}
	}
	steps := Pipeline{{Pass: pass, Params: params}}
	if pass.Expands != "" {
		var err error
		if steps, err = p.expand(pass, params); err != nil {
			return err
		}
	}
	if p.steps = append(p.steps, steps...); len(p.steps) > MaxSteps {
		return fmt.Errorf("a pipeline holds at most %d passes", MaxSteps)
	}
	return nil
}

func (p *parser) expand(pass Pass, params []string) (Pipeline, error) {
	if p.expansion == deepestExpansion {
		return nil, fmt.Errorf("pass %s expands to itself", pass.Name)
	}
	inner := parser{registry: p.registry, text: pass.Expands, expansion: p.expansion + 1}
	err := inner.list()
	inner.steps.handOut(params)
	return inner.steps, err
}

// handOut gives each parameter to the steps that take it.
func (p Pipeline) handOut(params []string) {
	for i := range p {
		step := &p[i]
		step.Members.handOut(params)
		for _, param := range params {
			if step.Pass.takes(param) {
				step.Params = append(step.Params, param)
			}
		}
	}
}
