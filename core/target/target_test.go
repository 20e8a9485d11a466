package target_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/testenv"
)

func Example() {
	t := target.Parse("x86_64-unknown-linux-gnu")
	features, _ := t.CPU("x86-64-v2")
	fmt.Println(t.Arch, features.Has(target.POPCNT), t.Apply(features, "+bmi2,-ssse3"))
	// Output: x86_64 true +sse,+sse2,+sse3,+bmi2,+popcnt,+cx16,+crc32
}

func TestCPUsHaveClangsFeatures(t *testing.T) {
	for triple, flag := range map[string]string{"x86_64-linux-gnu": "-march=", "aarch64-linux-gnu": "-mcpu=", "wasm32-wasi": "-mcpu="} {
		parsed := target.Parse(triple)
		for _, cpu := range parsed.CPUs() {
			if cpu == "generic" && parsed.Arch == target.X86_64 {
				continue // which only llc takes
			}
			out := testenv.Run(t, []byte("void f() {}"), "clang-22", "--target="+triple, flag+cpu, "-xc", "-", "-S", "-emit-llvm", "-o", "-")
			var want target.Features
			if list := regexp.MustCompile(`"target-features"="(.*?)"`).FindSubmatch(out); list != nil {
				want = parsed.Apply(0, string(list[1]))
			}
			if got, err := parsed.CPU(cpu); got != want || err != nil {
				t.Errorf("%s has %v, %v; clang gives it %v", cpu, got, err, want)
			}
		}
	}
	if _, err := target.Parse("aarch64").CPU("haswell"); !strings.Contains(fmt.Sprint(err), "cortex-a53") {
		t.Errorf("an unknown CPU gives %v", err)
	}
}

func TestTailCalls(t *testing.T) {
	for triple, want := range map[string]bool{
		"": true, "i686-linux-gnu": true, "armv5te-linux-gnueabi": true, "thumbv7em-none-eabi": true, "thumbv6t2-none-eabi": true,
		"thumbv6m-none-eabi": false, "armv6m-none-eabi": false, "wasm32-wasi": false, "powerpc64le-linux-gnu": false,
	} {
		if got := target.Parse(triple).HasTailCalls(0); got != want {
			t.Errorf("%q: %v", triple, got)
		}
	}
	if wasm := target.Parse("wasm32"); !wasm.HasTailCalls(wasm.Apply(0, "+tail-call")) {
		t.Error("WebAssembly has tail calls with +tail-call")
	}
}

func TestCanRun(t *testing.T) {
	for code, want := range map[string]bool{
		"": true, "x86_64": true, "amd64-pc-linux-musl": true, "x86_64-unknown-none-elf": true, "x86_64-unknown-freebsd": false,
		"x86_64-apple-macosx14": false, "x86_64-w64-mingw32": false, "x86_64-linux-gnux32": false, "aarch64-linux-gnu": false,
	} {
		if got := target.OfGo("linux", "amd64").CanRun(target.Parse(code)); got != want {
			t.Errorf("%q: %v", code, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("thumbv8m.base-none-eabihf", "+neon,,-")
	f.Fuzz(func(t *testing.T, triple, features string) {
		parsed := target.Parse(triple)
		parsed.HasTailCalls(parsed.Apply(parsed.Baseline(), features))
		if possible, _ := parsed.PossibleLayouts(""); parsed.String() != triple || !parsed.CanRun(parsed) || len(possible) < 2 {
			t.Errorf("%q gives %+v, with the layouts %q", triple, parsed, possible)
		}
	})
}
