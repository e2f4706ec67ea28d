#include "fetch/reverse_patch.hpp"

#include "base/error.hpp"
#include "base/inner_path.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

constexpr std::string_view kNoFile = "/dev/null";

// Lines keep their line ends, since a file's last one may have none.
struct Hunk {
  Strings before;
  Strings after;
  // The line, counted from 0, at which the patch says that `after` starts.
  std::size_t start = 0;
};

struct FileDiff {
  std::string old_name;
  std::string new_name;
  std::vector<Hunk> hunks;
};

Strings whole_lines(std::string_view text) {
  Strings found = split(text, '\n');
  for (std::size_t index = 0; index + 1 < found.size(); ++index) found[index] += '\n';
  if (found.back().empty()) found.pop_back();
  return found;
}

// Parses "+12,3" or "-7" into the first line and the count.
std::pair<std::size_t, std::size_t> hunk_range(const std::string& word) {
  const Strings numbers = split(word.substr(1), ',');
  const auto first = parse_integer(numbers[0]).value_or(-1);
  const auto count = numbers.size() > 1 ? parse_integer(numbers[1]).value_or(-1) : 1;
  if (first < 0 || count < 0) throw Error("{} is not a hunk's range", word);
  return {static_cast<std::size_t>(first), static_cast<std::size_t>(count)};
}

// `at` is on the hunk's heading, and is left on its last line.
Hunk read_hunk(const Strings& patch, std::size_t& at) {
  const Strings heading = words(patch[at]);
  if (heading.size() < 4) throw Error("a hunk's heading is cut short");
  const std::size_t old_count = hunk_range(heading[1]).second;
  const auto [first, new_count] = hunk_range(heading[2]);
  Hunk hunk{.start = new_count == 0 || first == 0 ? first : first - 1};
  while (hunk.before.size() < old_count || hunk.after.size() < new_count) {
    if (++at == patch.size()) throw Error("a hunk is cut short");
    const char mark = patch[at].front();
    // Editors strip the space of an empty line of context.
    std::string line = mark == '\n' ? patch[at] : patch[at].substr(1);
    if (at + 1 < patch.size() && patch[at + 1].starts_with('\\')) {
      line.pop_back();
      ++at;
    }
    if (mark != '+') hunk.before.push_back(line);
    if (mark != '-') hunk.after.push_back(line);
  }
  return hunk;
}

std::vector<FileDiff> read_diffs(const Strings& patch) {
  // A tab and a date may follow.
  const auto name_in = [](const std::string& line) { return trim(split(line.substr(4), '\t').front()); };
  std::vector<FileDiff> diffs;
  for (std::size_t at = 1; at < patch.size(); ++at) {
    if (patch[at - 1].starts_with("--- ") && patch[at].starts_with("+++ "))
      diffs.push_back({name_in(patch[at - 1]), name_in(patch[at])});
    if (patch[at].starts_with("@@ -") && !diffs.empty()) diffs.back().hunks.push_back(read_hunk(patch, at));
  }
  return diffs;
}

// Reverses the hunk at the match that is nearest to its stated line.
bool reverse_hunk(const Hunk& hunk, Strings& text) {
  if (hunk.after.size() > text.size()) return false;
  const auto last = static_cast<std::ptrdiff_t>(text.size() - hunk.after.size());
  const auto named = std::min(static_cast<std::ptrdiff_t>(hunk.start), last);
  for (std::ptrdiff_t distance = 0; distance <= last; ++distance) {
    for (const std::ptrdiff_t place : {named + distance, named - distance}) {
      if (place < 0 || place > last ||
          !std::equal(hunk.after.begin(), hunk.after.end(), text.begin() + place))
        continue;
      const auto gap = text.erase(text.begin() + place, text.begin() + place + std::ssize(hunk.after));
      text.insert(gap, hunk.before.begin(), hunk.before.end());
      return true;
    }
  }
  return false;
}

void reverse_diff(const FileDiff& diff, const fs::path& tree) {
  const bool was_deleted = diff.new_name == kNoFile;
  const std::string& full_name = was_deleted ? diff.old_name : diff.new_name;
  const std::string name = full_name.substr(full_name.find('/') + 1);
  if (!is_plain_inner_path(name)) throw Error("the path {} would leave the source", full_name);
  const fs::path file = tree / name;
  if (!was_deleted && !path_exists(file)) return;
  Strings text = was_deleted ? Strings{} : whole_lines(read_file(file));
  // The last hunk goes first, so that the line numbers of the others stay true.
  for (auto hunk = diff.hunks.rbegin(); hunk != diff.hunks.rend(); ++hunk) {
    throw_if_interrupted();
    if (!reverse_hunk(*hunk, text))
      throw Error("{} lacks the lines of the hunk at {}", name, hunk->start + 1);
  }
  if (text.empty() && diff.old_name == kNoFile) return remove_durably(file);
  make_folders(file.parent_path());
  write_file(file, join(text, ""));
}

}  // namespace

void reverse_patch(std::string_view patch, const fs::path& tree) {
  const std::vector<FileDiff> diffs = read_diffs(whole_lines(patch));
  for (auto diff = diffs.rbegin(); diff != diffs.rend(); ++diff) reverse_diff(*diff, tree);
}

}  // namespace clb
