package bitcode

import (
	"math"
	"sync"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// Numbers are given in the order of first mention, which only one core can do. But nearly all that an
// instruction mentions has been mentioned before. So all cores scan the bodies, each for what is new
// to it, and only those few mentions are then numbered, in the order of the functions.

// A mention is something that the file must number.
type mention struct {
	kind   mentionKind
	handle uint32
}

type mentionKind uint8

const (
	mentionType mentionKind = iota
	mentionConstant
	mentionNode
	mentionAttrs
	mentionAttachments
	mentionScope
	mentionDebugCall // by opcode
	mentionString    // this and the rest have no table of those seen
	mentionBundles
	mentionHeader // by the global's position

	numSeenKinds = mentionString
)

// A scanner finds mentions. It takes runs of functions in order, so it can leave out what it has met in an earlier run.
type scanner struct {
	m     *ir.Module
	seen  [numSeenKinds][]bool // by handle
	found []mention
}

func newScanner(m *ir.Module) *scanner {
	s := &scanner{m: m}
	for kind, bound := range [numSeenKinds]int{
		mentionType: m.NumTypes(), mentionConstant: m.NumConsts(), mentionNode: m.NumNodes(), mentionAttrs: m.NumAttrLists(),
		mentionAttachments: m.NumAttachments(), mentionScope: math.MaxUint8 + 1, mentionDebugCall: int(ir.NumOpcodes),
	} {
		s.seen[kind] = make([]bool, bound)
	}
	return s
}

// addGlobals adds each global with all that it mentions.
func (n *numbering) addGlobals(jobs int) {
	first := len(n.globals) - len(n.m.Functions())
	var runs [][2]int
	if first > 0 {
		runs = append(runs, [2]int{0, first})
	}
	for start, end := range par.Runs(n.m.Functions(), (*ir.Function).Weight, instsPerPart) {
		runs = append(runs, [2]int{first + start, first + end})
	}
	scanners := make([]*scanner, par.Workers(jobs, len(runs)/4))
	var lock sync.Mutex // guards found, next and busy
	found, next, busy := make([][]mention, len(runs)), 0, false
	par.For(len(scanners), len(runs), func(worker, run int) {
		if scanners[worker] == nil {
			scanners[worker] = newScanner(n.m)
		}
		s := scanners[worker]
		for at := runs[run][0]; at < runs[run][1]; at++ {
			s.found = append(s.found, mention{mentionHeader, uint32(at)})
			if f := n.globals[at].Function(); f != nil {
				s.scan(f)
			}
		}
		// Whichever core finds the next run ready numbers it, while the others scan on.
		lock.Lock()
		found[run], s.found = s.found, nil
		for ; !busy && next < len(runs) && found[next] != nil; next, busy = next+1, false {
			mentions := found[next]
			busy = true
			lock.Unlock()
			for _, mention := range mentions {
				n.addMention(mention)
			}
			lock.Lock()
			found[next], s.found = nil, mentions[:0]
		}
		lock.Unlock()
	})
}

func (s *scanner) note(kind mentionKind, handle uint32) {
	if seen := &s.seen[kind][handle]; !*seen {
		*seen, s.found = true, append(s.found, mention{kind, handle})
	}
}

func (s *scanner) scan(f *ir.Function) {
	m, asCalls := s.m, s.m.Dialect.DebugIntrinsics
	var location ir.MD
	f.Prefetch()
	for i := range f.AllInsts() {
		info := f.Info(i)
		s.note(mentionType, uint32(info.Type))
		s.note(mentionType, uint32(info.Elem))
		for _, v := range f.Operands(i) {
			switch {
			case v.IsConst():
				s.note(mentionConstant, uint32(v.Index()))
			case v.Kind() != ir.ValueMetadata:
			case v.MD().IsNode():
				s.note(mentionNode, uint32(v.MD()))
			default:
				s.found = append(s.found, mention{mentionString, uint32(v.MD())})
			}
		}
		switch {
		case !info.Op.IsDebug():
		case asCalls:
			s.note(mentionDebugCall, uint32(info.Op))
		case m.IsDistinct(info.Loc):
			s.note(mentionNode, uint32(info.Loc))
		}
		// A location is written in its function, so only what it refers to needs a number.
		if info.Loc != location && info.Loc != 0 {
			location = info.Loc
			key := (*locationKey)(m.NodeOperands(location))
			s.note(mentionNode, uint32(key[locationScope]))
			s.note(mentionNode, uint32(key[locationInlinedAt]))
		}
		s.note(mentionAttrs, uint32(info.Attrs))
		s.note(mentionAttachments, uint32(info.Attachments))
		s.note(mentionScope, uint32(info.Scope))
		if info.Bundles != 0 {
			s.found = append(s.found, mention{mentionBundles, uint32(info.Bundles)})
		}
	}
}

func (n *numbering) addMention(m mention) {
	if m.handle == 0 && m.kind != mentionHeader {
		return
	}
	switch m.kind {
	case mentionHeader:
		n.addGlobal(n.globals[m.handle])
	case mentionType:
		n.addType(ir.Type(m.handle))
	case mentionConstant:
		n.addConstantTypes(ir.ConstAt(int(m.handle)))
	case mentionNode, mentionString:
		n.addMetadata(ir.MD(m.handle))
	case mentionAttrs:
		n.addAttrs(ir.AttrList(m.handle))
	case mentionAttachments:
		n.addAttachments(ir.Attachments(m.handle))
	case mentionScope:
		n.syncScopes.add(n.m.SyncScopeName(ir.SyncScope(m.handle)))
	case mentionBundles:
		for shape := range n.m.BundleShapes(ir.Bundles(m.handle)) {
			n.bundleTags.add(shape.Tag)
		}
	case mentionDebugCall:
		n.debugTypes[m.handle] = debugIntrinsicType(n.m, ir.Opcode(m.handle))
		n.addType(n.debugTypes[m.handle])
	}
}
