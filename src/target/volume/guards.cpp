#include "target/volume/guards.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/path.h"
#include "base/text.h"
#include "target/store_files.h"

namespace landfall {
namespace {

Error rows_not_found(const std::string& place) {
  return {Fault::bad_file, "volume.cannot_replace",
          fmt::format("Its earlier rows are in {}, but that was overwritten or edited, not just appended to, so they "
                      "cannot be taken out.",
                      printable(place)),
          "Move that file away to have it started afresh. To keep both versions of a changed file, set "
          "source.on_change to append."};
}

}  // namespace

bool takes_anothers_name(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job, bool is_full) {
  if (!layout.is_one_to_one() || (is_full && is_own(context, job.before->task, job.before->source))) return false;
  return job.before->place != job.parcels.front()->place;
}

void check_overwrite(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job) {
  const Parcel& parcel = *job.parcels.front();
  if (parcel.content->digest() == job.before->digest) return;
  const std::string place = printable(layout.place(job.name));
  if (context.task.definition.find("target.write_mode") == nullptr) {
    throw Error(Fault::bad_file, "volume.name_taken",
                fmt::format("It would overwrite {}, which came from {}.", place, printable(job.before->place)),
                "Give it another target.folder, or set target.write_mode to overwrite to let the later file win.");
  }
  context.notices.add("volume.overwritten", "It overwrote the output of another source file.", parcel.place);
}

void check_only_copy(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job) {
  const SourceOptions& source = context.task.source;
  if (source.after_load.action != AfterLoad::Action::remove) return;
  const Parcel& parcel = *job.parcels.front();
  const bool is_next_version = layout.is_one_to_one() && job.before->place == parcel.place;
  if (is_next_version && source.on_change == OnChange::replace) return;
  if (layout.is_one_to_one() && parcel.content->digest() == job.before->digest) return;
  throw Error(Fault::bad_file, "source.only_copy",
              fmt::format("It would overwrite {}, which is the only copy of what after_load has deleted.",
                          printable(layout.place(job.name))),
              fmt::format("Move that file away, or put a time such as ${{yyyyMMddHHmmss}} in target.folder.{}",
                          is_next_version ? " For a correction, set source.on_change to replace." : ""));
}

void check_copy_append(const VolumeLayout& layout, const OutputJob& job) {
  constexpr std::array<std::string_view, 9> whole_formats = {"json", "parquet", "orc", "avro", "xlsx",
                                                             "zip",  "tar",     "tgz", "xml"};
  const std::string endings = ascii_lower(base_name(job.name).substr(file_stem(job.name).size()));
  for (const std::string_view ending : split(endings, '.')) {
    if (!std::ranges::contains(whole_formats, ending)) continue;
    throw Error(Fault::bad_file, "volume.cannot_append",
                fmt::format("Adding its bytes to the end of {} would not give a valid .{} file.",
                            printable(layout.place(job.name)), ending),
                "Set target.file to convert it, which can append rows, or set target.write_mode to overwrite.");
  }
  const Parcel* parcel = job.parcels.front();
  const bool is_copy_of_it = job.before && job.before->place == parcel->place && !job.replaced.contains(parcel);
  if (is_copy_of_it && parcel->content->digest() == job.before->digest) throw rows_not_found(layout.place(job.name));
}

void check_no_folder_in_the_way(const VolumeLayout& layout, std::span<const OutputJob> jobs) {
  if (jobs.empty() || !layout.store().capabilities().real_folders) return;
  std::vector<std::string> paths;
  for (const OutputJob& job : jobs) paths.push_back(layout.path(job.name));
  const auto found = layout.store().stat(paths);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    // Such as a device, which a rename would replace.
    if (!found[index] && found[index].error().fault == Fault::bad_file) {
      fail_all(jobs[index].parcels, found[index].error());
    }
    if (!found[index] || !found[index]->is_folder) continue;
    const Error error(Fault::bad_file, "volume.folder_in_the_way",
                      fmt::format("It would land as {}, which is a folder.", printable(layout.place(jobs[index].name))),
                      "Give the output a file's name, or move that folder.");
    fail_all(jobs[index].parcels, error);
  }
}

void check_replaced_rows(const VolumeLayout& layout, OutputJob& job) {
  if (job.replaced.empty()) return;
  std::map<std::string, const Part*> parts;
  if (job.before) {
    for (const Part& part : job.before->parts) {
      if (job.present.contains(part.name)) parts[part.id] = &part;
    }
  }
  std::map<const Part*, std::map<std::uint64_t, std::pair<const Span*, Parcel*>>> spans_by_part;
  for (Parcel* parcel : job.parcels) {
    const auto replaced = job.replaced.find(parcel);
    if (replaced == job.replaced.end()) continue;
    std::erase_if(replaced->second, [&](const Span& span) { return !parts.contains(span.part); });
    for (const Span& span : replaced->second) spans_by_part[parts[span.part]][span.start] = {&span, parcel};
  }

  for (const auto& [part, spans] : spans_by_part) {
    const FileInfo& file = job.present.at(part->name);
    RangeReader reader(layout.store(), file);
    for (const auto& [start, owned] : spans) {
      const auto [span, parcel] = owned;
      const bool is_there = file.size == part->bytes && start >= part->adopted_until &&
                            (span->size == 0 || reader.fingerprint(start, span->size) == span->check);
      if (!is_there) parcel->fail(rows_not_found(layout.place(part->name)));
    }
  }
}

}  // namespace landfall
