#pragma once

#include <memory>
#include <vector>

#include "models/os/inode.h"

namespace pmusim {

// A process's table of open files. Failures throw Errno.
class Descriptors {
 public:
  struct Slot {
    std::shared_ptr<OpenFile> file;
    bool close_on_exec = false;
  };

  // It follows later changes of the limit.
  Descriptors(const linux_abi::Limit& limit, int process) : limit_(limit), process_(process) {}

  [[nodiscard]] bool is_open(int number) const {
    return number >= 0 && std::cmp_less(number, slots_.size()) && slots_[number].file;
  }
  [[nodiscard]] bool in_range(int number) const { return number >= 0 && std::cmp_less(number, limit_.soft); }

  Slot& slot(int number) {
    require(is_open(number), EBADF);
    return slots_[number];
  }
  // Unlike `slot`, these two know no file that was opened with O_PATH.
  [[nodiscard]] bool is_usable(int number) const {
    return is_open(number) && !has(slots_[number].file->flags, linux_abi::kPathOnly);
  }
  OpenFile& operator[](int number) {
    require(is_usable(number), EBADF);
    return *slots_[number].file;
  }

  // A process loses its locks on a file with any of its descriptors for it.
  void close(int number) {
    if (is_usable(number)) slots_[number].file->inode->locks.release({.process = process_});
    slot(number) = {};
  }
  // For fork. The child shares the openings, and has none of the process's locks.
  void inherit(const Descriptors& parent) { slots_ = parent.slots_; }

  // Those that are open, in order.
  [[nodiscard]] std::vector<int> numbers() const {
    std::vector<int> open;
    for (int number = 0; std::cmp_less(number, slots_.size()); ++number)
      if (is_open(number)) open.push_back(number);
    return open;
  }

  [[nodiscard]] int lowest_free(int from = 0) const {
    while (is_open(from)) ++from;
    require(in_range(from), EMFILE);
    return from;
  }

  int put(int number, std::shared_ptr<OpenFile> file, bool close_on_exec) {
    require(in_range(number), EBADF);
    if (std::cmp_greater_equal(number, slots_.size())) slots_.resize(number + 1);
    if (is_open(number)) close(number);
    slots_[number] = {std::move(file), close_on_exec};
    return number;
  }
  int add(std::shared_ptr<OpenFile> file, bool close_on_exec) {
    return put(lowest_free(), std::move(file), close_on_exec);
  }

 private:
  const linux_abi::Limit& limit_;
  int process_;
  std::vector<Slot> slots_;
};

}  // namespace pmusim
