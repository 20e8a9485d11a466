package extract

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/ircorpus"
)

func TestLLVMsExtractionTests(t *testing.T) {
	external, folder := testenv.External(t, "llvm-tests"), t.TempDir()
	testenv.Run(t, nil, "tar", "-C", folder, "-xf", filepath.Join(external, "tests.tar.xz"))
	for _, row := range ircorpus.Table(t, filepath.Join(external, "verdicts.tsv")) {
		if row["opt22"] != "accepts" || !strings.Contains(row["path"], "Extractor/") && !strings.Contains(row["path"], "HotColdSplit/") {
			continue
		}
		t.Run(filepath.Base(row["path"]), func(t *testing.T) {
			t.Parallel()
			source := readFile(t, filepath.Join(folder, row["path"]))
			for _, c := range changes {
				if m := load(t, source); c.apply(t, m) > 0 {
					verified(t, m)
				}
			}
		})
	}
}

func TestCorpus(t *testing.T) {
	for _, module := range ircorpus.Cases(t) {
		for _, c := range changes {
			t.Run(module.Name+"/"+c.name, func(t *testing.T) {
				bitcode, expected := module.Load(t)
				m := load(t, bitcode)
				if c.apply(t, m); module.Runnable {
					expectOutput(t, m, strings.Join(module.Link, " "), string(expected))
				} else {
					verified(t, m)
				}
			})
		}
	}
}

// codeSize is bytes of machine code: outside the sections for cold functions, and in all.
type codeSize struct{ hot, all int }

func sizeOf(t *testing.T, module []byte) (size codeSize) {
	t.Helper()
	object, err := elf.NewFile(bytes.NewReader(
		testenv.Run(t, module, "llc-22", "-O2", "-function-sections", "-relocation-model=pic", "-filetype=obj", "-o", "-")))
	check(t, err)
	for _, section := range object.Sections {
		if strings.HasPrefix(section.Name, ".text") {
			if size.all += int(section.Size); !strings.HasPrefix(section.Name, ".text.unlikely.") {
				size.hot += int(section.Size)
			}
		}
	}
	return size
}

// TestHotBytes is for optimised x86-64 modules, such as those that packages.sh builds.
func TestHotBytes(t *testing.T) {
	if !ircorpus.Whole() {
		t.Skip("needs -corpus")
	}
	ours, theirs := 0, 0
	for _, module := range ircorpus.Cases(t) {
		t.Run(module.Name, func(t *testing.T) {
			source, _ := module.Load(t)
			m := load(t, source)
			passes("hotcoldsplit").apply(t, m)
			before, after := sizeOf(t, source), sizeOf(t, write(t, m, tenon.Text))
			peer := sizeOf(t, testenv.Run(t, source, "opt-22", "-S", "-passes=hotcoldsplit"))
			growth := 100 * float64(after.all-before.all) / float64(before.all)
			t.Logf("of %d hot bytes, Tenon takes out %d and LLVM %d; all code grows by %.1f%%", before.hot, before.hot-after.hot, before.hot-peer.hot, growth)
			if ours, theirs = ours+before.hot-after.hot, theirs+before.hot-peer.hot; growth > 3 {
				t.Error("that is more than 3%")
			}
		})
	}
	if 2*ours < 3*theirs {
		t.Errorf("Tenon takes out %d bytes, less than 1.5 times LLVM's %d", ours, theirs)
	}
}
