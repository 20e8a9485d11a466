package llvmsuite

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/tsv"
)

// judge calls the parser and the verifier themselves, so that a panic is not turned into a refusal.
func judge(t *testing.T, path string) (verdict string, problem error) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := text.Parse(filepath.Base(path), source, text.Options{})
	if err != nil {
		return "rejects", err
	}
	problems := verify.Module(m, verify.Options{})
	if strings.Contains(problems.Error(), "runtime error") {
		t.Errorf("the verifier panicked: %v", problems)
	}
	switch {
	case problems.Err() != nil:
		return "rejects", problems
	case len(problems) > 0:
		return "warns", problems
	}
	return "accepts", nil
}

// expected returns the verdict that a row of verdicts.tsv asks for.
func expected(row map[string]string) string {
	verdict, withVoidCoroEnd, message := row["opt22"], row["with_void_coro_end"], row["first_message"]
	switch {
	case withVoidCoroEnd != "-" && strings.Contains(message, "Intrinsic has incorrect return type"):
		return "valid LLVM 21"
	case verdict == "syntax" || verdict == "invalid":
		return "rejects"
	}
	return verdict
}

// unpack returns the folder of the corpus, and one with its files.
func unpack(t *testing.T) (corpus, folder string) {
	corpus, folder = testenv.External(t, "llvm-tests"), t.TempDir()
	testenv.Run(t, nil, "tar", "-C", folder, "-xf", filepath.Join(corpus, "tests.tar.xz"))
	return corpus, folder
}

func TestVerdicts(t *testing.T) {
	corpus, folder := unpack(t)
	rows, err := tsv.Read(filepath.Join(corpus, "verdicts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	unmet := maps.Clone(exceptions)
	for _, row := range rows {
		name, want := strings.TrimPrefix(row["path"], "llvm/test/"), expected(row)
		got, problem := judge(t, filepath.Join(folder, row["path"]))
		agrees := got == want || want == "valid LLVM 21" && got != "rejects"
		switch exception, known := exceptions[name]; {
		case known && got != exception.verdict:
			t.Errorf("%s: Tenon %s it, and is listed as one that it %s: %v", name, got, exception.verdict, problem)
		case !known && !agrees:
			t.Errorf("%s: opt %s, Tenon %s: %v", name, want, got, problem)
		}
		delete(unmet, name)
	}
	for name := range unmet {
		t.Errorf("%s is listed as an exception, but is not in the corpus", name)
	}
}

// An exception is Tenon's verdict on a file where opt 22 gives another, with the reason.
type exception struct{ verdict, reason string }

var (
	olderRelease   = exception{"accepts", "it is valid in an older release that Tenon reads"}
	summaryText    = exception{"accepts", "LLVM 22 fails on the text of a summary that LLVM 21 wrote; Tenon skips summaries"}
	targetRule     = exception{"accepts", "the rule is about an intrinsic of one target, which Tenon has no row for"}
	retainedBefore = exception{"accepts", "releases before 22 let a subprogram retain another's variables"}
)

var exceptions = map[string]exception{
	"Assembler/unsupported-constexprs.ll":          olderRelease,
	"Bitcode/constexpr-to-instr.ll":                olderRelease,
	"Bitcode/constexpr-to-instr-dups.ll":           olderRelease,
	"Transforms/Coroutines/coro-spill-suspend.ll":  olderRelease,
	"Assembler/index-value-order.ll":               summaryText,
	"Assembler/thinlto-summary.ll":                 summaryText,
	"Assembler/thinlto-vtable-summary.ll":          summaryText,
	"Verifier/AMDGPU/intrinsic-amdgpu-cs-chain.ll": targetRule,
	"Verifier/ARM/intrinsic-immarg.ll":             targetRule,
	"Verifier/NVPTX/fence-proxy.tensormap.ll":      targetRule,
	"Verifier/SystemZ/intrinsic-immarg.ll":         targetRule,

	"Transforms/CodeExtractor/PartialInlineDebug.ll": retainedBefore,
	"Transforms/HotColdSplit/transfer-debug-info.ll": retainedBefore,

	"Assembler/amdgcn-unreachable.ll":                      {"warns", "LLVM drops a malformed llvm.dbg.value without a word"},
	"Verifier/RemoveDI/invalid-dbg-declare-operands.ll":    {"rejects", "a call of llvm.dbg.declare lacks an operand"},
	"Bitcode/Inputs/thinlto-function-summary-callgraph.ll": {"rejects", "it uses an undefined attribute group, as a file that was cut short does"},
}
