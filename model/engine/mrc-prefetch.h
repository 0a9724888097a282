// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_PREFETCH_H
#define MRC_PREFETCH_H

#include "ns3/event-impl.h"

#include <cstddef>
#include <functional>
#include <typeinfo>

namespace ns3::mrc
{

constexpr std::size_t CACHE_LINE = 64;

/// Ask the processor to start loading the cache lines that hold some bytes, at least one.
inline void
PrefetchBytes(const void* address, std::size_t bytes = 1)
{
    const auto* first = static_cast<const char*>(address);
#pragma GCC unroll 16
    for (std::size_t offset = 0; offset + 1 < bytes; offset += CACHE_LINE)
    {
        __builtin_prefetch(first + offset);
    }
    __builtin_prefetch(first + bytes - 1);
    // Without this, GCC finds that a function which only prefetches does nothing, and drops its
    // calls.
    asm volatile("");
}

/// Prefetch two members of one object, and all that lies between them. It reads nothing.
template <typename First, typename Last>
void
PrefetchMembers(const First& first, const Last& last)
{
    const auto* begin = reinterpret_cast<const char*>(&first);
    PrefetchBytes(begin, reinterpret_cast<const char*>(&last + 1) - begin);
}

/**
 * One step in prefetching the memory that an event will read.
 *
 * In a large fabric nearly every pointer that an event follows is a cache miss. The calendar
 * scheduler knows which events come next, and takes one step for each of them in turn, running
 * earlier events between the steps. A step reads what the one before has prefetched, prefetches
 * what that points to, and returns the next step. An empty step ends the chain.
 *
 * The time that this takes grows with the cache lines loaded. So a class keeps together the members
 * that each packet touches, and prefetches only those.
 *
 * Prefetching affects only speed. A step must change no state, and must allow for the state having
 * changed since the step before. Its object must be the event itself, or one whose end sets
 * s_mayDangle, as that of a PrefetchTarget does.
 */
struct PrefetchStep
{
    /// Set when memory is freed that a step may point to. The scheduler then drops its steps.
    static bool s_mayDangle;

    PrefetchStep (*take)(const void* object){nullptr};
    const void* object{nullptr};
};

/// The step that calls a function, or a method, of an object with these arguments.
template <auto FUNCTION, auto... ARGUMENTS, typename T>
PrefetchStep
Then(const T* object)
{
    const auto take = [](const void* same) {
        return std::invoke(FUNCTION, *static_cast<const T*>(same), ARGUMENTS...);
    };
    return {take, object};
}

/// An event that can prefetch the memory that it will read, while it waits for its turn.
class PrefetchingEvent : public EventImpl
{
  public:
    /// The first PrefetchStep, once the event's own first cache line is loaded.
    virtual PrefetchStep Prefetch() const = 0;

    /// Run the event. It is a faster Invoke that ignores Cancel, which is never used on these
    /// events.
    void Fire()
    {
        Notify();
    }

    /// Make From recognise a subclass. There is room for two: frames and ports. @return True.
    static bool Register(const std::type_info& type);

    /// Downcast an event of a registered type; null for any other. Much cheaper than dynamic_cast.
    static PrefetchingEvent* From(EventImpl* event)
    {
        const std::type_info* type = event ? &typeid(*event) : &typeid(void);
        return type == s_types[0] || type == s_types[1] ? static_cast<PrefetchingEvent*>(event)
                                                        : nullptr;
    }

  private:
    static const std::type_info* s_types[2];
};

} // namespace ns3::mrc

#endif // MRC_PREFETCH_H
