package link

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

func TestVeneersSuitTheProcessor(t *testing.T) {
	const exit = "mov r7, #1; svc 0"
	for _, c := range []struct{ triple, cpu, source string }{
		// ARMv4T has no BLX, and its load into pc keeps the state.
		{"armv4t-none-eabi", "ti925t", `.arch armv4t; .globl _start; .type thumb, %function; .type back, %function
			_start: bl thumb; ` + exit + `
			.section .text.a,"ax"; .thumb; .thumb_func; thumb: mov r4, lr; bl back; bx r4
			.section .text.b,"ax"; .arm; back: mov r0, #7; bx lr`},
		// Thumb-1 calls reach 4 MiB.
		{"armv5te-none-eabi", "arm926", `.arch armv5te; .globl _start; .thumb; .thumb_func
			_start: bl far; movs r7, #1; svc 0
			.section .text.a,"ax"; .space 5 << 20; .thumb_func; far: movs r0, #7; bx lr`},
		{"thumbv6m-none-eabi", "cortex-m0", `.cpu cortex-m0; .globl _start; .thumb; .thumb_func
			_start: movs r0, #3; movs r1, #4; bl far; movs r7, #1; svc 0
			.section .text.a,"ax"; .space 17 << 20; .thumb_func; far: adds r0, r1; bx lr`},
	} {
		program := write(t, "program", mustLink(t, tenon.LinkRequest{}, assemble(t, c.triple, "a.o", c.source)).Image)
		cmd := exec.CommandContext(t.Context(), testenv.Need(t, "qemu-arm"), "-cpu", c.cpu, program)
		cmd.Dir = t.TempDir()
		out, _ := cmd.CombinedOutput()
		if c.cpu == "cortex-m0" && bytes.Contains(out, []byte("qemu")) && !bytes.Contains(out, []byte("uncaught target signal")) {
			// Some releases of the emulator cannot start an M-profile program; an ARMv6 core runs the same Thumb-1.
			cmd = exec.CommandContext(t.Context(), "qemu-arm", "-cpu", "cortex-a8", program)
			out, _ = cmd.CombinedOutput()
			if listing := testenv.Run(t, nil, "llvm-objdump-22", "-d", "--triple="+c.triple, "-j", ".stubs", "-j", ".text", program); !bytes.Contains(listing, []byte("{r0, pc}")) {
				t.Errorf("the veneer for %s is not made of its instructions", c.cpu)
			}
		}
		if status := cmd.ProcessState.ExitCode(); status != 7 {
			t.Errorf("on %s the program ended with %d: %s", c.cpu, status, out)
		}
	}
}

func TestTarget2FollowsThePlatform(t *testing.T) {
	const source = ".globl _start; _start: .word type(target2); .word 0; type: .word 0"
	for _, c := range []struct {
		attributes, flag string
		want             uint32
	}{{".cpu cortex-m4", "", 8}, {".eabi_attribute 26, 1", "", 8}, {"", "rel", 8}, {"", "abs", 0x1008}, {"", "", 12}, {".cpu cortex-m4", "got-rel", 12}} {
		request := tenon.LinkRequest{Format: "bin", Base: new(tenon.Address(0x1000)), Target2: c.flag}
		if got := binary.LittleEndian.Uint32(mustLink(t, request, assemble(t, armTriple, "a.o", c.attributes+"\n"+source)).Image); got != c.want {
			t.Errorf("with %q and --target2=%s the field is %#x, want %#x", c.attributes, c.flag, got, c.want)
		}
	}
}

func TestCortexA53Erratum(t *testing.T) {
	for _, gap := range []string{"0", "4 << 20"} { // within an ADR's reach, and beyond it
		for _, c := range []struct{ start, between string }{{"0xff8", ""}, {"0xffc", ""}, {"0xff8", "add x3, x3, #1"}, {"0xffc", "add x3, x3, #1"}} {
			result := wantStatus(t, 9, assemble(t, aarch64Triple, "a.o", `.globl _start; .balign 4096; .space `+c.start+`
				_start: adrp x1, nine; ldr x2, [sp]; `+c.between+`; ldr x0, [x1, :lo12:nine]; mov x8, #93; svc 0
				.data; .space `+gap+`; .balign 8; nine: .quad 9`))
			code := result.Image[result.Entry-result.Base:]
			last := binary.LittleEndian.Uint32(code[8+4*min(len(c.between), 1):])
			if isADRP := code[3]&0x9f == 0x90; isADRP && last>>26 != 5 {
				t.Errorf("the sequence at %s is still there, with a gap of %s", result.Entry, gap)
			}
		}
	}
}

func TestKeepPlacesFirstAndTheMapListsTheRest(t *testing.T) {
	in := assemble(t, "thumbv7m-none-eabi", "boot.o", `.globl _start; .thumb_func; _start: b .
		.section .isr_vector,"a"; .word 0x20001000, _start
		.section .rodata.id,"a"; .globl id; id: .word 0x1d
		.section .rodata.used,"a"; .word 0
		.section .text.unused,"ax"; .globl unused; unused: bx lr`)
	request := tenon.LinkRequest{Format: "bin", Entry: "_start", Base: new(tenon.Address(0x8000))}
	result := mustLink(t, request, in)
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], ".isr_vector") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	if i := slices.IndexFunc(result.Pruned, func(p tenon.LinkPruned) bool { return p.Name == ".text.unused" }); len(result.Pruned) != 4 || i < 0 || result.Pruned[i].Symbols[0] != "unused" {
		t.Errorf("the dropped sections are %v", result.Pruned)
	}
	request.Keep = []string{".isr_vector", "id"}
	result = mustLink(t, request, in)
	if want := "\x00\x10\x00\x20\x0d\x80\x00\x00\x1d\x00\x00\x00\xfe\xe7"; string(result.Image) != want || len(result.Warnings) > 0 {
		t.Errorf("the image is %x, want %x; warnings %q", result.Image, want, result.Warnings)
	}
	request.Keep, request.Inputs = []string{"absent"}, []tenon.LinkInput{in}
	if _, err := tenon.Link(request); err == nil || !strings.Contains(err.Error(), "cannot keep absent") {
		t.Errorf("keeping what is not there gave %v", err)
	}
}
