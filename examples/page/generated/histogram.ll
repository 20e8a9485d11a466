; ModuleID = 'histogram.346320bcb262d9d9-cgu.0'
source_filename = "histogram.346320bcb262d9d9-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@alloc_1388f5be364f3b75b000b1262ac632cc = private unnamed_addr constant [13 x i8] c"histogram.rs\00", align 1
@alloc_a46a23ac504a187acc50bc552998f3b2 = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_1388f5be364f3b75b000b1262ac632cc, [16 x i8] c"\0C\00\00\00\00\00\00\00\05\00\00\00\09\00\00\00" }>, align 8

; Function Attrs: nonlazybind uwtable
define void @histogram(ptr noalias noundef nonnull readonly align 1 captures(address) %samples.0, i64 noundef range(i64 0, -9223372036854775808) %samples.1, ptr noalias noundef nonnull align 4 captures(none) %bins.0, i64 noundef range(i64 0, 2305843009213693952) %bins.1) unnamed_addr #0 !dbg !7 {
start:
  %_15 = getelementptr inbounds nuw i8, ptr %samples.0, i64 %samples.1, !dbg !12
  %_221 = icmp samesign eq i64 %samples.1, 0, !dbg !35
  br i1 %_221, label %bb3, label %bb4, !dbg !40

bb4:                                              ; preds = %start, %bb2
  %iter.sroa.0.02 = phi ptr [ %_28, %bb2 ], [ %samples.0, %start ]
  %sample = load i8, ptr %iter.sroa.0.02, align 1, !dbg !49, !noundef !11
  %0 = lshr i8 %sample, 4, !dbg !50
  %_6 = zext nneg i8 %0 to i64, !dbg !50
  %_9 = icmp samesign ugt i64 %bins.1, %_6, !dbg !52
  br i1 %_9, label %bb2, label %panic, !dbg !52

bb3:                                              ; preds = %bb2, %start
  ret void, !dbg !53

bb2:                                              ; preds = %bb4
  %_28 = getelementptr inbounds nuw i8, ptr %iter.sroa.0.02, i64 1, !dbg !54
  %1 = getelementptr inbounds nuw i32, ptr %bins.0, i64 %_6, !dbg !52
  %2 = load i32, ptr %1, align 4, !dbg !52, !noundef !11
  %3 = add i32 %2, 1, !dbg !52
  store i32 %3, ptr %1, align 4, !dbg !52
  %_22 = icmp eq ptr %_28, %_15, !dbg !35
  br i1 %_22, label %bb3, label %bb4, !dbg !40

panic:                                            ; preds = %bb4
; call core::panicking::panic_bounds_check
  tail call void @_RNvNtCsgEmfK2I1SDS_4core9panicking18panic_bounds_check(i64 noundef %_6, i64 noundef %bins.1, ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24) @alloc_a46a23ac504a187acc50bc552998f3b2) #2, !dbg !52
  unreachable, !dbg !52
}

; core::panicking::panic_bounds_check
; Function Attrs: cold minsize noinline noreturn nonlazybind optsize uwtable
declare void @_RNvNtCsgEmfK2I1SDS_4core9panicking18panic_bounds_check(i64 noundef, i64 noundef, ptr noalias noundef readonly align 8 captures(address, read_provenance) dereferenceable(24)) unnamed_addr #1

attributes #0 = { nonlazybind uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #1 = { cold minsize noinline noreturn nonlazybind optsize uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #2 = { noinline noreturn }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.dbg.cu = !{!5}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{i32 7, !"Dwarf Version", i32 4}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!5 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !6, producer: "clang LLVM (rustc version 1.95.0 (59807616e 2026-04-14))", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!6 = !DIFile(filename: "histogram.rs/@/histogram.346320bcb262d9d9-cgu.0", directory: ".")
!7 = distinct !DISubprogram(name: "histogram", scope: !9, file: !8, line: 3, type: !10, scopeLine: 3, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!8 = !DIFile(filename: "histogram.rs", directory: ".", checksumkind: CSK_MD5, checksum: "9211c04bff09285a9d92f346a5750de0")
!9 = !DINamespace(name: "histogram", scope: null)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 961, column: 18, scope: !13, inlinedAt: !19)
!13 = distinct !DISubprogram(name: "add<u8>", linkageName: "_ZN4core3ptr7mut_ptr31_$LT$impl$u20$$BP$mut$u20$T$GT$3add17h902ff9041be09bbfE", scope: !15, file: !14, line: 927, type: !10, scopeLine: 927, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!14 = !DIFile(filename: "library/core/src/ptr/mut_ptr.rs", directory: "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860", checksumkind: CSK_MD5, checksum: "7c03c8e0ae695174f7f10881dc49d2cb")
!15 = !DINamespace(name: "{impl#0}", scope: !16)
!16 = !DINamespace(name: "mut_ptr", scope: !17)
!17 = !DINamespace(name: "ptr", scope: !18)
!18 = !DINamespace(name: "core", scope: null)
!19 = !DILocation(line: 102, column: 78, scope: !20, inlinedAt: !27)
!20 = distinct !DILexicalBlock(scope: !22, file: !21, line: 98, column: 9)
!21 = !DIFile(filename: "library/core/src/slice/iter.rs", directory: "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860", checksumkind: CSK_MD5, checksum: "f33ab2e22fe09095bf73c41c52bd166c")
!22 = distinct !DILexicalBlock(scope: !23, file: !21, line: 97, column: 9)
!23 = distinct !DISubprogram(name: "new<u8>", linkageName: "_ZN4core5slice4iter13Iter$LT$T$GT$3new17haa96f14fe6b6b68aE", scope: !24, file: !21, line: 96, type: !10, scopeLine: 96, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!24 = !DINamespace(name: "Iter", scope: !25)
!25 = !DINamespace(name: "iter", scope: !26)
!26 = !DINamespace(name: "slice", scope: !18)
!27 = !DILocation(line: 1041, column: 9, scope: !28, inlinedAt: !31)
!28 = distinct !DISubprogram(name: "iter<u8>", linkageName: "_ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$4iter17haebfe56f49ad879eE", scope: !30, file: !29, line: 1040, type: !10, scopeLine: 1040, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!29 = !DIFile(filename: "library/core/src/slice/mod.rs", directory: "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860", checksumkind: CSK_MD5, checksum: "b606e5d97bff599edd0dcbc6067a14f1")
!30 = !DINamespace(name: "{impl#0}", scope: !26)
!31 = !DILocation(line: 26, column: 14, scope: !32, inlinedAt: !34)
!32 = distinct !DISubprogram(name: "into_iter<u8>", linkageName: "_ZN4core5slice4iter87_$LT$impl$u20$core..iter..traits..collect..IntoIterator$u20$for$u20$$RF$$u5b$T$u5d$$GT$9into_iter17hb51ff75c79980ad3E", scope: !33, file: !21, line: 25, type: !10, scopeLine: 25, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!33 = !DINamespace(name: "{impl#1}", scope: !25)
!34 = !DILocation(line: 4, column: 20, scope: !7)
!35 = !DILocation(line: 1720, column: 9, scope: !36, inlinedAt: !40)
!36 = distinct !DISubprogram(name: "eq<u8>", linkageName: "_ZN78_$LT$core..ptr..non_null..NonNull$LT$T$GT$$u20$as$u20$core..cmp..PartialEq$GT$2eq17h1d76b7d615bbe353E", scope: !38, file: !37, line: 1719, type: !10, scopeLine: 1719, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!37 = !DIFile(filename: "library/core/src/ptr/non_null.rs", directory: "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860", checksumkind: CSK_MD5, checksum: "e5222a5160165ba1cd09076ad7a11733")
!38 = !DINamespace(name: "{impl#16}", scope: !39)
!39 = !DINamespace(name: "non_null", scope: !17)
!40 = !DILocation(line: 180, column: 28, scope: !41, inlinedAt: !46)
!41 = distinct !DILexicalBlock(scope: !43, file: !42, line: 162, column: 17)
!42 = !DIFile(filename: "library/core/src/slice/iter/macros.rs", directory: "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860", checksumkind: CSK_MD5, checksum: "87d1f0c2746f51593d75ddf4c9271f14")
!43 = distinct !DILexicalBlock(scope: !44, file: !42, line: 161, column: 17)
!44 = distinct !DISubprogram(name: "next<u8>", linkageName: "_ZN91_$LT$core..slice..iter..Iter$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17hd4b699c9d4a5e233E", scope: !45, file: !42, line: 157, type: !10, scopeLine: 157, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!45 = !DINamespace(name: "{impl#171}", scope: !25)
!46 = !DILocation(line: 4, column: 20, scope: !47)
!47 = !DILexicalBlockFile(scope: !48, file: !8, discriminator: 2)
!48 = distinct !DILexicalBlock(scope: !7, file: !8, line: 4, column: 5)
!49 = !DILocation(line: 4, column: 10, scope: !48)
!50 = !DILocation(line: 5, column: 14, scope: !51)
!51 = distinct !DILexicalBlock(scope: !48, file: !8, line: 4, column: 5)
!52 = !DILocation(line: 5, column: 9, scope: !51)
!53 = !DILocation(line: 7, column: 2, scope: !7)
!54 = !DILocation(line: 659, column: 28, scope: !55, inlinedAt: !57)
!55 = distinct !DISubprogram(name: "add<u8>", linkageName: "_ZN4core3ptr8non_null16NonNull$LT$T$GT$3add17h09e9bbb553ab0214E", scope: !56, file: !37, line: 651, type: !10, scopeLine: 651, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !5, templateParams: !11)
!56 = !DINamespace(name: "NonNull", scope: !39)
!57 = !DILocation(line: 185, column: 40, scope: !41, inlinedAt: !46)
