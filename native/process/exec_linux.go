package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Exec replaces this process with an executable, and returns only if it cannot. args is its argv.
// The executable is a file in memory, unless onDisk is set: a debugger or a profiler must open it
// by name, so then it is a new file in the temporary folder, which is left there.
func Exec(executable []byte, args []string, onDisk bool) error {
	name := "program"
	if len(args) > 0 {
		name = filepath.Base(args[0])
		name = name[:min(len(name), 64)]
	}
	var err error
	if onDisk {
		err = execFromDisk(executable, name, args)
	} else {
		err = execFromMemory(executable, name, args)
	}
	if errors.Is(err, unix.ENOENT) {
		return errors.New("cannot run the program: glibc's dynamic loader is not installed")
	}
	return fmt.Errorf("cannot run the program: %w", err)
}

func execFromDisk(executable []byte, name string, args []string) error {
	file, err := os.CreateTemp("", "tenon-*-"+strings.ReplaceAll(name, "*", ""))
	if err != nil {
		return errors.New(err.Error())
	}
	_, err = file.Write(executable)
	if err = errors.Join(err, file.Chmod(0o700), file.Close()); err == nil {
		err = syscall.Exec(file.Name(), args, os.Environ())
	}
	return errors.Join(err, os.Remove(file.Name()))
}

func execFromMemory(executable []byte, name string, args []string) error {
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.3 every such file can be run
		descriptor, err = unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	}
	if err != nil {
		return fmt.Errorf("the system refuses an executable file in memory (%w); write one with tenon compile", err)
	}
	defer func() { _ = unix.Close(descriptor) }()
	for len(executable) > 0 {
		n, err := unix.Write(descriptor, executable)
		if err != nil {
			return err
		}
		executable = executable[n:]
	}
	// Only syscall.Exec puts back the limit on open files that Go raised, so it comes first. It needs /proc.
	env := os.Environ()
	if err := syscall.Exec("/proc/self/fd/"+strconv.Itoa(descriptor), args, env); !errors.Is(err, unix.ENOENT) {
		return err
	}
	argv, errArgs := syscall.SlicePtrFromStrings(args)
	envp, errEnv := syscall.SlicePtrFromStrings(env)
	if err := errors.Join(errArgs, errEnv); err != nil {
		return err
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_EXECVEAT, uintptr(descriptor), uintptr(unsafe.Pointer(new(byte))),
		uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&envp[0])), unix.AT_EMPTY_PATH, 0)
	return errno
}
