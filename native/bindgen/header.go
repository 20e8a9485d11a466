package bindgen

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/native/bindgen/internal/cpp"
	"github.com/tenon/tenon/native/cdecl"
	"github.com/tenon/tenon/native/toolchain"
)

// A header has no debug information of its own, so a C compiler is given a probe that uses each of its names:
//
//	#include <zlib.h>
//	__typeof__(deflate) *const tenon_probe_deflate = &deflate;
//
// The probe's DWARF has the type, and its relocation the symbol, which an asm label may have changed.
const probePrefix = "tenon_probe_"

// A compiler is a command for C on standard input.
type compiler struct {
	ctx     context.Context
	command []string
}

func findCompiler(ctx context.Context, m machine, options *Options) (compiler, error) {
	triple := crt.Triple(m.arch)
	candidates := [][]string{{triple + "-gcc"}}
	if m.goarch == runtime.GOARCH && runtime.GOOS == "linux" {
		if candidates = [][]string{{"cc"}, {"gcc"}}; len(options.Compiler) > 0 {
			return compiler{ctx, slices.Concat(options.Compiler, options.CompilerFlags)}, nil
		}
	}
	for _, command := range candidates {
		if _, err := exec.LookPath(command[0]); err == nil {
			return compiler{ctx, append(command, options.CompilerFlags...)}, nil
		}
	}
	clang, err := toolchain.Find(ctx, "clang")
	if err != nil {
		return compiler{}, fmt.Errorf("reading a header needs a C compiler for %s; install %s or clang", m.arch.Name, candidates[0][0])
	}
	return compiler{ctx, append([]string{clang.Path, "--target=" + triple}, options.CompilerFlags...)}, nil
}

func (c compiler) run(source string, args ...string) ([]byte, error) {
	return toolchain.Tool{Path: c.command[0]}.Run(c.ctx, []byte(source), slices.Concat(c.command[1:], args, []string{"-w", "-x", "c", "-"})...)
}

// readHeaders returns what some headers declare, of the symbols that are defined.
func readHeaders(ctx context.Context, m machine, options *Options, defined func(symbol string) bool) (*cdecl.Unit, error) {
	c, err := findCompiler(ctx, m, options)
	if err != nil {
		return nil, err
	}
	var includes strings.Builder
	for _, header := range options.Headers {
		if strings.ContainsAny(header, "\"<>\n") {
			return nil, fmt.Errorf("a file named %q cannot be included in C", header)
		}
		if _, err := os.Stat(header); err == nil {
			fmt.Fprintf(&includes, "#include \"%s\"\n", header)
		} else {
			fmt.Fprintf(&includes, "#include <%s>\n", header)
		}
	}
	preprocessed, err := c.run(includes.String(), "-E", "-dD")
	if err != nil {
		return nil, err
	}
	tokens := ownTokens(string(preprocessed), options.isOwn)
	var names []string
	for i, token := range tokens {
		if cpp.IsIdentifier(token) && defined(token) {
			names = append(names, token)
		} else if token == "__asm__" || token == "__asm" || token == "asm" {
			names = append(names, labelled(tokens[:i])...)
		}
	}
	slices.Sort(names)
	flags := []string{"-c", "-O0", "-g3", "-fno-eliminate-unused-debug-types", "-fdata-sections", "-fno-lto"}
	if bytes.Contains(preprocessed, []byte("#define __clang__ ")) {
		flags = append(flags, "-fdebug-macro", "-ferror-limit=0")
	}
	object, err := c.probe(includes.String(), slices.Compact(names), flags)
	if err != nil {
		return nil, err
	}
	return readProbe(object, parameterNames(tokens), defined)
}

// ownTokens returns the tokens of the library's own files that are outside all braces.
func ownTokens(preprocessed string, isOwn func(file string) bool) (tokens []string) {
	own, depth := false, 0
	for line := range strings.Lines(preprocessed) {
		if strings.HasPrefix(line, "#") {
			if marker := slices.Collect(cpp.Tokens(line)); len(marker) > 2 && !cpp.IsIdentifier(marker[1]) { // # 12 "file"
				own = isOwn(strings.Trim(marker[2], `"`))
			}
			continue
		}
		for token := range cpp.Tokens(line) {
			if token == "{" {
				depth++
			} else if token == "}" {
				depth--
			} else if own && depth == 0 {
				tokens = append(tokens, token)
			}
		}
	}
	return tokens
}

// labelled returns the name that is declared just before an asm label, if there is one.
func labelled(before []string) []string {
	for i, depth := len(before)-1, 0; i >= 0 && before[i] != ";"; i-- {
		switch token := before[i]; {
		case token == ")":
			depth++
		case token == "(":
			depth--
		case depth == 0 && cpp.IsIdentifier(token):
			return before[i : i+1]
		}
	}
	return nil
}

// probe compiles a use of each name. One that the compiler refuses, as it was only a parameter's or a tag, is left out.
func (c compiler) probe(includes string, names, flags []string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "tenon-bind")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	object := filepath.Join(folder, "probe.o")
	for {
		var source strings.Builder
		source.WriteString(includes + "#line 1 \"tenon-probe\"\n")
		for _, name := range names {
			fmt.Fprintf(&source, "__typeof__(%s) *const %s%[1]s = &%[1]s;\n", name, probePrefix)
		}
		_, err := c.run(source.String(), append(flags, "-o", object)...)
		if err == nil {
			return os.ReadFile(object)
		}
		failure, _ := errors.AsType[*toolchain.RunError](err)
		count := len(names)
		for _, rest := range strings.Split(failure.Stderr, "tenon-probe:")[1:] {
			digits, _, _ := strings.Cut(rest, ":")
			if line, err := strconv.Atoi(digits); err == nil && line >= 1 && line <= count {
				names[line-1] = ""
			}
		}
		if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == count {
			return nil, err
		}
	}
}

func readProbe(object []byte, parameters map[string][]string, defined func(symbol string) bool) (*cdecl.Unit, error) {
	const name = "the compiled header"
	loaded, err := elf.Load([]*elf.Input{{Name: name, Data: object}}, elf.Options{Complete: true})
	if err != nil {
		return nil, err
	}
	debug, err := cdecl.ReadObject(name, object)
	if err != nil {
		return nil, err
	}
	u, err := debug.Unit(func(symbol string) bool { return strings.HasPrefix(symbol, probePrefix) })
	if err != nil {
		return nil, err
	}
	probes := u.Declarations
	u.Declarations = nil
	for _, d := range probes {
		s := loaded.Global(d.Symbol)
		if s == nil || s.Block == nil || len(s.Block.Edges) != 1 || d.Type.Kind != cdecl.Pointer {
			continue
		}
		d.Name, d.Symbol, d.Type = strings.TrimPrefix(d.Name, probePrefix), s.Block.Edges[0].Target.Name, d.Type.Elem
		if names := parameters[d.Name]; d.Type.Kind == cdecl.Func && len(names) >= len(d.Type.Fields) {
			named := *d.Type // functions of one signature share the type
			named.Fields, d.Type = slices.Clone(named.Fields), &named
			for i := range named.Fields {
				named.Fields[i].Name = names[i]
			}
		}
		if loaded.Global(d.Symbol) != nil && defined(d.Symbol) { // not a static inline function
			u.Declarations = append(u.Declarations, d)
		}
	}
	return u, nil
}

// parameterNames returns the names in each prototype. DWARF has none for a declaration. They only label the Go parameters, so a guess will do.
func parameterNames(tokens []string) map[string][]string {
	const longestPrototype = 1024
	found := map[string][]string{}
	for i, name := range tokens {
		if !cpp.IsIdentifier(name) || found[name] != nil {
			continue
		}
		rest := tokens[i+1 : min(i+longestPrototype, len(tokens))]
		if len(rest) > 0 && rest[0] == ")" { // int (lua_gettop)(lua_State *L)
			rest = rest[1:]
		}
		parameters, _ := cpp.Arguments(rest)
		for _, p := range parameters {
			found[name] = append(found[name], declaredName(p))
		}
	}
	return found
}

func declaredName(parameter []string) string {
	name, typed := "", false
	for i, token := range parameter {
		switch {
		case token == "[" || token == ")" || token == "__attribute__" || token == "(" && name != "":
			return name
		case !cpp.IsIdentifier(token) || slices.Contains([]string{"const", "volatile", "register", "restrict", "__restrict", "__restrict__", "struct", "union", "enum"}, token):
		case typed && !cpp.IsTypeKeyword(token) && parameter[i-1] != "struct":
			name = token
		default:
			typed = true
		}
	}
	return name
}

// isOwn reports whether a source file is the library's, and not the compiler's or the C library's.
func (options *Options) isOwn(file string) bool {
	file = path.Clean(file)
	if slices.ContainsFunc(options.Headers, func(header string) bool { return strings.HasSuffix("/"+file, "/"+path.Clean(header)) }) {
		return true
	}
	if base := path.Base(file); base == "." || base[0] == '<' && base != "<stdin>" || strings.Contains(file, "/lib/gcc") || strings.Contains(file, "/lib/clang/") {
		return false
	}
	i := strings.LastIndex(file, "/include/")
	if i < 0 || !strings.Contains(file[:i+1], "/usr/") { // a project may have its own include/net or include/time.h
		return true
	}
	first, rest, _ := strings.Cut(file[i+len("/include/"):], "/")
	if strings.Contains(first, "-linux-") {
		first, _, _ = strings.Cut(rest, "/")
	}
	// glibc's own headers, such as math.h and fcntl.h, have most of their text in these folders.
	isPart := first == "bits" || strings.HasPrefix(first, "asm")
	return !isSystemHeader(first) || isPart && slices.ContainsFunc(options.Headers, isSystemHeader)
}

func isSystemHeader(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return strings.Contains(systemHeaders, " "+strings.TrimSuffix(first, ".h")+" ")
}

// systemHeaders are the headers and folders of ISO C, POSIX, glibc and Linux.
const systemHeaders = " aio alloca arpa asm asm-generic assert bits byteswap c++ complex cpio ctype dirent dlfcn elf endian err errno execinfo" +
	" fcntl features features-time64 fenv fnmatch ftw getopt glob gnu grp iconv ifaddrs inttypes langinfo libgen libintl limits link linux" +
	" locale malloc math memory monetary mqueue net netdb netinet nl_types paths poll pthread pwd regex rpc sched search semaphore setjmp" +
	" signal spawn stdc-predef stdint stdio stdlib string strings sys syscall syslog tar termios tgmath threads time uchar ucontext" +
	" unistd utime utmpx wchar wctype wordexp "
