package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/internal/symname"
)

// Regions writes the text of "tenon explain regions".
func Regions(w io.Writer, report tenon.RegionReport) {
	if len(report.Regions) == 0 {
		fmt.Fprintln(w, "no loops and no cold regions")
		return
	}
	found, outlined := map[tenon.RegionKind]int{}, map[tenon.RegionKind]int{}
	for n, r := range report.Regions {
		if n == 0 || r.Function != report.Regions[n-1].Function {
			fmt.Fprintln(w, diag.Printable(symname.Demangle(r.Function)))
		}
		fmt.Fprintln(w, diag.Printable(regionText(&r)))
		if found[r.Kind]++; r.Outlined {
			outlined[r.Kind]++
		}
	}
	fmt.Fprintf(w, "loops: %d, of which loop-extract outlines %d\n", found[tenon.LoopRegion], outlined[tenon.LoopRegion])
	fmt.Fprintf(w, "cold regions: %d, of which hotcoldsplit outlines %d\n", found[tenon.ColdRegion], outlined[tenon.ColdRegion])
}

func regionText(r *tenon.Region) string {
	var b strings.Builder
	row := func(label, value string) { fmt.Fprintf(&b, "    %-9s %s\n", label, value) }
	if r.Kind == tenon.LoopRegion {
		fmt.Fprintf(&b, "  loop at %%%s, depth %d", r.Blocks[0], r.Depth)
	} else {
		fmt.Fprintf(&b, "  cold region at %%%s", r.Blocks[0])
	}
	if at := r.Location; at.Line != 0 {
		fmt.Fprintf(&b, ", %s:%d", at.File, at.Line)
		if r.LastLine > at.Line {
			b.WriteString("-" + strconv.Itoa(r.LastLine))
		}
	}
	b.WriteByte('\n')
	if r.Cold != "" {
		row("cold", r.Cold)
	}
	row("blocks", shortList(r.Blocks, "%"))
	row("inputs", shortList(r.Inputs, ""))
	row("outputs", shortList(r.Outputs, ""))
	row("exits", shortList(r.Exits, ""))
	row("cost", fmt.Sprintf("about %d bytes, for a call of %d", r.Cost.Size, r.Cost.Call))
	switch {
	case r.Outlined:
		row("outlined", r.Reason)
	case r.Eligible:
		row("stays", r.Reason)
	default:
		row("refused", r.Reason)
		if r.Refusal.Instruction != "" {
			row("", "at "+strings.Join(strings.Fields(r.Refusal.Instruction), " "))
		}
	}
	return b.String()
}

// shortList keeps a long list to one line. The JSON has all of it.
func shortList(names []string, sigil string) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	}
	list := sigil + strings.Join(names[:min(len(names), most)], ", "+sigil)
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}
