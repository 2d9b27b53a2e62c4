#include <cuda_runtime.h>

__global__ void largest_kernel(float* out) { *out = FLT_MAX; }

void largest(float* out) { largest_kernel<<<1, 1>>>(out); }
