// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_PACKET_FIELDS_H
#define MRC_PACKET_FIELDS_H

#include <cstdint>

namespace ns3::mrc
{

/// Header sizes in bytes. The headers are described in rdma-headers.h and mrc-headers.h.
namespace size
{
constexpr uint32_t ETHERNET_FRAMING = 38; ///< Preamble 8, header 14, FCS 4, gap 12
constexpr uint32_t ETHERNET_MIN_PAYLOAD = 46;
constexpr uint32_t IPV4 = 20;
constexpr uint32_t IPV6 = 40;
constexpr uint32_t SRH = 24;
constexpr uint32_t UDP = 8;
constexpr uint32_t BTH = 12;
constexpr uint32_t METH = 4;
constexpr uint32_t TSETH = 4;
constexpr uint32_t RETH = 16;
constexpr uint32_t IMM = 4;
constexpr uint32_t AETH = 4;
constexpr uint32_t SETH = 28;
constexpr uint32_t CC_STATE = 8;
constexpr uint32_t NETH = 20;
constexpr uint32_t PETH = 16;
constexpr uint32_t ERTH = 16;
constexpr uint32_t EETH = 36;
constexpr uint32_t CNP = 16;
constexpr uint32_t PFC = 20;
constexpr uint32_t ICRC = 4;
/// What trimming leaves from the UDP header on (MRC 1.0 section 7.5.3).
constexpr uint32_t TRIMMED = UDP + BTH + METH + TSETH;
/// The largest IP packet that a queue pair sends.
constexpr uint32_t LARGEST = 2 * IPV6 + SRH + TRIMMED + RETH + IMM + 4096 + ICRC;
} // namespace size

/// What a frame carries.
enum class Protocol : uint8_t
{
    MRC,      ///< MRC over IPv6
    ROCE,     ///< RoCEv2 over IPv4
    UET,      ///< Ultra Ethernet's transport over IPv4
    SCALE_UP, ///< Straight over Ethernet. Its udpBytes is all that follows the Ethernet header
    FOREIGN,  ///< A packet of ns-3's internet stack, inside an outer IPv6 header
    PFC,      ///< A pause or resume of priority flow control
    LINK,     ///< A control symbol of the link layer; see LinkEnd
};

constexpr bool
RunsOverIpv4(Protocol protocol)
{
    return protocol == Protocol::ROCE || protocol == Protocol::UET;
}

/// Whether a protocol's packets start with InfiniBand's base transport header.
constexpr bool
HasBth(Protocol protocol)
{
    return protocol == Protocol::MRC || protocol == Protocol::ROCE;
}

/// What a packet's DSCP means (MRC 1.0 table 7-7).
enum class TrafficClass : uint8_t
{
    NO_TRIM,          ///< Data that a full queue drops
    TRIMMABLE,        ///< Data that a full queue trims
    TRIMMABLE_RETX,   ///< The same, when retransmitted
    TRIMMED,          ///< The headers that are left of a trimmed packet
    TRIMMED_LAST_HOP, ///< The same, if the port that trimmed it faces a host
    CONTROL,          ///< Acknowledgments and other control packets
};

/// Whether a class travels in a port's high-priority queue.
constexpr bool
IsHighPriority(TrafficClass trafficClass)
{
    return trafficClass == TrafficClass::TRIMMED ||
           trafficClass == TrafficClass::TRIMMED_LAST_HOP || trafficClass == TrafficClass::CONTROL;
}

/// The IP header's ECN field (RFC 3168).
enum class Ecn : uint8_t
{
    NOT_ECT = 0,
    ECT1 = 1,
    ECT0 = 2,
    CE = 3,
};

/// The opcodes of the base transport header. On the wire, MRC's Write and ACK opcodes are RoCE's
/// with the top two bits set.
enum class Opcode : uint8_t
{
    WRITE_FIRST = 0x06,
    WRITE_MIDDLE = 0x07,
    WRITE_LAST = 0x08,
    WRITE_LAST_IMM = 0x09,
    WRITE_ONLY = 0x0A,
    WRITE_ONLY_IMM = 0x0B,
    ACK = 0x11,
    ENDPOINT_REQUEST = 0x18,
    ENDPOINT_RESPONSE = 0x19,
    SACK = 0x1C,
    NACK = 0x1D,
    PROBE = 0x1E,
    CNP = 0x81,
};

constexpr bool
IsWrite(Opcode opcode)
{
    switch (opcode)
    {
    case Opcode::WRITE_FIRST:
    case Opcode::WRITE_MIDDLE:
    case Opcode::WRITE_LAST:
    case Opcode::WRITE_LAST_IMM:
    case Opcode::WRITE_ONLY:
    case Opcode::WRITE_ONLY_IMM:
        return true;
    default:
        return false;
    }
}

constexpr bool
StartsMessage(Opcode opcode)
{
    return opcode == Opcode::WRITE_FIRST || opcode == Opcode::WRITE_ONLY ||
           opcode == Opcode::WRITE_ONLY_IMM;
}

constexpr bool
EndsMessage(Opcode opcode)
{
    return opcode == Opcode::WRITE_LAST || opcode == Opcode::WRITE_LAST_IMM ||
           opcode == Opcode::WRITE_ONLY || opcode == Opcode::WRITE_ONLY_IMM;
}

constexpr bool
HasImmediate(Opcode opcode)
{
    return opcode == Opcode::WRITE_LAST_IMM || opcode == Opcode::WRITE_ONLY_IMM;
}

/// The syndrome field of an acknowledgment (AETH): an ACK, or the error that a NAK reports.
enum class Syndrome : uint8_t
{
    ACK = 0x1F,
    SEQUENCE_ERROR = 0x60, ///< RoCE only
    INVALID_REQUEST = 0x61,
    REMOTE_ACCESS = 0x62,
    REMOTE_OPERATIONAL = 0x63,
};

/// Why a receiver refused a packet (MRC 1.0 table 7-3).
enum class NackReason : uint8_t
{
    TRIMMED = 0x01,
    TRIMMED_LAST_HOP = 0x02,
    NO_BITMAP = 0x06,
    NO_PACKET_BUFFER = 0x07,
    NO_RESOURCE = 0x0A,
    PSN_OUT_OF_WINDOW = 0x0B,
    UNEXPECTED_EVENT = 0x19,
};

/// The SACK's m field: the receiver's advice about the path that the packet took.
enum class PathMark : uint8_t
{
    NONE,
    SKIP_ONCE,
    ALWAYS_SKIP,
};

/// The requests that one NIC can make of another, outside any connection.
enum class EndpointOp : uint8_t
{
    PORT_STATUS,
    EV_PROBE,
};

/// The queue pair number of a NIC's endpoint operations.
constexpr uint32_t ENDPOINT_QPN = 2;

/// A Write's fields; see RdmaRethHeader, RdmaImmediateHeader and MrcMethHeader.
struct WriteFields
{
    uint64_t address;
    uint32_t key;
    uint32_t messageBytes;
    uint32_t immediate;
    uint16_t msn;
    uint16_t rqmsn;
};

/// A selective acknowledgment's fields; see MrcSethHeader and MrcCcStateHeader.
struct SackFields
{
    uint64_t bitmap;
    uint32_t entropy;
    uint32_t receivedUnits : 24; ///< Bytes over 256, rounded up
    uint32_t mpr : 8;
    int16_t triggerOffset; ///< The probe's id in a probe reply
    int16_t bitmapOffset;
    uint16_t outOfOrder : 15;
    uint16_t probeReply : 1;
    uint8_t penalty : 7;
    uint8_t restore : 1;
    PathMark mark;
};

/// A negative acknowledgment's fields; see MrcNethHeader.
struct NackFields
{
    uint32_t entropy;
    uint16_t trimmedUdpBytes; ///< The UDP length that a trim NACK carries in place of its own
    NackReason reason;
};

/// An acknowledgment's fields; see RdmaAethHeader.
struct AckFields
{
    uint32_t msn;
    Syndrome syndrome;
};

/// The fields of an endpoint request or response; see MrcErthHeader.
struct EndpointFields
{
    uint32_t portMask;
    EndpointOp op;
};

/// In-band telemetry: the longest queue that a frame has met in a switch.
struct Telemetry
{
    static constexpr int64_t WAIT_UNIT = 32'000; ///< In picoseconds

    uint32_t node; ///< The switch's node id
    uint16_t port;
    uint16_t wait; ///< The queue's time to drain, in WAIT_UNITs; 0 if the frame met no queue
};

/// The UDP length of an MRC or RoCE packet.
uint32_t UdpBytes(Protocol protocol, Opcode opcode, uint32_t payloadBytes, bool timestamp);

/// The bytes of wire time that an IP packet takes on Ethernet.
constexpr uint32_t
EthernetBytes(uint32_t ipBytes)
{
    return (ipBytes < size::ETHERNET_MIN_PAYLOAD ? size::ETHERNET_MIN_PAYLOAD : ipBytes) +
           size::ETHERNET_FRAMING;
}

} // namespace ns3::mrc

#endif // MRC_PACKET_FIELDS_H
