#include "target/volume/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "definition/time_pattern.h"

namespace landfall {
namespace {

/// Without the empty and "." parts that a stray slash or an empty parameter leaves.
std::string tidy(std::string_view relative) {
  std::string result;
  for (const std::string_view part : split(relative, '/')) {
    if (!part.empty() && part != ".") result.append(result.empty() ? "" : "/").append(part);
  }
  return result;
}

std::string checked_name(std::string_view expanded) {
  std::string name = tidy(expanded);
  if (stays_inside(name)) return name;
  throw Error(Fault::bad_file, "volume.outside_folder",
              fmt::format("It would land as {}, which is no file inside the target's folder.", excerpt(expanded)),
              "Rename the file, or change source.regex or the parameter that gives this name.");
}

bool mentions(std::string_view text, std::string_view parameter) {
  return std::ranges::contains(parameter_names(text), parameter);
}

}  // namespace

VolumeLayout::VolumeLayout(std::shared_ptr<Store> store, const std::string& folder, const TargetContext& context)
    : store_(std::move(store)), context_(context) {
  const TargetOptions& target = context.task.target;
  for (const auto& [key, text] : {std::pair{"target.folder", target.folder}, {"target.file", target.file}}) {
    if (tidy(text).empty() || stays_inside(tidy(text))) continue;
    throw context.task.error_at(key, fmt::format("{} leads outside the target.", excerpt(text)),
                                "Leave out \"..\", and name the other place in target.location.");
  }

  const std::string file = tidy(target.file);
  const std::string whole = join_path(join_path(folder, tidy(target.folder)), file);
  const std::string folders = file.empty() && !whole.empty() && !whole.ends_with('/') ? whole + "/" : whole;
  const std::size_t rest = folders.rfind('/', folders.find("${")) + 1;
  fixed_ = rest == 0 ? "." : folders.substr(0, std::max<std::size_t>(rest - 1, 1));
  template_ = tidy(folders.substr(rest));

  is_one_to_one_ = file.empty() || mentions(template_, "file_stem") || mentions(template_, "file");
  markers_need_md5_ = std::ranges::any_of(target.markers, [](const TargetOptions::Marker& marker) {
    return mentions(marker.name, "md5") || mentions(marker.content, "md5");
  });
}

const std::string& VolumeLayout::root() const {
  if (root_.empty()) root_ = store_->absolute(fixed_);
  return root_;
}

std::string VolumeLayout::path(std::string_view name) const { return join_path(root(), name); }

std::string VolumeLayout::describe() const { return place(template_); }

std::string VolumeLayout::identity() const {
  const std::string workspace = std::filesystem::absolute(context_.state_folder).lexically_normal().parent_path();
  const std::string full = context_.task.kind == TaskKind::copy ? describe() + "/" : describe();
  return full.starts_with(workspace + "/") ? "." + full.substr(workspace.size()) : full;
}

std::string VolumeLayout::output_name(const Delivery& file) const {
  const std::string expanded = expand(template_, file.parameters);
  return checked_name(context_.task.kind == TaskKind::copy ? join_path(expanded, file.name) : expanded);
}

std::optional<std::string> VolumeLayout::run_output_name() const {
  const auto is_known = [&](const std::string& name) {
    return context_.parameters.values.contains(name) || TimePattern::parse(name);
  };
  if (is_one_to_one_ || !std::ranges::all_of(parameter_names(template_), is_known)) return std::nullopt;
  return checked_name(expand(template_, context_.parameters));
}

std::string VolumeLayout::scope(const Parameters& parameters) const {
  return substitute(template_, [&](std::string_view name) -> std::string {
    const auto& of_run = context_.parameters.values;
    if (const auto given = of_run.find(name); given != of_run.end()) return given->second;
    return parameters.values.contains(name) || !TimePattern::parse(name)
               ? "*"
               : TimePattern::parse(name)->format(parameters.at, parameters.zone);
  });
}

std::vector<Marker> VolumeLayout::markers(const Part& part, const std::string& rows, const std::string& md5,
                                          const Parameters& parameters) const {
  std::vector<Marker> markers;
  if (context_.task.target.markers.empty()) return markers;
  Parameters facts = parameters;
  facts.values["name"] = base_name(part.name);
  facts.values["bytes"] = std::to_string(part.bytes);
  facts.values["rows"] = rows;
  facts.values["md5"] = md5;
  for (const TargetOptions::Marker& marker : context_.task.target.markers) {
    markers.push_back(
        {checked_name(join_path(parent_path(part.name), expand(marker.name, facts))), expand(marker.content, facts)});
  }
  return markers;
}

std::string numbered_name(std::string_view name, std::size_t number) {
  const std::size_t stem_end = name.size() - base_name(name).size() + file_stem(name).size();
  return fmt::format("{}-{:05}{}", name.substr(0, stem_end), number, name.substr(stem_end));
}

}  // namespace landfall
