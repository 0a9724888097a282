// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_PORT_H
#define MRC_PORT_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-egress-queues.h"
#include "ns3/mrc-fabric-counters.h"
#include "ns3/mrc-frame.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-port-faults.h"
#include "ns3/mrc-queue-rule.h"

#include <functional>
#include <memory>

namespace ns3
{

class FabricDevice;

namespace mrc
{

class LinkEnd;

/// A callback that sees each frame as it starts to leave a port, as a packet capture does.
using Tap = std::function<void(const Frame&)>;

/**
 * One end of a link. The port itself is the transmitter: it decides when the wire is free, and
 * schedules each frame's arrival at the far end. Its parts do the rest:
 *
 * - EgressQueues queues, marks, trims and pauses, and chooses the next frame;
 * - PortFaults drops arriving frames;
 * - LinkEnd, if there is one, runs link-level retry and credits.
 *
 * A frame that finds the port idle is not queued, and costs one event: its arrival. The port is
 * its own wake-up event, which is scheduled only while a frame waits for the wire.
 *
 * A large fabric has millions of ports, so a port fills just two cache lines. The parts that most
 * ports never need are allocated on first use.
 */
class Port : public PrefetchingEvent, public PrefetchTarget
{
  public:
    Port(FabricDevice& owner, uint16_t index, Rate rate, bool facesHost);
    ~Port() override;

    /// Set the far end. The delay runs from the last bit leaving to the peer acting on the frame.
    void Attach(FabricDevice& peer, uint16_t peerPort, Picos delay);

    /// Transmit a frame, or else queue, trim or drop it.
    void Send(Frame& frame, Picos now);

    /// Prefetch what Send reads outside this port.
    PrefetchStep PrefetchSend() const;

    /// Transmit a pause frame or a control symbol, ahead of everything that is queued.
    void SendUrgent(Frame& frame, Picos now);

    /// Look for a frame to send, in the queues or at the owner, as soon as the wire is free.
    void Poll(Picos now)
    {
        if (m_awake)
        {
            return;
        }
        if (now >= m_busyUntil)
        {
            TransmitNext(now, now);
        }
        else
        {
            WakeWhenFree(now);
        }
    }

    /// Take this end of the link down, which drops what is queued, or bring it back up.
    void SetUp(bool up);
    /// Stop or restart sending a class's data, as a PFC frame from the far end asks.
    void SetPaused(uint8_t dataClass, bool paused, Picos now);
    /// Change the rate at which this end sends, and its queue thresholds with it.
    void SetRate(Rate rate);
    void AddTap(Tap tap);

    /// The faults of the direction that arrives here, to change them. The owner checks every
    /// arriving frame from now on.
    PortFaults& Faults();

    /// The same faults, to read them. It allocates nothing.
    const PortFaults& GetFaults() const;

    /// Apply the faults and the link layer to an arriving frame. @return Whether it survives.
    bool ApplyFaults(Frame& frame, Picos now)
    {
        return !m_extras || m_extras->faults.Apply(*this, frame, now);
    }

    /// Drop a frame that was to leave by this port when its link went down, and return its credit.
    void DropForLinkDown(Frame& frame);

    /// Give the port a link layer, whose latency is added to the link's delay.
    void SetLinkEnd(std::unique_ptr<LinkEnd> linkEnd, Picos latency);

    /// The link layer's state at this port, or null if the link has none.
    LinkEnd* GetLinkEnd() const
    {
        return m_hasLinkEnd ? m_extras->linkEnd.get() : nullptr;
    }

    /// The data queues of a port with several classes. They are allocated on first use.
    [[gnu::noinline]] ClassQueues& GetClassQueues();

    /// Called after the port's rate, queue rule or link state has changed.
    virtual void OnReconfigured();

    /// Free the queued frames and the parts, and ignore a wake-up that is still scheduled.
    virtual void Dispose();

    bool IsUp() const
    {
        return m_up;
    }

    /// Whether this is an AdapterPort, on a stock NetDevice.
    bool IsAdapter() const
    {
        return m_kind == PACED_ADAPTER || m_kind == BARE_ADAPTER;
    }

    /// Whether the device at the far end is a NIC.
    bool FacesHost() const
    {
        return m_facesHost;
    }

    Rate GetRate() const
    {
        return m_rate;
    }

    /// The time from a frame's last bit leaving to the peer acting on it.
    Picos GetDelay() const
    {
        return m_delay;
    }

    /// The same delay for the other direction.
    Picos GetReturnDelay() const;

    FabricDevice& GetOwner() const
    {
        return *m_owner;
    }

    /// The port's number on its owner.
    uint16_t GetIndex() const
    {
        return m_index;
    }

    /// The port at the far end, or null if it is not known, as on some stock links.
    Port* GetPeer() const;

    /// The device at the far end, or null. Unlike GetPeer, it never allocates a remote port.
    FabricDevice* GetPeerDevice() const
    {
        return m_peer;
    }

    /// The IP bytes in all its queues.
    uint32_t GetQueuedBytes() const
    {
        return m_queues.GetBytes();
    }

    /// The most IP bytes of data that it has held.
    uint32_t GetPeakQueuedBytes() const
    {
        return m_queues.GetPeakBytes();
    }

    /// The bytes sent so far, Ethernet framing included.
    uint64_t GetSentBytes() const
    {
        return m_sentBytes;
    }

    /// The counters, to add to them.
    PortCounters& Counters();

    /// The counters, to read them. It allocates nothing.
    PortCounters GetCounters() const;

    /// The thresholds by which the queues mark, trim and drop.
    const QueueRule& GetRule() const;

    /// The rule's index in the owner's QueueRuleTable.
    uint8_t GetRuleIndex() const
    {
        return m_ruleIndex;
    }

    void SetRuleIndex(uint8_t index)
    {
        m_ruleIndex = index;
    }

  protected:
    /// Where a transmitted frame goes.
    enum Kind : uint8_t
    {
        NATIVE,        ///< To a device in this process
        REMOTE,        ///< To a device in another process, through its FrameGateway
        PACED_ADAPTER, ///< To a stock device, after queueing here as on a native port
        BARE_ADAPTER,  ///< To a stock device at once, so that its queue disc does the queueing
    };

    void SetKind(Kind kind)
    {
        m_kind = kind;
    }

    /// Give a frame to a stock device. @return The bytes of wire time that it takes.
    virtual uint32_t HandOver(Frame& frame);

    bool HasTaps() const
    {
        return m_hasTaps;
    }

    void CallTaps(const Frame& frame) const;
    /// Report the length of a bare adapter's queue disc as this port's queue length.
    void SetQueueDiscBytes(uint32_t bytes);

  private:
    /// The parts that are allocated on first use.
    struct Extras
    {
        Extras();
        ~Extras();

        PortCounters counters;
        PortFaults faults;
        std::vector<Tap> taps;
        std::unique_ptr<LinkEnd> linkEnd;
        std::unique_ptr<ClassQueues> classQueues;
    };

    /// The wake-up event: the wire has come free.
    void Notify() override;
    PrefetchStep Prefetch() const override;
    Extras& GetOrMakeExtras();

    /// Whether frames must pass through the link layer. On a dead link they are simply dropped.
    bool UsesLinkEnd() const
    {
        return m_hasLinkEnd && m_up;
    }

    /// Whether frames skip the queues: to be dropped, or to wait in a queue disc.
    bool NeverQueues() const
    {
        return m_kind == BARE_ADAPTER || !m_up;
    }

    /// Transmit the next frame, if there is one. The wire has been free since start.
    void TransmitNext(Picos start, Picos now);
    /// TransmitNext for a port that uses its link layer.
    [[gnu::noinline]] void TransmitNextThroughLinkEnd(Picos start, Picos now);
    /// Put a frame on the wire from start on.
    void Transmit(Frame& frame, Picos start, Picos now);
    /// At a switch, add this port's state to the trailer of a frame that leaves from start on.
    void Stamp(TelemetryTrailer& trailer, Picos start) const;
    void WakeWhenFree(Picos now);

    // The order of the members puts what Prefetch reads in the first line.
    bool m_awake : 1; ///< The wake-up event is scheduled or running
    Kind m_kind : 2;
    bool m_up : 1;
    bool m_facesHost : 1;
    bool m_hasTaps : 1; ///< This and the next spare each frame a look at m_extras
    bool m_hasLinkEnd : 1;
    uint16_t m_index;
    FabricDevice* m_owner;
    EgressQueues m_queues;
    FabricDevice* m_peer{nullptr};
    Picos m_busyUntil{0}; ///< When the wire comes free
    Rate m_rate;
    Picos m_delay{0};
    uint32_t m_peerContext{0}; ///< The peer's node id
    uint16_t m_peerPort{0};
    uint8_t m_ruleIndex{0};
    uint64_t m_sentBytes{0};
    std::unique_ptr<Extras> m_extras;
};

} // namespace mrc

} // namespace ns3

#endif // MRC_PORT_H
