package analysis

import "github.com/tenon/tenon/core/ir"

// A Cache computes the analyses of one function's control flow when they are first asked for, and keeps
// them until Invalidate. It reuses its storage from function to function, so what it returned
// is good only until it computes the same analysis again.
type Cache struct {
	f                                        *ir.Function
	cfg                                      CFG
	dom                                      DomTree
	loops                                    LoopForest
	hasCFG, hasDom, hasLoops, hasFrequencies bool
	frequencies                              Frequencies

	knowsSetjmp, callsSetjmp bool
}

// Reset turns the cache to a function.
func (c *Cache) Reset(f *ir.Function) {
	c.f, c.knowsSetjmp = f, false
	c.Invalidate()
}

// Invalidate drops what depends on control flow. Call it after adding or removing a block or an edge.
func (c *Cache) Invalidate() {
	c.hasCFG, c.hasDom, c.hasLoops, c.hasFrequencies = false, false, false, false
}

// CFG returns the function's control-flow graph.
func (c *Cache) CFG() *CFG {
	if !c.hasCFG {
		c.cfg.Compute(c.f)
		c.hasCFG = true
	}
	return &c.cfg
}

// DomTree returns the function's dominators.
func (c *Cache) DomTree() *DomTree {
	if !c.hasDom {
		c.dom.Compute(c.CFG())
		c.hasDom = true
	}
	return &c.dom
}

// Loops returns the function's loops.
func (c *Cache) Loops() *LoopForest {
	if !c.hasLoops {
		c.loops.Compute(c.DomTree())
		c.hasLoops = true
	}
	return &c.loops
}

// Frequencies returns how often the function's blocks run.
func (c *Cache) Frequencies() *Frequencies {
	if !c.hasFrequencies {
		c.frequencies.Compute(c.Loops())
		c.hasFrequencies = true
	}
	return &c.frequencies
}

// CallsSetjmp reports whether the function has a call that [ReturnsTwice]. The answer is kept until Reset,
// so a pass that adds such a call must reset the cache.
func (c *Cache) CallsSetjmp() bool {
	if !c.knowsSetjmp {
		c.knowsSetjmp, c.callsSetjmp = true, false
		for i := ir.Inst(1); int(i) < c.f.NumInsts() && !c.callsSetjmp; i++ {
			c.callsSetjmp = c.f.Op(i).IsCall() && ReturnsTwice(c.f, i)
		}
	}
	return c.callsSetjmp
}
