#pragma once

#include <chrono>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"

namespace clb {

enum class Style { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

// Plain unless `stream` is a terminal and NO_COLOR is unset.
std::string styled(int stream, Style style, const std::string& text);
// Each line with `margin` before it.
std::string indented(const std::string& text, const std::string& margin);
// Columns padded to line up.
std::string table_text(const std::vector<Strings>& rows);

// Messages, on standard error: a progress bar on a terminal, and plain lines in a log.
class Console final : public Reporter {
 public:
  struct Manners {
    bool quiet = false;
    bool verbose = false;
    bool yes = false;
    // For a step under sudo, whose caller shows them.
    bool holds_warnings = false;
  };

  void step(const std::string& text) override;
  void progress(std::uint64_t done, std::uint64_t total) override;
  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void detail(const std::string& text) override;
  void lasting(const std::string& text) override;
  void confirm() override;

  static bool can_ask();
  // Whatever --yes says.
  static bool ask(const std::string& question);

  // Printed even with --quiet.
  void say(const std::string& text);
  void report(const Error& error, bool with_state);
  void clear_bar();

  const Strings& warnings() const { return warnings_; }
  const Strings& changes() const { return changes_; }

  Manners manners;

 private:
  std::chrono::steady_clock::time_point step_start_;
  std::chrono::steady_clock::time_point last_progress_;
  bool bar_shown_ = false;
  Strings warnings_;
  Strings changes_;
};

}  // namespace clb
