// Where a runtime or a kit comes from. All that differs between origins is behind this interface, so the
// planner, the store and recovery have one path. Each origin is one file of origins/.
#pragma once

#include "plan/build_choice.hpp"
#include "plan/channel_spec.hpp"
#include "plan/site.hpp"

namespace clb {

// What was asked for: a recipe's name, or one particular bundle.
struct Request {
  const Site& site;
  const HostFacts& facts;
  const InstallOptions& options;
  // The component that it replaces, or null.
  const Component* previous = nullptr;
  const Recipe* recipe = nullptr;
  TypedName typed;
  std::optional<ExistingBuild> bundle;
  // Other things are named too, so options for a build need not be meant for this one.
  bool beside_builds = false;
};

// What an origin answers with. One whose files the package manager brings has neither a spec nor a bundle.
struct Supply {
  Component component;
  // How it is built, or was.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;
  // What it is made of, in place of a spec.
  std::optional<ChannelSpec> channel;
};

class Origin {
 public:
  virtual ~Origin() = default;

  // `from` is as --from has it.
  static const Origin& for_recipe(const Recipe& recipe, const TypedName& typed, const std::string& from);
  static const Origin& for_request(const Request& request);
  static const Origin& of(const Component& component);

  // As --from and the JSON have it.
  virtual std::string name() const = 0;
  // Throws if it cannot serve.
  virtual Supply supply(const Request& request) const = 0;

  // Whether a runtime's .icd comes with its files, so that we neither write nor delete it.
  virtual bool registers_itself() const = 0;
  virtual fs::path registration(const Component& runtime, const Site& site) const = 0;
  // What that file gives the loader to open, and the file that this comes to.
  virtual std::string library_name(const Component& runtime, const Site& site) const = 0;
  virtual std::optional<fs::path> library(const Component& runtime, const Site& site) const = 0;

  // Lines of a plan.
  virtual std::string arrival(const Component& component, const Site& site) const = 0;
  virtual std::string departure(const Component& runtime, const Site& site) const = 0;
};

// Whether conda-forge has the version that is named, and no build of ours can be had for it.
bool takes_channel_build(const Recipe& recipe, const TypedName& typed, const InstallOptions& options,
                         const HostFacts& facts);

}  // namespace clb
