// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_EV_SET_H
#define MRC_EV_SET_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-path-set.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-random.h"

#include <boost/container/small_vector.hpp>
#include <functional>

namespace ns3
{

/**
 * @ingroup mrc
 * The health of an entropy value (MRC 1.0 section 9.3.1).
 */
enum class MrcEvState : uint8_t
{
    GOOD,        ///< Nothing is known against it
    SKIP,        ///< Congested: the selector passes over it for a while
    ASSUMED_BAD, ///< Retired after a loss, until probes succeed
    DENIED,      ///< On the denylist of the NIC's controller
};

/**
 * Print a state by its name, such as "ASSUMED_BAD".
 * @param stream The stream to write to.
 * @param state The state.
 * @return The stream.
 */
std::ostream& operator<<(std::ostream& stream, MrcEvState state);

namespace mrc
{

/// Whether an EV in this state is retired or denied, and so carries no data.
constexpr bool
IsOutOfUse(MrcEvState state)
{
    return state == MrcEvState::ASSUMED_BAD || state == MrcEvState::DENIED;
}

} // namespace mrc

/**
 * @ingroup mrc
 * An entropy value (EV): one of a queue pair's paths to its peer.
 */
struct MrcEv
{
    uint16_t plane{0}; ///< The NIC port that it leaves by
    uint16_t index{0}; ///< Its place among the queue pair's EVs on that plane
};

namespace mrc
{

constexpr bool
IsSameEv(MrcEv a, MrcEv b)
{
    return a.plane == b.plane && a.index == b.index;
}

} // namespace mrc

/**
 * @ingroup mrc
 * Which of the fabric's paths a queue pair uses (MRC 1.0 section 9.4).
 *
 * Paths are numbered from 0 on each plane. On a two-tier Clos the number is that of the uplink from
 * the first switch. Either list the paths (the specification's EXPLICIT mode), or give a range to
 * draw them from (GENERATED mode). The default range is every path (AUTO mode).
 */
struct MrcEvProfile
{
    /// A path of the fabric.
    struct Path
    {
        uint32_t plane; ///< The NIC port
        uint32_t path;  ///< The number on that plane
    };

    /// Use exactly these paths, with each plane's active ones before its backups. If this is empty,
    /// paths are drawn from #minPath to #maxPath.
    std::vector<Path> paths;
    uint32_t minPath{0};          ///< The lowest path number to draw
    uint32_t maxPath{UINT32_MAX}; ///< The highest path number to draw
    uint32_t active{256};         ///< EVs in use at once, split evenly over the planes
    uint32_t backups{256};        ///< Spare EVs, also split evenly over the planes
    /// The share of a plane's active EVs that must stay healthy. At that floor, a loss retires an
    /// EV only after probes have confirmed that it is broken.
    double minActive{0.5};
};

/**
 * @ingroup mrc
 * A queue pair's entropy values (EVs) and their health, as an MrcEvSelector sees them.
 *
 * Each plane has its EVs in a fixed pseudo-random order. The first healthy ones are active, and the
 * rest are backups. So a backup of the same plane becomes active when an EV is retired, and is a
 * backup again when that EV returns.
 */
class MrcEvSet
{
  public:
    /// @return The number of planes, which is the number of the NIC's ports.
    uint32_t GetPlanes() const
    {
        return static_cast<uint32_t>(m_planes.size());
    }

    /**
     * The range of indices that a selector chooses from. It changes as EVs are retired and return.
     * @param plane A plane, below GetPlanes().
     * @return One more than the index of the plane's last active EV. Some below it may be unusable.
     */
    uint32_t GetSize(uint32_t plane) const
    {
        return m_planes[plane].limit;
    }

    /**
     * @param ev An EV.
     * @return Its health.
     */
    MrcEvState GetState(MrcEv ev) const
    {
        const uint8_t health = HealthOf(ev);
        if (health == 0)
        {
            return MrcEvState::GOOD;
        }
        if ((health & DENIED) != 0)
        {
            return MrcEvState::DENIED;
        }
        return (health & BAD) != 0 ? MrcEvState::ASSUMED_BAD : MrcEvState::SKIP;
    }

    /**
     * @param ev An EV.
     * @return Whether packets may take it: it is active, and GOOD or SKIP.
     */
    bool IsUsable(MrcEv ev) const
    {
        return ev.index < GetSize(ev.plane) && (HealthOf(ev) & (BAD | DENIED)) == 0;
    }

    /**
     * @param ev An EV.
     * @return The number of its path among the fabric's paths on that plane; see MrcEvProfile.
     */
    uint32_t GetPath(MrcEv ev) const;

    /**
     * Put a usable EV in the SKIP state. That is only a note for the selector itself, which should
     * pass over such an EV and call PassOver() when it does.
     * @param ev The EV.
     * @param passes What to add to its count of passes, which stops at 63.
     */
    void Skip(MrcEv ev, uint32_t passes);

    /**
     * @param ev An EV.
     * @return How many more times it is to be passed over.
     */
    uint32_t GetPasses(MrcEv ev) const
    {
        return HealthOf(ev) & PASSES;
    }

    /**
     * Take one off the count of passes of an EV in the SKIP state. At 0 it is GOOD again.
     * @param ev The EV. In any other state it is left alone.
     */
    void PassOver(MrcEv ev);

    /**
     * Give an active EV the path of the first healthy backup, and make its old path the last
     * backup. Without a healthy backup, nothing changes.
     * @param ev The EV.
     */
    void Demote(MrcEv ev);

    /// @return When Demote() last changed a path, in picoseconds, or -1 if it never has. The EV of
    /// a packet that was sent before then may now stand for another path.
    mrc::Picos GetLastMove() const
    {
        return m_lastMove;
    }

    /**
     * Draw a random number from the queue pair's own stream, so that runs can be repeated.
     * @param bound The number of possible values.
     * @return A number from 0 to @p bound - 1.
     */
    uint32_t Draw(uint32_t bound)
    {
        return m_random.Below(bound);
    }

    /// @cond INTERNAL
    using Observer = std::function<void(MrcEv, MrcEvState from, MrcEvState to)>;

    MrcEvSet(const mrc::PathSet& paths,
             uint32_t planes,
             const MrcEvProfile& profile,
             uint64_t seed,
             Observer observer);

    /// Prefetch the members that choosing an EV reads.
    void Prefetch() const
    {
        mrc::PrefetchMembers(m_health, m_planes);
    }

    /// Prefetch what those point to.
    void PrefetchTables() const
    {
        if (m_planes.size() > 1)
        {
            mrc::PrefetchBytes(m_planes.data(), 8 * sizeof(Plane));
        }
        if (!m_health.empty())
        {
            mrc::PrefetchBytes(m_health.data());
        }
    }

    /// Turn a selector's choice into a usable EV. The plane must have one.
    MrcEv Resolve(uint32_t plane, uint32_t index) const
    {
        const uint32_t size = GetSize(plane);
        NS_ASSERT_MSG(size > 0, "plane " << plane << " has no usable EV");
        MrcEv ev{static_cast<uint16_t>(plane),
                 static_cast<uint16_t>(index < size ? index : index % size)};
        while (!IsUsable(ev))
        {
            ++ev.index; // The last index in use is always usable
        }
        return ev;
    }

    /// The first plane in a mask, which must not be empty, searching round from a given one.
    uint32_t FindPlane(uint32_t planes, uint32_t from) const;

    /// The mask of the planes that have a usable EV.
    uint32_t GetPlanesInUse() const;

    /// The number of a plane's EVs, backups included.
    uint32_t GetCount(uint32_t plane) const
    {
        return m_planes[plane].count;
    }

    /// Whether a plane has more healthy EVs than MrcEvProfile::minActive asks for.
    bool IsAboveFloor(uint32_t plane) const;
    bool IsBelowFloor(uint32_t plane) const;
    void SetBad(MrcEv ev, bool bad);
    void SetDenied(MrcEv ev, bool denied);
    bool IsBad(MrcEv ev) const;
    /// The EV that has this path. If there is none, its index is GetCount(plane).
    MrcEv Find(uint32_t plane, uint32_t path) const;
    /// @endcond

  private:
    /// An EV's health is one byte: these two flags, and its count of passes. 0 is GOOD.
    static constexpr uint8_t BAD = 0x80;
    static constexpr uint8_t DENIED = 0x40;
    static constexpr uint8_t PASSES = 0x3F;

    /// EV i has the path first + (offset + i * stride) % range, unless m_listed says otherwise.
    struct Plane
    {
        uint16_t first;
        uint16_t range;
        uint16_t offset;
        uint16_t stride;
        uint16_t count;   ///< Its EVs, backups included
        uint16_t wanted;  ///< How many should be active
        uint16_t limit;   ///< One more than the index of the last active EV
        uint16_t healthy; ///< Those that are neither retired nor denied
    };

    std::size_t SlotOf(MrcEv ev) const
    {
        return ev.index * m_planes.size() + ev.plane;
    }

    uint8_t HealthOf(MrcEv ev) const
    {
        return SlotOf(ev) < m_health.size() ? m_health[SlotOf(ev)] : 0;
    }

    void SetHealth(MrcEv ev, uint8_t health);
    void SetPath(MrcEv ev, uint32_t path);
    uint32_t GetFloor(uint32_t plane) const;

    mrc::PooledVector<uint8_t> m_health; ///< By SlotOf. EVs beyond its end are GOOD
    std::vector<uint16_t> m_listed; ///< By SlotOf: the path + 1, or 0 where Plane's formula holds
    boost::container::small_vector<Plane, 1, mrc::PooledAllocator<Plane>> m_planes;
    mrc::Random m_random;
    double m_minActive;
    mrc::Picos m_lastMove{-1};
    Observer m_observer;
};

} // namespace ns3

#endif // MRC_EV_SET_H
