// Package baseline saves the sizes of coroutine frames as text, and compares later frames with it.
//
// Users keep the text in their repositories, so every release reads every version of it. It holds
// nothing that an unrelated edit changes: no line, offset or folder, and none of the numbers that
// a compiler gives to lambdas and temporaries.
//
//	tenon frames baseline 1
//
//	frame 2904 "session(tcp::socket)" "session.cpp"
//	  2048 "counts" "unsigned long[256]"
package baseline

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
)

const (
	title   = "tenon frames baseline"
	version = 1

	notABaseline = `this is not a baseline, whose first line is "` + title + ` 1"; --write-baseline makes one`

	// A frame of ten fields takes about 600 bytes.
	maxSize, maxFrames, maxFields = 64 << 20, 200_000, 2_000_000
)

// A Frame is what a baseline keeps of a coroutine's frame.
type Frame struct {
	Name   string
	File   string // without its folder
	Size   uint64
	Fields []Field // sorted

	location diag.Position // not stored
}

// A Field is the bytes of all fields that have one name and type.
type Field struct {
	Name, Type string
	Size       uint64
}

func compareFields(a, b Field) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Type, b.Type))
}

var (
	// A lambda is $_0, {lambda(int)#2} or 'lambda0'(int), and the type of its closure class.anon.12 or (lambda at a.cpp:3:14).
	ordinals = pattern(`(\$_|'lambda|'unnamed|\banon)\.?\d+|#\d+(\})|(\(lambda) at [^)]*`)
	// LLVM numbers the temporaries and the types that would otherwise share a name: %ref.tmp31, Task.5.
	serials = pattern(`^(%.*?)[.\d]*$|\.\d+\b`)
)

func withoutNumbers(name string) string {
	return serials().ReplaceAllString(ordinals().ReplaceAllString(name, "$1$2$3"), "$1")
}

// Of returns the entry for a frame, with the size that is to be judged.
func Of(frame tenon.Frame, size uint64) Frame {
	f := Frame{Name: withoutNumbers(frame.Name), Size: size, location: frame.Location}
	if frame.Location.File != "" {
		f.File = path.Base(strings.ReplaceAll(frame.Location.File, `\`, "/"))
	}
	for _, field := range frame.Fields {
		f.Fields = append(f.Fields, Field{withoutNumbers(field.Name), withoutNumbers(field.Type), field.Size})
	}
	f.mergeFields()
	return f
}

// mergeFields sorts the fields, and adds up those that are alike.
func (f *Frame) mergeFields() {
	slices.SortFunc(f.Fields, compareFields)
	merged := f.Fields[:0]
	for _, field := range f.Fields {
		if last := len(merged) - 1; last >= 0 && compareFields(merged[last], field) == 0 {
			merged[last].Size += field.Size
		} else {
			merged = append(merged, field)
		}
	}
	f.Fields = merged
}

// sorted returns frames by name, and those of one name in the order of the source.
func sorted(frames []Frame) []Frame {
	return slices.SortedStableFunc(slices.Values(frames), func(a, b Frame) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.File, b.File),
			cmp.Compare(a.location.Line, b.location.Line), cmp.Compare(a.location.Column, b.location.Column))
	})
}

func (f *Frame) text() string {
	text := fmt.Appendf(nil, "frame %d %q %q\n", f.Size, f.Name, f.File)
	for _, field := range f.Fields {
		text = fmt.Appendf(text, "  %d %q %q\n", field.Size, field.Name, field.Type)
	}
	return string(text)
}

// Write writes a baseline.
func Write(w io.Writer, frames []Frame) error {
	text, fields := fmt.Appendln(nil, title, version), 0
	for _, f := range sorted(frames) {
		text, fields = fmt.Append(text, "\n", f.text()), fields+len(f.Fields)
	}
	if len(text) > maxSize || len(frames) > maxFrames || fields > maxFields {
		return fmt.Errorf("the baseline would be over the limit of %d MiB, %d frames or %d fields; make one for each folder", maxSize>>20, maxFrames, maxFields)
	}
	_, err := w.Write(text)
	return err
}

// Parse reads a baseline. Blank lines, and lines that start with "#", mean nothing.
func Parse(name string, data []byte) ([]Frame, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s has %d bytes, and a baseline may have %d MiB", name, len(data), maxSize>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var frames []Frame
	source, end, fields, titled := diag.Source{Name: name, Text: string(data)}, 0, 0, false
	for line := range strings.Lines(source.Text) {
		at := end
		end, line = end+len(line), strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if !titled {
			rest, ok := strings.CutPrefix(line, title+" ")
			stated, err := strconv.Atoi(rest)
			if titled = ok && err == nil; !titled {
				return nil, source.At(at, notABaseline)
			}
			if stated != version {
				return nil, source.At(at, fmt.Sprintf("this Tenon reads baselines of version %d; a newer one is needed for this", version))
			}
			continue
		}
		isFrame, entry, ok := parseEntry(line)
		switch {
		case !ok || !isFrame && frames == nil:
			return nil, source.At(at, `expected a frame, as in: frame 32 "f()" "f.cpp", or one of its fields, as in: 4 "n" "int"`)
		case isFrame && entry.Size == 0:
			// It would pass for a new frame, which may have any size.
			return nil, source.At(at, "a frame cannot have 0 bytes; to forget a frame, delete its lines")
		case isFrame && len(frames) == maxFrames || !isFrame && fields == maxFields:
			return nil, source.At(at, fmt.Sprintf("a baseline may have %d frames and %d fields", maxFrames, maxFields))
		case isFrame:
			frames = append(frames, Frame{Name: entry.Name, File: entry.Type, Size: entry.Size})
		default:
			last := &frames[len(frames)-1]
			last.Fields, fields = append(last.Fields, entry), fields+1
		}
	}
	if !titled {
		return nil, source.At(-1, notABaseline)
	}
	for n := range frames {
		frames[n].mergeFields()
	}
	return frames, nil
}

// parseEntry reads a line of either kind: a number and two strings.
func parseEntry(line string) (isFrame bool, entry Field, ok bool) {
	line, isFrame = strings.CutPrefix(line, "frame")
	number, _, _ := strings.Cut(line, `"`)
	size, sizeErr := strconv.ParseUint(strings.TrimSpace(number), 10, 64)
	first, line, firstErr := cutQuoted(line[len(number):])
	second, line, secondErr := cutQuoted(strings.TrimSpace(line))
	return isFrame, Field{first, second, size}, line == "" && cmp.Or(sizeErr, firstErr, secondErr) == nil
}

// cutQuoted returns the value of the string that a line starts with, and what follows it.
func cutQuoted(line string) (value, rest string, err error) {
	quoted, err := strconv.QuotedPrefix(line)
	if err == nil {
		value, err = strconv.Unquote(quoted)
	}
	return value, line[len(quoted):], err
}

// pattern compiles an expression when it is first used, so that other commands start sooner.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
