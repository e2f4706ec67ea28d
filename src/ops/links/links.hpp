// Links show the active runtimes to a Python environment's own loader. They belong to no generation: each
// leads into the prefix's vendors folder, and is brought up to date after every change.
#pragma once

#include "base/reporter.hpp"
#include "host/python_environment.hpp"
#include "plan/install_layout.hpp"

namespace clb {

struct Link {
  fs::path environment;
  // The folders that we created in the environment.
  Strings created_folders;
  // The file that records the link. It is in the prefix, or in the home folder of a user who cannot write
  // there.
  fs::path record;
};

// Root neither writes into an environment that another user can change, nor runs its loader.
void refuse_untrusted_environment(const PythonEnvironment& python);

// Returns the links that the install's owner made, and those of this user.
std::vector<Link> links_of(const InstallLayout& layout);

// Returns the files that a link should have in the environment now.
std::vector<fs::path> files_of_link(const PythonEnvironment& python, const InstallLayout& layout,
                                    const Generation& active);
// Whether the link's files are all there and right, with no stale ones of ours.
bool is_up_to_date(const Link& link, const InstallLayout& layout, const Generation& active);
// Returns `environment` as the link changes it for the Python environment's programs.
Environment with_link(Environment environment, const PythonEnvironment& python, const InstallLayout& layout);

Link add_link(const PythonEnvironment& python, const InstallLayout& layout, const Generation& active);
void remove_link(const Link& link, const InstallLayout& layout);

// Updates the links whose records this user can write. If the install has no state left, it removes them. A
// failure is only a warning.
void update_links(const InstallLayout& layout, Reporter& reporter);

}  // namespace clb
