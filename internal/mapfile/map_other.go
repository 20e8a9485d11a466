//go:build !unix

package mapfile

import (
	"errors"
	"os"
)

func mapWhole(*os.File, int) (data []byte, release func(), err error) {
	return nil, nil, errors.ErrUnsupported
}

func open(path string) (*os.File, error) { return os.Open(path) }
