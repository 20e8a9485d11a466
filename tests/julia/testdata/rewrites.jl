# A kernel for each rewrite that Julia's own pass lacks. One whose name ends in _0 must allocate
# nothing for n = 10; the others check that what has to stay does.

# Names that stand for one object.

function k_alias_written_in_loop_0(n)
    a, b = same(Cell(1)), same(Cell(2))
    for i in 1:n
        c = isodd(i) ? a : b
        c.x += i
        a, b = b, (i % 3 == 0 ? c : same(Cell(i)))
    end
    a.x + 100b.x + 10000(a === b)
end

function k_three_generations_0(n)
    a = b = c = same(Cell(0))
    total = 0
    for i in 1:n
        a, b, c = b, c, (i % 4 == 0 ? b : same(Cell(i)))
        b.x += 1
        total += a.x + 3b.x + 5c.x + 7(a === c) + 11(b === c)
    end
    total
end

function k_phi_with_heap_object_0(n)
    c = n == 4 ? kept_cell(n) : same(Cell(n))
    c.x += 1
    collect()
    c.x
end

function k_phi_of_types_0(n)
    x = isodd(n) ? hide(Cell(n)) : hide(Pair2(n, 2))
    collect()
    x isa Cell ? x.x : (x::Pair2).a * (x::Pair2).b
end

# Fields.

function k_narrow_fields_0(n)
    b = same(Bytes(n % UInt8, 3, 1.5f0, n))
    isodd(n) && (b = same(Bytes(1, n % UInt16, n, 2.5)))
    n == 4 && keep(b)
    b.a + b.b + unsafe_trunc(Int, 2b.c + 4b.d)
end

function k_atomic_reference_0(n)
    a, b = same(Cell(n)), same(Cell(2n))
    l = same(Link(a, 1))
    old = @atomicswap l.child = b
    collect()
    old.x + 10(@atomic l.child).x + l.n
end

function k_inline_struct(n)
    o = same(Outer(Inline(fresh(n), n, fresh(2n))))
    p = same(Outer(o.inline))
    collect()
    n == 4 && keep(p)
    p.inline.child.x + p.inline.n + p.inline.other.x
end

function k_boxed_inline_struct(n)
    o = Outer(Inline(fresh(n), n, fresh(2n)))
    keep(o)
    x = hide(o.inline)
    o.inline = Inline(Cell(0), 0, Cell(0))
    collect(); collect()
    n == 4 && keep(x)
    n
end

# Objects held by objects.

function k_three_deep_0(n)
    s = same(Slot(same(Holder(same(Cell(n))))))
    collect()
    (s.value::Holder).child.x += 1
    (s.value::Holder).child.x
end

function k_self_cycle_0(n)
    a = same(Node(n))
    a.next = a
    collect()
    a.next.next.x += 1
    a.x + (a.next === a)
end

function k_ring_0(n)
    a, b, c = same(Node(n)), same(Node(2n)), same(Node(3n))
    a.next = b; b.next = c; c.next = a
    collect()
    a.next.next.next.x += 1
    a.x + 10c.next.next.x
end

function k_ring_escapes(n)
    a, b = same(Node(n)), same(Node(2n))
    a.next = b; b.next = a
    keep(a.next.next.next)
    poke()
    a.x + 10b.x
end

function k_list(n)
    head = same(Node(0))
    head.next = head
    for i in 1:n
        node = same(Node(i))
        node.next = head
        head = node
    end
    collect()
    head.x + 10head.next.x + 100head.next.next.x
end

# Runtime boxes: their tags must be those of this Julia.

for (name, T) in (:char => Char, :int16 => Int16, :int32 => Int32, :int64 => Int64, :uint16 => UInt16, :uint32 => UInt32, :uint64 => UInt64)
    value = T === Char ? :(reinterpret(Char, (n + 5000) % UInt32)) : :((n + 5000) % $T)
    number = T === Char ? :(reinterpret(UInt32, x)) : :x
    @eval function $(Symbol(:k_box_, name, :_0))(n)
        x = same(Slot($value)).value
        n == 4 && keep(x)
        x isa $T ? $number % Int : -1
    end
end

# Partial escape.

function k_escape_in_loop_0(n)
    c = same(Cell(0))
    for i in 1:n
        n < 5 && isodd(i) && keep(c)
        poke()
        c.x += i
    end
    c.x + 1000(kept_cell(0) === c)
end

function k_escape_through_alias_0(n)
    a, b = same(Cell(n)), same(Cell(2n))
    n < 5 && keep(ifelse(isodd(n), a, b))
    poke()
    a.x += 1; b.x += 1
    a.x + 100b.x
end

function k_escape_of_either_type_0(n)
    x = isodd(n) ? hide(Cell(n)) : hide(Pair2(n, 2))
    n < 5 && keep(x)
    n
end

function k_escape_with_child_0(n)
    c = same(Cell(n))
    h = same(Holder(c))
    n == 4 && keep(h)
    c.x += 1
    h.child.x
end

# The holder is built late and grows old: the store after that needs its barrier.
function k_sunk_barrier(n)
    h = same(Holder(fresh(n)))
    n < 5 && keep(h)
    collect(); collect(); collect()
    h.child = fresh(n + 1)
    n < 5 ? (collect(); n + alive()) : h.child.x
end

function k_sunk_undefined_field_0(n)
    m = same(Maybe(n))
    n == 4 && keep(m)
    collect()
    m.n + isdefined(m, :child)
end

function k_child_stored_in_region(n)
    h = same(Holder(fresh(n)))
    GC.@preserve h begin
        h.child = fresh(n + 1)
        collect()
        n + alive()
    end
end

function k_child_stored_in_region_through_alias(n)
    a, b = same(Holder(fresh(n))), same(Holder(fresh(n)))
    c = isodd(n) ? a : b
    GC.@preserve a b begin
        c.child = fresh(n + 1)
        collect()
        n + alive()
    end
end

# Handlers.

function k_escape_in_try_0(n)
    c = same(Cell(n))
    try
        n < 5 && keep(c)
        c.x += 1
        may_throw(n)
        c.x += 10
    catch
        poke()
        c.x += 100
    end
    c.x
end

function k_replaced_in_try_0(n)
    c = first = same(Cell(n))
    for i in 1:3
        try
            c.x += 1
            c = same(Cell(c.x + i))
            may_throw(n < 10 ? n + i : 0)
            c = first
        catch
            c.x += 100
        end
    end
    c.x + 1000first.x
end

function k_caught_own_object_0(n)
    c = same(Cell(n))
    try
        n == 3 && throw(Failure(c))
    catch e
        ((e::Failure).culprit::Cell).x += 100
    end
    c.x
end

function k_stack_object_in_try_0(n)
    b = zeroed(Buffer{4}())
    try
        word!(b, n, n & 3 + 1)
        may_throw(n)
        word!(b, -1, n & 3 + 1)
    catch
    end
    word(b, n & 3 + 1)
end

# Splitting the holder moves its child into a root slot as the catch block starts, where nothing may be allocated yet.
function k_preserved_in_catch(n)
    h = same(Holder(same(Cell(n))))
    try
        may_throw(n + 1)
    catch
        GC.@preserve h begin
            collect()
            n != 4 && keep(h)
            collect()
        end
    end
    h.child.x
end

# The box outlives its holder, and no longer escapes. Julia's own passes must not drop the stores to its unread references.
function k_left_by_its_holder(n)
    s = same(Slot(Inline(fresh(n), n, fresh(2n))))
    n & 3 == 1 && (n + 1) & 3 == 1 && keep(s)
    collect()
    number(s.value)
end

# The test of whether q is built tempts LLVM to copy the end of the region, and Julia then roots c again after it has died.
function k_region_ends_before_a_build(n)
    q = same(Cell(n))
    for i in 1:n & 3
        c = kept_cell(n)
        GC.@preserve c begin
            (n + i) & 3 < 1 && keep(q)
        end
        n == 1 && throw(Failure(q))
    end
    q.x
end

# Julia hoists the barrier out of the loop, and out of the test of whether l is built.
function k_barrier_in_a_loop(n)
    l, c = same(Link(fresh(n), n)), fresh(2n)
    n == 4 && keep(l)
    for i in 1:n
        @atomic l.child = c
        collect()
    end
    (@atomic l.child).x
end

# The usual way to hand C a callback's user data: the callback turns the address back into the object.
_callback(p::Ptr{Cvoid}) = (collect(); c = unsafe_pointer_to_objref(p); collect(); c isa Cell ? c.x : -1)
const CALLBACK = @cfunction(_callback, Int, (Ptr{Cvoid},))

function k_user_data_of_two_sites(n)
    c = n > 2 ? Cell(n) : Cell(100 + n)
    GC.@preserve c ccall(CALLBACK, Int, (Ptr{Cvoid},), pointer_from_objref(c))
end

# With a slot for each buffer, 200 levels overflow the stack.
function k_deep_recursion(n)
    b = isodd(n) ? Buffer{8000}() : Buffer{8000}()
    word!(b, n, n & 7 + 1)
    r = n == 12 ? k_deep_recursion(200) : n > 13 ? k_deep_recursion(n - 1) : 0
    r + word(b, n & 7 + 1)
end
