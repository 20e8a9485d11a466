//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"fmt"
	"log"
	"syscall"

	"github.com/tenon/tenon/native"
)

// Any function that a host can see can be bound: those of loaded modules, and here those of libm and libc.
func ExampleBind() {
	host, err := native.NewHost(native.Options{})
	if err != nil {
		log.Fatal(err)
	}
	hypot, err := native.Bind[func(x, y float64) float64](host, "hypot")
	if err != nil {
		log.Fatal(err)
	}
	chdir, err := native.Bind[func(path string) (int32, syscall.Errno, error)](host, "chdir")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hypot(3, 4))
	fmt.Println(chdir("/no/such/folder"))

	if err := host.Close(); err != nil {
		log.Fatal(err)
	}
	_, _, err = chdir("/")
	fmt.Println(err)
	// Output:
	// 5
	// -1 no such file or directory <nil>
	// chdir: the native code has been unloaded
}
