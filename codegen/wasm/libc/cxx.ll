; What a C++ compiler calls by itself, under its mangled names.

declare ptr @malloc(i32)
declare ptr @aligned_alloc(i32, i32)
declare void @free(ptr)
declare void @abort()
declare void @__out_of_memory()

; operator new: plain, with an alignment, and with std::nothrow. The aliases are new[].

@_Znam = alias ptr (i32), ptr @_Znwm
@_ZnamSt11align_val_t = alias ptr (i32, i32), ptr @_ZnwmSt11align_val_t
@_ZnamRKSt9nothrow_t = alias ptr (i32, ptr), ptr @_ZnwmRKSt9nothrow_t
@_ZSt7nothrow = constant i8 0

define ptr @_Znwm(i32 %size) {
  %data = call ptr @malloc(i32 %size)
  call void @require(ptr %data)
  ret ptr %data
}

define ptr @_ZnwmSt11align_val_t(i32 %size, i32 %alignment) {
  %data = call ptr @aligned_alloc(i32 %alignment, i32 %size)
  call void @require(ptr %data)
  ret ptr %data
}

define ptr @_ZnwmRKSt9nothrow_t(i32 %size, ptr %nothrow) {
  %data = call ptr @malloc(i32 %size)
  ret ptr %data
}

define internal void @require(ptr %data) {
  %failed = icmp eq ptr %data, null
  br i1 %failed, label %fail, label %done
fail:
  call void @__out_of_memory()
  unreachable
done:
  ret void
}

; operator delete and delete[], which ignore a size, an alignment and std::nothrow.

@_ZdaPv = alias void (ptr), ptr @_ZdlPv
@_ZdaPvm = alias void (ptr, i32), ptr @_ZdlPvm
@_ZdlPvSt11align_val_t = alias void (ptr, i32), ptr @_ZdlPvm
@_ZdaPvSt11align_val_t = alias void (ptr, i32), ptr @_ZdlPvm
@_ZdlPvRKSt9nothrow_t = alias void (ptr, i32), ptr @_ZdlPvm
@_ZdaPvRKSt9nothrow_t = alias void (ptr, i32), ptr @_ZdlPvm
@_ZdaPvmSt11align_val_t = alias void (ptr, i32, i32), ptr @_ZdlPvmSt11align_val_t

define void @_ZdlPv(ptr %data) {
  call void @free(ptr %data)
  ret void
}

define void @_ZdlPvm(ptr %data, i32 %size) {
  call void @free(ptr %data)
  ret void
}

define void @_ZdlPvmSt11align_val_t(ptr %data, i32 %size, i32 %alignment) {
  call void @free(ptr %data)
  ret void
}

; There is one thread, so the guard of a static local is only a flag.

define i32 @__cxa_guard_acquire(ptr %guard) {
  %flag = load i8, ptr %guard
  %is.first = icmp eq i8 %flag, 0
  %result = zext i1 %is.first to i32
  ret i32 %result
}

define void @__cxa_guard_release(ptr %guard) {
  store i8 1, ptr %guard
  ret void
}

@__cxa_pure_virtual = alias void (), ptr @_ZSt9terminatev

define void @_ZSt9terminatev() {
  call void @abort()
  unreachable
}

; A class's type_info points into one of these virtual tables. Only dynamic_cast and catch would read it, and they need libc++abi.
@_ZTVN10__cxxabiv117__class_type_infoE = constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv120__si_class_type_infoE = constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv121__vmi_class_type_infoE = constant [3 x ptr] zeroinitializer
