// Package x86 describes x86-64 to the linker, after the System V AMD64 psABI.
package x86

import (
	"math"

	"github.com/tenon/tenon/linker/graph"
)

// Kinds of edge for graphs that are built by hand. Any other ELF relocation number in the table works too.
const (
	Pointer64 graph.EdgeKind = 1
	PC32      graph.EdgeKind = 2
	PLT32     graph.EdgeKind = 4
	GOTPCRel  graph.EdgeKind = 9
)

// Arch is x86-64.
var Arch = &graph.Arch{
	Name: "x86-64", Machine: 62, PointerSize: 8, PageSize: 4 << 10,
	Relocations: relocations[:], Pointer: Pointer64, Irelative: 37,
	Dynamic:  graph.DynamicKinds{Copy: 5, GOTSlot: 6, JumpSlot: 7, Module: 16, ModuleOffset: 17, ThreadOffset: 18},
	RelaxTLS: relaxTLS,
	TailCall: &graph.Template{Code: []byte{0xe9, 0, 0, 0, 0}, Align: 1, Edges: []graph.Edge{{Kind: PLT32, Offset: 1, Addend: -4}}},
	Jump:     &jump,
	SlotJump: &graph.Template{
		Code:  []byte{0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc}, // jmp *slot(%rip)
		Align: 8, Edges: []graph.Edge{{Kind: PC32, Offset: 2, Addend: -4}},
	},
	StaticGetAddress: &graph.Template{
		Code: []byte{
			0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0, // mov %fs:0, %rax
			0x48, 0x03, 0x07, // add (%rdi), %rax
			0x48, 0x03, 0x47, 0x08, // add 8(%rdi), %rax
			0xc3, // ret
		},
		Align: 8,
	},
	StaticDescriptor: &graph.Template{
		Code:  []byte{0x48, 0x8b, 0x40, 0x08, 0xc3}, // mov 8(%rax), %rax; ret
		Align: 8,
	},
}

var jump = graph.Template{
	Code:  []byte{0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc, 0, 0, 0, 0, 0, 0, 0, 0}, // jmp *2(%rip), then the address
	Align: 16, Edges: []graph.Edge{{Kind: Pointer64, Offset: 8}},
}

var (
	any64      = graph.Field{Size: 8}
	signed32   = graph.Field{Size: 4, Check: graph.Signed, Bits: 32}
	unsigned32 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 32}
	signed16   = graph.Field{Size: 2, Check: graph.Signed, Bits: 16}
	either16   = graph.Field{Size: 2, Check: graph.EitherSign, Bits: 16}
	signed8    = graph.Field{Size: 1, Check: graph.Signed, Bits: 8}
	either8    = graph.Field{Size: 1, Check: graph.EitherSign, Bits: 8}
)

var relocations = [...]graph.Relocation{
	0:  {Name: "R_X86_64_NONE"},
	1:  {Name: "R_X86_64_64", Field: &any64},
	2:  {Name: "R_X86_64_PC32", Base: graph.Place, Field: &signed32},
	3:  {Name: "R_X86_64_GOT32", Value: graph.GOTSlot, Base: graph.Table, Field: &signed32},
	4:  {Name: "R_X86_64_PLT32", Base: graph.Place, Field: &signed32, Branch: &graph.Branch{Stub: &jump, KeepsAddend: true}},
	9:  {Name: "R_X86_64_GOTPCREL", Value: graph.GOTSlot, Base: graph.Place, Field: &signed32},
	10: {Name: "R_X86_64_32", Field: &unsigned32},
	11: {Name: "R_X86_64_32S", Field: &signed32},
	12: {Name: "R_X86_64_16", Field: &either16},
	13: {Name: "R_X86_64_PC16", Base: graph.Place, Field: &signed16},
	14: {Name: "R_X86_64_8", Field: &either8},
	15: {Name: "R_X86_64_PC8", Base: graph.Place, Field: &signed8},
	17: {Name: "R_X86_64_DTPOFF64", Value: graph.ModuleOffset, Field: &any64},
	18: {Name: "R_X86_64_TPOFF64", Value: graph.ThreadOffset, Field: &any64},
	19: {Name: "R_X86_64_TLSGD", Value: graph.VariableSlot, Base: graph.Place, Field: &signed32},
	20: {Name: "R_X86_64_TLSLD", Value: graph.ModuleSlot, Base: graph.Place, Field: &signed32},
	21: {Name: "R_X86_64_DTPOFF32", Value: graph.ModuleOffset, Field: &signed32},
	22: {Name: "R_X86_64_GOTTPOFF", Value: graph.ThreadSlot, Base: graph.Place, Field: &signed32},
	23: {Name: "R_X86_64_TPOFF32", Value: graph.ThreadOffset, Field: &signed32},
	24: {Name: "R_X86_64_PC64", Base: graph.Place, Field: &any64},
	25: {Name: "R_X86_64_GOTOFF64", Base: graph.Table, Field: &any64},
	26: {Name: "R_X86_64_GOTPC32", Value: graph.TableStart, Base: graph.Place, Field: &signed32},
	27: {Name: "R_X86_64_GOT64", Value: graph.GOTSlot, Base: graph.Table, Field: &any64},
	28: {Name: "R_X86_64_GOTPCREL64", Value: graph.GOTSlot, Base: graph.Place, Field: &any64},
	29: {Name: "R_X86_64_GOTPC64", Value: graph.TableStart, Base: graph.Place, Field: &any64},
	31: {Name: "R_X86_64_PLTOFF64", Base: graph.Table, Field: &any64},
	32: {Name: "R_X86_64_SIZE32", Value: graph.SizeOf, Field: &signed32},
	33: {Name: "R_X86_64_SIZE64", Value: graph.SizeOf, Field: &any64},
	34: {Name: "R_X86_64_GOTPC32_TLSDESC", Value: graph.DescriptorSlot, Base: graph.Place, Field: &signed32},
	35: {Name: "R_X86_64_TLSDESC_CALL"},
	41: {Name: "R_X86_64_GOTPCRELX", Value: graph.GOTSlot, Base: graph.Place, Field: &signed32, Relaxable: relaxable, Adjust: relax},
	42: {Name: "R_X86_64_REX_GOTPCRELX", Value: graph.GOTSlot, Base: graph.Place, Field: &signed32, Relaxable: relaxable, Adjust: relax},
	43: {Name: "R_X86_64_CODE_4_GOTPCRELX", Value: graph.GOTSlot, Base: graph.Place, Field: &signed32, Relaxable: relaxable, Adjust: relax},
	44: {Name: "R_X86_64_CODE_4_GOTTPOFF", Value: graph.ThreadSlot, Base: graph.Place, Field: &signed32},
	45: {Name: "R_X86_64_CODE_4_GOTPC32_TLSDESC", Value: graph.DescriptorSlot, Base: graph.Place, Field: &signed32},
	50: {Name: "R_X86_64_CODE_6_GOTTPOFF", Value: graph.ThreadSlot, Base: graph.Place, Field: &signed32},
}

// The bytes before the displacement, in the instructions that can do without their GOT slot.
const (
	opLoad     = 0x8b
	opIndirect = 0xff
	modCall    = 0x15
	modJump    = 0x25
)

func relaxable(code []byte, offset uint32, addend int64) bool {
	if offset < 2 || int(offset) > len(code) || addend != -4 {
		return false
	}
	op, mod := code[offset-2], code[offset-1]
	if offset >= 4 && code[offset-4] == 0x66 && code[offset-3] == 0x48 {
		return false // the padding before a call to __tls_get_addr would make a direct call 16-bit
	}
	return op == opLoad || op == opIndirect && (mod == modCall || mod == modJump)
}

// relax turns a load from the GOT into a direct reference, if the target is in reach.
func relax(f *graph.Fixup) {
	distance := int64(f.Target-f.Place) + f.Addend
	if distance < math.MinInt32 || distance >= math.MaxInt32 || !relaxable(f.Code, f.Offset, f.Addend) {
		return
	}
	f.Value = distance
	switch code := f.Code[f.Offset-2:]; {
	case code[0] == opLoad:
		code[0] = 0x8d // lea
	case code[1] == modCall:
		code[0], code[1] = 0x67, 0xe8 // addr32 call
	default:
		code[0], code[5] = 0xe9, 0x90 // jmp; nop
		f.Offset--
		f.Value++
	}
}
