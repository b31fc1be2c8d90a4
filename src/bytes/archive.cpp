#include "bytes/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <exception>
#include <new>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace landfall {
namespace {

constexpr std::size_t read_bytes = std::size_t{64} << 10;

/// libarchive gives names in the thread's locale, and none at all where that cannot spell them.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace

struct Archive::State {
  State(std::string_view kind, ExpansionShare share) : kind(kind), share(std::move(share)) {
    if (!handle) throw std::bad_alloc();
    block.resize(read_bytes);
  }

  void start() {
    const Utf8Locale locale;
    archive_read_set_callback_data(handle.get(), this);
    archive_read_set_read_callback(handle.get(), read_block);
    if (archive_read_open1(handle.get()) != ARCHIVE_OK) fail();
  }

  static la_ssize_t read_block(archive*, void* self, const void** bytes) {
    auto& state = *static_cast<State*>(self);
    *bytes = state.block.data();
    try {
      const std::span<char> into = state.block.span();
      const std::size_t count = state.stream ? state.stream->fill(into) : state.content->read_at(state.offset, into);
      state.offset += count;
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      state.source_failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive*, void* self, la_int64_t distance, int whence) {
    auto& state = *static_cast<State*>(self);
    const std::uint64_t from = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? state.offset : state.content->size());
    state.offset = std::min(from + distance, state.content->size());
    return static_cast<la_int64_t>(state.offset);
  }

  static la_int64_t skip(archive* handle, void* self, la_int64_t distance) {
    const auto before = static_cast<la_int64_t>(static_cast<State*>(self)->offset);
    return seek(handle, self, distance, SEEK_CUR) - before;
  }

  [[noreturn]] void fail(std::string_view why = "") const {
    if (source_failure) std::rethrow_exception(source_failure);
    const char* said = archive_error_string(handle.get());
    if (why.empty()) why = said == nullptr ? "a header is not valid" : trim(said);
    throw Error(
        Fault::bad_file, "archive.damaged",
        fmt::format("The {} archive is cut short, damaged or of a kind that cannot be read: {}.", kind, printable(why)),
        "If the file is still being uploaded, the next run takes it. Otherwise ask the sender for a new copy.");
  }

  /// libarchive takes a tar that stops between members for whole, and ignores what follows the end mark.
  void check_tar_end() {
    if (archive_filter_bytes(handle.get(), 0) == archive_read_header_position(handle.get())) fail("it has no end mark");
    const std::size_t unread = offset - archive_filter_bytes(handle.get(), 0);
    const std::size_t last_block = (offset - 1) % read_bytes + 1;
    std::string_view rest = block.view().substr(0, last_block).substr(last_block - std::min(unread, last_block));
    do {
      if (rest.find_first_not_of('\0') != std::string_view::npos) fail("other bytes follow its end mark");
      rest = block.view().substr(0, stream->fill(block.span()));
    } while (!rest.empty());
  }

  std::string_view kind;
  ExpansionShare share;
  std::shared_ptr<Content> content;
  std::unique_ptr<Input> stream;
  std::uint64_t offset = 0;
  Buffer block;
  std::exception_ptr source_failure;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle{archive_read_new(), archive_read_free};
  archive_entry* entry = nullptr;
  bool ended = false;
};

Archive Archive::zip(std::shared_ptr<Content> content, ExpansionShare share) {
  constexpr std::size_t empty_zip_bytes = 22;
  auto state = std::make_shared<State>("zip", std::move(share));
  state->content = std::move(content);
  archive* const handle = state->handle.get();
  if (state->content->size() == 0) state->fail("it has no bytes");
  if (state->content->size() == empty_zip_bytes) archive_read_support_format_zip_streamable(handle);
  archive_read_support_format_zip_seekable(handle);
  archive_read_set_format_option(handle, "zip", "mac-ext", nullptr);
  archive_read_set_seek_callback(handle, State::seek);
  archive_read_set_skip_callback(handle, State::skip);
  state->start();
  return Archive(std::move(state));
}

Archive Archive::tar(std::unique_ptr<Input> bytes, ExpansionShare share) {
  auto state = std::make_shared<State>("tar", std::move(share));
  state->stream = std::move(bytes);
  archive_read_support_format_tar(state->handle.get());
  state->start();
  return Archive(std::move(state));
}

std::optional<Archive::Member> Archive::next() {
  State& state = *state_;
  const Utf8Locale locale;
  while (!state.ended) {
    const int status = archive_read_next_header(state.handle.get(), &state.entry);
    // A warning is about a name or an attribute. The data has checks of its own.
    if (state.source_failure || (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF)) state.fail();
    state.ended = status == ARCHIVE_EOF;
    if (state.ended) {
      if (state.stream) state.check_tar_end();
    } else if (archive_entry_filetype(state.entry) != AE_IFDIR) {
      const char* name = archive_entry_pathname(state.entry);
      return Member{name == nullptr ? "(unnamed)" : printable(name),
                    archive_entry_filetype(state.entry) == AE_IFLNK || archive_entry_hardlink_is_set(state.entry) != 0};
    }
  }
  return std::nullopt;
}

std::unique_ptr<Input> Archive::open() {
  struct MemberInput final : Input {
    explicit MemberInput(std::shared_ptr<State> state) : state(std::move(state)) {}
    std::size_t read(std::span<char> into) override {
      if (ended) return 0;
      const la_ssize_t count = archive_read_data(state->handle.get(), into.data(), into.size());
      if (count < 0) state->fail();
      ended = count == 0 && !into.empty();
      return count;
    }
    std::shared_ptr<State> state;
    bool ended = false;
  };

  if (archive_entry_is_encrypted(state_->entry) != 0) {
    throw Error(Fault::bad_file, "archive.encrypted", "This member is protected by a zip password.",
                "Ask the sender for a zip without one, encrypted with PGP if need be.");
  }
  // A tar is read as it arrives, so the bytes that would pay for a member have not been counted yet.
  if (state_->content) state_->share.check(archive_entry_size(state_->entry));
  return state_->share.meter(std::make_unique<MemberInput>(state_));
}

}  // namespace landfall
