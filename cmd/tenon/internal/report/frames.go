package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/coro"
	"github.com/tenon/tenon/internal/symname"
)

const (
	chartWidth    = 40 // in columns; more suspends than this share them
	widestName    = 100
	widestType    = 32
	mostSuspends  = 40 // that are listed one by one
	unoptimisedIR = "from unoptimised IR: an optimised build will differ"
)

// Frames writes the text of "tenon explain frames": a ranking, then each frame that detailed accepts, by its rank from 0.
func Frames(w io.Writer, report tenon.FrameReport, detailed func(rank int) bool) {
	if len(report.Frames) == 0 {
		fmt.Fprintln(w, "no coroutines")
	}
	if len(report.Frames) > 1 {
		frameRanking(w, report.Frames)
	}
	hidden := 0
	for rank := range report.Frames {
		if !detailed(rank) {
			hidden++
			continue
		}
		if len(report.Frames) > 1 {
			fmt.Fprintln(w)
		}
		frameDetails(w, &report.Frames[rank])
	}
	if hidden > 0 {
		fmt.Fprintln(w, "\n--function NAME shows the fields of another frame.")
	}
	for _, name := range report.AlreadySplit {
		fmt.Fprintln(w, "already split, and so not explained:", frameCell(symname.Demangle(name), widestName))
	}
}

// frameCell keeps the input's text to one cell of a table.
func frameCell(s string, width int) string {
	s = strings.Join(strings.Fields(diag.Printable(strings.ToValidUTF8(s, "?"))), " ")
	if runes := []rune(s); width > 0 && len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return s
}

// frameType drops what clang adds to the name of a class in the IR.
func frameType(name string) string {
	bare := strings.Trim(name, `%"`)
	for _, kind := range []string{"class.", "struct.", "union."} {
		if rest, ok := strings.CutPrefix(bare, kind); ok {
			rest, _, _ = strings.Cut(rest, ".")
			return rest
		}
	}
	return name
}

// framePlace returns a line of the source program, or else of the IR.
func framePlace(at diag.Position, irLine int) string {
	switch {
	case at.Line > 0:
		return frameCell(at.File[strings.LastIndexAny(at.File, `/\`)+1:], 0) + ":" + strconv.Itoa(at.Line)
	case irLine > 0:
		return "IR line " + strconv.Itoa(irLine)
	}
	return "-"
}

func frameRanking(w io.Writer, frames []tenon.Frame) {
	var total, compared, theirs uint64
	for i := range frames {
		if total += frames[i].Size; frames[i].CompilerSize != 0 {
			compared, theirs = compared+frames[i].Size, theirs+frames[i].CompilerSize
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(size, own, place, name string) {
		if theirs != 0 {
			fmt.Fprintf(table, "%7s\t%7s\t%s\t%s\n", size, own, place, name)
		} else {
			fmt.Fprintf(table, "%7s\t%s\t%s\n", size, place, name)
		}
	}
	row("bytes", "clang's", "where", "coroutine")
	for i := range frames {
		f, own := &frames[i], "-"
		if f.CompilerSize != 0 {
			own = strconv.FormatUint(f.CompilerSize, 10)
		}
		name := frameCell(f.Name, 0)
		if len(name) > widestName {
			name = frameCell(symname.Short(f.Function), widestName)
		}
		if f.Unoptimized {
			name += "  (unoptimised)"
		}
		row(strconv.FormatUint(f.Size, 10), own, framePlace(f.Location, f.Line), name)
	}
	_ = table.Flush() // the caller's writer keeps the error
	fmt.Fprintf(w, "%d frames, %d bytes in all", len(frames), total)
	if theirs != 0 {
		fmt.Fprintf(w, "; %.0f%% of the size of clang's own", 100*float64(compared)/float64(theirs))
	}
	fmt.Fprintln(w)
}

func frameDetails(w io.Writer, f *tenon.Frame) {
	fmt.Fprintf(w, "%s: %d bytes", frameCell(f.Name, 0), f.Size)
	if f.CompilerSize != 0 {
		fmt.Fprintf(w, " (clang's own: %d)", f.CompilerSize)
	}
	fmt.Fprint(w, "\n  ")
	if place := framePlace(f.Location, f.Line); place != "-" {
		fmt.Fprint(w, place, ", ")
	}
	fmt.Fprintf(w, "%s ABI, aligned to %d; %s of padding, %d shared\n", f.ABI, f.Align, counted(int64(f.Padding), "byte"), f.Shared)
	if f.Unoptimized {
		fmt.Fprintln(w, "  "+unoptimisedIR)
	}
	if f.Widest >= 0 && f.Widest < len(f.Suspends) {
		s := f.Suspends[f.Widest]
		fmt.Fprintf(w, "  widest at suspend %d (%s), where %d bytes are live\n", s.Index, framePlace(s.Location, s.Line), s.LiveBytes)
	}
	for _, advice := range f.Advice {
		fmt.Fprintf(w, "  to save %s: %s\n", counted(int64(advice.Saves), "byte"), frameCell(advice.Text, 0))
	}
	if len(f.Fields) > 0 {
		frameFields(w, f)
	}
	if len(f.Suspends) > 0 {
		frameSuspends(w, f)
	}
}

// frameFields writes a row for each field and each gap, with the chart of the suspends that it crosses.
func frameFields(w io.Writer, f *tenon.Frame) {
	perColumn := max(1, (len(f.Suspends)+chartWidth-1)/chartWidth)
	columns := (len(f.Suspends) + perColumn - 1) / perColumn
	ruler := make([]byte, columns)
	for c := range ruler {
		ruler[c] = '0' + byte(c%10)
	}
	fmt.Fprintln(w)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "  %6s\t%6s\t%s\tfield\ttype\twhere\twhy\n", "offset", "size", ruler)
	var covered uint64
	gap := func(end uint64) {
		if end > covered {
			fmt.Fprintf(table, "  %6d\t%6d\t\t(padding)\t\t\t-\n", covered, end-covered)
		}
	}
	for i := range f.Fields {
		field := &f.Fields[i]
		gap(field.Offset)
		shares := field.Offset < covered || i+1 < len(f.Fields) && f.Fields[i+1].Offset < field.Offset+field.Size
		mark := " "
		if shares && field.Size > 0 {
			mark = "*"
		}
		fmt.Fprintf(table, "  %6d%s\t%6d\t%s\t%s\t%s\t%s\t%s\n", field.Offset, mark, field.Size, frameChart(field, len(f.Suspends), perColumn),
			frameCell(field.Name, widestType), frameCell(frameType(field.Type), widestType), framePlace(field.Location, field.Line), frameCell(field.Reason, 0))
		covered = max(covered, field.Offset+field.Size)
	}
	gap(f.Size)
	_ = table.Flush() // the caller's writer keeps the error

	legend := "  # live across that suspend"
	if perColumn > 1 {
		legend = fmt.Sprintf("  each column is %d suspends: # live across all, + across some", perColumn)
	}
	if f.Shared > 0 {
		legend += "; * shares bytes with a field that is never live at the same time"
	}
	fmt.Fprintln(w, legend)
}

func frameChart(field *coro.Field, suspends, perColumn int) []byte {
	columns := (suspends + perColumn - 1) / perColumn
	chart, counts := make([]byte, columns), make([]int, columns)
	for _, suspend := range field.LiveAcross {
		counts[suspend/perColumn]++
	}
	for c, count := range counts {
		switch count {
		case 0:
			chart[c] = '.'
		case min(perColumn, suspends-c*perColumn):
			chart[c] = '#'
		default:
			chart[c] = '+'
		}
	}
	return chart
}

func frameSuspends(w io.Writer, f *tenon.Frame) {
	fmt.Fprintf(w, "\n  %7s  %10s  where\n", "suspend", "live bytes")
	for n, s := range f.Suspends {
		if n >= mostSuspends && n != f.Widest {
			continue
		}
		fmt.Fprintf(w, "  %7d  %10d  %s", s.Index, s.LiveBytes, framePlace(s.Location, s.Line))
		if s.Final {
			fmt.Fprint(w, ", final")
		}
		if n == f.Widest {
			fmt.Fprint(w, ", widest")
		}
		fmt.Fprintln(w)
	}
	if len(f.Suspends) > mostSuspends {
		fmt.Fprintf(w, "  --json lists all %d suspends\n", len(f.Suspends))
	}
}
