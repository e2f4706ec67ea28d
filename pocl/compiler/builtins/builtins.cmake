# Builds PoCL's library of builtins our way. Its lib/kernel/host/CMakeLists.txt includes this file after its own
# rules, and then calls the two functions that are redefined here.
#
# Upstream leaves the library unoptimised, so that each kernel pays for that. We optimise each file, and only link
# them.

set(CLBOOTSTRAP_BUILTINS "${CMAKE_CURRENT_LIST_DIR}")

# Each variant is a whole build of the library. Those between SSE2 and AVX2 serve only old CPUs, which the SSE2 one
# serves too. The table that picks at run time must agree.
if(KERNELLIB_HOST_DISTRO_VARIANTS AND X86_64)
  set(KERNELLIB_HOST_CPU_VARIANTS sse2 avx2 avx512)
endif()

# A static build needs zstd anyway. The libraries of other drivers are read in other ways.
find_path(CLBOOTSTRAP_ZSTD_HEADERS zstd_errors.h HINTS ${LLVM_INCLUDE_DIRS})
find_library(CLBOOTSTRAP_ZSTD zstd HINTS "${LLVM_LIBDIR}")
if(STATIC_LLVM AND CLBOOTSTRAP_ZSTD_HEADERS AND CLBOOTSTRAP_ZSTD AND OCL_TARGETS STREQUAL "host")
  set(CLBOOTSTRAP_PACKED_KERNEL_LIBRARIES ON CACHE INTERNAL "")
  cmake_language(DEFER CALL clbootstrap_pack_when_installed)
endif()

function(clbootstrap_pack_when_installed)
  install(CODE "set(folder \"\$ENV{DESTDIR}${POCL_INSTALL_PRIVATE_DATADIR}\")")
  install(CODE [[
    file(GLOB libraries "${folder}/kernel-*.bc")
    foreach(library IN LISTS libraries)
      file(ARCHIVE_CREATE OUTPUT "${library}.zst" PATHS "${library}" FORMAT raw COMPRESSION Zstd COMPRESSION_LEVEL 9)
      file(REMOVE "${library}")
    endforeach()
  ]])
endfunction()

function(clbootstrap_run_clang source output)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "FLAGS;DEPENDS")
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" ${given_DEPENDS} VERBATIM
    COMMAND "${CLANG}" ${CLANG_FLAGS} ${given_FLAGS} -o "${output}" -c "${source}"
    COMMENT "Building ${output}")
endfunction()

# SLEEF's code for 512 bits is left out. Such vectors go in two halves, through the code that AVX2 runs and that can
# be tested on any machine.
function(compile_sleef_c_to_bc prefix file variant list_name)
  if(prefix STREQUAL "v512")
    return()
  endif()
  cmake_path(GET file FILENAME name)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${variant}/${prefix}_${name}.bc")
  set(sleef "${CMAKE_SOURCE_DIR}/lib/kernel/sleef")
  clbootstrap_run_clang("${CMAKE_SOURCE_DIR}/lib/kernel/${file}" "${output}" DEPENDS "${SLEEF_CONFIG}"
    FLAGS ${DEVICE_C_FLAGS} ${KERNEL_C_FLAGS} ${ARGN} -O1 "-I${sleef}/arch" "-I${sleef}/libm" "-I${sleef}/include")
  set(${list_name} ${${list_name}} "${output}" PARENT_SCOPE)
endfunction()

# Over a hundred files compile in less time than Clang takes to start, so one file includes them all. A file stays
# separate if its macros, pragmas or statics could affect the next. So do the conversions, which would be inlined all
# over the merged file.
function(clbootstrap_merge_builtins list_name pattern merged)
  set(apart "")
  set(lines "")
  foreach(file IN LISTS ${list_name})
    set(effects "stays apart")
    if(file MATCHES "${pattern}" AND NOT file MATCHES "/convert_type[.]cl$")
      file(STRINGS "${file}" effects REGEX "#[ \t]*(define|undef|pragma)|static")
    endif()
    if(effects STREQUAL "")
      string(APPEND lines "#include \"${file}\"\n")
    else()
      list(APPEND apart "${file}")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${merged}" CONTENT "@lines@" @ONLY)
  set(${list_name} ${apart} "${merged}" PARENT_SCOPE)
endfunction()

# `header` is _kernel.h, precompiled. With it a small file compiles in 0.05 s, not 0.3 s.
function(clbootstrap_compile_builtins file header sleef_config output)
  set(upstream "${CMAKE_SOURCE_DIR}/lib/kernel")
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${upstream}" OUTPUT_VARIABLE name)
  if(file MATCHES "[.]ll$")
    add_custom_command(OUTPUT "${output}" DEPENDS "${file}" VERBATIM COMMAND "${LLVM_AS}" -o "${output}" "${file}")
  elseif(file MATCHES "[.]c$")
    clbootstrap_run_clang("${file}" "${output}" FLAGS ${DEVICE_CL_FLAGS} ${KERNEL_C_FLAGS} -O1
      "-I${CMAKE_SOURCE_DIR}/include" -include "${CMAKE_SOURCE_DIR}/include/_kernel_c.h")
  else()
    set(flags "-I${upstream}/libclc")
    set(our_headers "")
    cmake_path(IS_PREFIX CLBOOTSTRAP_BUILTINS "${file}" is_ours)
    if(is_ours)
      file(GLOB our_headers "${CLBOOTSTRAP_BUILTINS}/*.h")
    endif()
    if(name MATCHES "/inline_maths[.]cl$")
      file(GLOB our_headers "${CLBOOTSTRAP_BUILTINS}/../maths/*.cl")
    endif()
    if(name MATCHES "^sleef|/merged_sleef[.]cl$")
      set(flags -DMAX_PRECISION "-I${upstream}/sleef/include" -include "${sleef_config}")
    elseif(name MATCHES "/(three_elements|read_image|write_image|sub_?group.*|work_group)[.]cl$")
      set(flags -fno-slp-vectorize -fno-vectorize -fno-unroll-loops)
    endif()
    clbootstrap_run_clang("${file}" "${output}" DEPENDS "${header}" "${sleef_config}" ${our_headers}
      FLAGS ${KERNEL_CL_FLAGS} ${DEVICE_CL_FLAGS} -O2 -include-pch "${header}"
            -include "${CMAKE_SOURCE_DIR}/include/_enable_all_exts.h" ${flags})
  endif()
endfunction()

function(make_kernel_bc output_name name variant use_sleef sleef_library sleef_config)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${variant}")
  file(MAKE_DIRECTORY "${folder}")
  file(STRINGS "${sleef_config}.new" settings REGEX "^#define")
  list(FILTER settings EXCLUDE REGEX "SLEEF_VEC_512_AVAILABLE")
  list(JOIN settings "\n" settings)
  file(WRITE "${sleef_config}.new" "${settings}\n")
  set(header "${folder}/_kernel.h.pch")
  clbootstrap_run_clang("${CMAKE_SOURCE_DIR}/include/_kernel.h" "${header}" DEPENDS "${CMAKE_SOURCE_DIR}/include/opencl-c.h"
    FLAGS ${KERNEL_CL_FLAGS} ${DEVICE_CL_FLAGS} -O2 -Xclang -emit-pch)

  # A file of ours takes the place of upstream's file of that name, if there is one.
  file(GLOB ours "${CLBOOTSTRAP_BUILTINS}/*.cl")
  set(sources ${ARGN})
  foreach(file IN LISTS ours)
    cmake_path(GET file STEM stem)
    list(FILTER sources EXCLUDE REGEX "^${stem}[.]cl?$")
  endforeach()
  # LLVM knows these, and makes most of them one instruction, where SLEEF's take dozens. Upstream has both forms.
  foreach(stem ceil cos exp exp2 fabs floor fma fmax fmin fmod ldexp log log10 log2 pow rint round sin sqrt trunc)
    list(TRANSFORM sources REPLACE "^(sleef|libclc)-pocl/${stem}[.]cl$" "${stem}.cl")
  endforeach()
  list(REMOVE_ITEM sources sleef-pocl/scalars.cl)
  # Our files replace these too, under other names.
  list(FILTER sources EXCLUDE REGEX "/(sin|cos|tan|atan)pi[.]cl$|^get_(global_id|global_size|linear_id|image_.*)[.]cl?$|^svm_atomics")
  list(TRANSFORM sources PREPEND "${CMAKE_SOURCE_DIR}/lib/kernel/")
  clbootstrap_merge_builtins(sources "/lib/kernel/[^/]*[.]cl$" "${folder}/merged.cl")
  clbootstrap_merge_builtins(sources "/lib/kernel/sleef-pocl/[^/]*$" "${folder}/merged_sleef.cl")

  set(parts "${sleef_library}")
  foreach(file IN LISTS sources)
    cmake_path(GET file FILENAME file_name)
    clbootstrap_compile_builtins("${file}" "${header}" "${sleef_config}" "${folder}/${file_name}.bc")
    list(APPEND parts "${folder}/${file_name}.bc")
  endforeach()
  # Our files also override single functions of upstream's files.
  set(our_parts "")
  foreach(file IN LISTS ours ITEMS "${CLBOOTSTRAP_BUILTINS}/../maths/inline_maths.cl")
    cmake_path(GET file FILENAME file_name)
    clbootstrap_compile_builtins("${file}" "${header}" "${sleef_config}" "${folder}/${file_name}.bc")
    list(APPEND our_parts "${folder}/${file_name}.bc")
  endforeach()
  list(TRANSFORM our_parts PREPEND "--override=" OUTPUT_VARIABLE overrides)

  set(library "${CMAKE_CURRENT_BINARY_DIR}/kernel-${name}.bc")
  add_custom_command(OUTPUT "${library}" DEPENDS ${parts} ${our_parts} VERBATIM
    COMMAND "${LLVM_LINK}" --suppress-warnings -o "${library}" ${overrides} ${parts}
    COMMENT "Linking ${library}")
  set(${output_name} "${library}" PARENT_SCOPE)
endfunction()
