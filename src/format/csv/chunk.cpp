#include "format/csv/chunk.h"

#include <mutex>
#include <vector>

#include "base/parallel.h"

namespace landfall::csv {
namespace {

class ChunkPool {
 public:
  std::unique_ptr<Chunk> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Chunk>();
    std::unique_ptr<Chunk> chunk = std::move(idle_.back());
    idle_.pop_back();
    return chunk;
  }

  void give_back(std::unique_ptr<Chunk> chunk) {
    constexpr std::size_t most_idle_bytes = std::size_t{8} << 20;
    if (chunk->bytes.capacity() + chunk->cells.capacity() > most_idle_bytes) return;
    for (Buffer* buffer : {&chunk->bytes, &chunk->marks, &chunk->cells}) buffer->resize(0);
    chunk->outline.reset();
    const std::lock_guard lock(mutex_);
    if (idle_.size() < 4 * core_count()) idle_.push_back(std::move(chunk));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Chunk>> idle_;
};

}  // namespace

std::shared_ptr<Chunk> recycled_chunk() {
  static const auto pool = std::make_shared<ChunkPool>();
  return {pool->take().release(), [home = pool](Chunk* chunk) { home->give_back(std::unique_ptr<Chunk>(chunk)); }};
}

}  // namespace landfall::csv
