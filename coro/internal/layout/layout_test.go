package layout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func everyPoint(n uint32) []uint32 {
	points := make([]uint32, n)
	for i := range points {
		points[i] = uint32(i)
	}
	return points
}

func TestSmallObjectsFitInADeadLargeOne(t *testing.T) {
	items := []Item{
		{Size: 16, Align: 8, Fixed: true},
		{Size: 4096, Align: 1, Live: []Range{{0, 4}}},
		{Size: 2048, Align: 16, Live: []Range{{4, 8}}},
		{Size: 1024, Align: 8, Live: []Range{{5, 9}}},
		{Size: 1024, Align: 4, Live: []Range{{6, 7}}},
	}
	if size := Pack(items, everyPoint(9), 8); size != 16+4096 {
		t.Errorf("size %d, want %d", size, 16+4096)
	}
}

func TestOnlyCheckpointsConflict(t *testing.T) {
	items := []Item{{Size: 8, Align: 8, Live: []Range{{0, 2}, {4, 6}}}, {Size: 8, Align: 8, Live: []Range{{2, 6}}}}
	if size := Pack(items, []uint32{0, 2}, 1); size != 8 {
		t.Errorf("size %d where the ranges meet at no checkpoint, want 8", size)
	}
	if size := Pack(items, []uint32{0, 2, 5}, 1); size != 16 {
		t.Errorf("size %d where they meet at one, want 16", size)
	}
}

func isLive(item Item, point uint32) bool {
	return item.Live == nil || slices.ContainsFunc(item.Live, func(r Range) bool { return r.Start <= point && point < r.End })
}

func TestRandomItemsNeverOverlapWhileLive(t *testing.T) {
	const points = 40
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		items := []Item{{Size: 16, Align: 8, Fixed: true}, {Size: 5, Align: 32, Fixed: true, Offset: 32}}
		for range random.IntN(24) {
			item := Item{Size: random.Uint64N(70), Align: 1 << random.IntN(5)}
			for at := random.Uint32N(points); at < points && random.IntN(8) > 0; {
				end := min(at+1+random.Uint32N(8), points)
				item.Live, at = append(item.Live, Range{at, end}), end+random.Uint32N(12)
			}
			items = append(items, item)
		}
		checkpoints := slices.DeleteFunc(everyPoint(points), func(uint32) bool { return random.IntN(3) == 0 })
		size := Pack(items, checkpoints, 8)
		if size%8 != 0 || items[0].Offset != 0 || items[1].Offset != 32 {
			t.Fatalf("round %d: size %d, fixed items at %d and %d", round, size, items[0].Offset, items[1].Offset)
		}
		for i, a := range items {
			if a.Offset%a.Align != 0 || a.Offset+a.Size > size {
				t.Fatalf("round %d: %+v is misplaced in %d bytes", round, a, size)
			}
			for _, b := range items[:i] {
				together := slices.ContainsFunc(checkpoints, func(point uint32) bool { return isLive(a, point) && isLive(b, point) })
				if together && max(a.Offset, b.Offset) < min(a.Offset+a.Size, b.Offset+b.Size) {
					t.Fatalf("round %d: %+v overlaps %+v", round, a, b)
				}
			}
		}
	}
}
