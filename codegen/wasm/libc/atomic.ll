; Atomic operations on more than 8 bytes. There is one thread, so they are copies.

declare i32 @memcmp(ptr, ptr, i32)

define void @__atomic_load(i32 %size, ptr %object, ptr %result, i32 %order) {
  call void @llvm.memmove.p0.p0.i32(ptr %result, ptr %object, i32 %size, i1 false)
  ret void
}

define void @__atomic_store(i32 %size, ptr %object, ptr %value, i32 %order) {
  call void @llvm.memmove.p0.p0.i32(ptr %object, ptr %value, i32 %size, i1 false)
  ret void
}

define zeroext i1 @__atomic_compare_exchange(i32 %size, ptr %object, ptr %expected, ptr %desired, i32 %order, i32 %failure.order) {
  %difference = call i32 @memcmp(ptr %object, ptr %expected, i32 %size)
  %matches = icmp eq i32 %difference, 0
  %to = select i1 %matches, ptr %object, ptr %expected
  %from = select i1 %matches, ptr %desired, ptr %object
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 %size, i1 false)
  ret i1 %matches
}
