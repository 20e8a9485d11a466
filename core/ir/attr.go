package ir

import (
	"iter"
	"slices"
)

// An Attr is one attribute. Its kind's Form says which other field is set.
type Attr struct {
	Kind AttrKind
	Type Type
	Int  uint64
	// Bounds is a constant array of integers: the low and high ends of each range, in turn.
	Bounds     Value
	Key, Value string
}

// An AttrSet is the interned attributes of one function, result or parameter. Zero is the empty set.
type AttrSet uint32

// An attribute's record is its kind and two words of argument.
const attrWords = 3

// AttrSet returns the set of the attributes. Of two with the same kind or key, the later stays.
func (m *Module) AttrSet(attrs ...Attr) AttrSet { return m.AddAttrs(0, attrs...) }

// AddAttrs returns the set with more attributes, which replace any of the same kind or key.
func (m *Module) AddAttrs(set AttrSet, attrs ...Attr) AttrSet {
	if len(attrs) == 0 {
		return set
	}
	words := append(make([]uint32, 0, 16*attrWords), m.attrSets.get(uint32(set))...)
	for i := range attrs {
		a := &attrs[i]
		record := [attrWords]uint32{uint32(a.Kind), uint32(a.Int) | uint32(a.Type) | uint32(a.Bounds), uint32(a.Int >> 32)}
		if a.Kind == AttrString {
			record[1], record[2] = m.internText(a.Key), m.internText(a.Value)
		}
		// Attributes mostly come in order, so search from the end.
		at := len(words)
		for at > 0 && (words[at-attrWords] > record[0] ||
			words[at-attrWords] == uint32(AttrString) && m.text(words[at-attrWords+1]) > a.Key) {
			at -= attrWords
		}
		switch {
		case at > 0 && words[at-attrWords] == record[0] && (a.Kind != AttrString || words[at-attrWords+1] == record[1]):
			copy(words[at-attrWords:], record[:])
		default:
			words = append(words, record[0], record[1], record[2])
			if at+attrWords < len(words) {
				copy(words[at+attrWords:], words[at:])
				copy(words[at:], record[:])
			}
		}
	}
	return AttrSet(m.attrSets.intern(words))
}

// AddFlagAttrs is AddAttrs for attributes that have no argument.
func (m *Module) AddFlagAttrs(set AttrSet, kinds ...AttrKind) AttrSet {
	attrs := make([]Attr, 0, 8)
	for _, kind := range kinds {
		attrs = append(attrs, Attr{Kind: kind})
	}
	return m.AddAttrs(set, attrs...)
}

func (m *Module) decodeAttr(words []uint32) Attr {
	a := Attr{Kind: AttrKind(words[0])}
	switch a.Kind.Form() {
	case AttrFormType:
		a.Type = Type(words[1])
	case AttrFormInt:
		a.Int = join(words[1], words[2])
	case AttrFormBounds:
		a.Bounds = Value(words[1])
	case AttrFormString:
		a.Key, a.Value = m.text(words[1]), m.text(words[2])
	}
	return a
}

// Attrs yields the attributes of a set, by kind and then by key.
func (m *Module) Attrs(set AttrSet) iter.Seq[Attr] {
	return func(yield func(Attr) bool) {
		for words := m.attrSets.get(uint32(set)); len(words) > 0; words = words[attrWords:] {
			if !yield(m.decodeAttr(words)) {
				return
			}
		}
	}
}

func (m *Module) findAttr(set AttrSet, kind AttrKind) []uint32 {
	for words := m.attrSets.get(uint32(set)); len(words) > 0; words = words[attrWords:] {
		if words[0] == uint32(kind) {
			return words
		}
	}
	return nil
}

// HasAttr reports whether a set has an attribute.
func (m *Module) HasAttr(set AttrSet, kind AttrKind) bool {
	return set != 0 && m.findAttr(set, kind) != nil
}

// Attr returns an attribute of a set, or the zero Attr.
func (m *Module) Attr(set AttrSet, kind AttrKind) Attr {
	if words := m.findAttr(set, kind); words != nil {
		return m.decodeAttr(words)
	}
	return Attr{}
}

// StringAttr returns the value of the string attribute with a key.
func (m *Module) StringAttr(set AttrSet, key string) (string, bool) {
	for words := m.findAttr(set, AttrString); len(words) > 0; words = words[attrWords:] {
		if m.text(words[1]) == key {
			return m.text(words[2]), true
		}
	}
	return "", false
}

// FilterAttrs returns the set of the attributes that keep accepts.
func (m *Module) FilterAttrs(set AttrSet, keep func(Attr) bool) AttrSet {
	kept := make([]uint32, 0, 16*attrWords)
	for words := m.attrSets.get(uint32(set)); len(words) > 0; words = words[attrWords:] {
		if keep(m.decodeAttr(words)) {
			kept = append(kept, words[:attrWords]...)
		}
	}
	return AttrSet(m.attrSets.intern(kept))
}

// RemoveAttrs returns the set without some kinds of attribute.
func (m *Module) RemoveAttrs(set AttrSet, kinds ...AttrKind) AttrSet {
	return m.FilterAttrs(set, func(a Attr) bool { return !slices.Contains(kinds, a.Kind) })
}

// NumAttrSets returns a bound on the module's AttrSet handles.
func (m *Module) NumAttrSets() int { return m.attrSets.count() }

// An AttrList is the interned attributes of a whole function or call. Zero is the empty list.
type AttrList uint32

const firstParamSet = 2

// AttrList returns the list of the sets.
func (m *Module) AttrList(function, result AttrSet, params ...AttrSet) AttrList {
	sets := append(append(make([]AttrSet, 0, 16), function, result), params...)
	for len(sets) > firstParamSet && sets[len(sets)-1] == 0 {
		sets = sets[:len(sets)-1]
	}
	return AttrList(m.attrLists.intern(handles[uint32](sets)))
}

// NumAttrLists returns a bound on the module's AttrList handles.
func (m *Module) NumAttrLists() int { return m.attrLists.count() }

// FunctionAttrs returns the attributes of the function or call itself.
func (m *Module) FunctionAttrs(list AttrList) AttrSet {
	return AttrSet(m.attrLists.get(uint32(list))[0])
}

// ResultAttrs returns the attributes of the result.
func (m *Module) ResultAttrs(list AttrList) AttrSet { return AttrSet(m.attrLists.get(uint32(list))[1]) }

// AllParamAttrs returns the attributes of the parameters, up to the last that has any.
func (m *Module) AllParamAttrs(list AttrList) []AttrSet {
	return handles[AttrSet](m.attrLists.get(uint32(list))[firstParamSet:])
}

// ParamAttrs returns the attributes of one parameter.
func (m *Module) ParamAttrs(list AttrList, n int) AttrSet {
	if params := m.AllParamAttrs(list); n < len(params) {
		return params[n]
	}
	return 0
}

// WithFunctionAttrs returns the list with other attributes for the function or call itself.
func (m *Module) WithFunctionAttrs(list AttrList, set AttrSet) AttrList {
	return m.AttrList(set, m.ResultAttrs(list), m.AllParamAttrs(list)...)
}

// WithResultAttrs returns the list with other attributes for the result.
func (m *Module) WithResultAttrs(list AttrList, set AttrSet) AttrList {
	return m.AttrList(m.FunctionAttrs(list), set, m.AllParamAttrs(list)...)
}

// WithParamAttrs returns the list with other attributes for one parameter.
func (m *Module) WithParamAttrs(list AttrList, n int, set AttrSet) AttrList {
	old := m.AllParamAttrs(list)
	params := make([]AttrSet, max(len(old), n+1))
	copy(params, old)
	params[n] = set
	return m.AttrList(m.FunctionAttrs(list), m.ResultAttrs(list), params...)
}
