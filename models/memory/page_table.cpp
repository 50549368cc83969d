#include "models/memory/page_table.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace pmusim {
namespace {

constexpr std::size_t kIndexBits = 9;
constexpr std::size_t kEntries = std::size_t{1} << kIndexBits;
constexpr Bytes kEntrySize = 8_B;

}  // namespace

template <std::size_t Level>
struct PageTable::Table {
  static constexpr bool kLeaf = Level == 0;
  static constexpr std::uint64_t kPagesPerEntry = std::uint64_t{1} << (kIndexBits * Level);
  using Child = Table<kLeaf ? 0 : Level - 1>;
  using Entries = std::array<std::conditional_t<kLeaf, Page, std::unique_ptr<Child>>, kEntries>;

  Table(PageTable& owner, unsigned node, std::shared_ptr<Entries> shared = nullptr)
      : tree(owner),
        frame(owner.frames_.allocate(node)),
        entries(shared ? std::move(shared) : std::make_shared<Entries>()) {
    ++tree.tables_;
  }

  ~Table() {
    tree.frames_.release(frame);
    --tree.tables_;
  }

  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  static std::size_t index(PageNumber number) { return raw(number) / kPagesPerEntry % kEntries; }

  [[nodiscard]] std::unique_ptr<Table> copy_for(PageTable& owner, unsigned node) const {
    auto copy = std::make_unique<Table>(owner, node, kLeaf ? entries : nullptr);
    copy->used = used;
    if constexpr (!kLeaf) {
      for (std::size_t at = 0; at < kEntries; ++at)
        if (const auto& child = (*entries)[at]) (*copy->entries)[at] = child->copy_for(owner, node);
    }
    return copy;
  }

  auto& own_entry(PageNumber number) {
    if constexpr (kLeaf) {
      if (entries.use_count() > 1) entries = std::make_shared<Entries>(*entries);
    }
    return (*entries)[index(number)];
  }

  // Null if the page has no table.
  [[nodiscard]] Table<0>* leaf_of(PageNumber number) {
    if constexpr (kLeaf) {
      return this;
    } else {
      const auto& entry = (*entries)[index(number)];
      return entry ? entry->leaf_of(number) : nullptr;
    }
  }

  void walk(PageNumber number, Walk& addresses) const {
    const auto& entry = (*entries)[index(number)];
    if constexpr (kLeaf) {
      if (entry.kind == PageKind::PartOfHuge) return;
    }
    std::fill(addresses.end() - (Level + 1), addresses.end(), frame + kEntrySize * index(number));
    if constexpr (!kLeaf) {
      if (entry) entry->walk(number, addresses);
    }
  }

  void insert(PageNumber number, Page page, unsigned node) {
    auto& entry = own_entry(number);
    if constexpr (kLeaf) {
      entry = std::move(page);
      ++used;
      ++tree.pages_;
    } else {
      if (!entry) {
        entry = std::make_unique<Child>(tree, node);
        ++used;
      }
      entry->insert(number, std::move(page), node);
    }
  }

  [[nodiscard]] std::uint64_t count(std::uint64_t begin, std::uint64_t end) const {
    if (kLeaf && end - begin == kEntries) return used;
    std::uint64_t sum = 0;
    for (std::uint64_t next = 0; begin < end; begin = next) {
      next = std::min(end, (begin / kPagesPerEntry + 1) * kPagesPerEntry);
      const auto& entry = (*entries)[index(PageNumber{begin})];
      if constexpr (kLeaf)
        sum += entry.kind != PageKind::Absent ? 1 : 0;
      else
        sum += entry ? entry->count(begin, next) : 0;
    }
    return sum;
  }

  void visit(std::uint64_t begin, std::uint64_t end, const Visitor& visitor) {
    while (begin < end) {
      const std::uint64_t next = std::min(end, (begin / kPagesPerEntry + 1) * kPagesPerEntry);
      auto& entry = own_entry(PageNumber{begin});
      if constexpr (kLeaf) {
        if (entry.kind != PageKind::Absent) {
          visitor(PageNumber{begin}, entry);
          if (entry.kind == PageKind::Absent) {
            --used;
            --tree.pages_;
          }
        }
      } else if (entry) {
        entry->visit(begin, next, visitor);
        if (entry->used == 0) {
          entry.reset();
          --used;
        }
      }
      begin = next;
    }
  }

  PageTable& tree;
  PhysAddr frame;
  std::size_t used = 0;
  std::shared_ptr<Entries> entries;
};

PageTable::PageTable(FrameAllocator& frames, unsigned node)
    : frames_(frames), root_(std::make_unique<Table<kLevels - 1>>(*this, node)) {}

PageTable::PageTable(const PageTable& original, unsigned node)
    : frames_(original.frames_), pages_(original.pages_), root_(original.root_->copy_for(*this, node)) {}

PageTable::~PageTable() = default;

const Page* PageTable::find(PageNumber number) const {
  const Table<0>* leaf = number < page_of(kUserSpaceEnd) ? root_->leaf_of(number) : nullptr;
  const Page* page = leaf ? &(*leaf->entries)[Table<0>::index(number)] : nullptr;
  return page && page->kind != PageKind::Absent ? page : nullptr;
}

Page& PageTable::change(PageNumber number) { return root_->leaf_of(number)->own_entry(number); }

bool PageTable::has_leaf_table(PageNumber number) const { return root_->leaf_of(number) != nullptr; }

PageTable::Walk PageTable::walk(PageNumber number) const {
  Walk addresses;
  root_->walk(number, addresses);
  return addresses;
}

std::uint64_t PageTable::pages_in(PageNumber begin, PageNumber end) const {
  return root_->count(raw(begin), raw(end));
}

Bytes PageTable::host_size() const { return Bytes{sizeof(Table<0>::Entries)} * tables_; }

void PageTable::insert(PageNumber number, Page page, unsigned node) {
  root_->insert(number, std::move(page), node);
}

void PageTable::visit(PageNumber begin, PageNumber end, const Visitor& visitor) {
  root_->visit(raw(begin), raw(std::min(end, page_of(kUserSpaceEnd))), visitor);
}

void PageTable::clear() {
  *root_->entries = {};
  root_->used = pages_ = 0;
}

}  // namespace pmusim
