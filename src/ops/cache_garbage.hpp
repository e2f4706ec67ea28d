// What `gc` deletes outside the prefix, apart from tool chains. All of it can be made again.
#pragma once

#include <functional>

#include "plan/site.hpp"

namespace clb {

// Files and folders of one kind that nothing is using.
struct Garbage {
  struct Amount {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
  };

  // Its field in JSON, and the name of one item.
  std::string key;
  std::string noun;
  std::vector<fs::path> paths;
  // Refuses one that has come into use since.
  std::function<bool(const fs::path&)> remove_one;

  Amount amount() const;
  // Returns what went.
  Amount remove() const;
  // "3 cached bundles (96 MiB)"
  std::string describe(const Amount& amount) const;
};

// The bundles of `kept`'s builds stay, since `doctor --fix` repairs a build from its bundle.
std::vector<Garbage> find_cache_garbage(const Site& site, const State& kept);

}  // namespace clb
