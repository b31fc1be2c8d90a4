#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bytes/content.h"
#include "bytes/expansion.h"
#include "format/xlsx/number_format.h"

namespace landfall::xlsx {

/// Undoes the escapes, such as _x000D_, by which a workbook holds characters that XML cannot.
void unescape(std::string& text);

/// All of a workbook but the cells of its sheets.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;  ///< Empty for a chart.
    bool hidden = false;
  };

  Workbook(std::shared_ptr<Content> content, ExpansionShare share);

  std::unique_ptr<Input> open_part(std::string_view path) const;
  /// By a cell's value and by its style.
  std::string_view shared_string(std::string_view index) const;
  const NumberFormat& number_format(std::string_view style) const;

  std::vector<Sheet> sheets;
  bool counts_from_1904 = false;

 private:
  void read_sheets(const std::string& path);
  void read_styles(const std::string& path);
  void read_shared_strings(const std::string& path);

  std::shared_ptr<Content> content_;
  ExpansionShare share_;
  std::vector<NumberFormat> formats_;
  std::string strings_;
  std::vector<std::uint32_t> string_starts_{0};
};

}  // namespace landfall::xlsx
