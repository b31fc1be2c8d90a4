#include "target/table/duckdb/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace landfall::duck {
namespace {

Scan* scan_of(void* extra) { return *static_cast<Scan**>(extra); }

void bind(Handle info) {
  Scan* scan = scan_of(api().bind_get_extra_info(info));
  if (scan == nullptr) return api().bind_set_error(info, "This function is for landfall's own use");
  for (std::size_t column = 0; column < scan->column_count(); ++column) {
    const Owned type(api().destroy_logical_type, scan->column_type(column));
    api().bind_add_result_column(info, fmt::format("c{}", column).c_str(), type.get());
  }
}

void start(Handle info) { api().init_set_max_threads(info, scan_of(api().init_get_extra_info(info))->threads()); }

void start_thread(Handle info) {
  api().init_set_init_data(info, new Scan::Cursor, [](void* cursor) { delete static_cast<Scan::Cursor*>(cursor); });
}

void produce(Handle info, Handle chunk) {
  Scan& scan = *scan_of(api().function_get_extra_info(info));
  try {
    auto& cursor = *static_cast<Scan::Cursor*>(api().function_get_local_init_data(info));
    api().data_chunk_set_size(chunk, scan.fill(cursor, chunk));
  } catch (...) {
    const std::scoped_lock lock(scan.mutex);
    if (!scan.failure) scan.failure = std::current_exception();
    api().function_set_error(info, "The rows could not be read");
  }
}

std::uint64_t* writable_validity(Handle vector) {
  api().vector_ensure_validity_writable(vector);
  return api().vector_get_validity(vector);
}

void fill_vector(Handle vector, const TextColumn& column, std::size_t from, std::size_t count) {
  // Twelve bytes from `masks + 12 - n` keep the first n of a value.
  static constexpr std::array<unsigned char, 24> masks = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
  auto* const strings = static_cast<String*>(api().vector_get_data(vector));
  std::uint64_t* validity = nullptr;
  for (std::size_t row = 0; row < count; ++row) {
    const Cell cell = column.cell(from + row);
    if (cell.kind == CellKind::null) {
      if (validity == nullptr) validity = writable_validity(vector);
      validity[row / 64] &= ~(std::uint64_t{1} << (row % 64));
      strings[row] = {};
      continue;
    }
    const char* const text = column.block + cell.offset;
    const unsigned char* const mask = masks.data() + 12 - std::min<std::uint32_t>(cell.size, String::most_inlined);
    std::uint32_t head = 0;
    std::uint32_t head_mask = 0;
    std::uint64_t tail = 0;
    std::uint64_t tail_mask = 0;
    std::memcpy(&head, text, 4);
    std::memcpy(&head_mask, mask, 4);
    std::memcpy(&tail, text + 4, 8);
    std::memcpy(&tail_mask, mask + 4, 8);
    const std::array<std::uint64_t, 2> words = {
        cell.size | (std::uint64_t{head & head_mask} << 32),
        cell.size > String::most_inlined ? reinterpret_cast<std::uint64_t>(text) : tail & tail_mask};
    std::memcpy(&strings[row], words.data(), sizeof(String));
  }
}

template <class To, class From = To>
void copy_values(Handle vector, const TypedColumn& column, std::size_t from, std::size_t count) {
  const From* const values = column.as<From>() + from;
  void* const into = api().vector_get_data(vector);
  if constexpr (std::is_same_v<To, From>) {
    std::memcpy(into, values, count * sizeof(To));
  } else {
    std::transform(values, values + count, static_cast<To*>(into), [](From value) { return static_cast<To>(value); });
  }
}

void fill_vector(Handle vector, const TypedColumn& column, std::size_t from, std::size_t count) {
  const Type type = column.type;
  if (type.kind == TypeKind::boolean) {
    copy_values<std::uint8_t>(vector, column, from, count);
  } else if (type.kind == TypeKind::date) {
    copy_values<std::int32_t>(vector, column, from, count);
  } else if (type.kind != TypeKind::decimal) {
    copy_values<std::int64_t>(vector, column, from, count);
  } else if (type.precision <= 4) {
    copy_values<std::int16_t, __int128>(vector, column, from, count);
  } else if (type.precision <= 9) {
    copy_values<std::int32_t, __int128>(vector, column, from, count);
  } else if (type.precision <= 18) {
    copy_values<std::int64_t, __int128>(vector, column, from, count);
  } else {
    copy_values<__int128>(vector, column, from, count);
  }
  // `from` is a multiple of the vector size, so it falls on a whole byte.
  if (column.validity != nullptr) std::memcpy(writable_validity(vector), column.validity + from / 8, (count + 7) / 8);
}

class RowsScan final : public Scan {
 public:
  RowsScan(std::span<const CatalogColumn> columns, const RowSource& source, std::size_t threads)
      : columns_(columns), source_(source), threads_(threads) {}

  std::size_t column_count() override { return columns_.size(); }
  std::size_t threads() const override { return threads_; }

  Handle column_type(std::size_t column) override {
    const Type type = columns_[column].type;
    switch (type.kind) {
      case TypeKind::boolean:
        return api().create_logical_type(TypeId::boolean);
      case TypeKind::bigint:
        return api().create_logical_type(TypeId::bigint);
      case TypeKind::decimal:
        return api().create_decimal_type(type.precision, type.scale);
      case TypeKind::real:
        return api().create_logical_type(TypeId::real);
      case TypeKind::date:
        return api().create_logical_type(TypeId::date);
      case TypeKind::timestamp:
        return api().create_logical_type(TypeId::timestamp);
      case TypeKind::timestamptz:
        return api().create_logical_type(TypeId::timestamptz);
      default:
        return api().create_logical_type(TypeId::varchar);
    }
  }

  std::size_t fill(Cursor& cursor, Handle chunk) override {
    while (cursor.done == cursor.rows.count) {
      cursor = {};
      std::optional<RowsPiece> piece = next();
      if (!piece) return 0;
      cursor.rows = (*piece)();
    }
    const std::size_t count = std::min<std::size_t>(cursor.rows.count - cursor.done, api().vector_size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      Handle vector = api().data_chunk_get_vector(chunk, column);
      std::visit([&](const auto& values) { fill_vector(vector, values, cursor.done, count); },
                 cursor.rows.columns[column]);
    }
    cursor.done += count;
    return count;
  }

 private:
  std::optional<RowsPiece> next() {
    const std::scoped_lock lock(source_mutex_);
    if (std::exchange(has_ended_, true)) return std::nullopt;
    std::optional<RowsPiece> piece = source_();
    has_ended_ = !piece;
    return piece;
  }

  std::span<const CatalogColumn> columns_;
  const RowSource& source_;
  std::size_t threads_;
  std::mutex source_mutex_;
  bool has_ended_ = false;  ///< Also after the source has thrown.
};

class ResultScan final : public Scan {
 public:
  explicit ResultScan(RawResult& result) : result_(result) {}

  std::size_t column_count() override { return api().column_count(&result_); }
  Handle column_type(std::size_t column) override { return api().column_logical_type(&result_, column); }

  std::size_t fill(Cursor& /*cursor*/, Handle chunk) override {
    fetched_.reset(api().fetch_chunk(result_));
    if (fetched_.get() == nullptr) return 0;
    for (std::size_t column = 0; column < column_count(); ++column) {
      api().vector_reference_vector(api().data_chunk_get_vector(chunk, column),
                                    api().data_chunk_get_vector(fetched_.get(), column));
    }
    return api().data_chunk_get_size(fetched_.get());
  }

 private:
  RawResult& result_;
  Owned fetched_{api().destroy_data_chunk};
};

}  // namespace

void register_scan(Handle connection, Scan** current) {
  const Owned function(api().destroy_table_function, api().create_table_function());
  api().table_function_set_name(function.get(), "_landfall_scan");
  api().table_function_set_extra_info(function.get(), static_cast<void*>(current), nullptr);
  api().table_function_set_bind(function.get(), bind);
  api().table_function_set_init(function.get(), start);
  api().table_function_set_local_init(function.get(), start_thread);
  api().table_function_set_function(function.get(), produce);
  api().register_table_function(connection, function.get());
}

std::unique_ptr<Scan> scan_rows(std::span<const CatalogColumn> columns, const RowSource& source, std::size_t threads) {
  return std::make_unique<RowsScan>(columns, source, threads);
}

std::unique_ptr<Scan> scan_result(RawResult& result) { return std::make_unique<ResultScan>(result); }

}  // namespace landfall::duck
