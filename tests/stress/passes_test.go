package stress

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

var variants = flag.Int("variants", 40, "how many changed copies of each module to try")

// shuffledPasses returns every pass once, in a random order.
func shuffledPasses(random *rand.Rand) []string {
	names := []string{"coro<elide>", "loop-extract<single>", "default<O1>"}
	for _, p := range tenon.Passes().Passes() {
		if p.Name != "default" { // which needs a level
			names = append(names, p.Name)
		}
	}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

var (
	localName = regexp.MustCompile(`%[\w.]+`)
	constant  = regexp.MustCompile(`\b(true|false|null|\d\d?)\b`)
)

// edit changes one line of a function, in a way that often leaves the module valid.
func edit(lines []string, random *rand.Rand) []string {
	at := random.IntN(len(lines))
	for tries := 0; tries < 50 && !strings.HasPrefix(lines[at], "  "); tries++ {
		at = random.IntN(len(lines))
	}
	line, near := lines[at], min(max(at+random.IntN(21)-10, 0), len(lines)-1)
	replaceOne := func(pattern *regexp.Regexp, with []string) {
		if places := pattern.FindAllStringIndex(line, -1); len(places) > 0 && len(with) > 0 {
			place := places[random.IntN(len(places))]
			lines[at] = line[:place[0]] + with[random.IntN(len(with))] + line[place[1]:]
		}
	}
	switch random.IntN(6) {
	case 0:
		return slices.Delete(lines, at, at+1)
	case 1:
		return slices.Insert(lines, near, line)
	case 2:
		return slices.Insert(slices.Delete(lines, at, at+1), near, line)
	case 3:
		replaceOne(constant, []string{"true", "false", "0", "1", "2", "64", "poison", "null"})
	default:
		replaceOne(localName, append(localName.FindAllString(lines[near], -1), "poison", "zeroinitializer"))
	}
	return lines
}

// checkPasses reports whether the module was valid. A pass may refuse it, but must not crash or write an invalid one.
func checkPasses(t *testing.T, source []byte, random *rand.Rand) bool {
	t.Helper()
	m, _, err := tenon.Load("in.ll", source, tenon.Options{Jobs: 1})
	if err != nil {
		return false
	}
	names := shuffledPasses(random)
	for n, name := range names {
		report, err := tenon.Opt(m, name, tenon.OptOptions{Jobs: 1, DisableVerify: true})
		found := append(report.Warnings, tenon.Verify(m, tenon.Options{Jobs: 1})...)
		if len(found) > 0 || err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatalf("-passes=%s: %v\n%v\n%s", strings.Join(names[:n+1], ","), err, found, source)
		}
	}
	for _, format := range []tenon.Format{tenon.Text, tenon.Bitcode} {
		var written bytes.Buffer
		if err = tenon.Write(&written, m, format, tenon.Options{Jobs: 1}); err == nil {
			_, _, err = tenon.Load("out", written.Bytes(), tenon.Options{Jobs: 1})
		}
		// Bitcode has no way to say that.
		if err != nil && !strings.HasSuffix(err.Error(), "cannot write bitcode: an attribute holds a zero byte") {
			t.Fatalf("-passes=%s, read back: %v\n%s", strings.Join(names, ","), err, source)
		}
	}
	return true
}

// A check tries something on a module, and reports whether that was valid.
type check func(t *testing.T, source []byte, random *rand.Rand) bool

// checkVariants keeps each edit that leaves the module valid, so that edits add up.
func checkVariants(t *testing.T, try check, source []byte, seed uint64, count int) (valid int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	if !try(t, source, random) {
		return 0
	}
	lines := strings.Split(string(source), "\n")
	for n := 0; n < count && len(lines) > 1; n++ {
		if edited := edit(slices.Clone(lines), random); try(t, []byte(strings.Join(edited, "\n")), random) {
			lines, valid = edited, valid+1
		}
	}
	return valid
}

func readAll(t testing.TB, patterns ...string) map[string][]byte {
	t.Helper()
	sources := map[string][]byte{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			if sources[filepath.Base(path)], err = os.ReadFile(path); err != nil {
				t.Fatal(err)
			}
		}
	}
	return sources
}

var ownModules = []string{"../../examples/*.ll", "../../examples/*/*.ll", "../../examples/page/generated/*.ll", "../coro/testdata/programs/*.ll"}

func checkAll(t *testing.T, try check, sources map[string][]byte) {
	t.Helper()
	valid := 0
	for name, source := range sources {
		t.Run(name, func(t *testing.T) { valid += checkVariants(t, try, source, uint64(*variants), *variants) })
	}
	if t.Logf("%d valid variants", valid); valid == 0 {
		t.Error("no variant was valid, so nothing was tried on one")
	}
}

func TestPassesKeepChangedModulesValid(t *testing.T) {
	checkAll(t, checkPasses, readAll(t, ownModules...))
}

func TestPassesKeepLLVMsChangedTestsValid(t *testing.T) {
	folder := t.TempDir()
	testenv.Run(t, nil, "tar", "-xf", testenv.External(t, "llvm-tests/tests.tar.xz"), "-C", folder)
	checkAll(t, checkPasses, readAll(t, folder+"/llvm/test/Transforms/*/*.ll", folder+"/julia/test/llvmpasses/*.ll"))
}

func FuzzPasses(f *testing.F) {
	for _, source := range readAll(f, ownModules...) {
		f.Add(source, uint64(0))
	}
	f.Fuzz(func(t *testing.T, source []byte, seed uint64) { checkVariants(t, checkPasses, source, seed, 4) })
}
