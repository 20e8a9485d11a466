package linker

import (
	"fmt"

	"github.com/tenon/tenon/linker/graph"
)

// Locate implements graph.Resolver. It starts no job, so a unit with an undefined symbol drags no other into memory.
func (m *materializer) Locate(g *graph.Graph, externals []*graph.Symbol) (missing []*graph.Symbol, err error) {
	references := make([]Reference, len(externals))
	for i, s := range externals {
		references[i] = Reference{Name: s.Name, Weak: s.Linkage == graph.Weak, ThreadLocal: s.ThreadLocal}
	}
	m.session.mu.Lock()
	order := m.library.order
	m.session.mu.Unlock()
	entries, err := m.session.locate(m.ctx, order, references)
	if err != nil {
		return nil, err
	}

	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	m.imports = make(map[string]*entry, len(externals))
	for i, e := range entries {
		if e == nil || e.SideEffectsOnly {
			missing = append(missing, externals[i])
			continue
		}
		if m.imports[e.Name] = e; e.resolved && e.failure == nil {
			g.Resolve(externals[i], e.definition)
		}
	}
	return missing, nil
}

// Await implements graph.Resolver. A job publishes its own addresses before it waits for any other's.
func (m *materializer) Await(g *graph.Graph, threadLocal bool) error {
	stage := 0
	if threadLocal {
		stage = 1
	}
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	if m.removed {
		return ErrRemoved
	}
	for e, s := range m.exports {
		if s.ThreadLocal == threadLocal {
			e.definition, e.resolved = g.Definition(s), true
		}
	}
	m.announce(stage + 1)

	var pending []*graph.Symbol
	used := map[*Job]bool{}
	for _, s := range g.Symbols {
		if s.Kind != graph.External || m.imports[s.Name] == nil {
			continue
		}
		j := m.imports[s.Name].job
		if j.start() {
			go j.run()
		}
		if !threadLocal && !used[j] {
			used[j], m.uses = true, append(m.uses, j)
		}
		if !s.Resolved() && s.ThreadLocal == threadLocal {
			pending = append(pending, s)
		}
	}
	for _, s := range pending {
		e := m.imports[s.Name]
		if err := m.session.wait(m.ctx, e.job.addressed[stage]); err != nil {
			return err
		}
		switch {
		case e.failure != nil:
			g.Resolve(s, graph.Definition{Failed: true})
		case e.resolved:
			g.Resolve(s, e.definition)
		default:
			return fmt.Errorf("%s refers to %s as an ordinary symbol, but it is thread-local", m.name, s)
		}
	}
	return nil
}

// recordDependencies ties the job's symbols to the imports that are not ready, block by block, and
// returns the jobs that have no symbol left because an import has failed. The session is locked.
func (m *materializer) recordDependencies() (orphans []*Job) {
	settled := true
	for _, e := range m.imports {
		settled = settled && e.ready
	}
	if settled {
		m.kept.ready = true
		for _, e := range m.entries {
			e.ready = true
		}
		return nil
	}

	for _, e := range m.entries {
		e.need(&m.kept)
	}
	if m.alias != nil {
		m.kept.need(&m.imports[m.alias.target].node)
	} else {
		m.recordBlocks()
	}
	for _, e := range m.imports {
		if e.failure != nil {
			orphans = e.fail(e.failure, orphans)
		}
	}
	return orphans
}

func (m *materializer) recordBlocks() {
	nodes := map[*graph.Block]*node{}
	for b := range m.graph.Blocks() {
		nodes[b] = &node{}
	}
	need := func(n *node, s *graph.Symbol) {
		if target := nodes[s.Block]; target != nil {
			n.need(target)
		} else if e := m.imports[s.Name]; e != nil && s.Kind == graph.External {
			n.need(&e.node)
		}
	}
	for b := range m.graph.Blocks() {
		n := nodes[b]
		if b.Keep {
			m.kept.need(n)
		}
		for _, e := range b.Edges {
			need(n, e.Target)
		}
		for f := range b.Followers() {
			if nodes[f] != nil {
				n.need(nodes[f])
			}
		}
	}
	for e, s := range m.exports {
		need(&e.node, s)
	}
}

type alias struct {
	from   Search
	target string
	entry  *entry // the target, once it is found
}

func (m *materializer) followAlias() error {
	m.session.mu.Lock()
	own := m.entries[0]
	reference := Reference{Name: m.alias.target, ThreadLocal: own.ThreadLocal}
	m.session.mu.Unlock()
	entries, err := m.session.locate(m.ctx, []Search{m.alias.from}, []Reference{reference})
	if err != nil {
		return err
	}

	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	target := entries[0]
	if target == nil || target.SideEffectsOnly {
		return &graph.UndefinedError{Name: m.alias.target, Referrers: []string{"the alias " + own.Name}}
	}
	if target.ThreadLocal != own.ThreadLocal {
		return fmt.Errorf("the alias %s and its target %s must both be thread-local, or neither", own.Name, target.Name)
	}
	for e := target; e != nil && e.job.alias != nil; e = e.job.alias.entry {
		if e == own {
			return fmt.Errorf("the alias %s leads back to itself", own.Name)
		}
	}
	m.alias.entry, m.imports, m.uses = target, map[string]*entry{target.Name: target}, []*Job{target.job}
	if target.job.start() {
		go target.job.run()
	}
	stage := 0
	if own.ThreadLocal {
		stage = 1
		m.announce(1)
	}
	if err := m.session.wait(m.ctx, target.job.addressed[stage]); err != nil {
		return err
	}
	own.definition, own.resolved, own.Size = target.definition, true, target.Size
	return nil
}
