package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
)

// A job is one feature on one input, spelled for each interface.
type job struct {
	name    string
	input   string
	args    []string // for the command line, less the input
	method  string   // of the npm module
	options map[string]any
	peer    []string
}

// A feature is a job on modules. One with no output format has its own command, and the peer writes nothing.
type feature struct {
	name, passes, output  string
	command, method       string
	peerPasses            string
	coroutines, ofBitcode bool
}

// LLVM has no pass like heap-to-stack, so for allocations the peer only reads, verifies and writes.
var features = []feature{
	{name: "text to text", output: "text"},
	{name: "text to bitcode", output: "bitcode"},
	{name: "bitcode to text", output: "text", ofBitcode: true},
	{name: "bitcode to bitcode", output: "bitcode", ofBitcode: true},
	{name: "verify", command: "verify", method: "verify"},
	{passes: "coro", peerPasses: peerCoro, output: "text", coroutines: true},
	{passes: "mem2reg,dce,simplifycfg", peerPasses: "mem2reg,dce,simplifycfg", output: "text", coroutines: true},
	{passes: "loop-extract", peerPasses: "loop-extract", output: "text"},
	{passes: "hotcoldsplit", peerPasses: "hotcoldsplit", output: "text"},
	{passes: "heap-to-stack", output: "text"},
	{command: "explain frames --json", method: "explainFrames", peerPasses: peerCoro, coroutines: true},
	{command: "explain regions --json", method: "explainRegions", peerPasses: "loop-extract,hotcoldsplit"},
	{command: "explain allocs --json", method: "explainAllocs"},
}

func (b *bench) moduleJob(f feature, input string) job {
	j := job{
		name:  cmp.Or(f.name, f.passes, strings.TrimSuffix(f.command, " --json")) + ", " + label(input),
		input: input, args: strings.Fields(f.command), method: f.method, options: map[string]any{},
		peer: []string{peerOpt, input, "-disable-output"},
	}
	if f.output != "" {
		j.method, j.options = "opt", map[string]any{"passes": f.passes, "output": f.output}
		j.args, j.peer = []string{"opt", "-passes=" + f.passes, "-o", b.output("ours")}, []string{peerOpt, input, "-o", b.output("peer")}
	}
	if f.output == "text" {
		j.args, j.peer = append(j.args, "-S"), append(j.peer, "-S")
	}
	if f.peerPasses != "" {
		j.peer = append(j.peer, "-passes="+f.peerPasses)
	}
	return j
}

// linkJob links what an entry reaches in one of Debian's archives. What the archive lacks gets a fixed address.
func (b *bench) linkJob(archive, entry string) (job, error) {
	const address = "0x100000"
	input := "/usr/lib/x86_64-linux-gnu/" + archive
	j := job{
		name: "link, " + label(input), input: input, method: "link",
		args: []string{"link", "--entry", entry, "-o", b.output("ours")},
		peer: []string{"ld.lld-22", "-static", "--gc-sections", "-e", entry, "-o", b.output("peer"), input},
	}
	symbols := func(which string) ([]string, error) {
		out, err := exec.Command("llvm-nm-22", "--just-symbol-name", "--extern-only", which, input).Output()
		return strings.Fields(string(out)), err
	}
	undefined, err := symbols("--undefined-only")
	defined, err2 := symbols("--defined-only")
	missing := map[string]string{}
	for _, symbol := range undefined {
		missing[symbol] = address
	}
	for _, symbol := range append(defined, "_GLOBAL_OFFSET_TABLE_") {
		delete(missing, symbol)
	}
	for _, symbol := range slices.Sorted(maps.Keys(missing)) {
		j.args, j.peer = append(j.args, "--define", symbol+"="+address), append(j.peer, "--defsym", symbol+"="+address)
	}
	j.options = map[string]any{"entry": entry, "define": missing, "map": false, "relocations": false}
	return j, cmp.Or(err, err2)
}

func (b *bench) jobs() (jobs []job, err error) {
	modules, err := b.modules()
	coroutines, err2 := b.coroutines()
	if err := cmp.Or(err, err2); err != nil {
		return nil, err
	}
	for _, f := range features {
		inputs := modules
		if f.coroutines {
			inputs = coroutines
		}
		for _, input := range inputs {
			if f.ofBitcode {
				if input, err = b.bitcodeOf(input); err != nil {
					return nil, err
				}
			}
			jobs = append(jobs, b.moduleJob(f, input))
		}
	}
	// They are in libexpat1-dev, libfreetype-dev and libssl-dev.
	for _, link := range [][2]string{{"libexpat.a", "XML_ParserCreate"}, {"libfreetype.a", "FT_Init_FreeType"}, {"libcrypto.a", "OPENSSL_init_crypto"}} {
		j, err := b.linkJob(link[0], link[1])
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// matrixSuite runs every job through one interface. start builds the interface, and returns the
// words that run it. A library takes a call after them, and times itself.
func matrixSuite(name, title string, library bool, start func(*bench) ([]string, error)) suite {
	return suite{"matrix-" + name, title + ", against opt-22 and ld.lld-22 as processes", func(b *bench) (rows []row, err error) {
		program, err := start(b)
		if err != nil {
			return nil, err
		}
		jobs, err := b.jobs()
		for _, j := range jobs {
			args := j.args
			if library {
				options, _ := json.Marshal(j.options) // strings and booleans
				args = []string{j.method, string(options)}
			}
			rows = append(rows, row{name: j.name, tenon: slices.Concat(program, args, []string{j.input}), peer: j.peer, selfTimed: library})
		}
		return rows, err
	}}
}

func (b *bench) program(pkg string) (string, error) {
	path := b.output(filepath.Base(pkg))
	return path, build.Command(nil, "go", "build", "-o", path, pkg)
}

func wasiHost(flags ...string) func(*bench) ([]string, error) {
	return func(b *bench) ([]string, error) {
		host, err := b.program("./tests/wasirun")
		module, err2 := build.WASI(b.scratch)
		return slices.Concat([]string{host, "-cache", b.output("code")}, flags, []string{module}), cmp.Or(err, err2)
	}
}

var (
	cliMatrix = matrixSuite("cli", "every feature through the native command", false, func(b *bench) ([]string, error) {
		return []string{b.tenon}, nil
	})
	goMatrix = matrixSuite("go", "every feature as a warm call of the Go API", true, func(b *bench) ([]string, error) {
		path, err := b.program("./tests/bench/goapi")
		return []string{path}, err
	})
	wazeroMatrix   = matrixSuite("wazero", "the wasip1 command as a process of wazero, with its code cached", false, wasiHost())
	wasmtimeMatrix = matrixSuite("wasmtime", "the wasip1 command as a process of wasmtime, with its code cached", false, wasiHost("-wasmtime"))
	npmMatrix      = matrixSuite("npm", "every feature as a warm call of the npm module in Node", true, func(b *bench) ([]string, error) {
		return []string{"node", filepath.Join(build.Root(), "tests", "bench", "npm.js"), b.output("dist")}, build.NPM(b.output("dist"))
	})
)
