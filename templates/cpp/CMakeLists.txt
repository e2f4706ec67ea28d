cmake_minimum_required(VERSION 3.20)
project(@NAME@ LANGUAGES CXX)

find_package(OpenCL REQUIRED)
include(embed_kernel.cmake)

add_executable(@NAME@ main.cpp)
embed_kernel(@NAME@ kernel.cl kernel_source.cpp)
target_link_libraries(@NAME@ PRIVATE OpenCL::OpenCL)
target_compile_features(@NAME@ PRIVATE cxx_std_17)
# OpenCL 1.2 is what every runtime offers. With exceptions, the bindings check every call.
target_compile_definitions(@NAME@ PRIVATE CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
if(MSVC)
  target_compile_options(@NAME@ PRIVATE /W4 /D_CRT_SECURE_NO_WARNINGS)
else()
  target_compile_options(@NAME@ PRIVATE -Wall -Wextra)
endif()
if(MINGW)
  # So that the program needs none of MinGW's own DLLs.
  target_link_options(@NAME@ PRIVATE -static)
endif()

enable_testing()
add_test(NAME saxpy COMMAND @NAME@)
