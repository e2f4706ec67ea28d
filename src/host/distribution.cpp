#include "host/distribution.hpp"

#include <gnu/libc-version.h>
#include <sys/statvfs.h>

#include "os/files.hpp"

namespace clb {
namespace {

std::string unquote_os_release(std::string_view value) {
  const char quote = value.empty() ? '\0' : value.front();
  if ((quote == '"' || quote == '\'') && value.size() > 1 && value.back() == quote) {
    value = value.substr(1, value.size() - 2);
  }
  std::string plain;
  for (std::size_t i = 0; i < value.size(); ++i) {
    // As in a shell: between double quotes, a backslash before an ordinary character stays.
    const bool escapes = quote == '"' ? contains("\"\\$`", value.substr(i + 1, 1)) : quote != '\'';
    if (value[i] == '\\' && escapes && i + 1 < value.size()) ++i;
    plain += value[i];
  }
  return plain;
}

std::optional<Family> family_of(const Strings& ids) {
  for (const auto& id : ids) {
    for (const auto& family : known_families()) {
      if (has(family.ids, id)) return family;
    }
  }
  return std::nullopt;
}

bool is_image_based() {
  struct statvfs usr {};
  return path_exists("/run/ostree-booted") || (statvfs("/usr", &usr) == 0 && (usr.f_flag & ST_RDONLY) != 0);
}

}  // namespace

std::map<std::string, std::string> parse_os_release(std::string_view text) {
  std::map<std::string, std::string> fields;
  for (const auto& line : lines(without_byte_order_mark(text))) {
    const auto equals = line.find('=');
    if (line.starts_with('#') || equals == std::string::npos) continue;
    fields[trim(line.substr(0, equals))] = unquote_os_release(trim(line.substr(equals + 1)));
  }
  return fields;
}

Distribution distribution_from(std::string_view os_release) {
  auto fields = parse_os_release(os_release);
  const auto first_set = [&](const Strings& keys, const std::string& fallback) {
    const auto key =
        std::find_if(keys.begin(), keys.end(), [&](const auto& name) { return !fields[name].empty(); });
    return key == keys.end() ? fallback : fields[*key];
  };
  const std::string id = lowercase(first_set({"ID"}, "linux"));
  return {.id = id,
          .version = first_set({"VERSION_ID", "VERSION_CODENAME"}, ""),
          .title = first_set({"PRETTY_NAME", "NAME"}, "Linux"),
          .family = family_of(words(id + " " + lowercase(fields["ID_LIKE"])))};
}

Distribution detect_distribution() {
  const auto text = try_read_file("/etc/os-release");
  Distribution distribution =
      distribution_from(text ? *text : try_read_file("/usr/lib/os-release").value_or(""));
  distribution.image_based = is_image_based();
  return distribution;
}

Version glibc_version() {
  return Version::parse_leading(gnu_get_libc_version()).value_or(Version());
}

}  // namespace clb
