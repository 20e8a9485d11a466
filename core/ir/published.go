//go:build !wasm

package ir

import "sync/atomic"

// A published pointer is one that other cores read without a lock.
type published[T any] = atomic.Pointer[T]
