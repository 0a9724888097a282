// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_SPRAY_SELECTORS_H
#define MRC_SPRAY_SELECTORS_H

#include "ns3/mrc-ev-selector.h"
#include "ns3/mrc-sequence.h"
#include "ns3/nstime.h"

#include <boost/container/small_vector.hpp>

namespace ns3
{

/**
 * @ingroup mrc
 * Oblivious spraying: it uses each of a plane's EVs once in each round, from a random start, and
 * ignores what becomes of the packets.
 */
class MrcObliviousSelector : public MrcEvSelector
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcEvSelector> Fork() override;
    uint32_t Select(MrcEvSet& evs, uint32_t plane) override;

  private:
    struct Round
    {
        uint16_t next{0};
        uint16_t left{0};
    };

    boost::container::small_vector<Round, 8> m_rounds;
};

/**
 * @ingroup mrc
 * Ultra Ethernet's bitmap selector: oblivious spraying that passes over EVs with a penalty.
 *
 * A mark, a trim and a loss each add to an EV's penalty. Each packet takes one unit off the penalty
 * of the first EV that it passes over, so penalties last longer when many EVs have one.
 */
class MrcBitmapSelector : public MrcObliviousSelector
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcEvSelector> Fork() override;
    uint32_t Select(MrcEvSet& evs, uint32_t plane) override;
    void OnOutcome(MrcEvSet& evs, MrcEv ev, Outcome outcome) override;

  private:
    uint8_t m_markPenalty{0};
    uint8_t m_trimPenalty{0};
    uint8_t m_maxPenalty{0};
};

/**
 * @ingroup mrc
 * Recycled entropy packet spraying (REPS). The EV of a packet that arrived unmarked is cached and
 * used once more. When the cache has no such EV, a random one is used.
 *
 * A loss freezes the plane for a while: no random EV is tried, and the cached ones are reused.
 */
class MrcRepsSelector : public MrcEvSelector
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcEvSelector> Fork() override;
    uint32_t Select(MrcEvSet& evs, uint32_t plane) override;
    void OnOutcome(MrcEvSet& evs, MrcEv ev, Outcome outcome) override;

  private:
    struct Cache
    {
        mrc::Window<uint16_t> evs;
        mrc::Seq fresh{0};         ///< The oldest cached EV that has not been reused
        mrc::Picos frozenUntil{0}; ///< When the freeze ends; 0 if there has been none
    };

    uint32_t m_cacheSize{0};
    Time m_freezeTime;
    std::vector<Cache> m_caches;
};

/**
 * @ingroup mrc
 * The default selector of UetQueuePair. It reuses the EVs of packets that arrived unmarked, as
 * MrcRepsSelector does. When it has none, it chooses as MrcBitmapSelector does.
 */
class MrcMixedSelector : public MrcBitmapSelector
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcEvSelector> Fork() override;
    uint32_t Select(MrcEvSet& evs, uint32_t plane) override;
    void OnOutcome(MrcEvSet& evs, MrcEv ev, Outcome outcome) override;

  private:
    std::vector<mrc::Window<uint16_t>> m_recycled;
};

} // namespace ns3

#endif // MRC_SPRAY_SELECTORS_H
