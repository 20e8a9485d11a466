//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/ebitengine/purego"

	"github.com/tenon/tenon/linker/graph"
)

const maxThreadSize, maxThreadAlignment = 1 << 30, 1 << 20

var shimsMade atomic.Uint64

// A threadModule is the Storage of a thread-local variable: a symbol in one of some shared objects.
type threadModule struct {
	symbol      string
	needs       []string
	size, align uint64  // of a unit's own block
	handle      uintptr // of that block's shim, until it is closed
}

func (m *threadModule) exists() bool {
	// dlsym would make the variable's block dynamic for good, by allocating it for this thread.
	_, err := (&shim{needs: m.needs, questions: []question{{kind: relocModule, symbol: m.symbol}}}).ask()
	return err == nil
}

// release closes a unit's block, and reports whether it is gone. glibc keeps it while a thread has
// yet to run a destructor that was registered under an address in it.
func (m *threadModule) release() bool {
	for range 2 {
		if m.handle != 0 {
			dlclose(m.handle)
		}
		if m.handle, _ = dlopen(m.symbol, purego.RTLD_LAZY|rtldNoLoad); m.handle == 0 {
			return true
		}
	}
	return false
}

// Define implements graph.ThreadStorage.
func (u *unit) Define(_ *graph.Arch, image []byte, size, alignment uint64) (any, error) {
	if size > maxThreadSize || alignment > maxThreadAlignment {
		return nil, fmt.Errorf("its thread-local variables have %d bytes and alignment %d, and the limits are 1 GiB and 1 MiB", size, alignment)
	}
	name := "tenon-tls-" + strconv.FormatUint(shimsMade.Add(1), 10)
	handle, base, err := (&shim{name: name, image: image, size: max(size, 1), align: alignment}).open()
	if err != nil {
		return nil, err
	}
	u.threads = &threadModule{symbol: name, needs: []string{name}, size: size, align: alignment, handle: handle}
	if u.threadHandle != nil {
		u.threadHandle.Value = uint64(base)
	}
	return u.threads, nil
}

// Bind implements graph.ThreadStorage.
func (u *unit) Bind(variables []*graph.ThreadVariable) error {
	var query shim
	asked := map[question]int{}
	ask := func(kind uint64, m *threadModule, addend uint64) int {
		q := question{kind, m.symbol, addend}
		if _, ok := asked[q]; !ok {
			asked[q], query.questions = len(query.questions), append(query.questions, q)
		}
		return asked[q]
	}
	static := &StaticTLSError{Align: 1}
	indexes := make([]struct{ module, offset, thread, descriptor int }, len(variables))
	for i, v := range variables {
		m := v.Storage.(*threadModule)
		for _, need := range m.needs {
			if !slices.Contains(query.needs, need) {
				query.needs = append(query.needs, need)
			}
		}
		if v.NeedsDescriptor && relocDesc == 0 {
			v.NeedsThreadOffset, v.NeedsDescriptor = true, false
		}
		indexes[i].module, indexes[i].offset = ask(relocModule, m, 0), ask(relocOffset, m, 0)
		if before := len(query.questions); v.NeedsThreadOffset {
			if indexes[i].thread = ask(relocThread, m, 0); indexes[i].thread == before {
				const unknown = 4096 // for a shared library's block
				static.Size, static.Align = static.Size+max(m.size+m.align, unknown), max(static.Align, m.align)
			}
		}
		if v.NeedsDescriptor {
			indexes[i].descriptor = ask(relocDesc, m, v.Address)
		}
	}
	answers, err := query.ask()
	if err != nil {
		if static.Size > 0 && strings.Contains(err.Error(), "TLS") {
			return static
		}
		return err
	}
	for i, v := range variables {
		v.Module, v.ModuleOffset = answers[indexes[i].module][0], answers[indexes[i].offset][0]+v.Address
		if v.NeedsThreadOffset {
			v.ThreadOffset = int64(int(answers[indexes[i].thread][0])) + int64(v.Address)
		}
		if v.NeedsDescriptor {
			v.Descriptor = answers[indexes[i].descriptor]
		}
	}
	return nil
}

// restartMarker, followed by a variable's name, holds what that was before a restart: "=value", or "" if unset.
const restartMarker = "TENON_RESTART_"

var restartVariables = [...]string{"GLIBC_TUNABLES", "LD_PRELOAD"}

var restart struct {
	once sync.Once
	done bool
}

// restarted reports whether ReserveStaticTLS began this process, and puts the environment back if so.
func restarted() bool {
	restart.once.Do(func() {
		for _, name := range restartVariables {
			old, ok := os.LookupEnv(restartMarker + name)
			if !ok {
				continue
			}
			// These fail only for a malformed name.
			restart.done, _, _ = true, os.Unsetenv(restartMarker+name), os.Unsetenv(name)
			if value, wasSet := strings.CutPrefix(old, "="); wasSet {
				_ = os.Setenv(name, value)
			}
		}
	})
	return restart.done
}

// ReserveStaticTLS makes room for size bytes of thread-local data, aligned to align, for code that is
// not compiled with -fPIC; glibc has about 1,700 by itself. That room is fixed when a process starts,
// so the call replaces the process with a new run of the same program, in which it returns nil.
// Call it before doing anything that must not happen twice.
func ReserveStaticTLS(size, align uint64) error {
	if restarted() {
		return nil
	}
	if align&(align-1) != 0 || align > maxThreadAlignment {
		return errors.New("the alignment of thread-local data must be a power of two, up to 1 MiB")
	}
	// The static area is as aligned as the most aligned block that the process starts with.
	descriptor, preload, err := (&shim{name: "tenon-tls-alignment", size: 1, align: max(align, 1)}).file(0)
	if err != nil {
		return err
	}
	defer func() { _ = syscall.Close(descriptor) }()
	env := os.Environ()
	for i, value := range []string{"glibc.rtld.optional_static_tls=" + strconv.FormatUint(size+align, 10), preload} {
		name, marker := restartVariables[i], ""
		if old, ok := os.LookupEnv(name); ok {
			marker, value = "="+old, old+":"+value
		}
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		env = append(env, name+"="+value, restartMarker+name+"="+marker)
	}
	return fmt.Errorf("cannot restart with more static TLS: %w", syscall.Exec("/proc/self/exe", os.Args, env))
}
