package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A cost is what one run took.
type cost struct {
	wall, cpu float64 // in milliseconds
	memory    float64 // the peak resident set, in MiB
}

type result struct {
	name        string
	tenon, peer cost
}

// A side is a program and its arguments, which must succeed.
type side struct {
	args []string
	// selfTimed says that it prints its own wall and CPU nanoseconds, to leave out its start.
	selfTimed bool
}

func (b *bench) time(s side) (c cost, err error) {
	var stderr bytes.Buffer
	cmd := exec.Command(b.timed, append([]string{fmt.Sprint("-self=", s.selfTimed)}, s.args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return c, fmt.Errorf("%.300s: %w\n%.2000s", strings.Join(s.args, " "), err, &stderr)
	}
	_, err = fmt.Sscan(string(out), &c.wall, &c.cpu, &c.memory)
	return cost{c.wall / 1e6, c.cpu / 1e6, c.memory / (1 << 20)}, err
}

// measure takes turns between the sides, so that a busy machine slows all alike. A side stops early
// once it has taken longer than patience. Its first run only warms up, unless it is the only one.
// A side that fails has a zero cost.
func (b *bench) measure(sides []side, patience time.Duration) ([]cost, error) {
	runs, spent, failures := make([][]cost, len(sides)), make([]time.Duration, len(sides)), make([]error, len(sides))
	for range 1 + b.runs {
		for i, s := range sides {
			if spent[i] > patience || failures[i] != nil {
				continue
			}
			start := time.Now()
			c, err := b.time(s)
			runs[i], spent[i], failures[i] = append(runs[i], c), spent[i]+time.Since(start), err
		}
	}
	costs := make([]cost, len(sides))
	for i, taken := range runs {
		if failures[i] == nil {
			costs[i] = median(taken[min(1, len(taken)-1):])
		}
	}
	return costs, errors.Join(failures...)
}

func median(costs []cost) cost {
	of := func(part func(cost) float64) float64 {
		values := make([]float64, len(costs))
		for i, c := range costs {
			values[i] = part(c)
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return cost{
		of(func(c cost) float64 { return c.wall }),
		of(func(c cost) float64 { return c.cpu }),
		of(func(c cost) float64 { return c.memory }),
	}
}
