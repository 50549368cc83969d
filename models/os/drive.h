#pragma once

#include "models/os/regular_file.h"
#include "models/os/thread.h"

namespace pmusim {

// A node's storage, as the kernel uses it. The calls that return a time give that at which it is done.
class Drive {
 public:
  explicit Drive(const StorageConfig& config) : device_(config) {}

  Time transfer(Bytes size, Time now);
  Time sync(RegularFile& file, Time now);
  Time read(Thread& reader, RegularFile& file, Bytes offset, Bytes size, ReadPattern pattern, Time now);
  void read_ahead(Thread& reader, RegularFile& file, Bytes offset, Bytes size, Time now);

  bool takes_no_time = false;  // while fast-forwarding

 private:
  template <class Fetch>
  void fetch_for(Thread& reader, Time now, Fetch fetch);

  StorageDevice device_;
};

}  // namespace pmusim
