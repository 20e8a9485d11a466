// This program leans on all that is rewritten: resuming in the middle of loops, the runtime's tables
// for stack growth, the collector, recover and tracebacks, leaves, arguments kept in locals,
// short copies and the growth of memory.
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

// moves copies, clears and compares ranges of each short size, at each overlap, and checks them byte by byte.
func moves() (wrong int) {
	var got, want [240]byte
	reset := func() {
		for i := range got {
			got[i], want[i] = byte(i+1), byte(i+1)
		}
	}
	check := func() {
		for i := range got {
			if got[i] != want[i] {
				wrong++
			}
		}
	}
	const from = 80
	for size := range from {
		for to := range 2 * from {
			reset()
			copy(got[to:to+size], got[from:])
			for i := range size {
				want[to+i] = byte(from + i + 1)
			}
			check()
		}
		reset()
		clear(got[from : from+size])
		for i := range size {
			want[from+i] = 0
		}
		check()
		for changed := from - 1; changed <= from+size; changed++ {
			got[changed]++
			if isEqual := string(got[from:from+size]) == string(want[from:from+size]); isEqual != (changed < from || changed == from+size) {
				wrong++
			}
			got[changed]--
		}
	}
	reset()
	*(*[43]byte)(got[3:]), *(*[37]byte)(got[150:]) = *(*[43]byte)(got[100:]), [37]byte{}
	for i := range 43 {
		want[3+i] = byte(100 + i + 1)
	}
	for i := 150; i < 150+37; i++ {
		want[i] = 0
	}
	check()
	return wrong
}

//go:noinline
func bump(p *int) { *p++ }

// aliased changes its arguments between two reads of each: directly, and through a pointer.
//
//go:noinline
func aliased(a, b int, pair [2]int32, i int) int {
	p := [2]*int{&a, &b}[i]
	sum := a + b + int(pair[1])
	*p += 10
	pair[i] = 100
	return sum*1000 + a + b + int(pair[1])
}

//go:noinline
func overwritten(pair [2]int32, other [2]int32) int32 {
	before := pair[1]
	pair = other
	return before*10 + pair[1]
}

// moved reads a pointer into the stack before and after the stack has grown.
//
//go:noinline
func moved(p *int, depth int) {
	if *p++; depth > 0 {
		moved(p, depth-1)
	}
	*p++
}

// leafPanics has a function that does not check the stack panic at every depth, so that one of them is at the stack's end.
func leafPanics(depth int) (recovered int) {
	if depth > 0 {
		recovered = leafPanics(depth - 1)
	}
	defer func() {
		if recover() != nil {
			recovered++
		}
	}()
	bump(nil)
	return 0
}

func main() {
	done := make(chan int)
	for depth := range 100 {
		go func() { done <- leafPanics(depth) - depth }()
		fmt.Print(<-done)
	}
	go func() {
		count := 0
		moved(&count, 999)
		done <- count
	}()
	fmt.Println("", <-done, moves(), aliased(1, 2, [2]int32{3, 4}, 1), overwritten([2]int32{1, 2}, [2]int32{3, 4}))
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
