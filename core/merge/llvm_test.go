package merge_test

import (
	"bytes"
	"flag"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

var folder = flag.String("folder", "", "also join all bitcode in this `folder`, such as PostgreSQL's, and compare with llvm-link")

func compareWithLLVM(t *testing.T, sources ...string) {
	t.Helper()
	dir, args := t.TempDir(), []string{"-o", "-"}
	for n, source := range sources {
		args = append(args, filepath.Join(dir, fmt.Sprint(n)))
		if err := os.WriteFile(args[len(args)-1], []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, joined, found := joinToBoth(t, sources...)
	if len(found) > 0 {
		t.Fatal(found)
	}
	got, want := entities(t, []byte(joined)), entities(t, testenv.Run(t, nil, "llvm-link-22", args...))
	report := func(what string, have, other map[uint64][]string) {
		shown := 0
		for hash, list := range have {
			if len(list) > len(other[hash]) && shown < 5 {
				t.Errorf("%s:\n%.1500s", what, list[0])
				shown++
			}
		}
	}
	report("llvm-link does not have", got, want)
	report("only llvm-link has", want, got)
}

var (
	renamable = regexp.MustCompile(`^(@\S+) = (?:private|internal) |^define (?:private|internal) [^@]*(@[^(]+)|^([!%]\S+) = (?:distinct |!\{|!DI|type )|^attributes (#\d+)`)
	seed      = maphash.MakeSeed()
	// LLVM 22 leaves these unused declarations behind when it reads older bitcode that has lifetime markers.
	leftByUpgrade = regexp.MustCompile(`^declare void @llvm\.lifetime\.(start|end)\.i64\(i64\)$`)
)

// entities returns each top-level entity of a module as LLVM prints it, under a hash that does not depend on
// order, or on the names of locals, types, nodes and attribute groups. Those count by what they stand for.
func entities(t *testing.T, module []byte) map[uint64][]string {
	var texts []string
	printed := string(testenv.Run(t, module, "opt-22", "-S", "-disable-debug-info-type-map"))
	for rest := printed; rest != ""; {
		end := "\n"
		if strings.HasPrefix(rest, "define ") {
			end = "\n}\n"
		}
		var entity string
		if entity, rest, _ = strings.Cut(rest, end); entity != "" && entity[0] != ';' && !leftByUpgrade.MatchString(entity) {
			texts = append(texts, entity)
		}
	}
	index := map[string]int{}
	for n, entity := range texts {
		header, _, _ := strings.Cut(entity, "\n")
		if match := renamable.FindStringSubmatch(header); match != nil {
			if name := strings.Join(match[1:], ""); name[0] != '!' || name[1] <= '9' {
				index[name] = n
			}
		}
	}
	hashes, references := make([]uint64, len(texts)), make([][]int, len(texts))
	for n, entity := range texts {
		hashes[n], references[n] = split(entity, index)
	}
	const depth = 8
	for range depth {
		next := slices.Clone(hashes)
		for n := range next {
			for _, other := range references[n] {
				next[n] = maphash.Comparable(seed, [2]uint64{next[n], hashes[other]})
			}
		}
		hashes = next
	}
	byHash := map[uint64][]string{}
	for n, hash := range hashes {
		byHash[hash] = append(byHash[hash], texts[n])
	}
	return byHash
}

// split returns the hash of an entity's text without its comments and the names in index, and the entities that it names.
func split(entity string, index map[string]int) (hash uint64, references []int) {
	var h maphash.Hash
	h.SetSeed(seed)
	for line := range strings.Lines(entity) {
		line, _, _ = strings.Cut(line, "; preds = ")
		for line != "" {
			start := strings.IndexAny(line, `@%!#"`)
			if start < 0 {
				h.WriteString(line)
				break
			}
			end := start + 1
			if line[start] == '"' {
				end += 1 + strings.IndexByte(line[end:], '"')
			} else if strings.HasPrefix(line[end:], `"`) {
				end += 2 + strings.IndexByte(line[end+1:], '"')
			}
			for end < len(line) && !strings.ContainsRune(" ,()[]{}<>\n", rune(line[end])) {
				end++
			}
			if n, ok := index[line[start:end]]; ok {
				h.WriteString(line[:start])
				references = append(references, n)
			} else {
				h.WriteString(line[:end])
			}
			line = line[end:]
		}
	}
	return h.Sum64(), references
}

func compile(t *testing.T, release int, source, flags string) string {
	t.Helper()
	args := strings.Fields("-std=c++17 -c -emit-llvm -o - testdata/" + source + " " + flags)
	return string(testenv.Run(t, nil, fmt.Sprint("clang++-", release), args...))
}

func TestJoinsCompiledCodeAsLLVMLinkDoes(t *testing.T) {
	for _, flags := range []string{"-O0", "-O2"} {
		compareWithLLVM(t, compile(t, 22, "main.cpp", flags), compile(t, 22, "shapes.cpp", flags))
	}
}

func TestMixedReleasesRun(t *testing.T) {
	for _, older := range []int{14, 19, 22} {
		joined, found := join(t, compile(t, older, "main.cpp", "-O1 -g -gdwarf-5"), compile(t, 22, "shapes.cpp", "-O1 -g"))
		if len(found) > 0 {
			t.Fatal(found)
		}
		if n := strings.Count(joined, `identifier: "_ZTS5Shape"`); n != 1 {
			t.Errorf("with clang %d: the class Shape is described %d times", older, n)
		}
		program := filepath.Join(t.TempDir(), "program")
		link := exec.CommandContext(t.Context(), testenv.Need(t, "clang++-22"), "-Werror", "-x", "ir", "-", "-o", program)
		link.Stdin = strings.NewReader(joined)
		if out, err := link.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("with clang %d: %s (error: %v)", older, out, err)
		}
		if got := testenv.Run(t, nil, program); !bytes.Equal(got, []byte("25 1 2 main shapes\n")) {
			t.Errorf("with clang %d: the program prints %q", older, got)
		}
	}
}

func TestGivenFolder(t *testing.T) {
	if *folder == "" {
		return
	}
	var sources []string
	err := filepath.WalkDir(*folder, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".bc") {
			var data []byte
			data, err = os.ReadFile(path)
			sources = append(sources, string(data))
		}
		return err
	})
	if err != nil || len(sources) == 0 {
		t.Fatalf("%s holds no bitcode (error: %v)", *folder, err)
	}
	compareWithLLVM(t, sources...)
}
