// Package process gives this process to an executable that is in memory, and reads this machine's
// libraries for a link. Unlike package native, it leaves a Go program statically linked.
package process

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/mapfile"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// Files is this machine's file system, as a libpath.Files. Large files are mapped, and stay so until Close.
type Files struct {
	mu       sync.Mutex
	releases []func()
}

// ReadFile implements libpath.Files. A script or a thin archive may name any path, so it refuses a device or a pipe, which may have no end.
func (f *Files) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	data, release, err := mapfile.Open(path)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.releases = append(f.releases, release)
	}
	return data, err
}

// List implements libpath.Files.
func (*Files) List(folder string) (found []string) {
	entries, _ := os.ReadDir(folder) // a search path may name folders that are not there
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

// Close gives back the memory of what was read.
func (f *Files) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, release := range f.releases {
		release()
	}
	f.releases = nil
}

// Arch returns the architecture of the programs that Exec can run, or an error that says that there is none.
func Arch() (*graph.Arch, error) {
	switch runtime.GOOS + "/" + runtime.GOARCH {
	case "linux/amd64":
		return x86.Arch, nil
	case "linux/arm64":
		return aarch64.Arch, nil
	case "linux/arm":
		return arm.Arch, nil
	}
	return nil, errors.New("running native code needs Linux on x86-64, AArch64 or ARM, and this build is for " + runtime.GOOS + "/" + runtime.GOARCH)
}

// LibraryFolders returns the folders that the environment has this machine's loader search first.
func LibraryFolders() []string { return Folders("LD_LIBRARY_PATH") }

// Folders returns the folders that an environment variable lists.
func Folders(variable string) []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv(variable)), func(folder string) bool { return folder == "" })
}
