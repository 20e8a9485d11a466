// Package mapfile reads a file by mapping it, so that only the pages that are used are ever loaded.
// Where mapping is impossible or would not pay, it reads the file.
package mapfile

import (
	"bytes"
	"errors"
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
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(file); err != nil {
		return nil, nil, err
	}
	return buffer.Bytes(), func() {}, nil
}
