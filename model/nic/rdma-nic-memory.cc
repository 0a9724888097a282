// SPDX-License-Identifier: GPL-2.0-only

// The part of RdmaNic that registers memory, and places payloads in it.

#include "rdma-nic.h"

#include "ns3/mrc-error.h"

#include <algorithm>

namespace ns3
{

using namespace mrc;

RdmaMemoryRegion
RdmaNic::RegisterMemory(void* buffer, uint64_t bytes)
{
    if (bytes >> REGION_BITS != 0 || m_lastKey == PSN_MASK)
    {
        ThrowInputError("a NIC registers at most ", PSN_MASK, " regions, each below 1 TiB");
    }
    m_regions[++m_lastKey] = {static_cast<uint8_t*>(buffer), bytes};
    return {uint64_t{m_lastKey} << REGION_BITS, bytes, m_lastKey};
}

void
RdmaNic::DeregisterMemory(const RdmaMemoryRegion& region)
{
    m_regions.erase(region.key);
}

std::optional<uint8_t*>
RdmaNic::FindMemory(uint32_t key, uint64_t address, uint64_t bytes) const
{
    const auto found = m_regions.find(key);
    const uint64_t offset = address - (uint64_t{key} << REGION_BITS);
    if (found == m_regions.end() || offset > found->second.bytes ||
        bytes > found->second.bytes - offset)
    {
        return std::nullopt;
    }
    return found->second.buffer ? found->second.buffer + offset : nullptr;
}

bool
RdmaNic::Place(const Frame& frame, uint32_t key, uint64_t address)
{
    const auto found = FindMemory(key, address, frame.payloadBytes);
    if (!found)
    {
        return false;
    }
    uint8_t* buffer = *found;
    if (buffer && frame.GetExtras() && !frame.GetExtras()->payload.empty())
    {
        std::copy_n(frame.GetExtras()->payload.begin(), frame.payloadBytes, buffer);
    }
    else if (buffer)
    {
        std::fill_n(buffer, frame.payloadBytes, 0);
    }
    return true;
}

} // namespace ns3
