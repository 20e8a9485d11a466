package main

import (
	"os/exec"
	"slices"
	"strings"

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
