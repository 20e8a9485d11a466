//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

func split(signature reflect.Type) (parameters, results []reflect.Type) {
	return slices.Collect(signature.Ins()), slices.Collect(signature.Outs())
}

func isScalar(t reflect.Type) bool {
	k := t.Kind()
	return k >= reflect.Bool && k <= reflect.Float64 || k == reflect.Pointer || k == reflect.UnsafePointer
}

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

// cutLast returns a list without its last type, if that is t.
func cutLast(list []reflect.Type, t reflect.Type) (rest []reflect.Type, found bool) {
	if last := len(list) - 1; last >= 0 && list[last] == t {
		return list[:last], true
	}
	return list, false
}

// checkSignature refuses what would not be passed as C expects.
func checkSignature(parameters, results []reflect.Type) error {
	if len(results) > 1 {
		return errors.New("a C function has one result")
	}
	for _, t := range parameters {
		if t.Kind() == reflect.Slice {
			if k := t.Elem().Kind(); k == reflect.String || k == reflect.Slice || k == reflect.Interface {
				return fmt.Errorf("the elements of a %v mean nothing to C", t)
			}
		} else if err := checkType(t); err != nil {
			return err
		}
	}
	for _, t := range results {
		if err := checkType(t); err != nil {
			return err
		}
	}
	return nil
}

func checkType(t reflect.Type) error {
	switch {
	case isScalar(t) || t.Kind() == reflect.String:
		return nil
	case t.Kind() == reflect.Func:
		return errors.New("a function cannot be passed; pass the uintptr that Host.Callback returns")
	case t.Kind() != reflect.Struct:
		return fmt.Errorf("there is no C type for %v", t)
	case wordSize == 4:
		return errors.New("on 32-bit ARM a struct cannot be passed by value; pass a pointer")
	}
	return checkFields(t)
}

func checkFields(t reflect.Type) error {
	if t.Size() == 0 {
		return fmt.Errorf("there is no C type for %v, which is empty", t)
	}
	for f := range t.Fields() {
		element := f.Type
		for element.Kind() == reflect.Array {
			element = element.Elem()
		}
		if element.Kind() == reflect.Struct {
			if err := checkFields(element); err != nil {
				return err
			}
		} else if !isScalar(element) || f.Type.Size() == 0 {
			return fmt.Errorf("there is no C type for field %s of %v", f.Name, t)
		}
	}
	return nil
}
