package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tenon/tenon/tests/internal/linkcorpus"
)

const peerJITLink = "llvm-jitlink-22"

func jitlink(c linkcorpus.Case, flags ...string) []string {
	for _, library := range c.Libraries {
		flags = append(flags, "-preload="+library)
	}
	return slices.Concat([]string{peerJITLink}, flags, c.Inputs)
}

var linkSuite = suite{"link", "link without running, against llvm-jitlink-22 -noexec, and for llvmcore ld.lld-22", func(b *bench) (rows []row, err error) {
	cases, err := linkcorpus.Build()
	if err != nil {
		return nil, err
	}
	program, err := b.program("./tests/bench/linkonly", "CGO_ENABLED=0")
	for _, c := range cases {
		r := row{tenon: append([]string{program}, c.Inputs...)}
		switch r.name = strings.TrimSuffix(c.Name, ".x86_64.gcc"); r.name {
		case "sqlite", "zstd", "zlib":
			r.peer = jitlink(c, "-noexec")
		case "llvmcore":
			r.peer = append([]string{"ld.lld-22", "-o", b.output("llvmcore"), "-e", "main", "-shared", "-Bsymbolic"}, c.Inputs...)
		default:
			continue
		}
		rows = append(rows, r)
	}
	return rows, err
}}

var runSuite = suite{"run", "link and run, whole process, against llvm-jitlink-22 on the cases that it gets right", func(b *bench) (rows []row, err error) {
	cases, err := linkcorpus.Build()
	for _, c := range cases {
		if c.Arch != "x86_64" {
			continue
		}
		r := row{name: strings.Replace(c.Name, ".x86_64", "", 1), tenon: []string{b.tenon, "run"}, peer: jitlink(c)}
		if out, err := exec.Command(r.peer[0], r.peer[1:]...).Output(); err != nil || !c.Prints(out) {
			continue
		}
		for _, library := range c.Libraries {
			r.tenon = append(r.tenon, "-l", library)
		}
		r.tenon = append(r.tenon, c.Inputs...)
		rows = append(rows, r)
	}
	return rows, err
}}

// operandsOf returns a case's files and libraries as a compiler takes them.
func operandsOf(c linkcorpus.Case) []string {
	operands := slices.Clone(c.Inputs)
	for _, library := range c.Libraries {
		operands = append(operands, "-l:"+library)
	}
	return operands
}

func corpusCases(*bench) ([]linkcorpus.Case, error) { return linkcorpus.Build() }

// executableSuite times writing each x86-64 program of a set. The peer gets the arguments that gcc would give it.
func executableSuite(name string, programs func(*bench) ([]linkcorpus.Case, error), peer ...string) suite {
	return suite{name, "write a dynamic executable, against " + strings.Join(peer, " "), func(b *bench) (rows []row, err error) {
		cases, err := programs(b)
		for _, c := range cases {
			if c.Arch != "x86_64" {
				continue
			}
			r := row{name: strings.Replace(c.Name, ".x86_64", "", 1), tenon: []string{b.tenon, "compile", "-o", b.output("tenon-program")}}
			operands := operandsOf(c)
			arguments, err := linkerArguments(append([]string{"-no-pie", "-Wl,--gc-sections,-z,nostart-stop-gc", "-o", b.output("peer-program")}, operands...))
			if err != nil {
				return nil, err
			}
			r.tenon, r.peer = append(r.tenon, operands...), slices.Concat(peer, arguments)
			rows = append(rows, r)
		}
		return rows, err
	}}
}

// linkerArguments asks gcc for the command line of a link, and leaves out what Tenon does not do: LTO's plugin and the build ID.
func linkerArguments(driverArguments []string) ([]string, error) {
	out, err := exec.Command("gcc", append([]string{"-###", "-fno-use-linker-plugin"}, driverArguments...)...).CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if words, _ := shellquote.Split(line); len(words) > 0 && filepath.Base(words[0]) == "collect2" {
			return slices.DeleteFunc(words[1:], func(word string) bool { return word == "--build-id" }), nil
		}
	}
	return nil, errors.Join(err, fmt.Errorf("gcc names no linker:\n%s", out))
}
