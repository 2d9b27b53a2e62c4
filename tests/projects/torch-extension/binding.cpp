#include <torch/csrc/utils/pybind.h>

void double_on_the_gpu(float* values, int count);

at::Tensor doubled(const at::Tensor& values) {
  TORCH_CHECK(values.dim() == 1, "a vector is needed, not ", values.dim(), " dimensions");
  if (!values.is_cuda()) return values.mul(2);
  at::Tensor result = values.contiguous().clone();
  double_on_the_gpu(result.data_ptr<float>(), result.numel());
  return result;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("doubled", &doubled); }
