package irtest

import (
	"math/rand/v2"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// RandomRegion returns some blocks of a function that one of them dominates. Most such sets have one entry.
func RandomRegion(random *rand.Rand, f *ir.Function) []ir.Block {
	dom := analysis.NewDomTree(analysis.NewCFG(f))
	header := dom.Preorder()[random.IntN(len(dom.Preorder()))]
	if random.IntN(4) == 0 {
		return dom.Subtree(header)
	}
	blocks := []ir.Block{header}
	for n, most := 0, 1<<random.IntN(7); n < len(blocks) && n+1 < most; n++ {
		for _, next := range dom.CFG.Succs(blocks[n]) {
			if dom.Dominates(header, next) && !slices.Contains(blocks, next) {
				blocks = append(blocks, next)
			}
		}
	}
	return blocks
}
