add_library(sanitizers INTERFACE)
# These programs are not position-independent, because some Linux kernels would load them into ASan's own address range.
set(sanitize -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(sanitizers INTERFACE ${sanitize} -fno-pie)
target_link_options(sanitizers INTERFACE ${sanitize} -no-pie)
target_compile_definitions(sanitizers INTERFACE _GLIBCXX_ASSERTIONS)

if(CLBOOTSTRAP_TESTS)
  add_subdirectory(unit)
endif()
if(CLBOOTSTRAP_FUZZER)
  add_subdirectory(fuzz)
endif()
