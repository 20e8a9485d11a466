package cxx

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/cmd/tenon/cxx/source"
)

// ccacheEnvironment returns the variables that make ccache run its compiles through tenon cc, if program
// is ccache or a link to it. Otherwise it returns nil.
//
// ccache does not hash its prefix command, so Tenon's own file is added to the hash. Objects from
// plain builds, and from other releases of Tenon, are then not taken for these.
func ccacheEnvironment(ctx context.Context, program string) []string {
	path, err := exec.LookPath(program)
	if err != nil || programName(resolved(path)) != "ccache" || os.Getenv(source.InsideCcache) != "" {
		return nil
	}
	self, err := os.Executable()
	if err != nil || strings.ContainsAny(self, " \t"+string(filepath.ListSeparator)) {
		return nil // ccache would split the name, so compile without it
	}
	// ccache would store the lines of a verbose run, and repeat them in a quiet one.
	env := []string{source.InsideCcache + "=1", "TENON_CC_VERBOSE="}
	for _, setting := range []struct{ key, variable, ours, separator string }{
		{"prefix_command", "CCACHE_PREFIX", self, " "},
		{"extra_files_to_hash", "CCACHE_EXTRAFILES", self, string(filepath.ListSeparator)},
	} {
		out, err := Command{Args: []string{resolved(path), "--get-config", setting.key}}.run(ctx)
		if err != nil {
			return nil
		}
		value := setting.ours + setting.separator + strings.TrimSpace(string(out.stdout))
		env = append(env, setting.variable+"="+strings.TrimSuffix(value, setting.separator))
	}
	return env
}
