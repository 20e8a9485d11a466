package bitcode

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// maxAttrIndex bounds the parameter that a group may be for, as a list has a slot for each.
const maxAttrIndex = 1 << 16

// An attrGroup is a set with its place: 0 for the function, 1 for the result, and then the parameters.
type attrGroup struct {
	place uint32
	set   ir.AttrSet
}

var attrKindsByCode = func() (kinds [256]ir.AttrKind) {
	for kind := ir.AttrNone + 1; kind < ir.AttrString; kind++ {
		kinds[kind.Code()] = kind
	}
	return kinds
}()

func (d *decoder) readAttrGroups() {
	var attrs []ir.Attr
	for d.next() {
		if d.code != attrGroupEntry {
			d.ignore("record of attribute groups", d.code)
			continue
		}
		id, index := d.take(), d.take()
		require(index <= maxAttrIndex || index == functionAttrIndex, "an attribute is for a parameter past the 65536th")
		for attrs = attrs[:0]; len(d.ops) > 0; {
			attrs = append(attrs, d.readAttr())
		}
		if d.isOld() {
			upgradeStringAttrs(attrs)
		}
		d.attrGroups[id] = attrGroup{uint32(index) + 1, d.m.AttrSet(slices.DeleteFunc(attrs, func(a ir.Attr) bool { return a.Kind == ir.AttrNone })...)}
	}
}

// isOld reports whether the file is from before LLVM 14, or from a writer other than LLVM's.
func (d *decoder) isOld() bool { return d.release < 14 }

// upgradeStringAttrs respells the string attributes that LLVM 10 and older have. One that is dropped gets the kind AttrNone.
func upgradeStringAttrs(attrs []ir.Attr) {
	const framePointer = "frame-pointer"
	keepsAll := slices.Contains(attrs, ir.Attr{Kind: ir.AttrString, Key: "no-frame-pointer-elim", Value: "true"})
	keepsSome := slices.ContainsFunc(attrs, func(a ir.Attr) bool { return a.Key == "no-frame-pointer-elim-non-leaf" })
	for i := range attrs {
		switch a := &attrs[i]; a.Key {
		case "no-frame-pointer-elim", "no-frame-pointer-elim-non-leaf":
			a.Key, a.Value = framePointer, "none"
			if keepsAll {
				a.Value = "all"
			} else if keepsSome {
				a.Value = "non-leaf"
			}
		case "null-pointer-is-valid":
			*a = ir.Attr{Kind: bitIf(a.Value == "true", ir.AttrNullPointerIsValid)}
		}
	}
}

// fittingAttrs drops the attributes that do not apply to the types of a function or call, as LLVM's reader does.
func (d *decoder) fittingAttrs(list ir.AttrList, function ir.Type) ir.AttrList {
	m, key := d.m, typedNumber{uint32(list), function}
	if fitted, ok := d.fitted[key]; ok || list == 0 {
		return fitted
	}
	fit := func(set ir.AttrSet, t ir.Type) ir.AttrSet {
		return m.FilterAttrs(set, func(a ir.Attr) bool { return m.AttrAppliesTo(a.Kind, t) })
	}
	sets := slices.Clone(m.AllParamAttrs(list))
	for n, t := range m.Params(function)[:min(len(sets), len(m.Params(function)))] {
		sets[n] = fit(sets[n], t)
	}
	if d.fitted == nil {
		d.fitted = map[typedNumber]ir.AttrList{}
	}
	d.fitted[key] = m.AttrList(m.FunctionAttrs(list), fit(m.ResultAttrs(list), m.Result(function)), sets...)
	return d.fitted[key]
}

// readAttr returns the zero Attr for one that says nothing.
func (d *decoder) readAttr() ir.Attr {
	how := d.take()
	if how == attrKey || how == attrKeyValue {
		a := ir.Attr{Kind: ir.AttrString, Key: d.terminatedText()}
		if how == attrKeyValue {
			a.Value = d.terminatedText()
		}
		return a
	}
	code := d.take()
	a := ir.Attr{Kind: attrKindsByCode[min(code, math.MaxUint8)]}
	switch form := a.Kind.Form(); {
	case a.Kind == ir.AttrNone:
		unknown("attribute", code)
	case how == attrFlag && (form == ir.AttrFormFlag || a.Kind == ir.AttrDeadOnReturn):
	case how == attrFlag && a.Kind == ir.AttrUWTable:
		a.Int = 2 // LLVM 14 has only asynchronous tables
	case how == attrInt && form == ir.AttrFormInt:
		n := d.take()
		if n == 0 && slices.Contains(voidAtZero, a.Kind) {
			return ir.Attr{}
		}
		if a.Int = attrNumber(a.Kind, n); a.Kind == ir.AttrMemory && n>>memoryVersion == 0 {
			d.newestShown = min(d.newestShown, ir.VersionErrnoMemory-1)
		}
	case (how == attrFlag || how == attrNoType) && form == ir.AttrFormType:
		d.untypedAttrs = true
	case how == attrType && form == ir.AttrFormType:
		a.Type = d.anyType()
	case how == attrRange && a.Kind == ir.AttrRange:
		a.Bounds = d.ranges(1)
	case how == attrRangeList && a.Kind == ir.AttrInitializes:
		a.Bounds = d.ranges(d.take())
	default:
		fail("the attribute %s has the wrong kind of argument", a.Kind)
	}
	if a.Kind == ir.AttrNoCapture {
		d.newestShown = min(d.newestShown, ir.VersionCaptures-1)
	}
	return a
}

// voidAtZero are the attributes that LLVM drops if their number is 0.
var voidAtZero = []ir.AttrKind{
	ir.AttrAlign, ir.AttrAlignStack, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull, ir.AttrUWTable, ir.AttrNoFPClass,
}

func (d *decoder) terminatedText() string {
	end := slices.Index(d.ops, 0)
	require(end >= 0, shortRecord)
	return d.text(d.takeMany(uint64(end) + 1)[:end])
}

// attrNumber checks the argument of an attribute, and returns it as the IR holds it.
func attrNumber(kind ir.AttrKind, n uint64) uint64 {
	valid := true
	switch kind {
	case ir.AttrAlign, ir.AttrAlignStack:
		valid = n != 0 && n&(n-1) == 0 && n <= ir.MaxAlign
	case ir.AttrDereferenceable, ir.AttrDereferenceableOrNull:
		valid = n != 0
	case ir.AttrDeadOnReturn:
		n = bitIf(n != math.MaxUint64, n)
	case ir.AttrDenormalFPEnv:
		valid = n < 1<<8
	case ir.AttrUWTable:
		valid = n == 1 || n == 2
	case ir.AttrAllocKind:
		valid = n < 1<<len(ir.AllocKinds)
	case ir.AttrNoFPClass:
		valid = n != 0 && n <= ir.FloatClasses[0].Value
	case ir.AttrCaptures:
		// Each pair of bits is none, the lesser component, or both.
		valid = n < 1<<8 && n>>1&^n&0x55 == 0
	case ir.AttrMemory:
		valid = n < 1<<6 || n>>memoryVersion-1 < 2 && n&(1<<memoryVersion-1) < 1<<(2*ir.NumMemoryLocations)
		if valid {
			n = uint64(memoryEffects(n))
		}
	}
	if !valid {
		unknown("argument of "+kind.String()+":", n)
	}
	return n
}

// memoryEffects counts the classes of memory that the older form lacks as other memory.
func memoryEffects(n uint64) ir.MemoryEffects {
	effects := ir.MemoryEffects(n)
	if n>>memoryVersion != 0 {
		return effects
	}
	other := effects.On(ir.ErrnoMem)
	return effects.With(ir.OtherMem, other).With(ir.TargetMem0, other).With(ir.TargetMem1, other)
}

// ranges takes a width and n ranges, and returns their ends as an array.
func (d *decoder) ranges(n uint64) ir.Value {
	t := d.intType(d.take())
	var ends []ir.Value
	for range n {
		if d.m.Bits(t) <= 64 {
			ends = append(ends, d.m.Int(t, toSigned(d.take())), d.m.Int(t, toSigned(d.take())))
			continue
		}
		words := d.take()
		ends = append(ends, d.wideInt(t, d.takeMany(words&math.MaxUint32)), d.wideInt(t, d.takeMany(words>>32)))
	}
	return d.m.Aggregate(d.m.ArrayType(2*n, t), ends...)
}

func (d *decoder) readAttrLists() {
	var sets []ir.AttrSet
	slots := uint64(0)
	for d.next() {
		if d.code != attrListEntry {
			d.ignore("record of attribute lists", d.code)
			continue
		}
		sets = append(sets[:0], 0, 0)
		for _, id := range d.ops {
			group, ok := d.attrGroups[id]
			if !ok {
				d.ignore("group of attributes", id)
			}
			if missing := int(group.place) + 1 - len(sets); missing > 0 {
				sets = append(sets, make([]ir.AttrSet, missing)...)
			}
			if sets[group.place] != 0 {
				group.set = d.m.AddAttrs(sets[group.place], slices.Collect(d.m.Attrs(group.set))...)
			}
			sets[group.place] = group.set
		}
		// Each parameter that a list is used with takes some bits of the file.
		slots += uint64(len(sets))
		require(slots <= 8*uint64(len(d.data))+1<<20, "the lists of attributes count more parameters than the file can hold")
		d.attrLists = append(d.attrLists, d.m.AttrList(sets[0], sets[1], sets[2:]...))
	}
}
