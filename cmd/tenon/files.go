package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// readInput returns the name to report an input under, and its bytes, which must not be changed.
// "-" and "" are standard input.
func (in *invocation) readInput(path string) (name string, data []byte, err error) {
	if path == "-" || path == "" {
		data, err = io.ReadAll(in.stdin)
		return "<stdin>", data, err
	}
	data, err = os.ReadFile(path)
	return path, data, err
}

// writeOutput calls write with the file at path; "-" and "" are standard output. A regular file is
// replaced only if write succeeds. A device, a pipe or a symbolic link is written through.
func (in *invocation) writeOutput(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if path == "-" || path == "" {
		return write(in.stdout)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Lstat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}

	temporary := filepath.Join(filepath.Dir(path), ".tenon-"+strconv.FormatUint(rand.Uint64(), 36))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	if old != nil {
		// Some file systems have no permissions; the content matters more.
		_ = file.Chmod(old.Mode().Perm() | mode&0o100)
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return cannotWrite(path, err)
	}
	return nil
}

// cannotWrite names the user's path in place of the temporary one.
func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	return err
}
