package bitcode_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/core/text"
)

func Example() {
	m, err := text.ParseString("declare i32 @puts(i8* nocapture)")
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := bitcode.Write(&file, m, bitcode.Options{}); err != nil {
		log.Fatal(err)
	}
	back, err := bitcode.Parse("puts.bc", file.Bytes(), bitcode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print("LLVM ", back.Dialect.Version, text.String(back))
	// Output:
	// LLVM 15
	// declare i32 @puts(ptr nocapture)
}
