"""
Find why Julia code allocates, and run a version that allocates less.

- [`@explain_allocs`](@ref) and [`Tenon.allocations`](@ref) say what Julia allocates, where and why.
- [`Tenon.optimize`](@ref) and [`@tenon`](@ref) run a function after Tenon's `alloc-opt` pass.

They need the program `tenon`, on the `PATH` or named by `ENV["TENON"]`.
"""
module Tenon

using Core: CodeInfo, CodeInstance, MethodInstance
import InteractiveUtils
import Libdl

export @explain_allocs, explain_allocs, @tenon

"""
    TenonError

What the package throws when it cannot do what it is asked. The message says why.
"""
struct TenonError <: Exception
    message::String
end

Base.showerror(io::IO, e::TenonError) = print(io, "Tenon: ", e.message)

fail(parts...) = throw(TenonError(string(parts...)))

include("command.jl")
include("json.jl")

# From a method to its LLVM IR, and from the calls in that back to methods.
include("codegen.jl")
include("callees.jl")

include("report.jl")
include("dynamic.jl")
include("summary.jl")
include("explain.jl")

include("llvm.jl")
include("pipeline.jl")
include("link.jl")
include("optimize.jl")

precompile(report, (Any, Any))
precompile(print_report, (Base.TTY, Report))
precompile(compile, (Any, UInt))

end
