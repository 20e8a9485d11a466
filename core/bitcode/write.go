package bitcode

import (
	"fmt"
	"io"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// These make parts of some tens of kilobytes.
const (
	instsPerPart = 4096
	nodesPerPart = 4096
)

// An encoder writes parts of the file, one at a time.
type encoder struct {
	stream
	*numbering
	values constantNumbering // the module's, then those of the function at hand
	functionState
}

// A part is a stretch of the file that one core writes.
type part struct {
	block uint64 // that it is in
	write func(*encoder)
	data  []byte
	bits  uint64
}

// A plan is the parts of a file, in order, less what opens and closes the blocks that several share.
type plan struct {
	head, metadata, functions []part
	names                     []byte // the string table, which head fills
}

func write(w io.Writer, m *ir.Module, jobs int) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case malformed:
			err = m.Source.At(-1, "cannot write bitcode: "+string(r))
		default:
			panic(r)
		}
	}()
	n := numberModule(m)
	p := n.plan()
	var all []*part
	for _, parts := range [...][]part{p.head, p.metadata, p.functions} {
		for i := range parts {
			all = append(all, &parts[i])
		}
	}
	encoders := make([]*encoder, par.Workers(jobs, len(all)/4))
	par.For(len(encoders), len(all), func(worker, i int) {
		if encoders[worker] == nil {
			encoders[worker] = &encoder{numbering: n, values: n.constants.fork()}
		}
		e, part := encoders[worker], all[i]
		e.begin(part.block)
		part.write(e)
		part.data, part.bits = slices.Clone(e.bytes()), e.pos
	})
	return p.assemble(w, m)
}

func (n *numbering) plan() *plan {
	p := new(plan)
	// Each part of the head is whole blocks, or ends in one, so that the next starts at a word.
	p.head = []part{
		{block: blockModule, write: (*encoder).writeTables},
		{block: blockModule, write: func(e *encoder) { p.names = e.writeGlobals() }},
	}
	p.metadata = []part{{block: blockMetadata, write: (*encoder).writeLeaves}}
	for nodes := range slices.Chunk(n.nodes, nodesPerPart) {
		p.metadata = append(p.metadata, part{block: blockMetadata, write: func(e *encoder) {
			for _, md := range nodes {
				e.writeNode(md)
			}
		}})
	}
	p.metadata = append(p.metadata, part{block: blockMetadata, write: (*encoder).writeRoots})
	for rest := n.m.Definitions(); len(rest) > 0; {
		count := 0
		for weight := 0; count < len(rest) && weight < instsPerPart; count++ {
			weight += 4 + rest[count].NumInsts()
		}
		functions := rest[:count]
		p.functions = append(p.functions, part{block: blockModule, write: func(e *encoder) {
			for _, f := range functions {
				e.writeFunction(f)
			}
		}})
		rest = rest[count:]
	}
	return p
}

// assemble joins the parts. It copies all but the functions, which need no shifting.
func (p *plan) assemble(w io.Writer, m *ir.Module) error {
	var front, back stream
	front.reserve(totalSize(p.head) + totalSize(p.metadata) + 1<<10)
	front.appendBits(magic, 8*uint64(len(magic)))
	identification := front.open(blockIdentification)
	front.emitText(identityProducer, fmt.Sprintf("Tenon_LLVM%d", m.Dialect.Version))
	front.record(identityEpoch, 0)
	front.close(identification)

	module := front.open(blockModule)
	front.defineShorthands(blockModule)
	front.record(moduleVersion, formatVersion)
	front.writeBlockInfo()
	front.appendParts(p.head)
	metadata := front.open(blockMetadata)
	front.appendParts(p.metadata)
	front.close(metadata)

	back.begin(blockModule)
	back.entry(entryEnd)
	back.alignToWord()
	front.setLength(module, (front.pos+back.pos)/8+uint64(totalSize(p.functions)))
	back.block = blockInfo // which has the same format as the top level
	names := back.open(blockStrings)
	back.defineShorthands(blockStrings)
	back.emitText(onlyRecord, asString(p.names))
	back.close(names)

	for _, part := range slices.Concat([]part{{data: front.bytes()}}, p.functions, []part{{data: back.bytes()}}) {
		if _, err := w.Write(part.data); err != nil {
			return err
		}
	}
	return nil
}

func totalSize(parts []part) (size int) {
	for i := range parts {
		size += len(parts[i].data)
	}
	return size
}

func (s *stream) appendParts(parts []part) {
	for i := range parts {
		s.appendBits(asString(parts[i].data), parts[i].bits)
	}
}
