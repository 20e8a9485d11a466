package baseline_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/internal/baseline"
	"github.com/tenon/tenon/coro"
)

// frozen is a baseline as version 1 wrote it. It must never be changed.
func frozen(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r", "")
}

func written(t *testing.T, frames []baseline.Frame) string {
	t.Helper()
	var out strings.Builder
	if err := baseline.Write(&out, frames); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestVersion1OpensHoweverItIsSaved(t *testing.T) {
	clean := frozen(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, wide, "\ufeff\n# why\n" + strings.ReplaceAll(clean, "\n", " \r\n\r\n"), strings.TrimSpace(clean)} {
		frames, err := baseline.Parse("frames.txt", []byte(text))
		if got := written(t, frames); err != nil || got != clean || frames[1].Fields[0].Size != 2048 {
			t.Errorf("%q reads as\n%s%v", text, got, err)
		}
	}
}

func TestABaselinePastTheLimitIsNeitherReadNorWritten(t *testing.T) {
	if _, err := baseline.Parse("b", make([]byte, 64<<20+1)); !strings.Contains(fmt.Sprint(err), "may have 64 MiB") {
		t.Errorf("reading: %v", err)
	}
	var out strings.Builder
	if err := baseline.Write(&out, []baseline.Frame{{Name: strings.Repeat("\x00", 16<<20), Size: 8}}); err == nil || out.Len() > 0 {
		t.Errorf("writing: %v, with %d bytes", err, out.Len())
	}
}

func TestBadBaselines(t *testing.T) {
	const title = "tenon frames baseline 1\n"
	for text, want := range map[string]string{
		"":                         "not a baseline",
		`{"frames": []}`:           "not a baseline",
		"tenon frames baseline 2":  "b:1:1: error: this Tenon reads baselines of version 1",
		title + `4 "n" "int"`:      "b:2:1: error: expected a frame",
		title + "\n<<<<<<< HEAD":   "b:3:1: error: expected a frame",
		title + `frame 8 "f" "" 4`: "b:2:1: error: expected a frame",
		title + strings.Repeat("frame 1 \"\" \"\"\n", 200_001): "b:200002:1: error: a baseline may have 200000 frames",
		title + `frame 0 "f" ""`:                               "b:2:1: error: a frame cannot have 0 bytes",
		title + `frame 99999999999999999999 "f" ""`:            "expected a frame",
	} {
		if _, err := baseline.Parse("b", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q: %v; want %s", text, err, want)
		}
	}
}

// frame makes a frame of fields such as "buffer:100".
func frame(name, file string, fields ...string) baseline.Frame {
	f := tenon.Frame{Name: name}
	f.Location.File = file
	for _, spec := range fields {
		var field coro.Field
		_, _ = fmt.Sscan(strings.Replace(spec, ":", " ", 1), &field.Name, &field.Size)
		field.Type = fmt.Sprintf("char[%d]", field.Size)
		f.Fields, f.Size = append(f.Fields, field), f.Size+field.Size
	}
	return baseline.Of(f, f.Size)
}

func TestCompare(t *testing.T) {
	old := []baseline.Frame{
		frame("main::$_0::operator()() const", "/a/main.cpp", "small:10", "%ref.tmp3:8"),
		frame("main::$_1::operator()() const", "/a/main.cpp", "large:500"),
		frame("run<f()::{lambda(int)#1}>()", "/a/run.h", "n:4"),
		frame("moved()", "/a/one.cpp", "x:64", "y:8"),
		frame("widened(int)", "/a/one.cpp", "n:4"),
		frame("dropped()", "/a/one.cpp", "z:16"),
	}
	now := []baseline.Frame{
		frame("main::$_0::operator()() const", `C:\b\main.cpp`, "added:900"),
		frame("main::$_1::operator()() const", `C:\b\main.cpp`, "small:20", "%ref.tmp17:8"),
		frame("main::$_2::operator()() const", `C:\b\main.cpp`, "large:500"),
		frame("run<f()::{lambda(int)#2}>()", "run.h", "n:4"),
		frame("moved()", "two.cpp", "y:8"),
		frame("widened(long)", "one.cpp", "n:8"),
	}
	var out bytes.Buffer
	changes, _ := baseline.Compare(old, now, true)
	baseline.Describe(&out, changes)
	const want = `main::$_::operator()() const: new, 900 bytes
main::$_::operator()() const: 18 -> 28 bytes (+10)
  +10  small  char[20]  10 -> 20
widened(long): 4 -> 8 bytes (+4)
  +4  n  char[8]  4 -> 8
dropped(): gone, was 16 bytes
moved(): 72 -> 8 bytes (-64)
  -64  x  char[64]  64 -> 0
`
	if out.String() != want || len(baseline.Growth(changes)) != 2 {
		t.Errorf("got\n%s%v", &out, baseline.Growth(changes))
	}
	if some, unseen := baseline.Compare(old, now, false); len(some) != len(changes)-1 || len(unseen) != 1 || unseen[0].Name != "dropped()" {
		t.Errorf("for a part of the project: %v, and unseen %v", some, unseen)
	}
}

func TestThousandsOfOneNameAreAllPaired(t *testing.T) {
	const count = 5000
	var old, now []baseline.Frame
	for n := range count {
		old, now = append(old, frame("f()", "f.h", fmt.Sprint("x:", 2*n+1))), append(now, frame("f()", "f.h", fmt.Sprint("x:", 2*n+2)))
	}
	if changes, _ := baseline.Compare(old, now, true); len(changes) != count || len(baseline.Growth(changes)) != count {
		t.Errorf("%d changes, of which %d are growth", len(changes), len(baseline.Growth(changes)))
	}
}

// FuzzBaselines checks that what is read can be written, and that a comparison accounts for every byte.
func FuzzBaselines(f *testing.F) {
	f.Add(frozen(f), strings.ReplaceAll(frozen(f), "2", "3"))
	f.Add("tenon frames baseline 1\nframe 8 \"f(int)\" \"a\"\n4 \"n\" \"int\"", "tenon frames baseline 1\nframe 9 \"f()\" \"a\"\n5 \"n\" \"\"")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, err := baseline.Parse("", []byte(before))
		if err != nil {
			return
		}
		again, err := baseline.Parse("", []byte(written(t, old)))
		if changes, _ := baseline.Compare(old, again, true); err != nil || len(changes) > 0 || written(t, again) != written(t, old) {
			t.Errorf("written and read again: %v, %v", changes, err)
		}
		now, _ := baseline.Parse("", []byte(after))
		changes, _ := baseline.Compare(old, now, true)
		baseline.Describe(io.Discard, changes)
		var unexplained uint64
		for _, f := range now {
			unexplained += f.Size
		}
		for _, f := range old {
			unexplained -= f.Size
		}
		for _, c := range changes {
			unexplained -= c.After - c.Before
		}
		if unexplained != 0 {
			t.Errorf("%d bytes are in no change: %v", int64(unexplained), changes)
		}
	})
}
