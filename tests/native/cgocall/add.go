package cgocall

// int add(int a, int b) { return a + b; }
import "C"

func add(a, b int32) int32 { return int32(C.add(C.int(a), C.int(b))) }
