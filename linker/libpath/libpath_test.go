package libpath_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/tenon/tenon/linker/libpath"
	"github.com/tenon/tenon/linker/x86"
)

type files map[string]string

func (f files) ReadFile(name string) ([]byte, error) {
	if text, ok := f[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (f files) List(folder string) (found []string) {
	for name := range f {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			found = append(found, first)
		}
	}
	return found
}

func ExampleSearch_Find() {
	search := libpath.Search{Arch: x86.Arch, Sysroot: "/root", Files: files{
		"/root/usr/lib/libm.a":                           "GROUP ( /usr/lib/libm-2.36.a -lgcc -lz )",
		"/root/usr/lib/libm-2.36.a":                      "!<arch>\n",
		"/root/usr/lib/gcc/x86_64-linux-gnu/9/libgcc.a":  "!<arch>\n",
		"/root/usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a": "!<arch>\n",
		"/root/etc/ld.so.conf":                           "include ld.so.conf.d/*.conf",
		"/root/etc/ld.so.conf.d/z.conf":                  "/opt/z # comment",
		"/root/opt/z/libz.a":                             "!<arch>\n",
	}}
	inputs, err := search.Find("m")
	for _, in := range inputs {
		fmt.Println(in.Name)
	}
	fmt.Println(err)
	// Output:
	// /root/usr/lib/libm-2.36.a
	// /root/usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a
	// /root/opt/z/libz.a
	// <nil>
}

func TestLimitsOfScripts(t *testing.T) {
	for want, script := range map[string]string{
		"<nil>":         "INPUT(" + strings.Repeat("/**/", 250_000) + strings.Repeat(" a.o", 10_000) + ")",
		"1 MiB":         "INPUT(a.o)" + strings.Repeat(" ", 1<<20),
		"10000 files":   "INPUT(" + strings.Repeat("-lten ", 1000) + ")",
		"100 folders":   strings.Repeat("SEARCH_DIR(x)", 101),
		"nested more":   strings.Repeat("INPUT(", 100),
		"in a cycle":    "INPUT(-ls)",
		"may only list": "INPUT(a.o) SECTIONS { }",
	} {
		search := libpath.Search{Arch: x86.Arch, Files: files{"/lib/libs.so": script, "/lib/libten.so": "INPUT(" + strings.Repeat("a.o ", 10) + ")", "/lib/a.o": ""}}
		if _, err := search.Find("s"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add(`OUTPUT_FORMAT(elf64-x86-64) /* c */ GROUP ( "/lib/a.o" AS_NEEDED ( -ls -ls ) ) SEARCH_DIR(=/x)`)
	f.Fuzz(func(t *testing.T, script string) {
		search := libpath.Search{Arch: x86.Arch, Files: files{"/lib/libs.so": script, "/lib/a.o": ""}}
		if inputs, err := search.Find("s"); err != nil && inputs != nil {
			t.Error("a failure returned inputs")
		}
	})
}
