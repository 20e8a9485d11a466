//go:build !unix

package mapfile

import "os"

func mapWhole(*os.File, int) (data []byte, release func(), ok bool) { return nil, nil, false }

func open(path string) (*os.File, error) { return os.Open(path) }
