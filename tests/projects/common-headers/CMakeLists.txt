# The headers that nvcc most often fails on, under each of the usual standards.
cmake_minimum_required(VERSION 3.20)
project(common_headers CUDA)

foreach(standard 11 14 17)
  add_library(as${standard} SHARED kernel.cu)
  set_target_properties(as${standard} PROPERTIES CUDA_STANDARD ${standard} CUDA_STANDARD_REQUIRED ON)
  install(TARGETS as${standard})
endforeach()
