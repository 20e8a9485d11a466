; On x86-64 the third and the fourth result go by the x87 stack. They keep every bit, even of a signalling NaN.
define {double, double, double, float} @four(double %x, float %y) {
  %three = insertvalue {double, double, double, float} zeroinitializer, double %x, 2
  %all = insertvalue {double, double, double, float} %three, float %y, 3
  ret {double, double, double, float} %all
}

define {double, double, double, float} @forward(double %x, float %y) {
  %all = musttail call {double, double, double, float} @four(double %x, float %y)
  ret {double, double, double, float} %all
}

define i64 @changes(i64 %x, i32 %y) personality ptr @four {
  %double = bitcast i64 %x to double
  %float = bitcast i32 %y to float
  call {double, double, double, float} @four(double %double, float %float)
  %all = invoke {double, double, double, float} @forward(double %double, float %float) to label %returned unwind label %pad
returned:
  %third = extractvalue {double, double, double, float} %all, 2
  %fourth = extractvalue {double, double, double, float} %all, 3
  %x.after = bitcast double %third to i64
  %y.after = bitcast float %fourth to i32
  %x.changes = xor i64 %x, %x.after
  %y.changes = xor i32 %y, %y.after
  %wide = zext i32 %y.changes to i64
  %changes = or i64 %x.changes, %wide
  ret i64 %changes
pad:
  landingpad {ptr, i32} cleanup
  unreachable
}

; tailcc guarantees this call, though its results are converted on their way out. Without that, the stack overflows.
define tailcc {half, double, double, double} @count(i64 %left) {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %stop, label %again
stop:
  ret {half, double, double, double} {half 1.0, double 2.0, double 3.0, double 4.0}
again:
  %fewer = sub i64 %left, 1
  %all = tail call tailcc {half, double, double, double} @count(i64 %fewer)
  ret {half, double, double, double} %all
}

define void @run() {
  %all = call tailcc {half, double, double, double} @count(i64 3000000)
  %last = extractvalue {half, double, double, double} %all, 3
  %four = fptosi double %last to i64
  call void @expect(i64 %four, i64 4)

  %subnormal = call i64 @changes(i64 1, i32 1)
  call void @expect(i64 %subnormal, i64 0)
  %signalling = call i64 @changes(i64 u0xfff0000000000001, i32 u0x7f800001)
  call void @expect(i64 %signalling, i64 0)
  %quiet = call i64 @changes(i64 u0x7ff8000000000123, i32 u0xffc00123)
  call void @expect(i64 %quiet, i64 0)
  %infinite = call i64 @changes(i64 u0x7ff0000000000000, i32 u0x7f800000)
  call void @expect(i64 %infinite, i64 0)
  %normal = call i64 @changes(i64 u0x4000000000000001, i32 u0x40000001)
  call void @expect(i64 %normal, i64 0)
  ret void
}
