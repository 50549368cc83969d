// The records that tell of threads, mappings and switches, beside an event's samples.
#include <array>
#include <bit>
#include <cstdint>

#include "pmu/guest/perf_event.h"

namespace pmusim {
namespace {

Occasion place_of(const Thread& thread, Time now) { return {&thread, thread.core, now}; }

std::uint64_t pair_of(int low, int high) { return static_cast<std::uint64_t>(high) << 32 | low; }

}  // namespace

void PerfEvent::emit_about(const Occasion& where, perf_event_type kind, const RecordWords& body,
                           std::uint16_t misc) {
  if (is_enabled() && may_run_on(where.core))
    emit(other_record(request_, id_, kind, body, where, misc), where);
}

bool PerfEvent::tracks_threads() const {
  const perf_event_attr& attributes = request_.attributes;
  return (attributes.task | attributes.comm | attributes.mmap | attributes.mmap2 | attributes.mmap_data) != 0;
}

void PerfEvent::follow_birth(const Thread& child, const Thread& parent, Time now) {
  if (!watches(parent.id)) return;
  const perf_event_attr& leaders = leader_->request_.attributes;
  if (leaders.inherit != 0 && (leaders.inherit_thread == 0 || child.process == parent.process))
    threads_.insert(child.id);
  if (tracks_threads())
    emit_about(place_of(parent, now), PERF_RECORD_FORK,
               {pair_of(child.process->number(), parent.process->number()),
                pair_of(child.number(), parent.number()), request_.stamp_of(now)});
}

void PerfEvent::follow_name(const Thread& thread, Time now, std::uint16_t misc) {
  const auto name = std::bit_cast<std::array<std::uint64_t, 2>>(thread.name);
  if (watches(thread.id) && request_.attributes.comm != 0)
    emit_about(place_of(thread, now), PERF_RECORD_COMM, {ids_of(&thread), name[0], name[1]}, misc);
}

void PerfEvent::follow_exec(const Thread& thread, Time now) {
  if (threads_.contains(thread.id)) {
    if (request_.attributes.remove_on_exec != 0) stop_watching(thread);
    if (request_.attributes.enable_on_exec != 0) set_enabled(true);
    request_.attributes.enable_on_exec = 0;
  }
  follow_name(thread, now, PERF_RECORD_MISC_COMM_EXEC);
}

void PerfEvent::follow_exit(const Thread& thread, Time now) {
  if (!watches(thread.id)) return;
  const int parent = thread.process->parent ? thread.process->parent->number() : 1;
  if (tracks_threads())
    emit_about(place_of(thread, now), PERF_RECORD_EXIT,
               {pair_of(thread.process->number(), parent), pair_of(thread.number(), parent),
                request_.stamp_of(now)});
  stop_watching(thread);
}

// Whoever polls the event hears when no thread is left.
void PerfEvent::stop_watching(const Thread& thread) {
  threads_.erase(thread.id);
  samplers_.erase(thread.id);
  ++context_.version;
  note_filled();
  context_.has_news = true;
}

void PerfEvent::follow_mapping(const Thread& thread, const Mapping& mapping, Time now) {
  const perf_event_attr& attributes = request_.attributes;
  const bool is_code = mapping.permissions.execute;
  if (!watches(thread.id) || (is_code ? attributes.mmap | attributes.mmap2 : attributes.mmap_data) == 0)
    return;
  const MappedFile* source = file_of(mapping);
  const std::optional<ModuleId> module = source ? source->contents().module : std::nullopt;
  const std::span<const std::byte> build_id =
      attributes.mmap2 != 0 && attributes.build_id != 0 && module
          ? thread.process->container.audience.modules.build_id_of(*module)
          : std::span<const std::byte>();
  emit_about(place_of(thread, now), attributes.mmap2 != 0 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP,
             mapping_body(request_, thread, mapping, build_id),
             PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
                 (build_id.empty() ? 0 : PERF_RECORD_MISC_MMAP_BUILD_ID));
}

// A core's event also names the other thread, which is 0 if the core idles.
void PerfEvent::follow_switch(const ContextSwitch& change) {
  if (request_.attributes.context_switch == 0) return;
  const auto tell = [&](const Thread* thread, const Thread* other, std::uint16_t misc) {
    const Occasion where{thread, change.core, change.time};
    if (is_per_core())
      emit_about(where, PERF_RECORD_SWITCH_CPU_WIDE, {ids_of(other)}, misc);
    else if (thread && threads_.contains(thread->id))
      emit_about(where, PERF_RECORD_SWITCH, {}, misc);
  };
  tell(change.from, change.to,
       PERF_RECORD_MISC_SWITCH_OUT | (change.preempts ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0));
  tell(change.to, change.from, 0);
}

}  // namespace pmusim
