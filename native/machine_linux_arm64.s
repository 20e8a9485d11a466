#include "go_asm.h"
#include "textflag.h"

GLOBL ·callFrameAddress(SB), NOPTR|RODATA, $8
DATA ·callFrameAddress(SB)/8, $callFrame<>(SB)

// void callFrame(frame *), in C's convention.
TEXT callFrame<>(SB), NOSPLIT|NOFRAME, $0
	STP.W (R19, R30), -16(RSP)
	SUB   $const_maxStack, RSP
	MOVD  R0, R19
	MOVD  frame_used(R19), R1
	ADD   $frame_stack, R19, R2
	MOVD  RSP, R3

next:
	SUBS $8, R1
	BMI  copied
	MOVD (R2)(R1), R0
	MOVD R0, (R3)(R1)
	B    next

copied:
	FLDPD frame_floats+0(R19), (F0, F1)
	FLDPD frame_floats+16(R19), (F2, F3)
	FLDPD frame_floats+32(R19), (F4, F5)
	FLDPD frame_floats+48(R19), (F6, F7)
	LDP   frame_integers+0(R19), (R0, R1)
	LDP   frame_integers+16(R19), (R2, R3)
	LDP   frame_integers+32(R19), (R4, R5)
	LDP   frame_integers+48(R19), (R6, R7)
	MOVD  frame_result(R19), R8
	MOVD  frame_function(R19), R16
	CALL  (R16)
	STP   (R0, R1), frame_integers+0(R19)
	FSTPD (F0, F1), frame_floats+0(R19)
	FSTPD (F2, F3), frame_floats+16(R19)
	ADD   $const_maxStack, RSP
	LDP.P 16(RSP), (R19, R30)
	RET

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
