// SPDX-License-Identifier: GPL-2.0-only

// Fabrics with so many pending events that the calendar prefetches.

#include "test-bench.h"

#include "ns3/mrc-simulator-impl.h"

#include <gtest/gtest.h>

using namespace ns3;
using namespace ns3::mrc;
using namespace ns3::test;

namespace
{

/// Runs a permutation in which a third of the connections are closed and freed while they send.
/// @return Each completion's host, time and status, in their order.
std::vector<std::tuple<uint32_t, Time, RdmaStatus>>
RunClosingPermutation(const std::function<void()>& midway)
{
    constexpr uint32_t HOSTS = 96;
    const Ptr<Fabric> fabric = Clos(HOSTS, 8, 8).Install();
    fabric->AssignStreams(1);
    std::vector<std::tuple<uint32_t, Time, RdmaStatus>> log;
    for (uint32_t host = 0; host < HOSTS; ++host)
    {
        const Ptr<RdmaQueuePair> sender =
            MrcHelper().Connect(fabric->GetHost(host), fabric->GetHost((7 * host + 9) % HOSTS));
        sender->SetCompletionCallback(
            RdmaQueuePair::CompletionCallback([&log, host](const RdmaCompletion& completion) {
                log.emplace_back(host, Simulator::Now(), completion.status);
            }));
        sender->PostWrite(600'000);
        if (host % 3 == 0)
        {
            for (RdmaQueuePair* end : {PeekPointer(sender), PeekPointer(sender->GetPeer())})
            {
                Simulator::Schedule(NanoSeconds(4000 + 17 * host), &RdmaQueuePair::Close, end);
            }
        }
    }
    Simulator::Schedule(MicroSeconds(5), [&midway] { midway(); });
    Simulator::Run();
    Simulator::Destroy();
    EXPECT_EQ(log.size(), HOSTS);
    return log;
}

Ptr<MrcSimulatorImpl>
UseOwnSimulator()
{
    MrcSimulatorImpl::Use();
    Simulator::SetScheduler(ObjectFactory("ns3::MrcCalendarScheduler"));
    return DynamicCast<MrcSimulatorImpl>(Simulator::GetImplementation());
}

} // namespace

TEST(LargeFabric, NeitherPrefetchingNorAWrapOfTheUidChangesAResult)
{
    Simulator::Destroy();
    const auto expected = RunClosingPermutation([] {});

    MrcSimulatorImpl* simulator = PeekPointer(UseOwnSimulator());
    const auto skipToWrap = [simulator] {
        simulator->SkipToUid(UINT32_MAX - 1000);
        PrefetchStep::s_mayDangle = true;
        Simulator::Schedule(MicroSeconds(1), [] {
            EXPECT_LT(Simulator::ScheduleNow([] {}).GetUid(), 1'000'000U);
            EXPECT_FALSE(PrefetchStep::s_mayDangle) << "the calendar has not prefetched";
        });
    };
    EXPECT_TRUE(RunClosingPermutation(skipToWrap) == expected);
}

TEST(LargeFabric, EachTransportGivesTheSameFlowsWithAnotherScheduler)
{
    const std::string flags = "hosts=96 size=400KB transport=mrc,uet,roce,roce-ar";
    EXPECT_TRUE(Simulate(flags).files.at("flows.csv") ==
                Simulate(flags + " SchedulerType=ns3::MapScheduler").files.at("flows.csv"));
}
