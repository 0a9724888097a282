// SPDX-License-Identifier: GPL-2.0-only

// The part of RdmaNic that gives queue pairs turns on the ports, and prefetches their state.

#include "rdma-nic.h"

#include "ns3/mrc-prefetch.h"

namespace ns3
{

using namespace mrc;

void
RdmaQueuePair::ReportReadiness() const
{
    if (m_qp.watchId != 0 && m_qp.nic->GetObserver())
    {
        m_qp.nic->GetObserver()->OnReady(m_qp, IsActive());
    }
}

inline RdmaNic::ReadyList&
RdmaNic::GetReadyList(uint8_t dataClass)
{
    if (dataClass == 0)
    {
        return m_ready;
    }
    if (!m_otherReady)
    {
        m_otherReady = std::make_unique<decltype(m_otherReady)::element_type>();
    }
    return (*m_otherReady)[dataClass - 1];
}

void
RdmaNic::Activate(RdmaQueuePair& queuePair, Picos now)
{
    NS_ASSERT(queuePair.IsReady() && !queuePair.IsActive());
    GetReadyList(queuePair.m_qp.dataClass).push_back(queuePair);
    ++m_contenders;
    SetHasFrames(true);
    queuePair.ReportReadiness();
    PollPorts(queuePair.m_nextPort, now);
}

void
RdmaNic::Deactivate(RdmaQueuePair& queuePair)
{
    if (queuePair.IsActive())
    {
        ReadyList& ready = GetReadyList(queuePair.m_qp.dataClass);
        ready.erase(ready.iterator_to(queuePair));
        SetHasFrames(--m_contenders > 0);
        queuePair.ReportReadiness();
    }
}

void
RdmaNic::PollPorts(uint32_t first, Picos now)
{
    const uint32_t ports = GetNPorts();
    NS_ASSERT(first == 0 || first < ports);
    for (uint32_t port = first; port < first + ports && HasFrames(); ++port)
    {
        GetPort(port < ports ? port : port - ports).Poll(now);
    }
}

Ptr<Frame>
RdmaNic::Pull(uint32_t port, uint8_t dataClass, Picos now)
{
    if (m_limits && !m_limits->MaySend(now))
    {
        return nullptr;
    }
    ReadyList& ready = GetReadyList(dataClass);
    for (auto next = ready.begin(); next != ready.end();)
    {
        RdmaQueuePair& queuePair = *next++;
        NS_ASSERT_MSG(queuePair.IsReady(), "a queue pair that halts leaves the ready list");
        if (!queuePair.CanSend(now))
        {
            Deactivate(queuePair);
            continue;
        }
        if ((queuePair.m_qp.usablePorts >> port & 1) == 0)
        {
            continue;
        }
        Ptr<Frame> frame = queuePair.Pull(port, now);
        NS_ASSERT_MSG(frame, "a queue pair that can send gives a frame");
        ++Counters().injected;
        if (queuePair.m_qp.watchId != 0)
        {
            GetObserver()->OnSend(queuePair.m_qp, *frame, GetPort(port));
        }
        if (m_limits)
        {
            m_limits->OnSent(*frame, queuePair.GetNumber(), port, now);
        }
        if (queuePair.m_sentActions)
        {
            queuePair.ScheduleSentActions();
        }
        queuePair.m_nextPort = port + 1 == GetNPorts() ? 0 : port + 1;
        // A trace that fired while the packet was made may have closed the queue pair.
        if (!queuePair.IsActive() || !queuePair.CanSend(now))
        {
            queuePair.m_turn = 0;
            Deactivate(queuePair);
        }
        else if (!queuePair.IsEndOfTurn())
        {
            ++queuePair.m_turn;
        }
        else
        {
            queuePair.m_turn = 0;
            ready.splice(ready.end(), ready, ready.iterator_to(queuePair));
        }
        return frame;
    }
    return nullptr;
}

PrefetchStep
RdmaNic::PrefetchPull() const
{
    PrefetchMembers(m_ready, m_limits);
    return Then<&RdmaNic::PrefetchNextSender>(this);
}

PrefetchStep
RdmaNic::PrefetchNextSender() const
{
    return m_ready.empty() ? PrefetchStep() : m_ready.front().Prefetch(PacketWork::SEND);
}

PrefetchStep
RdmaNic::PrefetchArrival(const Frame& frame) const
{
    PrefetchBytes(&frame.qpn);
    PrefetchMembers(m_ready, m_table);
    PrefetchPortPointer(frame.inPort);
    return Then<&PrefetchReceiver>(&frame);
}

PrefetchStep
RdmaNic::PrefetchReceiver(const Frame& frame)
{
    const auto& nic = *static_cast<const RdmaNic*>(frame.sink);
    PrefetchBytes(&nic.GetPort(frame.inPort), sizeof(Port)); // Any reply leaves by it
    if (frame.qpn == ENDPOINT_QPN)
    {
        PrefetchBytes(&nic.m_endpoint);
        return {};
    }
    const RdmaQueuePair* queuePair = nic.m_table[frame.qpn & (nic.m_table.size() - 1)];
    const PacketWork work = IsWrite(frame.opcode) ? PacketWork::TAKE_DATA : PacketWork::TAKE_REPLY;
    return queuePair ? queuePair->Prefetch(work) : PrefetchStep();
}

} // namespace ns3
