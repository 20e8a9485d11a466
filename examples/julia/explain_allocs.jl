# include("explain_allocs.jl"), and then `@explain_allocs f(x)` says where that call allocates and why.
# It runs the program `tenon` from the PATH, or the one that ENV["TENON"] names.
module ExplainAllocs

using InteractiveUtils

export @explain_allocs, explain_allocs

"""
    explain_allocs([io], f, types; json=false)

Print each allocation in the method of `f` for the argument `types`, with the use that keeps it on the heap.
"""
function explain_allocs(io::IO, f, types; json=false)
    tenon = Sys.which(get(ENV, "TENON", "tenon"))
    tenon === nothing && error("tenon is not on the PATH; install it, or set ENV[\"TENON\"] to its path")
    ir = sprint(out -> code_llvm(out, f, types; raw=true, dump_module=true, debuginfo=:none))
    # The module also has a wrapper for dynamic callers, which a direct call does not run.
    method = match(r"^define [^@\n]*@(?:\"((?:julia|japi\d)_[^\"]*)\"|((?:julia|japi\d)_[^(]*))\("m, ir)
    method === nothing && error("Julia has no compiled code for $f with the argument types $types")
    name = unescape_string(replace(something(method.captures...), r"\\([0-9A-F]{2})" => s"\\x\1"))
    command = `$tenon explain allocs $(json ? ["--json"] : []) --function $name`
    print(io, read(pipeline(command, stdin=IOBuffer(ir)), String))
end

explain_allocs(f, types; options...) = explain_allocs(stdout, f, types; options...)

"""
    @explain_allocs f(x)

Like `explain_allocs`, with the types of the arguments. It evaluates those, but does not call `f`.
"""
macro explain_allocs(call...)
    InteractiveUtils.gen_call_with_extracted_types_and_kwargs(__module__, :($explain_allocs), call)
end

end

using .ExplainAllocs
