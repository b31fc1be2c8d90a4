#include "target/volume/staged_outputs.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/parallel.h"
#include "base/path.h"
#include "target/volume/convert.h"
#include "target/volume/copy.h"

namespace landfall {
namespace {

/// Jobs up to this size get a thread each; larger conversions get all threads, one job at a time.
constexpr std::uint64_t small_job_bytes = std::uint64_t{1} << 20;
/// Large copies under way at once: enough to hide the start of the next, at the cost of their buffers.
constexpr std::size_t parallel_copies = 2;

bool has_failed(const Parcel* parcel) { return parcel->failure.has_value(); }

bool is_spoiled(const std::unique_ptr<Edit>& edit) { return edit && std::ranges::any_of(edit->parcels(), has_failed); }

class StagedOutputs final : public Staged {
 public:
  StagedOutputs(const VolumeTools& volume, const Shipment& shipment, File lock)
      : volume_(volume), task_(volume.context.task), shipment_(shipment), lock_(std::move(lock)) {}

  ~StagedOutputs() override {
    if (!lock_) return;
    edits_.clear();
    try {
      volume_.publisher.recover(false);
    } catch (const Error& error) {
      volume_.context.notices.add("volume.unsettled", "The next run will finish or undo this write. " + error.cause);
    }
  }

  void prepare() {
    jobs_ = plan_jobs(volume_.context, volume_.layout, volume_.ledger, shipment_);
    std::set<std::string> folders;
    for (const OutputJob& job : jobs_) folders.emplace(parent_path(job.name));
    intent_ = volume_.publisher.open({folders.begin(), folders.end()});
    drafts_.emplace(volume_.layout, intent_.id);
    workshop_.emplace(volume_.context, volume_.layout, *drafts_, shipment_.replaces_all);
    edits_.resize(jobs_.size());
    is_doomed_ = is_doomed();

    for (std::size_t first = 0, last = 0; first < jobs_.size(); first = last) {
      const bool are_small = is_small(jobs_[first]);
      while (last < jobs_.size() && is_small(jobs_[last]) == are_small) ++last;
      const std::size_t large_at_once = task_.kind == TaskKind::copy ? parallel_copies : 1;
      parallel_for(last - first, are_small ? core_count() : large_at_once,
                   [&](std::size_t index) { draft(first + index, are_small ? 1 : core_count()); });
    }
    flush();
  }

  void commit() override {
    // The run may have failed a parcel since it was staged.
    while (!is_doomed() && std::ranges::any_of(edits_, is_spoiled)) {
      for (std::size_t index = 0; index < edits_.size(); ++index) {
        if (is_spoiled(edits_[index])) draft(index, core_count());
      }
      flush();
    }
    if (is_doomed()) edits_.clear();
    std::erase(edits_, nullptr);

    std::size_t temporaries = 0;
    for (const auto& edit : edits_) {
      const Change& change = intent_.changes.emplace_back(std::move(edit->change()));
      temporaries += std::ranges::count_if(change.writes, [](const Write& write) { return !write.temporary.empty(); });
    }
    if (shipment_.replaces_all && !is_doomed()) {
      if (!appends(task_)) retire_the_rest();
      refuse_to_empty();
    }

    const auto abandon = [&](std::size_t change, const Error& error) {
      intent_.changes[change].is_abandoned = true;
      fail_all(edits_[change]->parcels(), error);
    };
    volume_.publisher.publish(intent_, [&] { land(abandon); }, abandon, temporaries != drafts_->temporaries());
    lock_.reset();
  }

 private:
  bool is_doomed() const { return shipment_.replaces_all && std::ranges::any_of(shipment_.parcels, has_failed); }

  bool is_small(const OutputJob& job) const {
    std::uint64_t bytes = 0;
    for (const Parcel* parcel : job.parcels) bytes += parcel->entry.bytes;
    for (const auto& [name, file] : job.present) bytes += file.size;
    return bytes <= (task_.kind == TaskKind::copy ? small_file_bytes : small_job_bytes);
  }

  void draft(std::size_t index, std::size_t threads) {
    const OutputJob& job = jobs_[index];
    std::unique_ptr<Edit>& edit = edits_[index];
    edit.reset();
    if (is_doomed_ || (!job.parcels.empty() && std::ranges::all_of(job.parcels, has_failed))) return;
    try {
      edit = task_.kind == TaskKind::copy ? copy_file(*workshop_, job) : convert_files(*workshop_, job, threads);
    } catch (const Error& error) {
      fail_all(job.parcels, error);
    }
    if (is_spoiled(edit)) edit.reset();
    if (!edit && shipment_.replaces_all) is_doomed_ = true;
  }

  static const Error* failure_of(const Edit& edit) {
    const auto failed =
        std::ranges::find_if(edit.drafts(), [](const auto& draft) { return draft->failure.has_value(); });
    return failed == edit.drafts().end() ? nullptr : &*(*failed)->failure;
  }

  void flush() {
    drafts_->flush();
    for (auto& edit : edits_) {
      const Error* failure = edit ? failure_of(*edit) : nullptr;
      if (failure == nullptr) continue;
      fail_all(edit->parcels(), *failure);
      edit.reset();
    }
  }

  /// What can be undone goes first.
  void land(const Publisher::Abandon& abandon) {
    for (const bool can_be_undone : {true, false}) {
      if (intent_.is_indivisible && is_doomed()) return;
      std::vector<Draft*> direct;
      for (const auto& edit : edits_) {
        if (failure_of(*edit) != nullptr) continue;
        for (const auto& draft : edit->drafts()) {
          const Write& how = draft->how;
          if (how.temporary.empty() && (how.is_new || how.is_in_place) == can_be_undone) direct.push_back(draft.get());
        }
      }
      drafts_->land(direct);
      for (std::size_t index = 0; index < edits_.size(); ++index) {
        if (const Error* failure = failure_of(*edits_[index])) abandon(index, *failure);
      }
    }
  }

  /// An export that failed halfway often leaves no file, an empty one, or a bare header.
  void refuse_to_empty() const {
    const auto is_filled = [&](const Part& part) {
      return (task_.kind == TaskKind::copy ? part.bytes : part.rows) > 0;
    };
    bool had_data = shipment_.parcels.empty();
    for (const Change& change : intent_.changes) {
      if (std::ranges::any_of(change.output.parts, is_filled)) return;
      had_data = had_data || std::ranges::any_of(change.disturbed, is_filled);
    }
    if (!had_data || task_.source.allow_empty) return;
    throw Error(Fault::fatal, "volume.empty_source", "The source holds no data, so the target was left as it is.",
                "Check the source. If it may be empty, set source.allow_empty to true.", {volume_.layout.describe()});
  }

  /// A full run removes what the task landed earlier, under the same dates, and no longer has.
  void retire_the_rest() {
    const TargetContext& context = volume_.context;
    intent_.is_indivisible = true;
    std::set<std::string> scopes;
    std::set<std::string> kept;
    for (const Change& change : intent_.changes) {
      scopes.insert(change.output.scope);
      kept.insert(change.output.name);
    }
    if (scopes.empty()) scopes.insert(volume_.layout.scope(context.parameters));
    for (const std::string& scope : scopes) {
      for (const OutputRecord& old : volume_.ledger.outputs_in(scope)) {
        if (kept.contains(old.name) || !is_own(context, old.task, old.source)) continue;
        intent_.changes.push_back({.output = {.name = old.name, .written = old.written + Duration(1)},
                                   .disturbed = old.parts,
                                   .stale = files_of(old)});
      }
    }

    std::set<std::string_view> places;
    for (const Parcel* parcel : shipment_.parcels) places.insert(parcel->place);
    for (const LedgerEntry& entry : volume_.ledger.entries()) {
      if (!places.contains(entry.place) && is_own(context, entry.task, entry.source)) {
        intent_.dropped.push_back(entry.place);
      }
    }
  }

  VolumeTools volume_;
  const Task& task_;
  Shipment shipment_;
  std::optional<File> lock_;
  std::vector<OutputJob> jobs_;
  Intent intent_;
  std::optional<Drafts> drafts_;
  std::optional<Workshop> workshop_;
  std::vector<std::unique_ptr<Edit>> edits_;  ///< One for each job, or null, until `commit`.
  std::atomic<bool> is_doomed_ = false;       ///< A full run has a failure, so more drafts are of no use.
};

}  // namespace

std::unique_ptr<Staged> stage_outputs(const VolumeTools& volume, const Shipment& shipment, File lock) {
  auto staged = std::make_unique<StagedOutputs>(volume, shipment, std::move(lock));
  staged->prepare();
  return staged;
}

}  // namespace landfall
