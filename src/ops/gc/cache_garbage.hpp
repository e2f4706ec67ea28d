// What `gc` deletes outside the prefix, apart from tool chains. All of it can be made again.
#pragma once

#include <functional>

#include "plan/install_layout.hpp"

namespace clb {

// Files and folders of one kind that nothing is using.
struct Garbage {
  struct Amount {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
  };

  // `key` is the kind's field in JSON, and `noun` is what messages call one item.
  std::string key;
  std::string noun;
  std::vector<fs::path> paths;
  // Returns false, and deletes nothing, if the item has come into use since it was found.
  std::function<bool(const fs::path&)> remove_one;

  Amount amount() const;
  // Returns how much was deleted.
  Amount remove() const;
  // Returns a text such as "3 cached bundles (96 MiB)".
  std::string describe(const Amount& amount) const;
};

// The bundles of `kept`'s builds stay, since `doctor --fix` repairs a build from its bundle.
std::vector<Garbage> find_cache_garbage(const InstallLayout& layout, const State& kept);

}  // namespace clb
