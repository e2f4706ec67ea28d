find_package(GTest CONFIG REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE ${layers} LibArchive::LibArchive GTest::gmock GTest::gtest_main)
