package text

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/internal/readers"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/hoststack"
	"github.com/tenon/tenon/internal/par"
)

// Parse reads a module. The module points into data, which must not change afterwards.
// An error is a *diag.Diagnostic that gives its place in the file called name.
func Parse(name string, data []byte, options Options) (*ir.Module, error) {
	if len(data) > 0 && data[0] >= 0x80 { // decoding copies, and a byte-order mark is not ASCII
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, diag.Source{Name: name}.At(-1, err.Error())
		}
	}
	source := diag.Source{Name: name, Text: unsafe.String(unsafe.SliceData(data), len(data))}
	if len(data) > ir.MaxInputSize {
		return nil, source.At(-1, fmt.Sprintf("the input has %d bytes; the limit is %d", len(data), ir.MaxInputSize))
	}
	workers := par.Workers(options.Jobs, len(data)/minPieceSize)
	m, failure := read(source, workers)
	if failure != nil && workers > 1 {
		m, failure = read(source, 1)
	}
	if failure != nil {
		return nil, describeFailure(source, failure)
	}
	return m, nil
}

// ParseString is Parse for text that has no file.
func ParseString(src string) (*ir.Module, error) { return Parse("", []byte(src), Options{}) }

const (
	minPieceSize    = 32 << 10
	piecesPerWorker = 16
)

// A reader is what the parsers of one input share.
type reader struct {
	source diag.Source
	m      *ir.Module
	// split says that pieces are being read at once, so that the types and the header are fixed.
	split bool

	types       map[string]*typeName // by name, or by numberedKey
	structOrder []ir.Type

	// Node !n is firstNode+n if n is below denseNodes, and otherwise in sparseNodes.
	firstNode    ir.MD
	denseNodes   uint64
	definedNodes []atomic.Uint32

	lock            sync.Mutex // guards the rest
	sparseNodes     map[uint64]*sparseNode
	numberedGlobals map[uint64]ir.Value
	blockAddresses  map[blockKey]ir.Value
	gappedBlocks    map[*ir.Function]map[string]ir.Block
	groups          map[uint32]ir.AttrSet
}

// A piece is a run of whole top-level entities, and what they leave to be settled at the end.
type piece struct {
	begin, limit int
	globals      []*ir.Global
	numbers      []numbered
	comdats      []comdatDefinition
	named        []ir.NamedMetadata
	groupUses    []groupUse
	blockUses    []blockUse
	calledNames  []calledName
	useOrders    []useOrder
	summary      bool
}

// A parser reads pieces, one at a time.
type parser struct {
	lexer
	*reader
	*piece
	m     *ir.Module
	load  *ir.Loader
	depth int
	stack hoststack.Guard
	// aliasBytes counts what the names of types other than structs have stood for.
	aliasBytes int
	locals     locals

	usedNodes  []uint32          // a bit for each dense node
	intrinsics map[string]string // opaque names, by the name as written
	called     map[typedCallee]bool

	spareGroupUses []groupUse

	// Stacks for nested lists.
	typeStack  []ir.Type
	constStack []ir.Value
	mdStack    []ir.MD
	// Scratch for one instruction or header.
	operands    []ir.Value
	argTypes    []ir.Type
	argAttrs    []ir.AttrSet
	attrs       []ir.Attr
	attachments []ir.Attachment
}

func (r *reader) newParser() *parser {
	return &parser{
		lexer: lexer{src: r.source.Text, m: r.m, keywords: keywords(), evidence: noEvidence}, reader: r, m: r.m, load: ir.NewLoader(r.m, readers.Key{}),
		usedNodes:  make([]uint32, len(r.definedNodes)),
		intrinsics: map[string]string{}, called: map[typedCallee]bool{},
	}
}

func catch(do func()) (failure *syntaxError) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if failure, ok = r.(*syntaxError); !ok {
				panic(r)
			}
		}
	}()
	do()
	return nil
}

// read gives the first error of the input only with one worker, as a piece may have been cut in the wrong place.
func read(source diag.Source, workers int) (*ir.Module, *syntaxError) {
	r := &reader{
		source: source, m: ir.NewModule(), types: map[string]*typeName{}, denseNodes: guessNodeCount(source.Text),
		sparseNodes: map[uint64]*sparseNode{}, numberedGlobals: map[uint64]ir.Value{},
		blockAddresses: map[blockKey]ir.Value{}, gappedBlocks: map[*ir.Function]map[string]ir.Block{},
		groups: map[uint32]ir.AttrSet{},
	}
	r.m.Source = source
	r.definedNodes = make([]atomic.Uint32, r.denseNodes/32+1)
	parsers := make([]*parser, workers)
	for i := range parsers {
		parsers[i] = r.newParser()
	}
	defer func() {
		for _, p := range parsers {
			p.load.Release()
		}
	}()
	first := parsers[0]
	r.firstNode = first.load.ReserveNodes(int(r.denseNodes))

	first.piece = &piece{}
	if failure := catch(first.header); failure != nil {
		return nil, failure
	}
	pieces := cut(source.Text, first.start, workers)
	r.split = len(pieces) > 1
	var failure atomic.Pointer[syntaxError]
	par.Balanced(workers, pieces, func(p *piece) int { return p.limit - p.begin }, func(worker, i int) {
		if failure.Load() == nil {
			failure.CompareAndSwap(nil, catch(func() { parsers[worker].readPiece(pieces[i]) }))
		}
	})
	if failure.Load() != nil {
		return nil, failure.Load()
	}
	return r.m, catch(func() { first.finish(parsers, pieces) })
}

// cut divides the text from start on at lines that seem to begin a top-level entity.
func cut(src string, start, workers int) []*piece {
	size := len(src)
	if workers > 1 {
		size = max(minPieceSize, len(src)/(workers*piecesPerWorker))
	}
	var pieces []*piece
	for start < len(src) {
		end := min(start+size, len(src))
		for end < len(src) && (src[end-1] != '\n' || !startsEntity(src[end:])) {
			n := strings.IndexByte(src[end:], '\n')
			if end += n + 1; n < 0 {
				end = len(src)
			}
		}
		pieces, start = append(pieces, &piece{begin: start, limit: end}), end
	}
	return pieces
}

func startsEntity(s string) bool {
	return s[0] == '@' || s[0] == '$' || startsNode(s) || strings.HasPrefix(s, "define ") || strings.HasPrefix(s, "declare ")
}

func startsNode(s string) bool { return len(s) > 1 && s[0] == '!' && isDigit(s[1]) }

// guessNodeCount returns one more than the number of the last node, which compilers write in order at the end.
func guessNodeCount(src string) uint64 {
	const shortestNode = len("!0=!{}")
	for end := len(src); end > 0; {
		start := strings.LastIndexByte(src[:end], '\n') + 1
		if line := src[start:end]; startsNode(line) && strings.Contains(line, "=") {
			n, _ := scanDigits(line, 1)
			return min(n+1, uint64(len(src)/shortestNode))
		} else if strings.HasPrefix(line, "}") {
			break
		}
		end = start - 1
	}
	return 0
}

// header reads what the rest depends on: the target and the types.
func (p *parser) header() {
	for p.next(); p.headerEntity(); {
	}
}

func (p *parser) headerEntity() bool {
	isType := p.tok == tokLocal || p.tok == tokLocalID
	if !isType && !p.isWord("target") && !p.isWord("source_filename") && !p.isWord("module") {
		return false
	}
	p.needWholeInput()
	switch {
	case isType:
		p.typeDefinition()
	case p.acceptWord("source_filename"):
		p.expect('=')
		p.m.SourceFilename = p.expectString()
	case p.acceptWord("module"):
		p.moduleAsm()
	default:
		p.next()
		p.target()
	}
	return true
}

// moduleAsm reads what follows "module", and any more such entities: `asm(target_cpu: "x86-64") "line" "line"`.
func (p *parser) moduleAsm() {
	var lines strings.Builder
	var current ir.AsmTarget
	for more := true; more; more = p.acceptWord("module") {
		p.expectWord("asm")
		if target := p.asmTarget(); target != current {
			p.m.AppendAsm(current, lines.String())
			lines.Reset()
			current = target
		}
		for first := true; first || p.tok == tokString; first = false {
			if !first {
				p.evidence.since(ir.VersionAsmTargets)
			}
			line := p.expectString()
			// Before LLVM 23 an empty string adds no line.
			if lines.WriteString(line); !strings.HasSuffix(line, "\n") && (line != "" || !first) {
				lines.WriteByte('\n')
			}
		}
	}
	p.m.AppendAsm(current, lines.String())
}

func (p *parser) asmTarget() (target ir.AsmTarget) {
	if !p.accept('(') {
		return target
	}
	p.evidence.since(ir.VersionAsmTargets)
	for first := true; first || p.more(false, ')'); first = false {
		switch {
		case p.acceptLabel("target_features"):
			target.Features = p.expectString()
		case p.acceptLabel("target_cpu"):
			target.CPU = p.expectString()
		default:
			p.failExpecting("'target_features:' or 'target_cpu:'")
		}
	}
	return target
}

// needWholeInput gives up on reading in pieces.
func (p *parser) needWholeInput() {
	if p.split {
		panic(&syntaxError{})
	}
}

func (p *parser) target() {
	if p.acceptWord("triple") {
		p.expect('=')
		p.m.SetTriple(p.expectString())
		return
	}
	if !p.acceptWord("datalayout") {
		p.failExpecting("'triple' or 'datalayout'")
	}
	p.expect('=')
	at := p.start
	if err := p.m.SetLayout(p.expectString()); err != nil {
		p.failAt(at, "%v", err)
	}
}

func (p *parser) readPiece(piece *piece) {
	p.piece, p.end = piece, piece.begin
	piece.groupUses = p.spareGroupUses
	for p.next(); p.start < piece.limit; {
		p.entity()
	}
	piece.groupUses, p.spareGroupUses = slices.Clone(piece.groupUses), piece.groupUses[:0]
	if p.start != piece.limit {
		p.needWholeInput()
	}
}

func (p *parser) entity() {
	switch {
	case p.tok == tokMetaID:
		p.nodeDefinition()
	case p.isWord("define"), p.isWord("declare"):
		p.function()
	case p.tok == tokComdat:
		p.comdatDefinition()
	case p.tok == tokGlobal || p.tok == tokGlobalID:
		p.global()
	case p.tok == tokMeta:
		p.namedMetadata()
	case p.acceptWord("attributes"):
		p.attributeGroup()
	case p.accept('^'):
		p.summary = true
		p.skipSummary()
	case p.isWord("uselistorder"), p.isWord("uselistorder_bb"):
		p.skipUseListOrder()
	case !p.headerEntity():
		p.failExpecting("a definition or a declaration")
	}
}

// skipSummary drops an entry of a ThinLTO summary: "^0 = kind: (...)" or "^0 = kind: 8".
func (p *parser) skipSummary() {
	p.expectUint(1<<32 - 1)
	p.expect('=')
	if !p.accept(tokLabel) {
		p.failExpecting("a summary entry")
	}
	if p.accept(tokInt) {
		return
	}
	p.expect('(')
	for depth := 1; depth > 0; p.next() {
		switch p.tok {
		case '(':
			depth++
		case ')':
			depth--
		case tokEOF:
			p.failExpecting("')'")
		}
	}
}

// enter counts a level of nesting, so that recursion cannot overflow a WebAssembly host's stack.
func (p *parser) enter() {
	p.stack.Step()
	if p.depth++; p.depth > ir.MaxNesting {
		p.fail("this nests more than %d deep", ir.MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }
