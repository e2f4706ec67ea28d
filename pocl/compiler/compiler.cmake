# Adds this folder to PoCL's library. compiler-hook.patch includes it from PoCL's own CMakeLists.txt.

include("${CMAKE_CURRENT_LIST_DIR}/sources.cmake")

# Upstream's passes that form work-groups. passes/work_item_loops.cpp does their job, so they are not built.
set(replaced
  BarrierTailReplication CanonicalizeBarriers DebugHelpers ImplicitConditionalBarriers ImplicitLoopBarriers
  IsolateRegions Kernel LoopBarriers ParallelRegion PHIsToAllocas RemoveBarrierCalls SubCFGFormation
  WorkItemAliasAnalysis WorkitemHandler WorkitemLoops WorkitemReplication)
list(JOIN replaced "|" replaced)
get_target_property(passes llvmpasses SOURCES)
list(FILTER passes EXCLUDE REGEX "^(${replaced})\\.cc$")
set_property(TARGET llvmpasses PROPERTY SOURCES ${passes})

add_library(clbootstrap_compiler OBJECT ${compiler_sources})
set_target_properties(clbootstrap_compiler PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  CXX_STANDARD 17 COMPILE_FLAGS "${LLVM_CXXFLAGS} -std=c++17 -O1")
target_include_directories(clbootstrap_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(clbootstrap_compiler PRIVATE "CLBOOTSTRAP_BUILD_ID=\"${CLBOOTSTRAP_ID}\"")
if(CLBOOTSTRAP_KERNEL_LOADER)
  target_compile_definitions(clbootstrap_compiler PRIVATE CLBOOTSTRAP_OWN_LOADER)
endif()
target_sources("${POCL_LIBRARY_NAME}" PRIVATE $<TARGET_OBJECTS:clbootstrap_compiler>)

# PoCL's files include ours as "compiler/NAME".
file(CREATE_LINK "${CMAKE_CURRENT_LIST_DIR}" "${PROJECT_BINARY_DIR}/compiler" SYMBOLIC)
