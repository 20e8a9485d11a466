package linker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// A function is built by hand, and linked for another process against a function there.
func Example() {
	g := graph.New("forward", x86.Arch)
	code := g.AddSection(".text", graph.Code).AddBlock([]byte{0xe9, 0, 0, 0, 0}, 16) // jmp puts
	code.AddEdge(x86.PLT32, 1, g.AddExternal("puts"), -4)
	g.Define("say", code, 0)

	memory := linker.NewBuffers(0x10000, 4096)
	session := linker.NewSession(linker.Options{Memory: memory})
	library := session.NewLibrary("main")
	if err := library.DefineAbsolute(linker.Absolute{Name: "puts", Definition: graph.Definition{Address: 0x10105}}); err != nil {
		log.Fatal(err)
	}
	tracker := library.NewTracker()
	if err := tracker.Add(linker.GraphUnit(g)); err != nil {
		log.Fatal(err)
	}

	address, err := library.Lookup(context.Background(), "say")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%#x: % x\n", address, memory.Live()[0].Bytes()[:5])

	if err := tracker.Remove(); err != nil {
		log.Fatal(err)
	}
	_, err = library.Lookup(context.Background(), "say")
	fmt.Println(err)
	// Output:
	// 0x10000: e9 00 01 00 00
	// undefined symbol: say
}
