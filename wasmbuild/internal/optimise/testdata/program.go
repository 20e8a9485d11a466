// This program leans on all that is rewritten: resuming in the middle of loops, the runtime's tables
// for stack growth, the collector, recover and tracebacks, and the growth of memory.
package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

//go:noinline
func deep(n int, kept *[]int) int {
	if n == 0 {
		runtime.GC()
		return (*kept)[len(*kept)]
	}
	next := append([]int{n}, *kept...)
	return deep(n-1, &next) + next[0]
}

func catch(who string) { fmt.Println(who, recover()) }

func indirectly(who string) { catch(who) }

func unwind() {
	defer catch("direct")
	defer indirectly("inlined into a wrapper")
	defer func() { fmt.Println(strings.Contains(string(debug.Stack()), "main.deep")) }()
	deep(2000, new([]int))
}

type tracer struct{}

// trace is inlined into the wrapper that takes a pointer.
func (tracer) trace() string {
	buffer := make([]byte, 4<<10)
	return string(buffer[:runtime.Stack(buffer, false)])
}

var traceThroughWrapper = (*tracer).trace

// pause unwinds the host's stack, so that every caller has to be resumed.
//
//go:noinline
func pause(n uint32) uint32 {
	runtime.Gosched()
	return n*31 + 7
}

// tangle has nested loops, a loop with two entries, and jumps out of two loops at once.
//
//go:noinline
func tangle(seed uint32) (sum uint32) {
outer:
	for i := range uint32(6) {
		for j := range i {
			for k := uint32(0); k < 3; k++ {
				switch sum += i*j + k; (sum + seed) % 7 {
				case 0:
					sum = pause(sum)
					continue outer
				case 1:
					sum = pause(sum ^ j)
				case 2:
					continue
				}
				sum++
			}
		}
		steps := 0
		if sum&1 == 0 {
			goto second
		}
	first:
		sum = pause(sum) >> 1
	second:
		sum ^= seed + uint32(steps)
		if steps++; steps < 4 {
			goto first
		}
	}
	return sum
}

type list struct{ next *list }

// length recovers from the second or third of its nil checks, with a collection under way.
//
//go:noinline
func length(l *list) (n *int) {
	n = new(int)
	defer func() {
		runtime.GC()
		if recover() != nil {
			*n += 100
		}
	}()
	for {
		l = l.next
		*n++
		l = l.next
		*n += 10
	}
}

func main() {
	unwind()
	fmt.Println(strings.Contains(traceThroughWrapper(new(tracer)), "main.main"))
	for seed := range uint32(20) {
		fmt.Print(tangle(seed), " ")
	}
	fmt.Println(*length(&list{}), *length(&list{&list{}}))
	var kept [][]byte
	for n := range 40 {
		kept = append(kept, make([]byte, 1<<20))
		kept[n][1<<20-1] = byte(n)
	}
	fmt.Println(kept[39][1<<20-1])
}
