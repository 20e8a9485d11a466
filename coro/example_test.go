package coro_test

import (
	"fmt"
	"log"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro"
)

func ExampleExplain() {
	m, err := text.ParseString(`
declare ptr @malloc(i64)
declare void @use(i32)

define ptr @echo(i32 %n) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %out [i8 0, label %resumed]
resumed:
  call void @use(i32 %n)
  br label %out
out:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %handle
}`)
	if err != nil {
		log.Fatal(err)
	}
	frames, err := coro.Explain(m, coro.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	last := frames[0].Fields[len(frames[0].Fields)-1]
	fmt.Println(frames[0].Size, "bytes")
	fmt.Println(last.Name, "at", last.Offset, "-", last.Reason)
	// Output:
	// 24 bytes
	// %n at 16 - parameter 1, used at IR line 13 after suspend 0
}
