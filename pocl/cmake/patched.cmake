# Makes the patched source our PoCL. tune.cmake reads this file at project(), and calls clbootstrap_add_our_code()
# once PoCL's targets exist.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH CLBOOTSTRAP_POCL)
include_directories("${CLBOOTSTRAP_POCL}")
# The patches, and our code among PoCL's, assume these whatever the tree says.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(option
    # We install no signal handler, and count the CPUs ourselves.
    ENABLE_SIGFPE_HANDLER ENABLE_SIGUSR2_HANDLER ENABLE_HWLOC
    # With this option, a kernel would need a symbol from PoCL's library.
    ENABLE_PRINTF_IMMEDIATE_FLUSH
    # These are less exact than OpenCL allows, and our vectoriser cannot see into them.
    ENABLE_HOST_CPU_VECTORIZE_LIBMVEC ENABLE_HOST_CPU_VECTORIZE_SLEEF ENABLE_HOST_CPU_VECTORIZE_SVML)
  set(${option} OFF CACHE BOOL "" FORCE)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # Clang's driver would give the built-in functions the platform's unsigned char, where OpenCL C's is signed, and
  # have atomics call helpers that only the static libgcc has.
  set(EXTRA_HOST_CLANG_FLAGS "-fsigned-char -mno-outline-atomics" CACHE STRING "")
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "Our compiler and driver are for x86_64 and aarch64; build upstream's with --vanilla")
endif()
if(ENABLE_TBB_DEVICE OR ENABLE_HOST_CPU_DEVICES_OPENMP)
  message(FATAL_ERROR "Upstream's drivers for TBB and OpenMP cannot run our kernels; build them with --vanilla")
endif()

# Most of the time that PoCL's C++ takes to compile goes to LLVM's headers and templates, so compile it as two
# units. Kernels spend their compile time inside LLVM's libraries, so -O1 costs them nothing.
function(clbootstrap_merge_llvm_code)
  # CMake merges no file that has flags of its own.
  get_target_property(sources lib_cl_llvm SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/lib/CL/" REGEX "^[^/]")
  set_property(SOURCE ${sources} TARGET_DIRECTORY lib_cl_llvm PROPERTY COMPILE_FLAGS)
  set_property(TARGET lib_cl_llvm APPEND_STRING PROPERTY COMPILE_FLAGS " ${LLVM_CXXFLAGS}")
  target_include_directories(lib_cl_llvm PRIVATE "${PROJECT_SOURCE_DIR}/lib/llvmopencl")
  # This file comes last, because it brings all of Clang's names into scope.
  list(FILTER sources EXCLUDE REGEX "/pocl_llvm_build[.]cc$")
  set_property(TARGET lib_cl_llvm PROPERTY SOURCES ${sources} "${PROJECT_SOURCE_DIR}/lib/CL/pocl_llvm_build.cc")

  foreach(target llvmpasses lib_cl_llvm)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef PASS_NAME\n#undef PASS_CLASS\n#undef PASS_DESC\n#undef DEBUG_TYPE")
    target_compile_options(${target} PRIVATE -O1 -ffunction-sections)
  endforeach()
endfunction()

function(clbootstrap_add_our_code)
  include("${CLBOOTSTRAP_POCL}/compiler/compiler.cmake")
  include("${CLBOOTSTRAP_POCL}/driver/driver.cmake")
  include("${CLBOOTSTRAP_POCL}/sanitizer/sanitizer.cmake")
  include("${CLBOOTSTRAP_POCL}/spirv/spirv.cmake")
  clbootstrap_merge_llvm_code()
endfunction()
