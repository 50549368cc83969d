// The formats are those of proc(5).
#include "models/os/process_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "models/os/generated_file.h"
#include "models/os/guest_time.h"
#include "models/os/mapped_memory.h"

namespace pmusim {
namespace {

// A process, or one of its threads. A file about it may be read after it is gone.
struct Task {
  std::weak_ptr<Process> owner;
  int number = 0;
  bool is_thread = false;

  [[nodiscard]] Process& process() const {
    require(!owner.expired(), ESRCH);
    return *owner.lock();
  }

  // Null for a process whose first thread has ended.
  [[nodiscard]] Thread* thread() const {
    Thread* found = process().find_thread(number);
    require(found != nullptr || !is_thread, ESRCH);
    return found;
  }

  [[nodiscard]] std::string name() const { return (thread() ? thread()->name : process().last_name).data(); }

  [[nodiscard]] ResourceUsage usage() const {
    const Time now = process().kernel.time_of_call;
    return is_thread ? thread()->usage_at(now) : process().usage_at(now);
  }

  [[nodiscard]] std::string_view state() const {
    if (!thread()) return "Z (zombie)";
    if (process().stopped_by != Signal::None) return "T (stopped)";
    if (!thread()->wait) return "R (running)";
    return thread()->wait->kind == WaitKind::Storage ? "D (disk sleep)" : "S (sleeping)";
  }
};

// The sizes of a process's memory.
struct Extent {
  Bytes mapped{};
  Bytes resident{};
  Bytes from_files{};  // of what is resident, as is the next
  Bytes shared{};
  Bytes code{};
  Bytes data{};
  Bytes stack{};
};

Extent extent_of(const Process& process) {
  Extent extent;
  if (!process.space) return extent;
  for (const Mapping& mapping : process.space->all_mappings()) {
    const Bytes size = mapping.end - mapping.begin;
    const Bytes resident = process.memory().resident_in(mapping.begin, size);
    extent.mapped += size;
    extent.resident += resident;
    if (mapping.source && !file_of(mapping)) extent.shared += resident;
    if (file_of(mapping) && (mapping.shared || !mapping.permissions.write)) extent.from_files += resident;
    if (mapping.permissions.execute) extent.code += size;
    if (mapping.end == process.space->layout.stack_top)
      extent.stack += size;
    else if (mapping.permissions.write && !mapping.shared)
      extent.data += size;
  }
  return extent;
}

std::string maps_line(const UserSpace& space, const Mapping& mapping) {
  const auto [read, write, execute] = mapping.permissions;
  const MappingOrigin origin = origin_of(space, mapping);
  const std::string fields =
      fmt::format("{:08x}-{:08x} {}{}{}{} {:08x} 00:{:02x} {} ", raw(mapping.begin), raw(mapping.end),
                  read ? 'r' : '-', write ? 'w' : '-', execute ? 'x' : '-', mapping.shared ? 's' : 'p',
                  raw(origin.offset), origin.inode != 0 ? 1 : 0, origin.inode);
  return origin.name.empty() ? fields + '\n' : fmt::format("{:72} {}\n", fields, origin.name);
}

template <bool WithSizes>
std::string maps_of(const Task& task) {
  const std::shared_ptr<UserSpace>& space = task.process().space;
  std::string text;
  for (const Mapping& mapping : space ? space->all_mappings() : std::vector<Mapping>()) {
    text += maps_line(*space, mapping);
    if (!WithSizes) continue;
    const Bytes size = mapping.end - mapping.begin;
    text += fmt::format(
        "Size:           {:8} kB\nKernelPageSize: {:8} kB\nRss:            {:8} kB\nSwap:           {:8} "
        "kB\n",
        size / 1_KiB, kPageSize / 1_KiB, space->memory.resident_in(mapping.begin, size) / 1_KiB, 0);
  }
  return text;
}

std::string statm_of(const Task& task) {
  const Extent extent = extent_of(task.process());
  return fmt::format("{} {} {} {} 0 {} 0\n", extent.mapped / kPageSize, extent.resident / kPageSize,
                     (extent.from_files + extent.shared) / kPageSize, extent.code / kPageSize,
                     (extent.data + extent.stack) / kPageSize);
}

int parent_number(const Process& process) { return process.parent ? process.parent->number() : 1; }

struct SignalMasks {
  SignalSet pending = 0;
  SignalSet blocked = 0;
  SignalSet ignored = 0;
  SignalSet caught = 0;
};

SignalMasks signal_masks_of(const Task& task) {
  SignalMasks masks;
  if (const Thread* thread = task.thread())
    masks = {set_of(thread->pending_signals), thread->blocked_signals};
  for (SignalSet bit = 1; const Disposition& disposition : task.process().dispositions) {
    if (disposition.handler == Disposition::kIgnore) masks.ignored |= bit;
    if (disposition.handler > Disposition::kIgnore) masks.caught |= bit;
    bit <<= 1;
  }
  return masks;
}

std::string stat_of(const Task& task) {
  const Process& process = task.process();
  const ResourceUsage own = task.usage();
  const ResourceUsage& children = process.usage_of_children;
  const Extent extent = extent_of(process);
  const SignalMasks signals = signal_masks_of(task);
  const UserSpace::Layout layout = process.space ? process.space->layout : UserSpace::Layout();
  const Thread* thread = task.thread();
  return fmt::format("{} ({}) {} {} {} {} 0 -1 0 ", task.number, task.name(), task.state().front(),
                     parent_number(process), process.group, process.session) +
         fmt::format("{} {} {} {} {} {} {} {} 20 0 {} 0 {} ", own.minor_faults, children.minor_faults,
                     own.major_faults, children.major_faults, (own.cpu - own.in_kernel) / kClockTick,
                     own.in_kernel / kClockTick, (children.cpu - children.in_kernel) / kClockTick,
                     children.in_kernel / kClockTick, process.threads.size(), process.started / kClockTick) +
         fmt::format("{} {} {} {} {} {} 0 0 {} {} {} {} 0 0 0 {} {} 0 {} 0 0 0 ", raw(extent.mapped),
                     extent.resident / kPageSize, linux_abi::Limit::kInfinite, raw(layout.code_begin),
                     raw(layout.code_end), raw(layout.first_stack_pointer), signals.pending, signals.blocked,
                     signals.ignored, signals.caught, raw(process.exit_signal),
                     thread ? raw(thread->core) : 0, thread ? raw(thread->policy) : 0) +
         fmt::format("{0} {1} {1} {2} {3} {3} {4} 0\n", raw(layout.code_end), raw(layout.heap_begin),
                     raw(layout.arguments), raw(layout.environment), raw(layout.environment_end));
}

std::string status_text_of(const Task& task) {
  const Process& process = task.process();
  const Extent extent = extent_of(process);
  const ResourceUsage usage = task.usage();
  std::string text = fmt::format(
      "Name:\t{0}\nUmask:\t{1:04o}\nState:\t{2}\nTgid:\t{3}\nNgid:\t0\nPid:\t{4}\nPPid:\t{5}\nTracerPid:\t0\n"
      "Uid:\t{6}\t{6}\t{6}\t{6}\nGid:\t{6}\t{6}\t{6}\t{6}\nGroups:\t \nNStgid:\t{3}\nNSpid:\t{4}\n",
      task.name(), process.creation_mask, task.state(), process.number(), task.number, parent_number(process),
      kUserId);
  if (process.space) {
    const AddressSpace& memory = process.memory();
    for (const auto& [name, size] : std::initializer_list<std::pair<std::string_view, Bytes>>{
             {"VmPeak", memory.mappings().peak_size()},
             {"VmSize", extent.mapped},
             {"VmHWM", memory.peak_resident()},
             {"VmRSS", extent.resident},
             {"RssAnon", extent.resident - extent.from_files - extent.shared},
             {"RssFile", extent.from_files},
             {"RssShmem", extent.shared},
             {"VmData", extent.data},
             {"VmStk", extent.stack},
             {"VmExe", extent.code},
             {"VmPTE", memory.page_tables()},
             {"VmSwap", 0_B}})
      text += fmt::format("{}:\t{:8} kB\n", name, size / 1_KiB);
  }
  const SignalMasks signals = signal_masks_of(task);
  const CoreSet cores = task.thread() ? task.thread()->affinity : CoreSet();
  std::vector<std::string> ranges;
  for (std::uint64_t left = cores.bits(); left != 0; left &= left + (left & -left)) {
    const int first = std::countr_zero(left);
    const int last = first + std::countr_one(left >> first) - 1;
    ranges.push_back(first == last ? fmt::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return text + fmt::format(
                    "Threads:\t{}\nSigPnd:\t{:016x}\nShdPnd:\t{:016x}\nSigBlk:\t{:016x}\nSigIgn:\t{:016x}\n"
                    "SigCgt:\t{:016x}\nCpus_allowed:\t{:x}\nCpus_allowed_list:\t{}\n"
                    "voluntary_ctxt_switches:\t{}\nnonvoluntary_ctxt_switches:\t{}\n",
                    std::max<std::size_t>(process.threads.size(), 1), signals.pending,
                    set_of(process.pending_signals), signals.blocked, signals.ignored, signals.caught,
                    cores.bits(), fmt::join(ranges, ","), usage.waits, usage.preemptions);
}

template <VirtAddr UserSpace::Layout::* Begin, VirtAddr UserSpace::Layout::* End>
std::string memory_between(const Task& task) {
  const std::shared_ptr<UserSpace>& space = task.process().space;
  if (!space) return "";
  std::string text(raw(space->layout.*End - space->layout.*Begin), '\0');
  return space->memory.read(space->layout.*Begin, std::as_writable_bytes(std::span(text))) ? text : "";
}

std::string auxv_of(const Task& task) {
  if (!task.process().space) return "";
  const auto bytes = std::as_bytes(std::span(task.process().space->layout.auxiliary_vector));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string io_of(const Task& task) {
  return fmt::format("read_bytes: {}\nwrite_bytes: {}\n", raw(task.usage().read), raw(task.usage().written));
}

std::string children_of(const Task& task) {
  std::string text;
  if (task.number == task.process().number())
    for (const auto& [number, child] : task.process().children) text += fmt::format("{} ", number);
  return text;
}

std::shared_ptr<Inode> link_to(const std::string& path, std::shared_ptr<Inode> destination) {
  const auto link = std::make_shared<SymbolicLink>(destination->links == 0 ? path + " (deleted)" : path);
  link->destination = std::move(destination);
  return link;
}

std::shared_ptr<Inode> link_to(const OpenFile& file) {
  if (!file.path.empty() && !file.path.starts_with("/proc/")) return link_to(file.path, file.inode);
  if (!file.inode->is_stream()) return link_to("anon_inode:[pmusim]", file.inode);
  return link_to(
      fmt::format("{}:[{}]", file.inode->type == FileType::Pipe ? "pipe" : "socket", file.inode->number),
      file.inode);
}

// A folder whose names are numbers.
std::shared_ptr<Directory> numbered_folder(std::shared_ptr<Directory> folder,
                                           std::function<std::vector<int>()> list,
                                           std::function<std::shared_ptr<Inode>(int)> find) {
  folder->list_transient = [list = std::move(list)] {
    std::vector<std::string> names;
    for (const int number : list()) names.push_back(fmt::to_string(number));
    return names;
  };
  folder->find_transient = [find = std::move(find)](const std::string& name) {
    int number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return fmt::to_string(number) == name ? find(number) : nullptr;
  };
  return folder;
}

std::shared_ptr<Inode> descriptors_of(const Task& task) {
  return numbered_folder(
      std::make_shared<Directory>(), [task] { return task.process().descriptors.numbers(); },
      [task](int number) {
        Descriptors& descriptors = task.process().descriptors;
        return descriptors.is_open(number) ? link_to(*descriptors.slot(number).file) : nullptr;
      });
}

std::shared_ptr<Inode> folder_of(const Task& task);

std::shared_ptr<Inode> threads_of(const Task& task) {
  if (task.is_thread) return nullptr;
  return numbered_folder(
      std::make_shared<Directory>(),
      [task] {
        std::vector<int> numbers;
        for (const Thread* thread : task.process().threads) numbers.push_back(thread->number());
        return numbers;
      },
      [task](int number) {
        return task.process().find_thread(number) ? folder_of({task.owner, number, true}) : nullptr;
      });
}

// How one thread names another.
std::shared_ptr<Inode> comm_of(const Task& task) {
  return std::make_shared<GeneratedFile>([task] { return task.name() + '\n'; },
                                         [task](std::string_view name) {
                                           require(task.thread() != nullptr, ESRCH);
                                           rename_thread(*task.thread(), name,
                                                         task.process().kernel.time_of_call);
                                         });
}

std::shared_ptr<Inode> exe_of(const Task& task) {
  return task.process().space ? link_to(*task.process().space->layout.executable) : nullptr;
}

std::shared_ptr<Inode> cwd_of(const Task& task) {
  const std::shared_ptr<Directory>& directory = task.process().working_directory;
  return link_to(directory->links != 0 ? directory->path().string() : directory->name, directory);
}

template <std::string (*Generate)(const Task&)>
std::shared_ptr<Inode> text_file(const Task& task) {
  return std::make_shared<GeneratedFile>([task] { return Generate(task); });
}

std::shared_ptr<Inode> folder_of(const Task& task) {
  using Layout = UserSpace::Layout;
  static const std::map<std::string, std::shared_ptr<Inode> (*)(const Task&)> makers{
      {"auxv", text_file<auxv_of>},
      {"children", text_file<children_of>},
      {"cmdline", text_file<memory_between<&Layout::arguments, &Layout::environment>>},
      {"comm", comm_of},
      {"cwd", cwd_of},
      {"environ", text_file<memory_between<&Layout::environment, &Layout::environment_end>>},
      {"exe", exe_of},
      {"fd", descriptors_of},
      {"io", text_file<io_of>},
      {"maps", text_file<maps_of<false>>},
      {"mounts",
       [](const Task&) -> std::shared_ptr<Inode> { return std::make_shared<SymbolicLink>("/proc/mounts"); }},
      {"root", [](const Task&) -> std::shared_ptr<Inode> { return std::make_shared<SymbolicLink>("/"); }},
      {"smaps", text_file<maps_of<true>>},
      {"stat", text_file<stat_of>},
      {"statm", text_file<statm_of>},
      {"status", text_file<status_text_of>},
      {"task", threads_of}};
  const auto folder = std::make_shared<Directory>();
  folder->list_transient = [] {
    std::vector<std::string> names;
    names.reserve(makers.size());
    for (const auto& [name, maker] : makers) names.push_back(name);
    return names;
  };
  folder->find_transient = [task](const std::string& name) {
    const auto maker = makers.find(name);
    return maker == makers.end() ? nullptr : maker->second(task);
  };
  return folder;
}

}  // namespace

void install_process_files(Container& container) {
  Directory& proc = *numbered_folder(
      container.files.install_directory("/proc"),
      [&container] {
        std::vector<int> numbers;
        numbers.reserve(container.processes.size());
        for (const auto& [number, process] : container.processes) numbers.push_back(number);
        return numbers;
      },
      [&container](int number) -> std::shared_ptr<Inode> {
        if (container.processes.contains(number)) return folder_of({container.processes[number], number});
        const Thread* thread = container.files.caller->process->kernel.threads.find(number);
        return thread && &thread->process->container == &container
                   ? folder_of({thread->process, number, true})
                   : nullptr;
      });
  proc.list_transient = [numbers = proc.list_transient] {
    std::vector<std::string> names = numbers();
    names.insert(names.end(), {"self", "thread-self"});
    return names;
  };
  proc.find_transient = [&container,
                         numbered = proc.find_transient](const std::string& name) -> std::shared_ptr<Inode> {
    const Thread& caller = *container.files.caller;
    if (name == "self") return std::make_shared<SymbolicLink>(fmt::to_string(caller.process->number()));
    if (name != "thread-self") return numbered(name);
    return std::make_shared<SymbolicLink>(
        fmt::format("{}/task/{}", caller.process->number(), caller.number()));
  };
}

}  // namespace pmusim
