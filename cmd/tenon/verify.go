package main

import (
	"flag"

	"github.com/tenon/tenon/core/diag"
)

var verifyCommand = &command{
	name:     "verify",
	synopsis: "[-j N] FILE...",
	summary:  "Check modules by LLVM's rules\nIt prints nothing for a valid module, and goes on after one that is not.",
	setup: func(flags *flag.FlagSet) func(*invocation) error {
		options := jobsFlag(flags)
		return func(in *invocation) (status error) {
			paths := append(in.operands, in.rest...)
			if len(paths) == 0 {
				paths = []string{"-"}
			}
			for _, path := range paths {
				err := in.guard(func() error {
					_, err := in.loadModule(path, *options)
					return err
				})
				if err != nil {
					in.report(diag.From(err))
					status = exitStatus(statusBadInput)
				}
				in.releaseInputs()
			}
			return status
		}
	},
}
