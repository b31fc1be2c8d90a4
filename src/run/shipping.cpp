#include "run/shipping.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_map>

#include "base/process.h"
#include "run/control_files.h"
#include "run/intake.h"
#include "run/plan/readiness.h"

namespace landfall {
namespace {

/// How much of a shipment's small files is held in memory.
constexpr std::uint64_t memory_bytes = 64 << 20;

bool was_not_taken(const Parcel& parcel) { return parcel.failure && parcel.failure->code == not_taken; }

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
    while (!pending_.empty() && !is_done()) ship(next_shipment(at_once), !at_once);
  }

 private:
  /// A run whose time is up still goes on until it has landed something, so that bad files cannot hold up the rest.
  bool is_done() const { return stop_requested() || ((report_.files.loaded > 0 || has_amended_) && should_stop_()); }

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
    pending_.assign_range(all);
  }

  std::vector<Parcel*> next_shipment(bool takes_all) {
    std::vector<Parcel*> parcels;
    std::uint64_t bytes = 0;
    std::uint64_t small_bytes = 0;
    const auto has_room = [&] {
      return parcels.size() < task_.checkpoint_files && bytes < task_.checkpoint_bytes &&
             small_bytes + small_file_bytes <= memory_bytes;
    };
    do {
      const std::uint64_t size = parcels.emplace_back(pending_.front())->entry.bytes;
      pending_.pop_front();
      bytes += size;
      // A copy gains nothing from a longer shipment that would be worth spooling for.
      if (task_.kind == TaskKind::copy && size <= small_file_bytes) small_bytes += size;
    } while (!pending_.empty() && (takes_all || has_room()));
    return parcels;
  }

  bool may_be_same(const Parcel& parcel) const {
    return !job_.is_full() && parcel.previous && parcel.previous->bytes == parcel.entry.bytes;
  }

  void ship(std::span<Parcel* const> parcels, bool may_stop) {
    std::vector<PlannedFile*> files;
    for (const Parcel* parcel : parcels) files.push_back(&planned(*parcel));
    std::optional<ControlFiles> controls;
    if (!task_.source.control_file.empty()) controls.emplace(job_, files);

    std::vector<Intake::Wanted> wanted;
    for (const Parcel* parcel : parcels) {
      const bool read_once = task_.kind == TaskKind::copy && !controls && !may_be_same(*parcel);
      wanted.push_back({planned(*parcel).origin->store, planned(*parcel).file, read_once});
    }
    const Intake::Pace pace{should_stop_, task_.max_runtime || task_.rate_limit != 0};
    Intake intake(std::move(wanted), memory_bytes, may_stop ? pace : Intake::Pace{}, progress_);
    progress_.step = "reading";

    std::vector<Parcel*> going;
    std::vector<Parcel*> same;
    for (std::size_t index = 0; index < parcels.size(); ++index) {
      Parcel& parcel = *parcels[index];
      parcel.content = intake.content(index);
      try {
        if (!parcel.failure && !inspect(parcel)) {
          same.push_back(&parcel);
          continue;
        }
        if (!parcel.failure && controls) controls->check(index, parcel);
      } catch (Error& error) {
        parcel.fail(std::move(error));
      }
      if (parcel.expected_rows && task_.kind == TaskKind::copy) {
        job_.notices.add("control.rows_unchecked",
                         "A copy parses nothing, so a control file's count of rows is not checked.");
      }
      if (parcel.failure) count(parcel);
      if (!parcel.failure) going.push_back(&parcel);
    }
    amend(same);
    if (!going.empty() && !(job_.is_full() && report_.files.failed > 0)) stage_and_commit(going);
    for (Parcel* parcel : parcels | std::views::reverse) {
      parcel->content.reset();
      if (!was_not_taken(*parcel)) continue;
      parcel->failure.reset();
      pending_.push_front(parcel);
    }
  }

  /// Compares a known file with what was committed, and says whether it is to be landed.
  bool inspect(Parcel& parcel) {
    if (!parcel.previous || job_.is_full()) return true;
    const bool again = planned(parcel).again;
    parcel.rereading = may_be_same(parcel) && parcel.content->digest() == parcel.previous->digest;
    if (parcel.rereading) return again;
    return again || task_.source.on_change != OnChange::ignore;
  }

  /// Files whose bytes need no landing are known by their present version from now on.
  void amend(std::span<Parcel* const> same) {
    std::vector<LedgerEntry> entries;
    for (const Parcel* parcel : same) {
      if (parcel->rereading) entries.push_back(parcel->sealed());
    }
    if (!entries.empty()) with_retries(task_, [&](bool) { target_.ledger().amend(entries); });
    has_amended_ = has_amended_ || std::ranges::contains(entries, Trust::version, &LedgerEntry::trust);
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
      if (error.fault != Fault::refused || parcels.empty()) throw;
      if (parcels.size() > 1 && !job_.is_full()) {
        stage_and_commit(parcels.first(parcels.size() / 2));
        return stage_and_commit(parcels.subspan(parcels.size() / 2));
      }
      Parcel* culprit = parcels.size() == 1 ? parcels.front() : first_refused(parcels, error);
      if (culprit == nullptr) throw;
      error.fault = Fault::bad_file;
      culprit->fail(std::move(error));
    }
    const bool landed =
        !job_.is_full() || std::ranges::none_of(parcels, [](Parcel* p) { return p->failure.has_value(); });
    for (const Parcel* parcel : parcels) {
      if (landed || parcel->failure) count(*parcel);
    }
  }

  /// A full run cannot commit by halves, so it tries ever shorter starts of the shipment. Leaves the refusal that
  /// goes with the file in `refusal`.
  Parcel* first_refused(std::span<Parcel* const> parcels, Error& refusal) {
    const auto is_taken = [&](std::size_t last) {
      try {
        target_.stage({parcels.first(last + 1), true, true})->commit();
        return true;
      } catch (const Error& error) {
        if (error.fault != Fault::refused) throw;
        refusal = error;
        return false;
      }
    };
    const std::size_t first = *std::ranges::partition_point(std::views::iota(std::size_t{0}, parcels.size()), is_taken);
    return first < parcels.size() ? parcels[first] : nullptr;
  }

  void count(const Parcel& parcel) {
    if (was_not_taken(parcel)) return;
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
  std::deque<Parcel*> pending_;
  bool has_amended_ = false;  ///< Some file needs no look from the next run, which is progress too.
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
