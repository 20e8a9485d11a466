package optgen

const (
	define   = "|%a$i = load volatile i64, ptr %p\n|"
	consume  = "|call void @use(i64 %a$i)\n|ret i64 0\n}\n"
	branches = "br label %b0\n|b$i:\n%c$i = icmp eq i64 %x, $i\nbr i1 %c$i, label %t$i, label %b$j\nt$i:\ncall void @use(i64 $i)\nbr label %b$j\n|b$n:\n"
)

// CodeShapes strain a code generator. Each is one function.
var CodeShapes = []Shape{
	{"live-values", top + define + consume},
	{"live-through-blocks", top + define + branches + consume},
	{"live-into-cases", top + define + "switch i64 %x, label %b$n [\n|i64 $i, label %b$i\n|]\n|b$i:\ncall void @use(i64 %a$i)\nbr label %b$n\n|" + end},
	{"rotating-phis", top + "br label %entry\nentry:\nbr label %loop\nloop:\n|%a$i = phi i64 [$i, %entry], [%a$j, %loop]\n|" +
		"%a$n = phi i64 [%x, %entry], [%a0, %loop]\n%c = icmp eq i64 %a0, 3\nbr i1 %c, label %done, label %loop\ndone:\n" + consume},
	{"wide-phi", top + "switch i64 %x, label %b$n [\n|i64 $i, label %b$i\n|]\n|b$i:\n%a$i = load volatile i64, ptr %p\nbr label %done\n|" +
		"b$n:\nbr label %done\ndone:\n%r = phi i64 |[%a$i, %b$i], |[0, %b$n]\nret i64 %r\n}\n"},
	{"sparse-cases", top + "switch i64 %x, label %b$n [\n|i64 $i000$j, label %b$i\n|]\n|b$i:\nret i64 $i\n|" + end},
	{"computed-goto", "|@target$i = constant ptr blockaddress(@main, %b$i)\n|" + top + "br label %next\n" +
		"next:\n%to = load volatile ptr, ptr %p\nindirectbr ptr %to, [|label %b$i, |label %b$n]\n|b$i:\n" + bump + "br label %next\n|" + end},
	{"arguments", "declare void @many(...)\n" + top + define + "call void (...) @many(|i64 %a$i, |i64 0)\nret i64 0\n}\n"},
	{"constants", top + "|store volatile double $i.5, ptr %p\n%f$i = load volatile double, ptr %p\n%g$i = fmul double %f$i, $i.25\nstore volatile double %g$i, ptr %p\n|ret i64 0\n}\n"},
	{"wide-integers", top + "%w0 = sext i64 %x to i128\n|%w$j = mul i128 %w$i, %w0\n|store i128 %w$n, ptr %p\nret i64 0\n}\n"},
	{"address-chain", top + "%q0 = getelementptr i8, ptr %p, i64 %x\n|%q$j = getelementptr i8, ptr %q$i, i64 8\nstore i64 %x, ptr %q$j\n|ret i64 0\n}\n"},
	{"empty-blocks", start + "|b$i:\nbr label %b$j\n|" + end},
	{"landing-pads", start + "|b$i:\n" + bump + "invoke void @use(i64 %s$i) to label %b$j unwind label %pad$i\n" +
		"pad$i:\n%e$i = landingpad {ptr, i32} cleanup\ncall void @use(i64 %s$i)\nresume {ptr, i32} %e$i\n|" + end},
}
