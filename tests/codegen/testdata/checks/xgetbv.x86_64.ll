; Rust's standard library asks this way which registers the system saves. Bit 0, for x87, is always set.
define i32 @main() "target-features"="+xsave" {
  %saved = call i64 @llvm.x86.xgetbv(i32 0)
  %x87 = trunc i64 %saved to i1
  %status = select i1 %x87, i32 0, i32 1
  ret i32 %status
}
