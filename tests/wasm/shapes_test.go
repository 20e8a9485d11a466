package wasm

import (
	"flag"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
)

var size = flag.Int("size", 3000, "give each shape of function this many `parts`")

// A shape is one large function, @f(i32 %x0), whose part i adds 1 to %x{i} or passes it on.
// In the text of a part, {i} is its number and {j} the next.
type shape struct{ name, head, part, middle, reversed, tail string }

var shapes = []shape{
	{name: "one expression", part: "%x{j} = add i32 %x{i}, 1\n", tail: "ret i32 %x{i}"},
	{name: "diamonds", head: "br label %b0\n", part: `b{i}:
%c{i} = icmp slt i32 %x{i}, 0
br i1 %c{i}, label %then{i}, label %join{i}
then{i}:
br label %join{i}
join{i}:
%p{i} = phi i32 [ 0, %then{i} ], [ %x{i}, %b{i} ]
%x{j} = add i32 %p{i}, 1
br label %b{j}
`, tail: "b{i}:\nret i32 %x{i}"},
	{name: "early exits", head: "br label %b0\n", part: `b{i}:
%x{j} = add i32 %x{i}, 1
%c{i} = icmp slt i32 %x{i}, 0
br i1 %c{i}, label %exit{i}, label %b{j}
exit{i}:
ret i32 %x{i}
`, tail: "b{i}:\nret i32 %x{i}"},
	{name: "nested loops", head: "br label %b0\n", part: "b{i}:\n%x{j} = add i32 %x{i}, 1\nbr label %b{j}\n", middle: "b{i}:\nbr label %latch{i}\n",
		reversed: "latch{j}:\n%c{i} = icmp slt i32 %x{i}, 0\nbr i1 %c{i}, label %b{i}, label %latch{i}\n", tail: "latch0:\nret i32 %x{i}"},
	{name: "irreducible loops", head: "br label %b0\n", part: `b{i}:
%x{j} = add i32 %x{i}, 1
%c{i} = icmp slt i32 %x{i}, 0
br i1 %c{i}, label %left{i}, label %right{i}
left{i}:
br i1 %c{i}, label %right{i}, label %b{j}
right{i}:
br i1 %c{i}, label %left{i}, label %b{j}
`, tail: "b{i}:\nret i32 %x{i}"},
	{name: "values that all stay live", head: "%slot = alloca i32\n", part: "%x{j} = add i32 %x{i}, 1\nstore volatile i32 %x{j}, ptr %slot\n",
		reversed: "store volatile i32 %x{i}, ptr %slot\n", tail: "ret i32 %x{i}"},
}

func (s shape) text(parts int) string {
	var b strings.Builder
	write := func(template string, i int) {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(template, "{i}", fmt.Sprint(i)), "{j}", fmt.Sprint(i+1)))
	}
	b.WriteString("define i32 @f(i32 %x0) {\n" + s.head)
	for i := range parts {
		write(s.part, i)
	}
	write(s.middle, parts)
	for i := parts - 1; i >= 0; i-- {
		write(s.reversed, i)
	}
	write(s.tail+"\n}\n", parts)
	return b.String()
}

// A browser's worker has a small stack, so the back end must not recurse on the size of a function.
func TestLargeFunctionsNeedLittleStack(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			source := s.text(*size)
			var program []byte
			var err error
			begun, old, done := time.Now(), debug.SetMaxStack(128<<10), make(chan struct{})
			go func() {
				defer close(done)
				program, err = tryCompile(tenon.WasmOptions{}, source)
			}()
			<-done
			debug.SetMaxStack(old)
			if t.Log(len(program), "bytes in", time.Since(begun)); err != nil {
				t.Fatal(err)
			}
			small := start(t, compile(t, tenon.WasmOptions{}, s.text(200)))
			if got, err := small.Call(t.Context(), "f", 5); got != int32(205) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
