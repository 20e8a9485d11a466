package main

import (
	"os"
	"syscall"
)

// peakMemory returns bytes. Linux counts this process's own peak into a child's, so no suite may hold an input in memory.
func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}
