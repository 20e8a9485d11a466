package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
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

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func timeProcess(args []string, selfTimed bool) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = &stderr
	if selfTimed {
		cmd.Stdout = &stdout
	}
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%.300s: %w\n%.2000s", cmd, err, &stderr)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if selfTimed {
		if _, err := fmt.Fscan(&stdout, &wall, &cpu); err != nil {
			return cost{}, fmt.Errorf("%s did not print its times: %w", cmd, err)
		}
	}
	return cost{milliseconds(wall), milliseconds(cpu), peakMemory(cmd.ProcessState) / (1 << 20)}, nil
}

// measure takes turns between the sides, so that a busy machine slows both alike.
func (r row) measure(runs int) (result, error) {
	var ours, theirs []cost
	for range 1 + runs {
		tenon, err := timeProcess(r.tenon, r.selfTimed)
		if err != nil {
			return result{}, err
		}
		peer, err := timeProcess(r.peer, false)
		if err != nil {
			return result{}, err
		}
		ours, theirs = append(ours, tenon), append(theirs, peer)
	}
	return result{r.name, median(ours[1:]), median(theirs[1:])}, nil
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
