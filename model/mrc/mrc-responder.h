// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_RESPONDER_H
#define MRC_RESPONDER_H

#include "ns3/mrc-arrivals.h"
#include "ns3/mrc-queue-pair.h"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

namespace ns3::mrc
{

/**
 * The receiving half of an MRC queue pair (MRC 1.0 sections 6.3 and 7.5).
 *
 * Replies on each plane take a reverse path that is known to work, from a probe or from this end's
 * own data. Without one, they go back the way that the packet came.
 */
class Responder : public PrefetchTarget
{
  public:
    Responder(const QueuePairHandle& owner, const MrcSettings& settings, const MrcState& mrcState);

    /// Act on a data packet or a probe.
    void Receive(const Frame& frame, Picos now);
    /// Ask for a packet to be sent again.
    void SendNack(const Frame& trigger, NackReason reason, Picos now);

    /// Prefetch the record of arrivals.
    PrefetchStep PrefetchRecords() const
    {
        m_arrivals.Prefetch();
        if (!m_deferred.empty())
        {
            PrefetchBytes(&*m_deferred.begin());
        }
        return {};
    }

    void SetMpr(uint8_t mpr);
    void SetPenalty(uint8_t penalty);
    /// A path is known to work: it carries this plane's replies from now on.
    void SetReversePath(uint32_t port, uint32_t path);
    void ForgetReversePaths();

  private:
    /// What a packet asks for that must wait until all packets before it have arrived.
    struct Deferred
    {
        uint32_t immediate;
        uint32_t messageBytes;
        bool endsMessage;
        bool hasImmediate;
        bool ackRequest;
    };

    void OnTrimmed(const Frame& frame, Picos now);
    void OnNewPacket(const Frame& frame, Seq seq, Picos now);
    /// Check a new packet and place its payload. @return ACK, or the syndrome of the NAK to send.
    Syndrome CheckAndPlace(const Frame& frame, Seq seq);
    /// Send a fatal NAK for a packet, and fail the queue pair.
    void Reject(const Frame& frame, Seq seq, Syndrome syndrome, Picos now);
    void SendAck(const Frame& trigger, Picos now);
    void SendSack(const Frame& trigger, Seq seq, Picos now);
    void Reply(const Frame& trigger, Frame& reply, Picos now);
    /// The timestamp field of a reply: the trigger's own, plus the service time if that is
    /// reported.
    uint16_t TimestampFor(const Frame& trigger) const;
    /// Probe a random path on the next plane. If the probe returns, replies take that path.
    void ProbeReversePath(Picos now);

    QueuePairState& m_qp;
    const MultipathState& m_multipath;
    QueuePairActions& m_actions;
    const MrcSettings& m_settings;
    const MrcState& m_mrc;
    Arrivals m_arrivals;
    uint32_t m_packetsSinceProbe{0};
    uint32_t m_messages{0}; ///< Messages completed, which transport ACKs report
    uint8_t m_penalty{0};
    uint8_t m_heldImmediates{0}; ///< Arrived, and waiting for earlier packets
    uint8_t m_nextProbePort{0};
    bool m_restore{false};              ///< Whether a penalty has ever been set
    Syndrome m_syndrome{Syndrome::ACK}; ///< Not ACK once a packet has been rejected
    uint32_t m_failedPsn{0};            ///< That packet
    Picos m_baseRtt;
    Picos m_reversePathsRefreshed{0};
    boost::container::flat_map<Seq, Deferred> m_deferred;
    boost::container::small_vector<uint16_t, 8> m_reversePaths; ///< By plane: the path + 1, or 0
};

} // namespace ns3::mrc

#endif // MRC_RESPONDER_H
