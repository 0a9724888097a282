// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-egress-queues.h"

#include "ns3/assert.h"
#include "ns3/mrc-fabric-device.h"
#include "ns3/mrc-link-end.h"

#include <algorithm>

namespace ns3::mrc
{

namespace
{

/// Append a frame to a queue, which takes a reference to it.
void
PushCounted(FrameList& queue, uint32_t& queuedBytes, Frame& frame)
{
    frame.Ref();
    queue.Push(frame);
    queuedBytes += frame.bytes;
}

/// Remove a queue's first frame. The caller gets the queue's reference to it.
Ptr<Frame>
PopCounted(FrameList& queue, uint32_t& queuedBytes)
{
    Frame& frame = queue.Pop();
    NS_ASSERT(queuedBytes >= frame.bytes);
    queuedBytes -= frame.bytes;
    return Ptr<Frame>(&frame, false);
}

} // namespace

inline FrameList&
EgressQueues::GetDataQueue(Port& port, uint8_t dataClass)
{
    return m_hasClasses ? port.GetClassQueues().frames[dataClass] : m_data;
}

inline uint32_t
EgressQueues::GetDataBytes(Port& port, uint8_t dataClass) const
{
    return m_hasClasses ? port.GetClassQueues().bytes[dataClass] : m_dataBytes;
}

bool
EgressQueues::HasUnpausedClass(Port& port) const
{
    for (uint8_t each = 0; each < port.GetOwner().GetClasses().count; ++each)
    {
        if (!IsPaused(each) && GetDataBytes(port, each) > 0)
        {
            return true;
        }
    }
    return false;
}

void
EgressQueues::Enqueue(Port& port, Frame& frame)
{
    if (frame.IsHighPriority())
    {
        EnqueueControl(port, frame);
        return;
    }
    FabricDevice& owner = port.GetOwner();
    const QueueRule& rule = port.GetRule();
    const bool trimmable =
        QueueRule::MayTrim(frame.bytes, frame.trafficClass != TrafficClass::NO_TRIM);
    const uint32_t queued = GetDataBytes(port, frame.dataClass);
    QueueRule::Verdict verdict = QueueRule::ADMIT;
    DropReason reason = DropReason::QUEUE_FULL;
    // A frame that came with link credit has its room in this device already.
    if (!frame.HoldsCredit())
    {
        verdict = rule.JudgeData(queued, frame.bytes, trimmable, owner.GetRandom());
        if (rule.sharesBuffer && verdict == QueueRule::ADMIT &&
            !owner.ReserveBuffer(frame, port, queued))
        {
            verdict = trimmable ? QueueRule::TRIM : QueueRule::DROP;
            reason = DropReason::BUFFER_FULL;
        }
    }
    switch (verdict)
    {
    case QueueRule::ADMIT:
        EnqueueData(port, frame);
        break;
    case QueueRule::DROP:
        owner.Drop(frame, port.GetIndex(), reason);
        break;
    case QueueRule::TRIM:
        Trim(port, frame);
        break;
    }
}

inline void
EgressQueues::EnqueueData(Port& port, Frame& frame)
{
    if (frame.wantsTelemetry)
    {
        StampTelemetry(port, frame);
    }
    PushCounted(GetDataQueue(port, frame.dataClass), m_dataBytes, frame);
    if (m_hasClasses)
    {
        port.GetClassQueues().bytes[frame.dataClass] += frame.bytes;
    }
    m_peakBytes = std::max(m_peakBytes, m_dataBytes);
    if (frame.IsWatched())
    {
        port.GetOwner().GetObserver()->OnEnqueue(frame, port);
    }
    port.GetOwner().TraceQueueLength(port);
}

inline void
EgressQueues::EnqueueControl(Port& port, Frame& frame)
{
    FabricDevice& owner = port.GetOwner();
    if (!frame.HoldsCredit() && !port.GetRule().AdmitsControl(m_controlBytes, frame.bytes))
    {
        owner.Drop(frame, port.GetIndex(), DropReason::CONTROL_QUEUE_FULL);
        return;
    }
    PushCounted(m_control, m_controlBytes, frame);
    owner.TraceQueueLength(port);
}

void
EgressQueues::Trim(Port& port, Frame& frame)
{
    port.GetOwner().CountTrim(port, frame.bytes);
    if (PacketObserver* observer = port.GetOwner().GetObserver())
    {
        observer->OnTrim(frame, port);
    }
    frame.Trim(port.GetRule().lastHop);
    EnqueueControl(port, frame);
}

void
EgressQueues::StampTelemetry(const Port& port, Frame& frame) const
{
    const Picos drainTime = port.GetRate().TimeFor(GetBytes());
    const auto wait =
        static_cast<uint16_t>(std::min<Picos>(UINT16_MAX, drainTime / Telemetry::WAIT_UNIT));
    if (wait > frame.telemetry.wait && !port.GetOwner().IsHost())
    {
        frame.telemetry = {port.GetOwner().GetContext(), port.GetIndex(), wait};
    }
}

template <typename NextDataFn, typename NextControlFn>
Ptr<Frame>
EgressQueues::Arbitrate(const Port& port,
                        bool hasControl,
                        NextDataFn nextData,
                        NextControlFn nextControl)
{
    const bool controlFirst = hasControl && !port.GetRule().DataIsDue(m_controlPassed);
    if (controlFirst)
    {
        if (Ptr<Frame> frame = nextControl())
        {
            return frame;
        }
    }
    Ptr<Frame> frame = nextData();
    m_controlPassed = 0;
    if (!frame)
    {
        return nextControl();
    }
    return frame;
}

Ptr<Frame>
EgressQueues::Dequeue(Port& port, Picos now)
{
    const auto nextData = [&] { return NextData(port, now); };
    const auto nextControl = [&] { return m_control.IsEmpty() ? nullptr : PopControl(port); };
    return Arbitrate(port, !m_control.IsEmpty(), nextData, nextControl);
}

Ptr<Frame>
EgressQueues::DequeueWithCredit(Port& port, LinkEnd& linkEnd, Picos now)
{
    const auto nextData = [&]() -> Ptr<Frame> {
        if (IsAllPaused())
        {
            return nullptr;
        }
        const bool canOffer = !linkEnd.IsBlocked(LinkEnd::DATA);
        return linkEnd.SpendCredit(LinkEnd::DATA, canOffer ? NextData(port, now) : nullptr);
    };
    const auto nextControl = [&] {
        const bool canOffer = !linkEnd.IsBlocked(LinkEnd::CONTROL) && !m_control.IsEmpty();
        return linkEnd.SpendCredit(LinkEnd::CONTROL, canOffer ? PopControl(port) : nullptr);
    };
    const bool hasControl = linkEnd.IsBlocked(LinkEnd::CONTROL) || !m_control.IsEmpty();
    return Arbitrate(port, hasControl, nextData, nextControl);
}

inline Ptr<Frame>
EgressQueues::NextOfClass(Port& port, uint8_t dataClass, Picos now)
{
    if (IsPaused(dataClass))
    {
        return nullptr;
    }
    FabricDevice& owner = port.GetOwner();
    const FrameList& queue = GetDataQueue(port, dataClass);
    if (owner.HasFrames() && (queue.IsEmpty() || m_pullIsNext))
    {
        if (Ptr<Frame> frame = owner.Pull(port.GetIndex(), dataClass, now))
        {
            m_pullIsNext = false;
            return frame;
        }
    }
    // Only an IP packet passes the turn to the queue pairs. The other frames that a NIC queues
    // are probes, which are few and small, and would time out if each waited for a data packet.
    m_pullIsNext = queue.IsEmpty() || queue.Peek()->IsForeign();
    return queue.IsEmpty() ? nullptr : PopData(port, dataClass);
}

inline Ptr<Frame>
EgressQueues::NextData(Port& port, Picos now)
{
    return m_hasClasses ? NextOfAnyClass(port, now) : NextOfClass(port, 0, now);
}

Ptr<Frame>
EgressQueues::NextOfAnyClass(Port& port, Picos now)
{
    const DataClasses& classes = port.GetOwner().GetClasses();
    ClassQueues& queues = port.GetClassQueues();
    const ClassScheduler::Order order = queues.scheduler.GetOrder(classes);
    for (uint8_t turn = 0; turn < classes.count; ++turn)
    {
        const uint8_t dataClass = order[turn];
        // Only class 0 has IP packets, so in any other what is queued goes first.
        const bool isQueued = dataClass > 0 && queues.bytes[dataClass] > 0 && !IsPaused(dataClass);
        const bool pullWasNext = m_pullIsNext;
        Ptr<Frame> frame = isQueued ? PopData(port, dataClass) : NextOfClass(port, dataClass, now);
        m_pullIsNext = dataClass > 0 ? pullWasNext : m_pullIsNext;
        if (frame)
        {
            queues.scheduler.Charge(classes, dataClass, EthernetBytes(frame->bytes));
            return frame;
        }
    }
    return nullptr;
}

inline Ptr<Frame>
EgressQueues::PopData(Port& port, uint8_t dataClass)
{
    FrameList& queue = GetDataQueue(port, dataClass);
    Ptr<Frame> frame = PopCounted(queue, m_dataBytes);
    if (m_hasClasses)
    {
        port.GetClassQueues().bytes[dataClass] -= frame->bytes;
    }
    const uint32_t left = GetDataBytes(port, dataClass);
    NS_ASSERT_MSG(!queue.IsEmpty() || left == 0, "a frame changed size while queued");
    FabricDevice& owner = port.GetOwner();
    if (frame->IsWatched())
    {
        owner.GetObserver()->OnDequeue(*frame, port);
    }
    if (port.GetRule().sharesBuffer && !frame->HoldsCredit())
    {
        owner.ReleaseBuffer(*frame);
    }
    const bool markable = frame->ecn != Ecn::NOT_ECT && port.IsUp();
    if (markable && port.GetRule().Marks(left, owner.GetRandom()))
    {
        frame->ecn = Ecn::CE;
        owner.CountMark(port, frame->bytes);
    }
    owner.TraceQueueLength(port);
    return frame;
}

Ptr<Frame>
EgressQueues::PopControl(Port& port)
{
    Ptr<Frame> frame = PopCounted(m_control, m_controlBytes);
    const uint32_t weight = port.GetRule().WeightOf(frame->bytes, frame->IsTrimmed());
    m_controlPassed = std::min<uint32_t>(UINT16_MAX, m_controlPassed + weight);
    port.GetOwner().TraceQueueLength(port);
    return frame;
}

void
EgressQueues::DropAll(Port& port)
{
    while (!m_control.IsEmpty())
    {
        port.DropForLinkDown(*PopControl(port));
    }
    for (uint8_t each = 0; each < port.GetOwner().GetClasses().count; ++each)
    {
        while (!GetDataQueue(port, each).IsEmpty())
        {
            port.DropForLinkDown(*PopData(port, each));
        }
    }
}

void
EgressQueues::Clear(ClassQueues* classes)
{
    const auto clear = [](FrameList& queue) {
        while (!queue.IsEmpty())
        {
            queue.Pop().Unref();
        }
    };
    clear(m_control);
    clear(m_data);
    if (classes)
    {
        std::for_each(classes->frames.begin(), classes->frames.end(), clear);
    }
}

void
EgressQueues::SetExternalBytes(uint32_t bytes)
{
    NS_ASSERT(m_data.IsEmpty() && m_control.IsEmpty());
    m_dataBytes = bytes;
    m_peakBytes = std::max(m_peakBytes, bytes);
}

} // namespace ns3::mrc
