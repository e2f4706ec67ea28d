#include "icd/icd_text.hpp"

#include <fmt/format.h>

namespace clb {
namespace {

bool note_flaw(IcdText& result, bool found, const char* flaw) {
  if (found) append_new(result.flaws, Strings{flaw});
  return found;
}

// Returns the library's name on this line, or an empty text. It loops because one flaw may wrap another, and
// concatenated files have a byte-order mark each.
std::string name_on_line(std::string line, IcdText& result) {
  for (;;) {
    std::string name = trim(replace_all(line, "\xC2\xA0", " "));
    if (note_flaw(result, name.empty(), "a blank line") ||
        note_flaw(result, name.starts_with('#'), "a comment"))
      return "";
    note_flaw(result, name != line, "space around the name");
    for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
      if (note_flaw(result, name.starts_with(mark), "a byte-order mark")) name.erase(0, mark.size());
    }
    const bool quoted = name.size() > 2 && contains("\"'", name.substr(0, 1)) && name.back() == name.front();
    if (note_flaw(result, quoted, "quotes")) name = name.substr(1, name.size() - 2);
    if (name == line) return name;
    line = std::move(name);
  }
}

}  // namespace

std::string intended_library(std::string_view icd_bytes) {
  const Strings text = lines(without_byte_order_mark(icd_bytes));
  return text.empty() ? "" : text.front();
}

std::string name_as_read(std::string_view icd_bytes, bool by_ocl_icd) {
  if (icd_bytes.ends_with('\n')) icd_bytes.remove_suffix(1);
  if (by_ocl_icd) icd_bytes = icd_bytes.substr(0, icd_bytes.find('\n'));
  return std::string(icd_bytes.substr(0, icd_bytes.find('\0')));
}

IcdText read_icd_text(std::string_view bytes) {
  IcdText result;
  std::string text(without_byte_order_mark(bytes));
  note_flaw(result, text.size() != bytes.size(), "a byte-order mark");
  // In UTF-16, an ASCII path is the same bytes with zeros between.
  if (note_flaw(result, text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"), "UTF-16 text")) {
    text.erase(0, 2);
  } else {
    note_flaw(result, text.find('\0') != std::string::npos, "zero bytes");
  }
  std::erase(text, '\0');
  note_flaw(result, contains(text, "\r"), "carriage returns, as Windows saves line endings");
  text = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  if (text.ends_with('\n')) text.pop_back();
  for (const auto& line : split(text, '\n')) {
    if (const std::string name = name_on_line(line, result); !name.empty())
      append_new(result.names, Strings{name});
  }
  if (result.names.empty()) result.flaws = {"no library's name"};
  note_flaw(result, result.names.size() > 1, "more than one name");
  note_flaw(result, result.flaws.empty() && contains(text, "\n"), "a repeated line");
  return result;
}

std::string visible_bytes(std::string_view bytes) {
  constexpr std::size_t kShown = 200;
  std::string text;
  for (const char letter : bytes.substr(0, kShown)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (const auto at = std::string_view("\n\r\t\"\\").find(static_cast<char>(byte));
        at != std::string::npos) {
      text += fmt::format("\\{}", "nrt\"\\"[at]);
    } else {
      text +=
          byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, static_cast<char>(byte));
    }
  }
  return fmt::format("\"{}\"{}", text, bytes.size() > kShown ? "..." : "");
}

}  // namespace clb
