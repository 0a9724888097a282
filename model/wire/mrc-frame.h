// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_FRAME_H
#define MRC_FRAME_H

#include "ns3/assert.h"
#include "ns3/mrc-frame-extras.h"
#include "ns3/mrc-packet-fields.h"
#include "ns3/mrc-prefetch.h"

#include <array>
#include <memory>
#include <type_traits>

namespace ns3::mrc
{

/// A frame's fields as plain bytes, without its extras: a copy to replay or to send by MPI.
struct FrameImage
{
    std::array<char, 88> body;
    TrafficClass trafficClass;
    Ecn ecn;
    uint8_t hopLimit;
};

struct Frame;

/// A device at which frames arrive.
class FrameSink
{
  public:
    /// How much of a device, from this base on, holds what each frame touches.
    static constexpr std::size_t FRONT_BYTES = 96;

    virtual void Arrive(Frame& frame) = 0;
    /// Start to prefetch what a frame's arrival will read, beyond FRONT_BYTES.
    virtual PrefetchStep PrefetchArrival(const Frame& frame) const = 0;

  protected:
    ~FrameSink() = default;
};

/**
 * A packet on the fast path: its parsed header fields, in two cache lines. A switch reads only the
 * first of them.
 *
 * A frame is also the event of its own arrival, so a hop allocates nothing. It is passed by
 * reference, and whoever keeps it, a queue or the simulator, holds a reference count on it.
 */
struct Frame final : PrefetchingEvent
{
    static void* operator new(std::size_t bytes);
    static void operator delete(void* frame);
    /// Frames that exist in this process.
    static uint64_t GetLive();

    Frame()
        : encapsulated(false),
          hasSrh(false),
          ackRequest(false),
          retransmission(false),
          hasTimestamp(false),
          opaqueTimestamp(false),
          wantsTelemetry(false),
          startsReplay(false),
          heldChannel(0),
          m_hasExtras(false)
    {
    }

    /// Restore a frame that Save has copied.
    static Ptr<Frame> Restore(const FrameImage& image);

    FrameImage Save() const;

    /// View the header union as a transport's own header type. A new frame's is all zeros.
    template <typename Header>
    Header& As()
    {
        static_assert(sizeof(Header) <= sizeof own && std::is_trivially_copyable_v<Header>);
        return *reinterpret_cast<Header*>(own);
    }

    template <typename Header>
    const Header& As() const
    {
        return const_cast<Frame*>(this)->As<Header>();
    }

    /// Whether it is a message from one end of a link to the other.
    bool IsLinkLocal() const
    {
        return protocol == Protocol::PFC || protocol == Protocol::LINK;
    }

    /// Whether it carries a packet of ns-3's internet stack.
    bool IsForeign() const
    {
        return protocol == Protocol::FOREIGN;
    }

    /// Whether its entropy is an entropy value (EV) whose bit fields name a path, and not just an
    /// input to the switches' hash.
    bool EntropyNamesPath() const
    {
        return protocol == Protocol::MRC;
    }

    /// Whether it came over a link with credits, and its credit has not yet been returned.
    bool HoldsCredit() const
    {
        return heldBytes > 0;
    }

    bool IsTrimmed() const
    {
        return trafficClass == TrafficClass::TRIMMED ||
               trafficClass == TrafficClass::TRIMMED_LAST_HOP;
    }

    bool IsHighPriority() const
    {
        return mrc::IsHighPriority(trafficClass);
    }

    /// Bytes before the UDP header, or before a foreign packet.
    uint32_t NetworkBytes() const;

    /// Set `bytes` from the other fields, once the path is chosen. It sets udpBytes too if the
    /// protocol has a BTH; any other transport sets that itself, beforehand.
    void SetLengths();

    /// Cut the payload off, as a switch does.
    void Trim(bool lastHop);

    /// Send along a path of up to twelve uSIDs; those past the sixth go in an SRH.
    void SetUsidPath(const std::vector<uint16_t>& usids);

    /// The rarely needed parts, which are allocated on first use.
    FrameExtras& Extras();

    /// The same parts, or null if there are none.
    FrameExtras* GetExtras() const
    {
        return m_hasExtras ? m_extras.get() : nullptr;
    }

    /// Whether a PacketObserver follows it.
    bool IsWatched() const
    {
        return m_hasExtras && m_extras->journey.sender != 0;
    }

    /// Its telemetry trailer, or null.
    TelemetryTrailer* GetTrailer() const
    {
        return m_hasExtras && m_extras->trailer ? &*m_extras->trailer : nullptr;
    }

    /// Have this reply carry back the trailer of the packet that it answers, if that has one. Call
    /// it before SetLengths.
    void EchoTrailer(const Frame& trigger)
    {
        if (const TelemetryTrailer* trailer = trigger.GetTrailer())
        {
            Extras().trailer.emplace(*trailer).header.isEcho = true;
        }
    }

    TrafficClass trafficClass{TrafficClass::CONTROL};
    Ecn ecn{Ecn::NOT_ECT};
    uint8_t hopLimit{64};

    union {
        Frame* next;              ///< While it is in a FrameList
        FrameSink* sink{nullptr}; ///< While it travels: the device at which it will arrive
    };

    UsidAddress outer{}; ///< The outer IPv6 destination
    uint32_t source{0};  ///< Host numbers, which stand for the inner IP addresses
    uint32_t destination{0};
    uint32_t entropy{0}; ///< The flow label's low 16 bits, then the UDP source port
    uint16_t bytes{0};   ///< From the first IP header on
    uint16_t inPort{0};  ///< The port by which it reached the device that holds it

    Protocol protocol{Protocol::MRC};
    Opcode opcode{Opcode::ACK};
    bool encapsulated : 1; ///< It has an outer IPv6 header
    bool hasSrh : 1;       ///< A segment routing header follows that
    bool ackRequest : 1;
    bool retransmission : 1;
    bool hasTimestamp : 1;
    bool opaqueTimestamp : 1; ///< The timestamp is in the sender's own unit
    bool wantsTelemetry : 1;  ///< Switches stamp it. A reply echoes the stamp with this off
    bool startsReplay : 1;    ///< Link layer: it is the first frame of a replay
    uint8_t linkEpoch{0}; ///< Link layer: the times that the link had come back up when it was sent
    uint16_t heldBytes{0};   ///< Link layer: the credit that it holds at inPort
    uint8_t heldChannel : 1; ///< Link layer: the virtual channel of that credit

  private:
    bool m_hasExtras : 1; ///< Whether m_extras is set, which would take the second line to see

  public:
    uint8_t dataClass{0}; ///< Its queue, if it is data. In a PFC frame, the one to pause

    uint32_t qpn{0};       ///< The receiving queue pair
    uint32_t psn{0};       ///< The packet sequence number
    uint16_t senderQpn{0}; ///< The sending queue pair's low 16 bits, in SACKs, NACKs and probes
    uint16_t timestamp{0};
    uint16_t payloadBytes{0};
    uint16_t udpBytes{0}; ///< From the UDP header on, as sent: trimming does not change it

    Telemetry telemetry{};

    union {
        unsigned char own[24]{}; ///< See As
        WriteFields write;
        SackFields sack;
        NackFields nack;
        AckFields ack;
        EndpointFields endpoint;
        uint16_t probeId;
        bool pause; ///< PFC: true to pause, false to resume
    };

  private:
    void Notify() override
    {
        sink->Arrive(*this);
    }

    PrefetchStep Prefetch() const override;

    PrefetchStep PrefetchAtSink() const
    {
        return sink->PrefetchArrival(*this);
    }

    /// The fields that are plain values, from the outer address to the header union.
    const char* GetBody() const;

    std::unique_ptr<FrameExtras> m_extras;
};

} // namespace ns3::mrc

#endif // MRC_FRAME_H
