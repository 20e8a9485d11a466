; A lane that was poison is, once frozen, one value that every use agrees on.

define void @litter() noinline {
  %p = alloca [256 x i8]
  call void @llvm.memset.p0.i64(ptr %p, i8 18, i64 256, i1 true)
  ret void
}

define void @nothing() noinline {
  ret void
}

; The phi lives across calls, and so in a slot, which @litter has left with neither all zeros nor all ones.
define i64 @lanes(i1 %c, <8 x i16> %v) noinline {
entry:
  %m = icmp eq <8 x i16> %v, zeroinitializer
  %none = shufflevector <8 x i1> %m, <8 x i1> poison, <8 x i32> poison
  br i1 %c, label %compare, label %join
compare:
  br label %join
join:
  %p = phi <8 x i1> [ %none, %entry ], [ %m, %compare ]
  call void @nothing()
  br i1 %c, label %again, label %use
again:
  call void @nothing()
  br label %use
use:
  call void @nothing()
  %f = freeze <8 x i1> %p
  %z = zext <8 x i1> %f to <8 x i16>
  %most = call i16 @llvm.vector.reduce.umax.v8i16(<8 x i16> %z)
  %above = lshr i16 %most, 1
  %r = zext i16 %above to i64
  ret i64 %r
}

define void @run() {
  call void @litter()
  %a = call i64 @lanes(i1 false, <8 x i16> zeroinitializer)
  call void @expect(i64 %a, i64 0)
  ret void
}
