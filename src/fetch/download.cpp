#include "fetch/download.hpp"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "build_settings.hpp"
#include "os/descriptor.hpp"
#include "os/environment.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

// One request.
class Transfer {
 public:
  Transfer(const std::string& url, const Descriptor& file, Reporter& reporter, const DownloadLimits& limits)
      : file_(file), reporter_(reporter), limits_(limits), offset_(file.size()) {
    if (!curl_) throw Error("libcurl cannot start");
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, fmt::format("clbootstrap/{}", kToolVersion).c_str());
    const bool secure = lowercase(url).starts_with("https:");
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    set(CURLOPT_PROTOCOLS_STR, "http,https,file");
    set(CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
#else  // RHEL 9
    set(CURLOPT_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS | CURLPROTO_FILE});
    set(CURLOPT_REDIR_PROTOCOLS, long{secure ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(limits.stall.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(limits.stall.count()));
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(limits.bytes));
    set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(offset_));
    // Only the curl program reads this, not the library.
    if (const auto authorities = variable("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities->c_str());
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_progress);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  bool perform() {
    result_ = curl_easy_perform(curl_.get());
    throw_if_interrupted();
    if (write_failure_) std::rethrow_exception(write_failure_);
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status_);
    return result_ == CURLE_OK && !cannot_resume();
  }

  bool cannot_resume() const {
    return offset_ > 0 &&
           (result_ == CURLE_RANGE_ERROR || result_ == CURLE_BAD_DOWNLOAD_RESUME || status_ == 416);
  }

  bool may_pass() const {
    if (result_ == CURLE_HTTP_RETURNED_ERROR) return status_ == 408 || status_ == 429 || status_ >= 500;
    return has(std::array{CURLE_COULDNT_CONNECT, CURLE_PARTIAL_FILE, CURLE_OPERATION_TIMEDOUT,
                          CURLE_GOT_NOTHING, CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_HTTP2_STREAM},
               result_);
  }

  std::string reason() const {
    if (result_ == CURLE_HTTP_RETURNED_ERROR) return fmt::format("the server answered {}", status_);
    if (result_ == CURLE_FILESIZE_EXCEEDED) return "it is over the limit of " + human_size(limits_.bytes);
    const std::string said = message_[0] != '\0' ? message_.data() : curl_easy_strerror(result_);
    return result_ == CURLE_PARTIAL_FILE ? "the download was cut short: " + said : said;
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* self) {
    try {
      if (self->file_.size() + count > self->limits_.bytes) {
        throw Error("the download is over the limit of {}", human_size(self->limits_.bytes));
      }
      self->file_.write({bytes, count});
      return count;
    } catch (const Error&) {
      self->write_failure_ = std::current_exception();
      return 0;
    }
  }

  static int on_progress(Transfer* self, curl_off_t total, curl_off_t done, curl_off_t, curl_off_t) {
    if (total > 0) {
      self->reporter_.progress(self->offset_ + static_cast<std::uint64_t>(done),
                               self->offset_ + static_cast<std::uint64_t>(total));
    }
    return pending_interrupt() != 0 ? 1 : 0;
  }

  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  const Descriptor& file_;
  Reporter& reporter_;
  const DownloadLimits& limits_;
  std::uint64_t offset_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::exception_ptr write_failure_;
  CURLcode result_ = CURLE_OK;
  long status_ = 0;
};

void pause_before_retry(std::chrono::milliseconds length) {
  const auto until = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < until) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace

void download(const std::string& url, const fs::path& file, Reporter& reporter,
              const DownloadLimits& limits) {
  const Descriptor output(file, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  auto pause = limits.first_pause;
  for (int attempt = 1;; ++attempt) {
    Transfer transfer(url, output, reporter, limits);
    if (transfer.perform()) return output.sync();
    if (transfer.cannot_resume()) {
      if (ftruncate(output.number(), 0) != 0) throw_errno("write", file);
      --attempt;  // the next request is a different one
      continue;
    }
    if (!transfer.may_pass() || attempt >= limits.attempts) {
      throw Error("{}{}", transfer.reason(), attempt > 1 ? fmt::format(" (tried {} times)", attempt) : "");
    }
    reporter.note(fmt::format("Trying again: {}", transfer.reason()));
    pause_before_retry(pause);
    pause *= 2;
  }
}

std::string without_credentials(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK) {
    for (const auto part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY})
      curl_url_set(parsed.get(), part, nullptr, 0);
    curl_url_get(parsed.get(), CURLUPART_URL, &text, 0);
  }
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return owned ? owned.get() : "(a malformed URL)";
}

}  // namespace clb
