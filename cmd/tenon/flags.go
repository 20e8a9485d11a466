package main

import (
	"errors"
	"flag"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
)

// maxJobs keeps a mistyped -j from starting a thread for each function.
const maxJobs = 1024

// jobs is the value of -j.
type jobs int

func (j *jobs) String() string { return strconv.Itoa(int(*j)) }

func (j *jobs) Set(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 || n > maxJobs {
		return errors.New("expected a number of cores up to " + strconv.Itoa(maxJobs))
	}
	*j = jobs(n)
	return nil
}

// splitAttached lets -lm, -LDIR, -O2 and -j8 stand for a flag and its value, as they do for a compiler or make, where a command has those flags.
func splitAttached(flags *flag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) < 3 || arg[0] != '-' || !strings.Contains("lLOj", arg[1:2]) || flags.Lookup(arg[1:2]) == nil {
			continue
		}
		if name, _, _ := strings.Cut(arg[1:], "="); flags.Lookup(name) == nil && (arg[1] != 'j' || arg[2] >= '0' && arg[2] <= '9') {
			args[i] = arg[:2] + "=" + arg[2:]
		}
	}
	return args
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

// jobsFlag declares -j. The options are good once the flags are parsed.
func jobsFlag(flags *flag.FlagSet) *tenon.Options {
	var options tenon.Options
	declareJobs(flags, &options.Jobs)
	return &options
}

func declareJobs(flags *flag.FlagSet, value *int) {
	flags.Var((*jobs)(value), "j", "use at most `N` cores (default all)")
}
