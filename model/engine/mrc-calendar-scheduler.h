// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_CALENDAR_SCHEDULER_H
#define MRC_CALENDAR_SCHEDULER_H

#include "ns3/assert.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-prefetch.h"
#include "ns3/scheduler.h"

#include <array>
#include <vector>

namespace ns3
{

/**
 * @ingroup mrc
 * A calendar queue: an event scheduler whose cost per event does not grow with the number of
 * pending events.
 *
 * The near future is a ring of unsorted buckets, each an interval of time. A bucket is sorted
 * ("opened") when its time comes. Events beyond the ring, and those that arrive for a bucket that
 * is already open, wait in heaps. The bucket width adapts to the density of events. Events run in
 * the same order as under any other ns-3 scheduler.
 *
 * Select it with `Simulator::SetScheduler(ObjectFactory("ns3::MrcCalendarScheduler"))`.
 */
class MrcCalendarScheduler : public Scheduler
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    /// @cond INTERNAL
    void Insert(const Event& event) override;
    bool IsEmpty() const override;
    Event PeekNext() const override;
    Event RemoveNext() override;
    void Remove(const Event& event) override;

    /// Insert, in a form that MrcSimulatorImpl can inline.
    void Put(EventImpl* impl, uint64_t time, uint32_t uid, uint32_t context)
    {
        const uint64_t bucket = time >> m_shift;
        Slot& slot = m_ring[bucket % RING];
        ++m_size;
        ++m_tally.inserts;
        if (IsInRing(bucket) && slot.room > 0)
        {
            Event& place = slot.newest->events[CHUNK - slot.room--];
            place = {impl, {time, uid, context}};
            mrc::PrefetchBytes(reinterpret_cast<char*>(&place) + 2 * mrc::CACHE_LINE);
            return;
        }
        PutSlowly(impl, time, uid, context);
    }

    /// IsEmpty, in a form that can be inlined.
    bool IsDrained() const
    {
        return m_size == 0;
    }

    /// RemoveNext, in a form that can be inlined. The result is valid until the next call of any
    /// method.
    const Event& Take()
    {
        NS_ASSERT(m_size > 0);
        const bool heartbeatIsDue = ++m_beat == 0;
        if (heartbeatIsDue || m_cursor == m_open.size() ||
            (!m_late.empty() && m_late.front() < m_open[m_cursor]))
        {
            return TakeSlowly();
        }
        --m_size;
        if (m_prefetching)
        {
            Prefetch();
        }
        return m_open[m_cursor++];
    }

    /// @endcond

  private:
    static constexpr uint64_t RING = 4096; ///< Buckets in the ring
    static constexpr uint32_t CHUNK = 85;  ///< Events in a chunk, which then fills 2 KiB

    /// Part of a bucket.
    struct Chunk
    {
        Chunk* older;
        std::array<Event, CHUNK> events;
    };

    /// A bucket of the ring: a chain of chunks, all full but the newest.
    struct Slot
    {
        Chunk* newest{nullptr};
        uint32_t room{0}; ///< The free places in that chunk
        uint32_t chunks{0};
    };

    /// What happened since the bucket width was last reviewed.
    struct Tally
    {
        uint64_t inserts{0};
        uint64_t late{0};   ///< Inserts into m_late, which narrower buckets would avoid
        uint64_t far{0};    ///< Inserts into m_far, which wider buckets would avoid
        uint64_t opened{0}; ///< Buckets opened
    };

    /// Whether a bucket comes after the open one, and within the ring.
    bool IsInRing(uint64_t bucket) const
    {
        return bucket - m_bucket - 1 < RING - 1; // An earlier bucket wraps round to a huge number
    }

    void DoDispose() override;
    [[gnu::noinline]] void PutSlowly(EventImpl* impl,
                                     uint64_t time,
                                     uint32_t uid,
                                     uint32_t context);
    const Event& TakeSlowly();
    /// Store an event in the ring or in one of the heaps.
    void Place(const Event& event);
    /// Whether the next event is in the late heap; opens the next bucket if need be.
    bool NextIsLate();
    void OpenNextBucket();
    bool RemoveFromRing(const Event& event);
    void AddToRing(const Event& event, uint64_t bucket);
    /// Call a function with each event of a slot, newest first.
    template <typename Visit>
    static void ForEachIn(const Slot& slot, Visit visit);
    /// Empty a bucket of the ring, and free its chunks.
    void Clear(uint64_t bucket);
    /// Move a bucket's events from the ring to the end of a vector, oldest first.
    void Drain(uint64_t bucket, std::vector<Event>& events);
    /// Move a bucket's events from the ring to m_open, in order.
    void SortIntoOpen(uint64_t bucket);
    /// Halve or double the bucket width, if the tally shows that this would be faster.
    void ReviewWidth();
    /// Change the bucket width, and move the events to their new buckets.
    void Rebucket(uint32_t shift);
    /// Move the prefetching on by one event, as one is taken from m_open.
    void Prefetch();
    /// Get the prefetching ahead of the first events of a bucket that has just been opened.
    void StartPrefetching();
    /// Stop it for good.
    void StopPrefetching();
    /// The time of the last event taken.
    uint64_t GetNow() const;

    std::vector<Event> m_open; ///< The current bucket, sorted
    std::size_t m_cursor{0};   ///< The next event in m_open
    std::vector<Event> m_late; ///< Heap of events for the current bucket or before it
    std::vector<Event> m_far;  ///< Heap of events beyond the ring
    uint64_t m_bucket{0};      ///< The current bucket's number: its time over the width
    uint32_t m_shift{10};      ///< log2 of the bucket width
    uint64_t m_size{0};

    Event m_taken{}; ///< The last event taken, unless that was from m_open
    Tally m_tally;
    uint16_t m_beat{0};        ///< Counts events; the heartbeat is called each time that it wraps
    bool m_mayPrefetch{false}; ///< From when many events are pending until the simulator's end
    bool m_prefetching{false}; ///< Whether the open bucket's events are prefetched
    std::size_t m_started{0};  ///< The events of m_open before this have had their first step
    std::array<mrc::PrefetchStep, 16> m_steps{}; ///< Their next steps, by index modulo its size
    Callback<void> m_heartbeat;
    mrc::Pool m_chunks;
    std::vector<uint32_t> m_bins;                 ///< The counts of SortIntoOpen
    std::array<uint64_t, RING / 64> m_occupied{}; ///< A bit for each slot that holds events
    std::array<Slot, RING> m_ring{};
};

} // namespace ns3

#endif // MRC_CALENDAR_SCHEDULER_H
