package main

import (
	"flag"
	"fmt"
	"runtime/debug"
	"strings"
)

func overview() string {
	var b strings.Builder
	b.WriteString("Tenon optimises, compiles, links, runs and explains LLVM IR, without LLVM.\n\nusage: tenon COMMAND [ARGUMENTS]\n\n")
	for _, c := range allCommands() {
		summary, _, _ := strings.Cut(c.summary, "\n")
		fmt.Fprintf(&b, "  %-11s %s\n", c.name, summary)
	}
	b.WriteString("\nRun \"tenon COMMAND --help\" for a command's flags, and \"tenon --version\" for the version.\n")
	return b.String()
}

func (c *command) help(flags *flag.FlagSet) string {
	var b strings.Builder
	fmt.Fprintf(&b, "usage: tenon %s %s\n\n%s\n\n", c.name, c.synopsis, c.summary)
	if c.details != nil {
		c.details(&b)
		b.WriteByte('\n')
	}
	flags.SetOutput(&b)
	flags.PrintDefaults()
	return b.String()
}

// release is set by the linker for the archives and the npm module.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
