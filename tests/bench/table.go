package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"strings"
)

func (r result) ratios() cost {
	return cost{r.peer.wall / r.tenon.wall, r.peer.cpu / r.tenon.cpu, r.peer.memory / r.tenon.memory}
}

func table(s suite, results []result) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s: %s\n\n", s.name, s.title)
	b.WriteString("| Case | Wall ms | Peer | Ratio | CPU ms | Peer | Ratio | Peak MiB | Peer | Ratio |\n")
	b.WriteString("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	mean, root := cost{1, 1, 1}, 1/float64(len(results))
	for _, r := range results {
		x := r.ratios()
		fmt.Fprintf(&b, "| %s | %.1f | %.1f | %.2fx | %.1f | %.1f | %.2fx | %.0f | %.0f | %.2fx |\n", r.name,
			r.tenon.wall, r.peer.wall, x.wall, r.tenon.cpu, r.peer.cpu, x.cpu, r.tenon.memory, r.peer.memory, x.memory)
		mean = cost{mean.wall * math.Pow(x.wall, root), mean.cpu * math.Pow(x.cpu, root), mean.memory * math.Pow(x.memory, root)}
	}
	fmt.Fprintf(&b, "| **Geometric mean** | | | **%.2fx** | | | **%.2fx** | | | **%.2fx** |\n", mean.wall, mean.cpu, mean.memory)
	return b.String()
}

func machine() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		processor = string(model[1])
	}
	return fmt.Sprintf("%s, %d cores, %s, %s", processor, runtime.NumCPU(), runtime.GOOS, runtime.Version())
}
