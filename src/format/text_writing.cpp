#include "format/text_writing.h"

#include "rows/spell.h"

namespace landfall {
namespace {

TextColumn rows_from(TextColumn column, std::size_t first) {
  column.cells += first * column.stride;
  return column;
}

TextColumn spell_rows(TypedColumn column, std::size_t first, std::size_t last) {
  const std::size_t skipped = first - first % 8;  // Validity bits can only be skipped by the byte.
  column.values = column.as<char>() + skipped * value_bytes(column.type.kind);
  if (column.validity != nullptr) column.validity += skipped / 8;
  return rows_from(spell(column, last - skipped), first - skipped);
}

}  // namespace

std::vector<TextColumn> text_rows(std::span<const Column> columns, std::size_t first, std::size_t last) {
  std::vector<TextColumn> texts;
  texts.reserve(columns.size());
  for (const Column& column : columns) {
    const auto* text = std::get_if<TextColumn>(&column);
    texts.push_back(text != nullptr ? rows_from({text->block, text->cells, text->stride, nullptr}, first)
                                    : spell_rows(std::get<TypedColumn>(column), first, last));
  }
  return texts;
}

bool lie_in_rows(std::span<const TextColumn> columns) {
  for (std::size_t index = 1; index < columns.size(); ++index) {
    const TextColumn& before = columns[index - 1];
    const TextColumn& column = columns[index];
    if (column.block != before.block || column.cells != before.cells + 1 || column.stride != before.stride)
      return false;
  }
  return !columns.empty();
}

}  // namespace landfall
