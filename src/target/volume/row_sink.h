#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "shape/shaper.h"
#include "target/volume/edit.h"
#include "target/volume/output_format.h"

namespace landfall {

/// Turns shaped rows into an output's parts. Its columns are those of `Edit::output`.
class RowSink {
 public:
  /// Puts a batch's rows in the output. One thread at a time, in order.
  using Placement = std::move_only_function<void(const Parcel& parcel, const ShapedBatch& batch)>;

  virtual ~RowSink() = default;
  /// Does what can be done on any thread. A value that cannot be written throws Fault::bad_file, with its location.
  virtual Placement prepare(const ShapedBatch& batch) = 0;
  virtual void finish() = 0;
};

/// What a part holds that the ledger knows nothing of, found by reading it.
struct Adoption {
  std::vector<TargetColumn> columns;
  std::uint64_t rows = 0;
  std::string ending;  ///< The last characters of its text.
};

/// `adoption` is null unless the edit adopts its open part.
std::unique_ptr<RowSink> text_sink(Edit& edit, const OutputFormat& format, const Adoption* adoption,
                                   const TargetContext& context);
std::unique_ptr<RowSink> parquet_sink(Edit& edit, const OutputFormat& format);

std::vector<NamedType> named_types(const std::vector<TargetColumn>& columns);

}  // namespace landfall
