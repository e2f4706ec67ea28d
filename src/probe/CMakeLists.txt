file(GLOB probe_sources CONFIGURE_DEPENDS *.cpp)
add_executable(clbootstrap-probe ${probe_sources})
target_link_libraries(clbootstrap-probe PRIVATE base_layer OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_precompile_headers(clbootstrap-probe REUSE_FROM base_layer)
# No run path: it must find the loader that any other program would.
set_target_properties(clbootstrap-probe PROPERTIES SKIP_BUILD_RPATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(clbootstrap clbootstrap-probe)
install(TARGETS clbootstrap-probe DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clbootstrap)
