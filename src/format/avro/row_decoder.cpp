#include "format/avro/row_decoder.h"

#include <utility>

#include "format/typed/scalars.h"
#include "format/typed/to_column.h"

namespace landfall {
namespace {

using Form = AvroType::Form;
using Layout = StoredValues::Layout;

/// Takes what a CellWriter does, and keeps only a count: values that take no bytes could go on for ever.
class Skipper {
 public:
  void null() { count(); }
  void number(const Meaning&, __int128) {}
  void real(double) {}
  void bytes(const Meaning&, std::string_view) { count(); }
  void open(char) { count(); }
  void close(char) {}
  void key(std::string_view) {}
  std::size_t begin_key() { return 0; }
  void end_key(std::size_t) {}

 private:
  void count() { StoredValues::cell_at(0, ++values_); }

  std::size_t values_ = 0;
};

template <class Writer>
void walk(const AvroType& type, AvroCursor& cursor, Writer& writer, std::size_t depth) {
  switch (type.form) {
    case Form::null:
      return writer.null();
    case Form::boolean:
      return writer.number(type.meaning, cursor.boolean());
    case Form::integer:
      return writer.number(type.meaning, cursor.integer());
    case Form::float32:
      return writer.real(widen(cursor.real<float>()));
    case Form::float64:
      return writer.real(cursor.real<double>());
    case Form::bytes:
      return writer.bytes(type.meaning, cursor.bytes());
    case Form::fixed:
      return writer.bytes(type.meaning, cursor.fixed(type.size));
    case Form::symbol:
      return writer.bytes(type.meaning, type.words[cursor.index(type.words.size())]);
    case Form::choice:
      return walk(*type.children[cursor.index(type.children.size())], cursor, writer, depth);
    default:
      break;
  }
  check_nesting(depth + 1);
  writer.open(type.form == Form::array ? '[' : '{');
  if (type.form == Form::record) {
    for (std::size_t index = 0; index < type.children.size(); ++index) {
      writer.key(type.words[index]);
      walk(*type.children[index], cursor, writer, depth + 1);
    }
  } else {
    for (std::uint64_t left = 0; left > 0 || (left = cursor.entries()) > 0; --left) {
      if (type.form == Form::map) {
        const std::size_t key = writer.begin_key();
        writer.bytes({Meaning::Kind::text}, cursor.bytes());
        writer.end_key(key);
      }
      walk(*type.children.front(), cursor, writer, depth + 1);
    }
  }
  writer.close(type.form == Form::array ? ']' : '}');
}

/// The one scalar type that a field's values have when they are not NULL, if there is one.
const AvroType* only_scalar(const AvroType& type) {
  if (type.form != Form::choice) return type.form != Form::null && type.form < Form::record ? &type : nullptr;
  const AvroType* found = nullptr;
  for (const AvroType* branch : type.children) {
    if (branch->form == Form::null) continue;
    if (found != nullptr) return nullptr;
    found = branch;
  }
  return found != nullptr ? only_scalar(*found) : nullptr;
}

Layout layout_of(const AvroType* scalar) {
  switch (scalar != nullptr ? scalar->form : Form::boolean) {
    case Form::boolean:
      return Layout::boolean;
    case Form::integer:
      return Layout::int64;
    case Form::float32:
      return Layout::float32;
    case Form::float64:
      return Layout::float64;
    default:
      return Layout::bytes;
  }
}

}  // namespace

AvroRowDecoder::Field::Field(const AvroType& declared)
    : type(declared), scalar(only_scalar(declared)), values(layout_of(scalar)) {}

inline void AvroRowDecoder::Field::read(AvroCursor& cursor) {
  if (scalar == nullptr) return walk(type, cursor, spelled, 0);
  if (scalar != &type) {
    present.push_back(type.children[cursor.index(type.children.size())] == scalar);
    if (present.back() == 0) return;
  }
  switch (scalar->form) {
    case Form::boolean:
      return values.add(cursor.boolean());
    case Form::integer:
      return values.add(cursor.integer());
    case Form::float32:
      return values.add(cursor.real<float>());
    case Form::float64:
      return values.add(cursor.real<double>());
    case Form::fixed:
      return values.add_bytes(cursor.fixed(scalar->size));
    case Form::symbol:
      return values.add_bytes(scalar->words[cursor.index(scalar->words.size())]);
    default:
      return values.add_bytes(cursor.bytes());
  }
}

AvroRowDecoder::AvroRowDecoder(const AvroSchema& schema) : names_(schema.names) {
  fields_.reserve(schema.columns.size());
  for (const AvroType* type : schema.columns) fields_.emplace_back(*type);
}

void AvroRowDecoder::add(std::string_view bytes, std::size_t rows) {
  AvroCursor cursor(bytes);
  for (const std::size_t end = rows_ + rows; rows_ < end; ++rows_) {
    for (Field& field : fields_) field.read(cursor);
  }
  if (cursor.left() != 0) throw damaged_file("Avro", "a block holds more than the rows that it declares");
}

Batch AvroRowDecoder::finish(std::uint64_t rows_before) && {
  std::vector<DecodedColumn> columns;
  columns.reserve(fields_.size());
  for (Field& field : fields_) {
    columns.push_back(field.scalar != nullptr ? to_column(field.scalar->meaning, std::move(field.values), field.present)
                                              : std::move(field.spelled).finish());
  }
  return typed_batch(names_, std::move(columns), rows_, rows_before);
}

void skip_row(const AvroSchema& schema, AvroCursor& cursor) {
  for (const AvroType* type : schema.columns) {
    Skipper skipper;
    walk(*type, cursor, skipper, 0);
  }
}

}  // namespace landfall
