//go:build !wasm

package main

import (
	"io/fs"
	"os"
	"os/signal"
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

// createTemporary creates a file that a signal to stop removes, until done is called.
func createTemporary(path string, mode fs.FileMode) (file *os.File, done func(), err error) {
	signals := stopSignals()
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)

	var watcher sync.WaitGroup
	watcher.Go(func() {
		if s, ok := <-signals; ok {
			if err == nil {
				_ = file.Close() // Windows removes no open file
				_ = os.Remove(path)
			}
			dieOf(s)
		}
	})
	done = func() {
		signal.Stop(signals)
		close(signals)
		watcher.Wait()
	}
	if err != nil {
		done()
	}
	return file, done, err
}

// dieOf ends the process by the signal itself where it can, so that a shell or make stops too.
func dieOf(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(statusInterrupted)
}
