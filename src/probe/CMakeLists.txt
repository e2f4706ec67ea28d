# The probe brings no library of its own into the drivers' process: a driver may need a later libstdc++ than ours.
file(GLOB probe_sources CONFIGURE_DEPENDS *.cpp)
add_executable(clbootstrap-probe ${probe_sources} ../base/text.cpp)
target_link_libraries(clbootstrap-probe PRIVATE common_settings fmt::fmt-header-only embedded_data OpenCL::OpenCL
                      Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clbootstrap-probe PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
# No run path: it must find the loader that any other program would.
set_target_properties(clbootstrap-probe PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH ""
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(clbootstrap clbootstrap-probe)
install(TARGETS clbootstrap-probe DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clbootstrap)

add_library(clbootstrap-watcher MODULE ../watcher/watcher.cpp)
target_link_libraries(clbootstrap-watcher PRIVATE common_settings ${CMAKE_DL_LIBS})
target_compile_options(clbootstrap-watcher PRIVATE -fno-exceptions)
set_target_properties(clbootstrap-watcher PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON INSTALL_RPATH "" LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(clbootstrap clbootstrap-watcher)
install(TARGETS clbootstrap-watcher DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clbootstrap)
