#include "base/version.hpp"

#include <climits>

#include "base/text.hpp"

namespace clb {

std::optional<Version> Version::parse(std::string_view text) {
  if (text.starts_with('v') || text.starts_with('V')) text.remove_prefix(1);
  Version version;
  for (const auto& field : split(text, '.')) {
    const auto number = parse_integer(field);
    if (!number || field.starts_with('-') || *number > INT_MAX) return std::nullopt;
    version.parts_.push_back(static_cast<int>(*number));
  }
  version.text_ = text;
  return version;
}

std::optional<Version> Version::parse_leading(std::string_view text) {
  const auto epoch_end = text.find_first_not_of("0123456789");
  if (epoch_end != std::string_view::npos && text[epoch_end] == ':') text.remove_prefix(epoch_end + 1);
  text = text.substr(0, text.find_first_not_of("0123456789."));
  while (text.ends_with('.')) text.remove_suffix(1);
  return parse(text);
}

bool Version::starts_with(const Version& prefix) const {
  for (std::size_t i = 0; i < prefix.parts_.size(); ++i) {
    if (part(i) != prefix.part(i)) return false;
  }
  return true;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(parts_.size(), other.parts_.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::strong_ordering::equal;
}

}  // namespace clb
