package corogen

import "fmt"

// In these shapes each of n things is live across most of the coroutine, or flows into the same
// pointers as the others, so that a walk for each one would take quadratic time.

// cell declares alloca i.
func (s *shape) cell(i int) { s.allocas.line("  %%a%d = alloca i64", i) }

// show mixes in what a pointer points to, which is known to be v.
func (s *shape) show(pointer string, v int) {
	name := fmt.Sprintf("%%shown%d", s.body.Len())
	s.body.line("  %s = load i64, ptr %s\n  call i64 @mix(i64 %[1]s)", name, pointer)
	s.mix(uint64(v))
}

func (s *shape) nested(n int) int {
	for i := range n {
		s.cell(i)
		s.body.line("  call void @llvm.lifetime.start.p0(ptr %%a%d)\n  store i64 %[1]d, ptr %%a%[1]d\n  store ptr %%a%[1]d, ptr @escaped", i)
		s.body.line("  %%s%d = call i8 @llvm.coro.suspend(token none, i1 false)", i)
		s.body.line("  switch i8 %%s%d, label %%out [ i8 0, label %%r%[1]d i8 1, label %%end%[1]d ]\nr%[1]d:", i)
	}
	for i := n - 1; i >= 0; i-- {
		s.body.line("  br label %%end%d\nend%[1]d:", i)
		s.show(fmt.Sprintf("%%a%d", i), i)
		s.body.line("  call void @llvm.lifetime.end.p0(ptr %%a%d)", i)
	}
	return n
}

func (s *shape) unmarked(n int) int {
	for i := range n {
		s.cell(i)
		s.body.line("  store i64 %d, ptr %%a%[1]d\n  store ptr %%a%[1]d, ptr @escaped", i)
		s.suspend(i)
		s.body.line("  %%p%d = load ptr, ptr @escaped", i)
		s.show(fmt.Sprintf("%%p%d", i), i)
	}
	return n
}

func (s *shape) values(n int) int {
	values := make([]uint64, n)
	for i := range n {
		s.body.line("  %%v%d = call i64 @mix(i64 %[1]d)", i)
		values[i] = s.mix(uint64(i))
		s.suspend(i)
	}
	for i, v := range values {
		s.body.line("  call i64 @mix(i64 %%v%d)", i)
		s.mix(v)
	}
	return n
}

func (s *shape) pointer(n int) int {
	s.allocas.line("  %%slot = alloca ptr")
	for i := range n {
		s.cell(i)
		s.body.line("  store ptr %%a%d, ptr %%slot\n  %%p%[1]d = load ptr, ptr %%slot\n  store i64 %[1]d, ptr %%p%[1]d", i)
		s.suspend(i)
		s.show(fmt.Sprintf("%%a%d", i), i)
	}
	return n
}

func (s *shape) selects(n int) int {
	s.body.line("  %%one = load i64, ptr @state\n  %%middle = mul i64 %%one, %d", n/2)
	last := "null"
	for i := range n {
		s.cell(i)
		s.body.line("  store i64 %d, ptr %%a%[1]d\n  %%is%[1]d = icmp eq i64 %%middle, %[1]d\n  %%p%[1]d = select i1 %%is%[1]d, ptr %%a%[1]d, ptr %s", i, last)
		last = fmt.Sprintf("%%p%d", i)
	}
	s.suspend(0)
	s.show(last, n/2)
	return 1
}

func (s *shape) phi(n int) int {
	var cases, blocks, entries text
	for i := range n {
		s.cell(i)
		cases.line("    i64 %d, label %%c%[1]d", i)
		blocks.line("c%d:\n  store i64 %[1]d, ptr %%a%[1]d\n  br label %%join", i)
		fmt.Fprintf(&entries, ", [ %%a%d, %%c%[1]d ]", i)
	}
	s.body.line("  %%one = load i64, ptr @state\n  %%middle = mul i64 %%one, %d\n  switch i64 %%middle, label %%never [\n%s  ]", n/2, &cases)
	s.body.line("%sjoin:\n  %%p = phi ptr %s", &blocks, entries.String()[2:])
	s.suspend(0)
	s.show("%p", n/2)
	return 1
}
