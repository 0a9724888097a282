// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-calendar-scheduler.h"

#include "ns3/assert.h"
#include "ns3/mrc-prefetch.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(MrcCalendarScheduler);

namespace
{

using Events = std::vector<Scheduler::Event>;

/// This many events run between two steps of one event's prefetching, which gives the loads time
/// to complete.
constexpr std::size_t EVENTS_PER_STEP = 2;
/// An event's prefetching is cut off after this many steps.
constexpr std::size_t MOST_STEPS = 7;
/// So its first step comes this many events before it runs.
constexpr std::size_t STARTED_AHEAD = MOST_STEPS * EVENTS_PER_STEP;
/// The event itself is prefetched this many events before that step.
constexpr std::size_t FETCHED_AHEAD = 6;
/// With fewer events pending, all that they touch fits in the cache, and prefetching only costs.
constexpr uint64_t PREFETCH_FROM = 4096;
/// log2 of the widest bucket.
constexpr uint32_t MAX_SHIFT = 40;

void
PushHeap(Events& heap, const Scheduler::Event& event)
{
    heap.push_back(event);
    std::push_heap(heap.begin(), heap.end(), std::greater<>());
}

Scheduler::Event
PopHeap(Events& heap)
{
    std::pop_heap(heap.begin(), heap.end(), std::greater<>());
    const Scheduler::Event event = heap.back();
    heap.pop_back();
    return event;
}

bool
EraseFromHeap(Events& heap, const Scheduler::Event& event)
{
    const auto found = std::find(heap.begin(), heap.end(), event);
    if (found == heap.end())
    {
        return false;
    }
    heap.erase(found);
    std::make_heap(heap.begin(), heap.end(), std::greater<>());
    return true;
}

/// Insertion sort, which gives way to std::sort if the events prove far from sorted.
void
SortNearlySorted(Events& events)
{
    auto budget = static_cast<int64_t>(8 * events.size());
    for (std::size_t i = 1; i < events.size(); ++i)
    {
        if (!(events[i] < events[i - 1]))
        {
            continue;
        }
        const Scheduler::Event event = events[i];
        std::size_t hole = i;
        for (; hole > 0 && event < events[hole - 1]; --hole, --budget)
        {
            events[hole] = events[hole - 1];
        }
        events[hole] = event;
        if (budget < 0)
        {
            std::sort(events.begin(), events.end());
            return;
        }
    }
}

} // namespace

TypeId
MrcCalendarScheduler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::MrcCalendarScheduler")
            .SetParent<Scheduler>()
            .SetGroupName("Mrc")
            .AddConstructor<MrcCalendarScheduler>()
            .AddAttribute("Heartbeat",
                          "A function to call once in every 65,536 events, for example to show "
                          "progress. It may stop the simulator, but must not schedule events.",
                          CallbackValue(),
                          MakeCallbackAccessor(&MrcCalendarScheduler::m_heartbeat),
                          MakeCallbackChecker());
    return tid;
}

void
MrcCalendarScheduler::DoDispose()
{
    // A scheduler that has been replaced lives on until StopPrefetching is called.
    for (uint64_t bucket = 0; bucket < RING; ++bucket)
    {
        Clear(bucket);
    }
    m_open = Events();
    m_late = Events();
    m_far = Events();
    Scheduler::DoDispose();
}

void
MrcCalendarScheduler::Insert(const Event& event)
{
    Put(event.impl, event.key.m_ts, event.key.m_uid, event.key.m_context);
}

void
MrcCalendarScheduler::PutSlowly(EventImpl* impl, uint64_t time, uint32_t uid, uint32_t context)
{
    if (m_size >= PREFETCH_FROM && !std::exchange(m_mayPrefetch, true))
    {
        // Prefetching follows pointers from events into devices, so it must stop before the
        // simulator destroys those and then empties its scheduler.
        Simulator::ScheduleDestroy(&MrcCalendarScheduler::StopPrefetching,
                                   Ptr<MrcCalendarScheduler>(this));
    }
    Place({impl, {time, uid, context}});
    if (m_tally.inserts > 4096 + 2 * m_size)
    {
        ReviewWidth();
    }
}

void
MrcCalendarScheduler::Place(const Event& event)
{
    const uint64_t bucket = event.key.m_ts >> m_shift;
    if (bucket <= m_bucket)
    {
        if (event.key.m_ts != GetNow()) // An event for this very instant is late at any width
        {
            ++m_tally.late;
        }
        PushHeap(m_late, event);
        return;
    }
    if (!IsInRing(bucket))
    {
        ++m_tally.far;
        PushHeap(m_far, event);
        return;
    }
    AddToRing(event, bucket);
}

void
MrcCalendarScheduler::AddToRing(const Event& event, uint64_t bucket)
{
    Slot& slot = m_ring[bucket % RING];
    if (slot.room == 0)
    {
        auto* chunk = new (m_chunks.Allocate(sizeof(Chunk))) Chunk;
        mrc::PrefetchBytes(chunk, 3 * mrc::CACHE_LINE);
        chunk->older = slot.newest;
        slot = {chunk, CHUNK, slot.chunks + 1};
        m_occupied[bucket % RING / 64] |= uint64_t{1} << (bucket % 64);
    }
    slot.newest->events[CHUNK - slot.room--] = event;
}

template <typename Visit>
void
MrcCalendarScheduler::ForEachIn(const Slot& slot, Visit visit)
{
    uint32_t count = CHUNK - slot.room;
    for (const Chunk* chunk = slot.newest; chunk; chunk = chunk->older, count = CHUNK)
    {
        // Prefetch the next chunk while this one is visited.
        const Chunk* next = chunk->older ? chunk->older : chunk;
        for (uint32_t i = count; i-- > 0;)
        {
            mrc::PrefetchBytes(&next->events[i]);
            visit(chunk->events[i]);
        }
    }
}

void
MrcCalendarScheduler::Clear(uint64_t bucket)
{
    for (Chunk* chunk = std::exchange(m_ring[bucket % RING], {}).newest; chunk;)
    {
        m_chunks.Free(std::exchange(chunk, chunk->older), sizeof(Chunk));
    }
    m_occupied[bucket % RING / 64] &= ~(uint64_t{1} << (bucket % 64));
}

void
MrcCalendarScheduler::Drain(uint64_t bucket, Events& events)
{
    const auto first = static_cast<std::ptrdiff_t>(events.size());
    ForEachIn(m_ring[bucket % RING], [&](const Event& event) { events.push_back(event); });
    std::reverse(events.begin() + first, events.end());
    Clear(bucket);
}

bool
MrcCalendarScheduler::IsEmpty() const
{
    return IsDrained();
}

bool
MrcCalendarScheduler::NextIsLate()
{
    NS_ASSERT(m_size > 0);
    if (!m_late.empty())
    {
        return m_cursor == m_open.size() || m_late.front() < m_open[m_cursor];
    }
    while (m_cursor == m_open.size())
    {
        OpenNextBucket();
    }
    return false;
}

Scheduler::Event
MrcCalendarScheduler::PeekNext() const
{
    // Opening a bucket changes how the events are stored, not which ones there are.
    return const_cast<MrcCalendarScheduler*>(this)->NextIsLate() ? m_late.front()
                                                                 : m_open[m_cursor];
}

Scheduler::Event
MrcCalendarScheduler::RemoveNext()
{
    return Take();
}

const Scheduler::Event&
MrcCalendarScheduler::TakeSlowly()
{
    if (m_beat == 0 && !m_heartbeat.IsNull())
    {
        m_heartbeat();
    }
    const bool late = NextIsLate();
    --m_size;
    if (late)
    {
        m_taken = PopHeap(m_late);
        return m_taken;
    }
    if (m_prefetching)
    {
        Prefetch();
    }
    return m_open[m_cursor++];
}

uint64_t
MrcCalendarScheduler::GetNow() const
{
    return std::max(m_taken.key.m_ts, m_cursor > 0 ? m_open[m_cursor - 1].key.m_ts : 0);
}

void
MrcCalendarScheduler::Remove(const Event& event)
{
    --m_size;
    const auto open = std::lower_bound(m_open.begin() + static_cast<std::ptrdiff_t>(m_cursor),
                                       m_open.end(),
                                       event);
    if (open != m_open.end() && *open == event)
    {
        m_open.erase(open);
        m_prefetching = false; // Not started again here, since the devices may be gone by now
        return;
    }
    [[maybe_unused]] const bool found =
        RemoveFromRing(event) || EraseFromHeap(m_late, event) || EraseFromHeap(m_far, event);
    NS_ASSERT_MSG(found, "the event to remove is not scheduled");
}

bool
MrcCalendarScheduler::RemoveFromRing(const Event& event)
{
    const uint64_t bucket = event.key.m_ts >> m_shift;
    if (!IsInRing(bucket))
    {
        return false;
    }
    Events events;
    Drain(bucket, events);
    const auto end = std::remove(events.begin(), events.end(), event);
    std::for_each(events.begin(), end, [&](const Event& other) { AddToRing(other, bucket); });
    return end != events.end();
}

void
MrcCalendarScheduler::OpenNextBucket()
{
    NS_ASSERT(m_cursor == m_open.size() && m_late.empty());
    uint64_t next = m_far.empty() ? UINT64_MAX : m_far.front().key.m_ts >> m_shift;
    for (uint64_t bucket = m_bucket + 1; bucket < m_bucket + RING && bucket < next;
         bucket = (bucket | 63) + 1)
    {
        if (const uint64_t bits = m_occupied[bucket % RING / 64] >> (bucket % 64))
        {
            next = std::min(next, bucket + __builtin_ctzll(bits));
        }
    }
    m_taken.key.m_ts = GetNow();
    m_bucket = next;
    while (!m_far.empty() && m_far.front().key.m_ts >> m_shift == next)
    {
        AddToRing(PopHeap(m_far), next);
    }
    SortIntoOpen(next);
    NS_ASSERT(m_open.front().key.m_ts >> m_shift == next &&
              m_open.back().key.m_ts >> m_shift == next);
    m_cursor = 0;
    ++m_tally.opened;
    StartPrefetching();
}

void
MrcCalendarScheduler::StartPrefetching()
{
    NS_ASSERT(m_cursor == 0);
    m_prefetching = m_mayPrefetch && m_size >= PREFETCH_FROM && m_open.size() >= FETCHED_AHEAD;
    if (!m_prefetching)
    {
        return;
    }
    for (std::size_t i = 0; i < FETCHED_AHEAD; ++i)
    {
        mrc::PrefetchBytes(m_open[i].impl);
    }
    m_steps = {};
    m_started = 0;
    while (m_started < STARTED_AHEAD)
    {
        Prefetch();
    }
}

void
MrcCalendarScheduler::StopPrefetching()
{
    m_mayPrefetch = m_prefetching = false;
}

void
MrcCalendarScheduler::Prefetch()
{
    constexpr std::size_t KEPT = std::tuple_size_v<decltype(m_steps)>;
    static_assert(STARTED_AHEAD <= KEPT && (KEPT & (KEPT - 1)) == 0);
    if (mrc::PrefetchStep::s_mayDangle)
    {
        mrc::PrefetchStep::s_mayDangle = false;
        m_steps = {};
    }
    const std::size_t next = m_started++;
    if (next + FETCHED_AHEAD < m_open.size())
    {
        mrc::PrefetchBytes(m_open[next + FETCHED_AHEAD].impl);
    }
    // Unrolled, each branch is for one stage, and so easier to predict.
#pragma GCC unroll 8
    for (std::size_t taken = 1; taken < MOST_STEPS; ++taken)
    {
        mrc::PrefetchStep& step = m_steps[(next - taken * EVENTS_PER_STEP) % KEPT];
        if (step.take)
        {
            step = step.take(step.object);
        }
    }
    const mrc::PrefetchingEvent* event =
        next < m_open.size() ? mrc::PrefetchingEvent::From(m_open[next].impl) : nullptr;
    m_steps[next % KEPT] = event ? event->Prefetch() : mrc::PrefetchStep();
}

void
MrcCalendarScheduler::SortIntoOpen(uint64_t bucket)
{
    const Slot& slot = m_ring[bucket % RING];
    const std::size_t size = std::size_t{CHUNK} * slot.chunks - slot.room;
    NS_ASSERT_MSG(size > 0, "events are counted that the calendar does not hold");
    if (size < 8)
    {
        m_open.clear();
        Drain(bucket, m_open);
    }
    else
    {
        // A stable counting sort on the leading bits of the time leaves little to do.
        const uint32_t bits = std::min<uint32_t>(m_shift, 64 - __builtin_clzll(size));
        const auto binOf = [drop = m_shift - bits, mask = (uint64_t{1} << bits) - 1](
                               const Event& event) { return (event.key.m_ts >> drop) & mask; };
        m_bins.clear();
        m_bins.resize(std::size_t{1} << bits); // This compiles to a memset; assign does not
        ForEachIn(slot, [&](const Event& event) { ++m_bins[binOf(event)]; });
        std::partial_sum(m_bins.begin(), m_bins.end(), m_bins.begin());
        m_open.resize(size);
        ForEachIn(slot, [&](const Event& event) { m_open[--m_bins[binOf(event)]] = event; });
        Clear(bucket);
    }
    SortNearlySorted(m_open);
}

void
MrcCalendarScheduler::ReviewWidth()
{
    const Tally tally = std::exchange(m_tally, {});
    const uint64_t perBucket = tally.inserts / (tally.opened + 1);
    const bool manyLate = tally.late * 12 > tally.inserts;
    const bool fewLate = tally.late * 32 < tally.inserts;
    const bool manyFar = tally.far * 12 > tally.inserts;
    const bool fewFar = tally.far * 64 < tally.inserts;
    const bool mostlyLate = manyLate && tally.late > tally.far;
    const bool crowded = perBucket > 4096 && fewFar && m_shift > 10;
    const bool sparse = perBucket < 128;
    if (m_shift > 0 && (mostlyLate || crowded))
    {
        Rebucket(m_shift - 1);
    }
    else if (m_shift < MAX_SHIFT && fewLate && (manyFar || sparse))
    {
        Rebucket(m_shift + 1);
    }
}

void
MrcCalendarScheduler::Rebucket(uint32_t shift)
{
    m_taken.key.m_ts = GetNow();
    Events events(m_open.begin() + static_cast<std::ptrdiff_t>(m_cursor), m_open.end());
    events.insert(events.end(), m_late.begin(), m_late.end());
    m_open.clear();
    m_late.clear();
    m_cursor = 0;
    m_prefetching = false;
    for (uint64_t bucket = 0; bucket < RING; ++bucket)
    {
        Drain(bucket, events);
    }
    m_shift = shift;
    m_bucket = m_taken.key.m_ts >> shift;
    while (!m_far.empty() && m_far.front().key.m_ts >> shift <= m_bucket)
    {
        events.push_back(PopHeap(m_far));
    }
    for (const Event& event : events)
    {
        Place(event);
    }
    m_tally = {};
}

} // namespace ns3
