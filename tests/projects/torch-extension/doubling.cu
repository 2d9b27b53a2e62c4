static __global__ void doubling(float* values) { values[blockIdx.x] *= 2; }

void double_on_the_gpu(float* values, int count) { doubling<<<count, 1>>>(values); }
