package main

import (
	"os"
	"syscall"
)

// peakMemory returns bytes.
func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}
