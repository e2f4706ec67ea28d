#pragma once

#include <chrono>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"

namespace clb {

enum class Style { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

// Returns the text unstyled unless `stream` is a terminal and NO_COLOR is unset.
std::string styled(int stream, Style style, const std::string& text);
// Puts `margin` before each line.
std::string indented(const std::string& text, const std::string& margin);
// Pads the cells so that the columns line up.
std::string table_text(const std::vector<Strings>& rows);

// Writes messages to standard error. Progress is a bar on a terminal, and plain lines in a log.
class Console final : public Reporter {
 public:
  struct Settings {
    bool quiet = false;
    bool verbose = false;
    bool yes = false;
    // A step under sudo only collects its warnings, since the process that called it shows them.
    bool defers_warnings = false;
  };

  void step(const std::string& text) override;
  void progress(std::uint64_t done, std::uint64_t total) override;
  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void detail(const std::string& text) override;
  void record_change(const std::string& text) override;
  void confirm() override;

  static bool can_ask();
  // Asks even if --yes was given.
  static bool ask(const std::string& question);

  // Prints even with --quiet.
  void say(const std::string& text);
  void report(const Error& error, bool with_state);
  void clear_bar();

  const Strings& warnings() const { return warnings_; }
  const Strings& changes() const { return changes_; }

  Settings settings;

 private:
  std::chrono::steady_clock::time_point step_start_;
  std::chrono::steady_clock::time_point last_progress_;
  bool bar_shown_ = false;
  Strings warnings_;
  Strings changes_;
};

}  // namespace clb
