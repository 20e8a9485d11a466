package sandbox_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/sandbox"
)

func compile(source string, options tenon.WasmOptions) []byte {
	m, _, err := tenon.Load("program.ll", []byte(source), tenon.Options{})
	if err != nil {
		log.Fatal(err)
	}
	wasm, err := tenon.CompileWasm([]*ir.Module{m}, options)
	if err != nil {
		log.Fatal(err)
	}
	return wasm
}

func ExampleRun() {
	wasm := compile(`
		@text = constant [6 x i8] c"hello\00"
		declare i32 @puts(ptr)
		define i32 @main() {
			call i32 @puts(ptr @text)
			ret i32 3
		}`, tenon.WasmOptions{})

	status, err := sandbox.Run(context.Background(), wasm, sandbox.Options{Stdout: os.Stdout, Timeout: time.Minute})
	fmt.Println(status, err)
	// Output:
	// hello
	// 3 <nil>
}

func ExampleInstance_Call() {
	wasm := compile(`
		declare i64 @price(i32)
		define i64 @total(i32 %item, i64 %count) {
			%each = call i64 @price(i32 %item)
			%total = mul i64 %each, %count
			ret i64 %total
		}`, tenon.WasmOptions{Imports: []string{"price"}})

	ctx := context.Background()
	program, err := sandbox.Compile(ctx, wasm)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = program.Close() }()
	instance, err := program.Start(ctx, sandbox.Options{
		Imports:   map[string]any{"price": func(item int32) int64 { return 100 + int64(item) }},
		MaxMemory: 16 << 20,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = instance.Close() }()
	fmt.Println(instance.Call(ctx, "total", 7, 3))
	// Output: 321 <nil>
}
