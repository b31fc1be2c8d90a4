#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "bytes/digest.h"
#include "target/volume/edit.h"

namespace landfall {

/// What surrounds the rows of a part, as it goes into the file: encoded and compressed.
struct Frame {
  Buffer head;
  Buffer joint;
  Buffer tail;
  Buffer nothing;  ///< A valid file with no bytes in it, which takes some bytes when compressed.
};

/// Writes the parts of an output that is a run of bytes: copies and text. It takes replaced rows out, carries on in the
/// open part, and notes where each file's rows went. One thread at a time.
class PartWriter {
 public:
  struct Settings {
    Frame frame;
    std::uint64_t limit = 0;      ///< On a part's size; 0 is none.
    std::uint64_t size_hint = 0;  ///< Of a new part.
    bool keeps_checks = false;    ///< Whether spans get fingerprints, so that they can be replaced.
    /// Wraps each new part's draft, as an archive does.
    std::function<std::unique_ptr<Output>(Output& draft, const std::string& name)> wrap;
  };

  PartWriter(Edit& edit, Settings settings);

  /// Carries on in the edit's open part with a draft that the caller has got ready for more rows.
  void resume(Draft& draft);

  /// How many more bytes of rows fit in the current part.
  std::uint64_t room();
  bool is_part_empty();
  void write(const Parcel* parcel, std::string_view bytes, std::uint64_t rows);
  /// The next rows start a new part.
  void end_part();
  void finish();

 private:
  Draft& without_cuts(std::size_t index);
  void open();
  void put(std::string_view bytes);
  void end_span();

  Edit& edit_;
  Settings settings_;
  std::optional<std::size_t> waiting_part_;  ///< The edit's open part, until it is opened.
  std::size_t index_ = 0;
  Draft* draft_ = nullptr;
  std::unique_ptr<Output> wrapper_;
  std::uint64_t size_ = 0;

  const Parcel* span_owner_ = nullptr;
  Span span_;
  std::unique_ptr<Digest> span_check_;
};

}  // namespace landfall
