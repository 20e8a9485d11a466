package main

import (
	"flag"
	"io"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/internal/report"
)

var extractCommand = &command{
	name:     "extract",
	synopsis: "--bb 'FUNCTION:BLOCK;BLOCK...' [--bb ...] [--aggregate-args] [-S] [-o OUT] [IN]",
	summary: "Move blocks of a function into a function of their own\n" +
		"The rest of the module stays, so the result still runs. A block is a name or a number.",
	setup: setupExtract,
}

func setupExtract(flags *flag.FlagSet) func(*invocation) error {
	var choices []tenon.RegionChoice
	var options tenon.ExtractOptions
	common, output := jobsFlag(flags), outputFlags(flags)
	flags.Func("bb", "extract the `REGION` 'FUNCTION:BLOCK;BLOCK...'; each makes one function", func(spec string) error {
		choice, err := tenon.ParseRegionChoice(spec)
		choices = append(choices, choice)
		return err
	})
	flags.BoolVar(&options.AggregateArgs, "aggregate-args", false, "pass the inputs in one struct")
	flags.BoolVar(&options.AllowAllocas, "allow-allocas", false, "let a region hold allocas whose address does not outlive it")
	flags.BoolVar(&options.AllowVarArgs, "allow-varargs", false, "let a region hold va_start, with all use of the arguments")
	flags.StringVar(&options.Suffix, "suffix", "", "name each new function FUNCTION.`TEXT` (default its first block)")
	return func(in *invocation) error {
		if len(choices) == 0 {
			return usageError("expected at least one --bb")
		}
		path, err := in.onlyInput()
		if err != nil {
			return err
		}
		m, err := in.loadModule(path, *common)
		if err != nil {
			return err
		}
		options.Jobs = common.Jobs
		if _, err := tenon.Extract(m, choices, options); err != nil {
			return err
		}
		return in.writeModule(output, m, *common)
	}
}

var regionsTopic = &topic{
	name:    "regions",
	summary: "each loop and cold region, and why it would or would not be outlined",
	setup: func(*flag.FlagSet) func(*explanation) error {
		return func(e *explanation) error {
			m, err := e.module()
			if err != nil {
				return err
			}
			regions, err := tenon.ExplainRegions(m, e.function, e.options)
			if err != nil {
				return err
			}
			return e.answer(regions, func(w io.Writer) { report.Regions(w, regions) })
		}
	},
}
