// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/ipv4-header.h"
#include "ns3/ipv6-header.h"
#include "ns3/mrc-codec.h"
#include "ns3/mrc-headers.h"
#include "ns3/rdma-headers.h"
#include "ns3/udp-header.h"
#include "ns3/uet-packet.h"

#include <algorithm>
#include <cmath>

namespace ns3::mrc
{

namespace
{

/// The hop limit of a tunnelled header, which no switch sees.
constexpr uint8_t INNER_HOP_LIMIT = 64;

Ipv6Address
ToIpv6(UsidAddress address)
{
    std::array<uint8_t, 16> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i)
    {
        bytes[i] = static_cast<uint8_t>((i < 8 ? address.high : address.low) >> (56 - 8 * (i % 8)));
    }
    return Ipv6Address(bytes.data());
}

Ipv6Address
AddressOf(uint32_t host)
{
    return ToIpv6({wire::HOST_PREFIX_IPV6, host + 1});
}

uint8_t
DsField(TrafficClass trafficClass, Ecn ecn, const MrcWireFormat& format)
{
    return format.DscpOf(trafficClass) << 2 | static_cast<uint8_t>(ecn);
}

template <typename Stamped>
void
SetStamp(Stamped& header, const Frame& frame)
{
    header.timestamp = frame.timestamp;
    header.opaque = frame.opaqueTimestamp;
    header.type = frame.hasTimestamp ? 1 : 0;
}

uint32_t
PadOf(const Frame& frame)
{
    return IsWrite(frame.opcode) ? (4 - frame.payloadBytes % 4) % 4 : 0;
}

Ptr<Packet>
WriteBody(const Frame& frame)
{
    const bool real = frame.GetExtras() && !frame.GetExtras()->payload.empty();
    std::vector<uint8_t> payload = real ? frame.GetExtras()->payload : std::vector<uint8_t>();
    payload.resize(frame.payloadBytes + PadOf(frame));
    const auto packet =
        payload.empty() ? Create<Packet>() : Create<Packet>(payload.data(), payload.size());
    if (HasImmediate(frame.opcode))
    {
        RdmaImmediateHeader immediate;
        immediate.immediate = frame.write.immediate;
        packet->AddHeader(immediate);
    }
    if (frame.protocol == Protocol::MRC || StartsMessage(frame.opcode))
    {
        RdmaRethHeader reth;
        reth.address = frame.write.address;
        reth.key = frame.write.key;
        reth.messageBytes = frame.write.messageBytes;
        packet->AddHeader(reth);
    }
    if (frame.protocol == Protocol::MRC)
    {
        if (frame.hasTimestamp)
        {
            MrcTsethHeader tseth;
            SetStamp(tseth, frame);
            packet->AddHeader(tseth);
        }
        MrcMethHeader meth;
        meth.rqmsn = frame.write.rqmsn;
        meth.msn = frame.write.msn;
        packet->AddHeader(meth);
    }
    return packet;
}

void
AddSack(Packet& packet, const Frame& frame)
{
    const SackFields& sack = frame.sack;
    MrcCcStateHeader state;
    state.timestamp = frame.timestamp;
    state.outOfOrder = sack.outOfOrder;
    state.restore = sack.restore;
    state.penalty = sack.penalty;
    state.receivedUnits = sack.receivedUnits;
    packet.AddHeader(state);

    MrcSethHeader seth;
    seth.mark = static_cast<uint8_t>(sack.mark);
    seth.probeReply = sack.probeReply;
    seth.triggerOffset = sack.triggerOffset;
    seth.entropy = sack.entropy;
    seth.sourcePdc = frame.qpn;
    seth.destinationPdc = frame.senderQpn;
    seth.cumulativePsn = frame.psn;
    seth.mpr = sack.mpr;
    seth.bitmapOffset = sack.bitmapOffset;
    seth.bitmap = sack.bitmap;
    packet.AddHeader(seth);
}

Ptr<Packet>
ControlBody(const Frame& frame)
{
    const auto packet = Create<Packet>();
    switch (frame.opcode)
    {
    case Opcode::SACK:
        AddSack(*packet, frame);
        break;
    case Opcode::ACK: {
        RdmaAethHeader aeth;
        aeth.syndrome = static_cast<uint8_t>(frame.ack.syndrome);
        aeth.msn = frame.ack.msn;
        packet->AddHeader(aeth);
        break;
    }
    case Opcode::NACK: {
        MrcNethHeader neth;
        neth.reason = static_cast<uint8_t>(frame.nack.reason);
        neth.entropy = frame.nack.entropy;
        neth.sourcePdc = frame.qpn;
        neth.destinationPdc = frame.senderQpn;
        neth.psn = frame.psn;
        neth.timestamp = frame.timestamp;
        packet->AddHeader(neth);
        break;
    }
    case Opcode::PROBE: {
        MrcPethHeader peth;
        peth.probeId = frame.probeId;
        peth.sourcePdc = frame.senderQpn;
        peth.destinationPdc = frame.qpn;
        SetStamp(peth, frame);
        packet->AddHeader(peth);
        break;
    }
    case Opcode::ENDPOINT_REQUEST: {
        MrcErthHeader erth;
        erth.op = static_cast<uint8_t>(frame.endpoint.op);
        erth.portMask = frame.endpoint.portMask;
        SetStamp(erth, frame);
        packet->AddHeader(erth);
        break;
    }
    case Opcode::ENDPOINT_RESPONSE: {
        MrcEethHeader eeth;
        eeth.op = static_cast<uint8_t>(frame.endpoint.op);
        eeth.timestamp = frame.timestamp;
        packet->AddHeader(eeth);
        break;
    }
    default:
        packet->AddHeader(RoceCnpHeader());
    }
    return packet;
}

void
AddBthAndUdp(Packet& packet, const Frame& frame, const MrcWireFormat& format)
{
    const bool isMrc = frame.protocol == Protocol::MRC;
    const bool psnIsReserved =
        frame.opcode == Opcode::PROBE || (frame.opcode == Opcode::SACK && frame.sack.probeReply);
    RdmaBthHeader bth;
    bth.opcode = static_cast<uint8_t>(frame.opcode) | (isMrc ? wire::MRC_OPCODE : 0);
    bth.pad = PadOf(frame);
    bth.becn = frame.opcode == Opcode::CNP;
    bth.qpn = frame.qpn;
    bth.ackRequest = frame.ackRequest;
    bth.retransmission = isMrc && frame.retransmission;
    bth.hasTimestamp = isMrc && IsWrite(frame.opcode) && frame.hasTimestamp;
    bth.psn = psnIsReserved ? 0 : frame.psn;
    packet.AddHeader(bth);

    // MRC 1.0 section 7.5.5.6: a trim NACK carries the trimmed packet's UDP length.
    const bool borrowsLength = frame.opcode == Opcode::NACK && frame.nack.trimmedUdpBytes != 0;
    UdpHeader udp;
    udp.SetSourcePort(frame.entropy);
    udp.SetDestinationPort(isMrc ? format.GetUdpPort() : wire::ROCE_PORT);
    udp.ForcePayloadSize(borrowsLength ? frame.nack.trimmedUdpBytes : frame.udpBytes);
    packet.AddHeader(udp);
}

/// Add the IP header that carries the hosts' addresses.
void
AddInnerIp(Packet& packet, const Frame& frame, const MrcWireFormat& format)
{
    // In a tunnel it stays as it was sent: switches mark, trim and count hops in the outer header.
    TrafficClass trafficClass = frame.trafficClass;
    if (frame.encapsulated && frame.IsTrimmed())
    {
        trafficClass =
            frame.retransmission ? TrafficClass::TRIMMABLE_RETX : TrafficClass::TRIMMABLE;
    }
    const Ecn ecn = frame.encapsulated && frame.ecn == Ecn::CE ? Ecn::ECT0 : frame.ecn;
    const uint8_t hopLimit = frame.encapsulated ? INNER_HOP_LIMIT : frame.hopLimit;
    const uint16_t length = frame.IsTrimmed() ? size::TRIMMED : frame.udpBytes;
    if (frame.protocol != Protocol::MRC)
    {
        Ipv4Header ip;
        ip.SetTos(DsField(trafficClass, ecn, format));
        ip.SetPayloadSize(length);
        ip.SetDontFragment();
        ip.SetTtl(hopLimit);
        ip.SetProtocol(wire::NEXT_UDP);
        ip.SetSource(Ipv4Address(wire::HOST_PREFIX_IPV4 + frame.source + 1));
        ip.SetDestination(Ipv4Address(wire::HOST_PREFIX_IPV4 + frame.destination + 1));
        ip.EnableChecksum();
        packet.AddHeader(ip);
        return;
    }
    Ipv6Header ip;
    ip.SetTrafficClass(DsField(trafficClass, ecn, format));
    ip.SetFlowLabel(frame.entropy >> 16);
    ip.SetPayloadLength(length);
    ip.SetNextHeader(wire::NEXT_UDP);
    ip.SetHopLimit(hopLimit);
    ip.SetSource(AddressOf(frame.source));
    ip.SetDestination(AddressOf(frame.destination));
    packet.AddHeader(ip);
}

Ptr<Packet>
RdmaPacket(const Frame& frame, const MrcWireFormat& format)
{
    const bool isUet = frame.protocol == Protocol::UET;
    Ptr<Packet> packet;
    if (isUet)
    {
        packet = uet::EncodeUdp(frame);
    }
    else
    {
        packet = IsWrite(frame.opcode) ? WriteBody(frame) : ControlBody(frame);
        AddBthAndUdp(*packet, frame, format);
    }
    if (frame.IsTrimmed())
    {
        packet->RemoveAtEnd(packet->GetSize() - size::TRIMMED);
    }
    AddInnerIp(*packet, frame, format);
    if (!frame.IsTrimmed() && !isUet)
    {
        std::vector<uint8_t> bytes(packet->GetSize());
        packet->CopyData(bytes.data(), bytes.size());
        RdmaIcrcTrailer trailer;
        trailer.icrc = RdmaIcrcTrailer::Calculate(bytes.data(), bytes.size());
        packet->AddTrailer(trailer);
    }
    return packet;
}

void
Encapsulate(Packet& packet, const Frame& frame, const MrcWireFormat& format)
{
    uint8_t first = 0;
    packet.CopyData(&first, 1);
    const uint8_t inner = first >> 4 == 4 ? wire::NEXT_IPV4 : wire::NEXT_IPV6;
    if (frame.hasSrh)
    {
        Srv6SegmentHeader srh;
        srh.nextHeader = inner;
        srh.segmentsLeft = frame.GetExtras()->segmentsLeft;
        srh.segmentHigh = frame.GetExtras()->segment.high;
        srh.segmentLow = frame.GetExtras()->segment.low;
        packet.AddHeader(srh);
    }
    // A foreign packet has no source port of ours, so all its entropy is folded into the label.
    const uint32_t label =
        frame.IsForeign() ? (frame.entropy ^ frame.entropy >> 20) & 0xFFFFF : frame.entropy >> 16;
    Ipv6Header ip;
    ip.SetTrafficClass(DsField(frame.trafficClass, frame.ecn, format));
    ip.SetFlowLabel(label);
    ip.SetPayloadLength(packet.GetSize());
    ip.SetNextHeader(frame.hasSrh ? wire::NEXT_ROUTING : inner);
    ip.SetHopLimit(frame.hopLimit);
    ip.SetSource(AddressOf(frame.source));
    ip.SetDestination(frame.outer == UsidAddress{} ? AddressOf(frame.destination)
                                                   : ToIpv6(frame.outer));
    packet.AddHeader(ip);
}

/// A trailer in the field widths of HPCC's header. doc/models/wire-format.rst has the layout.
Ptr<Packet>
TrailerPacket(const TelemetryTrailer& trailer)
{
    std::vector<uint8_t> bytes;
    const auto put = [&](uint32_t count, uint64_t value) {
        while (count-- > 0)
        {
            bytes.push_back(value >> 8 * count);
        }
    };
    constexpr int64_t NANOSECOND_IN_PICOS = 1000;
    uint64_t path = 0;
    for (const HopStamp& stamp : trailer.stamps)
    {
        path ^= stamp.node;
    }
    put(TelemetryTrailer::HEADER_BYTES, trailer.stamps.size() << 12 | (path & 0xFFF));
    for (const HopStamp& stamp : trailer.stamps)
    {
        const uint64_t rate = std::clamp(std::lround(std::log2(stamp.rate / 25e9)) + 5, 0L, 15L);
        const uint64_t time = stamp.time / NANOSECOND_IN_PICOS & 0xFFFFFF;
        const uint64_t sent = stamp.sentBytes / 128 & 0xFFFFF;
        const uint64_t queued = std::min<uint32_t>(stamp.queuedBytes / 80, 0xFFFF);
        put(TelemetryTrailer::HOP_BYTES, rate << 60 | time << 36 | sent << 16 | queued);
    }
    bytes.resize(TelemetryTrailer::HEADER_BYTES +
                 TelemetryTrailer::HOP_BYTES * trailer.header.room);
    put(TelemetryTrailer::TIME_BYTES, trailer.header.sentAt / NANOSECOND_IN_PICOS);
    put(TelemetryTrailer::TIME_BYTES, trailer.header.endpointDelay / NANOSECOND_IN_PICOS);
    bytes.resize(trailer.GetBytes()); // Without the times that it does not carry
    return Create<Packet>(bytes.data(), bytes.size());
}

Ptr<Packet>
PausePacket(const Frame& frame, const MrcWireFormat& format)
{
    // By the usual mapping, a DSCP's top three bits are its priority. Further classes follow it.
    const uint32_t priority = ((format.DscpOf(TrafficClass::NO_TRIM) >> 3) + frame.dataClass) % 8;
    PfcPauseHeader pause;
    pause.priorities = 1U << priority;
    pause.quanta.at(priority) = frame.pause ? UINT16_MAX : 0;
    const auto packet = Create<Packet>(size::ETHERNET_MIN_PAYLOAD - size::PFC);
    packet->AddHeader(pause);
    return packet;
}

} // namespace

Ptr<Packet>
Encode(const Frame& frame, const MrcWireFormat& format)
{
    if (frame.protocol == Protocol::PFC)
    {
        return PausePacket(frame, format);
    }
    const Ptr<Packet> packet =
        frame.IsForeign() ? frame.GetExtras()->packet->Copy() : RdmaPacket(frame, format);
    if (frame.encapsulated)
    {
        Encapsulate(*packet, frame, format);
    }
    if (const TelemetryTrailer* trailer = frame.GetTrailer())
    {
        packet->AddAtEnd(TrailerPacket(*trailer));
    }
    NS_ASSERT(packet->GetSize() == frame.bytes);
    return packet;
}

uint16_t
EtherTypeOf(const Frame& frame)
{
    if (frame.protocol == Protocol::PFC)
    {
        return wire::ETHER_TYPE_MAC_CONTROL;
    }
    const bool startsWithIpv4 = RunsOverIpv4(frame.protocol) && !frame.encapsulated;
    return startsWithIpv4 ? wire::ETHER_TYPE_IPV4 : wire::ETHER_TYPE_IPV6;
}

} // namespace ns3::mrc
