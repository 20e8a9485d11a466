package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// A site is code for a relocation to apply to. "@" marks the place.
type site struct {
	match string // a part of the relocation's name; the first site that matches is used
	code  []string
}

var relocationTargets = []struct {
	arch   *graph.Arch
	triple string
	sites  []site
	// notInLLD are the types that lld does not know. GNU ld is the oracle for those.
	notInLLD string
}{
	{arch: x86.Arch, triple: x86Triple, sites: []site{
		{"CODE_4_GOTPCRELX", []string{".byte 0xd5, 0x48, 0x8b, 0x05; @ .long 0"}},
		{"REX_GOTPCRELX", []string{".byte 0x48, 0x8b, 0x05; @ .long 0"}},
		{"GOTPCRELX", []string{".byte 0x8b, 0x05; @ .long 0", ".byte 0xff, 0x15; @ .long 0", ".byte 0xff, 0x25; @ .long 0"}},
		{"", []string{"@ .quad 0"}},
	}, notInLLD: "GOTPCREL64"},
	{arch: aarch64.Arch, triple: aarch64Triple, sites: []site{
		{"CALL26", []string{"@ bl ."}},
		{"JUMP26", []string{"@ b ."}},
		{"TSTBR", []string{"@ tbz x1, 40, ."}},
		{"CONDBR", []string{"@ b.ne ."}},
		{"MOVW_PREL_G3", []string{"@ movz x1, 0"}},
		{"_LO12", []string{"@ add x1, x2, 0"}},
		{"_LO15", []string{"@ ldr x1, [x2]"}},
		{"TLSDESC_LDR", []string{"@ ldr x1, [x2, x0]"}},
		{"TLSDESC_ADD", []string{"@ add x0, x2, x0"}},
		{"ADR_", []string{"@ adr x1, ."}},
		{"19", []string{"@ ldr x1, ."}},
		{"_NC", []string{"@ movk x1, 0"}},
		{"_G", []string{"@ movz x1, 0"}},
		{"", []string{"@ .quad 0"}},
	}, notInLLD: "TLSGD_ADR_PREL21 TLSGD_ADR_PAGE21 TLSGD_ADD_LO12_NC TLSGD_MOVW_G1 TLSGD_MOVW_G0_NC " +
		"TLSIE_MOVW_GOTTPREL_G1 TLSIE_MOVW_GOTTPREL_G0_NC TLSIE_LD_GOTTPREL_PREL19 " +
		"TLSDESC_LD_PREL19 TLSDESC_ADR_PREL21 TLSDESC_OFF_G1 TLSDESC_OFF_G0_NC TLSDESC_LDR TLSDESC_ADD TLSLE_ADD_TPREL_LO12"},
	{arch: arm.Arch, triple: armTriple, sites: []site{
		{"THM_TLS_CALL", []string{"@ .short 0xf7ff, 0xeffe; .reloc ., R_ARM_TLS_GOTDESC, per_thread; .long 5"}},
		{"TLS_CALL", []string{"@ .long 0xeb000000; .reloc ., R_ARM_TLS_GOTDESC, per_thread; .long 4"}},
		{"GOTDESC", []string{"bl .; @ .long 4", ".short 0xf7ff, 0xeffe; @ .long 5"}},
		{"THM_CALL", []string{"@ .short 0xf7ff, 0xfffe", "@ .short 0xf7ff, 0xeffe", ".short 0; @ .short 0xf7ff, 0xfffe"}},
		{"THM_JUMP24", []string{"@ .short 0xf7ff, 0xbffe"}},
		{"THM_JUMP19", []string{"@ .short 0xf47f, 0xaffe"}},
		{"THM_JUMP11", []string{"@ .short 0xe7fe"}},
		{"THM_JUMP8", []string{"@ .short 0xd1fe"}},
		{"THM_MOVW", []string{"@ .short 0xf240, 0x0100", "@ .short 0xf64f, 0x71f0"}},
		{"THM_MOVT", []string{"@ .short 0xf2c0, 0x0100", "@ .short 0xf6cf, 0x71f0"}},
		{"MOV", []string{"@ .long 0xe3001000", "@ .long 0xe34f1ff0"}},
		{"CALL", []string{"@ .long 0xebfffffe", "@ .long 0xfafffffe"}},
		{"24", []string{"@ .long 0x1afffffe"}},
		{"PLT32", []string{"@ .long 0xeafffffe"}},
		{"PREL31", []string{"@ .long 0x80000008", "@ .long 0x7ffffff0"}},
		{"V4BX", []string{"@ bx lr"}},
		{"", []string{"@ .long 8"}},
	}, notInLLD: "TLS_GOTDESC TLS_CALL THM_TLS_CALL"},
}

// targetsFor returns symbols that a relocation can reach: before the place and after it, where it can.
func targetsFor(arch *graph.Arch, r *graph.Relocation) []string {
	thumb, calls := strings.Contains(r.Name, "THM_"), strings.HasSuffix(r.Name, "_CALL")
	switch {
	case r.Value >= graph.ThreadOffset && r.Value != graph.GOTSlot || strings.Contains(r.Name, "TLS"):
		return []string{"per_thread"}
	case r.Value == graph.TableStart:
		return []string{"_GLOBAL_OFFSET_TABLE_"}
	case arch == arm.Arch && calls:
		return []string{"early", "late", "early_thumb", "late_thumb"}
	case thumb && strings.Contains(r.Name, "JUMP"):
		return []string{"early_thumb", "late_thumb"}
	case r.Field != nil && r.Base == graph.Zero && r.Value == graph.Address && r.Field.Check != graph.Truncate && r.Field.Bits < 32:
		return []string{"small"}
	case r.Value >= graph.GOTSlot || r.Value == graph.SizeOf:
		return []string{"variable"}
	case r.Branch != nil || r.Field != nil && r.Field.Bits == 8:
		return []string{"early", "late"}
	case arch == arm.Arch:
		return []string{"early", "variable", "late_thumb"}
	}
	return []string{"early", "variable"}
}

const relocationSource = `
	.text
	.balign 16
	.globl early, late, early_thumb, late_thumb, variable, per_thread, _start
	.type early, %%function; .type late, %%function; .type early_thumb, %%function; .type late_thumb, %%function
early:	.quad 0
%[1]s
early_thumb: .quad 0
%[2]s
_start:	%[3]s
	.balign 16, 0
%[1]s
late_thumb: .quad 0
%[2]s
late:	.quad 0
	.data
	.balign 16
	.space 0x1230
variable: .space 40
	.size variable, 40
	.section .tdata,"awT"
	.balign 16
	.space 0x120
per_thread: .space 16
`

func TestRelocationsMatchOtherLinkers(t *testing.T) {
	for _, target := range relocationTargets {
		for i := range target.arch.Relocations {
			r := &target.arch.Relocations[i]
			short := strings.SplitN(strings.Replace(r.Name, "X86_64", "X86", 1)+"__", "_", 3)[2]
			if short = strings.TrimSuffix(short, "__"); r.Name == "" {
				continue
			}
			compare := compareWithLLD
			if slices.Contains(strings.Fields(target.notInLLD), short) {
				compare = compareWithGNU
			}
			t.Run(r.Name, func(t *testing.T) {
				t.Parallel()
				var codes []string
				for _, s := range target.sites {
					if codes == nil && strings.Contains("_"+short, s.match) {
						codes = s.code
					}
				}
				for _, code := range codes {
					for _, symbol := range targetsFor(target.arch, r) {
						compare(t, target.triple, r, siteObject(t, target.triple, r, code, symbol))
					}
				}
			})
		}
	}
}

func siteObject(t *testing.T, triple string, r *graph.Relocation, code, symbol string) tenon.LinkInput {
	addend, enterThumb, leaveThumb := "", "", ""
	switch {
	case triple == armTriple:
		enterThumb, leaveThumb = ".eabi_attribute Tag_CPU_arch, 10; .thumb; .thumb_func", ".arm"
	case triple == x86Triple:
		addend = "-4"
	case r.Value < graph.GOTSlot:
		addend = "+16"
	}
	code = strings.Replace(code, "@", fmt.Sprintf(".reloc ., %s, %s%s;", r.Name, symbol, addend), 1)
	if r.Base == graph.Table && r.Value == graph.Address {
		code += "; .reloc ., BFD_RELOC_NONE, _GLOBAL_OFFSET_TABLE_" // so that the map has the empty table
	}
	t.Log(code)
	return assemble(t, triple, "site.o", fmt.Sprintf(relocationSource, enterThumb, leaveThumb, code))
}

func linkSite(t *testing.T, inputs ...tenon.LinkInput) *tenon.LinkResult {
	base := tenon.Address(0x12345000)
	return mustLink(t, tenon.LinkRequest{Base: &base, Format: "bin", Entry: "_start", Define: map[string]tenon.Address{"small": 0x60}}, inputs...)
}

func compareWithLLD(t *testing.T, triple string, r *graph.Relocation, object tenon.LinkInput) {
	ours := linkSite(t, object)
	// lld gets Tenon's addresses, with what only it needs out of the way.
	sections := ours.Sections
	for _, s := range ours.Symbols {
		if s.Name == "_GLOBAL_OFFSET_TABLE_" {
			sections = slices.Insert(sections, 1, tenon.LinkSection{Name: graph.GOT, Address: s.Address})
		}
	}
	script := "small = 0x60; SECTIONS {"
	for _, s := range sections {
		if s.Name == graph.GOT && triple == x86Triple && (r.Base == graph.Table || r.Value == graph.TableStart) {
			script += fmt.Sprintf(" .got.plt %v (NOLOAD) : { *(.got.plt) }", s.Address) // lld's base for the table
		}
		script += fmt.Sprintf(" %s %v : { *(%[1]s) }", s.Name, s.Address)
	}
	args := []string{"--no-check-sections", "-z", "norelro", "--target2=got-rel", "-T", write(t, "script", []byte(script+" . = 0x20000000; .dynamic : { *(.dynamic) } }")), write(t, "site.o", object.Data)}
	if r.Value >= graph.ThreadSlot || r.Value == graph.ModuleOffset || strings.Contains(r.Name, "TLSDESC") {
		args = append(args, "-shared") // in an executable, lld would rewrite the instructions
	}
	wantSameCode(t, ours, linkWith(t, "ld.lld-22", args...))
}

// compareWithGNU is for relocations that need one slot at most. GNU ld has slots of its own before
// that one, so Tenon is made to have as many, and GNU ld then gets Tenon's addresses.
func compareWithGNU(t *testing.T, triple string, r *graph.Relocation, object tenon.LinkInput) {
	link := func(text, table tenon.Address) *elf.File {
		script := fmt.Sprintf("SECTIONS { .text %v : { *(.text) } .got %v : { *(.got) *(.got.plt) } . = 0x12400000; .plt : { *(.plt) } .dynamic : { *(.dynamic) } }", text, table)
		args := []string{"--no-check-sections", "-z", "now", "-T", write(t, "script", []byte(script)), write(t, "site.o", object.Data)}
		if r.Value != graph.ThreadOffset {
			args = append(args, "-shared")
		}
		return linkWith(t, strings.Replace(triple, "armv7", "arm", 1)+"-ld", args...)
	}
	const trialTable = 0x12346000
	trial, padding := link(0x12345000, trialTable), ".text"
	for _, s := range trial.Sections {
		if records, _ := s.Data(); (s.Type == elf.SHT_RELA || s.Type == elf.SHT_REL) && len(records) > 0 {
			for i := range (binary.LittleEndian.Uint32(records) - trialTable) / slotUsers[triple].size {
				padding += fmt.Sprintf("; pad%d: .reloc ., %s, pad%[1]d; .long 0", i, slotUsers[triple].relocation)
			}
		}
	}
	ours := linkSite(t, assemble(t, triple, "padding.o", padding+`; .section .init,"ax"; .reloc ., BFD_RELOC_NONE, .text`), object)
	table := tenon.Address(trialTable)
	for _, s := range ours.Sections {
		if s.Name == graph.GOT {
			table = s.Address
		}
	}
	wantSameCode(t, ours, link(siteCode(ours).Address, table))
}

// slotUsers are relocations of 32 bits that take a slot.
var slotUsers = map[string]struct {
	relocation string
	size       uint32
}{x86Triple: {"R_X86_64_GOTPCREL", 8}, aarch64Triple: {"R_AARCH64_GOTPCREL32", 8}, armTriple: {"R_ARM_GOT_PREL", 4}}

func linkWith(t *testing.T, linker string, args ...string) *elf.File {
	out := filepath.Join(t.TempDir(), "out")
	testenv.Run(t, nil, linker, append(args, "-o", out)...)
	file, err := elf.NewFile(bytes.NewReader(read(t, out)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func siteCode(result *tenon.LinkResult) tenon.LinkPart {
	parts := result.Sections[0].Parts
	return parts[len(parts)-1]
}

func wantSameCode(t *testing.T, ours *tenon.LinkResult, theirs *elf.File) {
	want, err := theirs.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	text := siteCode(ours)
	// ARM's TLS calls lead to code of the linker's own, which both put right after.
	if got := ours.Image[text.Address-ours.Base:][:text.Size]; !bytes.HasPrefix(want, got) {
		t.Errorf("\n got % x\nwant % x", got[16:], want[16:])
	}
}
