# What `cmake --install` adds to the programs, and CPack's settings for the deb and the rpm.

# The tool prints these itself, when it is installed.
function(install_manual kind folder name)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "execute_process(COMMAND env -i [[$<TARGET_FILE:clbootstrap>]] print-manual ${kind}
                                OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 clbootstrap.1)
install_manual(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions clbootstrap)
install_manual(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _clbootstrap)
install_manual(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d clbootstrap.fish)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "${CLBOOTSTRAP_MAINTAINER}")
set(CPACK_PACKAGE_VENDOR "The clbootstrap authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "gives a machine a working CPU OpenCL stack")
set(CPACK_PACKAGE_DESCRIPTION "Builds or imports PoCL, proves it by running a kernel, and registers it.
Each change can be rolled back.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/before_packing.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
# Other packages own these folders, and rpm would report a conflict over their modes.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/libexec /usr/share/man /usr/share/man/man1)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
