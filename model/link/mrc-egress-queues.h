// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_EGRESS_QUEUES_H
#define MRC_EGRESS_QUEUES_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-data-classes.h"
#include "ns3/mrc-frame-list.h"

namespace ns3::mrc
{

class LinkEnd;
class Port;

/// The data queues of a port that has several classes.
struct ClassQueues
{
    std::array<FrameList, DataClasses::MOST> frames;
    std::array<uint32_t, DataClasses::MOST> bytes{};
    ClassScheduler scheduler;
};

/**
 * A port's egress queues, and the scheduler that chooses between them.
 *
 * The control queue holds high-priority frames: control packets and trimmed ones. It goes first,
 * up to the share of the link that the port's QueueRule allows. The data queue is the one that
 * marks, trims and drops by that rule, and the one that PFC pauses. On a NIC, data also comes
 * straight from the queue pairs, through FabricDevice::Pull. With several DataClasses, each has
 * a data queue of its own, to which all that applies apart.
 *
 * Methods are given the port that owns the queues, since a pointer to it would make every port
 * larger than two cache lines. Sizes are IP bytes.
 */
class EgressQueues
{
  public:
    explicit EgressQueues(bool hasClasses)
        : m_hasClasses(hasClasses),
          m_pullIsNext(false)
    {
    }

    /// Queue a frame, or trim it and queue the rest, or drop it.
    void Enqueue(Port& port, Frame& frame);

    /// Take the frame to send next, or null if none may go.
    Ptr<Frame> Dequeue(Port& port, Picos now);

    /// Dequeue for a port with a link layer, which holds back a frame that lacks credit.
    Ptr<Frame> DequeueWithCredit(Port& port, LinkEnd& linkEnd, Picos now);

    /// Drop every queued frame, and count it as lost to a link that went down.
    void DropAll(Port& port);

    /// Free every queued frame without counting it, at the end of a simulation.
    /// @param classes The port's, or null if it has none.
    void Clear(ClassQueues* classes);

    /// Stop or restart a class's data queue, as a PFC frame asks.
    void SetPaused(uint8_t dataClass, bool paused)
    {
        m_paused = (m_paused & ~(1U << dataClass)) | (paused ? 1U << dataClass : 0);
    }

    bool IsPaused(uint8_t dataClass) const
    {
        return (m_paused >> dataClass & 1) != 0;
    }

    /// Whether it is sure that no data may be sent.
    bool IsAllPaused() const
    {
        return m_paused != 0 && !m_hasClasses;
    }

    /// Whether a queued frame may be sent now.
    bool HasUnpausedFrames(Port& port) const
    {
        return !m_control.IsEmpty() ||
               (m_dataBytes > 0 && (m_paused == 0 || HasUnpausedClass(port)));
    }

    /// The queued frame that is most likely to be sent next, or null.
    const Frame* Peek() const
    {
        return m_control.IsEmpty() ? m_data.Peek() : m_control.Peek();
    }

    /// Prefetch the frame that a data frame would queue behind.
    void PrefetchLast() const
    {
        m_data.PrefetchLast();
    }

    /// The bytes in all the queues.
    uint32_t GetBytes() const
    {
        return m_dataBytes + m_controlBytes;
    }

    /// The most bytes that the data queues have held together.
    uint32_t GetPeakBytes() const
    {
        return m_peakBytes;
    }

    /// Report this length from now on. For a port whose frames wait in a queue disc instead.
    void SetExternalBytes(uint32_t bytes);

  private:
    FrameList& GetDataQueue(Port& port, uint8_t dataClass);
    uint32_t GetDataBytes(Port& port, uint8_t dataClass) const;
    bool HasUnpausedClass(Port& port) const;

    /// Queue a data frame for which there is room.
    void EnqueueData(Port& port, Frame& frame);
    void EnqueueControl(Port& port, Frame& frame);
    /// Cut a data frame down to its headers, and queue those.
    [[gnu::noinline]] void Trim(Port& port, Frame& frame);
    /// Write this queue's delay into a frame's telemetry, if it is the longest on the path so far.
    void StampTelemetry(const Port& port, Frame& frame) const;

    /// Choose between data and control. Each function takes its next frame, or gives null.
    template <typename NextDataFn, typename NextControlFn>
    Ptr<Frame> Arbitrate(const Port& port,
                         bool hasControl,
                         NextDataFn nextData,
                         NextControlFn nextControl);
    /// The next data frame, of the class whose turn it is, or null.
    Ptr<Frame> NextData(Port& port, Picos now);
    /// The same, for a port that has several classes.
    [[gnu::noinline]] Ptr<Frame> NextOfAnyClass(Port& port, Picos now);
    /// The next frame of one class, from its queue or the NIC's queue pairs, or null.
    Ptr<Frame> NextOfClass(Port& port, uint8_t dataClass, Picos now);
    /// Remove the head of a data queue, and mark it with ECN if the rule says so.
    Ptr<Frame> PopData(Port& port, uint8_t dataClass);
    Ptr<Frame> PopControl(Port& port);

    FrameList m_control;
    FrameList m_data;        ///< Not used if there are classes
    uint32_t m_dataBytes{0}; ///< Of all classes
    uint32_t m_controlBytes{0};
    uint32_t m_peakBytes{0};
    uint16_t m_controlPassed{0}; ///< Weighted high-priority bytes sent since data last had a turn
    uint8_t m_paused{0};         ///< A bit for each class
    bool m_hasClasses : 1;
    bool m_pullIsNext : 1; ///< On a NIC, queued IP packets and the queue pairs take turns
};

} // namespace ns3::mrc

#endif // MRC_EGRESS_QUEUES_H
