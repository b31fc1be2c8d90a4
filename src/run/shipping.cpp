#include "run/shipping.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/process.h"
#include "bytes/encoding.h"
#include "run/after_load.h"
#include "run/control_file.h"
#include "run/intake.h"
#include "run/plan/readiness.h"
#include "run/source_content.h"

namespace landfall {
namespace {

/// How much of a shipment's small files is held in memory.
constexpr std::uint64_t memory_bytes = 64 << 20;

/// The control files of a shipment, fetched together and parsed once each.
class ControlFiles {
 public:
  ControlFiles(const Job& job, std::span<PlannedFile* const> files) {
    const auto path_of = [&](const PlannedFile& file) { return path_beside(job, file, job.task.source.control_file); };
    const auto found = look_at(files, path_of);
    std::map<Store*, std::vector<FileInfo>> wanted;
    for (std::size_t index = 0; index < files.size(); ++index) {
      Store* store = files[index]->origin->store;
      const std::string& place = places_.emplace_back(store->place(path_of(*files[index])));
      const Error unusable(Fault::bad_file, "control.unreadable", fmt::format("Its control file {} is gone, or over 4 MiB.", place),
                           "Check source.control_file.");
      const bool is_new = parsed_.emplace(place, std::unexpected(unusable)).second;
      if (is_new && found[index] && found[index]->size <= small_file_bytes) wanted[store].push_back(*found[index]);
    }
    for (const auto& [store, infos] : wanted) {
      store->fetch(infos, [&](std::size_t index, Result<Buffer> bytes) {
        const std::string place = store->place(infos[index].path);
        try {
          if (!bytes) throw bytes.error();
          const auto content = memory_content(std::move(*bytes));
          parsed_.at(place) = ControlFile(place, decode_text(content->open(), "")->read_all().view());
        } catch (const Error& error) {
          parsed_.at(place) = std::unexpected(as_file_error(error));
        }
      });
    }
  }

  void check(std::size_t index, Delivery& file) const {
    const Result<ControlFile>& control = parsed_.at(places_[index]);
    if (!control) throw control.error();
    control->check(file);
  }

 private:
  std::vector<std::string> places_;
  std::map<std::string, Result<ControlFile>> parsed_;
};

class Shipper {
 public:
  Shipper(Job& job, Plan& plan, const std::function<bool()>& should_stop, Progress& progress, Report& report)
      : job_(job),
        task_(job.task),
        target_(*job.target),
        should_stop_(should_stop),
        progress_(progress),
        report_(report),
        planned_(files_with(plan, Verdict::take)) {}

  void ship_all() {
    report_.files.remaining += planned_.size();
    make_parcels();
    const bool at_once = job_.is_full() || target_.wants_one_shipment();
    if (job_.is_full() && planned_.empty()) return stage_and_commit({});
    for (std::size_t first = 0; first < planned_.size() && (first == 0 || !should_stop_());) {
      const std::size_t end = at_once ? planned_.size() : shipment_end(first);
      ship(first, end, !at_once);
      first = end;
    }
  }

 private:
  void make_parcels() {
    parcels_.reserve(planned_.size());
    std::vector<Parcel*> all;
    std::vector<std::string> known;
    std::unordered_map<std::string_view, Parcel*> by_place;
    for (const PlannedFile* file : planned_) {
      Parcel& parcel = parcels_.emplace_back(make_parcel(job_, *file));
      all.push_back(&parcel);
      progress_.bytes += file->file->size;
      if (!file->known) continue;
      known.push_back(parcel.place);
      by_place.emplace(parcel.place, &parcel);
    }
    progress_.files += planned_.size();
    if (!known.empty()) {
      for (LedgerEntry& entry : target_.ledger().find(known)) {
        Parcel& parcel = *by_place.at(entry.place);
        parcel.previous = std::move(entry);
      }
    }
    if (!all.empty()) target_.check(all);
  }

  std::size_t shipment_end(std::size_t first) const {
    std::uint64_t bytes = 0;
    std::uint64_t small_bytes = 0;
    std::size_t end = first;
    do {
      const std::uint64_t size = planned_[end++]->file->size;
      bytes += size;
      // A copy gains nothing from a longer shipment that would be worth spooling for.
      if (task_.kind == TaskKind::copy && size <= small_file_bytes) small_bytes += size;
    } while (end < planned_.size() && end - first < task_.checkpoint_files && bytes < task_.checkpoint_bytes &&
             small_bytes + small_file_bytes <= memory_bytes);
    return end;
  }

  bool may_be_same(const Parcel& parcel) const {
    return !job_.is_full() && parcel.previous && parcel.previous->bytes == parcel.entry.bytes;
  }

  void ship(std::size_t first, std::size_t end, bool may_stop) {
    const std::span<PlannedFile* const> files = std::span(planned_).subspan(first, end - first);
    std::optional<ControlFiles> controls;
    if (!task_.source.control_file.empty()) controls.emplace(job_, files);

    std::vector<Intake::Wanted> wanted;
    for (std::size_t index = first; index < end; ++index) {
      const bool read_once = task_.kind == TaskKind::copy && !controls && !may_be_same(parcels_[index]);
      wanted.push_back({planned_[index]->origin->store, planned_[index]->file, read_once});
    }
    const Intake::Pace pace{should_stop_, task_.max_runtime || task_.rate_limit != 0};
    Intake intake(std::move(wanted), memory_bytes, may_stop ? pace : Intake::Pace{}, progress_);
    progress_.step = "reading";

    std::vector<Parcel*> going;
    std::vector<Parcel*> same;
    for (std::size_t index = first; index < end; ++index) {
      Parcel& parcel = parcels_[index];
      parcel.content = intake.content(index - first);
      try {
        if (!parcel.failure && !inspect(parcel)) {
          same.push_back(&parcel);
          continue;
        }
        if (!parcel.failure && controls) controls->check(index - first, parcel);
      } catch (Error& error) {
        parcel.fail(std::move(error));
      }
      if (parcel.expected_rows && task_.kind == TaskKind::copy) {
        job_.notices.add("control.rows_unchecked", "A copy parses nothing, so a control file's count of rows is not checked.");
      }
      if (parcel.failure) count(parcel);
      if (!parcel.failure) going.push_back(&parcel);
    }
    amend(same);
    if (!going.empty() && !(job_.is_full() && report_.files.failed > 0)) stage_and_commit(going);
    for (Parcel& parcel : std::span(parcels_).subspan(first, end - first)) parcel = {};
  }

  /// Compares a known file with what was committed, and says whether it is to be landed.
  bool inspect(Parcel& parcel) {
    if (!parcel.previous || job_.is_full()) return true;
    const bool again = planned(parcel).again;
    parcel.rereading = may_be_same(parcel) && parcel.content->digest() == parcel.previous->digest;
    if (parcel.rereading) return again;
    guard_only_copy(job_, parcel);
    return again || task_.source.on_change != OnChange::ignore;
  }

  /// Files whose bytes need no landing are known by their present version from now on.
  void amend(std::span<Parcel* const> same) {
    std::vector<LedgerEntry> entries;
    for (const Parcel* parcel : same) {
      if (parcel->rereading) entries.push_back(parcel->sealed());
    }
    if (!entries.empty()) with_retries(task_, [&](bool) { target_.ledger().amend(entries); });
    for (const Parcel* parcel : same) planned(*parcel).committed = parcel->rereading;
    report_.files.unchanged += same.size();
    report_.files.remaining -= same.size();
  }

  void stage_and_commit(std::span<Parcel* const> parcels) {
    try {
      with_retries(task_, [&](bool is_retry) {
        for (Parcel* parcel : parcels) parcel->failure.reset();
        if (is_retry) target_.begin();
        const std::unique_ptr<Staged> staged = target_.stage({parcels, job_.is_full()});
        crash_point("staged");
        progress_.step = "committing";
        staged->commit();
      });
      crash_point("committed");
    } catch (Error& error) {
      if (error.fault != Fault::refused || (job_.is_full() && parcels.size() != 1)) throw;
      if (parcels.size() > 1) {
        stage_and_commit(parcels.first(parcels.size() / 2));
        return stage_and_commit(parcels.subspan(parcels.size() / 2));
      }
      error.fault = Fault::bad_file;
      parcels.front()->fail(std::move(error));
    }
    const bool landed = !job_.is_full() || std::ranges::none_of(parcels, [](Parcel* p) { return p->failure.has_value(); });
    for (const Parcel* parcel : parcels) {
      if (landed || parcel->failure) count(*parcel);
    }
  }

  void count(const Parcel& parcel) {
    if (parcel.failure && parcel.failure->code == not_taken) return;
    --report_.files.remaining;
    if (parcel.failure) {
      ++report_.files.failed;
      report_.errors.push_back(*parcel.failure);
    } else if (parcel.superseded) {
      ++report_.files.unchanged;
    } else {
      planned(parcel).committed = true;
      ++report_.files.loaded;
      report_.bytes += parcel.entry.bytes;
      report_.rows.loaded += parcel.rows_read - parcel.rows_rejected;
      report_.rows.rejected += parcel.rows_rejected;
    }
  }

  PlannedFile& planned(const Parcel& parcel) const { return *planned_[&parcel - parcels_.data()]; }

  Job& job_;
  const Task& task_;
  Target& target_;
  const std::function<bool()>& should_stop_;
  Progress& progress_;
  Report& report_;
  std::vector<PlannedFile*> planned_;
  std::vector<Parcel> parcels_;  ///< One for each of `planned_`.
};

}  // namespace

Parcel make_parcel(const Job& job, const PlannedFile& file) {
  Parcel parcel;
  parcel.place = file.place();
  parcel.name = file.name();
  parcel.modified = file.file->modified;
  parcel.parameters = job.parameters_of(parcel.name, parcel.modified, file.origin->parameters);
  parcel.path_date = file.origin->path_date;
  parcel.entry = {.place = parcel.place,
                  .name = parcel.name,
                  .version = file.file->version(),
                  .trust = file.trust,
                  .bytes = file.file->size,
                  .modified = parcel.modified,
                  .path_date = parcel.path_date,
                  .run = job.context.run,
                  .task = job.task.name,
                  .source = job.context.source};
  return parcel;
}

void ship_plan(Job& job, Plan& plan, const std::function<bool()>& should_stop, Progress& progress, Report& report) {
  Shipper(job, plan, should_stop, progress, report).ship_all();
}

void with_retries(const Task& task, const std::function<void(bool is_retry)>& work) {
  for (unsigned failures = 0;; ++failures) {
    try {
      return work(failures > 0);
    } catch (const Error& error) {
      if (error.fault != Fault::transient || failures == task.retries || !pause_for(backoff(failures + 1))) throw;
    }
  }
}

}  // namespace landfall
