// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-ip-flow.h"

#include "ns3/ipv4-header.h"
#include "ns3/ipv4.h"
#include "ns3/ipv6-header.h"
#include "ns3/ipv6.h"
#include "ns3/mrc-codec.h"
#include "ns3/mrc-random.h"
#include "ns3/node-list.h"
#include "ns3/node.h"

namespace ns3::mrc
{

namespace
{

using namespace wire;

template <typename Ip, typename IpAddress>
Ptr<NetDevice>
FindOn(const Ptr<Node>& node, const Address& address)
{
    const auto ip = node->GetObject<Ip>();
    if (!ip || !IpAddress::IsMatchingType(address))
    {
        return nullptr;
    }
    const int32_t interface = ip->GetInterfaceForAddress(IpAddress::ConvertFrom(address));
    return interface < 0 ? nullptr : ip->GetNetDevice(interface);
}

} // namespace

uint16_t
EtherTypeOf(const Packet& ipPacket)
{
    uint8_t first = 0;
    ipPacket.CopyData(&first, 1);
    return first >> 4 == 4 ? ETHER_TYPE_IPV4 : ETHER_TYPE_IPV6;
}

IpFlow
ReadIpFlow(const Packet& packet)
{
    std::array<uint8_t, 64> bytes{};
    const uint32_t length = packet.CopyData(bytes.data(), bytes.size());
    IpFlow flow;
    const auto hash = [&](std::size_t from, std::size_t count) {
        for (std::size_t i = from; i < from + count; ++i)
        {
            flow.hash = Mix(flow.hash + bytes.at(i) + 1);
        }
    };
    const auto hashPorts = [&](uint8_t protocol, std::size_t at) {
        hash(at, protocol == NEXT_TCP || protocol == NEXT_UDP ? 4 : 0);
    };
    // Multicast and broadcast are left out: IPv4 from 224.0.0.0 on, and IPv6 in ff00::/8.
    const uint8_t version = bytes[0] >> 4;
    const bool isIpv4Unicast = version == 4 && length >= size::IPV4 && bytes[16] < 224;
    const bool isIpv6Unicast = version == 6 && length >= size::IPV6 && bytes[24] != 0xFF;
    if (isIpv4Unicast)
    {
        flow.destination = Ipv4Address::Deserialize(&bytes[16]);
        flow.ecn = static_cast<Ecn>(bytes[1] & 3);
        hash(12, 8); // The two addresses
        const bool fragment = ((bytes[6] & 0x3F) | bytes[7]) != 0;
        hashPorts(fragment ? 0 : bytes[9], std::size_t{4} * (bytes[0] & 15));
    }
    else if (isIpv6Unicast)
    {
        flow.destination = Ipv6Address::Deserialize(&bytes[24]);
        flow.ecn = static_cast<Ecn>(bytes[1] >> 4 & 3);
        hash(8, 32); // The two addresses
        hashPorts(bytes[6], size::IPV6);
    }
    return flow;
}

Ptr<NetDevice>
FindDeviceWithAddress(const Address& address)
{
    for (auto node = NodeList::Begin(); node != NodeList::End(); ++node)
    {
        for (const auto& device :
             {FindOn<Ipv4, Ipv4Address>(*node, address), FindOn<Ipv6, Ipv6Address>(*node, address)})
        {
            if (device)
            {
                return device;
            }
        }
    }
    return nullptr;
}

Ptr<Packet>
Decapsulate(const Frame& frame)
{
    Ptr<Packet> packet = frame.GetExtras()->packet->Copy();
    if (frame.ecn == Ecn::CE && EtherTypeOf(*packet) == ETHER_TYPE_IPV4)
    {
        Ipv4Header header;
        packet->RemoveHeader(header);
        header.SetEcn(Ipv4Header::ECN_CE);
        if (Node::ChecksumEnabled())
        {
            header.EnableChecksum();
        }
        packet->AddHeader(header);
    }
    else if (frame.ecn == Ecn::CE)
    {
        Ipv6Header header;
        packet->RemoveHeader(header);
        header.SetEcn(Ipv6Header::ECN_CE);
        packet->AddHeader(header);
    }
    return packet;
}

} // namespace ns3::mrc
