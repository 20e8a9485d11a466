package process

import (
	"os"

	"github.com/tenon/tenon/linker/crt"
)

// CanExec reports whether Exec can run a program here: this is Linux, and it has glibc's dynamic loader.
func CanExec() bool {
	arch, err := Arch()
	if err == nil {
		_, err = os.Stat(crt.Loader(arch))
	}
	return err == nil
}
