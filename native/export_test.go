//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"reflect"
	"unsafe"
)

// BindAs is Bind for a type that is made at run time.
func BindAs(h *Host, name string, signature reflect.Type) (reflect.Value, error) {
	b, err := h.bind(name, signature, false)
	return reflect.NewAt(signature, unsafe.Pointer(&b)).Elem(), err
}
