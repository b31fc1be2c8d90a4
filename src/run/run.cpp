#include "run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "run/after_load.h"
#include "run/history.h"
#include "run/plan/open_dates.h"
#include "run/plan/readiness.h"
#include "run/shipping.h"

namespace landfall {
namespace {

/// One run, from its lock to its clean-up. Each step only follows what is durable before it.
class Run {
 public:
  Run(Job& job, Progress& progress, Report& report) : job_(job), progress_(progress), report_(report) {}

  void execute() {
    const File lock = lock_task();
    with_retries(job_.task, [&](bool) { job_.target->begin(); });
    if (job_.manifest && job_.manifest->was_deleted(job_.target->ledger())) {
      job_.notices.add("manifest.deleted", "The manifest was deleted, so every listed file is read again.");
      job_.request.full = true;
    }
    Plan plan = make_plan(job_, Purpose::run);
    if (!plan.moves.empty()) {
      with_retries(job_.task, [&](bool) { job_.target->ledger().move(plan.moves); });
      plan = make_plan(job_, Purpose::run);
    }
    note_open_dates(job_, plan);
    wait_to_settle(job_, plan, time_left());
    count_planned(plan);
    crash_point("planned");

    if (job_.is_full() && !is_complete(plan)) return;
    ship_plan(job_, plan, [&] { return should_stop(); }, progress_, report_);
    if (job_.is_full() && report_.files.failed > 0) return;
    if (report_.files.remaining > 0) {
      job_.notices.add("run.stopped", fmt::format("{}; the next run goes on from here.",
                                                  stop_requested() ? "Stopped on request" : "Stopped at max_runtime"));
    }

    if (job_.request.full && !job_.is_full()) forget_unread(plan);
    note_open_dates(job_, plan);
    write_manifest(plan);
    crash_point("before_clean_up");
    report_.errors.append_range(clean_up_source(job_, plan));
  }

 private:
  bool should_stop() const {
    return stop_requested() || (job_.task.max_runtime && now() - report_.started >= *job_.task.max_runtime);
  }

  /// A run that cannot stop between files has no limit.
  Duration time_left() const {
    if (!job_.task.max_runtime || job_.is_full() || job_.target->wants_one_shipment()) return Duration::max();
    return *job_.task.max_runtime - (now() - report_.started);
  }

  File lock_task() {
    return lock_file(job_.workspace.state_folder() / "locks" / (percent_encode(job_.task.name) + ".task"), [&] {
      job_.notices.announce("run.waiting", fmt::format("Waiting for another run of {} to end.", job_.task.name));
      if (!should_stop()) return;
      throw Error(Fault::fatal, "run.busy", "Another run of this task is still going.", "Run again once it has ended.");
    });
  }

  void count_planned(const Plan& plan) {
    report_.files.unchanged += plan.uneventful;
    for (const PlannedFile& file : plan.files) {
      if (file.verdict == Verdict::unchanged) ++report_.files.unchanged;
      if (file.verdict == Verdict::wait) ++report_.files.waiting;
      if (file.verdict != Verdict::fail) continue;
      ++report_.files.failed;
      report_.errors.emplace_back(Fault::bad_file, "source.unsafe_name", "Its name leads outside its folder.",
                                  "Rename it at the source.", Location{file.place()});
    }
    for (const Listing::Aside& absent : plan.listing.absent) {
      job_.notices.add("source.not_there_yet", fmt::format("Nothing is at {} yet.", absent.place));
    }
    if (plan.files.empty() && plan.uneventful == 0 && plan.listing.absent.empty()) {
      job_.notices.add("source.no_files", "No data file matches; `landfall plan` says why each is left out.");
    }
  }

  /// A full run swaps in all of the source or nothing.
  bool is_complete(Plan& plan) {
    const std::size_t ready = files_with(plan, Verdict::take).size();
    const bool awaits_path = !plan.listing.absent.empty() && (ready == 0 || job_.task.source.pick != Pick::latest);
    if (report_.files.waiting == 0 && report_.files.failed == 0 && !awaits_path) return true;
    report_.files.remaining = ready;
    job_.notices.add("run.incomplete", "A full run needs every file, so the target was left as it was.");
    return false;
  }

  /// Files that were asked for again, but failed, wait or remain, are left to the next run.
  void forget_unread(const Plan& plan) {
    std::vector<std::string> places;
    for (const PlannedFile& file : plan.files) {
      if (file.known && !file.committed && file.verdict != Verdict::skip) places.push_back(file.place());
    }
    with_retries(job_.task, [&](bool) {
      std::vector<LedgerEntry> entries = job_.target->ledger().find(places);
      for (LedgerEntry& entry : entries) entry.trust = Trust::forgotten;
      job_.target->ledger().amend(entries);
    });
  }

  /// The ledger's places that this run looked for and did not find. It did not look for those of another task, of
  /// other parameters or, with `--at`, of other dates.
  std::unordered_set<std::string> missing_places(const Plan& plan) {
    std::unordered_set<std::string> listed;
    std::set<Instant> dates;
    for (const Origin& origin : plan.listing.origins) {
      dates.insert(origin.path_date);
      for (const FileInfo& file : origin.files) listed.insert(origin.store->place(file.path));
    }
    std::vector<std::string> unlisted;
    job_.target->ledger().scan([&](std::string_view place, std::string_view, Trust) {
      if (!listed.contains(std::string(place))) unlisted.emplace_back(place);
    });
    std::unordered_set<std::string> missing;
    for (LedgerEntry& entry : job_.target->ledger().find(unlisted)) {
      if (entry.source != job_.context.source || (job_.request.at && !dates.contains(entry.path_date))) continue;
      missing.insert(std::move(entry.place));
    }
    return missing;
  }

  void write_manifest(const Plan& plan) {
    if (!job_.manifest) return;
    with_retries(job_.task, [&](bool) {
      PlaceFilter keep;
      if (job_.task.source.forget_missing) {
        keep = [missing = missing_places(plan)](std::string_view place) {
          return !missing.contains(std::string(place));
        };
      }
      job_.manifest->write(job_.target->ledger(), keep);
    });
  }

  Job& job_;
  Progress& progress_;
  Report& report_;
};

/// Whether a full run leaves alone what the runs of other dates landed.
bool keeps_each_date(const Job& job) {
  const TargetOptions& target = job.task.target;
  if (job.task.kind == TaskKind::load) return false;
  return target.write_mode == WriteMode::append ||
         std::ranges::any_of(parameter_names(job.output.path + target.folder + target.file),
                             [](const std::string& name) { return TimePattern::parse(name).has_value(); });
}

Report start_group(const std::string& name) { return {.task = name, .started = now(), .at = now()}; }

}  // namespace

Report Runner::execute(Job& job) {
  Report report{.task = job.task.name, .run = job.context.run, .started = now(), .at = job.context.parameters.at};
  job.notices.on_urgent = on_urgent;
  try {
    report.target = job.target->describe();
    Run(job, progress, report).execute();
    if (!report.errors.empty()) report.status = job.is_full() ? Status::failed : Status::partial;
  } catch (const std::exception& error) {
    report.status = Status::failed;
    report.errors.push_back(unexpected_error(error));
  }
  // Others may be waiting for the warehouse.
  job.target.reset();
  report.seconds = to_seconds(now() - report.started);
  try {
    record_run(workspace_, report);
  } catch (const Error& error) {
    job.notices.add("history.not_recorded", "This run is not in the history. " + error.cause, error.where.file);
  }
  report.notices = job.notices.all();
  return report;
}

Report Runner::run(Task task, RunRequest request) {
  Job job(workspace_, stores_, std::move(task), std::move(request));
  return execute(job);
}

Report Runner::run_together(const std::string& datasource, std::vector<std::pair<Task, RunRequest>> tasks) {
  Report total = start_group(datasource);
  std::deque<Job> jobs;
  for (auto& [task, request] : tasks) {
    request.shares_params = true;
    jobs.emplace_back(workspace_, stores_, std::move(task), std::move(request));
  }
  std::vector<std::optional<Report>> reports(jobs.size());
  // Most of a run is waiting on a server.
  parallel_for(jobs.size(), std::max<std::size_t>(4, core_count()), [&](std::size_t index) {
    if (!stop_requested()) reports[index] = execute(jobs[index]);
  });
  for (std::optional<Report>& report : reports) {
    if (report) total.include(std::move(*report));
  }
  total.seconds = to_seconds(now() - total.started);
  return total;
}

Report Runner::backfill(const Task& task, Instant from, Instant to, RunRequest request) {
  Report total = start_group(task.name);
  const auto times = [&] {
    const Job job(workspace_, stores_, task, request);
    if (!smallest_unit(job.sources)) {
      throw task.error_at("source.path", "The path has no time parameter, so every date would list the same files.",
                          "Use `landfall run`, or put a date such as ${yyyyMMdd} in the path.");
    }
    if (job.is_full() && !keeps_each_date(job)) {
      throw task.error_at("source.mode", "In full mode each date would replace the one before.",
                          "Set source.mode to incremental, or load one date with `landfall run --at`.");
    }
    return distinct_times(job.sources, job.context.parameters, from, to, TimeUnit::second);
  }();
  for (const Instant at : times) {
    request.at = at;
    total.include(run(task, request));
    // What stops one date, such as a rejected login, would stop them all.
    const Report& last = total.parts.back();
    if (stop_requested() || (last.status == Status::failed && last.files.failed == 0)) break;
  }
  total.seconds = to_seconds(now() - total.started);
  return total;
}

}  // namespace landfall
