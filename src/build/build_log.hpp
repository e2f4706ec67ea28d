#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clb {

// The first errors in a build's output, with a little context; failing that, its end.
std::string lines_that_matter(std::string_view output);

// What the output says of the machine rather than of the source: out of memory, or of disk.
std::optional<std::string> machine_trouble(std::string_view output);

// Ninja's "[12/340] ..." as done and total.
std::optional<std::pair<std::uint64_t, std::uint64_t>> ninja_progress(std::string_view line);

}  // namespace clb
