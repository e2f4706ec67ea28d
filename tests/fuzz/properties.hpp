// What each parser promises about any input at all. The unit tests and libFuzzer both check these.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clb::fuzz {

// Each throws if a promise is broken, and returns whether the parser made something of the input.
bool check_version(const std::string& input);
bool check_icd(const std::string& input);
bool check_os_release(const std::string& input);
bool check_recipe(const std::string& input);
bool check_apt(const std::string& input);
bool check_dnf(const std::string& input);
bool check_state(const std::string& input);
bool check_journal(const std::string& input);
bool check_manifest(const std::string& input);
bool check_step(const std::string& input);

struct Target {
  // Also its folder in seeds/.
  std::string name;
  bool (*check)(const std::string& input);
};

inline std::vector<Target> targets() {
  return {{"version", check_version}, {"icd", check_icd},         {"os_release", check_os_release},
          {"recipe", check_recipe},   {"apt", check_apt},         {"dnf", check_dnf},
          {"state", check_state},     {"journal", check_journal}, {"manifest", check_manifest},
          {"step", check_step}};
}

inline void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(std::string("broken promise: ") + promise);
}

// Nothing if `parse` refuses. Any exception but an Error gets through, and is a failure.
template <typename Parse>
auto unless_refused(const std::string& origin, Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with(origin), "a refusal names the file");
    return std::nullopt;
  }
}

// Whether FOLDER / path lies below FOLDER, and is the same path for the kernel, which stops at a zero byte.
inline bool stays_inside(const std::string& path) {
  int depth = 0;
  for (const auto& part : split(path, '/')) {
    if (!part.empty() && part != ".") depth += part == ".." ? -1 : 1;
    if (depth < 0) return false;
  }
  return depth > 0 && !path.starts_with('/') && !has(path, '\0');
}

}  // namespace clb::fuzz
