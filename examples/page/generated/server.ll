; ModuleID = '<stdin>'
source_filename = "server.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%"struct.Task::promise_type" = type { %"struct.std::__n4861::coroutine_handle" }
%"struct.std::__n4861::coroutine_handle" = type { ptr }
%"struct.std::__n4861::suspend_always" = type { i8 }
%struct.User = type { i64, [56 x i8] }
%struct.Io = type { i64 }
%struct.Row = type { i64, [24 x i8] }
%"struct.std::__n4861::coroutine_handle.0" = type { ptr }

$_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE = comdat any

$_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv = comdat any

$_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv = comdat any

$_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE = comdat any

; Function Attrs: mustprogress nounwind presplitcoroutine uwtable
define dso_local ptr @_Z5serveP6Socket(ptr noundef %client) #0 !dbg !131 {
entry:
  %__promise = alloca %"struct.Task::promise_type", align 8
  %ref.tmp = alloca %"struct.std::__n4861::suspend_always", align 1
  %user = alloca %struct.User, align 8
  %request = alloca [256 x i8], align 16
  %ref.tmp5 = alloca %struct.Io, align 8
  %ref.tmp13 = alloca %struct.Io, align 8
  %rows = alloca [4 x %struct.Row], align 16
  %ref.tmp26 = alloca %struct.Io, align 8
  %page = alloca [192 x i8], align 16
  %ref.tmp39 = alloca %struct.Io, align 8
  %ref.tmp54 = alloca %struct.Io, align 8
  %ref.tmp69 = alloca %"struct.std::__n4861::suspend_always", align 1
    #dbg_value(ptr %client, !137, !DIExpression(), !179)
  %0 = call token @llvm.coro.id(i32 16, ptr nonnull %__promise, ptr nonnull @_Z5serveP6Socket, ptr null), !dbg !180
  %1 = call i1 @llvm.coro.alloc(token %0), !dbg !180
  br i1 %1, label %coro.alloc, label %init.suspend, !dbg !180

coro.alloc:                                       ; preds = %entry
  %2 = tail call i64 @llvm.coro.size.i64(), !dbg !181
  %call = call noalias noundef nonnull ptr @_Znwm(i64 noundef %2) #13, !dbg !181
  br label %init.suspend, !dbg !180

init.suspend:                                     ; preds = %entry, %coro.alloc
  %3 = phi ptr [ null, %entry ], [ %call, %coro.alloc ], !dbg !180
  %4 = call ptr @llvm.coro.begin(token %0, ptr %3) #14, !dbg !180
  %promise.addr = call ptr @llvm.coro.promise(ptr %4, i32 8, i1 false) #14, !dbg !182
    #dbg_value(ptr %client, !137, !DIExpression(), !179)
    #dbg_declare(ptr %__promise, !138, !DIExpression(), !179)
    #dbg_value(ptr %promise.addr, !183, !DIExpression(), !187)
    #dbg_value(ptr %promise.addr, !189, !DIExpression(), !193)
  store ptr null, ptr %promise.addr, align 8, !dbg !195, !tbaa !196
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !181
  %5 = call token @llvm.coro.save(ptr null), !dbg !181
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__init) #2, !dbg !181
  %6 = call i8 @llvm.coro.suspend(token %5, i1 false), !dbg !181
  switch i8 %6, label %coro.ret [
    i8 0, label %await.suspend
    i8 1, label %cleanup
  ], !dbg !181

cleanup:                                          ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !181
  br label %cleanup75

await.suspend:                                    ; preds = %init.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !181
  %call4 = call noundef i64 @_Z3nowv() #2, !dbg !199
    #dbg_value(i64 %call4, !145, !DIExpression(), !200)
  call void @llvm.lifetime.start.p0(ptr nonnull %user) #2, !dbg !201
    #dbg_declare(ptr %user, !148, !DIExpression(), !202)
  call void @llvm.lifetime.start.p0(ptr nonnull %request) #2, !dbg !203
    #dbg_declare(ptr %request, !157, !DIExpression(), !204)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp5) #2, !dbg !205
  %call6 = call i64 @_Z7receiveP6SocketPcl(ptr noundef %client, ptr noundef nonnull %request, i64 noundef 256) #2, !dbg !205
  store i64 %call6, ptr %ref.tmp5, align 8, !dbg !205
  %7 = call token @llvm.coro.save(ptr null), !dbg !206
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp5, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__await) #2, !dbg !206
  %8 = call i8 @llvm.coro.suspend(token %7, i1 false), !dbg !206
  switch i8 %8, label %coro.ret [
    i8 0, label %await2.suspend
    i8 1, label %cleanup23.thread
  ], !dbg !206

cleanup23.thread:                                 ; preds = %await.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp5) #2, !dbg !206
  call void @llvm.lifetime.end.p0(ptr nonnull %request) #2, !dbg !207
  br label %cleanup75.critedge

await2.suspend:                                   ; preds = %await.suspend
    #dbg_value(ptr %ref.tmp5, !208, !DIExpression(), !231)
  %call.i = call noundef i64 @_ZN2Io6resultEv() #2, !dbg !233
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp5) #2, !dbg !206
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp13) #2, !dbg !234
  %call15 = call i64 @_Z5loginPKcP4User(ptr noundef nonnull %request, ptr noundef nonnull %user) #2, !dbg !234
  store i64 %call15, ptr %ref.tmp13, align 8, !dbg !234
  %9 = call token @llvm.coro.save(ptr null), !dbg !235
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp13, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__await2) #2, !dbg !235
  %10 = call i8 @llvm.coro.suspend(token %9, i1 false), !dbg !235
  switch i8 %10, label %coro.ret [
    i8 0, label %await3.suspend
    i8 1, label %cleanup23
  ], !dbg !235

cleanup23:                                        ; preds = %await2.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp13) #2, !dbg !235
  call void @llvm.lifetime.end.p0(ptr nonnull %request) #2, !dbg !207
  br label %cleanup75.critedge

await3.suspend:                                   ; preds = %await2.suspend
    #dbg_value(ptr %ref.tmp13, !208, !DIExpression(), !236)
  %call.i14 = call noundef i64 @_ZN2Io6resultEv() #2, !dbg !238
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp13) #2, !dbg !235
  call void @llvm.lifetime.end.p0(ptr nonnull %request) #2, !dbg !207
  call void @llvm.lifetime.start.p0(ptr nonnull %rows) #2, !dbg !239
    #dbg_declare(ptr %rows, !162, !DIExpression(), !240)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp26) #2, !dbg !241
  %11 = load i64, ptr %user, align 8, !dbg !242, !tbaa !243
  %call28 = call i64 @_Z5querylP3Rowl(i64 noundef %11, ptr noundef nonnull %rows, i64 noundef 4) #2, !dbg !241
  store i64 %call28, ptr %ref.tmp26, align 8, !dbg !241
  %12 = call token @llvm.coro.save(ptr null), !dbg !246
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp26, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__await3) #2, !dbg !246
  %13 = call i8 @llvm.coro.suspend(token %12, i1 false), !dbg !246
  switch i8 %13, label %coro.ret [
    i8 0, label %await4.suspend
    i8 1, label %cleanup51.thread
  ], !dbg !246

cleanup51.thread:                                 ; preds = %await3.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp26) #2, !dbg !246
  call void @llvm.lifetime.end.p0(ptr nonnull %rows) #2, !dbg !247
  br label %cleanup75.critedge

await4.suspend:                                   ; preds = %await3.suspend
    #dbg_value(ptr %ref.tmp26, !208, !DIExpression(), !248)
  %call.i15 = call noundef i64 @_ZN2Io6resultEv() #2, !dbg !250
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp26) #2, !dbg !246
  call void @llvm.lifetime.start.p0(ptr nonnull %page) #2, !dbg !251
    #dbg_declare(ptr %page, !174, !DIExpression(), !252)
  %call38 = call noundef i64 @_Z6renderPcRK4UserPK3Row(ptr noundef nonnull %page, ptr noundef nonnull align 8 dereferenceable(64) %user, ptr noundef nonnull %rows) #2, !dbg !253
    #dbg_value(i64 %call38, !178, !DIExpression(), !254)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp39) #2, !dbg !255
  %call41 = call i64 @_Z4sendP6SocketPKcl(ptr noundef %client, ptr noundef nonnull %page, i64 noundef %call38) #2, !dbg !255
  store i64 %call41, ptr %ref.tmp39, align 8, !dbg !255
  %14 = call token @llvm.coro.save(ptr null), !dbg !256
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp39, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__await4) #2, !dbg !256
  %15 = call i8 @llvm.coro.suspend(token %14, i1 false), !dbg !256
  switch i8 %15, label %coro.ret [
    i8 0, label %await5.suspend
    i8 1, label %cleanup51
  ], !dbg !256

cleanup51:                                        ; preds = %await4.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp39) #2, !dbg !256
  call void @llvm.lifetime.end.p0(ptr nonnull %page) #2, !dbg !247
  call void @llvm.lifetime.end.p0(ptr nonnull %rows) #2, !dbg !247
  br label %cleanup75.critedge

await5.suspend:                                   ; preds = %await4.suspend
    #dbg_value(ptr %ref.tmp39, !208, !DIExpression(), !257)
  %call.i16 = call noundef i64 @_ZN2Io6resultEv() #2, !dbg !259
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp39) #2, !dbg !256
  call void @llvm.lifetime.end.p0(ptr nonnull %page) #2, !dbg !247
  call void @llvm.lifetime.end.p0(ptr nonnull %rows) #2, !dbg !247
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp54) #2, !dbg !260
  %16 = load i64, ptr %user, align 8, !dbg !261, !tbaa !243
  %call56 = call noundef i64 @_Z3nowv() #2, !dbg !262
  %sub = sub nsw i64 %call56, %call4, !dbg !263
  %call57 = call i64 @_Z5auditll(i64 noundef %16, i64 noundef %sub) #2, !dbg !260
  store i64 %call57, ptr %ref.tmp54, align 8, !dbg !260
  %17 = call token @llvm.coro.save(ptr null), !dbg !264
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp54, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__await5) #2, !dbg !264
  %18 = call i8 @llvm.coro.suspend(token %17, i1 false), !dbg !264
  switch i8 %18, label %coro.ret [
    i8 0, label %final.suspend
    i8 1, label %cleanup61
  ], !dbg !264

cleanup61:                                        ; preds = %await5.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp54) #2, !dbg !264
  call void @llvm.lifetime.end.p0(ptr nonnull %user) #2, !dbg !265
  br label %cleanup75

final.suspend:                                    ; preds = %await5.suspend
    #dbg_value(ptr %ref.tmp54, !208, !DIExpression(), !266)
  %call.i17 = call noundef i64 @_ZN2Io6resultEv() #2, !dbg !268
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp54) #2, !dbg !264
  call void @llvm.lifetime.end.p0(ptr nonnull %user) #2, !dbg !265
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp69) #2, !dbg !181
  %19 = call token @llvm.coro.save(ptr null), !dbg !181
  call void @llvm.coro.await.suspend.void(ptr nonnull %ref.tmp69, ptr %4, ptr nonnull @_Z5serveP6Socket.__await_suspend_wrapper__final) #2, !dbg !181
  %20 = call i8 @llvm.coro.suspend(token %19, i1 true) #14, !dbg !181
  %switch = icmp ult i8 %20, 2, !dbg !181
  br i1 %switch, label %cleanup72, label %coro.ret, !dbg !181

cleanup72:                                        ; preds = %final.suspend
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp69) #2, !dbg !181
  br label %cleanup75

cleanup75.critedge:                               ; preds = %cleanup51, %cleanup51.thread, %cleanup23, %cleanup23.thread
  call void @llvm.lifetime.end.p0(ptr nonnull %user) #2, !dbg !265
  br label %cleanup75

cleanup75:                                        ; preds = %cleanup61, %cleanup75.critedge, %cleanup, %cleanup72
  %21 = call ptr @llvm.coro.free(token %0, ptr %4), !dbg !181
  %.not = icmp eq ptr %21, null, !dbg !181
  br i1 %.not, label %coro.ret, label %coro.free, !dbg !181

coro.free:                                        ; preds = %cleanup75
  %22 = tail call i64 @llvm.coro.size.i64(), !dbg !181
  call void @_ZdlPvm(ptr noundef nonnull %21, i64 noundef %22) #2, !dbg !181
  br label %coro.ret, !dbg !181

coro.ret:                                         ; preds = %final.suspend, %cleanup75, %coro.free, %await5.suspend, %await4.suspend, %await3.suspend, %await2.suspend, %await.suspend, %init.suspend
  call void @llvm.coro.end(ptr null, i1 false, token none) #14, !dbg !181
  ret ptr %promise.addr, !dbg !181
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #1

; Function Attrs: nounwind
declare i1 @llvm.coro.alloc(token) #2

; Function Attrs: nobuiltin allocsize(0)
declare !dbg !269 noundef nonnull ptr @_Znwm(i64 noundef) local_unnamed_addr #3

; Function Attrs: nofree nosync nounwind memory(none)
declare i64 @llvm.coro.size.i64() #4

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #5

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #6

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__init(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !273 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !276, !DIExpression(), !278)
    #dbg_value(ptr %1, !277, !DIExpression(), !278)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !279
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !279
  store ptr %call, ptr %ref.tmp, align 8, !dbg !279
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !279
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !279
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !279
  ret void, !dbg !280
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %this, ptr %.coerce) local_unnamed_addr #8 comdat align 2 !dbg !281 {
entry:
    #dbg_value(ptr %.coerce, !285, !DIExpression(), !286)
    #dbg_value(ptr %this, !283, !DIExpression(), !286)
  ret void, !dbg !287
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %__a) local_unnamed_addr #8 comdat align 2 !dbg !288 {
entry:
    #dbg_value(ptr %__a, !290, !DIExpression(), !292)
    #dbg_value(ptr null, !291, !DIExpression(), !292)
    #dbg_value(ptr %__a, !291, !DIExpression(), !292)
  ret ptr %__a, !dbg !293
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %this) local_unnamed_addr #8 comdat align 2 !dbg !294 {
entry:
    #dbg_value(ptr %this, !296, !DIExpression(), !298)
    #dbg_value(ptr %this, !299, !DIExpression(), !302)
  %0 = load ptr, ptr %this, align 8, !dbg !304, !tbaa !305
  ret ptr %0, !dbg !307
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #5

declare void @llvm.coro.await.suspend.void(ptr, ptr, ptr)

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: nounwind
declare !dbg !308 noundef i64 @_Z3nowv() local_unnamed_addr #9

; Function Attrs: nounwind
declare !dbg !309 i64 @_Z7receiveP6SocketPcl(ptr noundef, ptr noundef, i64 noundef) local_unnamed_addr #9

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__await(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !313 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !315, !DIExpression(), !317)
    #dbg_value(ptr %1, !316, !DIExpression(), !317)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !318
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !318
  store ptr %call, ptr %ref.tmp, align 8, !dbg !318
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !318
  call void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr %call2) #2, !dbg !318
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !318
  ret void, !dbg !319
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %this, ptr %waiter.coerce) local_unnamed_addr #8 comdat align 2 !dbg !320 {
entry:
    #dbg_value(ptr %waiter.coerce, !323, !DIExpression(), !324)
    #dbg_value(ptr %this, !322, !DIExpression(), !324)
  %0 = load i64, ptr %this, align 8, !dbg !325, !tbaa !326
  tail call void @_ZN2Io4wakeElNSt7__n486116coroutine_handleIvEE(i64 noundef %0, ptr %waiter.coerce) #2, !dbg !328
  ret void, !dbg !329
}

; Function Attrs: nounwind
declare !dbg !330 i64 @_Z5loginPKcP4User(ptr noundef, ptr noundef) local_unnamed_addr #9

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__await2(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !336 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !338, !DIExpression(), !340)
    #dbg_value(ptr %1, !339, !DIExpression(), !340)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !341
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !341
  store ptr %call, ptr %ref.tmp, align 8, !dbg !341
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !341
  call void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr %call2) #2, !dbg !341
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !341
  ret void, !dbg !342
}

; Function Attrs: nounwind
declare !dbg !343 i64 @_Z5querylP3Rowl(i64 noundef, ptr noundef, i64 noundef) local_unnamed_addr #9

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__await3(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !347 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !349, !DIExpression(), !351)
    #dbg_value(ptr %1, !350, !DIExpression(), !351)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !352
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !352
  store ptr %call, ptr %ref.tmp, align 8, !dbg !352
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !352
  call void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr %call2) #2, !dbg !352
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !352
  ret void, !dbg !353
}

; Function Attrs: nounwind
declare !dbg !354 noundef i64 @_Z6renderPcRK4UserPK3Row(ptr noundef, ptr noundef nonnull align 8 dereferenceable(64), ptr noundef) local_unnamed_addr #9

; Function Attrs: nounwind
declare !dbg !361 i64 @_Z4sendP6SocketPKcl(ptr noundef, ptr noundef, i64 noundef) local_unnamed_addr #9

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__await4(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !364 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !366, !DIExpression(), !368)
    #dbg_value(ptr %1, !367, !DIExpression(), !368)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !369
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !369
  store ptr %call, ptr %ref.tmp, align 8, !dbg !369
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !369
  call void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr %call2) #2, !dbg !369
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !369
  ret void, !dbg !370
}

; Function Attrs: nounwind
declare !dbg !371 i64 @_Z5auditll(i64 noundef, i64 noundef) local_unnamed_addr #9

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__await5(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !374 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !376, !DIExpression(), !378)
    #dbg_value(ptr %1, !377, !DIExpression(), !378)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !379
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !379
  store ptr %call, ptr %ref.tmp, align 8, !dbg !379
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !379
  call void @_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE(ptr noundef nonnull align 8 dereferenceable(8) %0, ptr %call2) #2, !dbg !379
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !379
  ret void, !dbg !380
}

; Function Attrs: alwaysinline mustprogress nounwind
define internal void @_Z5serveP6Socket.__await_suspend_wrapper__final(ptr noundef nonnull %0, ptr noundef %1) #7 !dbg !381 {
entry:
  %ref.tmp = alloca %"struct.std::__n4861::coroutine_handle.0", align 8
    #dbg_value(ptr %0, !383, !DIExpression(), !385)
    #dbg_value(ptr %1, !384, !DIExpression(), !385)
  call void @llvm.lifetime.start.p0(ptr nonnull %ref.tmp) #2, !dbg !386
  %call = tail call ptr @_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv(ptr noundef %1) #2, !dbg !386
  store ptr %call, ptr %ref.tmp, align 8, !dbg !386
  %call2 = call ptr @_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv(ptr noundef nonnull align 8 dereferenceable(8) %ref.tmp) #2, !dbg !386
  call void @_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE(ptr noundef nonnull align 1 dereferenceable(1) %0, ptr %call2) #2, !dbg !386
  call void @llvm.lifetime.end.p0(ptr nonnull %ref.tmp) #2, !dbg !386
  ret void, !dbg !387
}

; Function Attrs: nobuiltin nounwind
declare !dbg !388 void @_ZdlPvm(ptr noundef, i64 noundef) local_unnamed_addr #10

; Function Attrs: nofree nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #11

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #2

; Function Attrs: nounwind
declare void @_ZN2Io4wakeElNSt7__n486116coroutine_handleIvEE(i64 noundef, ptr) local_unnamed_addr #9

; Function Attrs: nounwind
declare noundef i64 @_ZN2Io6resultEv() local_unnamed_addr #9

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
attributes #9 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #10 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #11 = { nofree nounwind memory(argmem: read) }
attributes #12 = { nounwind memory(none) }
attributes #13 = { nounwind allocsize(0) }
attributes #14 = { noduplicate }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!120, !121, !122, !123, !124, !125}
!llvm.ident = !{!126}
!llvm.errno.tbaa = !{!127}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !2, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "server.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "adbfd50ac21eceef118660f1d66a4f61")
!2 = !{!3, !44, !77}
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
!44 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "promise_type", scope: !46, file: !45, line: 6, size: 64, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !50, identifier: "_ZTSN4Task12promise_typeE")
!45 = !DIFile(filename: "./task.h", directory: ".", checksumkind: CSK_MD5, checksum: "d6371f6a25b4a3178c88313cdb50563d")
!46 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Task", file: !45, line: 5, size: 64, flags: DIFlagTypePassByValue, elements: !47, identifier: "_ZTS4Task")
!47 = !{!48}
!48 = !DIDerivedType(tag: DW_TAG_member, name: "promise", scope: !46, file: !45, line: 14, baseType: !49, size: 64)
!49 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !44, size: 64)
!50 = !{!51, !52, !56, !72, !73, !76}
!51 = !DIDerivedType(tag: DW_TAG_member, name: "waiter", scope: !44, file: !45, line: 7, baseType: !3, size: 64)
!52 = !DISubprogram(name: "get_return_object", linkageName: "_ZN4Task12promise_type17get_return_objectEv", scope: !44, file: !45, line: 8, type: !53, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!53 = !DISubroutineType(types: !54)
!54 = !{!46, !55}
!55 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !44, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!56 = !DISubprogram(name: "initial_suspend", linkageName: "_ZN4Task12promise_type15initial_suspendEv", scope: !44, file: !45, line: 9, type: !57, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!57 = !DISubroutineType(types: !58)
!58 = !{!59, !55}
!59 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "suspend_always", scope: !5, file: !4, line: 326, size: 8, flags: DIFlagTypePassByValue, elements: !60, identifier: "_ZTSNSt7__n486114suspend_alwaysE")
!60 = !{!61, !66, !69}
!61 = !DISubprogram(name: "await_ready", linkageName: "_ZNKSt7__n486114suspend_always11await_readyEv", scope: !59, file: !4, line: 328, type: !62, scopeLine: 328, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!62 = !DISubroutineType(types: !63)
!63 = !{!35, !64}
!64 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !65, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!65 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !59)
!66 = !DISubprogram(name: "await_suspend", linkageName: "_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE", scope: !59, file: !4, line: 330, type: !67, scopeLine: 330, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!67 = !DISubroutineType(types: !68)
!68 = !{null, !64, !3}
!69 = !DISubprogram(name: "await_resume", linkageName: "_ZNKSt7__n486114suspend_always12await_resumeEv", scope: !59, file: !4, line: 332, type: !70, scopeLine: 332, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!70 = !DISubroutineType(types: !71)
!71 = !{null, !64}
!72 = !DISubprogram(name: "final_suspend", linkageName: "_ZN4Task12promise_type13final_suspendEv", scope: !44, file: !45, line: 10, type: !57, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!73 = !DISubprogram(name: "return_void", linkageName: "_ZN4Task12promise_type11return_voidEv", scope: !44, file: !45, line: 11, type: !74, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!74 = !DISubroutineType(types: !75)
!75 = !{null, !55}
!76 = !DISubprogram(name: "unhandled_exception", linkageName: "_ZN4Task12promise_type19unhandled_exceptionEv", scope: !44, file: !45, line: 12, type: !74, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!77 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "coroutine_handle<Task::promise_type>", scope: !5, file: !4, line: 195, size: 64, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !78, templateParams: !118, identifier: "_ZTSNSt7__n486116coroutine_handleIN4Task12promise_typeEEE")
!78 = !{!79, !80, !84, !87, !91, !95, !100, !103, !106, !109, !110, !113, !114, !115}
!79 = !DIDerivedType(tag: DW_TAG_member, name: "_M_fr_ptr", scope: !77, file: !4, line: 257, baseType: !9, size: 64, flags: DIFlagPrivate)
!80 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEEC4Ev", scope: !77, file: !4, line: 199, type: !81, scopeLine: 199, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!81 = !DISubroutineType(types: !82)
!82 = !{null, !83}
!83 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !77, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!84 = !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEEC4EDn", scope: !77, file: !4, line: 201, type: !85, scopeLine: 201, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!85 = !DISubroutineType(types: !86)
!86 = !{null, !83, !17}
!87 = !DISubprogram(name: "from_promise", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_promiseERS2_", scope: !77, file: !4, line: 204, type: !88, scopeLine: 204, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!88 = !DISubroutineType(types: !89)
!89 = !{!77, !90}
!90 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !44, size: 64)
!91 = !DISubprogram(name: "operator=", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEEaSEDn", scope: !77, file: !4, line: 212, type: !92, scopeLine: 212, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!92 = !DISubroutineType(types: !93)
!93 = !{!94, !83, !17}
!94 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !77, size: 64)
!95 = !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE7addressEv", scope: !77, file: !4, line: 220, type: !96, scopeLine: 220, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!96 = !DISubroutineType(types: !97)
!97 = !{!9, !98}
!98 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !99, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!99 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !77)
!100 = !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv", scope: !77, file: !4, line: 222, type: !101, scopeLine: 222, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!101 = !DISubroutineType(types: !102)
!102 = !{!77, !9}
!103 = !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv", scope: !77, file: !4, line: 230, type: !104, scopeLine: 230, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!104 = !DISubroutineType(types: !105)
!105 = !{!3, !98}
!106 = !DISubprogram(name: "operator bool", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvbEv", scope: !77, file: !4, line: 234, type: !107, scopeLine: 234, flags: DIFlagExplicit | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!107 = !DISubroutineType(types: !108)
!108 = !{!35, !98}
!109 = !DISubprogram(name: "done", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE4doneEv", scope: !77, file: !4, line: 239, type: !107, scopeLine: 239, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!110 = !DISubprogram(name: "operator()", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEclEv", scope: !77, file: !4, line: 242, type: !111, scopeLine: 242, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!111 = !DISubroutineType(types: !112)
!112 = !{null, !98}
!113 = !DISubprogram(name: "resume", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE6resumeEv", scope: !77, file: !4, line: 244, type: !111, scopeLine: 244, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!114 = !DISubprogram(name: "destroy", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE7destroyEv", scope: !77, file: !4, line: 246, type: !111, scopeLine: 246, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!115 = !DISubprogram(name: "promise", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE7promiseEv", scope: !77, file: !4, line: 249, type: !116, scopeLine: 249, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!116 = !DISubroutineType(types: !117)
!117 = !{!90, !98}
!118 = !{!119}
!119 = !DITemplateTypeParameter(name: "_Promise", type: !44)
!120 = !{i32 7, !"Dwarf Version", i32 5}
!121 = !{i32 2, !"Debug Info Version", i32 3}
!122 = !{i32 1, !"wchar_size", i32 4}
!123 = !{i32 8, !"PIC Level", i32 2}
!124 = !{i32 7, !"PIE Level", i32 2}
!125 = !{i32 7, !"uwtable", i32 2}
!126 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!127 = !{!128, !128, i64 0}
!128 = !{!"int", !129, i64 0}
!129 = !{!"omnipotent char", !130, i64 0}
!130 = !{!"Simple C++ TBAA"}
!131 = distinct !DISubprogram(name: "serve", linkageName: "_Z5serveP6Socket", scope: !1, file: !1, line: 5, type: !132, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !136)
!132 = !DISubroutineType(types: !133)
!133 = !{!46, !134}
!134 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !135, size: 64)
!135 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Socket", file: !45, line: 27, flags: DIFlagFwdDecl | DIFlagNonTrivial, identifier: "_ZTS6Socket")
!136 = !{!137, !138, !145, !148, !157, !162, !174, !178}
!137 = !DILocalVariable(name: "client", arg: 1, scope: !131, file: !1, line: 5, type: !134)
!138 = !DILocalVariable(name: "__promise", scope: !131, type: !139, flags: DIFlagArtificial)
!139 = !DIDerivedType(tag: DW_TAG_typedef, name: "promise_type", scope: !140, file: !4, line: 84, baseType: !44)
!140 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__coroutine_traits_impl<Task, void>", scope: !5, file: !4, line: 78, size: 8, flags: DIFlagTypePassByValue, elements: !141, templateParams: !142, identifier: "_ZTSNSt7__n486123__coroutine_traits_implI4TaskvEE")
!141 = !{}
!142 = !{!143, !144}
!143 = !DITemplateTypeParameter(name: "_Result", type: !46)
!144 = !DITemplateTypeParameter(type: null, defaulted: true)
!145 = !DILocalVariable(name: "started", scope: !146, file: !1, line: 6, type: !147)
!146 = distinct !DILexicalBlock(scope: !131, file: !1, line: 5, column: 28)
!147 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!148 = !DILocalVariable(name: "user", scope: !146, file: !1, line: 7, type: !149)
!149 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "User", file: !45, line: 28, size: 512, flags: DIFlagTypePassByValue, elements: !150, identifier: "_ZTS4User")
!150 = !{!151, !152}
!151 = !DIDerivedType(tag: DW_TAG_member, name: "id", scope: !149, file: !45, line: 28, baseType: !147, size: 64)
!152 = !DIDerivedType(tag: DW_TAG_member, name: "name", scope: !149, file: !45, line: 28, baseType: !153, size: 448, offset: 64)
!153 = !DICompositeType(tag: DW_TAG_array_type, baseType: !154, size: 448, elements: !155)
!154 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!155 = !{!156}
!156 = !DISubrange(count: 56)
!157 = !DILocalVariable(name: "request", scope: !158, file: !1, line: 9, type: !159)
!158 = distinct !DILexicalBlock(scope: !146, file: !1, line: 8, column: 3)
!159 = !DICompositeType(tag: DW_TAG_array_type, baseType: !154, size: 2048, elements: !160)
!160 = !{!161}
!161 = !DISubrange(count: 256)
!162 = !DILocalVariable(name: "rows", scope: !163, file: !1, line: 14, type: !164)
!163 = distinct !DILexicalBlock(scope: !146, file: !1, line: 13, column: 3)
!164 = !DICompositeType(tag: DW_TAG_array_type, baseType: !165, size: 1024, elements: !172)
!165 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Row", file: !45, line: 29, size: 256, flags: DIFlagTypePassByValue, elements: !166, identifier: "_ZTS3Row")
!166 = !{!167, !168}
!167 = !DIDerivedType(tag: DW_TAG_member, name: "key", scope: !165, file: !45, line: 29, baseType: !147, size: 64)
!168 = !DIDerivedType(tag: DW_TAG_member, name: "text", scope: !165, file: !45, line: 29, baseType: !169, size: 192, offset: 64)
!169 = !DICompositeType(tag: DW_TAG_array_type, baseType: !154, size: 192, elements: !170)
!170 = !{!171}
!171 = !DISubrange(count: 24)
!172 = !{!173}
!173 = !DISubrange(count: 4)
!174 = !DILocalVariable(name: "page", scope: !163, file: !1, line: 16, type: !175)
!175 = !DICompositeType(tag: DW_TAG_array_type, baseType: !154, size: 1536, elements: !176)
!176 = !{!177}
!177 = !DISubrange(count: 192)
!178 = !DILocalVariable(name: "size", scope: !163, file: !1, line: 17, type: !147)
!179 = !DILocation(line: 0, scope: !131)
!180 = !DILocation(line: 5, column: 28, scope: !131)
!181 = !DILocation(line: 5, column: 6, scope: !131)
!182 = !DILocation(line: 10, column: 5, scope: !131)
!183 = !DILocalVariable(name: "this", arg: 1, scope: !184, type: !49, flags: DIFlagArtificial | DIFlagObjectPointer)
!184 = distinct !DISubprogram(name: "promise_type", linkageName: "_ZN4Task12promise_typeC2Ev", scope: !44, file: !45, line: 6, type: !74, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !185, retainedNodes: !186, keyInstructions: true)
!185 = !DISubprogram(name: "promise_type", linkageName: "_ZN4Task12promise_typeC4Ev", scope: !44, type: !74, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!186 = !{!183}
!187 = !DILocation(line: 0, scope: !184, inlinedAt: !188)
!188 = distinct !DILocation(line: 5, column: 6, scope: !131)
!189 = !DILocalVariable(name: "this", arg: 1, scope: !190, type: !192, flags: DIFlagArtificial | DIFlagObjectPointer)
!190 = distinct !DISubprogram(name: "coroutine_handle", linkageName: "_ZNSt7__n486116coroutine_handleIvEC2Ev", scope: !3, file: !4, line: 100, type: !11, scopeLine: 100, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !10, retainedNodes: !191, keyInstructions: true)
!191 = !{!189}
!192 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !3, size: 64)
!193 = !DILocation(line: 0, scope: !190, inlinedAt: !194)
!194 = distinct !DILocation(line: 6, column: 10, scope: !184, inlinedAt: !188)
!195 = !DILocation(line: 100, column: 47, scope: !190, inlinedAt: !194, atomGroup: 1, atomRank: 1)
!196 = !{!197, !198, i64 0}
!197 = !{!"_ZTSNSt7__n486116coroutine_handleIvEE", !198, i64 0}
!198 = !{!"any pointer", !129, i64 0}
!199 = !DILocation(line: 6, column: 18, scope: !146)
!200 = !DILocation(line: 0, scope: !146)
!201 = !DILocation(line: 7, column: 3, scope: !146)
!202 = !DILocation(line: 7, column: 8, scope: !146)
!203 = !DILocation(line: 9, column: 5, scope: !158)
!204 = !DILocation(line: 9, column: 10, scope: !158)
!205 = !DILocation(line: 10, column: 14, scope: !158)
!206 = !DILocation(line: 10, column: 5, scope: !158)
!207 = !DILocation(line: 12, column: 3, scope: !146)
!208 = !DILocalVariable(name: "this", arg: 1, scope: !209, type: !230, flags: DIFlagArtificial | DIFlagObjectPointer)
!209 = distinct !DISubprogram(name: "await_resume", linkageName: "_ZN2Io12await_resumeEv", scope: !210, file: !45, line: 24, type: !227, scopeLine: 24, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !226, retainedNodes: !229, keyInstructions: true)
!210 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Io", file: !45, line: 18, size: 64, flags: DIFlagTypePassByValue, elements: !211, identifier: "_ZTS2Io")
!211 = !{!212, !213, !216, !219, !223, !226}
!212 = !DIDerivedType(tag: DW_TAG_member, name: "ticket", scope: !210, file: !45, line: 19, baseType: !147, size: 64)
!213 = !DISubprogram(name: "wake", linkageName: "_ZN2Io4wakeElNSt7__n486116coroutine_handleIvEE", scope: !210, file: !45, line: 20, type: !214, scopeLine: 20, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!214 = !DISubroutineType(types: !215)
!215 = !{null, !147, !3}
!216 = !DISubprogram(name: "result", linkageName: "_ZN2Io6resultEv", scope: !210, file: !45, line: 21, type: !217, scopeLine: 21, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!217 = !DISubroutineType(types: !218)
!218 = !{!147}
!219 = !DISubprogram(name: "await_ready", linkageName: "_ZN2Io11await_readyEv", scope: !210, file: !45, line: 22, type: !220, scopeLine: 22, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!220 = !DISubroutineType(types: !221)
!221 = !{!35, !222}
!222 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !210, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!223 = !DISubprogram(name: "await_suspend", linkageName: "_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE", scope: !210, file: !45, line: 23, type: !224, scopeLine: 23, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!224 = !DISubroutineType(types: !225)
!225 = !{null, !222, !3}
!226 = !DISubprogram(name: "await_resume", linkageName: "_ZN2Io12await_resumeEv", scope: !210, file: !45, line: 24, type: !227, scopeLine: 24, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!227 = !DISubroutineType(types: !228)
!228 = !{!147, !222}
!229 = !{!208}
!230 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !210, size: 64)
!231 = !DILocation(line: 0, scope: !209, inlinedAt: !232)
!232 = distinct !DILocation(line: 10, column: 14, scope: !158)
!233 = !DILocation(line: 24, column: 41, scope: !209, inlinedAt: !232, atomGroup: 1, atomRank: 2)
!234 = !DILocation(line: 11, column: 14, scope: !158)
!235 = !DILocation(line: 11, column: 5, scope: !158)
!236 = !DILocation(line: 0, scope: !209, inlinedAt: !237)
!237 = distinct !DILocation(line: 11, column: 14, scope: !158)
!238 = !DILocation(line: 24, column: 41, scope: !209, inlinedAt: !237, atomGroup: 1, atomRank: 2)
!239 = !DILocation(line: 14, column: 5, scope: !163)
!240 = !DILocation(line: 14, column: 9, scope: !163)
!241 = !DILocation(line: 15, column: 14, scope: !163)
!242 = !DILocation(line: 15, column: 25, scope: !163)
!243 = !{!244, !245, i64 0}
!244 = !{!"_ZTS4User", !245, i64 0, !129, i64 8}
!245 = !{!"long", !129, i64 0}
!246 = !DILocation(line: 15, column: 5, scope: !163)
!247 = !DILocation(line: 19, column: 3, scope: !146)
!248 = !DILocation(line: 0, scope: !209, inlinedAt: !249)
!249 = distinct !DILocation(line: 15, column: 14, scope: !163)
!250 = !DILocation(line: 24, column: 41, scope: !209, inlinedAt: !249, atomGroup: 1, atomRank: 2)
!251 = !DILocation(line: 16, column: 5, scope: !163)
!252 = !DILocation(line: 16, column: 10, scope: !163)
!253 = !DILocation(line: 17, column: 17, scope: !163)
!254 = !DILocation(line: 0, scope: !163)
!255 = !DILocation(line: 18, column: 14, scope: !163)
!256 = !DILocation(line: 18, column: 5, scope: !163)
!257 = !DILocation(line: 0, scope: !209, inlinedAt: !258)
!258 = distinct !DILocation(line: 18, column: 14, scope: !163)
!259 = !DILocation(line: 24, column: 41, scope: !209, inlinedAt: !258, atomGroup: 1, atomRank: 2)
!260 = !DILocation(line: 20, column: 12, scope: !146)
!261 = !DILocation(line: 20, column: 23, scope: !146)
!262 = !DILocation(line: 20, column: 27, scope: !146)
!263 = !DILocation(line: 20, column: 33, scope: !146)
!264 = !DILocation(line: 20, column: 3, scope: !146)
!265 = !DILocation(line: 21, column: 1, scope: !131)
!266 = !DILocation(line: 0, scope: !209, inlinedAt: !267)
!267 = distinct !DILocation(line: 20, column: 12, scope: !146)
!268 = !DILocation(line: 24, column: 41, scope: !209, inlinedAt: !267, atomGroup: 1, atomRank: 2)
!269 = !DISubprogram(name: "operator new", linkageName: "_Znwm", scope: !1, file: !1, type: !270, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!270 = !DISubroutineType(types: !271)
!271 = !{!9, !272}
!272 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!273 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__init", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !275, keyInstructions: true)
!274 = !DISubroutineType(types: !141)
!275 = !{!276, !277}
!276 = !DILocalVariable(arg: 1, scope: !273, type: !9, flags: DIFlagArtificial)
!277 = !DILocalVariable(arg: 2, scope: !273, type: !9, flags: DIFlagArtificial)
!278 = !DILocation(line: 0, scope: !273)
!279 = !DILocation(line: 5, column: 6, scope: !273)
!280 = !DILocation(line: 5, column: 6, scope: !273, atomGroup: 1, atomRank: 1)
!281 = distinct !DISubprogram(name: "await_suspend", linkageName: "_ZNKSt7__n486114suspend_always13await_suspendENS_16coroutine_handleIvEE", scope: !59, file: !4, line: 330, type: !67, scopeLine: 330, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !66, retainedNodes: !282, keyInstructions: true)
!282 = !{!283, !285}
!283 = !DILocalVariable(name: "this", arg: 1, scope: !281, type: !284, flags: DIFlagArtificial | DIFlagObjectPointer)
!284 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !65, size: 64)
!285 = !DILocalVariable(arg: 2, scope: !281, file: !4, line: 330, type: !3)
!286 = !DILocation(line: 0, scope: !281)
!287 = !DILocation(line: 330, column: 70, scope: !281, atomGroup: 1, atomRank: 1)
!288 = distinct !DISubprogram(name: "from_address", linkageName: "_ZNSt7__n486116coroutine_handleIN4Task12promise_typeEE12from_addressEPv", scope: !77, file: !4, line: 222, type: !101, scopeLine: 223, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !100, retainedNodes: !289, keyInstructions: true)
!289 = !{!290, !291}
!290 = !DILocalVariable(name: "__a", arg: 1, scope: !288, file: !4, line: 222, type: !9)
!291 = !DILocalVariable(name: "__self", scope: !288, file: !4, line: 224, type: !77)
!292 = !DILocation(line: 0, scope: !288)
!293 = !DILocation(line: 226, column: 2, scope: !288, atomGroup: 2, atomRank: 1)
!294 = distinct !DISubprogram(name: "operator coroutine_handle", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEEcvNS0_IvEEEv", scope: !77, file: !4, line: 230, type: !104, scopeLine: 231, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !103, retainedNodes: !295, keyInstructions: true)
!295 = !{!296}
!296 = !DILocalVariable(name: "this", arg: 1, scope: !294, type: !297, flags: DIFlagArtificial | DIFlagObjectPointer)
!297 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !99, size: 64)
!298 = !DILocation(line: 0, scope: !294)
!299 = !DILocalVariable(name: "this", arg: 1, scope: !300, type: !297, flags: DIFlagArtificial | DIFlagObjectPointer)
!300 = distinct !DISubprogram(name: "address", linkageName: "_ZNKSt7__n486116coroutine_handleIN4Task12promise_typeEE7addressEv", scope: !77, file: !4, line: 220, type: !96, scopeLine: 220, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !95, retainedNodes: !301, keyInstructions: true)
!301 = !{!299}
!302 = !DILocation(line: 0, scope: !300, inlinedAt: !303)
!303 = distinct !DILocation(line: 231, column: 49, scope: !294)
!304 = !DILocation(line: 220, column: 57, scope: !300, inlinedAt: !303, atomGroup: 1, atomRank: 2)
!305 = !{!306, !198, i64 0}
!306 = !{!"_ZTSNSt7__n486116coroutine_handleIN4Task12promise_typeEEE", !198, i64 0}
!307 = !DILocation(line: 231, column: 9, scope: !294, atomGroup: 1, atomRank: 1)
!308 = !DISubprogram(name: "now", linkageName: "_Z3nowv", scope: !45, file: !45, line: 36, type: !217, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!309 = !DISubprogram(name: "receive", linkageName: "_Z7receiveP6SocketPcl", scope: !45, file: !45, line: 31, type: !310, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!310 = !DISubroutineType(types: !311)
!311 = !{!210, !134, !312, !147}
!312 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !154, size: 64)
!313 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__await", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !314, keyInstructions: true)
!314 = !{!315, !316}
!315 = !DILocalVariable(arg: 1, scope: !313, type: !9, flags: DIFlagArtificial)
!316 = !DILocalVariable(arg: 2, scope: !313, type: !9, flags: DIFlagArtificial)
!317 = !DILocation(line: 0, scope: !313)
!318 = !DILocation(line: 10, column: 14, scope: !313)
!319 = !DILocation(line: 10, column: 14, scope: !313, atomGroup: 2, atomRank: 1)
!320 = distinct !DISubprogram(name: "await_suspend", linkageName: "_ZN2Io13await_suspendENSt7__n486116coroutine_handleIvEE", scope: !210, file: !45, line: 23, type: !224, scopeLine: 23, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !223, retainedNodes: !321, keyInstructions: true)
!321 = !{!322, !323}
!322 = !DILocalVariable(name: "this", arg: 1, scope: !320, type: !230, flags: DIFlagArtificial | DIFlagObjectPointer)
!323 = !DILocalVariable(name: "waiter", arg: 2, scope: !320, file: !45, line: 23, type: !3)
!324 = !DILocation(line: 0, scope: !320)
!325 = !DILocation(line: 23, column: 70, scope: !320)
!326 = !{!327, !245, i64 0}
!327 = !{!"_ZTS2Io", !245, i64 0}
!328 = !DILocation(line: 23, column: 65, scope: !320)
!329 = !DILocation(line: 23, column: 87, scope: !320, atomGroup: 1, atomRank: 1)
!330 = !DISubprogram(name: "login", linkageName: "_Z5loginPKcP4User", scope: !45, file: !45, line: 33, type: !331, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!331 = !DISubroutineType(types: !332)
!332 = !{!210, !333, !335}
!333 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !334, size: 64)
!334 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !154)
!335 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !149, size: 64)
!336 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__await2", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !337, keyInstructions: true)
!337 = !{!338, !339}
!338 = !DILocalVariable(arg: 1, scope: !336, type: !9, flags: DIFlagArtificial)
!339 = !DILocalVariable(arg: 2, scope: !336, type: !9, flags: DIFlagArtificial)
!340 = !DILocation(line: 0, scope: !336)
!341 = !DILocation(line: 11, column: 14, scope: !336)
!342 = !DILocation(line: 11, column: 14, scope: !336, atomGroup: 3, atomRank: 1)
!343 = !DISubprogram(name: "query", linkageName: "_Z5querylP3Rowl", scope: !45, file: !45, line: 34, type: !344, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!344 = !DISubroutineType(types: !345)
!345 = !{!210, !147, !346, !147}
!346 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !165, size: 64)
!347 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__await3", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !348, keyInstructions: true)
!348 = !{!349, !350}
!349 = !DILocalVariable(arg: 1, scope: !347, type: !9, flags: DIFlagArtificial)
!350 = !DILocalVariable(arg: 2, scope: !347, type: !9, flags: DIFlagArtificial)
!351 = !DILocation(line: 0, scope: !347)
!352 = !DILocation(line: 15, column: 14, scope: !347)
!353 = !DILocation(line: 15, column: 14, scope: !347, atomGroup: 4, atomRank: 1)
!354 = !DISubprogram(name: "render", linkageName: "_Z6renderPcRK4UserPK3Row", scope: !45, file: !45, line: 37, type: !355, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!355 = !DISubroutineType(types: !356)
!356 = !{!147, !312, !357, !359}
!357 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !358, size: 64)
!358 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !149)
!359 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !360, size: 64)
!360 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !165)
!361 = !DISubprogram(name: "send", linkageName: "_Z4sendP6SocketPKcl", scope: !45, file: !45, line: 32, type: !362, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!362 = !DISubroutineType(types: !363)
!363 = !{!210, !134, !333, !147}
!364 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__await4", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !365, keyInstructions: true)
!365 = !{!366, !367}
!366 = !DILocalVariable(arg: 1, scope: !364, type: !9, flags: DIFlagArtificial)
!367 = !DILocalVariable(arg: 2, scope: !364, type: !9, flags: DIFlagArtificial)
!368 = !DILocation(line: 0, scope: !364)
!369 = !DILocation(line: 18, column: 14, scope: !364)
!370 = !DILocation(line: 18, column: 14, scope: !364, atomGroup: 5, atomRank: 1)
!371 = !DISubprogram(name: "audit", linkageName: "_Z5auditll", scope: !45, file: !45, line: 35, type: !372, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!372 = !DISubroutineType(types: !373)
!373 = !{!210, !147, !147}
!374 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__await5", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !375, keyInstructions: true)
!375 = !{!376, !377}
!376 = !DILocalVariable(arg: 1, scope: !374, type: !9, flags: DIFlagArtificial)
!377 = !DILocalVariable(arg: 2, scope: !374, type: !9, flags: DIFlagArtificial)
!378 = !DILocation(line: 0, scope: !374)
!379 = !DILocation(line: 20, column: 12, scope: !374)
!380 = !DILocation(line: 20, column: 12, scope: !374, atomGroup: 6, atomRank: 1)
!381 = distinct !DISubprogram(linkageName: "_Z5serveP6Socket.__await_suspend_wrapper__final", scope: !1, file: !1, type: !274, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !382, keyInstructions: true)
!382 = !{!383, !384}
!383 = !DILocalVariable(arg: 1, scope: !381, type: !9, flags: DIFlagArtificial)
!384 = !DILocalVariable(arg: 2, scope: !381, type: !9, flags: DIFlagArtificial)
!385 = !DILocation(line: 0, scope: !381)
!386 = !DILocation(line: 5, column: 6, scope: !381)
!387 = !DILocation(line: 5, column: 6, scope: !381, atomGroup: 7, atomRank: 1)
!388 = !DISubprogram(name: "operator delete", linkageName: "_ZdlPvm", scope: !1, file: !1, type: !389, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!389 = !DISubroutineType(types: !390)
!390 = !{null, !9, !272}
