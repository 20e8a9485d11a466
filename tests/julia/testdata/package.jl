# Checks the Julia package on kernels.
#
# usage: julia package.jl FILTER KERNELS ...
#
# The report on each kernel must have the lines that Profile.Allocs gives. Through Tenon.optimize, with FILTER in
# place of tenon, each must do what it does in plain Julia under forced collections, and allocate no more.
using Profile, Tenon
include("observe.jl")
include("../../../julia/test/profile.jl")

function check(K, file, f, filter)
    bytes, report = allocated(f, MEASURED_INPUT), Tenon.allocations(f, (Int,))
    bytes == 0 || !isempty(report) || error("it allocates $bytes bytes, and the report is empty")
    missed = setdiff(profiled_lines(file, f, MEASURED_INPUT), reported_lines(file, [report; report.throwing]))
    isempty(missed) || error("the report lacks the lines $missed")

    g = withenv(() -> Tenon.optimize(f, (Int,)), "TENON" => filter)
    for (stress, inputs) in (false => INPUTS, true => STRESS_INPUTS), n in inputs
        want, got = observe(K, f, n, false), observe(K, g, n, stress)
        got == want || error("n=$n$(stress ? " with collections" : ""): $got; expected: $want")
    end
    ours = allocated(g, MEASURED_INPUT)
    ours <= bytes || error("it allocates $ours bytes, and $bytes in plain Julia")
    ours < bytes
end

function main(filter, files...)
    failures = 0
    for file in abspath.(files)
        K = Module()
        Base.include(K, joinpath(@__DIR__, "prelude.jl"))
        Base.include(K, file)
        kernels = Base.invokelatest(() -> [getglobal(K, name) for name in names(K; all=true) if startswith(string(name), "k_")])
        fewer = count(kernels) do f
            try
                Base.invokelatest(check, K, file, f, filter)
            catch e
                println("FAIL $f: ", sprint(showerror, e))
                failures += 1
                false
            end
        end
        println(basename(file), ": $fewer of $(length(kernels)) kernels allocate less than in plain Julia")
        failures += fewer == 0
    end
    exit(failures == 0 ? 0 : 1)
end

main(ARGS...)
