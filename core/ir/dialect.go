package ir

// The releases of LLVM whose IR a module can be.
const (
	OldestVersion = 15 // older modules are upgraded to it as they are read
	NewestVersion = 23
	// DefaultVersion is the release of a new module, and of one that shows no sign of another.
	DefaultVersion = 22
)

// A Dialect says how a module spells what passes add to it. What was read keeps its own spelling.
type Dialect struct {
	// Version is the release of LLVM that is to read the module.
	Version int
	// DebugIntrinsics says that debug records are written as calls of llvm.dbg.*.
	DebugIntrinsics bool
}

// DialectOf returns the dialect that a release of LLVM writes.
func DialectOf(version int) Dialect {
	version = min(max(version, OldestVersion), NewestVersion)
	return Dialect{Version: version, DebugIntrinsics: version < VersionDebugRecords}
}

// NoCapture returns the attribute of a pointer parameter that is not captured.
func (d Dialect) NoCapture() Attr {
	if d.Version < VersionCaptures {
		return Attr{Kind: AttrNoCapture}
	}
	return Attr{Kind: AttrCaptures}
}

// Captures is a set of what a callee may keep of a pointer. CaptureComponents spells it.
type Captures uint8

// CapturesAll is every component of a pointer.
const CapturesAll Captures = 15

// CapturesOf returns what a parameter with the attributes may leak through the call's result,
// and in any other way, whichever dialect spells it.
func (m *Module) CapturesOf(param AttrSet) (result, other Captures) {
	if m.HasAttr(param, AttrNoCapture) {
		return 0, 0
	}
	if a := m.Attr(param, AttrCaptures); a.Kind != AttrNone {
		return Captures(a.Int) & CapturesAll, Captures(a.Int>>4) & CapturesAll
	}
	return CapturesAll, CapturesAll
}

// An Access is a set of the ways to touch memory.
type Access uint8

// The ways to touch memory.
const (
	Reads Access = 1 << iota
	Writes
)

// A MemoryLocation is a class of memory in a MemoryEffects.
type MemoryLocation uint8

// The classes of memory.
const (
	ArgMem MemoryLocation = iota
	InaccessibleMem
	ErrnoMem
	OtherMem
	TargetMem0
	TargetMem1

	NumMemoryLocations
)

// MemoryEffects holds an Access for each MemoryLocation, two bits each.
type MemoryEffects uint16

// Everywhere returns the effects of the same access to all memory.
func Everywhere(a Access) MemoryEffects { return MemoryEffects(a) * 0x555 }

// On returns the access to one class of memory.
func (e MemoryEffects) On(l MemoryLocation) Access { return Access(e>>(2*l)) & (Reads | Writes) }

// With returns the effects with another access to one class of memory.
func (e MemoryEffects) With(l MemoryLocation, a Access) MemoryEffects {
	return e&^(3<<(2*l)) | MemoryEffects(a)<<(2*l)
}

// Any returns the access to all memory taken together.
func (e MemoryEffects) Any() Access {
	return Access(flagIf(e&Everywhere(Reads) != 0, uint32(Reads)) | flagIf(e&Everywhere(Writes) != 0, uint32(Writes)))
}

// MemoryAttrs are the attributes that give a function's MemoryEffects, in any dialect.
var MemoryAttrs = []AttrKind{
	AttrMemory, AttrReadNone, AttrReadOnly, AttrWriteOnly,
	AttrArgMemOnly, AttrInaccessibleMemOnly, AttrInaccessibleMemOrArgMemOnly,
}

// EffectsOf returns what a function with the attributes may do to memory, whichever dialect spells it.
func (m *Module) EffectsOf(function AttrSet) MemoryEffects {
	const args, inaccessible = MemoryEffects(3) << (2 * ArgMem), MemoryEffects(3) << (2 * InaccessibleMem)
	effects := Everywhere(Reads | Writes)
	for words := m.attrSets.get(uint32(function)); len(words) > 0; words = words[attrWords:] {
		switch AttrKind(words[0]) {
		case AttrMemory:
			effects &= MemoryEffects(words[1])
		case AttrReadNone:
			effects = 0
		case AttrReadOnly:
			effects &= Everywhere(Reads)
		case AttrWriteOnly:
			effects &= Everywhere(Writes)
		case AttrArgMemOnly:
			effects &= args
		case AttrInaccessibleMemOnly:
			effects &= inaccessible
		case AttrInaccessibleMemOrArgMemOnly:
			effects &= args | inaccessible
		}
	}
	return effects
}
