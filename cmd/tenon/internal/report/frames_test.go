package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/internal/report"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/coro"
)

func framesText(frame coro.Frame) string {
	var b strings.Builder
	report.Frames(&b, tenon.NewFrameReport([]tenon.Frame{{Frame: frame, Name: "f()", CompilerSize: 64}}), func(int) bool { return true })
	return b.String()
}

func TestFrames(t *testing.T) {
	at := func(line int) diag.Position { return diag.Position{File: "src/a.cpp", Line: line} }
	got := framesText(coro.Frame{
		ABI: coro.Switch, Size: 24, Align: 8, Padding: 7, Shared: 4, Location: at(1), Unoptimized: true,
		Suspends: []coro.Suspend{{LiveBytes: 9, Location: at(2)}, {Index: 1, Final: true, LiveBytes: 5, Line: 30}},
		Fields: []coro.Field{
			{Name: "flag", Type: "bool", Size: 1, LiveAcross: []int{0, 1}, Reason: "one"},
			{Name: "a\x1b[2J\tb\n", Type: `%"class.std::pair.7"`, Offset: 8, Size: 16, LiveAcross: []int{0}, Location: at(2), Reason: "two"},
			{Name: "%n", Type: "i32", Offset: 12, Size: 4, LiveAcross: []int{1}, Line: 12, Reason: "three"},
		},
	})
	want := `f(): 24 bytes (clang's own: 64)
  a.cpp:1, switch ABI, aligned to 8; 7 bytes of padding, 4 shared
  from unoptimised IR: an optimised build will differ
  widest at suspend 0 (a.cpp:2), where 9 bytes are live

  offset     size  01  field      type       where       why
       0        1  ##  flag       bool       -           one
       1        7      (padding)                         -
       8*      16  #.  a?[2J b    std::pair  a.cpp:2     two
      12*       4  .#  %n         i32        IR line 12  three
  # live across that suspend; * shares bytes with a field that is never live at the same time

  suspend  live bytes  where
        0           9  a.cpp:2, widest
        1           5  IR line 30, final
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAChartOfManySuspendsStaysNarrow(t *testing.T) {
	frame := coro.Frame{Size: 1, Widest: -1, Suspends: make([]coro.Suspend, 100), Fields: []coro.Field{{Size: 1, LiveAcross: []int{3, 4, 5, 6, 99}}}}
	got := framesText(frame)
	for _, want := range []string{" .#+" + strings.Repeat(".", 30) + "# ", "each column is 3 suspends", "--json lists all 100 suspends"} {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%s", want, got)
		}
	}
}
