//go:build !linux

package main

import "os"

func swapIn(temporary, path string) error { return os.Rename(temporary, path) }
