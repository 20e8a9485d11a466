//go:build !linux

package main

import "io"

func preallocate(io.Writer, int) {}
