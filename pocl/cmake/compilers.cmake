# Read before project(). Clang builds PoCL soonest, but cannot compile a libstdc++ that is much newer than itself, as
# Clang 18 cannot libstdc++ 16. The GCC that the library belongs to always can.

if(NOT CMAKE_CXX_COMPILER MATCHES "clang\\+\\+$" OR CLBOOTSTRAP_COMPILER_CHECKED)
  return()
endif()
set(CLBOOTSTRAP_COMPILER_CHECKED ON CACHE INTERNAL "")

set(clbootstrap_trial "${CMAKE_BINARY_DIR}/standard_headers.cpp")
file(WRITE "${clbootstrap_trial}" "")
foreach(header algorithm atomic chrono functional map memory mutex optional random sstream string unordered_map variant vector)
  file(APPEND "${clbootstrap_trial}" "#include <${header}>\n")
endforeach()
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only "${clbootstrap_trial}"
                RESULT_VARIABLE clbootstrap_trial_failed OUTPUT_QUIET ERROR_QUIET)
find_program(CLBOOTSTRAP_GCC g++)
if(clbootstrap_trial_failed AND CLBOOTSTRAP_GCC)
  message(STATUS "${CMAKE_CXX_COMPILER} cannot compile this host's C++ headers, so ${CLBOOTSTRAP_GCC} builds the C++")
  set(CMAKE_CXX_COMPILER "${CLBOOTSTRAP_GCC}" CACHE FILEPATH "" FORCE)
endif()
