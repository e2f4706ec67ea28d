#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clb {

// A version is numbers with dots between. Missing parts count as zero, so 6 equals 6.0.
class Version {
 public:
  Version() = default;

  // Parses the whole text, which may start with "v".
  static std::optional<Version> parse(std::string_view text);
  // Parses the upstream part of a package's or a program's version: "1:3.1-3+deb12u1" gives 3.1.
  static std::optional<Version> parse_leading(std::string_view text);

  int first() const { return parts_.empty() ? 0 : parts_.front(); }
  // 7.1 starts with 7, and with 7.1.
  bool starts_with(const Version& prefix) const;
  const std::string& text() const { return text_; }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  int part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }

  std::vector<int> parts_;
  std::string text_;
};

}  // namespace clb
