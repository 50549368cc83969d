#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "models/base/addresses.h"
#include "models/memory/page_frame.h"
#include "models/memory/policy.h"

namespace pmusim {

enum class Access : std::uint8_t { Read, Write, Execute };

struct Permissions {
  bool read = false;
  bool write = false;
  bool execute = false;

  [[nodiscard]] constexpr bool allow(Access access) const {
    if (access == Access::Read) return read;
    return access == Access::Write ? write : execute;
  }
  bool operator==(const Permissions&) const = default;
};

// What fills a mapping's pages as they are first touched.
class PageSource {
 public:
  virtual ~PageSource() = default;
  // The page that all its mappings share. Null if the source ends before `offset`.
  virtual std::shared_ptr<PageFrame> page(Bytes offset) = 0;
  // The same bytes, for one mapping alone.
  virtual std::shared_ptr<PageFrame> private_page(Bytes offset);
  [[nodiscard]] virtual bool may_be_written() const { return true; }
  [[nodiscard]] virtual bool has_huge_pages() const { return false; }
};

// How the program has said that it will go through a file.
enum class ReadPattern : std::uint8_t { Normal, Random, Sequential };

// Nothing is ever paged out, so a lock only says when pages are first touched, and bars some advice.
enum class PageLock : std::uint8_t { None, OnFault, Populated };

// What a forked child has of a range.
enum class Inheritance : std::uint8_t { Contents, Zeros, Nothing };

// What the program has asked for a range's pages.
struct PageAdvice {
  MemoryPolicy policy;
  std::optional<bool> huge;  // none leaves it to the machine
  ReadPattern pattern = ReadPattern::Normal;
  PageLock lock = PageLock::None;
  Inheritance inheritance = Inheritance::Contents;

  bool operator==(const PageAdvice&) const = default;
};

struct Mapping {
  VirtAddr begin{};
  VirtAddr end{};
  Permissions permissions;
  std::shared_ptr<PageSource> source;  // null for zeros
  Bytes offset{};                      // of `begin` in the source
  PageAdvice advice{};
  bool shared = false;  // its stores reach the source

  // The part that lies within the bounds.
  [[nodiscard]] Mapping clipped(VirtAddr low, VirtAddr high) const;
  // For a first touch. Null if the source ends before the page.
  [[nodiscard]] std::shared_ptr<PageFrame> contents_of(PageNumber page) const;
};

// The mapped ranges of an address space. Neighbours that continue each other are one mapping.
class Mappings {
 public:
  Mappings() { add_gap(VirtAddr{}, kEnd); }

  [[nodiscard]] std::size_t count() const { return by_end_.size(); }
  // The most that has been mapped at once.
  [[nodiscard]] Bytes peak_size() const { return peak_size_; }
  [[nodiscard]] const Mapping* at(VirtAddr address) const;
  // Clipped to the range, in order.
  [[nodiscard]] std::vector<Mapping> within(VirtAddr begin, Bytes size) const;
  // How much of the range is mapped, and allows the access if one is given, before the first byte that is
  // not.
  [[nodiscard]] Bytes reach(VirtAddr begin, Bytes size, std::optional<Access> access = {}) const;
  [[nodiscard]] std::optional<VirtAddr> highest_gap(Bytes size, VirtAddr low, VirtAddr high) const;

  // Replaces what was there.
  void insert(Mapping mapping);
  void erase(VirtAddr begin, VirtAddr end);

 private:
  using ByEnd = std::map<VirtAddr, Mapping>;
  static constexpr VirtAddr kEnd{~std::uint64_t{0}};

  // These two keep the gaps in step. What is added must lie in one.
  void add(Mapping mapping);
  Mapping remove(ByEnd::const_iterator mapping);
  [[nodiscard]] std::pair<VirtAddr, VirtAddr> gap_before(ByEnd::const_iterator mapping) const;
  void add_gap(VirtAddr begin, VirtAddr end);
  void remove_gap(VirtAddr begin, VirtAddr end);

  ByEnd by_end_;
  Bytes size_{};
  Bytes peak_size_{};
  // Their ends, by size. There are few distinct sizes however many mappings there are.
  std::map<Bytes, std::set<VirtAddr>> gaps_;
};

}  // namespace pmusim
