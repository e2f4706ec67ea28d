# Makes PoCL 6.0 or 7.1 quicker to build and its library smaller, with or without
# our patches. Read at project(); the work on targets is deferred until they exist.

set(CLBOOTSTRAP_FILES "${CMAKE_CURRENT_LIST_DIR}")
if(CLBOOTSTRAP_PATCHED)
  include("${CLBOOTSTRAP_FILES}/patched.cmake")
endif()

if(STATIC_LLVM)
  # llvm-config may list Polly's archives, whose package differs from one LLVM
  # to the next. no_polly.cc stands in for them, so answer PoCL's search with a
  # library that is linked anyway.
  set(L_LIBFILE_Polly m CACHE STRING "Polly is left out")
  set(L_LIBFILE_PollyISL m CACHE STRING "Polly is left out")
endif()

# PoCL probes for each with a build of its own. Every C library for Linux has them.
foreach(function CLOCK_GETTIME DLADDR FDATASYNC FORK FSYNC FUTIMENS GETRLIMIT MKDTEMP
                 MKOSTEMPS MKSTEMPS POSIX_MEMALIGN SLEEP UTIME VFORK)
  set(HAVE_${function} 1 CACHE INTERNAL "")
endforeach()

# Each call of the API has a small file, whose headers take longer than it does.
function(clbootstrap_merge_api_calls)
  get_target_property(sources libpocl_unlinked_objs SOURCES)
  list(FILTER sources INCLUDE REGEX "^cl.*\\.c$")
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/lib/CL/")
  set_property(SOURCE ${sources} TARGET_DIRECTORY libpocl_unlinked_objs PROPERTY UNITY_GROUP api)
  set_target_properties(libpocl_unlinked_objs PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# For the unpatched source, whose C++ files cannot be merged.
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
  include(CheckSymbolExists)
  target_link_options(pocl PRIVATE LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs)
  if(NOT STATIC_LLVM)
    return()
  endif()

  set(no_polly "${CLBOOTSTRAP_FILES}/no_polly.cc")
  target_sources(lib_cl_llvm PRIVATE "${no_polly}")
  set_source_files_properties("${no_polly}" TARGET_DIRECTORY lib_cl_llvm
    PROPERTIES COMPILE_FLAGS "${LLVM_CXXFLAGS}")

  # lld links LLVM's archives several times as fast as GNU ld, and folds identical code.
  if(EXISTS "${LLVM_BINDIR}/ld.lld")
    target_link_options(pocl PRIVATE "-B${LLVM_BINDIR}" -fuse-ld=lld LINKER:-O2 LINKER:--icf=all)
    # Packed, the relocations take a hundredth of their 6 MB. glibc reads them from 2.36 on.
    check_symbol_exists(DT_RELR elf.h CLBOOTSTRAP_HAVE_RELR)
    if(CLBOOTSTRAP_HAVE_RELR AND X86_64 AND LLVM_MAJOR GREATER 14)
      target_link_options(pocl PRIVATE LINKER:-z,pack-relative-relocs)
    endif()
  endif()
endfunction()

# With its own libstdc++, this leaves the library with no need but glibc.
function(clbootstrap_link_pinned_libraries_in)
  get_target_property(libraries pocl LINK_LIBRARIES)
  # llvm-config lists libxml2 too, for Windows's manifests.
  list(TRANSFORM libraries REPLACE "-l(z|zstd|xml2)( |$)" "")
  list(TRANSFORM libraries STRIP)
  set_property(TARGET pocl PROPERTY LINK_LIBRARIES ${libraries}
               "${CLBOOTSTRAP_PINNED}/lib/libz.a" "${CLBOOTSTRAP_PINNED}/lib/libzstd.a")
endfunction()

function(clbootstrap_tune)
  clbootstrap_merge_api_calls()
  clbootstrap_trim_link()
  if(CLBOOTSTRAP_PATCHED)
    clbootstrap_add_our_code()
  else()
    clbootstrap_precompile_llvm_headers()
  endif()
  if(CLBOOTSTRAP_OWN_LIBSTDCXX)
    # LINKER: would split the path at its commas.
    target_link_options(pocl PRIVATE -static-libstdc++ -static-libgcc
                        "SHELL:-Xlinker \"--version-script=${CLBOOTSTRAP_FILES}/exports.map\"")
  endif()
  if(CLBOOTSTRAP_PINNED)
    clbootstrap_link_pinned_libraries_in()
  endif()
  # Only the tests and examples use it.
  set_property(TARGET poclu PROPERTY EXCLUDE_FROM_ALL TRUE)
endfunction()

cmake_language(DEFER CALL clbootstrap_tune)
