// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-fabric-device.h"

#include "ns3/assert.h"
#include "ns3/log.h"
#include "ns3/mrc-link-end.h"
#include "ns3/string.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("FabricDevice");
NS_OBJECT_ENSURE_REGISTERED(FabricDevice);

using namespace mrc;

TypeId
FabricDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::FabricDevice")
            .SetParent<NetDevice>()
            .SetGroupName("Mrc")
            .AddAttribute(
                "Classes",
                "The data classes of each port: none for one; strict for eight, of "
                "which the lowest number that has data sends; or 2 to 8 weights, as in "
                "3:1. Each class is queued, marked, trimmed and paused apart. Set it "
                "before the device has ports.",
                StringValue("none"),
                MakeStringAccessor(&FabricDevice::SetClassesText, &FabricDevice::GetClassesText),
                MakeStringChecker())
            .AddTraceSource("Drop",
                            "A packet was dropped. It gives the port's number, the packet's IP "
                            "bytes, and the reason, such as 'queue full' or 'link down'.",
                            MakeTraceSourceAccessor(&FabricDevice::m_dropTrace),
                            "ns3::FabricDevice::DropTracedCallback")
            .AddTraceSource("Trim",
                            "A full queue cut a packet down to its headers. It gives the port's "
                            "number and the packet's IP bytes before the cut.",
                            MakeTraceSourceAccessor(&FabricDevice::m_trimTrace),
                            "ns3::FabricDevice::PortTracedCallback")
            .AddTraceSource("Mark",
                            "A queue marked a packet with ECN. It gives the port's number and the "
                            "packet's IP bytes.",
                            MakeTraceSourceAccessor(&FabricDevice::m_markTrace),
                            "ns3::FabricDevice::PortTracedCallback")
            .AddTraceSource("QueueLength",
                            "A port's egress queue grew or shrank. It gives the port's number and "
                            "the IP bytes now queued there, data and high-priority together.",
                            MakeTraceSourceAccessor(&FabricDevice::m_queueTrace),
                            "ns3::FabricDevice::PortTracedCallback");
    return tid;
}

FabricDevice::FabricDevice()
{
    NS_ASSERT(reinterpret_cast<char*>(&m_counters.delivered + 1) <=
              reinterpret_cast<char*>(static_cast<FrameSink*>(this)) + FRONT_BYTES);
    Clock::Synchronize();
}

void
FabricDevice::DoDispose()
{
    for (const auto& port : m_ports)
    {
        if (port)
        {
            port->Dispose();
        }
    }
    m_ports.clear();
    m_node = nullptr;
    m_receive.Nullify();
    m_promiscuous.Nullify();
    NetDevice::DoDispose();
}

int64_t
FabricDevice::AssignStreams(int64_t stream)
{
    m_random = Random::FromStream(stream);
    return 1;
}

inline void
FabricDevice::Accept(Frame& frame, Picos now)
{
    if (frame.IsLinkLocal())
    {
        ReceiveLinkLocal(frame, now);
    }
    else
    {
        Receive(frame, now);
    }
}

void
FabricDevice::Arrive(Frame& frame)
{
    if (m_checksArrivals)
    {
        ArriveWithChecks(frame, Clock::Now());
    }
    else
    {
        Accept(frame, Clock::Now());
    }
}

void
FabricDevice::ArriveWithChecks(Frame& frame, Picos now)
{
    if (GetPort(frame.inPort).ApplyFaults(frame, now))
    {
        Accept(frame, now);
    }
    // A frame that nothing but its own arrival event refers to has been consumed or dropped.
    const bool keptBySwitch = !IsHost() && frame.GetReferenceCount() > 1;
    if (!keptBySwitch)
    {
        ReturnCredit(frame);
    }
}

void
FabricDevice::ReceiveLinkLocal(const Frame& frame, Picos now)
{
    ++m_counters.delivered;
    Port& port = GetPort(frame.inPort);
    if (frame.protocol == Protocol::PFC)
    {
        port.SetPaused(frame.dataClass, frame.pause, now);
    }
    else
    {
        NS_ASSERT_MSG(port.GetLinkEnd(), "only one end of a link has a link layer");
        port.GetLinkEnd()->OnSymbol(frame, now);
    }
}

void
FabricDevice::SendPfc(uint32_t port, uint8_t dataClass, bool pause)
{
    const auto frame = Create<Frame>();
    frame->protocol = Protocol::PFC;
    frame->pause = pause;
    frame->dataClass = dataClass;
    frame->bytes = size::ETHERNET_MIN_PAYLOAD;
    ++m_counters.injected;
    if (pause)
    {
        ++m_counters.pauses;
        if (m_observer)
        {
            m_observer->OnPauseSent(GetPort(port), dataClass);
        }
    }
    GetPort(port).SendUrgent(*frame, Clock::Now());
}

void
FabricDevice::ReturnCredit(Frame& frame)
{
    if (frame.HoldsCredit())
    {
        GetPort(frame.inPort).GetLinkEnd()->ReturnCredit(frame, Clock::Now());
    }
}

PrefetchStep
FabricDevice::PrefetchArrival(const Frame&) const
{
    return {};
}

PrefetchStep
FabricDevice::PrefetchPull() const
{
    return {};
}

Ptr<Frame>
FabricDevice::Pull(uint32_t, uint8_t, Picos)
{
    return nullptr;
}

bool
FabricDevice::ReserveBuffer(const Frame&, const Port&, uint32_t)
{
    return true;
}

void
FabricDevice::ReleaseBuffer(const Frame&)
{
}

void
FabricDevice::OnLinkChange(uint32_t port)
{
    NS_LOG_INFO("port " << port << (GetPort(port).IsUp() ? " up" : " down"));
    m_linkChange();
}

void
FabricDevice::Drop(const Frame& frame, uint32_t port, DropReason reason)
{
    NS_LOG_LOGIC("port " << port << " drops PSN " << frame.psn << ": " << NameOf(reason));
    ++m_counters.dropped;
    ++m_counters.drops[static_cast<std::size_t>(reason)];
    ++GetPort(port).Counters().drops;
    if (m_observer)
    {
        m_observer->OnDrop(frame, GetPort(port), reason);
    }
    if (!m_dropTrace.IsEmpty())
    {
        m_dropTrace(port, frame.bytes, NameOf(reason));
    }
}

void
FabricDevice::FireQueueTrace(const Port& port)
{
    m_queueTrace(port.GetIndex(), port.GetQueuedBytes());
}

void
FabricDevice::CountTrim(Port& port, uint32_t bytes)
{
    NS_LOG_LOGIC("port " << port.GetIndex() << " trims " << bytes << " bytes");
    ++m_counters.trims;
    ++port.Counters().trims;
    m_trimTrace(port.GetIndex(), bytes);
}

void
FabricDevice::CountMark(Port& port, uint32_t bytes)
{
    ++m_counters.marks;
    ++port.Counters().marks;
    m_markTrace(port.GetIndex(), bytes);
}

} // namespace ns3
