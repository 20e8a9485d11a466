; Rust's standard library asks this way which registers the system saves. Bit 0, for x87, is always set.

define void @run() "target-features"="+xsave" {
  %saved = call i64 @llvm.x86.xgetbv(i32 0)
  %x87 = and i64 %saved, 1
  call void @expect(i64 %x87, i64 1)
  ret void
}
