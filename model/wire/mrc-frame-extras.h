// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_FRAME_EXTRAS_H
#define MRC_FRAME_EXTRAS_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-usid.h"
#include "ns3/packet.h"

#include <optional>
#include <vector>

namespace ns3::mrc
{

/// What a switch writes into a TelemetryTrailer; see MrcHop.
struct HopStamp
{
    uint32_t node;
    uint32_t port;
    uint32_t queuedBytes;
    uint64_t sentBytes;
    int64_t time; ///< In picoseconds
    double rate;  ///< In bits a second
};

/**
 * Telemetry for a congestion control, which follows a data packet's IP packet in its Ethernet
 * frame. The sender leaves room for every switch, so the frame keeps its size. The acknowledgment
 * carries a copy back.
 */
struct TelemetryTrailer
{
    static constexpr uint32_t HEADER_BYTES = 2;
    static constexpr uint32_t HOP_BYTES = 8;
    static constexpr uint32_t TIME_BYTES = 4;

    /// The fields other than the stamps.
    struct Header
    {
        uint8_t room{0};          ///< For this many stamps
        bool isTimed{false};      ///< Whether it carries sentAt, and its copy endpointDelay too
        bool isEcho{false};       ///< Whether this is that copy, which switches leave alone
        bool overflowed{false};   ///< Whether a switch found no room
        int64_t sentAt{0};        ///< When the packet left, in picoseconds
        int64_t endpointDelay{0}; ///< Its wait in the receiver's NIC, likewise
    };

    uint32_t GetBytes() const
    {
        const uint32_t times = header.isEcho ? 2 : 1;
        return HEADER_BYTES + HOP_BYTES * header.room + (header.isTimed ? times * TIME_BYTES : 0);
    }

    Header header;
    std::vector<HopStamp> stamps;
};

/// What a PacketObserver notes on a data packet. No device reads it, and it is not on the wire.
struct Journey
{
    uint32_t sender{0}; ///< Its queue pair's QueuePairState::watchId; 0 if it is not watched
    uint32_t serial{0}; ///< Its place among the packets that this queue pair has sent
    Picos sentAt{0};
    Picos enqueuedAt{0};     ///< When it joined its present queue
    Picos portPausedTime{0}; ///< How long that port had been paused by then
    Picos queued{0};         ///< This and the next: its waits so far
    Picos paused{0};
};

/// The rarely needed parts of a frame.
struct FrameExtras
{
    Journey journey;
    std::optional<TelemetryTrailer> trailer;
    std::vector<uint8_t> payload; ///< Real bytes; a payload without them is zeros
    Ptr<Packet> packet;           ///< A foreign packet, from its IP header on
    UsidAddress segment{};        ///< The SRH's one entry
    uint8_t segmentsLeft{0};      ///< 1 until that entry has become the destination
};

} // namespace ns3::mrc

#endif // MRC_FRAME_EXTRAS_H
