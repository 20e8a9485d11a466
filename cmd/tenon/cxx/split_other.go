//go:build !windows

package cxx

import "github.com/kballard/go-shellquote"

// splitCommand splits a command line by the system's rules.
func splitCommand(line string) ([]string, error) { return shellquote.Split(line) }
