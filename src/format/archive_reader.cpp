#include "format/archive_reader.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/path.h"
#include "base/text.h"

namespace landfall {
namespace {

bool is_hidden(std::string_view name) {
  constexpr std::array<std::string_view, 4> litter{"__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"};
  return std::ranges::any_of(split(name, '/'), [&](std::string_view part) {
    return std::ranges::contains(litter, part) || (part.starts_with('.') && part != "." && part != "..");
  });
}

void name_member(Location& where, const std::string& member) {
  where.file = where.file.empty() ? member : join_path(member, where.file);
}

template <class Step>
auto within(const std::string& member, Step&& step) {
  try {
    return step();
  } catch (Error& error) {
    if (error.fault == Fault::bad_file) name_member(error.where, member);
    throw;
  }
}

/// The delimiter of delimited text, else the format.
std::string_view kind_of(const Reader& reader) {
  const auto found = std::ranges::find_if(
      reader.settings, [](const auto& setting) { return setting.first == "format" || setting.first == "delimiter"; });
  return found == reader.settings.end() ? std::string_view() : found->second;
}

class MemberOrigin final : public RowOrigin {
 public:
  MemberOrigin(std::shared_ptr<const RowOrigin> inner, std::string member)
      : inner_(std::move(inner)), member_(std::move(member)) {}

  Location locate(std::size_t row) const override {
    Location where = inner_ ? inner_->locate(row) : Location{};
    name_member(where, member_);
    return where;
  }
  std::string raw(std::size_t row) const override { return inner_ ? inner_->raw(row) : ""; }

 private:
  std::shared_ptr<const RowOrigin> inner_;
  std::string member_;
};

Piece piece_of_member(Piece piece, std::string member) {
  return [piece = std::move(piece), member = std::move(member)]() mutable {
    Batch batch = within(member, piece);
    for (BadRow& bad : batch.bad_rows) name_member(bad.error.where, member);
    batch.origin = std::make_shared<MemberOrigin>(std::move(batch.origin), std::move(member));
    return batch;
  };
}

class ArchiveReader final : public Reader {
 public:
  ArchiveReader(Archive archive, OpenMember open_member)
      : archive_(std::move(archive)), open_member_(std::move(open_member)) {}

  std::optional<Piece> next() override {
    while (reader_ || open_next_member()) {
      std::optional<Piece> piece = within(member_, [&] { return reader_->next(); });
      if (piece) {
        if (settings.empty()) settings = reader_->settings;
        is_mixed |= reader_->is_mixed || kind_of(*reader_) != kind_of(*this);
        return piece_of_member(std::move(*piece), member_);
      }
      for (Notice& notice : reader_->notices) add_notice(std::move(notice));
      reader_.reset();
    }
    if (member_.empty()) add_notice({"archive.empty", "The archive holds no files."});
    return std::nullopt;
  }

 private:
  bool open_next_member() {
    while (std::optional<Archive::Member> member = archive_.next()) {
      if (is_hidden(member->name)) {
        add_notice({"archive.hidden_skipped", "Skipped hidden and system files inside an archive."});
      } else if (member->is_link) {
        add_notice({"archive.link_skipped", "Skipped links inside an archive."});
      } else {
        member_ = member->name.substr(member->name.starts_with("./") ? 2 : 0);
        reader_ = within(member_, [&] { return open_member_(archive_.open(), member_); });
        return true;
      }
    }
    return false;
  }

  void add_notice(Notice notice) {
    if (!std::ranges::contains(notices, notice.message, &Notice::message)) notices.push_back(std::move(notice));
  }

  Archive archive_;
  OpenMember open_member_;
  std::string member_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace

std::unique_ptr<Reader> open_archive(Archive archive, OpenMember open_member) {
  return std::make_unique<ArchiveReader>(std::move(archive), std::move(open_member));
}

}  // namespace landfall
