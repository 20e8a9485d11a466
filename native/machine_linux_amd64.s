#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

GLOBL ·callCAddress(SB), NOPTR|RODATA, $8
DATA ·callCAddress(SB)/8, $callC<>(SB)
GLOBL ·callInt32Address(SB), NOPTR|RODATA, $8
DATA ·callInt32Address(SB)/8, $callInt32<>(SB)
GLOBL ·enterBoundAddress(SB), NOPTR|RODATA, $8
DATA ·enterBoundAddress(SB)/8, $enterBound<>(SB)
GLOBL ·enterCallbackAddress(SB), NOPTR|RODATA, $8
DATA ·enterCallbackAddress(SB)/8, $enterCallback<>(SB)
GLOBL ·onSignalAddress(SB), NOPTR|RODATA, $8
DATA ·onSignalAddress(SB)/8, $onSignal<>(SB)

// mov %fs:0, %rax
#define THREAD_POINTER BYTE $0x64; LONG $0x25048b48; LONG $0

#define LOAD_INTEGERS(base) \
	MOVQ frame_integers+0(base), DI;  \
	MOVQ frame_integers+8(base), SI;  \
	MOVQ frame_integers+16(base), DX; \
	MOVQ frame_integers+24(base), CX; \
	MOVQ frame_integers+32(base), R8; \
	MOVQ frame_integers+40(base), R9

// LOAD and SAVE, given to the macros after them, move one register.
#define LOAD(place, register) MOVQ place, register
#define SAVE(place, register) MOVQ register, place

#define EIGHT_FLOATS(MOVE, start, base) \
	MOVE(start+0(base), X0);  MOVE(start+8(base), X1);  MOVE(start+16(base), X2); MOVE(start+24(base), X3); \
	MOVE(start+32(base), X4); MOVE(start+40(base), X5); MOVE(start+48(base), X6); MOVE(start+56(base), X7)

#define GO_INTEGERS(MOVE, base) \
	MOVE(0(base), AX);  MOVE(8(base), BX);  MOVE(16(base), CX); MOVE(24(base), DI);  MOVE(32(base), SI); \
	MOVE(40(base), R8); MOVE(48(base), R9); MOVE(56(base), R10); MOVE(64(base), R11)

#define GO_FLOATS(MOVE, base) \
	EIGHT_FLOATS(MOVE, 72, base); \
	MOVE(136(base), X8);  MOVE(144(base), X9);  MOVE(152(base), X10); MOVE(160(base), X11); \
	MOVE(168(base), X12); MOVE(176(base), X13); MOVE(184(base), X14)

TEXT ·asmcgocall(SB), NOSPLIT|NOFRAME, $0-20
	JMP runtime·asmcgocall(SB)

TEXT ·threadPointer(SB), NOSPLIT, $0-8
	THREAD_POINTER
	MOVQ AX, ret+0(FP)
	RET

// The trampolines are C functions of a frame. Their caller is Go's, and expects no register to be kept.
// TOPFRAME keeps the profiler from unwinding through them.
// ENTER claims a slot or refuses the call. It leaves the frame in BX, the thread in R12, the function's
// address in R13 and the slot in R14. SELDOM is its rarer paths.
#define ENTER \
	MOVQ  DI, BX;                       \
	THREAD_POINTER;                     \
	MOVQ  AX, CX;                       \
	SHRQ  $9, CX;                       \
	XORQ  AX, CX;                       \
	SHRQ  $12, CX;                      \
	ANDL  $(const_threadBuckets-1), CX; \
	LEAQ  ·threads(SB), R12;            \
	MOVQ  (R12)(CX*8), R12;             \
	MOVQ  frame_function(BX), CX;       \
	MOVQ  Function_address(CX), R13;    \
	MOVQ  Function_gate(CX), CX;        \
find:                                \
	CMPQ  AX, thread_pointer(R12);      \
	JNE   next;                         \
	LEAQ  thread_slots(R12), R14;       \
	CMPQ  (R14), $0;                    \
	JNE   nested;                       \
claim:                               \
	MOVQ  gate_current(CX), AX;         \
	MOVQ  AX, (R14);                    \
	TESTQ AX, ·unfenced(SB);            \
	JEQ   fence;                        \
recheck:                             \
	CMPQ  AX, gate_current(CX);         \
	JNE   withdraw

#define LEAVE \
	CMPQ 8(R14), $0; \
	JNE  escaped;    \
	MOVQ $0, (R14);  \
	RET

#define SELDOM \
next:                              \
	MOVQ  thread_next(R12), R12;      \
	TESTQ R12, R12;                   \
	JNE   find;                       \
	JMP   refuse;                     \
nested:                            \
	ADDQ  $8, R14;                    \
	CMPQ  (R14), $0;                  \
	JNE   nested;                     \
	LEAQ  (thread_spare-8)(R12), AX;  \
	CMPQ  R14, AX;                    \
	JNE   claim;                      \
	ADDQ  $8, R14;                    \
	LEAQ  ·countedGate(SB), AX;       \
	CMPQ  CX, AX;                     \
	JEQ   claim;                      \
	JMP   refuse;                     \
fence:                             \
	TESTQ AX, AX;                     \
	JEQ   refuse;                     \
	MOVQ  AX, DX;                     \
	XCHGQ DX, (R14);                  \
	JMP   recheck;                    \
withdraw:                          \
	MOVQ  $0, (R14);                  \
refuse:                            \
	INCQ  frame_function(BX);         \
	RET;                              \
escaped:                           \
	MOVL  $2, DI;                     \
	MOVQ  ·escaped+8(SB), SI;         \
	MOVQ  ·escaped(SB), CX;           \
	XORL  AX, AX;                     \
	JMP   CX

TEXT callInt32<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	ENTER
	SUBQ $8, SP
	MOVQ int32Frame_a0(BX), DI
	MOVQ int32Frame_a1(BX), SI
	MOVQ int32Frame_a2(BX), DX
	XORL AX, AX
	CALL R13
	ADDQ $8, SP
	LEAVE
	SELDOM

TEXT callC<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	ENTER
	SUBQ $(const_maxStack+8), SP

	// A callback may move the goroutine's stack, so the frame is found again by its distance from the top.
	CALL _cgo_topofstack(SB)
	SUBQ BX, AX
	MOVQ AX, const_maxStack(SP)
	CMPQ frame_kind(BX), $const_words
	JHI  general
	LOAD_INTEGERS(BX)
	XORL AX, AX
	CALL R13
	MOVQ AX, SI
	CALL _cgo_topofstack(SB)
	SUBQ const_maxStack(SP), AX
	MOVQ SI, frame_integers(AX)

leave:
	ADDQ $(const_maxStack+8), SP
	LEAVE

general:
	MOVQ frame_used(BX), CX
	MOVQ frame_stack(BX), SI

copy:
	SUBQ $8, CX
	JLT  copied
	MOVQ (SI)(CX*1), AX
	MOVQ AX, (SP)(CX*1)
	JMP  copy

copied:
	CMPQ frame_kind(BX), $const_generalWithErrno
	JNE  load
	MOVQ thread_errno(R12), AX
	MOVL $0, (AX)

load:
	EIGHT_FLOATS(LOAD, frame_floats, BX)
	LOAD_INTEGERS(BX)
	MOVL $8, AX                     // the most float registers that a variadic function need save
	CALL R13
	MOVQ AX, SI
	CALL _cgo_topofstack(SB)
	SUBQ const_maxStack(SP), AX
	MOVQ SI, frame_integers+0(AX)
	MOVQ DX, frame_integers+8(AX)
	MOVQ X0, frame_floats+0(AX)
	MOVQ X1, frame_floats+8(AX)
	MOVQ thread_errno(R12), CX
	MOVL (CX), CX
	MOVQ CX, frame_errno(AX)
	JMP  leave
	SELDOM

// Offsets in the runtime's g and m.
#define G_M 48
#define G_SCHED_SP 56
#define G_SCHED_PC 64
#define M_G0 0

// CALL_SHORT calls R11 on the stack of g0. It is runtime.asmcgocall for a goroutine whose stack cannot move, less
// the three nested calls that are half of that one's time. g.sched is set for the traceback of a crash.
#define CALL_SHORT \
	MOVQ TLS, R12;             \
	MOVQ 0(R12)(TLS*1), R14;   \
	MOVQ 0(SP), AX;            \
	MOVQ AX, G_SCHED_PC(R14);  \
	LEAQ 8(SP), BX;            \
	MOVQ BX, G_SCHED_SP(R14);  \
	MOVQ G_M(R14), AX;         \
	MOVQ M_G0(AX), AX;         \
	MOVQ AX, 0(R12)(TLS*1);    \
	MOVQ G_SCHED_SP(AX), AX;   \
	ANDQ $~15, AX;             \
	MOVQ AX, SP;               \
	MOVL $4, AX;               \
	CALL R11;                  \
	MOVQ R14, 0(R12)(TLS*1);   \
	LEAQ -8(BX), SP

TEXT ·callShort(SB), NOSPLIT|NOFRAME, $0-64
	MOVQ function+0(FP), R11
	MOVQ a0+8(FP), DI
	MOVQ a1+16(FP), SI
	MOVQ a2+24(FP), DX
	MOVQ a3+32(FP), CX
	MOVQ a4+40(FP), R8
	MOVQ a5+48(FP), R9
	CALL_SHORT
	MOVQ AX, ret+56(FP)
	RET

TEXT ·callShortFloats(SB), NOSPLIT|NOFRAME, $0-88
	MOVQ  function+0(FP), R11
	MOVQ  a0+8(FP), DI
	MOVQ  a1+16(FP), SI
	MOVQ  a2+24(FP), DX
	MOVQ  a3+32(FP), CX
	MOVSD x0+40(FP), X0
	MOVSD x1+48(FP), X1
	MOVSD x2+56(FP), X2
	MOVSD x3+64(FP), X3
	CALL_SHORT
	MOVQ  AX, word+72(FP)
	MOVSD X0, float+80(FP)
	RET

// The stack map of enterBound: one bitmap, which says that the top 34 words of the frame are pointers.
GLOBL heldMap<>(SB), NOPTR|RODATA, $16
DATA heldMap<>+0(SB)/4, $1
DATA heldMap<>+4(SB)/4, $(const_maxPointers+2)
DATA heldMap<>+8(SB)/4, $0xffffffff
DATA heldMap<>+12(SB)/4, $3

#define ZERO_64(offset) MOVUPS X15, (offset)(SP); MOVUPS X15, (offset+16)(SP); MOVUPS X15, (offset+32)(SP); MOVUPS X15, (offset+48)(SP)
#define REGISTERS 32
#define FLOATS 224 // whether they are used
#define HELD 232

// enterBound is called as a Go closure of any type, with its binding in DX.
TEXT enterBound<>(SB), NOSPLIT|WRAPPER, $504-0
	FUNCDATA $FUNCDATA_LocalsPointerMaps, heldMap<>(SB)
	LEAQ     REGISTERS(SP), R12
	GO_INTEGERS(SAVE, R12)
	MOVB     binding_floats(DX), AX
	MOVB     AX, FLOATS(SP)
	TESTB    AX, AX
	JEQ      saved
	GO_FLOATS(SAVE, R12)

saved:
	ZERO_64(HELD); ZERO_64(HELD+64); ZERO_64(HELD+128); ZERO_64(HELD+192)
	MOVUPS X15, (HELD+256)(SP)
	LEAQ   arguments+0(FP), BX
	LEAQ   HELD(SP), DI
	MOVQ   binding_pointers(DX), SI
	MOVQ   (binding_pointers+8)(DX), CX

hold:
	DECQ    CX
	JLT     call
	MOVQ    (SI)(CX*8), AX
	LEAQ    -const_goStack(BX), R8
	CMPQ    AX, $const_goStack
	CMOVQCS R12, R8
	MOVQ    (R8)(AX*1), AX
	MOVQ    AX, (DI)(CX*8)
	JMP     hold

call:
	MOVQ DX, 0(SP)
	MOVQ R12, 8(SP)
	MOVQ BX, 16(SP)
	MOVQ DI, 24(SP)
	CALL ·callBound(SB)
	LEAQ REGISTERS(SP), R12
	GO_INTEGERS(LOAD, R12)
	CMPB FLOATS(SP), $0
	JEQ  done
	GO_FLOATS(LOAD, R12)

done:
	RET

// The frame has maxGoStack bytes, and room for the callee to spill every register.
TEXT ·callGo(SB), WRAPPER, $1280-33
	NO_LOCAL_POINTERS
	MOVQ stack+16(FP), SI
	MOVQ size+24(FP), CX

in:
	SUBQ $8, CX
	JLT  call
	MOVQ (SI)(CX*1), AX
	MOVQ AX, (SP)(CX*1)
	JMP  in

call:
	MOVQ  function+0(FP), DX
	MOVQ  r+8(FP), R12
	GO_INTEGERS(LOAD, R12)
	CMPB  floats+32(FP), $0
	JEQ   loaded
	GO_FLOATS(LOAD, R12)

loaded:
	MOVQ  (TLS), R14
	XORPS X15, X15
	CALL  (DX)
	MOVQ  r+8(FP), R12
	GO_INTEGERS(SAVE, R12)
	CMPB  floats+32(FP), $0
	JEQ   saved
	GO_FLOATS(SAVE, R12)

saved:
	MOVQ  stack+16(FP), SI
	MOVQ  size+24(FP), CX

out:
	SUBQ $8, CX
	JLT  done
	MOVQ (SP)(CX*1), AX
	MOVQ AX, (SI)(CX*1)
	JMP  out

done:
	RET

// enterCallback is called as a C function of any type, with its thunk in R10.
#define SAVED frame__size // the g whose bounds were changed, or 0, and then its bounds and two guards
#define SIZE ((frame__size+40+15)/16*16+8)

TEXT enterCallback<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUBQ $SIZE, SP
	MOVQ DI, frame_integers+0(SP)
	MOVQ SI, frame_integers+8(SP)
	MOVQ DX, frame_integers+16(SP)
	MOVQ CX, frame_integers+24(SP)
	MOVQ R8, frame_integers+32(SP)
	MOVQ R9, frame_integers+40(SP)
	EIGHT_FLOATS(SAVE, frame_floats, SP)
	MOVQ R10, frame_thunk(SP)
	MOVQ $0, frame_tailCall(SP)
	LEAQ (SIZE+8)(SP), AX
	MOVQ AX, frame_stack(SP)
	THREAD_POINTER
	MOVQ AX, frame_threadPointer(SP)

	// On a fiber's stack, the runtime's checks for overflow must be told where they are.
	MOVQ   $0, SAVED(SP)
	MOVQ   (TLS), AX
	TESTQ  AX, AX
	JEQ    call
	CMPQ   SP, 0(AX)
	JLS    fiber
	CMPQ   SP, 8(AX)
	JLS    call

fiber:
	MOVQ   AX, SAVED(SP)
	MOVUPS 0(AX), X0
	MOVUPS 16(AX), X1
	MOVUPS X0, (SAVED+8)(SP)
	MOVUPS X1, (SAVED+24)(SP)
	LEAQ   -const_fiberRoom(SP), CX
	MOVQ   CX, 0(AX)
	MOVQ   CX, 16(AX)
	MOVQ   CX, 24(AX)
	LEAQ   SIZE(SP), CX
	MOVQ   CX, 8(AX)

call:
	MOVQ   ·dispatchAddress(SB), DI
	MOVQ   SP, SI
	XORL   CX, CX
	CALL   crosscall2(SB)
	MOVQ   SAVED(SP), AX
	TESTQ  AX, AX
	JEQ    results
	MOVUPS (SAVED+8)(SP), X0
	MOVUPS (SAVED+24)(SP), X1
	MOVUPS X0, 0(AX)
	MOVUPS X1, 16(AX)

results:
	MOVQ  frame_tailCall(SP), R11
	TESTQ R11, R11
	JNE   raise
	MOVQ  frame_integers+0(SP), AX
	MOVQ  frame_integers+8(SP), DX
	MOVQ  frame_floats+0(SP), X0
	MOVQ  frame_floats+8(SP), X1
	ADDQ  $SIZE, SP
	RET

raise:
	LOAD_INTEGERS(SP)
	XORL AX, AX
	ADDQ $SIZE, SP
	JMP  R11

// onSignal calls reportCrash, and goes on to the handler whose place it took.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUBQ $88, SP

#define KEPT(MOVE) \
	MOVE(8(SP), DI);   MOVE(16(SP), SI);  MOVE(24(SP), DX);  MOVE(32(SP), BX); MOVE(40(SP), BP); \
	MOVE(48(SP), R12); MOVE(56(SP), R13); MOVE(64(SP), R14); MOVE(72(SP), R15)

	KEPT(SAVE)
	MOVQ  DX, AX
	MOVQ  (TLS), R14
	XORPS X15, X15
	MOVQ  ·reportCrashAddress(SB), CX
	CALL  CX
	LEAQ  ·previousHandlers(SB), AX
	KEPT(LOAD)
	ADDQ  $88, SP
	MOVL  DI, DI
	MOVQ  (AX)(DI*8), AX
	JMP   AX
