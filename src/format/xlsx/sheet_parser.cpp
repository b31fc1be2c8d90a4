#include "format/xlsx/sheet_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace landfall::xlsx {
namespace {

constexpr std::size_t letters = 26;

/// The column of a name such as "C7", from 0.
std::size_t column_of(std::string_view name) {
  std::size_t column = 0;
  for (const char c : name) {
    if (c < 'A' || column > most_columns) break;
    column = column * letters + (c & 0x1f);
  }
  return column - 1;
}

}  // namespace

std::string cell_name(std::size_t column, std::uint64_t row) {
  std::string name = std::to_string(row);
  for (++column; column > 0; column = (column - 1) / letters) {
    name.insert(name.begin(), static_cast<char>('A' + (column - 1) % letters));
  }
  return name;
}

std::optional<Row> SheetParser::next() {
  if (!run()) return std::nullopt;
  Row row = std::exchange(row_, {.number = row_.number});
  row_.values.reserve(row.values.size());
  return row;
}

void SheetParser::on_start(std::string_view name, const Attributes& attributes) {
  if (name == "c") {
    start_cell(attributes);
  } else if (name == "v" || (name == "t" && !phonetic_)) {
    text_target = &text_;
    has_result_ = true;
  } else if (name == "f") {
    has_formula_ = true;
  } else if (name == "rPh") {
    phonetic_ = true;
  } else if (name == "row") {
    row_.number = parse_unsigned(attributes["r"]).value_or(row_.number + 1);
    row_bytes_ = 0;
    next_column_ = 0;
  }
}

void SheetParser::on_end(std::string_view name) {
  if (name == "c") {
    end_cell();
  } else if (name == "rPh") {
    phonetic_ = false;
  } else if (name == "row") {
    if (std::ranges::all_of(row_.values, [](const Value& value) { return trim(value.text).empty(); })) {
      row_.values.clear();
    } else {
      pause();
    }
  }
}

void SheetParser::start_cell(const Attributes& attributes) {
  const std::string_view name = attributes["r"];
  const std::size_t column = name.empty() ? next_column_ : column_of(name);
  if (column < next_column_ || column >= most_columns) {
    throw damaged(fmt::format("a cell of row {} is out of order or past the last column", row_.number));
  }
  next_column_ = column + 1;
  type_ = attributes["t"];
  format_ = &workbook_.number_format(attributes["s"]);
  text_.clear();
  has_formula_ = false;
  has_result_ = false;
}

void SheetParser::end_cell() {
  if (next_column_ == 0) throw damaged("a cell holds a row");
  Value value{.column = next_column_ - 1, .text = std::move(text_)};
  text_.clear();
  if (!value.text.empty()) {
    interpret(value);
  } else if (has_formula_ && !(has_result_ && type_ == "str")) {
    value.text = "=";
    value.state = Value::State::uncalculated;
  }
  row_bytes_ += value.text.size();
  if (row_bytes_ > most_row_bytes) {
    throw Error(Fault::bad_file, "xlsx.row_too_large",
                fmt::format("The row is larger than the limit of {}.", human_bytes(most_row_bytes)),
                "Ask the sender for a workbook that Excel can open.", {.line = row_.number, .counts_rows = true});
  }
  if (!value.text.empty()) row_.values.push_back(std::move(value));
}

void SheetParser::interpret(Value& value) const {
  // Numbers become text in a sheet by accident, through pasting and importing.
  value.kind = format_->is_text ? CellKind::string : CellKind::untyped;
  if (type_.empty() || type_ == "n") {
    const std::optional<CellKind> kind = spell_number(value.text, *format_, workbook_.counts_from_1904);
    value.kind = kind.value_or(CellKind::string);
  } else if (type_ == "s") {
    value.text = workbook_.shared_string(value.text);
  } else if (type_ == "b") {
    value.text = value.text == "0" || value.text == "false" ? "false" : "true";
    value.kind = CellKind::literal;
  } else if (type_ == "e") {
    value.state = Value::State::error;
  } else {
    unescape(value.text);
  }
}

}  // namespace landfall::xlsx
