#pragma once

#include <cstdint>

/// The part of DuckDB's stable C API that landfall uses. The package ships no header, and the library is loaded on
/// first use, so that commands which never touch DuckDB do not pay for it.
namespace landfall::duck {

using Handle = void*;
using Index = std::uint64_t;
using Destructor = void (*)(void*);

constexpr int success = 0;
constexpr int result_has_rows = 3;

enum class TypeId : int {
  boolean = 1,
  bigint = 5,
  real = 11,
  timestamp = 12,
  date = 13,
  hugeint = 16,
  varchar = 17,
  decimal = 19,
  list = 24,
  structure = 25,
  map = 26,
  timestamptz = 31,
  uhugeint = 32,
  array = 33,
};

/// duckdb_result, whose six words are all private.
struct RawResult {
  void* words[6];
};

/// duckdb_string_t: up to twelve bytes in place and padded with zeros, or else four and a pointer to them all.
struct String {
  static constexpr std::uint32_t most_inlined = 12;
  std::uint32_t size;
  char prefix[4];
  const char* pointer;
};

void* find_symbol(const char* name);

template <class Signature>
class Function;

template <class Return, class... Arguments>
class Function<Return(Arguments...)> {
 public:
  explicit Function(const char* name) : call_(reinterpret_cast<Return (*)(Arguments...)>(find_symbol(name))) {}
  Return operator()(Arguments... arguments) const { return call_(arguments...); }

 private:
  Return (*call_)(Arguments...);
};

#define LANDFALL_DUCKDB(name, ...) \
  Function<__VA_ARGS__> name { "duckdb_" #name }

struct Api {
  LANDFALL_DUCKDB(create_config, int(Handle*));
  LANDFALL_DUCKDB(set_config, int(Handle, const char*, const char*));
  LANDFALL_DUCKDB(destroy_config, void(Handle*));
  LANDFALL_DUCKDB(open_ext, int(const char*, Handle*, Handle, char**));
  LANDFALL_DUCKDB(close, void(Handle*));
  LANDFALL_DUCKDB(connect, int(Handle, Handle*));
  LANDFALL_DUCKDB(disconnect, void(Handle*));
  LANDFALL_DUCKDB(free, void(void*));

  LANDFALL_DUCKDB(extract_statements, Index(Handle, const char*, Handle*));
  LANDFALL_DUCKDB(extract_statements_error, const char*(Handle));
  LANDFALL_DUCKDB(destroy_extracted, void(Handle*));
  LANDFALL_DUCKDB(prepare_extracted_statement, int(Handle, Handle, Index, Handle*));
  LANDFALL_DUCKDB(prepare, int(Handle, const char*, Handle*));
  LANDFALL_DUCKDB(prepare_error, const char*(Handle));
  LANDFALL_DUCKDB(destroy_prepare, void(Handle*));
  LANDFALL_DUCKDB(execute_prepared, int(Handle, RawResult*));

  LANDFALL_DUCKDB(result_error, const char*(RawResult*));
  LANDFALL_DUCKDB(result_return_type, int(RawResult));
  LANDFALL_DUCKDB(destroy_result, void(RawResult*));
  LANDFALL_DUCKDB(column_count, Index(RawResult*));
  LANDFALL_DUCKDB(column_name, const char*(RawResult*, Index));
  LANDFALL_DUCKDB(column_type, TypeId(RawResult*, Index));
  LANDFALL_DUCKDB(column_logical_type, Handle(RawResult*, Index));
  LANDFALL_DUCKDB(fetch_chunk, Handle(RawResult));

  LANDFALL_DUCKDB(vector_size, Index());
  LANDFALL_DUCKDB(destroy_data_chunk, void(Handle*));
  LANDFALL_DUCKDB(data_chunk_get_size, Index(Handle));
  LANDFALL_DUCKDB(data_chunk_set_size, void(Handle, Index));
  LANDFALL_DUCKDB(data_chunk_get_vector, Handle(Handle, Index));
  LANDFALL_DUCKDB(vector_get_data, void*(Handle));
  LANDFALL_DUCKDB(vector_get_validity, std::uint64_t*(Handle));
  LANDFALL_DUCKDB(vector_ensure_validity_writable, void(Handle));
  LANDFALL_DUCKDB(vector_reference_vector, void(Handle, Handle));

  LANDFALL_DUCKDB(create_logical_type, Handle(TypeId));
  LANDFALL_DUCKDB(create_decimal_type, Handle(std::uint8_t, std::uint8_t));
  LANDFALL_DUCKDB(logical_type_get_alias, char*(Handle));
  LANDFALL_DUCKDB(destroy_logical_type, void(Handle*));

  LANDFALL_DUCKDB(create_table_function, Handle());
  LANDFALL_DUCKDB(destroy_table_function, void(Handle*));
  LANDFALL_DUCKDB(table_function_set_name, void(Handle, const char*));
  LANDFALL_DUCKDB(table_function_set_extra_info, void(Handle, void*, Destructor));
  LANDFALL_DUCKDB(table_function_set_bind, void(Handle, void (*)(Handle)));
  LANDFALL_DUCKDB(table_function_set_init, void(Handle, void (*)(Handle)));
  LANDFALL_DUCKDB(table_function_set_local_init, void(Handle, void (*)(Handle)));
  LANDFALL_DUCKDB(table_function_set_function, void(Handle, void (*)(Handle, Handle)));
  LANDFALL_DUCKDB(register_table_function, int(Handle, Handle));
  LANDFALL_DUCKDB(bind_get_extra_info, void*(Handle));
  LANDFALL_DUCKDB(bind_add_result_column, void(Handle, const char*, Handle));
  LANDFALL_DUCKDB(bind_set_error, void(Handle, const char*));
  LANDFALL_DUCKDB(init_get_extra_info, void*(Handle));
  LANDFALL_DUCKDB(init_set_init_data, void(Handle, void*, Destructor));
  LANDFALL_DUCKDB(init_set_max_threads, void(Handle, Index));
  LANDFALL_DUCKDB(function_get_extra_info, void*(Handle));
  LANDFALL_DUCKDB(function_get_local_init_data, void*(Handle));
  LANDFALL_DUCKDB(function_set_error, void(Handle, const char*));
};

#undef LANDFALL_DUCKDB

const Api& api();

/// A handle, and the function that destroys it.
class Owned {
 public:
  explicit Owned(const Function<void(Handle*)>& destroy, Handle handle = nullptr)
      : destroy_(destroy), handle_(handle) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { reset(); }

  Handle get() const { return handle_; }
  Handle* out() { return &handle_; }
  void reset(Handle handle = nullptr) {
    if (handle_ != nullptr) destroy_(&handle_);
    handle_ = handle;
  }

 private:
  const Function<void(Handle*)>& destroy_;
  Handle handle_;
};

}  // namespace landfall::duck
