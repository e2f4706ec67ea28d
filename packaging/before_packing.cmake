# Run by CPack on the staged files: makes them as the distributions' policies want them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
execute_process(COMMAND gzip -9n "${share}/man/man1/clbootstrap.1" COMMAND_ERROR_IS_FATAL ANY)
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(doc "${share}/doc/clbootstrap")
file(RENAME "${doc}/LICENSE" "${doc}/copyright")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

set(ENV{LC_ALL} C)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog" "clbootstrap (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Version ${CPACK_PACKAGE_VERSION}. CHANGELOG.md has the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
file(CHMOD "${doc}/changelog" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip -9n "${doc}/changelog" COMMAND_ERROR_IS_FATAL ANY)
