// A move from the current generation to another, and how it reads to a person.
#pragma once

#include "base/error.hpp"
#include "bundle/bundle.hpp"
#include "plan/site.hpp"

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
  // New, earlier, or the current one, to be put in force again.
  Generation target;
  // To be put in the store first.
  std::vector<IncomingBundle> bundles;
  // Files to write or set aside again although both generations agree on them.
  Strings drifted;
  // --allow-first: a new runtime may take the place of another vendor's first platform.
  bool may_come_first = false;

  bool changes_anything() const { return target.number != from || !bundles.empty() || !drifted.empty(); }
};

// For when the state is no longer the one that a plan was made for.
Error stale_plan();

// To a generation that exists.
Switch switch_to(const State& state, const Generation& target);
// To one with these contents: the current one if it has them, else a new one.
Switch switch_to_contents(const State& state, Generation contents, const std::string& reason);
// Without a number, to the current generation's parent.
Switch plan_rollback(const State& state, std::optional<int> number);

struct PackageMoves {
  Strings install;
  // Others' packages, whose configuration files stay.
  Strings remove;
  // Packages that we had added. Each goes unless something else has come to need it.
  Strings purge;
};

PackageMoves package_moves(const Generation& from, const Generation& to);

// One line of a plan.
struct Action {
  std::string kind;
  std::string text;
  // Whether it touches what is not ours, and so needs a yes.
  bool foreign = false;
};

std::vector<Action> describe_switch(const Generation& from, const Switch& move, const Site& site);

}  // namespace clb
