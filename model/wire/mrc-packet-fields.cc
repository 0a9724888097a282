// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-packet-fields.h"

namespace ns3::mrc
{

namespace
{

/// The bytes between the BTH and the ICRC.
uint32_t
BodyBytes(Protocol protocol, Opcode opcode, uint32_t payloadBytes, bool timestamp)
{
    switch (opcode)
    {
    case Opcode::ACK:
        return size::AETH;
    case Opcode::ENDPOINT_REQUEST:
        return size::ERTH;
    case Opcode::ENDPOINT_RESPONSE:
        return size::EETH;
    case Opcode::SACK:
        return size::SETH + size::CC_STATE;
    case Opcode::NACK:
        return size::NETH;
    case Opcode::PROBE:
        return size::PETH;
    case Opcode::CNP:
        return size::CNP;
    default:
        break;
    }
    const uint32_t rest = (HasImmediate(opcode) ? size::IMM : 0) + (payloadBytes + 3) / 4 * 4;
    if (protocol == Protocol::ROCE)
    {
        return (StartsMessage(opcode) ? size::RETH : 0) + rest;
    }
    return size::METH + (timestamp ? size::TSETH : 0) + size::RETH + rest;
}

} // namespace

uint32_t
UdpBytes(Protocol protocol, Opcode opcode, uint32_t payloadBytes, bool timestamp)
{
    return size::UDP + size::BTH + BodyBytes(protocol, opcode, payloadBytes, timestamp) +
           size::ICRC;
}

} // namespace ns3::mrc
