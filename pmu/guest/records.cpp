#include "pmu/guest/records.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "models/probe/probe.h"
#include "pmu/exact/truth.h"
#include "pmu/perf_data/data_source.h"

namespace pmusim {
namespace {

std::string with_header(perf_event_type type, std::uint16_t misc, const RecordWords& body) {
  const std::size_t size = body.size() * sizeof body.front();
  const perf_event_header header{type, misc, static_cast<std::uint16_t>(sizeof header + size)};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header)
      .append(reinterpret_cast<const char*>(body.data()), size);
}

void add_wanted(const EventRequest& request, RecordWords& body,
                std::initializer_list<std::pair<std::uint64_t, std::uint64_t>> fields) {
  for (const auto& [field, value] : fields)
    if (request.wants(field)) body.push_back(value);
}

void add_call_chain(const perf_event_attr& attributes, const Sample& sample, RecordWords& body) {
  const bool in_kernel = sample.ip == kKernelIp;
  RecordWords chain;
  if (in_kernel && attributes.exclude_callchain_kernel == 0) chain = {PERF_CONTEXT_KERNEL, raw(sample.ip)};
  if (attributes.exclude_callchain_user == 0) {
    chain.push_back(PERF_CONTEXT_USER);
    const std::size_t most = chain.size() + (attributes.sample_max_stack != 0 ? attributes.sample_max_stack
                                                                              : PERF_MAX_STACK_DEPTH);
    if (!in_kernel) chain.push_back(raw(sample.ip));
    for (const VirtAddr caller : sample.callers) chain.push_back(raw(caller));
    chain.resize(std::min(chain.size(), most));
  }
  body.push_back(chain.size());
  body.insert(body.end(), chain.begin(), chain.end());
}

// The last fields. All threads are in the root cgroup, and there is no AUX data.
void add_pages(const EventRequest& request, const Sample& sample, const AddressSpace& memory,
               RecordWords& body) {
  if (request.attributes.sample_type < PERF_SAMPLE_PHYS_ADDR) return;
  const auto page_size_at = [&](VirtAddr address) {
    return memory.node_of(address) ? raw(memory.is_huge(address) ? kHugePageSize : kPageSize) : 0;
  };
  add_wanted(request, body,
             {{PERF_SAMPLE_PHYS_ADDR, raw(memory.peek(sample.access.address, Access::Read).physical)},
              {PERF_SAMPLE_CGROUP, 1},
              {PERF_SAMPLE_DATA_PAGE_SIZE, page_size_at(sample.access.address)},
              {PERF_SAMPLE_CODE_PAGE_SIZE, page_size_at(sample.ip)},
              {PERF_SAMPLE_AUX, 0}});
}

}  // namespace

std::string sample_record(const EventRequest& request, std::uint64_t id, const Sample& sample,
                          const RecordWords& counts, const Thread& thread) {
  const perf_event_attr& attributes = request.attributes;
  const bool in_kernel = sample.ip == kKernelIp;
  RecordWords body;
  add_wanted(request, body,
             {{PERF_SAMPLE_IDENTIFIER, id},
              {PERF_SAMPLE_IP, raw(sample.ip)},
              {PERF_SAMPLE_TID, ids_of(&thread)},
              {PERF_SAMPLE_TIME, request.stamp_of(sample.time)},
              {PERF_SAMPLE_ADDR, raw(sample.access.address)},
              {PERF_SAMPLE_ID, id},
              {PERF_SAMPLE_STREAM_ID, id},
              {PERF_SAMPLE_CPU, raw(sample.core)},
              {PERF_SAMPLE_PERIOD, sample.period}});
  if (request.wants(PERF_SAMPLE_READ)) body.insert(body.end(), counts.begin(), counts.end());
  if (request.wants(PERF_SAMPLE_CALLCHAIN)) add_call_chain(attributes, sample, body);
  constexpr std::uint64_t kFourZeroBytes = 4;
  add_wanted(request, body,
             {{PERF_SAMPLE_RAW, kFourZeroBytes}, {PERF_SAMPLE_BRANCH_STACK, sample.branches.size()}});
  for (const TakenBranch& branch : sample.branches)
    body.insert(body.end(), {raw(branch.from), raw(branch.to), branch.mispredicted ? 1U : 2U});
  if (request.wants(PERF_SAMPLE_REGS_USER)) add_registers(attributes.sample_regs_user, sample, body);
  if (request.wants(PERF_SAMPLE_STACK_USER)) add_stack(Bytes{attributes.sample_stack_user}, sample, body);
  add_wanted(request, body,
             {{PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, raw(sample.access.latency)},
              {PERF_SAMPLE_DATA_SRC, encode_data_source(sample.access)},
              {PERF_SAMPLE_TRANSACTION, 0}});
  if (request.wants(PERF_SAMPLE_REGS_INTR)) add_registers(attributes.sample_regs_intr, sample, body);
  add_pages(request, sample, thread.space->memory, body);
  const unsigned level = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  return with_header(
      PERF_RECORD_SAMPLE,
      static_cast<std::uint16_t>(level | (attributes.precise_ip > 1 ? PERF_RECORD_MISC_EXACT_IP : 0)), body);
}

std::string other_record(const EventRequest& request, std::uint64_t id, perf_event_type type,
                         RecordWords body, const Occasion& where, std::uint16_t misc) {
  if (request.attributes.sample_id_all != 0)
    add_wanted(request, body,
               {{PERF_SAMPLE_TID, ids_of(where.thread)},
                {PERF_SAMPLE_TIME, request.stamp_of(where.time)},
                {PERF_SAMPLE_ID, id},
                {PERF_SAMPLE_STREAM_ID, id},
                {PERF_SAMPLE_CPU, raw(where.core)},
                {PERF_SAMPLE_IDENTIFIER, id}});
  return with_header(type, misc, body);
}

RecordWords mapping_body(const EventRequest& request, const Thread& thread, const Mapping& mapping,
                         std::span<const std::byte> build_id) {
  const MappingOrigin origin = origin_of(*thread.space, mapping);
  RecordWords body{ids_of(&thread), raw(mapping.begin), raw(mapping.end - mapping.begin),
                   origin.inode == 0 ? raw(mapping.begin) : raw(origin.offset)};
  if (request.attributes.mmap2 != 0) {
    const auto [read, write, execute] = mapping.permissions;
    const std::uint64_t protection =
        (read ? PROT_READ : 0) | (write ? PROT_WRITE : 0) | (execute ? PROT_EXEC : 0);
    const std::uint64_t flags = mapping.shared ? MAP_SHARED : MAP_PRIVATE;
    constexpr std::uint64_t kDevice = std::uint64_t{1} << 32;  // 0:1
    std::array<std::uint64_t, 3> identity{origin.inode != 0 ? kDevice : 0, origin.inode, 0};
    if (!build_id.empty()) {
      identity = {build_id.size()};
      std::ranges::copy(build_id, std::as_writable_bytes(std::span(identity)).subspan(4).begin());
    }
    body.insert(body.end(), identity.begin(), identity.end());
    body.push_back(flags << 32 | protection);
  }
  const std::string name = origin.name.empty() ? "//anon" : origin.name;
  const std::size_t start = body.size();
  body.resize(start + name.size() / sizeof body.front() + 1);
  name.copy(reinterpret_cast<char*>(&body[start]), name.size());
  return body;
}

}  // namespace pmusim
