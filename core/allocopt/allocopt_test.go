package allocopt_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

const declarations = `
target datalayout = "e-i64:64-ni:10:11:12:13"
declare OBJ @julia.gc_alloc_obj(ptr, i64, OBJ)
declare OBJ @julia.typeof(OBJ)
declare ptr @julia.pointer_from_objref(DERIVED)
declare ptr addrspace(13) @julia.gc_loaded(OBJ, ptr)
declare void @julia.write_barrier(OBJ, ...)
declare i32 @julia.except_enter() returns_twice
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare OBJ @ijl_box_int64(i64)
declare void @ijl_pop_handler(i32)
declare void @ijl_lock_value(OBJ)
declare void @ijl_throw(OBJ) noreturn
declare i32 @puts(ptr)
declare OBJ @fresh()
declare void @keep(OBJ)
declare void @collect()
declare void @c_function(ptr)
declare void @by_value(DERIVED nocapture readonly)
declare void @llvm.memcpy.p10.p10.i64(OBJ, OBJ, i64, i1)
declare void @llvm.memset.p10.i64(OBJ, i8, i64, i1)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)
declare void @_ZdlPv(ptr)
declare void @look(ptr nocapture) nofree
declare void @touch(ptr nocapture)
declare ptr @rust_alloc(i64, i64 allocalign) allockind("alloc,zeroed,aligned") allocsize(0) "alloc-family"="rust"
declare ptr @rust_copy(ptr, i64) allockind("alloc") allocsize(1) "alloc-family"="rust"
declare void @rust_free(i64, ptr allocptr) allockind("free") "alloc-family"="rust"
define void @calls_back() { call void @f(ptr null, OBJ null, OBJ null, ptr null, i64 0, i1 0); ret void }
define void @leaf() { ret void }
!0 = distinct !{}
`

var newObject = regexp.MustCompile(`NEW\((\S+)\)`)

// expand spells out the words that keep the cases short.
func expand(s string) string {
	s = newObject.ReplaceAllString(s, "call OBJ @julia.gc_alloc_obj(ptr %task, i64 $1, OBJ %tag)")
	return strings.NewReplacer("OBJ", "ptr addrspace(10)", "DERIVED", "ptr addrspace(11)", "; ", "\n").Replace(s)
}

func parse(t testing.TB, body string) *ir.Module {
	t.Helper()
	m, err := text.ParseString(expand(declarations + "define void @f(ptr %task, OBJ %tag, OBJ %other, ptr %out, i64 %n, i1 %c) {\nentry:\n" + body + "\nret void\n}\n"))
	if err == nil {
		err = verify.Module(m, verify.Options{}).Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func optimize(m *ir.Module) error {
	_, err := pass.Pipeline{{Pass: allocopt.Julia()}, {Pass: allocopt.HeapToStack()}}.Run(m, pass.Options{Jobs: 1})
	return err
}

// A rewriteCase gives the verdicts on the sites of a body, and patterns that its reasons and its output must match, or with "!" must not.
type rewriteCase struct {
	name, body, verdicts string
	patterns             []string
}

const (
	addressOfA = "%d = addrspacecast OBJ %a to DERIVED; %raw = call ptr @julia.pointer_from_objref(DERIVED %d); "
	preserveA  = "%t = call token (...) @llvm.julia.gc_preserve_begin(OBJ %a); "
	endRegion  = "call void @llvm.julia.gc_preserve_end(token %t); "
	storeA     = "store OBJ %a, OBJ %other; call void (OBJ, ...) @julia.write_barrier(OBJ %other, OBJ %a); "
	holdA      = "%h = NEW(8); store OBJ %a, OBJ %h; %l = load OBJ, OBJ %h; %x = load i64, OBJ %l; store i64 %x, ptr %out"
	rarely     = "br i1 %c, label %rare, label %done; rare: "
	done       = "br label %done; done: "
)

var juliaCases = []rewriteCase{
	{"unread", "%a = NEW(8); store i64 1, OBJ %a; " + preserveA + "call void @collect(); " + endRegion, "removed", []string{"!preserve", "!store"}},
	{"empty", "%a = NEW(0); %b = NEW(0); %e = icmp eq OBJ %a, %b; store i1 %e, ptr %out", "removed removed", []string{"store i1 false"}},
	{"empty with an address", "%a = NEW(0); " + addressOfA + "call void @c_function(ptr %raw)", "stack", []string{`alloca \[17 x i8\]`}},
	{"a select of one object does not keep it from the stack", "%a = NEW(8); %b = select i1 %c, OBJ %a, OBJ %a; store i64 %n, OBJ %b; " + addressOfA +
		"call void @c_function(ptr %raw)", "stack", []string{`alloca \[24 x i8\]`}},
	{"an address that reaches C keeps its tag", "%a = NEW(8); " + addressOfA + "call void @c_function(ptr %raw)", "stack",
		[]string{`(?s)alloca \[24 x i8\], align 16.*OBJ %tag to.*getelementptr inbounds ptr, ptr %\d+, i32 -1.*store ptr`}},
	{"and one that does not needs none", "%a = NEW(8); " + addressOfA + "%i = ptrtoint ptr %raw to i64; %j = add i64 %i, %n; %p = inttoptr i64 %j to ptr; store i8 1, ptr %p", "stack", []string{`alloca \[8 x i8\]`}},
	{"objects that meet, and then reach C", "%x = NEW(8); %y = NEW(8); %a = select i1 %c, OBJ %x, OBJ %y; " + addressOfA + "call void @c_function(ptr %raw)", "heap heap", []string{"turn it back into an object"}},
	{"reaches C once its holder is gone", "%x = NEW(8); %h = NEW(8); store OBJ %x, OBJ %h; %a = load OBJ, OBJ %h; " + addressOfA + "%i = ptrtoint ptr %raw to i64; store i64 %i, ptr %out", "heap split",
		[]string{"store volatile OBJ %x, ptr"}},
	{"large in a function that may recurse", "%a = NEW(512); store volatile i64 1, OBJ %a; call void @collect()", "heap", []string{"may recurse"}},
	{"large in one that only throws", "%a = NEW(512); store volatile i64 1, OBJ %a; " + rarely + "call void @ijl_throw(OBJ %other); unreachable; done: ", "stack", nil},
	{"a large copy in a function that may recurse", "%a = NEW(512); store i64 1, OBJ %a; %d = addrspacecast OBJ %a to DERIVED; call void @by_value(DERIVED %d)", "heap", []string{"may recurse"}},
	{"variable size", "%a = NEW(%n)", "heap", []string{"size is not a constant"}},
	{"past the budget", "%a = NEW(100000); " + addressOfA, "heap", []string{"stack budget"}},
	{"typeof of an object that stays", "%a = NEW(8); call void @keep(OBJ %a); %t = call OBJ @julia.typeof(OBJ %a); call void @keep(OBJ %t)", "heap", []string{`@keep\(OBJ %tag\)`}},
	{"name, metadata and alignment", "%a = NEW(8), !note !{}; " + addressOfA + "store i64 1, DERIVED %d, align 64", "stack", []string{`%a = alloca \[8 x i8\], align 64, !note`, "store i64 1, ptr %a"}},
	{"lifetime outlasts the region and the next safepoint", "%a = NEW(8); " + preserveA + addressOfA + "tail call void @c_function(ptr %raw); " + endRegion + "call void @collect()", "stack",
		[]string{`(?s)lifetime.start.*@c_function.*@collect\(\)\s+call void @llvm.lifetime.end`, "!tail"}},
	{"a region with no end", "%a = NEW(8); " + preserveA + addressOfA + "call void @collect(); call void @c_function(ptr %raw)", "stack", []string{"!lifetime.end"}},
	{"musttail", "%a = NEW(8); " + addressOfA + "musttail call void @f(ptr %raw, OBJ %tag, OBJ %other, ptr %out, i64 %n, i1 %c)", "heap", []string{"a musttail call"}},
	{"address back to the object", "%a = NEW(8); " + addressOfA + "%i = ptrtoint ptr %raw to i64; %p = inttoptr i64 %i to ptr; %o = addrspacecast ptr %p to OBJ; call void @keep(OBJ %o)", "heap", []string{"address is taken"}},
	{"address of a reference", "%a = NEW(8); store OBJ %other, OBJ %a; " + addressOfA + "call void @c_function(ptr %raw)", "heap", []string{"unseen by the garbage collector"}},
	{"volatile", "%a = NEW(8); store volatile i64 1, OBJ %a; call void @llvm.memset.p10.i64(OBJ %a, i8 1, i64 %n, i1 false)", "stack", []string{"store volatile i64 1, ptr %a", "memset.p0.i64"}},
	{"indexed references", "%a = NEW(32); %g = getelementptr OBJ, OBJ %a, i64 %n; store OBJ %other, OBJ %g; " + preserveA + endRegion, "stack",
		[]string{"alloca OBJ, i32 4", `preserve_begin\(ptr %a\)`, "!lifetime"}},
	{"indexed references and data", "%a = NEW(32); store OBJ %other, OBJ %a; %g = getelementptr i64, OBJ %a, i64 %n; store i64 1, OBJ %g", "heap", []string{"could not tell"}},
	{"elements", "%a = NEW(32); " + addressOfA + "%e = call ptr addrspace(13) @julia.gc_loaded(OBJ %a, ptr %raw); store i64 1, ptr addrspace(13) %e", "stack", []string{"!call .*gc_loaded", "!lifetime.end"}},
	{"elements that are references", "%a = NEW(32); " + addressOfA + "%e = call ptr addrspace(13) @julia.gc_loaded(OBJ %a, ptr %raw); store OBJ %other, ptr addrspace(13) %e", "heap", nil},
	{"parts of a field", "%a = NEW(8); call void @llvm.memset.p10.i64(OBJ %a, i8 1, i64 8, i1 false); store i32 7, OBJ %a; %v = load double, OBJ %a; store double %v, ptr %out", "split",
		[]string{"zext i32 16843009 to i64", "shl i64 .*, 32", "bitcast i64 .* to double"}},
	{"data read as a reference", "%a = NEW(8); store i64 %n, OBJ %a; %v = load OBJ, OBJ %a; call void @keep(OBJ %v)", "heap", []string{"both a reference and data"}},
	{"data read as a reference in vain", "%a = NEW(8); store i64 %n, OBJ %a; %v = load OBJ, OBJ %a", "split", []string{"!load"}},
	{"copied bytes may be references", "%a = NEW(16); call void @llvm.memcpy.p10.p10.i64(OBJ %a, OBJ %other, i64 16, i1 false); call void @collect(); " + rarely + "call void @keep(OBJ %a); " + done, "heap", []string{"may hold references"}},
	{"a copied word may be a reference", "%a = NEW(8); %w = load i64, OBJ %other; store i64 %w, OBJ %a; " + preserveA + "call void @collect(); " + endRegion, "heap", []string{"may hold references"}},
	{"copy between two objects", "%a = NEW(8); %b = NEW(8); store i64 %n, OBJ %a; call void @llvm.memcpy.p10.p10.i64(OBJ %b, OBJ %a, i64 8, i1 false); %v = load i64, OBJ %b; store i64 %v, ptr %out", "split split", []string{"store i64 %n, ptr %out"}},
	{"roots bundle", "%a = NEW(16); store OBJ %other, OBJ %a; %b = NEW(8); call void @collect() [\"jl_roots\"(OBJ %a, OBJ %b, OBJ %tag)]", "removed removed", []string{`"jl_roots"\(OBJ %other, OBJ null, OBJ %tag\)`}},
	{"struct passed by value", "%a = NEW(16); store OBJ %other, OBJ %a; %d = addrspacecast OBJ %a to DERIVED; call void @by_value(DERIVED %d)", "split",
		[]string{`alloca <{ OBJ, \[8 x i8\] }>`, `preserve_begin\(OBJ %other\)\s+call void @by_value`}},
	{"meets a variable that holds only heap objects", "%v = alloca OBJ; %w = alloca OBJ; store volatile OBJ %other, ptr %v; %o = load volatile OBJ, ptr %v; " +
		"%a = NEW(8); store i64 1, OBJ %a; store volatile OBJ %a, ptr %w; %p = select i1 %c, OBJ %a, OBJ %o; %x = load i64, OBJ %p; store i64 %x, ptr %out", "split", []string{"%x = load i64, OBJ"}},
	{"meets objects that stay", "%a = NEW(8); %b = NEW(8); call void @keep(OBJ %b); %o = select i1 %c, OBJ %b, OBJ %other; %d = NEW(8); call void @keep(OBJ %d); " +
		"%q = select i1 %c, OBJ %o, OBJ %d; %p = select i1 %c, OBJ %a, OBJ %q; store i64 1, OBJ %p", "removed heap heap", []string{"store i64 1, OBJ"}},
	{"box", "%a = call OBJ @ijl_box_int64(i64 %n); %v = load i64, OBJ %a; store i64 %v, ptr %out", "split", []string{"store i64 %n, ptr %out"}},
	{"built before its new holder", "%a = NEW(8); store i64 %n, OBJ %a; " + rarely + "%h = NEW(16); store OBJ %a, OBJ %h; call void @keep(OBJ %h); " + done, "sunk heap", []string{`(?s)rare:.*i64 8,.*i64 16,`}},
	{"holder still being initialised", "%a = NEW(8); %h = NEW(16); br i1 %c, label %rare, label %done; rare: store OBJ %a, OBJ %h; " + done + "call void @keep(OBJ %h)", "heap heap", nil},
	{"stored with a barrier", "%a = NEW(8); %h = NEW(8); store OBJ null, OBJ %h; " + rarely + storeA + done + "store OBJ %other, OBJ %h; call void @keep(OBJ %h)", "sunk heap", nil},
	{"another object is initialised later", "%a = NEW(8); %h = NEW(8); " + rarely + storeA + done + "store OBJ %other, OBJ %h; call void @keep(OBJ %h)", "heap heap", nil},
	{"stored under a lock", "%a = NEW(8); call void @ijl_lock_value(OBJ %other); " + rarely + storeA + done, "heap", nil},
	{"published by a fence", "%a = NEW(8); store i64 %n, OBJ %a; fence release; " + rarely + storeA + done, "heap", nil},
	{"a fence for signals only", "%a = NEW(8); fence syncscope(\"singlethread\") seq_cst; " + rarely + storeA + done, "sunk", nil},
	{"a lane may be poison", "%a = NEW(16); %v = load <2 x i64>, ptr %out; store <2 x i64> %v, OBJ %a; %w = load i64, OBJ %a; store i64 %w, ptr %out", "split", []string{"freeze <2 x i64> %v"}},
	{"so may a field that is loaded as a lane", "%a = NEW(16); %p = add nuw i64 %n, -1; store i64 %p, OBJ %a; %v = load <2 x i64>, OBJ %a; store <2 x i64> %v, ptr %out", "split", []string{"freeze i64 %p"}},
	{"parallel loop", "%a = NEW(8); store volatile i64 1, OBJ %a, !llvm.access.group !0", "stack", []string{"!access.group"}},
	{"references of a built object are pinned", "%a = NEW(8); store OBJ %other, OBJ %a; " + rarely + "call void @keep(OBJ %a); " + done, "sunk", []string{"store atomic OBJ %other, .* monotonic"}},
	{"and those of one that loses its holder", "%a = NEW(%n); store OBJ %other, OBJ %a; " + holdA, "heap split", []string{"store atomic OBJ %other, .* monotonic", "!preserve"}},
	{"even if they are copied in", "%a = NEW(%n); call void @llvm.memcpy.p10.p10.i64(OBJ %a, OBJ %other, i64 8, i1 false); " + holdA, "heap split", []string{`preserve_begin\(OBJ %a\)`}},
	{"ends of regions are pinned", "%a = NEW(8); " + preserveA + rarely + "call void @keep(OBJ %a); " + done + endRegion + "%v = load i64, OBJ %a; store i64 %v, ptr %out", "sunk", []string{`preserve_end\(token %t\) #`}},
	{"compared with an older object", "%a = NEW(8); %b = call OBJ @fresh(); " + rarely + "call void @keep(OBJ %a); " + done + "%e = icmp eq OBJ %a, %b; store i1 %e, ptr %out", "sunk",
		[]string{`preserve_begin\(OBJ %a\S*, OBJ %b\)\s+%e = icmp`}},
	{"compared after its holder is gone", "%h = NEW(8); %a = call OBJ @fresh(); store OBJ %a, OBJ %h; %b = call OBJ @fresh(); %l = load OBJ, OBJ %h; %e = icmp eq OBJ %l, %b; store i1 %e, ptr %out", "split",
		[]string{`preserve_begin\(OBJ %a, OBJ %b\)`}},
	{"a barrier may be hoisted past its test", "%a = NEW(8); " + rarely + "call void @keep(OBJ %a); " + done + "store OBJ %other, OBJ %a; call void (OBJ, ...) @julia.write_barrier(OBJ %a, OBJ %other)", "sunk",
		[]string{`icmp eq OBJ %a\S*, null\s+%\d+ = select i1 %\d+, OBJ %other, OBJ %a\S*\s+call .*write_barrier`}},
	{"start of a catch block", "%a = NEW(8); %e = call i32 @julia.except_enter(); " + rarely + "store OBJ %a, ptr %out; call void @ijl_pop_handler(i32 1); " + done, "heap", nil},
	{"escapes on every path", "%a = NEW(8); br i1 %c, label %x, label %y; x: call void @keep(OBJ %a); ret void; y: call void @keep(OBJ %a)", "heap", []string{"passed to `keep`"}},
	{"unreachable code", "%a = NEW(8); store i64 1, OBJ %a; ret void; dead: %p = phi OBJ [%p, %dead], [%a, %dead2]; call void @keep(OBJ %p); br label %dead; dead2: br label %dead; end: ", "sunk", []string{"ret void"}},
}

var heapCases = []rewriteCase{
	{"malloc", "%a = call ptr @malloc(i64 24); tail call void @look(ptr %a); call void @free(ptr %a)", "stack", []string{`(?s)%a = alloca \[24 x i8\], align 16.*lifetime.start.*@look.*lifetime.end`, "!tail", "!call void @free"}},
	{"calloc", "%a = call ptr @calloc(i64 3, i64 8); call void @look(ptr %a)", "stack", []string{"memset.*i8 0, i64 24"}},
	{"calloc that overflows", "%a = call ptr @calloc(i64 4294967296, i64 4294967296); call void @look(ptr %a)", "heap", nil},
	{"attributes", "%a = call ptr @rust_alloc(i64 8, i64 64); call void @look(ptr %a); call void @rust_free(i64 8, ptr %a)", "stack", []string{"align 64", "memset"}},
	{"variable alignment", "%a = call ptr @rust_alloc(i64 8, i64 %n)", "heap", []string{"alignment"}},
	{"another family", "%a = call ptr @malloc(i64 8); call void @_ZdlPv(ptr %a) builtin", "heap", []string{"another allocator"}},
	{"nobuiltin", "%a = call ptr @malloc(i64 8) nobuiltin", "heap", []string{"not a builtin"}},
	{"callee may free", "%a = call ptr @malloc(i64 8); call void @touch(ptr %a)", "heap", []string{"passed to `touch`, which may free it"}},
	{"musttail", "%a = call ptr @malloc(i64 8); musttail call void @f(ptr nocapture nofree %a, OBJ %tag, OBJ %other, ptr %out, i64 %n, i1 %c)", "heap", []string{"a musttail call"}},
	{"two sites, one release", "%a = call ptr @malloc(i64 8); %b = call ptr @malloc(i64 8); %p = select i1 %c, ptr %a, ptr %b; call void @free(ptr %p)", "stack stack", []string{"!call void @free"}},
	{"through a variable", "%v = alloca ptr; %a = call ptr @malloc(i64 8); store ptr %a, ptr %v; %p = load ptr, ptr %v; call void @free(ptr %p)", "stack", []string{"!call void @free"}},
	{"variable with other blocks", "%v = alloca ptr; %a = call ptr @malloc(i64 8); store ptr %a, ptr %v; store ptr %out, ptr %v; %p = load ptr, ptr %v; call void @free(ptr %p)", "heap", nil},
	{"two live iterations", "br label %l; l: %p = phi ptr [null, %entry], [%a, %l]; %a = call ptr @malloc(i64 8); call void @look(ptr %p); br i1 %c, label %l, label %e; e: ", "heap", []string{"loop iteration"}},
	{"parallel loop", "%a = call ptr @malloc(i64 8); store i64 1, ptr %a, !llvm.access.group !0", "stack", []string{"!access.group"}},
	{"invariant only in one iteration", "%a = call ptr @malloc(i64 8); store i64 1, ptr %a, !invariant.group !{}; %v = load i64, ptr %a, !invariant.load !{}", "stack", []string{"!invariant"}},
	{"calls through a cast", "%a = call i64 @malloc(i64 8); call void @free(i64 %a); %b = call ptr @malloc(i64 8); call void @free(ptr %b)", "stack", []string{`call void @free\(i64`}},
	{"an allocator that fills its block", "%a = call ptr @rust_copy(ptr %out, i64 8); call void @look(ptr %a); call ptr @malloc(i64 8)", "stack", []string{"%a = call ptr @rust_copy"}},
	{"no recursion", "call ptr @malloc(i64 128); call void @leaf()", "stack", nil},
	{"recursion", "call ptr @malloc(i64 64); call ptr @malloc(i64 1); call void @calls_back()", "stack heap", []string{"may recurse"}},
	{"recursion through a pointer", "call ptr @malloc(i64 128); call void %out()", "heap", []string{"may recurse"}},
	{"recursion through another module", "call ptr @malloc(i64 128); call void @collect()", "heap", []string{"may recurse"}},
	{"but not through the C library", "call ptr @malloc(i64 128); call i32 @puts(ptr %out)", "stack", nil},
	{"a header before the block", "%a = call ptr @malloc(i64 8); %h = getelementptr i8, ptr %a, i64 -16; store i64 0, ptr %h", "heap", []string{"outside the block"}},
	{"a trailer after it", "%a = call ptr @malloc(i64 8); %h = getelementptr i8, ptr %a, i64 4; store i64 0, ptr %h", "heap", []string{"outside the block"}},
	{"budget", strings.Repeat("call ptr @malloc(i64 1024); ", 5), "stack stack stack stack heap", []string{"used up its stack budget"}},
}

func TestRewrites(t *testing.T) {
	for _, c := range append(juliaCases, heapCases...) {
		t.Run(c.name, func(t *testing.T) {
			m := parse(t, c.body)
			before := text.String(m)
			found, err := allocopt.Explain(m, m.Definitions(), 1)
			if err != nil || text.String(m) != before {
				t.Fatalf("Explain fails or changes the module: %v", err)
			}
			var verdicts []string
			shown := ""
			for _, a := range found {
				if a.Kind != allocopt.UnknownCall {
					verdicts, shown = append(verdicts, string(a.Verdict)), shown+a.Reason+"\n"
				}
			}
			if err := optimize(m); err != nil {
				t.Fatal(err)
			}
			_, body, _ := strings.Cut(text.String(m), "entry:")
			body, _, _ = strings.Cut(body, "\n}")
			shown += body
			if err := verify.Module(m, verify.Options{}).Err(); err != nil {
				t.Errorf("%v\n%s", err, shown)
			}
			if got := strings.Join(verdicts, " "); got != c.verdicts {
				t.Errorf("the verdicts are %q, not %q\n%s", got, c.verdicts, shown)
			}
			spelled := strings.NewReplacer("OBJ", `ptr addrspace\(10\)`)
			if c.name != "unreachable code" {
				c.patterns = append(c.patterns, "!poison|undef")
			}
			for _, pattern := range c.patterns {
				pattern, unwanted := strings.CutPrefix(pattern, "!")
				if regexp.MustCompile(spelled.Replace(pattern)).MatchString(shown) == unwanted {
					t.Errorf("%q: unwanted is %v in\n%s", pattern, unwanted, shown)
				}
			}
		})
	}
}

// The start of a coroutine goes on after the coroutine has ended and its frame is freed.
func TestBlocksOfCoroutinesStay(t *testing.T) {
	m := parse(t, "%a = call ptr @malloc(i64 8); call void @look(ptr %a); call void @free(ptr %a)")
	f := m.LookupFunction("f")
	f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(0, ir.AttrPresplitCoroutine))
	before := text.String(m)
	if err := optimize(m); err != nil || text.String(m) != before {
		t.Errorf("got %v and\n%s", err, text.String(m))
	}
}

// verdictOn returns the verdict on the first site of a module, with its reason.
func verdictOn(t *testing.T, source string) string {
	t.Helper()
	m, err := text.ParseString(expand(source))
	if err != nil {
		t.Fatal(err)
	}
	found, err := allocopt.Explain(m, m.Definitions(), 1)
	if err != nil || len(found) == 0 {
		t.Fatalf("got %v and %v", found, err)
	}
	return string(found[0].Verdict) + ": " + found[0].Reason
}

func TestAllocatorsThatTheModuleDefines(t *testing.T) {
	const user = "declare ptr @_Znam(i64); declare ptr @malloc(i64); define void @f() { %a = call ptr @ALLOCATE(i64 8) builtin; ret void }; "
	for _, c := range []struct{ allocate, definition, want string }{
		{"_Znam", "", "stack"},
		{"_Znam", "define void @_ZdlPv(ptr %p) { ret void }", "heap: the module defines"},
		{"_Znam", "define void @own(ptr %p) { ret void }; @_ZdaPv = alias void (ptr), ptr @own", "heap: the module defines"},
		{"malloc", "define void @free(ptr %p) { ret void }", "heap: the module defines"},
		{"malloc", "define void @_ZdlPv(ptr %p) { ret void }", "stack"},
	} {
		if got := verdictOn(t, strings.Replace(user, "ALLOCATE", c.allocate, 1)+c.definition); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with %q: got %q", c.allocate, c.definition, got)
		}
	}
}

func TestFieldsOfAnUncertainLayout(t *testing.T) {
	const (
		old  = `target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"; target triple = "x86_64-linux-gnu"`
		body = "; declare OBJ @julia.gc_alloc_obj(ptr, i64, OBJ); define i32 @f(ptr %task, OBJ %tag) { %a = NEW(32); " +
			"%p = getelementptr STRUCT, OBJ %a, i32 0, i32 1; store i32 1, OBJ %p; %v = load i32, OBJ %p; ret i32 %v }"
	)
	for _, c := range []struct{ header, fields, want string }{
		{"", "{i32, i32}", "split"},
		{"", "{ptr, i32}", "stack"},
		{`target triple = "i686-linux-gnu"`, "{ptr, i32}", "split"},
		{old, "{i64, i64}", "split"},
		{old, "{i64, i128}", "stack"},
	} {
		if got := verdictOn(t, c.header+strings.Replace(body, "STRUCT", c.fields, 1)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s under %q: got %q", c.fields, c.header, got)
		}
	}
}

func TestMalformedCalls(t *testing.T) {
	for call, name := range map[string]string{
		"call OBJ @julia.gc_alloc_obj(ptr %task, i64 8)":              "julia.gc_alloc_obj",
		"call ptr @julia.gc_alloc_obj(ptr %task, i64 8, OBJ %tag)":    "julia.gc_alloc_obj",
		"call OBJ @julia.gc_alloc_obj(ptr %task, ptr %out, OBJ %tag)": "julia.gc_alloc_obj",
		"call i64 @julia.typeof(OBJ %tag)":                            "julia.typeof",
		"call void @julia.write_barrier()":                            "julia.write_barrier",
		"call ptr @julia.pointer_from_objref()":                       "julia.pointer_from_objref",
		"call OBJ @ijl_box_int64(i32 1)":                              "ijl_box_int64",
	} {
		m := parse(t, call)
		if err := optimize(m); err == nil || !strings.Contains(err.Error(), "malformed call of @"+name) {
			t.Errorf("%s: got %v", call, err)
		}
	}
}

func TestNoAllocationsNoChange(t *testing.T) {
	m := parse(t, "%t = call OBJ @julia.typeof(OBJ %other); %dead = add i64 %n, 1; tail call void @free(ptr %out)")
	before := text.String(m)
	if err := optimize(m); err != nil || text.String(m) != before {
		t.Errorf("got %v and\n%s", err, text.String(m))
	}
}

// shapes are bodies that repeat, with # for a number and @@ for the one before it.
var shapes = map[string]string{
	"split":   "%a# = NEW(8); store i64 %n, OBJ %a#; %v# = load i64, OBJ %a#; store i64 %v#, ptr %out; ",
	"stack":   "%a# = NEW(8); store volatile i64 %n, OBJ %a#; ",
	"escapes": "%a# = NEW(8); call void @keep(OBJ %a#); ",
	"sunk": "%a# = NEW(8); store i64 %n, OBJ %a#; br i1 %c, label %r#, label %d#; r#: call void @keep(OBJ %a#); br label %d#; " +
		"d#: %v# = load i64, OBJ %a#; store i64 %v#, ptr %out; ",
	"phi": "br i1 %c, label %x#, label %y#; x#: %a# = NEW(8); store i64 1, OBJ %a#; br label %d#; y#: br label %d#; " +
		"d#: %p# = phi OBJ [%a#, %x#], [%other, %y#]; %v# = load i64, OBJ %p#; store i64 %v#, ptr %out; ",
	"chain":  "%a# = NEW(8); store OBJ %a@@, OBJ %a#; ",
	"oneWeb": "%b# = NEW(8); %a# = select i1 %c, OBJ %a@@, OBJ %b#; store i64 1, OBJ %a#; ",
	"loops":  "br label %l#; l#: %a# = NEW(8); store i64 %n, OBJ %a#; %v# = load i64, OBJ %a#; store i64 %v#, ptr %out; br i1 %c, label %l#, label %e#; e#: ",
}

func repeated(shape string, count int) string {
	var b strings.Builder
	b.WriteString("%a0 = NEW(8); ")
	for n := 1; n <= count; n++ {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(shape, "#", fmt.Sprint(n)), "@@", fmt.Sprint(n-1)))
	}
	return b.String()
}

func TestManySites(t *testing.T) {
	for name, left := range map[string]int{"split": 0, "escapes": 2000, "sunk": 2000, "phi": 0, "chain": 2001 - 16, "oneWeb": 2001, "loops": 0} {
		m := parse(t, repeated(shapes[name], 2000))
		err := optimize(m)
		if err == nil {
			err = verify.Module(m, verify.Options{}).Err()
		}
		if got := strings.Count(text.String(m), "call ptr addrspace(10) @julia.gc_alloc_obj"); err != nil || got != left {
			t.Errorf("%s: %d allocations are left, not %d; error: %v", name, got, left, err)
		}
	}
}

// The time for each site should not grow with their number.
func BenchmarkManySites(b *testing.B) {
	for _, name := range []string{"split", "stack", "escapes", "sunk", "phi", "chain", "oneWeb", "loops"} {
		for _, count := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				body := repeated(shapes[name], count)
				for b.Loop() {
					b.StopTimer()
					m := parse(b, body)
					b.StartTimer()
					if err := optimize(m); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/site")
			})
		}
	}
}

func TestDeepInliningKeepsBothEnds(t *testing.T) {
	m := ir.NewModule()
	scope := m.DistinctDebugNode(ir.DISubprogram, ir.Fields{})
	var inlining allocopt.Inlining
	var location ir.MD
	for line := 1; line <= 2000; line++ {
		location = m.Location(uint64(line), 0, scope, location)
		frames, want := inlining.Frames(m, location), line
		if line > 64 {
			want = 9
		}
		if len(frames) != want || frames[0].Line != 1 || frames[want-1].Line != line {
			t.Fatalf("at depth %d: %v", line, frames)
		}
	}
}

// The stores to a GC frame that only root an object are no escapes, but a callee may be given a part of that frame.
func TestEscapesInOptimisedJulia(t *testing.T) {
	const module = "declare ptr @ijl_gc_small_alloc(ptr, i32, i32, i64); declare void @j_keep_1(ptr); declare void @j_other_2(); " +
		"define void @julia_f_3(ptr %ptls) { %gcframe = alloca [4 x ptr]; %roots = getelementptr ptr, ptr %gcframe, i64 2; %slot = getelementptr ptr, ptr %gcframe, i64 3; " +
		"%a = call ptr @ijl_gc_small_alloc(ptr %ptls, i32 0, i32 16, i64 0); store ptr %a, ptr %slot; BODY; ret void }; !0 = !{}"
	for body, want := range map[string]string{
		"call void @j_other_2()": "nothing lets it escape",
		"store ptr %a, ptr %roots, !noalias !0; call void @j_keep_1(ptr %roots)":    "passed to `keep`",
		"%again = load ptr, ptr %slot; call void @j_keep_1(ptr %again)":             "passed to `keep`",
		"%field = getelementptr i8, ptr %a, i64 8; call void @j_keep_1(ptr %field)": "passed to `keep`",
	} {
		if got := verdictOn(t, strings.Replace(module, "BODY", body, 1)); !strings.HasPrefix(got, "heap: "+want) {
			t.Errorf("%s: got %q", body, got)
		}
	}
}
