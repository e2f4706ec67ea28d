# A toolchain file: builds clbootstrap with what packaging/pinned-tools has put in -DCLBOOTSTRAP_PINNED=FOLDER, and with
# nothing of the host's.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLBOOTSTRAP_PINNED)
set(CMAKE_PREFIX_PATH "${CLBOOTSTRAP_PINNED}/prefix")
set(CMAKE_CXX_COMPILER "${CMAKE_PREFIX_PATH}/bin/clang++")
set(CMAKE_MAKE_PROGRAM "${CMAKE_PREFIX_PATH}/bin/ninja" CACHE FILEPATH "")
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH OFF)
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
# The prefix has GNU libiconv's header, which hides glibc's and names the functions of that library.
set(Iconv_IS_BUILT_IN OFF)

# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH. The libraries were linked against a later libstdc++ than
# the compiler's, which is there when they run.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--disable-new-dtags,--allow-shlib-undefined")
set(CMAKE_BUILD_RPATH "${CMAKE_PREFIX_PATH}/lib")
set(CMAKE_INSTALL_RPATH "${CMAKE_PREFIX_PATH}/lib")
