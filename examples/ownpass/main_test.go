package main

import (
	"strings"
	"testing"
)

func TestOnlyPowersOfTwoBecomeShifts(t *testing.T) {
	var out strings.Builder
	err := optimize([]byte(`define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 8, ptr %slot
  %factor = load i32, ptr %slot
  %y = mul i32 %x, %factor
  %z = mul i32 %y, 3
  ret i32 %z
}`), &out)
	if got := out.String(); err != nil || !strings.Contains(got, "%1 = shl i32 %x, 3\n  %z = mul i32 %1, 3\n") {
		t.Errorf("%v\n%s", err, got)
	}
}
