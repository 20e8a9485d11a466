; The generator calls fmod, log and memmove for these operations, and the module has other uses for the names.
@log = internal global double 100.0

define internal double @fmod(double %x, double %y) {
  ret double 1000.0
}

define private i64 @memmove() {
  ret i64 5
}

define void @run() {
  %own = call double @fmod(double 7.0, double 4.0)
  %rest = frem double 7.0, 4.0
  %zero = call double @llvm.log.f64(double 1.0)
  %hundred = load double, ptr @log
  %both = fadd double %own, %rest
  %more = fadd double %zero, %hundred
  %sum = fadd double %both, %more
  %number = fptosi double %sum to i64
  call void @expect(i64 %number, i64 1103)

  %count = call i64 @memmove()
  %to = alloca i64
  store i64 0, ptr %to
  %from = alloca i64
  store i64 -1, ptr %from
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %count, i1 false)
  %moved = load i64, ptr %to
  call void @expect(i64 %moved, i64 u0xffffffffff)
  ret void
}
