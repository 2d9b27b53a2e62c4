// Each function passes something of the C++ runtime between PyTorch and the extension, or needs a part of that
// runtime that CentOS 7's lacks.
#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <torch/csrc/utils/pybind.h>

#include <condition_variable>
#include <future>
#include <iostream>
#include <random>
#include <regex>
#include <sstream>

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.attr("seen_sm") = SEEN_SM;
  m.def("twice", [](const at::Tensor& x) { return x * 2; });
  m.def("type_name", [](const at::Tensor& x) { return x.toString() + std::string(); });
  m.def("printed", [](const at::Tensor& x) {
    std::ostringstream text;
    text << x << ' ' << 1.5;
    std::ostringstream moved(std::move(text));
    std::cout << "" << std::flush;
    return moved.str();
  });
  m.def("check", [](int n) { TORCH_CHECK(n > 0, "n is ", n); });
  m.def("caught_from_torch", []() -> std::string {
    try {
      at::zeros({2}) + at::zeros({3});
    } catch (const std::exception& error) {
      return error.what();
    }
    return "";
  });
  m.def("thrown_in_a_thread", [] {
    std::async(std::launch::async, [] { throw std::invalid_argument("from a thread"); }).get();
  });
  m.def("out_of_range", [] { return std::vector<int>(1).at(5); });
  m.def("digits", [](const std::string& text) {
    std::random_device source;
    source();
    return std::regex_replace(text, std::regex("[^0-9]"), "");
  });
}
