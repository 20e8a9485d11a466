package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

var optCommand = &command{
	name:     "opt",
	synopsis: "[-passes=LIST] [-S] [-o OUT] [FLAGS] [IN...]",
	summary: "Verify a module, run passes on it and write it\n" +
		"Several inputs are joined first, as by llvm-link.\n" +
		"LIST has LLVM's syntax, as in -passes='coro-early,cgscc(coro-split<reuse-storage>)'.",
	setup: setupOpt,
}

type optFlags struct {
	tenon.OptOptions
	common                                        *tenon.Options
	output                                        *moduleOutput
	pipeline                                      string
	disableOutput, stats, timePasses, printPasses bool
}

func setupOpt(flags *flag.FlagSet) func(*invocation) error {
	o := &optFlags{common: jobsFlag(flags), output: outputFlags(flags)}
	flags.StringVar(&o.pipeline, "passes", "", "run the passes in `LIST`")
	flags.StringVar(&o.pipeline, "p", "", "the same as -passes `LIST`")
	flags.BoolVar(&o.printPasses, "print-passes", false, "list the passes and stop")
	flags.BoolVar(&o.disableOutput, "disable-output", false, "write no module")
	flags.BoolVar(&o.DisableVerify, "disable-verify", false, "verify neither the input nor the output")
	flags.BoolVar(&o.VerifyEach, "verify-each", false, "verify after every pass")
	flags.BoolVar(&o.stats, "stats", false, "print what the passes counted")
	flags.BoolVar(&o.timePasses, "time-passes", false, "print how long each step took")
	patterns := map[pass.RemarkKind]*regexp.Regexp{}
	o.Remarks = func(kind pass.RemarkKind, name string) bool {
		return patterns[kind] != nil && patterns[kind].MatchString(name)
	}
	remarks := func(name string, kind pass.RemarkKind, what string) {
		flags.Func(name, "print what the passes that match `PATTERN` "+what, func(pattern string) (err error) {
			patterns[kind], err = regexp.Compile(pattern)
			return err
		})
	}
	remarks("pass-remarks", pass.Passed, "did")
	remarks("pass-remarks-missed", pass.Missed, "could not do")
	remarks("pass-remarks-analysis", pass.Analysis, "found out")
	return o.run
}

func (o *optFlags) run(in *invocation) error {
	if o.printPasses {
		return in.print(listPasses)
	}
	if _, err := tenon.Passes().Parse(o.pipeline); err != nil {
		return usageError(err.Error())
	}
	if o.output.path != "" {
		go watchSignals()
	}
	o.Jobs = o.common.Jobs
	if o.timePasses {
		o.Clock = time.Now
	}

	start := time.Now()
	m, err := o.read(in)
	if err != nil {
		return err
	}
	timings := []pass.Timing{{Name: "read", Duration: time.Since(start)}}

	report, err := tenon.Opt(m, o.pipeline, o.OptOptions)
	in.report(report.Warnings)
	printRemarks(in.stderr, report.Remarks)
	if err != nil {
		return err
	}
	timings = append(timings, report.Timings...)

	if !o.disableOutput {
		start = time.Now()
		if err := in.writeModule(o.output, m, *o.common); err != nil {
			return err
		}
		timings = append(timings, pass.Timing{Name: "write", Duration: time.Since(start)})
	}
	if o.stats {
		for _, s := range report.Statistics {
			fmt.Fprintln(in.stderr, s)
		}
	}
	if o.timePasses {
		printTimings(in.stderr, timings)
	}
	return nil
}

// read returns the one input as it is, for Opt to verify, or several verified and joined.
func (o *optFlags) read(in *invocation) (*ir.Module, error) {
	paths := append(in.operands, in.rest...)
	if len(paths) > 1 {
		o.Verified = true
		return in.loadModules(paths, *o.common)
	}
	name, data, err := in.readInput(cmp.Or(paths...))
	if err != nil {
		return nil, err
	}
	prepareHeap(data)
	return tenon.Read(name, data, *o.common)
}

func listPasses(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range tenon.Passes().Passes() {
		summary := p.Summary
		if len(p.Aliases) > 0 {
			summary += " (also " + strings.Join(p.Aliases, ", ") + ")"
		}
		fmt.Fprintf(table, "%s\t%s\n", pass.Step{Pass: p, Params: p.Params}, summary)
	}
	_ = table.Flush() // w keeps the error
}

func printRemarks(w io.Writer, remarks []pass.Remark) {
	if len(remarks) == 0 {
		return
	}
	buffered := bufio.NewWriter(w)
	for _, r := range remarks {
		fmt.Fprintln(buffered, r.Diagnostic())
	}
	_ = buffered.Flush() // there is nowhere left to report to
}

func printTimings(w io.Writer, timings []pass.Timing) {
	var total time.Duration
	for _, t := range timings {
		total += t.Duration
	}
	for _, t := range append(timings, pass.Timing{Name: "total", Duration: total}) {
		fmt.Fprintf(w, "%10.3f ms %5.1f%%  %s\n", t.Duration.Seconds()*1000, 100*float64(t.Duration)/float64(max(total, 1)), t.Name)
	}
}
