using Profile, Tenon, Test

include("profile.jl")

@testset "Tenon" begin
    include("explain.jl")
    if Sys.islinux() && Sys.ARCH === :x86_64
        include("optimize.jl")
    else
        @test_throws "x86-64 Linux only" Tenon.optimize(sin, (Float64,))
    end
end
