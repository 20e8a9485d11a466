package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

const pointerDeclarations = `
declare void @captures(ptr)
declare void @reads(ptr nocapture readonly)
declare void @writes(ptr captures(none)) memory(argmem: write)
declare void @address(ptr captures(address))
declare ptr @returns(ptr returned captures(ret: address, provenance)) memory(none)
declare ptr @finds(ptr captures(ret: address, provenance)) memory(read)
declare void @copies(ptr byval([3 x i32]))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
`

// spellUses gives each use as its kind, then "@offset", "+size", "r", "w", and "?" if it may be of another object.
func spellUses(flow *analysis.PointerFlow) string {
	var words []string
	for _, use := range flow.Uses {
		word := strings.Fields("none read write update start end compare argument held escape")[use.Kind]
		if use.Kind == analysis.UseEscape {
			words = append(words, strings.Fields("none stored captured returned integer other")[use.Cause])
			continue
		}
		if use.Pointer.KnownOffset {
			word += fmt.Sprint("@", use.Pointer.Offset)
		}
		if use.Size != analysis.UnknownSize {
			word += fmt.Sprint("+", use.Size)
		}
		if use.Kind == analysis.UseArgument {
			word += []string{"", "r", "w", "rw"}[use.Access]
		}
		if use.Pointer.Mixed {
			word += "?"
		}
		words = append(words, word)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestPointerWalk(t *testing.T) {
	const slot = "%s = alloca {ptr, i64}\n store ptr %a, ptr %s\n"
	walker := analysis.PointerWalker{ThroughSlots: true}
	for _, c := range []struct{ name, body, want string }{
		{"offsets", "%g = getelementptr i32, ptr %a, i64 2\n %v = load i16, ptr %g\n store i64 0, ptr %a", "read@8+2 write@0+8"},
		{"variable offset", "%g = getelementptr i8, ptr %a, i64 %n\n store i8 0, ptr %g", "write+1"},
		{"select of itself", "%x = select i1 %c, ptr %a, ptr %a\n store i8 0, ptr %x", "write@0+1"},
		{"select of another", "%x = select i1 %c, ptr %a, ptr %p\n %y = freeze ptr %x\n store i8 0, ptr %y", "write@0+1?"},
		{"cursor", "br label %l\nl:\n %x = phi ptr [%a, %entry], [%y, %l]\n store i8 0, ptr %x\n %y = getelementptr i8, ptr %x, i64 1\n br i1 %c, label %l, label %e\ne:", "write+1"},
		{"markers", "call void @llvm.lifetime.start.p0(ptr %a)\n call void @llvm.lifetime.end.p0(ptr %a)", "end@0 start@0"},
		{"memcpy", "%g = getelementptr i8, ptr %a, i64 8\n call void @llvm.memcpy.p0.p0.i64(ptr %g, ptr %a, i64 4, i1 false)", "read@0+4 write@8+4"},
		{"atomics", "%v = atomicrmw add ptr %a, i32 1 seq_cst\n %w = cmpxchg ptr %p, ptr null, ptr %a seq_cst seq_cst", "stored update@0+4"},
		{"arguments", "call void @reads(ptr %a)\n call void @writes(ptr %a)\n call void @copies(ptr byval([3 x i32]) %a)", "argument@0r argument@0w read@0+12"},
		{"captures", "call void @captures(ptr %a)\n call void @address(ptr %a)\n call void @reads(ptr null) [\"x\"(ptr %a)]\n call void %a()", "captured captured captured captured"},
		{"returned", "%r = call ptr @returns(ptr %a)\n store i8 0, ptr %r", "argument@0 write@0+1"},
		{"perhaps returned", "%r = call ptr @finds(ptr %a)\n store i8 0, ptr %r", "argument@0r write+1?"},
		{"other escapes", "%i = ptrtoint ptr %a to i64\n store ptr %a, ptr %p\n %v = insertvalue {ptr} poison, ptr %a, 0\n %e = icmp eq ptr %a, %p", "compare@0 integer other stored"},
		{"vector of addresses", "%g = getelementptr i8, ptr %a, <2 x i64> zeroinitializer", "other"},
		{"slot", slot + "%l = load ptr, ptr %s\n store i8 0, ptr %l\n %g = getelementptr i8, ptr %s, i64 8\n %k = load i64, ptr %g", "held@0 write+1?"},
		{"slot read as an integer", slot + "%l = load i64, ptr %s", "stored"},
		{"slot read by a callee", slot + "call void @reads(ptr %s)", "stored"},
		{"slot copied", slot + "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 8, i1 false)", "stored"},
		{"slot that escapes", slot + "store ptr %s, ptr %p", "stored"},
	} {
		m, err := text.ParseString("define void @f(ptr %p, i64 %n, i1 %c) {\nentry:\n %a = alloca [32 x i8]\n" + c.body + "\n ret void\n}" + pointerDeclarations)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		f := m.LookupFunction("f")
		if got := spellUses(walker.Walk(f, f.First(f.Entry()).Value())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func ExamplePointerWalker() {
	m, _ := text.ParseString(`
define ptr @f() {
  %pair = alloca { i64, i64 }
  %second = getelementptr i8, ptr %pair, i64 8
  ret ptr %second
}`)
	f := m.LookupFunction("f")
	var walker analysis.PointerWalker
	escape := walker.Walk(f, f.First(f.Entry()).Value()).Escape()
	fmt.Println(f.Op(escape.User), escape.Pointer.Offset, escape.Cause == analysis.EscapeReturned, escape.Access == ir.Reads|ir.Writes)
	// Output: ret 8 true true
}
