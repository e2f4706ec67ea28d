// Checks that all work-items of a group, or of a sub-group, pass the same barriers and collectives in the
// same order. The kernel's end counts as one more.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace clbootstrap::sanitizer {

class Meetings {
 public:
  struct Arrival {
    uint32_t site, item;
  };
  struct Outcome {
    bool is_first;
    // The first to get this far, if it went somewhere else.
    std::optional<Arrival> other;
  };

  // Each `company` work-items in a row must agree.
  void begin_group(uint32_t items, uint32_t company) {
    company_ = company;
    passed_.assign(items, 0);
    companies_.resize((items + company - 1) / company);
    for (Company& each : companies_) {
      each.count = 0;
      each.has_parted = false;
    }
  }

  Outcome pass(uint32_t site, uint32_t item) {
    Company& company = companies_[item / company_];
    const uint64_t number = passed_[item]++;
    if (number == company.count) {
      if (company.latest.size() <= number % kRemembered) company.latest.emplace_back();
      company.latest[company.count++ % kRemembered] = {site, item};
      return {true, std::nullopt};
    }
    const Arrival first = company.latest[number % kRemembered];
    // After one mismatch, all that follow would be out of step.
    if (first.site == site || company.count - number > kRemembered || company.has_parted)
      return {false, std::nullopt};
    company.has_parted = true;
    return {false, first};
  }

 private:
  static constexpr uint64_t kRemembered = 1U << 16U;

  struct Company {
    std::vector<Arrival> latest;
    uint64_t count = 0;
    bool has_parted = false;
  };

  uint32_t company_ = 1;
  std::vector<uint64_t> passed_;
  std::vector<Company> companies_;
};

}  // namespace clbootstrap::sanitizer
