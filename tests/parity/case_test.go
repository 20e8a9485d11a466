package parity

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tenon/tenon/tests/internal/build"
)

const wantPrefix = "want/"

// An outcome holds "stdout", "stderr", "status" and the files written, less those that are empty or 0.
type outcome map[string]string

// brief replaces what a case file cannot show with its hash.
func (o outcome) brief() outcome {
	short := outcome{}
	for name, data := range o {
		if len(data) > 32<<10 || !utf8.ValidString(data) || strings.ContainsAny(data, "\x00\r") || !strings.HasSuffix(data, "\n") {
			data = fmt.Sprintf("%d bytes, SHA-256 %x\n", len(data), sha256.Sum256([]byte(data)))
		}
		short[name] = data
	}
	return short
}

type testCase struct {
	name   string
	path   string // of the file that -update writes; "" if the case has no want files
	setup  [][]string
	args   []string
	inputs map[string][]byte
	stdin  string
	want   outcome // brief
	// mustSucceed is for a case with no want files.
	mustSucceed bool
	// reference is what one native thread gives.
	reference outcome
}

// isAboutCommandLine reports whether the case has no counterpart among the npm module's calls.
func (c *testCase) isAboutCommandLine() bool {
	return strings.HasPrefix(c.name, "cli/") || c.reference["status"] == "2\n"
}

func loadCases() (cases []*testCase, err error) {
	err = filepath.WalkDir("testdata", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		loaded, err := loadCase(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		cases = append(cases, loaded...)
		return nil
	})
	return cases, err
}

var word = regexp.MustCompile(`(?:'[^']*'|[^\s'])+`)

func loadCase(path string) ([]*testCase, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".txtar")
	c := &testCase{name: name, path: path, inputs: map[string][]byte{}, want: outcome{}}
	var each []string
	for line := range strings.Lines(string(archive.Comment)) {
		words := word.FindAllString(line, -1)
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "'", "")
		}
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
		case words[0] == "tenon":
			c.setup = append(c.setup, words[1:])
		case words[0] == "succeeds" && len(words) == 1:
			c.mustSucceed, c.path = true, ""
		case words[0] == "stdin" && len(words) == 2:
			c.stdin = words[1]
		case words[0] == "copy" && len(words) == 2:
			if err := c.copy(filepath.Join(build.Root(), words[1])); err != nil {
				return nil, err
			}
		case words[0] == "each" && len(words) == 2:
			matches, _ := filepath.Glob(filepath.Join(build.Root(), words[1]))
			if len(matches) == 0 {
				return nil, fmt.Errorf("no file matches %s", words[1])
			}
			each = append(each, matches...)
		default:
			return nil, fmt.Errorf("cannot understand %q", line)
		}
	}
	if len(c.setup) == 0 {
		return nil, errors.New("it has no command")
	}
	c.setup, c.args = c.setup[:len(c.setup)-1], c.setup[len(c.setup)-1]
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, wantPrefix); ok {
			c.want[name] = string(file.Data)
		} else if name, ok := strings.CutSuffix(file.Name, ".base64"); !ok {
			c.inputs[name] = file.Data
		} else if c.inputs[name], err = base64.StdEncoding.AppendDecode(nil, file.Data); err != nil {
			return nil, err
		}
	}
	if each == nil {
		return []*testCase{c}, nil
	}
	return c.forEach(each)
}

func (c *testCase) copy(path string) (err error) {
	c.inputs[filepath.Base(path)], err = os.ReadFile(path)
	return err
}

func (c *testCase) forEach(paths []string) (cases []*testCase, err error) {
	for _, path := range paths {
		file := filepath.Base(path)
		fill := func(args []string) (filled []string) {
			for _, arg := range args {
				filled = append(filled, strings.ReplaceAll(arg, "$FILE", file))
			}
			return filled
		}
		one := &testCase{name: c.name + "/" + file, args: fill(c.args), inputs: maps.Clone(c.inputs), stdin: c.stdin, mustSucceed: c.mustSucceed}
		for _, args := range c.setup {
			one.setup = append(one.setup, fill(args))
		}
		if err := one.copy(path); err != nil {
			return nil, err
		}
		cases = append(cases, one)
	}
	return cases, nil
}

// update writes what the command gave into the case's file.
func (c *testCase) update() error {
	archive, err := txtar.ParseFile(c.path)
	if err != nil {
		return err
	}
	before := txtar.Format(archive)
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, wantPrefix) })
	c.want = c.reference.brief()
	for _, name := range slices.Sorted(maps.Keys(c.want)) {
		archive.Files = append(archive.Files, txtar.File{Name: wantPrefix + name, Data: []byte(c.want[name])})
	}
	if after := txtar.Format(archive); !bytes.Equal(before, after) {
		return os.WriteFile(c.path, after, 0o666)
	}
	return nil
}
