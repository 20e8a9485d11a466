package parity

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/wasi"
)

var update = flag.Bool("update", false, "write what the native command gives into the cases' files")

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// native runs the command line on so many threads.
func native(path string, jobs int) wasi.Program {
	return func(p wasi.Process) (int, error) {
		args := p.Args[1:]
		if len(args) > 0 && slices.Contains([]string{"opt", "verify", "explain", "compile"}, args[0]) {
			args = slices.Insert(slices.Clone(args), 1, "-j", strconv.Itoa(jobs))
		}
		cmd := exec.Command(path, args...)
		cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(jobs))
		return runProcess(cmd, p)
	}
}

func runProcess(cmd *exec.Cmd, p wasi.Process) (int, error) {
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Root, p.Stdin, p.Stdout, p.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// run runs a command in a new folder that holds the case's inputs.
func (c *testCase) run(t *testing.T, program wasi.Program, args []string) outcome {
	t.Helper()
	folder, streams := t.TempDir(), t.TempDir()
	for name, data := range c.inputs {
		check(os.WriteFile(filepath.Join(folder, name), data, 0o666))
	}
	open := func(name string, data []byte) *os.File {
		check(os.WriteFile(filepath.Join(streams, name), data, 0o666))
		file := must(os.OpenFile(filepath.Join(streams, name), os.O_RDWR, 0))
		t.Cleanup(func() { _ = file.Close() }) // a host may have closed it
		return file
	}
	status, err := program(wasi.Process{
		Args: append([]string{"tenon"}, args...), Root: folder,
		Stdin: open("stdin", c.inputs[c.stdin]), Stdout: open("stdout", nil), Stderr: open("stderr", nil),
	})
	if err != nil {
		t.Fatalf("%.2000v", err)
	}
	got := outcome{}
	if status != 0 {
		got["status"] = fmt.Sprintln(status)
	}
	for _, name := range []string{"stdout", "stderr"} {
		if data := must(os.ReadFile(filepath.Join(streams, name))); len(data) > 0 {
			got[name] = string(data)
		}
	}
	for _, entry := range must(os.ReadDir(folder)) {
		data := must(os.ReadFile(filepath.Join(folder, entry.Name())))
		if old, isInput := c.inputs[entry.Name()]; !isInput || !slices.Equal(old, data) {
			got[entry.Name()] = string(data)
		}
	}
	return got
}

// prepare runs the case's earlier commands, and then the last to get its reference.
func (c *testCase) prepare(t *testing.T, program wasi.Program) {
	t.Helper()
	if c.reference != nil {
		return
	}
	for _, args := range c.setup {
		made := c.run(t, program, args)
		if made["status"] != "" {
			t.Fatalf("tenon %q: %s", args, made["stderr"])
		}
		for name, data := range made {
			c.inputs[name] = []byte(data)
		}
	}
	c.reference = c.run(t, program, c.args)
}

func TestParity(t *testing.T) {
	cases := append(must(loadCases()), deepCases()...)
	folder := t.TempDir()
	tenon := must(build.Native(folder))
	one := native(tenon, 1)
	command := sync.OnceValue(func() []byte { return must(os.ReadFile(must(build.WASI(folder)))) })

	// A host is built only if -run selects it.
	inHost := func(host string, start func(*testing.T) func(*testing.T, *testCase)) {
		t.Run(host, func(hostTest *testing.T) {
			test := start(hostTest)
			for _, c := range cases {
				hostTest.Run(c.name, func(t *testing.T) {
					c.prepare(t, one)
					test(t, c)
				})
			}
		})
	}
	commandHost := func(host string, start func(*testing.T) wasi.Program) {
		inHost(host, func(t *testing.T) func(*testing.T, *testCase) {
			program := start(t)
			return func(t *testing.T, c *testCase) { compare(t, c.reference, c.run(t, program, c.args)) }
		})
	}

	first := "native-j1"
	if *update {
		first = "update"
	}
	inHost(first, func(*testing.T) func(*testing.T, *testCase) { return checkWanted })
	if *update {
		return
	}
	commandHost("native-j8", func(*testing.T) wasi.Program { return native(tenon, 8) })
	commandHost("wazero", func(*testing.T) wasi.Program {
		return must(wasi.Wazero(command(), wasi.Options{}))
	})
	wasmtime := sync.OnceValue(func() wasi.Program { return must(wasi.Wasmtime(command(), wasi.Options{})) })
	needWasmtime := func(t *testing.T) wasi.Program {
		if !wasi.HasWasmtime {
			testenv.Missing(t, "a C compiler, for wasmtime,")
		}
		return wasmtime()
	}
	commandHost("wasmtime", needWasmtime)
	t.Run("folders", func(t *testing.T) { checkFolders(t, needWasmtime(t)) })

	dist := sync.OnceValue(func() string {
		dist := filepath.Join(folder, "dist")
		check(build.NPM(dist))
		return dist
	})
	inHost("npx", func(t *testing.T) func(*testing.T, *testCase) {
		node := needNode(t, ".")
		npx := func(p wasi.Process) (int, error) {
			return runProcess(exec.Command(node, append([]string{filepath.Join(dist(), "cli.js")}, p.Args[1:]...)...), p)
		}
		return func(t *testing.T, c *testCase) {
			// A process for each case is slow, and the calls below cover the rest in Node.
			if c.isAboutCommandLine() {
				compare(t, c.reference, c.run(t, npx, c.args))
			}
		}
	})
	for _, host := range []string{"npm", "js", "worker"} {
		inHost(host, func(t *testing.T) func(*testing.T, *testCase) {
			api := startAPI(t, host, dist)
			return func(t *testing.T, c *testCase) { api.test(t, c, one) }
		})
	}
}

// checkFolders makes the mistakes that users make with "wasmtime run --dir".
func checkFolders(t *testing.T, program wasi.Program) {
	for mount, want := range map[string]outcome{
		"/src": {"status": "1\n", "stderr": "tenon: error: cannot read /in.ll: the WebAssembly host was not given its folder; wasmtime takes --dir, and wazero -mount\n"},
		".":    {"status": "2\n", "stderr": "tenon: the WebAssembly host must give the folder \".\" an absolute name, as with wasmtime run --dir .::/\n"},
	} {
		mounted := func(p wasi.Process) (int, error) {
			p.Mount = mount
			return program(p)
		}
		compare(t, want, new(testCase).run(t, mounted, []string{"verify", "/in.ll"}))
	}
}

func checkWanted(t *testing.T, c *testCase) {
	if c.path == "" {
		// Hosts that agree on a crash or on a misspelt command prove nothing.
		if status := c.reference["status"]; status != "" && status != "1\n" {
			t.Fatalf("status %s%s", status, c.reference["stderr"])
		}
		if strings.Contains(c.reference["stderr"], "internal error") || c.mustSucceed && c.reference["status"] != "" {
			t.Fatal(c.reference["stderr"])
		}
		return
	}
	if *update {
		check(c.update())
	}
	compare(t, c.want, c.reference.brief())
}

func compare(t *testing.T, want, got outcome) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%.8000s", diff)
	}
}
