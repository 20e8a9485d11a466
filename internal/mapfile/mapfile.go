// Package mapfile reads a file by mapping it, so that only the pages that are used are ever loaded.
// Where mapping is impossible or would not pay, it reads the file.
package mapfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// mapFrom is the size from which a mapping and its page faults cost less than a copy.
const mapFrom = 64 << 10

// Open returns the bytes of a file, which must not be changed, and a function that gives them back.
// Nothing that points into the bytes may be used after release. A short-lived program need not call it.
func Open(path string) (data []byte, release func(), err error) {
	file, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	size := 0
	if info.Mode().IsRegular() && int64(int(info.Size())) == info.Size() {
		size = int(info.Size())
	}
	if size >= mapFrom {
		if data, release, err := mapWhole(file, size); !errors.Is(err, errors.ErrUnsupported) {
			return data, release, err
		}
	}
	switch {
	case size == 0:
		data, err = ReadStream(file)
	case size > maxRead:
		err = tooLong(maxRead)
	default:
		data = make([]byte, size)
		_, err = io.ReadFull(file, data)
	}
	return data, func() {}, err
}

// maxRead is the most that is copied into memory. A pipe or a device may have no end.
const maxRead = 1<<31 - 1

func tooLong(limit int64) error {
	return &fs.PathError{Op: "read", Err: fmt.Errorf("it goes on past the limit of %d bytes", limit)}
}

// ReadStream reads input whose size is not known beforehand.
func ReadStream(r io.Reader) ([]byte, error) { return readAtMost(r, maxRead) }

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	limited := &io.LimitedReader{R: r, N: limit + 1}
	data, err := io.ReadAll(limited)
	if limited.N == 0 {
		return nil, tooLong(limit)
	}
	return data, err
}
