// Linkonly links its arguments through the linker's API and writes nothing, as llvm-jitlink -noexec
// does. The symbols of shared libraries get a made-up address.
package main

import (
	"log"
	"os"

	"github.com/tenon/tenon/internal/heap"
	"github.com/tenon/tenon/internal/mapfile"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
)

func main() {
	var inputs []*elf.Input
	size := 0
	for _, path := range os.Args[1:] {
		data, _, err := mapfile.Open(path)
		if err != nil {
			log.Fatal(err)
		}
		inputs, size = append(inputs, &elf.Input{Name: path, Data: data}), size+len(data)
	}
	heap.PrepareLink(size)
	outside := func(string) (uint64, bool) { return 0x0ff00000, true }
	if _, err := linker.LinkImage(inputs, linker.ImageOptions{Base: 0x10000000, Entry: "main", Flat: true, Outside: outside}); err != nil {
		log.Fatal(err)
	}
}
