# Says which value made a call dynamic, from the typed IR.

function type_of(body::Body, @nospecialize(value))
    types = body.source.ssavaluetypes
    value isa Core.SSAValue && return types isa Vector ? CC.widenconst(types[value.id]) : Any
    if value isa Core.Argument
        slots, signature = body.source.slottypes, Base.unwrap_unionall(body.instance.specTypes).parameters
        slots isa Vector && return CC.widenconst(slots[value.n])
        return body.instance.def.isva && value.n == body.instance.def.nargs ? Tuple{signature[value.n:end]...} : signature[value.n]
    end
    if value isa GlobalRef
        isconst(value.mod, value.name) && return Core.Typeof(getglobal(value.mod, value.name))
        return something(Core.get_binding_type(value.mod, value.name), Any)
    end
    Core.Typeof(value isa QuoteNode ? value.value : value)
end

is_inferred(@nospecialize(type)) = Base.isdispatchelem(type)

"The name of the function that a call's first argument stands for."
function function_name(body::Body, @nospecialize(callee))::String
    callee isa GlobalRef && return string(callee.name)
    type = type_of(body, callee)
    Base.issingletontype(type) ? string(type.instance) : Base.isType(type) ? string(type.parameters[1]) : ""
end

"The name of the one variable of the method that has a type, or `nothing`."
function variable_of_type(body::Body, @nospecialize(type))
    unoptimised = Base.code_typed_by_type(body.instance.specTypes; optimize=false, world=body.world)
    length(unoptimised) == 1 && unoptimised[1].first isa CodeInfo || return nothing
    source = unoptimised[1].first
    assigned_twice(slot) = count(statement -> Meta.isexpr(statement, :(=)) && statement.args[1] === Core.SlotNumber(slot), source.code) > 1
    names = unique(source.slotnames[slot] for slot in eachindex(source.slottypes)
                   if CC.widenconst(source.slottypes[slot]) == type && assigned_twice(slot) && Base.isidentifier(source.slotnames[slot]))
    length(names) == 1 ? names[1] : nothing
end

"A value of the typed IR in the user's terms."
function describe_value(body::Body, @nospecialize(value), depth::Int=0)::String
    value isa GlobalRef && return "the global `$(value.name)`"
    if value isa Core.Argument
        # The other types of a specialised method are concrete.
        note = type_of(body, value) in (Function, Type) ? ", on which Julia does not specialise the method," : ""
        return "the argument `$(Base.method_argnames(body.instance.def)[value.n])`$note"
    end
    value isa Core.SSAValue && depth < 8 || return "a value"
    definition = body.source.code[value.id]
    definition isa GlobalRef && return describe_value(body, definition)
    definition isa Core.PiNode && return describe_value(body, definition.val, depth + 1)
    if definition isa Union{Core.PhiNode,Core.PhiCNode}
        # A phi that only passes on one uninferred value is that value.
        sources = Any[definition.values[i] for i in eachindex(definition.values) if isassigned(definition.values, i)]
        if all(source -> !is_inferred(type_of(body, source)), sources)
            descriptions = unique(describe_value(body, source, depth + 3) for source in sources)
            length(descriptions) == 1 && descriptions[1] != "a value" && return descriptions[1]
        end
        name = length(lines_of(body, value.id)) <= 1 ? variable_of_type(body, type_of(body, value)) : nothing
        return name === nothing ? "a variable" : "the variable `$name`"
    end
    target = target_of(definition)
    target === nothing || return "the result of `$(name_of(target))`"
    Meta.isexpr(definition, :call) || return "a value"
    name, arguments = function_name(body, definition.args[1]), definition.args[2:end]
    if name == "getfield"
        holder, field = type_of(body, arguments[1]), arguments[2]
        holder === Core.Box && return "a variable that a closure captures and that is assigned again"
        return field isa QuoteNode ? "the field `$(field.value)` of a `$holder`" : "an element of a `$holder`"
    end
    name == "getglobal" && arguments[2] isa QuoteNode && return "the global `$(arguments[2].value)`"
    name == "arrayref" && return "an element of a `$(type_of(body, arguments[2]))`"
    name == "memoryrefget" && return "an element of an array of `$(type_of(body, value))`"
    isempty(name) ? "the result of a call" : "the result of `$name`"
end

"Whether a statement calls a function whose method is chosen at run time."
function is_dynamic_call(body::Body, @nospecialize(statement))::Bool
    Meta.isexpr(statement, :call) || return false
    !(type_of(body, statement.args[1]) <: Core.Builtin) || function_name(body, statement.args[1]) in ("_apply_iterate", "_call_latest", "invokelatest", "invoke")
end

"Why the call at a statement is dynamic."
function dynamic_reason(body::Body, pc::Int)::String
    call = body.source.code[pc]::Expr
    name = function_name(body, call.args[1])
    name in ("_call_latest", "invokelatest") && return "`invokelatest` chooses its method at run time"
    name == "_apply_iterate" && return "the number of arguments that `...` passes is not inferred"
    culprits = unique("$(describe_value(body, value)) is inferred only as `$(type_of(body, value))`"
                      for value in call.args if !is_inferred(type_of(body, value)))
    subject = isempty(name) ? "the function to call" : "the method of `$name`"
    isempty(culprits) ? "$subject is chosen at run time" : "$subject is chosen at run time: $(join(culprits, ", and "))"
end
