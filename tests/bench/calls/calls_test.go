package calls

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/sandbox"
	"github.com/tenon/tenon/tests/bench/calls/generated/add"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startSandbox(b *testing.B) *sandbox.Instance {
	const source = "define i32 @add(i32 %a, i32 %b) { %sum = add i32 %a, %b ret i32 %sum }"
	m, _, err := tenon.Load("add.ll", []byte(source), tenon.Options{})
	wasm := must(tenon.CompileWasm([]*ir.Module{must(m, err)}, tenon.WasmOptions{Exports: []string{"add"}}))
	return must(must(sandbox.Compile(b.Context(), wasm)).Start(b.Context(), sandbox.Options{}))
}

func BenchmarkAdd(b *testing.B) {
	lib := must(add.Load(b.Context()))
	bound := must(native.Bind[func(a, b int32) int32](lib.Host, "add"))
	boundShort := must(native.BindShort[func(a, b int32) int32](lib.Host, "add"))
	callback := must(add.NewAdder(lib, func(a, b int32) int32 { return a + b }))
	ctx, instance := b.Context(), startSandbox(b)
	time.Sleep(100 * time.Millisecond) // in its first moments a process fences each call
	takeTurns(b, 2000,
		contender{"cgo", func(n int) {
			for range n {
				cgoAdd(1, 2)
			}
		}},
		contender{"generated", func(n int) {
			for range n {
				lib.Add(1, 2)
			}
		}},
		contender{"generated-short", func(n int) {
			for range n {
				lib.Add_short(1, 2)
			}
		}},
		contender{"Bind", func(n int) {
			for range n {
				bound(1, 2)
			}
		}},
		contender{"BindShort", func(n int) {
			for range n {
				boundShort(1, 2)
			}
		}},
		contender{"sandbox", func(n int) {
			for range n {
				must(instance.Call(ctx, "add", 1, 2))
			}
		}},
		contender{"cgo-callback", func(n int) { cgoRepeat(n) }},
		contender{"callback", func(n int) { lib.Repeat(callback, int32(n)) }},
	)
}

// BenchmarkSQLite reports the wall time for a row, with the rows shared among the goroutines, each with a connection.
func BenchmarkSQLite(b *testing.B) {
	const rows = 64_000
	ways := []struct {
		name string
		open func() database
	}{{"cgo", openCgo}, {"modernc", openPort}, {"generated", openPlain}, {"generated-short", openShort}}
	for _, goroutines := range []int{1, 64} {
		var inserts, scans []contender
		share := int64(rows / goroutines)
		for _, way := range ways {
			connections := make([]database, goroutines)
			for i := range connections {
				connections[i] = way.open()
			}
			onEach := func(do func(database)) func(int) {
				return func(int) {
					var group sync.WaitGroup
					for _, d := range connections {
						group.Go(func() { do(d) })
					}
					group.Wait()
				}
			}
			insert := onEach(func(d database) {
				d.exec("delete from item; begin")
				d.add(int(share))
				d.exec("commit")
			})
			insert(0)
			inserts, scans = append(inserts, contender{way.name, insert}), append(scans, contender{way.name, onEach(func(d database) {
				if got := d.scan(); got != (total{share * (share - 1) / 2, share, price * float64(share)}) {
					b.Errorf("%s read %v", way.name, got)
				}
			})})
		}
		b.Run(fmt.Sprint("insert/", goroutines), func(b *testing.B) { takeTurns(b, rows, inserts...) })
		b.Run(fmt.Sprint("scan/", goroutines), func(b *testing.B) { takeTurns(b, rows, scans...) })
	}
}
