// SPDX-License-Identifier: GPL-2.0-only

#ifndef SCALE_UP_FRAME_H
#define SCALE_UP_FRAME_H

#include "ns3/mrc-frame.h"

#include <cstring>

namespace ns3::mrc
{

/// What a scale-up frame asks for.
enum class ScaleUpOp : uint8_t
{
    // From one GPU to another
    STORE,
    LOAD,
    ATOMIC_ADD,
    // From a member of a group to a switch
    ALL_REDUCE,     ///< Sum a piece over all members, and store the sum at all
    REDUCE_SCATTER, ///< Sum a piece over the other members, and return the sum
    ALL_GATHER,     ///< Store the payload at the other members
    ARRIVE,         ///< This member has reached a barrier

    RESPONSE, ///< The answer to a request, from a GPU or a switch
    // From a switch to a member
    GATHER,  ///< Return a piece of the buffer, to be summed
    SCATTER, ///< Store the payload in the buffer
    RELEASE, ///< Every member has reached the barrier
};

/// Whether an operation travels in the high-priority channel, where no GPU's request can block it.
constexpr bool
IsHighPriority(ScaleUpOp op)
{
    return op == ScaleUpOp::RESPONSE || op == ScaleUpOp::GATHER || op == ScaleUpOp::SCATTER ||
           op == ScaleUpOp::RELEASE;
}

/// A scale-up frame's header. The frame's psn is the request's number or, between a switch and a
/// member, the index of the switch's aggregation slot.
struct ScaleUpHeader
{
    /// On the wire, after the Ethernet header.
    static constexpr uint32_t BYTES = 24;

    uint64_t address; ///< In a group: the offset in each member's buffer
    uint32_t key;
    uint32_t immediate;
    uint16_t length; ///< The bytes of memory that the operation covers
    uint16_t member; ///< In a group: the member whose request this is
    ScaleUpOp op;
    bool refused; ///< In a response: the address is not mapped
};

/// Make a frame a scale-up frame, with this header and the traffic class and lengths that follow
/// from it. The payload is copied; if it is null, only its length is carried.
void FillScaleUpFrame(Frame& frame,
                      const ScaleUpHeader& header,
                      uint16_t payloadBytes,
                      const uint8_t* payload = nullptr);

/// The real bytes, or null if there are none.
inline const uint8_t*
BytesOf(const std::vector<uint8_t>& bytes)
{
    return bytes.empty() ? nullptr : bytes.data();
}

inline const uint8_t*
BytesOf(const Frame& frame)
{
    return frame.GetExtras() ? BytesOf(frame.GetExtras()->payload) : nullptr;
}

/// Copy bytes. A null source stands for zeros, and with a null target nothing is done.
void CopyBytes(const uint8_t* from, uint8_t* to, uint64_t bytes);

/// Add one array of numbers to another. Either may be null, as in CopyBytes.
template <typename Number>
void
AddNumbers(const uint8_t* from, uint8_t* to, uint64_t bytes)
{
    for (uint64_t at = 0; from && to && at + sizeof(Number) <= bytes; at += sizeof(Number))
    {
        Number addend = 0;
        Number sum = 0;
        std::memcpy(&addend, from + at, sizeof addend);
        std::memcpy(&sum, to + at, sizeof sum);
        sum += addend;
        std::memcpy(to + at, &sum, sizeof sum);
    }
}

} // namespace ns3::mrc

#endif // SCALE_UP_FRAME_H
