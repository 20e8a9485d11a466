include("calls.jl")
const CALLS_FILE = joinpath(@__DIR__, "calls.jl")

@testset "agrees with Profile.Allocs: $f" for (f, arguments) in CALLS
    report = Tenon.allocations(f, map(Core.Typeof, arguments))
    seen = profiled_lines(CALLS_FILE, f, arguments...)
    @test isempty(seen) == (allocated(f, arguments...) == 0) == isempty(report)
    @test seen ⊆ reported_lines(CALLS_FILE, report)
end

@testset "reasons" begin
    reasons(f, types...) = join((a.reason for a in Tenon.allocations(f, types)), '\n')
    @test occursin("passed to `keep`", reasons(leak, Int))
    @test !occursin("nothing lets it escape", reasons(boxed, Int))
    @test occursin("`f`, on which Julia does not specialise", reasons(passes_function, typeof(abs), Vector{Float64}))
    @test occursin("passed to a dynamic call", reasons(passes_rest, Int, Int, Float64))
    @test occursin("the global `G`", reasons(glob, Float64))
    @test occursin(r"the variable `s`.*an element of", reasons(unstable, Vector{Any}))
end

@testset "methods with one name" begin
    @test isempty(Tenon.allocations(only_int, (Int,)))
    path = only(Tenon.allocations(twins, (Bool, Int))).path
    @test (path[1].line, path[2].line) == (only(methods(twins)).line + 2, which(twin, (Float64,)).line)
end

@testset "sizes" for size in (1, 8, 9, 250, 265, 2024, 2025, 5000)
    @test only(Tenon.allocations(make, (Val{size},))).bytes == allocated(make, Val(size))
end

@testset "throwing paths" begin
    report = Tenon.allocations(checked, (Int,))
    @test isempty(report) && any(a -> a.type == "Job", report.throwing)
end

@testset "printing" begin
    text = sprint(explain_allocs, outer, (Int,))
    @test occursin(r"^outer\(::Int\d+\)\n  \S+calls.jl:11, in outer\n    \S+calls.jl:10, in helper\n      allocates .* in zeros", text)
    @test endswith(sprint(explain_allocs, clean, (Vector{Float64},)), "\nno allocations\n")
    lines = split(sprint(explain_allocs, sum, (Vector{Real},)), '\n')
    @test allunique(lines[n:n+1] for n in findall(contains("a dynamic call"), lines))
    report = redirect_stdout(() -> @explain_allocs(kw(3; scale=1.5)), devnull)
    @test any(a -> a.type == "Vector{Float64}", report)
end

@noinline changing(n) = n
calls_changing(n) = changing(n)
@test isempty(Tenon.allocations(calls_changing, (Int,)))
@noinline changing(n) = Job(n)
@test length(Tenon.allocations(calls_changing, (Int,))) == 1

@testset "errors" begin
    @test_throws "no one method matches" Tenon.allocations(outer, (Int, Int))
    @test_throws "is a builtin" Tenon.allocations(getfield, (P, Symbol))
    @test_throws "1.10 to 1.12" Tenon.check_version(v"1.13.0-DEV")
    @test_throws "go install" withenv(() -> Tenon.allocations(abs2, (Int8,)), "TENON" => nothing, "PATH" => "")
end
