#include "packages/dnf_output.hpp"

namespace clb {
namespace {

bool is_native_rpm(const std::string& architecture, const std::string& native) {
  return architecture == native || architecture == "noarch";
}

std::string rpm_name(const std::string& name, const std::string& architecture, const std::string& native) {
  return is_native_rpm(architecture, native) ? name : name + "." + architecture;
}

// `label` is NAME.ARCH.
std::string name_in_label(const std::string& label, const std::string& native) {
  const auto dot = label.rfind('.');
  return rpm_name(label.substr(0, dot), label.substr(dot + 1), native);
}

// `nevra` is NAME-VERSION-RELEASE.ARCH.
std::string name_in_nevra(const std::string& nevra, const std::string& native) {
  return rpm_name(nevra.substr(0, nevra.rfind('-', nevra.rfind('-') - 1)), nevra.substr(nevra.rfind('.') + 1),
                  native);
}

// Drops the brackets that group a boolean dependency, and keeps those of "libm.so.6()(64bit)".
std::string without_grouping(std::string word) {
  word.erase(0, word.find_first_not_of('('));
  while (word.ends_with(')') && std::ranges::count(word, ')') > std::ranges::count(word, '('))
    word.pop_back();
  return word;
}

Strings* list_under(const std::string& heading, DnfTransaction& transaction) {
  if (heading.starts_with("Installing")) return &transaction.added;
  if (heading.starts_with("Removing")) return &transaction.removed;
  if (heading.starts_with("Downgrading")) return &transaction.downgraded;
  return nullptr;
}

}  // namespace

std::vector<RpmPackage> parse_rpm_packages(std::string_view text, const std::string& native) {
  std::vector<RpmPackage> packages;
  bool wants_provides = false;
  for (const auto& line : lines(text)) {
    if (!line.starts_with("package: ")) {
      if (wants_provides) packages.back().provides.push_back(line);
      continue;
    }
    const Strings parts = words(line);
    // rpm lists signing keys as packages with no architecture.
    const bool is_package = parts.size() == 4 && parts[2] != "(none)" && parts[2] != "src";
    if (is_package)
      packages.push_back({rpm_name(parts[1], parts[2], native), parts[1] + "." + parts[2], parts[3]});
    wants_provides = is_package && is_native_rpm(parts[2], native);
  }
  return packages;
}

Inventory inventory_of(const std::vector<RpmPackage>& packages) {
  Inventory inventory;
  for (const auto& package : packages) {
    inventory.versions[package.name] = package.version;
    for (const auto& capability : package.provides) {
      inventory.providers.emplace(capability, package.name);
      inventory.providers.emplace(capability.substr(0, capability.find(' ')), package.name);
    }
  }
  return inventory;
}

Strings parse_dnf_dependencies(std::string_view text, const std::string& native) {
  Strings names;
  for (const auto& line : lines(text)) {
    // dnf 4 says dependency and weak-dependency; dnf 5, Dependency and Weak Dependency.
    const Strings parts = words(line);
    if (parts.size() >= 4 && parts[0] == "reason:" && lowercase(parts.back()).ends_with("dependency"))
      names.push_back(rpm_name(parts[1], parts[2], native));
  }
  return names;
}

std::optional<DnfTransaction> parse_dnf_transaction(std::string_view text, const std::string& native) {
  DnfTransaction transaction;
  Strings* list = nullptr;
  std::string row_name;
  const Strings rows = split(text, '\n');
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    Strings cells = words(rows[i]);
    if (cells.empty()) continue;
    if (rows[i].starts_with("Transaction Summary")) return transaction;
    const std::size_t indent = rows[i].find_first_not_of(' ');
    if (indent == 0) {
      list = list_under(rows[i], transaction);
    } else if (indent == 1) {
      // dnf 4 wraps a row after a long name.
      if (cells.size() == 1) cells = words(rows[i] + " " + rows[i + 1]);
      if (cells.size() < 2) continue;
      row_name = rpm_name(cells[0], cells[1], native);
      if (list != nullptr) list->push_back(row_name);
    } else if (cells[0] == "replacing" && cells.size() >= 3) {
      // dnf 4 gives NAME.ARCH VERSION. dnf 5 fills every column, and has such a row for a plain upgrade too.
      const std::string replaced =
          cells.size() == 3 ? name_in_label(cells[1], native) : rpm_name(cells[1], cells[2], native);
      if (replaced != row_name) transaction.removed.push_back(replaced);
    }
  }
  return std::nullopt;
}

std::string dnf_error_excerpt(std::string_view text) {
  Strings said = lines(text);
  // Progress lines are dropped. dnf 4 ends one with 3/15, and dnf 5 starts one with [ 3/15].
  std::erase_if(said, [](const std::string& line) {
    const Strings count = split(words(line).back(), '/');
    return (count.size() == 2 && parse_integer(count[0]) && parse_integer(count[1])) ||
           (line.starts_with('[') && contains(line, "% |"));
  });
  const auto first = std::ranges::find_if(said, [](const std::string& line) {
    return lowercase(line).starts_with("error") || contains(lowercase(line), "failed");
  });
  if (said.end() - first <= 12) return last_lines(join(said, "\n"), 15);
  const Strings around(first - std::min<std::ptrdiff_t>(3, first - said.begin()), first + 10);
  return join(around, "\n") + "\n...\n" + said.back();
}

std::vector<BrokenDependency> parse_rpm_refusal(std::string_view text, const std::string& native) {
  constexpr std::string_view kMarker = " is needed by (installed) ";
  std::vector<BrokenDependency> broken;
  for (const auto& line : lines(text)) {
    const auto at = line.find(kMarker);
    if (at == std::string::npos) continue;
    Strings capabilities = words(line.substr(0, at));
    std::ranges::transform(capabilities, capabilities.begin(), without_grouping);
    broken.push_back({name_in_nevra(line.substr(at + kMarker.size()), native), capabilities});
  }
  return broken;
}

}  // namespace clb
