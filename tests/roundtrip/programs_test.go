package roundtrip

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

var languages = flag.Bool("languages", false, "run programs in Zig, D, Fortran and Rust; needs zig, ldc2, flang and rustc")

// A build is two shell commands: one makes in.bc of $SOURCE, and one makes the program a.out of in.bc.
type build struct{ source, compile, link string }

const (
	zigCompile  = "zig build-exe $SOURCE -fllvm -lc -target x86_64-linux-gnu -femit-llvm-bc=in.bc -fno-emit-bin -O "
	rustCompile = "rustc --edition 2021 $SOURCE -Clto=fat -Ccodegen-units=1 --emit llvm-bc=in.bc,link "
	zigLink     = "zig cc -w -target x86_64-linux-gnu in.bc -o a.out"
	ldcLink     = "llc-19 -O0 -relocation-model=pic -filetype=obj in.bc && ldc2 in.o -of a.out"
	rustLink    = "clang-23 --no-default-config -w in.bc -lgcc_s -o a.out"
)

var builds = map[string]build{
	"Zig Debug":       {"words.zig", zigCompile + "Debug", zigLink},
	"Zig ReleaseFast": {"words.zig", zigCompile + "ReleaseFast", zigLink},
	"LDC -g":          {"shapes.d", "ldc2 $SOURCE -g --output-bc -c -of in.bc", ldcLink},
	"LDC -O":          {"shapes.d", "ldc2 $SOURCE -O --output-bc -c -of in.bc", ldcLink},
	"flang -g":        {"heat.f90", "flang $SOURCE -g -emit-llvm -c -o in.bc", "flang in.bc -o a.out"},
	"flang -O2":       {"heat.f90", "flang $SOURCE -O2 -emit-llvm -c -o in.bc", "flang in.bc -o a.out"},
	"rustc -g":        {"tasks.rs", rustCompile + "-g", rustLink},
	"rustc -O":        {"tasks.rs", rustCompile + "-O", rustLink},
}

// transform returns the bitcode of a module after a pipeline. A warning counts as an error.
func transform(t *testing.T, module []byte, pipeline string) []byte {
	t.Helper()
	m, err := parse(module, 0)
	if err != nil {
		t.Fatal(err)
	}
	if report, err := tenon.Opt(m, pipeline, tenon.OptOptions{VerifyEach: true}); err != nil || len(report.Warnings) > 0 {
		t.Fatalf("%s: %v %v", pipeline, err, report.Warnings)
	}
	var out bytes.Buffer
	if err := tenon.Write(&out, m, tenon.Bitcode, tenon.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// run links a module with a shell command, and returns what the program prints.
func run(t *testing.T, module []byte, link string) []byte {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "in.bc"), module, 0o666); err != nil {
		t.Fatal(err)
	}
	return testenv.Run(t, nil, "sh", "-c", `cd "$0" && `+link+" && ./a.out", folder)
}

func TestOtherLanguages(t *testing.T) {
	if !*languages {
		return
	}
	for name, b := range builds {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, strings.Fields(b.compile)[0])
			folder := t.TempDir()
			testenv.Run(t, nil, "sh", "-c", `cp "testdata/programs/$1" "$0" && cd "$0" && SOURCE=$1 && `+b.compile, folder, b.source)
			original := readFile(t, filepath.Join(folder, "in.bc"))
			want := run(t, original, b.link)
			if len(want) == 0 {
				t.Fatal("the program prints nothing")
			}
			throughText := mustConvert(t, mustConvert(t, original).text).bitcode
			for _, pipeline := range []string{"", "coro,mem2reg,simplifycfg,dce,alloc-opt,heap-to-stack,hotcoldsplit,loop-extract", "internalize,default<O1>"} {
				t.Run(pipeline, func(t *testing.T) {
					if got := run(t, transform(t, throughText, pipeline), b.link); !bytes.Equal(got, want) {
						t.Errorf("the program prints\n%s\nand should print\n%s", got, want)
					}
				})
			}
		})
	}
}

// TestCorpusFromClang23 takes C and C++ programs in all directions, and runs the coroutines that Tenon has lowered.
func TestCorpusFromClang23(t *testing.T) {
	plain, _ := filepath.Glob(filepath.Join(testenv.External(t, "ir"), "src", "*.c*"))
	coroutines, _ := filepath.Glob(filepath.Join(testenv.External(t, "coro"), "*.cpp"))
	if len(plain) == 0 || len(coroutines) == 0 {
		t.Fatal("the corpus has no sources")
	}
	for _, source := range append(plain, coroutines...) {
		for _, flags := range []string{"-O0", "-O2", "-O2 -g"} {
			name := filepath.Base(source) + " " + flags
			if !sampled(name, 25) {
				continue
			}
			t.Run(name, func(t *testing.T) {
				args := append(strings.Fields("--no-default-config -idirafter /usr/include -w -c -emit-llvm -o - "+flags), source)
				if filepath.Ext(source) == ".cpp" {
					args = append(args, "-std=c++20")
				}
				expected, err := os.ReadFile(strings.TrimSuffix(source, ".cpp") + ".expected")
				if err != nil {
					checkWithClang23(t, testenv.Run(t, nil, "clang-23", args...))
					return
				}
				unsplit := testenv.Run(t, nil, "clang-23", append(args, "-Xclang", "-disable-llvm-passes")...)
				checkWithClang23(t, unsplit)
				if got := run(t, transform(t, unsplit, "coro"), "clang++-23 --no-default-config -w -pthread -static-libstdc++ in.bc"); !bytes.Equal(got, expected) {
					t.Errorf("the program prints\n%s\nand should print\n%s", got, expected)
				}
			})
		}
	}
}
