# The LLVM inside Julia, through its C interface.

const Handle = Ptr{Cvoid}
const LIBLLVM = Ref{Handle}(C_NULL)

function llvm_function(name::Union{Symbol,String})::Handle
    LIBLLVM[] == C_NULL && (LIBLLVM[] = Libdl.dlopen(String(Base.libllvm_path())))
    address = Libdl.dlsym(LIBLLVM[], name; throw_error=false)
    address === nothing && fail("the LLVM $(Base.libllvm_version) of this Julia has no function $name")
    address
end

"`@llvm Name(argument::Type, ...)::Result` calls a function of LLVM."
macro llvm(expression)
    call, result = expression.args
    name, arguments = call.args[1], call.args[2:end]
    esc(:(ccall(llvm_function($(name isa Symbol ? QuoteNode(name) : name)), $result,
                ($((argument.args[2] for argument in arguments)...),), $((argument.args[1] for argument in arguments)...))))
end

function take_message(message::Ptr{UInt8})::String
    message == C_NULL && return ""
    text = unsafe_string(message)
    @llvm LLVMDisposeMessage(message::Handle)::Cvoid
    text
end

function check_error(error::Handle, doing::String)
    error == C_NULL || fail("LLVM failed to ", doing, ": ", unsafe_string(@llvm LLVMGetErrorMessage(error::Handle)::Ptr{UInt8}))
end

function parse_module(context::Handle, ir::String)::Handle
    buffer = @llvm LLVMCreateMemoryBufferWithMemoryRangeCopy(ir::Ptr{UInt8}, sizeof(ir)::Csize_t, "tenon"::Cstring)::Handle
    parsed, message = Ref{Handle}(), Ref{Ptr{UInt8}}(C_NULL)
    failed = @llvm LLVMParseIRInContext(context::Handle, buffer::Handle, parsed::Ref{Handle}, message::Ref{Ptr{UInt8}})::Cint
    failed == 0 || fail("LLVM cannot read a module: ", take_message(message[]))
    failed = @llvm LLVMVerifyModule(parsed[]::Handle, 2::Cint, message::Ref{Ptr{UInt8}})::Cint
    problems = take_message(message[])
    failed == 0 || fail("a module is not valid: ", problems)
    parsed[]
end

module_text(m::Handle) = take_message(@llvm LLVMPrintModuleToString(m::Handle)::Ptr{UInt8})

"The members of one of a module's lists: `\"Function\"` or `\"Global\"`."
function members(m::Handle, list::String)::Vector{Handle}
    found = Handle[]
    member = @llvm ("LLVMGetFirst" * list)(m::Handle)::Handle
    while member != C_NULL
        push!(found, member)
        member = @llvm ("LLVMGetNext" * list)(member::Handle)::Handle
    end
    found
end

value_name(value::Handle) = unsafe_string(@llvm LLVMGetValueName(value::Handle)::Cstring)
rename!(value::Handle, name::String) = @llvm LLVMSetValueName(value::Handle, name::Cstring)::Cvoid
is_declaration(value::Handle) = @llvm(LLVMIsDeclaration(value::Handle)::Cint) != 0
value_type(value::Handle) = @llvm LLVMGlobalGetValueType(value::Handle)::Handle
named_function(m::Handle, name::String) = @llvm LLVMGetNamedFunction(m::Handle, name::Cstring)::Handle

const INTERNAL_LINKAGE = 8
make_internal!(value::Handle) = @llvm LLVMSetLinkage(value::Handle, INTERNAL_LINKAGE::Cint)::Cvoid

"Make the calls of a declared function go to an address."
function bind_address!(context::Handle, declared::Handle, address::Ptr{Cvoid})
    number = @llvm LLVMConstInt(@llvm(LLVMInt64TypeInContext(context::Handle)::Handle)::Handle, UInt64(address)::UInt64, 0::Cint)::Handle
    pointer = @llvm LLVMConstIntToPtr(number::Handle, @llvm(LLVMTypeOf(declared::Handle)::Handle)::Handle)::Handle
    @llvm LLVMReplaceAllUsesWith(declared::Handle, pointer::Handle)::Cvoid
    @llvm LLVMDeleteFunction(declared::Handle)::Cvoid
end

"Add an attribute to each function that a module defines, or take it away."
function set_attribute!(m::Handle, name::String, present::Bool)
    kind = @llvm LLVMGetEnumAttributeKindForName(name::Cstring, sizeof(name)::Csize_t)::Cuint
    attribute = @llvm LLVMCreateEnumAttribute(@llvm(LLVMGetModuleContext(m::Handle)::Handle)::Handle, kind::Cuint, 0::UInt64)::Handle
    of_function = typemax(Cuint)
    for f in filter(!is_declaration, members(m, "Function"))
        if present
            @llvm LLVMAddAttributeAtIndex(f::Handle, of_function::Cuint, attribute::Handle)::Cvoid
        else
            @llvm LLVMRemoveEnumAttributeAtIndex(f::Handle, of_function::Cuint, kind::Cuint)::Cvoid
        end
    end
end

"Hand a module and its thread-safe context to Julia's JIT, and return the addresses of some functions."
function jit!(m::Handle, context::Handle, names::Vector{String})::Vector{Handle}
    engine = ccall(:JLJITGetJuliaOJIT, Handle, ())
    library = ccall(:JLJITGetExternalJITDylib, Handle, (Handle,), engine)
    unit = @llvm LLVMOrcCreateNewThreadSafeModule(m::Handle, context::Handle)::Handle
    check_error(ccall(:JLJITAddLLVMIRModule, Handle, (Handle, Handle, Handle), engine, library, unit), "add the code to Julia's JIT")
    map(names) do name
        address = Ref{Handle}()
        check_error(ccall(:JLJITLookup, Handle, (Handle, Ref{Handle}, Cstring, Cint), engine, address, name, 1), "link the code")
        address[]
    end
end
