package ir

import (
	"hash/maphash"
	"strings"
)

//go:generate go test -run TestIntrinsicConstants -update

// An IntrinsicID says which of LLVM's intrinsics a function is, whatever types it is overloaded on.
// Each has a constant, such as IntrMemcpy for llvm.memcpy.*. The numbers may change between releases.
type IntrinsicID uint16

// The functions that are not in the table of intrinsics.
const (
	NotIntrinsic     IntrinsicID = iota
	UnknownIntrinsic             // named llvm.*, so it may do anything that its attributes allow

	firstIntrinsic
)

// intrinsicFlags is a set of the function attributes in flagAttrs.
type intrinsicFlags uint16

const (
	noCallback intrinsicFlags = 1 << iota
	noFree
	noSync
	noUnwind
	willReturn
	speculatable
	noReturn
	cold
	strictFP
	convergent
	noMerge
	noDuplicate

	benign = noCallback | noFree | noSync | noUnwind | willReturn
)

var flagAttrs = [NumAttrKinds]intrinsicFlags{
	AttrNoCallback: noCallback, AttrNoFree: noFree, AttrNoSync: noSync, AttrNoUnwind: noUnwind, AttrWillReturn: willReturn,
	AttrSpeculatable: speculatable, AttrNoReturn: noReturn, AttrCold: cold, AttrStrictFP: strictFP, AttrConvergent: convergent,
	AttrNoMerge: noMerge, AttrNoDuplicate: noDuplicate,
}

// The effects on memory that the table uses. Hidden memory is LLVM's inaccessiblemem.
const (
	noMemory     MemoryEffects = 0
	readsArgs                  = MemoryEffects(Reads) << (2 * ArgMem)
	writesArgs                 = MemoryEffects(Writes) << (2 * ArgMem)
	readsHidden                = MemoryEffects(Reads) << (2 * InaccessibleMem)
	writesHidden               = MemoryEffects(Writes) << (2 * InaccessibleMem)
	readsAll                   = MemoryEffects(Reads) * 0x555
	writesAll                  = MemoryEffects(Writes) * 0x555
	anyMemory                  = readsAll | writesAll
)

type intrinsicInfo struct {
	name      string // with "llvm."
	signature string
	memory    MemoryEffects
	flags     intrinsicFlags
}

// The tables are indexed as every program starts, so that is done with few allocations.
var intrinsics, intrinsicsByName = indexIntrinsics()

// A nameIndex is an open hash table of intrinsics.
type nameIndex [2048]IntrinsicID

// This fails to compile once a nameIndex is half full.
const _ = uint(len(nameIndex{})/2) - uint(NumIntrinsics)

// slot returns where an intrinsic's name is, or would go.
func (x *nameIndex) slot(all []intrinsicInfo, name string) *IntrinsicID {
	for i := maphash.String(stringSeed, name); ; i++ {
		if slot := &x[i%uint64(len(x))]; *slot == NotIntrinsic || all[*slot].name[len("llvm."):] == name {
			return slot
		}
	}
}

// intrinsicNamed returns the intrinsic that has, or once had, a name without "llvm.", or NotIntrinsic.
func intrinsicNamed(name string) IntrinsicID {
	if id := *intrinsicsByName.slot(intrinsics, name); id != NotIntrinsic || formerNames[name] == "" {
		return id
	}
	return intrinsicNamed(formerNames[name])
}

func indexIntrinsics() ([]intrinsicInfo, *nameIndex) {
	all := append(make([]intrinsicInfo, 0, NumIntrinsics), intrinsicInfo{memory: anyMemory}, intrinsicInfo{memory: anyMemory})
	byName := new(nameIndex)
	var names strings.Builder
	names.Grow(28 * int(NumIntrinsics))
	for _, table := range intrinsicTables {
		for _, group := range table {
			for _, row := range group.rows {
				row.eachName(func(prefix, ending string) {
					start := names.Len()
					names.WriteString("llvm.")
					names.WriteString(prefix)
					names.WriteString(ending)
					name := names.String()[start:]
					*byName.slot(all, name[len("llvm."):]) = IntrinsicID(len(all))
					all = append(all, intrinsicInfo{name, row.signature, group.memory, group.flags})
				})
			}
		}
	}
	return all, byName
}

// eachName calls do with each of the row's names, in two parts.
func (row intrinsicRow) eachName(do func(prefix, ending string)) {
	for groups := row.names; groups != ""; {
		var group string
		group, groups, _ = strings.Cut(groups, " ")
		prefix, endings, _ := strings.Cut(strings.TrimSuffix(group, "}"), "{")
		for more := true; more; {
			var ending string
			ending, endings, more = strings.Cut(endings, ",")
			do(prefix, ending)
		}
	}
}

func (row intrinsicRow) has(name string) (found bool) {
	row.eachName(func(prefix, ending string) { found = found || prefix+ending == name })
	return found
}

// LookupIntrinsic returns the intrinsic that a function's name stands for.
func LookupIntrinsic(function string) IntrinsicID {
	const longestName = 64
	full, ok := strings.CutPrefix(function, "llvm.")
	if !ok {
		return NotIntrinsic
	}
	for end := min(len(full), longestName); end > 0; end-- {
		if end < len(full) && full[end] != '.' {
			continue
		}
		if id := intrinsicNamed(full[:end]); id != NotIntrinsic {
			// Only a type can follow a name. Anything else is an intrinsic from another release.
			if end == len(full) || id.isOverloaded() && !startsWithWord(full[end+1:]) {
				return id
			}
			break
		}
	}
	return UnknownIntrinsic
}

// startsWithWord reports whether the next part of a name has only small letters, as no mangled type but a target's does.
func startsWithWord(s string) bool {
	part, _, _ := strings.Cut(s, ".")
	return strings.Trim(part, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.HasPrefix(part, "t")
}

func (id IntrinsicID) isOverloaded() bool {
	return strings.ContainsAny(intrinsics[id].signature, overloadLetters)
}

// IsKnown reports whether the intrinsic is in the table.
func (id IntrinsicID) IsKnown() bool { return id >= firstIntrinsic }

// Name returns the name of a known intrinsic without "llvm.", such as "coro.size", and otherwise "".
func (id IntrinsicID) Name() string { return strings.TrimPrefix(intrinsics[id].name, "llvm.") }

// String returns the name of a known intrinsic, such as "llvm.coro.size".
func (id IntrinsicID) String() string {
	switch id {
	case NotIntrinsic:
		return "no intrinsic"
	case UnknownIntrinsic:
		return "an unknown intrinsic"
	}
	return intrinsics[id].name
}

// Effects returns what a call of the intrinsic may do to memory.
func (id IntrinsicID) Effects() MemoryEffects { return intrinsics[id].memory }

// HasAttr reports whether the intrinsic has a function attribute, such as nounwind or speculatable,
// whether or not its declaration says so.
func (id IntrinsicID) HasAttr(kind AttrKind) bool { return intrinsics[id].flags&flagAttrs[kind] != 0 }

// IsLifetimeMarker reports whether the intrinsic is llvm.lifetime.start or llvm.lifetime.end.
func (id IntrinsicID) IsLifetimeMarker() bool {
	return id == IntrLifetimeStart || id == IntrLifetimeEnd
}

// IsMemTransfer reports whether the intrinsic copies bytes. Its arguments are the destination, the source, the size and whether it is volatile.
func (id IntrinsicID) IsMemTransfer() bool {
	return id == IntrMemcpy || id == IntrMemcpyInline || id == IntrMemmove
}

// IsMemSet reports whether the intrinsic fills bytes. Its arguments are the destination, the byte, the size and whether it is volatile.
func (id IntrinsicID) IsMemSet() bool { return id == IntrMemset || id == IntrMemsetInline }

// IsMemIntrinsic reports whether the intrinsic copies or fills bytes.
func (id IntrinsicID) IsMemIntrinsic() bool { return id.IsMemTransfer() || id.IsMemSet() }

// An IntrinsicFamily is the start that the names of related intrinsics share.
type IntrinsicFamily string

// The families of intrinsics.
const (
	FamilyConstrained  IntrinsicFamily = "experimental.constrained."
	FamilyConvergence  IntrinsicFamily = "experimental.convergence."
	FamilyCoro         IntrinsicFamily = "coro."
	FamilyGC           IntrinsicFamily = "experimental.gc."
	FamilyObjC         IntrinsicFamily = "objc."
	FamilyPredicated   IntrinsicFamily = "vp."
	FamilySjLj         IntrinsicFamily = "eh.sjlj."
	FamilyVectorReduce IntrinsicFamily = "vector.reduce."
)

// In reports whether the intrinsic belongs to a family.
func (id IntrinsicID) In(family IntrinsicFamily) bool {
	return strings.HasPrefix(id.Name(), string(family))
}

// Operation returns the rest of the name of a family's member, such as "fadd" for llvm.vp.fadd, or "" for any other intrinsic.
func (id IntrinsicID) Operation(family IntrinsicFamily) string {
	if !id.In(family) {
		return ""
	}
	return id.Name()[len(family):]
}

// IntrinsicID returns which intrinsic the function is. It is NotIntrinsic for any other function, and for nil.
func (f *Function) IntrinsicID() IntrinsicID {
	if f == nil {
		return NotIntrinsic
	}
	return f.intrinsic
}

// IsIntrinsic reports whether the function is named llvm.*. It is false for nil.
func (f *Function) IsIntrinsic() bool { return f.IntrinsicID() != NotIntrinsic }

// IntrinsicName returns the name of an intrinsic, known or not, without "llvm." and its type
// suffixes, such as "memcpy" or "coro.size". It is "" for any other function, and for nil.
func (f *Function) IntrinsicName() string {
	id := f.IntrinsicID()
	if id == UnknownIntrinsic {
		return intrinsicBase(f.name)
	}
	return id.Name()
}

// CalledIntrinsic returns the intrinsic that an instruction calls, or NotIntrinsic. Any instruction may be asked, and 0 too.
func (f *Function) CalledIntrinsic(i Inst) IntrinsicID { return f.CalledFunction(i).IntrinsicID() }

// Intrinsic returns the IntrinsicName of what an instruction calls, or "".
func (f *Function) Intrinsic(i Inst) string { return f.CalledFunction(i).IntrinsicName() }
