#pragma once

#include <cstdint>
#include <string>

namespace clb {

// Progress and questions pass through here, so that only cli/ prints.
class Reporter {
 public:
  virtual ~Reporter() = default;

  // A phase of the work begins.
  virtual void step(const std::string& text) = 0;
  // Reports how far the current phase has come.
  virtual void progress(std::uint64_t done, std::uint64_t total) = 0;
  virtual void note(const std::string& text) = 0;
  virtual void warn(const std::string& text) = 0;
  // The text is shown only with --verbose.
  virtual void detail(const std::string& text) = 0;
  // Records a change to the machine that stays whatever happens next. An error message repeats these
  // sentences, or says that nothing was changed if there are none.
  virtual void record_change(const std::string& text) = 0;
  // Returns if the user agrees to what was just shown, and throws otherwise.
  virtual void confirm() = 0;
};

}  // namespace clb
