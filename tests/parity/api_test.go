package parity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/wasi"
)

func needNode(t *testing.T, folders ...string) string {
	t.Helper()
	node := testenv.Need(t, "node")
	for _, folder := range folders {
		if !build.HasNodeModules(folder) {
			testenv.Missing(t, filepath.Join(folder, "node_modules")+`, which "make test" makes,`)
		}
	}
	return node
}

// An api is the npm module in a process of tests/hosts/parity.js.
type api struct {
	requests *json.Encoder
	replies  *json.Decoder
}

func startAPI(t *testing.T, host string, dist func() string) *api {
	node := needNode(t, ".")
	if host == "worker" {
		needNode(t, "tests/hosts")
		testenv.Need(t, "chromium")
	}
	goroot := strings.TrimSpace(string(testenv.Run(t, nil, "go", "env", "GOROOT")))
	cmd := exec.Command(node, "../hosts/parity.js", dist(), host, filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"))
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	t.Cleanup(func() {
		check(in.Close())
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	return &api{json.NewEncoder(in), json.NewDecoder(out)}
}

// A call is a command line as the npm module takes it.
type call struct {
	Method  string            `json:"method"`
	Inputs  []tenon.LinkInput `json:"inputs"`
	Options map[string]any    `json:"options"`

	output                      string
	text, stats, json, noOutput bool
	remarks                     map[pass.RemarkKind]*regexp.Regexp
}

func (c *call) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, name := range []string{"passes", "function", "suffix", "base", "entry", "format", "target", "cpu", "features"} {
		flags.Func(name, "", func(value string) error { c.Options[name] = value; return nil })
	}
	for name, key := range map[string]string{
		"disable-verify": "disableVerify", "verify-each": "verifyEach", "c": "object", "reactor": "reactor", "strip": "strip",
		"aggregate-args": "aggregateArgs", "allow-allocas": "allowAllocas", "allow-varargs": "allowVarArgs",
	} {
		flags.BoolFunc(name, "", func(string) error { c.Options[key] = true; return nil })
	}
	for suffix, kind := range map[string]pass.RemarkKind{"": pass.Passed, "-missed": pass.Missed, "-analysis": pass.Analysis} {
		flags.Func("pass-remarks"+suffix, "", func(pattern string) error {
			c.Options["remarks"], c.remarks[kind] = true, regexp.MustCompile(pattern)
			return nil
		})
	}
	flags.BoolFunc("O1", "", func(string) error { c.Options["optLevel"] = 1; return nil })
	for _, name := range []string{"export", "import"} {
		var symbols []string
		flags.Func(name, "", func(symbol string) error {
			symbols = append(symbols, symbol)
			c.Options[name+"s"] = symbols
			return nil
		})
	}
	var regions []tenon.RegionChoice
	flags.Func("bb", "", func(spec string) error {
		regions = append(regions, must(tenon.ParseRegionChoice(spec)))
		c.Options["regions"] = regions
		return nil
	})
	defined := map[string]string{}
	flags.Func("define", "", func(definition string) error {
		symbol, address, _ := strings.Cut(definition, "=")
		defined[symbol], c.Options["define"] = address, defined
		return nil
	})
	flags.StringVar(&c.output, "o", "-", "")
	flags.BoolVar(&c.text, "S", false, "")
	flags.BoolVar(&c.stats, "stats", false, "")
	flags.BoolVar(&c.json, "json", false, "")
	flags.BoolVar(&c.noOutput, "disable-output", false, "")
	return flags
}

// withJSON makes a command print as JSON what it would print as prose, which the calls do not give.
func withJSON(args []string) []string {
	if args[0] != "explain" && args[0] != "link" {
		return args
	}
	args = append(slices.Clone(args), "--json")
	for _, prose := range []string{"--map", "--max-size"} {
		if i := slices.Index(args, prose); i >= 0 {
			args = slices.Delete(args, i, i+2)
		}
	}
	return args
}

func (c *testCase) asCall(args []string) (*call, error) {
	k := &call{Method: args[0], Options: map[string]any{}, remarks: map[pass.RemarkKind]*regexp.Regexp{}}
	flags := k.flags()
	var operands []string
	for rest := args[1:]; len(rest) > 0; {
		if err := flags.Parse(rest); err != nil {
			return nil, err
		}
		if rest = flags.Args(); len(rest) > 0 {
			operands, rest = append(operands, rest[0]), rest[1:]
		}
	}
	switch k.Method {
	case "explain":
		k.Method, operands = "explain"+strings.ToUpper(operands[0][:1])+operands[0][1:], operands[1:]
	case "opt", "extract":
		if k.noOutput {
			k.Options["output"] = "none"
		} else if !k.text && !strings.HasSuffix(k.output, ".ll") {
			k.Options["output"] = "bitcode"
		}
	}
	if len(operands) == 0 || operands[0] == "-" {
		k.Inputs, operands = []tenon.LinkInput{{Name: "<stdin>", Data: c.inputs[c.stdin]}}, nil
	}
	for _, name := range operands {
		if c.inputs[name] == nil {
			return nil, fmt.Errorf("there is no input %s", name)
		}
		k.Inputs = append(k.Inputs, tenon.LinkInput{Name: name, Data: c.inputs[name]})
	}
	return k, nil
}

type reply struct {
	Result json.RawMessage
	Output []byte
	Errors diag.List
}

// outcome returns what the command line would make of a reply.
func (c *call) outcome(r reply) outcome {
	var report tenon.Report
	switch {
	case r.Errors != nil:
		report.Warnings = r.Errors
	case c.Method == "verify":
		check(json.Unmarshal(r.Result, &report.Warnings))
	case c.Method == "opt", c.Method == "compile":
		check(json.Unmarshal(r.Result, &report))
	}
	got := outcome{}
	for _, d := range report.Warnings {
		if d.Position == (diag.Position{}) {
			got["stderr"] += "tenon: "
		}
		got["stderr"] += d.Error() + "\n"
	}
	if report.Warnings.Err() != nil {
		got["status"] = "1\n"
		return got
	}
	for _, r := range report.Remarks {
		if pattern := c.remarks[r.Kind]; pattern != nil && pattern.MatchString(r.Pass) {
			got["stderr"] += r.Diagnostic().Error() + "\n"
		}
	}
	for _, s := range report.Statistics {
		if c.stats {
			got["stderr"] += s.String() + "\n"
		}
	}
	if c.json {
		got["stdout"] = canonicalJSON(r.Result)
	}
	if c.output != "-" {
		got[c.output] = string(r.Output)
	} else if len(r.Output) > 0 {
		got["stdout"] = string(r.Output)
	}
	return got
}

func canonicalJSON(data []byte) string {
	var value any
	check(json.NewDecoder(bytes.NewReader(data)).Decode(&value))
	return string(must(json.MarshalIndent(value, "", " ")))
}

func (a *api) test(t *testing.T, c *testCase, native wasi.Program) {
	if c.isAboutCommandLine() {
		return
	}
	args, want := withJSON(c.args), maps.Clone(c.reference)
	if !slices.Equal(args, c.args) {
		want = c.run(t, native, args)
	}
	k, err := c.asCall(args)
	if err != nil {
		t.Fatalf("%v: teach asCall, or move the case to testdata/cli", err)
	}
	if k.json && want["stdout"] != "" {
		want["stdout"] = canonicalJSON([]byte(want["stdout"]))
	}
	var r reply
	if err := cmp.Or(a.requests.Encode(k), a.replies.Decode(&r)); err != nil {
		t.Fatal("the host has died: ", err)
	}
	compare(t, want, k.outcome(r))
}
