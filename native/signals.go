//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"os"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// touchesSignals reports whether code that calls a function of libc may block or handle signals.
func touchesSignals(name string) bool {
	return strings.Contains(name, "sig") && name[0] != '_' || hasPrefix(name, "__sysv_signal", "__sig", "syscall", "dlopen")
}

// resetSignals gives each signal that Go handles its default action.
func resetSignals() {
	const (
		ignore, last      = 1, 64
		firstOwn, lastOwn = 32, 33 // glibc's
	)
	var standard, old [8]uintptr // the kernel's struct sigaction starts with the handler
	for signal := uintptr(1); signal <= last; signal++ {
		if signal >= firstOwn && signal <= lastOwn {
			continue
		}
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&standard)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
		if errno == 0 && old[0] == ignore {
			_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&old)), 0, 8, 0, 0)
		}
	}
}

// maskingSignal is one that debuggers pass on in silence.
const maskingSignal = unix.SIGVTALRM

// maskOtherThreads keeps signals from Go's threads. Otherwise one that the program blocks, to wait
// for it, would be delivered to them. A thread can change only its own mask, so each is sent a
// signal whose handler does that.
func maskOtherThreads(handler uintptr) {
	var blocked unix.Sigset_t
	if unix.PthreadSigmask(unix.SIG_BLOCK, nil, &blocked) != nil || blocked.Val[0]>>(maskingSignal-1)&1 != 0 {
		return // the parent blocked it, so no thread would take it
	}
	const sigInfo, onStack, restart = 4, 0x08000000, 0x10000000
	action := struct { // glibc's struct sigaction
		handler  uintptr
		mask     [32]uint32
		flags    uint32
		restorer uintptr
	}{handler: handler, flags: sigInfo | onStack | restart}
	action.mask[0], action.mask[1] = ^uint32(0), ^uint32(0)
	call(libc("sigaction"), uintptr(maskingSignal), uintptr(unsafe.Pointer(&action)), 0)

	// Go's count includes the threads that it has decided on and not yet started.
	count := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
	sent, masked := map[int]bool{}, map[int]bool{unix.Gettid(): true}
	// A busy machine may keep a thread waiting for long, so the deadline is only a last resort.
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); {
		if metrics.Read(count); uint64(len(masked)) >= count[0].Value.Uint64() {
			return
		}
		tasks, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return
		}
		for _, task := range tasks {
			switch thread, _ := strconv.Atoi(task.Name()); {
			case masked[thread]:
			case !sent[thread]:
				sent[thread] = unix.Tgkill(os.Getpid(), thread, maskingSignal) == nil
			case !isPending(task.Name()):
				masked[thread] = true
			}
		}
		// A raw call, since one that tells the scheduler may make it start another thread.
		pause := unix.NsecToTimespec(20_000)
		_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pause)), 0, 0)
	}
}

func isPending(thread string) bool {
	status, _ := os.ReadFile("/proc/self/task/" + thread + "/status") // a thread that has ended has nothing pending
	_, rest, _ := strings.Cut(string(status), "SigPnd:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	pending, _ := strconv.ParseUint(digits, 16, 64)
	return pending>>(maskingSignal-1)&1 != 0
}
