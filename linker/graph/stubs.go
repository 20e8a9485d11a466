package graph

import "slices"

// A stub carries a branch to a target that may be too far away, or in the other instruction set.
type stub struct {
	template      *Template
	entry, target *Symbol
	addend        int64
}

// stubRoom is more than any stub takes, with its alignment.
const stubRoom = 32

// reaches reports whether a branch at place can go straight to address.
func (a *Arch) reaches(r *Relocation, place, address uint64, addend int64, callable bool) bool {
	branch := r.Branch
	if callable && branch.State != OnlyState && !branch.Exchanges && (address&1 != 0) != (branch.State == ThumbState) {
		return false
	}
	distance := a.wrap(int64(address-place) + addend)
	least, greatest := r.Field.Limits()
	if branch.State != OnlyState {
		greatest -= 2 // a change of state rounds the place down
	}
	return least <= distance && distance <= greatest
}

// buildStubs gives a stub to every branch that leaves the graph, since where that leads is not yet
// known, and a veneer to those within it that fall short. Veneers move code, so it repeats until
// all branches reach. Fix-up bypasses the stubs that turn out to be needless.
// It returns an offset that the code will not go past.
func buildStubs(g *Graph, branches []site) (codeLimit uint64) {
	pool := g.AddSection(Stubs, Code)
	sortSections(g)
	for range 64 {
		var end, codeEnd uint64
		for _, s := range g.Sections {
			end = s.place(end)
			if s.Use == Code {
				codeEnd = end
			}
		}
		codeLimit = codeEnd + uint64(len(branches))*stubRoom
		round := stubRound{Graph: g, pool: pool, codeEnd: codeEnd, poolLimit: codeLimit}
		for _, at := range branches {
			round.route(at.block, at.Edge, g.Arch.Relocation(at.Kind))
		}
		round.insertVeneers()
		if !round.added || !round.tight {
			break
		}
	}
	return codeLimit
}

// A stubRound is one sweep over the branches.
type stubRound struct {
	*Graph
	pool          *Section
	codeEnd       uint64
	poolLimit     uint64 // the pool cannot grow past this
	added         bool   // a stub was added that its branch reaches
	tight         bool   // some branch cannot span all the code
	before, after map[*Block][]*Block
}

func (s *stubRound) route(b *Block, e *Edge, r *Relocation) {
	_, span := r.Field.Limits()
	roomy := s.poolLimit < uint64(span)
	s.tight = s.tight || !roomy
	from := b.Address + uint64(e.Offset)
	target, addend := e.Target, e.Addend
	if target.Kind == Defined && s.Arch.reaches(r, from, target.Address(), addend, target.Callable) {
		return
	}
	target, addend = s.behindStub(target, addend)
	carried := addend - r.Branch.Bias
	if r.Branch.KeepsAddend {
		carried = 0
	} else if r.Branch.State == ThumbState && target.Kind == Defined && !target.Callable {
		carried |= 1 &^ int64(target.Value) // a plain label is in the state of its caller
	}
	if !r.Branch.KeepsAddend {
		addend = r.Branch.Bias
	}
	e.Addend = addend
	for _, old := range slices.Backward(s.extraOf(target).stubs) {
		if old.template == r.Branch.Stub && old.addend == carried && s.Arch.reaches(r, from, old.entry.Address(), addend, true) {
			e.Target = old.entry
			return
		}
	}

	entry := s.pool.AddCode(r.Branch.Stub, target, carried)
	entry.marks |= markStub
	entry.Block.Address = s.codeEnd
	if !roomy && b.Section.Use == Code && b.Section != s.pool && s.poolLimit-from >= uint64(span) {
		s.moveBeside(b, entry.Block, uint64(e.Offset) < b.Size/2)
	}
	made := &stub{template: r.Branch.Stub, entry: entry, target: target, addend: carried}
	s.extraOf(entry).stub = made
	x := s.extraOf(target)
	x.stubs = append(x.stubs, made)
	e.Target = entry
	// A branch that even this stub is too far from is reported at fix-up.
	s.added = s.added || s.Arch.reaches(r, from, entry.Address(), addend, true)
}

// behindStub returns where an edge really leads.
func (g *Graph) behindStub(target *Symbol, addend int64) (*Symbol, int64) {
	if target.marks&markStub == 0 {
		return target, addend
	}
	stub := g.extras[target.extra-1].stub
	return stub.target, addend + stub.addend
}

// moveBeside takes the newest stub out of the pool, to lie next to its caller.
func (s *stubRound) moveBeside(caller, veneer *Block, inFront bool) {
	if s.before == nil {
		s.before, s.after = map[*Block][]*Block{}, map[*Block][]*Block{}
	}
	s.pool.Blocks = s.pool.Blocks[:len(s.pool.Blocks)-1]
	veneer.Section, veneer.Priority, veneer.Address = caller.Section, caller.Priority, caller.Address
	if inFront {
		s.before[caller] = append(s.before[caller], veneer)
	} else {
		veneer.Address += caller.Size
		s.after[caller] = append(s.after[caller], veneer)
	}
}

func (s *stubRound) insertVeneers() {
	if s.before == nil {
		return
	}
	for _, section := range s.Sections {
		var blocks []*Block
		for _, b := range section.Blocks {
			blocks = append(append(append(blocks, s.before[b]...), b), s.after[b]...)
		}
		section.Blocks = blocks
	}
}

// StandIn makes an external function a local stub that jumps to it, so that its address is near the code.
func (g *Graph) StandIn(function *Symbol) {
	far := g.AddExternal(function.Name)
	far.Linkage = function.Linkage
	g.Resolve(far, Definition{Address: function.Value})
	function.MoveTo(g.AddSection(Stubs, Code).AddCode(g.Arch.Jump, far, 0))
	function.Scope = Local
}
