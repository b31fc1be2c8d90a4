#include "run/plan/readiness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

namespace landfall {
namespace {

using namespace std::chrono_literals;

/// How old a time stamp must be before any rewrite would change it. Another machine's clock may be a little off.
Duration telling_age(const Capabilities& store) {
  return store.time_step == 0s || store.local ? store.time_step : store.time_step + 1s;
}

Duration settle_time(const SourceOptions& source, const Capabilities& store) {
  const bool needless = store.atomic_uploads || !source.wait_for.empty();
  const Duration settle = source.settle.value_or(needless ? 0s : store.local ? 2s : 30s);
  // A file is only removed by its version, so that must be one to trust.
  return source.after_load.action == AfterLoad::Action::keep ? settle : std::max(settle, telling_age(store));
}

void hold(PlannedFile& file, std::string reason) {
  file.verdict = Verdict::wait;
  file.reason = std::move(reason);
}

void wait_for_companions(const Job& job, Plan& plan, const std::string& name_template, bool must_be_newer) {
  if (name_template.empty()) return;
  const std::vector<PlannedFile*> files = files_with(plan, Verdict::take);
  const auto path_of = [&](const PlannedFile& file) { return path_beside(job, file, name_template); };
  const auto found = look_at(files, path_of);
  for (std::size_t index = 0; index < files.size(); ++index) {
    PlannedFile& file = *files[index];
    if (!found[index]) {
      hold(file, fmt::format("waiting for {}", base_name(path_of(file))));
    } else if (must_be_newer && found[index]->modified < file.file->modified) {
      hold(file, fmt::format("{} is older than the file", base_name(path_of(file))));
    }
  }
}

}  // namespace

std::vector<PlannedFile*> files_with(Plan& plan, Verdict verdict) {
  std::vector<PlannedFile*> files;
  for (PlannedFile& file : plan.files) {
    if (file.verdict == verdict) files.push_back(&file);
  }
  return files;
}

std::string path_beside(const Job& job, const PlannedFile& file, const std::string& name_template) {
  Parameters parameters = job.parameters_of(file.name(), file.file->modified, file.origin->parameters);
  parameters.values["file"] = base_name(file.name());
  return join_path(parent_path(file.file->path), expand(name_template, parameters));
}

std::vector<std::optional<FileInfo>> look_at(std::span<PlannedFile* const> files,
                                             const std::function<std::string(const PlannedFile&)>& path_of) {
  std::map<Store*, std::map<std::string, std::vector<std::size_t>>> askers;
  for (std::size_t index = 0; index < files.size(); ++index) {
    askers[files[index]->origin->store][path_of(*files[index])].push_back(index);
  }
  std::vector<std::optional<FileInfo>> found(files.size());
  for (const auto& [store, by_path] : askers) {
    std::vector<std::string> paths;
    for (const auto& entry : by_path) paths.push_back(entry.first);
    const std::vector<Result<FileInfo>> results = store->stat(paths);
    auto result = results.begin();
    for (const auto& [path, indexes] : by_path) {
      if (!*result && result->error().fault != Fault::missing) throw result->error();
      for (const std::size_t index : indexes) {
        if (*result) found[index] = **result;
      }
      ++result;
    }
  }
  return found;
}

void judge_readiness(const Job& job, Plan& plan) {
  const SourceOptions& source = job.task.source;
  wait_for_companions(job, plan, source.wait_for, true);
  // Partners send a control file before or after its data, and a stale one fails to match.
  wait_for_companions(job, plan, source.control_file, false);

  for (PlannedFile* file : files_with(plan, Verdict::take)) {
    const Capabilities store = file->origin->store->capabilities();
    const Duration age = std::max<Duration>(plan.listed_at - file->file->modified, 0s);
    const Duration settle = settle_time(source, store);
    file->unsettled = std::max<Duration>(settle - age, 0s);
    file->trust = std::max(age, settle) < telling_age(store) ? Trust::content : Trust::version;
    if (file->unsettled > 0s) file->reason += fmt::format(", once it has held still for {}", duration_text(settle));
  }
}

void wait_to_settle(Job& job, Plan& plan, Duration time_left) {
  std::vector<PlannedFile*> fresh = files_with(plan, Verdict::take);
  if (fresh.empty()) return;
  const Duration shortest = (*std::ranges::min_element(fresh, {}, &PlannedFile::unsettled))->unsettled;
  for (PlannedFile* file : fresh) {
    if (file->unsettled > std::max(time_left, shortest)) hold(*file, "too fresh to settle within max_runtime");
  }
  std::erase_if(fresh, [](const PlannedFile* file) { return file->unsettled == 0s || file->verdict == Verdict::wait; });
  if (fresh.empty()) return;
  const Duration longest = (*std::ranges::max_element(fresh, {}, &PlannedFile::unsettled))->unsettled;
  if (longest > 500ms) {
    job.notices.announce("source.settling",
                         fmt::format("Waiting {}s to see that {} no longer being written; source.settle sets this.",
                                     std::ceil(to_seconds(longest)),
                                     counted(fresh.size(), "fresh file") + (fresh.size() == 1 ? " is" : " are")));
  }
  const bool waited = pause_for(longest);
  const auto found = look_at(fresh, [](const PlannedFile& file) { return file.file->path; });
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    const bool still = waited && found[index] && found[index]->version() == fresh[index]->file->version();
    if (!still) hold(*fresh[index], "still being written");
  }
}

}  // namespace landfall
