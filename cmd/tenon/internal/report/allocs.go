package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/diag"
)

// Allocs writes the text of "tenon explain allocs".
func Allocs(w io.Writer, report tenon.AllocReport) {
	all := slices.Concat(report.Allocs, report.Calls)
	slices.SortStableFunc(all, func(a, b tenon.Alloc) int { return a.Line - b.Line })
	var functions []string
	byFunction := map[string][]*tenon.Alloc{}
	for n := range all {
		a := &all[n]
		if byFunction[a.Function] == nil {
			functions = append(functions, a.Function)
		}
		byFunction[a.Function] = append(byFunction[a.Function], a)
	}
	for _, function := range functions {
		fmt.Fprint(w, diag.Printable(functionAllocs(function, byFunction[function])))
	}
	fmt.Fprintln(w, allocTotals(all))
	if report.Julia == allocopt.UnoptimisedJulia {
		fmt.Fprintln(w, "This is Julia's IR before its optimiser ran. The verdicts are those of Tenon's alloc-opt, not what Julia allocates;")
		fmt.Fprintln(w, "for that, explain the optimised IR.")
	}
}

func functionAllocs(function string, allocs []*tenon.Alloc) string {
	var ordinary, unknown, throwing strings.Builder
	listed := map[string]bool{}
	for _, a := range allocs {
		switch {
		case a.Kind != allocopt.UnknownCall && a.Throwing:
			writeAlloc(&throwing, a, "    ")
		case a.Kind != allocopt.UnknownCall:
			writeAlloc(&ordinary, a, "  ")
		case !a.Throwing:
			if line := "    " + allocPlace(a) + ": " + a.Reason + "\n"; !listed[line] {
				listed[line] = true
				unknown.WriteString(line)
			}
		}
	}
	text := ordinary.String()
	if unknown.Len() > 0 {
		text += "  unknown calls, which may allocate:\n" + unknown.String()
	}
	if throwing.Len() > 0 {
		text += "  only on throwing paths:\n" + throwing.String()
	}
	if text == "" {
		return ""
	}
	return allocopt.SourceName(function) + "\n" + text
}

func allocPlace(a *tenon.Alloc) string {
	switch {
	case a.Location.Line != 0:
		return fmt.Sprintf("%s:%d", a.Location.File, a.Location.Line)
	case a.Line != 0:
		return fmt.Sprintf("IR line %d", a.Line)
	}
	return "no location"
}

func writeAlloc(b *strings.Builder, a *tenon.Alloc, indent string) {
	what := "size not constant"
	if a.Bytes >= 0 {
		what = counted(a.Bytes, "byte")
	} else if a.DecidedBy == allocopt.ByJulia || a.Kind == allocopt.RuntimeCall {
		what = "sized by the runtime"
	}
	if a.Type != "" {
		what = a.Type + ", " + what
	}
	fmt.Fprintf(b, "%s%s: allocates (%s)\n", indent, allocPlace(a), what)
	if len(a.Inlining) > 1 {
		fmt.Fprintf(b, "%s  in %s\n", indent, inlinedCalls(a.Inlining[1:]))
	}
	fmt.Fprintf(b, "%s  %s: %s\n", indent, a.Verdict.Phrase(), a.Reason)
}

// inlinedCalls keeps a long chain to its ends. The JSON has more of it.
func inlinedCalls(frames []allocopt.Frame) string {
	const atEachEnd = 6
	var calls []string
	for n, frame := range frames {
		if n < atEachEnd || n >= len(frames)-atEachEnd {
			calls = append(calls, fmt.Sprintf("%s (%s:%d)", frame.Function, frame.File, frame.Line))
		} else if n == atEachEnd {
			calls = append(calls, "...")
		}
	}
	return strings.Join(calls, " > ")
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func allocTotals(all []tenon.Alloc) string {
	verdicts := map[allocopt.Verdict]int{}
	var total, throwing, unknown int64
	for n := range all {
		switch a := &all[n]; {
		case a.Kind != allocopt.UnknownCall:
			verdicts[a.Verdict]++
			if total++; a.Throwing {
				throwing++
			}
		case !a.Throwing:
			unknown++
		}
	}
	text := "no allocations"
	if total == 0 && unknown > 0 {
		return "no allocations in this code itself; " + counted(unknown, "call") + " may allocate"
	}
	if total > 0 {
		var parts []string
		for _, v := range []allocopt.Verdict{allocopt.Removed, allocopt.Split, allocopt.Stack, allocopt.Sunk, allocopt.Heap} {
			if verdicts[v] > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", verdicts[v], v))
			}
		}
		text = counted(total, "allocation") + ": " + strings.Join(parts, ", ")
	}
	if throwing > 0 {
		text += fmt.Sprintf("; %d only on throwing paths", throwing)
	}
	if unknown > 0 {
		text += "; " + counted(unknown, "unknown call")
	}
	return text
}
