# Adds this folder to PoCL's library. tune.cmake includes it once PoCL's targets exist.

set(driver "${CMAKE_CURRENT_LIST_DIR}")
set(driver_sources allowance.cpp buffer_memory.cpp cache_folder.cpp worker_pool.cpp)
set(llvm_sources kernel_library.cpp safe_division.cpp)
if(CLBOOTSTRAP_KERNEL_LOADER)
  list(APPEND llvm_sources kernel_loader.cpp)
endif()
list(TRANSFORM driver_sources PREPEND "${driver}/")
list(TRANSFORM llvm_sources PREPEND "${driver}/")

add_library(clbootstrap_driver OBJECT ${driver_sources})
target_compile_options(clbootstrap_driver PRIVATE -O2)
add_library(clbootstrap_driver_llvm OBJECT ${llvm_sources})
set_property(TARGET clbootstrap_driver_llvm PROPERTY COMPILE_FLAGS "${LLVM_CXXFLAGS} -std=c++17 -O1")
foreach(target clbootstrap_driver clbootstrap_driver_llvm)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_sources(pocl PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()

if(CLBOOTSTRAP_PACKED_KERNEL_LIBRARIES)
  target_compile_definitions(clbootstrap_driver_llvm PRIVATE CLBOOTSTRAP_PACKED)
  target_include_directories(clbootstrap_driver_llvm PRIVATE "${CLBOOTSTRAP_ZSTD_HEADERS}")
  # A pinned build links it in anyway.
  if(NOT CLBOOTSTRAP_PINNED)
    set_property(TARGET pocl APPEND PROPERTY LINK_LIBRARIES "${CLBOOTSTRAP_ZSTD}")
  endif()
endif()

if(TARGET pocl-devices-pthread AND NOT ENABLE_HOST_CPU_DEVICES_OPENMP)
  set_property(TARGET pocl-devices-pthread PROPERTY SOURCES "${driver}/cpu_driver.c")
endif()

# PoCL's files include ours as "driver/NAME".
file(CREATE_LINK "${driver}" "${PROJECT_BINARY_DIR}/driver" SYMBOLIC)
