// Package optgen writes modules that repeat one shape any number of times, to show how the optimiser scales.
package optgen

import (
	"strconv"
	"strings"
)

// A Shape is a module with repeated parts. Its text alternates between parts that are written once and parts that
// are repeated, with "|" in between. In a repeated part, $i counts from 0 and $j is one more; $n is the count.
type Shape struct{ Name, text string }

// Module returns the shape with n repeats.
func (s Shape) Module(n int) string {
	var out strings.Builder
	out.WriteString("@g = global i64 0\ndeclare void @use(i64)\ndeclare void @keep(ptr)\ndeclare i32 @personality(...)\n")
	for k, part := range strings.Split(strings.ReplaceAll(s.text, "$n", strconv.Itoa(n)), "|") {
		if k%2 == 0 {
			out.WriteString(part)
			continue
		}
		for i := range n {
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "$i", strconv.Itoa(i)), "$j", strconv.Itoa(i+1)))
		}
	}
	return out.String()
}

const (
	top   = "define i64 @main(i64 %x, ptr %p) personality ptr @personality {\n%v = alloca i64\nstore i64 %x, ptr %v\n"
	start = top + "br label %b0\n"
	end   = "b$n:\n%r = load i64, ptr %v\nret i64 %r\n}\n"
	bump  = "%a$i = load i64, ptr %v\n%s$i = mul i64 %a$i, %x\nstore i64 %s$i, ptr %v\n"
	leaf  = "(i64 %x) {\n%c = icmp eq i64 %x, 7\nbr i1 %c, label %a, label %b\na:\ncall void @use(i64 %x)\nbr label %b\nb:\nret i64 %x\n}\n"
)

const generator = `declare ptr @malloc(i64) nounwind
declare void @free(ptr) nounwind
define internal ptr @generator(i64 %x) presplitcoroutine {
entry:
%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
%needed = call i1 @llvm.coro.alloc(token %id)
br i1 %needed, label %allocate, label %begin
allocate:
%size = call i64 @llvm.coro.size.i64()
%block = call ptr @malloc(i64 %size)
br label %begin
begin:
%memory = phi ptr [null, %entry], [%block, %allocate]
%handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
br label %wait
wait:
%state = call i8 @llvm.coro.suspend(token none, i1 false)
switch i8 %state, label %leave [i8 0, label %step i8 1, label %release]
step:
call void @use(i64 %x) nounwind
br label %wait
release:
%freed = call ptr @llvm.coro.free(token %id, ptr %handle)
call void @free(ptr %freed)
br label %leave
leave:
call void @llvm.coro.end(ptr %handle, i1 false, token none)
ret ptr %handle
}
`

// Shapes are call graphs, and then single functions.
var Shapes = []Shape{
	{"deep-calls", "|define internal i64 @f$i(i64 %x) {\n%y = call i64 @f$j(i64 %x)\n%z = mul i64 %y, %x\nret i64 %z\n}\n|" +
		"define i64 @f$n" + leaf + top + "%r = call i64 @f0(i64 %x)\nret i64 %r\n}\n"},
	{"doubling-calls", "|define internal i64 @f$i(i64 %x) inlinehint {\n%y = call i64 @f$j(i64 %x)\n%z = call i64 @f$j(i64 %y)\nret i64 %z\n}\n|" +
		"define i64 @f$n" + leaf + top + "%r = call i64 @f0(i64 %x)\nret i64 %r\n}\n"},
	{"wide-calls", "|define internal i64 @f$i" + leaf + "|" + top + "|call i64 @f$i(i64 %x)\n|ret i64 0\n}\n"},
	{"many-callers", "define i64 @leaf" + leaf + "|define i64 @f$i(i64 %x) {\n%y = call i64 @leaf(i64 %x)\nret i64 %y\n}\n|"},
	{"call-cycle", "|define i64 @f$i(i64 %x) {\ncall void @use(i64 %x)\n%y = call i64 @f$j(i64 %x)\nret i64 %y\n}\n|" +
		"define i64 @f$n(i64 %x) {\n%y = call i64 @f0(i64 %x)\nret i64 %y\n}\n"},
	{"invokes", "define i64 @leaf(i64 %x) alwaysinline {\ncall void @use(i64 %x)\nret i64 %x\n}\n" + start +
		"|b$i:\n" + bump + "invoke i64 @leaf(i64 %s$i) to label %b$j unwind label %pad\n|" +
		"pad:\n%e = landingpad {ptr, i32} catch ptr null\nbr label %b$n\n" + end},
	{"stores", top + "|%q$i = getelementptr i64, ptr %p, i64 $i\n%a$i = load i64, ptr @g\nstore i64 %a$i, ptr %q$i\n|ret i64 0\n}\n"},
	{"allocas", top + "|%l$i = alloca i64\n|br label %b0\n|b$i:\n%c$i = icmp eq i64 %x, $i\nstore i64 0, ptr %l$i\nbr i1 %c$i, label %t$i, label %u$i\n" +
		"t$i:\nstore i64 %x, ptr %l$i\ncall void @use(i64 0)\nbr label %u$i\nu$i:\n%a$i = load i64, ptr %l$i\ncall void @use(i64 %a$i)\nbr label %b$j\n|" + end},
	{"fields", top + "%l = alloca [$n x i64]\n|%q$i = getelementptr i64, ptr %l, i64 $i\nstore i64 %x, ptr %q$i\n||%a$i = load i64, ptr %q$i\ncall void @use(i64 %a$i)\n|ret i64 0\n}\n"},
	{"diamonds", start + "|b$i:\n%c$i = icmp ult i64 %x, $i\nbr i1 %c$i, label %t$i, label %b$j\nt$i:\n" + bump + "br label %b$j\n|" + end},
	{"same-test", start + "|b$i:\n%c$i = icmp eq i64 %x, 1\nbr i1 %c$i, label %t$i, label %b$j\nt$i:\ncall void @use(i64 $i)\n" + bump + "br label %b$j\n|" + end},
	{"early-exits", start + "|b$i:\n" + bump + "%c$i = icmp eq i64 %s$i, $i\nbr i1 %c$i, label %b$n, label %b$j\n|" + end},
	{"interpreter", start + "b0:\n%op = load volatile i64, ptr %p\nswitch i64 %op, label %b$n [\n|i64 $i, label %t$i\n|]\n" +
		"|t$i:\n" + bump + "call void @use(i64 $i)\nbr label %b0\n|" + end},
	{"state-machine", start + "b0:\n%op = load i64, ptr %v\nswitch i64 %op, label %b$n [\n|i64 $i, label %t$i\n|]\n" +
		"|t$i:\nstore i64 $j, ptr %v\ncall void @use(i64 $i)\nbr label %b0\n|" + end},
	{"lookup", start + "b0:\nswitch i64 %x, label %b$n [\n|i64 $i, label %t$i\n|]\n|t$i:\nstore i64 $j, ptr %v\nbr label %u\n|" +
		"u:\n%a = load i64, ptr %v\n%c = icmp ult i64 %a, 100\nbr i1 %c, label %w, label %b$n\nw:\ncall void @use(i64 %a)\nbr label %b$n\n" + end},
	{"loops", start + "|b$i:\n%k$i = load i64, ptr %v\n%c$i = icmp ult i64 %k$i, $i\nbr i1 %c$i, label %t$i, label %b$j\nt$i:\n" + bump +
		"%h$i = load i64, ptr @g\n%m$i = add i64 %h$i, %s$i\nstore i64 %m$i, ptr @g\nbr label %b$i\n|" + end},
	{"nested-loops", start + "|b$i:\n" + bump + "%c$i = icmp ult i64 %s$i, $i\nbr i1 %c$i, label %b$j, label %t$i\nt$j:\nbr label %b$i\n|" +
		"b$n:\nstore i64 %x, ptr @g\nbr label %t$n\nt0:\n%r = load i64, ptr %v\nret i64 %r\n}\n"},
	{"nested-invariants", start + "|b$i:\n%s$i = mul i64 %x, $j\n%k$i = load volatile i64, ptr %p\n%c$i = icmp ult i64 %k$i, %s$i\n" +
		"br i1 %c$i, label %b$j, label %t$i\nt$j:\ncall void @use(i64 $i)\nbr label %b$i\n|b$n:\nbr label %t$n\nt0:\nret i64 0\n}\n"},
	{"merged-allocas", top + "|%l$i = alloca i64\n|%q0 = freeze ptr %p\n|%c$i = icmp eq i64 %x, $i\n%q$j = select i1 %c$i, ptr %l$i, ptr %q$i\n" +
		"store i64 %x, ptr %l$i\ncall void @use(i64 0)\n%a$i = load i64, ptr %l$i\ncall void @use(i64 %a$i)\n|call void @keep(ptr %q$n)\nret i64 0\n}\n"},
	{"buffers", "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n" + top + "%l = alloca [$n x [64 x i8]]\n" +
		"|%q$i = getelementptr [64 x i8], ptr %l, i64 $i\ncall void @llvm.memset.p0.i64(ptr %q$i, i8 0, i64 64, i1 false)\nstore i64 %x, ptr %q$i\n|ret i64 0\n}\n"},
	{"generators", generator + top + "|%h$i = call ptr @generator(i64 %x)\ncall void @llvm.coro.resume(ptr %h$i)\ncall void @llvm.coro.destroy(ptr %h$i)\n|ret i64 0\n}\n"},
	{"live-generators", generator + top + "|%h$i = call ptr @generator(i64 %x)\n||call void @llvm.coro.resume(ptr %h$i)\ncall void @llvm.coro.destroy(ptr %h$i)\n|ret i64 0\n}\n"},
	{"sum", top + "%s0 = add i64 %x, 1\n|%t$i = xor i64 %s$i, %x\n%s$j = and i64 %t$i, -2\n|ret i64 %s$n\n}\n"},
}
