file(GLOB compiler_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cpp" "${CMAKE_CURRENT_LIST_DIR}/passes/*.cpp"
     "${CMAKE_CURRENT_LIST_DIR}/vectoriser/*.cpp" "${CMAKE_CURRENT_LIST_DIR}/../sanitizer/pass/*.cpp")
