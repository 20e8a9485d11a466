//go:build !linux

package heap

const reserveFrom = 0

func reserve(int) {}
