# Ordinary functions that allocate, and some that do not. Each is on a line of its own.
mutable struct P; x::Float64; y::Float64; end
pick(c, a) = (p = c ? P(a, 1) : P(2, a); p.x + p.y)
function walk(n); p = P(0, 0); for i in 1:n; p = P(p.x + i, p.y + 1); end; p.x; end
slices(A) = (s = 0.0; for j in axes(A, 2); s += sum(A[:, j]); end; s)
bcast(a, b) = sum(a .* b .+ 1)
function boxed(n); k = 0; f = () -> (k += 1); for i in 1:n; f(); end; k; end
unstable(v) = (s = 0; for x in v; s += x; end; s)
label(i) = "item $i"
@noinline helper(n) = zeros(n)
outer(n) = length(helper(n)) + 1
kw(n; scale=2) = sum(fill(scale, n))
count_words(ws) = (d = Dict{String,Int}(); for w in ws; d[w] = get(d, w, 0) + 1; end; length(d))
clean(v) = sum(v)
small(x) = (v = [x, 2x, 3x]; v[1] + v[3])
grow(n) = (v = Int[]; for i in 1:n; push!(v, i); end; length(v))
bigs(n) = big(n) + 1
G = 1.5
glob(x) = G * x

mutable struct Job; id::Int; end
struct Wrap; job::Job; n::Int; end
const KEPT = Job[]
@noinline keep(w::Wrap) = (push!(KEPT, w.job); nothing)
leak(i) = (keep(Wrap(Job(i), i)); i)

@noinline twin(x::Int) = x + KEPT[1].id
@noinline twin(x::Float64) = Ref(x)
function twins(c, n)
    c && return twin(n) + twin(n + 1)
    twin(1.0n)[] + twin(n)
end
only_int(n) = twin(n)

mutable struct Blob{N}; bytes::NTuple{N,UInt8}; Blob{N}() where {N} = new{N}(); end
make(::Val{N}) where {N} = Blob{N}()
checked(n) = n < 0 ? throw(DomainError(Job(n))) : n
var"odd \"näme\"\\"(n) = Job(n)

# Julia does not specialise these on their first arguments.
passes_function(f, v) = sum(f, v)
passes_type(T, n) = length(Vector{T}(undef, n))
passes_rest(xs...) = sum(xs)

const CALLS = [
    passes_function => (abs, [1.5]), passes_type => (Int, 3), passes_rest => (1, 2, 3.0),
    pick => (true, 1.0), walk => (9,), slices => (rand(3, 3),), bcast => (rand(3), rand(3)), boxed => (1000,),
    unstable => (Any[1, 2.5],), unstable => ([1.0, 2.0],), label => (3,), outer => (3,), kw => (3,), count_words => (["a", "b"],),
    clean => ([1.0],), small => (1,), grow => (50,), bigs => (3,), glob => (2.0,), leak => (7,), twins => (false, 2), var"odd \"näme\"\\" => (1,),
]
