package corogen

import "strings"

// An elemType is a type of its own to type-based alias analysis.
type elemType struct {
	name, bits, tag string
	size            int
}

// Each size divides that of every object.
var elemTypes = []elemType{{"i32", "i32", "!1", 4}, {"float", "i32", "!2", 4}, {"i16", "i16", "!3", 2}, {"half", "i16", "!4", 2}}

// typedHelper loops over an object with accesses of one type, and asks to be inlined.
const typedHelper = `
define internal i64 @VERB.FLAVOR.TYPE(ptr %object, i64 %count, i64 %seed) alwaysinline nounwind {
entry:
  ADDRESS
  br label %loop
loop:
  %n = phi i64 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i64 [ %seed, %entry ], [ %result, %loop ]
  %at = getelementptr TYPE, ptr %start, i64 %n
  ACCESS
  %next = add i64 %n, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %result
}
`

// writeTypedHelpers defines functions that write or read all of an object. The "hidden" ones take
// its address through an integer, so that only their tags tell an optimiser what they touch.
func writeTypedHelpers(out *text) {
	accesses := [][2]string{
		{"put", "%bits = trunc i64 %hash to BITS\n  %small = and BITS %bits, 1023\n  %v = bitcast BITS %small to TYPE\n" +
			"  store TYPE %v, ptr %at, align 1, !tbaa TAG\n  %result = add i64 %hash, 3"},
		{"get", "%v = load TYPE, ptr %at, align 1, !tbaa TAG\n  %bits = bitcast TYPE %v to BITS\n  %wide = zext BITS %bits to i64\n  %result = add i64 %hash, %wide"},
	}
	addresses := [][2]string{
		{"plain", "%start = getelementptr i8, ptr %object, i64 0"},
		{"hidden", "%integer = ptrtoint ptr %object to i64\n  %zero = load i64, ptr @zero\n  %same = add i64 %integer, %zero\n  %start = inttoptr i64 %same to ptr"},
	}
	out.line("@zero = global i64 0\n!0 = !{!\"root\"}")
	for _, t := range elemTypes {
		out.line(`%s = !{%[1]s0, %[1]s0, i64 0}`+"\n"+`%[1]s0 = !{!"%s", !0, i64 0}`, t.tag, t.name)
		for _, access := range accesses {
			for _, address := range addresses {
				helper := strings.NewReplacer("VERB", access[0], "ACCESS", access[1], "FLAVOR", address[0], "ADDRESS", address[1]).Replace(typedHelper)
				out.WriteString(strings.NewReplacer("TYPE", t.name, "BITS", t.bits, "TAG", t.tag).Replace(helper))
			}
		}
	}
}

func (g *graphWriter) callTyped(verb string, o object) {
	flavor := "plain"
	if o.escapes && g.oneIn(2) {
		flavor = "hidden"
	}
	g.keep(g.let("call i64 @%s.%s.%s(ptr %s, i64 %d, i64 %s)", verb, flavor, o.elem.name, o.name, o.size/o.elem.size, g.value()))
}

// useTyped reads or writes an object through a helper, perhaps on one path only.
func (g *graphWriter) useTyped(o object) {
	if !g.oneIn(3) {
		g.callTyped(pick(g.dice, "put", "get", "get"), o)
		return
	}
	then, after := g.label(), g.label()
	g.do("br i1 %s, label %%%s, label %%%s\n%[2]s:", g.let("trunc i64 %s to i1", g.value()), then, after)
	g.callTyped(pick(g.dice, "put", "get"), o)
	g.do("br label %%%s\n%[1]s:", after)
}
