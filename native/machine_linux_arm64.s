#include "textflag.h"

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
