// The kernels that a switch has to pass.
#pragma once

#include "base/reporter.hpp"
#include "os/temp_folder.hpp"
#include "plan/switch.hpp"
#include "verify/platform_order.hpp"

namespace clb {

// Returns the component's platform among those listed, or null.
const Platform* platform_of(const Component& component, const InstallLayout& layout,
                            const Enumeration& enumeration);
bool has_our_compiler(const Component& component, const InstallLayout& layout);

class Proof {
 public:
  Proof(const InstallLayout& layout, const Generation& from, const Switch& transition, Reporter& reporter);

  // Before anything is registered, each new build must compute a right answer on its own. This also notes
  // which devices of other runtimes work.
  void before_switch();
  // Checks what programs will see: the new runtimes work, so does every device that did before, and another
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
  const Platform& prove(const Component& component, const ProbeOptions& options,
                        const Enumeration& enumeration, const char* setting) const;
  // A wrong answer stops the install of a build with our kernel compiler. For any other build it is a
  // warning.
  void prove_known_answers(const Component& component, const ProbeOptions& options,
                           const Platform& platform) const;
  void refuse_damaged(const Component& component) const;
  void prove_in_private(const Component& component) const;
  void prove_loader(const Component& loader) const;
  void prove_with_sdk_loader() const;
  void note_working_devices();
  void refuse_displacement(const OrderChange& change, const Enumeration& enumeration) const;
  void check_first_platform(const Enumeration& enumeration, const ProbeOptions& options) const;
  void check_other_devices(const Enumeration& enumeration, const ProbeOptions& options) const;

  const InstallLayout& layout_;
  const Generation& from_;
  const Generation& target_;
  bool may_come_first_;
  Reporter& reporter_;
  // It is in the prefix if that has room, because kernels are libraries and /tmp may be mounted noexec.
  std::optional<TempFolder> scratch_;
  std::vector<Component> new_runtimes_;
  std::vector<Component> new_kits_;
  std::vector<WorkingDevice> other_devices_;
  // It is empty if no other runtime stays registered.
  std::vector<PlatformOrder> orders_before_;
};

}  // namespace clb
