#include "models/os/container.h"

#include <algorithm>

namespace pmusim {

Container::Container(const ProcessOptions& options, Audience its_audience, ThreadId first_thread)
    : audience(std::move(its_audience)),
      files(options, audience.console),
      entropy(options.seed, RandomStream::GuestEntropy),
      layouts(options.seed, RandomStream::AddressLayout),
      next_thread(first_thread) {}

void Container::fill_with_entropy(std::span<std::byte> bytes) {
  std::ranges::generate(bytes, [this] { return static_cast<std::byte>(entropy.next()); });
}

void Container::warn_once(const std::string& message) {
  constexpr std::size_t kMostWarnings = 100;
  if (reported_gaps.size() < kMostWarnings && reported_gaps.insert(message).second)
    audience.console.warn(message);
}

}  // namespace pmusim
