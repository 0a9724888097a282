// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_EXCHANGE_PLANNER_H
#define MRC_EXCHANGE_PLANNER_H

#include "ns3/mrc-link-map.h"
#include "ns3/mrc-transfers.h"

#include <boost/container/small_vector.hpp>

namespace ns3::mrc
{

/// The fabric that joins two hosts, their numbers in it, and what its transport puts on the wire.
struct Passage
{
    const Fabric* fabric;
    uint32_t source;
    uint32_t destination;
    WireCost cost;
};

/// The random generators of a queue pair's two NICs, as they were just before it was made.
/// Made again from them, it takes the same paths.
struct PathSeed
{
    uint32_t source;
    uint32_t destination;
    Random near;
    Random far;
};

/// What an exchange asks of the network, with the faults and routes as they are now.
struct ExchangePlan : Demand
{
    Picos arrival{0};       ///< From the end of its work until it has arrived
    Picos completion{0};    ///< And until the sender knows that
    Picos roundTrip{0};     ///< The longest of its legs', when idle
    double builtSeconds{0}; ///< About how long its slowest leg would take alone and without faults
    /// The same for exchanges of one kind and size, whichever their hosts.
    uint64_t shape{0};
    uint64_t identity{0}; ///< The same for exchanges of one kind between the same hosts
    Impairment impairment;
    std::vector<FlowId> cutFlows;       ///< Those that have no path
    std::optional<FlowId> impairedFlow; ///< The first that meets a fault
    double bytes{0};                    ///< The payload that crosses the network
    double packets{0};                  ///< That carry it
    double messages{0};                 ///< Copies included
};

/// ExchangePlan::shape, by ExchangePlan::identity.
using Shapes = std::unordered_map<uint64_t, uint64_t>;

/// Works out the loads and latencies of exchanges on a run's fabrics.
class ExchangePlanner
{
  public:
    struct Network
    {
        /// The scale-out fabric and then any supernodes, each with whether all its traffic sprays.
        std::vector<std::pair<const Fabric*, bool>> fabrics;
        std::function<Passage(uint32_t, uint32_t)> findPassage;
        Transfers::Connector connector;
    };

    ExchangePlanner(Network network, const Transfers& transfers, SharedLinks& links);

    /// Give a flow's connection the paths for a message of this size.
    void Open(FlowId flow, uint64_t bytes);

    /// The plan of an exchange whose flows are open.
    /// @param shapes If it is among these, it takes that shape whatever its size.
    std::shared_ptr<const ExchangePlan> Plan(const Exchange& exchange, const Shapes& shapes);

    /// The seeds of an exchange's queue pairs.
    std::vector<PathSeed> ListSeeds(const Exchange& exchange) const;

    std::deque<LinkMap>& GetMaps()
    {
        return m_maps;
    }

    const LinkMap& GetMap(const Fabric& fabric) const
    {
        return *m_mapOf.at(&fabric);
    }

    /// Where a link is. A rank's local link, and a supernode's, count as a host's.
    LinkMap::Place GetPlace(uint32_t link) const;
    /// It has no port if it is a rank's local link or a limit.
    LinkMap::Trouble Describe(uint32_t link) const;
    /// The time that a plan's work would take alone and without faults, if only the hosts' own
    /// links and limits held it back.
    Picos GetUsualTime(const ExchangePlan& plan) const;

  private:
    struct Stripe
    {
        FixedPath out;
        FixedPath back;
        PathSeed seed;
    };

    /// What one leg takes.
    struct LegCost
    {
        std::size_t firstLoad; ///< In m_legLoads
        Picos oneWay{0};       ///< Beyond the time that its bits take at its rate
        Picos roundTrip{0};    ///< The same, until the reply
        double seconds{0};     ///< Those of its busiest link, with its stage's other legs
    };

    /// The map that has a link, or null.
    const LinkMap* FindMap(uint32_t link) const;
    void AddCopy(const Exchange& exchange, const Outline::Leg& leg, ExchangePlan& plan);
    void AddNetworkLeg(const Exchange& exchange, std::size_t index, ExchangePlan& plan);
    void AddNicLimits(const Passage& passage, double bytes, double messages);
    /// Add the load of an in-network collective on the aggregation slots of its supernode.
    void AddSlots(const Exchange& exchange, const Passage& passage, double bits);
    /// Add the loads of a connection on m_course.
    void AddCourse(double upwardBits, double downwardBits, FlowId flow, ExchangePlan& plan);
    /// Add up by link the loads of some legs, and set each one's LegCost::seconds.
    std::vector<Demand::Load> SumLoads(const std::vector<uint32_t>& legs);
    /// Set the plan's least time and latencies, from how the exchange's messages wait.
    void AddWaiting(const Exchange& exchange, ExchangePlan& plan);
    void AddStages(const Exchange& exchange, ExchangePlan& plan);
    /// The same for a library. It is in mrc-exchange-planner-library.cc.
    void AddLibraryWaiting(const Exchange& exchange, ExchangePlan& plan);

    Network m_network;
    const Transfers& m_transfers;
    SharedLinks& m_links;
    std::deque<LinkMap> m_maps;
    std::unordered_map<const Fabric*, LinkMap*> m_mapOf;
    std::unordered_map<uint64_t, uint32_t> m_localLinks;                ///< By GPU
    std::unordered_map<const Fabric*, uint32_t> m_slotLinks;            ///< By supernode
    std::map<std::pair<const RdmaNic*, uint32_t>, uint32_t> m_nicLinks; ///< By NIC and limit
    std::deque<boost::container::small_vector<Stripe, 1>> m_stripes;    ///< By connection
    // Kept between calls of Plan for their memory
    LinkMap::Course m_course;
    std::vector<Demand::Load> m_legLoads;
    std::vector<LegCost> m_legCosts; ///< With one more at the end
    std::vector<double> m_bitsByLink;
};

} // namespace ns3::mrc

#endif // MRC_EXCHANGE_PLANNER_H
