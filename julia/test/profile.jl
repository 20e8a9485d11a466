"The bytes that one call allocates, once it is compiled. The barrier keeps Julia from evaluating the call early."
@noinline function allocated(f::F, arguments::Vararg{Any,N}) where {F,N}
    opaque = Base.compilerbarrier(:const, arguments)
    bytes = 0
    for _ in 1:3 # the first rounds compile
        bytes = @allocated Base.donotdelete(@noinline f(opaque...))
    end
    bytes
end

"For each allocation that `Profile.Allocs` sees in a call, its innermost line in a file."
function profiled_lines(file, f, arguments...)
    allocated(f, arguments...)
    Profile.Allocs.clear()
    Profile.Allocs.@profile sample_rate = 1 allocated(f, arguments...)
    lines = Set{Int}()
    for allocation in Profile.Allocs.fetch().allocs
        stack = allocation.stacktrace
        inside = stack[1:something(findfirst(frame -> frame.func === :allocated, stack), 1)-1]
        index = findfirst(frame -> string(frame.file) == file && frame.line > 0, inside)
        index === nothing || push!(lines, inside[index].line)
    end
    lines
end

"For each entry of a report, its innermost line in a file."
reported_lines(file, report) = Set(a.path[findlast(frame -> frame.file == file, a.path)].line for a in report)
