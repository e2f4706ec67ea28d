// An origin is where a runtime or a kit comes from. Each is one file of origins/, and states there all that
// sets it apart. Other code reads an origin's traits or calls its functions, and never asks which one it is.
#pragma once

#include "plan/build_choice.hpp"
#include "plan/channel_spec.hpp"
#include "plan/install_layout.hpp"

namespace clb {

struct Upgrade;

// What the user asked for: a recipe's name, or one particular bundle.
struct OriginRequest {
  const InstallLayout& layout;
  const HostFacts& facts;
  const InstallOptions& options;
  // The component that is being replaced, or null.
  const Component* previous = nullptr;
  const Recipe* recipe = nullptr;
  TypedName typed;
  std::optional<ExistingBuild> bundle;
  // The command names other things too, so its options for a build need not be meant for this one.
  bool beside_builds = false;
};

// An origin's answer to a request. If the package manager brings the files, only `component` is set.
struct Resolution {
  Component component;
  // How it is built from source, or was.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;
  // The conda packages that it is made of, if it is not built from source.
  std::optional<ChannelSpec> channel;
};

// A version that an origin has, with the text that `list` shows for it.
struct OfferedVersion {
  Version version;
  std::string text;
};

// What `fetch` has to download. One of the two is set.
struct Download {
  const Release* source = nullptr;
  std::optional<ChannelSpec> packages;
};

struct OriginTraits {
  // The word for it in --from and in JSON.
  std::string name;
  // What ends NAME@VERSION to pick this origin's build from two of one version.
  std::string suffix;
  // What a suggested `install` command needs in order to pick this origin, such as " --from conda-forge".
  std::string from_option;
  // Its files go into our store, and we write its .icd. Otherwise a package brings both.
  bool uses_store = true;
  // We compile it, so it has patches and build options, and a new build can fix its faults.
  bool builds_from_source = false;
};

class Origin {
 public:
  explicit Origin(OriginTraits described) : traits(std::move(described)) {}
  virtual ~Origin() = default;

  static const Origin& for_recipe(const Recipe& recipe, const TypedName& typed, const OriginChoice& from);
  static const Origin& for_request(const OriginRequest& request);
  static const Origin& of(const Component& component);
  static const Origin& of(const Manifest& manifest);

  // Builds of one version can be installed side by side only if their suffixes differ.
  bool has_suffix_of(const Origin& other) const { return traits.suffix == other.traits.suffix; }

  // Whether an installed component, or a bundle, bears this origin's mark. What bears none was built from
  // source.
  virtual bool recognises_component(const Component& /*component*/) const { return false; }
  virtual bool recognises_bundle(const Manifest& /*manifest*/) const { return false; }

  // Serves `install`. Throws if this origin cannot meet the request.
  virtual Resolution resolve(const OriginRequest& request) const = 0;
  // Serves `list`.
  virtual std::vector<OfferedVersion> versions(const Recipe& /*recipe*/,
                                               const std::string& /*architecture*/) const {
    return {};
  }
  // Serves `fetch`. By default it returns the recipe's source, and throws if there is none.
  virtual Download download(const Recipe& recipe, const TypedName& typed,
                            const std::string& architecture) const;

  // Returns what Component::asked is to hold, so that `upgrade` can repeat the request.
  virtual Variables options_to_record(const OriginRequest& request) const {
    return request.options.record(request.typed);
  }
  // Returns a guess at the same, for a build that was imported or was installed before options were recorded.
  virtual Variables guess_options(const Manifest& manifest) const { return {{"version", manifest.version}}; }
  // Returns why today's recipe would give another bundle, or an empty text if it would not.
  virtual std::string why_outdated(const Upgrade& /*upgrade*/, const Recipe& /*recipe*/,
                                   const Manifest& /*manifest*/, const HostFacts& /*facts*/) const {
    return "";
  }

  // Returns the path of the runtime's .icd.
  virtual fs::path registration(const Component& runtime, const InstallLayout& layout) const = 0;
  // These return the library as the .icd names it, and the file that this name resolves to.
  virtual std::string library_name(const Component& runtime, const InstallLayout& layout) const = 0;
  virtual std::optional<fs::path> library(const Component& runtime, const InstallLayout& layout) const = 0;

  // These return a line of the plan that the user sees.
  virtual std::string describe_activation(const Component& component, const InstallLayout& layout) const = 0;
  virtual std::string describe_deactivation(const Component& runtime, const InstallLayout& layout) const = 0;

  const OriginTraits traits;
};

// Returns the origins that --from can name, in the order of the help and of the columns of `list`.
const std::vector<const Origin*>& all_origins();

// Returns what `install` takes to get this build again, such as "pocl@6.0 --from conda-forge".
std::string install_operands(const Component& component);

struct OriginDecision {
  OriginChoice from;
  // It is empty unless the user gets upstream's build in place of ours without having asked for that.
  std::string warning;
};

// Settles --from for one name of a command. `has_siblings` says that other versions of the recipe are named
// too.
OriginDecision decide_origin(const Recipe& recipe, const TypedName& typed, bool has_siblings,
                             const Generation& active, const InstallOptions& options, const HostFacts& facts);

}  // namespace clb
