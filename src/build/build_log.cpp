#include "build/build_log.hpp"

#include "base/text.hpp"

namespace clb {
namespace {

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](auto phrase) { return contains(text, phrase); });
}

}  // namespace

std::string error_excerpt(std::string_view output) {
  constexpr std::size_t kMaxLines = 16;
  constexpr std::size_t kMaxLineLength = 240;
  Strings kept;
  std::size_t context_left = 0;
  for (const auto& line : split(output, '\n')) {
    if (ninja_progress(line) || line.starts_with("-- ") || line.starts_with("ninja: build stopped")) {
      context_left = 0;
    } else if (mentions_any(line, {"error:", "CMake Error", "undefined reference", "FAILED", "Killed",
                                   "No space left"})) {
      // After FAILED comes the whole command line, which helps nobody.
      context_left = line.starts_with("FAILED") ? 1 : line.starts_with("CMake Error") ? 7 : 3;
    }
    if (context_left == 0 || trim(line).empty()) continue;
    --context_left;
    kept.push_back(line.size() > kMaxLineLength ? line.substr(0, kMaxLineLength) + "..." : line);
    if (kept.size() == kMaxLines) break;
  }
  const bool says_why =
      std::any_of(kept.begin(), kept.end(), [](const auto& line) { return !line.starts_with("FAILED"); });
  return says_why ? join(kept, "\n") : last_lines(output, kMaxLines / 2);
}

std::optional<std::string> resource_exhaustion_hint(std::string_view output) {
  if (mentions_any(output, {"No space left on device", "Disk quota exceeded"})) {
    return "the disk is full; free some space, or build elsewhere with --cache-dir DIR";
  }
  if (mentions_any(output,
                   {"Killed", "out of memory", "virtual memory exhausted", "Cannot allocate memory"})) {
    return "a compiler was killed, most likely for lack of memory; try fewer jobs, with --jobs 1";
  }
  return std::nullopt;
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> ninja_progress(std::string_view line) {
  if (!line.starts_with('[')) return std::nullopt;
  const Strings numbers = split(line.substr(1, line.find(']') - 1), '/');
  const auto done = parse_integer(numbers.front());
  const auto total = parse_integer(numbers.back());
  if (numbers.size() != 2 || !done || !total) return std::nullopt;
  return std::pair{static_cast<std::uint64_t>(*done), static_cast<std::uint64_t>(*total)};
}

}  // namespace clb
