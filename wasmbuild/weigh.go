package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/andybalholm/brotli"
)

// The limits of what a page fetches, in bytes with brotli.
const firstLimit, bothLimit = 1_500_000, 3_000_000

// A counter is a writer that only counts.
type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}

// weigh takes a file that is split as its two parts, side by side, since brotli is slow.
func (t target) weigh(path string) error {
	if !t.isSplit {
		_, err := weighFile(path)
		return err
	}
	var (
		first    counter
		firstErr error
		weighing sync.WaitGroup
	)
	weighing.Go(func() { first, firstErr = weighFile(filepath.Join(filepath.Dir(path), firstFile)) })
	second, secondErr := weighFile(filepath.Join(filepath.Dir(path), secondFile))
	weighing.Wait()
	if first > firstLimit || first+second > bothLimit {
		return fmt.Errorf("with brotli, %s may take %d bytes, and %d together with %s", firstFile, firstLimit, bothLimit, secondFile)
	}
	return errors.Join(firstErr, secondErr)
}

// weighFile prints a file's sizes, and returns that with brotli.
func weighFile(path string) (counter, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	var gzipped, brotlied counter
	gzipper, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression) // the level is valid
	best := brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: 24}
	for _, w := range []io.WriteCloser{gzipper, brotli.NewWriterOptions(&brotlied, best)} {
		_, err := w.Write(data)
		if err = errors.Join(err, w.Close()); err != nil {
			return 0, err
		}
	}
	fmt.Printf("%-17s %9d bytes %9d gzip %9d brotli\n", filepath.Base(path), len(data), gzipped, brotlied)
	return brotlied, nil
}
