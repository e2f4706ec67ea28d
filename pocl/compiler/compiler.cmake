# Adds this folder to PoCL's library, once PoCL's targets exist.

include("${CMAKE_CURRENT_LIST_DIR}/sources.cmake")

# Upstream's passes that ours replace are not built.
set(replaced
  BarrierTailReplication CanonicalizeBarriers DebugHelpers ImplicitConditionalBarriers ImplicitLoopBarriers
  IsolateRegions Kernel LoopBarriers ParallelRegion PHIsToAllocas RemoveBarrierCalls SanitizeUBofDivRem
  SubCFGFormation UnreachablesToReturns WorkItemAliasAnalysis WorkitemHandler WorkitemLoops)
list(JOIN replaced "|" replaced)
get_target_property(passes llvmpasses SOURCES)
list(FILTER passes EXCLUDE REGEX "^(${replaced})\\.cc$")
set_property(TARGET llvmpasses PROPERTY SOURCES ${passes})

add_library(clbootstrap_compiler OBJECT ${compiler_sources})
set_target_properties(clbootstrap_compiler PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_STANDARD 17 COMPILE_FLAGS "${LLVM_CXXFLAGS} -std=c++17 -O1")
target_include_directories(clbootstrap_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(clbootstrap_compiler PRIVATE "CLBOOTSTRAP_BUILD_ID=\"${CLBOOTSTRAP_ID}\"")
target_sources(pocl PRIVATE $<TARGET_OBJECTS:clbootstrap_compiler>)
target_sources(lib_cl_llvm PRIVATE "${CMAKE_CURRENT_LIST_DIR}/clang/preprocessing.cpp"
               "${CMAKE_CURRENT_LIST_DIR}/clang/sources.cpp")
