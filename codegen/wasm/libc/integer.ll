; Arithmetic on 128 bits, which LLVM's code, and so wasi-libc, expects of the compiler's own library.
; Tenon's back end calls only the divisions, and expands the rest in place.

define i128 @__multi3(i128 %a, i128 %b) {
  %product = mul i128 %a, %b
  ret i128 %product
}

define i128 @__ashlti3(i128 %a, i32 %count) {
  %wide = zext i32 %count to i128
  %shifted = shl i128 %a, %wide
  ret i128 %shifted
}

define i128 @__lshrti3(i128 %a, i32 %count) {
  %wide = zext i32 %count to i128
  %shifted = lshr i128 %a, %wide
  ret i128 %shifted
}

define i128 @__ashrti3(i128 %a, i32 %count) {
  %wide = zext i32 %count to i128
  %shifted = ashr i128 %a, %wide
  ret i128 %shifted
}

; Each round divides the top 64 bits of what is left by the top 32 of the divisor, rounded up.
; That never gives too much, and it gives about 31 bits of the quotient.
define i128 @__udivti3(i128 %a, i128 %b) {
entry:
  %b.zeros = call i128 @llvm.ctlz.i128(i128 %b, i1 false)
  %b.shift = call i128 @llvm.usub.sat.i128(i128 96, i128 %b.zeros)
  %b.shifted = lshr i128 %b, %b.shift
  %b.top = trunc i128 %b.shifted to i64
  %is.cut = icmp ne i128 %b.shift, 0
  %round.up = zext i1 %is.cut to i64
  %divisor = add i64 %b.top, %round.up
  br label %test
test:
  %rest = phi i128 [ %a, %entry ], [ %less, %round ]
  %quotient = phi i128 [ 0, %entry ], [ %more, %round ]
  %is.done = icmp ult i128 %rest, %b
  br i1 %is.done, label %done, label %round
round:
  %zeros = call i128 @llvm.ctlz.i128(i128 %rest, i1 false)
  %least.shift = call i128 @llvm.usub.sat.i128(i128 64, i128 %zeros)
  %shift = call i128 @llvm.umax.i128(i128 %least.shift, i128 %b.shift)
  %shifted = lshr i128 %rest, %shift
  %top = trunc i128 %shifted to i64
  %estimate = udiv i64 %top, %divisor
  %digits = call i64 @llvm.umax.i64(i64 %estimate, i64 1)
  %wide = zext i64 %digits to i128
  %scale = sub i128 %shift, %b.shift
  %part = shl i128 %wide, %scale
  %taken = mul i128 %part, %b
  %less = sub i128 %rest, %taken
  %more = add i128 %quotient, %part
  br label %test
done:
  ret i128 %quotient
}

define i128 @__divti3(i128 %a, i128 %b) {
  %a.size = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %b.size = call i128 @llvm.abs.i128(i128 %b, i1 false)
  %size = udiv i128 %a.size, %b.size
  %signs = xor i128 %a, %b
  %is.negative = icmp slt i128 %signs, 0
  %negated = sub i128 0, %size
  %quotient = select i1 %is.negative, i128 %negated, i128 %size
  ret i128 %quotient
}

define i128 @__umodti3(i128 %a, i128 %b) {
  %quotient = udiv i128 %a, %b
  %taken = mul i128 %quotient, %b
  %remainder = sub i128 %a, %taken
  ret i128 %remainder
}

define i128 @__modti3(i128 %a, i128 %b) {
  %quotient = sdiv i128 %a, %b
  %taken = mul i128 %quotient, %b
  %remainder = sub i128 %a, %taken
  ret i128 %remainder
}
