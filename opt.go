package tenon

import (
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/verify"
)

// OptOptions says how Opt runs. The zero value verifies, and uses all cores.
type OptOptions struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Passes are the caller's own, which the pipeline may name beside those of [Passes].
	Passes []pass.Pass
	// DisableVerify trusts the input and the passes.
	DisableVerify bool
	// Verified says that the module has just been verified, as by [Load], so that only the output is.
	Verified bool
	// VerifyEach verifies after every pass, and not only after the last, to find the one at fault.
	VerifyEach bool
	// Remarks chooses the remarks to keep; nil keeps none.
	Remarks func(kind pass.RemarkKind, pass string) bool
	// Clock, such as time.Now, times the passes and the verifier.
	Clock func() time.Time
	// After is called after each pass, with the functions that it changed or added. An error stops the pipeline.
	After func(step pass.Step, changed []*ir.Function) error
}

// A Report is what Opt has to say. Its order does not depend on the number of threads.
type Report struct {
	Warnings   diag.List        `json:"warnings"`
	Remarks    []pass.Remark    `json:"remarks"`
	Statistics []pass.Statistic `json:"statistics"`
	Timings    []pass.Timing    `json:"timings"`
}

// Opt verifies a module, runs a pipeline such as "coro,function(mem2reg)" on it, and verifies what changed.
// A pass that refuses the module leaves it as the pass before left it. On an error the report holds what was done so far.
func Opt(m *ir.Module, pipeline string, options OptOptions) (report Report, err error) {
	defer contain(&err, "running passes")
	steps, err := Passes().With(options.Passes...).Parse(pipeline)
	if err != nil {
		return report, err
	}
	o := &optimizer{module: m, options: options, report: &report}
	if options.Verified {
		o.valid = verify.MarkOf(m)
	} else if err := o.verify("verify input", func() diag.List { return Verify(m, Options{Jobs: options.Jobs}) }); err != nil {
		return report, err
	}
	run := pass.Options{Jobs: options.Jobs, Clock: options.Clock, Remarks: options.Remarks}
	if options.VerifyEach || options.After != nil {
		run.After = o.after
	}
	result, err := steps.Run(m, run)
	report.Warnings = append(report.Warnings, result.Warnings...)
	report.Timings = append(report.Timings, result.Timings...)
	report.Remarks, report.Statistics = result.Remarks, result.Statistics
	if err != nil || len(steps) == 0 || options.VerifyEach {
		return report, err
	}
	return report, o.verifyChanges(steps, result.Changed)
}

type optimizer struct {
	module  *ir.Module
	options OptOptions
	report  *Report
	valid   verify.Mark // how far the module had grown when it was last verified
}

func (o *optimizer) after(step pass.Step, changed []*ir.Function) error {
	if o.options.VerifyEach {
		if err := o.verifyChanges(pass.Pipeline{step}, changed); err != nil {
			return err
		}
	}
	if o.options.After == nil {
		return nil
	}
	return o.options.After(step, changed)
}

func (o *optimizer) verify(name string, check func() diag.List) error {
	if o.options.DisableVerify {
		return nil
	}
	if clock := o.options.Clock; clock != nil {
		defer func(start time.Time) {
			o.report.Timings = append(o.report.Timings, pass.Timing{Name: name, Duration: clock().Sub(start)})
		}(clock())
	}
	found := check()
	if found.Err() != nil {
		return found
	}
	o.report.Warnings = append(o.report.Warnings, found...)
	o.valid = verify.MarkOf(o.module)
	return nil
}

// verifyChanges blames the passes, and not the input, for what it finds.
func (o *optimizer) verifyChanges(steps pass.Pipeline, changed []*ir.Function) error {
	return o.verify("verify output", func() diag.List {
		since := o.valid
		if slices.ContainsFunc(steps, func(s pass.Step) bool { return !s.Pass.ReportsChanges }) {
			since = verify.Mark{} // such a pass may have changed old metadata too
		}
		found := verify.Since(o.module, since, changed, verify.Options{Jobs: o.options.Jobs, StrictDebugInfo: true})
		for _, d := range found {
			d.Message = fmt.Sprintf("after %s: %s", steps, d.Message)
		}
		return found
	})
}
