#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The routines are those of machine_linux_amd64.s, whose comments hold here too.

GLOBL ·callCAddress(SB), NOPTR|RODATA, $8
DATA ·callCAddress(SB)/8, $callC<>(SB)
GLOBL ·callInt32Address(SB), NOPTR|RODATA, $8
DATA ·callInt32Address(SB)/8, $callInt32<>(SB)
GLOBL ·callShortAddress(SB), NOPTR|RODATA, $8
DATA ·callShortAddress(SB)/8, $callShort<>(SB)
GLOBL ·enterBoundAddress(SB), NOPTR|RODATA, $8
DATA ·enterBoundAddress(SB)/8, $enterBound<>(SB)
GLOBL ·enterCallbackAddress(SB), NOPTR|RODATA, $8
DATA ·enterCallbackAddress(SB)/8, $enterCallback<>(SB)
GLOBL ·onSignalAddress(SB), NOPTR|RODATA, $8
DATA ·onSignalAddress(SB)/8, $onSignal<>(SB)

// These, given to the macros after them, move a pair of registers.
#define LOAD(place, a, b) LDP place, (a, b)
#define SAVE(place, a, b) STP (a, b), place
#define FLOAD(place, a, b) FLDPD place, (a, b)
#define FSAVE(place, a, b) FSTPD (a, b), place

#define EIGHT_INTEGERS(MOVE, start, base) \
	MOVE(start+0(base), R0, R1); MOVE(start+16(base), R2, R3); MOVE(start+32(base), R4, R5); MOVE(start+48(base), R6, R7)

#define EIGHT_FLOATS(MOVE, start, base) \
	MOVE(start+0(base), F0, F1); MOVE(start+16(base), F2, F3); MOVE(start+32(base), F4, F5); MOVE(start+48(base), F6, F7)

#define GO_REGISTERS(MOVE, FMOVE, base) \
	EIGHT_INTEGERS(MOVE, 0, base); \
	MOVE(64(base), R8, R9); MOVE(80(base), R10, R11); MOVE(96(base), R12, R13); MOVE(112(base), R14, R15); \
	EIGHT_FLOATS(FMOVE, 128, base); \
	FMOVE(192(base), F8, F9); FMOVE(208(base), F10, F11); FMOVE(224(base), F12, F13); FMOVE(240(base), F14, F15)

TEXT ·asmcgocall(SB), NOSPLIT|NOFRAME, $0-20
	JMP runtime·asmcgocall(SB)

TEXT ·threadPointer(SB), NOSPLIT, $0-8
	MRS  TPIDR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

TEXT callInt32<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD $const_toInt32, R25
	JMP  trampoline<>(SB)

TEXT callC<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD frame_kind(R0), R25
	JMP  trampoline<>(SB)

// Over the call, R19 is the frame, R20 the thread, R21 the function's address, R22 the slot, R23 the
// return address, R24 the frame's distance from the top of its stack, and R25 the kind.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R0, R19
	MRS  TPIDR_EL0, R0
	EOR  R0>>9, R0, R1
	LSR  $12, R1
	AND  $(const_threadBuckets-1), R1
	MOVD $·threads(SB), R20
	MOVD (R20)(R1<<3), R20

find:
	CBZ  R20, refuse
	MOVD thread_pointer(R20), R1
	CMP  R0, R1
	BEQ  found
	MOVD thread_next(R20), R20
	B    find

found:
	MOVD frame_function(R19), R1
	MOVD Function_address(R1), R21
	MOVD Function_gate(R1), R1
	ADD  $(thread_slots-8), R20, R22

nested:
	MOVD.W 8(R22), R0
	CBNZ   R0, nested
	ADD    $(thread_spare-8), R20, R0
	CMP    R0, R22
	BNE    claim
	ADD    $8, R22
	MOVD   $·countedGate(SB), R0
	CMP    R0, R1
	BNE    refuse

claim:
	ADD  $gate_current, R1
	MOVD (R1), R0
	CBZ  R0, refuse
	STLR R0, (R22)
	LDAR (R1), R2
	CMP  R0, R2
	BNE  withdraw
	MOVD R30, R23
	SUB  $const_maxStack, RSP
	CBNZ R25, moving
	LDP  int32Frame_a0(R19), (R0, R1)
	MOVD int32Frame_a2(R19), R2
	CALL (R21)

leave:
	ADD  $const_maxStack, RSP
	MOVD R23, R30
	MOVD 8(R22), R1
	CBNZ R1, escaped
	STLR ZR, (R22)
	RET

moving:
	CALL _cgo_topofstack(SB)
	SUB  R19, R0, R24
	CMP  $const_words, R25
	BHI  general
	LDP  frame_integers+0(R19), (R0, R1)
	LDP  frame_integers+16(R19), (R2, R3)
	LDP  frame_integers+32(R19), (R4, R5)
	CALL (R21)
	MOVD R0, R26
	CALL _cgo_topofstack(SB)
	SUB  R24, R0, R19
	MOVD R26, frame_integers(R19)
	B    leave

general:
	MOVD frame_used(R19), R1
	MOVD frame_stack(R19), R2
	MOVD RSP, R3

copy:
	SUBS $8, R1
	BMI  copied
	MOVD (R2)(R1), R0
	MOVD R0, (R3)(R1)
	B    copy

copied:
	CMP  $const_generalWithErrno, R25
	BNE  load
	MOVD thread_errno(R20), R0
	MOVW ZR, (R0)

load:
	EIGHT_FLOATS(FLOAD, frame_floats, R19)
	EIGHT_INTEGERS(LOAD, frame_integers, R19)
	MOVD  frame_result(R19), R8
	CALL  (R21)
	MOVD  R0, R25
	MOVD  R1, R26
	CALL  _cgo_topofstack(SB)
	SUB   R24, R0, R19
	STP   (R25, R26), frame_integers(R19)
	FSTPD (F0, F1), frame_floats+0(R19)
	FSTPD (F2, F3), frame_floats+16(R19)
	MOVD  thread_errno(R20), R0
	MOVWU (R0), R0
	MOVD  R0, frame_errno(R19)
	B     leave

withdraw:
	STLR ZR, (R22)

refuse:
	MOVD frame_function(R19), R0
	ADD  $1, R0
	MOVD R0, frame_function(R19)
	RET

escaped:
	MOVD $2, R0
	MOVD ·escaped+8(SB), R1
	MOVD ·escaped(SB), R16
	JMP  (R16)

TEXT callShort<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD  R0, R19
	MOVD  R30, R20
	FLDPD shortFrame_x0(R19), (F0, F1)
	FLDPD shortFrame_x2(R19), (F2, F3)
	LDP   shortFrame_a0(R19), (R0, R1)
	LDP   shortFrame_a2(R19), (R2, R3)
	LDP   shortFrame_a4(R19), (R4, R5)
	MOVD  shortFrame_function(R19), R16
	CALL  (R16)
	MOVD  R0, shortFrame_a0(R19)
	FMOVD F0, shortFrame_x0(R19)
	MOVD  R20, R30
	RET

// The stack map of enterBound: one bitmap, which says that the top 34 words of the frame are pointers.
GLOBL heldMap<>(SB), NOPTR|RODATA, $16
DATA heldMap<>+0(SB)/4, $1
DATA heldMap<>+4(SB)/4, $(const_maxPointers+2)
DATA heldMap<>+8(SB)/4, $0xffffffff
DATA heldMap<>+12(SB)/4, $3

#define REGISTERS 40
#define HELD 296

// The binding is in R26. The float registers take few instructions here, so they are always moved.
TEXT enterBound<>(SB), NOSPLIT|WRAPPER, $560-0
	FUNCDATA $FUNCDATA_LocalsPointerMaps, heldMap<>(SB)
	ADD      $REGISTERS, RSP, R20
	GO_REGISTERS(SAVE, FSAVE, R20)
	ADD      $HELD, RSP, R3
	ADD      $(8*(const_maxPointers+2)), R3, R0

zero:
	STP.W (ZR, ZR), -16(R0)
	CMP   R0, R3
	BNE   zero
	MOVD  $arguments+0(FP), R2
	SUB   $const_goStack, R2, R6
	LDP   binding_pointers(R26), (R4, R5)

hold:
	SUBS $1, R5
	BMI  call
	MOVD (R4)(R5<<3), R0
	CMP  $const_goStack, R0
	CSEL LO, R20, R6, R1
	MOVD (R1)(R0), R0
	MOVD R0, (R3)(R5<<3)
	B    hold

call:
	STP  (R26, R20), 8(RSP)
	STP  (R2, R3), 24(RSP)
	CALL ·callBound(SB)
	ADD  $REGISTERS, RSP, R20
	GO_REGISTERS(LOAD, FLOAD, R20)
	RET

TEXT ·callGo(SB), WRAPPER, $1408-33
	NO_LOCAL_POINTERS
	MOVD stack+16(FP), R2
	MOVD size+24(FP), R1
	ADD  $8, RSP, R3

in:
	SUBS $8, R1
	BMI  call
	MOVD (R2)(R1), R0
	MOVD R0, (R3)(R1)
	B    in

call:
	MOVD function+0(FP), R26
	MOVD r+8(FP), R20
	GO_REGISTERS(LOAD, FLOAD, R20)
	MOVD (R26), R20
	CALL (R20)
	MOVD r+8(FP), R20
	GO_REGISTERS(SAVE, FSAVE, R20)
	MOVD stack+16(FP), R2
	MOVD size+24(FP), R1
	ADD  $8, RSP, R3

out:
	SUBS $8, R1
	BMI  done
	MOVD (R3)(R1), R0
	MOVD R0, (R2)(R1)
	B    out

done:
	RET

// The thunk is in R17. Go's callees write below the frame, so it starts at 16. R27 is the assembler's
// scratch register and R28 is g, but C expects both to be kept.
#define SAVED (16+frame__size)
#define KEPT (SAVED+40)
#define SIZE ((KEPT+32+15)/16*16)

TEXT enterCallback<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUB  $SIZE, RSP
	STP  (R27, g), KEPT(RSP)
	STP  (R29, R30), (KEPT+16)(RSP)
	ADD  $16, RSP, R9
	EIGHT_INTEGERS(SAVE, frame_integers, R9)
	EIGHT_FLOATS(FSAVE, frame_floats, R9)
	MOVD R8, frame_result(R9)
	MOVD R17, frame_thunk(R9)
	MOVD ZR, frame_tailCall(R9)
	ADD  $SIZE, RSP, R0
	MOVD R0, frame_stack(R9)
	MRS  TPIDR_EL0, R0
	MOVD R0, frame_threadPointer(R9)

	MOVD ZR, SAVED(RSP)
	CALL runtime·load_g(SB)
	CBZ  g, call
	MOVD RSP, R4
	LDP  0(g), (R0, R1)
	CMP  R0, R4
	BLS  fiber
	CMP  R1, R4
	BLS  call

fiber:
	MOVD g, SAVED(RSP)
	LDP  16(g), (R2, R3)
	STP  (R0, R1), (SAVED+8)(RSP)
	STP  (R2, R3), (SAVED+24)(RSP)
	SUB  $const_fiberRoom, R4, R0
	ADD  $SIZE, R4, R1
	STP  (R0, R1), 0(g)
	STP  (R0, R0), 16(g)

call:
	MOVD ·dispatchAddress(SB), R0
	ADD  $16, RSP, R1
	MOVD ZR, R3
	CALL crosscall2(SB)
	MOVD SAVED(RSP), R4
	CBZ  R4, results
	LDP  (SAVED+8)(RSP), (R0, R1)
	LDP  (SAVED+24)(RSP), (R2, R3)
	STP  (R0, R1), 0(R4)
	STP  (R2, R3), 16(R4)

results:
	ADD  $16, RSP, R9
	EIGHT_INTEGERS(LOAD, frame_integers, R9)
	EIGHT_FLOATS(FLOAD, frame_floats, R9)
	MOVD frame_tailCall(R9), R16
	LDP  KEPT(RSP), (R27, g)
	LDP  (KEPT+16)(RSP), (R29, R30)
	ADD  $SIZE, RSP
	CBNZ R16, raise
	RET

raise:
	JMP (R16)

#define SIGNAL_KEPT(MOVE) \
	MOVE(16(RSP), R0, R1);   MOVE(32(RSP), R2, R19);  MOVE(48(RSP), R20, R21); MOVE(64(RSP), R22, R23); \
	MOVE(80(RSP), R24, R25); MOVE(96(RSP), R26, R27); MOVE(112(RSP), R29, R30)

TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUB  $128, RSP
	SIGNAL_KEPT(SAVE)
	MOVD R2, R0
	MOVD ·reportCrashAddress(SB), R16
	CALL (R16)
	MOVD $·previousHandlers(SB), R16
	SIGNAL_KEPT(LOAD)
	ADD  $128, RSP
	MOVWU R0, R17
	MOVD (R16)(R17<<3), R16
	JMP  (R16)

// func syncCaches(start, end uintptr)
// It cleans the data cache and invalidates the instruction cache, by the line sizes in CTR_EL0.
// start is on a page boundary.
TEXT ·syncCaches(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MRS  CTR_EL0, R2
	MOVD $4, R5
	UBFX $16, R2, $4, R3
	LSL  R3, R5, R3
	MOVD R0, R4

data:
	DC   CVAU, R4
	ADD  R3, R4
	CMP  R1, R4
	BLO  data
	DSB  $0xb // ISH
	AND  $15, R2, R3
	LSL  R3, R5, R3

code:
	WORD $0xd50b7520 // IC IVAU, R0
	ADD  R3, R0
	CMP  R1, R0
	BLO  code
	DSB  $0xb
	ISB  $15
	RET
