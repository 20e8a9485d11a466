package main

import (
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
)

var linkCommand = &command{
	name:     "link",
	synopsis: "[--base ADDR] [--entry SYM] [--define SYM=ADDR]... [--keep NAME]... [--format elf|bin] [--map FILE] [--json] -o OUT INPUT...",
	summary: "Link ELF objects and archives to one address\n" +
		"The inputs are for x86-64, AArch64 or ARM. What the entry symbol does not reach is dropped.",
	setup: setupLink,
}

func setupLink(flags *flag.FlagSet) func(*invocation) error {
	request := tenon.LinkRequest{Define: map[string]tenon.Address{}}
	flags.Func("base", "put the first byte at `ADDR` (default 0x400000)", func(s string) error {
		request.Base = new(tenon.Address)
		return request.Base.UnmarshalText([]byte(s))
	})
	flags.StringVar(&request.Entry, "entry", "", "start at `SYM` (default _start)")
	flags.Func("define", "give a symbol a fixed address, as `SYM=ADDR`", func(s string) error {
		at := strings.LastIndexByte(s, '=')
		if at <= 0 {
			return errors.New("expected SYM=ADDR")
		}
		var address tenon.Address
		err := address.UnmarshalText([]byte(s[at+1:]))
		request.Define[s[:at]] = address
		return err
	})
	flags.Func("keep", "keep the symbol or section `NAME`, and place it first", appendTo(&request.Keep))
	flags.StringVar(&request.Target2, "target2", "", "take R_ARM_TARGET2 as `KIND`: rel, abs or got-rel (default by the objects' attributes)")
	flags.StringVar(&request.Format, "format", "elf", "write an executable (elf) or a flat image (bin)")
	mapPath := flags.String("map", "", "list sections, symbols, archive members and what was dropped in `FILE`; - is standard output")
	flags.BoolVar(&request.Relocations, "json", false, "print the map and every relocation as JSON")
	output := flags.String("o", "", "write the program to `OUT`")

	return func(in *invocation) error {
		paths := append(in.operands, in.rest...)
		switch {
		case request.Format != "elf" && request.Format != "bin":
			return usageError("--format is elf or bin")
		case len(paths) == 0:
			return usageError("expected at least one input")
		case *output == "":
			return usageError("expected -o OUT")
		case *output == *mapPath, request.Relocations && (*output == "-" || *mapPath == "-"):
			return usageError("the program, the map and the JSON each need a destination of their own")
		}
		go watchSignals()
		for _, path := range paths {
			name, data, err := in.readInput(path)
			if err != nil {
				return err
			}
			request.Inputs = append(request.Inputs, tenon.LinkInput{Name: name, Data: data})
		}
		if err := cmp.Or(in.refuseInputAs(*output), in.refuseInputAs(*mapPath)); err != nil {
			return err
		}
		prepareHeapToLink(request.Inputs...)
		request.Map = *mapPath != "" || request.Relocations
		result, err := tenon.Link(request)
		if err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			in.report(diag.List{{Severity: diag.Warning, Message: warning}})
		}
		if *mapPath != "" {
			if err := in.writeOutput(*mapPath, 0o666, result.WriteMap); err != nil {
				return err
			}
		}
		mode := fs.FileMode(0o777)
		if request.Format == "bin" {
			mode = 0o666
		}
		err = in.writeBytes(*output, mode, result.Image)
		if err != nil || !request.Relocations {
			return err
		}
		return in.printJSON(result)
	}
}
