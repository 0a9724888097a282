// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_CLOCK_H
#define MRC_CLOCK_H

#include "ns3/event-impl.h"
#include "ns3/nstime.h"
#include "ns3/simulator.h"

#include <cstdint>
#include <limits>

namespace ns3
{
class MrcSimulatorImpl;
}

namespace ns3::mrc
{

/// The model's own time: picoseconds, whatever the simulator's resolution.
using Picos = int64_t;

constexpr Picos NANOSECOND = 1'000;
constexpr Picos MICROSECOND = 1'000'000;
constexpr Picos SECOND = 1'000'000'000'000;
constexpr Picos NEVER = std::numeric_limits<Picos>::max();
/// The latest time that input may name: 30 days. Picos overflow at 106 days, which leaves room to
/// add times together.
constexpr Picos LATEST = SECOND * 86'400 * 30;

/// Converts between Picos and the simulator's steps, and schedules reusable events.
class Clock
{
  public:
    /// Read the simulator's time resolution. Throws unless it is Time::PS or Time::NS.
    static void Synchronize();

    /// Set ns-3's resolution to picoseconds, unless it is so already. This affects the whole
    /// process, so only a program may call it, never a helper. Throws if it is too late.
    static void UsePicoseconds();

    /// The length of one step of the simulator.
    static Picos Step()
    {
        return s_step;
    }

    static Picos Now()
    {
        return (s_now ? static_cast<Picos>(*s_now) : AskSimulatorForNow()) * s_step;
    }

    static Picos FromTime(const Time& time)
    {
        return time.GetTimeStep() * s_step;
    }

    /// Convert to ns-3's time, rounding up to a whole step.
    static Time ToTime(Picos time)
    {
        return TimeStep(ToSteps(time));
    }

    /// Run an event after a delay, rounded up to a whole step. The simulator takes a reference of
    /// its own to the event, which may be scheduled again.
    static void Schedule(EventImpl& event, uint32_t context, Picos delay);

  private:
    friend class ns3::MrcSimulatorImpl;

    static Picos ToSteps(Picos time)
    {
        return s_step == NANOSECOND ? (time + NANOSECOND - 1) / NANOSECOND : time;
    }

    /// Simulator::Now in steps. It is not inline, so that callers need not make room for a Time.
    [[gnu::noinline]] static int64_t AskSimulatorForNow();

    static Picos s_step;
    /// Shortcuts to the simulator and its time in steps. Null unless it is an MrcSimulatorImpl.
    static MrcSimulatorImpl* s_simulator;
    static const uint64_t* s_now;
};

/// A bit rate, held in the form that makes serialisation times cheap.
class Rate
{
  public:
    explicit Rate(double bitsPerSecond = 1e9)
        : m_picosPerByte(8.0 * SECOND / bitsPerSecond)
    {
    }

    double BitsPerSecond() const
    {
        return 8.0 * SECOND / m_picosPerByte;
    }

    /// The time that these bytes take, to the nearest picosecond.
    Picos TimeFor(uint64_t bytes) const
    {
        constexpr double HALF = 0.5;
        const double rounded =
            static_cast<double>(static_cast<int64_t>(bytes)) * m_picosPerByte + HALF;
        return static_cast<Picos>(rounded);
    }

    /// The bytes that pass in this time.
    double BytesIn(Picos time) const
    {
        return static_cast<double>(time) / m_picosPerByte;
    }

  private:
    double m_picosPerByte;
};

} // namespace ns3::mrc

#endif // MRC_CLOCK_H
