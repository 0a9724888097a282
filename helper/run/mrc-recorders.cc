// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-recorders.h"

#include "ns3/mrc-controller.h"

#include <algorithm>
#include <cmath>

namespace ns3::mrc
{

namespace
{

std::string
PortList(uint32_t mask, uint32_t ports)
{
    std::string list;
    for (uint32_t port = 0; port < ports; ++port)
    {
        list += (mask >> port & 1) != 0 ? "" : Concat(" p", port);
    }
    return list.empty() ? "all ports up" : "down:" + list;
}

std::string
HostName(uint32_t host)
{
    return "h" + std::to_string(host);
}

void
OnEv(EventRecorder* recorder, uint32_t host, const MrcEvEvent& event)
{
    const char* name = event.state == MrcEvState::ASSUMED_BAD ? "ev_bad"
                       : event.state == MrcEvState::DENIED    ? "ev_denied"
                                                              : "ev_good";
    recorder->Record(Concat("h", host, ".p", event.plane, ".ev", event.path),
                     name,
                     Concat("qp ", event.queuePair, " to h", event.peer));
}

void
OnLivePorts(EventRecorder* recorder, const RdmaNic* nic, uint32_t mask)
{
    recorder->Record(HostName(nic->GetHost()), "port_status", PortList(mask, nic->GetNPorts()));
}

void
OnPeerPorts(EventRecorder* recorder, const RdmaNic* nic, uint32_t peer, uint32_t mask)
{
    recorder->Record(HostName(nic->GetHost()),
                     "peer_port_status",
                     HostName(peer) + " " + PortList(mask, nic->GetNPorts()));
}

void
OnError(EventRecorder* recorder, Ptr<RdmaQueuePair> queuePair, RdmaStatus status)
{
    recorder->Record(
        HostName(queuePair->GetNic()->GetHost()),
        "qp_error",
        Concat("qp ", queuePair->GetNumber(), " to h", queuePair->GetPeerHost(), ": ", status));
}

} // namespace

EventRecorder::EventRecorder(std::string transport,
                             const Fabric& fabric,
                             Results& results,
                             std::string prefix)
    : m_transport(std::move(transport)),
      m_prefix(std::move(prefix)),
      m_rows(results.GetTable("events.csv", EVENT_COLUMNS))
{
    // Looked up once, since a fabric can have a million NICs.
    const auto livePorts = RdmaNic::GetTypeId().LookupTraceSourceByName("LivePorts");
    const auto error = RdmaNic::GetTypeId().LookupTraceSourceByName("QueuePairError");
    const auto ev = MrcController::GetTypeId().LookupTraceSourceByName("EvEvent");
    const auto peerPorts = MrcController::GetTypeId().LookupTraceSourceByName("PeerPorts");
    const auto onError = MakeBoundCallback(&OnError, this);
    for (uint32_t host = 0; host < fabric.GetNHosts(); ++host)
    {
        RdmaNic* nic = PeekPointer(fabric.GetNic(host));
        if (nic->GetGateway())
        {
            continue; // Another process records it
        }
        // A lambda makes fewer allocations than MakeBoundCallback, for each of many NICs.
        const auto onLivePorts = [this, nic](uint32_t mask) { OnLivePorts(this, nic, mask); };
        livePorts->ConnectWithoutContext(nic, Callback<void, uint32_t>(onLivePorts));
        error->ConnectWithoutContext(nic, onError);
        if (NicEndpoint* controller = PeekPointer(nic->GetEndpoint()))
        {
            const auto onEv = [this, host](const MrcEvEvent& event) { OnEv(this, host, event); };
            const auto onPeerPorts = [this, nic](uint32_t peer, uint32_t mask) {
                OnPeerPorts(this, nic, peer, mask);
            };
            ev->ConnectWithoutContext(controller, Callback<void, const MrcEvEvent&>(onEv));
            peerPorts->ConnectWithoutContext(controller,
                                             Callback<void, uint32_t, uint32_t>(onPeerPorts));
        }
    }
}

void
EventRecorder::Record(std::string where, std::string event, std::string detail)
{
    m_rows.AddRow(m_transport, Micros{Clock::Now()}, m_prefix + where, event, detail);
}

Sampler::Sampler(std::string transport,
                 const Fabric& fabric,
                 Transfers& transfers,
                 Picos interval,
                 Results& results)
    : m_transport(std::move(transport)),
      m_fabric(fabric),
      m_transfers(transfers),
      m_interval(interval),
      m_flowRows(results.GetTable("timeline.csv", "transport,time_us,flow,gbps")),
      m_queueRows(results.GetTable("queues.csv", "transport,time_us,tier,link,bytes")),
      m_ticker(Simulator::NO_CONTEXT, [this] {
          m_lastSample = Clock::Now();
          if (!m_transfers.GetCarrier())
          {
              SampleQueues(m_lastSample);
          }
          SampleFlows(m_lastSample, m_interval);
          if (m_active.empty())
          {
              m_ticker.Stop();
          }
      })
{
    transfers.SetStartObserver([this](FlowId flow) {
        if (!m_fabric.GetNic(m_transfers.GetFlows()[flow].source)->GetGateway())
        {
            Watch(flow);
        }
    });
}

void
Sampler::Watch(FlowId flow)
{
    // With no flow under way there are no rows to write, so the ticker runs only while there is
    // one.
    if (m_active.empty())
    {
        const Picos next = (Clock::Now() + m_interval - 1) / m_interval * m_interval;
        m_ticker.Start(std::max(next, m_lastSample + m_interval), m_interval);
    }
    m_active.emplace_back(flow, 0);
}

void
Sampler::Finish(bool workEnded)
{
    const Picos now = Clock::Now();
    const Picos start = now == m_lastSample ? now : (now - 1) / m_interval * m_interval;
    // Where the run was cut, the flows had only part of the interval.
    const Picos length = workEnded ? m_interval : now - start;
    if (length > 0)
    {
        SampleFlows(start + length, length);
    }
}

void
Sampler::SampleFlows(Picos end, Picos length)
{
    if (Carrier* carrier = m_transfers.GetCarrier())
    {
        carrier->UpdateProgress();
    }
    for (auto& [id, reported] : m_active)
    {
        const uint64_t acked = m_transfers.GetAckedBytes(id);
        const auto bits = static_cast<double>(8 * (acked - std::exchange(reported, acked)));
        m_flowRows.AddRow(m_transport,
                          Micros{end},
                          m_transfers.GetFlows()[id].id,
                          bits * NANOSECOND / static_cast<double>(length));
    }
    m_active.erase(std::remove_if(m_active.begin(),
                                  m_active.end(),
                                  [&](const auto& active) {
                                      return m_transfers.GetFlows()[active.first].status !=
                                             Flow::UNFINISHED;
                                  }),
                   m_active.end());
}

void
Sampler::SampleQueues(Picos now)
{
    std::vector<const Port*> deepest;
    for (const auto& device : m_fabric.GetSwitches())
    {
        const uint32_t tier = m_fabric.LevelOf(*device) - 1;
        deepest.resize(std::max<std::size_t>(deepest.size(), tier + 1));
        for (uint32_t i = 0; i < device->GetNPorts(); ++i)
        {
            if (!deepest[tier] ||
                device->GetPort(i).GetQueuedBytes() > deepest[tier]->GetQueuedBytes())
            {
                deepest[tier] = &device->GetPort(i);
            }
        }
    }
    for (std::size_t tier = 0; tier < deepest.size(); ++tier)
    {
        const uint32_t bytes = deepest[tier] ? deepest[tier]->GetQueuedBytes() : 0;
        m_queueRows.AddRow(m_transport,
                           Micros{now},
                           tier,
                           bytes > 0 ? m_fabric.NameOf(*deepest[tier]) : "",
                           bytes);
    }
}

void
RecordLinks(const std::string& transport,
            const Fabric& fabric,
            ResultTable& rows,
            LinkUse use,
            const std::string& prefix)
{
    const FlowEngine* flows = use.flows;
    fabric.ForEachDevice([&](const FabricDevice& device) {
        for (uint32_t i = 0; i < device.GetNPorts() && !device.GetGateway(); ++i)
        {
            const Port& port = device.GetPort(i);
            const FabricDevice& peer = port.GetPeer()->GetOwner();
            const bool upward = fabric.IsLowerEnd(port);
            const Port& lower = upward ? port : *port.GetPeer();
            const uint32_t plane =
                lower.GetOwner().IsHost()
                    ? lower.GetIndex()
                    : fabric.GetTopology().GetPlace(fabric.IndexOf(device)).plane;
            const PortCounters counters = port.GetCounters();
            const uint64_t bytes =
                flows ? std::llround(flows->GetSentBytes(fabric, port)) : port.GetSentBytes();
            rows.AddRow(transport,
                        prefix + fabric.NameOf(port),
                        prefix + fabric.NameOf(device),
                        prefix + fabric.NameOf(peer),
                        plane,
                        fabric.LevelOf(lower.GetOwner()),
                        upward ? "up" : "down",
                        port.GetRate().BitsPerSecond() / 1e9,
                        bytes,
                        static_cast<double>(bytes) /
                            port.GetRate().BytesIn(Clock::Now() - use.since),
                        CountIf(!flows, port.GetPeakQueuedBytes()),
                        CountIf(!flows, counters.trims),
                        CountIf(!flows, counters.marks),
                        CountIf(!flows, counters.drops));
        }
    });
}

} // namespace ns3::mrc
