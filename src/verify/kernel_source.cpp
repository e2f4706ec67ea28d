#include "verify/kernel_source.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace clb {

Strings source_lines(std::string_view text) {
  std::string plain;
  char previous = 0;
  for (const char letter : without_byte_order_mark(text)) {
    if (previous != '\r' || letter != '\n') plain += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  if (plain.ends_with('\n')) plain.pop_back();
  return split(plain, '\n');
}

bool is_spirv_file(const fs::path& file) {
  constexpr std::size_t kHeaderSize = 20;
  if (!fs::is_regular_file(file)) return false;
  const std::string start = Descriptor(file, O_RDONLY).read_at(0, kHeaderSize);
  const bool has_magic = start.starts_with("\x03\x02\x23\x07") || start.starts_with("\x07\x23\x02\x03");
  if (!has_magic && lowercase(file.extension().string()) == ".spv") {
    throw Error("{} does not start as SPIR-V does", file.string())
        .hint("if it is SPIR-V's text form, assemble it with spirv-as");
  }
  if (has_magic && (start.size() < kHeaderSize || fs::file_size(file) % 4 != 0))
    throw Error("{} is cut short", file.string());
  return has_magic;
}

std::string program_including(const fs::path& file) {
  if (fs::exists(file) && !fs::is_regular_file(file)) throw Error("{} is not a regular file", file.string());
  const std::string text = read_file(file, kKernelSourceLimit);
  if (text.find('\0') != std::string::npos) {
    throw Error("{} has zero bytes in it, as UTF-16 and binary files do", file.string())
        .hint("save it as OpenCL C in UTF-8");
  }
  const std::string path = fs::absolute(file);
  if (path.find_first_of("\"\r\n") != std::string::npos || path.ends_with('\\')) {
    throw Error("a compiler cannot include {}: it has a double quote, a line break or a final backslash",
                path)
        .hint("rename it");
  }
  // An error at the end of the input, such as a missing brace, must point at the file's own end.
  constexpr std::size_t kMaxLineWidth = 1000;
  const Strings all_lines = source_lines(text);
  return fmt::format("#include \"{}\"\n#line {} \"{}\"\n{:{}}\n", path, all_lines.size(),
                     replace_all(path, "\\", "\\\\"), "", std::min(all_lines.back().size(), kMaxLineWidth));
}

}  // namespace clb
