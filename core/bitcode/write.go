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
	// A part of more bytes than this keeps the buffer that it was written in.
	largePart = 256 << 10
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
	extra int    // its weight in instructions, past that of the usual part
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
	checkSummary(m)
	n := numberModule(m, jobs)
	p := n.plan()
	var all []*part
	for _, parts := range [...][]part{p.head, p.metadata, p.functions} {
		for i := range parts {
			all = append(all, &parts[i])
		}
	}
	encoders := make([]*encoder, par.Workers(jobs, len(all)/4))
	par.Balanced(len(encoders), all, func(p *part) int { return instsPerPart + p.extra }, func(worker, i int) {
		if encoders[worker] == nil {
			encoders[worker] = &encoder{numbering: n, values: n.constants.fork()}
		}
		e, part := encoders[worker], all[i]
		e.begin(part.block)
		part.write(e)
		if part.data, part.bits = e.bytes(), e.pos; len(part.data) > largePart {
			e.buf = nil
		} else {
			part.data = slices.Clone(part.data)
		}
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
	for _, list := range [...][]ir.MD{n.distinct, n.uniqued} {
		for nodes := range slices.Chunk(list, nodesPerPart) {
			p.metadata = append(p.metadata, part{block: blockMetadata, write: func(e *encoder) { e.writeNodes(nodes) }})
		}
	}
	p.metadata = append(p.metadata, part{block: blockMetadata, write: (*encoder).writeRoots})
	functions := n.m.Definitions()
	for start, end := range par.Runs(functions, (*ir.Function).Weight, instsPerPart) {
		p.functions = append(p.functions, part{block: blockModule, extra: functions[end-1].Weight(), write: func(e *encoder) {
			for _, f := range functions[start:end] {
				e.writeFunction(f)
			}
		}})
	}
	return p
}

// assemble joins the parts. Only those of the metadata may not start at a word, and then need shifting.
func (p *plan) assemble(w io.Writer, m *ir.Module) (err error) {
	var s stream
	send := func(data []byte) {
		if err == nil {
			_, err = w.Write(data)
		}
	}
	flush := func() {
		send(s.buf[:s.pos/32*4])
		s.dropWords()
	}
	sendParts := func(parts []part) {
		flush()
		for i := range parts {
			send(parts[i].data)
		}
	}
	s.appendText(magic)
	identification := s.open(blockIdentification)
	s.emitText(identityProducer, fmt.Sprintf("Tenon_LLVM%d", m.Dialect.Version))
	s.record(identityEpoch, 0)
	s.close(identification)

	const headerWords, endWords = 2, 1
	metadataWords := (totalBits(p.metadata) + blockFormats[blockMetadata].width + 31) / 32
	module := s.open(blockModule)
	s.defineShorthands(blockModule)
	s.record(moduleVersion, formatVersion)
	s.writeBlockInfo()
	s.setLength(module, s.wordsSince(module)+(totalBits(p.head)+totalBits(p.functions))/32+headerWords+metadataWords+endWords)
	sendParts(p.head)

	metadata := s.open(blockMetadata)
	s.setLength(metadata, metadataWords)
	for _, part := range p.metadata {
		// The first part starts at a word, and its strings may be most of the file.
		if flush(); s.pos == 0 {
			send(part.data[:part.bits/32*4])
			part.data, part.bits = part.data[part.bits/32*4:], part.bits%32
		}
		s.appendBits(asString(part.data), part.bits)
	}
	s.end(metadata)
	sendParts(p.functions)
	s.end(module)

	names := s.open(blockStrings)
	s.defineShorthands(blockStrings)
	s.emitText(onlyRecord, asString(p.names))
	s.close(names)
	flush()
	return err
}

func totalBits(parts []part) (bits uint64) {
	for i := range parts {
		bits += parts[i].bits
	}
	return bits
}
