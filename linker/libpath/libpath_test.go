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

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	const script = "/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\n\n# the parts\nGROUP ( a.o,\n\tAS_NEEDED ( \"b c.o\" ) )\n"
	for text, want := range map[string]string{
		script:                            "/lib/a.o false, /lib/b c.o true, ",
		script + "/* INPUT(a.o)":          "/lib/libs.so:7:1: error: this /* is never closed",
		script + "INPUT(\"a.o)":           "/lib/libs.so:7:7: error: this \" is never closed",
		script + "INPUT(a.o":              "/lib/libs.so:7:1: error: the linker script ends within INPUT",
		script + "INPUT(a.o -labsent)":    "/lib/libs.so:7:11: error: cannot find the library absent",
		script + "INPUT(-linner)":         "/lib/libinner.so:1:12: error: a linker script may only list files",
		"INPUT(a.o) AS_NEEDED(\"b c.o\")": "/lib/libs.so:1:22: error: a linker script may only list files",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			search := libpath.Search{Arch: x86.Arch, Files: files{"/lib/libs.so": saved, "/lib/libinner.so": "INPUT(a.o) SECTIONS", "/lib/a.o": "", "/lib/b c.o": ""}}
			inputs, err := search.Find("s")
			got := ""
			for _, in := range inputs {
				got += fmt.Sprint(in.Name, " ", in.AsNeeded, ", ")
			}
			if err != nil {
				got = err.Error()
			}
			if !strings.HasPrefix(got, want) {
				t.Errorf("%q gives %s, want %s", saved, got, want)
			}
		}
	}
}

func TestAnArchiveThatIsNamedTwiceIsOneInput(t *testing.T) {
	search := libpath.Search{Arch: x86.Arch, Files: files{"/lib/libs.so": "INPUT(-la liba.a)", "/lib/liba.a": "!<arch>\n"}}
	if inputs, err := search.Find("s"); len(inputs) != 2 || inputs[0] != inputs[1] {
		t.Error(inputs, err)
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
