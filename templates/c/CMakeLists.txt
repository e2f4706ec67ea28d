cmake_minimum_required(VERSION 3.20)
project(@NAME@ LANGUAGES C)

find_package(OpenCL REQUIRED)
include(embed_kernel.cmake)

add_executable(@NAME@ main.c)
embed_kernel(@NAME@ kernel.cl kernel_source.c)
target_link_libraries(@NAME@ PRIVATE OpenCL::OpenCL)
target_compile_features(@NAME@ PRIVATE c_std_99)
# OpenCL 1.2 is what every runtime offers.
target_compile_definitions(@NAME@ PRIVATE CL_TARGET_OPENCL_VERSION=120)
if(MSVC)
  target_compile_options(@NAME@ PRIVATE /W4 /D_CRT_SECURE_NO_WARNINGS)
else()
  target_compile_options(@NAME@ PRIVATE -Wall -Wextra)
endif()

enable_testing()
add_test(NAME saxpy COMMAND @NAME@)
