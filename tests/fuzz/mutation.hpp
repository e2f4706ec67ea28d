#pragma once

#include <random>
#include <string>

namespace clb::fuzz {

// The standard fixes this engine's output, so a seed gives the same inputs everywhere.
using Random = std::mt19937;

// From 0 to `count` - 1.
inline std::size_t below(std::size_t count, Random& random) {
  return random() % count;
}

// The text with one word or line changed. Most changes leave JSON and TOML well formed, and so get past the
// libraries to our own checks, as few changes of single bytes do.
std::string mutated(std::string text, Random& random);

}  // namespace clb::fuzz
