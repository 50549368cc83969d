#include "models/gpu/device_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "models/gpu/refusal.h"

namespace pmusim {

DeviceProgram::DeviceProgram(std::span<const ptx::Image> images, const Registrations& registrations,
                             DeviceMemory& memory)
    : registrations_(registrations), memory_(memory) {
  for (const ptx::Image& image : images) {
    device::LoadedModule& module = linker_.add(image);
    for (const ptx::Variable& variable : module.source.variables) {
      if (variable.space == ptx::Space::Shared || variable.linkage == ptx::Linkage::External) continue;
      const std::optional<VirtAddr> address = memory.allocate(variable.size, DeviceMemory::Use::Variable);
      if (!address)
        throw Refusal{Refusal::OutOfMemory, fmt::format("the GPU has no room for the {} bytes of {}",
                                                        raw(variable.size), variable.name)};
      module.addresses[&variable] = *address;
    }
  }
  initialise();
}

// Without the zeros at its end.
std::vector<std::byte> DeviceProgram::first_value(const device::LoadedModule& module,
                                                  const ptx::Variable& variable) const {
  std::vector<std::byte> bytes = variable.initial;
  for (const auto& [offset, target] : variable.references) {
    VirtAddr address{};
    if (const auto other = linker_.variable(module, target.name)) address = other->address;
    if (const auto function = linker_.function(module, target.name))
      address = linked_address(function->address());
    address += Bytes{target.value};
    std::memcpy(&bytes[raw(offset)], &address, std::min(sizeof address, bytes.size() - raw(offset)));
  }
  return bytes;
}

void DeviceProgram::initialise() {
  for (const device::LoadedModule& module : linker_.modules()) {
    for (const auto& [variable, address] : module.addresses) {
      const std::shared_ptr<DeviceMemory::Allocation>& allocation = memory_.near(address);
      if (!allocation) continue;  // a managed one
      if (!allocation->clear()) throw std::bad_alloc();
      std::ranges::copy(first_value(module, *variable), allocation->bytes.get());
    }
  }
}

void DeviceProgram::manage(VirtAddr on_host) {
  const Registrations::Symbol& symbol = registrations_.symbols.at(on_host);
  device::LoadedModule& module = linker_.modules()[symbol.module];
  const std::optional<device::LinkedVariable> variable = linker_.variable(module, symbol.name);
  if (!variable) return;
  module.addresses[variable->source] = on_host;
  memory_.pin({{on_host, variable->source->size}, DeviceMemory::PinnedRange::Origin::ManagedVariable});
  if (!memory_.host().write(on_host, first_value(module, *variable->source))) throw Refusal{};
}

device::LinkedFunction DeviceProgram::function_for(VirtAddr stub) {
  const auto symbol = registrations_.symbols.find(stub);
  if (symbol != registrations_.symbols.end())
    if (const auto function = linker_.function(linker_.modules()[symbol->second.module], symbol->second.name);
        function && function->source->is_kernel)
      return *function;
  throw Refusal{
      Refusal::InvalidFunction,
      fmt::format("a call to the GPU names {:#x} as a kernel, and it is no __global__ function", raw(stub))};
}

Extent DeviceProgram::variable_for(VirtAddr on_host) {
  const auto symbol = registrations_.symbols.find(on_host);
  if (symbol != registrations_.symbols.end())
    if (const auto variable = linker_.variable(linker_.modules()[symbol->second.module], symbol->second.name))
      return {variable->address, variable->source->size};
  throw Refusal{Refusal::InvalidSymbol,
                "a call to the GPU names a symbol that is no __device__ or __constant__ variable"};
}

const device::Kernel& DeviceProgram::kernel_for(VirtAddr stub, const device::LoweringOptions& options) {
  const std::tuple key(stub, options.registers, options.spills);
  if (!kernels_.contains(key)) kernels_[key] = device::lower(linker_, function_for(stub), options);
  return kernels_[key];
}

}  // namespace pmusim
