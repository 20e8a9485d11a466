//go:build !linux

package heap

func reserveHuge(int) {}
