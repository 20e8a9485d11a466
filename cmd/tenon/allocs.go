package main

import (
	"flag"
	"io"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/internal/report"
)

var allocsTopic = &topic{
	name:    "allocs",
	summary: "each heap allocation, and how it can go or why it stays",
	setup: func(*flag.FlagSet) func(*explanation) error {
		return func(e *explanation) error {
			m, err := e.module()
			if err != nil {
				return err
			}
			explain := tenon.ExplainAllocs
			if e.optimise {
				explain = tenon.ExplainOptimisedAllocs
			}
			allocs, err := explain(m, e.function, e.options)
			if err != nil {
				return err
			}
			return e.answer(allocs, func(w io.Writer) { report.Allocs(w, allocs) })
		}
	},
}
