# Adds the run-time part to PoCL's library, once PoCL's targets exist. compiler/sources.cmake lists the pass.

file(GLOB sanitizer_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/runtime/*.cpp")
add_library(clbootstrap_sanitizer OBJECT ${sanitizer_sources})
set_target_properties(clbootstrap_sanitizer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_STANDARD 17)
target_compile_options(clbootstrap_sanitizer PRIVATE -O2 -fno-rtti -fexceptions)
target_include_directories(clbootstrap_sanitizer SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_sources(pocl PRIVATE $<TARGET_OBJECTS:clbootstrap_sanitizer>)
