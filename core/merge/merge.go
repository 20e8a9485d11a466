// Package merge joins modules into one, as llvm-link does, and has the pass internalize.
//
// A join has three phases. The first, in resolve.go, looks only at the headers of globals, and picks
// the comdat and the definition that stand for each name. The second moves what is needed into the
// result, with one worker for each input: it starts from the definitions that other code may use,
// and follows references, so a local, linkonce or available_externally global that nothing needs is
// left behind. The third puts the result in order, and joins the module flags.
//
// Function bodies are moved and not copied, and the time is linear in the size of the inputs.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/internal/readers"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/upgrade"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/par"
)

// Options says how to join. The result does not depend on them.
type Options struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
}

// Modules joins valid modules, which cannot be used afterwards. The result is valid, is in the newest
// of their dialects, and points into their sources. It is nil if the list holds an error.
func Modules(modules []*ir.Module, options Options) (*ir.Module, diag.List) {
	j := newJoin(modules, options.Jobs)
	upgraded := j.upgrade()
	j.joinTargets()
	j.resolve()
	if j.found.Err() != nil {
		return nil, j.found
	}
	j.moveNeeded()
	j.finish()
	if j.found.Err() != nil {
		return nil, j.found
	}
	// A valid function stays valid when it moves, unless it was rewritten for another release.
	checked := verify.MarkOf(j.out)
	if upgraded {
		checked = verify.Mark{}
	}
	j.found = append(j.found, verify.Since(j.out, checked, nil, verify.Options{Jobs: j.jobs})...)
	if j.found.Err() != nil {
		return nil, j.found
	}
	return j.out, j.found
}

// A join is what the inputs share.
type join struct {
	out     *ir.Module
	jobs    int
	inputs  []*input
	found   diag.List
	structs structTable
	// asmUsers has some of the inputs whose assembly holds a word.
	asmUsers map[string][]*input

	lock   sync.Mutex // guards active, and each input's pending
	active []*input   // those that have work for the next round
}

func newJoin(modules []*ir.Module, jobs int) *join {
	j := &join{out: ir.NewModule(), jobs: jobs}
	j.out.SourceFilename = "llvm-link" // as there, for tools that compare the two
	j.out.Source.Name = "the joined module"
	j.structs.init(j.out)
	for n, m := range modules {
		j.inputs = append(j.inputs, &input{join: j, m: m, index: n})
		j.out.HadSummary = j.out.HadSummary || m.HadSummary
	}
	return j
}

// conflict reports what two inputs disagree on, at a place in the later one.
func (j *join) conflict(severity diag.Severity, later *input, offset int, format string, args ...any) {
	if len(j.found) < verify.DefaultMaxErrors || severity == diag.Error && j.found.Err() == nil {
		d := later.m.Source.At(offset, fmt.Sprintf(format, args...))
		d.Severity = severity
		j.found = append(j.found, d)
	}
}

// upgrade brings the inputs to one dialect, and reports whether that changed any.
func (j *join) upgrade() (changed bool) {
	if len(j.inputs) == 0 {
		return false
	}
	dialect := j.inputs[0].m.Dialect
	for _, in := range j.inputs {
		own := in.m.Dialect
		changed = changed || own != j.inputs[0].m.Dialect
		dialect = ir.Dialect{Version: max(dialect.Version, own.Version), DebugIntrinsics: dialect.DebugIntrinsics && own.DebugIntrinsics}
		in.release = own.Version
	}
	j.out.Dialect = dialect
	par.For(j.jobs, len(j.inputs), func(_, n int) { upgrade.To(j.inputs[n].m, dialect) })
	return changed
}

// moveNeeded works in rounds. In each, the inputs move what the round before found to be needed.
// What a round holds does not depend on timing, and so neither does the result.
func (j *join) moveNeeded() {
	loaders := make([]*ir.Loader, par.Workers(j.jobs, len(j.inputs)))
	for n := range loaders {
		loaders[n] = ir.NewLoader(j.out, readers.Key{})
	}
	for first, round := true, j.inputs; len(round) > 0; first, round = false, j.active {
		work := make([][]task, len(round))
		for n, in := range round {
			work[n], in.pending = in.pending, nil
		}
		j.active = nil
		par.For(j.jobs, len(round), func(worker, n int) {
			in := round[n]
			if in.load = loaders[worker]; first {
				in.moveRoots()
			}
			slices.SortFunc(work[n], func(a, b task) int { return cmp.Compare(a.order(), b.order()) })
			in.run(work[n])
		})
	}
}

// request queues a task for an input's next round.
func (in *input) request(t task) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if in.pending == nil {
		in.active = append(in.active, in)
	}
	in.pending = append(in.pending, t)
}

// finish lists the globals in the order of the inputs, and settles what needs all of them.
func (j *join) finish() {
	load := ir.NewLoader(j.out, readers.Key{})
	j.structs.finish()
	for _, in := range j.inputs {
		in.listGlobals(load)
		if in.tooManyScopes {
			j.conflict(diag.Error, in, -1, "the modules have too many synchronisation scopes between them")
		}
	}
	for _, in := range j.inputs {
		for _, a := range in.addresses {
			f := j.out.FunctionOf(a.function)
			load.BindBlockAddress(a.address, f, a.block)
		}
	}
	j.joinAsm()
	j.joinNamedMetadata()
}
