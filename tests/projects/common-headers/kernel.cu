#include <cuda_fp16.h>
#include <immintrin.h>

#include <random>

__global__ void widen(const __half* in, float* out) { *out = __half2float(*in); }

// The C++ standard fixes this number: 4123659995.
extern "C" unsigned long ten_thousandth() {
  std::mt19937 engine;
  engine.discard(9999);
  return engine();
}
