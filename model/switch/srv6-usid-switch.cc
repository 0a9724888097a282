// SPDX-License-Identifier: GPL-2.0-only

#include "srv6-usid-switch.h"

#include "ns3/mrc-error.h"

#include <algorithm>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(Srv6UsidSwitch);

using namespace mrc;

namespace
{

constexpr auto STARTS_AFTER_USID = [](uint16_t usid, const auto& run) { return usid < run.usid; };

/// Move on to the next uSID, in this address or in the SRH. @return Whether there is one.
inline bool
Advance(Frame& frame)
{
    if (frame.outer.HasArgument())
    {
        frame.outer.Shift();
        return true;
    }
    if (frame.hasSrh && frame.GetExtras()->segmentsLeft > 0)
    {
        --frame.GetExtras()->segmentsLeft;
        frame.outer = frame.GetExtras()->segment;
        return true;
    }
    return false;
}

} // namespace

TypeId
Srv6UsidSwitch::GetTypeId()
{
    static TypeId tid = TypeId("ns3::Srv6UsidSwitch")
                            .SetParent<FabricSwitch>()
                            .SetGroupName("Mrc")
                            .AddConstructor<Srv6UsidSwitch>();
    return tid;
}

void
Srv6UsidSwitch::SetUsid(uint16_t usid, uint16_t count)
{
    if (usid == 0 || count == 0 || usid + count - 1 > UINT16_MAX)
    {
        ThrowInputError("a switch's uSIDs must lie between 1 and 0xffff; 0 ends a path");
    }
    m_usid = usid;
    m_usidCount = count;
}

uint16_t
Srv6UsidSwitch::GetUsid() const
{
    return m_usid;
}

uint16_t
Srv6UsidSwitch::GetUsidBeyond(uint32_t port) const
{
    const auto run = std::find_if(m_runs.begin(), m_runs.end(), [&](const Run& each) {
        return port - each.port < each.count;
    });
    return run == m_runs.end() ? 0 : run->usid + (port - run->port);
}

void
Srv6UsidSwitch::CheckNewEntry(uint16_t usid, uint32_t port) const
{
    CheckPort(port);
    if (usid == 0)
    {
        ThrowInputError("uSID 0 ends a path, and cannot have a route");
    }
    if (FindRun(usid) || m_adjacencies.count(usid) > 0)
    {
        ThrowInputError("uSID 0x", std::hex, usid, " is already in this switch's table");
    }
}

void
Srv6UsidSwitch::AddRoute(uint16_t usid, uint32_t port)
{
    CheckNewEntry(usid, port);
    const auto after = std::upper_bound(m_runs.begin(), m_runs.end(), usid, STARTS_AFTER_USID);
    if (after != m_runs.begin())
    {
        Run& run = *(after - 1);
        if (run.usid + run.count == usid && uint32_t{run.port} + run.count == port)
        {
            ++run.count;
            return;
        }
    }
    m_runs.insert(after, {usid, 1, static_cast<uint16_t>(port)});
}

void
Srv6UsidSwitch::AddAdjacency(uint16_t usid, uint32_t port)
{
    CheckNewEntry(usid, port);
    m_adjacencies[usid] = port;
}

inline const Srv6UsidSwitch::Run*
Srv6UsidSwitch::FindRun(uint16_t usid) const
{
    // A binary search. Unlike std::upper_bound it has no branch on the uSID, which the processor
    // would mispredict for sprayed packets.
    const Run* run = m_runs.data();
    for (std::size_t count = m_runs.size(); count > 1; count -= count / 2)
    {
        run += run[count / 2].usid <= usid ? count / 2 : 0;
    }
    return !m_runs.empty() && static_cast<uint16_t>(usid - run->usid) < run->count ? run : nullptr;
}

PrefetchStep
Srv6UsidSwitch::PrefetchArrival(const Frame& frame) const
{
    const auto next = static_cast<uint16_t>(frame.outer.high); // The uSID after this switch's own
    const Run* run = FindRun(next);
    return run ? PrefetchPort(run->port + (next - run->usid)) : PrefetchStep();
}

void
Srv6UsidSwitch::Receive(Frame& frame, Picos now)
{
    UsidAddress& address = frame.outer;
    const bool isSrv6 = frame.encapsulated && address.Block() == USID_BLOCK;
    const bool namesThisSwitch = static_cast<uint16_t>(address.Active() - m_usid) < m_usidCount;
    if (!isSrv6 || !namesThisSwitch)
    {
        Drop(frame, frame.inPort, DropReason::WRONG_ADDRESS);
        return;
    }
    if (!Advance(frame))
    {
        Drop(frame, frame.inPort, DropReason::SPENT_ADDRESS);
        return;
    }
    if (const Run* run = FindRun(address.Active()))
    {
        Forward(frame, run->port + (address.Active() - run->usid), now);
        return;
    }
    const auto link = m_adjacencies.find(address.Active());
    if (link == m_adjacencies.end())
    {
        Drop(frame, frame.inPort, DropReason::NO_ROUTE);
        return;
    }
    if (!Advance(frame))
    {
        Drop(frame, frame.inPort, DropReason::SPENT_ADDRESS);
        return;
    }
    Forward(frame, link->second, now);
}

} // namespace ns3
