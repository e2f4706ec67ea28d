find_package(GTest CONFIG REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE ${layers} LibArchive::LibArchive GTest::gmock GTest::gtest_main)
# In a unity build GCC takes each source for a header, where a fixture in an anonymous namespace would be a fault.
target_compile_options(unit_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
