package graph

// Groups returns the comdat group of each block that is in one, itself or by being attached to a block that is.
func (g *Graph) Groups() map[*Block]string {
	groups := map[*Block]string{}
	var work []*Block
	for b := range g.Blocks() {
		if b.Group != "" {
			groups[b], work = b.Group, append(work, b)
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for f := range b.Followers() {
			if groups[f] == "" {
				groups[f], work = groups[b], append(work, f)
			}
		}
	}
	return groups
}

// Describes reports whether the block is unwind or debug information about the definition of target.
// Such an edge means this very copy of a function, even if another input's copy wins its name.
func (b *Block) Describes(target *Symbol) bool {
	if target.Block == nil {
		return false
	}
	return b.Section.Use == Unloaded || b.follows && b.Section.Name == EHFrame && target.Block.Section.Use == Code
}
