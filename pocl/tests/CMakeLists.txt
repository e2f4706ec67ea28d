# Builds the passes on their own, with a driver for the tests, and the worker pool's test.
# PoCL's build reads compiler.cmake instead.
#   cmake -S pocl/tests -B build/compiler -D LLVM_CONFIG=llvm-config-19
cmake_minimum_required(VERSION 3.19)
project(clbootstrap_compiler CXX)

set(LLVM_CONFIG llvm-config CACHE STRING "The llvm-config of an LLVM from 17 to 21")
foreach(query includedir libdir libs)
  execute_process(COMMAND "${LLVM_CONFIG}" --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

include(../compiler/sources.cmake)
add_executable(run_passes ${compiler_sources} run_passes.cpp)
# LLVM's headers take longer to read than all of our code.
set_target_properties(run_passes PROPERTIES
  CXX_STANDARD 17 CXX_EXTENSIONS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS ON)
target_compile_definitions(run_passes PRIVATE [[CLBOOTSTRAP_BUILD_ID="tests"]])
target_compile_options(run_passes PRIVATE -fno-rtti -Wall -Wextra -Werror)
target_include_directories(run_passes SYSTEM PRIVATE "${llvm_includedir}")
target_link_directories(run_passes PRIVATE "${llvm_libdir}")
target_link_libraries(run_passes PRIVATE ${llvm_libs} ${CMAKE_DL_LIBS} pthread)

add_executable(worker_pool_test worker_pool_test.cpp ../driver/worker_pool.cpp ../driver/worker_pool_fork.cpp
               ../driver/resource_limits.cpp)
set_target_properties(worker_pool_test PROPERTIES CXX_STANDARD 17)
# GCC warns that the sanitizer ignores fences. The pool's only keep a wake-up from being lost, and order no data.
target_compile_options(worker_pool_test PRIVATE -g -O1 -fsanitize=thread -Wall -Wextra -Werror $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(worker_pool_test PRIVATE -fsanitize=thread)
