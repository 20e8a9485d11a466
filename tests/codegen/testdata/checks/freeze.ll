; A lane that was poison is, once frozen, one value that every use agrees on.

@bytes = global <8 x i16> splat (i16 4660)

define i64 @lanes(i1 %c) noinline {
entry:
  ; The register that the phi gets is left with bits that are neither all zeros nor all ones.
  %old = load volatile <8 x i16>, ptr @bytes
  br i1 %c, label %compare, label %join
compare:
  %m = icmp eq <8 x i16> %old, zeroinitializer
  br label %join
join:
  %p = phi <8 x i1> [ poison, %entry ], [ %m, %compare ]
  %f = freeze <8 x i1> %p
  %z = zext <8 x i1> %f to <8 x i16>
  %most = call i16 @llvm.vector.reduce.umax.v8i16(<8 x i16> %z)
  %above = lshr i16 %most, 1
  %r = zext i16 %above to i64
  ret i64 %r
}

define void @run() {
  %a = call i64 @lanes(i1 false)
  call void @expect(i64 %a, i64 0)
  ret void
}
