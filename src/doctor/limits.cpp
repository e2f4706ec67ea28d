#include <sys/resource.h>

#include <thread>

#include "doctor/checks.hpp"

namespace clb {
namespace {

struct Limit {
  decltype(RLIMIT_AS) resource;
  // These are the limit's options in ulimit and in prlimit.
  const char* ulimit_option;
  const char* prlimit_option;
  const char* what;
  // The unit in which ulimit counts.
  rlim_t unit;
  // A limit of at least this much affects no runtime.
  rlim_t ample;
};

constexpr rlim_t kAmpleMemory = rlim_t{64} << 30U;
constexpr std::array kLimits{Limit{RLIMIT_AS, "-v", "--as", "address space", 1024, kAmpleMemory},
                             Limit{RLIMIT_DATA, "-d", "--data", "memory", 1024, kAmpleMemory},
                             Limit{RLIMIT_NPROC, "-u", "--nproc", "threads", 1, 1024}};

// Raises the limit for this process, and returns the command that does the same in the user's shell. Returns
// an empty text if we may not raise it.
std::string lift(const Limit& limit, const rlimit& now) {
  const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
  if (setrlimit(limit.resource, &none) == 0)
    return fmt::format("prlimit --pid $$ {}=unlimited", limit.prlimit_option);
  const rlimit most{now.rlim_max, now.rlim_max};
  if (now.rlim_cur == now.rlim_max || setrlimit(limit.resource, &most) != 0) return "";
  return fmt::format("prlimit --pid $$ {}={}", limit.prlimit_option, now.rlim_max);
}

// Halves the number of threads until the driver works, and returns that number.
std::optional<std::string> fewer_threads(const CheckContext& context, const Driver& driver,
                                         const Experiment& works) {
  if (driver.kind == nullptr || driver.kind->threads.empty()) return std::nullopt;
  for (unsigned count = std::thread::hardware_concurrency() / 2; count > 0; count /= 2) {
    ProbeOptions options = context.options();
    options.environment[driver.kind->threads] = std::to_string(count);
    if (works(options)) return std::to_string(count);
  }
  return std::nullopt;
}

bool looks_out_of_resources(const ProbeFailure& failure) {
  const std::string said = lowercase(failure.message + failure.log);
  return failure.signal != 0 ||
         std::ranges::any_of(Strings{"memory", "alloc", "thread", "failed to map", "resource"},
                             [&](const auto& word) { return contains(said, word); });
}

}  // namespace

bool check_limits(CheckContext& context, const Driver& driver, const Experiment& works,
                  const ProbeFailure& failure) {
  for (const auto& limit : kLimits) {
    rlimit now{};
    if (getrlimit(limit.resource, &now) != 0 || now.rlim_cur >= limit.ample) continue;
    const std::string setting = fmt::format("ulimit {} {}", limit.ulimit_option, now.rlim_cur / limit.unit);
    Finding finding{"limit-too-low",
                    Severity::error,
                    fmt::format("ulimit {}", limit.ulimit_option),
                    fmt::format("`{}` leaves {} too little {}: it fails {}.", setting, driver.label(),
                                limit.what, failure.text()),
                    lift(limit, now),
                    failure.log};
    if (!finding.fix.empty() && !works(context.options())) {
      setrlimit(limit.resource, &now);
      continue;
    }
    if (finding.fix.empty()) {
      if (const auto count = fewer_threads(context, driver, works)) {
        context.environment[driver.kind->threads] = *count;
        finding.message += " Only root can raise the limit, but it works with fewer threads.";
        finding.fix = fmt::format("export {}={}", driver.kind->threads, *count);
      } else if (looks_out_of_resources(failure)) {
        finding.message = fmt::format(
            "{} fails {}. The likely cause is `{}`. Only root can raise it; a job's or a container's is set "
            "where that is started.",
            driver.label(), failure.text(), setting);
        finding.fix = fmt::format("sudo prlimit --pid $$ {}=unlimited", limit.prlimit_option);
      } else {
        continue;
      }
    }
    if (!context.blames(finding.culprit)) context.report(finding);
    return true;
  }
  return false;
}

}  // namespace clb
