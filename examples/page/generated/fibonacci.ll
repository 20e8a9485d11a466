; ModuleID = '<stdin>'
source_filename = "fibonacci.cpp"
target datalayout = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
target triple = "wasm32-unknown-wasi"

%struct.Generator = type { %"struct.std::__2::coroutine_handle" }
%"struct.std::__2::coroutine_handle" = type { ptr }
%"struct.Generator::promise_type" = type { i32 }
%"struct.std::__2::suspend_always" = type { i8 }

@.str = private unnamed_addr constant [4 x i8] c"%d\0A\00", align 1

@__main_void = hidden alias i32 (), ptr @main

; Function Attrs: mustprogress nounwind presplitcoroutine
define hidden void @_Z9fibonaccii(ptr dead_on_unwind writable sret(%struct.Generator) align 4 %agg.result, i32 noundef %limit) #0 {
entry:
  %__promise = alloca %"struct.Generator::promise_type", align 4
  %ref.tmp = alloca %"struct.std::__2::suspend_always", align 1
  %ref.tmp3 = alloca %"struct.std::__2::suspend_always", align 1
  %ref.tmp12 = alloca %"struct.std::__2::suspend_always", align 1
  %0 = call token @llvm.coro.id(i32 16, ptr nonnull %__promise, ptr nonnull @_Z9fibonaccii, ptr null)
  %1 = call i1 @llvm.coro.alloc(token %0)
  br i1 %1, label %coro.alloc, label %init.suspend

coro.alloc:                                       ; preds = %entry
  %2 = tail call i32 @llvm.coro.size.i32()
  %call = call noalias noundef nonnull ptr @_Znwm(i32 noundef %2) #13
  br label %init.suspend

init.suspend:                                     ; preds = %entry, %coro.alloc
  %3 = phi ptr [ null, %entry ], [ %call, %coro.alloc ]
  %4 = call ptr @llvm.coro.begin(token %0, ptr %3) #14
  %promise.addr = call ptr @llvm.coro.promise(ptr %4, i32 4, i1 false) #14
  store i32 %limit, ptr %__promise, align 4, !tbaa !6
  %5 = getelementptr inbounds i8, ptr %promise.addr, i32 -8
  store ptr %5, ptr %agg.result, align 4, !alias.scope !8
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2
  %6 = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__init) #2
  %7 = call i8 @llvm.coro.suspend(token %6, i1 false)
  switch i8 %7, label %coro.ret [
    i8 0, label %init.ready
    i8 1, label %cleanup
  ]

init.ready:                                       ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2
  %cmp.not9 = icmp sgt i32 %limit, 0
  br i1 %cmp.not9, label %yield.suspend, label %final.suspend

cleanup:                                          ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2
  br label %cleanup18

yield.suspend:                                    ; preds = %init.ready, %yield.ready
  %b.011 = phi i32 [ %add, %yield.ready ], [ 1, %init.ready ]
  %a.010 = phi i32 [ %b.011, %yield.ready ], [ 0, %init.ready ]
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp3) #2
  store i32 %a.010, ptr %promise.addr, align 4, !tbaa !6
  %8 = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp3, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__yield) #2
  %9 = call i8 @llvm.coro.suspend(token %8, i1 false)
  switch i8 %9, label %coro.ret [
    i8 0, label %yield.ready
    i8 1, label %cleanup6
  ]

yield.ready:                                      ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp3) #2
  %add = add nsw i32 %b.011, %a.010
  %cmp.not = icmp slt i32 %b.011, %limit
  br i1 %cmp.not, label %yield.suspend, label %final.suspend, !llvm.loop !11

cleanup6:                                         ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp3) #2
  br label %cleanup18

final.suspend:                                    ; preds = %yield.ready, %init.ready
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp12) #2
  %10 = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp12, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__final) #2
  %11 = call i8 @llvm.coro.suspend(token %10, i1 true) #14
  %switch = icmp ult i8 %11, 2
  br i1 %switch, label %cleanup15, label %coro.ret

cleanup15:                                        ; preds = %final.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp12) #2
  br label %cleanup18

cleanup18:                                        ; preds = %cleanup6, %cleanup, %cleanup15
  %12 = call ptr @llvm.coro.free(token %0, ptr %4)
  %.not = icmp eq ptr %12, null
  br i1 %.not, label %coro.ret, label %coro.free

coro.free:                                        ; preds = %cleanup18
  %13 = tail call i32 @llvm.coro.size.i32()
  call void @_ZdlPvm(ptr noundef nonnull %12, i32 noundef %13) #2
  br label %coro.ret

coro.ret:                                         ; preds = %yield.suspend, %final.suspend, %cleanup18, %coro.free, %init.suspend
  call void @llvm.coro.end(ptr null, i1 false, token none) #14
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #1

; Function Attrs: nounwind
declare i1 @llvm.coro.alloc(token) #2

; Function Attrs: nobuiltin allocsize(0)
declare noundef nonnull ptr @_Znwm(i32 noundef) local_unnamed_addr #3

; Function Attrs: nofree nosync nounwind memory(none)
declare i32 @llvm.coro.size.i32() #4

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #5

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #6

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define internal void @_Z9fibonaccii.__await_suspend_wrapper__init(ptr noundef nonnull readnone captures(none) %0, ptr noundef readnone captures(none) %1) #7 {
entry:
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #5

declare void @llvm.coro.await.suspend.void(ptr, ptr, ptr)

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define internal void @_Z9fibonaccii.__await_suspend_wrapper__yield(ptr noundef nonnull readnone captures(none) %0, ptr noundef readnone captures(none) %1) #7 {
entry:
  ret void
}

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define internal void @_Z9fibonaccii.__await_suspend_wrapper__final(ptr noundef nonnull readnone captures(none) %0, ptr noundef readnone captures(none) %1) #7 {
entry:
  ret void
}

; Function Attrs: nobuiltin nounwind
declare void @_ZdlPvm(ptr noundef, i32 noundef) local_unnamed_addr #8

; Function Attrs: nofree nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #9

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #2

; Function Attrs: mustprogress norecurse nounwind
define hidden noundef i32 @main() #10 {
entry:
  %numbers = alloca %struct.Generator, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %numbers) #2
  call void @_Z9fibonaccii(ptr dead_on_unwind nonnull writable sret(%struct.Generator) align 4 %numbers, i32 noundef 100)
  %0 = load ptr, ptr %numbers, align 4, !tbaa !13
  %1 = call ptr @llvm.coro.subfn.addr(ptr %0, i8 0)
  call fastcc void %1(ptr %0) #2
  %2 = load ptr, ptr %numbers, align 4, !tbaa !13
  %3 = load ptr, ptr %2, align 4
  %.not1 = icmp eq ptr %3, null
  br i1 %.not1, label %for.cond.cleanup, label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %.lcssa = phi ptr [ %2, %entry ], [ %10, %for.body ]
  %4 = call ptr @llvm.coro.subfn.addr(ptr nonnull %.lcssa, i8 1)
  call fastcc void %4(ptr nonnull %.lcssa) #2
  call void @llvm.lifetime.end.p0(ptr nonnull %numbers) #2
  ret i32 0

for.body:                                         ; preds = %entry, %for.body
  %5 = phi ptr [ %10, %for.body ], [ %2, %entry ]
  %6 = getelementptr inbounds nuw i8, ptr %5, i32 8
  %7 = load i32, ptr %6, align 4, !tbaa !6
  %call2 = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %7)
  %8 = load ptr, ptr %numbers, align 4, !tbaa !13
  %9 = call ptr @llvm.coro.subfn.addr(ptr %8, i8 0)
  call fastcc void %9(ptr %8) #2
  %10 = load ptr, ptr %numbers, align 4, !tbaa !13
  %11 = load ptr, ptr %10, align 4
  %.not = icmp eq ptr %11, null
  br i1 %.not, label %for.cond.cleanup, label %for.body, !llvm.loop !16
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #11

; Function Attrs: nofree nosync nounwind memory(none)
declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare ptr @llvm.coro.subfn.addr(ptr readonly captures(none), i8) #12

attributes #0 = { mustprogress nounwind presplitcoroutine "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bulk-memory,+bulk-memory-opt,+call-indirect-overlong,+multivalue,+mutable-globals,+nontrapping-fptoint,+reference-types,+sign-ext" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #2 = { nounwind }
attributes #3 = { nobuiltin allocsize(0) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bulk-memory,+bulk-memory-opt,+call-indirect-overlong,+multivalue,+mutable-globals,+nontrapping-fptoint,+reference-types,+sign-ext" }
attributes #4 = { nofree nosync nounwind memory(none) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { nomerge nounwind }
attributes #7 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none) "sample-profile-suffix-elision-policy"="selected" }
attributes #8 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bulk-memory,+bulk-memory-opt,+call-indirect-overlong,+multivalue,+mutable-globals,+nontrapping-fptoint,+reference-types,+sign-ext" }
attributes #9 = { nofree nounwind memory(argmem: read) }
attributes #10 = { mustprogress norecurse nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bulk-memory,+bulk-memory-opt,+call-indirect-overlong,+multivalue,+mutable-globals,+nontrapping-fptoint,+reference-types,+sign-ext" }
attributes #11 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+bulk-memory,+bulk-memory-opt,+call-indirect-overlong,+multivalue,+mutable-globals,+nontrapping-fptoint,+reference-types,+sign-ext" }
attributes #12 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #13 = { nounwind allocsize(0) }
attributes #14 = { noduplicate }

!llvm.module.flags = !{!0}
!llvm.ident = !{!1}
!llvm.errno.tbaa = !{!2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C++ TBAA"}
!6 = !{!7, !3, i64 0}
!7 = !{!"_ZTSN9Generator12promise_typeE", !3, i64 0}
!8 = !{!9}
!9 = distinct !{!9, !10, !"_ZN9Generator12promise_type17get_return_objectEv: %agg.result"}
!10 = distinct !{!10, !"_ZN9Generator12promise_type17get_return_objectEv"}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!14, !15, i64 0}
!14 = !{!"_ZTSNSt3__216coroutine_handleIN9Generator12promise_typeEEE", !15, i64 0}
!15 = !{!"any pointer", !4, i64 0}
!16 = distinct !{!16, !12}
