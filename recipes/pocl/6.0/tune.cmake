# Makes PoCL 6.0 quicker to build and its library smaller, without touching its
# source. Read at project(); the work on targets is deferred until they exist.

set(CLBOOTSTRAP_FILES "${CMAKE_CURRENT_LIST_DIR}")

if(STATIC_LLVM)
  # llvm-config may list Polly's archives, whose package differs from one LLVM
  # to the next. no_polly.cc stands in for them, so answer PoCL's search with a
  # library that is linked anyway.
  set(L_LIBFILE_Polly m CACHE STRING "Polly is left out")
  set(L_LIBFILE_PollyISL m CACHE STRING "Polly is left out")
endif()

# Parsing LLVM's headers is most of the time that PoCL's C++ takes to compile.
function(clbootstrap_precompile_llvm_headers)
  target_precompile_headers(llvmpasses PRIVATE
    <llvm/Analysis/LoopInfo.h>
    <llvm/Analysis/PostDominators.h>
    <llvm/IR/IRBuilder.h>
    <llvm/IR/Module.h>
    <llvm/Pass.h>
    <llvm/Passes/PassBuilder.h>
    <llvm/Support/CommandLine.h>
    <llvm/Transforms/Utils/BasicBlockUtils.h>
    <llvm/Transforms/Utils/Cloning.h>)
  # Sound because both targets' files are compiled with LLVM_CXXFLAGS.
  target_precompile_headers(lib_cl_llvm REUSE_FROM llvmpasses)
endfunction()

function(clbootstrap_trim_link)
  target_link_options(pocl PRIVATE LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs)
  if(NOT STATIC_LLVM)
    return()
  endif()

  set(no_polly "${CLBOOTSTRAP_FILES}/no_polly.cc")
  target_sources(lib_cl_llvm PRIVATE "${no_polly}")
  set_source_files_properties("${no_polly}" TARGET_DIRECTORY lib_cl_llvm
    PROPERTIES COMPILE_FLAGS "${LLVM_CXXFLAGS}")

  # lld links LLVM's archives several times as fast as GNU ld.
  if(EXISTS "${LLVM_BINDIR}/ld.lld")
    target_link_options(pocl PRIVATE "-B${LLVM_BINDIR}" -fuse-ld=lld LINKER:-O2)
  endif()
endfunction()

function(clbootstrap_tune)
  clbootstrap_precompile_llvm_headers()
  clbootstrap_trim_link()
  # Only the tests and examples use it.
  set_property(TARGET poclu PROPERTY EXCLUDE_FROM_ALL TRUE)
endfunction()

cmake_language(DEFER CALL clbootstrap_tune)
