//go:build !linux

package process

// Exec replaces this process with an executable, which it can do only on Linux.
func Exec([]byte, []string, bool) error {
	_, err := Arch()
	return err
}
