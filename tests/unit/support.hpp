#pragma once

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"

namespace clb {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class RecordingReporter final : public Reporter {
 public:
  void step(const std::string& text) override { said += text + "\n"; }
  void progress(std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
  void note(const std::string& text) override { step(text); }
  void warn(const std::string& text) override { step(text); }
  void detail(const std::string& /*text*/) override {}
  void record_change(const std::string& text) override { step(text); }
  void confirm() override {}

  std::string said;
};

// The message, quotation and hints of the error that `action` throws.
template <typename Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + ("\n" + error.quotation + "\n" + join(error.hints, "\n"));
  }
  return "(nothing was thrown)";
}

}  // namespace clb
