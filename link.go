package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// An Address is a place in a linked program. In JSON it is a string such as "0x400000", since
// JavaScript's numbers cannot hold 64 bits.
type Address uint64

func (a Address) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// MarshalText writes hexadecimal.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads decimal, or hexadecimal after "0x".
func (a *Address) UnmarshalText(text []byte) error {
	digits, base := strings.TrimSpace(string(text)), 10
	if rest, ok := strings.CutPrefix(strings.ToLower(digits), "0x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return fmt.Errorf("%q is not an address such as 0x400000", text)
	}
	*a = Address(n)
	return nil
}

// A LinkInput is an ELF object or an archive of them, or for [LinkExecutable] a shared library.
type LinkInput struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// Graph, in place of Data, is code that a generator made.
	Graph *graph.Graph `json:"-"`
}

func linkInputs(inputs []LinkInput) []*elf.Input {
	files := make([]*elf.Input, len(inputs))
	for i, in := range inputs {
		files[i] = &elf.Input{Name: in.Name, Data: in.Data, Graph: in.Graph}
	}
	return files
}

// A LinkRequest says what Link should make.
type LinkRequest struct {
	Inputs []LinkInput `json:"inputs"`
	// Base is the address of the output's first byte; nil means 0x400000.
	Base *Address `json:"base,omitempty"`
	// Entry is the symbol to start at; "" means _start. What it does not reach is dropped. A flat
	// image with no Entry and no _start keeps every global symbol.
	Entry string `json:"entry,omitempty"`
	// Define gives symbols fixed addresses.
	Define map[string]Address `json:"define,omitempty"`
	// Keep names symbols and sections to keep though nothing refers to them, and to place first in this order.
	Keep []string `json:"keep,omitempty"`
	// Target2 is what R_ARM_TARGET2 means: "rel", "abs" or "got-rel". "" chooses by the objects' build attributes.
	Target2 string `json:"target2,omitempty"`
	// Format is "elf", which "" also means, or "bin" for a flat image.
	Format string `json:"format,omitempty"`
	// Map asks for the result's Sections, Symbols, Members and Pruned, and Relocations for that list.
	Map         bool `json:"map,omitempty"`
	Relocations bool `json:"relocations,omitempty"`
}

// A LinkResult is a linked program and its map. A list that was not asked for is empty.
type LinkResult struct {
	Image       []byte           `json:"-"`
	Arch        string           `json:"arch"`
	Format      string           `json:"format"`
	Base        Address          `json:"base"`
	Entry       Address          `json:"entry"`
	Size        uint64           `json:"size"` // in memory
	Sections    []LinkSection    `json:"sections"`
	Symbols     []LinkSymbol     `json:"symbols"`
	Members     []LinkMember     `json:"members"`
	Pruned      []LinkPruned     `json:"pruned"`
	Relocations []LinkRelocation `json:"relocations"`
	// Warnings name the sections that were dropped though their names suggest that they matter.
	Warnings []string `json:"warnings"`
}

// Link links objects and archives for x86-64, AArch64 or ARM to one address. The result does not point into the inputs.
func Link(request LinkRequest) (result *LinkResult, err error) {
	defer contain(&err, "linking")
	result = &LinkResult{
		Format: cmp.Or(request.Format, "elf"), Base: 0x400000,
		Sections: []LinkSection{}, Symbols: []LinkSymbol{}, Members: []LinkMember{}, Relocations: []LinkRelocation{},
		Pruned: []LinkPruned{}, Warnings: []string{},
	}
	if result.Format != "elf" && result.Format != "bin" {
		return nil, fmt.Errorf("unknown format %q; the formats are elf and bin", request.Format)
	}
	if len(request.Inputs) == 0 {
		return nil, errors.New("there are no inputs to link")
	}
	if request.Base != nil {
		result.Base = *request.Base
	}
	options := linker.ImageOptions{
		Base: uint64(result.Base), Entry: cmp.Or(request.Entry, "_start"), Flat: result.Format == "bin",
		Defined: make(map[string]uint64, len(request.Define)), Keep: request.Keep, Target2: request.Target2,
	}
	options.EntryOptional = options.Flat && request.Entry == ""
	for name, address := range request.Define {
		options.Defined[name] = uint64(address)
	}
	if request.Relocations {
		options.Trace = result.addRelocation
	}
	var before unpruned
	options.BeforePrune = func(g *graph.Graph) { before.record(g, request.Map) }
	image, err := linker.LinkImage(linkInputs(request.Inputs), options)
	if err != nil {
		return nil, err
	}
	result.addPruned(&before, request.Map)
	result.Image, result.Arch, result.Entry, result.Size = image.Bytes, image.Graph.Arch.Name, Address(image.Entry), image.Graph.Layout.Size
	slices.SortStableFunc(result.Relocations, func(a, b LinkRelocation) int { return cmp.Compare(a.Address, b.Address) })
	if request.Map {
		result.addMap(image.Graph)
	}
	return result, nil
}
