package main

import (
	"bufio"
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
	path    string
	info    fs.FileInfo
	release func()
}

// readInput returns the name to report an input under, and its bytes, which must not be changed.
// "-" and "" are standard input.
func (in *invocation) readInput(path string) (name string, data []byte, err error) {
	if path == "-" || path == "" {
		data, err = mapfile.ReadStream(in.stdin)
		return "<stdin>", data, cannot("read", "standard input", err)
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return path, nil, fmt.Errorf("cannot read %s: it is a directory", path)
	}
	data, release, err := mapfile.Open(path)
	if err == nil && info != nil && info.Mode().IsRegular() {
		in.inputs = append(in.inputs, input{path, info, release})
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
		now, err := os.Stat(file.path)
		if err == nil && os.SameFile(now, file.info) && (now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime())) {
			return fmt.Errorf("%s changed while it was being read", file.path)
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
// replaced only if write succeeds. A device, a pipe or a symbolic link is written through.
func (in *invocation) writeOutput(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if path == "-" || path == "" {
		return cannot("write", "standard output", write(in.stdout))
	}
	target := path
	old, err := os.Lstat(path)
	if err == nil && old.Mode()&fs.ModeSymlink != 0 {
		// /dev/stdout is a link to a file that the shell has open, perhaps to append to.
		if stream := in.streamAt(path); stream != nil {
			return cannot("write", path, write(stream))
		}
		if resolved, failure := filepath.EvalSymlinks(path); failure == nil {
			target = resolved
			old, err = os.Lstat(target)
		}
	}
	if err != nil || old.Mode().IsRegular() {
		return cannot("write", path, in.replace(target, old, mode, write))
	}
	if old.IsDir() {
		return fmt.Errorf("cannot write %s: it is a directory", path)
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	return cannot("write", path, err)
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
	err = errors.Join(in.guard(func() error { return write(file) }), file.Close())
	if err == nil {
		err = in.checkInputs()
	}
	commit := swapIn
	if old == nil || slices.ContainsFunc(in.inputs, func(file input) bool { return os.SameFile(file.info, old) }) {
		commit = os.Rename // an input could not be made again if a power cut lost it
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
