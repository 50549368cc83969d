#include "models/os/drive.h"

#include <algorithm>
#include <optional>

namespace pmusim {

template <class Fetch>
void Drive::fetch_for(Thread& reader, Time now, Fetch fetch) {
  std::optional<StorageDevice> instant;
  if (takes_no_time)
    instant.emplace(StorageConfig{.bandwidth = BytesPerSecond{~std::uint64_t{0}}, .queue_depth = 1});
  StorageDevice& device = instant ? *instant : device_;
  const Bytes before = device.transferred();
  fetch(device, instant ? Time{} : now);
  reader.usage.read += device.transferred() - before;
}

Time Drive::transfer(Bytes size, Time now) {
  return takes_no_time || size == 0_B ? now : device_.transfer(size, now);
}

Time Drive::sync(RegularFile& file, Time now) {
  file.write_back();
  return transfer(file.cache.take_dirty(), now) + device_.config().fsync_latency;
}

Time Drive::read(Thread& reader, RegularFile& file, Bytes offset, Bytes size, ReadPattern pattern, Time now) {
  Time done{};
  fetch_for(reader, now, [&](StorageDevice& device, Time start) {
    done = file.cache.read(offset, size, file.size(), pattern, device, start);
  });
  return done;
}

void Drive::read_ahead(Thread& reader, RegularFile& file, Bytes offset, Bytes size, Time now) {
  if (offset >= file.size()) return;
  fetch_for(reader, now, [&](StorageDevice& device, Time start) {
    file.cache.read_ahead(offset, std::min(size, file.size() - offset), device, start);
  });
}

}  // namespace pmusim
