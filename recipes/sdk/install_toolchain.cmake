# The SDK ships the toolchain file that it was built with.
install(FILES "${CMAKE_TOOLCHAIN_FILE}" DESTINATION . RENAME toolchain.cmake)
