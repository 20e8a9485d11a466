; Arithmetic on fp128, which is C's long double, and conversions between it and the other types.
; Each operation unpacks its operands, works on integers, and rounds once, to even.

; A finite number is its significand times 2 to its exponent.
%parts = type { i1, i128, i32 } ; whether it is negative, the significand, the exponent

; The significand gets its leading bit at 124, which leaves room for a carry and a sign.
; Zero gets a lower exponent than any other number.
define internal %parts @unpack(fp128 %x) {
  %bits = bitcast fp128 %x to i128
  %is.negative = icmp slt i128 %bits, 0
  %size = call i128 @magnitude(fp128 %x)
  %wide.field = lshr i128 %size, 112
  %field = trunc i128 %wide.field to i32
  %excess = call i32 @llvm.usub.sat.i32(i32 %field, i32 1)
  %wide.excess = zext i32 %excess to i128
  %excess.bits = shl i128 %wide.excess, 112
  %stored = sub i128 %size, %excess.bits
  %zeros = call i128 @llvm.ctlz.i128(i128 %stored, i1 false)
  %wide.shift = sub i128 %zeros, 3
  %significand = shl i128 %stored, %wide.shift
  %shift = trunc i128 %wide.shift to i32
  %unshifted = sub i32 %excess, 16494 ; the least subnormal number is 2^-16494
  %exponent = sub i32 %unshifted, %shift
  %first = insertvalue %parts poison, i1 %is.negative, 0
  %second = insertvalue %parts %first, i128 %significand, 1
  %all = insertvalue %parts %second, i32 %exponent, 2
  ret %parts %all
}

; The bits of a number without its sign. Those of an infinity are 0x7fff << 112, and those of a NaN more.
define internal i128 @magnitude(fp128 %x) {
  %size = call fp128 @llvm.fabs.f128(fp128 %x)
  %bits = bitcast fp128 %size to i128
  ret i128 %bits
}

; Shifts right, and sets the lowest bit if any that is lost was set.
define internal i128 @shift_sticky(i128 %n, i32 %count) {
  %limited = call i32 @llvm.umin.i32(i32 %count, i32 127)
  %wide = zext i32 %limited to i128
  %kept = lshr i128 %n, %wide
  %back = shl i128 %kept, %wide
  %is.inexact = icmp ne i128 %back, %n
  %sticky = zext i1 %is.inexact to i128
  %result = or i128 %kept, %sticky
  ret i128 %result
}

; The bits, without a sign, of the number nearest to %n * 2^%exponent, in the format that has so many bits of fraction and that bias.
define internal i128 @round(i128 %n, i32 %exponent, i32 %fraction.bits, i32 %bias) {
  %is.zero = icmp eq i128 %n, 0
  br i1 %is.zero, label %zero, label %normalise
zero:
  ret i128 0
normalise:
  %wide.zeros = call i128 @llvm.ctlz.i128(i128 %n, i1 true)
  %normal = shl i128 %n, %wide.zeros
  %zeros = trunc i128 %wide.zeros to i32
  %top = sub i32 127, %zeros
  %log = add i32 %exponent, %top
  %least.log = sub i32 1, %bias
  %stored.log = call i32 @llvm.smax.i32(i32 %log, i32 %least.log)
  %subnormal.by = sub i32 %stored.log, %log
  ; Two bits beyond the fraction decide the rounding.
  %spare = sub i32 125, %fraction.bits
  %dropped = add i32 %spare, %subnormal.by
  %guarded = call i128 @shift_sticky(i128 %normal, i32 %dropped)
  %truncated = lshr i128 %guarded, 2
  %odd = and i128 %truncated, 1
  %nudge = add i128 %odd, 1
  %nudged = add i128 %guarded, %nudge
  %rounded = lshr i128 %nudged, 2
  ; The leading bit, and any carry out of the rounding, add to the exponent's field.
  %overflows = icmp sgt i32 %log, %bias
  %twice.bias = shl i32 %bias, 1
  %infinite.field = or i32 %twice.bias, 1
  %finite.field = sub i32 %stored.log, %least.log
  %field = select i1 %overflows, i32 %infinite.field, i32 %finite.field
  %significand = select i1 %overflows, i128 0, i128 %rounded
  %wide.field = zext i32 %field to i128
  %place = zext i32 %fraction.bits to i128
  %field.bits = shl i128 %wide.field, %place
  %bits = add i128 %field.bits, %significand
  ret i128 %bits
}

define internal fp128 @to_quad(i1 %is.negative, i128 %n, i32 %exponent) {
  %bits = call i128 @round(i128 %n, i32 %exponent, i32 112, i32 16383)
  %size = bitcast i128 %bits to fp128
  %negated = fneg fp128 %size
  %x = select i1 %is.negative, fp128 %negated, fp128 %size
  ret fp128 %x
}

define internal double @to_double(i1 %is.negative, i128 %n, i32 %exponent) {
  %wide = call i128 @round(i128 %n, i32 %exponent, i32 52, i32 1023)
  %bits = trunc i128 %wide to i64
  %size = bitcast i64 %bits to double
  %negated = fneg double %size
  %x = select i1 %is.negative, double %negated, double %size
  ret double %x
}

define internal float @to_float(i1 %is.negative, i128 %n, i32 %exponent) {
  %wide = call i128 @round(i128 %n, i32 %exponent, i32 23, i32 127)
  %bits = trunc i128 %wide to i32
  %size = bitcast i32 %bits to float
  %negated = fneg float %size
  %x = select i1 %is.negative, float %negated, float %size
  ret float %x
}

; A double of the same sign and class: 0, 1 for any other finite number, an infinity or a NaN.
; The engine's arithmetic on these gives the result in every special case.
define internal double @stand_in(fp128 %x) {
  %size = call i128 @magnitude(fp128 %x)
  %is.zero = icmp eq i128 %size, 0
  %is.finite = icmp ult i128 %size, u0x7fff0000000000000000000000000000
  %is.infinite = icmp eq i128 %size, u0x7fff0000000000000000000000000000
  %finite = select i1 %is.zero, double 0.0, double 1.0
  %other = select i1 %is.infinite, double 0x7FF0000000000000, double 0x7FF8000000000000
  %positive = select i1 %is.finite, double %finite, double %other
  %negative = fneg double %positive
  %bits = bitcast fp128 %x to i128
  %is.negative = icmp slt i128 %bits, 0
  %result = select i1 %is.negative, double %negative, double %positive
  ret double %result
}

; Whether the product or quotient of two stand-ins says that both numbers are finite and not zero.
define internal i1 @is_unit(double %x) {
  %size = call double @llvm.fabs.f64(double %x)
  %result = fcmp oeq double %size, 1.0
  ret i1 %result
}

define fp128 @__addtf3(fp128 %x, fp128 %y) {
  %x.class = call double @stand_in(fp128 %x)
  %y.class = call double @stand_in(fp128 %y)
  %class = fadd double %x.class, %y.class
  %is.special = call i1 @llvm.is.fpclass.f64(double %class, i32 551) ; a NaN, an infinity or -0
  br i1 %is.special, label %special, label %finite
special:
  %special.sum = fpext double %class to fp128
  ret fp128 %special.sum
finite:
  %a = call %parts @unpack(fp128 %x)
  %b = call %parts @unpack(fp128 %y)
  %a.exponent = extractvalue %parts %a, 2
  %b.exponent = extractvalue %parts %b, 2
  %exponent = call i32 @llvm.smax.i32(i32 %a.exponent, i32 %b.exponent)
  %a.term = call i128 @in_units(%parts %a, i32 %exponent)
  %b.term = call i128 @in_units(%parts %b, i32 %exponent)
  %total = add i128 %a.term, %b.term
  %is.negative = icmp slt i128 %total, 0
  %size = call i128 @llvm.abs.i128(i128 %total, i1 false)
  %sum = call fp128 @to_quad(i1 %is.negative, i128 %size, i32 %exponent)
  ret fp128 %sum
}

; A number as a signed count of 2^%unit, which is no less than its own.
define internal i128 @in_units(%parts %a, i32 %unit) {
  %is.negative = extractvalue %parts %a, 0
  %significand = extractvalue %parts %a, 1
  %exponent = extractvalue %parts %a, 2
  %shift = sub i32 %unit, %exponent
  %size = call i128 @shift_sticky(i128 %significand, i32 %shift)
  %negated = sub i128 0, %size
  %count = select i1 %is.negative, i128 %negated, i128 %size
  ret i128 %count
}

define fp128 @__subtf3(fp128 %x, fp128 %y) {
  %negated = fneg fp128 %y
  %difference = fadd fp128 %x, %negated
  ret fp128 %difference
}

define fp128 @__multf3(fp128 %x, fp128 %y) {
  %x.class = call double @stand_in(fp128 %x)
  %y.class = call double @stand_in(fp128 %y)
  %class = fmul double %x.class, %y.class
  %is.ordinary = call i1 @is_unit(double %class)
  br i1 %is.ordinary, label %ordinary, label %special
special:
  %special.product = fpext double %class to fp128
  ret fp128 %special.product
ordinary:
  %a = call %parts @unpack(fp128 %x)
  %b = call %parts @unpack(fp128 %y)
  %a.significand = extractvalue %parts %a, 1
  %b.significand = extractvalue %parts %b, 1
  %a.wide = zext i128 %a.significand to i256
  %b.wide = zext i128 %b.significand to i256
  %whole = mul i256 %a.wide, %b.wide
  %wide.high = lshr i256 %whole, 128
  %high = trunc i256 %wide.high to i128
  %low = trunc i256 %whole to i128
  %is.inexact = icmp ne i128 %low, 0
  %sticky = zext i1 %is.inexact to i128
  %significand = or i128 %high, %sticky
  %a.exponent = extractvalue %parts %a, 2
  %b.exponent = extractvalue %parts %b, 2
  %exponents = add i32 %a.exponent, %b.exponent
  %exponent = add i32 %exponents, 128
  %is.negative = fcmp olt double %class, 0.0
  %product = call fp128 @to_quad(i1 %is.negative, i128 %significand, i32 %exponent)
  ret fp128 %product
}

define fp128 @__divtf3(fp128 %x, fp128 %y) {
  %x.class = call double @stand_in(fp128 %x)
  %y.class = call double @stand_in(fp128 %y)
  %class = fdiv double %x.class, %y.class
  %is.ordinary = call i1 @is_unit(double %class)
  br i1 %is.ordinary, label %ordinary, label %special
special:
  %special.quotient = fpext double %class to fp128
  ret fp128 %special.quotient
ordinary:
  %a = call %parts @unpack(fp128 %x)
  %b = call %parts @unpack(fp128 %y)
  %dividend = extractvalue %parts %a, 1
  %divisor = extractvalue %parts %b, 1
  br label %divide
divide: ; 118 bits of the quotient, one at a time
  %rest = phi i128 [ %dividend, %ordinary ], [ %doubled, %divide ]
  %before = phi i128 [ 0, %ordinary ], [ %bits, %divide ]
  %left = phi i32 [ 118, %ordinary ], [ %still.left, %divide ]
  %fits = icmp uge i128 %rest, %divisor
  %taken = select i1 %fits, i128 %divisor, i128 0
  %remainder = sub i128 %rest, %taken
  %doubled = shl i128 %remainder, 1
  %bit = zext i1 %fits to i128
  %shifted = shl i128 %before, 1
  %bits = or i128 %shifted, %bit
  %still.left = sub i32 %left, 1
  %is.done = icmp eq i32 %still.left, 0
  br i1 %is.done, label %pack, label %divide
pack:
  %is.inexact = icmp ne i128 %remainder, 0
  %sticky = zext i1 %is.inexact to i128
  %significand = or i128 %bits, %sticky
  %a.exponent = extractvalue %parts %a, 2
  %b.exponent = extractvalue %parts %b, 2
  %exponents = sub i32 %a.exponent, %b.exponent
  %exponent = sub i32 %exponents, 117
  %is.negative = fcmp olt double %class, 0.0
  %quotient = call fp128 @to_quad(i1 %is.negative, i128 %significand, i32 %exponent)
  ret fp128 %quotient
}

; Comparisons give -1, 0 or 1. They differ in what they give for a NaN.

@__eqtf2 = alias i32 (fp128, fp128), ptr @__letf2
@__netf2 = alias i32 (fp128, fp128), ptr @__letf2
@__lttf2 = alias i32 (fp128, fp128), ptr @__letf2
@__gttf2 = alias i32 (fp128, fp128), ptr @__getf2

define i32 @__unordtf2(fp128 %x, fp128 %y) {
  %x.class = call double @stand_in(fp128 %x)
  %y.class = call double @stand_in(fp128 %y)
  %is.unordered = fcmp uno double %x.class, %y.class
  %result = zext i1 %is.unordered to i32
  ret i32 %result
}

define i32 @__letf2(fp128 %x, fp128 %y) {
  %x.rank = call i128 @rank(fp128 %x)
  %y.rank = call i128 @rank(fp128 %y)
  %order = call i32 @llvm.scmp.i32.i128(i128 %x.rank, i128 %y.rank)
  %is.unordered = fcmp uno fp128 %x, %y
  %result = select i1 %is.unordered, i32 1, i32 %order
  ret i32 %result
}

define i32 @__getf2(fp128 %x, fp128 %y) {
  %reversed = call i32 @__letf2(fp128 %y, fp128 %x)
  %result = sub i32 0, %reversed
  ret i32 %result
}

; A signed integer that is ordered as the number is.
define internal i128 @rank(fp128 %x) {
  %size = call i128 @magnitude(fp128 %x)
  %negated = sub i128 0, %size
  %bits = bitcast fp128 %x to i128
  %is.negative = icmp slt i128 %bits, 0
  %rank = select i1 %is.negative, i128 %negated, i128 %size
  ret i128 %rank
}

define fp128 @__extenddftf2(double %x) {
  %bits = bitcast double %x to i64
  %is.negative = icmp slt i64 %bits, 0
  %size = and i64 %bits, u0x7fffffffffffffff
  %field = lshr i64 %size, 52
  %is.special = icmp eq i64 %field, 2047
  br i1 %is.special, label %special, label %finite
special: ; The sign and the fraction move up, and the exponent is all ones.
  %wide = sext i64 %bits to i128
  %moved = shl i128 %wide, 60
  %special.bits = or i128 %moved, u0x7fff0000000000000000000000000000
  %same = bitcast i128 %special.bits to fp128
  ret fp128 %same
finite:
  %excess = call i64 @llvm.usub.sat.i64(i64 %field, i64 1)
  %excess.bits = shl i64 %excess, 52
  %stored = sub i64 %size, %excess.bits
  %significand = zext i64 %stored to i128
  %narrow.excess = trunc i64 %excess to i32
  %exponent = sub i32 %narrow.excess, 1074
  %result = call fp128 @to_quad(i1 %is.negative, i128 %significand, i32 %exponent)
  ret fp128 %result
}

define double @__trunctfdf2(fp128 %x) {
  %a = call %parts @unpack(fp128 %x)
  %is.negative = extractvalue %parts %a, 0
  %significand = extractvalue %parts %a, 1
  %exponent = extractvalue %parts %a, 2
  %rounded = call double @to_double(i1 %is.negative, i128 %significand, i32 %exponent)
  %class = call double @stand_in(fp128 %x)
  %is.ordinary = call i1 @is_unit(double %class)
  %result = select i1 %is.ordinary, double %rounded, double %class
  ret double %result
}

define float @__trunctfsf2(fp128 %x) {
  %a = call %parts @unpack(fp128 %x)
  %is.negative = extractvalue %parts %a, 0
  %significand = extractvalue %parts %a, 1
  %exponent = extractvalue %parts %a, 2
  %rounded = call float @to_float(i1 %is.negative, i128 %significand, i32 %exponent)
  %class = call double @stand_in(fp128 %x)
  %is.ordinary = call i1 @is_unit(double %class)
  %special = fptrunc double %class to float
  %result = select i1 %is.ordinary, float %rounded, float %special
  ret float %result
}

; What does not fit the result is undefined, so one function serves for signed and unsigned.
@__fixunstfti = alias i128 (fp128), ptr @__fixtfti

define i128 @__fixtfti(fp128 %x) {
  %a = call %parts @unpack(fp128 %x)
  %is.negative = extractvalue %parts %a, 0
  %significand = extractvalue %parts %a, 1
  %exponent = extractvalue %parts %a, 2
  %distance = call i32 @llvm.abs.i32(i32 %exponent, i1 false)
  %limited = call i32 @llvm.umin.i32(i32 %distance, i32 127)
  %shift = zext i32 %limited to i128
  %up = shl i128 %significand, %shift
  %down = lshr i128 %significand, %shift
  %has.fraction = icmp slt i32 %exponent, 0
  %size = select i1 %has.fraction, i128 %down, i128 %up
  %negated = sub i128 0, %size
  %n = select i1 %is.negative, i128 %negated, i128 %size
  ret i128 %n
}

define fp128 @__floatuntitf(i128 %n) {
  %x = call fp128 @to_quad(i1 false, i128 %n, i32 0)
  ret fp128 %x
}

define fp128 @__floattitf(i128 %n) {
  %is.negative = icmp slt i128 %n, 0
  %size = call i128 @llvm.abs.i128(i128 %n, i1 false)
  %x = call fp128 @to_quad(i1 %is.negative, i128 %size, i32 0)
  ret fp128 %x
}

define double @__floatuntidf(i128 %n) {
  %x = call double @to_double(i1 false, i128 %n, i32 0)
  ret double %x
}

define double @__floattidf(i128 %n) {
  %is.negative = icmp slt i128 %n, 0
  %size = call i128 @llvm.abs.i128(i128 %n, i1 false)
  %x = call double @to_double(i1 %is.negative, i128 %size, i32 0)
  ret double %x
}

define float @__floatuntisf(i128 %n) {
  %x = call float @to_float(i1 false, i128 %n, i32 0)
  ret float %x
}

define float @__floattisf(i128 %n) {
  %is.negative = icmp slt i128 %n, 0
  %size = call i128 @llvm.abs.i128(i128 %n, i1 false)
  %x = call float @to_float(i1 %is.negative, i128 %size, i32 0)
  ret float %x
}

; The other conversions go by way of a wider type, which is exact.

@__fixunstfsi = alias i32 (fp128), ptr @__fixtfsi
@__fixunstfdi = alias i64 (fp128), ptr @__fixtfdi
@__fixunsdfti = alias i128 (double), ptr @__fixdfti
@__fixunssfti = alias i128 (float), ptr @__fixsfti

define i32 @__fixtfsi(fp128 %x) {
  %wide = fptosi fp128 %x to i128
  %result = trunc i128 %wide to i32
  ret i32 %result
}

define i64 @__fixtfdi(fp128 %x) {
  %wide = fptosi fp128 %x to i128
  %result = trunc i128 %wide to i64
  ret i64 %result
}

define i128 @__fixdfti(double %x) {
  %wide = fpext double %x to fp128
  %result = fptosi fp128 %wide to i128
  ret i128 %result
}

define i128 @__fixsfti(float %x) {
  %wide = fpext float %x to fp128
  %result = fptosi fp128 %wide to i128
  ret i128 %result
}

define fp128 @__floatsitf(i32 %x) {
  %wide = sext i32 %x to i128
  %result = sitofp i128 %wide to fp128
  ret fp128 %result
}

define fp128 @__floatditf(i64 %x) {
  %wide = sext i64 %x to i128
  %result = sitofp i128 %wide to fp128
  ret fp128 %result
}

define fp128 @__floatunsitf(i32 %x) {
  %wide = zext i32 %x to i128
  %result = uitofp i128 %wide to fp128
  ret fp128 %result
}

define fp128 @__floatunditf(i64 %x) {
  %wide = zext i64 %x to i128
  %result = uitofp i128 %wide to fp128
  ret fp128 %result
}

define fp128 @__extendsftf2(float %x) {
  %wide = fpext float %x to double
  %result = fpext double %wide to fp128
  ret fp128 %result
}
