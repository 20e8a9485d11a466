package roundtrip

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
)

var all = flag.Bool("all", false, "run every case, and not a sample")

// sampled reports whether a case is among the one in n that run without -all.
func sampled(name string, n uint32) bool { return *all || crc32.ChecksumIEEE([]byte(name))%n == 0 }

func tool(name string, release int) string { return name + "-" + strconv.Itoa(release) }

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(data []byte, jobs int) (*ir.Module, error) {
	if bitcode.Is(data) {
		return bitcode.Parse("input", data, bitcode.Options{Jobs: jobs})
	}
	return text.Parse("input", data, text.Options{Jobs: jobs})
}

// An output is a module in both forms.
type output struct{ text, bitcode []byte }

// convert reads, verifies and writes a module. A warning counts as an error.
func convert(data []byte, jobs int) (output, error) {
	m, err := parse(data, jobs)
	if err != nil {
		return output{}, err
	}
	if found := verify.Module(m, verify.Options{Jobs: jobs}); len(found) > 0 {
		return output{}, found
	}
	var asText, asBitcode bytes.Buffer
	if err := text.Write(&asText, m, text.Options{Jobs: jobs}); err != nil {
		return output{}, err
	}
	err = bitcode.Write(&asBitcode, m, bitcode.Options{Jobs: jobs})
	return output{asText.Bytes(), asBitcode.Bytes()}, err
}

// mustConvert also checks that the number of cores makes no difference.
func mustConvert(t *testing.T, data []byte) output {
	t.Helper()
	one, err := convert(data, 1)
	if err != nil {
		t.Fatal(err)
	}
	if many, err := convert(data, 5); err != nil || !bytes.Equal(one.text, many.text) || !bytes.Equal(one.bitcode, many.bitcode) {
		t.Fatalf("five jobs do not give what one gives (error: %v)", err)
	}
	return one
}

var noBackEnd = regexp.MustCompile(`.*WARNING: failed to create target machine.*\n`)

// llvm runs a program as a filter. Anything that it has to say is an error, as broken debug info is only a warning to it.
func llvm(t *testing.T, input []byte, program string, args ...string) ([]byte, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, program), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil || len(noBackEnd.ReplaceAll(stderr.Bytes(), nil)) > 0 {
		return nil, errors.Join(fmt.Errorf("%s: %.600s", program, &stderr), err)
	}
	return stdout.Bytes(), nil
}

var intrinsicDeclaration = regexp.MustCompile(`^declare [^@]*@llvm\.`)

// printed returns LLVM 22's text of a module.
func printed(t *testing.T, module []byte, flags ...string) ([]byte, error) {
	t.Helper()
	out, err := llvm(t, module, "opt-22", append(flags, "-S", "-disable-debug-info-type-map")...)
	// The order within a "preds" comment is the order of a use list.
	kept := make([]byte, 0, len(out))
	for line := range bytes.Lines(out) {
		if label, _, found := bytes.Cut(line, []byte("; preds = ")); found && line[0] != ' ' && bytes.HasSuffix(bytes.TrimSpace(label), []byte(":")) {
			line = append(bytes.TrimRight(label, " "), '\n')
		}
		kept = append(kept, line...)
	}
	return kept, err
}

// normalForm takes what printed returns. Two modules are the same if their normal forms are.
func normalForm(t *testing.T, module []byte) ([]byte, error) {
	t.Helper()
	// Upgrading an old intrinsic moves its declaration, so these go last, in order of name.
	var lines, intrinsics [][]byte
	for line := range bytes.Lines(module) {
		if line[0] == 'd' && intrinsicDeclaration.Match(line) {
			intrinsics = append(intrinsics, line)
		} else {
			lines = append(lines, line)
		}
	}
	name := func(line []byte) []byte { return line[bytes.IndexByte(line, '@'):] }
	slices.SortFunc(intrinsics, func(a, b []byte) int { return bytes.Compare(name(a), name(b)) })
	return printed(t, bytes.Join(append(lines, intrinsics...), nil), "-disable-verify")
}

func firstDifference(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	gotLines, wantLines := bytes.Split(got, []byte("\n")), bytes.Split(want, []byte("\n"))
	for i := range min(len(gotLines), len(wantLines)) {
		if !bytes.Equal(gotLines[i], wantLines[i]) {
			return fmt.Errorf("line %d is\n\t%.400s\nand should be\n\t%.400s", i+1, gotLines[i], wantLines[i])
		}
	}
	return fmt.Errorf("it has %d lines, and should have %d", len(gotLines), len(wantLines))
}

// A judge compares modules with one that a release of LLVM wrote.
type judge struct {
	t       *testing.T
	release int // that must read what Tenon writes
	want    []byte
	passed  [][]byte
}

func newJudge(t *testing.T, reference []byte, release int) *judge {
	t.Helper()
	want, err := printed(t, reference)
	if err != nil {
		t.Fatalf("LLVM does not read the reference: %v", err)
	}
	return &judge{t: t, release: release, want: want}
}

func (j *judge) check(direction string, module []byte) {
	j.t.Helper()
	if slices.ContainsFunc(j.passed, func(other []byte) bool { return bytes.Equal(other, module) }) {
		return
	}
	if err := j.compare(module); err != nil {
		j.t.Errorf("%s: %v", direction, err)
		return
	}
	j.passed = append(j.passed, module)
}

func (j *judge) compare(module []byte) (err error) {
	// The normal form upgrades what it reads, so an older release has to see the module first.
	switch {
	case j.release == ir.DefaultVersion:
	case bitcode.Is(module):
		_, err = llvm(j.t, module, tool("opt", j.release), "-disable-output")
	default:
		module, err = llvm(j.t, module, tool("llvm-as", j.release))
	}
	if err != nil {
		return err
	}
	got, err := printed(j.t, module)
	if err != nil || bytes.Equal(got, j.want) {
		return err
	}
	if got, err = normalForm(j.t, got); err != nil {
		return err
	}
	want, err := normalForm(j.t, j.want)
	if err != nil {
		return err
	}
	return firstDifference(got, want)
}

// checkAllDirections takes the two forms that one release of LLVM wrote of a module.
func checkAllDirections(t *testing.T, asText, asBitcode []byte, release int) (fromText output) {
	t.Helper()
	j := newJudge(t, asBitcode, max(release, ir.OldestVersion))
	fromText, fromBitcode := mustConvert(t, asText), mustConvert(t, asBitcode)
	j.check("text to text", fromText.text)
	j.check("text to bitcode", fromText.bitcode)
	j.check("bitcode to text", fromBitcode.text)
	j.check("bitcode to bitcode", fromBitcode.bitcode)
	j.check("text to bitcode to text", mustConvert(t, fromText.bitcode).text)
	return fromText
}
