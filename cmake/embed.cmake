# Writes OUTPUT, which defines embedded_files() with the bytes of FILES, named relative to ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  file(SIZE "${path}" size)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.hpp\"
const clb::EmbeddedFiles& clb::embedded_files() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
")
