# Adds this folder to PoCL's library, once PoCL's targets exist.

set(driver "${CMAKE_CURRENT_LIST_DIR}")
# The C files use PoCL's own types. They replace its pthread driver and its detection of the machine's topology.
file(GLOB pocl_sources CONFIGURE_DEPENDS "${driver}/*.c")
list(REMOVE_ITEM pocl_sources "${driver}/topology.c")
set_property(TARGET pocl-devices-pthread PROPERTY SOURCES ${pocl_sources})
set_property(TARGET pocl-devices-pthread PROPERTY UNITY_BUILD ON)
set_property(TARGET pocl-devices-topology PROPERTY SOURCES "${driver}/topology.c")

set(plain_sources buffer_memory.cpp cache_folder.cpp cache_limit.cpp loaded_kernels.cpp profile.cpp resource_limits.cpp
                  worker_pool.cpp worker_pool_fork.cpp)
list(TRANSFORM plain_sources PREPEND "${driver}/")
add_library(clbootstrap_driver OBJECT ${plain_sources})
target_compile_options(clbootstrap_driver PRIVATE -O2)
set_target_properties(clbootstrap_driver PROPERTIES UNITY_BUILD ON CXX_STANDARD 17)
target_sources(pocl PRIVATE $<TARGET_OBJECTS:clbootstrap_driver>)

target_sources(lib_cl_llvm PRIVATE "${driver}/kernel_library.cpp" "${driver}/kernel_loader.cpp" "${driver}/kernel_symbols.cpp"
               "${driver}/llvm_contexts.cpp" "${driver}/builds/build_ops.cpp")
# Workers and exit handlers outlive a dlclose. process_exit.c says why the other two are wrapped.
target_link_options(pocl PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit LINKER:--wrap=atexit)

if(CLBOOTSTRAP_PACKED_KERNEL_LIBRARIES)
  target_compile_definitions(lib_cl_llvm PRIVATE CLBOOTSTRAP_PACKED)
  target_include_directories(lib_cl_llvm PRIVATE "${CLBOOTSTRAP_ZSTD_HEADERS}")
  # A pinned build links it in anyway.
  if(NOT CLBOOTSTRAP_PINNED)
    set_property(TARGET pocl APPEND PROPERTY LINK_LIBRARIES "${CLBOOTSTRAP_ZSTD}")
  endif()
endif()
