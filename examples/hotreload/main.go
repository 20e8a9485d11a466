//go:build linux && (amd64 || arm64 || arm)

// Hotreload calls a C function again and again, and swaps in a new version whenever its source changes.
//
//	go run ./examples/hotreload examples/hotreload/plugin/greeting.c
//
// Edit the file while it runs. A version that does not compile or link is reported, and the old one goes on.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tenon/tenon/native"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: hotreload SOURCE.c")
	}
	log.Fatal(watch(context.Background(), os.Args[1]))
}

func watch(ctx context.Context, path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	object, err := compile(path)
	if err != nil {
		return err
	}
	host, err := native.NewHost(native.Options{})
	if err != nil {
		return err
	}
	plugin, err := host.LoadReplaceable(ctx, object)
	if err != nil {
		return err
	}
	// The function is bound once, and always reaches the newest version.
	greeting, err := native.Bind[func(tick int32) string](host, "greeting")
	if err != nil {
		return err
	}

	for tick := int32(1); ; tick++ {
		fmt.Println(greeting(tick))
		time.Sleep(250 * time.Millisecond)
		now, err := os.ReadFile(path)
		if err != nil || bytes.Equal(now, source) {
			continue // an editor may be between removing the file and writing it
		}
		source = now
		if err := reload(ctx, plugin, path); err != nil {
			log.Print(err)
		}
	}
}

func reload(ctx context.Context, plugin *native.Replaceable, path string) error {
	object, err := compile(path)
	if err != nil {
		return err
	}
	if err := plugin.Replace(ctx, object); err != nil {
		return err
	}
	// Nothing points into the old version: the strings that it returned were copied.
	return plugin.DropOldVersions(ctx)
}

func compile(path string) (_ native.Input, err error) {
	folder, err := os.MkdirTemp("", "hotreload")
	if err != nil {
		return native.Input{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	object := filepath.Join(folder, "plugin.o")
	if out, err := exec.Command("cc", "-O2", "-fPIC", "-c", path, "-o", object).CombinedOutput(); err != nil {
		return native.Input{}, fmt.Errorf("cc: %w\n%s", err, out)
	}
	data, err := os.ReadFile(object)
	return native.Bytes(path, data), err
}
