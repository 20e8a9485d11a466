static int seed;
#pragma omp threadprivate(seed)
#pragma omp declare simd
float twice(float x) { return 2 * x; }
float dot(int n, float *a, float *b) {
  float sum = 0;
#pragma omp parallel for simd reduction(+ : sum) schedule(dynamic)
  for (int i = 0; i < n; i++) sum += twice(a[i]) * b[i];
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : a[0 : n])
#pragma omp atomic
    a[0] += seed;
#pragma omp critical
    seed++;
  }
#pragma omp target teams distribute map(tofrom : b[0 : n])
  for (int i = 0; i < n; i++) b[i] = 0;
  return sum;
}
