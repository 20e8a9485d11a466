package cxx

import "golang.org/x/sys/windows"

// splitCommand splits a command line by the system's rules.
func splitCommand(line string) ([]string, error) { return windows.DecomposeCommandLine(line) }
