package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/tenon/tenon/internal/mapfile"
)

// An input is a file that may be mapped, and so may change under the process.
type input struct {
	name    string
	stat    func() (fs.FileInfo, error)
	info    fs.FileInfo // from before it was read
	release func()
}

// readInput returns the name to report an input under, and its bytes, which must not be changed.
// "-" and "" are standard input.
func (in *invocation) readInput(path string) (name string, data []byte, err error) {
	if path == "-" || path == "" {
		if file, ok := in.stdin.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				in.inputs = append(in.inputs, input{"standard input", file.Stat, info, func() {}})
			}
		}
		data, err = mapfile.ReadStream(in.stdin)
		return "<stdin>", data, cannot("read", "standard input", err)
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return path, nil, fmt.Errorf("cannot read %s: it is a directory", path)
	}
	data, release, err := mapfile.Open(path)
	if err == nil && info != nil && info.Mode().IsRegular() {
		in.inputs = append(in.inputs, input{path, func() (fs.FileInfo, error) { return os.Stat(path) }, info, release})
	}
	return path, data, cannot("read", path, err)
}

// releaseInputs gives back the memory of the inputs so far. Nothing that was read from them may be used again.
func (in *invocation) releaseInputs() {
	for _, file := range in.inputs {
		file.release()
	}
	in.inputs = nil
}

// checkInputs fails if an input was written in place since it was opened.
func (in *invocation) checkInputs() error {
	for _, file := range in.inputs {
		now, err := file.stat()
		if err == nil && os.SameFile(now, file.info) && (now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime())) {
			return fmt.Errorf("%s changed while it was being read", file.name)
		}
	}
	return nil
}

// guard runs an action. A mapped file that is cut short faults, and one that is rewritten gives
// senseless errors, so a failure is laid to a changed input if there is one.
func (in *invocation) guard(action func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if r == nil && err == nil {
			return
		}
		if changed := in.checkInputs(); changed != nil {
			err = changed
		} else if r != nil {
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	return action()
}

// print sends what describe writes to standard output, and reports whether all of it got there.
func (in *invocation) print(describe func(io.Writer)) error {
	return in.writeOutput("-", 0, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		describe(buffered)
		return buffered.Flush()
	})
}

// writeOutput calls write with the file at path; "-" and "" are standard output. A regular file is
// replaced only if write succeeds, also behind a symbolic link. A device or a pipe is written through.
func (in *invocation) writeOutput(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if path == "-" || path == "" {
		return cannot("write", "standard output", in.writeThrough(in.stdout, write))
	}
	target := followLinks(path)
	// /dev/stdout is a link to a file that the shell has open, perhaps to append to.
	if stream := in.streamAt(path); stream != nil && target != path {
		return cannot("write", path, in.writeThrough(stream, write))
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cannot("write", path, in.replace(target, nil, mode, write))
	case err != nil:
		return cannot("write", path, err)
	case old.IsDir():
		return fmt.Errorf("cannot write %s: it is a directory", path)
	}
	// A link under /dev/fd may lead to a file that has no name any more.
	if _, err := os.Lstat(target); err == nil && old.Mode().IsRegular() {
		return cannot("write", path, in.replace(target, old, mode, write))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, mode)
	if err == nil {
		err = errors.Join(in.writeThrough(file, write), file.Close())
	}
	return cannot("write", path, err)
}

// writeBytes is writeOutput for content that is at hand.
func (in *invocation) writeBytes(path string, mode fs.FileMode, content []byte) error {
	return in.writeOutput(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// refuseInputAs fails if an output would replace an input. It is for the commands whose output, unlike opt's, cannot stand in for it.
func (in *invocation) refuseInputAs(output string) error {
	if old, err := os.Stat(output); err == nil && output != "-" && in.isInput(old) {
		return fmt.Errorf("%s is an input, which would be lost; choose another name for the output", output)
	}
	return nil
}

func (in *invocation) isInput(info fs.FileInfo) bool {
	return slices.ContainsFunc(in.inputs, func(file input) bool {
		// A WebAssembly host may give every file the same inode.
		return os.SameFile(file.info, info) && file.info.Size() == info.Size() && file.info.ModTime().Equal(info.ModTime())
	})
}

// writeThrough writes to a stream, which cannot be taken back. An input that changes is still an error.
func (in *invocation) writeThrough(stream io.Writer, write func(io.Writer) error) error {
	if err := in.checkInputs(); err != nil {
		return err
	}
	if err := write(stream); err != nil {
		return err
	}
	return in.checkInputs()
}

// followLinks returns the name that a chain of symbolic links ends in, whether or not a file has it.
func followLinks(path string) string {
	const longestChain = 40 // as in Linux
	for range longestChain {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		// Not filepath.Join, which would cancel a ".." against a folder that may itself be a link.
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
	return path
}

// streamAt returns standard output or standard error if path leads to it, or else nil.
func (in *invocation) streamAt(path string) io.Writer {
	target, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, stream := range []io.Writer{in.stdout, in.stderr} {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil && os.SameFile(info, target) {
				return stream
			}
		}
	}
	return nil
}

// replace writes a new file beside path and renames it, so that a mapping of the old one stays good.
func (in *invocation) replace(path string, old fs.FileInfo, mode fs.FileMode, write func(io.Writer) error) error {
	folder, _ := filepath.Split(path)
	temporary := folder + ".tenon-" + strconv.FormatUint(rand.Uint64(), 36)
	file, done, err := createTemporary(temporary, mode)
	if err != nil {
		return err
	}
	defer done()
	if old != nil {
		// Some file systems have no permissions; the content matters more.
		_ = file.Chmod(old.Mode().Perm() | mode&0o100)
	}
	// An input could not be made again if a power cut lost it.
	isInput := old != nil && in.isInput(old)
	// Writes of one size, a power of two, let Linux cache the file in large pieces, at half the cost.
	buffered := bufio.NewWriterSize(file, 256<<10)
	err = in.guard(func() error { return cmp.Or(write(buffered), buffered.Flush()) })
	if err == nil && isInput {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = in.checkInputs()
	}
	commit := swapIn
	if old == nil {
		commit = os.Rename
	}
	if err == nil {
		err = commit(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// cannot words the failure of a system call with the user's name for the file, and leaves other errors alone.
func cannot(verb, name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot %s %s: %w", verb, name, explainCause(cause))
	}
	if cause, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("cannot %s %s: %w", verb, name, plainCause{cause.Err})
	}
	return err
}

// A plainCause starts in lower case, as the errors of every system but WASI do.
type plainCause struct{ error }

func (c plainCause) Unwrap() error { return c.error }

func (c plainCause) Error() string {
	text := c.error.Error()
	if len(text) > 1 && text[0] >= 'A' && text[0] <= 'Z' && text[1] >= 'a' {
		return string(text[0]-'A'+'a') + text[1:]
	}
	return text
}
