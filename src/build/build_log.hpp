#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clb {

// Returns the first errors in a build's output, with a little context. If it finds none, it returns the last
// lines.
std::string error_excerpt(std::string_view output);

// Returns a hint if the output shows that the machine ran out of memory or disk space.
std::optional<std::string> resource_exhaustion_hint(std::string_view output);

// Parses Ninja's "[12/340] ..." into the finished and the total count.
std::optional<std::pair<std::uint64_t, std::uint64_t>> ninja_progress(std::string_view line);

}  // namespace clb
