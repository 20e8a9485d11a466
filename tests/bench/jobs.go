package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
)

// A job is one feature on one input, spelled for each kind of interface.
type job struct {
	inputs  []string
	args    []string // for the command line, less the inputs
	method  string   // for a library: one of the npm module, or "run"
	options map[string]any
	peer    []string
}

// A feature is a row of the matrix. Its inputs are a small one, a large one and one many times larger.
type feature struct {
	name   string
	inputs func(*bench) ([]string, error)
	job    func(b *bench, input string) (job, error)
}

// Where LLVM has no such pass, the peer only reads, verifies and writes.
var features = []feature{
	{"text to text", (*bench).modules, optJob("", "", "text")},
	{"text to bitcode", (*bench).modules, optJob("", "", "bitcode")},
	{"bitcode to text", (*bench).bitcodeModules, optJob("", "", "text")},
	{"bitcode to bitcode", (*bench).bitcodeModules, optJob("", "", "bitcode")},
	{"verify", (*bench).modules, reportJob("verify", "verify", "")},
	{"coro", (*bench).coroutines, optJob("coro", peerCoro, "text")},
	{"mem2reg,dce,simplifycfg", (*bench).coroutines, optJob("mem2reg,dce,simplifycfg", "mem2reg,dce,simplifycfg", "text")},
	{"loop-extract", (*bench).modules, optJob("loop-extract", "loop-extract", "text")},
	{"hotcoldsplit", (*bench).modules, optJob("hotcoldsplit", "hotcoldsplit", "text")},
	{"extract", (*bench).modules, (*bench).extractJob},
	{"alloc-opt", (*bench).juliaImages, optJob("alloc-opt", "", "text")},
	{"heap-to-stack", (*bench).modules, optJob("heap-to-stack", "", "text")},
	{"explain frames", (*bench).coroutines, reportJob("explain frames --json", "explainFrames", peerCoro)},
	{"explain regions", (*bench).modules, reportJob("explain regions --json", "explainRegions", "loop-extract,hotcoldsplit")},
	{"explain allocs", (*bench).modules, reportJob("explain allocs --json", "explainAllocs", "")},
	{"default<O1>", (*bench).unoptimisedModules, optJob("default<O1>", "default<O1>", "bitcode")},
	{"compile", (*bench).bitcodeModules, (*bench).compileJob},
	{"join", (*bench).bitcodeModules, (*bench).joinJob},
	{"executable", (*bench).archives, (*bench).executableJob},
	{"link", (*bench).archives, (*bench).linkJob},
	{"run", (*bench).archives, (*bench).runJob},
}

func peerOptOn(input, passes string, flags ...string) []string {
	if passes != "" {
		flags = append(flags, "-passes="+passes)
	}
	return append([]string{peerOpt, input}, flags...)
}

func optJob(passes, peerPasses, output string) func(*bench, string) (job, error) {
	return func(b *bench, input string) (job, error) {
		text := fmt.Sprint("-S=", output == "text")
		return job{
			inputs: []string{input}, args: []string{"opt", "-passes=" + passes, text, "-o", b.output("ours")},
			method: "opt", options: map[string]any{"passes": passes, "output": output},
			peer: peerOptOn(input, peerPasses, text, "-o", b.output("peer")),
		}, nil
	}
}

// reportJob is for a command that writes no module.
func reportJob(command, method, peerPasses string) func(*bench, string) (job, error) {
	return func(_ *bench, input string) (job, error) {
		return job{
			inputs: []string{input}, args: strings.Fields(command), method: method, options: map[string]any{},
			peer: peerOptOn(input, peerPasses, "-disable-output"),
		}, nil
	}
}

func (b *bench) compileJob(input string) (job, error) {
	return job{
		inputs: []string{input}, args: []string{"compile", "-c", "-o", b.output("ours")},
		method: "compile", options: map[string]any{"object": true}, peer: llc("-O0", input, b.output("peer")),
	}, nil
}

// joinJob joins a module with one of the C++ programs.
func (b *bench) joinJob(input string) (job, error) {
	other, err := b.compile([]recipe{{"tokens-library.ll", "tokens.cpp", "-std=c++20 -Dmain=tokens" + unoptimised}})
	inputs := append(other, input)
	return job{
		inputs: inputs, args: []string{"opt", "-o", b.output("ours")}, method: "merge", options: map[string]any{"output": "bitcode"},
		peer: append([]string{"llvm-link-22", "-o", b.output("peer")}, inputs...),
	}, err
}

// extractJob extracts the first loop that can move.
func (b *bench) extractJob(input string) (job, error) {
	var report struct {
		Regions []struct {
			Function, Kind string
			Blocks         []string
			Eligible       bool
		}
	}
	out, err := exec.Command(b.tenon, "explain", "regions", "--json", input).Output()
	if err := cmp.Or(err, json.Unmarshal(out, &report)); err != nil {
		return job{}, err
	}
	for _, r := range report.Regions {
		if r.Eligible && r.Kind == "loop" {
			return job{
				inputs: []string{input}, args: []string{"extract", "--bb", r.Function + ":" + strings.Join(r.Blocks, ";"), "-S", "-o", b.output("ours")},
				method: "extract", options: map[string]any{"function": r.Function, "blocks": r.Blocks, "output": "text"},
				peer: peerOptOn(input, "", "-S", "-o", b.output("peer")),
			}, nil
		}
	}
	return job{}, fmt.Errorf("%s has no loop to extract", input)
}

// A library is one of Debian's archives, from libexpat1-dev, libfreetype-dev and libssl-dev.
type library struct {
	archive, entry string
	macro          string // for testdata/libraries.c
	needs          []string
}

const libraryFolder = "/usr/lib/x86_64-linux-gnu/"

var libraries = []library{
	{libraryFolder + "libexpat.a", "XML_ParserCreate", "EXPAT", nil},
	{libraryFolder + "libfreetype.a", "FT_Init_FreeType", "FREETYPE", []string{"libz.so.1", "libpng16.so.16", "libbrotlidec.so.1"}},
	{libraryFolder + "libcrypto.a", "OPENSSL_init_crypto", "CRYPTO", nil},
}

func (*bench) archives() (paths []string, err error) {
	for _, l := range libraries {
		paths = append(paths, l.archive)
	}
	return paths, nil
}

func libraryAt(archive string) library {
	return libraries[slices.IndexFunc(libraries, func(l library) bool { return l.archive == archive })]
}

func (b *bench) mainFor(l library) (string, error) {
	return b.input("main-"+strings.ToLower(l.macro)+".o", func(path string) error {
		return build.Command(nil, "clang-22", "-O2", "-fPIC", "-c", "-D"+l.macro, "tests/bench/testdata/libraries.c", "-o", path)
	})
}

// executableJob writes the same program to a file. Every library is an input, as not every interface can search for one.
func (b *bench) executableJob(archive string) (job, error) {
	l := libraryAt(archive)
	main, err := b.mainFor(l)
	inputs := []string{main, archive}
	for _, soname := range append(l.needs, "libm.so.6", "libc.so.6") {
		inputs = append(inputs, libraryFolder+soname)
	}
	peer, err2 := linkerArguments(append([]string{"-no-pie", "-Wl,--gc-sections", "-o", b.output("peer")}, inputs...))
	return job{
		inputs: inputs, args: []string{"compile", "-o", b.output("ours")}, method: "linkExecutable", options: map[string]any{},
		peer: append([]string{"ld.lld-22"}, peer...),
	}, cmp.Or(err, err2)
}

// runJob links a main function with a library in memory, and runs it.
func (b *bench) runJob(archive string) (job, error) {
	l := libraryAt(archive)
	main, err := b.mainFor(l)
	j := job{
		inputs: []string{main, archive}, args: []string{"run"}, method: "run", options: map[string]any{"libraries": l.needs},
		peer: []string{peerJITLink, main, archive},
	}
	for _, soname := range l.needs {
		j.args, j.peer = append(j.args, "-l", soname), append(j.peer, "-preload="+soname)
	}
	return j, err
}

// linkJob links what an entry reaches in a library. What the archive lacks gets a fixed address.
func (b *bench) linkJob(input string) (job, error) {
	const address = "0x100000"
	entry := libraryAt(input).entry
	j := job{
		inputs: []string{input}, method: "link",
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
