//go:build !wasip1

package main

import "os"

func explainCause(err *os.PathError) error { return plainCause{err.Err} }
