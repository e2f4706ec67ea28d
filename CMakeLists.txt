cmake_minimum_required(VERSION 3.25)
project(clbootstrap VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Gives a Linux machine a working CPU OpenCL stack")

option(CLBOOTSTRAP_TESTS "Build the unit tests" OFF)
option(CLBOOTSTRAP_FUZZER "Build the fuzzer, which needs Clang" OFF)
option(CLBOOTSTRAP_WERROR "Treat the compiler's warnings as errors" OFF)
set(CLBOOTSTRAP_MAINTAINER "Local administrator <root@localhost>" CACHE STRING
    "Who answers for the tool's packages, and for those that it exports")
if(NOT CLBOOTSTRAP_MAINTAINER MATCHES "^[^<>\n]+ <[^<> \n]+@[^<> \n]+>$")
  message(FATAL_ERROR "CLBOOTSTRAP_MAINTAINER must read NAME <ADDRESS>, not: ${CLBOOTSTRAP_MAINTAINER}")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Users compile the tool before they can use it, and it spends its time waiting for other programs. So unless a
# packager asks for a build type, it is compiled for the shortest wait: unoptimised, a layer at a time.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each layer as one file")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "GCC ${CMAKE_CXX_COMPILER_VERSION} is too old; ./bootstrap can fetch a compiler that will do")
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus CONFIG REQUIRED)

add_library(common_settings INTERFACE)
target_include_directories(common_settings INTERFACE src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(common_settings INTERFACE nlohmann_json::nlohmann_json)
target_compile_options(common_settings INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                       -Wno-missing-field-initializers -ffunction-sections
                       $<$<BOOL:${CLBOOTSTRAP_WERROR}>:-Werror>)
target_link_options(common_settings INTERFACE LINKER:--as-needed LINKER:--gc-sections)
add_library(common INTERFACE)
target_link_libraries(common INTERFACE common_settings fmt::fmt)

# One static library a folder of src/, each able to use those declared before it.
# tests/lint/layers.py enforces the stricter order that docs/contributing/architecture.md gives.
set(layers)
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    return()
  endif()
  add_library(${name}_layer STATIC ${sources})
  target_link_libraries(${name}_layer PUBLIC common ${layers} PRIVATE ${ARGN})
  if(layers)
    target_precompile_headers(${name}_layer REUSE_FROM base_layer)
  endif()
  set(layers ${name}_layer ${layers} PARENT_SCOPE)
  set(layer_libraries ${layer_libraries} ${ARGN} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS recipes/* kernels/* templates/* pocl/*)
list(FILTER embedded_files EXCLUDE REGEX "/pocl/(tests|tools)/")
add_custom_command(OUTPUT embedded_data.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}" -DOUTPUT=embedded_data.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_files} cmake/embed.cmake VERBATIM)
add_library(embedded_data STATIC embedded_data.cpp)
target_include_directories(embedded_data PRIVATE src)
set_target_properties(embedded_data PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

file(RELATIVE_PATH libexec_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clbootstrap)
set(carries_libraries false)
if(CLBOOTSTRAP_PINNED)
  set(carries_libraries true)
endif()
configure_file(cmake/build_settings.hpp.in generated/build_settings.hpp)

add_layer(base embedded_data OpenSSL::Crypto)
target_precompile_headers(base_layer PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <optional>
                          <set> <string> <vector> <fmt/format.h> <nlohmann/json.hpp>)
add_layer(os Boost::headers Boost::filesystem Threads::Threads)
add_layer(recipe tomlplusplus::tomlplusplus)
add_layer(archive LibArchive::LibArchive)
add_layer(packages)
add_layer(icd)
add_layer(host)
add_layer(fetch CURL::libcurl)
add_layer(bundle Threads::Threads)
add_layer(store)
add_layer(verify)
add_layer(plan)
add_layer(build Iconv::Iconv)
add_layer(ops)
add_layer(doctor)
add_layer(cli CLI11::CLI11)
# These bring definitions of their own that the shared precompiled header was not made with.
set_source_files_properties(src/os/process.cpp src/cli/parser.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(os_layer recipe_layer PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

add_executable(clbootstrap src/cli/main.cpp)
target_link_libraries(clbootstrap PRIVATE ${layers})
install(TARGETS clbootstrap)

add_subdirectory(src/probe)
include(packaging/packaging.cmake)

if(CLBOOTSTRAP_TESTS OR CLBOOTSTRAP_FUZZER)
  add_subdirectory(tests)
endif()
