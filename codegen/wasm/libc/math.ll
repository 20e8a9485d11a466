; The functions of math.h that are one instruction, or that an instruction of the IR needs.

define double @sqrt(double %x) {
  %y = call double @llvm.sqrt.f64(double %x)
  ret double %y
}

define float @sqrtf(float %x) {
  %y = call float @llvm.sqrt.f32(float %x)
  ret float %y
}

define double @fabs(double %x) {
  %y = call double @llvm.fabs.f64(double %x)
  ret double %y
}

define float @fabsf(float %x) {
  %y = call float @llvm.fabs.f32(float %x)
  ret float %y
}

define double @floor(double %x) {
  %y = call double @llvm.floor.f64(double %x)
  ret double %y
}

define float @floorf(float %x) {
  %y = call float @llvm.floor.f32(float %x)
  ret float %y
}

define double @ceil(double %x) {
  %y = call double @llvm.ceil.f64(double %x)
  ret double %y
}

define float @ceilf(float %x) {
  %y = call float @llvm.ceil.f32(float %x)
  ret float %y
}

define double @trunc(double %x) {
  %y = call double @llvm.trunc.f64(double %x)
  ret double %y
}

define float @truncf(float %x) {
  %y = call float @llvm.trunc.f32(float %x)
  ret float %y
}

define double @rint(double %x) {
  %y = call double @llvm.rint.f64(double %x)
  ret double %y
}

define float @rintf(float %x) {
  %y = call float @llvm.rint.f32(float %x)
  ret float %y
}

define double @fmin(double %a, double %b) {
  %y = call double @llvm.minimumnum.f64(double %a, double %b)
  ret double %y
}

define float @fminf(float %a, float %b) {
  %y = call float @llvm.minimumnum.f32(float %a, float %b)
  ret float %y
}

define double @fmax(double %a, double %b) {
  %y = call double @llvm.maximumnum.f64(double %a, double %b)
  ret double %y
}

define float @fmaxf(float %a, float %b) {
  %y = call float @llvm.maximumnum.f32(float %a, float %b)
  ret float %y
}

; With the largest number below a half added, only a tie or more reaches the next integer.
define double @round(double %x) {
  %nudge = call double @llvm.copysign.f64(double 0x3FDFFFFFFFFFFFFF, double %x)
  %nudged = fadd double %x, %nudge
  %y = call double @llvm.trunc.f64(double %nudged)
  ret double %y
}

define float @roundf(float %x) {
  %nudge = call float @llvm.copysign.f32(float 0x3FDFFFFFE0000000, float %x)
  %nudged = fadd float %x, %nudge
  %y = call float @llvm.trunc.f32(float %nudged)
  ret float %y
}

; Long division of the significands, 11 bits at a time. The remainder is exact.
define double @fmod(double %x, double %y) {
entry:
  %x.size = call double @llvm.fabs.f64(double %x)
  %y.size = call double @llvm.fabs.f64(double %y)
  %x.is.bad = fcmp ueq double %x.size, 0x7FF0000000000000
  %y.is.bad = fcmp ueq double %y, 0.0
  %is.invalid = or i1 %x.is.bad, %y.is.bad
  br i1 %is.invalid, label %invalid, label %compare
invalid:
  ret double 0x7FF8000000000000
compare:
  %is.smaller = fcmp olt double %x.size, %y.size
  br i1 %is.smaller, label %smaller, label %unpack
smaller:
  ret double %x
unpack:
  %x.parts = call { i64, i64 } @unpack(double %x.size)
  %y.parts = call { i64, i64 } @unpack(double %y.size)
  %dividend = extractvalue { i64, i64 } %x.parts, 0
  %divisor = extractvalue { i64, i64 } %y.parts, 0
  %x.exponent = extractvalue { i64, i64 } %x.parts, 1
  %y.exponent = extractvalue { i64, i64 } %y.parts, 1
  %distance = sub i64 %x.exponent, %y.exponent
  br label %divide
divide:
  %rest = phi i64 [ %dividend, %unpack ], [ %remainder, %divide ]
  %left = phi i64 [ %distance, %unpack ], [ %still.left, %divide ]
  %step = call i64 @llvm.umin.i64(i64 %left, i64 11)
  %shifted = shl i64 %rest, %step
  %remainder = urem i64 %shifted, %divisor
  %still.left = sub i64 %left, %step
  %is.done = icmp eq i64 %still.left, 0
  br i1 %is.done, label %pack, label %divide
pack:
  %power.bits = shl i64 %y.exponent, 52
  %power = bitcast i64 %power.bits to double
  %unit = fmul double %power, 0x3CB0000000000000 ; 2^-52
  %units = sitofp i64 %remainder to double
  %size = fmul double %units, %unit
  %result = call double @llvm.copysign.f64(double %size, double %x)
  ret double %result
}

; The significand and the biased exponent of a number that is not negative.
define internal { i64, i64 } @unpack(double %x) {
  %bits = bitcast double %x to i64
  %field = lshr i64 %bits, 52
  %exponent = call i64 @llvm.umax.i64(i64 %field, i64 1)
  %excess = sub i64 %exponent, 1
  %excess.bits = shl i64 %excess, 52
  %significand = sub i64 %bits, %excess.bits
  %first = insertvalue { i64, i64 } poison, i64 %significand, 0
  %both = insertvalue { i64, i64 } %first, i64 %exponent, 1
  ret { i64, i64 } %both
}

define float @fmodf(float %x, float %y) {
  %wide.x = fpext float %x to double
  %wide.y = fpext float %y to double
  %wide = frem double %wide.x, %wide.y
  %result = fptrunc double %wide to float
  ret float %result
}

; llvm.powi, by repeated squaring.
define double @__powidf2(double %x, i32 %n) {
entry:
  %size = call i32 @llvm.abs.i32(i32 %n, i1 false)
  br label %square
square:
  %bits = phi i32 [ %size, %entry ], [ %higher, %square ]
  %power = phi double [ %x, %entry ], [ %squared, %square ]
  %before = phi double [ 1.0, %entry ], [ %product, %square ]
  %is.set = trunc i32 %bits to i1
  %factor = select i1 %is.set, double %power, double 1.0
  %product = fmul double %before, %factor
  %squared = fmul double %power, %power
  %higher = lshr i32 %bits, 1
  %is.done = icmp eq i32 %higher, 0
  br i1 %is.done, label %done, label %square
done:
  %is.negative = icmp slt i32 %n, 0
  %reciprocal = fdiv double 1.0, %product
  %result = select i1 %is.negative, double %reciprocal, double %product
  ret double %result
}

define float @__powisf2(float %x, i32 %n) {
  %wide.x = fpext float %x to double
  %wide = call double @__powidf2(double %wide.x, i32 %n)
  %result = fptrunc double %wide to float
  ret float %result
}

; wasi-libc lacks this one. A sum with 2^112 has no bits left for a fraction, so adding that rounds.
define fp128 @roundevenl(fp128 %x) {
  %size = call fp128 @llvm.fabs.f128(fp128 %x)
  %sum = fadd fp128 %size, 0xL0000000000000000406F000000000000
  %whole = fsub fp128 %sum, 0xL0000000000000000406F000000000000
  %rounded = call fp128 @llvm.copysign.f128(fp128 %whole, fp128 %x)
  %is.small = fcmp olt fp128 %size, 0xL0000000000000000406F000000000000
  %y = select i1 %is.small, fp128 %rounded, fp128 %x
  ret fp128 %y
}
