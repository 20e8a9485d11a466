package llvmsuite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
)

// judge calls the parser and the verifier themselves, so that a panic is not turned into a refusal.
func judge(t *testing.T, path string) (verdict string, parsed bool, problem error) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := text.Parse(filepath.Base(path), source, text.Options{})
	if err != nil {
		return "rejects", false, err
	}
	problems := verify.Module(m, verify.Options{})
	if strings.Contains(problems.Error(), "runtime error") {
		t.Errorf("the verifier panicked: %v", problems)
	}
	switch {
	case problems.Err() != nil:
		return "rejects", true, problems
	case len(problems) > 0:
		return "warns", true, problems
	}
	return "accepts", true, nil
}

// expected returns the verdict that a row of verdicts.tsv asks for.
func expected(row []string) string {
	verdict, withVoidCoroEnd, message := row[1], row[2], row[4]
	switch {
	case withVoidCoroEnd != "-" && strings.Contains(message, "Intrinsic has incorrect return type"):
		return "valid LLVM 21"
	case verdict == "syntax" || verdict == "invalid":
		return "rejects"
	}
	return verdict
}

func TestVerdicts(t *testing.T) {
	corpus, folder := testenv.External(t, "llvm-tests"), t.TempDir()
	testenv.Run(t, nil, "tar", "-C", folder, "-xf", filepath.Join(corpus, "tests.tar.xz"))
	table, err := os.ReadFile(filepath.Join(corpus, "verdicts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	total, agreed := map[string]int{}, map[string]int{}
	for _, line := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		row := strings.Split(line, "\t")
		want := expected(row)
		total[want]++
		switch got, parsed, problem := judge(t, filepath.Join(folder, row[0])); {
		case got == want || want == "valid LLVM 21" && got != "rejects":
			agreed[want]++
		case got == "rejects" && parsed:
			t.Errorf("%s: opt's verdict is %q, but the verifier says: %v", row[0], want, problem)
		default:
			t.Logf("%s: opt %s, Tenon %s: %v", row[0], want, got, problem)
		}
	}
	for verdict, percent := range map[string]int{"accepts": 97, "warns": 85, "rejects": 90, "valid LLVM 21": 100} {
		t.Logf("%s: %d of %d", verdict, agreed[verdict], total[verdict])
		if total[verdict] == 0 || 100*agreed[verdict] < percent*total[verdict] {
			t.Errorf("Tenon agrees on fewer than %d%% of the files with the verdict %q", percent, verdict)
		}
	}
}
