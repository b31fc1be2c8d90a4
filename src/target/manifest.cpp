#include "target/manifest.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "bytes/compression.h"
#include "store/outcome.h"
#include "target/record.h"
#include "target/store_files.h"

namespace landfall {

void describe(Fields& fields, ManifestHead& head) {
  fields("format", head.format);
  fields("version", head.version);
  fields("target", head.target);
  fields("revision", head.revision);
  fields("summary", head.summary);
}

namespace {

constexpr std::size_t member_bytes = std::size_t{1} << 20;
constexpr unsigned most_write_tries = 4;

/// Runs `read`, and makes what would only fail a data file stop the run.
template <class Read>
auto or_damaged(const Read& read, const std::string& place) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.fault != Fault::bad_file) throw;
    throw Error(Fault::fatal, "manifest.unreadable", "This cannot be read as a manifest. " + error.cause,
                "Point source.manifest elsewhere, restore the file, or remove it to start afresh.", {place});
  }
}

/// Tells one set of files and versions from another, in whatever order they come.
std::string summarise(Ledger& ledger, const PlaceFilter& keep) {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  ledger.scan([&](std::string_view place, std::string_view version, Trust trust) {
    if (keep && !keep(place)) return;
    const auto seed = XXH3_64bits_withSeed(version.data(), version.size(), static_cast<unsigned>(trust));
    sum += XXH3_64bits_withSeed(place.data(), place.size(), seed);
    ++count;
  });
  return fmt::format("{}-{:016x}", count, sum);
}

void write_lines(Output& output, const ManifestHead& head, Ledger& ledger, const PlaceFilter& keep) {
  std::vector<Buffer> members(1);
  const auto flush = [&] {
    parallel_for(members.size(), core_count(),
                 [&](std::size_t index) { members[index] = compress(Codec::gzip, members[index].view()); });
    for (const Buffer& member : members) output.write(member.view());
    members.clear();
  };
  const LineSink add = [&](std::string_view line) {
    if (members.back().size() >= member_bytes) {
      if (members.size() >= core_count()) flush();
      members.emplace_back();
    }
    members.back().append(line);
    members.back().append("\n");
  };

  add(to_record(head));
  if (auto* portable = dynamic_cast<PortableLedger*>(&ledger)) {
    portable->dump(keep, add);
  } else {
    for (const LedgerEntry& entry : ledger.entries()) {
      if (!keep || keep(entry.place)) add(to_record(entry));
    }
  }
  flush();
}

/// Writes a file whole or not at all. Its temporary always has the same name, so that kills cannot pile them up.
void replace_file(Store& store, const std::string& path, const std::function<void(Output&)>& fill) {
  const bool is_direct = store.capabilities().atomic_uploads;
  const Rename move{is_direct ? path : join_path(parent_path(path), fmt::format(".{}.tmp", base_name(path))), path};
  for (unsigned tries = 1;; ++tries) {
    const auto written = outcome_of([&] {
      const auto output = store.create(move.from, 0);
      fill(*output);
      output->finish();
    });
    if (written) break;
    if (written.error().fault != Fault::transient || tries == most_write_tries) throw written.error();
    pause_for(backoff(tries));
  }
  if (!is_direct) {
    store.sync({&move.from, 1});
    crash_point("manifest.written");
    throw_first(store.rename({&move, 1}));
  }
  store.sync({&path, 1});
}

}  // namespace

Manifest::Manifest(std::shared_ptr<Store> store, std::string path)
    : store_(std::move(store)), given_path_(std::move(path)) {}

const std::string& Manifest::path() {
  if (path_.empty()) path_ = store_->absolute(given_path_);
  return path_;
}

std::string Manifest::intent_path(const std::string& id) { return fmt::format("{}.intent-{}", path(), id); }

std::string Manifest::place() { return store_->place(path()); }

std::string Manifest::note_key() { return "manifest:" + place(); }

const std::optional<FileInfo>& Manifest::file() {
  if (!has_looked_) file_ = find_file(*store_, path());
  has_looked_ = true;
  return file_;
}

bool Manifest::was_deleted(Ledger& ledger) { return !ledger.note(note_key()).empty() && !file(); }

std::optional<ManifestHead> Manifest::head(const std::string& target) {
  if (!file()) return std::nullopt;
  const auto first_line = [&] {
    std::string start(std::size_t{16} << 10, '\0');
    start.resize(decompress(Codec::gzip, store_->open(*file_, 0))->fill(start));
    return start.substr(0, start.find('\n'));
  };
  const std::string line = or_damaged(first_line, place());
  if (!line.contains(ManifestHead().format)) {
    throw Error(Fault::fatal, "manifest.unreadable", "This file is not a manifest, so it was left alone.",
                "Point source.manifest elsewhere.", {place()});
  }
  auto head = from_record<ManifestHead>(line, place());
  check_format_version(head.version, ManifestHead().version, place());
  if (head.target != target) {
    throw Error(Fault::fatal, "manifest.other_target",
                fmt::format("This manifest tells what has landed in {}, which is not this task's target.",
                            head.target.empty() ? "a table" : head.target),
                "Give each target a manifest of its own, or remove this one to have every file read again.", {place()});
  }
  return head;
}

void Manifest::read(const LineSink& sink) {
  bool is_head = true;
  const auto read_all = [&] {
    for_each_line(*decompress(Codec::gzip, store_->open(*file(), 0)), [&](std::string_view line) {
      if (!std::exchange(is_head, false)) sink(line);
    });
  };
  or_damaged(read_all, place());
}

void Manifest::write(Ledger& ledger, const PlaceFilter& keep) {
  ManifestHead wanted;
  auto* portable = dynamic_cast<PortableLedger*>(&ledger);
  if (portable != nullptr) {
    wanted.target = portable->identity();
    wanted.revision = portable->revision();
  }
  if (portable == nullptr || keep) wanted.summary = summarise(ledger, keep);

  if (head(wanted.target) != wanted) {
    has_looked_ = false;
    replace_file(*store_, path(), [&](Output& output) { write_lines(output, wanted, ledger, keep); });
    crash_point("manifest.replaced");
  }
  const std::string mark = wanted.revision.empty() ? "written" : wanted.revision;
  if (ledger.note(note_key()) != mark) ledger.set_note(note_key(), mark);
  remove_intents(retired_);
  retired_.clear();
}

std::map<std::string, std::string> Manifest::intents() {
  const std::string prefix = fmt::format("{}.intent-", base_name(path()));
  std::map<std::string, std::string> records;
  for (const FileInfo& file : files_starting(*store_, {std::string(parent_path(path()))}, prefix)) {
    const auto read_all = [&] { return decompress(Codec::gzip, store_->open(file, 0))->read_all(); };
    records.emplace(base_name(file.path).substr(prefix.size()), or_damaged(read_all, store_->place(file.path)).view());
  }
  return records;
}

void Manifest::save_intent(const std::string& id, std::string_view record) {
  const Buffer packed = compress(Codec::gzip, record);
  replace_file(*store_, intent_path(id), [&](Output& output) { output.write(packed.view()); });
}

void Manifest::retire_intent(const std::string& id) { retired_.insert(id); }

void Manifest::remove_intents(const std::set<std::string>& ids) {
  if (ids.empty()) return;
  std::vector<std::string> paths;
  paths.reserve(ids.size());
  for (const std::string& id : ids) paths.push_back(intent_path(id));
  const std::string temporaries = fmt::format(".{}.intent-", base_name(path()));
  for (const FileInfo& file : files_starting(*store_, {std::string(parent_path(path()))}, temporaries)) {
    paths.push_back(file.path);
  }
  throw_first(store_->remove(paths));
}

}  // namespace landfall
