#include "format/reader.h"

#include <array>
#include <utility>

#include "bytes/archive.h"
#include "bytes/encoding.h"
#include "bytes/expansion.h"
#include "bytes/lookahead.h"
#include "bytes/pgp.h"
#include "format/archive_reader.h"
#include "format/avro/avro_reader.h"
#include "format/csv/csv_reader.h"
#include "format/detect.h"
#include "format/json/json_reader.h"
#include "format/orc/orc_reader.h"
#include "format/parquet/parquet_reader.h"
#include "format/xlsx/xlsx_reader.h"

namespace landfall {
namespace {

using Kind = Layer::Kind;

/// A Content from its start. If it is the file itself, what is read pays for what is unpacked.
class ContentStream final : public Input {
 public:
  ContentStream(std::shared_ptr<Content> content, ExpansionShare share)
      : content_(std::move(content)), input_(content_->open()), share_(std::move(share)) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = input_->read(into);
    if (share_.layer == 0) share_.expansion->packed_bytes += count;
    return count;
  }

 private:
  std::shared_ptr<Content> content_;
  std::unique_ptr<Input> input_;
  ExpansionShare share_;
};

/// One layer's bytes, which come as a Content or as a stream and can be taken as either, once.
class Source {
 public:
  Source(std::shared_ptr<Content> content, ExpansionShare share)
      : share(std::move(share)), content_(std::move(content)) {}
  Source(std::unique_ptr<Input> stream, ExpansionShare share)
      : share(std::move(share)), stream_(std::make_unique<Lookahead>(std::move(stream))) {}

  /// A remote Content is cheap either to stream or to seek in, but not both.
  std::string_view head(bool will_seek) {
    if (content_ && will_seek) return {head_.data(), content_->read_at(0, head_)};
    if (!stream_) stream_ = std::make_unique<Lookahead>(std::make_unique<ContentStream>(content_, share));
    return stream_->peek(head_bytes);
  }

  std::unique_ptr<Input> take_stream() {
    head(false);
    return std::move(stream_);
  }

  std::shared_ptr<Content> take_content() {
    constexpr std::size_t most_in_memory = std::size_t{8} << 20;
    if (!content_) {
      const std::string_view start = stream_->peek(most_in_memory);
      content_ = start.size() < most_in_memory ? memory_content(Buffer(start)) : Spool().keep(*stream_);
    }
    stream_.reset();
    if (share.layer == 0) share.expansion->packed_bytes = content_->size();
    return content_;
  }

  ExpansionShare share;

 private:
  std::shared_ptr<Content> content_;
  std::unique_ptr<Lookahead> stream_;
  std::array<char, head_bytes> head_;
};

/// No row is read before the whole message has passed its integrity check.
std::shared_ptr<Content> decrypt(Source& source, const ReadOptions& options) {
  struct Plain final : Output {
    explicit Plain(ExpansionShare share) : share(std::move(share)) {}
    void write(std::string_view bytes) override {
      share.add(bytes.size());
      file.write_at(size, bytes);
      size += bytes.size();
    }
    void finish() override {}

    ExpansionShare share;
    File file = File::temporary(Spool::folder());
    std::uint64_t size = 0;
  } plain(source.share);
  decrypt_pgp(*source.take_stream(), plain, options.pgp_key, options.pgp_passphrase);
  return file_content(std::move(plain.file));
}

std::unique_ptr<Reader> open_text(std::unique_ptr<Input> bytes, std::string_view name, const ReadOptions& options) {
  auto text = std::make_unique<Lookahead>(decode_text(std::move(bytes), options.encoding));
  if (is_json_text(name, options, text->peek(head_bytes))) return open_json(std::move(text), options);
  return open_csv(std::move(text), options);
}

/// `compression` is the setting, until a layer has used it.
std::unique_ptr<Reader> open_layer(Source source, std::string_view name, std::string_view compression,
                                   const ReadOptions& options) {
  const Layer claimed = claimed_layer(name, compression, options);
  const Layer layer = detect_layer(name, compression, options, source.head(claimed.seeks()));
  const ExpansionShare& share = source.share;
  const auto open_member = [inner = share.inner(), &options](std::unique_ptr<Input> bytes, std::string_view name) {
    return open_layer({std::move(bytes), inner}, name, "", options);
  };
  switch (layer.kind) {
    case Kind::encrypted:
      return open_layer({decrypt(source, options), share.inner()}, layer.inner_name, compression, options);
    case Kind::compressed:
      return open_member(share.meter(decompress(layer.codec, source.take_stream())), layer.inner_name);
    case Kind::tar:
      return open_archive(Archive::tar(source.take_stream(), share), open_member);
    case Kind::zip:
      if (claimed.kind == Kind::zip || !is_workbook(Archive::zip(source.take_content(), share))) {
        return open_archive(Archive::zip(source.take_content(), share), open_member);
      }
      [[fallthrough]];
    case Kind::xlsx:
      return open_xlsx(source.take_content(), share, options);
    case Kind::parquet:
      return open_parquet(source.take_content(), options);
    case Kind::orc:
      return open_orc(source.take_content(), options);
    case Kind::avro:
      return open_avro(source.take_stream(), options);
    case Kind::text:
      break;
  }
  return open_text(source.take_stream(), layer.inner_name, options);
}

}  // namespace

std::unique_ptr<Reader> open_reader(std::shared_ptr<Content> content, const std::string& name,
                                    const ReadOptions& options) {
  return open_layer({std::move(content), {}}, name, options.compression, options);
}

}  // namespace landfall
