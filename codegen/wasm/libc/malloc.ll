; The allocator. Free blocks are merged with their neighbours, and kept in lists by size, two to a
; power of two. A bitmap finds the first list whose blocks all fit, so each call takes constant time
; (Masmano and others, "TLSF: a New Dynamic Memory Allocator for Real-Time Systems", 2004).
;
; A block is known by its header, of 8 bytes. Sizes count the header, and are multiples of 16, as the address of the data is.

%block = type {
  i32, ; 0: its size, plus 1 if it is in use
  i32, ; 1: the size of the block before it, or 0 if there is none
  ptr, ; 2: the next block of its list. The data of a block in use starts here.
  ptr  ; 3: the place that points to it: the head of its list, or field 2 of another block
}

@lists = internal global [64 x ptr] zeroinitializer
@occupied = internal global i64 0 ; a bit for each list that is not empty
@end = internal global ptr null   ; the header, in use and of size 0, that closes the newest stretch of memory

@__heap_base = external global i8
@__heap_end = external global i8
declare void @__out_of_memory()

; The block size for some bytes of data. For more than any block can have, it is 0.
define internal i32 @block_size(i32 %bytes) {
  %padded = add i32 %bytes, 23
  %size = and i32 %padded, -16
  %too.large = icmp ugt i32 %bytes, u0x7ff00000
  %result = select i1 %too.large, i32 0, i32 %size
  ret i32 %result
}

; Twice the logarithm of a size, plus the bit after its leading one.
define internal i32 @list_of(i32 %size) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %size, i1 false)
  %shift = sub i32 30, %zeros
  %top = lshr i32 %size, %shift
  %twice = shl i32 %shift, 1
  %list = add i32 %twice, %top
  ret i32 %list
}

define internal void @set_size(ptr %block, i32 %size, i32 %in.use) {
  %field = or i32 %size, %in.use
  store i32 %field, ptr %block
  %after = getelementptr inbounds i8, ptr %block, i32 %size
  %after.before = getelementptr inbounds %block, ptr %after, i32 0, i32 1
  store i32 %size, ptr %after.before
  ret void
}

; Takes a free block out of its list.
define internal void @unlist(ptr %block) {
  %next.field = getelementptr inbounds %block, ptr %block, i32 0, i32 2
  %place.field = getelementptr inbounds %block, ptr %block, i32 0, i32 3
  %next = load ptr, ptr %next.field
  %place = load ptr, ptr %place.field
  store ptr %next, ptr %place
  %is.last = icmp eq ptr %next, null
  br i1 %is.last, label %last, label %inner
inner:
  %next.place = getelementptr inbounds %block, ptr %next, i32 0, i32 3
  store ptr %place, ptr %next.place
  ret void
last:
  %address = ptrtoint ptr %place to i32
  %offset = sub i32 %address, ptrtoint (ptr @lists to i32)
  %is.first = icmp ult i32 %offset, 256
  br i1 %is.first, label %emptied, label %done
emptied:
  %list = lshr i32 %offset, 2
  %shift = zext i32 %list to i64
  %bit = shl i64 1, %shift
  %old = load i64, ptr @occupied
  %new = xor i64 %old, %bit
  store i64 %new, ptr @occupied
  br label %done
done:
  ret void
}

; Makes a free block of some bytes, whose neighbours are both in use.
define internal void @enlist(ptr %block, i32 %size) {
  call void @set_size(ptr %block, i32 %size, i32 0)
  %list = call i32 @list_of(i32 %size)
  %head = getelementptr inbounds nuw ptr, ptr @lists, i32 %list
  %next = load ptr, ptr %head
  store ptr %block, ptr %head
  %next.field = getelementptr inbounds %block, ptr %block, i32 0, i32 2
  %place.field = getelementptr inbounds %block, ptr %block, i32 0, i32 3
  store ptr %next, ptr %next.field
  store ptr %head, ptr %place.field
  %was.empty = icmp eq ptr %next, null
  br i1 %was.empty, label %occupy, label %link
link:
  %next.place = getelementptr inbounds %block, ptr %next, i32 0, i32 3
  store ptr %next.field, ptr %next.place
  ret void
occupy:
  %shift = zext i32 %list to i64
  %bit = shl i64 1, %shift
  %old = load i64, ptr @occupied
  %new = or i64 %old, %bit
  store i64 %new, ptr @occupied
  ret void
}

; If a block is free, takes it out of its list and returns its size. Otherwise returns 0.
define internal i32 @absorb(ptr %block) {
  %size = load i32, ptr %block
  %in.use = trunc i32 %size to i1
  br i1 %in.use, label %keep, label %take
take:
  call void @unlist(ptr %block)
  ret i32 %size
keep:
  ret i32 0
}

; Frees a block that is marked as in use. With no block before it, it finds itself there, which is as good as one in use.
define internal void @release(ptr %block) {
  %field = load i32, ptr %block
  %size = and i32 %field, -2
  %after = getelementptr inbounds i8, ptr %block, i32 %size
  %above = call i32 @absorb(ptr %after)
  %before.field = getelementptr inbounds %block, ptr %block, i32 0, i32 1
  %distance = load i32, ptr %before.field
  %back = sub i32 0, %distance
  %before = getelementptr i8, ptr %block, i32 %back
  %below = call i32 @absorb(ptr %before)
  %down = sub i32 0, %below
  %start = getelementptr i8, ptr %block, i32 %down
  %neighbours = add i32 %above, %below
  %whole = add i32 %size, %neighbours
  call void @enlist(ptr %start, i32 %whole)
  ret void
}

; Puts the first %size of some bytes in use, and frees the rest. The block after them is in use. Returns the data.
define internal ptr @carve(ptr %block, i32 %size, i32 %available) {
  call void @set_size(ptr %block, i32 %size, i32 1)
  %data = getelementptr inbounds i8, ptr %block, i32 8
  %spare = sub i32 %available, %size
  %is.exact = icmp eq i32 %spare, 0
  br i1 %is.exact, label %done, label %split
split:
  %rest = getelementptr inbounds i8, ptr %block, i32 %size
  call void @enlist(ptr %rest, i32 %spare)
  br label %done
done:
  ret ptr %data
}

; Gives the heap the memory between two multiples of 16. If that follows the newest stretch, it extends it.
define internal void @add_memory(ptr %start, ptr %limit) {
  %old.end = load ptr, ptr @end
  %joint = getelementptr i8, ptr %start, i32 -8
  %follows = icmp eq ptr %old.end, %joint
  %apart = getelementptr i8, ptr %start, i32 8 ; new memory is zero, so this header says that no block is before it
  %block = select i1 %follows, ptr %joint, ptr %apart
  %end = getelementptr i8, ptr %limit, i32 -8
  store ptr %end, ptr @end
  store i32 1, ptr %end
  %from = ptrtoint ptr %block to i32
  %to = ptrtoint ptr %end to i32
  %size = sub i32 %to, %from
  call void @set_size(ptr %block, i32 %size, i32 1)
  call void @release(ptr %block)
  ret void
}

; Adds pages to the heap, and returns whether it could. The last megabyte stays out, so that an address just below 0 traps.
define internal i1 @add_pages(i32 %pages) {
  %old = call i32 @llvm.wasm.memory.size.i32(i32 0)
  %new = add i32 %old, %pages
  %has.room = icmp ult i32 %new, 65520
  br i1 %has.room, label %ask, label %refused
ask:
  %answer = call i32 @llvm.wasm.memory.grow.i32(i32 0, i32 %pages)
  %is.granted = icmp ne i32 %answer, -1
  br i1 %is.granted, label %granted, label %refused
granted:
  %from = shl i32 %old, 16
  %to = shl i32 %new, 16
  %start = inttoptr i32 %from to ptr
  %limit = inttoptr i32 %to to ptr
  call void @add_memory(ptr %start, ptr %limit)
  ret i1 true
refused:
  ret i1 false
}

; Running out is a trap: address 0 is valid memory, so a program that ignored a null would go on wrongly.
define internal void @grow(i32 %size) {
  %end = load ptr, ptr @end
  %is.first = icmp eq ptr %end, null
  %initial = sub i32 ptrtoint (ptr @__heap_end to i32), ptrtoint (ptr @__heap_base to i32)
  %is.useful = icmp uge i32 %initial, 64
  %use.initial = and i1 %is.first, %is.useful
  br i1 %use.initial, label %initial.memory, label %generously
initial.memory:
  call void @add_memory(ptr @__heap_base, ptr @__heap_end)
  ret void
generously: ; Growing is slow in some hosts, so it goes by eighths, up to 4 MiB.
  %whole.pages = lshr i32 %size, 16
  %needed = add i32 %whole.pages, 2
  %pages = call i32 @llvm.wasm.memory.size.i32(i32 0)
  %eighth = lshr i32 %pages, 3
  %step = call i32 @llvm.umin.i32(i32 %eighth, i32 64)
  %generous = call i32 @llvm.umax.i32(i32 %step, i32 %needed)
  %grew = call i1 @add_pages(i32 %generous)
  br i1 %grew, label %done, label %exactly
exactly:
  %grew.less = call i1 @add_pages(i32 %needed)
  br i1 %grew.less, label %done, label %fail
fail:
  call void @__out_of_memory()
  unreachable
done:
  ret void
}

define ptr @malloc(i32 %bytes) {
  %size = call i32 @block_size(i32 %bytes)
  %too.large = icmp eq i32 %size, 0
  br i1 %too.large, label %fail, label %start
start:
  %list = call i32 @list_of(i32 %size)
  %head = getelementptr inbounds nuw ptr, ptr @lists, i32 %list
  br label %own.list
own.list: ; Its first block may fit. All those of later lists do.
  %first = load ptr, ptr %head
  %is.empty = icmp eq ptr %first, null
  br i1 %is.empty, label %later.lists, label %measure
measure:
  %first.size = load i32, ptr %first
  %fits = icmp uge i32 %first.size, %size
  br i1 %fits, label %take, label %later.lists
later.lists:
  %shift = zext i32 %list to i64
  %mask = shl i64 -2, %shift
  %occupied = load i64, ptr @occupied
  %candidates = and i64 %occupied, %mask
  %is.exhausted = icmp eq i64 %candidates, 0
  br i1 %is.exhausted, label %grow, label %choose
grow:
  call void @grow(i32 %size)
  br label %own.list
choose:
  %later = call i64 @llvm.cttz.i64(i64 %candidates, i1 true)
  %later.head = getelementptr inbounds nuw ptr, ptr @lists, i64 %later
  %larger = load ptr, ptr %later.head
  br label %take
take:
  %block = phi ptr [ %first, %measure ], [ %larger, %choose ]
  call void @unlist(ptr %block)
  %available = load i32, ptr %block
  %data = call ptr @carve(ptr %block, i32 %size, i32 %available)
  ret ptr %data
fail: ; Only a size that is negative or has overflowed gives null. Any other is one that a larger machine might have.
  %is.absurd = icmp ugt i32 %bytes, u0xfff00000
  br i1 %is.absurd, label %null, label %out.of.memory
null:
  ret ptr null
out.of.memory:
  call void @__out_of_memory()
  unreachable
}

define void @free(ptr %data) {
  %is.null = icmp eq ptr %data, null
  br i1 %is.null, label %done, label %release
release:
  %block = getelementptr i8, ptr %data, i32 -8
  call void @release(ptr %block)
  br label %done
done:
  ret void
}

define ptr @calloc(i32 %count, i32 %each) {
  %product = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %count, i32 %each)
  %low = extractvalue { i32, i1 } %product, 0
  %overflows = extractvalue { i32, i1 } %product, 1
  %bytes = select i1 %overflows, i32 -1, i32 %low
  %data = call ptr @malloc(i32 %bytes)
  %failed = icmp eq ptr %data, null
  %cleared = select i1 %failed, i32 0, i32 %bytes
  call void @llvm.memset.p0.i32(ptr %data, i8 0, i32 %cleared, i1 false)
  ret ptr %data
}

define ptr @realloc(ptr %data, i32 %bytes) {
  %size = call i32 @block_size(i32 %bytes)
  %too.large = icmp eq i32 %size, 0
  %is.null = icmp eq ptr %data, null
  %is.malloc = or i1 %too.large, %is.null
  br i1 %is.malloc, label %malloc, label %extend
malloc:
  %new = call ptr @malloc(i32 %bytes)
  ret ptr %new
extend:
  %block = getelementptr i8, ptr %data, i32 -8
  %field = load i32, ptr %block
  %old = and i32 %field, -2
  %after = getelementptr inbounds i8, ptr %block, i32 %old
  %above = call i32 @absorb(ptr %after)
  %available = add i32 %old, %above
  %fits = icmp uge i32 %available, %size
  %kept = select i1 %fits, i32 %size, i32 %old
  call ptr @carve(ptr %block, i32 %kept, i32 %available)
  br i1 %fits, label %stay, label %move
stay:
  ret ptr %data
move:
  %moved = call ptr @malloc(i32 %bytes)
  %length = sub i32 %old, 8
  call void @llvm.memcpy.p0.p0.i32(ptr %moved, ptr %data, i32 %length, i1 false)
  call void @release(ptr %block)
  ret ptr %moved
}

; Allocates enough to hold an aligned address, and frees what is before that.
define ptr @aligned_alloc(i32 %alignment, i32 %bytes) {
  %slack = call i32 @llvm.usub.sat.i32(i32 %alignment, i32 16)
  %padded = call i32 @llvm.uadd.sat.i32(i32 %bytes, i32 %slack)
  %data = call ptr @malloc(i32 %padded)
  %address = ptrtoint ptr %data to i32
  %negated = sub i32 0, %address
  %skipped = and i32 %negated, %slack
  %is.aligned = icmp eq i32 %skipped, 0
  br i1 %is.aligned, label %done, label %split
split:
  %first = getelementptr i8, ptr %data, i32 -8
  %field = load i32, ptr %first
  %whole = and i32 %field, -2
  %second = getelementptr inbounds i8, ptr %first, i32 %skipped
  %rest = sub i32 %whole, %skipped
  call void @set_size(ptr %second, i32 %rest, i32 1)
  call void @set_size(ptr %first, i32 %skipped, i32 1)
  call void @release(ptr %first)
  br label %done
done:
  %aligned = getelementptr i8, ptr %data, i32 %skipped
  ret ptr %aligned
}

define i32 @posix_memalign(ptr %result, i32 %alignment, i32 %bytes) {
  %ones = call i32 @llvm.ctpop.i32(i32 %alignment)
  %is.power = icmp eq i32 %ones, 1
  %holds.pointer = icmp uge i32 %alignment, 4
  %is.valid = and i1 %is.power, %holds.pointer
  br i1 %is.valid, label %allocate, label %invalid
allocate:
  %data = call ptr @aligned_alloc(i32 %alignment, i32 %bytes)
  %failed = icmp eq ptr %data, null
  br i1 %failed, label %no.memory, label %done
done:
  store ptr %data, ptr %result
  ret i32 0
invalid:
  ret i32 28 ; WASI's EINVAL
no.memory:
  ret i32 48 ; ENOMEM
}
