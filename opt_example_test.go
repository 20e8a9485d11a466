package tenon_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
)

func ExampleOpt() {
	m, err := tenon.Read("in.ll", []byte(`
		define i32 @twice(i32 %n) {
		  %slot = alloca i32
		  store i32 %n, ptr %slot
		  %copy = load i32, ptr %slot
		  %sum = add i32 %copy, %copy
		  ret i32 %sum
		}`), tenon.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := tenon.Opt(m, "function(mem2reg)", tenon.OptOptions{}); err != nil {
		log.Fatal(err)
	}
	if err := tenon.Write(os.Stdout, m, tenon.Text, tenon.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// define i32 @twice(i32 %n) {
	//   %sum = add i32 %n, %n
	//   ret i32 %sum
	// }
}

func ExampleLoad() {
	_, _, err := tenon.Load("in.ll", []byte("define i32 @f() {\n  ret i32 %x\n}"), tenon.Options{})
	for _, d := range diag.From(err) {
		fmt.Println(d.Line, d.Column, d.Message)
	}
	// Output: 2 11 use of undefined value '%x'
}
