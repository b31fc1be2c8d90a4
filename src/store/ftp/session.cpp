#include "store/ftp/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace landfall::ftp {
namespace {

/// A line break in a name would end its command and start another.
std::string one_line(std::string text) {
  if (text.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos) return text;
  throw Error(Fault::bad_file, "ftp.bad_name", "FTP cannot carry a name that holds a line break.", "Rename it.");
}

constexpr std::array<std::string_view, 4> transfer_verbs{"RETR", "STOR", "MLSD", "LIST"};

}  // namespace

Error Reply::refusal(std::string_view action) const {
  const std::string cause = fmt::format("The server would not {} it: {} {}.", action, code, excerpt(text, 200));
  if (code == 452 || code == 552 || (code == 451 && verb == "STOR")) {
    return {Fault::fatal, "ftp.disk_full", cause, "Its disk or this account's quota may be full. Make room there."};
  }
  if (code < 500) return {Fault::transient, "ftp.failed", cause, "Run again later."};
  return {Fault::bad_file, "ftp.refused", cause, "Check the path, and what the server allows this account."};
}

void Session::start_afresh() {
  curl_.emplace(settings_.ca_file);
  in_step_ = true;
  logged_in_ = false;
  const long seconds = std::max<long>(1, std::chrono::ceil<std::chrono::seconds>(settings_.timeout).count());
  for (const auto option : {CURLOPT_CONNECTTIMEOUT, CURLOPT_SERVER_RESPONSE_TIMEOUT, CURLOPT_LOW_SPEED_TIME}) {
    curl_->set(option, seconds);
  }
  curl_->set(CURLOPT_PROXY, "");
  if (!settings_.user.empty()) {
    curl_->set(CURLOPT_USERNAME, settings_.user);
    curl_->set(CURLOPT_PASSWORD, settings_.password);
  }
  if (!settings_.tls.empty()) curl_->set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
  curl_->set(CURLOPT_FTPSSLAUTH, static_cast<long>(CURLFTPAUTH_TLS));
  if (settings_.max_tls_version == "1.2")
    curl_->set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_MAX_TLSv1_2));
  curl_->set(CURLOPT_FTP_USE_EPSV, settings_.epsv ? 1L : 0L);
  curl_->set(CURLOPT_FTP_SKIP_PASV_IP, 1L);  // Behind NAT, a server names an address that cannot be reached.
  curl_->set(CURLOPT_MAXCONNECTS, 1L);
  curl_->set(CURLOPT_BUFFERSIZE, 512L << 10);
  curl_->set(CURLOPT_UPLOAD_BUFFERSIZE, 512L << 10);

  // Only the trace tells which command each reply answers.
  curl_->set(CURLOPT_VERBOSE, 1L);
  curl_->set(
      CURLOPT_DEBUGFUNCTION, +[](CURL*, curl_infotype kind, char* data, std::size_t size, void* self) {
        static_cast<Session*>(self)->overhear(kind, {data, size});
        return 0;
      });
  curl_->set(
      CURLOPT_WRITEFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) -> std::size_t {
        auto& session = *static_cast<Session*>(self);
        try {
          if (session.sink_ != nullptr) (*session.sink_)({data, size});
          return size;
        } catch (...) {
          session.thrown_ = std::current_exception();
          return CURL_WRITEFUNC_ERROR;
        }
      });
  curl_->set(
      CURLOPT_READFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) -> std::size_t {
        auto& session = *static_cast<Session*>(self);
        try {
          return (*session.source_)({data, size});
        } catch (...) {
          session.thrown_ = std::current_exception();
          return CURL_READFUNC_ABORT;
        }
      });
  for (const auto option : {CURLOPT_DEBUGDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA}) curl_->set(option, this);
}

void Session::overhear(curl_infotype kind, std::string_view line) {
  if (kind == CURLINFO_HEADER_OUT) {
    replies_.push_back({.verb = std::string(line.substr(0, line.find_first_of(" \r")))});
  } else if (kind == CURLINFO_HEADER_IN && line.size() > 3 && line[3] != '-') {
    const auto code = parse_unsigned(line.substr(0, 3));
    if (!code) return;
    if (replies_.empty()) replies_.emplace_back();
    Reply& reply = replies_.back();
    reply.code = *code;
    reply.text = trim(line.substr(4));
    if (reply.verb == "USER" || reply.verb == "PASS") logged_in_ = *code / 100 == 2;
    if (reply.verb == "PWD") logged_in_ = true;
  }
}

void Session::prepare(std::string_view path) {
  turned_away_ = false;
  if (!in_step_) start_afresh();
  // A URL's path counts from the login's folder, unless it starts with an escaped slash.
  curl_->set(CURLOPT_URL, fmt::format("{}://{}/%2F{}", settings_.tls == "implicit" ? "ftps" : "ftp", settings_.server(),
                                      percent_encode(one_line(std::string(path)).substr(1), "/")));
  curl_->set(CURLOPT_FTP_FILEMETHOD, static_cast<long>(CURLFTPMETHOD_NOCWD));
  for (const auto option : {CURLOPT_NOBODY, CURLOPT_UPLOAD, CURLOPT_IGNORE_CONTENT_LENGTH}) curl_->set(option, 0L);
  for (const auto option : {CURLOPT_QUOTE, CURLOPT_POSTQUOTE, CURLOPT_CUSTOMREQUEST}) curl_->set(option, nullptr);
  curl_->set(CURLOPT_RESUME_FROM_LARGE, curl_off_t{0});
  sink_ = nullptr;
}

std::optional<Reply> Session::perform() {
  replies_.clear();
  const CURLcode code = curl_easy_perform(curl_->get());
  in_step_ = code == CURLE_OK;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
  std::erase_if(replies_, [](const Reply& reply) { return reply.verb == "QUIT" || reply.verb == "ABOR"; });
  if (code == CURLE_OK) return std::nullopt;
  Reply last = replies_.empty() ? Reply() : replies_.back();
  turned_away_ = !logged_in_ || last.verb.empty() || last.verb == "AUTH";
  if (turned_away_) throw failure_to_log_in(code);
  // A server that refuses a transfer breaks its TLS handshake. libcurl then leaves the refusal unread, or takes it
  // for the answer to a PASV that it sends next.
  const auto transfer = std::ranges::find_if(replies_, [](const Reply& reply) {
    return reply.code == 0 && std::ranges::contains(transfer_verbs, reply.verb);
  });
  if (!settings_.tls.empty() && transfer != replies_.end() && code != CURLE_OPERATION_TIMEDOUT) {
    return last.code >= 400 ? Reply{transfer->verb, last.code, last.text}
                            : Reply{transfer->verb, 425, "The data connection broke off."};
  }
  in_step_ = last.code >= 400 && transfer == replies_.end();
  if (last.code >= 400) return last;
  throw curl_->error(code, settings_.server());
}

Error Session::failure_to_log_in(CURLcode code) const {
  Reply last = replies_.empty() ? Reply() : replies_.back();
  const std::string said = fmt::format("{} {}", last.code, excerpt(last.text, 200));
  if (code == CURLE_USE_SSL_FAILED) {
    return {Fault::fatal, "ftp.no_tls", fmt::format("{} does not offer TLS: {}.", settings_.server(), said),
            "Ask the server's owner to turn it on. With type: ftp, the password and the files travel unprotected."};
  }
  if (last.code >= 500) {
    return {Fault::fatal, "ftp.login", fmt::format("{} rejected the login: {}.", settings_.server(), said),
            "Check the connection's user and password, and whether the server asks for type: ftps."};
  }
  if (last.code < 400) return curl_->error(code, settings_.server());
  return {Fault::transient, "ftp.busy", fmt::format("{} turned the connection away: {}.", settings_.server(), said),
          "Run again later, or lower max_connections."};
}

std::vector<Reply> Session::commands(const std::vector<std::string>& lines) {
  prepare("/");
  CurlList quoted;
  for (const std::string& line : lines) quoted.add("*" + one_line(line));  // The star lets it fail.
  curl_->set(CURLOPT_NOBODY, 1L);
  curl_->set(CURLOPT_QUOTE, quoted.get());
  if (const auto refused = perform()) throw refused->refusal("look at");
  // A login may have come first.
  return {replies_.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), replies_.size())), replies_.end()};
}

std::string Session::home() {
  commands({"NOOP"});
  const char* path = nullptr;
  curl_easy_getinfo(curl_->get(), CURLINFO_FTP_ENTRY_PATH, &path);
  return path != nullptr && path[0] == '/' ? path : "/";
}

Reply Session::list(const std::string& folder, const char* command, std::string& text) {
  // Entering the folder tells a missing one from an empty one, and keeps its name from being read as a pattern.
  // libcurl skips that when it believes that it is there already, which other commands may have made untrue.
  prepare(folder.ends_with('/') ? folder : folder + '/');
  curl_->set(CURLOPT_FTP_FILEMETHOD, static_cast<long>(CURLFTPMETHOD_SINGLECWD));
  CurlList enter;
  enter.add("CWD " + one_line(folder));
  curl_->set(CURLOPT_QUOTE, enter.get());
  curl_->set(CURLOPT_CUSTOMREQUEST, command);
  text.clear();
  const Sink sink = [&](std::string_view bytes) { text += bytes; };
  sink_ = &sink;
  if (auto refused = perform()) return *refused;
  return replies_.back();
}

Reply Session::retrieve(const std::string& path, std::uint64_t offset, const Sink& sink) {
  prepare(path);
  CurlList after;
  after.add("*SIZE " + path);
  after.add("*MDTM " + path);
  curl_->set(CURLOPT_POSTQUOTE, after.get());
  curl_->set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(offset));
  // The size is asked for afterwards, so need not be before as well. libcurl resumes only with it.
  curl_->set(CURLOPT_IGNORE_CONTENT_LENGTH, offset == 0 ? 1L : 0L);
  const Sink counting = [&](std::string_view bytes) {
    offset += bytes.size();
    sink(bytes);
  };
  sink_ = &counting;
  if (auto refused = perform()) return *refused;
  // Some servers send only as many bytes as the file had when they opened it.
  const Reply& size = replies_.at(replies_.size() - 2);
  return parse_unsigned(size.text) == offset ? replies_.back() : size;
}

Reply Session::store(const std::string& path, const Source& source) {
  prepare(path);
  curl_->set(CURLOPT_UPLOAD, 1L);
  source_ = &source;
  if (auto refused = perform()) return *refused;
  return replies_.back();
}

}  // namespace landfall::ftp
