package main

import (
	"strings"
	"testing"
)

func TestPoints(t *testing.T) {
	var out strings.Builder
	if err := run(&out, []string{"points.ll"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"; line 8: moved to the stack", "; line 16: stays on the heap: returned", "%point = alloca [16 x i8], align 32", "call void @llvm.memset"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "call void @rt_drop") {
		t.Errorf("the moved point is still released:\n%s", &out)
	}
}
