#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The routines are those of machine_linux_amd64.s, whose comments hold here too. Go passes nothing in registers.

GLOBL ·callCAddress(SB), NOPTR|RODATA, $4
DATA ·callCAddress(SB)/4, $callC<>(SB)
GLOBL ·callInt32Address(SB), NOPTR|RODATA, $4
DATA ·callInt32Address(SB)/4, $callInt32<>(SB)
GLOBL ·callShortAddress(SB), NOPTR|RODATA, $4
DATA ·callShortAddress(SB)/4, $callShort<>(SB)
GLOBL ·enterBoundAddress(SB), NOPTR|RODATA, $4
DATA ·enterBoundAddress(SB)/4, $enterBound<>(SB)
GLOBL ·enterCallbackAddress(SB), NOPTR|RODATA, $4
DATA ·enterCallbackAddress(SB)/4, $enterCallback<>(SB)
GLOBL ·onSignalAddress(SB), NOPTR|RODATA, $4
DATA ·onSignalAddress(SB)/4, $onSignal<>(SB)

#define THREAD_POINTER WORD $0xee1d0f70 // mrc p15, 0, r0, c13, c0, 3
#define FENCE WORD $0xf57ff05b // dmb ish

#define LOAD(place, register) MOVD place, register
#define SAVE(place, register) MOVD register, place

#define EIGHT_FLOATS(MOVE, base) \
	MOVE(frame_floats+0(base), F0);  MOVE(frame_floats+8(base), F1);  MOVE(frame_floats+16(base), F2); MOVE(frame_floats+24(base), F3); \
	MOVE(frame_floats+32(base), F4); MOVE(frame_floats+40(base), F5); MOVE(frame_floats+48(base), F6); MOVE(frame_floats+56(base), F7)

TEXT ·asmcgocall(SB), NOSPLIT|NOFRAME, $0-12
	B runtime·asmcgocall(SB)

TEXT ·threadPointer(SB), NOSPLIT, $0-4
	THREAD_POINTER
	MOVW R0, ret+0(FP)
	RET

TEXT callInt32<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVW $const_toInt32, R6
	B    trampoline<>(SB)

TEXT callC<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVW frame_kind(R0), R6
	B    trampoline<>(SB)

// Over the call, R4 is the frame, R5 the thread, R6 the kind, R7 the slot, R8 the return address,
// and R9 the frame's distance from the top of its stack.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVW R0, R4
	THREAD_POINTER
	EOR  R0>>9, R0, R1
	MOVW R1>>12, R1
	AND  $(const_threadBuckets-1), R1
	MOVW $·threads(SB), R5
	MOVW R1<<2(R5), R5

find:
	CMP     $0, R5
	BEQ     refuse
	MOVW    thread_pointer(R5), R1
	CMP     R0, R1
	MOVW.NE thread_next(R5), R5
	BNE     find
	MOVW    frame_function(R4), R1
	MOVW    Function_gate(R1), R1
	ADD     $(thread_slots-4), R5, R7

nested:
	MOVW.W 4(R7), R0
	CMP    $0, R0
	BNE    nested
	ADD    $(thread_spare-4), R5, R0
	CMP    R0, R7
	BNE    claim
	ADD    $4, R7
	MOVW   $·countedGate(SB), R0
	CMP    R0, R1
	BNE    refuse

claim:
	MOVW    gate_current(R1), R0
	CMP     $0, R0
	BEQ     refuse
	MOVW    R0, (R7)
	FENCE
	MOVW    gate_current(R1), R2
	CMP     R0, R2
	BNE     withdraw
	MOVW    R14, R8
	SUB     $const_maxStack, R13
	CMP     $const_toInt32, R6
	BNE     moving
	MOVM.IA (R4), [R0-R3]
	MOVW    Function_address(R0), R12
	MOVW    R1, R0
	MOVW    R2, R1
	MOVW    R3, R2
	BL      (R12)
	B       leave

moving:
	BL   _cgo_topofstack(SB)
	SUB  R4, R0, R9
	MOVW $8, R1                       // the last two of six words
	ADD  $(frame_integers+16), R4, R2
	CMP  $const_words, R6
	BEQ  copy
	EIGHT_FLOATS(LOAD, R4)
	MOVW frame_used(R4), R1
	MOVW frame_stack(R4), R2
	CMP  $const_generalWithErrno, R6
	BNE  copy
	MOVW thread_errno(R5), R0
	MOVW $0, R3
	MOVW R3, (R0)

copy:
	SUB.S $4, R1
	BMI   copied
	MOVW  R1<<0(R2), R0
	MOVW  R0, R1<<0(R13)
	B     copy

copied:
	ADD     $frame_integers, R4, R0
	MOVM.IA (R0), [R0-R3]
	MOVW    frame_function(R4), R12
	MOVW    Function_address(R12), R12
	BL      (R12)
	MOVM.IA [R0, R1], (R13)
	BL      _cgo_topofstack(SB)
	SUB     R9, R0, R4
	MOVM.IA (R13), [R0, R1]
	MOVW    R0, frame_integers+0(R4)
	MOVW    R1, frame_integers+4(R4)
	CMP     $const_words, R6
	BEQ     leave
	MOVD    F0, frame_floats(R4)
	MOVW    thread_errno(R5), R1
	MOVW    (R1), R1
	MOVW    R1, frame_errno(R4)

leave:
	ADD  $const_maxStack, R13
	MOVW R8, R14
	MOVW 4(R7), R1
	CMP  $0, R1
	BNE  escaped
	FENCE
	MOVW R1, (R7)
	RET

withdraw:
	MOVW $0, R0
	MOVW R0, (R7)

refuse:
	MOVW frame_function(R4), R0
	ADD  $1, R0
	MOVW R0, frame_function(R4)
	RET

escaped:
	MOVW $2, R0
	MOVW ·escaped+4(SB), R1
	MOVW ·escaped(SB), R12
	WORD $0xe12fff1c        // bx ip

TEXT callShort<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVW    R0, R4
	MOVW    R14, R8
	MOVD    shortFrame_x0(R4), F0
	MOVD    shortFrame_x1(R4), F1
	MOVD    shortFrame_x2(R4), F2
	MOVD    shortFrame_x3(R4), F3
	ADD     $shortFrame_a0, R4, R0
	MOVM.IA (R0), [R0-R3, R5, R6]
	SUB     $8, R13
	MOVM.IA [R5, R6], (R13)
	MOVW    shortFrame_function(R4), R12
	BL      (R12)
	ADD     $8, R13
	MOVW    R0, shortFrame_a0(R4)
	MOVD    F0, shortFrame_x0(R4)
	MOVW    R8, R14
	RET

// The stack map of enterBound: one bitmap, which says that the top 34 words of the frame are pointers.
GLOBL heldMap<>(SB), NOPTR|RODATA, $16
DATA heldMap<>+0(SB)/4, $1
DATA heldMap<>+4(SB)/4, $(const_maxPointers+2)
DATA heldMap<>+8(SB)/4, $0xffffffff
DATA heldMap<>+12(SB)/4, $3

// The binding is in R7.
TEXT enterBound<>(SB), NOSPLIT|WRAPPER, $152-0
	FUNCDATA $FUNCDATA_LocalsPointerMaps, heldMap<>(SB)
	ADD      $20, R13, R3
	ADD      $(4*(const_maxPointers+2)), R3, R0
	MOVW     $0, R1

zero:
	MOVW.W R1, -4(R0)
	CMP    R0, R3
	BNE    zero
	MOVW   $arguments+0(FP), R2
	SUB    $const_goStack, R2, R6
	MOVW   binding_pointers(R7), R4
	MOVW   (binding_pointers+4)(R7), R5

hold:
	SUB.S $1, R5
	BMI   call
	MOVW  R5<<2(R4), R0
	MOVW  R0<<0(R6), R0
	MOVW  R0, R5<<2(R3)
	B     hold

call:
	MOVW R7, 4(R13)
	MOVW R1, 8(R13)
	MOVW R2, 12(R13)
	MOVW R3, 16(R13)
	BL   ·callBound(SB)
	RET

TEXT ·callGo(SB), WRAPPER, $1024-17
	NO_LOCAL_POINTERS
	MOVW stack+8(FP), R2
	MOVW size+12(FP), R1
	ADD  $4, R13, R3

in:
	SUB.S $4, R1
	BMI   call
	MOVW  R1<<0(R2), R0
	MOVW  R0, R1<<0(R3)
	B     in

call:
	MOVW function+0(FP), R7
	MOVW (R7), R0
	BL   (R0)
	MOVW stack+8(FP), R2
	MOVW size+12(FP), R1
	ADD  $4, R13, R3

out:
	SUB.S $4, R1
	BMI   done
	MOVW  R1<<0(R3), R0
	MOVW  R0, R1<<0(R2)
	B     out

done:
	RET

// The thunk is in R12. R10 is g and R11 the assembler's scratch register, but C expects both to be kept.
#define SAVED frame__size
#define SIZE ((SAVED+20+7)/8*8)

TEXT enterCallback<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVM.DB.W [R4, g, R11, R14], (R13)
	SUB       $SIZE, R13
	ADD       $frame_integers, R13, R4
	MOVM.IA   [R0-R3], (R4)
	MOVW      R13, R4
	EIGHT_FLOATS(SAVE, R4)
	MOVW      R12, frame_thunk(R4)
	ADD       $(SIZE+16), R4, R0
	MOVW      R0, frame_stack(R4)
	THREAD_POINTER
	MOVW      R0, frame_threadPointer(R4)
	MOVW      $0, R0
	MOVW      R0, frame_tailCall(R4)
	MOVW      R0, SAVED(R4)

	BL      runtime·load_g(SB)
	CMP     $0, g
	BEQ     call
	MOVM.IA (g), [R0-R3]
	CMP     R0, R4
	BLS     fiber
	CMP     R1, R4
	BLS     call

fiber:
	MOVW    g, SAVED(R4)
	ADD     $(SAVED+4), R4, R12
	MOVM.IA [R0-R3], (R12)
	SUB     $const_fiberRoom, R4, R0
	ADD     $SIZE, R4, R1
	MOVW    R0, R2
	MOVW    R0, R3
	MOVM.IA [R0-R3], (g)

call:
	MOVW    ·dispatchAddress(SB), R0
	MOVW    R4, R1
	MOVW    $0, R3
	BL      crosscall2(SB)
	MOVW    SAVED(R4), g
	CMP     $0, g
	BEQ     results
	ADD     $(SAVED+4), R4, R12
	MOVM.IA (R12), [R0-R3]
	MOVM.IA [R0-R3], (g)

results:
	MOVD      frame_floats(R4), F0
	MOVW      frame_tailCall(R4), R12
	ADD       $frame_integers, R4
	MOVM.IA   (R4), [R0-R3]
	ADD       $SIZE, R13
	MOVM.IA.W (R13), [R4, g, R11, R14]
	CMP       $0, R12
	MOVW.EQ   R14, R12
	WORD      $0xe12fff1c                  // bx ip

TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVM.DB.W [R0-R9, R11, R14], (R13)
	SUB       $8, R13
	MOVW      R2, 4(R13)
	BL        ·reportCrash(SB)
	MOVW      $·previousHandlers(SB), R12
	ADD       $8, R13
	MOVM.IA.W (R13), [R0-R9, R11, R14]
	MOVW      R0<<2(R12), R12
	WORD      $0xe12fff1c                 // bx ip
