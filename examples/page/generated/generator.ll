; ModuleID = '<stdin>'
source_filename = "generator.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%"struct.Generator<long>::promise_type" = type { i64 }
%"struct.std::__n4861::suspend_always" = type { i8 }
%"struct.std::__n4861::coroutine_handle.0" = type { ptr }
%"struct.Generator<double>::promise_type" = type { double }
%"struct.std::__n4861::coroutine_handle.2" = type { ptr }

$_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE = comdat any

$_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv = comdat any

$_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv = comdat any

$_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv = comdat any

$_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv = comdat any

; Function Attrs: mustprogress nounwind presplitcoroutine uwtable
define dso_local ptr @_Z9fibonaccii(i32 noundef %count) #0 !dbg !205 {
entry:
  %__promise = alloca %"struct.Generator<long>::promise_type", align 8
  %ref.tmp = alloca %"struct.std::__n4861::suspend_always", align 1
  %ref.tmp4 = alloca %"struct.std::__n4861::suspend_always", align 1
  %ref.tmp16 = alloca %"struct.std::__n4861::suspend_always", align 1
    #dbg_value(i32 %count, !210, !DIExpression(), !226)
  %0 = call token @llvm.coro.id(i32 16, ptr nonnull %__promise, ptr nonnull @_Z9fibonaccii, ptr null), !dbg !227
  %1 = call i1 @llvm.coro.alloc(token %0), !dbg !227
  br i1 %1, label %coro.alloc, label %init.suspend, !dbg !227

coro.alloc:                                       ; preds = %entry
  %2 = tail call i64 @llvm.coro.size.i64(), !dbg !228
  %call = call noalias noundef nonnull ptr @_Znwm(i64 noundef %2) #13, !dbg !228
  br label %init.suspend, !dbg !227

init.suspend:                                     ; preds = %entry, %coro.alloc
  %3 = phi ptr [ null, %entry ], [ %call, %coro.alloc ], !dbg !227
  %4 = call ptr @llvm.coro.begin(token %0, ptr %3) #14, !dbg !227
  %promise.addr = call ptr @llvm.coro.promise(ptr %4, i32 8, i1 false) #14, !dbg !229
    #dbg_value(i32 %count, !210, !DIExpression(), !226)
    #dbg_declare(ptr %__promise, !211, !DIExpression(), !226)
  %conv = sext i32 %count to i64, !dbg !228
  store i64 %conv, ptr %__promise, align 8, !dbg !228, !tbaa !230
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !228
  %5 = call token @llvm.coro.save(ptr null), !dbg !228
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__init) #2, !dbg !228
  %6 = call i8 @llvm.coro.suspend(token %5, i1 false), !dbg !228
  switch i8 %6, label %coro.ret [
    i8 0, label %init.ready
    i8 1, label %cleanup
  ], !dbg !228

init.ready:                                       ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !228
    #dbg_value(i64 0, !218, !DIExpression(), !233)
    #dbg_value(i64 1, !220, !DIExpression(), !233)
    #dbg_value(i32 0, !221, !DIExpression(), !234)
  %cmp.not10 = icmp sgt i32 %count, 0, !dbg !235
  br i1 %cmp.not10, label %yield.suspend, label %final.suspend, !dbg !236

cleanup:                                          ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !228
  br label %cleanup22

yield.suspend:                                    ; preds = %init.ready, %yield.ready
  %a.013 = phi i64 [ %b.011, %yield.ready ], [ 0, %init.ready ]
  %i.012 = phi i32 [ %inc, %yield.ready ], [ 0, %init.ready ]
  %b.011 = phi i64 [ %add, %yield.ready ], [ 1, %init.ready ]
    #dbg_value(i64 %a.013, !218, !DIExpression(), !233)
    #dbg_value(i32 %i.012, !221, !DIExpression(), !234)
    #dbg_value(i64 %b.011, !220, !DIExpression(), !233)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp4) #2, !dbg !237
    #dbg_value(ptr %promise.addr, !238, !DIExpression(), !242)
    #dbg_value(i64 %a.013, !241, !DIExpression(), !242)
  store i64 %a.013, ptr %promise.addr, align 8, !dbg !244, !tbaa !230
  %7 = call token @llvm.coro.save(ptr null), !dbg !237
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp4, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__yield) #2, !dbg !237
  %8 = call i8 @llvm.coro.suspend(token %7, i1 false), !dbg !237
  switch i8 %8, label %coro.ret [
    i8 0, label %yield.ready
    i8 1, label %cleanup7
  ], !dbg !237

yield.ready:                                      ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp4) #2, !dbg !237
  %add = add nsw i64 %a.013, %b.011, !dbg !245
    #dbg_value(i64 %add, !223, !DIExpression(), !246)
    #dbg_value(i64 %b.011, !218, !DIExpression(), !233)
    #dbg_value(i64 %add, !220, !DIExpression(), !233)
  %inc = add nuw nsw i32 %i.012, 1, !dbg !247
    #dbg_value(i32 %inc, !221, !DIExpression(), !234)
  %exitcond.not = icmp eq i32 %inc, %count, !dbg !235
  br i1 %exitcond.not, label %final.suspend, label %yield.suspend, !dbg !236, !llvm.loop !248

cleanup7:                                         ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp4) #2, !dbg !237
  br label %cleanup22

final.suspend:                                    ; preds = %yield.ready, %init.ready
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp16) #2, !dbg !228
  %9 = call token @llvm.coro.save(ptr null), !dbg !228
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp16, ptr %4, ptr nonnull @_Z9fibonaccii.__await_suspend_wrapper__final) #2, !dbg !228
  %10 = call i8 @llvm.coro.suspend(token %9, i1 true) #14, !dbg !228
  %switch = icmp ult i8 %10, 2, !dbg !228
  br i1 %switch, label %cleanup19, label %coro.ret, !dbg !228

cleanup19:                                        ; preds = %final.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp16) #2, !dbg !228
  br label %cleanup22

cleanup22:                                        ; preds = %cleanup7, %cleanup, %cleanup19
  %11 = call ptr @llvm.coro.free(token %0, ptr %4), !dbg !228
  %.not = icmp eq ptr %11, null, !dbg !228
  br i1 %.not, label %coro.ret, label %coro.free, !dbg !228

coro.free:                                        ; preds = %cleanup22
  %12 = tail call i64 @llvm.coro.size.i64(), !dbg !228
  call void @_ZdlPvm(ptr noundef nonnull %11, i64 noundef %12) #2, !dbg !228
  br label %coro.ret, !dbg !228

coro.ret:                                         ; preds = %yield.suspend, %final.suspend, %cleanup22, %coro.free, %init.suspend
  call void @llvm.coro.end(ptr null, i1 false, token none) #14, !dbg !228
  ret ptr %promise.addr, !dbg !228
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #1

; Function Attrs: nounwind
declare i1 @llvm.coro.alloc(token) #2

; Function Attrs: nobuiltin allocsize(0)
declare !dbg !251 noundef nonnull ptr @_Znwm(i64 noundef) local_unnamed_addr #3

; Function Attrs: nofree nosync nounwind memory(none)
declare i64 @llvm.coro.size.i64() #4

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #5

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #6

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z9fibonaccii.__await_suspend_wrapper__init(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !255 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !258, !DIExpression(), !260)
    #dbg_value(ptr %1, !259, !DIExpression(), !260)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !261
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !261
  store ptr %call, ptr %ref.tmp, align 8, !dbg !261
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !261
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !261
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !261
  ret void, !dbg !262
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %this, ptr %.coerce) local_unnamed_addr #8 comdat align 2 !dbg !263 {
entry:
    #dbg_value(ptr %.coerce, !267, !DIExpression(), !268)
    #dbg_value(ptr %this, !265, !DIExpression(), !268)
  ret void, !dbg !269
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv(ptr noundef %__a) local_unnamed_addr #8 comdat align 2 !dbg !270 {
entry:
    #dbg_value(ptr %__a, !272, !DIExpression(), !274)
    #dbg_value(ptr null, !273, !DIExpression(), !274)
    #dbg_value(ptr %__a, !273, !DIExpression(), !274)
  ret ptr %__a, !dbg !275
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %this) local_unnamed_addr #8 comdat align 2 !dbg !276 {
entry:
    #dbg_value(ptr %this, !278, !DIExpression(), !280)
    #dbg_value(ptr %this, !281, !DIExpression(), !284)
  %0 = load ptr, ptr %this, align 8, !dbg !286, !tbaa !287
  ret ptr %0, !dbg !290
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #5

declare void @llvm.coro.await.suspend.void(ptr, ptr, ptr)

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z9fibonaccii.__await_suspend_wrapper__yield(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !291 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !293, !DIExpression(), !295)
    #dbg_value(ptr %1, !294, !DIExpression(), !295)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !296
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !296
  store ptr %call, ptr %ref.tmp, align 8, !dbg !296
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !296
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !296
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !296
  ret void, !dbg !297
}

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z9fibonaccii.__await_suspend_wrapper__final(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !298 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !300, !DIExpression(), !302)
    #dbg_value(ptr %1, !301, !DIExpression(), !302)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !303
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !303
  store ptr %call, ptr %ref.tmp, align 8, !dbg !303
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !303
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !303
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !303
  ret void, !dbg !304
}

; Function Attrs: nobuiltin nounwind
declare !dbg !305 void @_ZdlPvm(ptr noundef, i64 noundef) local_unnamed_addr #9

; Function Attrs: nofree nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #10

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #2

; Function Attrs: mustprogress nounwind presplitcoroutine uwtable
define dso_local ptr @_Z6smoothPKdi(ptr noundef %samples, i32 noundef %count) #0 !dbg !308 {
entry:
  %__promise = alloca %"struct.Generator<double>::promise_type", align 8
  %ref.tmp = alloca %"struct.std::__n4861::suspend_always", align 1
  %window = alloca [4 x double], align 16
  %ref.tmp7 = alloca %"struct.std::__n4861::suspend_always", align 1
  %ref.tmp24 = alloca %"struct.std::__n4861::suspend_always", align 1
    #dbg_value(ptr %samples, !314, !DIExpression(), !328)
    #dbg_value(i32 %count, !315, !DIExpression(), !328)
  %0 = call token @llvm.coro.id(i32 16, ptr nonnull %__promise, ptr nonnull @_Z6smoothPKdi, ptr null), !dbg !329
  %1 = call i1 @llvm.coro.alloc(token %0), !dbg !329
  br i1 %1, label %coro.alloc, label %init.suspend, !dbg !329

coro.alloc:                                       ; preds = %entry
  %2 = tail call i64 @llvm.coro.size.i64(), !dbg !330
  %call = call noalias noundef nonnull ptr @_Znwm(i64 noundef %2) #13, !dbg !330
  br label %init.suspend, !dbg !329

init.suspend:                                     ; preds = %entry, %coro.alloc
  %3 = phi ptr [ null, %entry ], [ %call, %coro.alloc ], !dbg !329
  %4 = call ptr @llvm.coro.begin(token %0, ptr %3) #14, !dbg !329
  %promise.addr = call ptr @llvm.coro.promise(ptr %4, i32 8, i1 false) #14, !dbg !331
    #dbg_value(ptr %samples, !314, !DIExpression(), !328)
    #dbg_value(i32 %count, !315, !DIExpression(), !328)
    #dbg_declare(ptr %__promise, !316, !DIExpression(), !328)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !330
  %5 = call token @llvm.coro.save(ptr null), !dbg !330
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp, ptr %4, ptr nonnull @_Z6smoothPKdi.__await_suspend_wrapper__init) #2, !dbg !330
  %6 = call i8 @llvm.coro.suspend(token %5, i1 false), !dbg !330
  switch i8 %6, label %coro.ret [
    i8 0, label %init.ready
    i8 1, label %cleanup
  ], !dbg !330

init.ready:                                       ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !330
  call void @llvm.lifetime.start.p0(ptr nonnull %window) #2, !dbg !332
    #dbg_declare(ptr %window, !321, !DIExpression(), !333)
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(32) %window, i8 0, i64 32, i1 false), !dbg !333
    #dbg_value(i32 0, !326, !DIExpression(), !334)
  %cmp.not9 = icmp sgt i32 %count, 0, !dbg !335
  br i1 %cmp.not9, label %yield.suspend.lr.ph, label %final.suspend, !dbg !337

yield.suspend.lr.ph:                              ; preds = %init.ready
  %arrayidx9 = getelementptr inbounds nuw i8, ptr %window, i64 8
  %arrayidx10 = getelementptr inbounds nuw i8, ptr %window, i64 16
  %arrayidx12 = getelementptr inbounds nuw i8, ptr %window, i64 24
  %wide.trip.count = zext nneg i32 %count to i64, !dbg !335
  br label %yield.suspend, !dbg !337

cleanup:                                          ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !330
  br label %cleanup30

yield.suspend:                                    ; preds = %yield.suspend.lr.ph, %yield.ready
  %indvars.iv = phi i64 [ 0, %yield.suspend.lr.ph ], [ %indvars.iv.next, %yield.ready ]
    #dbg_value(i64 %indvars.iv, !326, !DIExpression(), !334)
  %arrayidx = getelementptr inbounds nuw double, ptr %samples, i64 %indvars.iv, !dbg !338
  %7 = load double, ptr %arrayidx, align 8, !dbg !338, !tbaa !340
  %rem = and i64 %indvars.iv, 3, !dbg !342
  %arrayidx6 = getelementptr inbounds nuw double, ptr %window, i64 %rem, !dbg !343
  store double %7, ptr %arrayidx6, align 8, !dbg !344, !tbaa !340
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp7) #2, !dbg !345
  %8 = load double, ptr %window, align 16, !dbg !346, !tbaa !340
  %9 = load double, ptr %arrayidx9, align 8, !dbg !347, !tbaa !340
  %add = fadd double %8, %9, !dbg !348
  %10 = load double, ptr %arrayidx10, align 16, !dbg !349, !tbaa !340
  %add11 = fadd double %add, %10, !dbg !350
  %11 = load double, ptr %arrayidx12, align 8, !dbg !351, !tbaa !340
  %add13 = fadd double %add11, %11, !dbg !352
  %div = fmul double %add13, 2.500000e-01, !dbg !353
    #dbg_value(ptr %promise.addr, !354, !DIExpression(), !358)
    #dbg_value(double %div, !357, !DIExpression(), !358)
  store double %div, ptr %promise.addr, align 8, !dbg !360, !tbaa !361
  %12 = call token @llvm.coro.save(ptr null), !dbg !345
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp7, ptr %4, ptr nonnull @_Z6smoothPKdi.__await_suspend_wrapper__yield) #2, !dbg !345
  %13 = call i8 @llvm.coro.suspend(token %12, i1 false), !dbg !345
  switch i8 %13, label %coro.ret [
    i8 0, label %yield.ready
    i8 1, label %cleanup16
  ], !dbg !345

yield.ready:                                      ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp7) #2, !dbg !345
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1, !dbg !363
    #dbg_value(i64 %indvars.iv.next, !326, !DIExpression(), !334)
  %exitcond.not = icmp eq i64 %indvars.iv.next, %wide.trip.count, !dbg !335
  br i1 %exitcond.not, label %final.suspend, label %yield.suspend, !dbg !337, !llvm.loop !364

cleanup16:                                        ; preds = %yield.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp7) #2, !dbg !345
  call void @llvm.lifetime.end.p0(ptr nonnull %window) #2, !dbg !366
  br label %cleanup30

final.suspend:                                    ; preds = %yield.ready, %init.ready
  call void @llvm.lifetime.end.p0(ptr nonnull %window) #2, !dbg !366
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp24) #2, !dbg !330
  %14 = call token @llvm.coro.save(ptr null), !dbg !330
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp24, ptr %4, ptr nonnull @_Z6smoothPKdi.__await_suspend_wrapper__final) #2, !dbg !330
  %15 = call i8 @llvm.coro.suspend(token %14, i1 true) #14, !dbg !330
  %switch = icmp ult i8 %15, 2, !dbg !330
  br i1 %switch, label %cleanup27, label %coro.ret, !dbg !330

cleanup27:                                        ; preds = %final.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp24) #2, !dbg !330
  br label %cleanup30

cleanup30:                                        ; preds = %cleanup16, %cleanup, %cleanup27
  %16 = call ptr @llvm.coro.free(token %0, ptr %4), !dbg !330
  %.not = icmp eq ptr %16, null, !dbg !330
  br i1 %.not, label %coro.ret, label %coro.free, !dbg !330

coro.free:                                        ; preds = %cleanup30
  %17 = tail call i64 @llvm.coro.size.i64(), !dbg !330
  call void @_ZdlPvm(ptr noundef nonnull %16, i64 noundef %17) #2, !dbg !330
  br label %coro.ret, !dbg !330

coro.ret:                                         ; preds = %yield.suspend, %final.suspend, %cleanup30, %coro.free, %init.suspend
  call void @llvm.coro.end(ptr null, i1 false, token none) #14, !dbg !330
  ret ptr %promise.addr, !dbg !330
}

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z6smoothPKdi.__await_suspend_wrapper__init(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !367 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.2", align 8
    #dbg_value(ptr %0, !369, !DIExpression(), !371)
    #dbg_value(ptr %1, !370, !DIExpression(), !371)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !372
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !372
  store ptr %call, ptr %ref.tmp, align 8, !dbg !372
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !372
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !372
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !372
  ret void, !dbg !373
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv(ptr noundef %__a) local_unnamed_addr #8 comdat align 2 !dbg !374 {
entry:
    #dbg_value(ptr %__a, !376, !DIExpression(), !378)
    #dbg_value(ptr null, !377, !DIExpression(), !378)
    #dbg_value(ptr %__a, !377, !DIExpression(), !378)
  ret ptr %__a, !dbg !379
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %this) local_unnamed_addr #8 comdat align 2 !dbg !380 {
entry:
    #dbg_value(ptr %this, !382, !DIExpression(), !384)
    #dbg_value(ptr %this, !385, !DIExpression(), !388)
  %0 = load ptr, ptr %this, align 8, !dbg !390, !tbaa !391
  ret ptr %0, !dbg !393
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #11

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z6smoothPKdi.__await_suspend_wrapper__yield(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !394 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.2", align 8
    #dbg_value(ptr %0, !396, !DIExpression(), !398)
    #dbg_value(ptr %1, !397, !DIExpression(), !398)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !399
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !399
  store ptr %call, ptr %ref.tmp, align 8, !dbg !399
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !399
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !399
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !399
  ret void, !dbg !400
}

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z6smoothPKdi.__await_suspend_wrapper__final(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !401 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.2", align 8
    #dbg_value(ptr %0, !403, !DIExpression(), !405)
    #dbg_value(ptr %1, !404, !DIExpression(), !405)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !406
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !406
  store ptr %call, ptr %ref.tmp, align 8, !dbg !406
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !406
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !406
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !406
  ret void, !dbg !407
}

; Function Attrs: nounwind memory(none)
declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #12

attributes #0 = { mustprogress nounwind presplitcoroutine uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #2 = { nounwind }
attributes #3 = { nobuiltin allocsize(0) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree nosync nounwind memory(none) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { nomerge nounwind }
attributes #7 = { alwaysinline mustprogress nounwind "min-legal-vector-width"="0" "sample-profile-suffix-elision-policy"="selected" }
attributes #8 = { mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #10 = { nofree nounwind memory(argmem: read) }
attributes #11 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #12 = { nounwind memory(none) }
attributes #13 = { nounwind allocsize(0) }
attributes #14 = { noduplicate }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!194, !195, !196, !197, !198, !199}
!llvm.ident = !{!200}
!llvm.errno.tbaa = !{!201}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !2, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "generator.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "a2b517b269266100ae699a9edae7aafd")
!2 = !{!3, !44, !126}
!3 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "coroutine_handle<void>", scope: !5, file: !4, line: 96, size: 64, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !7, templateParams: !42, identifier: "_ZTSNSt7__n486116coroutine_handleIvEE")
!4 = !DIFile(filename: "/usr/lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/coroutine", directory: "")
!5 = !DINamespace(name: "__n4861", scope: !6, exportSymbols: true)
!6 = !DINamespace(name: "std", scope: null)
!7 = !{!8, !10, !14, !20, !24, !29, !32, !36, !37, !40, !41}
!8 = !DIDerivedType(tag: DW_TAG_member, name: "_M_fr_ptr", scope: !3, file: !4, line: 140, baseType: !9, size: 64, flags: DIFlagProtected)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!10 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIvEC4Ev", scope: !3, file: !4, line: 100, type: !11, scopeLine: 100, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!11 = !DISubroutineType(types: !12)
!12 = !{null, !13}
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !3, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!14 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIvEC4EDn", scope: !3, file: !4, line: 102, type: !15, scopeLine: 102, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!15 = !DISubroutineType(types: !16)
!16 = !{null, !13, !17}
!17 = !DIDerivedType(tag: DW_TAG_typedef, name: "nullptr_t", scope: !6, file: !18, line: 302, baseType: !19)
!18 = !DIFile(filename: "/usr/lib/gcc/x86_64-linux-gnu/12/../../../../include/x86_64-linux-gnu/c++/12/bits/c++config.h", directory: "", checksumkind: CSK_MD5, checksum: "abdf1e7c43540a32b508ae209704da66")
!19 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "decltype(nullptr)")
!20 = !DISubprogram(name: "operator=", linkageName: "_ZNSt7__n486116coroutine_handleIvEaSEDn", scope: !3, file: !4, line: 106, type: !21, scopeLine: 106, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!21 = !DISubroutineType(types: !22)
!22 = !{!23, !13, !17}
!23 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !3, size: 64)
!24 = !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIvE7addressEv", scope: !3, file: !4, line: 114, type: !25, scopeLine: 114, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!25 = !DISubroutineType(types: !26)
!26 = !{!9, !27}
!27 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !28, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!28 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !3)
!29 = !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIvE12from_addressEPv", scope: !3, file: !4, line: 116, type: !30, scopeLine: 116, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!30 = !DISubroutineType(types: !31)
!31 = !{!3, !9}
!32 = !DISubprogram(name: "operator bool", linkageName: "_ZNKSt7__n486116coroutine_handleIvEcvbEv", scope: !3, file: !4, line: 125, type: !33, scopeLine: 125, flags: DIFlagExplicit | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!33 = !DISubroutineType(types: !34)
!34 = !{!35, !27}
!35 = !DIBasicType(name: "bool", size: 8, encoding: DW_ATE_boolean)
!36 = !DISubprogram(name: "done", linkageName: "_ZNKSt7__n486116coroutine_handleIvE4doneEv", scope: !3, file: !4, line: 130, type: !33, scopeLine: 130, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!37 = !DISubprogram(name: "operator()", linkageName: "_ZNKSt7__n486116coroutine_handleIvEclEv", scope: !3, file: !4, line: 133, type: !38, scopeLine: 133, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!38 = !DISubroutineType(types: !39)
!39 = !{null, !27}
!40 = !DISubprogram(name: "resume", linkageName: "_ZNKSt7__n486116coroutine_handleIvE6resumeEv", scope: !3, file: !4, line: 135, type: !38, scopeLine: 135, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!41 = !DISubprogram(name: "destroy", linkageName: "_ZNKSt7__n486116coroutine_handleIvE7destroyEv", scope: !3, file: !4, line: 137, type: !38, scopeLine: 137, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!42 = !{!43}
!43 = !DITemplateTypeParameter(name: "_Promise", type: null, defaulted: true)
!44 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "coroutine_handle<Generator<long>::promise_type>", scope: !5, file: !4, line: 195, size: 64, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !45, templateParams: !124, identifier: "_ZTSNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEE")
!45 = !{!46, !47, !51, !54, !97, !101, !106, !109, !112, !115, !116, !119, !120, !121}
!46 = !DIDerivedType(tag: DW_TAG_member, name: "_M_fr_ptr", scope: !44, file: !4, line: 257, baseType: !9, size: 64, flags: DIFlagPrivate)
!47 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEC4Ev", scope: !44, file: !4, line: 199, type: !48, scopeLine: 199, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!48 = !DISubroutineType(types: !49)
!49 = !{null, !50}
!50 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !44, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!51 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEC4EDn", scope: !44, file: !4, line: 201, type: !52, scopeLine: 201, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!52 = !DISubroutineType(types: !53)
!53 = !{null, !50, !17}
!54 = !DISubprogram(name: "from_promise", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_promiseERS3_", scope: !44, file: !4, line: 204, type: !55, scopeLine: 204, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!55 = !DISubroutineType(types: !56)
!56 = !{!44, !57}
!57 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !58, size: 64)
!58 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "promise_type", scope: !60, file: !59, line: 40, size: 64, flags: DIFlagTypePassByValue, elements: !67, identifier: "_ZTSN9GeneratorIlE12promise_typeE")
!59 = !DIFile(filename: "./task.h", directory: ".", checksumkind: CSK_MD5, checksum: "d6371f6a25b4a3178c88313cdb50563d")
!60 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Generator<long>", file: !59, line: 39, size: 64, flags: DIFlagTypePassByValue, elements: !61, templateParams: !64, identifier: "_ZTS9GeneratorIlE")
!61 = !{!62}
!62 = !DIDerivedType(tag: DW_TAG_member, name: "promise", scope: !60, file: !59, line: 49, baseType: !63, size: 64)
!63 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !58, size: 64)
!64 = !{!65}
!65 = !DITemplateTypeParameter(name: "T", type: !66)
!66 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!67 = !{!68, !69, !73, !89, !90, !93, !96}
!68 = !DIDerivedType(tag: DW_TAG_member, name: "value", scope: !58, file: !59, line: 41, baseType: !66, size: 64)
!69 = !DISubprogram(name: "get_return_object", linkageName: "_ZN9GeneratorIlE12promise_type17get_return_objectEv", scope: !58, file: !59, line: 42, type: !70, scopeLine: 42, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!70 = !DISubroutineType(types: !71)
!71 = !{!60, !72}
!72 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !58, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!73 = !DISubprogram(name: "initial_suspend", linkageName: "_ZN9GeneratorIlE12promise_type15initial_suspendEv", scope: !58, file: !59, line: 43, type: !74, scopeLine: 43, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!74 = !DISubroutineType(types: !75)
!75 = !{!76, !72}
!76 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "suspend_always", scope: !5, file: !4, line: 326, size: 8, flags: DIFlagTypePassByValue, elements: !77, identifier: "_ZTSNSt7__n486114suspend_alwaysE")
!77 = !{!78, !83, !86}
!78 = !DISubprogram(name: "await_ready", linkageName: "_ZNKSt7__n486114suspend_always11await_readyEv", scope: !76, file: !4, line: 328, type: !79, scopeLine: 328, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!79 = !DISubroutineType(types: !80)
!80 = !{!35, !81}
!81 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !82, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!82 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !76)
!83 = !DISubprogram(name: "await_suspend", linkageName: "_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE", scope: !76, file: !4, line: 330, type: !84, scopeLine: 330, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!84 = !DISubroutineType(types: !85)
!85 = !{null, !81, !3}
!86 = !DISubprogram(name: "await_resume", linkageName: "_ZNKSt7__n486114suspend_always12await_resumeEv", scope: !76, file: !4, line: 332, type: !87, scopeLine: 332, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!87 = !DISubroutineType(types: !88)
!88 = !{null, !81}
!89 = !DISubprogram(name: "final_suspend", linkageName: "_ZN9GeneratorIlE12promise_type13final_suspendEv", scope: !58, file: !59, line: 44, type: !74, scopeLine: 44, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!90 = !DISubprogram(name: "yield_value", linkageName: "_ZN9GeneratorIlE12promise_type11yield_valueEl", scope: !58, file: !59, line: 45, type: !91, scopeLine: 45, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!91 = !DISubroutineType(types: !92)
!92 = !{!76, !72, !66}
!93 = !DISubprogram(name: "return_void", linkageName: "_ZN9GeneratorIlE12promise_type11return_voidEv", scope: !58, file: !59, line: 46, type: !94, scopeLine: 46, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!94 = !DISubroutineType(types: !95)
!95 = !{null, !72}
!96 = !DISubprogram(name: "unhandled_exception", linkageName: "_ZN9GeneratorIlE12promise_type19unhandled_exceptionEv", scope: !58, file: !59, line: 47, type: !94, scopeLine: 47, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!97 = !DISubprogram(name: "operator=", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEaSEDn", scope: !44, file: !4, line: 212, type: !98, scopeLine: 212, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!98 = !DISubroutineType(types: !99)
!99 = !{!100, !50, !17}
!100 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !44, size: 64)
!101 = !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE7addressEv", scope: !44, file: !4, line: 220, type: !102, scopeLine: 220, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!102 = !DISubroutineType(types: !103)
!103 = !{!9, !104}
!104 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !105, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!105 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !44)
!106 = !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv", scope: !44, file: !4, line: 222, type: !107, scopeLine: 222, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!107 = !DISubroutineType(types: !108)
!108 = !{!44, !9}
!109 = !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv", scope: !44, file: !4, line: 230, type: !110, scopeLine: 230, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!110 = !DISubroutineType(types: !111)
!111 = !{!3, !104}
!112 = !DISubprogram(name: "operator bool", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvbEv", scope: !44, file: !4, line: 234, type: !113, scopeLine: 234, flags: DIFlagExplicit | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!113 = !DISubroutineType(types: !114)
!114 = !{!35, !104}
!115 = !DISubprogram(name: "done", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE4doneEv", scope: !44, file: !4, line: 239, type: !113, scopeLine: 239, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!116 = !DISubprogram(name: "operator()", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEclEv", scope: !44, file: !4, line: 242, type: !117, scopeLine: 242, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!117 = !DISubroutineType(types: !118)
!118 = !{null, !104}
!119 = !DISubprogram(name: "resume", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE6resumeEv", scope: !44, file: !4, line: 244, type: !117, scopeLine: 244, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!120 = !DISubprogram(name: "destroy", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE7destroyEv", scope: !44, file: !4, line: 246, type: !117, scopeLine: 246, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!121 = !DISubprogram(name: "promise", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE7promiseEv", scope: !44, file: !4, line: 249, type: !122, scopeLine: 249, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!122 = !DISubroutineType(types: !123)
!123 = !{!57, !104}
!124 = !{!125}
!125 = !DITemplateTypeParameter(name: "_Promise", type: !58)
!126 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "coroutine_handle<Generator<double>::promise_type>", scope: !5, file: !4, line: 195, size: 64, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !127, templateParams: !192, identifier: "_ZTSNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEE")
!127 = !{!128, !129, !133, !136, !165, !169, !174, !177, !180, !183, !184, !187, !188, !189}
!128 = !DIDerivedType(tag: DW_TAG_member, name: "_M_fr_ptr", scope: !126, file: !4, line: 257, baseType: !9, size: 64, flags: DIFlagPrivate)
!129 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEC4Ev", scope: !126, file: !4, line: 199, type: !130, scopeLine: 199, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!130 = !DISubroutineType(types: !131)
!131 = !{null, !132}
!132 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !126, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!133 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEC4EDn", scope: !126, file: !4, line: 201, type: !134, scopeLine: 201, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!134 = !DISubroutineType(types: !135)
!135 = !{null, !132, !17}
!136 = !DISubprogram(name: "from_promise", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_promiseERS3_", scope: !126, file: !4, line: 204, type: !137, scopeLine: 204, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!137 = !DISubroutineType(types: !138)
!138 = !{!126, !139}
!139 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !140, size: 64)
!140 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "promise_type", scope: !141, file: !59, line: 40, size: 64, flags: DIFlagTypePassByValue, elements: !148, identifier: "_ZTSN9GeneratorIdE12promise_typeE")
!141 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Generator<double>", file: !59, line: 39, size: 64, flags: DIFlagTypePassByValue, elements: !142, templateParams: !145, identifier: "_ZTS9GeneratorIdE")
!142 = !{!143}
!143 = !DIDerivedType(tag: DW_TAG_member, name: "promise", scope: !141, file: !59, line: 49, baseType: !144, size: 64)
!144 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !140, size: 64)
!145 = !{!146}
!146 = !DITemplateTypeParameter(name: "T", type: !147)
!147 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!148 = !{!149, !150, !154, !157, !158, !161, !164}
!149 = !DIDerivedType(tag: DW_TAG_member, name: "value", scope: !140, file: !59, line: 41, baseType: !147, size: 64)
!150 = !DISubprogram(name: "get_return_object", linkageName: "_ZN9GeneratorIdE12promise_type17get_return_objectEv", scope: !140, file: !59, line: 42, type: !151, scopeLine: 42, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!151 = !DISubroutineType(types: !152)
!152 = !{!141, !153}
!153 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !140, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!154 = !DISubprogram(name: "initial_suspend", linkageName: "_ZN9GeneratorIdE12promise_type15initial_suspendEv", scope: !140, file: !59, line: 43, type: !155, scopeLine: 43, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!155 = !DISubroutineType(types: !156)
!156 = !{!76, !153}
!157 = !DISubprogram(name: "final_suspend", linkageName: "_ZN9GeneratorIdE12promise_type13final_suspendEv", scope: !140, file: !59, line: 44, type: !155, scopeLine: 44, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!158 = !DISubprogram(name: "yield_value", linkageName: "_ZN9GeneratorIdE12promise_type11yield_valueEd", scope: !140, file: !59, line: 45, type: !159, scopeLine: 45, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!159 = !DISubroutineType(types: !160)
!160 = !{!76, !153, !147}
!161 = !DISubprogram(name: "return_void", linkageName: "_ZN9GeneratorIdE12promise_type11return_voidEv", scope: !140, file: !59, line: 46, type: !162, scopeLine: 46, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!162 = !DISubroutineType(types: !163)
!163 = !{null, !153}
!164 = !DISubprogram(name: "unhandled_exception", linkageName: "_ZN9GeneratorIdE12promise_type19unhandled_exceptionEv", scope: !140, file: !59, line: 47, type: !162, scopeLine: 47, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!165 = !DISubprogram(name: "operator=", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEaSEDn", scope: !126, file: !4, line: 212, type: !166, scopeLine: 212, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!166 = !DISubroutineType(types: !167)
!167 = !{!168, !132, !17}
!168 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !126, size: 64)
!169 = !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE7addressEv", scope: !126, file: !4, line: 220, type: !170, scopeLine: 220, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!170 = !DISubroutineType(types: !171)
!171 = !{!9, !172}
!172 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !173, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!173 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !126)
!174 = !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv", scope: !126, file: !4, line: 222, type: !175, scopeLine: 222, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!175 = !DISubroutineType(types: !176)
!176 = !{!126, !9}
!177 = !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv", scope: !126, file: !4, line: 230, type: !178, scopeLine: 230, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!178 = !DISubroutineType(types: !179)
!179 = !{!3, !172}
!180 = !DISubprogram(name: "operator bool", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvbEv", scope: !126, file: !4, line: 234, type: !181, scopeLine: 234, flags: DIFlagExplicit | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!181 = !DISubroutineType(types: !182)
!182 = !{!35, !172}
!183 = !DISubprogram(name: "done", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE4doneEv", scope: !126, file: !4, line: 239, type: !181, scopeLine: 239, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!184 = !DISubprogram(name: "operator()", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEclEv", scope: !126, file: !4, line: 242, type: !185, scopeLine: 242, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!185 = !DISubroutineType(types: !186)
!186 = !{null, !172}
!187 = !DISubprogram(name: "resume", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE6resumeEv", scope: !126, file: !4, line: 244, type: !185, scopeLine: 244, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!188 = !DISubprogram(name: "destroy", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE7destroyEv", scope: !126, file: !4, line: 246, type: !185, scopeLine: 246, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!189 = !DISubprogram(name: "promise", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE7promiseEv", scope: !126, file: !4, line: 249, type: !190, scopeLine: 249, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!190 = !DISubroutineType(types: !191)
!191 = !{!139, !172}
!192 = !{!193}
!193 = !DITemplateTypeParameter(name: "_Promise", type: !140)
!194 = !{i32 7, !"Dwarf Version", i32 5}
!195 = !{i32 2, !"Debug Info Version", i32 3}
!196 = !{i32 1, !"wchar_size", i32 4}
!197 = !{i32 8, !"PIC Level", i32 2}
!198 = !{i32 7, !"PIE Level", i32 2}
!199 = !{i32 7, !"uwtable", i32 2}
!200 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!201 = !{!202, !202, i64 0}
!202 = !{!"int", !203, i64 0}
!203 = !{!"omnipotent char", !204, i64 0}
!204 = !{!"Simple C++ TBAA"}
!205 = distinct !DISubprogram(name: "fibonacci", linkageName: "_Z9fibonaccii", scope: !1, file: !1, line: 5, type: !206, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !209)
!206 = !DISubroutineType(types: !207)
!207 = !{!60, !208}
!208 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!209 = !{!210, !211, !218, !220, !221, !223}
!210 = !DILocalVariable(name: "count", arg: 1, scope: !205, file: !1, line: 5, type: !208)
!211 = !DILocalVariable(name: "__promise", scope: !205, type: !212, flags: DIFlagArtificial)
!212 = !DIDerivedType(tag: DW_TAG_typedef, name: "promise_type", scope: !213, file: !4, line: 84, baseType: !58)
!213 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__coroutine_traits_impl<Generator<long>, void>", scope: !5, file: !4, line: 78, size: 8, flags: DIFlagTypePassByValue, elements: !214, templateParams: !215, identifier: "_ZTSNSt7__n486123__coroutine_traits_implI9GeneratorIlEvEE")
!214 = !{}
!215 = !{!216, !217}
!216 = !DITemplateTypeParameter(name: "_Result", type: !60)
!217 = !DITemplateTypeParameter(type: null, defaulted: true)
!218 = !DILocalVariable(name: "a", scope: !219, file: !1, line: 6, type: !66)
!219 = distinct !DILexicalBlock(scope: !205, file: !1, line: 5, column: 38)
!220 = !DILocalVariable(name: "b", scope: !219, file: !1, line: 6, type: !66)
!221 = !DILocalVariable(name: "i", scope: !222, file: !1, line: 7, type: !208)
!222 = distinct !DILexicalBlock(scope: !219, file: !1, line: 7, column: 3)
!223 = !DILocalVariable(name: "next", scope: !224, file: !1, line: 9, type: !66)
!224 = distinct !DILexicalBlock(scope: !225, file: !1, line: 7, column: 35)
!225 = distinct !DILexicalBlock(scope: !222, file: !1, line: 7, column: 3)
!226 = !DILocation(line: 0, scope: !205)
!227 = !DILocation(line: 5, column: 38, scope: !205)
!228 = !DILocation(line: 5, column: 17, scope: !205)
!229 = !DILocation(line: 8, column: 5, scope: !205)
!230 = !{!231, !232, i64 0}
!231 = !{!"_ZTSN9GeneratorIlE12promise_typeE", !232, i64 0}
!232 = !{!"long", !203, i64 0}
!233 = !DILocation(line: 0, scope: !219)
!234 = !DILocation(line: 0, scope: !222)
!235 = !DILocation(line: 7, column: 21, scope: !225)
!236 = !DILocation(line: 7, column: 3, scope: !222)
!237 = !DILocation(line: 8, column: 5, scope: !224)
!238 = !DILocalVariable(name: "this", arg: 1, scope: !239, type: !63, flags: DIFlagArtificial | DIFlagObjectPointer)
!239 = distinct !DISubprogram(name: "yield_value", linkageName: "_ZN9GeneratorIlE12promise_type11yield_valueEl", scope: !58, file: !59, line: 45, type: !91, scopeLine: 45, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !90, retainedNodes: !240, keyInstructions: true)
!240 = !{!238, !241}
!241 = !DILocalVariable(name: "next", arg: 2, scope: !239, file: !59, line: 45, type: !66)
!242 = !DILocation(line: 0, scope: !239, inlinedAt: !243)
!243 = distinct !DILocation(line: 8, column: 5, scope: !224)
!244 = !DILocation(line: 45, column: 62, scope: !239, inlinedAt: !243, atomGroup: 1, atomRank: 1)
!245 = !DILocation(line: 9, column: 19, scope: !224)
!246 = !DILocation(line: 0, scope: !224)
!247 = !DILocation(line: 7, column: 31, scope: !225)
!248 = distinct !{!248, !236, !249, !250}
!249 = !DILocation(line: 12, column: 3, scope: !222)
!250 = !{!"llvm.loop.mustprogress"}
!251 = !DISubprogram(name: "operator new", linkageName: "_Znwm", scope: !1, file: !1, type: !252, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!252 = !DISubroutineType(types: !253)
!253 = !{!9, !254}
!254 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!255 = distinct !DISubprogram(linkageName: "_Z9fibonaccii.__await_suspend_wrapper__init", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !257, keyInstructions: true)
!256 = !DISubroutineType(types: !214)
!257 = !{!258, !259}
!258 = !DILocalVariable(arg: 1, scope: !255, type: !9, flags: DIFlagArtificial)
!259 = !DILocalVariable(arg: 2, scope: !255, type: !9, flags: DIFlagArtificial)
!260 = !DILocation(line: 0, scope: !255)
!261 = !DILocation(line: 5, column: 17, scope: !255)
!262 = !DILocation(line: 5, column: 17, scope: !255, atomGroup: 1, atomRank: 1)
!263 = distinct !DISubprogram(name: "await_suspend", linkageName: "_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE", scope: !76, file: !4, line: 330, type: !84, scopeLine: 330, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !83, retainedNodes: !264, keyInstructions: true)
!264 = !{!265, !267}
!265 = !DILocalVariable(name: "this", arg: 1, scope: !263, type: !266, flags: DIFlagArtificial | DIFlagObjectPointer)
!266 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !82, size: 64)
!267 = !DILocalVariable(arg: 2, scope: !263, file: !4, line: 330, type: !3)
!268 = !DILocation(line: 0, scope: !263)
!269 = !DILocation(line: 330, column: 70, scope: !263, atomGroup: 1, atomRank: 1)
!270 = distinct !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE12from_addressEPv", scope: !44, file: !4, line: 222, type: !107, scopeLine: 223, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !106, retainedNodes: !271, keyInstructions: true)
!271 = !{!272, !273}
!272 = !DILocalVariable(name: "__a", arg: 1, scope: !270, file: !4, line: 222, type: !9)
!273 = !DILocalVariable(name: "__self", scope: !270, file: !4, line: 224, type: !44)
!274 = !DILocation(line: 0, scope: !270)
!275 = !DILocation(line: 226, column: 2, scope: !270, atomGroup: 2, atomRank: 1)
!276 = distinct !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEcvNS0_IvEEEv", scope: !44, file: !4, line: 230, type: !110, scopeLine: 231, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !109, retainedNodes: !277, keyInstructions: true)
!277 = !{!278}
!278 = !DILocalVariable(name: "this", arg: 1, scope: !276, type: !279, flags: DIFlagArtificial | DIFlagObjectPointer)
!279 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !105, size: 64)
!280 = !DILocation(line: 0, scope: !276)
!281 = !DILocalVariable(name: "this", arg: 1, scope: !282, type: !279, flags: DIFlagArtificial | DIFlagObjectPointer)
!282 = distinct !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEE7addressEv", scope: !44, file: !4, line: 220, type: !102, scopeLine: 220, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !101, retainedNodes: !283, keyInstructions: true)
!283 = !{!281}
!284 = !DILocation(line: 0, scope: !282, inlinedAt: !285)
!285 = distinct !DILocation(line: 231, column: 49, scope: !276)
!286 = !DILocation(line: 220, column: 57, scope: !282, inlinedAt: !285, atomGroup: 1, atomRank: 2)
!287 = !{!288, !289, i64 0}
!288 = !{!"_ZTSNSt7__n486116coroutine_handleIN9GeneratorIlE12promise_typeEEE", !289, i64 0}
!289 = !{!"any pointer", !203, i64 0}
!290 = !DILocation(line: 231, column: 9, scope: !276, atomGroup: 1, atomRank: 1)
!291 = distinct !DISubprogram(linkageName: "_Z9fibonaccii.__await_suspend_wrapper__yield", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !292, keyInstructions: true)
!292 = !{!293, !294}
!293 = !DILocalVariable(arg: 1, scope: !291, type: !9, flags: DIFlagArtificial)
!294 = !DILocalVariable(arg: 2, scope: !291, type: !9, flags: DIFlagArtificial)
!295 = !DILocation(line: 0, scope: !291)
!296 = !DILocation(line: 8, column: 5, scope: !291)
!297 = !DILocation(line: 8, column: 5, scope: !291, atomGroup: 2, atomRank: 1)
!298 = distinct !DISubprogram(linkageName: "_Z9fibonaccii.__await_suspend_wrapper__final", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !299, keyInstructions: true)
!299 = !{!300, !301}
!300 = !DILocalVariable(arg: 1, scope: !298, type: !9, flags: DIFlagArtificial)
!301 = !DILocalVariable(arg: 2, scope: !298, type: !9, flags: DIFlagArtificial)
!302 = !DILocation(line: 0, scope: !298)
!303 = !DILocation(line: 5, column: 17, scope: !298)
!304 = !DILocation(line: 5, column: 17, scope: !298, atomGroup: 3, atomRank: 1)
!305 = !DISubprogram(name: "operator delete", linkageName: "_ZdlPvm", scope: !1, file: !1, type: !306, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!306 = !DISubroutineType(types: !307)
!307 = !{null, !9, !254}
!308 = distinct !DISubprogram(name: "smooth", linkageName: "_Z6smoothPKdi", scope: !1, file: !1, line: 15, type: !309, scopeLine: 15, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !313)
!309 = !DISubroutineType(types: !310)
!310 = !{!141, !311, !208}
!311 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !312, size: 64)
!312 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !147)
!313 = !{!314, !315, !316, !321, !326}
!314 = !DILocalVariable(name: "samples", arg: 1, scope: !308, file: !1, line: 15, type: !311)
!315 = !DILocalVariable(name: "count", arg: 2, scope: !308, file: !1, line: 15, type: !208)
!316 = !DILocalVariable(name: "__promise", scope: !308, type: !317, flags: DIFlagArtificial)
!317 = !DIDerivedType(tag: DW_TAG_typedef, name: "promise_type", scope: !318, file: !4, line: 84, baseType: !140)
!318 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__coroutine_traits_impl<Generator<double>, void>", scope: !5, file: !4, line: 78, size: 8, flags: DIFlagTypePassByValue, elements: !214, templateParams: !319, identifier: "_ZTSNSt7__n486123__coroutine_traits_implI9GeneratorIdEvEE")
!319 = !{!320, !217}
!320 = !DITemplateTypeParameter(name: "_Result", type: !141)
!321 = !DILocalVariable(name: "window", scope: !322, file: !1, line: 16, type: !323)
!322 = distinct !DILexicalBlock(scope: !308, file: !1, line: 15, column: 60)
!323 = !DICompositeType(tag: DW_TAG_array_type, baseType: !147, size: 256, elements: !324)
!324 = !{!325}
!325 = !DISubrange(count: 4)
!326 = !DILocalVariable(name: "i", scope: !327, file: !1, line: 17, type: !208)
!327 = distinct !DILexicalBlock(scope: !322, file: !1, line: 17, column: 3)
!328 = !DILocation(line: 0, scope: !308)
!329 = !DILocation(line: 15, column: 60, scope: !308)
!330 = !DILocation(line: 15, column: 19, scope: !308)
!331 = !DILocation(line: 19, column: 5, scope: !308)
!332 = !DILocation(line: 16, column: 3, scope: !322)
!333 = !DILocation(line: 16, column: 10, scope: !322)
!334 = !DILocation(line: 0, scope: !327)
!335 = !DILocation(line: 17, column: 21, scope: !336)
!336 = distinct !DILexicalBlock(scope: !327, file: !1, line: 17, column: 3)
!337 = !DILocation(line: 17, column: 3, scope: !327)
!338 = !DILocation(line: 18, column: 21, scope: !339)
!339 = distinct !DILexicalBlock(scope: !336, file: !1, line: 17, column: 35)
!340 = !{!341, !341, i64 0}
!341 = !{!"double", !203, i64 0}
!342 = !DILocation(line: 18, column: 14, scope: !339)
!343 = !DILocation(line: 18, column: 5, scope: !339)
!344 = !DILocation(line: 18, column: 19, scope: !339)
!345 = !DILocation(line: 19, column: 5, scope: !339)
!346 = !DILocation(line: 19, column: 15, scope: !339)
!347 = !DILocation(line: 19, column: 27, scope: !339)
!348 = !DILocation(line: 19, column: 25, scope: !339)
!349 = !DILocation(line: 19, column: 39, scope: !339)
!350 = !DILocation(line: 19, column: 37, scope: !339)
!351 = !DILocation(line: 19, column: 51, scope: !339)
!352 = !DILocation(line: 19, column: 49, scope: !339)
!353 = !DILocation(line: 19, column: 62, scope: !339)
!354 = !DILocalVariable(name: "this", arg: 1, scope: !355, type: !144, flags: DIFlagArtificial | DIFlagObjectPointer)
!355 = distinct !DISubprogram(name: "yield_value", linkageName: "_ZN9GeneratorIdE12promise_type11yield_valueEd", scope: !140, file: !59, line: 45, type: !159, scopeLine: 45, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !158, retainedNodes: !356, keyInstructions: true)
!356 = !{!354, !357}
!357 = !DILocalVariable(name: "next", arg: 2, scope: !355, file: !59, line: 45, type: !147)
!358 = !DILocation(line: 0, scope: !355, inlinedAt: !359)
!359 = distinct !DILocation(line: 19, column: 5, scope: !339)
!360 = !DILocation(line: 45, column: 62, scope: !355, inlinedAt: !359, atomGroup: 1, atomRank: 1)
!361 = !{!362, !341, i64 0}
!362 = !{!"_ZTSN9GeneratorIdE12promise_typeE", !341, i64 0}
!363 = !DILocation(line: 17, column: 31, scope: !336)
!364 = distinct !{!364, !337, !365, !250}
!365 = !DILocation(line: 20, column: 3, scope: !327)
!366 = !DILocation(line: 21, column: 1, scope: !308)
!367 = distinct !DISubprogram(linkageName: "_Z6smoothPKdi.__await_suspend_wrapper__init", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !368, keyInstructions: true)
!368 = !{!369, !370}
!369 = !DILocalVariable(arg: 1, scope: !367, type: !9, flags: DIFlagArtificial)
!370 = !DILocalVariable(arg: 2, scope: !367, type: !9, flags: DIFlagArtificial)
!371 = !DILocation(line: 0, scope: !367)
!372 = !DILocation(line: 15, column: 19, scope: !367)
!373 = !DILocation(line: 15, column: 19, scope: !367, atomGroup: 1, atomRank: 1)
!374 = distinct !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE12from_addressEPv", scope: !126, file: !4, line: 222, type: !175, scopeLine: 223, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !174, retainedNodes: !375, keyInstructions: true)
!375 = !{!376, !377}
!376 = !DILocalVariable(name: "__a", arg: 1, scope: !374, file: !4, line: 222, type: !9)
!377 = !DILocalVariable(name: "__self", scope: !374, file: !4, line: 224, type: !126)
!378 = !DILocation(line: 0, scope: !374)
!379 = !DILocation(line: 226, column: 2, scope: !374, atomGroup: 2, atomRank: 1)
!380 = distinct !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEcvNS0_IvEEEv", scope: !126, file: !4, line: 230, type: !178, scopeLine: 231, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !177, retainedNodes: !381, keyInstructions: true)
!381 = !{!382}
!382 = !DILocalVariable(name: "this", arg: 1, scope: !380, type: !383, flags: DIFlagArtificial | DIFlagObjectPointer)
!383 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !173, size: 64)
!384 = !DILocation(line: 0, scope: !380)
!385 = !DILocalVariable(name: "this", arg: 1, scope: !386, type: !383, flags: DIFlagArtificial | DIFlagObjectPointer)
!386 = distinct !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEE7addressEv", scope: !126, file: !4, line: 220, type: !170, scopeLine: 220, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !169, retainedNodes: !387, keyInstructions: true)
!387 = !{!385}
!388 = !DILocation(line: 0, scope: !386, inlinedAt: !389)
!389 = distinct !DILocation(line: 231, column: 49, scope: !380)
!390 = !DILocation(line: 220, column: 57, scope: !386, inlinedAt: !389, atomGroup: 1, atomRank: 2)
!391 = !{!392, !289, i64 0}
!392 = !{!"_ZTSNSt7__n486116coroutine_handleIN9GeneratorIdE12promise_typeEEE", !289, i64 0}
!393 = !DILocation(line: 231, column: 9, scope: !380, atomGroup: 1, atomRank: 1)
!394 = distinct !DISubprogram(linkageName: "_Z6smoothPKdi.__await_suspend_wrapper__yield", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !395, keyInstructions: true)
!395 = !{!396, !397}
!396 = !DILocalVariable(arg: 1, scope: !394, type: !9, flags: DIFlagArtificial)
!397 = !DILocalVariable(arg: 2, scope: !394, type: !9, flags: DIFlagArtificial)
!398 = !DILocation(line: 0, scope: !394)
!399 = !DILocation(line: 19, column: 5, scope: !394)
!400 = !DILocation(line: 19, column: 5, scope: !394, atomGroup: 2, atomRank: 1)
!401 = distinct !DISubprogram(linkageName: "_Z6smoothPKdi.__await_suspend_wrapper__final", scope: !1, file: !1, type: !256, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !402, keyInstructions: true)
!402 = !{!403, !404}
!403 = !DILocalVariable(arg: 1, scope: !401, type: !9, flags: DIFlagArtificial)
!404 = !DILocalVariable(arg: 2, scope: !401, type: !9, flags: DIFlagArtificial)
!405 = !DILocation(line: 0, scope: !401)
!406 = !DILocation(line: 15, column: 19, scope: !401)
!407 = !DILocation(line: 15, column: 19, scope: !401, atomGroup: 3, atomRank: 1)
