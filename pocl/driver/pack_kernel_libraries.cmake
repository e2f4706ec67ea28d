# Packs the kernel libraries once they are installed. smaller.patch includes it after the rules that install them.

find_path(CLBOOTSTRAP_ZSTD_HEADERS zstd_errors.h HINTS "${LLVM_INCLUDEDIR}")
find_library(CLBOOTSTRAP_ZSTD zstd HINTS "${LLVM_LIBDIR}")
# A static build needs zstd anyway. The kernel libraries of other drivers are read in other ways.
if(STATIC_LLVM AND CLBOOTSTRAP_ZSTD_HEADERS AND CLBOOTSTRAP_ZSTD AND OCL_TARGETS STREQUAL "host")
  set(CLBOOTSTRAP_PACKED_KERNEL_LIBRARIES ON CACHE INTERNAL "")
  install(CODE "set(folder \"\$ENV{DESTDIR}${POCL_INSTALL_PRIVATE_DATADIR}\")")
  install(CODE [[
    file(GLOB libraries "${folder}/kernel-*.bc")
    foreach(library IN LISTS libraries)
      file(ARCHIVE_CREATE OUTPUT "${library}.zst" PATHS "${library}" FORMAT raw COMPRESSION Zstd COMPRESSION_LEVEL 9)
      file(REMOVE "${library}")
    endforeach()
  ]])
endif()
