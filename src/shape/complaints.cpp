#include "shape/complaints.h"

#include <fmt/format.h>

#include "base/text.h"
#include "rows/finding.h"
#include "rows/time_text.h"

namespace landfall {
namespace {

std::string declaration(const std::string& column, Type type) {
  const std::string name = type_name(type);
  return fmt::format("read.columns to {{{}: {}}}", excerpt(column, 256), name.contains(',') ? excerpt(name) : name);
}

std::string_view whose_type(Authority authority) {
  if (authority == Authority::setting) return "the type that the task declares for this column";
  return authority == Authority::owner ? "the type of this column in the target"
                                       : "the type that earlier values gave this column";
}

/// A pattern for a date that ends in its year, with that date's separator and length of year.
std::string date_pattern(std::string_view text, DateOrder order, std::string_view year) {
  const std::size_t at = text.find_first_of("/-.");
  const char separator = at == std::string_view::npos ? '/' : text[at];
  return fmt::format(fmt::runtime(order == DateOrder::day_first ? "dd{0}MM{0}{1}" : "MM{0}dd{0}{1}"), separator, year);
}

/// Tries the settings on the value, so that what is advised does work.
std::string advice(const TextColumn& value, const std::string& column, const Conversion& conversion,
                   const Conventions& conventions) {
  const auto converts = [&](const Conversion& other, const Conventions& other_conventions) {
    Misfits misfits;
    convert(value, 1, other, other_conventions, misfits);
    return misfits.empty();
  };
  const Type type = conversion.type;
  const std::string as_text = declaration(column, {});

  Conversion other = conversion;
  other.reading.mark = conversion.reading.mark == '.' ? ',' : '.';
  if (converts(other, conventions)) {
    return fmt::format("If {} mark decimals in this file, set read.decimal_mark to \"{}\".",
                       other.reading.mark == ',' ? "commas" : "points", other.reading.mark);
  }
  for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
    for (const std::string& pattern : {date_pattern(value.text(0), order, "yyyy"),
                                       date_pattern(value.text(0), order, "yy"), std::string("yyyyMMdd")}) {
      if (!converts(conversion, {.date_pattern = DatePattern(pattern)})) continue;
      return fmt::format("If this file's dates are like that, set read.date_format to \"{}\".", pattern);
    }
  }
  if (converts({type, Authority::setting, conversion.reading}, conventions)) {
    const bool is_local = type.kind == TypeKind::timestamptz;
    return fmt::format("To read it as one{}, set {}; to keep its spelling, set {}.",
                       is_local ? " in the task's timezone" : "", declaration(column, type), as_text);
  }
  const Finding own = judge(observe(value, 1, {}, conventions), {}, {});
  const Type wider = is_of_family(own, type) ? widened(type, own) : type_for(own);
  const bool helps =
      own.family == family_of(type.kind) && converts({wider, Authority::setting, own.reading}, conventions);
  return fmt::format("To keep such values, set {}.", helps ? declaration(column, wider) : as_text);
}

}  // namespace

Error misfit_value(const TextColumn& value, const std::string& column, const Conversion& conversion,
                   const Conventions& conventions, std::optional<Type> had) {
  const std::string nor =
      had ? fmt::format(", nor {}, to which the new values widen it", type_name(conversion.type)) : "";
  const bool is_string = value.cell(0).kind == CellKind::string && family_of(conversion.type.kind) != Family::time;
  return {Fault::bad_file, "value.wrong_type",
          fmt::format("{}{} does not fit {}, {}{}.", is_string ? "The string " : "", excerpt(value.text(0)),
                      type_name(had.value_or(conversion.type)), whose_type(conversion.authority), nor),
          advice(value, column, conversion, conventions)};
}

Error loose_key(std::string_view text, const std::string& column, Type wider) {
  return {Fault::bad_file, "value.loose_key",
          fmt::format("{} is a key in a column of numbers, where keys such as 1.1 and 1.10 would become one.",
                      excerpt(text)),
          fmt::format("To keep them apart, set {}; if they are the same key, set {}.", declaration(column, {}),
                      declaration(column, wider))};
}

Error nul_in_value(std::string_view text) {
  return {Fault::bad_file, "value.nul",
          fmt::format("{} holds a NUL character, which the target cannot.", excerpt(text)),
          "Ask the sender to remove it, or leave the column out with fields."};
}

Error ambiguous_value(std::string_view text, const Finding& finding, const std::string& column) {
  const std::string as_text = declaration(column, {});
  const std::string_view why = finding.is_contested ? "this column has had the other reading, in this file or another"
                                                    : "nothing in the file says which";
  if (finding.family == Family::number) {
    return {Fault::bad_file, "value.ambiguous_number",
            fmt::format("{} is ambiguous: its separator may mark decimals or thousands, and {}.", excerpt(text), why),
            fmt::format(R"(Set read.decimal_mark to "." or ",", or keep the spelling by setting {}.)", as_text)};
  }
  return {Fault::bad_file, "value.ambiguous_date",
          fmt::format("{} is ambiguous: the day or the month may come first, and {}.", excerpt(text), why),
          fmt::format(R"(Set read.date_format to "{}" or "{}", or keep the spelling by setting {}.)",
                      date_pattern(text, DateOrder::day_first, "yyyy"),
                      date_pattern(text, DateOrder::month_first, "yyyy"), as_text)};
}

Error too_many_bad_rows(Error first, const BadRowLimit& limit) {
  if (limit.percent || limit.count > 0) {
    const std::string most = limit.percent ? fmt::format("{}%", *limit.percent) : std::to_string(limit.count);
    first.cause += fmt::format(" It is the first of more bad rows than read.max_bad_rows ({}) allows.", most);
  } else if (!first.remedy.contains("max_bad_rows")) {
    first.remedy += " To set such rows aside and take the rest, set read.max_bad_rows.";
  }
  return first;
}

Error changed_between_reads() {
  return {Fault::changed, "file.changed", "It changed while it was being read.", "The next run will read it again."};
}

Error too_many_columns() {
  return {
      Fault::bad_file, "columns.too_many",
      fmt::format("With this file there would be more than {}, which is the limit.", counted(most_columns, "column")),
      "Check read.delimiter and read.records. Keys that are data belong in a nested object, which is one column."};
}

Error unwanted_column(const std::string& name) {
  return {Fault::bad_file,
          "columns.new",
          fmt::format("It has a column {} that the target lacks, and none may be added.", excerpt(name)),
          "Leave it out with fields. A table takes new columns when target.on_schema_change is add; a file that is "
          "appended to never does.",
          {.column = name}};
}

Error lacking_column(const Field& field, std::span<const std::string> names) {
  const std::string& name = field.from.empty() ? field.name : field.from;
  return {Fault::bad_file,
          "fields.no_such_column",
          fmt::format("fields asks for the column {}, which this file lacks.", excerpt(name)),
          suggest(name, names),
          {.column = name}};
}

}  // namespace landfall
