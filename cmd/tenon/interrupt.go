//go:build !wasm

package main

import (
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// stopSignals catches the signals to stop, but for those that the process was told to ignore.
func stopSignals() chan os.Signal {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// temporaries are the files that a signal to stop removes.
var temporaries struct {
	sync.Mutex
	files []*os.File
}

// watchSignals starts to watch for a signal to stop, for the rest of the process. That takes two
// threads and a tenth of a small job's time, so a command that will write a file calls it beside its work.
var watchSignals = sync.OnceFunc(func() {
	signals := stopSignals()
	go func() {
		s := <-signals
		temporaries.Lock()
		for _, file := range temporaries.files {
			_ = file.Close() // Windows removes no open file
			_ = os.Remove(file.Name())
		}
		dieOf(s)
	}()
})

// createTemporary creates a file that a signal to stop removes, until done is called.
func createTemporary(path string, mode fs.FileMode) (file *os.File, done func(), err error) {
	watchSignals()
	temporaries.Lock()
	defer temporaries.Unlock()
	if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, nil, err
	}
	temporaries.files = append(temporaries.files, file)
	return file, func() {
		temporaries.Lock()
		defer temporaries.Unlock()
		temporaries.files = slices.DeleteFunc(temporaries.files, func(other *os.File) bool { return other == file })
	}, nil
}

// dieOf ends the process by the signal itself where it can, so that a shell or make stops too.
func dieOf(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(statusInterrupted)
}
