//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"cmp"
	"context"
	"os"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/libpath"
	"github.com/tenon/tenon/native/process"
)

// Run links a program as an executable in memory, and replaces this process with it, as exec does.
// It returns only if that fails, or with LinkOnly.
func Run(ctx context.Context, p Program) error {
	inputs, err := readInputs(p.Inputs)
	if err != nil {
		return err
	}
	files := new(process.Files)
	defer files.Close()
	image, err := libpath.Link(inputs, libpath.Options{
		ExecutableOptions: linker.ExecutableOptions{Main: p.Entry, Arch: hostArch},
		Files:             files, Libraries: p.Libraries, Folders: process.LibraryFolders(), Pin: true,
	})
	if err = cmp.Or(err, ctx.Err()); err != nil || p.LinkOnly {
		return err
	}
	if p.Args == nil {
		p.Args = os.Args
	}
	return process.Exec(image.Bytes, p.Args, p.GDB || p.Perf)
}
