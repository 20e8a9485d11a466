package bitcode

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

func TestRecordsOfAnyNumbersComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([][]uint64, 2000)
	var s stream
	s.begin(blockTypes)
	for i := range records {
		for range random.IntN(30) {
			records[i] = append(records[i], random.Uint64()>>random.IntN(65))
		}
		s.record(uint64(i%70), records[i]...)
	}
	c := cursor{data: s.bytes(), frame: frame{end: s.pos, width: blockFormats[blockTypes].width}}
	for i, want := range records {
		if !c.next() || c.code != uint64(i%70) || !slices.Equal(c.ops, want) {
			t.Fatalf("record %d is %d %v, want %v", i, c.code, c.ops, want)
		}
	}
}

func TestSignedNumbers(t *testing.T) {
	for n, want := range map[int64]uint64{0: 0, 1: 2, -1: 3, math.MaxInt64: math.MaxUint64 - 1, math.MinInt64: 1} {
		if got := fromSigned(n); got != want || toSigned(got) != n {
			t.Errorf("%d is written as %d, want %d, and read as %d", n, got, want, toSigned(got))
		}
	}
}

func TestEveryFieldOfANodeHasAPlaceInItsRecord(t *testing.T) {
	elsewhere := []ir.Field{ir.FieldSourceLanguageName}
	for _, part := range ptrAuthFields {
		elsewhere = append(elsewhere, part.field)
	}
	for kind := range ir.NumNodeKinds {
		layout := &nodeLayouts[kind]
		for _, spec := range kind.Fields() {
			hasSlot := slices.ContainsFunc(layout.slots, func(s slot) bool { return s.field == spec.Field })
			followsSlots := spec.Form == ir.FormWide || spec.Form == ir.FormList ||
				(kind == ir.DIBasicType || kind == ir.DIFixedPointType) && kind.FieldSince(spec.Field) != 0
			if !hasSlot && !followsSlots && layout.flag != spec.Field && !slices.Contains(elsewhere, spec.Field) {
				t.Errorf("the %v of a %v would be lost", spec.Field, kind)
			}
		}
		if len(kind.Fields()) > maxFields {
			t.Errorf("a %v has more than maxFields fields", kind)
		}
	}
	for i, field := range []ir.Field{
		locationLine: ir.FieldLine, locationColumn: ir.FieldColumn, locationScope: ir.FieldScope, locationInlinedAt: ir.FieldInlinedAt,
		locationImplicit: ir.FieldIsImplicitCode, locationAtomGroup: ir.FieldAtomGroup, locationAtomRank: ir.FieldAtomRank,
	} {
		if ir.DILocation.Slot(field) != i {
			t.Errorf("a locationKey has %v in the wrong place", field)
		}
	}
}

func TestReleaseOf(t *testing.T) {
	for producer, want := range map[string]int{
		"LLVM14.0.6": 14, "LLVM22.1.2-rust-1.95.0-stable": 22, "LLVM15.0.7jl": 15, "Tenon_LLVM19": 19,
		"APPLE_1_1500.3.9.4_0": 16, "zig 0.14.0": 0, "": 0,
	} {
		if got := releaseOf(producer); got != want {
			t.Errorf("releaseOf(%q) = %d, want %d", producer, got, want)
		}
	}
}

func (s *stream) inBlock(block uint64, write func()) {
	b := s.open(block)
	write()
	s.close(b)
}

// The types of a crafted file.
const craftedVoid, craftedI64, craftedFunction = 0, 1, 2

// craft returns a file whose module has three types, any more that types writes, and then what rest writes.
func craft(producer string, types, rest func(*stream)) []byte {
	s := new(stream)
	s.appendText(magic)
	s.inBlock(blockIdentification, func() { s.emitText(identityProducer, producer) })
	s.inBlock(blockModule, func() {
		s.defineShorthands(blockModule)
		s.record(moduleVersion, formatVersion)
		s.writeBlockInfo()
		s.inBlock(blockTypes, func() {
			s.record(typeCount, math.MaxUint64)
			s.record(simpleTypeCodes[ir.Void])
			s.record(typeInt, 64)
			s.record(typeFunction, 0, craftedVoid)
			if types != nil {
				types(s)
			}
		})
		if rest != nil {
			rest(s)
		}
	})
	s.inBlock(blockStrings, func() {
		s.defineShorthands(blockStrings)
		s.emitText(onlyRecord, "f")
	})
	return s.bytes()
}

func block(id uint64, write func(*stream)) func(*stream) {
	return func(s *stream) { s.inBlock(id, func() { write(s) }) }
}

func body(write func(*stream)) func(*stream) {
	return func(s *stream) {
		s.record(moduleFunction, 0, 1, craftedFunction, 0, 0, 0, 0, 0, 0)
		block(blockFunction, write)(s)
	}
}

// sums writes n constants that each add some value to itself, and a number before and after them.
func sums(n uint64, operand func(i uint64) uint64) func(*stream) {
	return block(blockConstants, func(s *stream) {
		s.record(constSetType, craftedI64)
		s.record(constInt, 2)
		for i := uint64(1); i <= n; i++ {
			s.record(constBinary, 0, operand(i), operand(i))
		}
		s.record(constInt, 2)
	})
}

func TestCraftedFilesAreRefused(t *testing.T) {
	nested := func(code, first uint64, parts int) func(*stream) {
		return func(s *stream) {
			for last := uint64(craftedI64); last < 5000; last = max(last+1, craftedFunction+1) {
				s.push(first)
				s.record(code, slices.Repeat([]uint64{last}, parts)...)
			}
		}
	}
	for _, c := range []struct {
		name, want  string
		types, rest func(*stream)
	}{
		{"deep type", "more than 1000 deep", nested(typeArray, 1, 1), nil},
		{"doubling type", "more than 2^30 parts", nested(typeLiteralStruct, 0, 2), nil},
		{"circular type", "contains itself", func(s *stream) { s.record(typeNamedStruct, 0, 3) }, nil},
		{"unspellable type", "zero byte", func(s *stream) {
			s.record(typeName, 'a', 0)
			s.record(typeOpaque)
		}, nil},
		{"doubling constant", "more than 2^30 parts", nil, sums(100, func(i uint64) uint64 { return i - 1 })},
		{"deep constant", "more than 1000 deep", nil, sums(100000, func(i uint64) uint64 { return i + 1 })},
		{"circular constant", "a part of itself", nil, sums(1, func(i uint64) uint64 { return i })},
		{"many operands", "more operands than its block", nil, func(s *stream) {
			s.entry(entryRecord)
			s.sixes([]uint64{moduleTriple, 1 << 35})
		}},
		{"many strings", "strings of metadata", nil, block(blockMetadata, func(s *stream) {
			s.push(1<<40, 4)
			s.emitText(mdStrings, "abcd")
		})},
		{"far metadata", "metadata that is not defined", nil, block(blockMetadata, func(s *stream) { s.record(3, 1<<40) })},
		{"far parameter", "past the 65536th", nil, block(blockAttrGroups, func(s *stream) { s.record(attrGroupEntry, 1, 1<<31) })},
		{"many blocks", "in function @f: bad bitcode near byte", nil, body(func(s *stream) { s.record(instBlockCount, 1<<40) })},
		{"far value", "value that is not defined", nil, body(func(s *stream) {
			s.record(instBlockCount, 1)
			s.record(instRet, 1<<32-1<<28, craftedI64)
		})},
	} {
		if _, err := Parse("crafted.bc", craft("LLVM22.1.0", c.types, c.rest), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: the error does not say %q: %v", c.name, c.want, err)
		}
	}
}

func TestANewerReleaseIsReadUntilItUsesSomethingUnknown(t *testing.T) {
	if _, err := Parse("", craft("LLVM25.1.0", nil, nil), Options{}); err != nil {
		t.Error(err)
	}
	_, err := Parse("", craft("LLVM25.1.0", func(s *stream) { s.record(60) }, nil), Options{})
	if want := "unknown type record 60 (LLVM 25 wrote this file"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error does not say %q: %v", want, err)
	}
}

func TestANodeMayNameAConstantBeforeItsPlace(t *testing.T) {
	m, err := Parse("", craft("zig", nil, func(s *stream) {
		sums(0, nil)(s)
		s.inBlock(blockMetadata, func() {
			s.record(uint64(ir.Tuple.Code()), 2)
			s.record(mdValue, craftedI64, 0)
			s.emitText(mdName, "n")
			s.record(mdNamedNodes, 0)
		})
	}), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := text.String(m); !strings.Contains(got, "!0 = !{i64 1}") {
		t.Errorf("the node lacks its constant:\n%s", got)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteReportsTheWritersError(t *testing.T) {
	if err := Write(fullDisk{}, ir.NewModule(), Options{}); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
