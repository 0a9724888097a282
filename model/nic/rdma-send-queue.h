// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SEND_QUEUE_H
#define RDMA_SEND_QUEUE_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-frame.h"
#include "ns3/mrc-sequence.h"
#include "ns3/rdma-verbs.h"

namespace ns3::mrc
{

/// The Writes that have been posted and have not completed, cut into messages and numbered packets.
class SendQueue
{
  public:
    /// InfiniBand's limit. A longer Write goes as several messages with one completion.
    static constexpr uint64_t MAX_MESSAGE_BYTES = uint64_t{1} << 31;

    /// A Write, or one piece of a long one.
    struct Message
    {
        Seq first; ///< Its first and last packets
        Seq last;
        const uint8_t* data;
        uint64_t address;
        uint32_t bytes;
        uint32_t key;
        uint32_t immediate;
        uint16_t rqmsn; ///< Its number among the messages with an immediate
        bool hasImmediate;
        bool endsWrite; ///< Whether the user gets a completion when it ends
        uint64_t id;
        uint64_t writeBytes; ///< Of the whole Write
        Picos posted;
    };

    /// Set the number of the first packet and the payload of a full one, before the first Post.
    void Start(Seq first, uint32_t pmtu);
    void Post(const RdmaWrite& write, Picos now);

    /// Fill in a packet's opcode, PSN, target address, message numbers and payload.
    void Describe(Seq seq, Frame& frame) const;

    /// Whether sending this packet would put more than a limit of immediates in flight.
    bool ExceedsImmediates(Seq seq, uint32_t limit) const;

    /// The payload bytes of the packets from one number up to, but not including, another.
    uint64_t PayloadBetween(Seq from, Seq to) const;

    /// Remove the oldest message. @return Its completion, if it ended a Write.
    std::optional<RdmaCompletion> Pop(RdmaStatus status);

    /// The completion of a one-message Write that ends ahead of older ones. The message stays in
    /// the queue, and Pop will give no second completion for it.
    RdmaCompletion EndEarly(Seq number);

    /// The message of this number, or null.
    const Message* Peek(Seq number) const
    {
        return m_messages.Holds(number) ? &m_messages[number] : nullptr;
    }

    /// Whether a packet's message is one of several that make up a Write.
    bool IsPartOfLongWrite(Seq seq) const
    {
        return m_messages[Find(seq)].writeBytes > MAX_MESSAGE_BYTES;
    }

    bool IsEmpty() const
    {
        return m_messages.IsEmpty();
    }

    /// Prefetch the oldest message.
    void Prefetch() const
    {
        m_messages.Prefetch(m_messages.Begin());
    }

    const Message& Oldest() const
    {
        return m_messages[m_messages.Begin()];
    }

    /// The oldest message's number. The first ever posted has 1.
    Seq OldestNumber() const
    {
        return m_messages.Begin();
    }

    /// The number after the last packet posted.
    Seq End() const
    {
        return m_end;
    }

    uint32_t GetPmtu() const
    {
        return m_pmtu;
    }

  private:
    /// The number of the message that holds a packet.
    Seq Find(Seq seq) const;

    PooledWindow<Message> m_messages{1}; ///< By message number
    Seq m_end{0};
    uint32_t m_pmtu{0};
    uint16_t m_immediatesPosted{0};
    uint16_t m_immediatesDone{0};
};

} // namespace ns3::mrc

#endif // RDMA_SEND_QUEUE_H
