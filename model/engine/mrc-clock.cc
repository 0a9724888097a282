// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-clock.h"

#include "ns3/mrc-error.h"

namespace ns3::mrc
{

namespace
{

// Time::SetResolution crashes once ns-3 has dropped its list of the Times to convert, and no public
// method tells. An explicit instantiation may name a private member, so this one reads that list.
bool CanSetResolution();

template <auto* TIMES_TO_CONVERT>
struct ResolutionProbe
{
    friend bool CanSetResolution()
    {
        return *TIMES_TO_CONVERT != nullptr;
    }
};

template struct ResolutionProbe<&Time::g_markingTimes>;

} // namespace

Picos Clock::s_step = NANOSECOND;
MrcSimulatorImpl* Clock::s_simulator = nullptr;
const uint64_t* Clock::s_now = nullptr;

int64_t
Clock::AskSimulatorForNow()
{
    return Simulator::Now().GetTimeStep();
}

void
Clock::Synchronize()
{
    const Time::Unit unit = Time::GetResolution();
    if (unit != Time::NS && unit != Time::PS)
    {
        ThrowInputError("the mrc module needs a time resolution of Time::NS or Time::PS");
    }
    s_step = unit == Time::NS ? NANOSECOND : 1;
}

void
Clock::UsePicoseconds()
{
    if (Time::GetResolution() != Time::PS)
    {
        if (!CanSetResolution())
        {
            ThrowInputError("a Scenario needs picosecond time, and ns-3 has already fixed another "
                            "resolution: call Time::SetResolution(Time::PS) first in main");
        }
        Time::SetResolution(Time::PS);
    }
    Synchronize();
}

} // namespace ns3::mrc
