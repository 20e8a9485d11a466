package roundtrip

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/tsv"
)

func unpack(t *testing.T, archive string) string {
	t.Helper()
	folder := t.TempDir()
	testenv.Run(t, nil, "tar", "-C", folder, "-xf", archive)
	return folder
}

// TestLLVMsOwnTests takes the files that opt-22 accepts. Tenon may refuse a few, and may change none.
func TestLLVMsOwnTests(t *testing.T) {
	corpus := testenv.External(t, "llvm-tests")
	folder := unpack(t, filepath.Join(corpus, "tests.tar.xz"))
	var tried, refused atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d files tried, %d refused", tried.Load(), refused.Load())
		if 100*refused.Load() > 3*tried.Load() {
			t.Error("more than 3% are refused")
		}
	})
	rows, err := tsv.Read(filepath.Join(corpus, "verdicts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		path := row["path"]
		if row["opt22"] != "accepts" || !sampled(path, 12) {
			continue
		}
		t.Run(strings.TrimPrefix(path, "llvm/test/"), func(t *testing.T) {
			t.Parallel()
			source := readFile(t, filepath.Join(folder, path))
			tried.Add(1)
			got, err := convert(source, 1)
			if err != nil {
				refused.Add(1)
				t.Logf("refused: %v", err)
				return
			}
			want, err := printed(t, source)
			if err != nil {
				t.Logf("there is nothing to compare with, as LLVM accepts this file only while it merges debug types: %v", err)
				return
			}
			j := &judge{t: t, release: ir.DefaultVersion, want: want}
			j.check("text to text", got.text)
			j.check("text to bitcode to text", mustConvert(t, got.bitcode).text)

			// LLVM itself upgrades some things only in bitcode, and loses others there.
			theirs, err := llvm(t, source, "opt-22", "-disable-debug-info-type-map", "-f")
			if err != nil {
				// opt assembles a module's assembly to list its symbols.
				theirs, err = llvm(t, source, "llvm-as-22")
			}
			if err != nil {
				t.Fatal(err)
			}
			j = newJudge(t, theirs, ir.DefaultVersion)
			j.check("bitcode to bitcode", mustConvert(t, theirs).bitcode)
			if m, _ := parse(source, 1); m.Dialect.Version < ir.VersionDebugRecords && j.compare(got.bitcode) != nil {
				// LLVM 22 also skips a field in the records of older releases, so the module's own must write the reference.
				j = newJudge(t, testenv.Run(t, got.text, tool("llvm-as", m.Dialect.Version)), m.Dialect.Version)
			}
			j.check("text to bitcode", got.bitcode)
		})
	}
}

func TestJuliasModules(t *testing.T) {
	// Julia 1.12 has LLVM 18, whose text LLVM 19 reads.
	for archive, release := range map[string]int{"ir-1.10": 15, "ir-1.12": 19} {
		folder := unpack(t, filepath.Join(testenv.External(t, "julia"), archive+".tar.xz"))
		paths, err := filepath.Glob(filepath.Join(folder, "*", "*.ll"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s holds no modules (error: %v)", archive, err)
		}
		for _, path := range paths {
			name := archive + strings.TrimPrefix(path, folder)
			if !sampled(name, 100) {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				source := readFile(t, path)
				checkAllDirections(t, source, testenv.Run(t, source, tool("llvm-as", release)), release)
			})
		}
	}
}
