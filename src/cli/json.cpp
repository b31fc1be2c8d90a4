#include "cli/json.h"

#include <fmt/format.h>

#include "base/text.h"

namespace landfall {

Json::Json(std::string_view text) : text_(json_string(text)) {}

Json::Json(std::uint64_t number) : text_(std::to_string(number)) {}

Json::Json(std::initializer_list<std::pair<std::string_view, Json>> members) : text_("{}") {
  for (const auto& [key, value] : members) add(key, value);
}

Json Json::raw(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json& Json::add(const Json& item) {
  const char closing = text_.back();
  text_.pop_back();
  text_.append(text_.size() > 1 ? ", " : "").append(item.text_) += closing;
  return *this;
}

Json& Json::add(std::string_view key, const Json& value) { return add(raw(json_string(key) + ": " + value.text_)); }

namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json::null() : Json(text); }

}  // namespace

int print_json(const Json& json) {
  fmt::println("{}", json.text());
  return 0;
}

Json error_json(const Error& error) {
  const Location& where = error.where;
  return {{"code", error.code},
          {"file", text_or_null(where.file)},
          {where.counts_rows ? "row" : "line", where.line == 0 ? Json::null() : Json(where.line)},
          {"column", text_or_null(where.column)},
          {"cause", error.cause},
          {"remedy", error.remedy}};
}

Json notice_json(const Notice& notice) {
  return {
      {"code", notice.code}, {"message", notice.message}, {"file", text_or_null(notice.file)}, {"files", notice.files}};
}

Json report_json(const Report& report) {
  const Report::Files& files = report.files;
  const Report::Rows& rows = report.rows;
  Json json{{"task", report.task},
            {"status", status_name(report.status)},
            {"seconds", Json::raw(fmt::format("{:.3f}", report.seconds))},
            {"bytes", report.bytes},
            {"files", Json{{"listed", files.listed()},
                           {"loaded", files.loaded},
                           {"unchanged", files.unchanged},
                           {"waiting", files.waiting},
                           {"failed", files.failed},
                           {"remaining", files.remaining}}},
            {"rows", Json{{"read", rows.loaded + rows.rejected}, {"loaded", rows.loaded}, {"rejected", rows.rejected}}},
            {"errors", Json::array(report.errors, error_json)},
            {"notices", Json::array(report.notices, notice_json)},
            {"started", iso_time(report.started)}};
  if (!report.parts.empty()) return json.add("runs", Json::array(report.parts, report_json));
  return json.add("at", iso_time(report.at)).add("run", report.run).add("target", report.target);
}

}  // namespace landfall
