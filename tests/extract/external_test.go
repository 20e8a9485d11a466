package extract

import (
	"bytes"
	"debug/elf"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

var corpus = flag.String("corpus", "", "a folder of modules with a cases.tsv")

func rowsOf(t *testing.T, path string) (rows [][]string) {
	for line := range strings.Lines(string(readFile(t, path))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows[1:]
}

func TestLLVMsExtractionTests(t *testing.T) {
	external, folder := testenv.External(t, "llvm-tests"), t.TempDir()
	testenv.Run(t, nil, "tar", "-C", folder, "-xf", filepath.Join(external, "tests.tar.xz"))
	for _, row := range rowsOf(t, filepath.Join(external, "verdicts.tsv")) {
		if row[1] != "accepts" || !strings.Contains(row[0], "Extractor/") && !strings.Contains(row[0], "HotColdSplit/") {
			continue
		}
		t.Run(filepath.Base(row[0]), func(t *testing.T) {
			t.Parallel()
			source := readFile(t, filepath.Join(folder, row[0]))
			for _, c := range changes {
				if m := load(t, source); c.apply(t, m) > 0 {
					verified(t, m)
				}
			}
		})
	}
}

func needCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
}

func TestCorpus(t *testing.T) {
	needCorpus(t)
	for _, row := range rowsOf(t, filepath.Join(*corpus, "cases.tsv")) {
		name, runnable, link := row[0], row[3] == "yes", row[4]
		for _, c := range changes {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				m := load(t, readFile(t, filepath.Join(*corpus, name+".ll")))
				if c.apply(t, m); runnable {
					expectOutput(t, m, link, string(readFile(t, filepath.Join(*corpus, name+".expected"))))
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

func TestHotBytes(t *testing.T) {
	needCorpus(t)
	ours, theirs := 0, 0
	for _, name := range []string{"pg-executor", "pg-numeric", "json-22-O2g", "rust-words-lto"} {
		source := readFile(t, filepath.Join(*corpus, name+".ll"))
		m := load(t, source)
		passes("hotcoldsplit").apply(t, m)
		before, after := sizeOf(t, source), sizeOf(t, write(t, m, tenon.Text))
		peer := sizeOf(t, testenv.Run(t, source, "opt-22", "-S", "-passes=hotcoldsplit"))
		growth := 100 * float64(after.all-before.all) / float64(before.all)
		t.Logf("%s: of %d hot bytes, Tenon takes out %d and LLVM %d; all code grows by %.1f%%", name, before.hot, before.hot-after.hot, before.hot-peer.hot, growth)
		if ours, theirs = ours+before.hot-after.hot, theirs+before.hot-peer.hot; growth > 3 {
			t.Errorf("%s grows by more than 3%%", name)
		}
	}
	if 2*ours < 3*theirs {
		t.Errorf("Tenon takes out %d bytes, less than 1.5 times LLVM's %d", ours, theirs)
	}
}
