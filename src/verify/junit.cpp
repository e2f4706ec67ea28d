#include "verify/junit.hpp"

#include <fmt/format.h>

namespace clb {
namespace {

// The text comes from JSON or from a driver, and XML allows neither invalid UTF-8 nor control characters.
std::string xml_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : Json::parse(json_text(text)).get<std::string>()) {
    if (contains("&<>\"\n\t", {&letter, 1})) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
  }
  return escaped;
}

std::string test_case(const std::string& suite, const CheckResult& check) {
  std::string outcome;
  if (check.failure) {
    outcome = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", spelling(check.failure->stage),
                          xml_escaped(check.failure->text()), xml_escaped(check.failure->log));
  } else if (!check.unsupported.empty()) {
    outcome = fmt::format(R"(<skipped message="{}"/>)", xml_escaped(check.unsupported));
  }
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                     xml_escaped(suite), check.name, check.seconds, outcome);
}

}  // namespace

std::string junit_report(const std::vector<TestSuite>& suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clbootstrap verify\">\n";
  for (const auto& [name, checks] : suites) {
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
        xml_escaped(name), checks.size(),
        std::ranges::count_if(checks, [](const auto& check) { return check.failure.has_value(); }),
        std::ranges::count_if(checks, [](const auto& check) { return !check.unsupported.empty(); }));
    for (const auto& check : checks) xml += test_case(name, check);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace clb
