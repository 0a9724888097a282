// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-port.h"

#include "ns3/assert.h"
#include "ns3/mrc-error.h"
#include "ns3/mrc-fabric-device.h"
#include "ns3/mrc-link-end.h"

#include <algorithm>

namespace ns3::mrc
{

namespace
{

static_assert(sizeof(Port) <= 128, "A port is meant to fill two cache lines");

[[maybe_unused]] const bool PORT_REGISTERED = PrefetchingEvent::Register(typeid(Port));

} // namespace

Port::Extras::Extras() = default;
Port::Extras::~Extras() = default;

Port::Port(FabricDevice& owner, uint16_t index, Rate rate, bool facesHost)
    : m_awake(false),
      m_kind(NATIVE),
      m_up(true),
      m_facesHost(facesHost),
      m_hasTaps(false),
      m_hasLinkEnd(false),
      m_index(index),
      m_owner(&owner),
      m_queues(owner.GetClasses().count > 1),
      m_rate(rate)
{
}

Port::~Port()
{
    Port::Dispose();
}

void
Port::Dispose()
{
    m_awake = false;
    m_queues.Clear(m_extras ? m_extras->classQueues.get() : nullptr);
    m_extras = nullptr;
    m_hasTaps = false;
    m_hasLinkEnd = false;
}

void
Port::Attach(FabricDevice& peer, uint16_t peerPort, Picos delay)
{
    m_peer = &peer;
    m_peerPort = peerPort;
    m_peerContext = peer.GetContext();
    m_delay = delay;
    if (peer.GetGateway())
    {
        m_kind = REMOTE;
    }
}

Port*
Port::GetPeer() const
{
    return m_peer ? &m_peer->GetPort(m_peerPort) : nullptr;
}

Picos
Port::GetReturnDelay() const
{
    return m_delay - m_owner->GetEgressLatency() - m_peer->GetIngressLatency() +
           m_peer->GetEgressLatency() + m_owner->GetIngressLatency();
}

void
Port::SetLinkEnd(std::unique_ptr<LinkEnd> linkEnd, Picos latency)
{
    NS_ASSERT(!m_hasLinkEnd && !IsAdapter());
    GetOrMakeExtras().linkEnd = std::move(linkEnd);
    m_hasLinkEnd = true;
    m_delay += latency;
    m_owner->EnableArrivalChecks();
}

Port::Extras&
Port::GetOrMakeExtras()
{
    if (!m_extras)
    {
        m_extras = std::make_unique<Extras>();
    }
    return *m_extras;
}

ClassQueues&
Port::GetClassQueues()
{
    std::unique_ptr<ClassQueues>& queues = GetOrMakeExtras().classQueues;
    if (!queues)
    {
        queues = std::make_unique<ClassQueues>();
    }
    return *queues;
}

PortFaults&
Port::Faults()
{
    m_owner->EnableArrivalChecks();
    return GetOrMakeExtras().faults;
}

const PortFaults&
Port::GetFaults() const
{
    static const PortFaults none;
    return m_extras ? m_extras->faults : none;
}

PortCounters&
Port::Counters()
{
    return GetOrMakeExtras().counters;
}

PortCounters
Port::GetCounters() const
{
    return m_extras ? m_extras->counters : PortCounters();
}

void
Port::Send(Frame& frame, Picos now)
{
    if (frame.IsWatched())
    {
        m_owner->GetObserver()->OnArrive(frame, *this);
    }
    if (UsesLinkEnd())
    {
        m_queues.Enqueue(*this, frame);
        Poll(now);
        return;
    }
    // A port that is not awake has nothing queued but paused data, so no frame jumps its queue.
    const bool idle = !m_awake && now >= m_busyUntil;
    const bool paused = m_queues.IsPaused(frame.dataClass) && !frame.IsHighPriority();
    if ((idle && !paused) || NeverQueues())
    {
        Transmit(frame, now, now);
        return;
    }
    m_queues.Enqueue(*this, frame);
    if (!m_awake && !paused)
    {
        WakeWhenFree(now);
    }
}

PrefetchStep
Port::PrefetchSend() const
{
    m_queues.PrefetchLast();
    return {};
}

void
Port::SendUrgent(Frame& frame, Picos now)
{
    NS_ASSERT(frame.IsLinkLocal());
    // It follows the frame that is on the wire, and a wake-up that was due then is put off.
    Transmit(frame, std::max(now, m_busyUntil), now);
}

void
Port::WakeWhenFree(Picos now)
{
    m_awake = true;
    Clock::Schedule(*this, m_owner->GetContext(), m_busyUntil - now);
}

void
Port::Notify()
{
    if (!m_awake)
    {
        return; // It has been disposed of
    }
    const Picos now = Clock::Now();
    if (now < m_busyUntil)
    {
        WakeWhenFree(now); // SendUrgent has used the wire since the wake-up was scheduled
        return;
    }
    // At nanosecond resolution the event is rounded up. Starting from the exact time keeps the
    // rate.
    TransmitNext(m_busyUntil, now);
}

PrefetchStep
Port::Prefetch() const
{
    PrefetchBytes(&m_sentBytes);
    PrefetchBytes(static_cast<const FrameSink*>(m_owner), FrameSink::FRONT_BYTES);
    if (const Frame* head = m_queues.Peek())
    {
        PrefetchBytes(head);
        if (m_kind == REMOTE)
        {
            PrefetchBytes(&head->qpn); // The whole frame is copied
        }
        return {};
    }
    // With nothing queued, a NIC's port will pull a frame from a queue pair.
    return Then<&FabricDevice::PrefetchPull>(m_owner);
}

void
Port::TransmitNext(Picos start, Picos now)
{
    m_awake = true; // Whatever the owner sends from its callbacks has to queue
    if (UsesLinkEnd())
    {
        TransmitNextThroughLinkEnd(start, now);
        return;
    }
    const Ptr<Frame> frame = m_queues.Dequeue(*this, now);
    if (frame)
    {
        Transmit(*frame, std::max(start, m_busyUntil), now);
    }
    m_awake = false;
    // An owner that had no frame for this port calls Poll when it has one.
    const bool mayPullAgain = frame && m_owner->HasFrames() && !m_queues.IsAllPaused();
    if (m_queues.HasUnpausedFrames(*this) || mayPullAgain)
    {
        WakeWhenFree(now);
    }
}

void
Port::TransmitNextThroughLinkEnd(Picos start, Picos now)
{
    LinkEnd& linkEnd = *m_extras->linkEnd;
    Ptr<Frame> frame = linkEnd.NextReplay();
    if (!frame)
    {
        frame = m_queues.DequeueWithCredit(*this, linkEnd, now);
    }
    if (!frame)
    {
        m_awake = false; // Poll is called when credit, a resume or a new frame comes
        return;
    }
    Transmit(*frame, std::max(start, m_busyUntil), now);
    m_awake = false;
    if (linkEnd.HasFrames() || GetQueuedBytes() > 0 || m_owner->HasFrames())
    {
        WakeWhenFree(now);
    }
}

void
Port::Transmit(Frame& frame, Picos start, Picos now)
{
    NS_ASSERT_MSG(start >= m_busyUntil || NeverQueues(), "two frames overlap on the wire");
    uint32_t wireBytes = EthernetBytes(frame.bytes);
    if (frame.HoldsCredit())
    {
        m_owner->ReturnCredit(frame);
        start = std::max(start, m_busyUntil); // The credit may have left by this same port
    }
    if (!m_up)
    {
        // A NIC that has not yet noticed goes on feeding a dead port, at the port's rate.
        m_busyUntil = std::max(m_busyUntil, start + m_rate.TimeFor(wireBytes));
        m_owner->Drop(frame, m_index, DropReason::LINK_DOWN);
        return;
    }
    if (TelemetryTrailer* trailer = frame.GetTrailer())
    {
        Stamp(*trailer, start);
    }
    if (IsAdapter())
    {
        wireBytes = HandOver(frame);
    }
    else if (m_hasTaps)
    {
        CallTaps(frame);
    }
    if (m_hasLinkEnd)
    {
        wireBytes = m_extras->linkEnd->OnTransmit(frame);
    }
    m_sentBytes += wireBytes;
    m_busyUntil = start + m_rate.TimeFor(wireBytes);
    if (m_kind == NATIVE)
    {
        NS_ASSERT_MSG(m_peer, "a port sends before it is attached");
        frame.sink = m_peer;
        frame.inPort = m_peerPort;
        Clock::Schedule(frame, m_peerContext, m_busyUntil + m_delay - now);
    }
    else if (m_kind == REMOTE)
    {
        frame.inPort = m_peerPort;
        m_peer->GetGateway()->Ship(frame, m_peerContext, m_busyUntil + m_delay);
    }
}

void
Port::Stamp(TelemetryTrailer& trailer, Picos start) const
{
    if (IsAdapter())
    {
        ThrowInputError("this congestion control's telemetry needs native links: a stock device "
                        "carries only IP");
    }
    if (trailer.header.isEcho || trailer.header.room == 0 || m_owner->IsHost())
    {
        return;
    }
    const uint32_t node = m_owner->GetContext();
    if (!trailer.stamps.empty() && trailer.stamps.back().node == node)
    {
        return; // The link layer is replaying the frame
    }
    if (trailer.stamps.size() == trailer.header.room)
    {
        trailer.header.overflowed = true;
        return;
    }
    trailer.stamps.push_back(
        {node, m_index, GetQueuedBytes(), m_sentBytes, start, m_rate.BitsPerSecond()});
}

uint32_t
Port::HandOver(Frame&)
{
    NS_FATAL_ERROR("a native port has no device to hand a frame to");
}

void
Port::OnReconfigured()
{
}

const QueueRule&
Port::GetRule() const
{
    return m_owner->GetRule(m_ruleIndex);
}

void
Port::CallTaps(const Frame& frame) const
{
    if (m_hasTaps && frame.protocol != Protocol::LINK)
    {
        for (const Tap& tap : m_extras->taps)
        {
            tap(frame);
        }
    }
}

void
Port::SetQueueDiscBytes(uint32_t bytes)
{
    NS_ASSERT(m_kind == BARE_ADAPTER);
    m_queues.SetExternalBytes(bytes);
    m_owner->TraceQueueLength(*this);
}

void
Port::SetUp(bool up)
{
    if (up == m_up)
    {
        return;
    }
    const Picos now = Clock::Now();
    m_up = up;
    Faults().changedAt = now;
    m_queues.DropAll(*this);
    if (m_hasLinkEnd)
    {
        m_extras->linkEnd->Restart(now);
    }
    OnReconfigured();
    for (uint8_t each = 0; each < m_owner->GetClasses().count; ++each)
    {
        SetPaused(each, false, now);
    }
    m_owner->OnLinkChange(m_index);
}

void
Port::DropForLinkDown(Frame& frame)
{
    m_owner->Drop(frame, m_index, DropReason::LINK_DOWN);
    m_owner->ReturnCredit(frame);
}

void
Port::SetPaused(uint8_t dataClass, bool paused, Picos now)
{
    if (PacketObserver* observer = m_owner->GetObserver())
    {
        observer->OnPaused(*this, dataClass, paused);
    }
    m_queues.SetPaused(dataClass, paused);
    if (!paused)
    {
        Poll(now);
    }
}

void
Port::SetRate(Rate rate)
{
    if (PacketObserver* observer = m_owner->GetObserver())
    {
        observer->OnRateChange(*this);
    }
    m_rate = rate;
    m_owner->AssignRule(*this);
    OnReconfigured();
}

void
Port::AddTap(Tap tap)
{
    GetOrMakeExtras().taps.push_back(std::move(tap));
    m_hasTaps = true;
}

} // namespace ns3::mrc
