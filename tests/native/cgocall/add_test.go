//go:build cgo

package cgocall

import "testing"

func BenchmarkCgoCall(b *testing.B) {
	for b.Loop() {
		add(1, 2)
	}
}
