package stress

import (
	"bytes"
	"flag"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
	"github.com/tenon/tenon/tests/internal/ircorpus"
)

var orders = flag.Int("orders", 0, "run every program in this many orders; 0 runs a few programs in one")

func expectOutputInAnyOrder(t *testing.T, source, want []byte, flags ...string) {
	t.Helper()
	name := fnv.New64()
	_, _ = name.Write([]byte(t.Name()))
	for order := range max(1, *orders) {
		pipeline := strings.Join(shuffledPasses(rand.New(rand.NewPCG(name.Sum64(), uint64(order)))), ",")
		var lowered bytes.Buffer
		m, err := tenon.Read("in.ll", source, tenon.Options{})
		if err == nil {
			_, err = tenon.Opt(m, pipeline, tenon.OptOptions{VerifyEach: true})
		}
		if err == nil {
			err = tenon.Write(&lowered, m, tenon.Bitcode, tenon.Options{})
		}
		if err != nil {
			t.Fatalf("-passes=%s: %v", pipeline, err)
		}
		program := filepath.Join(t.TempDir(), "program")
		testenv.Run(t, lowered.Bytes(), "clang++-22", append([]string{"-w", "-x", "ir", "-", "-o", program}, flags...)...)
		if got := testenv.Run(t, nil, program); !bytes.Equal(got, want) {
			t.Fatalf("-passes=%s printed\n%.2000s\nwant\n%.2000s", pipeline, got, want)
		}
	}
}

func TestCoroutineProgramsSurviveAllPassesInAnyOrder(t *testing.T) {
	const folder = "../coro/testdata/programs/"
	files := readAll(t, folder+"*")
	for n, file := range slices.Sorted(maps.Keys(files)) {
		name, extension, _ := strings.Cut(file, ".")
		if extension != "cpp" && extension != "ll" || *orders == 0 && n%5 != 4 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			source := files[file]
			if extension == "cpp" {
				testenv.Need(t, "clang++-22")
				testenv.Need(t, "opt-22")
				var err error
				if source, err = [...]corogen.Form{"raw", "opt", "rawg"}[n%3].Compile(t.Context(), 22, folder+file); err != nil {
					t.Fatal(err)
				}
			}
			expectOutputInAnyOrder(t, source, files[name+".expected"], "-pthread")
		})
	}
}

func TestCorpusSurvivesAllPassesInAnyOrder(t *testing.T) {
	for _, c := range ircorpus.Cases(t) {
		if c.Runnable {
			t.Run(c.Name, func(t *testing.T) {
				bitcode, expected := c.Load(t)
				expectOutputInAnyOrder(t, bitcode, expected, c.Link...)
			})
		}
	}
}
