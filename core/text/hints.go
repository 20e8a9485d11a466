package text

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

const makeIR = "; make IR with clang -S -emit-llvm, or rustc --emit=llvm-ir"

// binaryFormats are the files that people mistake for IR, by their first bytes.
var binaryFormats = []struct{ magic, what string }{
	{"\x7fELF", "an ELF object file or executable"},
	{"\xcf\xfa\xed\xfe", "a Mach-O object file or executable"},
	{"\x64\x86", "a COFF object file"},
	{"MZ", "a Windows executable"},
	{"!<arch>", "an archive of object files"},
	{"\x00asm", "a WebAssembly module"},
	{"\x1f\x8b", "a compressed file"},
	{"PK\x03\x04", "a zip archive"},
}

// sourceLanguages are the texts that people mistake for IR, by how the line that fails starts.
var sourceLanguages = []struct {
	what   string
	starts []string
}{
	{"C or C++ source", []string{"#include", "#define", "#pragma", "#if", "//", "int ", "void ", "static ", "struct ",
		"class ", "template", "typedef ", "namespace ", "using ", "extern ", "import "}},
	{"Rust source", []string{"fn ", "use ", "pub ", "#["}},
	{"assembly", []string{".text", ".file", ".section", ".globl", ".intel_syntax"}},
}

// describeFailure turns a syntax error into a diagnostic that says, where it can, what the input really is.
func describeFailure(source diag.Source, failure *syntaxError) *diag.Diagnostic {
	src := source.Text
	for _, format := range binaryFormats {
		if strings.HasPrefix(src, format.magic) {
			return source.At(-1, "this is "+format.what+", not LLVM IR"+makeIR)
		}
	}
	if strings.HasPrefix(src, "BC\xc0\xde") {
		return source.At(-1, "this is LLVM bitcode, not text")
	}
	return source.At(failure.offset, failure.message+hint(src, failure))
}

var newerLLVM = fmt.Sprintf("Tenon reads up to LLVM %d", ir.NewestVersion)

const compilerExplorer = "if it is from Compiler Explorer, untick Demangle under Output and every box under Filter, " +
	"or run clang -S -emit-llvm yourself"

func hint(src string, failure *syntaxError) string {
	version := clangVersion(src)
	if version > ir.NewestVersion {
		return fmt.Sprintf("\nnote: this IR is from LLVM %d, and %s", version, newerLLVM)
	}
	line := src[strings.LastIndexByte(src[:failure.offset], '\n')+1:]
	line, _, _ = strings.Cut(strings.TrimLeft(line, " \t"), "\n")
	hasTarget := strings.Contains(src, "target datalayout") || strings.Contains(src, "target triple")
	switch {
	case isJuliaFunction(src):
		return "\nnote: this is one function without its declarations; get the whole module with " +
			"code_llvm(f, types; raw=true, dump_module=true)"
	case failure.missing && !hasTarget:
		return "\nnote: the module is not whole; " + compilerExplorer
	case failure.missing && !strings.Contains(src, "\n!llvm."),
		hasTarget && failure.unknownWord && !strings.ContainsAny(src[failure.offset:], " \n"):
		return "\nnote: the file may have been cut short"
	case !failure.missing && hasDemangledName(line):
		return "\nnote: its names have been demangled; " + compilerExplorer
	case hasTarget && failure.unknownWord && version == 0:
		return "\nnote: if a compiler wrote this, its LLVM may be too new: " + newerLLVM
	case hasTarget || strings.Contains(src[:failure.offset], "\ndefine ") || strings.HasPrefix(src, "define "):
		return ""
	}
	for _, language := range sourceLanguages {
		for _, start := range language.starts {
			if strings.HasPrefix(line, start) {
				return "\nnote: this looks like " + language.what + ", not LLVM IR" + makeIR
			}
		}
	}
	return ""
}

func isJuliaFunction(src string) bool {
	hasDeclarations := strings.HasPrefix(src, "declare ") || strings.Contains(src, "\ndeclare ")
	return !hasDeclarations && (strings.Contains(src, "@julia_") || strings.Contains(src, `@"julia_`) || strings.Contains(src, "@japi1_"))
}

// hasDemangledName reports whether a line has a name such as @square(int), @std::cout or @vtable for T.
func hasDemangledName(line string) bool {
	_, name, found := strings.Cut(line, "@")
	if !found || strings.HasPrefix(name, `"`) {
		return false
	}
	after := name[skipName(name, 0):]
	return strings.HasPrefix(after, "::") || strings.HasPrefix(after, "<") || strings.HasPrefix(after, " for ") ||
		strings.Contains(after, ")(") || strings.Contains(after, ") const(")
}
