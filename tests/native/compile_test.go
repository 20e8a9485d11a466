//go:build linux && amd64

package native

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// link runs tenon compile, and returns the path of the program.
func link(t *testing.T, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	finish(t, tenon(t, append([]string{"compile", "-o", program}, args...)...)).want(t, 0, "")
	return program
}

func (m *machine) sharedLibrary(t *testing.T, path, source string, flags ...string) string {
	t.Helper()
	testenv.Run(t, nil, m.triple+"-gcc", append([]string{"-shared", m.compile(t, "library.c", source, "-fPIC"), "-o", path}, flags...)...)
	return path
}

// Each way to reach a library's function, variable and thread-local variable must agree with the library's own.
func TestImportsHaveOneAddress(t *testing.T) {
	const library = `
		int variable = 3; extern int alias __attribute__((alias("variable")));
		const char *const constants[] = {"a", "b"};
		__thread int first = 1, local = 5;
		void function(void) {}
		static int chosen(void) { return 6; } static void *choose(void) { return chosen; }
		int indirect(void) __attribute__((ifunc("choose")));
		int agrees(void *f, void *v, const void *c, void *t) { return (f == function) + (v == &alias) + (c == constants) + (t == &local); }`
	const main = headers + `
		extern int variable, agrees(void *, void *, const void *, void *), indirect(void), absent(void) __attribute__((weak));
		extern const char *const constants[]; extern __thread int local; extern void function(void);
		static __thread int own = 7, other = 8; __thread int exported = 9;
		void *volatile table[] = {function, &variable, (void *)&constants[1], indirect};
		int main(int argc, char **argv) {
			own += argc; other += argc; variable++;
			printf("%d %d %d %d %d %d %d\n", agrees(function, &variable, constants, &local), agrees(table[0], table[1], (char **)table[2] - 1, &local),
				((int (*)(void))table[3])(), local, own + other + exported, variable, !absent);
		}`
	dialects := map[string][]string{"x86_64": {"-mtls-dialect=gnu2", "-fno-plt", "-mcmodel=large"}, "aarch64": {"-mtls-dialect=trad"}, "armhf": {"-mtls-dialect=gnu2"}}
	for _, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			path := m.sharedLibrary(t, filepath.Join(t.TempDir(), "libone.so"), library, "-Wl,--hash-style="+map[bool]string{true: "sysv", false: "gnu"}[m == here])
			models := [][]string{{"-fno-pic"}, {"-fPIE"}, {"-fPIC"}}
			for _, flag := range dialects[m.name] {
				models = append(models, []string{"-fPIC", flag})
			}
			for _, flags := range models {
				finish(t, m.run(t, m.compile(t, "main.c", main, flags...), path)).want(t, 0, "4 4 6 5 26 4 1\n")
			}
		})
	}
}

func TestAnInlineVariableIsShared(t *testing.T) {
	const counter = "inline int &counter() { static int n; return n; } void bump();"
	library := here.compile(t, "library.cpp", counter+"void bump() { counter()++; }", "-fPIC")
	testenv.Run(t, nil, "g++", "-shared", library, "-o", library+".so")
	finish(t, here.run(t, here.compile(t, "main.cpp", counter+"int main() { bump(); bump(); return counter(); }"), library+".so")).want(t, 2, "")
}

func TestTLSCallsAreRelaxed(t *testing.T) {
	for _, access := range []string{
		"lea counter@tlsld(%rip), %rdi; call __tls_get_addr@PLT; add counter@dtpoff(%rax), %edx",
		"lea counter@tlsld(%rip), %rdi; call *__tls_get_addr@GOTPCREL(%rip); add counter@dtpoff(%rax), %edx",
		".byte 0x66; lea counter@tlsgd(%rip), %rdi; .byte 0x66, 0x66, 0x48; call __tls_get_addr@PLT; add (%rax), %edx",
		"lea _TLS_MODULE_BASE_@tlsdesc(%rip), %rax; call *_TLS_MODULE_BASE_@tlscall(%rax); add %fs:counter@dtpoff(%rax), %edx",
	} {
		object := write(t, "main.o", testenv.Run(t, []byte(`.globl main
			main: push %rbx; mov $40, %edx; `+access+`; mov %edx, %eax; pop %rbx; ret
			.section .tdata,"awT"; .balign 4; .long 9; counter: .long 2`), "llvm-mc-22", "-filetype=obj", "-triple=x86_64"))
		finish(t, here.run(t, object)).want(t, 42, "")
	}
}

func TestLibrariesAreFoundAsLdFindsThem(t *testing.T) {
	main := here.compile(t, "main.c", "int value(void); int main(void) { return value(); }")
	object := func(n string) string { return here.compile(t, "value.c", "int value(void) { return "+n+"; }") }
	first, second := t.TempDir(), t.TempDir()
	here.sharedLibrary(t, first+"/libboth.so", "int value(void) { return 1; }")
	testenv.Run(t, nil, "ar", "rcs", first+"/libboth.a", object("2"))
	here.sharedLibrary(t, second+"/libnumbered.so.2", "int value(void) { return 0; }")
	here.sharedLibrary(t, second+"/libnumbered.so.10", "int value(void) { return 3; }", "-Wl,-soname,libnumbered.so.10")
	testenv.Run(t, nil, "ar", "rcsT", second+"/libthin.a", object("4"))
	machines[1].sharedLibrary(t, first+"/libforeign.so", "int value(void) { return 0; }")
	testenv.Run(t, nil, "ar", "rcs", second+"/libforeign.a", object("5"))
	must(t, os.WriteFile(first+"/libscript.so", []byte("\ufeff/* two\r\nlines */\r\nGROUP ( AS_NEEDED ( libnumbered.so.2 ), -lm )\r\n"), 0o600))
	must(t, os.WriteFile(first+"/liblisted.a", []byte(`INPUT("libboth.a")`), 0o600))
	must(t, os.WriteFile(first+"/libloop.so", []byte("INPUT(-lloop)"), 0o600))
	must(t, os.WriteFile(first+"/libreal.so", []byte("INPUT(x)\nSECTIONS { }"), 0o600))
	for name, status := range map[string]int{"both": 1, ":libboth.a": 2, "numbered": 3, "libnumbered.so.10": 3, "thin": 4, "foreign": 5, "script": 0, "listed": 2} {
		finish(t, here.run(t, main, "-L", first, "-L"+second, "-l", name)).want(t, status, "")
	}
	finish(t, here.run(t, main, "-L", first, "-lloop")).want(t, 1, "", "libloop.so", "cycle")
	finish(t, here.run(t, main, "-L", first, "-lreal")).want(t, 1, "", "libreal.so", "cannot find the library :x")
	// A shared library takes a symbol from the archives after it, and not from those before.
	finish(t, here.run(t, main, first+"/libboth.so", first+"/libboth.a")).want(t, 1, "")
	finish(t, here.run(t, main, first+"/libboth.a", first+"/libboth.so")).want(t, 2, "")
	finish(t, here.command(t, link(t, main, "-L", second, "-lnumbered", "--rpath", second))).want(t, 3, "")
}

func TestOnlyTheRunTimeLibraryIsNeeded(t *testing.T) {
	root := t.TempDir()
	for _, path := range []string{"/lib/x86_64-linux-gnu/libc.so.6", "/lib/x86_64-linux-gnu/libm.so.6", "/lib64/ld-linux-x86-64.so.2"} {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Skip("skipped: the libraries are not where Debian has them")
		}
		must(t, os.MkdirAll(filepath.Dir(root+path), 0o700))
		must(t, os.WriteFile(root+path, data, 0o700))
	}
	main := here.compile(t, "main.c", headers+`#include <math.h>
		static void bye(void) { puts("bye"); }
		int main(int argc, char **argv) { atexit(bye); printf("%g\n", cbrt(argc * 27)); }`)
	finish(t, here.command(t, link(t, "--sysroot", root, main, "-lm", "-lc"))).want(t, 0, "3\nbye\n")
	finish(t, tenon(t, "compile", "--sysroot", t.TempDir(), main, "-o", root+"/none")).want(t, 1, "", "found no glibc for x86-64")
	if os.Geteuid() != 0 {
		return
	}
	built, err := builtTenon()
	must(t, err)
	testenv.Run(t, nil, "cp", built, main, root)
	finish(t, here.command(t, testenv.Need(t, "chroot"), root, "/tenon", "run", "/main.c.o")).want(t, 0, "3\nbye\n")
}

func TestExecutablesAreWellFormed(t *testing.T) {
	for _, m := range machines {
		program := link(t, m.compile(t, "main.cpp", `#include <iostream>
			thread_local int n = 1; static int unused() { return 2; }
			int main() { try { throw n; } catch (int) { std::cout << "caught"; } }`, "-g", "-gz", "-ffunction-sections"))
		got := finish(t, here.command(t, testenv.Need(t, "llvm-readelf-22"), "--all", program))
		for _, want := range []string{"GNU_RELRO", "BIND_NOW", "libstdc++.so.6", "__libc_start_main@GLIBC_", ".debug_line"} {
			if !strings.Contains(got.stdout, want) || got.stderr != "" {
				t.Errorf("%s: readelf does not show %s, or complains: %s", m.name, want, got.stderr)
			}
		}
		if strings.Contains(got.stdout, "libm.so") || strings.Contains(got.stdout, "RWE") {
			t.Errorf("%s: the program loads a library that it does not use, or can run what it writes", m.name)
		}
		if place := testenv.Run(t, nil, "llvm-symbolizer-22", "-e", program, "main"); !bytes.Contains(place, []byte("main.cpp:3")) {
			t.Errorf("%s: main is at %s", m.name, place)
		}
		finish(t, m.command(t, program)).want(t, 0, "caught")
	}
}

func TestAddressSanitizer(t *testing.T) {
	main := here.compile(t, "main.c", headers+"int main(int argc, char **argv) { volatile char *p = malloc(8); puts(\"start\"); fflush(0);\nreturn p[7 + argc]; }", "-g", "-fsanitize=address")
	finish(t, here.command(t, link(t, main, "-lasan"))).want(t, 1, "start\n", "heap-buffer-overflow", "main.c:12")
	finish(t, here.run(t, main, "-lasan")).want(t, 1, "start\n", "heap-buffer-overflow", "in main")
}

// D's run-time library finds its modules, thread-local data and roots through the program headers.
func TestAStaticDProgram(t *testing.T) {
	source := write(t, "main.d", []byte(`import core.memory, core.thread, std.stdio;
		int[] perThread;
		static this() { perThread = [1, 2]; }
		void main() { new Thread({ perThread ~= 3; }).start.join; GC.collect; try throw new Exception("thrown"); catch (Exception e) writeln(e.msg, perThread); }`))
	testenv.Run(t, nil, "gdc", "-c", source, "-o", source+".o")
	finish(t, here.run(t, source+".o", "-l:libgphobos.a")).want(t, 0, "thrown[1, 2]\n")
}

func TestExportDynamic(t *testing.T) {
	plugin := here.sharedLibrary(t, filepath.Join(t.TempDir(), "plugin.so"), "extern int host_value; int get(void) { return host_value; }")
	main := here.compile(t, "main.c", `#include <dlfcn.h>
		int host_value = 7;
		int main(int argc, char **argv) { void *p = dlopen(argv[1], RTLD_NOW); return p ? ((int (*)(void))dlsym(p, "get"))() : 1; }`)
	finish(t, here.run(t, main, "--", plugin)).want(t, 1, "")
	finish(t, here.run(t, main, "--export-dynamic", "--", plugin)).want(t, 7, "")
}

func TestTheTargetOfIR(t *testing.T) {
	testenv.Need(t, "llc-22")
	module := func(triple string) string {
		return write(t, "main.ll", []byte(triple+`
			define i32 @main() {
				%wide = add i64 zext (i32 ptrtoint (ptr getelementptr ({ i64, i64, i64 }, ptr null, i32 1) to i32) to i64), 0
				%status = trunc i64 %wide to i32
				ret i32 %status
			}`))
	}
	for _, triple := range []string{"", `target triple = "unknown-unknown-unknown"`, `target triple = "x86_64-unknown-unknown"`} {
		finish(t, here.run(t, "--llvm", module(triple))).want(t, 24, "")
	}
	finish(t, here.run(t, module(`target triple = "x86_64-apple-macosx14.0.0"`))).want(t, 1, "", "x86_64-apple-macosx14.0.0")
	arm := machines[1]
	finish(t, arm.run(t, module(""), "--target", arm.triple)).want(t, 24, "")
	object := filepath.Join(t.TempDir(), "main.o")
	finish(t, tenon(t, "compile", "-c", module(`target triple = "aarch64-linux-gnu"`), "-o", object)).want(t, 0, "")
	finish(t, arm.run(t, object)).want(t, 24, "")
}
