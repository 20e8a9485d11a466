#include "go_asm.h"
#include "textflag.h"

GLOBL ·callFrameAddress(SB), NOPTR|RODATA, $4
DATA ·callFrameAddress(SB)/4, $callFrame<>(SB)

// void callFrame(frame *), in C's convention.
TEXT callFrame<>(SB), NOSPLIT|NOFRAME, $0
	MOVM.DB.W [R4, R14], (R13)
	SUB       $const_maxStack, R13
	MOVW      R0, R4
	MOVW      frame_used(R4), R1
	ADD       $frame_stack, R4, R2

next:
	SUB.S $4, R1
	BMI   copied
	MOVW  R1<<0(R2), R0
	MOVW  R0, R1<<0(R13)
	B     next

copied:
	MOVD      frame_floats+0(R4), F0
	MOVD      frame_floats+8(R4), F1
	MOVD      frame_floats+16(R4), F2
	MOVD      frame_floats+24(R4), F3
	MOVD      frame_floats+32(R4), F4
	MOVD      frame_floats+40(R4), F5
	MOVD      frame_floats+48(R4), F6
	MOVD      frame_floats+56(R4), F7
	MOVW      frame_integers+0(R4), R0
	MOVW      frame_integers+4(R4), R1
	MOVW      frame_integers+8(R4), R2
	MOVW      frame_integers+12(R4), R3
	MOVW      frame_function(R4), R12
	BL        (R12)
	MOVW      R0, frame_integers+0(R4)
	MOVW      R1, frame_integers+4(R4)
	MOVD      F0, frame_floats+0(R4)
	ADD       $const_maxStack, R13
	MOVM.IA.W (R13), [R4, R14]
	RET
