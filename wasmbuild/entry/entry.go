//go:build wasm

// Entry is the WebAssembly module behind the npm module, both as a wasip1 reactor and for GOOS=js.
//
// The host calls reserve, fills the memory that it returns with a JSON request and then the inputs,
// and calls serve. The answer comes through the import tenon.write, so that no output is ever held whole.
package main

import (
	"io"
	"runtime"
	"unsafe"

	"github.com/tenon/tenon/internal/heap"
	"github.com/tenon/tenon/wasmbuild/internal/service"
)

// reserved keeps the host's buffer from the collector between the two calls.
var reserved []byte

var room heap.Room

//go:wasmexport reserve
func reserve(size uint32) unsafe.Pointer {
	reserved = room.Buffer(int(size))
	return unsafe.Pointer(unsafe.SliceData(reserved))
}

//go:wasmexport serve
func serve(requestSize uint32) {
	buffer := reserved
	reserved = nil
	service.Serve(buffer[:requestSize], buffer[requestSize:], func(n int) io.Writer { return stream(n) })
}

//go:wasmimport tenon write
func hostWrite(stream uint32, data unsafe.Pointer, size uint32)

type stream uint32

func (s stream) Write(data []byte) (int, error) {
	hostWrite(uint32(s), unsafe.Pointer(unsafe.SliceData(data)), uint32(len(data)))
	return len(data), nil
}

// A reactor's main never runs, and under GOOS=js the exports work only until it returns.
func main() {
	if runtime.GOOS == "js" {
		select {}
	}
}
