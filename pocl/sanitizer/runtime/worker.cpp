// The runtime functions that an instrumented kernel calls. Each worker thread has its own state.
#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>

#include "../../compiler/tools.h"
#include "barrier_checker.hpp"
#include "messages.hpp"

namespace clbootstrap::sanitizer {

class Worker : public Context {
 public:
  explicit Worker(Launch& launch)
      : Context{nullptr,
                call<&Worker::on_bad_access>,
                call<&Worker::on_access>,
                call<&Worker::on_copy>,
                call<&Worker::on_uninitialised>,
                call<&Worker::on_after_barrier>,
                call<&Worker::on_fence>,
                call<&Worker::on_local_address>,
                call<&Worker::on_look_up>},
        launch_(launch),
        checks_(clbootstrap_tools()->checks),
        kinds_(launch.description.kinds.data()),
        races_(launch.order),
        own_(launch.memory.begin(), launch.memory.end()) {
    for (Memory& memory : own_) {
      if (memory.state == Memory::kLocal) add_local_storage(memory);
      memory_.push_back(&memory);
      objects_.push_back(memory.object);
    }
    objects = objects_.data();
    has_barriers_ = std::find(launch.description.kinds.begin(), launch.description.kinds.end(),
                              SiteKind::kEnd) != launch.description.kinds.end();
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { launch_.add(findings_); }

  void begin_group(size_t linear_id) {
    const auto size = launch_.size_of_group(launch_.group_id(linear_id));
    const auto items = static_cast<uint32_t>(size[0] * size[1] * size[2]);
    races_.begin_group(linear_id, items);
    for (auto& shadow : local_shadows_) std::fill(shadow.begin(), shadow.end(), UINT8_MAX);
    if (!has_barriers_) return;
    group_barriers_.begin_group(items, items);
    sub_group_barriers_.begin_group(items, launch_.order.sub_group_size);
  }

 private:
  template <auto kMember, typename... Arguments>
  static auto call(Context* context, Arguments... arguments)
      -> decltype((std::declval<Worker>().*kMember)(arguments...)) {
    return (static_cast<Worker*>(context)->*kMember)(arguments...);
  }

  void add_local_storage(Memory& memory) {
    locals_.push_back(&memory);
    if ((checks_ & CLB_CHECK_UNINITIALISED) != 0)
      memory.object.shadow = local_shadows_.emplace_back(memory.object.size).data();
    if ((checks_ & CLB_CHECK_RACES) == 0) return;
    memory.cells = local_cells_.emplace_back(memory.object.size / kCellBytes + 1).data();
    memory.object.checks_races = 1;
  }

  // `describe` gives the first line, and is called only for the first finding at these sites.
  template <typename Describe>
  void found(unsigned check, const Memory* memory, Accessor side, std::optional<Accessor> other,
             const char* role, Describe describe) {
    if ((checks_ & check) == 0) return;
    const auto [first, second] = std::minmax({side.site, other ? other->site : side.site});
    const auto [entry, is_new] = findings_.try_emplace({first, second, check});
    Finding& finding = entry->second;
    if (is_new) {
      const char* name = check == CLB_CHECK_MEMORY     ? "memory"
                         : check == CLB_CHECK_RACES    ? "races"
                         : check == CLB_CHECK_BARRIERS ? "barriers"
                                                       : "uninitialised";
      finding = {name,
                 describe(),
                 launch_.kernel,
                 memory != nullptr ? memory->name : "",
                 launch_.side_of(side),
                 std::nullopt,
                 0};
      if (other) finding.other.emplace(launch_.side_of(*other)).role = role;
    }
    // A loop that runs off an array may never end, now that it reads zeros.
    constexpr uint64_t kReportAtOnce = 20'000'000;
    if (++finding.count < kReportAtOnce) return;
    report(finding);
    findings_.erase(entry);
  }

  void on_bad_access(uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size) {
    found(CLB_CHECK_MEMORY, memory_[object], {site, item, races_.group()}, std::nullopt, "",
          [&] { return bad_access_message(*memory_[object], kinds_[site], offset, size); });
  }

  void on_uninitialised(uint32_t site, uint32_t item, uint32_t object) {
    found(CLB_CHECK_UNINITIALISED, memory_[object], {site, item, races_.group()}, std::nullopt, "",
          [&] { return uninitialised_message(*memory_[object], kinds_[site]); });
  }

  __attribute__((noinline, cold)) void on_race(const Memory& memory, Accessor side, Accessor other,
                                               uint64_t offset) {
    if (other.site == kUnknownSite) other.site = UINT32_MAX;
    const std::string role =
        "against the " + (other.site != UINT32_MAX ? access_named(kinds_[other.site]) : "access") + " by";
    found(CLB_CHECK_RACES, &memory, side, other, role.c_str(), [&] {
      return race_message(memory, kinds_[side.site], offset - memory.cell_offset, side.group != other.group);
    });
  }

  void on_access(uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size,
                 uint32_t value) {
    const Memory& memory = *memory_[object];
    if (memory.object.is_global != 0 || kinds_[site] != SiteKind::kRead ||
        !races_.note_repeated_local_read(memory.cells, offset, size, site, item))
      look_for_races(site, item, object, offset, size, value);
  }

  // This is not inlined, so that the fast path saves no registers.
  __attribute__((noinline)) void look_for_races(uint32_t site, uint32_t item, uint32_t object,
                                                uint64_t offset, uint64_t size, uint32_t value) {
    const Memory& memory = *memory_[object];
    const SiteKind kind = kinds_[site];
    const auto report = [&](Accessor other, uint64_t at) {
      on_race(memory, {site, item, races_.group()}, other, at);
    };
    if (kind == SiteKind::kAtomicRead || kind >= SiteKind::kAtomicUpdate ||
        (kind == SiteKind::kVolatileRead && memory.object.is_global != 0))
      races_.note_acquire();
    if (memory.object.is_global != 0)
      races_.check_access<true>(memory.cells, memory.cell_offset + offset, size, kind, site, item, value,
                                report);
    else
      races_.check_access<false>(memory.cells, offset, size, kind, site, item, value, report);
  }

  void on_copy(uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gave its address
    const auto* bytes = reinterpret_cast<const uint8_t*>(memory_[object]->start + offset);
    on_access(site, item, object, offset, size,
              std::accumulate(bytes, bytes + size, 0U,
                              [](uint32_t hash, uint8_t byte) { return hash * 31 + byte; }));
  }

  void pass(BarrierChecker& checker, uint32_t site, uint32_t item, uint32_t fences,
            const uint32_t* sub_group) {
    const BarrierChecker::Outcome outcome = checker.pass(site, item);
    if (outcome.is_first && races_.note_barrier(fences, sub_group))
      for (auto& cells : local_cells_) std::fill(cells.begin(), cells.end(), ShadowCell{});
    if (!outcome.other) return;
    Accessor side{site, item, races_.group()};
    Accessor other{outcome.other->site, outcome.other->item, races_.group()};
    if (kinds_[side.site] == SiteKind::kEnd) std::swap(side, other);
    if (kinds_[side.site] == SiteKind::kEnd) return;
    found(CLB_CHECK_BARRIERS, nullptr, side, other,
          kinds_[other.site] == SiteKind::kEnd ? "but not by this one, which ends:"
                                               : "but not by this one, which waits elsewhere:",
          [&] { return divergent_barrier_message(kinds_[side.site]); });
  }

  void on_after_barrier(uint32_t site, uint32_t item, uint32_t fences) {
    const SiteKind kind = kinds_[site];
    const uint32_t sub_group = item / launch_.order.sub_group_size;
    if (kind < SiteKind::kSubGroupBarrier || kind == SiteKind::kEnd)
      pass(group_barriers_, site, item, fences, nullptr);
    if (kind >= SiteKind::kSubGroupBarrier) pass(sub_group_barriers_, site, item, fences, &sub_group);
  }

  void on_fence() { races_.note_fence(); }
  void on_local_address(uint32_t object, uint64_t address) { memory_[object]->start = address; }

  Object* on_look_up(uint64_t address) {
    const auto reaches = [&](const Memory* memory) {
      return memory->start != 0 && address - memory->start <= memory->object.size;
    };
    // The driver leaves a gap after each local object, so a pointer to its end is unambiguous.
    if (const auto local = std::find_if(locals_.begin(), locals_.end(), reaches); local != locals_.end()) {
      (*local)->object.offset = -(*local)->start;
      return &(*local)->object;
    }
    const auto known = looked_up_.upper_bound(address);
    if (known != looked_up_.end() && address >= known->second.first) return &known->second.second->object;
    Memory& found = keep(launch_.memory_at(address));
    if (looked_up_.size() > 4096) looked_up_.clear();
    if (found.allocation != nullptr && address > found.start && address < found.start + found.object.size)
      looked_up_[found.start + found.object.size] = {found.start + 1, &found};
    else
      looked_up_[address + 1] = {address, &found};
    return &found.object;
  }

  Memory& keep(Memory memory) {
    for (Memory* known : kept_)
      if (known->start == memory.start && known->state == memory.state &&
          known->allocation == memory.allocation)
        return *known;
    memory.object.number = memory_.size();
    memory_.push_back(&own_.emplace_back(std::move(memory)));
    return *kept_.emplace_back(memory_.back());
  }

  Launch& launch_;
  const unsigned checks_;
  const SiteKind* const kinds_;
  RaceFinder races_;
  bool has_barriers_ = false;
  BarrierChecker group_barriers_, sub_group_barriers_;
  std::deque<Memory> own_;
  // This is indexed by Object::number.
  std::vector<Memory*> memory_;
  std::vector<Object> objects_;
  std::vector<Memory*> locals_, kept_;
  std::deque<std::vector<uint8_t>> local_shadows_;
  std::deque<std::vector<ShadowCell>> local_cells_;
  // A cache of look-ups. It maps the end of an address range to its start and its memory.
  std::map<uint64_t, std::pair<uint64_t, Memory*>> looked_up_;
  Findings findings_;
};

}  // namespace clbootstrap::sanitizer

clb_checked_worker* clb_begin_checked_worker(clb_checked_launch* launch) {
  clbootstrap::sanitizer::Context* context = new clbootstrap::sanitizer::Worker(*launch);
  return reinterpret_cast<clb_checked_worker*>(context);
}

void clb_begin_checked_group(clb_checked_worker* worker, size_t linear_id) {
  reinterpret_cast<clbootstrap::sanitizer::Worker*>(worker)->begin_group(linear_id);
}

void clb_end_checked_worker(clb_checked_worker* worker) {
  delete reinterpret_cast<clbootstrap::sanitizer::Worker*>(worker);
}
