#include "store/sftp/login.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/file.h"
#include "base/text.h"
#include "store/outcome.h"

namespace landfall::sftp {
namespace {

/// libssh expands % in the paths that it is given.
std::string literal_path(std::string_view path) { return fmt::format("{}", fmt::join(split(path, '%'), "%%")); }

/// One session on its way from nothing to logged in.
class Handshake {
 public:
  Handshake(const Settings& settings, ssh_session session, std::stop_token stop)
      : settings_(settings), session_(session), stop_(std::move(stop)) {}

  void connect(const char* host_key_types, bool only_ipv4) {
    configure(host_key_types, only_ipv4);
    ssh_set_blocking(session_, 0);
    if (finish(SSH_AGAIN, [&] { return ssh_connect(session_); }) != SSH_OK) {
      if (!std::string_view(ssh_get_error(session_)).contains("no match for method")) throw unreachable();
      throw Error(Fault::fatal, "sftp.no_common_algorithm",
                  fmt::format("{} offers no algorithm that is allowed here: {}.", settings_.server(), detail()),
                  "If it is an old server, set legacy_algorithms: true.");
    }
    const int socket = ssh_get_fd(session_);
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    // libssh leaves its socket blocking, where a server that stops reading would hold a write for ever.
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
  }

  /// Each secret is offered once, since servers lock accounts that fail repeatedly.
  void log_in(ssh_key key) {
    const bool has_password = !settings_.password.empty();
    int state = SSH_AUTH_DENIED;
    if (key != nullptr) {
      state = offer([&] { return ssh_userauth_publickey(session_, nullptr, key); });
    } else if (has_password) {
      state = offer([&] { return ssh_userauth_none(session_, nullptr); });
    } else {
      state = offer([&] { return ssh_userauth_publickey_auto(session_, nullptr, settings_.key_passphrase.c_str()); });
    }
    if (state != SSH_AUTH_SUCCESS && has_password) state = give_password();
    // A server that asks for both may want the key second.
    if (state == SSH_AUTH_PARTIAL && key != nullptr && accepts(SSH_AUTH_METHOD_PUBLICKEY)) {
      state = offer([&] { return ssh_userauth_publickey(session_, nullptr, key); });
    }
    if (state == SSH_AUTH_SUCCESS) return;

    std::vector<std::string_view> methods;
    if (accepts(SSH_AUTH_METHOD_PUBLICKEY)) methods.emplace_back("a key");
    if (accepts(SSH_AUTH_METHOD_PASSWORD | SSH_AUTH_METHOD_INTERACTIVE)) methods.emplace_back("a password");
    throw rejected(methods.empty() ? "" : fmt::format(" It asks for {}.", fmt::join(methods, " or ")));
  }

 private:
  void set(ssh_options_e option, const void* value) const {
    if (ssh_options_set(session_, option, value) == SSH_OK) return;
    throw Error(Fault::usage, "sftp.settings", fmt::format("The connection cannot be set up: {}.", detail()),
                "Check its host and user.");
  }

  void configure(const char* host_key_types, bool only_ipv4) const {
    const bool no = false;
    const int yes = 1;
    set(SSH_OPTIONS_HOST, settings_.host.c_str());
    set(SSH_OPTIONS_SSH_DIR, literal_path(expand_home("~/.ssh").string()).c_str());
    set(SSH_OPTIONS_KNOWNHOSTS, literal_path(settings_.known_hosts).c_str());
    set(SSH_OPTIONS_NODELAY, &yes);
    // Processors have instructions for AES-GCM, which makes it several times as fast as the default, ChaCha20.
    std::string ciphers =
        "aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr";
    if (settings_.legacy_algorithms) {
      ciphers += ",aes128-cbc,aes192-cbc,aes256-cbc,3des-cbc";
      set(SSH_OPTIONS_KEY_EXCHANGE,
          "+diffie-hellman-group14-sha1,diffie-hellman-group-exchange-sha1,diffie-hellman-group1-sha1");
      for (const auto option : {SSH_OPTIONS_HOSTKEYS, SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES}) set(option, "+ssh-rsa");
      for (const auto option : {SSH_OPTIONS_HMAC_C_S, SSH_OPTIONS_HMAC_S_C}) set(option, "+hmac-sha1");
    }
    for (const auto option : {SSH_OPTIONS_CIPHERS_C_S, SSH_OPTIONS_CIPHERS_S_C}) set(option, ciphers.c_str());
    if (const std::string& file = settings_.ssh_config; !file.empty()) {
      if (access(file.c_str(), R_OK) != 0 || ssh_options_parse_config(session_, file.c_str()) != SSH_OK) {
        throw Error(Fault::usage, "sftp.ssh_config", "This SSH configuration cannot be read.", "Check ssh_config.",
                    {.file = file});
      }
    }
    set(SSH_OPTIONS_PROCESS_CONFIG, &no);
    if (settings_.port != 0) set(SSH_OPTIONS_PORT, &settings_.port);
    if (!settings_.user.empty()) set(SSH_OPTIONS_USER, settings_.user.c_str());
    if (host_key_types != nullptr) set(SSH_OPTIONS_HOSTKEYS, host_key_types);
    const int ipv4 = SSH_ADDRESS_FAMILY_INET;
    if (only_ipv4) set(SSH_OPTIONS_ADDRESS_FAMILY, &ipv4);
  }

  /// Repeats a call for as long as it returns `again`.
  template <class Call>
  int finish(int again, const Call& call) const {
    const auto deadline = std::chrono::steady_clock::now() + settings_.timeout;
    while (true) {
      if (const int state = call(); state != again) return state;
      if (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline) {
        throw unreachable("no answer came in " + duration_text(settings_.timeout));
      }
      const bool writes = (ssh_get_poll_flags(session_) & SSH_WRITE_PENDING) != 0;
      pollfd socket{.fd = ssh_get_fd(session_), .events = static_cast<short>(POLLIN | (writes ? POLLOUT : 0))};
      poll(&socket, 1, 10);
    }
  }

  template <class Call>
  int offer(const Call& call) const {
    const int state = finish(SSH_AUTH_AGAIN, call);
    if (state != SSH_AUTH_ERROR) return state;
    if (std::string_view(ssh_get_error(session_)).contains("SSH_MSG_DISCONNECT")) throw rejected(" " + detail() + ".");
    throw unreachable();
  }

  bool accepts(unsigned methods) const { return (ssh_userauth_list(session_, nullptr) & methods) != 0; }

  int give_password() const {
    const char* password = settings_.password.c_str();
    if (accepts(SSH_AUTH_METHOD_PASSWORD)) {
      return offer([&] { return ssh_userauth_password(session_, nullptr, password); });
    }
    if (!accepts(SSH_AUTH_METHOD_INTERACTIVE)) return SSH_AUTH_DENIED;
    constexpr int most_rounds = 8;  // Rounds without a question carry only messages.
    bool given = false;
    for (int round = 0; round < most_rounds; ++round) {
      const int state = offer([&] { return ssh_userauth_kbdint(session_, nullptr, nullptr); });
      if (state != SSH_AUTH_INFO) return state;
      for (int prompt = 0; prompt < ssh_userauth_kbdint_getnprompts(session_); ++prompt) {
        if (std::exchange(given, true)) {
          const char* question = ssh_userauth_kbdint_getprompt(session_, prompt, nullptr);
          throw rejected(fmt::format(" After the password it asks {}.", excerpt(question != nullptr ? question : "")));
        }
        ssh_userauth_kbdint_setanswer(session_, prompt, password);
      }
    }
    return SSH_AUTH_DENIED;
  }

  std::string detail() const { return printable(trim(ssh_get_error(session_))); }

  Error unreachable(const std::string& why = "") const {
    return {Fault::transient, std::string(unreachable_code),
            fmt::format("Could not connect to {}: {}.", settings_.server(), why.empty() ? detail() : why),
            "Check host and port, and that this machine may reach them."};
  }

  Error rejected(std::string_view more) const {
    const std::string who = settings_.user.empty() ? "" : " of " + excerpt(settings_.user);
    return {Fault::fatal, "sftp.login", fmt::format("{} rejected the login{}.{}", settings_.server(), who, more),
            "Check the connection's user, and its password or key_file."};
  }

  const Settings& settings_;
  ssh_session session_;
  std::stop_token stop_;
};

Session reach(const Settings& settings, const char* host_key_types, const std::stop_token& stop) {
  // libssh tries only a name's first address, which may be an IPv6 one that the server does not listen on.
  for (bool only_ipv4 = false;; only_ipv4 = true) {
    Session session(ssh_new());
    if (!session) throw std::bad_alloc();
    const auto reached =
        outcome_of([&] { Handshake(settings, session.get(), stop).connect(host_key_types, only_ipv4); });
    if (reached) return session;
    const bool is_name =
        !settings.host.contains(':') && settings.host.find_first_not_of("0123456789.") != std::string::npos;
    const bool answered = ssh_get_serverbanner(session.get()) != nullptr;
    if (only_ipv4 || !is_name || answered || reached.error().fault != Fault::transient) value_or_throw(reached);
  }
}

std::string fingerprint_of(ssh_session session) {
  ssh_key key = nullptr;
  unsigned char* hash = nullptr;
  std::size_t size = 0;
  const bool hashed = ssh_get_server_publickey(session, &key) == SSH_OK &&
                      ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) == SSH_OK;
  const std::unique_ptr<char, void (*)(char*)> text(
      hashed ? ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size) : nullptr, ssh_string_free_char);
  ssh_clean_pubkey_hash(&hash);
  ssh_key_free(key);
  if (!text) throw std::bad_alloc();
  return text.get();
}

Error changed_host_key(const Settings& settings, const std::string& shown, std::string_view record) {
  return {Fault::fatal, "sftp.changed_host_key",
          fmt::format("{} shows the key {} which is not the one in {}.", settings.server(), shown, record),
          fmt::format("Someone may be posing as the server. If its owner confirms the new key, put it in {}.", record)};
}

void check_known_hosts(const Settings& settings, ssh_session session) {
  const ssh_known_hosts_e state = ssh_session_is_known_server(session);
  if (state == SSH_KNOWN_HOSTS_OK) return;
  const std::string shown = fingerprint_of(session);
  if (state == SSH_KNOWN_HOSTS_CHANGED || state == SSH_KNOWN_HOSTS_OTHER) {
    throw changed_host_key(settings, shown, settings.known_hosts);
  }
  throw Error(Fault::fatal, "sftp.unknown_host_key",
              fmt::format("{} shows the key {} which is not known here.", settings.server(), shown),
              "Compare it with what the server's owner publishes. If they agree, set the connection's host_key to "
              "it, or let `landfall test` do so.");
}

}  // namespace

void EndSession::operator()(ssh_session session) const {
  ssh_disconnect(session);
  ssh_free(session);
}

Session Login::connect(const std::stop_token& stop) {
  ssh_key key = private_key();
  Session session = connect_to_trusted_host(stop);
  Handshake(settings_, session.get(), stop).log_in(key);
  return session;
}

Session Login::connect_to_trusted_host(const std::stop_token& stop) {
  Session session = reach(settings_, host_key_types_, stop);
  if (settings_.host_keys.empty()) {
    check_known_hosts(settings_, session.get());
    return session;
  }
  const std::string shown = fingerprint_of(session.get());
  if (std::ranges::contains(settings_.host_keys, shown)) return session;

  // Most servers have a key of each type, and a fingerprint does not tell which it belongs to.
  session.reset();
  for (const char* types :
       {settings_.legacy_algorithms ? "rsa-sha2-512,rsa-sha2-256,ssh-rsa" : "rsa-sha2-512,rsa-sha2-256",
        "ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521", "ssh-ed25519"}) {
    auto other = outcome_of([&] { return reach(settings_, types, stop); });
    if (other && std::ranges::contains(settings_.host_keys, fingerprint_of(other->get()))) {
      host_key_types_ = types;
      return std::move(*other);
    }
  }
  throw changed_host_key(settings_, shown, "host_key");
}

ssh_key Login::private_key() {
  const std::lock_guard lock(mutex_);
  if (key_ || (settings_.key.empty() && settings_.key_file.empty())) return key_.get();
  const auto unusable = [&](std::string cause, std::string remedy) {
    return Error(Fault::fatal, "sftp.bad_key", std::move(cause), std::move(remedy), {.file = settings_.key_file});
  };
  auto text = outcome_of([&] { return settings_.key.empty() ? read_file(settings_.key_file) : settings_.key; });
  if (!text) throw unusable(text.error().cause, "Check key_file.");
  std::erase(*text, '\r');
  const std::string armoured = std::string(trim(*text)) + '\n';
  ssh_key key = nullptr;
  if (ssh_pki_import_privkey_base64(armoured.c_str(), settings_.key_passphrase.c_str(), nullptr, nullptr, &key) !=
      SSH_OK) {
    if (armoured.starts_with("PuTTY")) {
      throw unusable("The key is in PuTTY's format.", "Convert it: puttygen KEY.ppk -O private-openssh -o KEY");
    }
    if (!armoured.contains("PRIVATE KEY")) {
      throw unusable("This is not a private key.", "Give the private half, which is the file without .pub.");
    }
    throw unusable("The private key cannot be read.", "If it is encrypted, check key_passphrase.");
  }
  key_.reset(key);
  return key;
}

}  // namespace landfall::sftp
