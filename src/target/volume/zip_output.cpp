#include "target/volume/zip_output.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <clocale>
#include <ctime>
#include <exception>
#include <string>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

namespace landfall {
namespace {

class ZipOutput final : public Output {
 public:
  ZipOutput(Output& archive, const std::string& member) : output_(archive) {
    check(archive_write_set_format_zip(archive_.get()));
    check(archive_write_set_bytes_in_last_block(archive_.get(), 1));
    check(archive_write_open(archive_.get(), this, nullptr, pass_on, nullptr));

    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), member.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    // libarchive marks a name as UTF-8 only under such a locale.
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t usual = uselocale(utf8);
    const int status = archive_write_header(archive_.get(), entry.get());
    uselocale(usual);
    check(status);
  }

  ~ZipOutput() override { archive_write_fail(archive_.get()); }

  void write(std::string_view bytes) override {
    if (!bytes.empty()) check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
  }
  void finish() override { check(archive_write_close(archive_.get())); }

 private:
  static la_ssize_t pass_on(archive* /*archive*/, void* self, const void* bytes, std::size_t size) {
    auto& zip = *static_cast<ZipOutput*>(self);
    try {
      zip.output_.write({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      zip.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* cause = archive_error_string(archive_.get());
    throw Error(Fault::fatal, "write.zip",
                fmt::format("Could not write the zip archive: {}.", cause != nullptr ? cause : ""),
                "Use another write.compression, such as gzip.");
  }

  Output& output_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_write_free)> archive_{archive_write_new(), archive_write_free};
};

}  // namespace

std::unique_ptr<Output> zip_output(Output& archive, std::string_view archive_name, std::string_view usual_ending) {
  std::string member(base_name(archive_name));
  if (ascii_lower(member).ends_with(".zip")) member.resize(member.size() - 4);
  if (!member.contains('.')) member += usual_ending;
  return std::make_unique<ZipOutput>(archive, member);
}

}  // namespace landfall
