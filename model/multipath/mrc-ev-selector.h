// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_EV_SELECTOR_H
#define MRC_EV_SELECTOR_H

#include "ns3/mrc-ev-set.h"
#include "ns3/nstime.h"
#include "ns3/object.h"

#include <boost/container/small_vector.hpp>

namespace ns3
{

/**
 * @ingroup mrc
 * A load balancer: it chooses the path of each packet of an MrcQueuePair or a UetQueuePair.
 *
 * A path is named by an entropy value (EV), and the queue pair's EVs are an MrcEvSet. The NIC
 * decides a packet's plane, by which port is free, and the selector chooses among that plane's EVs.
 * It has only to avoid congestion: taking broken paths out of use, and bringing them back, is
 * MrcQueuePair's work. UetQueuePair does that only for whole planes, so there a selector should
 * also avoid the EVs that lose packets.
 *
 * To write one, derive a class, give it a TypeId with a constructor, and implement Fork() and
 * Select():
 *
 * @code
 * class RandomSelector : public MrcEvSelector
 * {
 *   public:
 *     static TypeId GetTypeId()
 *     {
 *         static TypeId tid = TypeId("ns3::RandomSelector")
 *                                 .SetParent<MrcEvSelector>()
 *                                 .AddConstructor<RandomSelector>();
 *         return tid;
 *     }
 *
 *     Ptr<MrcEvSelector> Fork() override
 *     {
 *         return CopyObject<RandomSelector>(this);
 *     }
 *
 *     uint32_t Select(MrcEvSet& evs, uint32_t plane) override
 *     {
 *         return evs.Draw(evs.GetSize(plane));
 *     }
 * };
 *
 * NS_OBJECT_ENSURE_REGISTERED(RandomSelector);
 * @endcode
 *
 * Then name it in the queue pair's EvSelector attribute, for example with the flag
 * `--ns3::MrcQueuePair::EvSelector=ns3::RandomSelector` in a program that holds the class, or pass
 * an instance to MultipathQueuePair::SetEvSelector.
 *
 * That instance is a prototype. Each queue pair forks it when its first Write is posted, and a
 * UetQueuePair again when it resumes after its IdleTimeout. There is no hook for starting: size any
 * tables in the first call of either hook, from MrcEvSet::GetPlanes().
 */
class MrcEvSelector : public Object
{
  public:
    /// What became of a packet.
    enum class Outcome
    {
        ARRIVED, ///< It arrived without an ECN mark
        MARKED,  ///< It arrived with an ECN mark
        /// A switch before the last one cut off its payload. Trims at the last switch are not
        /// reported, since no other path avoids that queue.
        TRIMMED,
        /// It was declared lost. MrcQueuePair reports this only if the path, and not a full queue,
        /// is the likely cause.
        LOST,
    };

    /// @return The object's TypeId.
    static TypeId GetTypeId();

    /**
     * Copy this prototype, attributes included, for one queue pair.
     * @return The copy, usually `CopyObject<YourClass>(this)`.
     */
    virtual Ptr<MrcEvSelector> Fork() = 0;

    /**
     * Choose the EV for a packet that is about to leave.
     *
     * Calls and data packets do not match one for one. Probes and other control packets ask too.
     * The queue pair may ask again if it distrusts the answer, and may send a retransmission on a
     * path that is known to work without asking.
     * @param evs The queue pair's EVs. The selector may change their SKIP state and their order.
     * @param plane The plane that the packet leaves on. It has at least one usable EV.
     * @return The index of an EV on that plane, taken modulo MrcEvSet::GetSize(). If that EV is not
     *     usable, the next usable one is taken.
     */
    virtual uint32_t Select(MrcEvSet& evs, uint32_t plane) = 0;

    /**
     * Called when the sender learns what became of a packet. By default this does nothing.
     *
     * A SACK (selective acknowledgment) covers several packets, and only the one that triggered it
     * is reported. Every marked packet triggers a SACK, so marks are reported more fully than
     * unmarked arrivals.
     * @param evs The queue pair's EVs. The selector may change their SKIP state and their order.
     * @param ev The EV that the packet was sent on, which may no longer be usable.
     * @param outcome What became of the packet.
     */
    virtual void OnOutcome(MrcEvSet& evs, MrcEv ev, Outcome outcome);

    /**
     * Called after OnOutcome() for a packet that arrived, if its round trip could be measured. By
     * default this does nothing.
     * @param evs The queue pair's EVs. The selector may change their SKIP state and their order.
     * @param ev The EV that the packet was sent on, which may no longer be usable.
     * @param roundTrip The time from sending the packet to receiving the SACK that it triggered.
     */
    virtual void OnRoundTrip(MrcEvSet& evs, MrcEv ev, Time roundTrip);
};

/**
 * @ingroup mrc
 * The default selector of MrcQueuePair. It uses each of a plane's EVs once in each round, and
 * passes over an EV for some rounds after an ECN mark or a trim.
 */
class MrcRotatingSelector : public MrcEvSelector, public mrc::Pooled
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcEvSelector> Fork() override;
    uint32_t Select(MrcEvSet& evs, uint32_t plane) override;
    void OnOutcome(MrcEvSet& evs, MrcEv ev, Outcome outcome) override;

  private:
    struct Cursor
    {
        uint16_t next{0};
        uint16_t rounds{0};
    };

    uint8_t m_markPasses{0};
    uint8_t m_trimPasses{0};
    bool m_moveOnMark{false};
    boost::container::small_vector<Cursor, 8> m_cursors;
};

} // namespace ns3

#endif // MRC_EV_SELECTOR_H
