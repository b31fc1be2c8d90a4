#include "target/table/rejects.h"

#include <fmt/format.h>

#include <cstring>

#include "bytes/content.h"
#include "target/table/books.h"
#include "target/table/layout.h"
#include "target/table/sql.h"

namespace landfall {
namespace {

constexpr std::size_t block_bytes = std::size_t{8} << 20;

void put(std::string& block, std::uint64_t number) {
  block.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put(std::string& block, std::string_view text) {
  put(block, text.size());
  block += text;
}

std::int64_t take_number(std::string_view& block) {
  std::int64_t number = 0;
  std::memcpy(&number, block.data(), sizeof number);
  block.remove_prefix(sizeof number);
  return number;
}

std::string_view take_text(std::string_view& block) {
  const std::int64_t size = take_number(block);
  const std::string_view text = block.substr(0, size);
  block.remove_prefix(size);
  return text;
}

}  // namespace

void Rejects::add(std::string_view file, std::uint64_t row, std::int64_t load_id, const BadRow& bad) {
  const std::scoped_lock lock(mutex_);
  put(pending_, bad.error.where.line);
  for (const std::string* text : {&bad.error.where.column, &bad.error.code, &bad.error.cause, &bad.raw}) {
    put(pending_, *text);
  }
  put(pending_, file);
  put(pending_, row);
  put(pending_, load_id);
  if (pending_.size() >= block_bytes) spill();
}

void Rejects::spill() {
  if (!file_) file_ = File::temporary(Spool::folder());
  file_->write_at(spilled_, pending_);
  spilled_ += pending_.size();
  block_sizes_.push_back(pending_.size());
  pending_.clear();
}

void Rejects::write(Session& session, const TableName& name, Instant loaded_at, std::span<const std::int64_t> gone) {
  const bool has_rows = !pending_.empty() || spilled_ != 0;
  if (!has_rows && gone.empty()) return;
  std::vector columns{session.column_for("line", {TypeKind::bigint})};
  for (const char* column : {"column_name", "code", "cause", "raw"}) {
    columns.push_back(session.column_for(column, {TypeKind::text}));
  }
  columns.append_range(lineage_columns(session));

  const TableName rejected = side_table(session, name, "__rejected");
  const std::string table = session.qualified(rejected);
  if (session.exists(rejected)) {
    session.execute(fmt::format("DELETE FROM {} WHERE {}", table, is_among("_load_id", gone)));
  } else if (has_rows) {
    session.create_table(rejected, column_definitions(columns), "");
  }

  RowsBuilder rows(columns);
  const auto insert = [&](std::string_view block) {
    while (!block.empty()) {
      rows.integer(take_number(block));
      for (int text = 0; text < 5; ++text) rows.text(take_text(block));
      rows.integer(take_number(block)).instant(loaded_at);
      rows.integer(take_number(block));
    }
    rows.insert_into(session, table);
  };
  insert(pending_);
  std::uint64_t offset = 0;
  for (const std::size_t size : block_sizes_) {
    pending_.resize(size);
    offset += file_->read_at(offset, pending_);
    insert(pending_);
  }
}

}  // namespace landfall
