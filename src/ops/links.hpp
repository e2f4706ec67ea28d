// Links show the active runtimes to a Python environment's own loader. They belong to no generation: each
// leads into the prefix's vendors folder, and is brought up to date after every change.
#pragma once

#include "base/reporter.hpp"
#include "host/python_environment.hpp"
#include "plan/site.hpp"

namespace clb {

struct Link {
  fs::path environment;
  // Those that we made in it.
  Strings created_folders;
  // Where this is written down: in the prefix, or in the home folder of a user who cannot write there.
  fs::path record;
};

// Root neither writes into one that another user can change, nor runs its loader.
void refuse_untrusted_environment(const PythonEnvironment& python);

// Those of the install's owner, and this user's own.
std::vector<Link> links_of(const Site& site);

// What a link puts in the environment now.
std::vector<fs::path> files_of_link(const PythonEnvironment& python, const Site& site,
                                    const Generation& active);
// Whether they are there and right, and no others of ours are.
bool is_up_to_date(const Link& link, const Site& site, const Generation& active);
// As the environment's programs get it through a link.
Environment with_link(Environment environment, const PythonEnvironment& python, const Site& site);

Link add_link(const PythonEnvironment& python, const Site& site, const Generation& active);
void remove_link(const Link& link, const Site& site);

// Those that this user keeps. With no state left, they are forgotten. A failure is only a warning.
void update_links(const Site& site, Reporter& reporter);

}  // namespace clb
