# Adds this folder to PoCL's library, once PoCL's targets exist. The device takes SPIR-V only if
# CLBOOTSTRAP_SPIRV_TRANSLATOR and CLBOOTSTRAP_SPIRV_HEADERS name the unpacked sources of those two projects.

set(spirv "${CMAKE_CURRENT_LIST_DIR}")

get_target_property(api_sources libpocl_unlinked_objs SOURCES)
list(TRANSFORM api_sources REPLACE "^clCreateProgramWithIL\\.c$" "${spirv}/create_program.c")
set_property(TARGET libpocl_unlinked_objs PROPERTY SOURCES ${api_sources})

function(clbootstrap_add_spirv_library target kind flags)
  add_library(${target} ${kind} ${ARGN})
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    COMPILE_FLAGS "${LLVM_CXXFLAGS} -std=c++17 -ffunction-sections -fdata-sections ${flags}")
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endfunction()

clbootstrap_add_spirv_library(clbootstrap_spirv OBJECT -O1
  "${spirv}/hooks.cpp" "${spirv}/mismatched_calls.cpp" "${spirv}/outline.cpp")
set_target_properties(clbootstrap_spirv PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# As system folders these would come after LLVM's, where a tool chain may have other OpenCL headers than PoCL's own.
target_include_directories(clbootstrap_spirv PRIVATE
  "$<TARGET_PROPERTY:lib_cl_llvm,INCLUDE_DIRECTORIES>" "${PROJECT_SOURCE_DIR}/lib/CL")
target_sources(pocl PRIVATE $<TARGET_OBJECTS:clbootstrap_spirv>)

if(NOT CLBOOTSTRAP_SPIRV_TRANSLATOR OR NOT CLBOOTSTRAP_SPIRV_HEADERS)
  return()
endif()

file(GLOB lowering_sources CONFIGURE_DEPENDS "${spirv}/lowering/*.cpp")
target_sources(clbootstrap_spirv PRIVATE "${spirv}/child_process.cpp" "${spirv}/translate.cpp" ${lowering_sources})
target_compile_definitions(clbootstrap_spirv PRIVATE CLBOOTSTRAP_SPIRV)

# -O1 would more than double the time to compile it. It runs only in a child process, where nothing unwinds, and
# tables for that would be a quarter of its size.
clbootstrap_add_spirv_library(clbootstrap_translator STATIC "-O0 -w -fno-unwind-tables -fno-asynchronous-unwind-tables"
  "${spirv}/translator/binary_format.cpp" "${spirv}/translator/reader.cpp")
# An assertion's message goes into the build log, and names its file.
target_compile_options(clbootstrap_translator PRIVATE "-fmacro-prefix-map=${CLBOOTSTRAP_SPIRV_TRANSLATOR}/=")

set(translator_headers include lib/SPIRV lib/SPIRV/libSPIRV lib/SPIRV/Mangler)
list(TRANSFORM translator_headers PREPEND "${CLBOOTSTRAP_SPIRV_TRANSLATOR}/")
foreach(target clbootstrap_spirv clbootstrap_translator)
  target_include_directories(${target} SYSTEM PRIVATE ${translator_headers} "${CLBOOTSTRAP_SPIRV_HEADERS}/include")
endforeach()

# A linker keeps the first copy of an inline function. The translator's are not optimised, so it comes after LLVM,
# which GNU ld must then search again.
get_target_property(libraries pocl LINK_LIBRARIES)
set_property(TARGET pocl APPEND PROPERTY LINK_LIBRARIES clbootstrap_translator ${libraries})
