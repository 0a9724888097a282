// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/mrc-codec.h"
#include "ns3/mrc-headers.h"
#include "ns3/rdma-headers.h"

#include <algorithm>
#include <optional>

namespace ns3::mrc
{

namespace
{

constexpr uint32_t LARGEST_PAYLOAD = 4096;

/// The fields of an IPv4 or IPv6 header. ns-3's own header classes abort on malformed bytes.
struct IpFields
{
    uint32_t start{0};
    bool ipv4{false};
    uint8_t dsField{0};
    uint32_t flowLabel{0};
    uint32_t payloadBytes{0};
    uint8_t next{0};
    uint8_t hopLimit{0};
    std::optional<uint32_t> source; ///< A host number, if the address is a host's
    std::optional<uint32_t> destination;
    UsidAddress destinationAddress{};
};

/// The host that an address names, from whether it has the hosts' prefix and the bits after that.
std::optional<uint32_t>
HostOf(bool hasPrefix, uint64_t rest)
{
    if (!hasPrefix || rest == 0 || rest > wire::HOST_MASK)
    {
        return std::nullopt;
    }
    return rest - 1;
}

bool
IsKnown(EndpointOp op)
{
    return op == EndpointOp::PORT_STATUS || op == EndpointOp::EV_PROBE;
}

bool
IsKnown(PathMark mark)
{
    return mark == PathMark::NONE || mark == PathMark::SKIP_ONCE || mark == PathMark::ALWAYS_SKIP;
}

bool
IsKnown(Syndrome syndrome, Protocol protocol)
{
    switch (syndrome)
    {
    case Syndrome::ACK:
    case Syndrome::INVALID_REQUEST:
    case Syndrome::REMOTE_ACCESS:
    case Syndrome::REMOTE_OPERATIONAL:
        return true;
    case Syndrome::SEQUENCE_ERROR:
        return protocol == Protocol::ROCE;
    }
    return false;
}

/// Reads one packet. Each step returns whether the packet is still well formed.
class Decoder
{
  public:
    Decoder(const Packet& packet, const MrcWireFormat& format, Frame& frame)
        : m_packet(packet),
          m_format(format),
          m_frame(frame),
          m_bytes(packet.GetSize()),
          m_end(packet.GetSize())
    {
        packet.CopyData(m_bytes.data(), m_end);
    }

    bool Run()
    {
        IpFields ip;
        if (!ReadIp(ip) || ip.payloadBytes > Left() || m_at + ip.payloadBytes > UINT16_MAX)
        {
            return false;
        }
        m_end = m_at + ip.payloadBytes;
        m_frame.bytes = m_end;
        m_frame.trafficClass = m_format.ClassOf(ip.dsField >> 2);
        m_frame.ecn = static_cast<Ecn>(ip.dsField & 3);
        m_frame.hopLimit = ip.hopLimit;
        if (ip.ipv4)
        {
            return HasPlainIpv4Header() && IsRdma(ip) && ReadRdma(ip);
        }
        return IsRdma(ip) ? ReadRdma(ip) : ReadTunnel(ip);
    }

  private:
    uint32_t Left() const
    {
        return m_end - m_at;
    }

    /// A big-endian number, whose bytes the caller knows to exist.
    uint64_t Number(uint32_t at, uint32_t bytes) const
    {
        uint64_t value = 0;
        for (uint32_t i = at; i < at + bytes; ++i)
        {
            value = value << 8 | m_bytes[i];
        }
        return value;
    }

    /// Read a header and move past it, if enough bytes are left.
    bool Take(FieldHeader& header)
    {
        if (Left() < header.GetSerializedSize())
        {
            return false;
        }
        header.Read(&m_bytes[m_at]);
        m_at += header.GetSerializedSize();
        return true;
    }

    bool ReadIp(IpFields& ip)
    {
        const uint32_t at = ip.start = m_at;
        if (Left() >= size::IPV4 && m_bytes[at] >> 4 == 4 && Number(at + 2, 2) >= size::IPV4)
        {
            const auto host = [&](uint32_t offset) {
                return HostOf(m_bytes[at + offset] == wire::HOST_PREFIX_IPV4 >> 24,
                              Number(at + offset + 1, 3));
            };
            ip.ipv4 = true;
            ip.dsField = m_bytes[at + 1];
            ip.payloadBytes = Number(at + 2, 2) - size::IPV4;
            ip.hopLimit = m_bytes[at + 8];
            ip.next = m_bytes[at + 9];
            ip.source = host(12);
            ip.destination = host(16);
            m_at += size::IPV4;
            return true;
        }
        if (Left() >= size::IPV6 && m_bytes[at] >> 4 == 6)
        {
            const auto host = [&](uint32_t offset) {
                return HostOf(Number(at + offset, 8) == wire::HOST_PREFIX_IPV6,
                              Number(at + offset + 8, 8));
            };
            ip.dsField = Number(at, 2) >> 4;
            ip.flowLabel = Number(at, 4) & 0xFFFFF;
            ip.payloadBytes = Number(at + 4, 2);
            ip.next = m_bytes[at + 6];
            ip.hopLimit = m_bytes[at + 7];
            ip.source = host(8);
            ip.destination = host(24);
            ip.destinationAddress = {Number(at + 24, 8), Number(at + 32, 8)};
            m_at += size::IPV6;
            return true;
        }
        return false;
    }

    /// Whether the first header has no options, is no fragment, and has the right checksum.
    bool HasPlainIpv4Header() const
    {
        uint64_t sum = 0;
        for (uint32_t at = 0; at < size::IPV4; at += 2)
        {
            sum += Number(at, 2);
        }
        return m_bytes[0] == 0x45 && (Number(6, 2) & 0x3FFF) == 0 && sum % 0xFFFF == 0;
    }

    bool IsRdma(const IpFields& ip) const
    {
        return ip.next == wire::NEXT_UDP && Left() >= size::UDP && ip.source && ip.destination &&
               Number(m_at + 2, 2) == (ip.ipv4 ? wire::ROCE_PORT : m_format.GetUdpPort());
    }

    bool ReadTunnel(const IpFields& outer)
    {
        m_frame.encapsulated = true;
        m_frame.outer = outer.destination ? UsidAddress{} : outer.destinationAddress;
        if (!outer.source || (!outer.destination && m_frame.outer.Block() != USID_BLOCK))
        {
            return false;
        }
        uint8_t next = outer.next;
        IpFields inner;
        if (next == wire::NEXT_ROUTING && !ReadSrh(next))
        {
            return false;
        }
        if (!ReadIp(inner) || next != (inner.ipv4 ? wire::NEXT_IPV4 : wire::NEXT_IPV6))
        {
            return false;
        }
        // A switch that trims may leave the inner length as it was.
        const bool lengthFits =
            m_frame.IsTrimmed() ? inner.payloadBytes >= Left() : inner.payloadBytes == Left();
        if (!lengthFits)
        {
            return false;
        }
        if (!inner.ipv4 && IsRdma(inner))
        {
            return ReadRdma(inner);
        }
        m_frame.protocol = Protocol::FOREIGN;
        m_frame.source = *outer.source;
        m_frame.destination = outer.destination.value_or(0);
        m_frame.entropy = outer.flowLabel;
        m_frame.Extras().packet = m_packet.CreateFragment(inner.start, m_end - inner.start);
        return !m_frame.IsTrimmed() && (!inner.ipv4 || m_bytes[inner.start] == 0x45);
    }

    bool ReadSrh(uint8_t& next)
    {
        const Srv6SegmentHeader expected;
        Srv6SegmentHeader srh;
        if (!Take(srh) || srh.length != expected.length || srh.type != expected.type ||
            srh.segmentsLeft > 1 || srh.lastEntry != 0)
        {
            return false;
        }
        next = srh.nextHeader;
        m_frame.hasSrh = true;
        m_frame.Extras().segment = {srh.segmentHigh, srh.segmentLow};
        m_frame.GetExtras()->segmentsLeft = srh.segmentsLeft;
        return m_frame.GetExtras()->segment.Block() == USID_BLOCK;
    }

    bool ReadRdma(const IpFields& ip)
    {
        m_frame.protocol = ip.ipv4 ? Protocol::ROCE : Protocol::MRC;
        m_frame.source = ip.source.value_or(0);
        m_frame.destination = ip.destination.value_or(0);
        m_frame.entropy = (ip.flowLabel & 0xFFFF) << 16 | Number(m_at, 2);
        m_udpLength = Number(m_at + 4, 2);
        m_frame.udpBytes = m_frame.IsTrimmed() ? m_udpLength : Left();
        m_at += size::UDP;

        RdmaBthHeader bth;
        if (!Take(bth) || bth.version != 0 || !SetOpcode(bth.opcode))
        {
            return false;
        }
        m_frame.qpn = bth.qpn;
        m_frame.psn = bth.psn;
        m_frame.ackRequest = bth.ackRequest;
        m_frame.retransmission = !ip.ipv4 && bth.retransmission;
        if (m_frame.IsTrimmed())
        {
            return !ip.ipv4 && IsWrite(m_frame.opcode) && ReadWrite(bth);
        }
        if (!TakeIcrc(ip.start) || !(IsWrite(m_frame.opcode) ? ReadWrite(bth) : ReadControl()))
        {
            return false;
        }
        // A trim NACK's UDP length field holds the length of the packet that was trimmed.
        const bool borrowsLength =
            m_frame.opcode == Opcode::NACK && m_frame.nack.trimmedUdpBytes != 0;
        return Left() == 0 && (borrowsLength || m_udpLength == m_frame.udpBytes);
    }

    bool SetOpcode(uint8_t code)
    {
        const bool isMrc = m_frame.protocol == Protocol::MRC;
        const Opcode opcode = m_frame.opcode =
            static_cast<Opcode>(isMrc ? code ^ wire::MRC_OPCODE : code);
        switch (opcode)
        {
        case Opcode::ENDPOINT_REQUEST:
        case Opcode::ENDPOINT_RESPONSE:
        case Opcode::SACK:
        case Opcode::NACK:
        case Opcode::PROBE:
            return isMrc;
        case Opcode::CNP:
            return !isMrc;
        default:
            return opcode == Opcode::ACK || IsWrite(opcode);
        }
    }

    /// Remove the ICRC from the end, and check it against the packet from `start` on.
    bool TakeIcrc(uint32_t start)
    {
        if (Left() < size::ICRC)
        {
            return false;
        }
        m_end -= size::ICRC;
        return RdmaIcrcTrailer::Calculate(&m_bytes[start], m_end - start) ==
               __builtin_bswap32(Number(m_end, size::ICRC));
    }

    template <typename Stamped>
    void SetStamp(const Stamped& header)
    {
        m_frame.hasTimestamp = header.type == 1;
        m_frame.timestamp = header.timestamp;
        m_frame.opaqueTimestamp = header.opaque;
    }

    /// Read the METH and the TSETH, which survive trimming.
    bool ReadMessageHeaders(bool hasTimestamp)
    {
        MrcMethHeader meth;
        MrcTsethHeader tseth;
        if (!Take(meth) || (hasTimestamp && (!Take(tseth) || tseth.type != 1)))
        {
            return false;
        }
        m_frame.write.msn = meth.msn;
        m_frame.write.rqmsn = meth.rqmsn;
        if (hasTimestamp)
        {
            SetStamp(tseth);
        }
        return true;
    }

    bool ReadWrite(const RdmaBthHeader& bth)
    {
        const bool isMrc = m_frame.protocol == Protocol::MRC;
        if (isMrc && !ReadMessageHeaders(bth.hasTimestamp))
        {
            return false;
        }
        const uint32_t empty = UdpBytes(m_frame.protocol, m_frame.opcode, 0, m_frame.hasTimestamp);
        const uint32_t padded = m_frame.udpBytes - empty;
        if (m_frame.udpBytes < empty + bth.pad || padded % 4 != 0 || padded > LARGEST_PAYLOAD)
        {
            return false;
        }
        m_frame.payloadBytes = padded - bth.pad;
        if (m_frame.IsTrimmed())
        {
            // Without a TSETH, the cut falls in the middle of the address.
            const bool halfAddress = !m_frame.hasTimestamp && Left() >= 4;
            m_frame.write.address = halfAddress ? Number(m_at, 4) << 32 : 0;
            m_frame.bytes = m_frame.NetworkBytes() + size::TRIMMED;
            return m_end >= m_frame.bytes;
        }

        RdmaRethHeader reth;
        RdmaImmediateHeader immediate;
        const bool hasReth = isMrc || StartsMessage(m_frame.opcode);
        if ((hasReth && !Take(reth)) || (HasImmediate(m_frame.opcode) && !Take(immediate)))
        {
            return false;
        }
        m_frame.write.address = reth.address;
        m_frame.write.key = reth.key;
        m_frame.write.messageBytes = reth.messageBytes;
        m_frame.write.immediate = immediate.immediate;
        const auto payload = m_bytes.begin() + m_at;
        if (std::any_of(payload, payload + m_frame.payloadBytes, [](uint8_t b) { return b != 0; }))
        {
            m_frame.Extras().payload.assign(payload, payload + m_frame.payloadBytes);
        }
        m_at += padded;
        return true;
    }

    bool ReadControl()
    {
        switch (m_frame.opcode)
        {
        case Opcode::ACK:
            return ReadAck();
        case Opcode::SACK:
            return ReadSack();
        case Opcode::NACK:
            return ReadNack();
        case Opcode::PROBE: {
            MrcPethHeader peth;
            const bool whole = Take(peth);
            m_frame.probeId = peth.probeId;
            m_frame.senderQpn = peth.sourcePdc;
            SetStamp(peth);
            return whole;
        }
        case Opcode::ENDPOINT_REQUEST: {
            MrcErthHeader erth;
            const bool whole = Take(erth);
            m_frame.endpoint = {erth.portMask, static_cast<EndpointOp>(erth.op)};
            SetStamp(erth);
            return whole && IsKnown(m_frame.endpoint.op);
        }
        case Opcode::ENDPOINT_RESPONSE: {
            MrcEethHeader eeth;
            const bool whole = Take(eeth);
            m_frame.endpoint = {0, static_cast<EndpointOp>(eeth.op)};
            m_frame.timestamp = eeth.timestamp;
            return whole && IsKnown(m_frame.endpoint.op);
        }
        default: {
            RoceCnpHeader cnp;
            return Take(cnp);
        }
        }
    }

    bool ReadAck()
    {
        RdmaAethHeader aeth;
        const bool whole = Take(aeth);
        // The low five bits of an ACK's syndrome are a credit count, which Writes do not need.
        const bool isAck = aeth.syndrome >> 5 == 0;
        const Syndrome syndrome = isAck ? Syndrome::ACK : static_cast<Syndrome>(aeth.syndrome);
        m_frame.ack = {aeth.msn, syndrome};
        return whole && IsKnown(syndrome, m_frame.protocol);
    }

    bool ReadSack()
    {
        MrcSethHeader seth;
        MrcCcStateHeader state;
        const bool whole = Take(seth) && Take(state);
        SackFields sack{};
        sack.bitmap = seth.bitmap;
        sack.entropy = seth.entropy;
        sack.receivedUnits = state.receivedUnits;
        sack.mpr = seth.mpr;
        sack.triggerOffset = seth.triggerOffset;
        sack.bitmapOffset = seth.bitmapOffset;
        sack.outOfOrder = state.outOfOrder;
        sack.probeReply = seth.probeReply;
        sack.penalty = state.penalty;
        sack.restore = state.restore;
        sack.mark = static_cast<PathMark>(seth.mark);
        m_frame.sack = sack;
        m_frame.psn = seth.cumulativePsn;
        m_frame.senderQpn = seth.destinationPdc;
        m_frame.timestamp = state.timestamp;
        return whole && seth.ccType == 0 && IsKnown(sack.mark);
    }

    bool ReadNack()
    {
        MrcNethHeader neth;
        const bool whole = Take(neth);
        m_frame.nack = {neth.entropy, 0, static_cast<NackReason>(neth.reason)};
        m_frame.psn = neth.psn;
        m_frame.senderQpn = neth.destinationPdc;
        m_frame.timestamp = neth.timestamp;
        switch (m_frame.nack.reason)
        {
        case NackReason::TRIMMED:
        case NackReason::TRIMMED_LAST_HOP:
            m_frame.nack.trimmedUdpBytes = m_udpLength;
            return whole;
        case NackReason::NO_BITMAP:
        case NackReason::NO_PACKET_BUFFER:
        case NackReason::NO_RESOURCE:
        case NackReason::PSN_OUT_OF_WINDOW:
        case NackReason::UNEXPECTED_EVENT:
            return whole;
        }
        return false;
    }

    const Packet& m_packet;
    const MrcWireFormat& m_format;
    Frame& m_frame;
    std::vector<uint8_t> m_bytes;
    uint32_t m_at{0};        ///< The next byte to read
    uint32_t m_end;          ///< One past the last byte to read
    uint16_t m_udpLength{0}; ///< As the UDP header has it
};

} // namespace

Ptr<Frame>
Decode(const Packet& packet, const MrcWireFormat& format)
{
    const auto frame = Create<Frame>();
    return Decoder(packet, format, *frame).Run() ? frame : nullptr;
}

} // namespace ns3::mrc
