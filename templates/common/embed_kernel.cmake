# embed_kernel(TARGET KERNEL_FILE GENERATED_FILE)
# Compiles the text of KERNEL_FILE into TARGET, so that the program runs from any folder. GENERATED_FILE is NAME.c or
# NAME.cpp, and defines `const char NAME[]`.
function(embed_kernel target kernel_file generated_file)
  # An edit of the kernel makes the next build run this again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${kernel_file}")
  file(READ "${kernel_file}" text HEX)
  string(REGEX REPLACE "^efbbbf" "" text "${text}") # a byte order mark
  # So that the build log names the file.
  string(HEX "#line 1 \"${kernel_file}\"\n" first_line)
  # Single characters, because MSVC limits the length of a string.
  string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" characters "${first_line}${text}00")
  get_filename_component(name "${generated_file}" NAME_WE)
  file(CONFIGURE OUTPUT "${generated_file}"
       CONTENT "extern const char ${name}[];\nconst char ${name}[] = {\n${characters}};\n")
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${generated_file}")
endfunction()
