mutable struct Job
    id::Int
    cost::Float64
end

struct TooCostly <: Exception
    job::Job
end

# Cheap jobs are done at once, and only the others wait in the queue.
function submit!(queue, id, cost)
    job = Job(id, cost)
    cost > 1e6 && throw(TooCostly(job))
    cost > 100 && push!(queue, job)
    job.cost
end
