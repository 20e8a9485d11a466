//go:build linux && amd64

package native

import (
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/corogen"
	"github.com/tenon/tenon/tests/internal/linkcorpus"
)

var all = flag.Bool("all", os.Getenv("TENON_REQUIRE_TOOLS") != "", "run every case under qemu, as CI does, and not a sample")

func TestCorpus(t *testing.T) {
	cases := linkcorpus.Cases(t)
	for _, m := range machines {
		for _, c := range cases {
			if c.Arch != m.name || m != here && !*all && crc32.ChecksumIEEE([]byte(c.Name))%5 != 0 {
				continue
			}
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				want, err := os.ReadFile(c.Expected)
				must(t, err)
				var args []string
				for _, library := range c.Libraries {
					args = append(args, "-l", library)
				}
				args = append(args, c.Inputs...)
				finish(t, m.host(t, args...)).want(t, 0, string(want))
				finish(t, m.run(t, args...)).want(t, 0, string(want))
				// The last two inputs are libc_nonshared.a and libgcc.a, which a user need not name, nor the usual libraries.
				if m == here && !strings.HasPrefix(c.Name, "llvmcore") || strings.HasPrefix(c.Name, "libgcc") || strings.HasPrefix(c.Name, "nonshared") {
					finish(t, m.run(t, c.Inputs[:len(c.Inputs)-2]...)).want(t, 0, string(want))
					finish(t, m.host(t, c.Inputs[:len(c.Inputs)-2]...)).want(t, 0, string(want))
				}
			})
		}
	}
}

func TestGoAPIUnderQemu(t *testing.T) {
	for _, m := range machines[1:] {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			compiler := testenv.Need(t, m.triple+"-gcc")
			tests, err := m.build("native.test", "test", "-c", "./native")
			must(t, err)
			// The emulator's own memory would count in the test of leaks.
			cmd := m.command(t, tests, "-test.short", "-test.skip=TestCyclesLeaveTheProcessFlat")
			cmd.Env = append(os.Environ(), "TENON_TEST_CC="+compiler, "TENON_TEST_EMULATOR="+strings.Join(cmd.Args[:3], " "))
			finish(t, cmd).want(t, 0, "PASS\n")
		})
	}
}

func TestCoroutinesFromIR(t *testing.T) {
	testenv.Need(t, "clang++-22")
	sources, err := filepath.Glob(filepath.Join(build.Root(), "tests/coro/testdata/programs/*.cpp"))
	if len(sources) == 0 {
		t.Fatal("there are no programs:", err)
	}
	for i, source := range sources {
		if !*all && i%4 != 1 {
			continue
		}
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			if strings.Contains(source, "asio") {
				testenv.NeedAsio(t)
			}
			module, err := corogen.Form("raw").Compile(t.Context(), 22, source)
			must(t, err)
			want, err := os.ReadFile(strings.TrimSuffix(source, ".cpp") + ".expected")
			must(t, err)
			finish(t, here.run(t, write(t, "program.ll", module))).want(t, 0, string(want))
		})
	}
}

func TestPassesAndBitcode(t *testing.T) {
	// The program counts the iterations that run in the frame of main.
	const source = `#include <stdio.h>
		long other(void);
		__attribute__((noinline)) static int inside(void *function) { return __builtin_frame_address(1) == function; }
		int main(int argc, char **argv) {
			int same = 0; void *frame = __builtin_frame_address(0);
			if (argc) for (int i = 0; i < argc + 2; i++) same += inside(frame);
			printf("%ld %d\n", other(), same);
		}`
	bitcode := write(t, "main.bc", testenv.Run(t, []byte(source), "clang-22", "-w", "-O0", "-Xclang", "-disable-O0-optnone", "-c", "-emit-llvm", "-x", "c", "-", "-o", "-"))
	other := here.compile(t, "other.c", "long other(void) { return 9; }")
	finish(t, here.run(t, bitcode, other, "-O1")).want(t, 0, "9 3\n")
	finish(t, here.run(t, bitcode, other, "-passes=loop-extract")).want(t, 0, "9 0\n")

	cmd := here.run(t, bitcode, other)
	cmd.Env = []string{"PATH=" + t.TempDir()}
	finish(t, cmd).want(t, 0, "9 3\n")
	cmd = here.run(t, "--llvm", bitcode, other)
	cmd.Env = []string{"PATH=" + t.TempDir()}
	finish(t, cmd).want(t, 1, "", "llc", "clang", "install")
	finish(t, here.run(t, write(t, "bad.ll", []byte("define i32 @main() {\n  ret i64 0\n}\n")))).want(t, 1, "", "bad.ll:2:")
}

func TestRustCatchesAPanic(t *testing.T) {
	source := write(t, "lib.rs", []byte(`
		thread_local!(static NAME: String = String::from("local"));
		extern "C-unwind" { fn through_c(f: extern "C-unwind" fn()); }
		extern "C-unwind" fn fail() { panic!("on purpose") }
		#[no_mangle] pub extern "C" fn attempt() {
			let caught = std::panic::catch_unwind(|| unsafe { through_c(fail) }).is_err();
			let name = std::thread::spawn(|| NAME.with(|n| n.clone())).join().unwrap();
			println!("caught {} {}", caught, name);
		}`))
	testenv.Run(t, nil, "rustc", "--crate-type=staticlib", "--edition=2021", "-O", source, "-o", source+".a")
	main := here.compile(t, "main.c", "void attempt(void); volatile int after; void through_c(void (*f)(void)) { f(); after++; } int main(void) { attempt(); return after; }", "-fexceptions")
	finish(t, here.run(t, main, source+".a")).want(t, 0, "caught true local\n", "on purpose")
}
