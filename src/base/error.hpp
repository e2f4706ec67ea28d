#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace clb {

// The values are the tool's exit codes.
enum class ErrorKind { failure = 1, usage = 2, interrupted = 130 };

// What failed and why. What state that leaves the machine in is told to Reporter::lasting as it happens.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

  // What to type or do next.
  template <typename... Args>
  Error&& hint(fmt::format_string<Args...> format, Args&&... args) && {
    hints.push_back(fmt::format(format, std::forward<Args>(args)...));
    return std::move(*this);
  }

  // Another program's own words.
  Error&& quoting(std::string text) && {
    quotation = std::move(text);
    return std::move(*this);
  }

  Error&& of_kind(ErrorKind value) && {
    kind = value;
    return std::move(*this);
  }

  ErrorKind kind = ErrorKind::failure;
  std::string quotation;
  std::vector<std::string> hints;
};

}  // namespace clb
