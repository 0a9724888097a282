// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/core-module.h"
#include "ns3/ipv4-header.h"
#include "ns3/ipv6-header.h"
#include "ns3/mrc-codec.h"
#include "ns3/mrc-congestion-notice.h"
#include "ns3/mrc-error.h"
#include "ns3/mrc-headers.h"
#include "ns3/mrc-random.h"
#include "ns3/rdma-headers.h"
#include "ns3/udp-header.h"

#include <gtest/gtest.h>

using namespace ns3;
using namespace ns3::mrc;

namespace
{

using Bytes = std::vector<uint8_t>;

Bytes
FromHex(const std::string& text)
{
    Bytes bytes;
    for (std::size_t i = 0; i < text.size(); i += 2)
    {
        i += text[i] == ' ' ? 1 : 0;
        bytes.push_back(std::stoi(text.substr(i, 2), nullptr, 16));
    }
    return bytes;
}

Bytes
BytesOf(const Frame& frame)
{
    const Ptr<Packet> packet = Encode(frame, *MrcWireFormat::FromDefaults());
    Bytes bytes(packet->GetSize());
    packet->CopyData(bytes.data(), bytes.size());
    return bytes;
}

Ptr<Frame>
Parse(const Bytes& bytes)
{
    const auto packet =
        bytes.empty() ? Create<Packet>() : Create<Packet>(bytes.data(), bytes.size());
    return Decode(*packet, *MrcWireFormat::FromDefaults());
}

/// Every field that the frame's opcode gives a meaning, as text.
std::string
Describe(const Frame& f)
{
    std::ostringstream text;
    const auto put = [&](auto... values) { ((text << static_cast<uint64_t>(values) << ' '), ...); };
    put(f.protocol, f.trafficClass, f.ecn, f.hopLimit, f.outer.high, f.outer.low, f.source);
    put(f.destination, f.entropy, f.bytes, f.encapsulated, f.hasSrh, f.opcode, f.ackRequest);
    put(f.retransmission, f.hasTimestamp, f.opaqueTimestamp, f.qpn, f.psn, f.senderQpn);
    put(f.timestamp, f.payloadBytes, f.udpBytes);
    if (f.hasSrh)
    {
        put(f.GetExtras()->segment.high, f.GetExtras()->segment.low, f.GetExtras()->segmentsLeft);
    }
    if (IsWrite(f.opcode))
    {
        put(f.write.msn, f.write.rqmsn);
    }
    if (IsWrite(f.opcode) && !f.IsTrimmed())
    {
        put(f.write.address, f.write.key, f.write.messageBytes, f.write.immediate);
        text << testing::PrintToString(f.GetExtras() ? f.GetExtras()->payload : Bytes());
    }
    switch (f.opcode)
    {
    case Opcode::SACK:
        put(f.sack.bitmap, f.sack.entropy, f.sack.receivedUnits, f.sack.mpr, f.sack.triggerOffset);
        put(f.sack.bitmapOffset, f.sack.outOfOrder, f.sack.probeReply, f.sack.penalty);
        put(f.sack.restore, f.sack.mark);
        break;
    case Opcode::NACK:
        put(f.nack.entropy, f.nack.trimmedUdpBytes, f.nack.reason);
        break;
    case Opcode::ACK:
        put(f.ack.msn, f.ack.syndrome);
        break;
    case Opcode::PROBE:
        put(f.probeId);
        break;
    case Opcode::ENDPOINT_REQUEST:
    case Opcode::ENDPOINT_RESPONSE:
        put(f.endpoint.portMask, f.endpoint.op);
        break;
    default:
        break;
    }
    return text.str();
}

/// What the six vectors share: host 0's queue pair 0x11 is the requester, and host 1's 0x22
/// answers.
Ptr<Frame>
VectorFrame(Opcode opcode, bool request)
{
    const auto frame = Create<Frame>();
    frame->opcode = opcode;
    frame->source = request ? 0 : 1;
    frame->destination = request ? 1 : 0;
    frame->qpn = request ? 0x22 : 0x11;
    frame->entropy = 0x0102C005;
    return frame;
}

void
ExpectVector(Frame& frame, const std::string& hex)
{
    frame.SetLengths();
    EXPECT_EQ(BytesOf(frame), FromHex(hex));
    const Ptr<Frame> decoded = Parse(FromHex(hex));
    ASSERT_TRUE(decoded);
    EXPECT_EQ(Describe(*decoded), Describe(frame));
}

const std::string FORWARD = "fd000000000000000000000000000001fd000000000000000000000000000002 ";
const std::string BACK = "fd000000000000000000000000000002fd000000000000000000000000000001 ";

TEST(WireVectors, WriteWithImmediateInSrv6)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::WRITE_ONLY_IMM, true);
    frame->SetUsidPath({0x101, 0x205, 0x102, 0x3007});
    frame->trafficClass = TrafficClass::TRIMMABLE;
    frame->ecn = Ecn::ECT0;
    frame->psn = 0x104;
    frame->ackRequest = frame->hasTimestamp = true;
    frame->timestamp = 0x1234;
    frame->write = {0x10000000, 0xABCD, 5, 0xDEADBEEF, 2, 1};
    frame->payloadBytes = 5;
    frame->Extras().payload = {'h', 'e', 'l', 'l', 'o'};
    ExpectVector(*frame,
                 "66a0010200642940fd000000000000000000000000000001fcbbbb00010102050102300700000000 "
                 "66a00102003c1140" +
                     FORWARD +
                     "c005136b003c0000 cb30ffff0000002290000104 00010002 12340001 "
                     "00000000100000000000abcd00000005 deadbeef 68656c6c6f000000 36a72a1e");
}

TEST(WireVectors, Sack)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::SACK, false);
    frame->psn = 0x101;
    frame->senderQpn = 0x22;
    frame->timestamp = 0x1234;
    frame->sack = {0xD, 0x0102C005, 50, 8, 3, 0, 2, 0, 0, 0, PathMark::SKIP_ONCE};
    ExpectVector(
        *frame,
        "6c000102003c1140" + BACK +
            "c005136b003c0000 dc00ffff0000001100000101 "
            "002000030102c005001100220000010100080000000000000000000d 1234000200000032 8ed4e3dc");
}

TEST(WireVectors, TrimNack)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::NACK, false);
    frame->psn = 0x102;
    frame->senderQpn = 0x22;
    frame->timestamp = 0x1230;
    frame->nack = {0x0102C005, 4144, NackReason::TRIMMED};
    ExpectVector(*frame,
                 "6c000102002c1140" + BACK +
                     "c005136b10300000 dd00ffff0000001100000102 "
                     "000001000102c005001100220000010220001230 9e771528");
}

TEST(WireVectors, ReliabilityProbe)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::PROBE, true);
    frame->trafficClass = TrafficClass::TRIMMABLE;
    frame->ecn = Ecn::ECT0;
    frame->senderQpn = 0x11;
    frame->probeId = 7;
    frame->hasTimestamp = true;
    frame->timestamp = 0x1300;
    ExpectVector(*frame,
                 "66a0010200281140" + FORWARD +
                     "c005136b00280000 de00ffff0000002200000000 "
                     "00000000000700000011002213000001 d230df13");
}

TEST(WireVectors, TransportAck)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::ACK, false);
    frame->psn = 0x104;
    frame->ack = {2, Syndrome::ACK};
    ExpectVector(*frame,
                 "6c000102001c1140" + BACK +
                     "c005136b001c0000 d100ffff0000001100000104 1f000002 74177da2");
}

TEST(WireVectors, PortStatusUpdate)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::ENDPOINT_REQUEST, true);
    frame->qpn = ENDPOINT_QPN;
    frame->psn = 9;
    frame->endpoint = {0xFB, EndpointOp::PORT_STATUS};
    ExpectVector(*frame,
                 "6c00010200281140" + FORWARD +
                     "c005136b00280000 d800ffff0000000200000009 "
                     "00000000000000fb0000000000000000 a4f48692");
}

void
FillWrite(Frame& f, Random& random)
{
    const bool isMrc = f.protocol == Protocol::MRC;
    f.trafficClass = static_cast<TrafficClass>(isMrc ? random.Below(3) : 0);
    f.hasTimestamp = isMrc && random.Below(2);
    f.timestamp = f.hasTimestamp ? random.Next() : 0;
    f.opaqueTimestamp = f.hasTimestamp && random.Below(2);
    f.write.immediate = HasImmediate(f.opcode) ? random.Next() : 0;
    f.write.msn = isMrc ? random.Next() : 0;
    f.write.rqmsn = isMrc ? random.Next() : 0;
    if (isMrc || StartsMessage(f.opcode))
    {
        f.write.address = random.Next();
        f.write.key = random.Next();
        f.write.messageBytes = random.Next();
    }
    f.payloadBytes = random.Below(8) == 0 ? 4096 : random.Below(40);
    if (f.payloadBytes > 0 && random.Below(2))
    {
        f.Extras().payload.assign(f.payloadBytes, 1 + random.Below(255));
    }
}

void
FillControl(Frame& f, Random& random)
{
    const auto u16 = [&] { return static_cast<uint16_t>(random.Next()); };
    const auto u32 = [&] { return static_cast<uint32_t>(random.Next()); };
    if (f.opcode >= Opcode::SACK && f.opcode <= Opcode::PROBE)
    {
        f.senderQpn = u16();
    }
    if (f.opcode != Opcode::ACK && f.opcode != Opcode::CNP)
    {
        f.timestamp = u16();
    }
    f.hasTimestamp = f.opcode == Opcode::PROBE || f.opcode == Opcode::ENDPOINT_REQUEST;
    switch (f.opcode)
    {
    case Opcode::ACK:
        f.ack = {u16(), random.Below(2) ? Syndrome::ACK : Syndrome::REMOTE_ACCESS};
        break;
    case Opcode::SACK:
        f.sack.bitmap = random.Next();
        f.sack.entropy = u32();
        f.sack.receivedUnits = u32();
        f.sack.mpr = u32();
        f.sack.triggerOffset = static_cast<int16_t>(u16());
        f.sack.bitmapOffset = static_cast<int16_t>(u16());
        f.sack.outOfOrder = u16();
        f.sack.probeReply = u16();
        f.sack.penalty = u16();
        f.sack.restore = u16();
        f.sack.mark = static_cast<PathMark>(random.Below(3));
        break;
    case Opcode::NACK:
        f.nack = random.Below(2) ? NackFields{u32(), 4144, NackReason::TRIMMED_LAST_HOP}
                                 : NackFields{u32(), 0, NackReason::NO_RESOURCE};
        break;
    case Opcode::PROBE:
        f.probeId = u16();
        f.psn = 0;
        break;
    case Opcode::ENDPOINT_REQUEST:
    case Opcode::ENDPOINT_RESPONSE:
        f.endpoint = {f.hasTimestamp ? u32() : 0, static_cast<EndpointOp>(random.Below(2))};
        break;
    default:
        break;
    }
}

/// Any frame that MRC or RoCE might put on a link.
Ptr<Frame>
RandomFrame(Random& random)
{
    static const Bytes MRC{6, 7, 8, 9, 10, 11, 0x11, 0x18, 0x19, 0x1C, 0x1D, 0x1E};
    static const Bytes ROCE{6, 7, 8, 9, 10, 11, 0x11, 0x81};
    const auto frame = Create<Frame>();
    Frame& f = *frame;
    const bool isMrc = random.Below(4) > 0;
    const Bytes& opcodes = isMrc ? MRC : ROCE;
    f.protocol = isMrc ? Protocol::MRC : Protocol::ROCE;
    f.opcode = static_cast<Opcode>(opcodes[random.Below(opcodes.size())]);
    f.ecn = static_cast<Ecn>(random.Below(4));
    f.hopLimit = 1 + random.Below(64);
    f.source = random.Below(0xFFFFFF);
    f.destination = random.Below(0xFFFFFF);
    f.entropy = random.Next() & (isMrc ? 0xFFFFFFFF : 0xFFFF);
    f.qpn = random.Below(1 << 24);
    f.psn = random.Below(1 << 24);
    f.ackRequest = random.Below(2);
    f.retransmission = isMrc && random.Below(2);
    if (IsWrite(f.opcode))
    {
        FillWrite(f, random);
    }
    else
    {
        FillControl(f, random);
    }
    if (isMrc && random.Below(3) > 0)
    {
        std::vector<uint16_t> usids(1 + random.Below(12));
        std::generate(usids.begin(), usids.end(), [&] { return 1 + random.Below(0xFFFF); });
        f.SetUsidPath(usids);
    }
    f.SetLengths();
    if (isMrc && IsWrite(f.opcode) && random.Below(3) == 0)
    {
        f.Trim(random.Below(2));
    }
    return frame;
}

Ptr<Frame>
ForeignFrame(bool ipv4, const std::vector<uint16_t>& usids)
{
    const auto packet = Create<Packet>(30);
    packet->AddHeader(UdpHeader());
    Ipv4Header header4;
    header4.SetPayloadSize(38);
    Ipv6Header header6;
    header6.SetPayloadLength(38);
    if (ipv4)
    {
        packet->AddHeader(header4);
    }
    else
    {
        packet->AddHeader(header6);
    }

    const auto frame = Create<Frame>();
    frame->protocol = Protocol::FOREIGN;
    frame->trafficClass = TrafficClass::NO_TRIM;
    frame->encapsulated = true;
    frame->source = 3;
    frame->destination = usids.empty() ? 7 : 0;
    frame->entropy = 0x12345;
    frame->Extras().packet = packet;
    if (!usids.empty())
    {
        frame->SetUsidPath(usids);
    }
    frame->SetLengths();
    return frame;
}

TEST(Codec, EveryKindOfFrameSurvivesARoundTrip)
{
    Random random(1);
    for (int i = 0; i < 1500; ++i)
    {
        const Ptr<Frame> frame = RandomFrame(random);
        Bytes bytes = BytesOf(*frame);
        ASSERT_EQ(bytes.size(), frame->bytes);
        bytes.resize(bytes.size() + random.Below(3)); // A link's padding
        const Ptr<Frame> decoded = Parse(bytes);
        ASSERT_TRUE(decoded) << Describe(*frame);
        ASSERT_EQ(Describe(*decoded), Describe(*frame));
        ASSERT_EQ(BytesOf(*decoded), BytesOf(*frame));
    }
}

TEST(Codec, ForeignPacketsSurviveARoundTrip)
{
    for (const bool ipv4 : {true, false})
    {
        for (const auto& usids : {std::vector<uint16_t>{}, {1, 2}, {1, 2, 3, 4, 5, 6, 7}})
        {
            const Ptr<Frame> frame = ForeignFrame(ipv4, usids);
            const Ptr<Frame> decoded = Parse(BytesOf(*frame));
            ASSERT_TRUE(decoded);
            EXPECT_EQ(Describe(*decoded), Describe(*frame));
            EXPECT_EQ(BytesOf(*decoded), BytesOf(*frame));
        }
    }
}

TEST(Codec, RefusesEveryTruncation)
{
    Random random(2);
    for (int i = 0; i < 60; ++i)
    {
        Bytes bytes = BytesOf(*RandomFrame(random));
        while (!bytes.empty())
        {
            bytes.resize(bytes.size() > 300 ? bytes.size() - 101 : bytes.size() - 1);
            ASSERT_FALSE(Parse(bytes)) << bytes.size();
        }
    }
}

TEST(Codec, TheIcrcCatchesEveryFlippedBitFromTheBthOn)
{
    Random random(3);
    for (int i = 0; i < 2000; ++i)
    {
        const Ptr<Frame> frame = RandomFrame(random);
        Bytes bytes = BytesOf(*frame);
        const uint32_t bth = frame->NetworkBytes() + size::UDP;
        const uint32_t at = bth + random.Below(bytes.size() - bth);
        bytes[at] ^= 1 << random.Below(8);
        if (!frame->IsTrimmed())
        {
            // Switches may change the BTH's fifth byte, so the ICRC leaves it out.
            ASSERT_EQ(Parse(bytes) != nullptr, at == bth + 4) << at << " of " << Describe(*frame);
        }
    }
}

TEST(Codec, DamagedPacketsAreRefusedOrGiveAConsistentFrame)
{
    Random random(4);
    uint32_t refused = 0;
    constexpr uint32_t TRIALS = 6000;
    for (uint32_t i = 0; i < TRIALS; ++i)
    {
        const Ptr<Frame> frame =
            i % 10 == 0 ? ForeignFrame(i % 20 == 0, {1, 2, 3, 4, 5, 6, 7}) : RandomFrame(random);
        Bytes bytes = BytesOf(*frame);
        const uint32_t inner =
            (frame->encapsulated ? size::IPV6 : 0) + (frame->hasSrh ? size::SRH : 0);
        if (frame->protocol == Protocol::MRC && random.Below(2))
        {
            // Another length, which the IP and UDP headers agree with.
            bytes.resize(inner + size::IPV6 + size::UDP + random.Below(80));
            for (const auto& [at, from] :
                 {std::pair{4U, 40U}, {inner + 4, inner + 40}, {inner + 44, inner + 40}})
            {
                bytes[at] = 0;
                bytes[at + 1] = bytes.size() - from;
            }
        }
        for (uint32_t n = random.Below(4); n > 0; --n)
        {
            bytes[random.Below(std::min<uint32_t>(bytes.size(), 180))] = random.Next();
        }
        if (!frame->IsTrimmed() && random.Below(4) > 0)
        {
            // With a good ICRC, the damage gets as far as the transport headers' parsers.
            const std::size_t end = bytes.size() - size::ICRC;
            const uint32_t icrc = RdmaIcrcTrailer::Calculate(&bytes[inner], end - inner);
            for (std::size_t k = 0; k < size::ICRC; ++k)
            {
                bytes[end + k] = icrc >> (8 * k);
            }
        }
        const Ptr<Frame> decoded = Parse(bytes);
        if (!decoded)
        {
            ++refused;
            continue;
        }
        const Bytes again = BytesOf(*decoded);
        ASSERT_EQ(again.size(), decoded->bytes) << i;
        ASSERT_TRUE(Parse(again)) << i;
        ASSERT_EQ(BytesOf(*Parse(again)), again) << i;
    }
    EXPECT_GT(refused, TRIALS / 4);
    EXPECT_LT(refused, TRIALS * 3 / 4);
}

TEST(Codec, AcceptsATrimmedPacketWhoseInnerLengthWasLeftAlone)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::WRITE_MIDDLE, true);
    frame->SetUsidPath({1});
    frame->payloadBytes = 4096;
    frame->SetLengths();
    frame->Trim(false);
    Bytes bytes = BytesOf(*frame);
    ASSERT_EQ(bytes.size(), 108U);
    std::copy_n(&bytes[84], 2, &bytes[44]);
    ASSERT_TRUE(Parse(bytes));
    EXPECT_EQ(Describe(*Parse(bytes)), Describe(*frame));
}

TEST(WireFormat, AttributesChangeTheBytes)
{
    const Ptr<Frame> frame = VectorFrame(Opcode::ACK, false);
    frame->ack = {2, Syndrome::ACK};
    frame->SetLengths();
    const Bytes before = BytesOf(*frame);
    Config::SetDefault("ns3::MrcWireFormat::UdpPort", UintegerValue(4791));
    Config::SetDefault("ns3::MrcWireFormat::ControlDscp", UintegerValue(46));
    const Bytes after = BytesOf(*frame);
    EXPECT_EQ((after[0] & 15) << 2 | after[1] >> 6, 46);
    EXPECT_EQ(after[42] << 8 | after[43], 4791);
    ASSERT_TRUE(Parse(after));
    EXPECT_EQ(Describe(*Parse(after)), Describe(*frame));
    EXPECT_FALSE(Parse(before));
}

TEST(WireFormat, RefusesADscpWithTwoMeanings)
{
    Config::SetDefault("ns3::MrcWireFormat::TrimmedLastHopDscp", UintegerValue(40));
    EXPECT_NO_THROW(MrcWireFormat::FromDefaults());
    Config::SetDefault("ns3::MrcWireFormat::ControlDscp", UintegerValue(26));
    EXPECT_THROW(MrcWireFormat::FromDefaults(), MrcInputError);
}

TEST(Headers, ComeOffAPacketAsAnyHeaderDoes)
{
    const Bytes bytes = FromHex("d100ffff0000001100000104 1f000002 74177da2");
    Packet packet(bytes.data(), bytes.size());
    RdmaIcrcTrailer trailer;
    RdmaBthHeader bth;
    RdmaAethHeader aeth;
    MrcSethHeader tooLong;
    EXPECT_EQ(packet.PeekHeader(tooLong), 0U);
    packet.RemoveTrailer(trailer);
    packet.RemoveHeader(bth);
    packet.RemoveHeader(aeth);
    EXPECT_EQ(trailer.icrc, 0xA27D1774);
    EXPECT_EQ(bth.psn, 0x104U);
    EXPECT_EQ(Concat(aeth), "syndrome=0x1f msn=0x2");
    EXPECT_EQ(packet.GetSize(), 0U);
}

} // namespace

TEST(CongestionNotice, SurvivesTheWireAndIsNoOrdinaryCnp)
{
    const auto format = MrcWireFormat::FromDefaults();
    const Ptr<Frame> sent = CongestionNotice{7, 1500 * NANOSECOND}.ToFrame(3);
    const Ptr<Frame> received = Decode(*Encode(*sent, *format), *format);
    ASSERT_TRUE(received);
    const CongestionNotice notice = CongestionNotice::From(*received).value_or(CongestionNotice{});
    EXPECT_EQ(notice.host, 7U);
    EXPECT_EQ(notice.delay, 1500 * NANOSECOND);

    received->qpn = 5;
    EXPECT_FALSE(CongestionNotice::From(*received));
}
