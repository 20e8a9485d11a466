package text_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tenon/tenon/core/text"
)

func ExampleParse() {
	_, err := text.Parse("bad.ll", []byte("define i32 @f() {\n  ret i32 %x\n}\n"), text.Options{})
	fmt.Println(err)
	// Output:
	// bad.ll:2:11: error: use of undefined value '%x'
	//   ret i32 %x
	//           ^
}

func ExampleWrite() {
	m, err := text.ParseString("declare void @llvm.memset.p0i8.i64(i8* nocapture, i8, i64, i1)")
	if err != nil {
		log.Fatal(err)
	}
	if err := text.Write(os.Stdout, m, text.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: declare void @llvm.memset.p0.i64(ptr nocapture, i8, i64, i1)
}
