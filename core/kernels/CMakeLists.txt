cmake_minimum_required(VERSION 3.18...3.31)
project(sepset_kernels LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

nanobind_add_module(_kernels NOMINSIZE module.cpp popcount.cpp pseudo.cpp)
# Only the `omp simd` hints: no OpenMP runtime is used.
target_compile_options(_kernels PRIVATE -fopenmp-simd -fno-trapping-math)
target_link_libraries(_kernels PRIVATE Threads::Threads)
install(TARGETS _kernels LIBRARY DESTINATION sepset)
