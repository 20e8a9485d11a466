package link

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

func TestFreestanding(t *testing.T) {
	const common = " -O2 -ffreestanding -fno-stack-protector "
	for compiler, models := range map[string][]string{
		"x86_64-linux-gnu-gcc": {
			"-fno-pic", "-fPIE", "-fPIC -fno-plt", "-fPIC -mtls-dialect=gnu2", "-fno-pic -mcmodel=medium", "-fPIC -mcmodel=medium",
			"-fno-pic -mcmodel=large", "-fPIC -mcmodel=large",
		},
		"clang-22 --target=" + x86Triple: {"-fPIC -ffunction-sections", "-fno-pic -mcmodel=large", "-fPIC -mcmodel=large", "-fPIC -fno-use-init-array"},
		"aarch64-linux-gnu-gcc": {
			"-fno-pic", "-fpic", "-fPIC -mtls-dialect=trad", "-fPIC -mcmodel=tiny", "-fno-pic -mcmodel=tiny", "-fPIC -mcmodel=tiny -mtls-dialect=trad",
			"-fno-pic -mcmodel=large", "-fno-pic -mtls-size=12", "-fno-pic -mcmodel=large -mtls-size=48",
		},
		"clang-22 --target=" + aarch64Triple: {"-fPIC", "-fno-pic -mcmodel=tiny", "-fno-pic -mcmodel=large -ftls-model=local-exec"},
		"arm-linux-gnueabihf-gcc": {
			"-marm -fno-pic", "-mthumb -fno-pic", "-marm -fPIC", "-mthumb -fPIC -funwind-tables", "-marm -fPIC -mtls-dialect=gnu2",
			"-mthumb -fPIC -mtls-dialect=gnu2", "-mthumb -fno-pic -mlong-calls",
		},
		"clang-22 --target=" + armTriple: {"-marm -fPIC", "-mthumb -fPIE", "-mthumb -fno-pic -ffunction-sections"},
	} {
		t.Run(compiler, func(t *testing.T) {
			// gcc's default on ARM is Thumb and clang's is ARM, so the halves mix both ways.
			start := compile(t, compiler+common, "testdata/freestanding.c")
			for _, model := range models {
				t.Run(model, func(t *testing.T) {
					wantStatus(t, 42, start, compile(t, compiler+common+model, "testdata/checks.c"))
				})
			}
		})
	}
}

// gcc refuses to write the large model's sequences for position-independent code, so they are written here.
func TestAArch64LargeModelTLS(t *testing.T) {
	start := compile(t, "aarch64-linux-gnu-gcc -O2 -ffreestanding -fno-stack-protector", "testdata/freestanding.c")
	source := write(t, "large.s", []byte(`
	.globl check, tail_call
tail_call:
check:	stp x19, x30, [sp, -32]!; stp x20, x21, [sp, 16]
	adrp x19, _GLOBAL_OFFSET_TABLE_; add x19, x19, :lo12:_GLOBAL_OFFSET_TABLE_
	mrs x21, tpidr_el0
	movz x0, #:gottprel_g1:shared_counter; movk x0, #:gottprel_g0_nc:shared_counter
	ldr x0, [x19, x0]; ldr w20, [x21, x0]
	movz x0, #:tlsgd_g1:shared_counter; movk x0, #:tlsgd_g0_nc:shared_counter
	add x0, x19, x0; bl __tls_get_addr; ldr w0, [x0]; add w20, w20, w0
	movz x0, #:tlsdesc_off_g1:shared_counter; movk x0, #:tlsdesc_off_g0_nc:shared_counter
	.tlsdescldr shared_counter
	ldr x1, [x19, x0]
	.tlsdescadd shared_counter
	add x0, x19, x0
	.tlsdesccall shared_counter
	blr x1
	ldr w0, [x21, x0]; add w0, w20, w0
	ldp x20, x21, [sp, 16]; ldp x19, x30, [sp], 32; ret
`))
	wantStatus(t, 3*30, start, compile(t, "aarch64-linux-gnu-gcc", source))
}

func TestWideGOTReference(t *testing.T) {
	wantStatus(t, 6, exitWith(t, "g"), returning(t, "f", 6, ""), assemble(t, x86Triple, "g.o", `.globl g
		g: lea 1f(%rip), %rax; add (%rax), %rax; jmp *(%rax)
		1: .reloc ., R_X86_64_GOTPCREL64, f; .quad 0`))
}

func TestFarBranchesGetVeneers(t *testing.T) {
	for _, c := range []struct{ triple, near, far string }{
		{aarch64Triple, `
			.globl _start, back; .weak absent
			_start: mov x0, 1; bl absent; bl add_ten; cbnz x0, double
			back: mov x8, 93; svc 0`, `
			.section .text.gap,"axR",%nobits; .space 0x8100000
			.section .text.far,"ax"; .globl add_ten, double
			add_ten: add x0, x0, 10; ret
			double: add x0, x0, x0; b back`},
		{armTriple, `
			.globl _start, back, in_thumb; .type back, %function; .weak absent
			_start: mov r0, #1; bl absent; bl add_ten; b in_thumb
			back: mov r7, #1; svc 0
			.thumb; .thumb_func
			in_thumb: bl absent; bl nothing; cmp r0, #11; beq.w double; udf #0`, `
			.section .text.gap,"axR",%nobits; .space 0x2100000
			.section .text.far,"ax"; .globl add_ten, double, nothing; .type nothing, %function
			nothing: bx lr
			.thumb; .thumb_func
			add_ten: adds r0, #10; bx lr
			.thumb_func
			double: adds r0, r0, r0; b.w back`},
	} {
		result := wantStatus(t, 22, assemble(t, c.triple, "near.o", c.near), assemble(t, c.triple, "far.o", c.far))
		if !slices.ContainsFunc(result.Sections[1].Parts, func(p tenon.LinkPart) bool { return p.Origin == "<linker>" }) {
			t.Errorf("%s: the map shows no veneer among %v", c.triple, result.Sections[1].Parts)
		}
	}
}

// exitWith is a program whose status is what a function returns.
func exitWith(t testing.TB, function string) tenon.LinkInput {
	return assemble(t, x86Triple, "start.o", ".globl _start; _start: call "+function+"; mov %eax, %edi; mov $60, %eax; syscall")
}

func returning(t testing.TB, name string, value int, directives string) tenon.LinkInput {
	return assemble(t, x86Triple, fmt.Sprint(name, value, ".o"), fmt.Sprintf("%s; .globl %s; %[2]s: mov $%d, %%eax; ret", directives, name, value))
}

func TestSymbolResolution(t *testing.T) {
	const group = `.section .text.f,"axG",@progbits,f,comdat`
	t.Run("the first comdat group wins, though its symbol is strong", func(t *testing.T) {
		wantStatus(t, 1, exitWith(t, "f"), returning(t, "f", 1, group), returning(t, "f", 2, group))
	})
	t.Run("a table that nothing uses may point into a discarded group", func(t *testing.T) {
		wantStatus(t, 1, exitWith(t, "f"), returning(t, "f", 1, group), returning(t, "f", 2, `.section .table,"a"; .quad 1f; `+group+"; 1: nop"))
	})
	t.Run("versioned names", func(t *testing.T) {
		versions := combine(t, "llvm-ar-22 rcs", "lib.a",
			returning(t, "old", 1, ".symver old, f@V1"), returning(t, "new", 2, ".symver new, f@@V2"))
		for reference, want := range map[string]int{"f": 2, "g; .symver g, f@V1": 1, "g; .symver g, f@V2": 2} {
			wantStatus(t, want, exitWith(t, reference), versions)
		}
	})
	t.Run("an archive before its user", func(t *testing.T) {
		wantStatus(t, 3, combine(t, "llvm-ar-22 rcs", "lib.a", returning(t, "f", 3, "")), exitWith(t, "f"))
	})
	t.Run("the output of ld -r", func(t *testing.T) {
		const flags = "x86_64-linux-gnu-gcc -O2 -ffreestanding -fno-stack-protector -fPIC -ffunction-sections"
		start, checks := compile(t, flags, "testdata/freestanding.c"), compile(t, flags, "testdata/checks.c")
		for _, ld := range []string{"x86_64-linux-gnu-ld", "ld.lld-22"} {
			wantStatus(t, 42, combine(t, ld+" -r -o", "both.o", start, checks))
		}
	})
}

// manySections has a chain of functions, each in a section of its own.
func manySections(t testing.TB, n int) tenon.LinkInput {
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, ".section .text.f%d,\"ax\"; .globl f%[1]d; f%[1]d: jmp f%d\n", i, i+1)
	}
	fmt.Fprintf(&source, ".section .text.last,\"ax\"; f%d: mov $9, %%eax; ret\n", n)
	return assemble(t, x86Triple, "many.o", source.String())
}

func TestMoreThan65535Sections(t *testing.T) {
	wantStatus(t, 9, exitWith(t, "f0"), manySections(t, 66000))
}

// crtbeginT.o registers the unwind tables. With crtbegin.o, as with other C libraries, the unwinder must find their index.
func TestStaticCLibrary(t *testing.T) {
	source := write(t, "hello.cpp", []byte(`#include <cstdio>
		thread_local int n = 7;
		int main() { try { throw n; } catch (int caught) { std::printf("caught %d\n", caught); } }`))
	for _, c := range [][2]string{
		{"x86_64-linux-gnu-g++", "crtbeginT.o"}, {"x86_64-linux-gnu-g++", "crtbegin.o"}, {"aarch64-linux-gnu-g++", "crtbegin.o"}, {"arm-linux-gnueabihf-g++", "crtbeginT.o"},
	} {
		compiler := c[0]
		var inputs []tenon.LinkInput
		for _, name := range strings.Fields("crt1.o crti.o " + c[1] + " hello libstdc++.a libc.a libgcc.a libgcc_eh.a crtend.o crtn.o") {
			if name == "hello" {
				inputs = append(inputs, compile(t, compiler+" -O1", source))
				continue
			}
			path := testenv.Run(t, nil, compiler, "-print-file-name="+name)
			inputs = append(inputs, tenon.LinkInput{Name: name, Data: read(t, string(bytes.TrimSpace(path)))})
		}
		if output, status := execute(t, mustLink(t, tenon.LinkRequest{}, inputs...)); output != "caught 7\n" || status != 0 {
			t.Errorf("%s: the program printed %q, and ended with status %d", compiler, output, status)
		}
	}
}

// libffi's assembly has such records.
func TestUnwindRecordsOfAnyLength(t *testing.T) {
	result := mustLink(t, tenon.LinkRequest{}, assemble(t, x86Triple, "a.o", `.globl _start; _start: nop; second: ret
		.section .eh_frame,"a",@unwind
		cie: .long 1f-.-4, 0; .byte 1; .asciz "zR"; .byte 1, 0x78, 16, 1, 0x1b
		1: .long 1f-.-4; .long .-cie; .long _start-.; .long 1; .byte 0, 0
		1: .long 1f-.-4; .long .-cie; .long second-.; .long 1; .byte 0
		1:`))
	frames := string(testenv.Run(t, nil, "llvm-dwarfdump-22", "--eh-frame", write(t, "program", result.Image)))
	for i, record := range []string{"00000014 00000010 00000018", "00000028 00000010 0000002c"} {
		if want := fmt.Sprintf("%s FDE cie=00000000 pc=%08x...", record, uint64(result.Entry)+uint64(i)); !strings.Contains(frames, want) {
			t.Errorf("there is no %q in\n%s", want, frames)
		}
	}
}

func TestMapAndSymbolTable(t *testing.T) {
	library := combine(t, "llvm-ar-22 rcs", "lib.a",
		assemble(t, x86Triple, "used.o", ".globl _Z1fv; .type _Z1fv, @function; _Z1fv: jmp port; .size _Z1fv, 5"), returning(t, "unused", 0, ""))
	base := tenon.Address(0x7c00)
	request := tenon.LinkRequest{Base: &base, Format: "bin", Relocations: true, Define: map[string]tenon.Address{"port": 0x7000}}
	result := mustLink(t, request, exitWith(t, "_Z1fv"), returning(t, "dead", 0, ""), library)
	var text strings.Builder
	if err := result.WriteMap(&text); err != nil {
		t.Fatal(err)
	}
	want := `x86-64, 48 bytes at 0x7c00, entry 0x7c00

Archive members
  lib.a(used.o): for f(), which start.o needs

           Address       Size  Section, input and symbol
            0x7c00         21  .text r-x
            0x7c00         14    start.o:(.text)
            0x7c00          0      _start
            0x7c10          5    lib.a(used.o):(.text)
            0x7c10          5      f()
            0x7c20         16  .stubs r-x
            0x7c20         16    <linker>:(.stubs)
            0x7000          0  <absolute> port

Dropped, as nothing refers to them
                            6  dead0.o:(.text) dead
`
	if text.String() != want {
		t.Errorf("the map is\n%s\nwant\n%s", &text, want)
	}
	relocation := tenon.LinkRelocation{Address: 0x7c11, Type: "R_X86_64_PLT32", Symbol: "port", Target: 0x7000, Addend: -4, Value: "-0xc15", Section: ".text", Origin: "lib.a(used.o)"}
	if !slices.Contains(result.Relocations, relocation) {
		t.Errorf("the relocations are %+v, want among them %+v", result.Relocations, relocation)
	}

	request.Base, request.Format = nil, "elf"
	result = mustLink(t, request, exitWith(t, "_Z1fv"), library)
	file, err := elf.NewFile(bytes.NewReader(result.Image))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := file.Symbols()
	if err != nil || len(symbols) != len(result.Symbols) {
		t.Fatalf("the symbol table has %v, with error %v, and the map %v", symbols, err, result.Symbols)
	}
	for _, s := range symbols {
		if !slices.ContainsFunc(result.Symbols, func(m tenon.LinkSymbol) bool {
			return m.Name == s.Name && uint64(m.Address) == s.Value && m.Size == s.Size
		}) {
			t.Errorf("%+v is in the symbol table and not in the map", s)
		}
	}
}

func BenchmarkScale(b *testing.B) {
	run := func(name string, inputs ...tenon.LinkInput) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := tenon.Link(tenon.LinkRequest{Inputs: inputs, Entry: "f0"}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, n := range []int{10_000, 100_000} {
		run(fmt.Sprint("sections/", n), manySections(b, n))
	}
	// The objects are one, renamed in place. In the archive each needs the one before it, which is the worst order.
	model := assemble(b, x86Triple, "model.o", ".globl fAAAAAA; fAAAAAA: jmp fBBBBBB").Data
	name := func(i int) []byte { return append(fmt.Appendf(nil, "f%d", i), make([]byte, 6)...)[:7] }
	for _, n := range []int{1_000, 10_000} {
		var objects []tenon.LinkInput
		archive := []byte("!<arch>\n")
		for i := n - 1; i >= 0; i-- {
			data := bytes.Replace(bytes.Replace(model, []byte("fAAAAAA"), name(i), 1), []byte("fBBBBBB"), name((i+1)%n), 1)
			objects = append(objects, tenon.LinkInput{Name: "o", Data: data})
			archive = append(fmt.Appendf(archive, "%-48s%-10d`\n", "o/", len(data)), data...)
		}
		run(fmt.Sprint("objects/", n), objects...)
		run(fmt.Sprint("members/", n), tenon.LinkInput{Name: "lib.a", Data: archive})
	}
}
