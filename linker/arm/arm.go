// Package arm describes 32-bit ARM and Thumb-2 to the linker, after "ELF for the Arm Architecture"
// and its Linux conventions for TARGET1 and TARGET2. [Attributes.Variant] adapts it to other processors and systems.
package arm

import "github.com/tenon/tenon/linker/graph"

// Kinds of edge for graphs that are built by hand. Any other ELF relocation number in the table works too.
const (
	Pointer32   graph.EdgeKind = 2
	ThumbCall   graph.EdgeKind = 10
	Call        graph.EdgeKind = 28
	Jump24      graph.EdgeKind = 29
	ThumbJump24 graph.EdgeKind = 30
	Prel31      graph.EdgeKind = 42
)

// Arch is 32-bit ARM, with Thumb.
var Arch = &graph.Arch{
	Name: "arm", Machine: 40, PointerSize: 4, PageSize: 4 << 10,
	Relocations: relocations[:], Pointer: Pointer32, Irelative: 160, IndexEntry: Prel31, ImplicitAddends: true,
	Dynamic:  graph.DynamicKinds{Copy: 20, GOTSlot: 21, JumpSlot: 22, Module: 17, ModuleOffset: 18, ThreadOffset: 19},
	TailCall: &graph.Template{Code: []byte{0, 0, 0, 0xea}, Align: 4, Edges: []graph.Edge{{Kind: Jump24, Addend: -8}}},
	Jump:     &jump,
	SlotJump: &graph.Template{
		Code: []byte{
			0x00, 0xc0, 0x9f, 0xe5, // ldr ip, [pc]
			0x00, 0xf0, 0x9c, 0xe5, // ldr pc, [ip]
			0, 0, 0, 0,
		},
		Align: 4, Edges: []graph.Edge{{Kind: Pointer32, Offset: 8}},
	},
	ThreadControlSize: 8,
	ArgumentFirst:     true,
	StaticGetAddress: &graph.Template{
		Code: []byte{
			0x06, 0x00, 0x90, 0xe8, // ldm r0, {r1, r2}
			0x70, 0x0f, 0x1d, 0xee, // mrc p15, 0, r0, c13, c0, 3
			0x01, 0x00, 0x80, 0xe0, // add r0, r0, r1
			0x02, 0x00, 0x80, 0xe0, // add r0, r0, r2
			0x1e, 0xff, 0x2f, 0xe1, // bx lr
		},
		Align: 4,
	},
	StaticDescriptor: &graph.Template{
		Code: []byte{
			0x00, 0x00, 0x90, 0xe5, // ldr r0, [r0]
			0x1e, 0xff, 0x2f, 0xe1, // bx lr
		},
		Align: 4,
	},
}

// A load into pc takes its state from the low bit, so these two also serve for interworking.
var (
	jump = graph.Template{
		Code:  []byte{0x04, 0xf0, 0x1f, 0xe5, 0, 0, 0, 0}, // ldr pc, [pc, #-4]
		Align: 4, Edges: []graph.Edge{{Kind: Pointer32, Offset: 4}},
	}
	thumbJump = graph.Template{
		Code:  []byte{0xdf, 0xf8, 0x00, 0xf0, 0, 0, 0, 0}, // ldr.w pc, [pc]
		Align: 4, Thumb: true, Edges: []graph.Edge{{Kind: Pointer32, Offset: 4}},
	}
)

// callDescriptor gets the distance from its return address to a TLS descriptor, and calls that.
var callDescriptor = graph.Template{
	Code: []byte{
		0x00, 0x00, 0x8e, 0xe0, // add r0, lr, r0
		0x04, 0x10, 0x90, 0xe5, // ldr r1, [r0, #4]
		0x11, 0xff, 0x2f, 0xe1, // bx r1
	},
	Align: 4,
}

var (
	armJumps      = graph.Branch{Stub: &jump, Bias: -8, SkipsNull: true, State: graph.ARMState}
	armCalls      = graph.Branch{Stub: &jump, Bias: -8, SkipsNull: true, State: graph.ARMState, Exchanges: true}
	armTLSCalls   = graph.Branch{Stub: &jump, Bias: -8, State: graph.ARMState, Exchanges: true, Helper: &callDescriptor}
	thumbJumps    = graph.Branch{Stub: &thumbJump, Bias: -4, SkipsNull: true, State: graph.ThumbState}
	thumbCalls    = graph.Branch{Stub: &thumbJump, Bias: -4, SkipsNull: true, State: graph.ThumbState, Exchanges: true}
	thumbTLSCalls = graph.Branch{Stub: &thumbJump, Bias: -4, State: graph.ThumbState, Exchanges: true, Helper: &callDescriptor}
)

var (
	word   = graph.Field{Size: 4}
	prel31 = graph.Field{Size: 4, Check: graph.Signed, Bits: 31, Put: putPrel31, Get: getPrel31}

	armBranch = graph.Field{Size: 4, Check: graph.Signed, Bits: 26, Shift: 2, Put: putBranch, Get: getBranch}
	armLow    = graph.Field{Size: 4, Put: putMove, Get: getMove}
	armHigh   = graph.Field{Size: 4, Shift: 16, Put: putMove, Get: getMove}

	thumbBranch      = graph.Field{Size: 4, Check: graph.Signed, Bits: 25, Shift: 1, Put: putThumbBranch, Get: getThumbBranch}
	thumbConditional = graph.Field{Size: 4, Check: graph.Signed, Bits: 21, Shift: 1, Put: putThumbConditional, Get: getThumbConditional}
	thumbShort11     = graph.Field{Size: 2, Check: graph.Signed, Bits: 12, Shift: 1, Put: putThumb11, Get: getThumb11}
	thumbShort8      = graph.Field{Size: 2, Check: graph.Signed, Bits: 9, Shift: 1, Put: putThumb8, Get: getThumb8}
	thumbLow         = graph.Field{Size: 4, Put: putThumbMove, Get: getThumbMove}
	thumbHigh        = graph.Field{Size: 4, Shift: 16, Put: putThumbMove, Get: getThumbMove}
)

var relocations = [...]graph.Relocation{
	0:   {Name: "R_ARM_NONE"},
	1:   {Name: "R_ARM_PC24", Base: graph.Place, Field: &armBranch, Branch: &armJumps},
	2:   {Name: "R_ARM_ABS32", Field: &word},
	3:   {Name: "R_ARM_REL32", Base: graph.Place, Field: &word},
	10:  {Name: "R_ARM_THM_CALL", Base: graph.Place, Field: &thumbBranch, Branch: &thumbCalls, Adjust: chooseThumbCall},
	24:  {Name: "R_ARM_GOTOFF32", Base: graph.Table, Field: &word},
	25:  {Name: "R_ARM_BASE_PREL", Value: graph.TableStart, Base: graph.Place, Field: &word},
	26:  {Name: "R_ARM_GOT_BREL", Value: graph.GOTSlot, Base: graph.Table, Field: &word},
	27:  {Name: "R_ARM_PLT32", Base: graph.Place, Field: &armBranch, Branch: &armJumps},
	28:  {Name: "R_ARM_CALL", Base: graph.Place, Field: &armBranch, Branch: &armCalls, Adjust: chooseCall},
	29:  {Name: "R_ARM_JUMP24", Base: graph.Place, Field: &armBranch, Branch: &armJumps},
	30:  {Name: "R_ARM_THM_JUMP24", Base: graph.Place, Field: &thumbBranch, Branch: &thumbJumps},
	38:  {Name: "R_ARM_TARGET1", Field: &word},
	40:  {Name: "R_ARM_V4BX"},
	41:  {Name: "R_ARM_TARGET2", Value: graph.GOTSlot, Base: graph.Place, Field: &word},
	42:  {Name: "R_ARM_PREL31", Base: graph.Place, Field: &prel31},
	43:  {Name: "R_ARM_MOVW_ABS_NC", Field: &armLow},
	44:  {Name: "R_ARM_MOVT_ABS", Field: &armHigh},
	45:  {Name: "R_ARM_MOVW_PREL_NC", Base: graph.Place, Field: &armLow},
	46:  {Name: "R_ARM_MOVT_PREL", Base: graph.Place, Field: &armHigh},
	47:  {Name: "R_ARM_THM_MOVW_ABS_NC", Field: &thumbLow},
	48:  {Name: "R_ARM_THM_MOVT_ABS", Field: &thumbHigh},
	49:  {Name: "R_ARM_THM_MOVW_PREL_NC", Base: graph.Place, Field: &thumbLow},
	50:  {Name: "R_ARM_THM_MOVT_PREL", Base: graph.Place, Field: &thumbHigh},
	51:  {Name: "R_ARM_THM_JUMP19", Base: graph.Place, Field: &thumbConditional, Branch: &thumbJumps},
	90:  {Name: "R_ARM_TLS_GOTDESC", Value: graph.DescriptorSlot, Base: graph.Place, Field: &word, Adjust: fromReturnAddress},
	91:  {Name: "R_ARM_TLS_CALL", Base: graph.Place, Field: &armBranch, Branch: &armTLSCalls, Adjust: chooseCall},
	93:  {Name: "R_ARM_THM_TLS_CALL", Base: graph.Place, Field: &thumbBranch, Branch: &thumbTLSCalls, Adjust: chooseThumbCall},
	96:  {Name: "R_ARM_GOT_PREL", Value: graph.GOTSlot, Base: graph.Place, Field: &word},
	102: {Name: "R_ARM_THM_JUMP11", Base: graph.Place, Field: &thumbShort11},
	103: {Name: "R_ARM_THM_JUMP8", Base: graph.Place, Field: &thumbShort8},
	104: {Name: "R_ARM_TLS_GD32", Value: graph.VariableSlot, Base: graph.Place, Field: &word},
	105: {Name: "R_ARM_TLS_LDM32", Value: graph.ModuleSlot, Base: graph.Place, Field: &word},
	106: {Name: "R_ARM_TLS_LDO32", Value: graph.ModuleOffset, Field: &word},
	107: {Name: "R_ARM_TLS_IE32", Value: graph.ThreadSlot, Base: graph.Place, Field: &word},
	108: {Name: "R_ARM_TLS_LE32", Value: graph.ThreadOffset, Field: &word},
}
