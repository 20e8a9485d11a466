package cdecl_test

import (
	"debug/dwarf"
	"strings"
	"testing"

	"github.com/tenon/tenon/native/cdecl"
)

func read(source func(cdecl.Ref) cdecl.Entry) (*cdecl.Type, error) {
	r := cdecl.NewReader(func(ref cdecl.Ref) (cdecl.Entry, error) { return source(ref), nil }, 8)
	t, err := r.Type(1)
	if err == nil {
		err = r.Finish()
	}
	return t, err
}

func holding(tag dwarf.Tag, members ...cdecl.Ref) cdecl.Entry {
	e := cdecl.Entry{Tag: tag, Size: 8}
	for _, member := range members {
		e.Children = append(e.Children, cdecl.Entry{Tag: dwarf.TagMember, Type: member})
	}
	return e
}

var double = cdecl.Entry{Tag: dwarf.TagBaseType, Size: 8, Encoding: 4}

func TestLimits(t *testing.T) {
	for want, sources := range map[string][]func(cdecl.Ref) cdecl.Entry{
		"nested more than 256": {
			func(ref cdecl.Ref) cdecl.Entry { return cdecl.Entry{Tag: dwarf.TagTypedef, Type: ref} },
			func(ref cdecl.Ref) cdecl.Entry { return cdecl.Entry{Tag: dwarf.TagPointerType, Type: ref + 1} },
			func(ref cdecl.Ref) cdecl.Entry { return holding(dwarf.TagStructType, ref) },
			func(ref cdecl.Ref) cdecl.Entry { return holding(dwarf.TagStructType, ref+1) },
		},
		"1 TiB": {func(ref cdecl.Ref) cdecl.Entry {
			return []cdecl.Entry{1: {Tag: dwarf.TagArrayType, Type: 2, Children: []cdecl.Entry{{Value: 1 << 62}}}, double}[ref]
		}},
		"lies outside": {func(ref cdecl.Ref) cdecl.Entry {
			return []cdecl.Entry{1: holding(dwarf.TagStructType, 2), {Tag: dwarf.TagBaseType, Size: 16}}[ref]
		}},
	} {
		for i, source := range sources {
			if _, err := read(source); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("case %d of %q gives %v", i, want, err)
			}
		}
	}
}

func TestLongChainsAndWideTrees(t *testing.T) {
	// Each struct points to the next.
	if _, err := read(func(ref cdecl.Ref) cdecl.Entry {
		if ref%2 == 0 {
			return cdecl.Entry{Tag: dwarf.TagPointerType, Type: (ref + 1) % 200_000}
		}
		return holding(dwarf.TagStructType, ref+1)
	}); err != nil {
		t.Error(err)
	}
	// Each union has the next twice, so there are 2^200 paths to its one scalar.
	union, err := read(func(ref cdecl.Ref) cdecl.Entry {
		if ref == 200 {
			return double
		}
		return holding(dwarf.TagUnionType, ref+1, ref+1)
	})
	if err != nil || len(union.Scalars()) != 1 {
		t.Error(union, err)
	}
}
