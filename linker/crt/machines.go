package crt

import (
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// A machine is the run-time code for one architecture.
type machine struct {
	loader string // the path of the dynamic loader
	triple string // as in the names of Debian's folders
	// start calls __libc_start_main(main, argc, argv, initialise, NULL, the loader's finaliser, stack).
	start routine
	// initialise calls each function of .init_array with its own three arguments. glibc 2.34 and later
	// would do that itself, but earlier releases leave it to the program.
	initialise routine
	// setArgument returns code that loads argument n, from 1 to 3, with the pointer at an offset of that code.
	setArgument func(n int) (code []byte, pointer uint32)
	// prologue and epilogue enclose the pieces of .init or .fini.
	prologue, epilogue []byte
}

// A routine is machine code that refers to symbols by name.
type routine struct {
	code       []byte
	references []reference
}

type reference struct {
	name   string
	offset uint32
	kind   graph.EdgeKind
	addend int64
}

// The symbols that the routines refer to.
const (
	mainName   = "main"
	initName   = "__tenon_initialise"
	arrayStart = "__init_array_start"
	arrayEnd   = "__init_array_end"
	// LibcStart is the function of the C library that runs a program.
	LibcStart = "__libc_start_main"
)

func machineOf(arch *graph.Arch) *machine {
	switch arch.Machine {
	case x86.Arch.Machine:
		return &x86Machine
	case aarch64.Arch.Machine:
		return &aarch64Machine
	}
	return &armMachine
}

var x86Machine = machine{
	loader: "/lib64/ld-linux-x86-64.so.2", triple: "x86_64-linux-gnu",
	start: routine{
		[]byte{
			0x31, 0xed, // xor %ebp, %ebp
			0x49, 0x89, 0xd1, // mov %rdx, %r9
			0x5e,             // pop %rsi
			0x48, 0x89, 0xe2, // mov %rsp, %rdx
			0x48, 0x83, 0xe4, 0xf0, // and $-16, %rsp
			0x50, 0x54, // push %rax; push %rsp
			0x45, 0x31, 0xc0, // xor %r8d, %r8d
			0x48, 0x8d, 0x0d, 0, 0, 0, 0, // lea initialise(%rip), %rcx
			0x48, 0x8d, 0x3d, 0, 0, 0, 0, // lea main(%rip), %rdi
			0xe8, 0, 0, 0, 0, // call __libc_start_main
			0xf4, // hlt
		},
		[]reference{
			{initName, 21, x86.PC32, -4},
			{mainName, 28, x86.PC32, -4},
			{LibcStart, 33, x86.PLT32, -4},
		},
	},
	initialise: routine{
		[]byte{
			0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, // push %rbx; push %rbp; push %r12; push %r13; push %r14
			0x89, 0xfd, 0x49, 0x89, 0xf4, 0x49, 0x89, 0xd5, // mov %edi, %ebp; mov %rsi, %r12; mov %rdx, %r13
			0x48, 0x8d, 0x1d, 0, 0, 0, 0, // lea __init_array_start(%rip), %rbx
			0x4c, 0x8d, 0x35, 0, 0, 0, 0, // lea __init_array_end(%rip), %r14
			0x4c, 0x39, 0xf3, 0x73, 0x10, // 1: cmp %r14, %rbx; jae 2f
			0x89, 0xef, 0x4c, 0x89, 0xe6, 0x4c, 0x89, 0xea, // mov %ebp, %edi; mov %r12, %rsi; mov %r13, %rdx
			0xff, 0x13, // call *(%rbx)
			0x48, 0x83, 0xc3, 0x08, 0xeb, 0xeb, // add $8, %rbx; jmp 1b
			0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, // 2: pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
			0xc3, // ret
		},
		[]reference{
			{arrayStart, 19, x86.PC32, -4},
			{arrayEnd, 26, x86.PC32, -4},
		},
	},
	setArgument: func(n int) ([]byte, uint32) {
		movabs := [...]byte{1: 0xbe, 2: 0xba, 3: 0xb9}[n] // %rsi, %rdx, %rcx
		return []byte{0x48, movabs, 0, 0, 0, 0, 0, 0, 0, 0}, 2
	},
	prologue: []byte{0x48, 0x83, 0xec, 0x08},       // sub $8, %rsp
	epilogue: []byte{0x48, 0x83, 0xc4, 0x08, 0xc3}, // add $8, %rsp; ret
}

var aarch64Machine = machine{
	loader: "/lib/ld-linux-aarch64.so.1", triple: "aarch64-linux-gnu",
	start: routine{
		[]byte{
			0x1d, 0, 0x80, 0xd2, 0x1e, 0, 0x80, 0xd2, // mov x29, #0; mov x30, #0
			0xe5, 0x03, 0, 0xaa, // mov x5, x0
			0xe1, 0x03, 0x40, 0xf9, 0xe2, 0x23, 0, 0x91, // ldr x1, [sp]; add x2, sp, #8
			0x04, 0, 0x80, 0xd2, 0xe6, 0x03, 0, 0x91, // mov x4, #0; mov x6, sp
			0x80, 0, 0, 0x58, 0xa3, 0, 0, 0x58, // ldr x0, 1f; ldr x3, 2f
			0, 0, 0, 0x94, // bl __libc_start_main
			0x20, 0, 0x20, 0xd4, // brk #1
			0, 0, 0, 0, 0, 0, 0, 0, // 1: main
			0, 0, 0, 0, 0, 0, 0, 0, // 2: initialise
		},
		[]reference{
			{LibcStart, 36, aarch64.Call26, 0},
			{mainName, 44, aarch64.Pointer64, 0},
			{initName, 52, aarch64.Pointer64, 0},
		},
	},
	initialise: routine{
		[]byte{
			0xfd, 0x7b, 0xbc, 0xa9, 0xfd, 0x03, 0, 0x91, // stp x29, x30, [sp, #-64]!; mov x29, sp
			0xf3, 0x53, 0x01, 0xa9, // stp x19, x20, [sp, #16]
			0xe0, 0x07, 0x02, 0xa9, 0xe2, 0x1b, 0, 0xf9, // stp x0, x1, [sp, #32]; str x2, [sp, #48]
			0xb3, 0x01, 0, 0x58, 0xd4, 0x01, 0, 0x58, // ldr x19, 3f; ldr x20, 4f
			0x7f, 0x02, 0x14, 0xeb, 0xc2, 0, 0, 0x54, // 1: cmp x19, x20; b.hs 2f
			0xe0, 0x07, 0x42, 0xa9, 0xe2, 0x1b, 0x40, 0xf9, // ldp x0, x1, [sp, #32]; ldr x2, [sp, #48]
			0x63, 0x86, 0x40, 0xf8, 0x60, 0, 0x3f, 0xd6, 0xfa, 0xff, 0xff, 0x17, // ldr x3, [x19], #8; blr x3; b 1b
			0xf3, 0x53, 0x41, 0xa9, // 2: ldp x19, x20, [sp, #16]
			0xfd, 0x7b, 0xc4, 0xa8, 0xc0, 0x03, 0x5f, 0xd6, 0x1f, 0x20, 0x03, 0xd5, // ldp x29, x30, [sp], #64; ret; nop
			0, 0, 0, 0, 0, 0, 0, 0, // 3: __init_array_start
			0, 0, 0, 0, 0, 0, 0, 0, // 4: __init_array_end
		},
		[]reference{
			{arrayStart, 72, aarch64.Pointer64, 0},
			{arrayEnd, 80, aarch64.Pointer64, 0},
		},
	},
	setArgument: func(n int) ([]byte, uint32) {
		return []byte{
			0x40 | byte(n), 0x00, 0x00, 0x58, // ldr xN, .+8
			0x03, 0x00, 0x00, 0x14, // b .+12
			0, 0, 0, 0, 0, 0, 0, 0,
		}, 8
	},
	prologue: []byte{0xfd, 0x7b, 0xbf, 0xa9},                         // stp x29, x30, [sp, #-16]!
	epilogue: []byte{0xfd, 0x7b, 0xc1, 0xa8, 0xc0, 0x03, 0x5f, 0xd6}, // ldp x29, x30, [sp], #16; ret
}

var armMachine = machine{
	loader: "/lib/ld-linux-armhf.so.3", triple: "arm-linux-gnueabihf",
	start: routine{
		[]byte{
			0, 0xb0, 0xa0, 0xe3, 0, 0xe0, 0xa0, 0xe3, // mov fp, #0; mov lr, #0
			0x04, 0x10, 0x9d, 0xe4, 0x0d, 0x20, 0xa0, 0xe1, // pop {r1}; mov r2, sp
			0x04, 0x20, 0x2d, 0xe5, 0x04, 0, 0x2d, 0xe5, 0x04, 0xe0, 0x2d, 0xe5, // push {r2}; push {r0}; push {lr}
			0x08, 0, 0x9f, 0xe5, 0x08, 0x30, 0x9f, 0xe5, // ldr r0, 1f; ldr r3, 2f
			0, 0, 0, 0xeb, // bl __libc_start_main
			0xf0, 0, 0xf0, 0xe7, // udf #0
			0, 0, 0, 0, // 1: main
			0, 0, 0, 0, // 2: initialise
		},
		[]reference{
			{LibcStart, 36, arm.Call, -8},
			{mainName, 44, arm.Pointer32, 0},
			{initName, 48, arm.Pointer32, 0},
		},
	},
	initialise: routine{
		[]byte{
			0x37, 0x40, 0x2d, 0xe9, // push {r0-r2, r4, r5, lr}
			0x1c, 0x40, 0x9f, 0xe5, 0x1c, 0x50, 0x9f, 0xe5, // ldr r4, 3f; ldr r5, 4f
			0x05, 0, 0x54, 0xe1, 0x03, 0, 0, 0x2a, // 1: cmp r4, r5; bhs 2f
			0x07, 0, 0x9d, 0xe8, // ldm sp, {r0-r2}
			0x04, 0x30, 0x94, 0xe4, 0x33, 0xff, 0x2f, 0xe1, 0xf9, 0xff, 0xff, 0xea, // ldr r3, [r4], #4; blx r3; b 1b
			0x37, 0x80, 0xbd, 0xe8, // 2: pop {r0-r2, r4, r5, pc}
			0, 0, 0, 0, // 3: __init_array_start
			0, 0, 0, 0, // 4: __init_array_end
		},
		[]reference{
			{arrayStart, 40, arm.Pointer32, 0},
			{arrayEnd, 44, arm.Pointer32, 0},
		},
	},
	setArgument: func(n int) ([]byte, uint32) {
		return []byte{
			0x00, byte(n << 4), 0x9f, 0xe5, // ldr rN, [pc]
			0x00, 0x00, 0x00, 0xea, // b .+8
			0, 0, 0, 0,
		}, 8
	},
	prologue: []byte{0x08, 0x40, 0x2d, 0xe9}, // push {r3, lr}
	epilogue: []byte{0x08, 0x80, 0xbd, 0xe8}, // pop {r3, pc}
}
