package main

import (
	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/heap"
)

// prepareHeap readies the process to build a module from data.
func prepareHeap(data []byte) { heap.Prepare(len(data), tenon.FormatOf(data) == tenon.Bitcode) }
