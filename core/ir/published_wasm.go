package ir

// A published pointer is a plain one here. Go runs one goroutine at a time in WebAssembly, and makes a call
// of every atomic load, which would keep each lookup of a type or a constant from being inlined.
type published[T any] struct{ p *T }

func (x *published[T]) Load() *T   { return x.p }
func (x *published[T]) Store(p *T) { x.p = p }
