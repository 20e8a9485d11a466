//go:build unix

package install

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

var install = flag.Bool("install", false, "run the installation tests")

// Each script starts in an empty folder with counter.ll, and passes every lowering of it to check.
const prelude = `set -euo pipefail
cp "$ROOT/examples/edge/counter.ll" .
check() { clang-22 -w -x ir - -o program && ./program; }
use_npm_module() {
  npx --no tenon opt -passes=coro -S counter.ll | check
  node --input-type=module -e '
    const tenon = await (await import("tenon")).load();
    console.log(tenon.opt(fs.readFileSync("counter.ll"), { passes: "coro" }).text)' | check
}
`

// fromGit makes the module's URL lead to a clone of the checkout, and empties the module cache.
const fromGit = `git init -q --bare -b main origin && git -C origin fetch -q --update-shallow "$ROOT" HEAD:refs/heads/main
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$PWD/origin.insteadOf" GIT_CONFIG_VALUE_0="https://$MODULE"
export GOPRIVATE=$MODULE GOMODCACHE=$PWD/cache GOFLAGS='-modcacherw -trimpath' CGO_ENABLED=0
`

const library = `package main

import (
	"io"
	"os"

	"github.com/tenon/tenon"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	m, err := tenon.Read("in.ll", data, tenon.Options{})
	if err == nil {
		_, err = tenon.Opt(m, "coro", tenon.OptOptions{})
	}
	if err != nil || tenon.Write(os.Stdout, m, tenon.Text, tenon.Options{}) != nil {
		panic(err)
	}
}
`

func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("skipped: run make test-install")
	}
	for _, program := range []string{"clang-22", "git", "npm", "make"} {
		testenv.Need(t, program)
	}
	for _, c := range []struct {
		name      string
		lowerings int
		script    string
	}{
		{"go install and import", 2, fromGit + `
			GOBIN=$PWD go install "$MODULE/cmd/tenon@main"
			./tenon opt -passes=coro counter.ll | check
			mkdir user && cd user && go mod init user && printf %s "$LIBRARY" >main.go && go get "$MODULE@main"
			go run . <../counter.ll | check`},
		{"npm from git", 2, `
			echo '{}' >package.json && npm install --loglevel error "git+file://$ROOT" >&2
			use_npm_module`},
		{"make dist", 4, `
			make -C "$ROOT" dist DIST="$PWD" >&2
			for archive in *.tar.gz; do tar -xzf "$archive"; done
			tenon-*-"$HOST"/tenon opt -passes=coro counter.ll | check
			CGO_ENABLED=0 go build -C "$ROOT" -o "$PWD/wasirun" ./tests/wasirun
			./wasirun tenon-*-wasip1/tenon-cli.wasm opt -passes=coro counter.ll | check
			mkdir fake && ln -s /bin/false fake/go && PATH=$PWD/fake:$PATH
			echo '{}' >package.json && npm install --offline ./tenon-*.tgz >&2
			use_npm_module`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), "bash", "-c", prelude+c.script)
			cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
			cmd.Env = append(os.Environ(), "ROOT="+build.Root(), "MODULE=github.com/tenon/tenon",
				"HOST="+runtime.GOOS+"-"+runtime.GOARCH, "LIBRARY="+library)
			if got, err := cmd.Output(); err != nil || string(got) != strings.Repeat("4\n5\n6\n", c.lowerings) {
				t.Errorf("%v; printed %q\n%s", err, got, &stderr)
			}
		})
	}
}
