# Names the library libpocl-${CLBOOTSTRAP_ID}.so, both as a file and as a SONAME.
# Every PoCL is otherwise libpocl.so.2, and in a process that loads two of them
# the driver plug-ins of one bind to the other.

if(NOT CLBOOTSTRAP_ID)
  message(FATAL_ERROR "soname.cmake needs -DCLBOOTSTRAP_ID=<id of the build>")
endif()
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "This recipe needs CMake 3.19 or later")
endif()

function(clbootstrap_set_soname)
  if(NOT TARGET pocl)
    message(FATAL_ERROR "PoCL made no target 'pocl': its ICD is switched off")
  endif()
  set_property(TARGET pocl PROPERTY OUTPUT_NAME "pocl-${CLBOOTSTRAP_ID}")
  set_property(TARGET pocl PROPERTY VERSION)
  set_property(TARGET pocl PROPERTY SOVERSION)
endfunction()

# This file is read at project(), before PoCL has made its targets.
cmake_language(DEFER CALL clbootstrap_set_soname)
