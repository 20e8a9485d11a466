package optimise

// A numbering gives a function new pcs. Go spends one on every block and inlined call, and the gaps
// between those that matter are a tenth of the compressed module. The entries come first, in the
// order of the new code, and then the return addresses that nothing resumes at.
type numbering struct {
	tables  *funcTables
	oldPCs  []int    // by new pc
	blocks  []*block // by new pc, as far as the last entry
	entries map[*block]int
	finals  map[frameState]int
}

// renumber numbers the entries of a function. Return addresses are numbered as they are asked for.
func renumber(g *graph, whole *loop, tables *funcTables) *numbering {
	n := &numbering{tables: tables, entries: map[*block]int{}, finals: map[frameState]int{}}
	n.addEntry(g.blocks[0])
	n.addEntries(whole)
	if pc := tables.deferReturn(); pc != 0 {
		// The runtime resumes at this pc, and takes the next for the return address of the call there.
		tables.setDeferReturn(len(n.oldPCs))
		n.oldPCs, n.blocks = append(n.oldPCs, pc, pc+1), append(n.blocks, g.recovery)
	}
	return n
}

func (n *numbering) addEntry(b *block) {
	if _, ok := n.entries[b]; !ok {
		n.entries[b] = len(n.oldPCs)
		n.oldPCs, n.blocks = append(n.oldPCs, b.pc), append(n.blocks, b)
	}
}

func (n *numbering) addEntries(l *loop) {
	for _, part := range l.parts {
		if part.loop != nil {
			n.addEntries(part.loop)
		} else if l.entries[part.block] {
			n.addEntry(part.block)
		}
	}
}

// final returns a new pc for a return address that nothing resumes at. The runtime only looks
// the frame up by it, so calls with the same answers share one.
func (n *numbering) final(oldPC int) int {
	state := n.tables.stateAt(oldPC)
	if n.finals[state] == 0 {
		n.finals[state], n.oldPCs = len(n.oldPCs), append(n.oldPCs, oldPC)
	}
	return n.finals[state]
}
