package elf

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/slab"
)

// bytesPerBatch is enough of objects to be worth handing to another core.
const bytesPerBatch = 384 << 10

// A completion reads what concerns only one object: its local symbols, relocations and unwind records.
// That can go on beside the loading of later objects, so it never looks inside a global symbol, and
// reads nothing of a section but its name.
type completion struct {
	batch []*object
	size  int
	tasks par.Group
}

// A completer is the storage for one batch.
type completer struct {
	*object
	localSlab slab.Of[graph.Symbol]
	blockSlab slab.Of[graph.Block]
	edgeSlab  slab.Of[graph.Edge]

	discardedTarget *graph.Symbol

	// Scratch space for .eh_frame.
	frameEdges []frameEdge
	runEdges   []graph.Edge
}

func (c *completion) add(o *object) {
	c.batch = append(c.batch, o)
	if c.size += len(o.data); c.size >= bytesPerBatch {
		batch := c.batch
		c.batch, c.size = nil, 0
		c.tasks.Go(func() { completeBatch(batch) })
	}
}

func completeBatch(batch []*object) {
	c := new(completer)
	for _, c.object = range batch {
		if c.err = c.addLocals(); c.err == nil {
			c.err = c.readRelocations()
		}
	}
}

// finish waits for the objects, and enters what they gained in the graph, in their order.
func (c *completion) finish(g *graph.Graph, objects []*object) error {
	completeBatch(c.batch)
	c.tasks.Wait()
	var errs []error
	frames := g.Section(graph.EHFrame)
	for _, o := range objects {
		if o.err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", o.Name, o.err))
		}
		g.Symbols = append(grow.Room(g.Symbols, len(o.locals)), o.locals...)
		if len(o.frames) > 0 {
			frames.Blocks = append(grow.Room(frames.Blocks, len(o.frames)), o.frames...)
		}
	}
	return errors.Join(errs...)
}

// Complete gives the graph its edges and local symbols, unless it has them. It is apart from Load so
// that objects which are never linked cost little.
func (o *Objects) Complete() error {
	objects := o.incomplete
	o.incomplete = nil
	var c completion
	for _, object := range objects {
		c.add(object)
	}
	return c.finish(o.Graph, objects)
}
