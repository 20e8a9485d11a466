package bitcode

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/internal/readers"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
)

// oldestProducer is the first release of LLVM whose bitcode is read.
const oldestProducer = 7

// A file holds what the module block says for all functions. Reading their bodies changes only what lock guards.
type file struct {
	m        *ir.Module
	jobs     int
	producer string
	release  int // of the LLVM that wrote the file, or 0
	skipped  int // bytes of the wrapper
	strings  string

	types         []ir.Type
	typedPointers bool
	pointeeState
	// newestShown bounds the release of a file that names none, by the attributes in it.
	newestShown   int
	attrGroups    map[uint64]attrGroup
	attrLists     []ir.AttrList
	attachKinds   []ir.AttachKind // each plus 1
	bundleTags    []string
	syncScopes    []ir.SyncScope
	sections, gcs []string
	comdats       []*ir.Comdat
	links         []link
	defined       []*ir.Function
	bodies        []span
	nodeRuns      []nodeRun
	// debugOpcodes gives, by value number, the debug record that a call of a global stands for.
	debugOpcodes []ir.Opcode

	lock      sync.Mutex
	addresses map[blockRef]ir.Value
}

// A blockRef is a block by its position in a function.
type blockRef struct {
	function *ir.Function
	block    ir.Block
}

// A decoder reads the module block, or one function block after another.
type decoder struct {
	cursor
	*file
	loader *ir.Loader

	// The values and metadata by their numbers in the file: the module's, then those of the function at hand.
	values     []ir.Value
	valueTypes []ir.Type
	metadata   []ir.MD

	constantState
	metadataState
	bodyState
	lastType      uint64    // the number of the type that a record named last
	valuePointees []ir.Type // by value number; see notePointee
	chars         []byte    // room for the strings that are not in the file as bytes
	charsBlock    int
}

// read gives the first error of the file only with one job.
func read(name string, data []byte, jobs int) (*ir.Module, error) {
	m := ir.NewModule()
	m.Source.Name = name
	d := newDecoder(&file{m: m, jobs: jobs, newestShown: ir.DefaultVersion, addresses: map[blockRef]ir.Value{}})
	defer d.recycle()
	d.shared = new([numBlocks][]abbreviation)
	if err := d.try(func() { d.readFile(data) }); err != nil {
		return nil, err
	}
	if err := d.readBodies(); err != nil {
		return nil, err
	}
	d.function = nil
	if err := d.try(d.bindAddresses); err != nil {
		return nil, err
	}
	if d.typedPointers {
		d.loader.UpgradeTypedCalls(jobs)
	}
	return m, nil
}

// spareDecoders saves a decoder's tables from one small module to the next.
var spareDecoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(f *file) *decoder {
	d := spareDecoders.Get().(*decoder)
	d.file, d.loader = f, ir.NewLoader(f.m, readers.Key{})
	return d
}

// recycle keeps the tables that hold no pointers, empty, for the next decoder.
func (d *decoder) recycle() {
	d.loader.Release()
	*d = decoder{
		cursor: cursor{store: d.store}, values: d.values[:0], valueTypes: d.valueTypes[:0], metadata: d.metadata[:0],
		constantState: constantState{extents: d.extents[:0], compounds: d.compounds[:0], saved: d.saved[:0], parts: d.parts[:0]},
		bodyState:     bodyState{insts: d.insts[:0], expected: d.expected[:0], operands: d.operands[:0], locations: d.locations},
	}
	spareDecoders.Put(d)
}

// try runs a part of the reader, and returns what it fails with.
func (d *decoder) try(part func()) (err *diag.Diagnostic) {
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		message := fmt.Sprintf("bad bitcode near byte %d: %v", d.skipped+int(min(d.pos/8, uint64(len(d.data)))), r)
		if r == tooOld {
			message = d.tooOldMessage()
		} else if _, ok := r.(malformed); !ok {
			message = "internal error: " + message
		}
		if d.release > ir.NewestVersion {
			message += fmt.Sprintf(" (LLVM %d wrote this file, and Tenon reads LLVM %d to %d)", d.release, oldestProducer, ir.NewestVersion)
		}
		err = d.m.Source.At(-1, message)
		if d.function != nil {
			err.Function = d.function.Name()
		}
	}()
	part()
	return nil
}

// unwrap returns the bitcode in the wrapper that Apple's platforms use, or data itself.
func (d *decoder) unwrap(data []byte) []byte {
	const headerSize, offsetField, sizeField = 20, 8, 12
	if !strings.HasPrefix(asString(data), wrapperMagic) {
		return data
	}
	require(len(data) >= headerSize, "the wrapper is cut short")
	offset, size := uint64(binary.LittleEndian.Uint32(data[offsetField:])), uint64(binary.LittleEndian.Uint32(data[sizeField:]))
	require(offset+size <= uint64(len(data)), "the wrapper counts more bytes than the file has: it is cut short or damaged")
	d.skipped = int(offset)
	return data[offset : offset+size]
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (d *decoder) readFile(data []byte) {
	require(len(data) <= ir.MaxInputSize, "the file is 2 GiB or larger")
	data = d.unwrap(data)
	require(strings.HasPrefix(asString(data), magic), "the file does not start as LLVM bitcode does")
	const emptyBlock = 12
	require(len(data) >= len(magic)+emptyBlock, "the file is cut short")
	d.data, d.frame = data, frame{pos: 8 * uint64(len(magic)), end: 8 * uint64(len(data)), width: 2}

	var module span
	hasStrings := false
	// Archives and object files pad what they hold.
	for d.remaining() >= 8*emptyBlock && peek(data, d.pos)&3 == entryBlock {
		d.next()
		switch d.block.id {
		case blockIdentification:
			d.within(d.block, d.readIdentification)
		case blockModule:
			require(module.id == 0, "the file holds several modules; llvm-modextract separates them")
			module = d.block
		case blockStrings:
			hasStrings = true
			d.within(d.block, func() {
				for d.next() {
					d.strings = asString(d.blob)
				}
			})
		}
	}
	require(module.id != 0, "the file holds no module: it is cut short or damaged")
	// LLVM has named itself since 3.8, and has had a string table since 5.
	require(d.release == 0 && (hasStrings || d.producer != "") || d.release >= oldestProducer, tooOld)
	require(hasStrings, "the file has no string table: it is cut short or damaged")
	require(strings.Trim(asString(data[d.pos/8:]), "\x00\n") == "", "the file goes on after its last block: it is damaged, or several files joined")
	d.within(module, d.readModule)
}

// within calls read inside a block.
func (d *decoder) within(block span, read func()) {
	outer := d.enter(block)
	read()
	d.frame = outer
}

func (d *decoder) readIdentification() {
	for d.next() {
		switch d.code {
		case identityProducer:
			d.producer = d.text(d.ops)
		case identityEpoch:
			atMost(d.take(), 0, "epoch")
		}
	}
	if d.release = releaseOf(d.producer); d.release != 0 {
		d.m.Dialect, d.strict = ir.DialectOf(d.release), d.release > ir.NewestVersion
	}
}

// text returns the string whose bytes are the operands.
func (d *decoder) text(ops []uint64) string {
	if len(ops) > len(d.chars) {
		d.charsBlock = min(max(2*d.charsBlock, 1<<10), 1<<14)
		d.chars = make([]byte, max(len(ops), d.charsBlock))
	}
	s := d.chars[:len(ops)]
	d.chars = d.chars[len(ops):]
	var all uint64
	for i, c := range ops {
		s[i] = byte(c)
		all |= c
	}
	// A producer whose char is signed writes bytes above 127 as negative numbers.
	require(all < 1<<8 || all >= 1<<31, "a string holds a number that is not a byte")
	return asString(s)
}

// readBodies reads the function blocks, and beside them the module's nodes that were put off.
func (d *decoder) readBodies() error {
	spans := d.bodies
	for _, run := range d.nodeRuns {
		spans = append(spans, span{start: run.pos, end: run.stop})
	}
	workers := make([]*decoder, par.Workers(d.jobs, len(spans)))
	if len(workers) == 1 {
		workers[0] = d
		d.firstLocal, d.firstLocalMetadata = len(d.values), len(d.metadata)
	}
	var failure atomic.Pointer[diag.Diagnostic]
	par.Balanced(d.jobs, spans, func(s span) int { return int((s.end - s.start) / 8) }, func(worker, i int) {
		if failure.Load() != nil {
			return
		}
		if workers[worker] == nil {
			workers[worker] = d.fork()
		}
		w := workers[worker]
		if err := w.try(func() {
			if i < len(d.bodies) {
				w.readFunction(d.defined[i], d.bodies[i])
			} else {
				w.readNodeRun(&d.nodeRuns[i-len(d.bodies)])
			}
		}); err != nil {
			failure.Store(err)
		}
	})
	defer func() {
		for _, w := range workers {
			if w != nil && w != d {
				w.recycle()
			}
		}
	}()
	if err := failure.Load(); err != nil {
		return err
	}
	intrinsics, records := d.m.Dialect.DebugIntrinsics, false
	for _, w := range append(workers, d) {
		if w != nil {
			w.fillSpareNodes()
			intrinsics, records = intrinsics || w.sawDebugIntrinsic, records || w.sawDebugRecord
		}
	}
	d.m.Dialect.DebugIntrinsics = intrinsics && !records
	return nil
}

// fork returns a decoder for function blocks, with its own copy of the module's numbering.
func (d *decoder) fork() *decoder {
	const spare = 1 << 10
	w := newDecoder(d.file)
	w.data, w.shared, w.strict = d.data, d.shared, d.strict
	w.values = append(grow.Room(w.values, len(d.values)+spare), d.values...)
	w.valueTypes = append(grow.Room(w.valueTypes, len(d.values)+spare), d.valueTypes...)
	w.metadata = append(grow.Room(w.metadata, len(d.metadata)+spare), d.metadata...)
	w.extents = append(grow.Room(w.extents, len(d.extents)+spare), d.extents...)
	w.valuePointees = slices.Clone(d.valuePointees)
	w.firstLocal, w.firstLocalMetadata = len(d.values), len(d.metadata)
	return w
}

func (d *decoder) bindAddresses() {
	for ref, address := range d.addresses {
		require(int(ref.block) < ref.function.NumBlocks(), "a blockaddress names a block that its function does not have")
		d.loader.BindBlockAddress(address, ref.function, ref.block)
	}
}

// entry returns an element of a table that the file numbers.
func entry[T any](table []T, n uint64, problem malformed) T {
	if n >= uint64(len(table)) {
		panic(problem)
	}
	return table[n]
}

// optionalEntry is entry for a number that counts from 1, with 0 for none.
func optionalEntry[T any](table []T, n uint64, problem malformed) (none T) {
	if n == 0 {
		return none
	}
	return entry(table, n-1, problem)
}
