package cdecl_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
	"github.com/tenon/tenon/native/cdecl"
)

func readUnit(object []byte) (*cdecl.Unit, error) {
	o, err := cdecl.ReadObject("a.o", object)
	if err != nil {
		return nil, err
	}
	return o.Unit(func(string) bool { return true })
}

func TestEveryVersionOfDWARFGivesTheSameDeclarations(t *testing.T) {
	const source = `#line 1 "folder/pair.h"
		enum sign { MINUS = -70000, PLUS = 200 };
		struct pair { char tag; int bits : 3; double values[2][3]; enum sign sign; };
		long sum(struct pair *p, unsigned n, ...) { return p->bits + n; }`
	const want = "sum(p 8, n 4) true; folder/pair.h pair 64: tag 0 0, bits 8 3, values 64 0, sign 448 0, [{MINUS -70000} {PLUS 200}]"
	for _, command := range []string{
		"gcc -gdwarf-2 -gstrict-dwarf", "gcc -gdwarf-3", "gcc -gdwarf-4", "gcc -gdwarf-5", "gcc -g -gdwarf64", "gcc -g -gz",
		"clang-22 -gdwarf-2", "clang-22 -gdwarf-4", "clang-22 -gdwarf-5", "clang-22 -g -gdwarf64",
	} {
		words, path := strings.Fields(command), t.TempDir()+"/a.o"
		testenv.Run(t, []byte(source), words[0], append(words[1:], "-c", "-o", path, "-x", "c", "-")...)
		object, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		u, err := readUnit(object)
		if err != nil || len(u.Declarations) != 1 {
			t.Fatal(command, u, err)
		}
		f := u.Declarations[0].Type
		pair := f.Fields[0].Type.Elem
		got := fmt.Sprintf("%s(%s %d, %s %d) %v; %s %s %d: ", u.Declarations[0].Name, f.Fields[0].Name, f.Fields[0].Type.Size, f.Fields[1].Name, f.Fields[1].Type.Size,
			f.Variadic, pair.File[max(strings.LastIndex(pair.File, "folder/"), 0):], pair.Name, pair.Size)
		for _, field := range pair.Fields {
			got += fmt.Sprintf("%s %d %d, ", field.Name, field.BitOffset, field.Bits)
		}
		if got += fmt.Sprint(pair.Fields[3].Type.Enumerators); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

// The abbreviations of the objects below.
const (
	unitOfC     = "\x01\x11\x01\x13\x0b\x10\x17\x00\x00" // its language, and its line table
	typedef     = "\x02\x16\x00\x03\x0e\x00\x00"         // its name, in .debug_str
	enumeration = "\x03\x04\x01\x00\x00"
	enumerator  = "\x04\x28\x00\x00\x00"
)

func withLength(content string) string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(len(content)))) + content
}

// unit returns a unit of DWARF 4 whose abbreviations are at an offset.
func unit(table int, entries string) string {
	return withLength("\x04\x00" + string(binary.LittleEndian.AppendUint32(nil, uint32(table))) + "\x08\x01\x0c\x00\x00\x00\x00" + entries + "\x00")
}

// lineTable returns a line table of DWARF 5 with some lists of folders and files.
func lineTable(lists string) string {
	return withLength("\x05\x00\x08\x00\x00\x00\x00\x00\x01\x01\x01\x00\x01\x01" + lists)
}

func TestLimitsOfDWARF(t *testing.T) {
	var overlapping strings.Builder
	for i := range 1000 {
		overlapping.WriteString(unit(i*len(enumerator), ""))
	}
	for _, c := range []struct{ want, info, abbreviations, lines string }{
		{want: "<nil>", info: unit(0, strings.Repeat("\x02\x00\x00\x00\x00", 10))},
		{want: "over the limit of 32 times", info: unit(0, strings.Repeat("\x02\x00\x00\x00\x00", 1000))},
		{want: "over the limit of 32 times", info: unit(0, strings.Repeat("\x05", 1000)), abbreviations: "\x05\x24\x00" + strings.Repeat("\x3c\x19", 10_000) + "\x00\x00"},
		{want: ".debug_abbrev+0x5: its tables overlap", info: overlapping.String(), abbreviations: strings.Repeat(enumerator, 1000)},
		{want: ".debug_line+0x0: the header of the line table is damaged", info: unit(0, ""), lines: lineTable("\x00\xff\xff\xff\xff\x7f")},
		{want: ".debug_info+0x11: there is no abbreviation 9", info: unit(0, "\x09")},
		{want: ".debug_info+0x0: the unit is cut short", info: unit(0, "")[:9]},
		{want: "limit of 1000000 types and members", info: unit(0, "\x03"+strings.Repeat("\x04", 1_000_000)+"\x00")},
	} {
		g := graph.New("a.o", x86.Arch)
		for name, content := range map[string]string{
			"info": c.info, "abbrev": c.abbreviations + unitOfC + typedef + enumeration + enumerator + "\x00",
			"line": cmp.Or(c.lines, lineTable("\x00\x00\x00\x00")), "str": strings.Repeat("x", 10_000) + "\x00",
		} {
			g.AddSection(".debug_"+name, graph.Unloaded).AddBlock([]byte(content), 1)
		}
		object, err := elf.WriteObject(g)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := readUnit(object); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
