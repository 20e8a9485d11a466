; ModuleID = 'checksum.c'
source_filename = "checksum.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@stderr = external local_unnamed_addr global ptr, align 8
@.str = private unnamed_addr constant [13 x i8] c"bad size %d\0A\00", align 1
@.str.1 = private unnamed_addr constant [20 x i8] c"for the data at %p\0A\00", align 1

; Function Attrs: nofree nounwind uwtable
define dso_local i32 @checksum(ptr noundef %data, i32 noundef %size) local_unnamed_addr #0 !dbg !13 {
entry:
  %cmp = icmp slt i32 %size, 0, !dbg !16
  br i1 %cmp, label %if.then, label %for.cond.preheader, !dbg !17

for.cond.preheader:                               ; preds = %entry
  %cmp320.not = icmp eq i32 %size, 0, !dbg !18
  br i1 %cmp320.not, label %for.cond.cleanup, label %for.body.preheader, !dbg !19

for.body.preheader:                               ; preds = %for.cond.preheader
  %wide.trip.count = zext nneg i32 %size to i64, !dbg !20
  br label %for.body, !dbg !21

if.then:                                          ; preds = %entry
  %0 = load ptr, ptr @stderr, align 8, !dbg !22, !tbaa !23
  %call = tail call i32 (ptr, ptr, ...) @fprintf(ptr noundef %0, ptr noundef nonnull @.str, i32 noundef %size) #3, !dbg !26
  %1 = load ptr, ptr @stderr, align 8, !dbg !27, !tbaa !23
  %call1 = tail call i32 (ptr, ptr, ...) @fprintf(ptr noundef %1, ptr noundef nonnull @.str.1, ptr noundef %data) #3, !dbg !28
  %2 = load ptr, ptr @stderr, align 8, !dbg !29, !tbaa !23
  %call2 = tail call i32 @fflush(ptr noundef %2), !dbg !30
  tail call void @abort() #4, !dbg !31
  unreachable, !dbg !31

for.cond.cleanup:                                 ; preds = %for.inc, %for.cond.preheader
  %sum.0.lcssa = phi i32 [ 1, %for.cond.preheader ], [ %sum.1, %for.inc ], !dbg !32
  ret i32 %sum.0.lcssa, !dbg !33

for.body:                                         ; preds = %for.body.preheader, %for.inc
  %indvars.iv = phi i64 [ 0, %for.body.preheader ], [ %indvars.iv.next, %for.inc ]
  %sum.021 = phi i32 [ 1, %for.body.preheader ], [ %sum.1, %for.inc ]
  %arrayidx = getelementptr inbounds nuw i8, ptr %data, i64 %indvars.iv, !dbg !34
  %3 = load i8, ptr %arrayidx, align 1, !dbg !34, !tbaa !35
  %cmp4 = icmp eq i8 %3, 0, !dbg !36
  br i1 %cmp4, label %if.then6, label %if.else, !dbg !37

if.then6:                                         ; preds = %for.body
  %rem = urem i32 %sum.021, 65521, !dbg !38
  br label %for.inc, !dbg !39

if.else:                                          ; preds = %for.body
  %conv = zext i8 %3 to i32, !dbg !34
  %mul = mul nuw nsw i32 %conv, 31, !dbg !40
  %add = add i32 %mul, %sum.021, !dbg !41
  br label %for.inc

for.inc:                                          ; preds = %if.then6, %if.else
  %sum.1 = phi i32 [ %rem, %if.then6 ], [ %add, %if.else ], !dbg !32
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1, !dbg !42
  %exitcond.not = icmp eq i64 %indvars.iv.next, %wide.trip.count, !dbg !20
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !43, !llvm.loop !44
}

; Function Attrs: nofree nounwind
declare !dbg !48 noundef i32 @fprintf(ptr noundef captures(none), ptr noundef readonly captures(none), ...) local_unnamed_addr #1

; Function Attrs: nofree nounwind
declare !dbg !50 noundef i32 @fflush(ptr noundef captures(none)) local_unnamed_addr #1

; Function Attrs: cold nofree noreturn nounwind
declare void @abort() local_unnamed_addr #2

attributes #0 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { cold nofree noreturn nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { cold nounwind }
attributes #4 = { noreturn nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.ident = !{!8}
!llvm.errno.tbaa = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "checksum.c", directory: ".", checksumkind: CSK_MD5, checksum: "a1566d84566ab7c2878d9234d7a78e83")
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
!13 = distinct !DISubprogram(name: "checksum", scope: !1, file: !1, line: 5, type: !14, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 6, column: 12, scope: !13, atomGroup: 1, atomRank: 2)
!17 = !DILocation(line: 6, column: 12, scope: !13, atomGroup: 1, atomRank: 1)
!18 = !DILocation(line: 13, column: 21, scope: !13, atomGroup: 13, atomRank: 1)
!19 = !DILocation(line: 13, column: 3, scope: !13, atomGroup: 14, atomRank: 1)
!20 = !DILocation(line: 13, column: 21, scope: !13, atomGroup: 4, atomRank: 1)
!21 = !DILocation(line: 13, column: 3, scope: !13)
!22 = !DILocation(line: 7, column: 13, scope: !13)
!23 = !{!24, !24, i64 0}
!24 = !{!"p1 _ZTS8_IO_FILE", !25, i64 0}
!25 = !{!"any pointer", !11, i64 0}
!26 = !DILocation(line: 7, column: 5, scope: !13)
!27 = !DILocation(line: 8, column: 13, scope: !13)
!28 = !DILocation(line: 8, column: 5, scope: !13)
!29 = !DILocation(line: 9, column: 12, scope: !13)
!30 = !DILocation(line: 9, column: 5, scope: !13)
!31 = !DILocation(line: 10, column: 5, scope: !13)
!32 = !DILocation(line: 0, scope: !13)
!33 = !DILocation(line: 19, column: 3, scope: !13, atomGroup: 12, atomRank: 1)
!34 = !DILocation(line: 14, column: 9, scope: !13)
!35 = !{!11, !11, i64 0}
!36 = !DILocation(line: 14, column: 17, scope: !13, atomGroup: 6, atomRank: 2)
!37 = !DILocation(line: 14, column: 17, scope: !13, atomGroup: 6, atomRank: 1)
!38 = !DILocation(line: 15, column: 17, scope: !13, atomGroup: 7, atomRank: 2)
!39 = !DILocation(line: 15, column: 7, scope: !13)
!40 = !DILocation(line: 17, column: 22, scope: !13)
!41 = !DILocation(line: 17, column: 11, scope: !13, atomGroup: 8, atomRank: 2)
!42 = !DILocation(line: 13, column: 30, scope: !13, atomGroup: 9, atomRank: 2)
!43 = !DILocation(line: 13, column: 3, scope: !13, atomGroup: 5, atomRank: 1)
!44 = distinct !{!44, !21, !45, !46, !47}
!45 = !DILocation(line: 18, column: 3, scope: !13)
!46 = !{!"llvm.loop.mustprogress"}
!47 = !{!"llvm.loop.unroll.disable"}
!48 = !DISubprogram(name: "fprintf", scope: !49, file: !49, line: 350, type: !14, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!49 = !DIFile(filename: "/usr/include/stdio.h", directory: "", checksumkind: CSK_MD5, checksum: "b5a90985555f47bfb88eff5a8f0f5b72")
!50 = !DISubprogram(name: "fflush", scope: !49, file: !49, line: 230, type: !14, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
