#include "run/plan/plan.h"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <ranges>
#include <unordered_set>

#include "base/parallel.h"
#include "base/path.h"
#include "run/plan/known_files.h"
#include "run/plan/moves.h"
#include "run/plan/name_rules.h"
#include "run/plan/open_dates.h"
#include "run/plan/own_files.h"
#include "run/plan/readiness.h"

namespace landfall {
namespace {

/// The digits of a date in a name, with those of any time after it, or "".
std::string date_in_name(std::string_view name) {
  static const RE2 date(R"((?:^|\D)((?:19|20)\d\d[-_./]?(?:0[1-9]|1[0-2])[-_./]?[0-3]\d(?:[-_.:T /]?\d\d){0,3}))");
  std::string digits;
  RE2::PartialMatch(name, date, &digits);
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  return digits;
}

auto recency(Instant path_date, std::string_view name, Instant modified) {
  return std::tuple(path_date, date_in_name(name), modified, name);
}

/// The latest may have landed and left the source, as under `after_load`. That makes no older file the latest.
bool is_outdated(Job& job, const PlannedFile& file) {
  if (job.is_full() || file.known || file.verdict != Verdict::take) return false;
  const auto own = recency(file.origin->path_date, file.name(), file.file->modified);
  return std::ranges::any_of(job.target->ledger().entries(), [&](const LedgerEntry& entry) {
    const bool competes =
        entry.source == job.context.source && (!job.request.at || entry.path_date == file.origin->path_date);
    return competes && recency(entry.path_date, entry.name, entry.modified) > own;
  });
}

void keep_only_latest(Job& job, std::vector<PlannedFile>& files) {
  const auto rank = [](const PlannedFile& file) {
    return std::pair(file.verdict != Verdict::skip, recency(file.origin->path_date, file.name(), file.file->modified));
  };
  const auto latest = std::ranges::max_element(files, {}, rank);
  for (PlannedFile& file : files) {
    if (file.verdict == Verdict::skip || (&file == &*latest && !is_outdated(job, file))) continue;
    file.verdict = Verdict::skip;
    file.reason = "not the latest";
  }
}

/// Whether files have landed from a place. The ledger may be shared with tasks that read elsewhere.
bool has_held_files(Job& job, const std::string& place) {
  Ledger& ledger = job.target->ledger();
  // A trimmed manifest no longer names them.
  if (job.task.source.forget_missing && !ledger.note(job.manifest->note_key()).empty()) return true;
  const std::string folder = place + '/';
  bool found = false;
  ledger.scan([&](std::string_view known, std::string_view, Trust) {
    found = found || known == place || known.starts_with(place.ends_with('/') ? place : folder);
  });
  return found;
}

/// Paths that overlap list a file more than once.
void drop_repeats(Listing& listing) {
  std::unordered_set<std::string> places;
  for (Origin& origin : listing.origins) {
    std::erase_if(origin.files,
                  [&](const FileInfo& file) { return !places.insert(origin.store->place(file.path)).second; });
  }
}

class Judge {
 public:
  Judge(Job& job, const KnownFiles& known, Plan& plan)
      : job_(job),
        source_(job.task.source),
        known_(known),
        plan_(plan),
        names_(job.task),
        keeps_unchanged_(plan.listing.explains || source_.pick == Pick::latest ||
                         source_.after_load.action != AfterLoad::Action::keep) {}

  void judge_all(const Origin& origin) {
    constexpr std::size_t chunk = 16384;
    const OwnFiles own(job_, origin);
    std::vector<std::vector<PlannedFile>> kept((origin.files.size() + chunk - 1) / chunk);
    std::atomic<std::uint64_t> uneventful = 0;
    parallel_for(kept.size(), core_count(), [&](std::size_t index) {
      std::uint64_t count = 0;
      for (const FileInfo& file : std::span(origin.files).subspan(index * chunk) | std::views::take(chunk)) {
        PlannedFile planned{&origin, &file};
        const std::string_view reason = judge(planned, own);
        if (planned.verdict == Verdict::skip && !plan_.listing.explains) continue;
        if (planned.verdict == Verdict::unchanged && !keeps_unchanged_) {
          ++count;
          continue;
        }
        planned.reason = reason;
        kept[index].push_back(std::move(planned));
      }
      uneventful += count;
    });
    plan_.uneventful += uneventful;
    for (std::vector<PlannedFile>& files : kept) std::ranges::move(files, std::back_inserter(plan_.files));
  }

 private:
  /// Sets the verdict and returns its reason.
  std::string_view judge(PlannedFile& planned, const OwnFiles& own) const {
    const std::string_view name = planned.name();
    const auto decide = [&](Verdict verdict, std::string_view reason) {
      planned.verdict = verdict;
      return reason;
    };
    if (!stays_inside(name) || !planned.file->path.starts_with(planned.origin->base)) {
      return decide(Verdict::fail, "its name leads outside its folder");
    }
    if (const auto why = names_.why_not_data(base_name(name), planned.origin->asked); !why.empty()) {
      return decide(Verdict::skip, why);
    }
    if (const auto why = own.why_own(planned.file->path); !why.empty()) return decide(Verdict::skip, why);
    if (job_.regex && !RE2::PartialMatch(name, *job_.regex)) return decide(Verdict::skip, "does not match the regex");

    const KnownFiles::Match match =
        known_.empty() ? KnownFiles::Match{} : known_.look_up(planned.place(), planned.file->version());
    planned.known = match.known;
    planned.again = job_.is_full() || job_.request.full || match.trust == Trust::forgotten;
    if (job_.is_full()) return "a full run reads every file";
    if (!match.known) return "new";
    if (planned.again) return job_.request.full ? "asked for again" : "forgotten";
    planned.committed = match.same_version && match.trust == Trust::version;
    if (planned.committed) return decide(Verdict::unchanged, "already committed");
    if (source_.on_change == OnChange::ignore && !match.same_version) {
      job_.notices.add("source.change_ignored", "A changed file was left alone, as on_change says.", planned.place());
      return decide(Verdict::unchanged, "changed, and on_change is ignore");
    }
    return match.same_version ? "to compare: it was read too soon for its time to tell" : "changed";
  }

  Job& job_;
  const SourceOptions& source_;
  const KnownFiles& known_;
  Plan& plan_;
  NameRules names_;
  bool keeps_unchanged_;
};

}  // namespace

Plan make_plan(Job& job, Purpose purpose) {
  const SourceOptions& source = job.task.source;
  const std::vector<Instant> times = times_to_list(job);
  const std::vector<std::string> roots = source_roots(job);
  // A large ledger takes about as long to read as its files take to list.
  const std::shared_future<KnownFiles> known =
      std::async(std::launch::async, [&] { return KnownFiles(job.target->ledger(), roots); });

  Plan plan{.listed_at = now()};
  plan.listing.explains = purpose == Purpose::explain;
  plan.listing.may_be_gone = [&](Store& store, const std::string& path) {
    known.wait();
    if (!store.capabilities().real_folders && !job.is_full() && has_held_files(job, store.place(path))) return true;
    return source.after_load.action != AfterLoad::Action::keep && known.get().look_up(store.place(path), "").known;
  };
  for (const SourcePath& path : job.sources) plan.listing.add(path, job.context.parameters, times);
  plan.listing.may_be_gone = {};
  if (job.sources.size() > 1 || times.size() > 1) drop_repeats(plan.listing);

  Judge judge(job, known.get(), plan);
  for (const Origin& origin : plan.listing.origins) {
    if (!origin.files.empty()) judge.judge_all(origin);
  }
  find_moves(job, known.get(), plan);
  if (source.pick == Pick::latest) keep_only_latest(job, plan.files);
  std::ranges::stable_sort(plan.files, {}, &PlannedFile::name);
  judge_readiness(job, plan);
  return plan;
}

}  // namespace landfall
