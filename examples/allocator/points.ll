declare ptr @rt_new(ptr, i64)
declare void @rt_drop(ptr, ptr)

; The attributes promise that this neither keeps nor releases the point.
declare double @length(ptr captures(none)) nofree

define double @distance(ptr %heap, double %x) {
  %point = call ptr @rt_new(ptr %heap, i64 16)
  store double %x, ptr %point
  %result = call double @length(ptr %point)
  call void @rt_drop(ptr %heap, ptr %point)
  ret double %result
}

define ptr @origin(ptr %heap) {
  %point = call ptr @rt_new(ptr %heap, i64 16)
  ret ptr %point
}
