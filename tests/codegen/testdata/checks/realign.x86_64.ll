; A function that asks for it aligns the stack itself, as its caller may not have.

define i64 @offset() noinline {
  %p = alloca i8, align 16
  store volatile i8 0, ptr %p
  %n = ptrtoint ptr %p to i64
  %hidden = call i64 asm "", "=r,0"(i64 %n)
  %r = and i64 %hidden, 15
  ret i64 %r
}

define i64 @by.string() noinline "stackrealign" {
  %r = call i64 @offset()
  ret i64 %r
}

define i64 @by.number() noinline alignstack(16) {
  %r = call i64 @offset()
  ret i64 %r
}

; The bytes are "call *%rax".
define i64 @misaligned(ptr %f) noinline {
  call i64 @offset()
  %address = ptrtoint ptr %f to i64
  %r = call i64 asm sideeffect "sub $$8, %rsp; .byte 0xff, 0xd0; add $$8, %rsp", "={ax},0,~{cx},~{dx},~{si},~{di},~{r8},~{r9},~{r10},~{r11},~{memory}"(i64 %address)
  ret i64 %r
}

define void @run() {
  %a = call i64 @misaligned(ptr @offset)
  call void @expect(i64 %a, i64 8)
  %b = call i64 @misaligned(ptr @by.string)
  call void @expect(i64 %b, i64 0)
  %c = call i64 @misaligned(ptr @by.number)
  call void @expect(i64 %c, i64 0)
  ret void
}
