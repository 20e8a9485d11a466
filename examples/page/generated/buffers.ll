; ModuleID = 'buffers.c'
source_filename = "buffers.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@latest = dso_local local_unnamed_addr global ptr null, align 8

; Function Attrs: nounwind memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local i32 @lookup(i32 noundef %key) local_unnamed_addr #0 !dbg !13 {
entry:
  %call = tail call noalias dereferenceable_or_null(64) ptr @malloc(i64 noundef 64) #5, !dbg !16
  br label %for.body, !dbg !17

for.cond.cleanup:                                 ; preds = %for.body
  %rem = and i32 %key, 15, !dbg !18
  %idxprom1 = zext nneg i32 %rem to i64, !dbg !19
  %arrayidx2 = getelementptr inbounds nuw i32, ptr %call, i64 %idxprom1, !dbg !19
  %0 = load i32, ptr %arrayidx2, align 4, !dbg !20, !tbaa !9
  tail call void @free(ptr noundef %call) #6, !dbg !21
  ret i32 %0, !dbg !22

for.body:                                         ; preds = %entry, %for.body
  %indvars.iv = phi i64 [ 0, %entry ], [ %indvars.iv.next, %for.body ]
  %1 = mul nuw nsw i64 %indvars.iv, %indvars.iv, !dbg !23
  %arrayidx = getelementptr inbounds nuw i32, ptr %call, i64 %indvars.iv, !dbg !24
  %2 = trunc nuw i64 %1 to i32, !dbg !25
  store i32 %2, ptr %arrayidx, align 4, !dbg !25, !tbaa !9
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1, !dbg !26
  %exitcond.not = icmp eq i64 %indvars.iv.next, 16, !dbg !27
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !28, !llvm.loop !29
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare !dbg !34 noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare !dbg !36 void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #2

; Function Attrs: mustprogress nofree nounwind willreturn memory(write, argmem: none, inaccessiblemem: readwrite, target_mem0: none, target_mem1: none) uwtable
define dso_local noalias noundef nonnull ptr @place(double noundef %x, double noundef %y) local_unnamed_addr #3 !dbg !37 {
entry:
  %call = tail call noalias dereferenceable_or_null(16) ptr @malloc(i64 noundef 16) #5, !dbg !38
  store double %x, ptr %call, align 8, !dbg !39, !tbaa !40
  %y2 = getelementptr inbounds nuw i8, ptr %call, i64 8, !dbg !43
  store double %y, ptr %y2, align 8, !dbg !44, !tbaa !45
  ret ptr %y2, !dbg !46
}

; Function Attrs: mustprogress nofree nounwind willreturn memory(write, argmem: none, inaccessiblemem: readwrite, target_mem0: none, target_mem1: none) uwtable
define dso_local void @remember(double noundef %x) local_unnamed_addr #3 !dbg !47 {
entry:
  %call = tail call noalias dereferenceable_or_null(16) ptr @calloc(i64 noundef 1, i64 noundef 16) #7, !dbg !48
  store ptr %call, ptr @latest, align 8, !dbg !49, !tbaa !50
  store double %x, ptr %call, align 8, !dbg !53, !tbaa !40
  ret void, !dbg !54
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare !dbg !55 noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #4

attributes #0 = { nounwind memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree nounwind willreturn memory(write, argmem: none, inaccessiblemem: readwrite, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind allocsize(0) }
attributes #6 = { nounwind }
attributes #7 = { nounwind allocsize(0,1) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.ident = !{!8}
!llvm.errno.tbaa = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "buffers.c", directory: ".", checksumkind: CSK_MD5, checksum: "db3ea292f1176119108f8f7b8d545e66")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C/C++ TBAA"}
!13 = distinct !DISubprogram(name: "lookup", scope: !1, file: !1, line: 7, type: !14, scopeLine: 7, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 8, column: 16, scope: !13, atomGroup: 1, atomRank: 2)
!17 = !DILocation(line: 9, column: 3, scope: !13, atomGroup: 12, atomRank: 1)
!18 = !DILocation(line: 10, column: 25, scope: !13)
!19 = !DILocation(line: 10, column: 15, scope: !13)
!20 = !DILocation(line: 10, column: 15, scope: !13, atomGroup: 8, atomRank: 2)
!21 = !DILocation(line: 11, column: 3, scope: !13)
!22 = !DILocation(line: 12, column: 3, scope: !13, atomGroup: 10, atomRank: 1)
!23 = !DILocation(line: 9, column: 45, scope: !13, atomGroup: 5, atomRank: 2)
!24 = !DILocation(line: 9, column: 32, scope: !13)
!25 = !DILocation(line: 9, column: 41, scope: !13, atomGroup: 5, atomRank: 1)
!26 = !DILocation(line: 9, column: 28, scope: !13, atomGroup: 6, atomRank: 2)
!27 = !DILocation(line: 9, column: 21, scope: !13, atomGroup: 3, atomRank: 1)
!28 = !DILocation(line: 9, column: 3, scope: !13, atomGroup: 4, atomRank: 1)
!29 = distinct !{!29, !30, !31, !32, !33}
!30 = !DILocation(line: 9, column: 3, scope: !13)
!31 = !DILocation(line: 9, column: 47, scope: !13)
!32 = !{!"llvm.loop.mustprogress"}
!33 = !{!"llvm.loop.unroll.disable"}
!34 = !DISubprogram(name: "malloc", scope: !35, file: !35, line: 553, type: !14, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!35 = !DIFile(filename: "/usr/include/stdlib.h", directory: "", checksumkind: CSK_MD5, checksum: "4b47dc81a92f1fe77a152c0aac236718")
!36 = !DISubprogram(name: "free", scope: !35, file: !35, line: 568, type: !14, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!37 = distinct !DISubprogram(name: "place", scope: !1, file: !1, line: 16, type: !14, scopeLine: 16, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!38 = !DILocation(line: 17, column: 21, scope: !37, atomGroup: 1, atomRank: 2)
!39 = !DILocation(line: 18, column: 8, scope: !37, atomGroup: 2, atomRank: 1)
!40 = !{!41, !42, i64 0}
!41 = !{!"point", !42, i64 0, !42, i64 8}
!42 = !{!"double", !11, i64 0}
!43 = !DILocation(line: 19, column: 6, scope: !37)
!44 = !DILocation(line: 19, column: 8, scope: !37, atomGroup: 3, atomRank: 1)
!45 = !{!41, !42, i64 8}
!46 = !DILocation(line: 20, column: 3, scope: !37, atomGroup: 5, atomRank: 1)
!47 = distinct !DISubprogram(name: "remember", scope: !1, file: !1, line: 23, type: !14, scopeLine: 23, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!48 = !DILocation(line: 24, column: 12, scope: !47, atomGroup: 1, atomRank: 2)
!49 = !DILocation(line: 24, column: 10, scope: !47, atomGroup: 1, atomRank: 1)
!50 = !{!51, !51, i64 0}
!51 = !{!"p1 _ZTS5point", !52, i64 0}
!52 = !{!"any pointer", !11, i64 0}
!53 = !DILocation(line: 25, column: 13, scope: !47, atomGroup: 2, atomRank: 1)
!54 = !DILocation(line: 26, column: 1, scope: !47, atomGroup: 3, atomRank: 1)
!55 = !DISubprogram(name: "calloc", scope: !35, file: !35, line: 556, type: !14, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
