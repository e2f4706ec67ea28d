// A switch takes the machine from the current generation to another. This header also describes one to the
// user.
#pragma once

#include "base/error.hpp"
#include "bundle/bundle.hpp"
#include "plan/install_layout.hpp"

namespace clb {

struct IncomingBundle {
  std::string file;
  std::string sha256;
  std::string entry;

  static IncomingBundle of(const PackedBundle& bundle) {
    return {bundle.file, bundle.sha256, bundle.manifest.entry_name()};
  }
};

struct Switch {
  // What the state said when this was planned. If it says otherwise now, the plan is stale.
  int from = 0;
  int last_number = 0;
  // A new generation, an earlier one, or the current one if that is to be applied again.
  Generation target;
  // These are put in the store first.
  std::vector<IncomingBundle> bundles;
  // Files that must be written or set aside again although both generations agree on them, because they have
  // changed on disk.
  Strings drifted;
  // With --allow-first, a new runtime may take the place of another vendor's first platform.
  bool may_come_first = false;

  bool changes_anything() const { return target.number != from || !bundles.empty() || !drifted.empty(); }
};

// Returns the error for a state that is no longer the one that the plan was made for.
Error stale_plan();

// Plans a switch to an existing generation.
Switch switch_to(const State& state, const Generation& target);
// Plans a switch to a generation with these contents: the current one if it has them, and otherwise a new
// one.
Switch switch_to_contents(const State& state, Generation contents, const std::string& reason);
// Without a number, the target is the current generation's parent.
Switch plan_rollback(const State& state, std::optional<int> number);

struct PackageMoves {
  Strings install;
  // Packages that we did not install. Their configuration files stay.
  Strings remove;
  // Packages that we had added. Each goes unless something else has come to need it.
  Strings purge;
};

PackageMoves package_moves(const Generation& from, const Generation& to);

// One line of a plan.
struct Action {
  std::string kind;
  std::string text;
  // Whether it touches what is not ours, and so needs the user's consent.
  bool foreign = false;
};

std::vector<Action> describe_switch(const Generation& from, const Switch& transition,
                                    const InstallLayout& layout);

}  // namespace clb
