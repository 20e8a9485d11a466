; Complex multiplication and division, with the rules of C's annex G for infinities.
; A number is a vector of its real and imaginary parts. A result goes through memory, as a struct does.

define internal <2 x double> @complex(double %real, double %imaginary) {
  %first = insertelement <2 x double> poison, double %real, i32 0
  %z = insertelement <2 x double> %first, double %imaginary, i32 1
  ret <2 x double> %z
}

; (a + bi)(c + di) is (ac - bd) + (ad + bc)i.
define internal <2 x double> @product(<2 x double> %ab, <2 x double> %cd) {
  %aa = shufflevector <2 x double> %ab, <2 x double> poison, <2 x i32> <i32 0, i32 0>
  %bb = shufflevector <2 x double> %ab, <2 x double> poison, <2 x i32> <i32 1, i32 1>
  %dc = shufflevector <2 x double> %cd, <2 x double> poison, <2 x i32> <i32 1, i32 0>
  %ac.ad = fmul <2 x double> %aa, %cd
  %bd.bc = fmul <2 x double> %bb, %dc
  %signed = fmul <2 x double> %bd.bc, <double -1.0, double 1.0>
  %z = fadd <2 x double> %ac.ad, %signed
  ret <2 x double> %z
}

define internal <2 x double> @scaled(<2 x double> %z, double %factor) {
  %factors = call <2 x double> @complex(double %factor, double %factor)
  %result = fmul <2 x double> %z, %factors
  ret <2 x double> %result
}

; Whether both parts are NaNs, as the plain formulas give for some results that should be infinite or zero.
define internal i1 @is_lost(<2 x double> %z) {
  %parts = fcmp uno <2 x double> %z, %z
  %both = call i1 @llvm.vector.reduce.and.v2i1(<2 x i1> %parts)
  ret i1 %both
}

define internal i1 @is_infinite(<2 x double> %z) {
  %sizes = call <2 x double> @llvm.fabs.v2f64(<2 x double> %z)
  %parts = fcmp oeq <2 x double> %sizes, splat (double 0x7FF0000000000000)
  %either = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %parts)
  ret i1 %either
}

; Of an infinite number, one of finite size in the same direction. Of another, itself with zeros for NaNs.
define internal <2 x double> @direction(<2 x double> %z) {
  %sizes = call <2 x double> @llvm.fabs.v2f64(<2 x double> %z)
  %infinite.parts = fcmp oeq <2 x double> %sizes, splat (double 0x7FF0000000000000)
  %units = uitofp <2 x i1> %infinite.parts to <2 x double>
  %numbers = call <2 x double> @llvm.maxnum.v2f64(<2 x double> %sizes, <2 x double> zeroinitializer)
  %is.infinite = call i1 @is_infinite(<2 x double> %z)
  %chosen = select i1 %is.infinite, <2 x double> %units, <2 x double> %numbers
  %signed = call <2 x double> @llvm.copysign.v2f64(<2 x double> %chosen, <2 x double> %z)
  ret <2 x double> %signed
}

define internal <2 x double> @multiply(<2 x double> %x, <2 x double> %y) {
  %plain = call <2 x double> @product(<2 x double> %x, <2 x double> %y)
  %is.lost = call i1 @is_lost(<2 x double> %plain)
  br i1 %is.lost, label %recover, label %done
done:
  ret <2 x double> %plain
recover:
  %x.direction = call <2 x double> @direction(<2 x double> %x)
  %y.direction = call <2 x double> @direction(<2 x double> %y)
  %direction = call <2 x double> @product(<2 x double> %x.direction, <2 x double> %y.direction)
  %x.is.infinite = call i1 @is_infinite(<2 x double> %x)
  %y.is.infinite = call i1 @is_infinite(<2 x double> %y)
  %overflows = call i1 @is_infinite(<2 x double> %direction)
  %has.infinity = or i1 %x.is.infinite, %y.is.infinite
  %is.infinite = or i1 %has.infinity, %overflows
  %size = select i1 %is.infinite, double 0x7FF0000000000000, double 0x7FF8000000000000
  %recovered = call <2 x double> @scaled(<2 x double> %direction, double %size)
  ret <2 x double> %recovered
}

define internal <2 x double> @divide(<2 x double> %x, <2 x double> %y) {
  ; A power of two brings the divisor near 1, so that its square neither overflows nor underflows.
  %y.bits = bitcast <2 x double> %y to <2 x i64>
  %powers = and <2 x i64> %y.bits, splat (i64 u0x7ff0000000000000)
  %larger = call i64 @llvm.vector.reduce.umax.v2i64(<2 x i64> %powers)
  %limited = call i64 @llvm.umin.i64(i64 %larger, i64 u0x7fd0000000000000)
  %scale.bits = sub i64 u0x7fe0000000000000, %limited
  %scale = bitcast i64 %scale.bits to double
  %near.one = call <2 x double> @scaled(<2 x double> %y, double %scale)
  %conjugate = fmul <2 x double> %near.one, <double 1.0, double -1.0>
  %squares = fmul <2 x double> %near.one, %near.one
  %norm = call double @llvm.vector.reduce.fadd.v2f64(double 0.0, <2 x double> %squares)
  %norms = call <2 x double> @complex(double %norm, double %norm)
  %numerator = call <2 x double> @product(<2 x double> %x, <2 x double> %conjugate)
  %quotient = fdiv <2 x double> %numerator, %norms
  %plain = call <2 x double> @scaled(<2 x double> %quotient, double %scale)
  %is.lost = call i1 @is_lost(<2 x double> %plain)
  br i1 %is.lost, label %recover, label %done
done:
  ret <2 x double> %plain
recover:
  %is.by.zero = fcmp oeq double %norm, 0.0
  br i1 %is.by.zero, label %by.zero, label %infinite.operand
by.zero:
  %zero = extractelement <2 x double> %y, i32 0
  %infinity = fdiv double 1.0, %zero
  %infinite = call <2 x double> @scaled(<2 x double> %x, double %infinity)
  ret <2 x double> %infinite
infinite.operand: ; Infinite by finite is infinite, and finite by infinite is zero.
  %x.is.infinite = call i1 @is_infinite(<2 x double> %x)
  %y.is.infinite = call i1 @is_infinite(<2 x double> %y)
  %x.direction = call <2 x double> @direction(<2 x double> %x)
  %y.direction = call <2 x double> @direction(<2 x double> %conjugate)
  %left = select i1 %x.is.infinite, <2 x double> %x.direction, <2 x double> %x
  %right = select i1 %y.is.infinite, <2 x double> %y.direction, <2 x double> %conjugate
  %direction = call <2 x double> @product(<2 x double> %left, <2 x double> %right)
  %only.one = xor i1 %x.is.infinite, %y.is.infinite
  %limit = select i1 %x.is.infinite, double 0x7FF0000000000000, double 0.0
  %size = select i1 %only.one, double %limit, double 0x7FF8000000000000
  %recovered = call <2 x double> @scaled(<2 x double> %direction, double %size)
  ret <2 x double> %recovered
}

define void @__muldc3(ptr %result, double %a, double %b, double %c, double %d) {
  %x = call <2 x double> @complex(double %a, double %b)
  %y = call <2 x double> @complex(double %c, double %d)
  %z = call <2 x double> @multiply(<2 x double> %x, <2 x double> %y)
  store <2 x double> %z, ptr %result, align 8
  ret void
}

define void @__mulsc3(ptr %result, float %a, float %b, float %c, float %d) {
  %x = call <2 x double> @widen(float %a, float %b)
  %y = call <2 x double> @widen(float %c, float %d)
  %wide = call <2 x double> @multiply(<2 x double> %x, <2 x double> %y)
  %z = fptrunc <2 x double> %wide to <2 x float>
  store <2 x float> %z, ptr %result, align 4
  ret void
}

define void @__divdc3(ptr %result, double %a, double %b, double %c, double %d) {
  %x = call <2 x double> @complex(double %a, double %b)
  %y = call <2 x double> @complex(double %c, double %d)
  %z = call <2 x double> @divide(<2 x double> %x, <2 x double> %y)
  store <2 x double> %z, ptr %result, align 8
  ret void
}

define void @__divsc3(ptr %result, float %a, float %b, float %c, float %d) {
  %x = call <2 x double> @widen(float %a, float %b)
  %y = call <2 x double> @widen(float %c, float %d)
  %wide = call <2 x double> @divide(<2 x double> %x, <2 x double> %y)
  %z = fptrunc <2 x double> %wide to <2 x float>
  store <2 x float> %z, ptr %result, align 4
  ret void
}

define internal <2 x double> @widen(float %real, float %imaginary) {
  %wide.real = fpext float %real to double
  %wide.imaginary = fpext float %imaginary to double
  %z = call <2 x double> @complex(double %wide.real, double %wide.imaginary)
  ret <2 x double> %z
}
