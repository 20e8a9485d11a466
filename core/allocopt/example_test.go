package allocopt_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
)

const pooled = `
define void @scratch() {
  %buffer = call ptr @pool_get(ptr null, i64 32)
  call void @fill(ptr %buffer)
  call void @pool_put(ptr null, ptr %buffer)
  ret void
}

define ptr @result() {
  %buffer = call ptr @pool_get(ptr null, i64 32)
  ret ptr %buffer
}

declare ptr @pool_get(ptr, i64)
declare void @pool_put(ptr, ptr)
declare void @fill(ptr captures(none)) nofree
`

var pool = allocopt.Allocator{
	Name:     "pool_get",
	SizeArgs: []int{1},
	Releases: []allocopt.Release{{Name: "pool_put", PointerArg: 1}},
}

func ExampleHeapToStack() {
	m, err := text.ParseString(pooled)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := (pass.Pipeline{{Pass: allocopt.HeapToStack(pool)}}).Run(m, pass.Options{}); err != nil {
		log.Fatal(err)
	}
	scratch, _, _ := strings.Cut(text.String(m), "define ptr @result")
	fmt.Print(scratch[strings.Index(scratch, "define"):])
	// Output:
	// define void @scratch() {
	//   %buffer = alloca [32 x i8], align 16
	//   call void @llvm.lifetime.start.p0(ptr %buffer)
	//   call void @fill(ptr %buffer)
	//   call void @llvm.lifetime.end.p0(ptr %buffer)
	//   ret void
	// }
}

func ExampleExplain() {
	m, err := text.ParseString(pooled)
	if err != nil {
		log.Fatal(err)
	}
	found, err := allocopt.Explain(m, m.Definitions(), 0, pool)
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range found {
		fmt.Printf("%s: %d bytes, %s: %s\n", a.Function.Name(), a.Size, a.Verdict, a.Reason)
	}
	// Output:
	// scratch: 32 bytes, stack: it does not escape, and fits the stack budget
	// result: 32 bytes, heap: returned
}
