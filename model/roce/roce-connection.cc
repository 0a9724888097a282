// SPDX-License-Identifier: GPL-2.0-only

#include "roce-connection.h"

#include "ns3/mrc-subclass-checker.h"
#include "ns3/rdma-nic.h"
#include "ns3/roce-dcqcn.h"

namespace ns3
{

using namespace mrc;

namespace
{

constexpr Picos ACK_TIMEOUT_UNIT = 4'096 * NANOSECOND;

bool
IsBaseClass(const RoceRateControl& control)
{
    return typeid(control) == typeid(RoceRateControl);
}

} // namespace

TypeId
RoceConnection::AddSharedAttributes(TypeId tid, TypeId rateControl)
{
    const auto field = [](auto member) {
        return MakeFieldAccessor(&RoceConnection::m_settings, member);
    };
    return tid
        .AddAttribute("RateControl",
                      "The congestion control: ns3::RoceRateControl, which keeps the line "
                      "rate, or the name of a subclass of it or of ns3::MrcCongestionOps.",
                      TypeIdValue(rateControl),
                      MakeTypeIdAccessor(&RoceConnection::SetRateControlType,
                                         &RoceConnection::GetRateControlType),
                      Create<SubclassChecker<RoceRateControl, MrcCongestionOps>>())
        .AddAttribute("Timeout",
                      "The retransmission timeout is 4.096 us times 2 to this power. The "
                      "default is perftest's, 67 ms.",
                      UintegerValue(14),
                      field(&Settings::timeout),
                      MakeUintegerChecker<uint8_t>(1, 31))
        .AddAttribute("RetryCount",
                      "How many retries in a row may bring no progress before the queue pair "
                      "fails.",
                      UintegerValue(7),
                      field(&Settings::retryCount),
                      MakeUintegerChecker<uint8_t>(0, 7))
        .AddAttribute("AckInterval",
                      "The sender asks for an ACK once in this many packets, and on the last "
                      "of each message. 0 leaves it to the rate control, which gives 8, or 1 "
                      "for DCQCN's preset simai, or at most 4 for an ns3::MrcCongestionOps.",
                      UintegerValue(0),
                      field(&Settings::ackInterval),
                      MakeUintegerChecker<uint32_t>(0, 65536))
        .AddTraceSource("Rate",
                        "The pacing rate has changed: the new rate.",
                        MakeTraceSourceAccessor(&RoceConnection::m_rateTrace),
                        "ns3::RoceQueuePair::RateTracedCallback");
}

RoceConnection::RoceConnection() = default;

RoceConnection::RoceConnection(const RoceConnection& other)
    : RdmaQueuePair(other),
      m_settings(other.m_settings),
      m_control(other.m_control),
      m_adapter(other.m_adapter)
{
}

void
RoceConnection::SetRateControlType(TypeId type)
{
    if (GetState() != State::UNCONNECTED)
    {
        ThrowInputError("set a queue pair's RateControl before connecting it");
    }
    if (IsKindOf(type, RoceRateControl::GetTypeId()))
    {
        m_control = CreateOfType<RoceRateControl>(type);
    }
    else
    {
        m_control = CreateObject<RoceCongestionAdapter>(CreateOfType<MrcCongestionOps>(type));
    }
    m_adapter = dynamic_cast<RoceCongestionAdapter*>(PeekPointer(m_control));
}

const MrcCongestionOps*
RoceConnection::GetCongestionOps() const
{
    return m_adapter ? &m_adapter->GetPrototype() : nullptr;
}

TypeId
RoceConnection::GetRateControlType() const
{
    return m_adapter ? GetCongestionOps()->GetInstanceTypeId() : m_control->GetInstanceTypeId();
}

void
RoceConnection::OnConnected()
{
    // A connection uses one port that has a routed path to the peer, and is up if any such is.
    const Ptr<const PathSet> paths = m_qp.nic->GetPaths(GetPeerHost());
    const auto routedPortsAmong = [&](uint32_t mask) {
        std::vector<uint32_t> ports;
        for (uint32_t port = 0; port < m_qp.nic->GetNPorts(); ++port)
        {
            if ((mask >> port & 1) != 0 && paths->Count(port) > 0 && paths->Usids(port, 0).empty())
            {
                ports.push_back(port);
            }
        }
        return ports;
    };
    std::vector<uint32_t> ports = routedPortsAmong(m_qp.nic->GetLivePorts() & m_qp.peer.livePorts);
    if (ports.empty())
    {
        ports = routedPortsAmong(UINT32_MAX);
    }
    if (ports.empty())
    {
        ThrowInputError(
            "RoCE needs a routed path from host ",
            m_qp.nic->GetHost(),
            " to host ",
            GetPeerHost(),
            ", and SRv6 switches give none: call SetTransport or EnablePfc on the fabric's helper");
    }
    const uint32_t port = ports[m_qp.random.Below(ports.size())];
    m_qp.usablePorts = 1U << port;
    m_entropy = 0xC000 | m_qp.random.Below(0x4000); // A UDP source port in the dynamic range
    const Ptr<RoceRateControl> prototype = std::exchange(m_control, m_control->Fork());
    if (IsBaseClass(*m_control) && !IsBaseClass(*prototype))
    {
        ThrowInputError(prototype->GetInstanceTypeId().GetName(),
                        " must override Fork, to return a copy of itself");
    }
    if (m_adapter)
    {
        m_adapter = static_cast<RoceCongestionAdapter*>(PeekPointer(m_control));
    }
    m_rate = m_lineRate = m_qp.nic->GetPortRate(m_qp.usablePorts);
    m_control->Init(DataRate(std::llround(m_rate)), Clock::ToTime(m_qp.GetBaseRtt()));
    m_control->SetShortestRtt(
        Clock::ToTime(std::min(m_qp.GetBaseRtt(), m_qp.nic->GetShortestRtt())));
}

void
RoceConnection::OnPosted(Picos now)
{
    if (!m_pacer)
    {
        m_pacer =
            std::make_unique<Timer>(m_qp.nic->GetContext(), [this] { Activate(Clock::Now()); });
        m_retransmitTimer =
            std::make_unique<Timer>(m_qp.nic->GetContext(), [this] { OnTimeout(); });
    }
    if (m_adapter)
    {
        m_adapter->OnPosted(m_qp, *this, GetWireCost(false).perPacket);
    }
    m_retransmitTimer->SetBy(now + GetRetransmitDelay());
    Activate(now);
}

void
RoceConnection::OnHalted()
{
    if (m_pacer)
    {
        m_pacer->Stop();
        m_retransmitTimer->Stop();
    }
    if (m_cnpTimer)
    {
        m_cnpTimer->Stop();
    }
}

Picos
RoceConnection::GetTimeout() const
{
    return ACK_TIMEOUT_UNIT << m_settings.timeout;
}

FixedPath
RoceConnection::GetFixedPath()
{
    return {static_cast<uint32_t>(__builtin_ctz(m_qp.usablePorts)), m_entropy};
}

std::string
RoceConnection::DescribeRetries() const
{
    return Concat(GetInstanceTypeId().GetName(),
                  "::RetryCount is ",
                  +m_settings.retryCount,
                  " and Timeout ",
                  +m_settings.timeout,
                  ", which is ",
                  GetTimeout() / MICROSECOND,
                  " us; each step of Timeout doubles it");
}

Picos
RoceConnection::GetRetransmitDelay() const
{
    return GetTimeout();
}

Ptr<Frame>
RoceConnection::MakeEmptyWrite() const
{
    Ptr<Frame> frame = m_qp.MakeFrame(Protocol::ROCE, Opcode::WRITE_ONLY);
    frame->write = {};
    frame->trafficClass = TrafficClass::NO_TRIM;
    frame->ecn = Ecn::ECT0;
    frame->entropy = m_entropy;
    return frame;
}

Ptr<Frame>
RoceConnection::MakeWrite(Seq seq) const
{
    Ptr<Frame> frame = MakeEmptyWrite();
    m_qp.sendQueue.Describe(seq, *frame);
    return frame;
}

void
RoceConnection::Pace(Frame& frame, Seq seq, Picos now)
{
    if (m_adapter)
    {
        m_adapter->AddTrailer(frame);
    }
    frame.SetLengths();
    if (m_adapter)
    {
        m_adapter->OnData(frame, seq, now, m_qp.random);
    }

    const uint32_t wireBytes = EthernetBytes(frame.bytes);
    const double rate = std::max(1e6, m_control->OnSend(Clock::ToTime(now), wireBytes));
    if (rate < m_lineRate - 1 && !m_adapter)
    {
        // Time spent waiting for the port counts towards the gap, but for one packet at most.
        const Picos gap = Rate(rate).TimeFor(wireBytes);
        m_notBefore = std::max(m_notBefore, now - gap) + gap;
    }
    if (std::exchange(m_rate, rate) != rate)
    {
        m_rateTrace(DataRate(std::llround(rate)));
    }
}

void
RoceConnection::Receive(Frame& frame, Picos now)
{
    if (frame.protocol != Protocol::ROCE)
    {
        return;
    }
    if (IsWrite(frame.opcode))
    {
        if (frame.ecn == Ecn::CE && IsReady())
        {
            OnMark(frame.inPort, now);
        }
        OnWrite(frame, now);
    }
    else if (frame.opcode == Opcode::CNP)
    {
        ++m_qp.statistics.congestionSignals;
        m_control->OnCnp(Clock::ToTime(now));
        if (m_adapter)
        {
            Activate(now);
        }
    }
    else if (frame.opcode == Opcode::ACK && IsReady())
    {
        OnAck(frame, now);
    }
}

void
RoceConnection::OnMark(uint16_t port, Picos now)
{
    m_cnpPort = port;
    if (m_cnpTimer && m_cnpTimer->IsRunning())
    {
        return;
    }
    if (now >= m_nextCnp)
    {
        SendCnp(now);
        return;
    }
    if (!m_cnpTimer)
    {
        m_cnpTimer =
            std::make_unique<Timer>(m_qp.nic->GetContext(), [this] { SendCnp(Clock::Now()); });
    }
    m_cnpTimer->Set(m_nextCnp);
}

void
RoceConnection::SendCnp(Picos now)
{
    m_nextCnp = now + Clock::FromTime(m_control->GetCnpInterval());
    SendControl(*m_qp.MakeFrame(Protocol::ROCE, Opcode::CNP), m_cnpPort, now);
}

PrefetchStep
RoceConnection::PrefetchSender() const
{
    m_qp.sendQueue.Prefetch();
    PrefetchBytes(PeekPointer(m_control), sizeof(Dcqcn)); // The default algorithm's size
    PrefetchBytes(m_retransmitTimer.get());
    return {};
}

void
RoceConnection::SendControl(Frame& frame, uint32_t port, Picos now)
{
    frame.entropy = m_entropy;
    frame.SetLengths();
    m_qp.nic->Inject(frame, port, now);
}

} // namespace ns3
