# Runs a kernel and describes all that it does, for comparing two versions of it.

const INPUTS = (0, 1, 2, 3, 4, 7, 12)
const STRESS_INPUTS = (2, 3, 4)
const MEASURED_INPUT = 10

"An object graph as text, including which objects are identical."
function describe(@nospecialize(x), seen)
    x isa Vector && return "[$(join([describe(element, seen) for element in x], ", "))]"
    (isbits(x) || nfields(x) == 0) && return repr(x)
    haskey(seen, x) && return "#$(seen[x])"
    ismutable(x) && (seen[x] = length(seen))
    fields = String[isdefined(x, i) ? describe(getfield(x, i), seen) : "undef" for i in 1:nfields(x)]
    "$(nameof(typeof(x)))($(join(fields, ", ")))"
end

function observe(K, @nospecialize(f), n, stress)
    K.KEPT[] = nothing
    K.STRESS[] = stress
    how, value = try "returns", f(n) catch e; "throws", e end
    K.STRESS[] = false
    seen = IdDict{Any,Int}()
    "$how $(describe(value, seen)), keeps $(describe(K.KEPT[], seen))"
end
