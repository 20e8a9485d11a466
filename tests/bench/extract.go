package main

var loopSuite = outlineSuite("loops", "loop-extract", "function(loop-simplify),loop-extract")

var coldSuite = outlineSuite("cold", "hotcoldsplit", "hotcoldsplit")

// outlineSuite has the peer run a pipeline of its own, as its loop-extract skips loops that are not simplified.
func outlineSuite(name, passes, peerPasses string) suite {
	return suite{name, passes + ", text to text, against opt-22 -S", func(b *bench) (rows []row, err error) {
		inputs, err := b.modules()
		for _, input := range inputs {
			r := b.optRow(label(input), input, passes, ".ll")
			r.peer = b.optRow("", input, peerPasses, ".ll").peer
			rows = append(rows, r)
		}
		return rows, err
	}}
}
