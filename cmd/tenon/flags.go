package main

import (
	"errors"
	"strconv"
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

// splitJobs lets -j8 stand for -j 8, as it does for make.
func splitJobs(args []string) []string {
	split := make([]string, len(args))
	for i, arg := range args {
		if len(arg) > 2 && arg[:2] == "-j" && arg[2] >= '0' && arg[2] <= '9' {
			arg = "-j=" + arg[2:]
		}
		split[i] = arg
	}
	return split
}
