// SPDX-License-Identifier: GPL-2.0-only

#ifndef SRV6_USID_SWITCH_H
#define SRV6_USID_SWITCH_H

#include "ns3/mrc-fabric-switch.h"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

namespace ns3
{

/**
 * @ingroup mrc
 * A switch that forwards on SRv6 micro-segments (RFC 9800, NEXT-CSID) by a static table.
 *
 * The sender writes the whole path into the outer IPv6 destination: the prefix fcbb:bb00::/32,
 * then one 16-bit micro-segment identifier (uSID) for each hop. The switch checks that the first
 * uSID is its own, removes it by shifting the rest up, and looks up the uSID that is then first to
 * find the egress port. It never reroutes, even if that port is down.
 */
class Srv6UsidSwitch : public FabricSwitch
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    /**
     * Give this switch its own uSID, which SRv6 calls a node SID, or uN.
     * @param usid Its uSID, not 0.
     * @param count It answers to this many uSIDs from usid on, so that its neighbours can tell
     *     parallel links apart.
     * @throws MrcInputError if any of these uSIDs is outside 1 to 0xffff.
     */
    void SetUsid(uint16_t usid, uint16_t count = 1);

    /// @return This switch's first uSID.
    uint16_t GetUsid() const;

    /**
     * Add a route to a neighbour. The uSID stays in the address, for that neighbour to match.
     * @param usid The neighbour's uSID, not 0.
     * @param port The port that leads to it.
     * @throws MrcInputError if the uSID is in the table already, or the port does not exist.
     */
    void AddRoute(uint16_t usid, uint32_t port);

    /**
     * Add a uSID that names one of this switch's links, which SRv6 calls an adjacency SID, or uA.
     * When it follows the switch's own uSID, the switch removes both.
     * @param usid The link's uSID, not 0.
     * @param port The link's port.
     * @throws MrcInputError if the uSID is in the table already, or the port does not exist.
     */
    void AddAdjacency(uint16_t usid, uint32_t port);

    /// @internal The uSID that is routed to a port, or 0.
    uint16_t GetUsidBeyond(uint32_t port) const;

  private:
    /// Consecutive uSIDs that lead to consecutive ports.
    struct Run
    {
        uint16_t usid;
        uint16_t count;
        uint16_t port;
    };

    void Receive(mrc::Frame& frame, mrc::Picos now) override;
    mrc::PrefetchStep PrefetchArrival(const mrc::Frame& frame) const override;
    /// The run that holds a uSID, or null.
    const Run* FindRun(uint16_t usid) const;
    void CheckNewEntry(uint16_t usid, uint32_t port) const;

    uint16_t m_usid{0};
    uint16_t m_usidCount{0};
    boost::container::small_vector<Run, 4> m_runs;                ///< Sorted by uSID
    boost::container::flat_map<uint16_t, uint16_t> m_adjacencies; ///< Ports, by uSID
};

} // namespace ns3

#endif // SRV6_USID_SWITCH_H
