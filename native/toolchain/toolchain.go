// Package toolchain finds and starts the programs of an installed LLVM: clang, opt and llc.
//
// Tenon makes no machine code from IR itself, and reads no C++. The few commands that need either
// come here. The package works on any system that can start a program.
package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Tool is an installed program of LLVM.
type Tool struct {
	Path string
	// Version is the major release of LLVM, such as 22.
	Version int
}

// A MissingError says that a program is not installed, and how to get it.
type MissingError struct {
	// Programs are the names that were looked for, any of which would do.
	Programs []string
	// Version is the release that was wanted, or 0 for any.
	Version int
}

func (e *MissingError) Error() string {
	what, debian := strings.Join(e.Programs, " or "), "llvm"
	if strings.HasPrefix(e.Programs[0], "clang") {
		debian = "clang"
	}
	if e.Version != 0 {
		what += " of LLVM " + strconv.Itoa(e.Version)
		debian += "-" + strconv.Itoa(e.Version)
	}
	return fmt.Sprintf("found no %s on PATH; install LLVM (apt install %s, brew install llvm, or winget install LLVM.LLVM)", what, debian)
}

// Find returns the newest release of a program on PATH, where it is called name or name-N.
// The error is a [*MissingError].
func Find(ctx context.Context, name string) (Tool, error) {
	tools := numbered(name)
	if tool, ok := identify(ctx, name); ok {
		tools = append([]Tool{tool}, tools...)
	}
	if len(tools) == 0 {
		return Tool{}, &MissingError{Programs: []string{name}}
	}
	return slices.MaxFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Version, b.Version) }), nil
}

// Sibling returns another program of the same release as t: the one beside it, or else one on PATH.
// The error is a [*MissingError].
func (t Tool) Sibling(ctx context.Context, name string) (Tool, error) {
	suffixed := name + "-" + strconv.Itoa(t.Version)
	candidates := []string{suffixed, name}
	if path, err := filepath.EvalSymlinks(t.Path); err == nil && filepath.IsAbs(path) {
		dir := filepath.Dir(path)
		candidates = append([]string{filepath.Join(dir, name), filepath.Join(dir, suffixed)}, candidates...)
	}
	for _, candidate := range candidates {
		if tool, ok := identify(ctx, candidate); ok && tool.Version == t.Version {
			return tool, nil
		}
	}
	return Tool{}, &MissingError{Programs: []string{name}, Version: t.Version}
}

// numbered lists the programs called name-N, in the order of PATH.
func numbered(name string) []Tool {
	var tools []Tool
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as os/exec does, so that the current folder cannot supply a program
		}
		entries, _ := os.ReadDir(dir) // PATH often names folders that are not there
		for _, entry := range entries {
			suffix, ok := strings.CutPrefix(strings.TrimSuffix(entry.Name(), ".exe"), name+"-")
			if !ok {
				continue
			}
			version, err := strconv.Atoi(suffix)
			if err != nil {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
				tools = append(tools, Tool{path, version})
			}
		}
	}
	return tools
}

// identify asks a program for its release.
func identify(ctx context.Context, program string) (Tool, bool) {
	path, err := exec.LookPath(program)
	if err != nil {
		return Tool{}, false
	}
	banner, err := Tool{Path: path}.Run(ctx, nil, "--version")
	version := VersionIn(string(banner))
	return Tool{path, version}, err == nil && version != 0
}

// VersionIn returns the major release that a banner of clang or LLVM states, or 0.
func VersionIn(banner string) int {
	match := regexp.MustCompile(`(?:clang|LLVM) version (\d{1,3})\.`).FindStringSubmatch(banner)
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(match[1]) // three digits at most
	return version
}

// A RunError is the failure of a program that was started.
type RunError struct {
	Path string
	// Stderr is what the program had to say.
	Stderr string
	// Err is an [*exec.ExitError] if the program ran.
	Err error
}

func (e *RunError) Error() string {
	message, _, _ := strings.Cut(e.Stderr, "PLEASE submit a bug report") // a stack dump follows
	return strings.TrimSpace(fmt.Sprintf("%s failed (%v)\n%s", filepath.Base(e.Path), e.Err, message))
}

func (e *RunError) Unwrap() error { return e.Err }

// Run feeds the program stdin and returns its standard output. The error is a [*RunError].
func (t Tool) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.Path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return nil, &RunError{t.Path, stderr.String(), err}
	}
	return stdout.Bytes(), nil
}
