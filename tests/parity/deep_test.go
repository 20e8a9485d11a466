package parity

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// repeat formats a line for each number below n, with that number and the next.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

// deepCases would overflow a small stack, such as wasmtime's or a Worker's, if anything recursed on their size.
func deepCases() (cases []*testCase) {
	const long = 40_000
	last := fmt.Sprint(long)
	nested := func(depth int) string {
		return "@g = global " + strings.Repeat("[1 x ", depth) + "i8" + strings.Repeat("]", depth) + " zeroinitializer\n" +
			"@h = global ptr " + strings.Repeat("getelementptr (i8, ptr ", depth) + "@g" + strings.Repeat(", i64 1)", depth) + "\n" +
			"!n = !{!0}\n!0 = " + strings.Repeat("!{", depth) + strings.Repeat("}", depth) + "\n"
	}
	add := func(name, source string, mustSucceed bool, args ...string) *testCase {
		c := &testCase{name: "deep/" + name, inputs: map[string][]byte{"in.ll": []byte(source)}, args: args, mustSucceed: mustSucceed}
		cases = append(cases, c)
		return c
	}
	for _, input := range []struct{ name, source string }{
		{"nesting", nested(ir.MaxNesting - 2)},
		{"metadata", "!n = !{!0}\n" + repeat(long, "!%d = !{!%d}\n") + "!" + last + " = !{}\n"},
		{"blocks", "define i32 @f(i32 %v0) {\n  br label %b0\n" +
			repeat(long, "b%[1]d:\n  %%v%[2]d = add i32 %%v%[1]d, 1\n  br label %%b%[2]d\n") + "b" + last + ":\n  ret i32 0\n}\n"},
	} {
		add(input.name+"-to-bitcode", input.source, true, "opt", "in.ll", "-passes=coro,hotcoldsplit,loop-extract,heap-to-stack,mem2reg,dce,simplifycfg")
		add(input.name+"-from-bitcode", input.source, true, "opt", "-S", "in.bc").setup = [][]string{{"opt", "in.ll", "-o", "in.bc"}}
	}
	// Each block has an exit of its own, so WebAssembly's blocks nest as deep as the function is long.
	const exits = 5000
	ladder := "define i32 @f(i32 %n, ptr %p) {\n  br label %b0\n" +
		repeat(exits, "b%[1]d:\n  store volatile i32 %[1]d, ptr %%p\n  %%c%[1]d = icmp eq i32 %%n, %[1]d\n  br i1 %%c%[1]d, label %%e%[1]d, label %%b%[2]d\n") +
		repeat(exits, "e%[1]d:\n  store volatile i32 %[2]d, ptr %%p\n  br label %%e%[2]d\n") + fmt.Sprintf("b%d:\n  ret i32 0\ne%[1]d:\n  ret i32 1\n}\n", exits)
	for _, target := range []string{"wasm32-wasi", "x86_64-linux-gnu", "aarch64-linux-gnu"} {
		add("ladder-for-"+target, ladder, true, "compile", "-c", "--target", target, "-o", "out.o", "in.ll")
	}
	add("too-nested", nested(long), false, "opt", "-S", "in.ll")
	// An unknown name makes the command demangle all the others.
	var mangled strings.Builder
	for size := 500; size < long; size *= 2 {
		for _, piece := range []string{"P", "F", "1AI"} {
			name := "_Z1f" + strings.Repeat(piece, size/len(piece)) + "i"
			fmt.Fprintf(&mangled, "define void @%s() {\n  ret void\n}\n", name)
		}
	}
	add("mangled-names", mangled.String(), false, "explain", "regions", "--function", "g", "in.ll")
	return cases
}
