#pragma once

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "build/toolchain.hpp"
#include "fetch/sources.hpp"

namespace clb {

// One run of unpack, patch, configure, compile and install, in a scratch folder. The parts of a release are
// built one after the other, into one tree.
class CMakeBuild {
 public:
  CMakeBuild(const BuildSpec& spec, const Toolchain& toolchain, fs::path scratch, fs::path log,
             Reporter& reporter);

  // Unpacks and patches the source, replacing what an earlier call left. Returns the error if a patch does
  // not apply.
  std::optional<Error> prepare(const std::vector<SourceArchive>& sources);
  // Returns the installed tree, with the recipe's discards gone and its licences added.
  fs::path build_and_install(unsigned jobs);

  // Fills the placeholders in a text of the recipe with this build's values.
  std::string filled(const std::string& text) const { return fill_placeholders(text, placeholders_); }

 private:
  void unpack_source(const SourceArchive& archive);
  std::optional<Error> apply_patches();
  void configure(const std::string& part);
  void check_expectations(const std::string& part) const;
  fs::path in_tree(const std::string& name) const;
  void finish_tree() const;
  void run_logged(const std::string& activity, Strings argv);

  const BuildSpec& spec_;
  fs::path scratch_;
  fs::path source_;
  fs::path extra_;
  fs::path build_;
  fs::path tree_;
  fs::path log_;
  Environment environment_;
  Variables placeholders_;
  Reporter& reporter_;
};

}  // namespace clb
