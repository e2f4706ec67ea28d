find_package(GTest CONFIG REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS *.cpp ../fuzz/*.cpp)
list(APPEND unit_sources ${PROJECT_SOURCE_DIR}/pocl/driver/cache_limit.cpp)
add_library(unit_settings INTERFACE)
target_link_libraries(unit_settings INTERFACE common LibArchive::LibArchive GTest::gmock GTest::gtest_main)
target_include_directories(unit_settings INTERFACE ..)
target_compile_definitions(unit_settings INTERFACE CLBOOTSTRAP_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
# In a unity build GCC takes each source for a header, where a fixture in an anonymous namespace would be a fault.
target_compile_options(unit_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE ${layers} unit_settings)

# The same tests on a sanitised copy of the layers that they use. The tool itself stays as users build it. The copy
# is one file, since most of the time goes into templates that every layer would instantiate again.
file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/*.cpp)
list(FILTER layer_sources EXCLUDE REGEX "^src/(ops|doctor|cli|probe|watcher)/")
list(APPEND layer_sources src/ops/switch/step.cpp)
list(TRANSFORM layer_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(sanitized_layers OBJECT EXCLUDE_FROM_ALL ${layer_sources})
target_link_libraries(sanitized_layers PUBLIC common sanitizers PRIVATE ${layer_libraries})

add_executable(sanitized_unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_link_libraries(sanitized_unit_tests PRIVATE sanitized_layers unit_settings)
target_compile_definitions(sanitized_unit_tests PRIVATE CLBOOTSTRAP_SANITIZED)
set_target_properties(sanitized_layers sanitized_unit_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
