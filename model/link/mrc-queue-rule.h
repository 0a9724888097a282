// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_QUEUE_RULE_H
#define MRC_QUEUE_RULE_H

#include "ns3/mrc-frame.h"
#include "ns3/mrc-random.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>

namespace ns3::mrc
{

/**
 * When an egress queue marks, trims and drops, and which of its two classes goes next.
 *
 * Native ports and TrimmingQueueDisc both follow it. Sizes are IP bytes.
 */
struct QueueRule
{
    /// A threshold that is never reached.
    static constexpr uint32_t UNLIMITED = std::numeric_limits<int32_t>::max();

    /// The size of data packet for which shares of a link are worked out.
    static constexpr double FULL_PACKET = 4096;

    /// What to do with an arriving data packet.
    enum Verdict
    {
        ADMIT,
        TRIM,
        DROP,
    };

    /// A number of bytes, rounded down and capped at UNLIMITED.
    static uint32_t Threshold(double bytes)
    {
        return bytes < UNLIMITED ? static_cast<uint32_t>(bytes) : UNLIMITED;
    }

    /// The controlBurst that leaves high-priority traffic this share of a contested link.
    static uint16_t BurstFor(double controlShare)
    {
        return static_cast<uint16_t>(FULL_PACKET * controlShare / (1 - controlShare));
    }

    /// Whether a packet can be trimmed. Cutting one that is all headers, such as a probe, would
    /// free nothing.
    static bool MayTrim(uint32_t bytes, bool trimmable)
    {
        constexpr uint32_t ALL_HEADERS = 160;
        return trimmable && bytes > ALL_HEADERS;
    }

    /// Whether to admit, trim or drop a data packet that finds this much data queued.
    Verdict JudgeData(uint32_t queued, uint32_t bytes, bool trimmable, Random& random) const
    {
        if (MayTrim(bytes, trimmable))
        {
            const bool full =
                queued >= trimAt ||
                (queued > trimFrom && random.Below(trimAt - trimFrom) < queued - trimFrom);
            return full ? TRIM : ADMIT;
        }
        return queued < dropAt ? ADMIT : DROP;
    }

    /// Whether a high-priority packet fits in its queue, which holds this much already.
    bool AdmitsControl(uint32_t queued, uint32_t bytes) const
    {
        return uint64_t{queued} + bytes <= controlLimit;
    }

    /// What a high-priority packet counts for in DataIsDue. A trimmed one counts for more than its
    /// size, so that trimmed packets take only trimShare of a link that full packets wait for.
    uint32_t WeightOf(uint32_t bytes, bool trimmed) const
    {
        if (!trimmed)
        {
            return bytes;
        }
        const double allowed = EthernetBytes(FULL_PACKET) * trimShare / (1 - trimShare);
        return std::max<uint32_t>(bytes, EthernetBytes(bytes) * controlBurst / allowed);
    }

    /// Scale the thresholds for marking and trimming, for a port whose paths have a shorter round
    /// trip. dropAt stays, since a distant sender takes long to recover from a drop.
    void Scale(double factor)
    {
        // A distant sender sees too little delay in so short a queue, and slows down only when
        // trimmed. Trim at random over a range: under a sharp threshold, a sender whose packets
        // arrive just after each departure would never be trimmed.
        if (factor < 1 && trimFrom == UNLIMITED && markAllFrom < trimAt)
        {
            trimFrom = markAllFrom;
        }
        for (uint32_t* bytes : {&markFrom, &markAllFrom, &trimFrom, &trimAt})
        {
            if (*bytes != UNLIMITED)
            {
                *bytes = Threshold(std::round(*bytes * factor));
            }
        }
    }

    /// Whether data gets a turn, after this many weighted high-priority bytes went ahead of it.
    bool DataIsDue(uint32_t passed) const
    {
        return passed >= controlBurst;
    }

    /// Whether to mark a departing packet with ECN, when it leaves this much data queued.
    bool Marks(uint32_t queued, Random& random) const
    {
        if (queued <= markFrom)
        {
            return false;
        }
        return queued > markAllFrom ||
               random.Uniform() * (markAllFrom - markFrom) < markProbability * (queued - markFrom);
    }

    /// Every member, to compare rules by.
    auto Tie() const
    {
        return std::tie(markFrom,
                        markAllFrom,
                        trimFrom,
                        trimAt,
                        dropAt,
                        controlLimit,
                        controlBurst,
                        lastHop,
                        sharesBuffer,
                        trimShare,
                        markProbability);
    }

    uint32_t markFrom{UNLIMITED};     ///< ECN's Kmin: marking starts above it
    uint32_t markAllFrom{UNLIMITED};  ///< ECN's Kmax: above it every packet is marked
    uint32_t trimFrom{UNLIMITED};     ///< From here to trimAt, a rising share is trimmed
    uint32_t trimAt{UNLIMITED};       ///< From here on, every trimmable packet is trimmed
    uint32_t dropAt{UNLIMITED};       ///< From here on, other data is dropped
    uint32_t controlLimit{UNLIMITED}; ///< The size of the high-priority queue
    uint16_t controlBurst{3 * 4096};  ///< High-priority bytes that may go between two data packets
    bool lastHop{false};              ///< Trimmed packets get the last-hop DSCP
    bool sharesBuffer{false};         ///< Queued data takes room in the device's shared buffer
    float trimShare{0.25};            ///< See WeightOf
    double markProbability{1};        ///< ECN's Pmax: the probability of a mark at markAllFrom
};

} // namespace ns3::mrc

#endif // MRC_QUEUE_RULE_H
