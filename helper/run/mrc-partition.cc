// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-partition.h"

#include "ns3/mrc-rail-order.h"
#include "ns3/mrc-units.h"

#include <algorithm>
#include <cstring>

namespace ns3::mrc
{

namespace
{

/// A record in a batch starts with a frame's destination node, or with this if it is a notice.
constexpr uint32_t NOTICE = UINT32_MAX;
constexpr Picos SHORTEST_LINK = 10 * NANOSECOND;
/// Two would be correct. With more, a batch is smaller and is still in the cache when it is read.
constexpr int WINDOWS_PER_LINK = 8;

struct FrameRecord
{
    uint32_t node;
    FrameImage image;
    uint8_t segmentsLeft;
    bool hasTrailer;
    Picos arrival;
};

template <typename T>
void
Put(std::string& bytes, const T& value)
{
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
T
Take(std::string_view& bytes)
{
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
}

} // namespace

Partition::Partition(ProcessGroup& group, const Fabric& fabric)
    : m_group(group),
      m_ranks(AssignRanks(fabric)),
      m_lastQpns(fabric.GetNHosts()),
      m_outboxes(group.GetSize())
{
    m_devices.resize(m_ranks.size());
    fabric.ForEachDevice([&](FabricDevice& device) {
        const bool own = m_ranks[device.GetContext()] == group.GetRank();
        m_devices[device.GetContext()] = &device;
        device.SetGateway(own ? nullptr : static_cast<FrameGateway*>(this));
    });
    Picos shortest = NEVER;
    fabric.GetTopology().ForEachLink([&](const Topology::Link& link) {
        const FabricDevice& a = *fabric.GetDevice(link.lower);
        const FabricDevice& b = *fabric.GetDevice(link.upper);
        if (m_ranks[a.GetContext()] != m_ranks[b.GetContext()])
        {
            shortest = std::min({shortest,
                                 link.delay + a.GetEgressLatency() + b.GetIngressLatency(),
                                 link.delay + b.GetEgressLatency() + a.GetIngressLatency()});
        }
    });
    if (shortest < SHORTEST_LINK)
    {
        ThrowInputError("with several processes, --linkDelay must be at least ",
                        FormatTime(SHORTEST_LINK));
    }
    group.Open(
        std::min(MICROSECOND, shortest / WINDOWS_PER_LINK),
        [this] { Flush(); },
        [this](uint32_t from, std::string bytes) { OnBatch(from, std::move(bytes)); });
}

std::vector<uint32_t>
Partition::AssignRanks(const Fabric& fabric) const
{
    const uint64_t size = m_group.GetSize();
    const uint32_t rails = fabric.GetTopology().GetHostsPerServer();
    const RailOrder order{rails, fabric.GetNHosts() / rails};
    const auto blockOf = [&](const FabricDevice& nic) {
        return order.SlotOf(static_cast<const RdmaNic&>(nic).GetHost()) * size / fabric.GetNHosts();
    };
    std::vector<uint32_t> ranks(fabric.GetNHosts() + fabric.GetSwitches().size());
    std::vector<const FabricDevice*> firstPeers(ranks.size());
    fabric.GetTopology().ForEachLink([&](const Topology::Link& link) {
        for (const auto& [near, far] :
             {std::pair(link.lower, link.upper), std::pair(link.upper, link.lower)})
        {
            const FabricDevice*& first = firstPeers[fabric.GetDevice(near)->GetContext()];
            first = first ? first : PeekPointer(fabric.GetDevice(far));
        }
    });
    for (const auto& device : fabric.GetSwitches())
    {
        const FabricDevice* peer = firstPeers[device->GetContext()];
        ranks[device->GetContext()] =
            peer && peer->IsHost() ? blockOf(*peer) : device->GetContext() % size;
    }
    for (uint32_t host = 0; host < fabric.GetNHosts(); ++host)
    {
        const RdmaNic& nic = *fabric.GetNic(host);
        const FabricDevice* peer = firstPeers[nic.GetContext()];
        ranks[nic.GetContext()] =
            peer && !peer->IsHost() ? ranks[peer->GetContext()] : blockOf(nic);
    }
    return ranks;
}

Transfers::Ends
Partition::Connect(RdmaQueuePair& prototype, const Ptr<RdmaNic>& from, const Ptr<RdmaNic>& to)
{
    for (const uint32_t host : {from->GetHost(), to->GetHost()})
    {
        m_lastQpns[host] = RdmaNic::NextQpn(m_lastQpns[host]);
    }
    const auto makeEnd = [&](const Ptr<RdmaNic>& near, const RdmaNic& far) -> Ptr<RdmaQueuePair> {
        if (near->GetGateway())
        {
            return nullptr;
        }
        Ptr<RdmaQueuePair> end = prototype.Fork();
        end->BindAs(near, m_lastQpns[near->GetHost()]);
        end->Accept(prototype.Advertise(far, m_lastQpns[far.GetHost()]));
        return end;
    };
    return {makeEnd(from, *to), makeEnd(to, *from)};
}

void
Partition::RelayNotices(Transfers& transfers)
{
    m_transfers = &transfers;
    transfers.SetRelay([this](const Transfers::Notice& notice) { Broadcast(notice); });
}

void
Partition::Ship(const Frame& frame, uint32_t node, Picos arrival)
{
    const FrameRecord record{node,
                             frame.Save(),
                             frame.hasSrh ? frame.GetExtras()->segmentsLeft : uint8_t{0},
                             frame.GetTrailer() != nullptr,
                             arrival};
    std::string& outbox = m_outboxes[m_ranks[node]];
    Put(outbox, record);
    if (frame.hasSrh)
    {
        Put(outbox, frame.GetExtras()->segment);
    }
    if (const TelemetryTrailer* trailer = frame.GetTrailer())
    {
        Put(outbox, trailer->header);
        Put(outbox, static_cast<uint8_t>(trailer->stamps.size()));
        for (const HopStamp& stamp : trailer->stamps)
        {
            Put(outbox, stamp);
        }
    }
    ++m_framesSent;
}

void
Partition::ReceiveFrame(std::string_view& bytes, Picos now)
{
    const auto record = Take<FrameRecord>(bytes);
    const auto frame = Frame::Restore(record.image);
    frame->sink = m_devices[record.node];
    if (frame->hasSrh)
    {
        frame->Extras().segment = Take<UsidAddress>(bytes);
        frame->GetExtras()->segmentsLeft = record.segmentsLeft;
    }
    if (record.hasTrailer)
    {
        TelemetryTrailer trailer{Take<TelemetryTrailer::Header>(bytes), {}};
        trailer.stamps.resize(Take<uint8_t>(bytes));
        for (HopStamp& stamp : trailer.stamps)
        {
            stamp = Take<HopStamp>(bytes);
        }
        frame->Extras().trailer = std::move(trailer);
    }
    ++m_framesReceived;
    NS_ABORT_MSG_IF(record.arrival < now, "a frame has crossed between processes too late");
    Clock::Schedule(*frame, record.node, record.arrival - now);
}

void
Partition::Broadcast(const Transfers::Notice& notice)
{
    for (std::string& outbox : m_outboxes)
    {
        Put(outbox, NOTICE);
        Put(outbox, notice);
    }
}

void
Partition::Flush()
{
    for (uint32_t rank = 0; rank < m_outboxes.size(); ++rank)
    {
        std::string bytes = std::exchange(m_outboxes[rank], {});
        m_outboxes[rank].reserve(bytes.size());
        if (!bytes.empty() && rank != m_group.GetRank())
        {
            m_group.Send(rank, std::move(bytes));
        }
        else if (!bytes.empty())
        {
            OnBatch(rank, std::move(bytes));
        }
    }
}

void
Partition::OnBatch(uint32_t from, std::string bytes)
{
    if (m_inbox.empty())
    {
        // Wait a picosecond. By then all of this window's batches have arrived, and the task graph
        // is in the same state in every process.
        Simulator::Schedule(Clock::ToTime(1), &Partition::Unpack, this);
    }
    m_inbox.push_back({std::move(bytes), from});
}

void
Partition::Unpack()
{
    std::vector<Batch> batches = std::exchange(m_inbox, {});
    std::sort(batches.begin(), batches.end(), [](const Batch& a, const Batch& b) {
        return a.from < b.from;
    });
    const Picos now = Clock::Now();
    for (const Batch& batch : batches)
    {
        for (std::string_view bytes = batch.records; !bytes.empty();)
        {
            if (std::string_view rest = bytes; Take<uint32_t>(rest) == NOTICE)
            {
                m_transfers->ApplyNotice(Take<Transfers::Notice>(rest));
                bytes = rest;
            }
            else
            {
                ReceiveFrame(bytes, now);
            }
        }
    }
}

void
Partition::SumOverProcesses(FabricCounters& counters,
                            RdmaStatistics& statistics,
                            uint64_t& framesAlive)
{
    m_group.Close();
    framesAlive += m_framesSent - m_framesReceived;
    std::vector<uint64_t*> counts{&framesAlive,
                                  &counters.injected,
                                  &counters.delivered,
                                  &counters.dropped,
                                  &counters.trims,
                                  &counters.marks,
                                  &counters.pauses,
                                  &counters.replays,
                                  &statistics.dataPackets,
                                  &statistics.retransmits,
                                  &statistics.timeouts};
    for (Flow& flow : m_transfers->GetFlows())
    {
        counts.push_back(&flow.retransmits);
    }
    std::vector<uint64_t> sums(counts.size());
    std::transform(counts.begin(), counts.end(), sums.begin(), [](const uint64_t* count) {
        return *count;
    });
    m_group.Sum(sums);
    for (std::size_t i = 0; i < counts.size(); ++i)
    {
        *counts[i] = sums[i];
    }
}

void
Partition::MergeTables(Results& results)
{
    for (const char* name : {"events.csv", "timeline.csv", "queues.csv", "links.csv"})
    {
        if (const auto found = results.tables.find(name); found != results.tables.end())
        {
            ResultTable& table = found->second;
            table.Merge(m_group.Gather(table.GetPackedRows()));
        }
    }
}

} // namespace ns3::mrc
