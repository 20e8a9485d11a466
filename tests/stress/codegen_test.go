package stress

import (
	"bytes"
	"debug/elf"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	linker "github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

var (
	triples    = []string{"x86_64-linux-gnu", "aarch64-linux-gnu"}
	targetLine = regexp.MustCompile(`(?m)^\s*target (triple|datalayout).*`)
	typeName   = regexp.MustCompile(`<\d+ x \w+>|\b(i\d+|float|double|ptr)\b`)
	otherTypes = strings.Split("i1;i7;i8;i16;i32;i33;i64;i128;i129;half;bfloat;float;double;fp128;x86_fp80;ptr;ptr addrspace(1);{};{i32};[0 x i8];[3 x i16];{i1, double};"+
		"<1 x i1>;<3 x i1>;<17 x i1>;<1 x i64>;<3 x i8>;<4 x i32>;<5 x i7>;<2 x i128>;<2 x ptr>;<3 x half>;<8 x double>;<vscale x 4 x i32>", ";")
)

// retyped puts another type in every place of one that the module has.
func retyped(source []byte, random *rand.Rand) []byte {
	names := typeName.FindAll(source, -1)
	if len(names) == 0 {
		return source
	}
	old, other := names[random.IntN(len(names))], []byte(otherTypes[random.IntN(len(otherTypes))])
	return typeName.ReplaceAllFunc(source, func(name []byte) []byte {
		if bytes.Equal(name, old) {
			return other
		}
		return name
	})
}

// checkCode compiles a module, and a copy with one type changed, for both machines, whatever target it names.
func checkCode(t *testing.T, source []byte, random *rand.Rand) (valid bool) {
	t.Helper()
	source = targetLine.ReplaceAll(source, nil)
	other := retyped(source, random)
	for _, triple := range triples {
		valid = compiles(t, source, triple)
		compiles(t, other, triple)
	}
	return valid
}

// compiles reports whether the module was valid. If so, it must give an object or a refusal by name.
func compiles(t *testing.T, source []byte, triple string) bool {
	t.Helper()
	m, _, err := tenon.Load("in.ll", source, tenon.Options{Jobs: 1})
	if err == nil {
		err = tenon.PrepareForCode(m, tenon.CompileOptions{Jobs: 1, Target: triple})
	}
	if err != nil && !strings.Contains(err.Error(), "internal error") {
		return false
	}
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("for %s: %v\n%s\n%s", triple, r, debug.Stack(), source)
		}
	}()
	var g *graph.Graph
	if err == nil {
		g, err = codegen.Compile(m, codegen.Options{Jobs: 1})
	}
	if refusal, ok := errors.AsType[*codegen.Unsupported](err); ok && refusal.Construct != "" {
		return true
	}
	var object []byte
	if err == nil {
		object, err = linker.WriteObject(g)
	}
	if err == nil {
		_, err = elf.NewFile(bytes.NewReader(object))
	}
	if err != nil {
		t.Fatalf("for %s: %v\n%s", triple, err, source)
	}
	return true
}

// compiledModules returns the examples, and the code generator's own checks.
func compiledModules(t testing.TB) map[string][]byte {
	sources := readAll(t, ownModules...)
	for name, source := range readAll(t, "../codegen/testdata/checks/*.ll") {
		sources[name] = append(source, "declare void @expect(i64, i64)\n"...)
	}
	return sources
}

func TestChangedModulesCompileOrAreRefused(t *testing.T) {
	checkAll(t, checkCode, compiledModules(t))
}

func TestLLVMsTestsCompileOrAreRefused(t *testing.T) {
	folder, valid := t.TempDir(), 0
	testenv.Run(t, nil, "tar", "-xf", testenv.External(t, "llvm-tests/tests.tar.xz"), "-C", folder)
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ll" {
			return err
		}
		source, err := os.ReadFile(path)
		t.Run(filepath.Base(path), func(t *testing.T) { valid += checkVariants(t, checkCode, source, uint64(*variants), *variants/20) })
		return err
	})
	if t.Logf("%d valid variants", valid); err != nil || valid == 0 {
		t.Errorf("nothing was compiled: %v", err)
	}
}

// operations has the body of a function, with T and U for any types, and I for any intrinsic.
var operations = []string{
	"%r = freeze T %x", "%r = select i1 %c, T %x, T %y", "%r = select U %u, T %x, T %y", "%r = call T %p(U %u, T %x)", "%r = va_arg ptr %p, T",
	"%r = load volatile T, ptr %p\nstore T %y, ptr %p", "%r = load atomic T, ptr %p acquire, align 16\nstore atomic T %y, ptr %p seq_cst, align 2",
	"%r = atomicrmw xchg ptr %p, T %x seq_cst", "%r = atomicrmw fadd ptr %p, T %x seq_cst", "%r = atomicrmw umax ptr %p, T %x seq_cst",
	"%s = cmpxchg ptr %p, T %x, T %y seq_cst monotonic\n%r = extractvalue {T, i1} %s, 0",
	"br label %l\nl: %r = phi T [zeroinitializer, %0], [%s, %l]\n%s = phi T [%x, %0], [%r, %l]\nbr i1 %c, label %l, label %e\ne:",
	"%s = invoke T %p(T %x) to label %n unwind label %pad\npad: %e = landingpad {ptr, i32} cleanup\nbr label %n\nn: %r = phi T [%s, %0], [%y, %pad]",
	"%r = invoke T %p() to label %n unwind label %pad\npad: %e = landingpad U cleanup\nresume U %e\nn:",
	"%r = musttail call T %p(ptr %p, i1 %c, T %x, T %y, U %u)", "%r = tail call T %p(ptr byval(U) %p)", "%r = tail call T %p(T %x)",
	`%r = call T asm "", "=r,0,r"(T %x, U %u)`, `%r = call T asm "# $0", "=X,X"(U zeroinitializer)`,
	"switch U %u, label %e [U zeroinitializer, label %l]\nl: br label %e\ne: %r = phi T [%x, %0], [%y, %l]",
	"br label %l\nl: %a = alloca T, U %u\n%b = alloca T, U zeroinitializer\nstore ptr %b, ptr %a\n%r = load T, ptr %a", "%r = getelementptr U, T %x, U %u",
	"%r = extractelement U %u, i129 1", "%r = insertelement T %x, U %u, i1 %c", "%r = extractvalue U %u, 0", "%r = insertvalue T zeroinitializer, U %u, 0",
	"%r = shufflevector U %u, U undef, <3 x i32> <i32 1, i32 poison, i32 0>", "%r = icmp slt U %u, zeroinitializer", "%r = fcmp ueq U %u, undef",
	"%r = mul T %x, %y", "%r = srem T %x, %y", "%r = udiv T %x, zeroinitializer", "%r = ashr T %x, poison", "%r = frem T %x, %y", "%r = fneg T %x",
	"%r = bitcast U %u to T", "%r = bitcast U zeroinitializer to T", "%r = trunc U %u to T", "%r = sext U %u to T", "%r = fptrunc U %u to T", "%r = fpext U %u to T",
	"%r = uitofp U %u to T", "%r = fptoui U %u to T", "%r = ptrtoint U %u to T", "%r = inttoptr U %u to T", "%r = addrspacecast U %u to T",
	"%r = call T I()", "%r = call T I(T %x)", "%r = call T I(U %u)", "%r = call T I(T %x, T %y)", "%r = call T I(U %u, U %u)", "%r = call T I(T %x, U %u)",
	"%r = call T I(T %x, i1 true)", "%r = call T I(T %x, T %y, T %x)", "%r = call T I(T %x, T %y, i32 1)", "%r = call T I(U %u, i32 1)",
	"%s = call {T, i1} I(T %x, T %y)\n%r = extractvalue {T, i1} %s, 0", "%s = call {T, T} I(U %u)\n%r = extractvalue {T, T} %s, 1",
}

func TestEveryOperationOnAnyTypeCompilesOrIsRefused(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(uint64(*variants), 0)), 0
	for _, body := range operations {
		tries := *variants
		if strings.Contains(body, " I(") {
			tries *= 20 // few intrinsics have any one signature
		}
		for range tries {
			of, other := otherTypes[random.IntN(len(otherTypes))], otherTypes[random.IntN(len(otherTypes))]
			intrinsic := ir.IntrinsicID(random.IntN(int(ir.NumIntrinsics)))
			source := strings.NewReplacer("T", of, "U", other, "I", "@"+intrinsic.String()).Replace(
				"define T @f(ptr %p, i1 %c, T %x, T %y, U %u) personality ptr @f {\n" + body + "\nret T %r\n}")
			t.Run("", func(t *testing.T) {
				if compiles(t, []byte(source), triples[0]) && compiles(t, []byte(source), triples[1]) {
					valid++
				}
			})
		}
	}
	if t.Logf("%d valid modules", valid); valid == 0 {
		t.Error("no module was valid")
	}
}

func FuzzCompile(f *testing.F) {
	for _, source := range compiledModules(f) {
		f.Add(source, uint64(0))
	}
	f.Fuzz(func(t *testing.T, source []byte, seed uint64) { checkVariants(t, checkCode, source, seed, 2) })
}
