package main

import (
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/heap"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/native/process"
)

// prepareHeap readies the process to build a module from data.
func prepareHeap(data []byte) { heap.Prepare(len(data), tenon.FormatOf(data) == tenon.Bitcode) }

// prepareHeapToLink readies the process to link some files. Of a shared library a link reads little,
// and also of libgcc.a, which many small links list.
func prepareHeapToLink(inputs ...tenon.LinkInput) {
	size := 0
	for _, in := range inputs {
		if !(&elf.Input{Data: in.Data}).IsShared() && filepath.Base(in.Name) != "libgcc.a" {
			size += len(in.Data)
		}
	}
	heap.PrepareLink(size)
}

// systemFiles is where a link searches for libraries. An archive that it finds there can make it a large link.
type systemFiles struct{ process.Files }

// ReadFile implements libpath.Files.
func (f *systemFiles) ReadFile(path string) ([]byte, error) {
	data, err := f.Files.ReadFile(path)
	prepareHeapToLink(tenon.LinkInput{Name: path, Data: data})
	return data, err
}
