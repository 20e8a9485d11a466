package tenon

import (
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/libpath"
)

// An ExecutableRequest says what LinkExecutable should make.
type ExecutableRequest struct {
	// Inputs are objects, archives, graphs and shared libraries. With Files, they may also be thin
	// archives and the linker scripts that stand for libraries.
	Inputs []LinkInput `json:"inputs"`
	// Main is the function to call as main; "" means main.
	Main string `json:"main,omitempty"`
	// ExportAll lets libraries that the program opens see its symbols, as -rdynamic does.
	ExportAll bool `json:"exportAll,omitempty"`
	// RunPaths are folders in which the program looks for its libraries when it starts.
	RunPaths []string `json:"runPaths,omitempty"`

	// Files is where libraries are searched for, such as process.Files. If it is nil, nothing is
	// searched, and libc.so.6 must be among the inputs.
	Files libpath.Files `json:"-"`
	// Libraries are names as after -l, sonames or paths. libc, libm, libgcc and libstdc++ need not be listed.
	Libraries []string `json:"-"`
	// Folders are searched before the system's, which lie under Sysroot.
	Folders []string `json:"-"`
	Sysroot string   `json:"-"`
	// Arch, if set, is the only architecture to accept.
	Arch *graph.Arch `json:"-"`
	// PinLibraries has the program load the libraries that it was linked with by their paths, and not by their sonames.
	PinLibraries bool `json:"-"`
}

// LinkExecutable returns a Linux executable for x86-64, AArch64 or ARM, which loads glibc. It needs
// no start-up file or development package.
func LinkExecutable(request ExecutableRequest) (executable []byte, err error) {
	defer contain(&err, "linking")
	image, err := libpath.Link(linkInputs(request.Inputs), libpath.Options{
		ExecutableOptions: linker.ExecutableOptions{Main: request.Main, Arch: request.Arch, ExportAll: request.ExportAll, RunPaths: request.RunPaths},
		Files:             request.Files, Libraries: request.Libraries, Folders: request.Folders, Sysroot: request.Sysroot, Pin: request.PinLibraries,
	})
	if err != nil {
		return nil, err
	}
	return image.Bytes, nil
}
