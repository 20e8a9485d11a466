package codegen

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/internal/testenv"
)

func TestNEONAgreesWithLLVM(t *testing.T) {
	t.Parallel()
	a := aarch64
	module := a.clang(t, "testdata/aarch64/neon.c", "-O1", "-march=armv8-a+crc")
	want := must(a.try(t, patience, "", a.link(t, a.llc(t, module, "-O0"))))
	a.expect(t, want, a.link(t, a.compile(t, module, tenon.CompileOptions{})))
	if lines := strings.Count(want, "\n"); lines < 400 {
		t.Errorf("only %d intrinsics were tried", lines)
	}
}

func TestAAPCSAgreesWithGCC(t *testing.T) {
	t.Parallel()
	const path = "testdata/aarch64/convention.c"
	a := aarch64
	var ours, theirs [2][]byte
	for n, side := range []string{"-DCALLER", "-DCALLEE"} {
		ours[n] = a.compile(t, a.clang(t, path, side, "-O1"), tenon.CompileOptions{})
		object := write(t, "gcc.o", nil)
		testenv.Run(t, nil, a.triple()+"-gcc", side, "-c", path, "-o", object)
		theirs[n] = must(os.ReadFile(object))
	}
	want := must(a.try(t, patience, "", a.link(t, theirs[0], theirs[1])))
	a.expect(t, want, a.link(t, ours[0], theirs[1]))
	a.expect(t, want, a.link(t, theirs[0], ours[1]))
}

// qemu's CPU has pointer authentication, so a return address that is wrongly signed or described is fatal.
func TestAArch64SystemCode(t *testing.T) {
	t.Parallel()
	const want = "40000 64 80000 0 20005 20005\n0\n1\nsaid\n1 0 29.5 1\ncaught\n"
	a := aarch64
	for _, flags := range [][]string{{"-O0"}, {"-O2", "-fPIC"}} {
		module := a.clang(t, "testdata/aarch64/system.cpp", append(flags, "-fstack-protector-strong", "-mbranch-protection=pac-ret")...)
		object := a.compile(t, module, tenon.CompileOptions{})
		if paciasp := []byte{0x3f, 0x23, 0x03, 0xd5}; !bytes.Contains(object, paciasp) || bytes.Contains(object, []byte("__atomic_")) {
			t.Error("no return address is signed, or libatomic is called")
		}
		a.expect(t, want, a.link(t, object))
		program := write(t, "program", nil)
		if said, err := exec.Command(testenv.Need(t, a.triple()+"-g++"), write(t, "system.o", object), "-o", program).CombinedOutput(); err != nil || len(said) > 0 {
			t.Fatalf("GNU ld: %v\n%s", err, said)
		}
		a.expect(t, want, program)
	}
}

func textOf(object []byte) []byte {
	return must(must(elf.NewFile(bytes.NewReader(object))).Section(".text").Data())
}

func TestAArch64KeepsConstantsOutOfLoops(t *testing.T) {
	code := textOf(aarch64.compile(t, []byte(`
		@table = global [256 x i64] zeroinitializer
		define i64 @f() {
		entry: br label %loop
		loop:
			%x = phi i64 [1, %entry], [%next, %loop]
			%y = mul i64 %x, 6364136223846793005
			%p = getelementptr i64, ptr @table, i64 %y
			%next = load i64, ptr %p
			%again = icmp ne i64 %next, 81985529216486895
			br i1 %again, label %loop, label %exit
		exit: ret i64 %next
		}`), tenon.CompileOptions{}))
	const branchBackOverThree = 0x54ffffa1 // mul, ldr, cmp, b.ne
	if !bytes.Contains(code, binary.LittleEndian.AppendUint32(nil, branchBackOverThree)) {
		t.Errorf("the loop is longer than four instructions: % x", code)
	}
}

func moduleAssembly(text string) []byte {
	return fmt.Appendf(nil, "module asm \"%s\"\n", strings.ReplaceAll(".globl start\nstart:\n"+text, "\n", `\0A`))
}

func TestAArch64AssemblyAgreesWithLLVM(t *testing.T) {
	t.Parallel()
	source := moduleAssembly(string(must(os.ReadFile("testdata/aarch64/statements.s"))))
	got, want := textOf(aarch64.compile(t, source, tenon.CompileOptions{})), textOf(aarch64.llc(t, source, "-O0"))
	if len(got) != len(want) {
		t.Fatalf("%d bytes, and %d from LLVM", len(got), len(want))
	}
	for at := 0; at < len(got); at += 4 {
		if !bytes.Equal(got[at:at+4], want[at:at+4]) {
			t.Errorf("instruction %d is % x, and % x from LLVM", at/4, got[at:at+4], want[at:at+4])
		}
	}
}

func TestAArch64RefusesByName(t *testing.T) {
	t.Parallel()
	sources := map[string][]byte{
		"+reserve-x20": []byte(`define void @f() "target-features"="+reserve-x18,+reserve-x20" { ret void }`),
		"-fp-armv8":    []byte(`define void @f() "target-features"="-fp-armv8" { ret void }`),
	}
	for statement := range strings.SplitSeq("add x1, w2, x3; add x1, xzr, #1; add x1, x2, #4097; add x1, sp, x2; adds sp, x1, #1; and x1, x2, #5; "+
		"add x1, x2, x3, ror #1; lsl w1, w2, #32; umulh w1, w2, w3; mov xzr, #1; mov v0.16b, v1.16b; cmp; cset x1, al; svc #65536; svc ish; "+
		"ldr x1, [x2, x3]; ldr x1, [w2]; ldr x1, [xzr]; ldr x1, [x2, #-512]; ldr x1, [x2, #8], #8; ldrb x1, [x2]; ldrsb w1, [x2]; ldp x1, w2, [x3]; "+
		"ldp x1, x2, [x3, #4]; ldxr x1, [x2, #8]; stxr x0, x1, [x2]; stxr w0, [x2]; ldr [x1]; tbz w1, #32, start; bl start; b x1; mrs x0, nothing", "; ") {
		sources[statement] = moduleAssembly(statement)
	}
	for name, source := range sources {
		_, err := tenon.CompileObject(load(t, source), tenon.CompileOptions{Target: aarch64.triple()})
		if _, refused := errors.AsType[*codegen.Unsupported](err); !refused || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// tbz reaches 32 KiB. Other conditional branches, constants and jump tables reach 1 MiB, and offsets in a frame 32 KiB.
func TestAArch64ReachesFar(t *testing.T) {
	t.Parallel()
	for _, stores := range []int{10_000, 90_000} {
		source := fmt.Appendf(nil, `
			@format = constant [4 x i8] c"%%g \00"
			declare i32 @printf(ptr, ...)
			define double @far(i32 %%n) {
			entry:
				%%room = alloca [2000000 x i8]
				%%end = getelementptr i8, ptr %%room, i64 1999991
				%%real = sitofp i32 %%n to double
				%%first = fadd double %%real, 1.1
				%%negative = icmp slt i32 %%n, 0
				br i1 %%negative, label %%done, label %%choose
			choose:
				switch i32 %%n, label %%long [i32 0, label %%a  i32 1, label %%b  i32 2, label %%c  i32 3, label %%done  i32 4, label %%a]
			long:
				%s
				br label %%done
			a: br label %%done
			b: br label %%done
			c: br label %%done
			done:
				%%more = phi double [10.3, %%entry], [20.3, %%choose], [30.3, %%long], [40.3, %%a], [50.3, %%b], [60.3, %%c]
				%%sum = fadd double %%first, %%more
				ret double %%sum
			}
			define i32 @main() {
			entry: br label %%loop
			loop:
				%%n = phi i32 [-1, %%entry], [%%next, %%loop]
				%%x = call double @far(i32 %%n)
				call i32 (ptr, ...) @printf(ptr @format, double %%x)
				%%next = add i32 %%n, 1
				%%again = icmp slt i32 %%n, 5
				br i1 %%again, label %%loop, label %%exit
			exit: ret i32 0
			}`, strings.Repeat("store volatile i64 u0x123456789, ptr %end\n", stores))
		aarch64.expect(t, "10.4 41.4 52.4 63.4 24.4 45.4 36.4 ", aarch64.link(t, aarch64.compile(t, source, tenon.CompileOptions{})))
	}
}
