#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "base/text.hpp"
#include "packages/inventory.hpp"
#include "recipe/host_data.hpp"

namespace clb {

namespace fs = std::filesystem;

struct Simulation {
  Strings added;
  Strings removed;
};

// Questions that change nothing and need no root. The planner sees only this.
class PackageQueries {
 public:
  virtual ~PackageQueries() = default;

  // The inventory is read once, and cached until forget_inventory is called.
  const Inventory& inventory();
  void forget_inventory() { inventory_.reset(); }
  // Returns the version that installing each package would bring, leaving out those that are not offered. It
  // takes seconds.
  virtual PackageVersions offers(const Strings& names) = 0;
  virtual std::optional<std::string> owner_of(const fs::path& file) = 0;
  virtual Simulation simulate_removal(const Strings& names) = 0;
  // Returns the largest subset of `candidates` that can be removed without removing any other package.
  virtual Strings unneeded(const Strings& candidates) = 0;
  // Returns the packages that are installed only as dependencies, and that an autoremove may take.
  virtual Strings automatic(const Strings& names) = 0;
  // Returns a command for the user to type.
  virtual std::string install_command(const Strings& names) const = 0;

 protected:
  virtual Inventory read_inventory() = 0;

 private:
  std::optional<Inventory> inventory_;
};

// Changes need root. Each waits for the manager's lock, and lets a transaction that has begun finish even
// when interrupted. A failure quotes the manager and says what state it left.
class PackageManager : public PackageQueries {
 public:
  // It changes nothing, but is in this class because dnf 4 answers it only for root.
  virtual Simulation simulate_install(const Strings& names) = 0;
  // Readies the manager's lists and downloads, without installing. Returns all that install would add.
  virtual Strings prepare_install(const Strings& names) = 0;
  // Call prepare_install first. This never removes a package.
  virtual void install(const Strings& names) = 0;
  // These two refuse to take other packages along. Only purge deletes configuration files.
  void remove(const Strings& names) { remove_exactly(names, false); }
  void purge(const Strings& names) { remove_exactly(names, true); }
  virtual void set_automatic(const Strings& names, bool automatic) = 0;
  // Completes a transaction that was cut off, or where the manager cannot, says what it left.
  virtual void finish_interrupted() = 0;

 protected:
  virtual void run_removal(const Strings& names, bool purge) = 0;

 private:
  void remove_exactly(const Strings& names, bool purge);
};

// Returns null if we have no back end for it, or the host lacks its programs.
std::unique_ptr<PackageManager> make_package_manager(PackageManagerKind kind, bool offline,
                                                     Reporter& reporter);

}  // namespace clb
