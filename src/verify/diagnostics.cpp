#include "verify/diagnostics.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "verify/kernel_source.hpp"

namespace clb {
namespace {

// Takes `start` off the front of `text`, if it is there.
bool take_start(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string take_severity(std::string_view& text) {
  if (take_start(text, "fatal error: ")) return "error";
  for (const char* severity : {"error", "warning", "note"}) {
    if (take_start(text, std::string(severity) + ": ")) return severity;
  }
  return "";
}

// Takes ":12" off the front of `text` and returns 12. Returns 0 if there is no number.
std::int64_t take_position(std::string_view& text) {
  if (!take_start(text, ":")) return 0;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return parse_integer(digits).value_or(0);
}

// Takes FILE:LINE:COLUMN off the front of `text`. FILE may have colons and spaces of its own.
Diagnostic take_place(std::string_view& text) {
  for (auto colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    std::string_view rest = text.substr(colon);
    const std::int64_t line = take_position(rest);
    const std::int64_t column = take_position(rest);
    if (line == 0 || column == 0) continue;
    return {.file = std::string(std::exchange(text, rest).substr(0, colon)), .line = line, .column = column};
  }
  return {};
}

// Clang writes "PLACE: error: MESSAGE".
std::optional<Diagnostic> clang_diagnostic(std::string_view text) {
  Diagnostic found = take_place(text);
  if (found.line == 0 || !take_start(text, ": ")) return std::nullopt;
  found.severity = take_severity(text);
  found.message = text;
  return found.severity.empty() ? std::nullopt : std::optional(found);
}

// PoCL writes "error: PLACE: MESSAGE". In a macro it writes "error: PLACE <Spelling=PLACE>: MESSAGE", which
// becomes two diagnostics.
std::vector<Diagnostic> pocl_diagnostics(std::string_view text) {
  const std::string severity = take_severity(text);
  if (severity.empty()) return {};
  Diagnostic found = take_start(text, "<invalid loc>") ? Diagnostic{} : take_place(text);
  Diagnostic spelling;
  if (take_start(text, " <Spelling=")) {
    spelling = take_place(text);
    take_start(text, ">");
  }
  take_start(text, ": ");
  found.severity = severity;
  found.message = text;
  const bool same_line = spelling.file == found.file && spelling.line == found.line;
  // A name such as <scratch space> is not a real file.
  if (spelling.line == 0 || same_line || spelling.file.starts_with('<')) return {found};
  spelling.severity = "note";
  spelling.message = "expanded from here";
  return {found, spelling};
}

// Returns the source line with a caret under the column, or an empty text if the line is too long to read.
std::string excerpt_of(const std::string& source, const Diagnostic& diagnostic) {
  constexpr std::size_t kMaxLength = 200;
  if (source.size() > kMaxLength) return "";
  std::string margin;
  for (const char byte : source.substr(0, static_cast<std::size_t>(diagnostic.column - 1))) {
    const bool continues_character = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (!continues_character) margin += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{:>5} | {}\n      | {}^\n", diagnostic.line, source, margin);
}

class CompilerReportWriter {
 public:
  explicit CompilerReportWriter(const fs::path& source)
      : folder_given_(source.parent_path() / ""), folder_logged_(fs::absolute(source).parent_path() / "") {}

  void add(Diagnostic diagnostic, bool with_excerpt) {
    if (diagnostic.line == 0) {
      report.text += fmt::format("{}: {}\n", diagnostic.severity, diagnostic.message);
      return report.diagnostics.push_back(diagnostic);
    }
    if (diagnostic.file.starts_with(folder_logged_))
      diagnostic.file.replace(0, folder_logged_.size(), folder_given_);
    const File& file = file_named(diagnostic.file);
    if (diagnostic.line == 1 && diagnostic.column > file.mark_size) diagnostic.column -= file.mark_size;
    report.text += fmt::format("{}:{}:{}: {}: {}\n", diagnostic.file, diagnostic.line, diagnostic.column,
                               diagnostic.severity, diagnostic.message);
    if (const auto index = static_cast<std::size_t>(diagnostic.line - 1);
        with_excerpt && index < file.lines.size())
      report.text += excerpt_of(file.lines[index], diagnostic);
    report.diagnostics.push_back(diagnostic);
  }

  CompilerReport report;

 private:
  struct File {
    Strings lines;
    // The size of the file's byte-order mark, which the compiler counts as columns.
    std::int64_t mark_size = 0;
  };

  const File& file_named(const std::string& path) {
    const auto [file, is_new] = files_.try_emplace(path);
    if (const auto text = is_new ? try_read_file(path, kKernelSourceLimit) : std::nullopt)
      file->second = {source_lines(*text), std::ssize(*text) - std::ssize(without_byte_order_mark(*text))};
    return file->second;
  }

  std::string folder_given_;
  std::string folder_logged_;
  std::map<std::string, File> files_;
};

}  // namespace

CompilerReport read_compiler_log(const std::string& log, const fs::path& source) {
  CompilerReportWriter writer(source);
  std::set<std::string> seen;
  for (const auto& line : split(log, '\n')) {
    if (const auto diagnostics = pocl_diagnostics(line); !diagnostics.empty()) {
      // PoCL preprocesses twice, and logs what both passes say. It quotes no source.
      if (!seen.insert(line).second) continue;
      for (const auto& diagnostic : diagnostics) writer.add(diagnostic, true);
    } else if (const auto diagnostic = clang_diagnostic(line)) {
      writer.add(*diagnostic, false);
    } else if (!trim(line).empty()) {
      writer.report.text += line + "\n";
    }
  }
  if (writer.report.text.ends_with('\n')) writer.report.text.pop_back();
  return writer.report;
}

}  // namespace clb
