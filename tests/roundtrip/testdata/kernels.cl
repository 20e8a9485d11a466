constant float weights[3] = {0.25f, 0.5f, 0.25f};
constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
static float4 mix3(const float4 *p) { return p[-1] * weights[0] + p[0].wzyx * weights[1] + p[1] / weights[2]; }
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void blur(read_only image2d_t in, global float4 *out, global atomic_int *done, read_only pipe int jobs) {
  local float4 row[66];
  int x = get_local_id(0), job;
  row[x + 1] = read_imagef(in, nearest, (int2)(x, 0));
  barrier(CLK_LOCAL_MEM_FENCE);
  read_pipe(jobs, &job);
  out[get_global_id(0) + job] = mix3(&row[x + 1]);
  atomic_fetch_add_explicit(done, 1, memory_order_relaxed, memory_scope_work_group);
}
