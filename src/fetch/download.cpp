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

constexpr std::chrono::seconds kMaxRequestedPause{60};

// libcurl knows only where its build machine kept the CA certificates, and does not read SSL_CERT_FILE.
std::optional<std::string> certificate_authorities() {
  if (auto named = variable("SSL_CERT_FILE")) return named;
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL
                           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",  // SUSE
                           "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  // A bundled libcurl must never use its default, which is in the folder where it was unpacked at build time.
  // Here any user may own that path.
  return kCarriesLibraries ? std::optional<std::string>("/etc/ssl/certs/ca-certificates.crt") : std::nullopt;
}

class Url {
 public:
  explicit Url(const std::string& text)
      : valid_(curl_url_set(parsed_.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) ==
               CURLUE_OK) {}

  bool valid() const { return valid_; }
  // Null removes the part.
  void set(CURLUPart part, const char* value) { curl_url_set(parsed_.get(), part, value, 0); }

  std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(parsed_.get(), part, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return owned ? owned.get() : "";
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> parsed_{curl_url(), curl_url_cleanup};
  bool valid_;
};

// One request, and its redirects.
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
    if (const auto authorities = certificate_authorities()) {
      set(CURLOPT_CAINFO, authorities->c_str());
      if (kCarriesLibraries) set(CURLOPT_CAPATH, nullptr);
    }
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &Transfer::on_header);
    set(CURLOPT_HEADERDATA, this);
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

  bool too_large() const {
    return overflowed_ || result_ == CURLE_FILESIZE_EXCEEDED;
  }

  // Returns the value of the Retry-After header, or zero without one.
  std::chrono::seconds requested_pause() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::max<curl_off_t>(seconds, 0));
  }

  bool is_transient() const {
    if (result_ == CURLE_HTTP_RETURNED_ERROR) return status_ == 408 || status_ == 429 || status_ >= 500;
    return has(std::array{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_CONNECT,
                          CURLE_PARTIAL_FILE, CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING, CURLE_RECV_ERROR,
                          CURLE_SEND_ERROR, CURLE_HTTP2_STREAM},
               result_);
  }

  std::string reason() const {
    if (result_ == CURLE_HTTP_RETURNED_ERROR) return fmt::format("the server answered {}", status_);
    if (too_large()) return "it is over the limit of " + human_size(limits_.bytes);
    if (downgraded_) return "the server redirects from HTTPS to HTTP, which is never followed";
    // libcurl quotes a malformed proxy's address whole, with its password.
    const std::string detail = message_.data();
    const std::string said = detail.empty() || contains(detail, "@") ? curl_easy_strerror(result_) : detail;
    if (result_ == CURLE_SSL_CACERT_BADFILE)
      return said + "; install the package ca-certificates, or name a file of them in SSL_CERT_FILE";
    if (result_ == CURLE_PEER_FAILED_VERIFICATION)
      return said + "; for a private authority, name its certificate in SSL_CERT_FILE";
    if (result_ == CURLE_OPERATION_TIMEDOUT)
      return fmt::format("the server sent nothing for {} s", limits_.stall.count());
    return result_ == CURLE_PARTIAL_FILE ? "the download was cut short: " + said : said;
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* self) {
    try {
      self->overflowed_ = self->file_.size() + count > self->limits_.bytes;
      if (self->overflowed_) return 0;
      self->file_.write({bytes, count});
      return count;
    } catch (const Error&) {
      self->write_failure_ = std::current_exception();
      return 0;
    }
  }

  // This refuses a redirect from HTTPS to HTTP. libcurl's allowed protocols are set once, from the first URL,
  // so they would let a chain of http, https, http through.
  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* self) {
    const Strings fields = split(lowercase({bytes, count}), ':');
    if (fields.size() < 3 || fields[0] != "location" || trim(fields[1]) != "http") return count;
    const char* current = nullptr;
    curl_easy_getinfo(self->curl_.get(), CURLINFO_EFFECTIVE_URL, &current);
    curl_easy_getinfo(self->curl_.get(), CURLINFO_RESPONSE_CODE, &self->status_);
    self->downgraded_ =
        self->status_ / 100 == 3 && current != nullptr && lowercase(current).starts_with("https:");
    return self->downgraded_ ? 0 : count;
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
  bool overflowed_ = false;
  bool downgraded_ = false;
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
  if (const Url parsed(url);
      !parsed.valid() || !has(Strings{"http", "https", "file"}, parsed.get(CURLUPART_SCHEME))) {
    throw Error(
        "a URL must start with https://, http:// or file://, and have %20 for a space; in a password, "
        "write %2F for /, %3F for ? and %23 for #");
  }
  const Descriptor output(file, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  auto pause = limits.first_pause;
  for (int attempt = 1;; ++attempt) {
    Transfer transfer(url, output, reporter, limits);
    if (transfer.perform()) return output.sync();
    if ((transfer.cannot_resume() || transfer.too_large()) && ftruncate(output.number(), 0) != 0)
      throw_errno("write", file);
    if (transfer.cannot_resume()) {
      --attempt;  // the next request is a different one
      continue;
    }
    if (!transfer.is_transient() || attempt >= limits.attempts) {
      throw Error("{}{}", transfer.reason(), attempt > 1 ? fmt::format(" (tried {} times)", attempt) : "");
    }
    const std::chrono::seconds requested = transfer.requested_pause();
    if (requested > kMaxRequestedPause)
      throw Error("{}, and asks for a pause of {} s", transfer.reason(), requested.count());
    reporter.note(fmt::format("Trying again{}: {}",
                              requested > pause ? fmt::format(" in {} s", requested.count()) : "",
                              transfer.reason()));
    pause_before_retry(std::max<std::chrono::milliseconds>(pause, requested));
    pause *= 2;
  }
}

std::string without_credentials(const std::string& url) {
  Url parsed(url);
  if (!parsed.valid()) return "(a malformed URL)";
  for (const auto part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT})
    parsed.set(part, nullptr);
  return parsed.get(CURLUPART_URL);
}

std::string url_in_folder(const std::string& folder_url, const std::string& name) {
  Url parsed(folder_url);
  if (!parsed.valid()) return folder_url;
  const std::string path = parsed.get(CURLUPART_PATH);
  parsed.set(CURLUPART_PATH, (path + (path.ends_with('/') ? "" : "/") + name).c_str());
  return parsed.get(CURLUPART_URL);
}

}  // namespace clb
