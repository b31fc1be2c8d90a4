#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/xlsx/workbook.h"
#include "format/xlsx/xml.h"

namespace landfall::xlsx {

struct Value {
  enum class State { normal, error, uncalculated };

  std::size_t column = 0;  ///< From 0.
  std::string text;
  CellKind kind = CellKind::string;
  State state = State::normal;
};

struct Row {
  std::uint64_t number = 0;   ///< From 1.
  std::vector<Value> values;  ///< From left to right, without the empty ones.
};

/// "C7" for column 2 of row 7.
std::string cell_name(std::size_t column, std::uint64_t row);

/// Streams a sheet's rows. The workbook must outlive it.
class SheetParser final : XmlParser {
 public:
  SheetParser(const Workbook& workbook, const Workbook::Sheet& sheet)
      : XmlParser(workbook.open_part(sheet.part)), workbook_(workbook) {}

  /// The next row that is not blank.
  std::optional<Row> next();

 private:
  void on_start(std::string_view name, const Attributes& attributes) override;
  void on_end(std::string_view name) override;
  void start_cell(const Attributes& attributes);
  void end_cell();
  void interpret(Value& value) const;

  const Workbook& workbook_;
  Row row_;
  std::size_t row_bytes_ = 0;
  std::size_t next_column_ = 0;
  std::string type_;
  const NumberFormat* format_ = nullptr;
  std::string text_;
  bool has_formula_ = false;
  bool has_result_ = false;
  bool phonetic_ = false;
};

}  // namespace landfall::xlsx
