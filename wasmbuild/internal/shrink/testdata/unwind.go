// This program leans on what reads the runtime's tables: stack growth, the collector, recover and tracebacks.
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

func main() {
	defer catch("direct")
	defer indirectly("inlined into a wrapper")
	defer func() { fmt.Println(strings.Contains(string(debug.Stack()), "main.deep")) }()
	deep(2000, new([]int))
}
