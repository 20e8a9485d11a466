# Times each of programs.jl, plain and through Tenon.optimize, in turns. The times are CPU time, with the collector's.
using Tenon
include("programs.jl")

cpu_seconds() = ccall(:clock, Clong, ()) / 1e6

"The time and the bytes of one call, in a batch that starts with no garbage."
function timed(f, arguments)
    calls = 30
    GC.gc()
    start = cpu_seconds()
    bytes = @allocated for _ in 1:calls
        f(arguments...)
    end
    (cpu_seconds() - start) / calls, bytes ÷ calls
end

println("program\tplain ms\tTenon ms\tspeed-up\tplain bytes\tTenon bytes")
for (f, arguments) in PROGRAMS
    g = Tenon.optimize(f, map(typeof, arguments))
    g(arguments...) == f(arguments...) || error("$f gives another result")
    runs = [(timed(f, arguments), timed(g, arguments)) for _ in 1:3]
    plain, ours = (minimum(run[side][1] for run in runs) for side in 1:2)
    println(join([f; round.([1000plain, 1000ours, plain / ours]; digits=2); runs[end][1][2]; runs[end][2][2]], '\t'))
end
