// Checks that all work-items of a group, or of a sub-group, pass the same barriers and collectives in the
// same order. The kernel's end counts as one more.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace clbootstrap::sanitizer {

class BarrierChecker {
 public:
  struct Arrival {
    uint32_t site, item;
  };
  struct Outcome {
    bool is_first;
    // On a mismatch, the first work-item that got this far, and the different site that it reached.
    std::optional<Arrival> other;
  };

  // Each run of `scope` consecutive work-items must pass the same barriers.
  void begin_group(uint32_t items, uint32_t scope) {
    scope_size_ = scope;
    passed_.assign(items, 0);
    scopes_.resize((items + scope - 1) / scope);
    for (Scope& each : scopes_) {
      each.count = 0;
      each.has_diverged = false;
    }
  }

  Outcome pass(uint32_t site, uint32_t item) {
    Scope& scope = scopes_[item / scope_size_];
    const uint64_t number = passed_[item]++;
    if (number == scope.count) {
      if (scope.latest.size() <= number % kHistoryLength) scope.latest.emplace_back();
      scope.latest[scope.count++ % kHistoryLength] = {site, item};
      return {true, std::nullopt};
    }
    const Arrival first = scope.latest[number % kHistoryLength];
    // After one mismatch, all that follow would be out of step.
    if (first.site == site || scope.count - number > kHistoryLength || scope.has_diverged)
      return {false, std::nullopt};
    scope.has_diverged = true;
    return {false, first};
  }

 private:
  static constexpr uint64_t kHistoryLength = 1U << 16U;

  struct Scope {
    std::vector<Arrival> latest;
    uint64_t count = 0;
    bool has_diverged = false;
  };

  uint32_t scope_size_ = 1;
  std::vector<uint64_t> passed_;
  std::vector<Scope> scopes_;
};

}  // namespace clbootstrap::sanitizer
