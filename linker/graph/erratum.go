package graph

import (
	"fmt"
	"slices"
	"sort"
)

// An Erratum describes a processor fault that strikes code in the last two words of a 4 KiB page.
// The linker mends such code after fix-up, when its address is known.
type Erratum struct {
	// SafeSize is the size of graph below which a fix needs no veneer, if all targets are in the graph.
	SafeSize   uint64
	VeneerSize uint64
	// Fix mends the code at a site, if it is affected.
	Fix func(ErratumSite) (usedVeneer, ok bool)
}

// An ErratumSite is a place that an erratum may affect.
type ErratumSite struct {
	Code    []byte // to the end of its section
	Address uint64
	// IsCode reports whether a relocation shows the place to be an instruction, and not data among the code.
	IsCode        func() bool
	Veneer        []byte // free room, or nil
	VeneerAddress uint64
}

const erratumPage = 4 << 10

// reserveErratumVeneers makes room for the worst case, which is one for each page of code.
// It returns nil if no fix can need a veneer.
func reserveErratumVeneers(g *Graph, codeLimit, pageSize uint64, refersOutside bool) *Block {
	e := g.Arch.Erratum
	if e == nil {
		return nil
	}
	if size, _ := extent(g); size+4*pageSize < e.SafeSize && !refersOutside {
		return nil
	}
	if pageSize < erratumPage {
		codeLimit += erratumPage // the code may start anywhere in a page
	}
	return g.AddSection(Stubs, Code).AddBlock(make([]byte, codeLimit/erratumPage*e.VeneerSize), 4)
}

func fixErratum(g *Graph, memory []byte, veneers *Block) error {
	e := g.Arch.Erratum
	if e == nil {
		return nil
	}
	var free []byte
	if veneers != nil {
		free = veneers.Content
	}
	for _, s := range g.Sections {
		if s.Use != Code {
			continue
		}
		end := s.Address + s.Size
		for page := s.Address &^ (erratumPage - 1); page < end; page += erratumPage {
			for _, address := range [...]uint64{page + erratumPage - 8, page + erratumPage - 4} {
				if address < s.Address || address >= end {
					continue
				}
				site := ErratumSite{Code: memory[address-g.Layout.Address : end-g.Layout.Address], Address: address, IsCode: func() bool { return s.hasEdgeAt(address) }}
				if len(free) > 0 {
					site.Veneer, site.VeneerAddress = free, veneers.Address+veneers.Size-uint64(len(free))
				}
				if used, ok := e.Fix(site); !ok {
					return fmt.Errorf("%s: the code at %#x needs a veneer for a processor erratum, and there is none in reach", g.Name, address)
				} else if used {
					free = free[e.VeneerSize:]
				}
			}
		}
	}
	return nil
}

func (s *Section) hasEdgeAt(address uint64) bool {
	i := sort.Search(len(s.Blocks), func(i int) bool { return s.Blocks[i].Address+s.Blocks[i].Size > address })
	return i < len(s.Blocks) && slices.ContainsFunc(s.Blocks[i].Edges, func(e Edge) bool { return s.Blocks[i].Address+uint64(e.Offset) == address })
}
