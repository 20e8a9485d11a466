package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/tests/internal/build"
)

// instructionsSuite prints its own table, as it measures no time.
var instructionsSuite = suite{"aarch64-instructions", "count under qemu what form O2 of the AArch64 programs in -inputs executes, against llc-22 -O2's code", func(b *bench) ([]row, error) {
	programs, plugin := b.programs("O2"), b.output("count.so")
	if len(programs) == 0 {
		return nil, nil
	}
	source, err := os.ReadFile(programs[0].form("O2"))
	if err != nil {
		return nil, err
	}
	if m, _, err := tenon.Load(programs[0].name, source, tenon.Options{}); err != nil || m.Target().Arch != target.AArch64 {
		return nil, err
	}
	if err := build.Command(nil, "cc", "-O", "-shared", "-fPIC", "-o", plugin, filepath.Join(build.Root(), "tests/bench/testdata/count.c")); err != nil {
		return nil, err
	}
	fmt.Print("\n| Tenon / llc -O2 | Instructions | With libraries | Code size |\n|---|--:|--:|--:|\n")
	means := [3]float64{1, 1, 1}
	for _, p := range programs {
		sides, sizes, err := b.buildBoth(p, "llc-O2-aarch64")
		if err != nil {
			return nil, err
		}
		var own, libraries [2]float64
		for n, args := range sides {
			var report bytes.Buffer
			cmd := exec.Command("qemu-aarch64", append([]string{"-L", "/usr/aarch64-linux-gnu", "-plugin", plugin}, args...)...)
			cmd.Stderr = &report
			if err := cmd.Run(); err != nil {
				return nil, fmt.Errorf("%s: %w\n%s", p.name, err, &report)
			}
			if _, err := fmt.Fscan(&report, &own[n], &libraries[n]); err != nil {
				return nil, err
			}
		}
		ratios := [3]float64{own[0] / own[1], (own[0] + libraries[0]) / (own[1] + libraries[1]), sizes[0] / sizes[1]}
		fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", p.name, ratios[0], ratios[1], ratios[2])
		for n, ratio := range ratios {
			means[n] *= math.Pow(ratio, 1/float64(len(programs)))
		}
	}
	fmt.Printf("| Geometric mean | %.2f | %.2f | %.2f |\n", means[0], means[1], means[2])
	return nil, nil
}}
