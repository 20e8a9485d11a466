// Package aarch64 describes 64-bit ARM to the linker, after "ELF for the Arm 64-bit Architecture".
package aarch64

import (
	"encoding/binary"

	"github.com/tenon/tenon/linker/graph"
)

// Kinds of edge for graphs that are built by hand. Any other ELF relocation number in the table works too.
const (
	Pointer64 graph.EdgeKind = 257
	Page21    graph.EdgeKind = 275
	AddLow12  graph.EdgeKind = 277
	Jump26    graph.EdgeKind = 282
	Call26    graph.EdgeKind = 283
	LoadLow12 graph.EdgeKind = 286
)

// Arch is AArch64.
var Arch = &graph.Arch{
	Name: "aarch64", Machine: 183, PointerSize: 8, PageSize: 64 << 10,
	Relocations: relocations[:], Pointer: Pointer64, Irelative: 1032, AddendInSlot: true,
	Dynamic:  graph.DynamicKinds{Copy: 1024, GOTSlot: 1025, JumpSlot: 1026, Module: 1028, ModuleOffset: 1029, ThreadOffset: 1030},
	RelaxTLS: relaxTLS, Erratum: &erratum,
	TailCall: &graph.Template{Code: []byte{0, 0, 0, 0x14}, Align: 4, Edges: []graph.Edge{{Kind: Jump26}}},
	Jump:     &jump,
	SlotJump: &graph.Template{
		Code: []byte{
			0x10, 0x00, 0x00, 0x90, // adrp x16, slot
			0x10, 0x02, 0x40, 0xf9, // ldr x16, [x16, :lo12:slot]
			0x00, 0x02, 0x1f, 0xd6, // br x16
		},
		Align: 4, Edges: []graph.Edge{{Kind: Page21}, {Kind: LoadLow12, Offset: 4}},
	},
	ThreadControlSize: 16,
	StaticGetAddress: &graph.Template{
		Code: []byte{
			0x01, 0x08, 0x40, 0xa9, // ldp x1, x2, [x0]
			0x40, 0xd0, 0x3b, 0xd5, // mrs x0, tpidr_el0
			0x00, 0x00, 0x01, 0x8b, // add x0, x0, x1
			0x00, 0x00, 0x02, 0x8b, // add x0, x0, x2
			0xc0, 0x03, 0x5f, 0xd6, // ret
		},
		Align: 4,
	},
	StaticDescriptor: &graph.Template{
		Code: []byte{
			0x00, 0x04, 0x40, 0xf9, // ldr x0, [x0, #8]
			0xc0, 0x03, 0x5f, 0xd6, // ret
		},
		Align: 4,
	},
}

var jump = graph.Template{
	Code: []byte{
		0x50, 0x00, 0x00, 0x58, // ldr x16, .+8
		0x00, 0x02, 0x1f, 0xd6, // br x16
		0, 0, 0, 0, 0, 0, 0, 0,
	},
	Align: 8, Edges: []graph.Edge{{Kind: Pointer64, Offset: 8}},
}

var branch = graph.Branch{Stub: &jump, SkipsNull: true}

var (
	any64    = graph.Field{Size: 8}
	either32 = graph.Field{Size: 4, Check: graph.EitherSign, Bits: 32}
	signed32 = graph.Field{Size: 4, Check: graph.Signed, Bits: 32}
	either16 = graph.Field{Size: 2, Check: graph.EitherSign, Bits: 16}
	signed16 = graph.Field{Size: 2, Check: graph.Signed, Bits: 16}

	branch26 = graph.Field{Size: 4, Check: graph.Signed, Bits: 28, Shift: 2, Aligned: true, Put: putImm26}
	offset19 = graph.Field{Size: 4, Check: graph.Signed, Bits: 21, Shift: 2, Aligned: true, Put: putImm19}
	offset14 = graph.Field{Size: 4, Check: graph.Signed, Bits: 16, Shift: 2, Aligned: true, Put: putImm14}
	adr      = graph.Field{Size: 4, Check: graph.Signed, Bits: 21, Put: putADR}
	page     = graph.Field{Size: 4, Check: graph.Signed, Bits: 33, Shift: 12, Put: putADR}
	pageNC   = graph.Field{Size: 4, Shift: 12, Put: putADR}

	low12By1  = graph.Field{Size: 4, Bits: 12, Put: putImm12}
	low12By2  = graph.Field{Size: 4, Bits: 12, Shift: 1, Aligned: true, Put: putImm12}
	low12By4  = graph.Field{Size: 4, Bits: 12, Shift: 2, Aligned: true, Put: putImm12}
	low12By8  = graph.Field{Size: 4, Bits: 12, Shift: 3, Aligned: true, Put: putImm12}
	low12By16 = graph.Field{Size: 4, Bits: 12, Shift: 4, Aligned: true, Put: putImm12}
	only12By1 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 12, Put: putImm12}
	high12    = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 24, Shift: 12, Put: putImm12}
	only15By8 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 15, Shift: 3, Aligned: true, Put: putImm12}

	group0         = graph.Field{Size: 4, Put: putImm16}
	group1         = graph.Field{Size: 4, Shift: 16, Put: putImm16}
	group2         = graph.Field{Size: 4, Shift: 32, Put: putImm16}
	group3         = graph.Field{Size: 4, Shift: 48, Put: putImm16}
	unsignedGroup0 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 16, Put: putImm16}
	unsignedGroup1 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 32, Shift: 16, Put: putImm16}
	unsignedGroup2 = graph.Field{Size: 4, Check: graph.Unsigned, Bits: 48, Shift: 32, Put: putImm16}
	signedGroup0   = graph.Field{Size: 4, Check: graph.Signed, Bits: 17, Put: putSigned16}
	signedGroup1   = graph.Field{Size: 4, Check: graph.Signed, Bits: 33, Shift: 16, Put: putSigned16}
	signedGroup2   = graph.Field{Size: 4, Check: graph.Signed, Bits: 49, Shift: 32, Put: putSigned16}
	signedGroup3   = graph.Field{Size: 4, Shift: 48, Put: putSigned16}
)

var relocations = [...]graph.Relocation{
	0:   {Name: "R_AARCH64_NONE"},
	257: {Name: "R_AARCH64_ABS64", Field: &any64},
	258: {Name: "R_AARCH64_ABS32", Field: &either32},
	259: {Name: "R_AARCH64_ABS16", Field: &either16},
	260: {Name: "R_AARCH64_PREL64", Base: graph.Place, Field: &any64},
	261: {Name: "R_AARCH64_PREL32", Base: graph.Place, Field: &signed32},
	262: {Name: "R_AARCH64_PREL16", Base: graph.Place, Field: &signed16},
	263: {Name: "R_AARCH64_MOVW_UABS_G0", Field: &unsignedGroup0},
	264: {Name: "R_AARCH64_MOVW_UABS_G0_NC", Field: &group0},
	265: {Name: "R_AARCH64_MOVW_UABS_G1", Field: &unsignedGroup1},
	266: {Name: "R_AARCH64_MOVW_UABS_G1_NC", Field: &group1},
	267: {Name: "R_AARCH64_MOVW_UABS_G2", Field: &unsignedGroup2},
	268: {Name: "R_AARCH64_MOVW_UABS_G2_NC", Field: &group2},
	269: {Name: "R_AARCH64_MOVW_UABS_G3", Field: &group3},
	270: {Name: "R_AARCH64_MOVW_SABS_G0", Field: &signedGroup0},
	271: {Name: "R_AARCH64_MOVW_SABS_G1", Field: &signedGroup1},
	272: {Name: "R_AARCH64_MOVW_SABS_G2", Field: &signedGroup2},
	273: {Name: "R_AARCH64_LD_PREL_LO19", Base: graph.Place, Field: &offset19},
	274: {Name: "R_AARCH64_ADR_PREL_LO21", Base: graph.Place, Field: &adr},
	275: {Name: "R_AARCH64_ADR_PREL_PG_HI21", Base: graph.PlacePage, Field: &page},
	276: {Name: "R_AARCH64_ADR_PREL_PG_HI21_NC", Base: graph.PlacePage, Field: &pageNC},
	277: {Name: "R_AARCH64_ADD_ABS_LO12_NC", Field: &low12By1},
	278: {Name: "R_AARCH64_LDST8_ABS_LO12_NC", Field: &low12By1},
	279: {Name: "R_AARCH64_TSTBR14", Base: graph.Place, Field: &offset14, Branch: &branch},
	280: {Name: "R_AARCH64_CONDBR19", Base: graph.Place, Field: &offset19, Branch: &branch},
	282: {Name: "R_AARCH64_JUMP26", Base: graph.Place, Field: &branch26, Branch: &branch},
	283: {Name: "R_AARCH64_CALL26", Base: graph.Place, Field: &branch26, Branch: &branch},
	284: {Name: "R_AARCH64_LDST16_ABS_LO12_NC", Field: &low12By2},
	285: {Name: "R_AARCH64_LDST32_ABS_LO12_NC", Field: &low12By4},
	286: {Name: "R_AARCH64_LDST64_ABS_LO12_NC", Field: &low12By8},
	287: {Name: "R_AARCH64_MOVW_PREL_G0", Base: graph.Place, Field: &signedGroup0},
	288: {Name: "R_AARCH64_MOVW_PREL_G0_NC", Base: graph.Place, Field: &group0},
	289: {Name: "R_AARCH64_MOVW_PREL_G1", Base: graph.Place, Field: &signedGroup1},
	290: {Name: "R_AARCH64_MOVW_PREL_G1_NC", Base: graph.Place, Field: &group1},
	291: {Name: "R_AARCH64_MOVW_PREL_G2", Base: graph.Place, Field: &signedGroup2},
	292: {Name: "R_AARCH64_MOVW_PREL_G2_NC", Base: graph.Place, Field: &group2},
	293: {Name: "R_AARCH64_MOVW_PREL_G3", Base: graph.Place, Field: &signedGroup3},
	299: {Name: "R_AARCH64_LDST128_ABS_LO12_NC", Field: &low12By16},

	309: {Name: "R_AARCH64_GOT_LD_PREL19", Value: graph.GOTSlot, Base: graph.Place, Field: &offset19},
	311: {Name: "R_AARCH64_ADR_GOT_PAGE", Value: graph.GOTSlot, Base: graph.PlacePage, Field: &page},
	312: {Name: "R_AARCH64_LD64_GOT_LO12_NC", Value: graph.GOTSlot, Field: &low12By8},
	313: {Name: "R_AARCH64_LD64_GOTPAGE_LO15", Value: graph.GOTSlot, Base: graph.TablePage, Field: &only15By8},
	314: {Name: "R_AARCH64_PLT32", Base: graph.Place, Field: &signed32, Branch: &graph.Branch{Stub: &jump, KeepsAddend: true}},
	315: {Name: "R_AARCH64_GOTPCREL32", Value: graph.GOTSlot, Base: graph.Place, Field: &signed32},

	512: {Name: "R_AARCH64_TLSGD_ADR_PREL21", Value: graph.VariableSlot, Base: graph.Place, Field: &adr},
	513: {Name: "R_AARCH64_TLSGD_ADR_PAGE21", Value: graph.VariableSlot, Base: graph.PlacePage, Field: &page},
	514: {Name: "R_AARCH64_TLSGD_ADD_LO12_NC", Value: graph.VariableSlot, Field: &low12By1},
	515: {Name: "R_AARCH64_TLSGD_MOVW_G1", Value: graph.VariableSlot, Base: graph.Table, Field: &signedGroup1},
	516: {Name: "R_AARCH64_TLSGD_MOVW_G0_NC", Value: graph.VariableSlot, Base: graph.Table, Field: &group0},
	539: {Name: "R_AARCH64_TLSIE_MOVW_GOTTPREL_G1", Value: graph.ThreadSlot, Base: graph.Table, Field: &signedGroup1},
	540: {Name: "R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC", Value: graph.ThreadSlot, Base: graph.Table, Field: &group0},
	541: {Name: "R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21", Value: graph.ThreadSlot, Base: graph.PlacePage, Field: &page},
	542: {Name: "R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC", Value: graph.ThreadSlot, Field: &low12By8},
	543: {Name: "R_AARCH64_TLSIE_LD_GOTTPREL_PREL19", Value: graph.ThreadSlot, Base: graph.Place, Field: &offset19},
	544: {Name: "R_AARCH64_TLSLE_MOVW_TPREL_G2", Value: graph.ThreadOffset, Field: &signedGroup2},
	545: {Name: "R_AARCH64_TLSLE_MOVW_TPREL_G1", Value: graph.ThreadOffset, Field: &signedGroup1},
	546: {Name: "R_AARCH64_TLSLE_MOVW_TPREL_G1_NC", Value: graph.ThreadOffset, Field: &group1},
	547: {Name: "R_AARCH64_TLSLE_MOVW_TPREL_G0", Value: graph.ThreadOffset, Field: &signedGroup0},
	548: {Name: "R_AARCH64_TLSLE_MOVW_TPREL_G0_NC", Value: graph.ThreadOffset, Field: &group0},
	549: {Name: "R_AARCH64_TLSLE_ADD_TPREL_HI12", Value: graph.ThreadOffset, Field: &high12},
	550: {Name: "R_AARCH64_TLSLE_ADD_TPREL_LO12", Value: graph.ThreadOffset, Field: &only12By1},
	551: {Name: "R_AARCH64_TLSLE_ADD_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By1},
	553: {Name: "R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By1},
	555: {Name: "R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By2},
	557: {Name: "R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By4},
	559: {Name: "R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By8},
	560: {Name: "R_AARCH64_TLSDESC_LD_PREL19", Value: graph.DescriptorSlot, Base: graph.Place, Field: &offset19},
	561: {Name: "R_AARCH64_TLSDESC_ADR_PREL21", Value: graph.DescriptorSlot, Base: graph.Place, Field: &adr},
	562: {Name: "R_AARCH64_TLSDESC_ADR_PAGE21", Value: graph.DescriptorSlot, Base: graph.PlacePage, Field: &page},
	563: {Name: "R_AARCH64_TLSDESC_LD64_LO12", Value: graph.DescriptorSlot, Field: &low12By8},
	564: {Name: "R_AARCH64_TLSDESC_ADD_LO12", Value: graph.DescriptorSlot, Field: &low12By1},
	565: {Name: "R_AARCH64_TLSDESC_OFF_G1", Value: graph.DescriptorSlot, Base: graph.Table, Field: &signedGroup1},
	566: {Name: "R_AARCH64_TLSDESC_OFF_G0_NC", Value: graph.DescriptorSlot, Base: graph.Table, Field: &group0},
	567: {Name: "R_AARCH64_TLSDESC_LDR"},
	568: {Name: "R_AARCH64_TLSDESC_ADD"},
	569: {Name: "R_AARCH64_TLSDESC_CALL"},
	571: {Name: "R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC", Value: graph.ThreadOffset, Field: &low12By16},
}

// insert stores the low bits of value in an instruction, from bit position up.
func insert(instruction []byte, position, bits uint, value int64) {
	mask := uint32(1<<bits-1) << position
	old := binary.LittleEndian.Uint32(instruction)
	binary.LittleEndian.PutUint32(instruction, old&^mask|uint32(value)<<position&mask)
}

func putImm26(instruction []byte, value int64) { insert(instruction, 0, 26, value) }
func putImm19(instruction []byte, value int64) { insert(instruction, 5, 19, value) }
func putImm16(instruction []byte, value int64) { insert(instruction, 5, 16, value) }
func putImm14(instruction []byte, value int64) { insert(instruction, 5, 14, value) }
func putImm12(instruction []byte, value int64) { insert(instruction, 10, 12, value) }

func putADR(instruction []byte, value int64) {
	insert(instruction, 29, 2, value)
	insert(instruction, 5, 19, value>>2)
}

// putSigned16 chooses between MOVZ and MOVN by the sign. A MOVK stays what it is.
func putSigned16(instruction []byte, value int64) {
	const movn, movz, movk = 0, 2, 3
	switch {
	case instruction[3]>>5&3 == movk:
	case value < 0:
		insert(instruction, 29, 2, movn)
		value = ^value
	default:
		insert(instruction, 29, 2, movz)
	}
	putImm16(instruction, value)
}
