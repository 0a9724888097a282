// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/uet-packet.h"

namespace ns3::mrc::uet
{

namespace
{

constexpr uint16_t UDP_PORT = 4793;

/// The types in a PDS header's first five bits.
enum Type : uint8_t
{
    SECURITY = 1,
    RUD_REQUEST = 2,
    ROD_REQUEST = 3,
    ACK = 7,
    ACK_CC = 8,
    ACK_CCX = 9,
    NACK = 10,
    CONTROL = 11,
    RUD_CC_REQUEST = 13,
    ROD_CC_REQUEST = 14,
};

/// The nearest return code of the semantic sublayer (SES) to an error.
uint8_t
ReturnCodeOf(Syndrome syndrome)
{
    switch (syndrome)
    {
    case Syndrome::INVALID_REQUEST:
        return 0x07; // A bad size
    case Syndrome::REMOTE_ACCESS:
        return 0x1C; // A bad key
    default:
        return 0x05; // No matching receive
    }
}

/// The type field of a control packet.
uint32_t
ControlTypeOf(Opcode opcode)
{
    if (opcode == CLOSE)
    {
        return 4;
    }
    if (opcode == Opcode::PROBE)
    {
        return 6;
    }
    return opcode == CREDIT ? 7 : 8;
}

/// Writes one packet, from its UDP header on.
class Encoder
{
  public:
    explicit Encoder(const Frame& frame)
        : m_frame(frame),
          m_pds(GetPds(frame)),
          m_pdc(frame.*TAG & PDC_MASK),
          m_encrypted(frame.*KEY_DOMAIN != 0)
    {
    }

    Ptr<Packet> Run()
    {
        Put(2, m_frame.entropy);
        Put(2, UDP_PORT);
        Put(2, m_frame.udpBytes);
        Put(2, 0);
        if (m_encrypted)
        {
            Put(1, SECURITY << 3);
            Put(3, m_frame.*KEY_DOMAIN);
            Put(8, 0);
        }
        if (IsWrite(m_frame.opcode))
        {
            PutWrite();
        }
        else if (m_frame.opcode == Opcode::NACK)
        {
            PutPrologue(NACK, 0, 0);
            Put(1, static_cast<uint8_t>(m_frame.nack.reason));
            Put(1, 0);
            PutReplyIds();
            Put(4, 0);
        }
        else if (IsReply(m_frame.opcode) && m_frame.opcode != CREDIT)
        {
            PutAck();
        }
        else
        {
            PutControl();
        }
        m_bytes.resize(m_bytes.size() + (m_encrypted ? ICV : CRC));
        NS_ASSERT(m_bytes.size() == m_frame.udpBytes);
        return Create<Packet>(m_bytes.data(), m_bytes.size());
    }

  private:
    /// Append the low bytes of a number, big-endian.
    void Put(uint32_t bytes, uint64_t value)
    {
        while (bytes-- > 0)
        {
            m_bytes.push_back(value >> 8 * bytes);
        }
    }

    /// Append the two bytes that start every PDS header. `next` is the type of the SES header
    /// that follows, or the type of a control packet.
    void PutPrologue(Type type, uint32_t next, uint32_t flags)
    {
        Put(2, type << 11 | next << 7 | (m_frame.retransmission ? 0x10 : 0) | flags);
    }

    /// Append a reply's PSN and both ends' ids for the PDC, which are the same in this model.
    void PutReplyIds()
    {
        Put(4, m_frame.psn);
        Put(2, m_pdc);
        Put(2, m_pdc);
    }

    void PutRequestHeader(Type type, uint32_t next)
    {
        PutPrologue(type, next, (m_frame.ackRequest ? 0x08 : 0) | (m_pds.syn ? 0x04 : 0));
        Put(2, m_frame.opcode == Opcode::PROBE ? m_frame.probeId : 0);
        Put(4, m_frame.psn);
        Put(2, m_pdc);
        Put(2, m_pds.syn ? m_pds.synOffset : m_pdc);
    }

    void PutTelemetry()
    {
        Put(4, m_frame.telemetry.node);
        Put(2, m_frame.telemetry.port);
        Put(2, m_frame.telemetry.wait);
    }

    void PutWrite()
    {
        const Opcode opcode = m_frame.opcode;
        const WriteFields& write = m_frame.write;
        const bool small =
            m_frame.udpBytes <
            m_frame.payloadBytes +
                Overhead(opcode, {m_encrypted, m_frame.wantsTelemetry, m_pds.credited});
        const bool ordered = m_pds.order == Order::PACKETS;
        PutRequestHeader(m_pds.credited ? (ordered ? ROD_CC_REQUEST : RUD_CC_REQUEST)
                                        : (ordered ? ROD_REQUEST : RUD_REQUEST),
                         small ? 2 : 3);
        Put(m_pds.credited ? PDS_CREDIT_TARGET : 0, m_pds.credit);

        Put(1, 1); // A Write
        Put(1,
            (HasImmediate(opcode) ? 4 : 0) | (EndsMessage(opcode) ? 2 : 0) |
                (StartsMessage(opcode) ? 1 : 0));
        Put(2, small ? m_frame.payloadBytes : 0);
        Put(4, 0);
        Put(2, m_frame.qpn >> 12); // The process and the resource index stand for the queue pair
        Put(2, m_frame.qpn & 0xFFF);
        Put(8, small && HasImmediate(opcode) ? write.immediate : write.address);
        Put(4, m_frame.source);
        Put(8, write.key);
        if (!small)
        {
            Put(8, HasImmediate(opcode) ? write.immediate : uint64_t{m_frame.payloadBytes} << 32);
            Put(4, write.messageBytes);
        }
        const std::size_t end = m_bytes.size() + m_frame.payloadBytes;
        if (m_frame.GetExtras())
        {
            m_bytes.insert(m_bytes.end(),
                           m_frame.GetExtras()->payload.begin(),
                           m_frame.GetExtras()->payload.end());
        }
        m_bytes.resize(end);
        if (m_frame.wantsTelemetry)
        {
            PutTelemetry();
        }
    }

    void PutAck()
    {
        if (m_frame.opcode != Opcode::SACK)
        {
            const bool error = m_frame.opcode == Opcode::ACK;
            PutPrologue(ACK, error ? 4 : 0, 0);
            Put(2, 0);
            PutReplyIds();
            if (error)
            {
                Put(1, 1);
                Put(1, ReturnCodeOf(m_frame.ack.syndrome));
                Put(2, 0);
                Put(8, 0);
            }
            return;
        }
        const SackFields& sack = m_frame.sack;
        const bool echoes = m_frame.udpBytes > Overhead(Opcode::SACK, {m_encrypted});
        PutPrologue(echoes ? ACK_CCX : ACK_CC,
                    0,
                    (sack.mark != PathMark::NONE ? 0x20 : 0) | (sack.probeReply ? 0x08 : 0));
        Put(2, sack.triggerOffset);
        PutReplyIds();
        Put(1, 0);
        Put(1, sack.mpr);
        Put(2, sack.bitmapOffset);
        Put(8, sack.bitmap);
        Put(3, 0);
        Put(3, sack.receivedUnits);
        Put(2, sack.outOfOrder);
        if (echoes)
        {
            PutTelemetry();
        }
    }

    void PutControl()
    {
        const Opcode opcode = m_frame.opcode;
        PutRequestHeader(CONTROL, ControlTypeOf(opcode));
        Put(4, opcode == CREDIT || opcode == CREDIT_REQUEST ? m_pds.credit : 0);
    }

    const Frame& m_frame;
    Pds m_pds;
    uint16_t m_pdc;
    bool m_encrypted;
    std::vector<uint8_t> m_bytes;
};

} // namespace

Ptr<Packet>
EncodeUdp(const Frame& frame)
{
    return Encoder(frame).Run();
}

} // namespace ns3::mrc::uet
