#include "target/volume/copy.h"

#include "target/volume/part_writer.h"

namespace landfall {
namespace {

class ParcelOutput final : public Output {
 public:
  ParcelOutput(PartWriter& writer, const Parcel* parcel) : writer_(writer), parcel_(parcel) {}
  void write(std::string_view bytes) override { writer_.write(parcel_, bytes, 0); }
  void finish() override {}

 private:
  PartWriter& writer_;
  const Parcel* parcel_;
};

}  // namespace

std::unique_ptr<Edit> copy_file(const Workshop& workshop, const OutputJob& job) {
  auto edit = std::make_unique<Edit>(workshop, job, "");
  PartWriter writer(*edit,
                    {.size_hint = job.parcels.front()->entry.bytes, .keeps_checks = appends(workshop.context.task)});
  for (const Parcel* parcel : edit->parcels()) {
    ParcelOutput output(writer, parcel);
    if (const auto bytes = parcel->content->in_memory()) {
      output.write(*bytes);
    } else {
      pump(*parcel->content->open(), output);
    }
  }
  writer.finish();
  edit->seal();
  return edit;
}

}  // namespace landfall
