package calls

import (
	"testing"
	"time"
)

// A contender does a job n times.
type contender struct {
	name string
	do   func(n int)
}

// takeTurns has the contenders take turns at batches, and reports the time of one job in each one's best batch.
// Turns that short meet the same load on the machine, and the best is the least disturbed.
func takeTurns(b *testing.B, batch int, contenders ...contender) {
	best := make([]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			start := time.Now()
			c.do(batch)
			if took := time.Since(start); best[i] == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		b.ReportMetric(float64(best[i])/float64(batch), "ns/"+c.name)
	}
}
