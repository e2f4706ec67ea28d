// The kernels that a switch has to pass.
#pragma once

#include "base/reporter.hpp"
#include "os/temp_folder.hpp"
#include "plan/switch.hpp"
#include "verify/platform_order.hpp"

namespace clb {

// The component's platform among those listed, or null.
const Platform* platform_of(const Component& component, const Site& site, const Survey& survey);
bool has_our_compiler(const Component& component, const Site& site);

class Proof {
 public:
  Proof(const Site& site, const Generation& from, const Switch& move, Reporter& reporter);

  // Before anything is registered: each new build computes a right answer on its own, and we note which of
  // the other runtimes' devices do.
  void before_switch();
  // As programs will see it: the new runtimes work, so does every device that did before, and another
  // vendor's first platform is still the first.
  void after_switch() const;

 private:
  struct WorkingDevice {
    fs::path library;
    std::string platform;
    std::size_t index;
    std::string name;
  };

  ProbeOptions options_for(const fs::path& vendors) const;
  const Platform& prove(const Component& component, const ProbeOptions& options, const Survey& survey,
                        const char* setting) const;
  // A wrong one stops a build with our kernel compiler, and is a warning for any other.
  void prove_known_answers(const Component& component, const ProbeOptions& options,
                           const Platform& platform) const;
  void refuse_damaged(const Component& component) const;
  void prove_in_private(const Component& component) const;
  void prove_loader(const Component& loader) const;
  void prove_under_own_loader() const;
  void note_working_devices();
  void refuse_displacement(const Overtaking& change, const Survey& survey) const;
  void check_first_platform(const Survey& survey, const ProbeOptions& options) const;
  void check_bystanders(const Survey& survey, const ProbeOptions& options) const;

  const Site& site_;
  const Generation& from_;
  const Generation& target_;
  bool may_come_first_;
  Reporter& reporter_;
  // In the prefix if that has room, because kernels are libraries and /tmp may be mounted noexec.
  std::optional<TempFolder> scratch_;
  std::vector<Component> arriving_;
  std::vector<Component> arriving_kits_;
  std::vector<WorkingDevice> bystanders_;
  // Empty if no other runtime stays registered.
  std::vector<PlatformOrder> orders_before_;
};

}  // namespace clb
