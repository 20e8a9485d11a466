package build

import (
	"os"
	"path/filepath"
)

// HasNodeModules reports whether "npm ci" has run in a folder of the repository.
func HasNodeModules(folder string) bool {
	_, err := os.Stat(filepath.Join(Root(), folder, "node_modules"))
	return err == nil
}

// NPM builds what jsglue/dist holds, and the module for GOOS=js, into a folder.
func NPM(folder string) error {
	for _, args := range [][]string{
		{"go", "run", "./wasmbuild", "-weigh=false", "-o", folder},
		{"go", "run", "./wasmbuild", "-types", "jsglue/src/results.ts"},
		{"node", "node_modules/typescript/bin/tsc", "-p", "jsglue", "--noCheck", "--outDir", folder},
	} {
		if err := Command(nil, args[0], args[1:]...); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(folder, "package.json"), []byte(`{"type": "module"}`), 0o666)
}
