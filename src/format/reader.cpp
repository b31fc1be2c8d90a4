#include "format/reader.h"

#include "bytes/encoding.h"
#include "bytes/lookahead.h"
#include "format/avro/avro_reader.h"
#include "format/csv/csv_reader.h"
#include "format/detect.h"
#include "format/json/json_reader.h"
#include "format/orc/orc_reader.h"
#include "format/parquet/parquet_reader.h"

namespace landfall {

std::unique_ptr<Reader> open_reader(std::shared_ptr<Content> content, const std::string& name,
                                    const ReadOptions& options) {
  struct Holding : Input {
    std::shared_ptr<Content> content;
    std::unique_ptr<Input> input;
    std::size_t read(std::span<char> into) override { return input->read(into); }
  };
  auto held = std::make_unique<Holding>();
  held->content = content;
  held->input = content->open();
  auto bytes = std::make_unique<Lookahead>(std::move(held));
  Layer layer = detect_layer(name, options.compression, options, bytes->peek(head_bytes));
  if (layer.kind == Layer::Kind::compressed) {
    bytes = std::make_unique<Lookahead>(decompress(layer.codec, std::move(bytes)));
    layer = detect_layer(layer.inner_name, "", options, bytes->peek(head_bytes));
    if (layer.seeks()) content = Spool().keep(*bytes);
  }
  if (layer.kind == Layer::Kind::parquet) return open_parquet(content, options);
  if (layer.kind == Layer::Kind::orc) return open_orc(content, options);
  if (layer.kind == Layer::Kind::avro) return open_avro(std::move(bytes), options);
  if (layer.kind != Layer::Kind::text) {
    throw Error(Fault::bad_file, "format.unknown", "This kind of file cannot be read as rows.", "Unpack it first.");
  }
  auto text = std::make_unique<Lookahead>(decode_text(std::move(bytes), options.encoding));
  if (is_json_text(layer.inner_name, options, text->peek(head_bytes))) return open_json(std::move(text), options);
  return open_csv(std::move(text), options);
}

}  // namespace landfall
