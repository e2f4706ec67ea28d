#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace clb {

// The values are the tool's exit codes.
enum class ErrorKind { failure = 1, usage = 2, interrupted = 130 };

// An error says what failed and why. Changes that were made before it are reported as they happen, through
// Reporter::record_change.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

  // Adds a hint on what to type or do next.
  template <typename... Args>
  Error&& hint(fmt::format_string<Args...> format, Args&&... args) && {
    hints.push_back(fmt::format(format, std::forward<Args>(args)...));
    return std::move(*this);
  }

  // Attaches the output of another program.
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
