package llvmsuite

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/merge"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

var keep = flag.String("keep", "", "write each joined module to this `folder`")

// Joining with an empty module of the newest release takes every valid file through the upgrade and the move.
func TestEveryValidFileCanBeJoined(t *testing.T) {
	_, folder := unpack(t)
	joined := 0
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ll" {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, folder+"/")
		m, err := text.Parse(name, source, text.Options{})
		if err != nil || verify.Module(m, verify.Options{}).Err() != nil {
			return nil //nolint:nilerr // TestVerdicts judges these
		}
		newest := ir.NewModule()
		newest.Dialect = ir.DialectOf(ir.NewestVersion)
		result, found := merge.Modules([]*ir.Module{m, newest}, merge.Options{})
		if len(found) > 0 {
			t.Errorf("%s: %v", name, found)
			return nil
		}
		joined++
		printed := text.String(result)
		if _, err := text.ParseString(printed); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if *keep == "" {
			return nil
		}
		return os.WriteFile(filepath.Join(*keep, strings.ReplaceAll(name, "/", "-")), []byte(printed), 0o666)
	})
	if err != nil || joined == 0 {
		t.Errorf("%d files were joined (error: %v)", joined, err)
	}
}
