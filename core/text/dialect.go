package text

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// evidence bounds the release of LLVM that wrote a text, by the spellings in it.
type evidence struct {
	oldest, newest  int
	debugIntrinsics bool
	debugRecords    bool
	lastDebugRecord int // its offset
	typedPointers   bool
}

var noEvidence = evidence{oldest: ir.OldestVersion, newest: ir.NewestVersion}

func (e *evidence) since(version int)  { e.oldest = max(e.oldest, version) }
func (e *evidence) before(version int) { e.newest = min(e.newest, version-1) }

func (e *evidence) merge(other evidence) {
	e.since(other.oldest)
	e.before(other.newest + 1)
	e.debugIntrinsics = e.debugIntrinsics || other.debugIntrinsics
	e.typedPointers = e.typedPointers || other.typedPointers
	e.debugRecords = e.debugRecords || other.debugRecords
	e.lastDebugRecord = max(e.lastDebugRecord, other.lastDebugRecord)
}

func (e *evidence) noteAttr(kind ir.AttrKind, place ir.AttrPlace) {
	e.since(kind.Since())
	switch kind {
	case ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly, ir.AttrArgMemOnly, ir.AttrInaccessibleMemOnly,
		ir.AttrInaccessibleMemOrArgMemOnly:
		if place == ir.OnFunction {
			e.before(ir.VersionMemoryAttr)
		}
	case ir.AttrNoCapture:
		e.before(ir.VersionCaptures)
	}
}

func (e *evidence) noteMemory(location ir.MemoryLocation) {
	switch location {
	case ir.ErrnoMem:
		e.since(ir.VersionErrnoMemory)
	case ir.TargetMem0, ir.TargetMem1:
		e.since(ir.VersionTargetMemory)
	}
}

func (e *evidence) noteIntrinsic(f *ir.Function) {
	switch f.IntrinsicID() {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		if f.NumParams() == 1 {
			e.since(ir.VersionUnsizedLifetime)
		} else {
			e.before(ir.VersionUnsizedLifetime)
		}
	case ir.IntrCoroEnd:
		if f.NumParams() == 2 {
			e.before(18)
		} else if f.ResultType() == ir.I1 {
			e.before(22)
		}
	}
}

// dialect returns the release that the module names as its compiler, if its spellings allow
// that, and otherwise the nearest to the default that they allow.
func (e *evidence) dialect(m *ir.Module) ir.Dialect {
	for _, f := range m.Functions() {
		e.noteIntrinsic(f)
	}
	if e.debugRecords {
		e.since(ir.VersionDebugRecords)
	}
	version := min(e.newest, ir.DefaultVersion)
	if e.debugIntrinsics {
		version = min(version, ir.VersionDebugRecords-1)
	}
	for _, ident := range m.NamedNodes("llvm.ident") {
		for _, operand := range m.NodeOperands(ident) {
			if named := clangVersion(m.StringOf(operand)); named > 0 && named <= e.newest {
				version = named
			}
		}
	}
	d := ir.DialectOf(max(version, e.oldest))
	d.DebugIntrinsics = !e.debugRecords && (d.DebugIntrinsics || e.debugIntrinsics)
	return d
}

// clangVersion returns the release of clang that text names, or 0. Apple numbers its own differently.
func clangVersion(text string) int {
	vendor, rest, ok := strings.Cut(text, "clang version ")
	n, end := scanDigits(rest, 0)
	if !ok || end > 3 || strings.HasSuffix(vendor, "Apple ") {
		return 0
	}
	return int(n)
}

// LLVM 21 gave one of DWARF's calling conventions another name.
const (
	dwarfDeviceKernel   = 0xc7
	openCLKernel        = "DW_CC_LLVM_OpenCLKernel"
	versionDeviceKernel = 21
)
