#include "cli/console.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "os/environment.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

bool is_terminal(int stream) {
  return isatty(stream) != 0 && variable("TERM") != "dumb";
}

// Never throws: a message that cannot be shown must not stop a switch.
void write_message(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

}  // namespace

std::string styled(int stream, Style style, const std::string& text) {
  if (!is_terminal(stream) || variable("NO_COLOR")) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

std::string indented(const std::string& text, const std::string& margin) {
  return margin + replace_all(text.substr(0, text.find_last_not_of('\n') + 1), "\n", "\n" + margin);
}

std::string table_text(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  Strings texts;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    texts.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return join(texts, "\n");
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) write_message("\r\x1b[K");
}

void Console::say(const std::string& text) {
  clear_bar();
  write_message(text + "\n");
}

void Console::step(const std::string& text) {
  step_start_ = last_progress_ = std::chrono::steady_clock::now();
  note(styled(STDERR_FILENO, Style::cyan, "==> ") + text);
}

void Console::progress(std::uint64_t done, std::uint64_t total) {
  using namespace std::chrono_literals;
  const bool as_bar = is_terminal(STDERR_FILENO);
  const auto now = std::chrono::steady_clock::now();
  if (settings.quiet || settings.verbose || total == 0 || now - last_progress_ < (as_bar ? 100ms : 20s))
    return;
  last_progress_ = now;
  const std::uint64_t percent = std::min(done, total) * 100 / total;
  const auto seconds = (now - step_start_) / 1s;
  if (!as_bar) return say(fmt::format("    {}% after {} s", percent, seconds));
  write_message(fmt::format("\r    [{:<40}] {:>3}%  {}:{:02}\x1b[K", std::string(percent * 40 / 100, '#'),
                            percent, seconds / 60, seconds % 60));
  bar_shown_ = true;
}

void Console::note(const std::string& text) {
  if (!settings.quiet) say(text);
}

void Console::warn(const std::string& text) {
  if (has(warnings_, text)) return;
  warnings_.push_back(text);
  if (settings.defers_warnings) return;
  say(styled(STDERR_FILENO, Style::yellow, "warning: ") + replace_all(text, "\n", "\n         "));
}

void Console::detail(const std::string& text) {
  if (settings.verbose) say("    " + text);
}

void Console::record_change(const std::string& text) {
  append_new(changes_, Strings{text});
}

void Console::confirm() {
  if (settings.yes) return;
  if (!can_ask()) {
    throw Error(
        "this plan touches packages or registrations that are not clbootstrap's, and there is no terminal to "
        "ask on")
        .hint("to agree to it, pass --yes")
        .of_kind(ErrorKind::usage);
  }
  if (!ask("Go ahead?")) throw Error("the plan was declined");
}

bool Console::can_ask() {
  return isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
}

bool Console::ask(const std::string& question) {
  write_message(question + " [y/N] ");
  std::array<char, 64> reply{};
  const bool answered = std::fgets(reply.data(), reply.size(), stdin) != nullptr;
  if (!answered) write_message("\n");
  throw_if_interrupted();
  return has(Strings{"y", "yes"}, lowercase(trim(reply.data())));
}

void Console::report(const Error& error, bool with_state) {
  say(styled(STDERR_FILENO, Style::red, "error: ") + error.what());
  if (!trim(error.quotation).empty()) say(indented(error.quotation, "     | "));
  for (const auto& hint : error.hints) say(styled(STDERR_FILENO, Style::cyan, " hint: ") + hint);
  for (const auto& change : changes_) say(change);
  if (with_state) say(changes_.empty() ? "Nothing was changed." : "Nothing else was changed.");
}

}  // namespace clb
