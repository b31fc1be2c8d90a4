#include "shape/shape_batch.h"

#include <map>

#include "rows/number_text.h"
#include "rows/select.h"
#include "rows/spell.h"
#include "shape/complaints.h"
#include "shape/constants.h"

namespace landfall {
namespace {

class KeptRowsOrigin : public RowOrigin {
 public:
  KeptRowsOrigin(std::shared_ptr<const RowOrigin> all, std::vector<std::size_t> kept)
      : all_(std::move(all)), kept_(std::move(kept)) {}
  Location locate(std::size_t row) const override { return all_->locate(kept_[row]); }
  std::string raw(std::size_t row) const override { return all_->raw(kept_[row]); }

 private:
  std::shared_ptr<const RowOrigin> all_;
  std::vector<std::size_t> kept_;
};

Location in_place(const std::string& place, Location where) {
  where.file = where.file.empty() ? place : place + "!" + where.file;
  return where;
}

class PlacedOrigin : public RowOrigin {
 public:
  PlacedOrigin(std::shared_ptr<const RowOrigin> inner, std::string place)
      : inner_(std::move(inner)), place_(std::move(place)) {}
  Location locate(std::size_t row) const override { return in_place(place_, inner_->locate(row)); }
  std::string raw(std::size_t row) const override { return inner_->raw(row); }

 private:
  std::shared_ptr<const RowOrigin> inner_;
  std::string place_;
};

TextColumn one_row(TextColumn column, std::size_t row) {
  column.cells = &column.cell(row);
  return column;
}

/// The values of each chosen column; nothing for one that the batch lacks.
std::vector<std::optional<Column>> chosen_values(ShapeJob& job, std::size_t file, const SourceColumns& columns,
                                                 const Batch& batch) {
  const Partners places = columns.places_of(*job.source_columns.get(*batch.names, batch.names_are_keys));
  std::vector<const Column*> sources(columns.names.size());
  for (std::size_t column = 0; column < places.size(); ++column) {
    if (places[column]) sources[*places[column]] = &batch.columns[column];
  }
  std::vector<std::optional<Column>> values(columns.chosen.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const ChosenColumn& chosen = columns.chosen[index];
    if (chosen.is_constant()) values[index] = field_value(*chosen.field, *job.files[file]).column;
    if (chosen.source && sources[*chosen.source] != nullptr) values[index] = *sources[*chosen.source];
  }
  return values;
}

Column shape_column(const ShapeJob& job, const Column& values, std::size_t rows, const Conversion& conversion,
                    const Finding& finding, Misfits& misfits) {
  const Family family = family_of(conversion.type.kind);
  if (job.need == Need::values || (job.need == Need::kinds && family == Family::json)) {
    return convert(values, rows, conversion, job.conventions, misfits);
  }
  if (conversion.authority == Authority::setting) convert(values, rows, conversion, job.conventions, misfits);
  TextColumn text = as_text(values, rows);
  const bool is_bare = job.need == Need::kinds && (family == Family::number || family == Family::boolean);
  if (!is_bare || !finding.has(trait::respelled | trait::blank)) return text;
  return respell_as_json(text, rows, conversion, misfits);
}

Error located(Error error, const Batch& batch, std::size_t row, const std::string& column) {
  error.where = batch.origin->locate(row);
  error.where.column = column;
  return error;
}

void add_loose_keys(const TextColumn& keys, const Batch& batch, const Conversion& conversion, const std::string& column,
                    const std::string& source, std::map<std::size_t, Error>& errors) {
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (keys.is_null(row) || is_blank(keys.text(row))) continue;
    const auto number =
        read_number(keys.text(row), keys.cell(row).kind, conversion.reading.mark, conversion.expectation());
    if (!number || !is_loose_number(number->traits)) continue;
    const Finding own = judge(observe(one_row(keys, row), 1, {}, {.decimal_mark = conversion.reading.mark}), {}, {});
    errors.emplace(row, located(loose_key(keys.text(row), column, widened(conversion.type, own)), batch, row, source));
  }
}

/// Takes the rows of `errors` out of `shaped`, and puts them in order among those that the reader rejected.
void reject_rows(std::map<std::size_t, Error> errors, ShapedBatch& shaped) {
  std::vector<BadRow> unreadable = std::exchange(shaped.rejected, {});
  auto next_unreadable = unreadable.begin();
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row <= shaped.rows; ++row) {
    for (; next_unreadable != unreadable.end() && next_unreadable->before <= row; ++next_unreadable) {
      next_unreadable->before = kept.size();
      shaped.rejected.push_back(std::move(*next_unreadable));
    }
    if (const auto bad = errors.find(row); bad != errors.end()) {
      shaped.rejected.push_back({std::move(bad->second), shaped.origin->raw(row), kept.size()});
    } else if (row < shaped.rows) {
      kept.push_back(row);
    }
  }
  for (Column& column : shaped.columns) column = select_rows(column, kept);
  shaped.rows = kept.size();
  shaped.origin = std::make_shared<KeptRowsOrigin>(shaped.origin, std::move(kept));
}

/// A source's own name is what its reader knows the column by.
const std::string& name_for_errors(const SourceColumns& columns, std::size_t chosen) {
  const auto source = columns.chosen[chosen].source;
  return source ? columns.names[*source] : columns.chosen_names[chosen];
}

}  // namespace

ShapedBatch shape_batch(ShapeJob& job, const ShapePlan& plan, std::size_t file, const FilePlan& file_plan,
                        Batch batch) {
  const SourceColumns& columns = *file_plan.columns;
  const auto values = chosen_values(job, file, columns, batch);
  ShapedBatch shaped{.file = file, .rows = batch.rows, .rejected = std::move(batch.bad_rows), .origin = batch.origin};
  shaped.columns.resize(plan.columns.size());
  std::vector<bool> is_filled(plan.columns.size());
  std::map<std::size_t, Error> errors;
  for (std::size_t chosen = 0; chosen < values.size(); ++chosen) {
    if (!values[chosen]) continue;
    const std::size_t target = (*file_plan.targets)[chosen];
    const Conversion conversion = plan.conversion(file_plan, chosen);
    Misfits misfits;
    Misfits with_nul;
    Column& result = shaped.columns[target];
    result = shape_column(job, *values[chosen], batch.rows, conversion, file_plan.findings[chosen], misfits);
    is_filled[target] = true;
    const bool seeks_nul = job.refuses_nul && (job.is_guessing || job.surveys[file].may_have_nul);
    if (const auto* text = std::get_if<TextColumn>(&result); text != nullptr && seeks_nul) {
      find_nul(*text, batch.rows, conversion.type.kind == TypeKind::json, with_nul);
    }
    if (file_plan.findings[chosen].is_loose_key && conversion.type.kind != TypeKind::text) {
      add_loose_keys(as_text(*values[chosen], batch.rows), batch, conversion, columns.chosen_names[chosen],
                     name_for_errors(columns, chosen), errors);
    }
    if (misfits.empty() && with_nul.empty()) continue;
    if (job.is_guessing) throw WrongGuess();

    const TextColumn text = as_text(*values[chosen], batch.rows);
    const std::string& name = name_for_errors(columns, chosen);
    const auto had = plan.widened_from.contains(target) ? std::optional(plan.widened_from.at(target)) : std::nullopt;
    for (const std::size_t row : misfits) {
      if (errors.contains(row)) continue;
      Error error = misfit_value(one_row(text, row), columns.chosen_names[chosen], conversion, job.conventions, had);
      errors.emplace(row, located(std::move(error), batch, row, name));
    }
    for (const std::size_t row : with_nul) errors.emplace(row, located(nul_in_value(text.text(row)), batch, row, name));
  }
  NullColumns nulls(batch.rows);
  for (std::size_t target = 0; target < is_filled.size(); ++target) {
    if (is_filled[target]) continue;
    shaped.columns[target] = nulls.of_type(job.need == Need::values ? plan.columns[target].type : Type{});
  }
  if (!errors.empty()) reject_rows(std::move(errors), shaped);
  return shaped;
}

void locate_in(const Delivery& file, ShapedBatch& batch) {
  for (BadRow& row : batch.rejected) row.error.where = in_place(file.place, std::move(row.error.where));
  batch.origin = std::make_shared<PlacedOrigin>(std::move(batch.origin), file.place);
}

std::optional<Error> find_ambiguous(ShapeJob& job, std::size_t file, const FilePlan& file_plan,
                                    const std::vector<std::size_t>& chosen, const Batch& batch) {
  const SourceColumns& columns = *file_plan.columns;
  const auto values = chosen_values(job, file, columns, batch);
  std::optional<Error> earliest;
  std::size_t rows = batch.rows;
  for (const std::size_t index : chosen) {
    if (!values[index]) continue;
    const TextColumn text = as_text(*values[index], batch.rows);
    const Finding& finding = file_plan.findings[index];
    const trait::Set sought =
        trait::two_numbers | trait::two_dates | (finding.is_contested ? trait::dotted_date : trait::Set{0});
    const Expectation any{finding.family == Family::number ? TypeKind::decimal : TypeKind::timestamptz,
                          Authority::setting};
    for (std::size_t row = 0; row < rows; ++row) {
      const Evidence seen = observe(one_row(text, row), 1, any, job.conventions);
      const trait::Set traits = seen.numbers[0].traits | seen.numbers[1].traits | seen.times[0].traits;
      if ((traits & sought) == 0) continue;
      Error error = ambiguous_value(text.text(row), finding, columns.chosen_names[index]);
      earliest = located(std::move(error), batch, row, name_for_errors(columns, index));
      rows = row;
    }
  }
  return earliest;
}

}  // namespace landfall
