// SPDX-License-Identifier: GPL-2.0-only

#ifndef UET_TARGET_H
#define UET_TARGET_H

#include "ns3/mrc-arrivals.h"
#include "ns3/uet-credits.h"
#include "ns3/uet-queue-pair.h"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

namespace ns3::mrc::uet
{

/// The receiving side of a packet delivery context (PDC).
class Target final : public CreditClaim, public PrefetchTarget
{
  public:
    /// @param syn Any packet with the SYN flag. Each says where the PDC's sequence numbers start.
    Target(const QueuePairHandle& owner, const UetQueuePair::Settings& settings, const Frame& syn);

    /// Act on a data packet, a probe or a request for credit.
    void Receive(const Frame& frame, Picos now);
    /// Ask for a packet to be sent again.
    void SendNack(const Frame& trigger, NackReason reason, Picos now);

    /// Prefetch the record of arrivals.
    PrefetchStep PrefetchRecords() const
    {
        m_arrivals.Prefetch();
        return {};
    }

  private:
    /// A message whose last packet has arrived.
    struct Message
    {
        Seq first; ///< Its first packet that may be missing. NEVER if it must complete in order
        uint32_t immediate;
        uint32_t bytes;
        bool hasImmediate;
    };

    using Messages = boost::container::flat_map<Seq, Message>; ///< By last packet
    using Received = boost::container::small_vector<Message, 2>;

    void OnWrite(const Frame& frame, Picos now);
    void OnNewPacket(const Frame& frame, Seq seq, Picos now);
    /// Remove and return the messages that can complete now that this packet has arrived.
    Received TakeCompleted(Seq seq);
    void SendSack(const Frame& trigger, Seq seq, Picos now);
    void SendError(const Frame& trigger, Picos now);
    void SendCredit(Picos now) override;

    QueuePairState& m_qp;
    const MultipathState& m_multipath;
    QueuePairActions& m_actions;
    const UetQueuePair::Settings& m_settings;
    Arrivals m_arrivals;
    Seq m_ackAfter; ///< A SACK is due when all up to this packet have arrived
    Messages m_messages;
    Seq m_failed{0}; ///< The packet that was rejected, if m_syndrome is not ACK
    Syndrome m_syndrome{Syndrome::ACK};
    uint16_t m_pdc;           ///< The PDC's id
    uint16_t m_creditPort{0}; ///< Credit goes back along the way that the latest packet came
    uint16_t m_creditPath{0};
    std::optional<uint16_t> m_gapTag; ///< The tag of the last packet that got an OUT_OF_ORDER NACK
};

} // namespace ns3::mrc::uet

#endif // UET_TARGET_H
