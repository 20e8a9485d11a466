package mapfile

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenReturnsTheBytes(t *testing.T) {
	for _, size := range []int{0, 1, mapFrom - 1, mapFrom, 3*mapFrom + 5} {
		want := bytes.Repeat([]byte("tenon"), size)[:size]
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, want, 0o600); err != nil {
			t.Fatal(err)
		}
		got, release, err := Open(path)
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("size %d: got %d bytes, error %v", size, len(got), err)
		}
		release()
		release()
	}
}

func TestOpenReportsWhatItCannotRead(t *testing.T) {
	if _, _, err := Open(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, _, err := Open(t.TempDir()); err == nil {
		t.Error("a folder gave no error")
	}
}

func TestAStreamWithNoEndIsRefused(t *testing.T) {
	if data, err := readAtMost(strings.NewReader("tenon"), 5); err != nil || string(data) != "tenon" {
		t.Errorf("a stream at the limit gave %q, %v", data, err)
	}
	if _, err := readAtMost(rand.NewChaCha8([32]byte{}), 5); err == nil || !strings.Contains(err.Error(), "limit of 5 bytes") {
		t.Errorf("an endless stream gave %v", err)
	}
}
