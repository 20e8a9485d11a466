#include "go_asm.h"
#include "textflag.h"

GLOBL ·callFrameAddress(SB), NOPTR|RODATA, $8
DATA ·callFrameAddress(SB)/8, $callFrame<>(SB)

// void callFrame(frame *), in C's convention.
TEXT callFrame<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $(const_maxStack+8), SP
	MOVQ BX, const_maxStack(SP)
	MOVQ DI, BX
	MOVQ frame_used(BX), CX

next:
	SUBQ $8, CX
	JLT  copied
	MOVQ frame_stack(BX)(CX*1), AX
	MOVQ AX, (SP)(CX*1)
	JMP  next

copied:
	MOVQ frame_floats+0(BX), X0
	MOVQ frame_floats+8(BX), X1
	MOVQ frame_floats+16(BX), X2
	MOVQ frame_floats+24(BX), X3
	MOVQ frame_floats+32(BX), X4
	MOVQ frame_floats+40(BX), X5
	MOVQ frame_floats+48(BX), X6
	MOVQ frame_floats+56(BX), X7
	MOVQ frame_integers+0(BX), DI
	MOVQ frame_integers+8(BX), SI
	MOVQ frame_integers+16(BX), DX
	MOVQ frame_integers+24(BX), CX
	MOVQ frame_integers+32(BX), R8
	MOVQ frame_integers+40(BX), R9
	MOVQ frame_function(BX), R11
	MOVL $8, AX                     // the most float registers that a variadic function need save
	CALL R11
	MOVQ AX, frame_integers+0(BX)
	MOVQ DX, frame_integers+8(BX)
	MOVQ X0, frame_floats+0(BX)
	MOVQ X1, frame_floats+8(BX)
	MOVQ const_maxStack(SP), BX
	ADDQ $(const_maxStack+8), SP
	RET
