@testset "same result, no more bytes: $f" for (f, arguments) in CALLS[1:end-1]
    g = Tenon.optimize(f, map(Core.Typeof, arguments))
    @test g(arguments...) == f(arguments...)
    # `leak` grows a global, and `allocated` passes a type as a `DataType`, which makes the call of `g` dynamic.
    f in (leak, passes_type) || @test allocated(g, arguments...) <= allocated(f, arguments...)
end

function rarely_kept(kept, n)
    best = P(0, 0)
    for i in 1:n
        p = P(i % 7, i)
        i == 1000 && push!(kept, p)
        best = p.x > best.x ? p : best
    end
    best.y
end
@noinline through_a_call(kept, n) = @noinline(rarely_kept(kept, n)) + 1

struct Mixed; a::Int8; job::Job; b::Float64; end
shapes(m::Mixed, ::Type{T}, ::Nothing, flag) where {T} = flag ? Mixed(m.a, Job(m.job.id + 1), T(m.b)) : m.a > 0 ? 2.5 : nothing
fails(n) = n > 0 ? throw(DomainError(Job(n))) : error("never returns")
catches(n) = (p = P(n, 0); try p.y = 1; fails(n) catch e; p.x += e.val.id end; p.x + p.y)
even(n) = n == 0 ? true : odd(n - 1)
odd(n) = n == 0 ? false : even(n - 1)
collects(n) = (w = n > 1 ? Wrap(Job(n), 1) : Wrap(Job(0), 2); held = Ref(w); GC.gc(false); yield(); held[].job.id)
spawns(n) = fetch(Threads.@spawn walk(n))::Float64
lazy_c(x) = ccall((:cbrt, "libm.so.6"), Float64, (Float64,), x)
missing_c() = ccall((:nothing_here, "libnothing_here"), Cint, ())
callback(p::Ptr{Cvoid}) = (job = unsafe_pointer_to_objref(p); job isa Job ? job.id : -1)
const CALLBACK = @cfunction(callback, Int, (Ptr{Cvoid},))
user_data(n) = (job = n > 2 ? Job(n) : Job(100 + n); GC.@preserve job ccall(CALLBACK, Int, (Ptr{Cvoid},), pointer_from_objref(job)))
@noinline makes_pointer() = @cfunction(callback, Int, (Ptr{Cvoid},))
uses_pointer() = makes_pointer() != C_NULL

@testset "called from compiled code" begin
    g = Tenon.optimize(through_a_call, (Vector{P}, Int))
    @test @inferred(g(P[], 999)) == through_a_call(P[], 999)
    @test allocated(g, P[], 999) == 0 < allocated(through_a_call, P[], 999)
end

@testset "arguments and results of every shape" begin
    g, m = Tenon.optimize(shapes, (Mixed, Type{Float32}, Nothing, Bool)), Mixed(1, Job(4), 0.1)
    @test g(m, Float32, nothing, true).job.id == 5
    @test g(m, Float32, nothing, false) === 2.5
    @test g(Mixed(0, m.job, 0), Float32, nothing, false) === nothing
    @test Base.invokelatest(g, m, Float32, nothing, true).b == Float32(0.1)
    offset = Job(2)
    @test Tenon.optimize(n -> n + offset.id, (Int,))(1) == 3
    @test Tenon.optimize(Job, (Int,))(3).id == 3
    @test Tenon.optimize(() -> 42, ())() == 42
    @test_throws TypeError Tenon.optimize(walk, (Int,))(1.5)
    @test_throws "was called with 2 arguments" Tenon.optimize(walk, (Int,))(1, 2)
    @test @tenon(kw(3; scale=1.5)) == @tenon(kw(3, scale=1.5)) == 4.5
end

@testset "the runtime" begin
    @test_throws DomainError @tenon fails(1)
    @test any(frame -> frame.func === :fails, try @tenon fails(1) catch; stacktrace(catch_backtrace()) end)
    @test @tenon(catches(3)) == 7
    @test @tenon(even(10_001)) == false
    @test @tenon(collects(5)) == 5
    @test @tenon(spawns(9)) == walk(9)
    @test fetch.([Threads.@spawn @tenon collects(n) for n in 2:9]) == 2:9
    @test @tenon(lazy_c(8.0)) == 2
    @test_throws "nothing_here" @tenon missing_c()
    @test @tenon(user_data(0)) == 100
    @test @tenon(uses_pointer())
end

@noinline scale() = KEPT[1].id * 2
scaled(n) = walk(n) * scale()
const fast_scaled = Tenon.optimize(scaled, (Int,))
from_old_code(n) = fast_scaled(n)
@test from_old_code(3) == 6 * 14
@noinline scale() = KEPT[1].id * 3
@test from_old_code(3) == 6 * 21
@test allocated(from_old_code, 3) == 0
@noinline scale() = 1im
@test_throws "call Tenon.optimize again" from_old_code(3)

@testset "refusals" begin
    @test_throws "not all concrete" Tenon.optimize(walk, (Integer,))
    @test_throws "give `Type{T}`" Tenon.optimize(passes_type, (DataType, Int))
    @test_throws "no one method matches" Tenon.optimize(walk, ())
    @test_throws "@cfunction" Tenon.optimize(() -> @cfunction(callback, Int, (Ptr{Cvoid},)), ())
    @test_throws "takes a call" @macroexpand @tenon x + 1 > 2 && y
end
