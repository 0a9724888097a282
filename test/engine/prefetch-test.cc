// SPDX-License-Identifier: GPL-2.0-only

// The calendar's calls of prefetch steps.

#include "ns3/mrc-frame.h"
#include "ns3/mrc-pool.h"
#include "ns3/mrc-simulator-impl.h"

#include <algorithm>
#include <gtest/gtest.h>

using namespace ns3;
using namespace ns3::mrc;

namespace
{

/// Where the prefetching of a frame goes on for ever, and is counted.
class Receiver final : public FrameSink
{
  public:
    void Arrive(Frame&) override
    {
        isGone = true;
        onArrival();
    }

    PrefetchStep PrefetchArrival(const Frame&) const override
    {
        return Step();
    }

    mutable uint32_t steps{0};
    bool isGone{false}; ///< No step may come any more
    std::function<void()> onArrival{[] {}};

  private:
    PrefetchStep Step() const
    {
        EXPECT_FALSE(isGone);
        ++steps;
        return Then<&Receiver::Step>(this);
    }
};

class Prefetching : public testing::Test
{
  protected:
    void SetUp() override
    {
        MrcSimulatorImpl::Use();
        Simulator::SetScheduler(ObjectFactory("ns3::MrcCalendarScheduler"));
    }

    void TearDown() override
    {
        Simulator::Destroy();
    }

    /// Send a frame to each of so many receivers, to arrive in their order.
    void Send(std::size_t count)
    {
        m_receivers.resize(count);
        for (std::size_t i = 0; i < count; ++i)
        {
            const auto frame = Create<Frame>();
            frame->sink = &m_receivers[i];
            Clock::Schedule(*frame, 0, static_cast<Picos>(10'000 + i) * Clock::Step());
        }
    }

    std::ptrdiff_t CountWithSteps(uint32_t least) const
    {
        return std::count_if(m_receivers.begin(), m_receivers.end(), [&](const Receiver& each) {
            return each.steps >= least;
        });
    }

    std::vector<Receiver> m_receivers;
};

} // namespace

TEST_F(Prefetching, IsLeftOutWhileFewEventsArePending)
{
    Send(2000);
    Simulator::Run();
    EXPECT_EQ(CountWithSteps(1), 0);
}

TEST_F(Prefetching, TakesSeveralStepsForEachEventAndNoneAfterItHasRun)
{
    Send(20'000);
    Simulator::Run();
    EXPECT_GT(CountWithSteps(6), 15'000); // The last 4,096 are few enough to go without
}

TEST_F(Prefetching, DropsItsStepsWhenATargetIsFreed)
{
    struct Target : PrefetchTarget
    {
    };

    Send(20'000);
    for (std::size_t i = 100; i < 10'000; i += 97)
    {
        m_receivers[i].onArrival = [this, i] {
            // Any step under way could point to the target.
            for (std::size_t later = i + 1; later < i + 50; ++later)
            {
                m_receivers[later].isGone = m_receivers[later].steps > 0;
            }
            std::make_unique<Target>().reset();
        };
    }
    Simulator::Run();
    EXPECT_GT(CountWithSteps(6), 12'000);
}

TEST_F(Prefetching, TakesNoStepWhenAnEventIsRemovedAtTheEnd)
{
    // A user's DoDispose may remove an event after the devices have gone.
    EventId pending;
    Simulator::ScheduleDestroy([&] {
        for (Receiver& receiver : m_receivers)
        {
            receiver.isGone = true;
        }
        Simulator::Remove(pending);
    });
    Send(20'000);
    Simulator::Stop(TimeStep(10'100));
    pending = Simulator::Schedule(TimeStep(10'100), [] {});
    Simulator::Run();
    EXPECT_GT(CountWithSteps(1), 100);
    Simulator::Destroy();
}
