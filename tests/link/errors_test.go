package link

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func TestErrorsNameCauseAndPlace(t *testing.T) {
	x86 := func(name, source string) tenon.LinkInput { return assemble(t, x86Triple, name, source) }
	start := x86("start.o", ".globl _start; _start: ret")
	c := write(t, "f.c", []byte("int f(void) { return 1; }"))
	unknown := x86("unknown.o", ".globl _start; _start: .reloc ., R_X86_64_SIZE64, _start+0x1234; .quad 0")
	binary.LittleEndian.PutUint32(unknown.Data[bytes.Index(unknown.Data, []byte("\x34\x12\x00\x00\x00\x00\x00\x00"))-8:], 200)
	overlapping := x86("a.o", `.space 0x1234; .data; .byte 0`)
	text := bytes.Index(overlapping.Data, []byte("\x34\x12\x00\x00\x00\x00\x00\x00"))
	copy(overlapping.Data[text+64-8:], overlapping.Data[text-8:text+8]) // the next section gets its offset and size
	odd, high := tenon.Address(0x400010), tenon.Address(1<<32)

	for _, test := range []struct {
		request tenon.LinkRequest
		inputs  []tenon.LinkInput
		want    []string
	}{
		{inputs: []tenon.LinkInput{
			x86("a.o", ".globl _start; _start: call _ZN2ns1fEi; call middle; .size _start, 10"),
			x86("b.o", ".globl middle; middle: .rept 5; call gone; .endr; .size middle, 25"),
		}, want: []string{
			"undefined symbol: ns::f(int)\n  referred to by _start in a.o:(.text+0x1)\n",
			"undefined symbol: gone\n  referred to by middle in b.o:(.text+0x1)", "and by 2 more",
		}},
		{inputs: []tenon.LinkInput{start, returning(t, "_Z1fv", 1, ""), returning(t, "_Z1fv", 2, "")},
			want: []string{"duplicate symbol: f()\n  defined in _Z1fv1.o\n  and in _Z1fv2.o"}},
		{request: tenon.LinkRequest{Format: "bin", Define: map[string]tenon.Address{"far": 1 << 40}},
			inputs: []tenon.LinkInput{x86("a.o", ".globl _start; _start: mov far(%rip), %eax")},
			want:   []string{"a.o:(.text+0x2): R_X86_64_PC32 at 0x400002 is out of range: far is at 0x10000000000, and its distance, 1099507433466,"}},
		{request: tenon.LinkRequest{Define: map[string]tenon.Address{"odd": 0x400004}},
			inputs: []tenon.LinkInput{assemble(t, aarch64Triple, "a.o", ".globl _start; _start: ldr x0, [x0, :lo12:odd]")},
			want:   []string{"a.o:(.text+0x0): R_AARCH64_LDST64_ABS_LO12_NC needs a multiple of 8, but odd"}},
		{inputs: []tenon.LinkInput{x86("a.o", `.section .info,""; 1: .byte 0; .text; .globl _start; _start: .quad 1b`)},
			want: []string{"a.o:(.text+0x0): R_X86_64_64 refers to a section that is discarded or not loaded"}},
		{inputs: []tenon.LinkInput{unknown}, want: []string{"unknown.o: .text+0x0: unknown relocation type 200 for x86-64"}},
		{inputs: []tenon.LinkInput{x86("a.o", ".globl _start; _start: mov %fs:v@tpoff, %eax"), x86("b.o", ".data; .globl v; v: .long 0")},
			want: []string{"R_X86_64_TPOFF32 cannot refer to v, which is not thread-local"}},
		{inputs: []tenon.LinkInput{start, assemble(t, armTriple, "arm.o", "nop")}, want: []string{"arm.o: this object is for arm, but start.o is for x86-64"}},
		{inputs: []tenon.LinkInput{assemble(t, "aarch64_be-linux-gnu", "be.o", "nop")}, want: []string{"be.o: this is a big-endian object"}},
		{inputs: []tenon.LinkInput{assemble(t, "riscv64-linux-gnu", "rv.o", "nop")}, want: []string{"rv.o:", "EM_RISCV"}},
		{inputs: []tenon.LinkInput{assemble(t, "x86_64-apple-macos", "mac.o", "nop")}, want: []string{"mac.o: this is a Mach-O file"}},
		{inputs: []tenon.LinkInput{assemble(t, "x86_64-windows-msvc", "win.o", "nop")}, want: []string{"win.o: this is a COFF file"}},
		{inputs: []tenon.LinkInput{compile(t, "clang-22 -flto", c)}, want: []string{"f.c.o:", "LTO"}},
		{inputs: []tenon.LinkInput{compile(t, "x86_64-linux-gnu-gcc -flto", c)}, want: []string{"f.c.o: this is an LTO object"}},
		{inputs: []tenon.LinkInput{start, combine(t, "llvm-ar-22 rcs", "lto.a", compile(t, "x86_64-linux-gnu-gcc -flto", c))}, want: []string{"lto.a: f.c.o: this is an LTO object"}},
		{inputs: []tenon.LinkInput{x86("a.o", `.section .note.GNU-stack,"x"`)}, want: []string{"a.o: it asks for an executable stack"}},
		{inputs: []tenon.LinkInput{start, x86("a.o", `.section .big,"awR",@nobits; .space 1<<41`)}, want: []string{"a.o: section .big:", "limit of 1 TiB"}},
		{inputs: []tenon.LinkInput{start, x86("a.o", `.section .big,"aR",@nobits; .space 1<<31`)}, want: []string{"limit of 1 GiB"}},
		{inputs: []tenon.LinkInput{start, x86("a.o", `.section .big,"aR",@nobits; .space 1<<29`)}, want: []string{"limit of 256 MiB"}},
		{inputs: []tenon.LinkInput{start, overlapping}, want: []string{"a.o: the file is truncated or corrupt: its sections overlap"}},
		{inputs: []tenon.LinkInput{combine(t, "llvm-ar-22 rcsT", "thin.a", start)}, want: []string{"thin.a: this is a thin archive"}},
		{inputs: []tenon.LinkInput{combine(t, "ld.lld-22 -shared -o", "lib.so", start)}, want: []string{"lib.so: this is an executable or a shared library"}},
		{inputs: []tenon.LinkInput{{Name: "cut.o", Data: start.Data[:100]}, {Name: "empty.o"}},
			want: []string{"cut.o: the file is truncated or corrupt: the section table", "empty.o: the file is empty"}},
		{request: tenon.LinkRequest{Entry: "begin"}, inputs: []tenon.LinkInput{start}, want: []string{"the entry symbol begin is not defined"}},
		{request: tenon.LinkRequest{Base: &odd}, inputs: []tenon.LinkInput{start}, want: []string{"0x400010 must be a multiple of 0x1000"}},
		{request: tenon.LinkRequest{Base: &high}, inputs: []tenon.LinkInput{assemble(t, armTriple, "arm.o", ".globl _start; _start: nop")},
			want: []string{"do not fit in the address space of arm"}},
	} {
		test.request.Inputs = test.inputs
		_, err := tenon.Link(test.request)
		for _, want := range test.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v\nwant %s", err, want)
			}
		}
	}
}
